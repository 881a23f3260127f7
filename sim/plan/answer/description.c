#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/plan/answer/words.h"

#define NOTABLY_MORE 1.25

static const char *share_of_replica(const struct fc_plan *plan, const struct fc_pool *pool)
{
    return pool->nodes_per_replica > 1 ? FC_TEXT("%d nodes", pool->nodes_per_replica)
                                       : FC_TEXT("%g", (double)pool->replica_parts / pool->gpu_parts);
}

static const char *describe_pools(const struct fc_plan *plan, const struct fc_deployment *deployment,
                                  bool commits)
{
    static const char *const purchases[] = {"on demand", "spot", "owned", "in a capacity block", "when idle"};
    const char *text = "", *previous = "";
    for (const struct fc_pool *pool = deployment->pools; pool < deployment->pools + deployment->pool_count;
         pool++) {
        const struct fc_instance *instance = &pool->hardware.instance;
        const char *hardware = FC_TEXT(
            "%s (%d x %s, %s to a replica)",
            strcmp(instance->name, "custom") != 0 ? instance->name : "your instance", instance->gpus,
            instance->accelerator ? instance->accelerator->name : "GPU", share_of_replica(plan, pool));
        bool names_hardware = deployment->resize.surge || strcmp(hardware, previous) != 0,
             names_purchase = !commits || deployment->pool_count > 1;
        text = FC_TEXT("%s%s%s%s%s", text,
                       !text[0]                   ? ""
                       : deployment->resize.surge ? ", resized at times to "
                                                  : ", then ",
                       names_hardware ? hardware : "", names_hardware && names_purchase ? " " : "",
                       names_purchase ? purchases[pool->purchase] : "");
        if (pool + 1 < deployment->pools + deployment->pool_count && pool->max < 1000000)
            text = FC_TEXT("%s for up to %d", text, pool->max);
        previous = hardware;
    }
    return text;
}

static const char *describe_commitment(const struct fc_plan *plan, const struct fc_commitment *commitment)
{
    if (commitment->kind == FC_SUSTAINED_USE)
        return "the discount for sustained use";
    const char *term = fc_show_term(plan->arena, commitment->term);
    if (commitment->kind == FC_SAVINGS_PLAN)
        return FC_TEXT("a savings plan of %s an hour for %s", fc_show_cost(plan->arena, commitment->spend, 0),
                       term);
    return FC_TEXT("%d node%s %s for %s", commitment->count, commitment->count == 1 ? "" : "s",
                   fc_is_bought(commitment)               ? FC_OWNED_OFFER
                   : commitment->kind == FC_RESERVED      ? "reserved"
                   : commitment->kind == FC_COMMITTED_USE ? "committed"
                                                          : "in a block",
                   term);
}

/* Starting and sleeping replicas are billed too. It is 0 unless one pool has all the nodes. */
static double replicas_paid_for(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    struct fc_outcome_list runs = finalist->fresh.runs;
    const struct fc_pool *only = NULL;
    FC_EACH_POOL (at, strategy) {
        if (only && !at.pool->api)
            return 0;
        only = at.pool->api ? only : at.pool;
    }
    double nodes = 0;
    for (int i = 0; i < runs.count; i++)
        for (int share = 0; share < FC_NODE_QUANTILES; share++)
            nodes += (double)runs.items[i]->nodes[share] / FC_NODE_QUANTILES / runs.count;
    return only ? nodes * only->replicas_per_node / only->nodes_per_replica : 0;
}

static const char *describe_size(const struct fc_plan *plan, const struct fc_finalist *finalist,
                                 int deployment)
{
    if (!finalist->fresh.runs.count)
        return "";
    const char *replicas = fc_show_about(plan->arena, fc_mean_replicas(finalist->fresh.runs, deployment));
    if (finalist->candidate->scenario->strategies->deployments[deployment].scaling.is_constant)
        replicas = FC_TEXT("%.0f", fc_mean_replicas(finalist->fresh.runs, deployment));
    double paid = replicas_paid_for(finalist);
    return FC_TEXT(" with %s replica%s ready on average%s", replicas, strcmp(replicas, "1") == 0 ? "" : "s",
                   paid > NOTABLY_MORE * fc_mean_replicas(finalist->fresh.runs, deployment)
                       ? FC_TEXT(", and nodes for %s paid for", fc_show_about(plan->arena, paid))
                       : "");
}

/* Such a fleet would be misread as rented if its pools were called on demand. */
static bool commits_on_demand_nodes(const struct fc_strategy *strategy)
{
    bool commits = false;
    for (int i = 0; i < strategy->commitment_count; i++)
        commits |= strategy->commitments[i].kind != FC_SUSTAINED_USE;
    FC_EACH_POOL (at, strategy)
        commits &= at.pool->api || at.pool->purchase == FC_ON_DEMAND;
    return commits;
}

static const char *describe_deployment(const struct fc_plan *plan, const struct fc_finalist *finalist, int i,
                                       bool commits)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    const struct fc_deployment *deployment = &strategy->deployments[i];
    const struct fc_sharding *sharding = &deployment->pools->hardware.sharding;
    const char *what =
        sharding->model && !deployment->api
            ? FC_TEXT("%s at %s", fc_model_name(sharding->model), fc_precision_names[sharding->precision])
        : strategy->deployment_count > 1 ? deployment->name
                                         : "the service";
    if (sharding->model && (deployment->decoder || deployment->prefiller))
        what = FC_TEXT("%s of %s", deployment->decoder ? "prefill" : "decoding", what);
    return deployment->api ? FC_TEXT("%s from %s", what,
                                     deployment->api->name ? FC_TEXT("the API %s", deployment->api->name)
                                                           : "a pay-per-token API")
           : deployment->job
               ? FC_TEXT("%s on %s", deployment->name, describe_pools(plan, deployment, commits))
               : FC_TEXT("%s on %s, under the %s policy%s", what, describe_pools(plan, deployment, commits),
                         deployment->scaling.type->name, describe_size(plan, finalist, i));
}

const char *fc_describe_finalist(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    const char *text = "";
    bool commits = commits_on_demand_nodes(strategy);
    for (int i = 0, alike; i < strategy->deployment_count; i += alike) {
        const char *how = describe_deployment(plan, finalist, i, commits);
        for (alike = 1; i + alike < strategy->deployment_count &&
                        strcmp(describe_deployment(plan, finalist, i + alike, commits), how) == 0;)
            alike++;
        text = FC_TEXT("%s%s%s%s", text, i ? "; " : "",
                       alike > 1 ? FC_TEXT("%d deployments, each of ", alike) : "", how);
    }
    for (int i = 0; i < strategy->commitment_count; i++)
        text =
            FC_TEXT("%s%s%s", text, i ? " and " : "; ", describe_commitment(plan, &strategy->commitments[i]));
    return commits ? FC_TEXT("%s, with any more on demand", text) : text;
}

bool fc_is_api_alone(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!strategy->deployments[i].api && !strategy->deployments[i].job)
            return false;
    return finalist->candidate->traits.uses_api;
}

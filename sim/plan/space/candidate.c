#include "sim/plan/space/candidate.h"

#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/input/fleet/serving_key.h"

/* The exact engine plays about this many requests while the flow model plays a week of a busy autoscaler. A
 * shorter run gains less than its share, since the replica's response must be measured all the same. */
#define REQUESTS_AS_QUICK 60e3
/* Each ratio of prefill to decode needs a response of its own, which is as slow as a few runs of this many.
 */
#define REQUESTS_OF_A_RESPONSE 3e5

static const char *add_once(struct fc_arena *arena, const char *list, const char *name)
{
    if (strstr(fc_arena_printf(arena, " %s ", list), fc_arena_printf(arena, " %s ", name)))
        return list;
    return fc_arena_printf(arena, "%s%s%s", list, list[0] ? " " : "", name);
}

/* Each zone has outages of its own. */
static void add_losses(const struct fc_pool *pool, struct fc_traits *traits)
{
    const struct fc_spot *spot = &pool->spot;
    double outages = 0, losses = pool->crash_rate;
    for (int i = 0; pool->purchase == FC_SPOT && i < spot->zone_count; i++)
        if (spot->zones[i].outages.every)
            outages += 1 / fc_seconds(spot->zones[i].outages.every + spot->zones[i].outages.lasting);
    if (pool->purchase == FC_SPOT && outages == 0 && spot->mean_lifetime)
        losses += 1 / fc_seconds(spot->mean_lifetime);
    traits->outage_every = fmax(traits->outage_every, outages > 0 ? 1 / outages : 0);
    traits->loss_every = fmax(traits->loss_every, losses > 0 ? 1 / losses : 0);
}

static void add_deployment(struct fc_arena *arena, const struct fc_scenario *scenario,
                           const struct fc_deployment *deployment, struct fc_traits *traits)
{
    const struct fc_scaling *scaling = &deployment->scaling;
    traits->has_excess |= fc_takes_overflow(scenario, scenario->strategies, deployment);
    traits->splits_prefill |= deployment->decoder != NULL;
    traits->uses_api |= deployment->api != NULL;
    if (deployment->api)
        traits->policies = add_once(arena, traits->policies, "api");
    if (!fc_has_size(deployment))
        return;
    traits->policies = add_once(arena, traits->policies, scaling->type->name);
    traits->is_constant &= scaling->is_constant;
    traits->is_bound |= scaling->type->sees_future;
    traits->follows_traffic |= !scaling->type->ignores_traffic;
    traits->scales_to_zero |=
        !scaling->type->ignores_traffic && !scaling->type->sees_future && scaling->min == 0;
    traits->follows_schedule |=
        scaling->floor.count || (scaling->type->ignores_traffic && !scaling->is_constant);
}

static struct fc_traits traits_of(struct fc_arena *arena, const struct fc_scenario *scenario)
{
    const struct fc_strategy *strategy = scenario->strategies;
    struct fc_traits traits = {"", "", .is_constant = true};
    for (int i = 0; i < strategy->deployment_count; i++)
        add_deployment(arena, scenario, &strategy->deployments[i], &traits);
    FC_EACH_POOL (at, strategy) {
        const struct fc_accelerator *accelerator = at.pool->hardware.instance.accelerator;
        if (!at.pool->api)
            traits.accelerators = add_once(arena, traits.accelerators, accelerator ? accelerator->name : "-");
        traits.uses_spot |= at.pool->purchase == FC_SPOT;
        traits.owns |= at.pool->purchase == FC_OWNED;
        traits.waits_to_batch |= !at.pool->api && at.pool->hardware.engine.batching.policy != FC_CONTINUOUS;
        add_losses(at.pool, &traits);
    }
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++)
        traits.has_excess |= each->sla.penalty > 0 || each->sla.credits.fee > 0;
    return traits;
}

/* The flow model gives shares of a request, so it never finds that nothing at all breaches. */
static const char *obstacle_in(const struct fc_scenario *scenario)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].kind == FC_INTERACTIVE && scenario->workloads[i].sla.target == 1)
            return "a target of 100%";
    return fc_flow_obstacle(scenario, scenario->strategies);
}

void fc_read_candidate(struct fc_candidate *candidate)
{
    const struct fc_plan_input *input = &candidate->service->input;
    struct fc_error error;
    if (candidate->scenario || candidate->problem)
        return;
    candidate->scenario = fc_read_choice(input, &candidate->choice, &candidate->is_malformed, &error);
    if (!candidate->scenario) {
        candidate->problem = fc_arena_printf(&candidate->arena, "%s", error.text);
        return;
    }
    candidate->traits = traits_of(&candidate->arena, candidate->scenario);
    candidate->obstacle = obstacle_in(candidate->scenario);
    candidate->identity = fc_hash_inputs(input->identity, candidate->scenario);
    FC_EACH_CHILD (key, fc_only_strategy(candidate->scenario->resolved))
        candidate->identity = fc_hash_tree(candidate->identity, key);
}

void fc_free_candidate(struct fc_candidate *candidate)
{
    fc_scenario_free(candidate->scenario);
    fc_arena_free(&candidate->arena);
}

enum fc_fidelity fc_fidelity_within(const struct fc_candidate *candidate, int runs, double requests)
{
    double each = candidate->service->load.requests,
           weeks = fmax((double)candidate->service->scenario->duration / FC_WEEK, 0.5);
    bool has_few_runs = candidate->traits.splits_prefill && !fc_is_sampled(candidate->service);
    double as_quick = has_few_runs ? REQUESTS_OF_A_RESPONSE : REQUESTS_AS_QUICK * weeks;
    return candidate->obstacle || each <= as_quick || runs * each <= requests ? FC_EXACT : FC_FLOW;
}

enum fc_fidelity fc_search_fidelity(const struct fc_candidate *candidate)
{
    return fc_fidelity_within(candidate, 1, 0);
}

struct fc_task fc_task_for(const struct fc_candidate *candidate, struct fc_future future,
                           enum fc_fidelity fidelity)
{
    if (candidate->profile_error > 0)
        future.stress.profile_error = candidate->profile_error;
    return (struct fc_task){candidate->scenario, candidate->service->futures, candidate->identity, future,
                            fidelity};
}

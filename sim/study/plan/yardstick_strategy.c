#include "sim/study/plan/yardstick_strategy.h"

#include <string.h>

static struct fc_node *replace_scaling(struct fc_arena *arena, struct fc_node *deployment, const char *policy)
{
    struct fc_node *scaling = fc_node_put(deployment, "scaling", fc_node_new(arena, FC_MAP, FC_NOWHERE));
    fc_state(arena, scaling, "policy", "%s", policy);
    fc_state(arena, scaling, "max", "1000000");
    return scaling;
}

/* Its first pool's hardware, or its largest size, rented on demand with nothing in reserve. */
static void rent_plainly(struct fc_arena *arena, struct fc_node *deployment)
{
    static const char *const extras[] = {"max", "spot", "ownership", "warm_pool", "launch"};
    const struct fc_node *pools = fc_node_get(deployment, "pools");
    struct fc_node *pool =
        fc_node_copy(arena, fc_node_get(deployment, "resize") ? pools->last : pools->first);
    for (size_t i = 0; i < FC_COUNT(extras); i++)
        fc_node_take(pool, extras[i]);
    fc_state(arena, pool, "purchase", "on-demand");
    fc_node_append(fc_node_put(deployment, "pools", fc_node_new(arena, FC_LIST, FC_NOWHERE)), pool);
    fc_node_take(deployment, "failback");
    fc_node_take(deployment, "resize");
    if (fc_mentions(fc_node_get(deployment, "router"), "packing"))
        fc_node_take(deployment, "router");
}

static bool has_fleet_for(const struct fc_strategy *strategy, int workload)
{
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!strategy->deployments[i].api && strategy->deployments[i].serves[workload])
            return true;
    return false;
}

/* A fleet that is sized for the peak sends nothing on to an API. */
static void do_without_apis(struct fc_arena *arena, const struct fc_scenario *scenario,
                            struct fc_node *strategy)
{
    const struct fc_deployment *spec = scenario->strategies->deployments;
    struct fc_node *all = fc_node_get(strategy, "deployments"),
                   *kept = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    bool relieved = false;
    FC_EACH_CHILD (deployment, all) {
        struct fc_node *serves = fc_node_new(arena, FC_LIST, FC_NOWHERE);
        for (int i = 0; spec->api && i < scenario->workload_count; i++) {
            relieved |= spec->serves[i] && has_fleet_for(scenario->strategies, i);
            if (spec->serves[i] && !has_fleet_for(scenario->strategies, i))
                fc_node_append(serves, fc_node_scalar(arena, scenario->workloads[i].name, FC_NOWHERE));
        }
        if (!spec->api)
            fc_node_append(kept, fc_node_copy(arena, deployment));
        else if (serves->count)
            fc_node_put(fc_node_append(kept, fc_node_copy(arena, deployment)), "serves", serves);
        spec++;
    }
    if (!relieved)
        return;
    fc_node_put(strategy, "deployments", kept);
    fc_node_take(strategy, "router");
    for (struct fc_node *deployment = kept->first; deployment; deployment = deployment->next) {
        fc_node_take(deployment, "weight");
        fc_node_take(deployment, "max_queue");
    }
}

/* It does so only for faster starts, which a fleet that stays on has no use for. */
static bool chooses_eager(const struct fc_planner *planner)
{
    return !planner->scenario->strategy_count &&
           !fc_node_get(fc_stated_default(planner, "engine"), "enforce_eager");
}

/* Sustained use binds nobody, and on-demand nodes get it too. */
static void drop_commitments(struct fc_arena *arena, struct fc_node *strategy)
{
    struct fc_node *all = fc_node_take(strategy, "commitments"),
                   *kept = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    for (const struct fc_node *each = all ? all->first : NULL; each; each = each->next)
        if (fc_mentions(fc_node_get(each, "kind"), "sustained-use"))
            fc_node_append(kept, fc_node_copy(arena, each));
    if (kept->count)
        fc_node_put(strategy, "commitments", kept);
}

/* Its replicas, or the oracle's target. `size` is about 1 for a fleet like the winner's mean. */
static const char *setting_for(const struct fc_plan *plan, int deployment, bool oracle, double size)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_deployment_tally *tally =
        fc_trial_deployments(fc_best_known(plan, winner->candidate)->trials[0]) + deployment;
    const struct fc_demand *demand = &plan->planner.demand;
    double rate = demand->requests / fc_seconds(plan->planner.scenario->duration);
    const struct fc_pool *pool = winner->scenario->strategies->deployments[deployment].pools;
    int step = pool->landlord ? 1 : pool->replicas_per_node; /* others fill a node that is shared */
    if (!oracle)
        return fc_arena_printf(arena, "%.0f", step * fmax(ceil(tally->replicas * size / step - 1e-9), 1));
    /* Its estimates of work know nothing of cache hits, so there it goes by the rate. */
    return demand->shares_prefixes && rate > 0
               ? fc_arena_printf(arena, "%.3g/s", rate / fmax(tally->replicas, 1e-3) / size)
               : fc_arena_printf(arena, "%.3g", fmax(tally->batch_size, 1) / size);
}

const char *fc_name_sizes(const struct fc_plan *plan, bool oracle, const double *sizes)
{
    const struct fc_strategy *strategy = plan->finalists->scenario->strategies;
    const char *name = "";
    for (int i = 0; i < strategy->deployment_count; i++)
        if (fc_has_size(&strategy->deployments[i]))
            name = fc_arena_printf(plan->planner.arena, "%s%s%s", name, name[0] ? " + " : "",
                                   setting_for(plan, i, oracle, sizes[i]));
    return name;
}

struct fc_node *fc_yardstick_strategy(const struct fc_plan *plan, bool oracle, const double *sizes)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    struct fc_node *strategy = fc_node_copy(arena, fc_only_strategy(winner->scenario->resolved));
    int index = 0;
    for (struct fc_node *deployment = fc_node_get(strategy, "deployments")->first; deployment;
         deployment = deployment->next, index++) {
        const struct fc_deployment *spec = &winner->scenario->strategies->deployments[index];
        if (!oracle && !spec->api)
            rent_plainly(arena, deployment);
        if (!fc_has_size(spec))
            continue;
        if (!oracle && chooses_eager(&plan->planner))
            fc_node_take(fc_node_get(fc_node_get(deployment, "pools")->first, "engine"), "enforce_eager");
        struct fc_node *scaling = replace_scaling(arena, deployment, oracle ? "oracle" : "fixed");
        const char *setting = setting_for(plan, index, oracle, sizes[index]);
        if (oracle)
            fc_state(arena, scaling, "metric", strchr(setting, '/') ? "rps" : "concurrency");
        fc_state(arena, scaling, oracle ? "target" : "replicas", "%s", setting);
        if (oracle)
            fc_state(arena, scaling, "interval", "1m");
    }
    if (!oracle)
        do_without_apis(arena, winner->scenario, strategy);
    if (!oracle || winner->candidate->ladder->may_commit)
        drop_commitments(arena, strategy);
    return strategy;
}

/* Rewrites a resolved strategy as always-on, or under the oracle. */
#include "sim/input/plan/choice.h"

#include <string.h>

static bool states(const struct fc_node *map, const char *key, const char *text)
{
    return fc_node_text(map, key) && strcasecmp(fc_node_text(map, key), text) == 0;
}

static struct fc_node *replace_scaling(struct fc_arena *arena, struct fc_node *deployment, const char *policy)
{
    struct fc_node *scaling = fc_node_put(deployment, "scaling", fc_node_new(arena, FC_MAP, FC_NOWHERE));
    fc_node_printf(arena, scaling, "policy", "%s", policy);
    fc_node_printf(arena, scaling, "max", "1000000");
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
    fc_node_printf(arena, pool, "purchase", "on-demand");
    fc_node_append(fc_node_put(deployment, "pools", fc_node_new(arena, FC_LIST, FC_NOWHERE)), pool);
    fc_node_take(deployment, "failback");
    fc_node_take(deployment, "resize");
    if (states(fc_node_get(deployment, "router"), "policy", "packing"))
        fc_node_take(deployment, "router");
}

static bool has_fleet_for(const struct fc_strategy *strategy, int workload)
{
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!strategy->deployments[i].api && strategy->deployments[i].serves[workload])
            return true;
    return false;
}

/* A fleet that is sized for the peak sends nothing on to an API, and the limits that did so would only make
 * requests queue. */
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
        fc_node_take(fc_node_get(deployment, "pools") ? fc_node_get(deployment, "pools")->first : NULL,
                     "max_concurrency");
    }
}

/* Sustained use binds nobody, and on-demand nodes get it too. */
static void drop_commitments(struct fc_arena *arena, struct fc_node *strategy)
{
    struct fc_node *all = fc_node_take(strategy, "commitments"),
                   *kept = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    for (const struct fc_node *each = all ? all->first : NULL; each; each = each->next)
        if (states(each, "kind", "sustained-use"))
            fc_node_append(kept, fc_node_copy(arena, each));
    if (kept->count)
        fc_node_put(strategy, "commitments", kept);
}

struct fc_node *fc_baseline_strategy(struct fc_arena *arena, const struct fc_plan_input *input,
                                     const struct fc_baseline_choice *choice)
{
    struct fc_node *strategy = fc_node_copy(arena, fc_only_strategy(choice->of->resolved));
    if (choice->is_unchanged)
        return strategy;
    const struct fc_deployment *spec = choice->of->strategies->deployments;
    const double *size = choice->sizes;
    /* A plan chooses eager mode only for faster starts, which a fleet that stays on has no use for. */
    bool chose_eager = !input->lists_strategies && !input->pins.eager;
    for (struct fc_node *deployment = fc_node_get(strategy, "deployments")->first; deployment;
         deployment = deployment->next, spec++, size++) {
        if (!choice->is_oracle && !spec->api)
            rent_plainly(arena, deployment);
        if (!fc_has_size(spec))
            continue;
        struct fc_node *scaling = replace_scaling(arena, deployment, choice->is_oracle ? "oracle" : "fixed");
        if (choice->is_oracle) {
            fc_node_printf(arena, scaling, "metric", choice->by_rate ? "rps" : "concurrency");
            fc_node_printf(arena, scaling, "target", choice->by_rate ? "%.3g/s" : "%.3g", *size);
            fc_node_printf(arena, scaling, "interval", "1m");
            if (choice->lead)
                fc_node_printf(arena, scaling, "lead", "%.0fs", ceil(fc_seconds(choice->lead)));
            continue;
        }
        fc_node_printf(arena, scaling, "replicas", "%.0f", *size);
        if (chose_eager)
            fc_node_take(fc_node_get(fc_node_get(deployment, "pools")->first, "engine"), "enforce_eager");
    }
    if (!choice->is_oracle)
        do_without_apis(arena, choice->of, strategy);
    if (!choice->is_oracle || !input->lists_strategies)
        drop_commitments(arena, strategy);
    return strategy;
}

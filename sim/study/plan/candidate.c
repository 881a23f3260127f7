#include "sim/study/plan/candidate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/input/text/reader.h"

const struct fc_standing *fc_standing_of(const struct fc_candidate *candidate,
                                         const struct fc_condition *condition)
{
    static const struct fc_standing untried = {.cost = NAN, .strain = NAN, .attainment = NAN};
    for (const struct fc_standing *standing = candidate->standings; standing; standing = standing->next)
        if (standing->condition == condition)
            return standing;
    return &untried;
}

double fc_standing_mean(const struct fc_standing *standing, enum fc_variable variable)
{
    double total = 0;
    for (int i = 0; i < standing->runs; i++)
        total += standing->trials[i]->summary[variable];
    return fc_ratio(total, standing->runs);
}

static struct fc_interval cost_over(const struct fc_standing *standing, const struct fc_standing *other,
                                    int runs)
{
    double *costs = fc_alloc((size_t)runs + 1, sizeof *costs);
    for (int i = 0; i < runs; i++)
        costs[i] = standing->trials[i]->cost - (other ? other->trials[i]->cost : 0);
    struct fc_interval interval = fc_mean_interval(costs, runs, 1);
    free(costs);
    return interval;
}

struct fc_interval fc_standing_cost(const struct fc_standing *standing)
{
    return cost_over(standing, NULL, standing->runs);
}

struct fc_interval fc_cost_gap(const struct fc_standing *standing, const struct fc_standing *other)
{
    return cost_over(standing, other, FC_MIN(standing->runs, other->runs));
}

struct fc_workload_tally fc_standing_tally(const struct fc_standing *standing, int workload)
{
    struct fc_workload_tally total = {0};
    for (int i = 0; i < standing->runs; i++) {
        const struct fc_workload_tally *tally = &standing->trials[i]->workloads[workload];
        total.requests += tally->requests;
        total.breaches += tally->breaches;
        for (int limit = 0; limit < FC_LIMITS; limit++)
            total.by_limit[limit] += tally->by_limit[limit];
        for (int cause = 0; cause < FC_CAUSES; cause++)
            total.by_cause[cause] += tally->by_cause[cause];
    }
    return total;
}

static const char *add_once(struct fc_arena *arena, const char *list, const char *name)
{
    if (strstr(fc_arena_printf(arena, " %s ", list), fc_arena_printf(arena, " %s ", name)))
        return list;
    return fc_arena_printf(arena, "%s%s%s", list, list[0] ? " " : "", name);
}

/* Each zone has outages of its own. Lone reclaims matter only where there are none. */
static void add_upsets(const struct fc_pool *pool, struct fc_traits *traits)
{
    const struct fc_spot *spot = &pool->spot;
    double outages = 0, losses = pool->crash_rate / FC_SECOND;
    for (int i = 0; pool->purchase == FC_SPOT && i < spot->zone_count; i++)
        if (spot->zones[i].outages.every)
            outages += 1 / (double)(spot->zones[i].outages.every + spot->zones[i].outages.lasting);
    if (pool->purchase == FC_SPOT && spot->mean_lifetime)
        losses += 1 / (double)spot->mean_lifetime;
    if (outages > 0)
        traits->outage_every = fmax(traits->outage_every, 1 / outages);
    else if (losses > 0)
        traits->loss_every = fmax(traits->loss_every, 1 / losses);
}

struct fc_traits fc_traits_of(struct fc_arena *arena, const struct fc_scenario *scenario)
{
    const struct fc_strategy *strategy = scenario->strategies;
    struct fc_traits traits = {.known = true, .accelerators = "", .policy = "", .is_constant = true};
    FC_EACH_POOL (at, strategy) {
        const struct fc_deployment *deployment = &strategy->deployments[at.deployment];
        const struct fc_scaling *scaling = &deployment->scaling;
        const struct fc_accelerator *accelerator = at.pool->hardware.instance.accelerator;

        traits.accelerators = add_once(arena, traits.accelerators, accelerator ? accelerator->name : "-");
        traits.uses_spot |= at.pool->purchase == FC_SPOT;
        traits.owns |= at.pool->purchase == FC_OWNED;
        add_upsets(at.pool, &traits);
        if (deployment->job)
            continue;
        traits.policy = add_once(arena, traits.policy, deployment->api ? "api" : scaling->type->name);
        traits.has_excess |= fc_takes_overflow(scenario, deployment);
        const struct fc_batching *batching = &at.pool->hardware.engine.batching;
        traits.fills_batches |= batching->policy != FC_CONTINUOUS && batching->max_queue_delay > 0;
        traits.is_bound |= scaling->type->sees_future;
        traits.is_constant &= !deployment->api && scaling->is_constant && !scaling->floor.count;
        traits.scales_to_zero |= !deployment->api && scaling->waking != FC_NEVER_WAKES &&
                                 !scaling->floor.count && (!scaling->min || scaling->may_go_below_min);
    }
    for (int i = 0; i < scenario->workload_count; i++)
        traits.has_excess |=
            scenario->workloads[i].sla.penalty > 0 || scenario->workloads[i].sla.credits.tiers.count;
    return traits;
}

struct fc_node *fc_only_strategy(const struct fc_node *root)
{
    return fc_node_get(root, "strategies")->first;
}

void fc_state(struct fc_arena *arena, struct fc_node *map, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fc_node_put(map, key, fc_node_scalar(arena, fc_arena_vprintf(arena, format, arguments), map->at));
    va_end(arguments);
}

bool fc_mentions(const struct fc_node *node, const char *text)
{
    if (!node)
        return false;
    FC_EACH_CHILD (child, node)
        if (fc_mentions(child, text))
            return true;
    return strcasecmp(node->text, text) == 0 || (node->key && strcmp(node->key, text) == 0);
}

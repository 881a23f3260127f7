/* Ranks strategies, each only against those that saw the same demand. */
#include "sim/output/comparison.h"

#include <math.h>
#include <stdlib.h>

struct point {
    int strategy, demand;
    double cost, spare;
};

struct fc_interval fc_cost_difference(const struct fc_comparison *comparison, int a, int b)
{
    size_t count = (size_t)comparison->replications;
    return fc_paired_interval(comparison->total_costs + (size_t)a * count,
                              comparison->total_costs + (size_t)b * count, comparison->replications, 1);
}

static struct point point_of(const struct fc_comparison *comparison, int strategy)
{
    const struct fc_verdict *verdict = &comparison->verdicts[strategy];
    double attainment = fmin(fc_weakest_of(comparison, strategy)->values[FC_VAR_ATTAINMENT], 1);
    return (struct point){strategy, verdict->demand, fc_whole_of(comparison, strategy)[FC_VAR_TOTAL_COST],
                          attainment - fc_target_of(comparison, strategy, verdict->weakest_workload)};
}

/* Of two that cost the same, the one with more to spare leads. */
static int compare_points(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    if (a->demand != b->demand)
        return a->demand - b->demand;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->spare != b->spare ? (a->spare > b->spare ? -1 : 1) : a->strategy - b->strategy;
}

static void find_frontier(struct fc_comparison *comparison, struct point *points, size_t count)
{
    qsort(points, count, sizeof *points, compare_points);
    double most_spare = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        most_spare = i && points[i].demand != points[i - 1].demand ? -INFINITY : most_spare;
        comparison->verdicts[points[i].strategy].on_frontier = points[i].spare > most_spare;
        most_spare = fmax(most_spare, points[i].spare);
    }
}

void fc_rank_strategies(struct fc_comparison *comparison, const bool *eligible)
{
    struct point *points = fc_alloc((size_t)comparison->strategies.count, sizeof *points);
    size_t count = 0;
    for (int i = 0; i < comparison->demands.count; i++)
        comparison->cheapest[i] = -1;
    for (int i = 0; i < comparison->strategies.count; i++) {
        struct fc_verdict *verdict = &comparison->verdicts[i];
        int *best = &comparison->cheapest[verdict->demand];
        verdict->on_frontier = false;
        if (verdict->is_bound || (eligible && !eligible[i]))
            continue;
        points[count++] = point_of(comparison, i);
        if (!verdict->meets_sla)
            continue;
        /* Without a sweep, the order in which the strategies were written breaks a tie. */
        const struct point own = points[count - 1], rival = *best < 0 ? own : point_of(comparison, *best);
        if (*best < 0 || (comparison->axis_count ? compare_points(&own, &rival) < 0 : own.cost < rival.cost))
            *best = i;
    }
    find_frontier(comparison, points, count);
    free(points);

    for (int i = 0; i < comparison->strategies.count; i++) {
        struct fc_verdict *verdict = &comparison->verdicts[i];
        int best = comparison->cheapest[verdict->demand];
        verdict->extra_cost =
            best < 0 ? (struct fc_interval){NAN, NAN} : fc_cost_difference(comparison, i, best);
        verdict->too_close = i != best && verdict->meets_sla && !verdict->is_bound &&
                             (!eligible || eligible[i]) &&
                             verdict->extra_cost.mean <= verdict->extra_cost.error;
    }
}

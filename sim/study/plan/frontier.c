/* What more or less reliability would cost: the frontier, and the price of another nine. */
#include <stdlib.h>
#include <string.h>

#include "sim/study/plan/joint.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/search.h"

static bool is_finalists(const struct fc_ladder *ladder, const void *context)
{
    const struct fc_plan *plan = context;
    for (int i = 0; i < plan->finalist_count; i++)
        if (plan->finalists[i].candidate->ladder == ladder)
            return true;
    return false;
}

static const struct fc_candidate *cheapest_within(const struct fc_planner *planner, double allowance)
{
    const struct fc_candidate *cheapest = NULL;
    FC_EACH_LADDER (ladder, planner) {
        const struct fc_candidate *best =
            fc_foothold(&(struct fc_climb){ladder, planner->plain, 0, allowance, INFINITY}).best;
        if (best && !ladder->traits.is_bound && !ladder->beyond_judging &&
            (!cheapest || fc_plain_cost(planner, best) < fc_plain_cost(planner, cheapest)))
            cheapest = best;
    }
    return cheapest;
}

static bool is_listed(const struct fc_planner *planner, const char *name)
{
    FC_EACH_LADDER (ladder, planner)
        FC_EACH_RUNG (rung, ladder)
            if (fc_standing_of(rung, planner->plain)->runs && strcmp(rung->name, name) == 0)
                return true;
    return false;
}

/* Adds each finalist with its parts sized for another target. */
static void resize_parts(struct fc_plan *plan, double allowance)
{
    struct fc_planner *planner = &plan->planner;
    for (int i = 0; i < plan->finalist_count; i++) {
        struct fc_climb climb =
            fc_resizing(planner, plan->finalists[i].candidate, planner->plain, 1, allowance);
        struct fc_candidate *best = fc_finish_climbs(&plan->lab, &climb, 1) ? fc_foothold(&climb).best : NULL;
        if (best && !is_listed(planner, best->name))
            best->ladder =
                fc_add_ladder(planner, (struct fc_ladder){best, 1, .cost_rises = true, .may_commit = true,
                                                          .traits = best->traits, .opened = true});
    }
}

void fc_price_nines(struct fc_plan *plan)
{
    static const double allowances[] = {10, 0.1, 0.01};
    struct fc_planner *planner = &plan->planner;
    const struct fc_standing *winner = fc_standing_of(plan->finalists->candidate, planner->plain);
    double allowed = 1 - planner->scenario->workloads[winner->weakest].sla.target;
    double requests = fc_standing_tally(winner, winner->weakest).requests / winner->runs;
    for (size_t i = 0; i < FC_COUNT(allowances); i++) {
        /* A run must have room for a few breaches to tell whether a target is met. */
        if (allowances[i] * allowed > 0.5 || allowances[i] * allowed * requests < 3)
            continue;
        if (plan->finalists->candidate->parts)
            resize_parts(plan, allowances[i]);
        else
            fc_search(planner, (struct fc_quest){allowances[i], is_finalists, plan});
        if (fc_lab_is_open(planner->lab))
            plan->nines[plan->nine_count++] =
                (struct fc_nine){1 - allowances[i] * allowed, cheapest_within(planner, allowances[i])};
    }
}

struct point {
    const struct fc_candidate *candidate;
    double cost, strain, ttft;
    size_t order;
};

static int by_cost(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->strain != b->strain)
        return a->strain < b->strain ? -1 : 1;
    return a->ttft != b->ttft ? (a->ttft < b->ttft ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

/* Latencies are known to about 1%, so a lesser gain is none. */
static bool dominates(const struct point *cheaper, const struct point *other)
{
    return cheaper->strain <= other->strain && !(cheaper->ttft > 1.02 * other->ttft);
}

void fc_find_frontier(struct fc_plan *plan)
{
    struct point *points = NULL;
    size_t count = 0, capacity = 0, kept = 0;
    FC_EACH_LADDER (ladder, &plan->planner) {
        FC_EACH_RUNG (rung, ladder) {
            const struct fc_standing *standing = fc_best_known(plan, rung);
            if (!standing->runs || rung->traits.is_bound)
                continue;
            points = fc_reserve(points, &capacity, count + 1, sizeof *points);
            points[count] = (struct point){rung, standing->cost, standing->strain,
                                           fc_standing_mean(standing, FC_VAR_TTFT_P99), count};
            count++;
        }
    }
    if (count)
        qsort(points, count, sizeof *points, by_cost);
    plan->frontier = FC_NEW(plan->planner.arena, const struct fc_candidate *, count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t better = 0;
        while (better < kept && !dominates(&points[better], &points[i]))
            better++;
        if (better < kept)
            continue;
        points[kept++] = points[i];
        plan->frontier[plan->frontier_count++] = points[i].candidate;
    }
    free(points);
}

#include "sim/study/plan/plan.h"
#include "sim/study/plan/search.h"

/* A run that was given up tells only roughly. */
static double known_strain(const struct fc_plan *plan, const struct fc_candidate *candidate)
{
    const struct fc_standing *standing = fc_best_known(plan, candidate);
    return standing->runs ? standing->strain : standing->guessed_strain;
}

static void insert_by_strain(const struct fc_plan *plan, struct fc_candidate *candidate,
                             struct fc_candidate **list, int *count, int most)
{
    if (*count == most && known_strain(plan, candidate) >= known_strain(plan, list[most - 1]))
        return;
    int place = *count == most ? most - 1 : (*count)++;
    for (list[place] = candidate;
         place && known_strain(plan, list[place]) < known_strain(plan, list[place - 1]); place--)
        fc_swap_candidates(&list[place], &list[place - 1]);
}

static bool is_finalist(const struct fc_plan *plan, const struct fc_candidate *candidate)
{
    for (int i = 0; i < plan->finalist_count; i++)
        if (plan->finalists[i].candidate == candidate)
            return true;
    return false;
}

/* It need not be the amplest where a larger fleet can breach more. */
static struct fc_candidate *nearest_failure(const struct fc_plan *plan, const struct fc_ladder *ladder,
                                            struct fc_candidate *below)
{
    struct fc_candidate *nearest = below;
    for (struct fc_candidate *rung = ladder->rungs; below && ladder->traits.fills_batches && rung < below;
         rung++)
        if (known_strain(plan, rung) > 0 && known_strain(plan, rung) < known_strain(plan, nearest))
            nearest = rung;
    return nearest;
}

int fc_find_misses(struct fc_plan *plan, double cost, struct fc_candidate **misses, int most)
{
    const struct fc_planner *planner = &plan->planner;
    struct fc_candidate **tried = FC_NEW(planner->arena, struct fc_candidate *, (size_t)most + 1);
    struct fc_order *orders = FC_NEW(planner->arena, struct fc_order, (size_t)most + 1);
    int count = 0, found = 0;
    FC_EACH_LADDER (ladder, planner) {
        struct fc_foothold foothold = fc_foothold(&(struct fc_climb){ladder, planner->plain, 0, 1, INFINITY});
        /* With no winner, one that passed but could not be confirmed is the nearest of all. */
        struct fc_candidate *miss =
            isinf(cost) && foothold.best ? foothold.best : nearest_failure(plan, ladder, foothold.below);
        if (miss && !ladder->traits.is_bound && !is_finalist(plan, miss) &&
            !(fc_best_known(plan, miss)->cost >= cost) && miss->estimate < cost)
            insert_by_strain(plan, miss, tried, &count, most + 1);
    }
    for (int i = 0; i < count; i++)
        orders[i] = (struct fc_order){tried[i], planner->plain, 1, INFINITY};
    fc_lab_run(planner->lab, orders, (size_t)count);
    for (int i = 0; i < count; i++)
        if (fc_best_known(plan, tried[i])->cost < cost)
            insert_by_strain(plan, tried[i], misses, &found, most);
    return found;
}

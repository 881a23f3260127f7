/* Sizes always-on and the oracle, which the winner is measured against. */
#include <string.h>

#include "sim/study/plan/search.h"
#include "sim/study/plan/yardstick_strategy.h"

enum {
    RUNGS = 160,
    MIDDLE_RUNG = RUNGS / 2,
    WIDE_RUNGS = 24,
    RUNGS_AT_A_TIME = 48,
    MOST_DESCENTS = 6,
    MOST_STEPS = 1000,
    EVERY = -1
};

#define RUNG_STEP 1.03
#define WIDE_STEP 1.3
#define SAME_COST 0.0005

/* The rungs from `below` steps under some sizes to `above` steps over them. */
struct range {
    bool oracle;
    double *sizes; /* by deployment */
    int only;      /* the deployment that changes, or EVERY */
    double step;
    int below, above;
};

static void scale_sizes(const struct fc_plan *plan, const struct range *range, double factor, double *sizes)
{
    for (int i = 0; i < plan->finalists->scenario->strategies->deployment_count; i++)
        sizes[i] = range->sizes[i] * (range->only == EVERY || range->only == i ? factor : 1);
}

/* False, with none added, when it would be the same as the last. */
static bool add_rung(const struct fc_plan *plan, struct fc_ladder *ladder, bool oracle, const double *sizes,
                     double factor)
{
    const char *name = fc_name_sizes(plan, oracle, sizes);
    const char *label =
        fc_arena_printf(plan->planner.arena, oracle ? "oracle, target %s" : "always-on, fixed %s", name);
    if (!name[0] || (ladder->count && strcmp(label, ladder->rungs[ladder->count - 1].name) == 0))
        return false;
    ladder->rungs[ladder->count++] = (struct fc_candidate){
        label, ladder, fc_yardstick_strategy(plan, oracle, sizes), .stands_alone = true, .size = factor};
    return true;
}

/* Each rung's `size` is its factor. */
static struct fc_climb climb_for(const struct fc_plan *plan, struct range range)
{
    struct fc_arena *arena = plan->planner.arena;
    double *sizes = FC_NEW(arena, double, (size_t)plan->finalists->scenario->strategies->deployment_count);
    struct fc_ladder *ladder = FC_NEW(arena, struct fc_ladder, 1);
    *ladder =
        (struct fc_ladder){FC_NEW(arena, struct fc_candidate, RUNGS), .cost_rises = true,
                           .may_commit = range.oracle && plan->finalists->candidate->ladder->may_commit};
    for (int i = -range.below; i <= range.above; i++) {
        scale_sizes(plan, &range, pow(range.step, i), sizes);
        if (add_rung(plan, ladder, range.oracle, sizes, pow(range.step, i)) && i <= 0)
            ladder->start = ladder->count - 1;
    }
    return (struct fc_climb){ladder, plan->planner.plain, ladder->start, 1, INFINITY};
}

/* Moves the range's sizes to its best rung, and returns that. */
static const struct fc_candidate *move_to_best(struct fc_plan *plan, struct range range)
{
    struct fc_climb climb = climb_for(plan, range);
    const struct fc_candidate *best =
        fc_finish_climbs(&plan->lab, &climb, 1) ? fc_foothold(&climb).best : NULL;
    if (best)
        scale_sizes(plan, &range, best->size, range.sizes);
    return best;
}

/* Deployments have peaks of their own. So all grow until the SLA is met, and then each shrinks alone. */
static bool size_each(struct fc_plan *plan, struct range range)
{
    const struct fc_strategy *strategy = plan->finalists->scenario->strategies;
    if (!move_to_best(plan,
                      (struct range){range.oracle, range.sizes, EVERY, WIDE_STEP, WIDE_RUNGS, WIDE_RUNGS}))
        return false;
    range.below = RUNGS_AT_A_TIME;
    range.above = 0;
    for (range.only = 0; range.only < strategy->deployment_count; range.only++) {
        for (int i = 0; i < MOST_DESCENTS && fc_has_size(&strategy->deployments[range.only]); i++) {
            const struct fc_candidate *best = move_to_best(plan, range);
            if (!best || best != best->ladder->rungs ||
                !(fc_plain_cost(&plan->planner, best) <
                  fc_plain_cost(&plan->planner, best + best->ladder->count - 1)))
                break;
        }
    }
    return true;
}

struct fitted {
    const struct fc_plan *plan;
    struct range range;
    int turn; /* the next deployment to enlarge alone */
};

/* A size may lie far below the least that makes a difference. */
static void enlarge(const struct fitted *fitted, int deployment, double *sizes)
{
    const char *before = fc_name_sizes(fitted->plan, fitted->range.oracle, sizes);
    for (int steps = 0;
         steps < MOST_STEPS && strcmp(before, fc_name_sizes(fitted->plan, fitted->range.oracle, sizes)) == 0;
         steps++)
        sizes[deployment] *= fitted->range.step;
}

/* Where several deployments serve the workload, any may be the one that is short. So each is enlarged alone,
 * and then all together. */
static void enlarge_servers(struct fc_ladder *ladder, int workload)
{
    struct fitted *fitted = ladder->design;
    const struct fc_strategy *strategy = fitted->plan->finalists->scenario->strategies;
    size_t count = (size_t)strategy->deployment_count;
    int *servers = FC_NEW(fitted->plan->planner.arena, int, count), serving = 0;
    for (int i = 0; i < strategy->deployment_count; i++)
        if (fc_has_size(&strategy->deployments[i]) &&
            fc_entry_of(&strategy->deployments[i])->serves[workload])
            servers[serving++] = i;
    double *sizes = fitted->range.sizes;
    if (serving > 1 && fitted->turn < serving) {
        sizes = memcpy(FC_NEW(fitted->plan->planner.arena, double, count), sizes, count * sizeof *sizes);
        enlarge(fitted, servers[fitted->turn++], sizes);
    } else {
        fitted->turn = 0;
        for (int i = 0; i < serving; i++)
            enlarge(fitted, servers[i], sizes);
    }
    if (ladder->count < RUNGS)
        add_rung(fitted->plan, ladder, fitted->range.oracle, sizes, 0);
}

static struct fc_climb last_climb(struct fc_plan *plan, bool oracle)
{
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_demand *demand = &plan->planner.demand;
    int count = winner->scenario->strategies->deployment_count, serving = 0;
    double peak = demand->peak * fc_seconds(plan->planner.scenario->duration) / fmax(demand->requests, 1);
    struct range range = {oracle,      FC_NEW(plan->planner.arena, double, (size_t)count),
                          EVERY,       oracle ? RUNG_STEP * RUNG_STEP : RUNG_STEP,
                          MIDDLE_RUNG, MIDDLE_RUNG - 1};
    for (int i = 0; i < count; i++) {
        range.sizes[i] = oracle || winner->candidate->traits.is_constant ? 1 : fmax(peak, 1);
        serving += !winner->scenario->strategies->deployments[i].job;
    }
    if (serving == 1 || !size_each(plan, range))
        return climb_for(plan, range);
    range.below = range.above = 0;
    struct fc_climb climb = climb_for(plan, range);
    struct fitted *fitted = climb.ladder->design = FC_NEW(plan->planner.arena, struct fitted, 1);
    *fitted = (struct fitted){plan, range};
    climb.ladder->extend = enlarge_servers;
    return climb;
}

/* One lucky run must not make a plain fleet look like the better buy. */
static struct fc_candidate *settle_always_on(struct fc_plan *plan, const struct fc_jury *jury,
                                             const struct fc_climb *climb)
{
    double winners = fc_best_known(plan, plan->finalists->candidate)->cost;
    for (;;) {
        struct fc_candidate *best = fc_foothold(climb).best;
        if (!best || best->judgement || fc_plain_cost(&plan->planner, best) > (1 - SAME_COST) * winners)
            return best;
        if (!fc_judge_others(jury, &best, 1) || !fc_finish_climbs(&plan->lab, climb, 1))
            return NULL;
    }
}

static void note_missing_oracle(struct fc_planner *planner, const struct fc_ladder *ladder)
{
    bool ran = false;
    const char *problem = NULL;
    FC_EACH_RUNG (rung, ladder) {
        const struct fc_standing *standing = fc_standing_of(rung, planner->plain);
        ran |= standing->condition && !standing->problem;
        problem = problem ? problem : standing->problem;
    }
    if (ran)
        FC_LEFT_OUT(planner,
                    "What foresight could save: the oracle met the SLA at no target that was tried.");
    else if (problem)
        FC_LEFT_OUT(planner, "What foresight could save, since the oracle cannot run here: %.*s",
                    (int)strcspn(problem, "\n"), problem);
}

bool fc_measure_against_yardsticks(struct fc_plan *plan, const struct fc_jury *jury)
{
    struct fc_climb climbs[2];
    climbs[0] = last_climb(plan, false);
    climbs[1] = last_climb(plan, true);
    if (!fc_finish_climbs(&plan->lab, climbs, FC_COUNT(climbs)))
        return false;
    plan->always_on = settle_always_on(plan, jury, &climbs[0]);
    plan->oracle = fc_foothold(&climbs[1]).best;
    if (!plan->oracle)
        note_missing_oracle(&plan->planner, climbs[1].ladder);
    return true;
}

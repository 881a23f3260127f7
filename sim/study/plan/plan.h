/* Finds the cheapest strategy that meets every SLA with confidence, and tests how well the choice holds.
 * docs/plan.md describes the stages. Costs are per month. */
#pragma once

#include "sim/study/plan/confirm.h"

/* One finalist under one condition. */
struct fc_stress_cell {
    const struct fc_standing *as_planned;
    const struct fc_candidate *resized; /* the cheapest rung of its ladder that passes there; may be NULL */
    double planned_cost, resized_cost;  /* the second is infinite without one */
    double regret;                      /* likewise, but NaN where no finalist has one */
};

struct fc_stress {
    struct fc_condition condition;
    struct fc_stress_cell *cells; /* by finalist */
};

struct fc_break_even {
    enum { FC_AT_TRAFFIC, FC_COMMITMENT_PAYS, FC_PURCHASE_PAYS } kind;
    const struct fc_candidate *subject, *rival; /* a commitment has no rival */
    double value;                               /* a factor on the traffic, or months; NaN for never */
    double lowest, highest;                     /* the factors that were tried */
    double outlay;                              /* the obligation or the purchase price */
    fc_time term;
};

/* The cheapest seen that would do under another target. Every workload's allowance changes by one factor. */
struct fc_nine {
    double target;
    const struct fc_candidate *candidate; /* may be NULL */
};

struct fc_finalist {
    struct fc_candidate *candidate;
    struct fc_scenario *scenario; /* as it ran on fresh seeds */
};

struct fc_plan {
    struct fc_plan_limits limits;
    struct fc_lab lab;
    struct fc_planner planner;
    struct fc_condition fresh;
    struct fc_notes not_searched;

    /* The first is the winner if there is one, else the nearest miss. */
    struct fc_finalist *finalists;
    int finalist_count;
    enum { FC_FOUND, FC_OVER_BUDGET, FC_NONE_MEETS, FC_NONE_CONFIRMED, FC_NONE_RUNS } finding;
    const char *why_none; /* with FC_NONE_RUNS */

    struct fc_candidate *misses[3]; /* cheaper than the winner */
    int miss_count;
    const struct fc_candidate *always_on, *oracle; /* may be NULL */
    struct fc_nine nines[3];
    int nine_count;
    const struct fc_candidate **frontier;
    size_t frontier_count;

    struct fc_stress *stresses;
    int stress_count;
    struct fc_break_even *break_evens;
    int break_even_count;
};

/* FC_DONE when there is an answer, even that nothing will do. `scenario` is from fc_scenario_load, and the
 * plan must not move. Close it whatever the result. */
enum fc_status fc_make_plan(struct fc_plan *plan, const struct fc_scenario *scenario,
                            const struct fc_plan_options *options, struct fc_arena *arena,
                            struct fc_error *error);

/* Its runs stay on disk, for the same command to carry on from, unless it is `finished`. */
void fc_close_plan(struct fc_plan *plan, bool finished);

/* Its fresh runs if it has any, else the search's. */
const struct fc_standing *fc_best_known(const struct fc_plan *plan, const struct fc_candidate *candidate);

static inline bool fc_is_over_budget(const struct fc_plan *plan, double cost)
{
    return cost > plan->limits.budget * FC_MONTH / FC_HOUR * (1 + 1e-9);
}

/* yardsticks.c: always-on and the oracle. False when the lab closed before they were sized. */
bool fc_measure_against_yardsticks(struct fc_plan *plan, const struct fc_jury *jury);

/* frontier.c */
void fc_price_nines(struct fc_plan *plan);
void fc_find_frontier(struct fc_plan *plan);

/* misses.c. Those that came nearest to passing, of the ones under `cost`, each run to its end. */
int fc_find_misses(struct fc_plan *plan, double cost, struct fc_candidate **misses, int most);

/* stress.c */
void fc_stress_finalists(struct fc_plan *plan);
/* The share by which nine in ten of such a pool's step times have been found to err at most; 0 when stated.
 */
double fc_step_time_error(const struct fc_pool *pool);

/* break_even.c */
void fc_find_break_evens(struct fc_plan *plan);
double fc_purchase_price(const struct fc_finalist *finalist); /* of the nodes that it owns */

/* record.c. `answer` becomes the root attribute `plan`. */
enum fc_status fc_record_plan(struct fc_plan *plan, const char *answer);
/* A scenario with the first `count` finalists, which reruns to their figures. */
struct fc_node *fc_finalists_tree(const struct fc_plan *plan, int count);

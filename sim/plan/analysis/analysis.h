/* What a plan says about its finalists. Each function adds its part to the answer, or nothing if the budget
 * runs out. */
#pragma once

#include "sim/plan/plan.h"

/* rows.c */
/* Those of the best finalist on the same instance; NULL if there is none. */
const struct fc_commitment_choice *fc_commitments_for(const struct fc_plan *plan,
                                                      const struct fc_ladder *ladder);
struct fc_strategy_row fc_finalist_row(const struct fc_plan *plan, const struct fc_finalist *finalist);
/* From the first futures that the rung has played without a gap, or else from all; it has no name if it has
 * none. */
struct fc_strategy_row fc_rung_row(const struct fc_plan *plan, const struct fc_sizing *sizing, int rung,
                                   struct fc_estimate *estimate);
/* For those that lost before a purchase was planned for them. On the winner's instance they are billed with
 * its commitments, or the gap to it would be that of a rougher guess at what to sign. */
struct fc_strategy_row fc_losing_rung_row(const struct fc_plan *plan, struct fc_pick pick,
                                          struct fc_estimate *estimate);
struct fc_strategy_row fc_losing_row(const struct fc_plan *plan, const struct fc_finalist *finalist);
/* Of a rung that the search found to hold. Where its first few futures would say otherwise, it plays the
 * rest. */
struct fc_strategy_row fc_holding_row(struct fc_plan *plan, struct fc_pick pick);
/* Of a rung's first month. The search's own cost allows for what is saved in later ones. */
double fc_cost_today(const struct fc_sizing *sizing, int rung, const struct fc_objective *objective);
/* The name of its first pool's. */
const char *fc_instance_of(const struct fc_deployment *deployment);
/* In a month, by its deployments on one instance, or with NULL on APIs. */
double fc_spent_on(const struct fc_finalist *finalist, const char *instance);
/* A month's, as if nothing were signed. */
double fc_undiscounted_cost(const struct fc_finalist *finalist);
/* What its commitments take off a month's bill. */
double fc_billed_discount(const struct fc_finalist *finalist);
/* The same, less the rent of replicas that run only because their nodes are paid for. */
double fc_mean_discount(const struct fc_finalist *finalist);
/* The budget stopped its search before the next smaller size was seen to fail. */
bool fc_may_be_oversized(const struct fc_plan *plan, struct fc_pick pick);
/* Of two parts that run side by side. */
struct fc_strategy_row fc_join_rows(struct fc_arena *arena, struct fc_strategy_row first,
                                    struct fc_strategy_row second);

/* confirmed_cost.c. What a changed strategy would cost in the finalist's fresh futures. It cost `changed` in
 * a few others, where the finalist cost `plain`. Those may have been easy or hard ones, but that has no
 * bearing on what is owed at any size: the last node, what is held, and with `keeps_fees` what the finalist
 * signs. */
double fc_cost_as_confirmed(const struct fc_plan *plan, const struct fc_finalist *finalist, double changed,
                            double plain, bool keeps_fees);

/* horizon.c. The first gives each finalist its commitments, and may change the winner. The second makes no
 * runs. */
void fc_plan_purchases(struct fc_plan *plan);
void fc_explain_purchase(struct fc_plan *plan);

/* signing.c */
struct fc_buyer fc_buyer_of(const struct fc_finalist *finalist, int part);
/* Its purchase must have been solved. */
void fc_sign_today(struct fc_plan *plan, struct fc_finalist *finalist);
/* A month, of the commitments that are held and that it has no use for. They are in none of its runs' bills.
 */
double fc_unused_fees(const struct fc_finalist *finalist);
/* And of those that it uses, which are. */
double fc_held_fees(const struct fc_finalist *finalist);
/* The same in another month than the one in force, which a negative one stands for. */
double fc_held_fees_in(const struct fc_finalist *finalist, int month);
/* In all, of what it signs today. */
double fc_obligation_of(const struct fc_finalist *finalist);
/* The first of those that cost most, until all that it signs has arrived. */
int fc_dearest_month(const struct fc_finalist *finalist);
/* That month's cost, with the unused fees. */
double fc_outlay(const struct fc_finalist *finalist);
/* The budget, and the limit on the p90. */
bool fc_is_within_limits(const struct fc_plan *plan, const struct fc_finalist *finalist);

/* paid_floor.c. The winner's purchase must have been planned. */
void fc_use_paid_nodes(struct fc_plan *plan);

/* delivery.c. `part` is the finalist's only one, solved; `rented_cost` is a month's with no commitments. */
void fc_choose_delivery(struct fc_plan *plan, const struct fc_finalist *finalist,
                        struct fc_purchase_part *part, double rented_cost);
/* At today's traffic, with what it holds and what it signs today as they then stand. */
double fc_cost_in_month(const struct fc_finalist *finalist, int month);
/* What the first month would cost with only what is held already. */
double fc_cost_unsigned(struct fc_arena *arena, const struct fc_finalist *finalist);
bool fc_starts_on_api(const struct fc_finalist *finalist);

/* stress.c. It also gives a tie to the finalist with the least regret. */
void fc_stress_finalists(struct fc_plan *plan);
/* With the error of one finalist, or with NULL the range of them all. */
const char *fc_name_step_stress(const struct fc_plan *plan, const struct fc_stress *stress,
                                const struct fc_finalist *only);
/* The share by which nine in ten of such a pool's step times have been found to err at most; 0 when stated.
 */
double fc_step_time_error(const struct fc_pool *pool);
/* The largest of its pools that have a profile; 0 where none has. */
double fc_profile_error(const struct fc_candidate *candidate);
/* The condition in which it has the most regret; -1 when none told the finalists apart. */
int fc_worst_case(const struct fc_plan *plan, const struct fc_finalist *finalist);

/* hardware_doubt.c. From the stresses of step times. */
struct fc_hardware_doubt {
    double chance; /* that the rival is cheaper, once both are measured; NaN where they are on the same
                      accelerators */
    double gain;   /* the share that is saved on average by then taking the cheaper */
};
struct fc_hardware_doubt fc_hardware_doubt(const struct fc_plan *plan, const struct fc_finalist *rival);
/* The finalist on other accelerators that is likeliest to be cheaper; NULL when none has a chance. */
const struct fc_finalist *fc_likeliest_rival(const struct fc_plan *plan);

/* baselines.c: always-on and the oracle. */
void fc_size_baselines(struct fc_plan *plan);

/* against_today.c. The sentences are NULL where there is no such comparison. */
void fc_compare_with_today(struct fc_plan *plan);
const char *fc_tell_today(const struct fc_plan *plan);

/* also_rans.c */
void fc_find_near_misses(struct fc_plan *plan);
void fc_account_for_named(struct fc_plan *plan);
/* Of the fleets that use no API and fail, the nearest, with a remark on why. It may have no name. */
struct fc_strategy_row fc_nearest_own_fleet(struct fc_plan *plan);

/* other_targets.c */
void fc_price_other_targets(struct fc_plan *plan);

/* frontier.c */
void fc_find_frontier(struct fc_plan *plan);

/* break_even.c */
void fc_find_break_evens(struct fc_plan *plan);
void fc_add_break_even(struct fc_plan *plan, const char *kind, const char *name, double value,
                       const char *text);

/* api_rival.c. Its finding is the break-even point of the kind "api". */
void fc_weigh_api(struct fc_plan *plan);
/* The runs that price the API alone, which may be made ahead of that. */
void fc_play_api(struct fc_plan *plan);

/* knowledge.c */
bool fc_is_unmeasured(const struct fc_pool *pool);
void fc_value_knowledge(struct fc_plan *plan);

/* undercut.c. The factor on its first deployment's price at which it ties with the winner; outside 0 to 1 if
 * none does. */
double fc_undercutting_price(const struct fc_plan *plan, const struct fc_finalist *rival);

/* triggers.c */
void fc_find_triggers(struct fc_plan *plan);

/* risks.c. It makes no runs. */
void fc_name_risks(struct fc_plan *plan);

/* backtest.c. False, with the error set, when the scenario has too little history. */
bool fc_can_backtest(const struct fc_scenario *loaded, struct fc_error *error);
void fc_backtest(struct fc_plan *plan, const struct fc_scenario *loaded);

/* It held in too few weeks for the share that was asked to be true. */
bool fc_backtest_failed(const struct fc_plan *plan);

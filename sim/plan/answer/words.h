/* A plan's findings in sentences, for the terminal, the JSON and the page alike. */
#pragma once

#include "sim/output/text/show.h"
#include "sim/plan/plan.h"

/* figures.c */
/* Rounded to what an error of this size leaves known. */
const char *fc_show_cost(struct fc_arena *arena, double amount, double error);
/* To two digits. */
const char *fc_show_about(struct fc_arena *arena, double amount);
/* With a third where it or a smaller `other` begins with 1, or two totals 9% apart could look the same. */
const char *fc_show_to_compare(struct fc_arena *arena, double amount, double other);
const char *fc_show_percent(struct fc_arena *arena, double share);
const char *fc_show_term(struct fc_arena *arena, fc_time term);
/* Rounded down, so that a miss never looks like a hit. */
const char *fc_show_holds(struct fc_arena *arena, double share);

/* description.c: its hardware, policy and ways of paying. */
const char *fc_describe_finalist(const struct fc_plan *plan, const struct fc_finalist *finalist);
bool fc_is_api_alone(const struct fc_finalist *finalist);

/* remarks.c */
const char *fc_tell_binding_limit(const struct fc_plan *plan, const struct fc_scenario *scenario,
                                  const struct fc_estimate *estimate);
/* For one that does not hold. */
const char *fc_tell_miss(const struct fc_plan *plan, const struct fc_scenario *scenario,
                         const struct fc_estimate *estimate);
/* NULL when it was confirmed. */
const char *fc_tell_shortcoming(const struct fc_plan *plan, const struct fc_finalist *finalist);
/* Why it is not the winner; "" for the winner. */
const char *fc_tell_standing(const struct fc_plan *plan, const struct fc_finalist *finalist);
/* A clause to follow its cost, or "". */
const char *fc_tell_if_oversized(const struct fc_finalist *finalist);
/* Clauses to follow a cost, or "" where nothing is signed today. The second adds what that comes to. */
const char *fc_tell_offers_taken(const struct fc_plan *plan, const struct fc_commitment_choice *choices,
                                 int count);
const char *fc_tell_obligation(const struct fc_plan *plan, const struct fc_finalist *finalist);

/* cautions.c */
struct fc_notes fc_list_cautions(const struct fc_plan *plan);
/* NULL unless the winner runs on something other than GPUs, and is not calibrated. */
const char *fc_tell_rough_guess(const struct fc_plan *plan);
/* NULL unless it is loaded far from where its profile was measured. */
const char *fc_tell_extrapolation(const struct fc_plan *plan);
const char *fc_tell_failed_stress(const struct fc_plan *plan, int condition);
/* The commands that would calibrate the accelerators in doubt; NULL when none is. */
const char *fc_list_benchmarks(const struct fc_plan *plan);

/* purchase_words.c. The first three are NULL where there is nothing to tell. */
const char *fc_tell_signing(const struct fc_plan *plan);
const char *fc_tell_horizon(const struct fc_plan *plan);
const char *fc_tell_stranding(const struct fc_plan *plan);
/* Sentences to follow the winner's cost, or "". */
const char *fc_tell_unused(const struct fc_plan *plan);
/* Those that the winner leaves, and any whose smallest order the limits forbid; NULL where there are none. */
const char *fc_tell_other_quotes(const struct fc_plan *plan);
bool fc_limits_signing(const struct fc_plan *plan);
struct fc_notes fc_tell_purchase_in_full(const struct fc_plan *plan);
struct fc_notes fc_tell_schedule(const struct fc_plan *plan);

/* verdict.c. The rest of the answer must be filled in. */
struct fc_statement *fc_write_verdict(const struct fc_plan *plan);

/* Where a rival on other accelerators is this likely to be the cheaper, neither is called the winner. */
#define FC_CANNOT_TELL 0.25

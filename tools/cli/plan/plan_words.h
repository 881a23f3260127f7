/* A plan's answer in sentences, for the terminal, the JSON and the report alike. */
#pragma once

#include "sim/study/plan/plan.h"

/* plan_words.c */
struct fc_notes fc_plan_verdict(const struct fc_plan *plan);
/* Its hardware, policy and ways of paying. */
const char *fc_describe_finalist(const struct fc_plan *plan, const struct fc_finalist *finalist);
/* Why it is not the winner; "" for the winner. */
const char *fc_plan_remark(const struct fc_plan *plan, const struct fc_candidate *candidate);
double fc_plan_target(const struct fc_plan *plan, int workload);
const char *fc_plan_money(const struct fc_plan *plan, double amount);
const char *fc_plan_attainment(const struct fc_plan *plan, const struct fc_standing *standing);
const char *fc_plan_percent(const struct fc_plan *plan, double share);

/* plan_cautions.c */
struct fc_notes fc_plan_cautions(const struct fc_plan *plan);
/* For the verdict; NULL unless the winner runs on something other than GPUs, and is not calibrated. */
const char *fc_tell_rough_guess(const struct fc_plan *plan);
/* For the verdict; NULL unless the winner fails within the known error of its step times. */
const char *fc_tell_thin_margin(const struct fc_plan *plan);
/* The commands that would calibrate the accelerators in doubt; NULL when none is. */
const char *fc_plan_benchmark(const struct fc_plan *plan);
const char *fc_tell_break_even(const struct fc_plan *plan, const struct fc_break_even *found);
/* NULL when no test told the finalists apart. */
const struct fc_stress *fc_worst_case(const struct fc_plan *plan, int finalist);

/* plan_recipe.c. Text to paste. */
struct fc_recipe {
    const char *deployment;
    const char *vllm; /* NULL without a model */
    const char *autoscaler;
    const char *relies_on; /* keys that neither carries out; may be NULL */
};

/* Ends with one whose deployment is NULL. */
const struct fc_recipe *fc_plan_recipes(const struct fc_plan *plan);
/* `caching` is "true" or "false", or NULL for vLLM's default. */
const char *fc_vllm_command(struct fc_arena *arena, const struct fc_hardware *hardware, const char *caching);
/* With nothing in it that a shell or a manifest would read as more than a name. */
const char *fc_plain_name(struct fc_arena *arena, const char *name);

/* plan_text.c and plan_json.c */
void fc_print_plan(const struct fc_plan *plan);
const char *fc_plan_json(const struct fc_plan *plan);

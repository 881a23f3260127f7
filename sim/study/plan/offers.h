/* Finds the best commitments for a finished run by billing its nodes again. */
#pragma once

#include "sim/study/plan/setting.h"

/* For a node-hour, on any term that the limits allow; infinite when there is none. */
double fc_lowest_committed_price(const struct fc_plan_limits *limits, const struct fc_instance *instance);

struct fc_deal {
    struct fc_terms terms;
    double gain; /* for a month, over the commitments that the run had */
    int variant;
    const char *commitments; /* as YAML; "" when the run's own stand */
};

/* `scenario` is the setting's, and `log` its run's. Unless the setting states commitments, it tries those of
 * the candidate's other variants, or where its ladder may commit, the catalog's. */
struct fc_deal fc_best_deal(struct fc_arena *arena, const struct fc_setting *setting,
                            const struct fc_plan_limits *limits, const struct fc_scenario *scenario,
                            const struct fc_run_result *result);

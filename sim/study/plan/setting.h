/* Reads a candidate under a condition into an ordinary scenario. Any threads may do so at once. */
#pragma once

#include "sim/input/draft.h"
#include "sim/input/plan_read.h"
#include "sim/study/plan/candidate.h"

struct fc_setting {
    const struct fc_scenario *loaded; /* with its source */
    const struct fc_candidate *candidate;
    const struct fc_condition *condition;
    int variant;                       /* of the candidate's */
    const struct fc_node *commitments; /* in place of its own; may be NULL */
};

/* Release it with fc_scenario_free. NULL, with the error set, when the candidate cannot work; `malformed`
 * then tells whether the scenario itself is at fault. */
struct fc_scenario *fc_read_setting(const struct fc_setting *setting, bool *malformed,
                                    struct fc_error *error);

/* The scenario with no strategies, and those workloads alone. */
struct fc_scenario *fc_read_part(const struct fc_scenario *loaded, const struct fc_node *workloads,
                                 struct fc_error *error);

/* What in the limits rules the scenario's strategy out, or NULL. */
const char *fc_broken_limit(const struct fc_plan_limits *limits, const struct fc_strategy *strategy);

/* A validated scenario. Nothing changes it once it is read, so runs may share it. */
#pragma once

#include "sim/strategy.h"
#include "sim/workload.h"

struct fc_scenario {
    fc_time start; /* nanoseconds since 1970 */
    fc_time duration, interval;
    fc_time burn_in; /* a whole number of bins, which the summaries leave out */
    int64_t seed;
    int replications;
    const struct fc_workload *workloads;
    int workload_count;
    const struct fc_strategy *strategies;
    int strategy_count;

    const struct fc_node *resolved; /* a scenario that states every value */
    struct fc_notes warnings, inputs;
    struct fc_arena arena; /* holds everything above, when the scenario was loaded from a file */
};

static inline int fc_bin_count(const struct fc_scenario *scenario)
{
    return (int)fc_ceil_div(scenario->duration, scenario->interval);
}

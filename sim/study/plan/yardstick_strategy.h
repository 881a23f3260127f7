/* Rewrites the winner as always-on, or under the oracle. `sizes` go by deployment, and are about 1 for a
 * fleet like the winner's mean. */
#pragma once

#include "sim/study/plan/plan.h"

static inline bool fc_has_size(const struct fc_deployment *deployment)
{
    return !deployment->job && !deployment->api;
}

struct fc_node *fc_yardstick_strategy(const struct fc_plan *plan, bool oracle, const double *sizes);

/* Its replicas or targets; "" when nothing could change. */
const char *fc_name_sizes(const struct fc_plan *plan, bool oracle, const double *sizes);

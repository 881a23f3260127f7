#pragma once

#include "sim/scenario.h"

/* Whether any of the deployment's prompts can have tokens in common. */
static inline bool fc_serves_prefixes(const struct fc_scenario *scenario,
                                      const struct fc_deployment *deployment)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (deployment->serves[i] && fc_traffic_has_prefixes(&scenario->workloads[i].traffic))
            return true;
    return false;
}

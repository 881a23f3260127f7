/* A synthetic workload that stands in for a recording, and can run on beyond its end. */
#pragma once

#include "sim/study/forecast/traffic_summary.h"

struct fc_traffic_fit {
    const char *yaml; /* `start`, `duration` and `workloads` of a scenario */
    struct fc_traffic_summary
        replica; /* of one run of it over the recording's span, before any stated growth */
};

/* `growth`, such as 10%/month, replaces the recording's own trend from its end on; it may be NULL. Warns
 * where the fit misses by more than a tenth. */
bool fc_fit_traffic(struct fc_reader *reader, const struct fc_traffic_summary *source,
                    const struct fc_node *growth, struct fc_traffic_fit *fit);

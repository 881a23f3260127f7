/* One strategy, one replication. A run owns all its state, so any number may go at once. */
#pragma once

#include <stdatomic.h>

#include "sim/output/metrics/run_result.h"

struct fc_run_options {
    bool stepwise; /* walk every step and every autoscaler tick */

    /* Either may be NULL. Requests come as they end, and leases as their nodes go. */
    void (*on_request)(void *context, const struct fc_request_record *record);
    void (*on_lease)(void *context, const struct fc_lease_record *record);
    void *context;

    /* For other threads; either may be NULL. */
    const atomic_bool *stop;
    _Atomic fc_time *progress;

    bool keep_node_log; /* for fc_commitment_saving */

    /* Above 1, the run is of a slice of a fleet: the traffic has been thinned so many times, and each request
     * and replica stands for this many when an autoscaler counts them. Results are those of the slice. */
    int slice;
};

/* NULL, with the error set, when it failed or was stopped. Release with fc_run_result_free. */
struct fc_run_result *fc_simulate(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                  int replication, const struct fc_run_options *options,
                                  struct fc_error *error);

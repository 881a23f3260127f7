/* All that Prometheus can tell of one deployment. */
#pragma once

#include "sim/input/production/observed.h"
#include "sim/input/production/selection.h"

/* A text that is not known is NULL, and a number 0. */
struct fc_production {
    struct fc_observed observed;
    /* Where a step ends between two scrapes, their requests are split in proportion. The second of these is
     * the variance that the true splits of the first would have had, summed over the steps. */
    double scraped_requests, split_variance;
    double scrape_interval;   /* seconds */
    int restarts;             /* of the engines' counters */
    fc_time gaps;             /* in which no engine was scraped, though one was running */
    fc_time silence;          /* in which none is known to have been running */
    bool counts_waiting;      /* else arrivals are counted at their first token */
    bool has_several_engines; /* in a pod */

    double kv_tokens;
    const char *kv_dtype;
    double gpus_per_replica;
    const char *instance_type; /* of most node-hours */
    bool mixes_instance_types, uses_spot;
    bool shares_nodes; /* with other pods that have GPUs, so that nodes are not among what was observed */
};

/* `step` is whole seconds. The period is cut to the whole windows in which the engines were scraped. */
bool fc_read_production(struct fc_reader *reader, const struct fc_prometheus *source,
                        const struct fc_selection *selection, fc_time step, struct fc_production *production);

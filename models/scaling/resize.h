/* Vertical scaling: a deployment's pools are its sizes, smallest first, and one of them is wanted at a time.
 */
#pragma once

#include "models/base/param.h"
#include "models/base/steps.h"

struct fc_size_step {
    const char *pool;
    struct fc_target above, below;
    int size; /* the pool's index */
};

struct fc_resize {
    int surge; /* 0 when the deployment does not resize */
    fc_time interval;
    struct fc_param_list load, windows;
    struct fc_steps schedule; /* the windows, worked out as sizes */
};

/* Means for one replica over the last interval. */
struct fc_replica_demand {
    double concurrency, rate;
};

/* The size that the load calls for, given the one that it called for last. */
int fc_size_for_load(const struct fc_resize *resize, int last, struct fc_replica_demand demand);

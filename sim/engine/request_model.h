/* What stands in for the engine's requests and batches in a run that has none, as in the flow model. The
 * fleet's side of the engine is the same either way, and calls these. */
#pragma once

#include "models/scaling/scaler.h"
#include "sim/engine/run.h"

struct fc_run;
struct fc_live_deployment;
struct fc_replica;

struct fc_request_model {
    /* Before the deployment has any replica. It may set the deployment's `bundle` and `model_part`. */
    void (*open)(struct fc_live_deployment *deployment, struct fc_seed seed);
    /* Before the autoscaler looks; and after that, or any change in the fleet, within the same instant. */
    void (*catch_up)(struct fc_live_deployment *deployment);
    void (*follow_fleet)(struct fc_live_deployment *deployment);
    /* The parts of an autoscaler's view that come from the queue and the replicas, and from the future. */
    void (*read_replicas)(const struct fc_live_deployment *deployment, struct fc_scaler_view *view);
    uint64_t (*work_before)(struct fc_live_deployment *deployment, fc_time at);
    /* Before a replica that serves is drained, or any is killed. The first sets its `outstanding`, and if
     * that is not 0, calls fc_replica_emptied later. */
    void (*drain)(struct fc_replica *replica);
    void (*kill)(struct fc_replica *replica, enum fc_cause cause);
    /* Before a bin closes; and once the fleet has gone, before the bill. */
    void (*close_bin)(struct fc_run *run);
    void (*close)(struct fc_run *run);
    bool stops; /* once it sets this, the run soon ends as if it had been interrupted */
};

/* As fc_simulate, which is this with no model. */
struct fc_run_result *fc_simulate_with(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                       int replication, const struct fc_run_options *options,
                                       struct fc_request_model *model, struct fc_error *error);

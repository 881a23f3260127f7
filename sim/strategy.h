/* A way of serving a scenario's demand: deployments, and the pools they rent from. */
#pragma once

#include "models/billing/meter.h"
#include "models/lifecycle/cold_start.h"
#include "models/market/spot.h"
#include "models/routing/router.h"
#include "models/scaling/scaler.h"
#include "models/serving/kv_tiers.h"
#include "sim/input/hardware.h"

enum fc_purchase { FC_ON_DEMAND, FC_SPOT };

struct fc_pool {
    const char *name, *label; /* the label is "deployment/pool" */
    int max;                  /* replicas */
    enum fc_purchase purchase;
    double price, replica_price; /* for an hour: of one node, and of a replica on full nodes */
    struct fc_hardware hardware;
    int replicas_per_node, nodes_per_replica; /* at least one of them is 1 */
    int max_concurrency;
    struct fc_billing billing;
    struct fc_spot spot;
    struct fc_cold_start cold_start;
    struct fc_warm_pool warm_pool;
    struct fc_launch_rules launch;
    double crash_rate; /* per replica and second */
};

static inline bool fc_can_be_reclaimed(const struct fc_pool *pool)
{
    return pool->purchase == FC_SPOT && (pool->spot.mean_lifetime || pool->spot.outages.every);
}

struct fc_kv_transfer {
    const char *to;
    double bandwidth;
    fc_time latency;
};

struct fc_deployment {
    const char *name;
    const bool *serves; /* by workload */
    double weight;
    struct fc_scaling scaling;
    struct fc_router router;
    int64_t max_queue; /* INT64_MAX when there is no limit */
    fc_time failback;  /* 0: replicas stay in the pool where they started */
    const struct fc_pool *pools;
    int pool_count;

    struct fc_kv_tiers kv_tiers;
    /* With disaggregation, each half names the other. The decoder serves no workload itself. */
    struct fc_kv_transfer kv_transfer;
    const struct fc_deployment *decoder, *prefiller;
};

/* Where its requests come in. */
static inline const struct fc_deployment *fc_entry_of(const struct fc_deployment *deployment)
{
    return deployment->prefiller ? deployment->prefiller : deployment;
}

struct fc_strategy {
    const char *name;
    const struct fc_splitter_type *splitter;
    const struct fc_deployment *deployments;
    int deployment_count;
};

/* A workload's share that goes to a deployment of a weighted strategy. */
static inline double fc_weight_share(const struct fc_strategy *strategy, int deployment, int workload)
{
    double total = 0;
    int arms = 0;
    for (int i = 0; i < strategy->deployment_count; i++) {
        arms += strategy->deployments[i].serves[workload];
        total += strategy->deployments[i].serves[workload] ? strategy->deployments[i].weight : 0;
    }
    return arms > 1 && total > 0 ? strategy->deployments[deployment].weight / total : 1;
}

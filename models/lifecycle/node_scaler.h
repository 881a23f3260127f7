/* When a cluster gives up the nodes that it no longer needs. Karpenter takes 15 s to act, and the cluster
 * autoscaler moves one node's replicas at a time. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

/* With the first, scale-down empties nodes and each goes at once. With the others, Kubernetes places and
 * removes the replicas. */
enum fc_node_scaler { FC_IDEAL_SCALER, FC_KARPENTER, FC_CLUSTER_AUTOSCALER };

struct fc_node_rules {
    enum fc_node_scaler scaler;
    enum { FC_CONSOLIDATE_UNDERUTILIZED, FC_CONSOLIDATE_EMPTY, FC_CONSOLIDATE_NEVER } consolidate;
    fc_time consolidate_after, delay_after_add;
    double utilization_threshold;
    struct fc_target budget;
};

extern const char *const fc_node_scaler_names[];
extern const struct fc_param fc_node_params[];

/* Both real scalers look this often. */
#define FC_NODE_SCAN_INTERVAL (10 * FC_SECOND)
/* Karpenter checks each decision again after this long, and makes one at a time. */
#define FC_KARPENTER_VALIDATION (15 * FC_SECOND)

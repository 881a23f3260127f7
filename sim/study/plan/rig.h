/* The ways to run one replica of a model: each instance, parallelism and precision that the limits allow. */
#pragma once

#include "sim/study/plan/capacity.h"
#include "sim/study/plan/planner.h"

struct fc_rig {
    const char *name;
    struct fc_node *settings; /* of a deployment, over the scenario's defaults */
    const struct fc_model *model;
    struct fc_instance instance;
    int gpus;
    const char *kind; /* the same for rigs that serve alike */
    struct fc_capacity capacity;
    struct fc_rig *next;
};

/* Replicas come and go in steps that fill nodes. */
static inline int fc_rig_step(const struct fc_rig *rig)
{
    return FC_MAX(rig->instance.gpus / rig->gpus, 1);
}

/* Those that fit, with their capacities measured. NULL, with the reason in `why_none`, when none does. The
 * planner's workloads share one model. */
struct fc_rig *fc_list_rigs(struct fc_planner *planner, const char **why_none);

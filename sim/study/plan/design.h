/* One way to run a rig: a policy, a way of buying, and perhaps a faster start. It is a ladder of strategies
 * that give each replica less and less to do. */
#pragma once

#include "sim/study/plan/rig.h"

enum fc_family {
    FC_FAMILY_FIXED,
    FC_FAMILY_SCHEDULE,
    FC_FAMILY_AUTOSCALED,
    FC_FAMILY_OVER_SCHEDULE, /* an autoscaler, with the schedule as its floor */
    FC_FAMILY_TO_ZERO,       /* its rungs lower the target */
    FC_FAMILY_LINGERING,     /* to zero too, but its rungs lengthen the idle time-out */
    FC_FAMILIES
};

enum fc_buying { FC_ALL_ON_DEMAND, FC_ALL_SPOT, FC_HALF_SPOT, FC_ALL_OWNED, FC_AS_STATED, FC_BUYINGS };

struct fc_design {
    const struct fc_planner *planner;
    const struct fc_rig *rig;
    const double *week; /* NULL unless a schedule makes sense */
    enum fc_family family;
    enum fc_buying buying;
    enum fc_mitigation mitigation; /* FC_MITIGATIONS for none */

    /* Set when its ladder is opened. */
    fc_time lead;          /* a slow start, with every replica of a node loading at once */
    double fallback_share; /* of the time, in which spot cannot be had */
    bool doomed;           /* by outages, whatever its size */
};

/* Replicas for that load, as a single replica's capacity has it. */
static inline double fc_replicas_for(const struct fc_rig *rig, const struct fc_demand *demand, double load)
{
    return load / rig->capacity.rate + demand->clients / rig->capacity.concurrency;
}

/* At the peak, were no prompt found in a cache. */
static inline double fc_most_replicas(const struct fc_rig *rig, const struct fc_demand *demand)
{
    return rig->capacity.cold_factor * fc_replicas_for(rig, demand, demand->peak);
}

/* The least that a month could cost with this many replicas in each of `count` equal spells: each node at its
 * best rate for the share of the time that it is there. */
double fc_fleet_floor(const struct fc_design *design, const int *replicas, size_t count);

/* A hopeful figure for the design's best rung. */
double fc_design_estimate(const struct fc_design *design);

/* Fills in what follows from the deployment's cold start and spot market. `base` replicas are not on spot. */
void fc_size_up_design(struct fc_design *design, const struct fc_deployment *deployment, int base);

/* For a ladder's `open`. */
void fc_open_design(struct fc_ladder *ladder);

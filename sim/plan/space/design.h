/* A design is every choice about a strategy from the catalog but one: how large its fleet is, or how early it
 * scales up. That one is left to a ladder. */
#pragma once

#include "sim/plan/space/screen.h"
#include "sim/plan/space/spike_hours.h"

enum fc_floor { FC_NO_FLOOR, FC_FLAT_FLOOR, FC_SCHEDULED_FLOOR };

/* The mitigations that keep replicas or nodes in reserve. */
#define FC_SPARES (1U << FC_WARM_POOL | 1U << FC_SLEEP)

#define FC_USUAL_LOAD_FACTOR 1.25
#define FC_USUAL_HOLD (15 * FC_MINUTE)

struct fc_design {
    const struct fc_replica *replica; /* NULL for the limits' API alone */
    enum fc_plan_policy policy;
    enum fc_buying buying;
    unsigned mitigations;
    bool has_low_base; /* under spot, a quarter of the peak is on demand and not half */

    enum fc_floor floor; /* under an autoscaler */
    double floor_share;  /* of the fleet that its target gives the usual load: at the mean, or at each time */
    fc_time widening;    /* of a schedule's busy times */
    struct fc_spike_cover spikes; /* of a schedule */
    double top_cut;               /* the share of its busiest rate that a schedule does not provide for */
    double top_headroom; /* the most that a schedule has, over what its busiest rate needs; 0 for no limit */
    double room;         /* an autoscaler's `max`, over what its highest spike needs; 0 for ample */
    bool closes;         /* a schedule has no replica for stray requests, or where the API costs less */
    double
        strictness; /* it is fitted to this many times fewer breaches than the SLA allows; 0 stands for 1 */
    fc_time hold;   /* of replicas that are not needed; 0 for scale-to-zero leaves it to the ladder */
    bool is_capped; /* scale-to-zero leaves its most replicas to the ladder, and not its target */
    int buffer;     /* spare replicas, for scale-to-zero or a schedule */

    const struct fc_node *kv_tiers; /* one of the limits'; NULL for the scenario's */
    double load_factor;             /* of a prefix-affinity router; 0 for the scenario's router */
    double
        overflow_at; /* a share of a replica's capacity, beyond which the limits' API is used; 0 for never */
};

/* The loosest `overflow_at` to start from where prompts return. A request that a full replica refuses goes
 * first to another, which lacks its prefix, so a tight limit can cost more work than it sheds. */
#define FC_OVERFLOW_OF_CACHES 2.0
/* One that still keeps the SLA where steps turn out slower than predicted. */
#define FC_EARLY_OVERFLOW 0.5

/* Added to the service's, unless it is there already. NULL when the limits rule the design out, or it does
 * not suit the traffic. */
struct fc_ladder *fc_ladder_for(struct fc_planner *planner, struct fc_service *service,
                                struct fc_design design);

/* One that is only compared, and so is not among the service's, whatever the limits allow. It is laid out for
 * `factor` times the service's load. NULL when the design does not suit that. */
struct fc_ladder *fc_ladder_aside(struct fc_planner *planner, const struct fc_service *service,
                                  struct fc_design design, double factor);

/* The same design with its floor and its room scaled, and not among the service's; NULL unless it has either.
 */
struct fc_ladder *fc_with_scaled_floor(struct fc_planner *planner, const struct fc_ladder *ladder,
                                       double factor);

/* The same rungs, with never fewer replicas than fit on so many nodes rented on demand. It is not among the
 * service's. NULL where that would not change the pick, which must have been read. */
struct fc_ladder *fc_with_nodes_kept(struct fc_planner *planner, struct fc_pick pick, double nodes);

/* Its replica, buying, router and tiers, with no scaling chosen yet. */
struct fc_deployment_choice fc_serving_of(const struct fc_service *service, const struct fc_design *design);

/* NULL unless the ladder is from fc_ladder_for. */
const struct fc_design *fc_design_of(const struct fc_ladder *ladder);

/* `name` is text; the type suits a filter. */
bool fc_is_on_instance(const struct fc_ladder *ladder, const void *name);

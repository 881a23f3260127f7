/* Nodes that the pools of several deployments share. The first pool, the landlord, rents them all and has
 * them in its list. Each tenant, the landlord too, counts its own replicas and is given its share of the
 * nodes' time. */
#pragma once

#include "sim/engine/engine.h"

struct fc_node_group {
    struct fc_live_pool **tenants; /* those opened so far */
    int count;
    struct fc_timer timer; /* after the instant's autoscalers */
    bool someone_waits;
    fc_time shared_until;
    double *share_ns; /* by tenant: its share of the nodes, summed over time */
};

/* One tenant's part in one node. */
struct fc_tenancy {
    int counts[FC_NODE_COUNTS];
    fc_time weights_cached_at;
    /* The group's figure when the node was rented; and then or at the end of the burn-in, if that is later.
     */
    double share_ns_before, share_ns_unbilled;
};

struct fc_node_charges {
    fc_wide time;
    fc_time rounding;
    double at_market_prices, refund;
};

/* sharing.c. The first is for any pool, and the rest are for shared ones. */
void fc_join_group(struct fc_run *run, struct fc_live_pool *pool);
void fc_open_tenancies(struct fc_live_node *node);
/* The fullest node with room for the pool's replica, else a new one, else NULL. */
struct fc_live_node *fc_find_shared_node(struct fc_run *run, struct fc_live_pool *pool);
/* Gives a replica that is not yet on its node's list its place there. */
void fc_seat_replica(struct fc_replica *replica);
/* Later in this instant, room is found for those that lack it, and spare nodes go. */
void fc_tend_group(struct fc_run *run, struct fc_node_group *group);
/* Whether idle replicas of others could make way for one of its own now. */
bool fc_could_swap_in(const struct fc_live_deployment *deployment);
/* Call when a request has joined the deployment's queue. */
void fc_consider_swap(struct fc_run *run, struct fc_live_deployment *deployment);

/* sharing_usage.c. Call it before any count of the group changes, and before a lease or a bin closes. */
void fc_share_node_time(struct fc_run *run, struct fc_node_group *group);
/* Passes on what the landlord was charged as the lease closed, by the tenants' shares over its life. */
void fc_share_lease_end(const struct fc_live_node *node, struct fc_node_charges charges);
/* Call when the burn-in ends. */
void fc_forget_shares(const struct fc_node_group *group);

/* accounting.c. Charges the node's pool up to now, where prices move, and returns the amount. */
double fc_accrue_market_price(struct fc_run *run, struct fc_live_node *node, fc_time rounding);

static inline fc_time *fc_weights_cached_at(const struct fc_replica *replica)
{
    struct fc_live_node *node = replica->node;
    return node->tenancies ? &node->tenancies[replica->pool->spec->tenant].weights_cached_at
                           : &node->weights_cached_at;
}

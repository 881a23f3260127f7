/* Shares the nodes' time out among their tenants, by the GPUs that each holds at the moment; equally when
 * none holds any. */
#include "sim/engine/sharing.h"

/* Moves each tenant's part of an amount from the landlord, which keeps what rounding leaves. */
static void share_out(const struct fc_node_group *group, enum fc_usage what, fc_wide amount,
                      fc_wide (*weight)(const struct fc_live_pool *))
{
    fc_wide total = 0;
    for (int i = 0; i < group->count; i++)
        total += weight(group->tenants[i]);
    for (int i = 1; i < group->count; i++) {
        fc_wide part =
            total
                ? (fc_wide)((long double)amount * (long double)weight(group->tenants[i]) / (long double)total)
                : amount / group->count;
        group->tenants[i]->usage->amounts[what] += part;
        group->tenants[0]->usage->amounts[what] -= part;
    }
}

static fc_wide parts_held(const struct fc_live_pool *pool)
{
    return pool->counts[FC_PARTS_METERED];
}

static fc_wide node_time(const struct fc_live_pool *pool)
{
    return pool->usage->amounts[FC_NODES_METERED];
}

void fc_share_node_time(struct fc_run *run, struct fc_node_group *group)
{
    struct fc_live_pool *landlord = group->tenants[0];
    fc_time span = run->now - group->shared_until;
    int metered = landlord->counts[FC_NODES_METERED];
    int paid = landlord->spec->purchase == FC_OWNED ? landlord->spec->ownership.nodes : metered;
    group->shared_until = run->now;
    if (!span)
        return;
    landlord->usage->amounts[FC_NODES_METERED] += (fc_wide)(paid - metered) * span;
    share_out(group, FC_NODES_METERED, (fc_wide)paid * span, parts_held);
}

void fc_share_node_charges(struct fc_run *run, struct fc_node_group *group)
{
    fc_share_node_time(run, group);
    struct fc_pool_usage *own = group->tenants[0]->usage, all = *own;
    fc_wide total = 0;
    share_out(group, FC_ROUNDING_NS, all.amounts[FC_ROUNDING_NS], node_time);
    for (int i = 0; i < group->count; i++)
        total += node_time(group->tenants[i]);
    for (int i = 0; i < group->count; i++) {
        double share = total ? (double)node_time(group->tenants[i]) / (double)total : 1.0 / group->count;
        group->tenants[i]->usage->at_market_prices = share * all.at_market_prices;
        group->tenants[i]->usage->refunds = share * all.refunds;
    }
}

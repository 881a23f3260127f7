/* Looks over a deployment's pools for what would mislead. */
#include "sim/input/deployment_read.h"

static bool can_start_cold(const struct fc_deployment *deployment)
{
    const struct fc_scaling *scaling = &deployment->scaling;
    bool can = !(scaling->is_constant && !scaling->floor.count) &&
               (scaling->min < scaling->max || scaling->may_go_below_min);
    for (int i = 0; i < deployment->pool_count; i++) {
        const struct fc_pool *pool = &deployment->pools[i];
        can |= deployment->resize.surge || pool->shared_nodes.max || pool->shared_nodes.swap ||
               pool->crash_rate > 0 || fc_can_be_reclaimed(pool) || pool->purchase == FC_BLOCK;
    }
    return can;
}

bool fc_review_pools(struct fc_scenario_reader *in, const struct fc_node *pools, const char *strategy,
                     const struct fc_deployment *deployment)
{
    const struct fc_pool *pool = deployment->pools;
    FC_EACH_CHILD (node, pools) {
        const struct fc_node *cold_start = fc_node_get(node, "cold_start");
        if ((in->job || can_start_cold(deployment)) && !fc_node_get(cold_start, "weights") &&
            !fc_node_get(cold_start, "snapshot"))
            return FC_REJECT(
                in->reader, cold_start,
                "replicas can start cold here, and with no model their load time is unknown; state "
                "cold_start.weights, such as 30s");
        if (pool->purchase == FC_SPOT && !fc_zone_varies(pool->spot.zones))
            FC_WARN(in->reader,
                    "%s: spot pool %s has no outages, so spot looks too good: real markets run out of "
                    "capacity for all nodes at once. State spot.outages, availability or preset%s",
                    strategy, pool->name,
                    fc_can_be_reclaimed(pool) ? ""
                                              : ". As it stands no node is ever reclaimed, where published "
                                                "lifetimes run from hours to months");
        if ((pool->purchase == FC_BLOCK || (pool->purchase == FC_SPOT && fc_zone_varies(pool->spot.zones))) &&
            node->next && !deployment->failback && !deployment->resize.surge && !in->job &&
            pool[1].purchase != FC_SPOT && !deployment->scaling.sets_purchase)
            FC_WARN(in->reader,
                    "%s: a replica that falls back from %s to %s stays there until it is scaled down; state "
                    "`failback` to move it back",
                    strategy, pool->name, pool[1].name);
        if (pool->hardware.engine.max_model_len != deployment->pools->hardware.engine.max_model_len)
            FC_WARN(in->reader, "%s: the pools of %s differ in max_model_len; the shortest holds for all",
                    strategy, deployment->name);
        pool++;
    }
    if (deployment->failback && deployment->pool_count == 1)
        FC_WARN(in->reader, "%s: failback does nothing in %s, which has one pool", strategy,
                deployment->name);
    return true;
}

/* Looks over pools for what would mislead. */
#include "sim/input/deployment_read.h"

#include "sim/input/purchase_read.h"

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

static bool ever_has_room(const struct fc_pool *pool, const struct fc_zone *zone, fc_time duration)
{
    const struct fc_steps *recording = &zone->recording;
    bool offered = !zone->recorded, affordable = !zone->prices.count;
    for (size_t i = 0; !offered && i < recording->count && recording->items[i].from < duration; i++)
        offered = recording->items[i].value >= pool->nodes_per_replica;
    for (size_t i = 0; !affordable && i < zone->prices.count && zone->prices.steps[i].from < duration; i++)
        affordable = zone->prices.steps[i].price <= pool->spot.bid;
    return offered && affordable && zone->capacity >= pool->nodes_per_replica;
}

static struct fc_location ownership_at(const struct fc_node *deployments, int pool)
{
    return fc_node_get(fc_pool_node(deployments, pool), "ownership")->at;
}

static bool buys(const struct fc_pool *pool)
{
    return pool->purchase == FC_OWNED && !pool->tenant;
}

static void warn_if_bought_twice(struct fc_reader *reader, const struct fc_node *deployments,
                                 const struct fc_strategy *strategy, struct fc_pool_cursor owned)
{
    struct fc_location own = ownership_at(deployments, owned.index);
    FC_EACH_POOL (at, strategy) {
        if (at.index == owned.index)
            return;
        if (!buys(at.pool))
            continue;
        struct fc_location other = ownership_at(deployments, at.index);
        if (other.file != own.file || other.line != own.line || other.column != own.column)
            continue;
        FC_WARN(reader,
                "%s: %s inherits the `ownership` of %s, so it buys %d more nodes and pays the staff again; "
                "to use "
                "the same ones, state `shared_nodes` or, for a job, `purchase: idle`",
                strategy->name, owned.pool->label, at.pool->label, owned.pool->ownership.nodes);
        return;
    }
}

void fc_review_supply(struct fc_scenario_reader *in, const struct fc_node *deployments,
                      const struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        if (buys(at.pool))
            warn_if_bought_twice(in->reader, deployments, strategy, at);
        bool has_room = false;
        for (int i = 0; !has_room && i < at.pool->spot.zone_count; i++)
            has_room = ever_has_room(at.pool, &at.pool->spot.zones[i], in->scenario->duration);
        if (!has_room)
            FC_WARN(in->reader, "%s: pool %s can never start a replica, which needs %d node%s in one place%s",
                    strategy->name, at.pool->label, at.pool->nodes_per_replica,
                    at.pool->nodes_per_replica > 1 ? "s" : "",
                    at.pool->spot.bid < INFINITY ? " within the bid" : "");
    }
}

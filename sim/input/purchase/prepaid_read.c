/* Pools that draw on what is paid for already: a capacity block, or the owned and committed nodes that others
 * leave idle. */
#include "sim/input/purchase/purchase_read.h"

/* The strategy is still being read, so its pools and their zones may change. */
static struct fc_zone *zone_of(const struct fc_pool *pool)
{
    return (struct fc_zone *)pool->spot.zones;
}

static fc_time last_launch(const struct fc_commitment *commitment)
{
    return commitment->renew ? FC_NEVER : fc_commitment_end(commitment) - commitment->notice;
}

/* False when there are none. */
static bool offer_committed_nodes(struct fc_arena *arena, const struct fc_strategy *strategy,
                                  struct fc_pool_cursor at)
{
    struct fc_pool *pool = (struct fc_pool *)at.pool;
    struct fc_zone *zone = zone_of(pool);
    for (fc_time now = 0, next; now != FC_NEVER; now = next) {
        int nodes = 0;
        next = FC_NEVER;
        for (const struct fc_commitment *each = strategy->commitments;
             each < strategy->commitments + strategy->commitment_count; each++) {
            if (!each->covers[at.index] || !each->count || last_launch(each) <= now)
                continue;
            nodes += each->start <= now ? each->count : 0;
            next = FC_MIN(next, each->start > now ? each->start : last_launch(each));
            pool->spot.notice = zone->recorded ? FC_MIN(pool->spot.notice, each->notice) : each->notice;
            zone->recorded = true;
        }
        fc_steps_add(&zone->recording, arena, now, nodes);
    }
    return zone->recorded;
}

static bool has_idle_pool(const struct fc_deployment *deployment)
{
    bool has = false;
    for (int i = 0; i < deployment->pool_count; i++)
        has |= deployment->pools[i].purchase == FC_IDLE;
    return has;
}

/* A borrower's own fallback does not count, or renting it would evict the borrower. */
static bool lends(const struct fc_strategy *strategy, struct fc_pool_cursor at,
                  const struct fc_pool *borrower, enum fc_purchase purchase)
{
    return at.pool->purchase == purchase && !has_idle_pool(&strategy->deployments[at.deployment]) &&
           fc_same_instance(&at.pool->hardware.instance, &borrower->hardware.instance);
}

static void warn_if_also_reserved(struct fc_reader *reader, const struct fc_strategy *strategy,
                                  struct fc_pool_cursor idle)
{
    bool reserved = false;
    for (int i = 0; i < strategy->commitment_count; i++)
        reserved |= strategy->commitments[i].covers[idle.index] && strategy->commitments[i].count;
    if (reserved)
        FC_WARN(reader, "%s: idle pool %s borrows the owned nodes of %s, and leaves the reserved ones unused",
                strategy->name, idle.pool->label, idle.pool->lender->label);
}

static bool link_idle_pool(struct fc_scenario_reader *in, const struct fc_node *node,
                           const struct fc_strategy *strategy, struct fc_pool_cursor idle)
{
    struct fc_pool *pool = (struct fc_pool *)idle.pool;
    const struct fc_instance *instance = &pool->hardware.instance;
    struct fc_zone *zone = zone_of(pool);
    if (!strategy->deployments[idle.deployment].job)
        return FC_REJECT(in->reader, node,
                         "pool %s cannot be `purchase: idle`, which is for batch and training workloads",
                         pool->label);
    FC_EACH_POOL (at, strategy) {
        if (!lends(strategy, at, pool, FC_OWNED))
            continue;
        if (at.pool->landlord)
            return FC_REJECT(in->reader, node, "idle pool %s cannot borrow from %s, whose nodes are shared",
                             pool->label, at.pool->label);
        if (pool->lender)
            return FC_REJECT(in->reader, node,
                             "idle pool %s could borrow from both %s and %s; it takes one lender",
                             pool->label, pool->lender->label, at.pool->label);
        pool->lender = at.pool;
    }
    if (pool->lender) {
        zone->recorded = true;
        fc_steps_add(&zone->recording, in->arena, 0, pool->lender->ownership.nodes);
        pool->billing = pool->lender->billing;
        warn_if_also_reserved(in->reader, strategy, idle);
    } else if (isnan(instance->price) || !offer_committed_nodes(in->arena, strategy, idle)) {
        return FC_REJECT(
            in->reader, node,
            "idle pool %s has nothing to borrow: no nodes of %s are reserved, or owned by another deployment",
            pool->label, instance->name);
    } else {
        pool->price = pool->billing.multiplier * instance->price;
    }
    zone->site =
        fc_arena_printf(in->arena, "prepaid %s %d %g", instance->name, instance->gpus, instance->price);
    FC_EACH_POOL (at, strategy)
        if (lends(strategy, at, pool, pool->lender ? FC_OWNED : FC_ON_DEMAND))
            zone_of(at.pool)->site = zone->site;
    return true;
}

bool fc_link_prepaid_pools(struct fc_scenario_reader *in, const struct fc_node *deployments,
                           struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        const struct fc_node *node = fc_node_get(fc_pool_node(deployments, at.index), "purchase");
        const struct fc_instance *instance = &at.pool->hardware.instance;
        if (at.pool->purchase == FC_IDLE && !link_idle_pool(in, node, strategy, at))
            return false;
        if (at.pool->purchase != FC_BLOCK)
            continue;
        zone_of(at.pool)->site =
            fc_arena_printf(in->arena, "block %s %d %g", instance->name, instance->gpus, instance->price);
        if (!offer_committed_nodes(in->arena, strategy, at))
            return FC_REJECT(in->reader, node,
                             "pool %s has no capacity block of %s; add one to the strategy's `commitments`",
                             at.pool->label, instance->name);
    }
    return true;
}

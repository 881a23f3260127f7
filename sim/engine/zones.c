#include "sim/engine/engine.h"

#include <string.h>

static bool shares_site(const struct fc_live_zone *zone, const struct fc_live_zone *other)
{
    return zone != other && zone->site_held == other->site_held;
}

static void change_market(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_live_zone *zone = FC_OWNER(timer, struct fc_live_zone, timer);
    int before = zone->market.capacity;
    fc_market_change(&zone->market);
    fc_set_timer(run, timer, zone->market.changes_at);
    if (zone->market.capacity == before)
        return;
    fc_reclaim_excess(run, zone);
    fc_fleet_changed(run, zone->pool->deployment);
}

static int *find_site(struct fc_run *run, const struct fc_live_pool *pool, const char *site)
{
    for (const struct fc_live_pool *other = run->pools; site && other < pool; other++)
        for (int i = 0; i < other->spec->spot.zone_count; i++)
            if (other->spec->spot.zones[i].site && strcmp(other->spec->spot.zones[i].site, site) == 0)
                return other->zones[i].site_held;
    return FC_NEW(&run->arena, int, 1);
}

void fc_open_zones(struct fc_run *run, struct fc_live_pool *pool, struct fc_seed seed)
{
    const struct fc_spot *spot = &pool->spec->spot;
    /* Pools in one market share its outages, but each node has a life of its own. */
    int earlier = 0;
    for (const struct fc_live_pool *other = run->pools; other < pool; other++)
        earlier += other->spec->purchase == FC_SPOT;
    if (spot->mean_lifetime)
        pool->lifetimes = fc_random_stream(seed, "lifetimes", fc_arena_printf(&run->arena, "%d", earlier));

    pool->zones = FC_NEW(&run->arena, struct fc_live_zone, (size_t)spot->zone_count);
    for (int i = 0; i < spot->zone_count; i++) {
        struct fc_live_zone *zone = &pool->zones[i];
        *zone = (struct fc_live_zone){pool,
                                      fc_market_start(&spot->zones[i], spot->bid, seed),
                                      {change_market},
                                      .site_held = find_site(run, pool, spot->zones[i].site)};
        fc_set_timer(run, &zone->timer, zone->market.changes_at);
    }
}

/* Where pools disagree, the tightest holds: it would reclaim any node beyond it as soon as that was rented.
 */
static int site_capacity(const struct fc_live_zone *zone)
{
    const struct fc_run *run = zone->pool->deployment->run;
    int least = zone->market.capacity;
    for (const struct fc_live_pool *pool = run->pools; pool < run->pools + run->pool_count && pool->zones;
         pool++)
        for (int i = 0; i < pool->spec->spot.zone_count; i++)
            if (shares_site(zone, &pool->zones[i]) && pool->zones[i].market.capacity)
                least = FC_MIN(least, pool->zones[i].market.capacity);
    return least;
}

struct fc_live_zone *fc_choose_zone(const struct fc_live_pool *pool)
{
    const struct fc_pool *spec = pool->spec;
    struct fc_live_zone *best = NULL;
    struct fc_zone_offer best_offer = {0};
    for (struct fc_live_zone *zone = pool->zones; zone < pool->zones + spec->spot.zone_count; zone++) {
        struct fc_zone_offer offer = {zone->market.price, zone->held, zone->shunned};
        /* An owner takes its nodes back from those that borrow them. */
        int room = fc_is_preemptible(spec) ? site_capacity(zone) - *zone->site_held
                                           : zone->market.capacity - zone->held;
        if (room >= spec->nodes_per_replica &&
            (!best || spec->spot.placement->prefers(&offer, &best_offer))) {
            best = zone;
            best_offer = offer;
        }
    }
    return best;
}

static void count_nodes(struct fc_run *run, struct fc_live_zone *zone, int change)
{
    zone->held += change;
    *zone->site_held += change;
    for (struct fc_live_pool *pool = run->pools; pool < run->pools + run->pool_count && pool->zones; pool++) {
        for (struct fc_live_zone *other = pool->zones; other < pool->zones + pool->spec->spot.zone_count;
             other++) {
            if (!shares_site(zone, other) || !other->market.capacity ||
                other->market.capacity == FC_UNLIMITED_NODES)
                continue;
            if (change > 0)
                fc_reclaim_excess(run, other);
            else
                fc_fleet_changed(run, pool->deployment);
        }
    }
}

void fc_enter_zone(struct fc_run *run, struct fc_live_node *node)
{
    node->serial = run->nodes_rented++;
    count_nodes(run, node->zone, node->pool->spec->nodes_per_replica);
}

void fc_leave_zone(struct fc_run *run, struct fc_live_node *node)
{
    count_nodes(run, node->zone, -node->pool->spec->nodes_per_replica);
}

#include "sim/input/sections.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static const char *const purchases[] = {"on-demand", "spot", NULL};

static const struct fc_param launch_params[] = {
    {FC_FIELD(struct fc_launch_rules, failure_rate, SHARE), .fallback = "0",
     .help = "Launches that fail at the end of provisioning; the billing rule applies to them"},
    {FC_FIELD(struct fc_launch_rules, no_capacity, SHARE), .fallback = "0",
     .help = "Launches refused at once"},
    {FC_FIELD(struct fc_launch_rules, quota, INT),
     .help = "The most nodes the pool may hold, draining ones included"},
    {FC_FIELD(struct fc_launch_rules, backoff, DURATION), .fallback = "10s", .min = 0.001,
     .help = "How long the pool is left alone after a failure or refusal; it doubles each time in a row"},
    {FC_FIELD(struct fc_launch_rules, max_backoff, DURATION), .fallback = "5m", .min = 0.001,
     .help = "The longest wait"},
    {0},
};

const struct fc_param fc_pool_only_params[] = {
    {FC_FIELD(struct fc_pool, name, TEXT), .fallback = "default", .help = "Labels the pool's results"},
    {FC_FIELD(struct fc_pool, max, INT), .help = "The most replicas, starting or ready, that it supplies"},
    {0},
};

const struct fc_param fc_pool_params[] = {
    {.name = "instance",
     .required = true,
     .help = "A catalog name such as aws/p5.48xlarge, or a mapping such as {gpus: 1, price: 2.00/h}"},
    {FC_FIELD(struct fc_pool, purchase, CHOICE), .fallback = "on-demand", .choices = purchases,
     .help = "How nodes are bought"},
    {.name = "engine", .help = "The serving engine's settings"},
    {FC_FIELD(struct fc_pool, max_concurrency, INT), .min = 1,
     .help = "Requests that one replica is given at a time. By default `max_num_seqs`, or twice that with "
             "static or dynamic batching"},
    {.name = "billing", .help = "The provider's rule; a catalog instance brings its own"},
    {.name = "spot", .help = "The spot market"},
    {.name = "cold_start", .help = "How long each phase of a start takes"},
    {.name = "warm_pool", .help = "Nodes kept in reserve"},
    {FC_FIELD(struct fc_pool, launch, MAP), .fields = launch_params,
     .help = "How launches fail. Without it only a spot outage refuses one, and it is tried again when the "
             "outage ends"},
    {FC_FIELD(struct fc_pool, crash_rate, RATE), .max = 1,
     .help = "Crashes of each ready replica, such as 1/30d"},
    {0},
};

static bool read_spot(struct fc_scenario_reader *in, struct fc_node *node, const struct fc_pool *earlier,
                      struct fc_pool *pool)
{
    struct fc_node *spot = fc_node_get(node, "spot");
    const struct fc_node *recorded = fc_node_get(spot, "availability");
    if (recorded)
        return FC_FAIL(in->reader->error, recorded->key_at,
                       "this release cannot replay recorded availability; describe it with 'outages'");
    if (!spot)
        return true;
    const char *instance = pool->hardware.instance.name;
    int same = 0;
    for (; earlier != pool; earlier++)
        same += earlier->purchase == FC_SPOT && strcmp(earlier->hardware.instance.name, instance) == 0;
    fc_node_default(in->arena, spot, "market", same ? "%s #%d" : "%s", instance, same + 1);
    if (!fc_bind(in->reader, spot, fc_spot_params, &pool->spot))
        return false;
    if (pool->purchase != FC_SPOT)
        fc_node_take(node, "spot");
    return true;
}

static bool read_price(struct fc_reader *reader, const struct fc_node *node, struct fc_pool *pool)
{
    const struct fc_instance *instance = &pool->hardware.instance;
    const char *key = pool->purchase == FC_SPOT ? "spot_price" : "price";
    pool->price = pool->purchase == FC_SPOT ? instance->spot_price : instance->price;
    return !isnan(pool->price) ||
           FC_REJECT(reader, fc_node_get(node, "instance"),
                     "instance %s has no %s; state one, such as `%s: 2.00/h`", instance->name, key, key);
}

bool fc_read_pool(struct fc_scenario_reader *in, struct fc_node *node, const struct fc_model *model,
                  const struct fc_pool *earlier, struct fc_pool *pool)
{
    struct fc_reader *reader = in->reader;
    const struct fc_binding keys[] = {{fc_pool_only_params, pool}, {fc_pool_params, pool}};
    const struct fc_node *purchase = fc_node_get(node, "purchase");
    if (purchase && strcmp(purchase->text, "owned") == 0)
        return FC_REJECT(
            reader, purchase,
            "this release cannot price owned hardware; state its hourly cost as the instance's price");
    pool->max = pool->launch.quota = INT_MAX;
    node->key = "a pool";
    if (!fc_bind_all(reader, node, keys, FC_COUNT(keys)))
        return false;
    if (pool->launch.backoff > pool->launch.max_backoff)
        return FC_REJECT(reader, fc_node_get(node, "launch"), "backoff must not exceed max_backoff");
    if (pool->purchase == FC_SPOT)
        fc_node_section(in->arena, node, "spot");
    if (!fc_read_hardware(reader, in->catalog, model, node, &pool->hardware) ||
        !read_price(reader, node, pool))
        return false;

    const struct fc_hardware *hardware = &pool->hardware;
    pool->replicas_per_node = FC_MAX(hardware->instance.gpus / hardware->engine.gpus, 1);
    pool->nodes_per_replica = (int)fc_ceil_div(hardware->engine.gpus, hardware->instance.gpus);
    pool->replica_price = fc_replica_price(&hardware->instance, pool->price, hardware->engine.gpus);
    /* A batcher of whole requests forms its next batch while one runs. */
    if (!pool->max_concurrency)
        pool->max_concurrency = (hardware->engine.batching.policy ? 2 : 1) * hardware->engine.max_num_seqs;
    if (!fc_bind(reader, fc_node_section(in->arena, node, "billing"), fc_billing_params, &pool->billing) ||
        !read_spot(in, node, earlier, pool) || !fc_read_cold_start(in, node, pool))
        return false;
    /* Pools that inherit one snapshot or cache pay for it once. */
    for (; earlier != pool; earlier++)
        if (earlier->cold_start.storage_price == pool->cold_start.storage_price)
            pool->cold_start.storage_price = 0;
    return true;
}

void fc_warn_of_unused_spot(struct fc_scenario_reader *in, const struct fc_node *level, int spot_pools_before)
{
    const struct fc_node *spot = fc_node_get(level, "spot");
    if (spot && !fc_node_is_null(spot) && in->spot_pools == spot_pools_before)
        fc_warn_at(in->reader, spot->key_at,
                   "these `spot` settings do nothing, since no pool here has `purchase: spot`");
}

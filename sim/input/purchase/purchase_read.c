#include "sim/input/purchase/purchase_read.h"

#include <string.h>

/* Outside the catalog, a name says little. */
bool fc_same_instance(const struct fc_instance *a, const struct fc_instance *b)
{
    return strcmp(a->name, b->name) == 0 && a->gpus == b->gpus &&
           (a->origin.source || !(a->price < b->price || a->price > b->price));
}

const struct fc_node *fc_pool_node(const struct fc_node *deployments, int index)
{
    FC_EACH_CHILD (deployment, deployments) {
        const struct fc_node *pools = fc_node_get(deployment, "pools");
        if (!pools && index-- == 0)
            return deployment;
        for (const struct fc_node *pool = pools ? pools->first : NULL; pool; pool = pool->next)
            if (index-- == 0)
                return pool;
    }
    return deployments;
}

static bool read_node_price(struct fc_reader *reader, const struct fc_node *node, struct fc_pool *pool)
{
    const struct fc_instance *instance = &pool->hardware.instance;
    const char *key = pool->purchase == FC_SPOT ? "spot_price" : "price";
    /* A price history stands in for the spot price; and the other ways to buy are paid for in advance. */
    bool needs_price = pool->purchase == FC_ON_DEMAND ||
                       (pool->purchase == FC_SPOT && !fc_node_get(fc_node_get(node, "spot"), "prices"));
    if (!needs_price)
        return true;
    pool->price =
        pool->billing.multiplier * (pool->purchase == FC_SPOT ? instance->spot_price : instance->price);
    if (isnan(pool->price) && instance->alteration)
        return FC_REJECT(reader, fc_node_get(node, "instance"),
                         "the catalog's prices for %s are for %s; state this node's `%s`", instance->name,
                         instance->alteration, key);
    return !isnan(pool->price) ||
           FC_REJECT(reader, fc_node_get(node, "instance"),
                     "instance %s has no %s; state one, such as `%s: 2.00/h`", instance->name, key, key);
}

static bool read_host_prices(struct fc_reader *reader, const struct fc_node *node, struct fc_pool *pool)
{
    const struct fc_instance *instance = &pool->hardware.instance;
    const struct fc_node *stated = fc_node_get(node, "instance");
    bool priced = fc_node_get(stated, "cpu_price") || fc_node_get(stated, "memory_price");
    if (instance->cpus == 0)
        return (instance->cpu_price == 0 && instance->memory_price == 0) ||
               FC_REJECT(reader, stated,
                         "%s bills cores and memory beside its price; state `cpus` and `host_memory`",
                         instance->name);
    if (!priced)
        return FC_REJECT(reader, fc_node_get(stated, "cpus"),
                         "%s bills no cores apart from its price; remove `cpus`, or state `cpu_price`",
                         instance->name);
    if (instance->memory_price > 0 && instance->host_memory == 0)
        return FC_REJECT(reader, stated, "%s bills memory too; state `host_memory`, such as 32GiB",
                         instance->name);
    pool->cpu_price = pool->billing.multiplier * fc_price_of_cores(instance);
    pool->memory_price = pool->billing.multiplier * fc_price_of_memory(instance);
    return true;
}

static bool read_burst(struct fc_reader *reader, struct fc_node *node, struct fc_pool *pool)
{
    struct fc_burst *burst = &pool->burst;
    if (!node)
        return true;
    if (!fc_bind(reader, node, fc_burst_params, burst))
        return false;
    if (pool->replicas_per_node > 1)
        return FC_REJECT(reader, node, "a burstable node holds one replica, and this one would hold %d",
                         pool->replicas_per_node);
    if ((burst->mode == FC_BURST_UNLIMITED) != (fc_node_get(node, "surplus_price") != NULL))
        return FC_REJECT(reader, node,
                         "`mode: unlimited` and `surplus_price` go together; state both or neither");
    return true;
}

/* Owned machines are in the rack, and have no meter. */
bool fc_prepare_purchase(struct fc_scenario_reader *in, const struct fc_node *entry, struct fc_node *node)
{
    const char *purchase = fc_node_text(node, "purchase");
    if (!purchase || strcasecmp(purchase, "owned") != 0)
        return true;
    const struct fc_node *billing = fc_node_get(entry, "billing");
    if (billing && !fc_node_is_null(billing))
        return FC_FAIL(in->reader->error, billing->key_at,
                       "owned nodes have no meter, so this pool takes no 'billing'; remove it");
    struct fc_node *cold_start = fc_node_section(in->arena, node, "cold_start");
    if (cold_start->kind == FC_MAP)
        fc_node_default(in->arena, cold_start, "provision", "0");
    return true;
}

bool fc_read_purchase(struct fc_scenario_reader *in, struct fc_node *node, struct fc_pool *pool)
{
    struct fc_reader *reader = in->reader;
    struct fc_node *charges = fc_node_get(node, "charges");
    const struct fc_node *provider = fc_pool_provider(in, pool);
    pool->billing.multiplier = 1;
    if (!fc_bind(reader, fc_node_section(in->arena, node, "billing"), fc_billing_params, &pool->billing) ||
        !fc_read_ownership(in, node, pool) || !read_node_price(reader, node, pool) ||
        !read_host_prices(reader, node, pool) || !read_burst(reader, fc_node_get(node, "burstable"), pool))
        return false;
    if (pool->hardware.instance.idle_watts > 0 &&
        !(pool->hardware.instance.idle_watts <= fc_busy_watts(&pool->hardware.instance)))
        return FC_REJECT(reader, fc_node_get(node, "instance"),
                         "idle_watts needs a busy_watts that is no lower");
    return !charges || (fc_price_storage(in, fc_node_get(charges, "disk"), provider, "disk_per_gb_month") &&
                        fc_bind(reader, charges, fc_charges_params, &pool->charges));
}

bool fc_check_charges(struct fc_scenario_reader *in, const struct fc_node *node, const struct fc_pool *pool)
{
    return pool->charges.weights_price_per_gb == 0 || pool->cold_start.weights.bytes > 0 ||
           pool->hardware.engine.weight_bytes > 0 || in->job ||
           FC_REJECT(in->reader, fc_node_get(node, "charges"),
                     "with no model the weights' size is unknown, so their transfer has no price; write "
                     "cold_start.weights as {size: 140GB, bandwidth: 1GB/s}");
}

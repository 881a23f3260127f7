#include "sim/input/purchase/purchase_read.h"

#include "sim/input/hardware/catalog.h"

static bool take_rate(struct fc_scenario_reader *in, struct fc_node *map, const char *key,
                      const struct fc_node *provider, const char *rate)
{
    if (!map || map->kind != FC_MAP || fc_node_get(map, key))
        return true;
    const struct fc_node *listed = fc_node_get(fc_node_get(provider, "rates"), rate);
    if (!listed)
        return FC_REJECT(in->reader, map, "%s needs '%s', since the catalog has none for %s", map->key, key,
                         provider ? provider->key
                                  : "nodes that are owned, or not all of one provider that it knows");
    fc_node_put(map, key, fc_node_copy(in->arena, listed));
    return true;
}

bool fc_price_storage(struct fc_scenario_reader *in, struct fc_node *stored, const struct fc_node *provider,
                      const char *rate)
{
    fc_node_wrap(in->arena, stored, "size");
    return take_rate(in, stored, "price_per_gb_month", provider, rate);
}

const struct fc_node *fc_pool_provider(const struct fc_scenario_reader *in, const struct fc_pool *pool)
{
    return pool->purchase == FC_OWNED ? NULL : fc_catalog_provider(in->catalog, pool->hardware.instance.name);
}

/* NULL unless all the strategy's nodes are rented from it. */
static const struct fc_node *sole_provider(const struct fc_scenario_reader *in,
                                           const struct fc_strategy *strategy)
{
    const struct fc_node *sole = NULL;
    FC_EACH_POOL (at, strategy) {
        const struct fc_node *provider = fc_pool_provider(in, at.pool);
        if (at.pool->api)
            continue;
        if (!provider || (sole && provider != sole))
            return NULL;
        sole = provider;
    }
    return sole;
}

static bool check_egress(struct fc_reader *reader, const struct fc_node *node, const struct fc_egress *egress)
{
    const struct fc_egress_tier *tiers = egress->tiers.items;
    bool rising = egress->tiers.count > 0;
    for (size_t i = 0; rising && i < egress->tiers.count; i++)
        rising = i + 1 == egress->tiers.count ? tiers[i].up_to == 0
                                              : tiers[i].up_to > (i ? tiers[i - 1].up_to : 0);
    if (!rising)
        return FC_REJECT(reader, fc_node_get(node, "tiers"),
                         "the tiers' up_to must rise, and the last tier must have none");
    return egress->per_request > 0 || egress->per_token > 0 ||
           FC_REJECT(reader, node, "egress needs 'per_token' or 'per_request', such as {per_token: 200B}");
}

bool fc_read_overhead(struct fc_scenario_reader *in, struct fc_node *node, struct fc_strategy *strategy)
{
    if (!node)
        return true;
    const struct fc_node *provider = sole_provider(in, strategy);
    int apis = 0;
    for (int d = 0; d < strategy->deployment_count; d++)
        apis += strategy->deployments[d].api != NULL;
    if (apis && fc_node_get(node, "egress"))
        FC_WARN(in->reader, "%s: egress is not billed on the requests that an API serves", strategy->name);
    if (apis == strategy->deployment_count)
        fc_node_take(node, "egress");
    struct fc_node *egress = fc_node_get(node, "egress");
    return fc_price_storage(in, fc_node_get(node, "storage"), provider, "storage_per_gb_month") &&
           take_rate(in, egress, "tiers", provider, "egress") &&
           fc_bind(in->reader, node, fc_overhead_params, &strategy->overhead) &&
           (!egress || check_egress(in->reader, egress, &strategy->overhead.egress));
}

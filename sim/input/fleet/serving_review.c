/* Warns of serving settings that are valid, but cannot do what they are stated for. */
#include "sim/input/fleet/serving_read.h"

#include "sim/input/purchase/purchase_read.h"
#include "sim/prefixes.h"

/* What it has that needs prompts with something in common, or NULL. */
static const char *counts_on_prefixes(const struct fc_deployment *deployment, const struct fc_node *pool)
{
    if (deployment->router.type->follows_prefixes)
        return "its router has no prefix to follow";
    if (deployment->kv_tiers.chunk_size)
        return "its kv_tiers are of little use";
    bool stated = fc_node_get(fc_node_get(pool, "engine"), "enable_prefix_caching");
    return stated && deployment->pools->hardware.engine.caches_prefixes ? "its prefix cache is never hit"
                                                                        : NULL;
}

static void review_prefixes(struct fc_scenario_reader *in, const char *strategy,
                            const struct fc_deployment *deployment, const struct fc_node *pool)
{
    const struct fc_kv_tier *tiers = deployment->kv_tiers.in;
    const char *loss = counts_on_prefixes(deployment, pool);
    bool keeps = tiers[FC_IN_HOST].capacity > 0 || tiers[FC_IN_NVME].capacity > 0;
    for (int i = 0; i < deployment->pool_count; i++)
        keeps |= deployment->pools[i].hardware.engine.caches_prefixes;
    if (loss && !fc_serves_prefixes(in->scenario, deployment))
        FC_WARN(in->reader,
                "%s: no prompts of %s have anything in common, so %s; give a workload a `conversation`, a "
                "`shared_prefix` or a trace with hashes",
                strategy, deployment->name, loss);
    else if (deployment->router.type->follows_prefixes && !keeps)
        FC_WARN(in->reader,
                "%s: the replicas of %s keep no prefixes, so its router gains nothing by following them",
                strategy, deployment->name);
}

/* A router that both halves inherit does its work in the first. */
static void review_decoder(struct fc_reader *reader, const char *strategy,
                           const struct fc_deployment *decoder)
{
    if (decoder->router.type->follows_prefixes && !decoder->prefiller->router.type->follows_prefixes)
        FC_WARN(reader, "%s: %s only decodes, so its router has no prefix to follow; state it on %s",
                strategy, decoder->name, decoder->prefiller->name);
}

static void review_batcher(struct fc_reader *reader, const char *strategy, const struct fc_pool *pool)
{
    const struct fc_engine *engine = &pool->hardware.engine;
    if (engine->batching.policy && engine->batching.max_queue_delay && !engine->batching.preferred &&
        pool->max_concurrency < engine->max_num_seqs)
        FC_WARN(reader,
                "%s: a replica of %s is given %d requests at a time, so its batches of %d never fill and %s; "
                "raise max_concurrency, or lower max_num_seqs",
                strategy, pool->label, pool->max_concurrency, engine->max_num_seqs,
                engine->batching.max_queue_delay == FC_NEVER ? "their requests time out"
                                                             : "each waits out max_queue_delay");
}

void fc_review_serving(struct fc_scenario_reader *in, const struct fc_node *nodes,
                       const struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        const struct fc_deployment *deployment = &strategy->deployments[at.deployment];
        if (deployment->prefiller && at.pool == deployment->pools)
            review_decoder(in->reader, strategy->name, deployment);
        if (deployment->api || deployment->job || deployment->prefiller)
            continue;
        if (at.pool == deployment->pools)
            review_prefixes(in, strategy->name, deployment, fc_pool_node(nodes, at.index));
        review_batcher(in->reader, strategy->name, at.pool);
    }
}

/* The KV pool of a replica, and the refusal of a model that does not fit. */
#include <inttypes.h>

#include "models/base/distribution.h"
#include "models/serving/layouts.h"
#include "sim/input/hardware/engine_settings.h"
#include "sim/input/hardware/error_band.h"

/* A suggestion must leave room for some real work. */
enum { USEFUL_POOL = 8192, MOST_NODES = 16 };

static const char *arithmetic(struct fc_arena *arena, const struct fc_sharding *sharding,
                              const struct fc_memory *memory)
{
    double total = memory->total / 1e9, share = 100 * sharding->gpu_memory_utilization,
           weights = memory->weights / 1e9;
    const char *needs = fc_arena_printf(arena, "%.1f GB of weights - %.1f GB of working memory", weights,
                                        memory->reserve / 1e9);
    const char *sum = fc_arena_printf(arena, "%.1f GB x %g%% - %s", total, share, needs);
    if (sharding->software->memory_rule == FC_SHARE_OF_FREE)
        sum = fc_arena_printf(arena, "(%.1f GB - %s) x %g%%", total, needs, share);
    else if (sharding->software->memory_rule == FC_SHARE_FOR_STATIC)
        sum = memory->reserve > (1 - sharding->gpu_memory_utilization) * memory->total
                  ? fc_arena_printf(arena, "%.1f GB - %s", total, needs)
                  : fc_arena_printf(arena, "%.1f GB x %g%% - %.1f GB of weights", total, share, weights);
    return fc_arena_printf(arena, "%s = %.1f GB a GPU for the KV cache", sum, memory->kv / 1e9);
}

static struct fc_batch_limits limits_of_rank(const struct fc_engine *engine)
{
    return (struct fc_batch_limits){engine->max_num_seqs / engine->ranks,
                                    engine->max_num_batched_tokens / engine->ranks};
}

static bool fits(const struct fc_sharding *sharding, const struct fc_instance *instance,
                 struct fc_batch_limits limits, double spare_bytes)
{
    struct fc_memory memory = fc_memory_budget(sharding, instance->gpu_memory, limits);
    memory.kv -= spare_bytes;
    return fc_pool_tokens(&memory, 16) >= USEFUL_POOL;
}

static const char *smallest_roomy_accelerator(struct fc_reader *reader, const struct fc_catalog *catalog,
                                              const struct fc_sharding *sharding, double too_small)
{
    const struct fc_accelerator *best = NULL;
    FC_EACH_CHILD (entry, catalog->sections[FC_ACCELERATORS]) {
        const struct fc_accelerator *accelerator = fc_catalog_accelerator(reader, catalog, entry);
        if (!accelerator || accelerator->memory <= too_small ||
            (best && accelerator->memory >= best->memory) ||
            fc_missing_kernels(reader->arena, sharding, accelerator))
            continue;
        struct fc_instance instance = {.accelerator = accelerator, .gpu_memory = accelerator->memory};
        if (fits(sharding, &instance,
                 fc_default_batch_limits(sharding->software, &instance, fc_attention_ranks(sharding)),
                 fc_kv_room_doubt(reader, catalog, 0)))
            best = accelerator;
    }
    return best ? best->name : NULL;
}

static const char *what_would_fit(struct fc_reader *reader, const struct fc_catalog *catalog,
                                  const struct fc_hardware *hardware)
{
    struct fc_arena *arena = reader->arena;
    const struct fc_instance *instance = &hardware->instance;
    const char *text = "";
    double spare = fc_kv_room_doubt(reader, catalog, 0);
    struct fc_sharding wider = hardware->sharding, narrower = hardware->sharding;
    if (fc_smallest_sharding(&wider, instance, MOST_NODES, USEFUL_POOL, spare)) {
        int nodes = (int)fc_ceil_div(wider.tensor_parallel * wider.pipeline_parallel, instance->gpus);
        text = fc_arena_printf(arena, "\n  - tensor_parallel: %d", wider.tensor_parallel);
        if (wider.pipeline_parallel > 1)
            text = fc_arena_printf(arena, "%s with pipeline_parallel: %d", text, wider.pipeline_parallel);
        if (wider.expert_parallel > 1)
            text = fc_arena_printf(arena, "%s and expert_parallel: %d", text, wider.expert_parallel);
        if (nodes > 1)
            text = fc_arena_printf(arena, "%s, on %d of these nodes", text, nodes);
        if (hardware->engine.ranks > 1)
            text = fc_arena_printf(arena, "%s, without data_parallel_attention", text);
        else if (wider.tensor_parallel * wider.pipeline_parallel <= hardware->engine.gpus)
            text = fc_arena_printf(arena, "%s, with the default batch limits", text);
    }
    static const enum fc_precision smaller[] = {FC_FP8, FC_INT4};
    struct fc_batch_limits limits = limits_of_rank(&hardware->engine);
    for (size_t i = 0; i < FC_COUNT(smaller); i++) {
        narrower.precision = smaller[i];
        if (fits(&narrower, instance, limits, spare) &&
            !fc_missing_kernels(arena, &narrower, instance->accelerator)) {
            text = fc_arena_printf(arena, "%s\n  - precision: %s", text, fc_precision_names[smaller[i]]);
            break;
        }
    }
    const char *larger =
        smallest_roomy_accelerator(reader, catalog, &hardware->sharding, instance->gpu_memory);
    if (larger)
        text = fc_arena_printf(arena, "%s\n  - an accelerator with the memory of %s", text, larger);
    return text[0] ? text : "\n  - only a larger node, or more of them";
}

static bool pool_from_memory(struct fc_reader *reader, const struct fc_catalog *catalog,
                             const struct fc_engine_settings *settings, struct fc_hardware *hardware,
                             int64_t *tokens)
{
    const struct fc_sharding *sharding = &hardware->sharding;
    const struct fc_instance *instance = &hardware->instance;
    struct fc_memory memory =
        fc_memory_budget(sharding, instance->gpu_memory, limits_of_rank(&hardware->engine));
    const char *sum = arithmetic(reader->arena, sharding, &memory);
    int64_t estimate = fc_pool_tokens(&memory, settings->block_size);
    /* A stated pool overrules the estimated reserve, but not the size of the GPU. */
    double stated_bytes = (double)settings->kv_cache_tokens * memory.kv_per_token;
    struct fc_kv_layout pool = fc_pool_layout(sharding, settings->block_size, estimate);
    if (settings->kv_cache_tokens ? memory.weights >= instance->gpu_memory * sharding->gpu_memory_utilization
                                  : fc_longest_request(&pool) < 2)
        return FC_REJECT(reader, fc_engine_key(settings, "tensor_parallel"),
                         "%s at %s does not fit on %d x %s: %s. It would fit with:%s", sharding->model->name,
                         fc_precision_names[sharding->precision], hardware->engine.gpus,
                         instance->accelerator ? instance->accelerator->name : "GPU", sum,
                         what_would_fit(reader, catalog, hardware));
    if (memory.weights + stated_bytes > instance->gpu_memory)
        return FC_REJECT(reader, fc_engine_key(settings, "kv_cache_tokens"),
                         "kv_cache_tokens takes %.1f GB a GPU, which with %.1f GB of weights is more than "
                         "its %.1f GB; about %" PRId64 " tokens would fit",
                         stated_bytes / 1e9, memory.weights / 1e9, instance->gpu_memory / 1e9, estimate);
    if (sharding->model->encoder) {
        FC_ADD_FIT(reader, hardware, "memory: %.1f GB of weights a GPU, and no KV cache",
                   memory.weights / 1e9);
        return true;
    }
    FC_ADD_FIT(reader, hardware, "memory: %s, or %" PRId64 " tokens at %.0f bytes", sum, estimate,
               memory.kv_per_token);
    if (!settings->kv_cache_tokens) {
        *tokens = estimate;
        hardware->engine.kv_room_error =
            FC_MIN(fc_kv_room_doubt(reader, catalog, memory.kv) / memory.kv, 1.0);
    }
    return true;
}

static bool read_max_model_len(struct fc_reader *reader, const struct fc_engine_settings *settings,
                               struct fc_hardware *hardware)
{
    const struct fc_model *model = hardware->sharding.model;
    const struct fc_node *node = fc_engine_key(settings, "max_model_len");
    int stated = settings->max_model_len, longest = fc_longest_request(&hardware->engine.kv);
    if (model && stated > model->max_context)
        return FC_REJECT(reader, node,
                         "max_model_len %d is more than the %d that %s takes; for a longer context, write "
                         "model: {name: ..., max_context: %d}",
                         stated, model->max_context, model->name, stated);
    if (stated > longest)
        return FC_REJECT(
            reader, node,
            "max_model_len is %d, but the KV pool holds a request of only %d tokens; lower it, or "
            "make room with more GPUs, kv_precision: fp8 or kv_cache_tokens",
            stated, longest);
    hardware->engine.max_model_len = stated  ? stated
                                     : model ? FC_MIN(model->max_context, longest)
                                             : FC_MAX_TOKENS;
    if (!stated && model && longest < model->max_context)
        FC_ADD_FIT(reader, hardware,
                   "max_model_len: lowered from %d to %d, the most that the KV pool holds; give the engine "
                   "the same limit",
                   model->max_context, longest);
    if (model)
        fc_node_default(reader->arena, settings->node, "max_model_len", "%d", hardware->engine.max_model_len);
    return true;
}

bool fc_size_pool(struct fc_reader *reader, const struct fc_catalog *catalog,
                  const struct fc_engine_settings *settings, struct fc_hardware *hardware)
{
    const struct fc_model *model = hardware->sharding.model;
    int64_t tokens = settings->kv_cache_tokens ? settings->kv_cache_tokens : FC_KV_UNLIMITED;
    if (tokens < FC_MAX(settings->block_size, 2))
        return FC_REJECT(reader, fc_engine_key(settings, "kv_cache_tokens"),
                         "kv_cache_tokens must be at least one block, and at least 2: %d",
                         FC_MAX(settings->block_size, 2));
    if (model && hardware->instance.gpu_memory > 0 &&
        !pool_from_memory(reader, catalog, settings, hardware, &tokens))
        return false;
    if (settings->kv_cache_tokens)
        FC_ADD_FIT(reader, hardware, "KV pool: %" PRId64 " tokens, as stated",
                   tokens / settings->block_size * settings->block_size);
    else if (tokens == FC_KV_UNLIMITED)
        FC_ADD_FIT(reader, hardware, "KV pool: %s", "unlimited");
    /* A request must fit on one rank, but the scheduler sees all their pools as one. */
    struct fc_engine *engine = &hardware->engine;
    engine->kv = fc_pool_layout(&hardware->sharding, settings->block_size, tokens);
    if (fc_longest_request(&engine->kv) < 2)
        return FC_REJECT(reader, fc_engine_key(settings, "kv_cache_tokens"),
                         "kv_cache_tokens leaves no room for the fixed state of even one request");
    if (!read_max_model_len(reader, settings, hardware))
        return false;
    if (tokens != FC_KV_UNLIMITED)
        engine->kv.capacity *= engine->ranks;
    if (model && engine->kv_room_error == 1)
        FC_WARN(
            reader,
            "%s on %d x %s may not start: its KV pool is smaller than the error of the estimate. If it does, "
            "state the pool in its log as kv_cache_tokens",
            model->name, engine->gpus, hardware->instance.name);
    return true;
}

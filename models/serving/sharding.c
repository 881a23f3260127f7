#include "models/serving/sharding.h"

#include <math.h>

#include "models/base/distribution.h"

/* Assumptions, chosen with vLLM's start-up logs in view. */
#define DRIVER_SHARE 0.01 /* of a GPU's memory, which no program sees: 79.19 GiB of an H100's 80 are left */
#define RUNTIME_BYTES 0.3e9
#define COLLECTIVE_BYTES 1e9
#define RESIDUAL_COPIES 4

/* Published 4-bit checkpoints of models with latent attention leave its low-rank matrices at 16 bits. */
static double unquantized_share(const struct fc_sharding *sharding, enum fc_part part,
                                enum fc_precision precision)
{
    const struct fc_quantization *stored = &sharding->model->quantization;
    bool four_bits = fc_precision_bytes(precision) < 1;
    if (part == FC_PART_ATTENTION && four_bits && !stored->states_parts &&
        fc_count_layers(sharding->model).latent)
        return 1;
    return stored->unquantized[part];
}

struct fc_stored_part fc_stored_part(const struct fc_sharding *sharding, enum fc_part part)
{
    const struct fc_model *model = sharding->model;
    bool experts = part == FC_PART_EXPERTS, as_published = sharding->precision == model->precision;
    enum fc_precision precision =
        as_published && !experts ? model->quantization.dense_precision : sharding->precision;
    double weights =
        fc_model_weights(model, experts ? sharding->tensor_parallel : fc_attention_split(sharding))
            .part[part];
    double kept = unquantized_share(sharding, part, precision), bits = model->quantization.bits_per_weight;
    return (struct fc_stored_part){weights * (1 - kept), weights * kept, precision,
                                   precision == model->precision && bits > 0 ? bits / 8
                                                                             : fc_precision_bytes(precision)};
}

static bool cuts_part(const struct fc_sharding *sharding, enum fc_part part, int width, int split)
{
    struct fc_stored_part stored = fc_stored_part(sharding, part);
    return stored.precision == FC_FP8 && stored.quantized > 0 && split > 1 &&
           width % (split * FC_SCALE_BLOCK) != 0;
}

bool fc_cuts_scale_blocks(const struct fc_sharding *sharding)
{
    int split = fc_attention_split(sharding),
        of_experts = sharding->tensor_parallel / FC_MAX(sharding->expert_parallel, 1);
    bool cuts = false;
    FC_EACH_GROUP(group, sharding->model)
    {
        if (group->kind == FC_MLP)
            cuts |= cuts_part(sharding, FC_PART_MLP, group->intermediate_size, split);
        if (group->kind == FC_EXPERTS)
            cuts |= cuts_part(sharding, FC_PART_EXPERTS, group->expert_size, of_experts) ||
                    cuts_part(sharding, FC_PART_SHARED_EXPERTS, group->shared_expert_size, split);
    }
    return cuts && sharding->model->quantization.block_scaled;
}

static double part_bytes(const struct fc_sharding *sharding, enum fc_part part)
{
    struct fc_stored_part stored = fc_stored_part(sharding, part);
    return stored.quantized * stored.bytes_each + stored.unquantized * 2;
}

static double layer_bytes(const struct fc_sharding *sharding)
{
    double bytes = 0;
    for (enum fc_part part = 0; part < FC_PARTS; part++)
        bytes += part_bytes(sharding, part);
    return bytes;
}

/* A draft layer is taken to be the mean of the model's own. */
static double with_draft(const struct fc_sharding *sharding)
{
    return 1 + (fc_drafts_by_layer(&sharding->speculation) ? 1.0 / sharding->model->layers : 0);
}

double fc_checkpoint_bytes(const struct fc_sharding *sharding)
{
    struct fc_sharding whole = *sharding;
    whole.tensor_parallel = 1;
    return layer_bytes(&whole) * with_draft(sharding) +
           (sharding->model->tied_embeddings ? 1 : 2) * 2 * fc_model_weights(sharding->model, 1).embedding;
}

double fc_cache_bytes(const struct fc_sharding *sharding, const struct fc_cache *cache)
{
    /* An index key has a 32-bit scale for every 128 values. */
    return cache->values * (cache->is_index ? 1 + 4.0 / 128 : sharding->kv_precision == FC_KV_FP8 ? 1 : 2);
}

/* A model has one window. Layers with a smaller one count as full from the first token. */
int fc_model_window(const struct fc_model *model)
{
    int window = 0;
    FC_EACH_GROUP(group, model)
    {
        struct fc_cache caches[FC_MOST_CACHES];
        for (int i = fc_group_caches(group, 1, caches); i--;)
            window = FC_MAX(window, caches[i].read);
    }
    return window;
}

struct fc_kv_sizes fc_kv_sizes(const struct fc_sharding *sharding)
{
    struct fc_kv_sizes sizes = {0};
    int split = fc_attention_split(sharding), window = fc_model_window(sharding->model);
    if (sharding->model->encoder)
        return sizes;
    FC_EACH_GROUP(group, sharding->model)
    {
        struct fc_cache caches[FC_MOST_CACHES];
        double layers = group->layers * with_draft(sharding);
        sizes.per_request += layers * fc_group_state_bytes(group, split);
        for (int i = fc_group_caches(group, split, caches); i--;) {
            double bytes = layers * fc_cache_bytes(sharding, &caches[i]);
            sizes.index_per_token += caches[i].is_index ? bytes : 0;
            if (!caches[i].kept)
                sizes.per_token += bytes;
            else if (caches[i].kept == window)
                sizes.per_window_token += bytes;
            else
                sizes.per_request += bytes * caches[i].kept;
        }
    }
    return sizes;
}

struct fc_kv_sizes fc_whole_kv_sizes(const struct fc_model *model, enum fc_kv_precision precision)
{
    return fc_kv_sizes(
        &(struct fc_sharding){.model = model, .tensor_parallel = 1, .kv_precision = precision});
}

/* The kernels for MXFP4 experts pad each matrix to whole tiles: 9% more for gpt-oss. */
static double padding_bytes(const struct fc_sharding *sharding)
{
    double bytes = part_bytes(sharding, FC_PART_EXPERTS), factor = 1;
    FC_EACH_GROUP(group, sharding->model)
    {
        if (group->kind != FC_EXPERTS || sharding->precision != FC_MXFP4)
            continue;
        double hidden = group->expert_hidden_size ? group->expert_hidden_size : sharding->model->hidden_size;
        double width =
            (double)group->expert_size * FC_MAX(sharding->expert_parallel, 1) / sharding->tensor_parallel;
        factor = ceil(hidden / 256) * 256 / hidden * ceil(width / 128) * 128 / width;
    }
    return bytes * (factor - 1);
}

/* An engine sets aside the peak of a trial step: a full budget's activations, or the sampler's copies of a
 * full batch's logits. The experts' workspace, with each token's input and output for each of its experts,
 * stays. */
static double reserve_bytes(const struct fc_sharding *sharding, struct fc_batch_limits limits)
{
    const struct fc_model *model = sharding->model;
    double width = 0, routed = 0, tokens = limits.max_num_batched_tokens;
    FC_EACH_GROUP(group, model)
    {
        width = fmax(width, group->intermediate_size + (double)group->experts_per_token * group->expert_size +
                                group->shared_expert_size);
        routed = fmax(routed, group->experts_per_token);
    }
    double activations =
        2 * tokens *
        (3 * width / fc_attention_split(sharding) + RESIDUAL_COPIES * (double)model->hidden_size);
    double logits =
        model->encoder ? 0 : sharding->software->logit_copies * 4 * limits.max_num_seqs * model->vocab_size;
    double workspace = 2 * 2 * tokens * routed * model->hidden_size;
    bool alone = sharding->tensor_parallel == 1 && sharding->pipeline_parallel == 1;
    return fmax(activations, logits) + workspace + model->multimodal_memory / fc_attention_split(sharding) +
           RUNTIME_BYTES + (alone ? 0 : COLLECTIVE_BYTES);
}

static double kv_room(const struct fc_sharding *sharding, const struct fc_memory *memory)
{
    double share = sharding->gpu_memory_utilization, left = memory->total - memory->weights - memory->reserve;
    switch (sharding->software->memory_rule) {
    case FC_SHARE_FOR_STATIC:
        return fmin(share * memory->total - memory->weights, left);
    case FC_SHARE_OF_FREE:
        return fmin(share * left, left);
    default:
        return left - (1 - share) * memory->total;
    }
}

/* A pool is counted in tokens, so a model with nothing but fixed states is given a byte for each. */
static double token_bytes(const struct fc_kv_sizes *sizes)
{
    return fmax(sizes->per_token + sizes->per_window_token, 1);
}

struct fc_memory fc_memory_budget(const struct fc_sharding *sharding, double gpu_memory,
                                  struct fc_batch_limits limits)
{
    const struct fc_model *model = sharding->model;
    struct fc_kv_sizes sizes = fc_kv_sizes(sharding);
    double stage = (double)fc_ceil_div(model->layers, sharding->pipeline_parallel);
    int vocabulary_matrices = model->tied_embeddings || sharding->pipeline_parallel > 1 ? 1 : 2;
    struct fc_memory memory = {
        .total = gpu_memory * (1 - DRIVER_SHARE),
        .weights =
            (layer_bytes(sharding) + padding_bytes(sharding)) * with_draft(sharding) * stage / model->layers +
            vocabulary_matrices * 2 * fc_model_weights(model, fc_attention_split(sharding)).embedding,
        .reserve = reserve_bytes(sharding, limits),
        .kv_per_token = token_bytes(&sizes) * stage / model->layers,
    };
    memory.kv = kv_room(sharding, &memory);
    return memory;
}

int64_t fc_pool_tokens(const struct fc_memory *memory, int block_size)
{
    /* vLLM keeps one block back. */
    double blocks = floor(memory->kv / (memory->kv_per_token * block_size)) - 1;
    return blocks > 0 ? (int64_t)fmin(blocks, 1e12 / block_size) * block_size : 0;
}

/* The fewest units into which a block divides so that its windowed part is whole, or very nearly. */
static int units_in_block(double window_share)
{
    enum { MOST = 256 };
    int units = 1;
    while (units < MOST && fabs(units * window_share - round(units * window_share)) > 1e-9)
        units++;
    return units;
}

struct fc_kv_layout fc_pool_layout(const struct fc_sharding *sharding, int block_size, int64_t tokens)
{
    struct fc_kv_layout kv = {.block_size = block_size, .full_units = 1, .window_tokens = FC_NO_WINDOW};
    if (sharding->model) {
        struct fc_kv_sizes sizes = fc_kv_sizes(sharding);
        double bytes = token_bytes(&sizes);
        int units = units_in_block(sizes.per_window_token / bytes), window = fc_model_window(sharding->model);
        kv.window_units = (int)floor(units * sizes.per_window_token / bytes + 1e-9);
        kv.full_units = units - kv.window_units;
        kv.state_units = (int)fmin(ceil(sizes.per_request * units / (bytes * block_size)), INT32_MAX);
        if (window)
            kv.window_tokens = (int32_t)fc_ceil_div(window, block_size) * block_size;
    }
    kv.capacity =
        tokens == FC_KV_UNLIMITED ? tokens : tokens / block_size * (kv.full_units + kv.window_units);
    return kv;
}

int fc_longest_request(const struct fc_kv_layout *kv)
{
    int fits = 0, too_long = FC_MAX_TOKENS + 1;
    while (too_long - fits > 1) {
        int middle = (fits + too_long) / 2;
        if (fc_kv_units(kv, middle) <= kv->capacity)
            fits = middle;
        else
            too_long = middle;
    }
    return fits;
}

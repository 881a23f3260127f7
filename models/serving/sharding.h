/* A model laid out on GPUs, and the memory that it takes there. */
#pragma once

#include "models/catalog/accelerator.h"
#include "models/catalog/instance.h"
#include "models/catalog/model.h"
#include "models/serving/engine.h"
#include "models/serving/software.h"
#include "models/serving/speculation.h"

struct fc_sharding {
    const struct fc_model *model; /* the functions below need one */
    int tensor_parallel, pipeline_parallel;
    enum fc_precision precision;
    enum fc_kv_precision kv_precision;
    double gpu_memory_utilization;
    int expert_parallel; /* divides tensor_parallel; 0 stands for 1 */
    bool data_parallel_attention;
    struct fc_speculation speculation;
    const struct fc_software *software;
};

/* With data-parallel attention each GPU of a stage is a rank, with its own requests, KV pool and batch
 * limits, and its own copy of all but the routed experts. Otherwise a replica is one rank. */
static inline int fc_attention_ranks(const struct fc_sharding *sharding)
{
    return sharding->data_parallel_attention ? sharding->tensor_parallel : 1;
}

/* The GPUs that share each matrix outside the routed experts. */
static inline int fc_attention_split(const struct fc_sharding *sharding)
{
    return sharding->tensor_parallel / fc_attention_ranks(sharding);
}

/* The weights of one part, over all layers, on one GPU. */
struct fc_stored_part {
    double quantized, unquantized;
    enum fc_precision precision; /* of the first */
    double bytes_each;
};

struct fc_stored_part fc_stored_part(const struct fc_sharding *sharding, enum fc_part part);

/* Block-scaled fp8 weights have a scale for each block of this many rows and columns. */
enum { FC_SCALE_BLOCK = 128 };

/* Whether some GPU's share of an MLP or an expert would end within such a block. vLLM and SGLang refuse to
 * load that (`create_weights` in their quantization/fp8.py). */
bool fc_cuts_scale_blocks(const struct fc_sharding *sharding);

/* The whole model, once. */
double fc_checkpoint_bytes(const struct fc_sharding *sharding);

/* For one token in one layer on one GPU. */
double fc_cache_bytes(const struct fc_sharding *sharding, const struct fc_cache *cache);

/* The scheduler follows one bound on what a layer keeps or reads of a request: the model's largest, or 0 for
 * none. A layer with a smaller one is taken to be at its bound from a request's first token. */
int fc_model_window(const struct fc_model *model);

/* Bytes on one GPU, over all layers. */
struct fc_kv_sizes {
    double per_token, per_window_token; /* the second stops at the window */
    double index_per_token;             /* the part of the first that sparse layers' indexers take */
    double per_request;
};

struct fc_kv_sizes fc_kv_sizes(const struct fc_sharding *sharding);

/* The figure that model cards give: a token's keys and values in every layer of attention. */
static inline double fc_attention_bytes(const struct fc_kv_sizes *sizes)
{
    return sizes->per_token + sizes->per_window_token - sizes->index_per_token;
}

/* The same for one copy of the whole model's cache, without speculation. */
struct fc_kv_sizes fc_whole_kv_sizes(const struct fc_model *model, enum fc_kv_precision precision);

/* Bytes on the fullest GPU of a replica. */
struct fc_memory {
    double total; /* as the engine sees it */
    double weights, reserve;
    double kv; /* what is left; may be negative */
    double kv_per_token;
};

/* The limits are one rank's. */
struct fc_memory fc_memory_budget(const struct fc_sharding *sharding, double gpu_memory,
                                  struct fc_batch_limits limits);

/* Usable tokens of one rank, in whole blocks; 0 when the model does not fit. */
int64_t fc_pool_tokens(const struct fc_memory *memory, int block_size);

/* A pool with room for `tokens` in every layer of one rank, or an unlimited one for FC_KV_UNLIMITED. The
 * model may be NULL. */
struct fc_kv_layout fc_pool_layout(const struct fc_sharding *sharding, int block_size, int64_t tokens);

/* The longest request that the pool holds, up to FC_MAX_TOKENS. */
int fc_longest_request(const struct fc_kv_layout *kv);

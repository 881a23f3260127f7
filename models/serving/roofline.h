/* Step times from a model's shape, a spec sheet and the constants of constants.c.
 *
 * A step computes n tokens for B requests that already hold C tokens. The model has L layers, TP is the
 * tensor parallelism and BW the memory bandwidth. F is the peak arithmetic rate at the precision in use,
 * scaled by the share of its 16-bit peak that the accelerator was measured to reach. Weights and bytes are
 * one GPU's. Apart from some smaller corrections, the step takes the sum of these terms:
 *
 *   Dense layers       hypot(bytes / (memory_efficiency BW), 2 n weights / (e F)), where e is
 *                      compute_efficiency or quantized_efficiency
 *   Output vocabulary  The same, for B tokens
 *   Experts, k of E    The same, reading a share 1 - (1 - k/E)^(1 + (n - 1) expert_spread), with e times
 *                      expert_efficiency or widened_expert_efficiency, over 1 + expert_half_width / the
 *                      width on one GPU
 *   Context            C * KV bytes / (kv_efficiency BW), or its arithmetic if that is slower, as with MLA
 *   Fixed states       2 B * state bytes / (kv_efficiency BW)
 *   Prefill attention  query-key pairs * 2 L heads * (key size + value size) / TP / (attention_efficiency F)
 *   Activations        15 n L hidden * 2 bytes / BW
 *   All-reduce         2 L (link_latency log2 TP + 2 (TP - 1) / TP * n hidden * 2 bytes /
 *                      (link_efficiency link))
 *   Overheads          step_overhead + L layer_overhead + layers with experts * expert_layer_overhead +
 *                      B sequence_overhead + prompts * prompt_overhead
 *
 * With data-parallel attention, all terms but the experts' count only the fullest GPU. In place of the
 * all-reduce, each token travels to its experts' GPUs and back. An mtp or eagle draft costs one more layer
 * for each token, and an ngram draft is free. */
#pragma once

#include "models/base/memory.h"
#include "models/serving/constants.h"
#include "models/serving/eager.h"
#include "models/serving/sharding.h"

/* Peak TFLOP/s in that precision's own arithmetic; 0 where its weights are widened to 16 bits instead. */
double fc_native_tflops(const struct fc_accelerator *accelerator, enum fc_precision precision);

/* The same for a model's matrices of that precision, which its checkpoint may keep from such arithmetic. */
double fc_served_tflops(const struct fc_sharding *sharding, const struct fc_accelerator *accelerator,
                        enum fc_precision precision);

/* Fills the cost and front end of an engine whose limits are set. The instance has an accelerator, and the
 * link and network that the sharding needs. False if a step could exceed FC_LONGEST_STEP. */
bool fc_roofline_cost(struct fc_arena *arena, const struct fc_sharding *sharding,
                      const struct fc_instance *instance, const struct fc_constants *constants,
                      struct fc_eager eager, struct fc_engine *engine);

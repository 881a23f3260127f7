/* Closed-form estimates that routers and autoscalers plan with. Times in results never come from them. */
#pragma once

#include "models/serving/engine.h"

/* Replica time, in nanoseconds, that one request uses up when `concurrency` requests like it share each
 * step. Times `concurrency`, it is how long the request stays. `output` may be a mean. */
double fc_estimate_work(const struct fc_engine *engine, int concurrency, int32_t input, double output);

/* Its two parts: up to the first token, and from there. To the first, `output` only says how many of the
 * others are decoding. */
double fc_estimate_prompt_work(const struct fc_engine *engine, int concurrency, int32_t input, double output);
double fc_estimate_decode_work(const struct fc_engine *engine, int concurrency, int32_t input, double output);

/* Nanoseconds to prefill `tokens` beside `decoding` other requests. */
double fc_estimate_prefill(const struct fc_engine *engine, int decoding, int64_t tokens);

/* To compute `tokens` more of one prompt, `computed` of which are there, with nothing else in the batch. */
double fc_estimate_recompute(const struct fc_engine *engine, int32_t computed, int32_t tokens);

#include "models/serving/request_estimate.h"

static double prefill_picos(const struct fc_engine *engine, int decoding, int64_t tokens, int64_t *steps)
{
    *steps = fc_ceil_div(tokens, engine->max_num_batched_tokens - decoding);
    int chunk = (int)fc_ceil_div(tokens, *steps);
    double mean_keys = (double)FC_MIN(tokens, engine->max_model_len) / 2;
    struct fc_step_shape shape = {.tokens = decoding + chunk,
                                  .sequences = decoding + 1,
                                  .longest_chunk = chunk,
                                  .pairs = chunk * mean_keys};
    if (engine->kv.window_tokens != FC_NO_WINDOW)
        shape.window_pairs = chunk * FC_MIN(mean_keys, (double)engine->kv.window_tokens);
    return (double)*steps * (double)engine->cost.prefill(engine->cost.model, &shape);
}

double fc_estimate_prefill(const struct fc_engine *engine, int decoding, int64_t tokens)
{
    int64_t steps;
    return prefill_picos(engine, FC_MIN(decoding, engine->max_num_seqs - 1), tokens, &steps) /
           FC_PICOS_PER_NS;
}

double fc_estimate_work(const struct fc_engine *engine, int concurrency, int32_t input, double output)
{
    int sequences = FC_MIN(concurrency, engine->max_num_seqs);
    const struct fc_decode_cost *cost = &engine->cost.decode[sequences];
    double context = input + output / 2.0, own_share = (double)cost->fixed / sequences;
    double decode = own_share + (double)cost->per_context_token * context +
                    (double)cost->per_window_token * FC_MIN(context, (double)engine->kv.window_tokens);

    /* The other requests' shares of its prefill steps are theirs to count. */
    int64_t steps;
    double prefill = prefill_picos(engine, sequences - 1, input, &steps);
    prefill -= (double)steps * own_share * (sequences - 1);
    return (FC_MAX(prefill, own_share) + decode * (output - 1)) / FC_PICOS_PER_NS;
}

double fc_estimate_recompute(const struct fc_engine *engine, int32_t computed, int32_t tokens)
{
    int steps = (int)fc_ceil_div(tokens, engine->max_num_batched_tokens),
        chunk = (int)fc_ceil_div(tokens, steps);
    double mean_keys = computed + tokens / 2.0;
    struct fc_step_shape shape = {.tokens = chunk,
                                  .sequences = 1,
                                  .longest_chunk = chunk,
                                  .context = computed + (tokens - chunk) / 2,
                                  .pairs = chunk * mean_keys};
    if (engine->kv.window_tokens != FC_NO_WINDOW) {
        shape.window_context = FC_MIN(shape.context, engine->kv.window_tokens);
        shape.window_pairs = chunk * FC_MIN(mean_keys, (double)engine->kv.window_tokens);
    }
    return steps * (double)engine->cost.prefill(engine->cost.model, &shape) / FC_PICOS_PER_NS;
}

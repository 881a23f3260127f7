#include "models/serving/step_cost.h"

#include <math.h>

#include "models/serving/engine.h"

struct scaled {
    struct fc_step_cost cost;
    double factor;
};

static fc_picos times(fc_picos time, double factor, fc_picos least)
{
    return llround(fmin(fmax((double)time * factor, (double)least), (double)FC_LONGEST_STEP));
}

static fc_picos prefill(const void *model, const struct fc_step_shape *shape)
{
    const struct scaled *scaled = model;
    return times(scaled->cost.prefill(scaled->cost.model, shape), scaled->factor, FC_PICOS_PER_NS);
}

bool fc_scale_step_cost(struct fc_arena *arena, struct fc_engine *engine, double factor)
{
    struct scaled *scaled = FC_NEW(arena, struct scaled, 1);
    struct fc_decode_cost *decode = FC_NEW(arena, struct fc_decode_cost, (size_t)engine->max_num_seqs + 1);
    *scaled = (struct scaled){engine->cost, factor};
    for (int sequences = 1; sequences <= engine->max_num_seqs; sequences++) {
        struct fc_decode_cost old = engine->cost.decode[sequences], *cost = &decode[sequences];
        *cost = (struct fc_decode_cost){times(old.fixed, factor, FC_PICOS_PER_NS),
                                        times(old.per_context_token, factor, 0),
                                        times(old.per_window_token, factor, 0)};
        if ((double)cost->fixed + (double)(cost->per_context_token + cost->per_window_token) *
                                      (double)fc_largest_context(engine) >=
            (double)FC_LONGEST_STEP)
            return false;
    }
    engine->cost = (struct fc_step_cost){decode, prefill, scaled};
    return true;
}

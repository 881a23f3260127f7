/* The arithmetic of a batch's stretch: step j lasts first_step + j * step_growth. For the batch's files. */
#pragma once

#include "models/serving/batch.h"

/* With both terms under FC_LEAPABLE_STEP, FC_LONGEST_LEAP steps sum within 63 bits. */
#define FC_LONGEST_LEAP 2048
#define FC_LEAPABLE_STEP (INT64_C(1) << 40)

#define FC_SEQUENCE(item) FC_OWNER(item, struct fc_sequence, link)

static inline int32_t fc_known_tokens(const struct fc_sequence *sequence)
{
    return sequence->input + sequence->generated;
}

static inline int64_t fc_free_units(const struct fc_batch *batch)
{
    return batch->engine->kv.capacity - batch->kv_used - fc_kv_next_step(&batch->growth);
}

static inline void fc_count_waiting(struct fc_batch *batch, const struct fc_sequence *sequence, int sign,
                                    fc_time now)
{
    batch->usage.waiting_ns += (fc_wide)(now - batch->waiting_since) * batch->waiting_count;
    batch->waiting_since = now;
    batch->waiting_count += sign;
    batch->waiting_tokens += sign * (int64_t)fc_known_tokens(sequence);
}

static inline bool fc_is_stepping(const struct fc_batch *batch)
{
    return batch->end != FC_NEVER && batch->steps > 0;
}

/* Sets the times of a leap in which `rows` decode. */
static inline void fc_stretch_price(struct fc_batch *batch, int rows, int64_t context, int64_t window_context,
                                    int64_t within_window)
{
    const struct fc_decode_cost *cost = &batch->engine->cost.decode[rows];
    batch->first_step =
        cost->fixed + cost->per_context_token * context + cost->per_window_token * window_context;
    batch->step_growth = cost->per_context_token * rows + cost->per_window_token * within_window;
}

static inline void fc_stretch_pause(struct fc_batch *batch, fc_time until)
{
    batch->steps = 0;
    batch->carry = 0;
    batch->end = until;
}

/* From `start` to the end of the first `steps` steps. */
static inline fc_picos fc_stretch_picos(const struct fc_batch *batch, int64_t steps)
{
    return batch->carry + steps * batch->first_step + (steps * (steps - 1) >> 1) * batch->step_growth;
}

static inline fc_time fc_stretch_end(const struct fc_batch *batch, int steps)
{
    return batch->start + (fc_time)((uint64_t)fc_stretch_picos(batch, steps) / FC_PICOS_PER_NS);
}

/* The fewest steps, at least one, that end at or after `at`, which is not past the stretch's end. */
static inline int fc_stretch_steps_until(const struct fc_batch *batch, fc_time at)
{
    fc_picos wanted = (at - batch->start) * FC_PICOS_PER_NS;
    int64_t enough = FC_MIN(wanted / batch->first_step + 1, batch->steps), too_few = 0;
    /* Steps grow slowly, so the first guess is nearly always right. */
    if (FC_USUALLY(fc_stretch_picos(batch, enough - 1) < wanted))
        return (int)enough;
    while (enough - too_few > 1) {
        int64_t guess = (too_few + enough) / 2;
        if (fc_stretch_picos(batch, guess) >= wanted)
            enough = guess;
        else
            too_few = guess;
    }
    return (int)enough;
}

/* Ends the stretch with the step that is under way at `at`, or a pause then. */
static inline void fc_stretch_cut(struct fc_batch *batch, fc_time at)
{
    if (batch->end == FC_NEVER || at >= batch->end)
        return;
    if (batch->steps == 0) {
        batch->end = at;
    } else if (batch->steps > 1) {
        batch->steps = fc_stretch_steps_until(batch, at);
        batch->end = fc_stretch_end(batch, batch->steps);
    }
}

/* Blocks that are being loaded or handed over are in use while no step runs. */
static inline void fc_add_idle_kv(const struct fc_batch *batch, fc_time now, struct fc_batch_usage *usage)
{
    usage->kv_unit_picos += (fc_wide)batch->kv_used * (now - batch->start) * FC_PICOS_PER_NS;
    usage->kv_peak = FC_MAX(usage->kv_peak, batch->kv_used);
}

/* Adds the KV use of the first `steps` steps to `usage`, and returns the units held in the last of them. */
static inline int64_t fc_stretch_add_kv(const struct fc_batch *batch, int steps, struct fc_batch_usage *usage)
{
    struct fc_kv_sums gained = fc_kv_sums(&batch->growth, batch->decoders_wait ? 0 : steps);
    uint64_t held = (uint64_t)batch->kv_used, count = (uint64_t)steps;
    usage->kv_unit_picos +=
        (fc_wide)(int64_t)(held * count + gained.plain) * batch->first_step +
        (fc_wide)(int64_t)(held * (count * (count - 1) / 2) + gained.weighted) * batch->step_growth;
    return batch->kv_used + gained.last;
}

static inline void fc_stretch_add_time(const struct fc_batch *batch, fc_time until,
                                       struct fc_batch_usage *usage)
{
    usage->busy += until - batch->start;
    usage->sequence_ns += (fc_wide)(until - batch->start) * batch->sequences;
}

/* The decoding requests, in a heap by the step on which each finishes. For batch.c. */
#pragma once

#include "models/serving/batch.h"

/* Puts `decoder` in the heap, starting from the hole at `at`. */
static inline void place_decoder(struct fc_batch *batch, size_t at, struct fc_decoder decoder)
{
    struct fc_decoder *heap = batch->decoders;
    for (; at && heap[(at - 1) / 2].due > decoder.due; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = decoder;
}

/* Adds (sign 1) or removes (sign -1) a decoding request's part in the batch's sums. */
static inline void count_decoder(struct fc_batch *batch, const struct fc_sequence *sequence, int sign)
{
    const struct fc_kv_layout *kv = &batch->engine->kv;
    int32_t computed = (int32_t)(batch->steps_done - sequence->origin);
    int units = kv->full_units;
    batch->context += sign * (int64_t)computed;
    if (FC_RARELY(kv->window_tokens != FC_NO_WINDOW)) {
        batch->window_context += sign * (int64_t)FC_MIN(computed, kv->window_tokens);
        /* Judged as it was when pushed: it is pushed again once it fills its window. */
        if (sequence->computed < kv->window_tokens) {
            batch->within_window += sign;
            units += kv->window_units;
        }
    }
    fc_kv_change(&batch->growth, fc_kv_phase(&batch->growth, computed), sign * units);
}

static inline void push_decoder(struct fc_batch *batch, struct fc_sequence *sequence)
{
    int32_t computed = sequence->computed;
    int32_t window = batch->engine->kv.window_tokens, last = sequence->input + sequence->output - 1;
    if (FC_RARELY((size_t)batch->decoding == batch->decoder_capacity))
        batch->decoders = fc_reserve(batch->decoders, &batch->decoder_capacity, (size_t)batch->decoding + 1,
                                     sizeof *batch->decoders);
    sequence->origin = batch->steps_done - computed;
    int64_t due = sequence->origin + (computed < window ? FC_MIN(window, last) : last);
    place_decoder(batch, (size_t)batch->decoding++, (struct fc_decoder){due, sequence});
    count_decoder(batch, sequence, 1);
}

/* Brings the sequence's counts up to date. It keeps its blocks. */
static inline struct fc_sequence *pop_decoder(struct fc_batch *batch, size_t at)
{
    struct fc_decoder *heap = batch->decoders;
    struct fc_sequence *sequence = heap[at].sequence;
    size_t count = (size_t)--batch->decoding;
    /* The hole sinks to a leaf, where the last entry fills it. No branch depends on its path, which is never
     * predicted: it passes the levels that are full, and then stays put if it has no child. */
    for (size_t rightmost = at; 2 * rightmost + 1 < count; rightmost = 2 * rightmost + 2) {
        size_t child = 2 * at + 1;
        child += heap[child + 1].due < heap[child].due;
        heap[at] = heap[child];
        at = child;
    }
    size_t has_child = 2 * at + 1 < count, leaf = at + has_child * (at + 1);
    leaf += heap[leaf + has_child].due < heap[leaf].due;
    heap[at] = heap[leaf];
    at = leaf;
    if (at < count)
        place_decoder(batch, at, heap[count]);

    count_decoder(batch, sequence, -1);
    sequence->computed = (int32_t)(batch->steps_done - sequence->origin);
    sequence->generated = sequence->computed - sequence->input + 1;
    return sequence;
}

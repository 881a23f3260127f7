#include "models/serving/batch_reuse.h"

#include <assert.h>
#include <stdlib.h>

#include "models/serving/batch_decoders.h"
#include "models/serving/batch_whole.h"

void fc_batch_init(struct fc_batch *batch, const struct fc_engine *engine, bool stepwise)
{
    *batch = (struct fc_batch){
        .engine = engine,
        .longest_leap = stepwise ? 1 : FC_LONGEST_LEAP,
        .longest_chunk = engine->max_num_batched_tokens / FC_MAX(engine->ranks, 1),
        .end = FC_NEVER,
        .growth = {.by_phase = fc_alloc((size_t)engine->kv.block_size, sizeof(int64_t)),
                   .narrow = fc_alloc(2 * (size_t)engine->kv.block_size, sizeof(int16_t)),
                   .phases = (uint32_t)engine->kv.block_size},
    };
}

void fc_batch_free(struct fc_batch *batch)
{
    free(batch->decoders);
    free(batch->growth.by_phase);
    free(batch->growth.narrow);
}

/* When the first of those that wait could be admitted, if that is after `after`. */
static inline fc_time next_eligible(const struct fc_batch *batch, fc_time after)
{
    fc_time next = FC_NEVER;
    if (batch->waiting.first && FC_SEQUENCE(batch->waiting.first)->eligible > after)
        next = FC_SEQUENCE(batch->waiting.first)->eligible;
    if (FC_RARELY(batch->reuse) && batch->reuse->loading.first &&
        FC_SEQUENCE(batch->reuse->loading.first)->eligible > after)
        next = FC_MIN(next, FC_SEQUENCE(batch->reuse->loading.first)->eligible);
    return next;
}

void fc_batch_cut(struct fc_batch *batch, fc_time at)
{
    if (batch->steps > 1)
        fc_stretch_cut(batch, at);
}

/* Ends the stretch with the first step after which the head of the queue could be admitted. */
static inline void make_way_for_head(struct fc_batch *batch, fc_time now)
{
    fc_time at = batch->waiting.first ? next_eligible(batch, -1) : now;
    fc_stretch_cut(batch, FC_MAX(at, now));
}

void fc_batch_add(struct fc_batch *batch, struct fc_sequence *sequence, fc_time now)
{
    const struct fc_engine *engine = batch->engine;
    sequence->generated = sequence->computed = 0;
    sequence->scheduled = FC_NEVER;
    sequence->eligible = now + engine->front_end;
    if (engine->front_end_per_token) /* else the cut below need not wait for this division */
        sequence->eligible += engine->front_end_per_token * sequence->input / FC_PICOS_PER_NS;

    struct fc_link *successor = NULL;
    for (struct fc_link *link = batch->waiting.last; link && FC_SEQUENCE(link)->priority > sequence->priority;
         link = link->previous)
        successor = link;
    fc_list_insert(&batch->waiting, &sequence->link, successor);
    fc_count_waiting(batch, sequence, 1, now);
    if (batch->waiting.first == &sequence->link || engine->batching.policy)
        make_way_for_head(batch, now);
    if (FC_RARELY(engine->prefill_wait) && batch->waiting_count == engine->ranks)
        fc_batch_cut(batch, now);
}

void fc_batch_remove(struct fc_batch *batch, struct fc_sequence *sequence, fc_time now)
{
    assert(sequence->generated == 0);
    if (sequence->loading) {
        sequence->loading = false;
        fc_list_remove(&batch->reuse->loading, &sequence->link);
        fc_count_waiting(batch, sequence, -1, now);
        fc_batch_let_go(batch, sequence,
                        (struct fc_holding){.reserved = sequence->input, .held = sequence->held}, now);
    } else if (sequence->computed) {
        fc_list_remove(&batch->prefilling, &sequence->link);
        if (!batch->engine->batching.policy)
            fc_batch_let_go(batch, sequence, fc_holding_of(sequence), now);
    } else {
        bool was_head = batch->waiting.first == &sequence->link;
        fc_list_remove(&batch->waiting, &sequence->link);
        fc_count_waiting(batch, sequence, -1, now);
        if (was_head || batch->engine->batching.policy)
            make_way_for_head(batch, now);
    }
}

static inline void free_blocks(struct fc_batch *batch, const struct fc_sequence *sequence)
{
    batch->kv_used -= fc_kv_units(&batch->engine->kv, sequence->computed);
    if (FC_RARELY(batch->reuse))
        batch->kv_used += fc_reuse_release(batch, sequence, fc_holding_of(sequence));
}

static __attribute__((noinline)) void preempt_last_admitted(struct fc_batch *batch, fc_time now)
{
    struct fc_sequence *victim;
    if (batch->prefilling.first) {
        victim = FC_SEQUENCE(batch->prefilling.last);
        fc_list_remove(&batch->prefilling, &victim->link);
    } else {
        int last = 0;
        for (int i = 1; i < batch->decoding; i++)
            if (batch->decoders[i].sequence->admission > batch->decoders[last].sequence->admission)
                last = i;
        victim = pop_decoder(batch, (size_t)last);
    }
    free_blocks(batch, victim);
    victim->computed = 0;
    victim->preemptions++;
    victim->eligible = now;
    fc_list_insert(&batch->waiting, &victim->link, batch->waiting.first);
    fc_count_waiting(batch, victim, 1, now);
}

/* A prompt stays on one rank, so it gets at most that rank's budget and leaves the rest to other prompts. */
static inline int32_t next_chunk(const struct fc_batch *batch, const struct fc_sequence *sequence,
                                 int scheduled)
{
    int budget = FC_MIN(batch->engine->max_num_batched_tokens - scheduled, batch->longest_chunk);
    return FC_MIN(fc_known_tokens(sequence) - sequence->computed, budget);
}

static inline int64_t units_for_chunk(const struct fc_kv_layout *kv, const struct fc_sequence *sequence,
                                      int32_t chunk)
{
    return fc_kv_units(kv, sequence->computed + chunk) -
           (sequence->computed ? fc_kv_units(kv, sequence->computed) : 0);
}

/* Growing the running requests in order, and preempting the last whenever blocks are short, keeps the
 * longest run of them from the front that fits. Returns whether any was preempted. */
static inline bool make_room(struct fc_batch *batch, fc_time now)
{
    for (bool preempted = false;; preempted = true) {
        int64_t needed = 0;
        int scheduled = batch->engine->prefill_first ? 0 : batch->decoding;
        FC_EACH_LINK (link, &batch->prefilling) {
            int32_t chunk = next_chunk(batch, FC_SEQUENCE(link), scheduled);
            needed += units_for_chunk(&batch->engine->kv, FC_SEQUENCE(link), chunk);
            scheduled += chunk;
        }
        if (FC_USUALLY(needed <= fc_free_units(batch)))
            return preempted;
        preempt_last_admitted(batch, now);
    }
}

static inline void schedule_chunk(struct fc_batch *batch, struct fc_sequence *sequence,
                                  struct fc_step_shape *shape)
{
    const struct fc_kv_layout *kv = &batch->engine->kv;
    int32_t chunk = next_chunk(batch, sequence, shape->tokens), before = sequence->computed;
    double mean_keys = before + (chunk + 1) / 2.0;
    shape->tokens += chunk;
    shape->sequences++;
    shape->longest_chunk = FC_MAX(shape->longest_chunk, chunk);
    shape->context += before;
    shape->pairs += chunk * mean_keys;
    if (FC_RARELY(kv->window_tokens != FC_NO_WINDOW)) {
        shape->window_context += FC_MIN(before, kv->window_tokens);
        shape->window_pairs += chunk * FC_MIN(mean_keys, (double)kv->window_tokens);
    }
    batch->kv_used += units_for_chunk(kv, sequence, chunk);
    sequence->computed += chunk;
    if (FC_RARELY(batch->reuse))
        fc_reuse_publish(batch, sequence);
}

static inline struct fc_sequence *take_head(struct fc_batch *batch, fc_time now)
{
    struct fc_sequence *head = FC_SEQUENCE(batch->waiting.first);
    if (head->eligible > now || fc_kv_units(&batch->engine->kv, fc_known_tokens(head)) > fc_free_units(batch))
        return NULL;
    fc_list_remove(&batch->waiting, &head->link);
    return head;
}

static inline void admit_waiting(struct fc_batch *batch, struct fc_step_shape *shape, fc_time now)
{
    const struct fc_engine *engine = batch->engine;
    /* Ranks step together, so a prompt on one stalls them all. It costs the others nothing to join it. */
    if (FC_RARELY(batch->steps_done < batch->next_admission) && batch->decoding && !batch->prefilling.first &&
        batch->waiting_count < engine->ranks)
        return;
    while (batch->waiting_count && shape->tokens < engine->max_num_batched_tokens &&
           shape->sequences < engine->max_num_seqs) {
        struct fc_sequence *head =
            FC_RARELY(batch->reuse) ? fc_reuse_admit(batch, now) : take_head(batch, now);
        if (!head)
            return;
        fc_count_waiting(batch, head, -1, now);
        fc_list_append(&batch->prefilling, &head->link);
        head->admission = batch->admissions++;
        batch->next_admission = batch->steps_done + engine->prefill_wait;
        head->scheduled = FC_MIN(head->scheduled, now);
        schedule_chunk(batch, head, shape);
    }
}

/* Free blocks and seats only dwindle during a leap, so a head that lacks them now stays blocked. */
static inline void plan_leap(struct fc_batch *batch, bool preempted)
{
    fc_stretch_price(batch, batch->decoding, batch->context, batch->window_context, batch->within_window);
    int limit = preempted || batch->first_step > FC_LEAPABLE_STEP ? 1 : batch->longest_leap;
    limit = (int)FC_MIN(batch->decoders[0].due - batch->steps_done, limit);
    if (FC_RARELY(batch->next_admission > batch->steps_done))
        limit = (int)FC_MIN(batch->next_admission - batch->steps_done, limit);
    batch->steps = fc_kv_steps_within(&batch->growth, batch->engine->kv.capacity - batch->kv_used, limit);
    batch->end = fc_stretch_end(batch, batch->steps);
}

/* Schedules prompts, and prices the step if it has any. */
static inline void plan_prefill(struct fc_batch *batch, bool preempted, fc_time now)
{
    struct fc_step_shape shape = {.tokens = batch->decoding,
                                  .sequences = batch->decoding,
                                  .decoding = batch->decoding,
                                  .context = batch->context,
                                  .window_context = batch->window_context};
    /* Those that wait for the prompts keep their seats. */
    if (FC_RARELY(batch->engine->prefill_first))
        shape = (struct fc_step_shape){.sequences = batch->decoding};
    FC_EACH_LINK (link, &batch->prefilling)
        schedule_chunk(batch, FC_SEQUENCE(link), &shape);
    /* Loads may have crowded out every running request. */
    if (!preempted || !shape.sequences)
        admit_waiting(batch, &shape, now);
    if (!batch->prefilling.first)
        return;
    batch->sequences = shape.sequences;
    batch->decoders_wait = batch->engine->prefill_first;
    shape.sequences -= batch->decoders_wait ? batch->decoding : 0;
    batch->first_step = batch->engine->cost.prefill(batch->engine->cost.model, &shape);
}

static __attribute__((noinline)) void schedule_stretch(struct fc_batch *batch, fc_time now)
{
    bool preempted = make_room(batch, now);
    batch->sequences = batch->decoding;
    batch->decoders_wait = false;
    if (batch->prefilling.first || batch->waiting_count)
        plan_prefill(batch, preempted, now);
    batch->start = now;

    if (batch->prefilling.first) {
        if (FC_RARELY(batch->reuse) && batch->reuse->loads_end > now)
            batch->first_step +=
                FC_MIN(batch->reuse->loads_end - now, FC_LONGEST_STEP / FC_PICOS_PER_NS) * FC_PICOS_PER_NS;
        batch->step_growth = 0;
        batch->steps = 1;
        batch->end = fc_stretch_end(batch, 1);
    } else if (batch->decoding) {
        plan_leap(batch, preempted);
    } else {
        fc_stretch_pause(batch, next_eligible(batch, now));
        return;
    }
    assert(batch->end > now);
    if (batch->waiting_count)
        fc_stretch_cut(batch, next_eligible(batch, now));
}

void fc_batch_begin(struct fc_batch *batch, fc_time now)
{
    if (FC_RARELY(batch->start != now))
        fc_count_idle_kv(batch, now);
    if (FC_RARELY(batch->engine->batching.policy)) {
        fc_whole_begin(batch, now);
    } else if (batch->waiting_count || batch->prefilling.first || !batch->decoding ||
               fc_free_units(batch) < 0) {
        schedule_stretch(batch, now);
    } else {
        /* Most stretches have nothing to admit or preempt. */
        batch->sequences = batch->decoding;
        batch->decoders_wait = false;
        batch->start = now;
        plan_leap(batch, false);
    }
}

/* For a sequence that has just emitted a token and is in neither the heap nor a list. */
static inline void decode_or_finish(struct fc_batch *batch, struct fc_sequence *sequence,
                                    const struct fc_batch_listener *listener, void *context)
{
    if (sequence->generated < sequence->output) {
        push_decoder(batch, sequence);
        return;
    }
    free_blocks(batch, sequence);
    listener->finished(context, sequence);
}

static inline bool is_decoder_due(const struct fc_batch *batch)
{
    return batch->decoding && batch->decoders[0].due == batch->steps_done;
}

static __attribute__((noinline)) void
take_due_decoders(struct fc_batch *batch, const struct fc_batch_listener *listener, void *context)
{
    do
        decode_or_finish(batch, pop_decoder(batch, 0), listener, context);
    while (is_decoder_due(batch));
}

/* Their blocks are already counted. */
static inline void advance_decoders(struct fc_batch *batch, int tokens,
                                    const struct fc_batch_listener *listener, void *context)
{
    batch->steps_done += tokens;
    batch->context += (int64_t)tokens * batch->decoding;
    batch->window_context += (int64_t)tokens * batch->within_window;
    fc_kv_advance(&batch->growth, tokens);
    if (is_decoder_due(batch))
        take_due_decoders(batch, listener, context);
}

/* A draft for which the pool has no block is lost. */
static __attribute__((noinline)) void
give_accepted_drafts(struct fc_batch *batch, const struct fc_batch_listener *listener, void *context)
{
    for (batch->drafts_owed += batch->engine->accepted_drafts; batch->drafts_owed >= 1000;
         batch->drafts_owed -= 1000) {
        if (!batch->decoding || fc_free_units(batch) < 0)
            continue;
        batch->kv_used += fc_kv_next_step(&batch->growth);
        if (FC_RARELY(batch->reuse))
            fc_reuse_trim(batch, batch->kv_used);
        advance_decoders(batch, 1, listener, context);
    }
}

/* `held` is the KV that its last step holds. */
static inline void close_stretch(struct fc_batch *batch, int steps, int64_t held)
{
    fc_stretch_add_time(batch, batch->end, &batch->usage);
    batch->usage.kv_peak = FC_MAX(batch->usage.kv_peak, held);
    batch->carry = fc_stretch_picos(batch, steps) - (batch->end - batch->start) * FC_PICOS_PER_NS;
    batch->kv_used = held - batch->kv_abandoned;
    batch->kv_abandoned = 0;
    batch->start = batch->end;
    batch->end = FC_NEVER;
}

static inline void finish_prefill(struct fc_batch *batch, const struct fc_batch_listener *listener,
                                  void *context)
{
    int64_t held = batch->kv_used + (batch->decoders_wait ? 0 : fc_kv_next_step(&batch->growth));
    batch->usage.kv_unit_picos += (fc_wide)held * batch->first_step;
    close_stretch(batch, 1, held);
    if (FC_RARELY(batch->reuse))
        fc_reuse_trim(batch, batch->kv_used);
    if (!batch->decoders_wait) {
        advance_decoders(batch, 1, listener, context);
        if (FC_RARELY(batch->engine->accepted_drafts))
            give_accepted_drafts(batch, listener, context);
    }

    FC_EACH_LINK (link, &batch->prefilling) {
        struct fc_sequence *sequence = FC_SEQUENCE(link);
        if (sequence->computed < fc_known_tokens(sequence))
            continue;
        fc_list_remove(&batch->prefilling, link);
        if (FC_RARELY(batch->reuse) && batch->reuse->hands_over) {
            listener->prefilled(context, sequence);
            continue;
        }
        if (++sequence->generated == 1)
            listener->first_token(context, sequence);
        decode_or_finish(batch, sequence, listener, context);
    }
}

void fc_batch_finish(struct fc_batch *batch, const struct fc_batch_listener *listener, void *context)
{
    int steps = batch->steps;
    if (FC_RARELY(!steps)) {
        batch->end = FC_NEVER;
        return;
    }
    if (batch->prefilling.first && FC_USUALLY(!batch->engine->batching.policy)) {
        finish_prefill(batch, listener, context);
        return;
    }
    close_stretch(batch, steps, fc_stretch_add_kv(batch, steps, &batch->usage));
    if (FC_RARELY(batch->engine->batching.policy)) {
        fc_whole_finish(batch, listener, context);
        return;
    }
    if (FC_RARELY(batch->reuse))
        fc_reuse_trim(batch, batch->kv_used);
    /* A step of prompts alone also ends here, if they have all been withdrawn. */
    if (!batch->decoders_wait)
        advance_decoders(batch, steps, listener, context);
}

void fc_batch_evacuate(struct fc_batch *batch, struct fc_list *list)
{
    for (int i = 0; i < batch->decoding; i++)
        fc_list_append(list, &batch->decoders[i].sequence->link);
    FC_EACH_LINK (link, &batch->prefilling)
        fc_list_append(list, link);
    if (FC_RARELY(batch->reuse)) {
        FC_EACH_LINK (link, &batch->reuse->loading) {
            FC_SEQUENCE(link)->loading = false;
            fc_list_append(list, link);
        }
    }
    FC_EACH_LINK (link, &batch->waiting)
        fc_list_append(list, link);
}

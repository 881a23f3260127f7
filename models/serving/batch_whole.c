#include "models/serving/batch_whole.h"

/* The first requests of the queue, taken together. */
struct group {
    int count;
    int32_t longest_input, longest_output;
    int64_t units; /* reserved from the start, so that none is ever preempted */
    fc_time oldest;
};

static struct group joined(const struct fc_engine *engine, struct group group,
                           const struct fc_sequence *sequence)
{
    group.count++;
    group.longest_input = FC_MAX(group.longest_input, sequence->input);
    group.longest_output = FC_MAX(group.longest_output, sequence->output);
    group.oldest = FC_MIN(group.oldest, sequence->eligible);
    if (engine->batching.padding)
        group.units = group.count * fc_kv_units(&engine->kv, group.longest_input + group.longest_output - 1);
    else
        group.units += fc_kv_units(&engine->kv, sequence->input + sequence->output - 1);
    return group;
}

/* The group to send now. If it is empty, `wake` is when to look again. */
static struct group choose(const struct fc_batch *batch, fc_time now, fc_time *wake)
{
    const struct fc_engine *engine = batch->engine;
    const struct fc_batching *rules = &engine->batching;
    struct group all = {.oldest = FC_NEVER}, preferred = {0};
    bool can_grow = true;
    *wake = FC_NEVER;
    for (struct fc_link *link = batch->waiting.first; link && can_grow; link = link->next) {
        if (FC_SEQUENCE(link)->eligible > now) {
            *wake = FC_SEQUENCE(link)->eligible;
            break;
        }
        struct group larger = joined(engine, all, FC_SEQUENCE(link));
        if (larger.units <= engine->kv.capacity)
            all = larger;
        can_grow = larger.units <= engine->kv.capacity && all.count < engine->max_num_seqs;
        if (rules->preferred && rules->preferred[all.count])
            preferred = all;
    }
    fc_time deadline =
        all.count && rules->max_queue_delay != FC_NEVER ? all.oldest + rules->max_queue_delay : FC_NEVER;
    *wake = FC_MIN(*wake, deadline);
    if (rules->max_queue_delay && deadline <= now)
        return all;
    return preferred.count || (can_grow && rules->max_queue_delay) ? preferred : all;
}

static void admit(struct fc_batch *batch, struct group group, fc_time now)
{
    const struct fc_engine *engine = batch->engine;
    struct fc_whole_batch *whole = &batch->whole;
    *whole = (struct fc_whole_batch){.rows = group.count, .longest_input = group.longest_input};
    batch->kv_used = group.units;
    for (int i = 0; i < group.count; i++) {
        struct fc_sequence *member = FC_SEQUENCE(batch->waiting.first);
        int32_t length = engine->batching.padding ? group.longest_input : member->input;
        double mean_keys = (length + 1) / 2.0;
        fc_list_remove(&batch->waiting, &member->link);
        fc_count_waiting(batch, member, -1, now);
        fc_list_append(&batch->prefilling, &member->link);
        member->scheduled = now;
        member->computed = member->input;
        whole->tokens += length;
        whole->pairs += length * mean_keys;
        if (engine->kv.window_tokens != FC_NO_WINDOW)
            whole->window_pairs += length * FC_MIN(mean_keys, (double)engine->kv.window_tokens);
    }
    whole->tokens_left = whole->tokens;
}

/* Prompts beyond the token budget take several passes, and all get their first token from the last. */
static void plan_pass(struct fc_batch *batch)
{
    const struct fc_engine *engine = batch->engine;
    struct fc_whole_batch *whole = &batch->whole;
    int tokens = (int)FC_MIN(whole->tokens_left, engine->max_num_batched_tokens);
    double share = (double)tokens / (double)whole->tokens;
    struct fc_step_shape shape = {.tokens = tokens,
                                  .sequences = (int)fc_ceil_div((int64_t)whole->rows * tokens, whole->tokens),
                                  .longest_chunk = FC_MIN(tokens, whole->longest_input),
                                  .pairs = share * whole->pairs,
                                  .window_pairs = share * whole->window_pairs};
    whole->tokens_left -= tokens;
    batch->first_step = engine->cost.prefill(engine->cost.model, &shape);
    batch->step_growth = 0;
    batch->steps = 1;
}

/* With padding, every row is as long as the longest, and is computed until the batch ends. */
static void plan_decoding(struct fc_batch *batch)
{
    const struct fc_engine *engine = batch->engine;
    bool padding = engine->batching.padding;
    int32_t window = engine->kv.window_tokens;
    int limit = batch->longest_leap, rows = padding ? batch->whole.rows : batch->sequences;
    int64_t context = 0, window_context = 0, within_window = 0;
    FC_EACH_LINK (link, &batch->prefilling) {
        const struct fc_sequence *member = FC_SEQUENCE(link);
        int32_t computed = (padding ? batch->whole.longest_input : member->input) + member->generated - 1;
        int copies = !padding ? 1 : link == batch->prefilling.first ? rows : 0;
        limit = FC_MIN(limit, member->output - member->generated);
        context += (int64_t)copies * computed;
        if (window == FC_NO_WINDOW)
            continue;
        window_context += (int64_t)copies * FC_MIN(computed, window);
        if (computed < window) {
            within_window += copies;
            limit = FC_MIN(limit, window - computed);
        }
    }
    fc_stretch_price(batch, rows, context, window_context, within_window);
    batch->steps = batch->first_step > FC_LEAPABLE_STEP ? 1 : limit;
}

void fc_whole_begin(struct fc_batch *batch, fc_time now)
{
    batch->start = now;
    if (!batch->prefilling.first) {
        fc_time wake;
        struct group group = choose(batch, now, &wake);
        admit(batch, group, now);
        if (!group.count) {
            fc_stretch_pause(batch, wake);
            return;
        }
    }
    batch->sequences = 0;
    FC_EACH_LINK (link, &batch->prefilling)
        batch->sequences++;
    if (batch->whole.tokens_left)
        plan_pass(batch);
    else
        plan_decoding(batch);
    batch->end = fc_stretch_end(batch, batch->steps);
}

void fc_whole_finish(struct fc_batch *batch, const struct fc_batch_listener *listener, void *context)
{
    FC_EACH_LINK (link, &batch->prefilling) {
        struct fc_sequence *member = FC_SEQUENCE(link);
        if (batch->whole.tokens_left)
            break;
        if (!member->generated)
            listener->first_token(context, member);
        member->generated += batch->steps;
        if (member->generated == member->output) {
            fc_list_remove(&batch->prefilling, link);
            listener->finished(context, member);
        }
    }
    if (!batch->prefilling.first)
        batch->kv_used = 0;
}

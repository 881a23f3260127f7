/* Disaggregation, as vLLM does it. The prefill replica keeps a prompt's blocks, and the request's seat, until
 * a decoder that has room has pulled them. The decoder computes the last prompt token again, and emits the
 * first. */
#include "sim/engine/kv.h"

static void end_transfer(struct fc_run *run, struct fc_timer *timer)
{
    fc_end_handover(run, FC_OWNER(timer, struct fc_request, handover.timer));
}

void fc_hand_over(struct fc_run *run, struct fc_request *request)
{
    struct fc_replica *sender = request->sender = request->replica;
    const struct fc_live_deployment *from = sender->deployment;
    fc_time cold = fc_stopwatch_read(&from->cold, run->now) - request->cold_clock;
    fc_time loss = fc_stopwatch_read(&from->loss, run->now) - request->loss_clock;
    request->handover = (struct fc_handover){.holding = fc_holding_of(&request->sequence),
                                             .prefill_time = run->now - request->sequence.scheduled,
                                             .loss = loss,
                                             .loss_cause = (uint8_t)from->loss_cause,
                                             .timer.fire = end_transfer};
    fc_list_append(&sender->kv->handed_over, &request->handover.link);
    sender->kv->handed_over_count++;
    sender->node->first_response = FC_MIN(sender->node->first_response, run->now);
    /* By way of the queue, so that it is routed once every step that ends now has ended. */
    fc_deployment_receive(run, fc_live(run, from->spec->decoder), request, true);
    request->cold_clock -= cold;
    request->loss_clock -= loss;
}

fc_time fc_pull_kv(void *context, struct fc_sequence *sequence, const struct fc_path *path, fc_time now)
{
    (void)path;
    struct fc_replica *decoder = context;
    struct fc_request *request = FC_OWNER(sequence, struct fc_request, sequence);
    /* One that was preempted here is computed here. */
    if (!request->sender)
        return now;
    struct fc_live_deployment *from = request->sender->deployment;
    const struct fc_engine *engine = decoder->batch.engine;
    const struct fc_kv_layout *kv = &engine->kv;
    double tokens =
        (double)fc_kv_units(kv, sequence->input) * kv->block_size / (kv->full_units + kv->window_units);
    fc_time sent = fc_transfer_end(from->kv.link_free_at, now, tokens * engine->kv_bytes_per_token,
                                   from->spec->kv_transfer.bandwidth);
    request->handover.link_until = from->kv.link_free_at =
        fc_link_free_at(from->kv.link_free_at, sent, fc_deadline_of(from->run, request));
    fc_time end = sent + from->spec->kv_transfer.latency;
    fc_set_timer(from->run, &request->handover.timer, end);
    sequence->computed = sequence->input - 1;
    /* So that the wait which a breach is blamed on leaves out the prefill. */
    sequence->scheduled = now - request->handover.prefill_time;
    return end;
}

static struct fc_replica *part_from_sender(struct fc_run *run, struct fc_request *request)
{
    struct fc_replica *sender = request->sender;
    request->sender = NULL;
    fc_set_timer(run, &request->handover.timer, FC_NEVER);
    fc_list_remove(&sender->kv->handed_over, &request->handover.link);
    sender->kv->handed_over_count--;
    return sender;
}

void fc_end_handover(struct fc_run *run, struct fc_request *request)
{
    struct fc_replica *sender = part_from_sender(run, request);
    fc_vacate(run, sender->deployment, sender);
    fc_batch_let_go(&sender->batch, &request->sequence, request->handover.holding, run->now);
    fc_request_left(run, sender);
}

void fc_recall_handovers(struct fc_run *run, struct fc_replica *sender, struct fc_list *requests)
{
    while (sender->kv && sender->kv->handed_over.first) {
        struct fc_request *request =
            FC_OWNER(sender->kv->handed_over.first, struct fc_request, handover.link);
        part_from_sender(run, request);
        fc_deployment_withdraw(run, request);
        request->deployment = sender->deployment->index;
        request->replica = sender;
        fc_list_append(requests, &request->sequence.link);
    }
}

void fc_drop_lost_transfers(struct fc_run *run, const struct fc_live_deployment *half)
{
    struct fc_live_deployment *from = fc_live(run, fc_entry_of(half->spec));
    if (from->kv.link_free_at <= run->now)
        return;
    from->kv.link_free_at = run->now;
    for (int i = 0; i < from->replicas.end; i++) {
        const struct fc_replica *sender = from->replicas.items[i];
        if (!sender || !sender->kv)
            continue;
        FC_EACH_LINK (link, &sender->kv->handed_over)
            from->kv.link_free_at =
                FC_MAX(from->kv.link_free_at, FC_OWNER(link, struct fc_handover, link)->link_until);
    }
}

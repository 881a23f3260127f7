#include "sim/engine/kv.h"
#include "sim/engine/late_turns.h"
#include "sim/engine/sharing.h"

#include "sim/output/metrics/rejections.h"

static inline void count_in_flight(struct fc_run *run, struct fc_live_deployment *deployment, int change)
{
    deployment->in_flight_ns = fc_in_flight_ns(deployment, run->now);
    deployment->in_flight_since = run->now;
    deployment->in_flight += change;
    if (deployment->in_flight > deployment->autoscaler.load_high ||
        deployment->in_flight < deployment->autoscaler.load_low)
        fc_wake_autoscaler(run, deployment);
}

void fc_sum_queue(struct fc_run *run, struct fc_live_deployment *deployment)
{
    *deployment->queued_ns += (fc_wide)deployment->queued * (run->now - deployment->queued_since);
    deployment->queued_since = run->now;
}

/* The queue is served once every step that ends at this instant has ended. */
static inline void dispatch_later(struct fc_run *run, struct fc_live_deployment *deployment)
{
    if (FC_RARELY(deployment->queued) && deployment->candidates.count && !deployment->dispatches_now) {
        deployment->dispatches_now = true;
        fc_list_append(&run->to_dispatch, &deployment->dispatch_link);
    }
}

static inline int64_t rank_of(const struct fc_run *run, const struct fc_replica *replica)
{
    const struct fc_router *router = &replica->deployment->spec->router;
    if (FC_RARELY(replica->state != FC_SERVING || replica->outstanding >= replica->max_concurrency))
        return FC_ABSENT;
    if (FC_USUALLY(!router->type->rank))
        return replica->outstanding;
    struct fc_replica_load load = {.outstanding = replica->outstanding};
    if (router->type->ranks_by_kv) {
        const struct fc_batch *batch = &replica->batch;
        const struct fc_kv_layout *kv = &batch->engine->kv;
        double awaited = (double)batch->waiting_tokens * (kv->full_units + kv->window_units) / kv->block_size;
        load.kv_share = ((double)fc_batch_kv_used(batch, run->now) + awaited) / (double)kv->capacity;
    }
    return router->type->rank(router, load);
}

void fc_rank_replica(struct fc_run *run, struct fc_replica *replica)
{
    fc_candidates_set(&replica->deployment->candidates, replica->index, rank_of(run, replica));
    dispatch_later(run, replica->deployment);
}

struct fc_replica *fc_best_ranked(struct fc_run *run, struct fc_live_deployment *deployment)
{
    struct fc_tournament *ranks = &deployment->candidates.ranks;
    for (;;) {
        struct fc_replica *best = deployment->replicas.items[fc_tournament_winner(ranks)];
        if (FC_USUALLY(!best->ranked_by_kv))
            return best;
        /* KV use only grows during a leap, so a stale rank is too low, and a winner that is fresh is right.
         */
        int64_t fresh = rank_of(run, best);
        if (fresh == fc_tournament_least(ranks))
            return best;
        fc_tournament_set(ranks, best->index, fresh);
    }
}

static inline void assign(struct fc_run *run, struct fc_live_deployment *deployment,
                          struct fc_request *request)
{
    const struct fc_router_type *router = deployment->spec->router.type;
    struct fc_replica *replica = FC_RARELY(router->pick)
                                     ? deployment->replicas.items[router->pick(&deployment->candidates)]
                                 : FC_RARELY(router->follows_prefixes) && deployment->kv.has_prefixes
                                     ? fc_pick_by_prefix(run, deployment, &request->sequence)
                                     : fc_best_ranked(run, deployment);
    request->replica = replica;
    replica->outstanding++;
    if (FC_RARELY(replica->counters))
        request->assigned = run->now;
    if (FC_RARELY(replica->idle_expired))
        fc_clear_idle_expiry(replica);
    if (fc_adapters_of(replica))
        fc_lora_add(fc_adapters_of(replica), &request->sequence, run->now);
    else
        fc_batch_add(&replica->batch, &request->sequence, run->now);
    fc_batch_changed(run, replica);
    fc_candidates_set(&deployment->candidates, replica->index, rank_of(run, replica));
}

static void dequeue(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_request *request)
{
    fc_sum_queue(run, deployment);
    deployment->queued--;
    fc_list_remove(&deployment->queues[request->sequence.priority], &request->sequence.link);
}

static void enqueue(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_request *request,
                    bool again)
{
    struct fc_list *queue = &deployment->queues[request->sequence.priority];
    struct fc_link *successor = again ? queue->first : NULL;
    while (successor && FC_REQUEST(successor)->sequence.serial < request->sequence.serial)
        successor = successor->next;
    fc_sum_queue(run, deployment);
    deployment->queued++;
    fc_list_insert(queue, &request->sequence.link, successor);
    dispatch_later(run, deployment);
    if (deployment->swaps)
        fc_consider_swap(run, deployment);
}

/* The newest of the least urgent, which may be the one that has just come. */
static void shed_one(struct fc_run *run, struct fc_live_deployment *deployment)
{
    int level = run->scenario->workload_count - 1;
    while (!deployment->queues[level].last)
        level--;
    struct fc_request *request = FC_REQUEST(deployment->queues[level].last);
    fc_deployment_withdraw(run, request);
    fc_request_refused(run, request, FC_QUEUE_FULL);
}

/* A request that comes `again`, having lost its replica, takes its old place in the queue and is not shed. */
void fc_deployment_receive(struct fc_run *run, struct fc_live_deployment *deployment,
                           struct fc_request *request, bool again)
{
    struct fc_sequence *sequence = &request->sequence;
    request->deployment = deployment->index;
    request->replica = NULL;
    if (sequence->input + sequence->output > deployment->longest_request) {
        fc_request_refused(run, request, fc_length_limit_of(deployment->spec).reason);
        return;
    }
    sequence->scheduled = FC_NEVER;
    request->cold_clock = fc_stopwatch_read(&deployment->cold, run->now);
    request->loss_clock = fc_stopwatch_read(&deployment->loss, run->now);
    if (FC_RARELY(deployment->api)) {
        (request->turn.open ? fc_call_api_for_turn : fc_call_api)(run, deployment, request);
        return;
    }
    deployment->arrivals++;
    if (FC_RARELY(deployment->spec->scaling.work_target > 0))
        deployment->work_ns +=
            fc_work_of(deployment, deployment->resizer.size, sequence->input, sequence->output);
    count_in_flight(run, deployment, 1);

    if (deployment->candidates.count && !deployment->queued && !again) {
        assign(run, deployment, request);
        return;
    }
    enqueue(run, deployment, request, again);
    if (!again && deployment->queued > deployment->spec->max_queue) {
        fc_dispatch_queue(run, deployment);
        if (deployment->queued > deployment->spec->max_queue)
            shed_one(run, deployment);
    }
}

void fc_dispatch_queue(struct fc_run *run, struct fc_live_deployment *deployment)
{
    for (struct fc_list *queue = deployment->queues; deployment->queued && deployment->candidates.count;) {
        while (!queue->first)
            queue++;
        struct fc_request *request = FC_REQUEST(queue->first);
        dequeue(run, deployment, request);
        assign(run, deployment, request);
    }
}

void fc_vacate(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_replica *replica)
{
    count_in_flight(run, deployment, -1);
    if (replica) {
        replica->outstanding--;
        replica->node->last_active = run->now;
    }
}

void fc_request_left(struct fc_run *run, struct fc_replica *replica)
{
    fc_batch_changed(run, replica);
    fc_rank_replica(run, replica);
    if (!replica->outstanding)
        fc_replica_emptied(run, replica);
}

void fc_deployment_release(struct fc_run *run, struct fc_request *request)
{
    fc_vacate(run, &run->deployments[request->deployment], request->replica);
    if (FC_RARELY(request->sender))
        fc_end_handover(run, request);
}

void fc_deployment_withdraw(struct fc_run *run, struct fc_request *request)
{
    struct fc_replica *replica = request->replica;
    if (run->deployments[request->deployment].api) {
        fc_hang_up(run->deployments[request->deployment].api);
        return;
    }
    fc_deployment_release(run, request);
    if (!replica) {
        dequeue(run, &run->deployments[request->deployment], request);
        return;
    }
    if (fc_adapters_of(replica))
        fc_lora_remove(fc_adapters_of(replica), &request->sequence, run->now);
    else
        fc_batch_remove(&replica->batch, &request->sequence, run->now);
    fc_request_left(run, replica);
}

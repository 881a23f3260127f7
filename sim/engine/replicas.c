#include "sim/engine/kv.h"
#include "sim/engine/sharing.h"

#include <stdlib.h>

#include "models/scaling/series.h"

static int take_slot(struct fc_slots *slots, struct fc_replica *replica)
{
    int slot = slots->first_free;
    while (slot < slots->end && slots->items[slot])
        slot++;
    slots->items = fc_reserve(slots->items, &slots->capacity, (size_t)slot + 1, sizeof *slots->items);
    slots->items[slot] = replica;
    slots->first_free = slot + 1;
    slots->end = FC_MAX(slots->end, slot + 1);
    return slot;
}

static void free_slot(struct fc_slots *slots, int slot)
{
    slots->items[slot] = NULL;
    slots->first_free = FC_MIN(slots->first_free, slot);
    while (slots->end && !slots->items[slots->end - 1])
        slots->end--;
}

static void fit_tournaments(struct fc_run *run, struct fc_live_deployment *deployment)
{
    fc_candidates_resize(&deployment->candidates, deployment->replicas.end);
    fc_tournament_resize(&run->stretch_ends, run->replicas.end);
}

void fc_clear_idle_expiry(struct fc_replica *replica)
{
    replica->deployment->idle_expired -= replica->idle_expired;
    replica->idle_expired = false;
}

static void change_state(struct fc_run *run, struct fc_replica *replica, enum fc_replica_state state)
{
    fc_collect_usage(run, replica);
    fc_clear_idle_expiry(replica);
    replica->state = state;
    fc_rank_replica(run, replica);
    fc_recount_node(run, replica->node);
}

/* A new request does not cancel the timer, so that a busy replica costs the heap nothing. */
static void check_idle(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_replica *replica = FC_OWNER(timer, struct fc_replica, idle_timer);
    fc_time expiry = replica->idle_since + replica->deployment->spec->scaling.idle_timeout;
    if (replica->outstanding || replica->state != FC_SERVING)
        return;
    if (expiry > run->now) {
        fc_set_timer(run, timer, expiry);
        return;
    }
    replica->idle_expired = true;
    replica->deployment->idle_expired++;
    fc_fleet_changed(run, replica->deployment);
}

static void crash(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_replica *replica = FC_OWNER(timer, struct fc_replica, crash_timer);
    struct fc_live_node *node = replica->node;
    replica->pool->usage->amounts[FC_CRASHES]++;
    if (replica->state == FC_SERVING)
        fc_note_loss(replica->deployment, FC_CAUSE_CRASH);
    fc_kill_replica(run, replica, FC_CAUSE_CRASH);
    if (!node->doomed && !node->replicas.first)
        node->end_reason = FC_CRASHED;
}

/* What is cut off is blamed on the reclaim that began the drain, or else counts as a crash. */
static void end_grace(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_replica *replica = FC_OWNER(timer, struct fc_replica, grace_timer);
    struct fc_live_deployment *deployment = replica->deployment;
    if (!deployment->reported_grace && run->metering) {
        deployment->reported_grace = true;
        fc_notes_add(
            &run->result->notes, &run->result->arena,
            "%s: deployment %s stopped replicas that still had requests; raise grace_period, which is "
            "the pods' terminationGracePeriodSeconds",
            run->strategy->name, deployment->spec->name);
    }
    fc_kill_replica(run, replica,
                    replica->node->end_reason == FC_INTERRUPTED ? FC_CAUSE_SPOT_LOSS : FC_CAUSE_CRASH);
}

struct fc_replica *fc_add_replica(struct fc_run *run, struct fc_live_pool *pool, struct fc_live_node *node)
{
    struct fc_live_deployment *deployment = pool->deployment;
    struct fc_replica *replica = fc_alloc(1, sizeof *replica);
    *replica = (struct fc_replica){
        .batch = {.engine = &pool->spec->hardware.engine, .end = FC_NEVER},
        .deployment = deployment,
        .pool = pool,
        .node = node,
        .max_concurrency = pool->spec->max_concurrency,
        .ranked_by_kv = deployment->spec->router.type->ranks_by_kv,
        .index = take_slot(&deployment->replicas, replica),
        .slot = take_slot(&run->replicas, replica),
        .idle_timer.fire = check_idle,
        .crash_timer.fire = crash,
        .grace_timer.fire = end_grace,
        .serial = run->replicas_started++,
    };
    fit_tournaments(run, deployment);
    if (pool->group)
        fc_seat_replica(replica);
    fc_list_append(&node->replicas, &replica->node_link);
    node->end_reason = FC_SCALED_DOWN;
    node->last_change = run->now;
    node->unneeded_since = FC_NEVER;
    return replica;
}

static void start_idling(struct fc_run *run, struct fc_replica *replica)
{
    fc_time idle_timeout = replica->deployment->spec->scaling.idle_timeout;
    replica->idle_since = run->now;
    if (replica->pool->group && replica->pool->group->someone_waits)
        fc_tend_group(run, replica->pool->group);
    if (idle_timeout >= 0 && !replica->idle_timer.place)
        fc_set_timer(run, &replica->idle_timer, run->now + idle_timeout);
}

void fc_replica_ready(struct fc_run *run, struct fc_replica *replica)
{
    struct fc_live_pool *pool = replica->pool;
    bool relieving = replica->relieving;
    replica->relieving = false;
    replica->phase = FC_PHASES;
    replica->ready_at = run->now;
    replica->serial = run->replicas_started++;
    const struct fc_exports *exports = replica->deployment->spec->scaling.exports;
    if (exports)
        replica->counters = fc_alloc(FC_OWN_COUNTERS + (size_t)exports->width, sizeof *replica->counters);
    replica->node->first_ready = FC_MIN(replica->node->first_ready, run->now);
    if (!replica->node->last_active)
        replica->node->last_active = run->now;
    replica->deployment->unreplaced -= replica->deployment->unreplaced > 0;
    fc_batch_init(&replica->batch, replica->batch.engine, run->options->stepwise);
    fc_open_replica_kv(replica);
    replica->bursts = pool->spec->burst.baseline > 0;
    replica->credit = fc_credit_open(&pool->spec->burst, run->now);
    replica->debt_paid = 0;
    change_state(run, replica, FC_SERVING);
    if (pool->spec->crash_rate > 0)
        fc_set_timer(run, &replica->crash_timer,
                     run->now + fc_random_wait(&pool->crashes, (double)FC_SECOND / pool->spec->crash_rate));
    start_idling(run, replica);
    if (relieving)
        fc_relieve(run, replica);
}

static void end_sleep(struct fc_run *run, struct fc_timer *timer)
{
    fc_remove_replica(run, FC_OWNER(timer, struct fc_replica, phase_timer));
}

static void retire(struct fc_run *run, struct fc_replica *replica)
{
    fc_time sleep_for = replica->pool->spec->cold_start.sleep_for;
    if (!sleep_for || replica->node->doomed) {
        fc_remove_replica(run, replica);
        return;
    }
    change_state(run, replica, FC_SLEEPING);
    fc_stop_batch(run, replica);
    fc_set_timer(run, &replica->crash_timer, FC_NEVER);
    fc_set_timer(run, &replica->grace_timer, FC_NEVER);
    replica->phase_timer.fire = end_sleep;
    fc_set_timer(run, &replica->phase_timer, run->now + sleep_for);
}

void fc_replica_emptied(struct fc_run *run, struct fc_replica *replica)
{
    if (replica->state == FC_DRAINING)
        retire(run, replica);
    else
        start_idling(run, replica);
}

static void begin_drain(struct fc_run *run, struct fc_replica *replica)
{
    fc_time grace = replica->deployment->spec->grace_period;
    if (grace != FC_NEVER && !replica->grace_timer.place)
        fc_set_timer(run, &replica->grace_timer, run->now + grace);
    change_state(run, replica, FC_DRAINING);
}

void fc_drain_replica(struct fc_run *run, struct fc_replica *replica)
{
    if (run->model && replica->state == FC_SERVING)
        run->model->drain(replica);
    if (replica->state == FC_STARTING || replica->state == FC_SLEEPING)
        fc_remove_replica(run, replica);
    else if (replica->outstanding)
        begin_drain(run, replica);
    else
        retire(run, replica);
}

void fc_kill_replica(struct fc_run *run, struct fc_replica *replica, enum fc_cause cause)
{
    struct fc_list requests = {0};
    if (run->model)
        run->model->kill(replica, cause);
    fc_recall_handovers(run, replica, &requests);
    fc_batch_evacuate(&replica->batch, &requests);
    if (fc_adapters_of(replica))
        fc_lora_evacuate(fc_adapters_of(replica), &requests);
    FC_EACH_LINK (link, &requests)
        fc_deployment_release(run, FC_REQUEST(link));
    fc_drop_lost_transfers(run, replica->deployment);
    fc_remove_replica(run, replica);
    FC_EACH_LINK (link, &requests)
        fc_request_interrupted(run, FC_REQUEST(link), cause);
}

void fc_remove_replica(struct fc_run *run, struct fc_replica *replica)
{
    struct fc_live_node *node = replica->node;
    fc_collect_usage(run, replica);
    fc_clear_idle_expiry(replica);
    fc_stop_batch(run, replica);
    fc_candidates_set(&replica->deployment->candidates, replica->index, FC_ABSENT);
    fc_set_timer(run, &replica->idle_timer, FC_NEVER);
    fc_set_timer(run, &replica->crash_timer, FC_NEVER);
    fc_set_timer(run, &replica->phase_timer, FC_NEVER);
    fc_set_timer(run, &replica->grace_timer, FC_NEVER);
    node->last_change = run->now;
    free_slot(&replica->deployment->replicas, replica->index);
    free_slot(&run->replicas, replica->slot);
    fit_tournaments(run, replica->deployment);
    fc_list_remove(&node->replicas, &replica->node_link);
    if (replica->load)
        fc_share_bandwidth(run, node);
    free(replica);
    fc_recount_node(run, node);
}

#include "sim/engine/kv.h"
#include "sim/engine/warming.h"

#include <stdlib.h>

static inline void store_in_tiers(const struct fc_request *request)
{
    struct fc_replica_kv *kv = request->replica->kv;
    if (FC_RARELY(kv) && kv->tiers.tiers)
        fc_tiers_store(&kv->tiers, &request->sequence);
}

static void first_token(void *run, struct fc_sequence *sequence)
{
    struct fc_request *request = FC_OWNER(sequence, struct fc_request, sequence);
    store_in_tiers(request);
    if (FC_RARELY(request->replica->counters))
        fc_export_first_token(run, request);
    fc_request_first_token(run, request);
}

static void prefilled(void *run, struct fc_sequence *sequence)
{
    struct fc_request *request = FC_OWNER(sequence, struct fc_request, sequence);
    store_in_tiers(request);
    fc_hand_over(run, request);
}

static void finished(void *context, struct fc_sequence *sequence)
{
    struct fc_run *run = context;
    struct fc_request *request = FC_OWNER(sequence, struct fc_request, sequence);
    struct fc_live_node *node = request->replica->node;
    node->first_response = FC_MIN(node->first_response, run->now);
    if (fc_adapters_of(request->replica))
        fc_lora_release(fc_adapters_of(request->replica), sequence);
    if (FC_RARELY(request->replica->counters))
        fc_export_finish(run, request);
    fc_deployment_release(run, request);
    fc_request_completes(run, request);
}

static inline void begin_later(struct fc_run *run, struct fc_replica *replica)
{
    if (replica->begins_now)
        return;
    /* Replicas take their turns on a shared link by slot, and not by the order of the instant's events, which
     * leaping changes. */
    struct fc_link *successor = NULL;
    for (struct fc_link *link = run->to_begin.last;
         run->shares_links && link && FC_OWNER(link, struct fc_replica, begin_link)->slot > replica->slot;
         link = link->previous)
        successor = link;
    replica->begins_now = true;
    fc_list_insert(&run->to_begin, &replica->begin_link, successor);
}

/* It moves the end of no other replica's stretch. */
static inline void begin_batch(struct fc_run *run, struct fc_replica *replica)
{
    if (FC_RARELY(replica->bursts))
        fc_begin_on_credit(run, replica);
    else
        fc_batch_begin(&replica->batch, run->now);
    if (FC_RARELY(replica->ranked_by_kv))
        fc_rank_replica(run, replica);
}

static inline bool is_alone_in_instant(const struct fc_run *run, fc_entrant next_stretch)
{
    return !run->to_dispatch.first && !run->to_begin.first && fc_timers_next(&run->timers) != run->now &&
           fc_tournament_least(&run->arrivals) != run->now && fc_entrant_key(next_stretch) != run->now;
}

bool fc_end_stretch(struct fc_run *run, struct fc_replica *replica)
{
    static const struct fc_batch_listener listener = {first_token, finished, prefilled};
    int outstanding = replica->outstanding;
    fc_batch_finish(&replica->batch, &listener, run);
    if (fc_adapters_of(replica))
        fc_lora_fill_slots(fc_adapters_of(replica), run->now);
    if (replica->outstanding != outstanding || replica->ranked_by_kv)
        fc_rank_replica(run, replica);
    /* The usual case needs no waiting for the instant's other events, which saves a pass over the tournament.
     */
    fc_entrant next = fc_tournament_best_other(&run->stretch_ends, replica->slot);
    if (FC_USUALLY(replica->outstanding && is_alone_in_instant(run, next))) {
        begin_batch(run, replica);
        fc_tournament_set_behind(&run->stretch_ends, replica->slot, replica->batch.end, next);
        fc_warm_successors(run, replica->slot);
        return !run->to_dispatch.first && !run->to_begin.first;
    }
    fc_tournament_set(&run->stretch_ends, replica->slot, FC_NEVER);
    begin_later(run, replica);
    if (outstanding && !replica->outstanding)
        fc_replica_emptied(run, replica);
    return false;
}

void fc_begin_stretches(struct fc_run *run)
{
    FC_EACH_LINK (link, &run->to_begin) {
        struct fc_replica *replica = FC_OWNER(link, struct fc_replica, begin_link);
        replica->begins_now = false;
        begin_batch(run, replica);
        fc_tournament_set(&run->stretch_ends, replica->slot, replica->batch.end);
    }
    run->to_begin = (struct fc_list){0};
}

void fc_batch_changed(struct fc_run *run, struct fc_replica *replica)
{
    if (replica->batch.end == FC_NEVER)
        begin_later(run, replica);
    else if (replica->batch.end != fc_tournament_key(&run->stretch_ends, replica->slot))
        fc_tournament_set(&run->stretch_ends, replica->slot, replica->batch.end);
}

void fc_stop_batch(struct fc_run *run, struct fc_replica *replica)
{
    if (replica->bursts) {
        fc_charge_debt(run, replica);
        fc_set_timer(run, &replica->rest_timer, FC_NEVER);
        replica->bursts = false;
    }
    if (replica->begins_now)
        fc_list_remove(&run->to_begin, &replica->begin_link);
    replica->begins_now = false;
    fc_tournament_set(&run->stretch_ends, replica->slot, FC_NEVER);
    fc_batch_free(&replica->batch);
    fc_free_replica_kv(replica);
    free(replica->counters);
    replica->counters = NULL;
    replica->batch = (struct fc_batch){.engine = replica->batch.engine, .end = FC_NEVER};
    replica->collected = (struct fc_batch_usage){0};
}

/* What the engine's files call for prefix caches, KV tiers and disaggregation. */
#pragma once

#include "sim/engine/engine.h"

/* kv_reuse.c */
void fc_open_deployment_kv(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_free_deployment_kv(struct fc_live_deployment *deployment);
/* Call after fc_batch_init: the replica's caches start empty. */
void fc_open_replica_kv(struct fc_replica *replica);
void fc_free_replica_kv(struct fc_replica *replica);
/* There must be a candidate. */
struct fc_replica *fc_pick_by_prefix(struct fc_run *run, struct fc_live_deployment *deployment,
                                     const struct fc_sequence *sequence);

static inline struct fc_lora_slots *fc_adapters_of(const struct fc_replica *replica)
{
    return FC_RARELY(replica->kv) ? replica->kv->adapters : NULL;
}

/* handover.c */
void fc_hand_over(struct fc_run *run, struct fc_request *request);
/* A decoder's fc_reuse.fetch; the context is the replica. */
fc_time fc_pull_kv(void *context, struct fc_sequence *sequence, const struct fc_path *path, fc_time now);
/* Frees the sender, which may then go. */
void fc_end_handover(struct fc_run *run, struct fc_request *request);
/* For a sender that is lost: takes its requests back from their decoders, and appends them to `requests`. */
void fc_recall_handovers(struct fc_run *run, struct fc_replica *sender, struct fc_list *requests);
/* After a replica is lost: the link is free once the transfers that are left have ended. */
void fc_drop_lost_transfers(struct fc_run *run, const struct fc_live_deployment *half);

static inline struct fc_live_deployment *fc_live(const struct fc_run *run, const struct fc_deployment *spec)
{
    return &run->deployments[spec - run->strategy->deployments];
}

/* A replica's gauges, as its engine would export them. */
static inline int fc_running_on(const struct fc_replica *replica)
{
    return replica->outstanding - replica->batch.waiting_count -
           (replica->kv ? replica->kv->handed_over_count : 0);
}

static inline double fc_kv_usage_of(const struct fc_replica *replica, fc_time now)
{
    return (double)fc_batch_kv_used(&replica->batch, now) / (double)replica->batch.engine->kv.capacity;
}

/* What the engine's files call in one another. */
#pragma once

#include "sim/engine/state.h"

/* clients.c: a request's life as its client sees it. */
void fc_open_workload(struct fc_run *run, struct fc_live_workload *workload, struct fc_seed seed);
void fc_request_arrives(struct fc_run *run, struct fc_live_workload *workload);
void fc_request_first_token(struct fc_run *run, struct fc_request *request);
void fc_request_completes(struct fc_run *run, struct fc_request *request);
/* The request has left its deployment. */
void fc_request_refused(struct fc_run *run, struct fc_request *request, enum fc_rejection why);
void fc_request_interrupted(struct fc_run *run, struct fc_request *request, enum fc_cause cause);

/* splitting.c: which deployment a request goes to. */
struct fc_live_deployment *fc_choose_deployment(struct fc_run *run, const struct fc_request *request);

/* dispatch.c: a deployment's queue and router. */
void fc_deployment_receive(struct fc_run *run, struct fc_live_deployment *deployment,
                           struct fc_request *request, bool again);
/* For a request that has no first token; fc_deployment_release alone is for one that no batch holds. */
void fc_deployment_withdraw(struct fc_run *run, struct fc_request *request);
void fc_deployment_release(struct fc_run *run, struct fc_request *request);
/* The two halves of a request's leaving: its counts, and once its batch has let go, what follows. The second
 * may free the replica. */
void fc_vacate(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_replica *replica);
void fc_request_left(struct fc_run *run, struct fc_replica *replica);
void fc_dispatch_queue(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_rank_replica(struct fc_run *run, struct fc_replica *replica);
/* There must be a candidate. */
struct fc_replica *fc_best_ranked(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_sum_queue(struct fc_run *run, struct fc_live_deployment *deployment);

/* steps.c: drives the replicas' batches. */
/* True when that was the last event of the instant, and the next stretch has begun. */
bool fc_end_stretch(struct fc_run *run, struct fc_replica *replica);
void fc_begin_stretches(struct fc_run *run);
void fc_batch_changed(struct fc_run *run, struct fc_replica *replica);
void fc_stop_batch(struct fc_run *run, struct fc_replica *replica);

/* replicas.c: a replica's life. */
struct fc_replica *fc_add_replica(struct fc_run *run, struct fc_live_pool *pool, struct fc_live_node *node);
void fc_replica_ready(struct fc_run *run, struct fc_replica *replica);
/* Each of these three may free the replica. */
void fc_replica_emptied(struct fc_run *run, struct fc_replica *replica);
void fc_drain_replica(struct fc_run *run, struct fc_replica *replica);
void fc_kill_replica(struct fc_run *run, struct fc_replica *replica, enum fc_cause cause);
void fc_remove_replica(struct fc_run *run, struct fc_replica *replica);
void fc_clear_idle_expiry(struct fc_replica *replica);

/* startup.c: cold-start phases. */
void fc_start_node(struct fc_run *run, struct fc_live_node *node);
void fc_start_replica(struct fc_run *run, struct fc_replica *replica);
void fc_wake_replica(struct fc_run *run, struct fc_replica *replica);
/* An empty node that is up and lacks the weights fetches them while it waits. */
void fc_stock_spare(struct fc_run *run, struct fc_live_node *node);
/* Call whenever a load on the node begins or ends. */
void fc_share_bandwidth(struct fc_run *run, struct fc_live_node *node);

/* nodes.c: renting and releasing. */
void fc_open_pool(struct fc_run *run, struct fc_live_pool *pool, struct fc_seed seed);
/* NULL when the pool cannot supply one now. */
struct fc_live_node *fc_rent_node(struct fc_run *run, struct fc_live_pool *pool);
void fc_release_node(struct fc_run *run, struct fc_live_node *node);
/* It takes no more replicas, and goes once it is empty. */
void fc_doom_node(struct fc_run *run, struct fc_live_node *node);
void fc_launch_failed(struct fc_run *run, struct fc_live_pool *pool);
/* Releases empty nodes and fills the warm pool. True when it released any. */
bool fc_tend_nodes(struct fc_run *run, struct fc_live_pool *pool);

/* replica_set.c: Kubernetes' choices within a pool. */
/* NULL when no node has room. */
struct fc_live_node *fc_schedule_pod(const struct fc_live_pool *pool);
void fc_delete_pods(struct fc_run *run, struct fc_live_pool *pool, int count);

/* consolidation.c: call after any change in a pool that holds its nodes. */
void fc_schedule_scan(struct fc_run *run, struct fc_live_pool *pool);

/* exports.c: the series of single replicas, for a policy that reads them. */
void fc_export_first_token(struct fc_run *run, const struct fc_request *request);
void fc_export_finish(struct fc_run *run, const struct fc_request *request);
const struct fc_replica_sample *fc_sample_replicas(struct fc_run *run, struct fc_live_deployment *deployment);

/* zones.c: where nodes can be had. */
void fc_open_zones(struct fc_run *run, struct fc_live_pool *pool, struct fc_seed seed);
/* NULL when none has room for a replica's nodes. */
struct fc_live_zone *fc_choose_zone(const struct fc_live_pool *pool);
void fc_enter_zone(struct fc_run *run, struct fc_live_node *node);
/* For a node that is released, or gets notice. */
void fc_leave_zone(struct fc_run *run, struct fc_live_node *node);

/* preemption.c: notices and kills. */
void fc_start_spot_life(struct fc_run *run, struct fc_live_node *node);
/* Gives notice to as many nodes as the zone can no longer hold. */
void fc_reclaim_excess(struct fc_run *run, struct fc_live_zone *zone);

/* burst.c: credits and throttling. */
void fc_begin_on_credit(struct fc_run *run, struct fc_replica *replica);
void fc_update_credit(struct fc_run *run, struct fc_replica *replica);
/* When the replica stops, or the burn-in or the meter does. */
void fc_charge_debt(struct fc_run *run, struct fc_replica *replica);

/* api.c: a deployment that is someone else's service. */
void fc_open_api(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_seed seed);
void fc_call_api(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_request *request);
void fc_free_api(struct fc_live_api *api);
void fc_bill_api(struct fc_live_deployment *deployment, int workload, int64_t input_tokens,
                 struct fc_api_charge charge);
void fc_hang_up(struct fc_live_api *api);
void fc_describe_api(struct fc_run *run, struct fc_live_api *api, const struct fc_request *request,
                     struct fc_arm *arm);

/* jobs.c: steers a batch's or a training run's workers, in place of an autoscaler. */
void fc_open_job(struct fc_run *run, struct fc_live_deployment *deployment);
/* Call before a bin closes. */
void fc_collect_job_usage(struct fc_run *run, struct fc_live_job *job);

/* capacity.c: makes the fleet match what is wanted. */
void fc_reconcile(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_relieve(struct fc_run *run, struct fc_replica *successor);
void fc_note_loss(struct fc_live_deployment *deployment, enum fc_cause cause);

/* resize.c: vertical scaling. */
void fc_open_resizer(struct fc_run *run, struct fc_live_deployment *deployment);
/* The size that will be wanted then, if the load calls for what it does now. */
int fc_size_at(const struct fc_live_deployment *deployment, fc_time at);

/* autoscale.c: runs the scaling policy. */
void fc_open_autoscaler(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_wake_autoscaler(struct fc_run *run, struct fc_live_deployment *deployment);
void fc_fleet_changed(struct fc_run *run, struct fc_live_deployment *deployment);
/* On a replica of that size; without `resize`, 0 is the first pool. */
uint64_t fc_work_of(const struct fc_live_deployment *deployment, int size, int32_t input, int32_t output);

/* counts.c: what nodes add to their pools. */
/* Call after any change to the node or to the state or phase of a replica on it. */
void fc_recount_node(struct fc_run *run, struct fc_live_node *node);
void fc_uncount_node(struct fc_run *run, struct fc_live_node *node);
void fc_sum_levels(struct fc_run *run, struct fc_live_pool *pool);
/* For commitments: a change in the nodes on the meter, or time that rounding adds. */
void fc_log_nodes(struct fc_run *run, const struct fc_live_pool *pool, int nodes, fc_time rounding);

/* accounting.c: usage, leases and bins. */
void fc_close_lease(struct fc_run *run, struct fc_live_node *node);
/* Call before a replica changes state. */
void fc_collect_usage(struct fc_run *run, struct fc_replica *replica);
void fc_close_bin(struct fc_run *run);
void fc_report_run(struct fc_run *run);

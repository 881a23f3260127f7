#include "sim/engine/sharing.h"

#include "models/serving/request_estimate.h"

/* As if the replica's other requests were like this one. */
static void predict(const struct fc_replica *replica, const struct fc_sequence *request,
                    const struct fc_sla *sla, struct fc_arm *arm)
{
    const struct fc_engine *engine = replica->batch.engine;
    int concurrency = replica->outstanding + 1;
    double ttft =
        (double)engine->front_end +
        fc_estimate_prefill(engine, replica->batch.decoding, replica->batch.waiting_tokens + request->input);
    double stay = concurrency * fc_estimate_work(engine, concurrency, request->input, request->output);
    double tpot = request->output > 1 ? FC_MAX(stay - ttft, 0) / (request->output - 1) : 0;
    bool has_blocks =
        concurrency * fc_kv_units(&engine->kv, request->input + request->output / 2) <= engine->kv.capacity;
    arm->expected_latency = FC_MAX(stay, ttft);
    arm->within_sla = has_blocks && concurrency <= engine->max_num_seqs && ttft <= (double)sla->ttft &&
                      tpot <= (double)sla->tpot && arm->expected_latency <= (double)sla->e2e;
}

static bool fits(const struct fc_live_deployment *deployment, const struct fc_request *request)
{
    return request->sequence.input + request->sequence.output <= deployment->longest_request;
}

/* Where prices move, the pool's is their mean over the run. */
static double price_in(const struct fc_live_zone *zone, const struct fc_pool *pool)
{
    double above_mean = zone->market.zone->prices.count ? zone->market.price - pool->price : 0;
    return pool->replica_price + above_mean * pool->nodes_per_replica / pool->replicas_per_node;
}

static double price_of(const struct fc_replica *replica)
{
    return price_in(replica->node->zone, replica->pool->spec);
}

/* In the pool that it would try first. */
static double price_to_start(const struct fc_live_deployment *deployment)
{
    const struct fc_live_pool *pool = &deployment->pools[deployment->resizer.size];
    double least = INFINITY;
    for (int i = 0; i < pool->spec->spot.zone_count; i++)
        least = fmin(least, price_in(&pool->zones[i], pool->spec));
    return least;
}

static bool is_at_zero(const struct fc_live_deployment *deployment)
{
    return !deployment->wanted && !fc_deployment_count(deployment, FC_REPLICAS_READY);
}

/* It has no replica, and one request would get it one. */
static bool is_dormant(const struct fc_live_deployment *deployment)
{
    if (is_at_zero(deployment))
        return deployment->spec->scaling.waking == FC_WAKES_ON_A_REQUEST;
    return deployment->swaps && !fc_deployment_count(deployment, FC_REPLICAS_READY) &&
           !fc_deployment_count(deployment, FC_REPLICAS_STARTING) && fc_could_swap_in(deployment);
}

static void describe(struct fc_run *run, struct fc_live_deployment *deployment,
                     const struct fc_request *request, struct fc_arm *arm)
{
    const struct fc_deployment *spec = deployment->spec;
    if (deployment->api) {
        arm->can_serve = fits(deployment, request);
        fc_describe_api(run, deployment->api, request, arm);
        return;
    }
    bool at_zero = is_at_zero(deployment);
    arm->can_serve = fits(deployment, request) && !(at_zero && spec->scaling.waking == FC_NEVER_WAKES);
    arm->queued = deployment->queued;
    arm->has_seat = deployment->candidates.count && !deployment->queued;
    arm->has_queue_room = !at_zero && spec->max_queue != INT64_MAX && deployment->queued < spec->max_queue;
    arm->dormant = !deployment->in_flight && spec->max_queue > 0 && is_dormant(deployment);
    arm->price = arm->dormant ? price_to_start(deployment) : INFINITY;
    arm->within_sla = false;
    if (!arm->can_serve || !arm->has_seat)
        return;
    const struct fc_replica *replica = fc_best_ranked(run, deployment);
    arm->outstanding = replica->outstanding;
    arm->price = price_of(replica);
    if (run->strategy->splitter->predicts)
        predict(replica, &request->sequence, &run->workloads[request->workload].spec->sla, arm);
}

struct fc_live_deployment *fc_choose_deployment(struct fc_run *run, const struct fc_request *request)
{
    const struct fc_splitter_type *splitter = run->strategy->splitter;
    struct fc_live_workload *workload = &run->workloads[request->workload];
    bool has_choice = splitter->weighted;
    for (int i = 0; !splitter->weighted && i < workload->arm_count; i++) {
        describe(run, workload->deployments[i], request, &workload->arms[i]);
        has_choice |= workload->arms[i].can_serve;
    }
    if (has_choice)
        return workload->deployments[splitter->pick(workload->arms, workload->arm_count, &workload->splits)];

    /* All are switched off or too small: it waits at the first that it fits, in case that comes back. */
    int first = 0;
    while (first + 1 < workload->arm_count && !fits(workload->deployments[first], request))
        first++;
    return workload->deployments[first];
}

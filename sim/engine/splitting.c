#include "sim/engine/kv.h"
#include "sim/engine/sharing.h"

#include "models/serving/request_estimate.h"

static double time_to_prefill(const struct fc_replica *replica, const struct fc_sequence *request)
{
    const struct fc_batch *batch = &replica->batch;
    return (double)batch->engine->front_end +
           fc_estimate_prefill(batch->engine, batch->decoding, batch->waiting_tokens + request->input);
}

static bool would_run_at_once(const struct fc_replica *replica, int32_t tokens)
{
    const struct fc_engine *engine = replica->batch.engine;
    int concurrency = replica->outstanding + 1;
    return concurrency <= engine->max_num_seqs &&
           concurrency * fc_kv_units(&engine->kv, tokens) <= engine->kv.capacity;
}

static bool is_within(const struct fc_sla *sla, double ttft, double tpot, double e2e)
{
    return ttft <= (double)sla->ttft && tpot <= (double)sla->tpot && e2e <= (double)sla->e2e;
}

/* As if the replica's other requests were like this one. */
static void predict(const struct fc_replica *replica, const struct fc_sequence *request,
                    const struct fc_sla *sla, struct fc_arm *arm)
{
    int concurrency = replica->outstanding + 1;
    double ttft = time_to_prefill(replica, request);
    double stay =
        concurrency * fc_estimate_work(replica->batch.engine, concurrency, request->input, request->output);
    double tpot = request->output > 1 ? FC_MAX(stay - ttft, 0) / (request->output - 1) : 0;
    arm->expected_latency = FC_MAX(stay, ttft);
    arm->within_sla = would_run_at_once(replica, request->input + request->output / 2) &&
                      is_within(sla, ttft, tpot, arm->expected_latency);
}

/* The decoder emits every token, the first too. */
static void predict_pair(const struct fc_replica *prefiller, const struct fc_replica *decoder,
                         const struct fc_sequence *request, const struct fc_sla *sla, struct fc_arm *arm)
{
    const struct fc_engine *engine = decoder->batch.engine;
    const struct fc_kv_transfer *link = &prefiller->deployment->spec->kv_transfer;
    int concurrency = decoder->outstanding + 1;
    double step = concurrency *
                  fc_estimate_decode_work(engine, concurrency, request->input, request->output + 1) /
                  request->output;
    fc_time transfer = fc_transfer_end(0, 0, request->input * engine->kv_bytes_per_token, link->bandwidth);
    double ttft =
        time_to_prefill(prefiller, request) + (double)(engine->front_end + transfer + link->latency) + step;
    arm->expected_latency = ttft + step * (request->output - 1);
    arm->within_sla = would_run_at_once(prefiller, request->input) &&
                      would_run_at_once(decoder, request->input + request->output / 2) &&
                      is_within(sla, ttft, request->output > 1 ? step : 0, arm->expected_latency);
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

static bool is_off(const struct fc_live_deployment *deployment)
{
    return deployment->spec->scaling.waking == FC_NEVER_WAKES && is_at_zero(deployment);
}

static bool has_seat(const struct fc_live_deployment *deployment)
{
    return deployment->candidates.count && !deployment->queued;
}

/* A request needs both halves, and holds its place in the first until the second takes it. */
static void describe_pair(struct fc_run *run, struct fc_live_deployment *prefiller,
                          const struct fc_request *request, struct fc_arm *arm)
{
    struct fc_live_deployment *decoder = fc_live(run, prefiller->spec->decoder);
    int64_t max_queue = prefiller->spec->max_queue;
    arm->can_serve = fits(prefiller, request) && !is_off(prefiller) && !is_off(decoder);
    arm->queued = prefiller->queued + decoder->queued;
    arm->has_seat = has_seat(prefiller) && has_seat(decoder);
    arm->has_queue_room =
        !is_at_zero(prefiller) && !is_at_zero(decoder) && max_queue != INT64_MAX && arm->queued < max_queue;
    arm->dormant = !arm->has_seat && !prefiller->in_flight &&
                   (has_seat(prefiller) || (max_queue > 0 && is_dormant(prefiller))) &&
                   (has_seat(decoder) || is_dormant(decoder));
    arm->price = arm->dormant ? price_to_start(prefiller) + price_to_start(decoder) : INFINITY;
    arm->within_sla = false;
    if (!arm->can_serve || !arm->has_seat)
        return;
    const struct fc_replica *first = fc_best_ranked(run, prefiller), *second = fc_best_ranked(run, decoder);
    arm->outstanding = FC_MAX(first->outstanding, second->outstanding);
    arm->price = price_of(first) + price_of(second);
    if (run->strategy->splitter->predicts)
        predict_pair(first, second, &request->sequence, &run->workloads[request->workload].spec->sla, arm);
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
    if (spec->decoder) {
        describe_pair(run, deployment, request, arm);
        return;
    }
    arm->can_serve = fits(deployment, request) && !is_off(deployment);
    arm->queued = deployment->queued;
    arm->has_seat = has_seat(deployment);
    arm->has_queue_room =
        spec->max_queue != INT64_MAX && deployment->queued < spec->max_queue && !is_at_zero(deployment);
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

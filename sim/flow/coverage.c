/* Which strategies the flow model can represent. */
#include "sim/flow/coverage.h"

#include <limits.h>
#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/flow/load_run.h"
#include "sim/input/fleet/serving_key.h"

/* The next deployment after `after` that serves the workload, or -1. */
static int next_arm(const struct fc_strategy *strategy, int workload, int after)
{
    for (int i = after + 1; i < strategy->deployment_count; i++)
        if (strategy->deployments[i].serves[workload])
            return i;
    return -1;
}

int fc_overflow_target(const struct fc_scenario *scenario, const struct fc_strategy *strategy, int deployment)
{
    for (int w = 0; strategy->splitter->overflows && w < scenario->workload_count; w++)
        if (strategy->deployments[deployment].serves[w])
            return next_arm(strategy, w, deployment);
    return -1;
}

double fc_first_share(const struct fc_strategy *strategy, int deployment, int workload)
{
    if (strategy->splitter->weighted)
        return fc_weight_share(strategy, deployment, workload);
    return next_arm(strategy, workload, -1) == deployment;
}

/* 0 unless the deployment keeps the same replicas throughout, but for crashes that a future adds. */
static int fixed_size(const struct fc_deployment *deployment)
{
    const struct fc_scaling *scaling = &deployment->scaling;
    const struct fc_pool *pool = deployment->pools;
    if (strcmp(scaling->type->name, "fixed") != 0 || !scaling->is_constant || scaling->floor.count ||
        deployment->pool_count > 1 || fc_is_preemptible(pool))
        return 0;
    int size = scaling->type->decide(scaling->params, NULL, &(struct fc_scaler_view){0}).wanted;
    return size <= pool->max && pool->launch.quota >= INT_MAX / 2 ? size : 0;
}

struct fc_replica_groups fc_groups_of(const struct fc_deployment *deployment)
{
    int replicas = deployment->decoder ? fixed_size(deployment) : 0,
        decoders = deployment->decoder ? fixed_size(deployment->decoder) : 0,
        count = FC_MIN(replicas, decoders);
    if (!count)
        return (struct fc_replica_groups){1, deployment->decoder != NULL};
    while (replicas % count || decoders % count)
        count--;
    return (struct fc_replica_groups){replicas / count, decoders / count, count};
}

bool fc_has_cached_input(const struct fc_api *api, const struct fc_workload *workload)
{
    return api->caches && (fc_traffic_has_prefixes(&workload->traffic) || workload->traffic.replay.turns);
}

static bool has_own_prefixes(const struct fc_traffic *traffic)
{
    return traffic->conversations.streams || traffic->replay.prefixes;
}

static const char *split_obstacle(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                  int workload)
{
    int first = next_arm(strategy, workload, -1), second = next_arm(strategy, workload, first);
    if (strategy->splitter->weighted)
        return second >= 0 && has_own_prefixes(&scenario->workloads[workload].traffic)
                   ? "conversations that are split between deployments"
                   : NULL;
    if (second != fc_overflow_target(scenario, strategy, first))
        return "deployments that share requests by their load";
    bool to_an_api = second < 0 || (!strategy->deployments[first].api && strategy->deployments[second].api &&
                                    next_arm(strategy, workload, second) < 0);
    return to_an_api ? NULL : "overflow to anything but one API";
}

static const char *workload_obstacle(const struct fc_workload *workload)
{
    if (workload->traffic.process == FC_CLOSED)
        return "closed-loop clients";
    if (workload->traffic.awaits_answers && workload->traffic.replay.turns)
        return "recorded sessions";
    if (workload->sla.session_wait)
        return "a limit on a session's wait";
    if (workload->traffic.requests)
        return "a limit on the number of requests";
    return workload->client_retries.attempts ? "clients that retry" : NULL;
}

static const char *pool_obstacle(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                 int deployment, int index)
{
    const struct fc_pool *pool = &strategy->deployments[deployment].pools[index];
    if (pool->landlord)
        return "shared nodes";
    if (pool->burst.baseline > 0)
        return "burstable nodes";
    if (pool->hardware.engine.batching.policy != FC_CONTINUOUS)
        return "static or dynamic batching";
    if (index && fc_serving_key(scenario, strategy, deployment, index) !=
                     fc_serving_key(scenario, strategy, deployment, 0))
        return "pools of different hardware";
    return NULL;
}

/* The flow model bills sums of tokens at mean prices, which it measures on steady traffic. */
static const char *api_obstacle(const struct fc_scenario *scenario, const struct fc_deployment *deployment)
{
    const struct fc_api *api = deployment->api;
    if (api->tokens_per_minute > 0 || api->requests_per_minute > 0 || api->max_concurrency < INT_MAX / 2)
        return "an API's rate limits";
    for (int w = 0; w < scenario->workload_count; w++) {
        const struct fc_workload *workload = &scenario->workloads[w];
        if (!deployment->serves[w])
            continue;
        if (fc_has_cached_input(api, workload) && workload->traffic.process == FC_TRACE)
            return "an API's cached input in a replayed log";
        if (fc_api_batches(api, fc_patience_of(workload)))
            return "an API's batches";
    }
    return api->long_context.count ? "an API's prices for long prompts" : NULL;
}

/* One factor stretches the steps of both halves, and a decoder's loss is followed only roughly. */
static const char *disaggregation_obstacle(const struct fc_scenario *scenario,
                                           const struct fc_strategy *strategy, int index)
{
    const struct fc_deployment *prefiller = &strategy->deployments[index];
    const struct fc_pool *own = prefiller->pools, *other = prefiller->decoder->pools;
    const struct fc_accelerator *one = own->hardware.instance.accelerator,
                                *another = other->hardware.instance.accelerator;
    if (!fc_groups_of(prefiller).count || own->crash_rate > 0 || other->crash_rate > 0)
        return "separate prefill and decode that scale, or lose replicas";
    if (strcmp(one ? one->name : "", another ? another->name : "") != 0)
        return "prefill and decode on different accelerators";
    return prefiller->max_queue != INT64_MAX || fc_overflow_target(scenario, strategy, index) >= 0
               ? "separate prefill and decode that turn requests away"
               : NULL;
}

static const char *deployment_obstacle(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                       int index)
{
    const struct fc_deployment *deployment = &strategy->deployments[index];
    const char *obstacle = NULL;
    int workloads = 0;
    for (int w = 0; w < scenario->workload_count; w++)
        workloads += deployment->serves[w];
    if (deployment->job)
        return deployment->job->borrowed_speeds ? "jobs on idle replicas"
               : deployment->pools->landlord    ? "shared nodes"
                                                : NULL;
    if (workloads > FC_FLOW_WORKLOADS)
        return "more than eight workloads on one deployment";
    if (deployment->api)
        return api_obstacle(scenario, deployment);
    if (deployment->lora.max_loras && deployment->lora.max_loras < deployment->lora.adapters)
        return "more adapters than slots";
    if (deployment->scaling.exports)
        return "a query on single replicas' series";
    /* It reacts to single requests that wait for a step to end. A model of those put its cost out by up to
     * half. */
    if (deployment->scaling.reads_replicas && !deployment->scaling.ignores_waiting)
        return "an autoscaler that counts waiting requests";
    if (deployment->resize.surge)
        return "resizing";
    if (deployment->decoder)
        obstacle = disaggregation_obstacle(scenario, strategy, index);
    for (int i = 0; i < deployment->pool_count && !obstacle; i++)
        obstacle = pool_obstacle(scenario, strategy, index, i);
    return obstacle;
}

const char *fc_flow_obstacle(const struct fc_scenario *scenario, const struct fc_strategy *strategy)
{
    const char *obstacle = NULL;
    for (int i = 0; i < strategy->deployment_count && !obstacle; i++)
        obstacle = deployment_obstacle(scenario, strategy, i);
    for (int w = 0; w < scenario->workload_count && !obstacle; w++) {
        if (scenario->workloads[w].kind != FC_INTERACTIVE)
            continue;
        obstacle = workload_obstacle(&scenario->workloads[w]);
        obstacle = obstacle ? obstacle : split_obstacle(scenario, strategy, w);
    }
    return obstacle;
}

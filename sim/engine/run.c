/* Sets a run up, and plays it one instant at a time. */
#include "sim/engine/kv.h"
#include "sim/engine/sharing.h"

#include <assert.h>
#include <stdlib.h>

enum { INSTANTS_BETWEEN_CHECKS = 1 << 10 };

/* Any of its pools may get a request, so the shortest limit holds. */
static int longest_request(const struct fc_deployment *deployment)
{
    int fits = 1, too_long = FC_MAX_TOKENS + 1;
    while (too_long - fits > 1) {
        int tokens = (fits + too_long) / 2;
        bool accepted = true;
        for (int i = 0; i < deployment->pool_count; i++)
            accepted &= fc_engine_accepts(&deployment->pools[i].hardware.engine, tokens - 1, 1);
        if (accepted)
            fits = tokens;
        else
            too_long = tokens;
    }
    int decodable = deployment->decoder ? longest_request(deployment->decoder) : fits;
    return FC_MIN(fits, decodable);
}

static void open_deployment(struct fc_run *run, int index, struct fc_live_pool *pools, struct fc_seed seed)
{
    const struct fc_deployment *spec = &run->strategy->deployments[index];
    struct fc_live_deployment *deployment = &run->deployments[index];
    *deployment = (struct fc_live_deployment){
        .spec = spec,
        .run = run,
        .index = (int16_t)index,
        .reports_as = (int16_t)(spec->decoder ? spec->decoder - run->strategy->deployments : index),
        .longest_request = longest_request(spec),
        .pools = pools,
        .bundle = FC_MAX(run->options->slice, 1),
        .candidates = {.last_pick = -1,
                       .random =
                           fc_random_stream(seed, "routing", fc_arena_printf(&run->arena, "%d", index))},
        .queues = FC_NEW(&run->arena, struct fc_list, (size_t)run->scenario->workload_count),
        .queued_ns = &run->bin_queued_ns[index],
    };
    fc_candidates_resize(&deployment->candidates, 1);
    fc_open_deployment_kv(run, deployment);
    for (int i = 0; i < spec->pool_count; i++) {
        pools[i] = (struct fc_live_pool){
            .spec = &spec->pools[i], .deployment = deployment, .index = (int)(&pools[i] - run->pools)};
        fc_open_pool(run, &pools[i], seed);
        fc_join_group(run, &pools[i]);
    }
    fc_open_resizer(run, deployment);
    if (run->model)
        run->model->open(deployment, seed);
    if (spec->api)
        fc_open_api(run, deployment, seed);
    else if (spec->job)
        fc_open_job(run, deployment);
    else
        fc_open_autoscaler(run, deployment);
}

static void open_run(struct fc_run *run, struct fc_seed seed)
{
    const struct fc_scenario *scenario = run->scenario;
    struct fc_arena *arena = &run->arena;
    run->result = fc_run_result_create(scenario, run->strategy);
    run->pool_count = run->result->counts[FC_BY_POOL];
    size_t deployments = (size_t)run->strategy->deployment_count, pools = (size_t)run->pool_count;
    run->workloads = FC_NEW(arena, struct fc_live_workload, (size_t)scenario->workload_count);
    run->deployments = FC_NEW(arena, struct fc_live_deployment, deployments);
    run->pools = FC_NEW(arena, struct fc_live_pool, pools);
    run->bin_usage = FC_NEW(arena, struct fc_pool_usage, pools);
    run->total_usage = FC_NEW(arena, struct fc_pool_usage, pools);
    run->bin_queued_ns = FC_NEW(arena, fc_wide, deployments);
    run->total_queued_ns = FC_NEW(arena, fc_wide, deployments);
    run->metering = true;
    run->bin_end = FC_MIN(scenario->interval, scenario->duration);
    fc_request_ledger_init(&run->ledger, scenario, run->strategy, run->result);
    fc_tournament_resize(&run->stretch_ends, 1);
    fc_tournament_resize(&run->arrivals, scenario->workload_count);

    for (int i = 0; i < scenario->workload_count; i++) {
        run->workloads[i] = (struct fc_live_workload){.spec = &scenario->workloads[i], .index = (int16_t)i};
        if (scenario->workloads[i].kind == FC_INTERACTIVE && !run->model)
            fc_open_workload(run, &run->workloads[i], seed);
    }
    for (int i = 0, first_pool = 0; i < run->strategy->deployment_count; i++) {
        open_deployment(run, i, &run->pools[first_pool], seed);
        first_pool += run->strategy->deployments[i].pool_count;
    }
}

static void release_fleet(struct fc_run *run)
{
    for (int slot = 0; slot < run->replicas.end; slot++)
        if (run->replicas.items[slot])
            fc_remove_replica(run, run->replicas.items[slot]);
    for (int i = 0; i < run->pool_count; i++)
        FC_EACH_LINK (link, &run->pools[i].nodes)
            fc_release_node(run, FC_NODE(link));
}

static void free_run(struct fc_run *run)
{
    for (int i = 0; i < run->strategy->deployment_count; i++) {
        free(run->deployments[i].replicas.items);
        free(run->deployments[i].autoscaler.samples);
        fc_candidates_free(&run->deployments[i].candidates);
        fc_free_deployment_kv(&run->deployments[i]);
    }
    free(run->replicas.items);
    free(run->stretch_ends.tree);
    free(run->arrivals.tree);
    free(run->timers.heap);
    fc_request_ledger_free(&run->ledger);
    fc_arena_free(&run->arena);
}

static void fire_first_timer(struct fc_run *run)
{
    struct fc_timer *timer = fc_timers_first(&run->timers);
    fc_set_timer(run, timer, FC_NEVER);
    timer->fire(run, timer);
}

static void dispatch_first_queue(struct fc_run *run)
{
    struct fc_live_deployment *deployment =
        FC_OWNER(run->to_dispatch.first, struct fc_live_deployment, dispatch_link);
    fc_list_remove(&run->to_dispatch, &deployment->dispatch_link);
    deployment->dispatches_now = false;
    fc_dispatch_queue(run, deployment);
}

/* Steps end, timers fire, queues are served, requests arrive, autoscalers look; then steps begin. */
static inline void play_instant(struct fc_run *run)
{
    for (fc_time now = run->now;;) {
        if (fc_tournament_least(&run->stretch_ends) == now) {
            if (fc_end_stretch(run, run->replicas.items[fc_tournament_winner(&run->stretch_ends)]))
                return;
            continue;
        }
        bool has_requests = run->to_dispatch.first || fc_tournament_least(&run->arrivals) == now;
        if (fc_timers_next(&run->timers) == now &&
            !(has_requests && fc_timers_first(&run->timers)->late_rank))
            fire_first_timer(run);
        else if (run->to_dispatch.first)
            dispatch_first_queue(run);
        else if (has_requests)
            fc_request_arrives(run, &run->workloads[fc_tournament_winner(&run->arrivals)]);
        else
            break;
    }
    fc_begin_stretches(run);
}

static bool should_stop(const struct fc_run *run)
{
    const struct fc_run_options *options = run->options;
    if (options->progress)
        atomic_store_explicit(options->progress, run->now, memory_order_relaxed);
    return (run->model && run->model->stops) ||
           (options->stop && atomic_load_explicit(options->stop, memory_order_relaxed));
}

/* Closes those that end by `next`. Returns the time of the next event, which a request model may bring
 * forward. */
static fc_time close_bins(struct fc_run *run, fc_time next)
{
    while (run->metering && next >= run->bin_end) {
        run->now = run->bin_end;
        if (run->model)
            run->model->close_bin(run);
        fc_close_bin(run);
        next = FC_MIN(next, fc_timers_next(&run->timers));
    }
    return next;
}

static bool play(struct fc_run *run, struct fc_error *error)
{
    for (unsigned instants = 0;; instants++) {
        if (FC_RARELY(instants % INSTANTS_BETWEEN_CHECKS == 0 && should_stop(run)))
            return FC_FAIL(error, FC_NOWHERE, "interrupted");
        fc_time next = FC_MIN(fc_tournament_least(&run->stretch_ends), fc_tournament_least(&run->arrivals));
        next = FC_MIN(next, fc_timers_next(&run->timers));
        assert(next >= run->now);
        if (FC_RARELY(!run->metering || next >= run->bin_end)) {
            next = close_bins(run, next);
            if (!run->metering && !run->unfinished)
                return true;
            if (next > 2 * FC_LONGEST)
                return FC_FAIL(
                    error, FC_NOWHERE,
                    "%s: requests were still unfinished after 60 simulated years; check the step times, "
                    "output lengths and time-outs",
                    run->strategy->name);
        }
        run->now = next;
        play_instant(run);
    }
}

struct fc_run_result *fc_simulate(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                  int replication, const struct fc_run_options *options,
                                  struct fc_error *error)
{
    return fc_simulate_with(scenario, strategy, replication, options, NULL, error);
}

struct fc_run_result *fc_simulate_with(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                       int replication, const struct fc_run_options *options,
                                       struct fc_request_model *model, struct fc_error *error)
{
    struct fc_run run = {.scenario = scenario, .strategy = strategy, .options = options, .model = model};
    open_run(&run, (struct fc_seed){scenario->seed, replication});
    bool done = play(&run, error);
    release_fleet(&run);
    if (model)
        model->close(&run);
    if (done)
        fc_report_run(&run);
    else
        fc_run_result_free(run.result);
    free_run(&run);
    return done ? run.result : NULL;
}

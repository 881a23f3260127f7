/* The flow model against the exact engine, and against itself on other threads. */
#include "tests/unit/flow/flow_runs.h"

#include <gsl/gsl_statistics_double.h>
#include <pthread.h>

enum { STRATEGIES = 6 };

/* The strategies share one response, so that it is measured once. The last has a target beyond what a replica
 * is ever given. */
static const char *small_scenario(struct fc_arena *arena, int seed, const char *router)
{
    struct fc_random dice = fc_random_stream((struct fc_seed){seed}, "scenario", "");
    double rate = 0.5 + 0.4 * fc_random_uniform(&dice), target = 2 + 0.5 * fc_random_uniform(&dice);
    int start = 10 + fc_random_index(&dice, 50);
    return fc_arena_printf(
        arena,
        "seed: %d\nduration: 19h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: %g/s, cycles: [{period: 3h, amplitude: 50%%, peak: 2h}]},\n"
        "  input_tokens: 100, output_tokens: {distribution: uniform, min: 4, max: 12}, sla: {ttft: 8s}}}\n"
        "defaults: {instance: {gpus: 1, price: 2/h}, router: %s,\n"
        "  engine: {max_num_seqs: 4, step_time: {base: 1s, per_token: 1ms, per_context_token: 0}},\n"
        "  cold_start: {provision: 0, container: 0, weights: %ds, warmup: 0, ready: 0}}\n"
        "strategies:\n"
        "  fixed: {scaling: {policy: fixed, replicas: 4}}\n"
        "  keda: {scaling: {policy: keda, target: &target %g, min: 1, max: 8}}\n"
        "  knative: {scaling: {policy: knative, target: *target, min: 1, max: 8}}\n"
        "  utilization: {scaling: {policy: hpa, metric: utilization, target: 0.7, min: 1, max: 8}}\n"
        "  oracle: {scaling: {policy: oracle, target: *target, max: 8}}\n"
        "  serverless: {scaling: {policy: serverless, target: 5, idle_timeout: 5m, max: 8}}\n",
        seed, rate, router, start, target);
}

static void check_agreement(struct trial *trial, int strategy)
{
    const double *flow = play_flow(trial, strategy), *exact = play_exactly(trial, strategy);
    assert_close(flow[FC_VAR_REQUESTS] / exact[FC_VAR_REQUESTS], 1, 0.03);
    assert_close(flow[FC_VAR_TOTAL_COST] / exact[FC_VAR_TOTAL_COST], 1, 0.08);
    assert_close(flow[FC_VAR_ATTAINMENT], exact[FC_VAR_ATTAINMENT], 0.03);
    assert_close(flow[FC_VAR_E2E_P50] / exact[FC_VAR_E2E_P50], 1, 0.08);

    double outcomes = 0, causes = 0;
    for (int i = 0; i < FC_OUTCOMES; i++)
        outcomes += flow[FC_VAR_COMPLETED + i];
    for (int i = FC_VAR_BREACHES_COLD_START; i <= FC_VAR_BREACHES_CRASH; i++)
        causes += flow[i];
    assert_close(outcomes, flow[FC_VAR_REQUESTS], 0);
    assert_close(causes, flow[FC_VAR_BREACHES], 0);
}

TEST(small_fleets_fare_as_in_the_exact_engine)
{
    static const char *const routers[] = {"least-outstanding", "random"};
    for (int seed = 0; seed < (int)FC_COUNT(routers); seed++) {
        struct trial trial = {0};
        open_trial(&trial, small_scenario(&trial.arena, seed, routers[seed]));
        for (int strategy = 0; strategy < STRATEGIES - 1; strategy++)
            check_agreement(&trial, strategy);
        close_trial(&trial);
    }
}

TEST(packing_fills_a_replica_no_further_than_its_seats)
{
    struct trial trial = {0};
    open_trial(&trial, small_scenario(&trial.arena, 2, "packing"));
    check_agreement(&trial, STRATEGIES - 1);
    close_trial(&trial);
}

TEST(sessions_fare_as_in_the_exact_engine)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 7h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 1/s}, input_tokens: 100, output_tokens: 4, sla: {ttft: 8s},\n"
        "  conversation: {turns: 3, pause: 20s, context_limit: 250, compact_to: 10}}}\n"
        "strategies: {s: {instance: {gpus: 1, price: 2/h}, scaling: {policy: fixed, replicas: 2},\n"
        "  engine: {max_num_seqs: 4, step_time: {base: 1s, per_token: 1ms, per_context_token: 0}}}}\n");
    check_agreement(&trial, 0);
    close_trial(&trial);
}

/* For five minutes no replica is ready. Only first turns can arrive meanwhile, a tenth of what the timetable
 * has. */
TEST(sessions_that_wait_for_a_cold_start_send_no_more_turns)
{
    struct trial trial = {0};
    open_trial(&trial,
               "duration: 4h\n"
               "workloads: {w: {arrivals: {rate: 4/s}, input_tokens: 1, output_tokens: 1, sla: {ttft: 30s},\n"
               "  conversation: {turns: 10, pause: 20s}}}\n"
               "strategies: {s: {instance: {gpus: 1, price: 2/h}, scaling: {policy: keda, target: 1000, max: "
               "1, polling_interval: 1s},\n"
               "  engine: {step_time: {base: 1s, per_token: 0, per_context_token: 0}},\n"
               "  cold_start: {provision: 5m, container: 0, weights: 0, warmup: 0, ready: 0}}}\n");
    double first_turns = 0.4 * (300 - 30);
    assert_close(play_exactly(&trial, 0)[FC_VAR_BREACHES] / first_turns, 1, 0.25);
    assert_close(play_flow(&trial, 0)[FC_VAR_BREACHES] / first_turns, 1, 0.5);
    close_trial(&trial);
}

/* With a load factor of 4 the bound never binds in a fleet of three. Ten requests are in flight. */
TEST(every_replica_shares_the_prompts_of_one_prefix)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 4h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 1/s}, shared_prefix: 64, input_tokens: 10, output_tokens: 10}}\n"
        "defaults: {instance: {gpus: 1, price: 2/h}, scaling: {policy: fixed, replicas: 3},\n"
        "  engine: {max_num_seqs: 24, kv_cache_tokens: 100000, step_time: {base: 1s, per_token: 0, "
        "per_context_token: 0}}}\n"
        "strategies:\n  loose: {router: {policy: prefix-affinity, load_factor: 4}}\n"
        "  tight: {router: {policy: prefix-affinity, load_factor: 1.25}}\n");
    for (int tight = 0; tight < 2; tight++) {
        assert_close(play_exactly(&trial, tight)[FC_VAR_BUSY_SHARE], 1, 0.02);
        assert_close(play_flow(&trial, tight)[FC_VAR_BUSY_SHARE], 1, 0.02);
    }
    close_trial(&trial);
}

/* A run has 100 sessions of 36 turns on average, so its requests have a deviation of 36 x 10. */
TEST(the_number_of_sessions_varies_by_chance)
{
    enum { RUNS = 200 };
    struct trial trial = {0};
    open_trial(&trial, "duration: 11h\nburn_in: 1h\n" ONE_AT_A_TIME
                       "workloads: {w: {arrivals: {rate: 0.1/s}, input_tokens: 1, output_tokens: 1,\n"
                       "  conversation: {turns: 36, pause: 5s}}}\n"
                       "strategies: {s: {scaling: {policy: fixed, replicas: 1}}}\n");
    double requests[RUNS];
    for (int i = 0; i < RUNS; i++) {
        trial.scenario.seed = i;
        requests[i] = play_flow(&trial, 0)[FC_VAR_REQUESTS];
    }
    assert_close(gsl_stats_mean(requests, 1, RUNS), 3600, 4 * 360 / sqrt(RUNS));
    assert_close(gsl_stats_sd(requests, 1, RUNS), 360, 4 * 360 / sqrt(2 * RUNS));
    close_trial(&trial);
}

/* Prompts grow through a session, so the mix of lengths keeps changing. A week has 13,440 sessions, and ten
 * have a deviation of 0.3%. */
TEST(sessions_send_all_their_turns_and_no_more)
{
    enum { RUNS = 10 };
    struct trial trial = {0};
    open_trial(&trial,
               "duration: 170h\nburn_in: 2h\n"
               "workloads: {w: {arrivals: {rate: 1/s}, input_tokens: 1300, output_tokens: 440,\n"
               "  conversation: {turns: 45, pause: 10s}}}\n"
               "strategies: {s: {instance: {gpus: 1, price: 2/h}, scaling: {policy: fixed, replicas: 4},\n"
               "  router: prefix-affinity, engine: {kv_cache_tokens: 3000000,\n"
               "  step_time: {base: 15ms, per_token: 100us, per_context_token: 30ns}}}}\n");
    double requests = 0;
    for (trial.scenario.seed = 0; trial.scenario.seed < RUNS; trial.scenario.seed++)
        requests += play_flow(&trial, 0)[FC_VAR_REQUESTS] / RUNS;
    assert_close(requests / (168 * 3600), 1, 0.01);
    close_trial(&trial);
}

static double served_by_own_fleet(const struct fc_run_result *run)
{
    return run->figures[FC_BY_DEPLOYMENT][0].summary[FC_VAR_COMPLETED];
}

/* Three replicas carry about 1.4 requests a second while they keep their sessions, and far fewer once turns
 * that overflow have to be computed again. */
TEST(a_full_fleet_that_loses_its_caches_overflows_as_in_the_exact_engine)
{
    struct trial trial = {0};
    open_trial(&trial,
               "duration: 8h\nburn_in: 2h\n"
               "workloads: {w: {arrivals: {rate: 2.5/s}, input_tokens: 1300, output_tokens: 440,\n"
               "  conversation: {turns: 25, pause: 30s, first_input_tokens: 8000}}}\n"
               "strategies: {s: {router: overflow, deployments: [\n"
               "  {name: own, instance: {gpus: 1, price: 2/h}, scaling: {policy: fixed, replicas: 3}, "
               "max_concurrency: 10,\n"
               "   router: {policy: prefix-affinity, load_factor: 4}, engine: {kv_cache_tokens: 700000,\n"
               "   max_num_batched_tokens: 2048, step_time: {base: 10ms, per_token: 135us, "
               "per_context_token: 30ns}}},\n"
               "  {name: api, api: {input_price: 0.6, output_price: 3, ttft: 1s, tpot: 20ms}}]}}\n");
    const double *flow = play_flow(&trial, 0), *exact = play_exactly(&trial, 0);
    assert_true(served_by_own_fleet(trial.exact) < 0.4 * exact[FC_VAR_REQUESTS]);
    assert_close(served_by_own_fleet(trial.flow) / served_by_own_fleet(trial.exact), 1, 0.15);
    assert_close(flow[FC_VAR_TOTAL_COST] / exact[FC_VAR_TOTAL_COST], 1, 0.1);
    close_trial(&trial);
}

/* One replica carries about 0.5 requests a second. The fewer of a session's turns it sees, the more context
 * each has to have computed, and that holds up the others' tokens. */
TEST(a_replica_that_is_offered_many_times_its_load_slows_as_in_the_exact_engine)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 8h\nburn_in: 2h\n"
        "workloads: {w: {arrivals: {rate: 12/s}, input_tokens: 1300, output_tokens: 440, sla: {tpot: 90ms},\n"
        "  conversation: {turns: 25, pause: 15s, first_input_tokens: 8000}}}\n"
        "strategies: {s: {router: overflow, deployments: [\n"
        "  {name: own, instance: {gpus: 1, price: 2/h}, scaling: {policy: fixed, replicas: 1},\n"
        "   max_concurrency: 10, engine: {kv_cache_tokens: 5000000, max_num_batched_tokens: 2048,\n"
        "   step_time: {base: 10ms, per_token: 135us, per_context_token: 30ns}}},\n"
        "  {name: api, api: {input_price: 0.6, output_price: 3, ttft: 1s, tpot: 20ms}}]}}\n");
    const double *flow = play_flow(&trial, 0), *exact = play_exactly(&trial, 0);
    assert_close(served_by_own_fleet(trial.flow) / served_by_own_fleet(trial.exact), 1, 0.15);
    assert_close((1 - flow[FC_VAR_ATTAINMENT]) / (1 - exact[FC_VAR_ATTAINMENT]), 1, 0.3);
    close_trial(&trial);
}

TEST(held_nodes_and_cut_off_requests_fare_as_in_the_exact_engine)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 13h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 2/s, cycles: [{period: 2h, amplitude: 80%, peak: 1h}]}, retries: "
        "0,\n"
        "  input_tokens: 100, output_tokens: {distribution: uniform, min: 4, max: 12}, sla: {ttft: 8s}}}\n"
        "defaults: {instance: {gpus: 4, price: 2/h}, scaling: {policy: keda, target: 2.5, min: 1, max: 24},\n"
        "  engine: {max_num_seqs: 4, step_time: {base: 1s, per_token: 1ms, per_context_token: 0}},\n"
        "  cold_start: {provision: 20s, container: 0, weights: 20s, warmup: 0, ready: 0}, grace_period: 4s}\n"
        "strategies: {a: {}, b: {nodes: {scaler: cluster-autoscaler}}, c: {nodes: {consolidate: empty}}}\n");
    for (int strategy = 0; strategy < 3; strategy++) {
        const double *flow = play_flow(&trial, strategy), *exact = play_exactly(&trial, strategy);
        assert_close(flow[FC_VAR_TOTAL_COST] / exact[FC_VAR_TOTAL_COST], 1, 0.06);
        assert_close(flow[FC_VAR_BREACHES_CRASH] / exact[FC_VAR_BREACHES_CRASH], 1, 0.4);
    }
    close_trial(&trial);
}

/* Four prefill replicas and six decoders are two groups of five. */
TEST(separate_prefill_fares_as_in_the_exact_engine)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 4h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 2.4/s}, input_tokens: 100, output_tokens: 8, sla: {ttft: 6s}}}\n"
        "defaults: {instance: {gpus: 1, price: 2/h}, engine: {max_num_seqs: 4, kv_bytes_per_token: 1MB,\n"
        "  step_time: {base: 1s, per_token: 1ms, per_context_token: 0}}}\n"
        "strategies: {s: {deployments: [{name: decode, scaling: {policy: fixed, replicas: 6}},\n"
        "  {name: prefill, scaling: {policy: fixed, replicas: 4}, kv_transfer: {to: decode, bandwidth: "
        "1GB/s}}]}}\n");
    check_agreement(&trial, 0);
    assert_close(trial.flow->figures[FC_BY_DEPLOYMENT][0].summary[FC_VAR_REQUESTS], 2.4 * 3 * 3600, 2);
    close_trial(&trial);
}

/* The second turn's prompt is 1000 + 10 + 1000 tokens, of which the first 1000 are cached if the API was sent
 * them: always when it is alone, and by chance when it takes the overflow. */
TEST(an_apis_cached_input_is_billed_by_the_share_that_it_gets)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 7h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 1/s}, input_tokens: 1000, output_tokens: 10,\n"
        "  conversation: {turns: 2, pause: 60s}}}\n"
        "x-api: &api {input_price: 1, cached_input_price: 0, min_cached_tokens: 1, output_price: 0,\n"
        "  ttft: 1s, tpot: 1ms}\n"
        "strategies:\n  alone: {api: *api}\n"
        "  overflow: {router: overflow, deployments: [{name: own, instance: {gpus: 1, price: 0/h},\n"
        "    scaling: {policy: fixed, replicas: 1}, max_concurrency: 1, engine: {step_time: {base: 100ms,\n"
        "    per_token: 0, per_context_token: 0}}}, {name: api, api: *api}]}\n");
    double sessions = 6 * 3600 / 2.0;
    assert_close(play_flow(&trial, 0)[FC_VAR_TOTAL_COST] / (sessions * 2010e-6), 1, 0.02);
    /* By Erlang's formula one seat at a load of 1 turns half away, so a quarter of the sessions have both
     * turns sent. */
    assert_close(play_flow(&trial, 1)[FC_VAR_TOTAL_COST] / (sessions * (3010e-6 / 2 - 1000e-6 / 4)), 1, 0.04);
    close_trial(&trial);
}

/* A session keeps the one seat for 20 s, so at a load of 1 half are turned away. Their second turn follows at
 * once and finds it still taken, so the API has seen its first 1000 tokens. */
TEST(a_session_that_overflows_in_one_spell_finds_the_apis_cache)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 61h\nburn_in: 1h\n"
        "workloads: {w: {arrivals: {rate: 0.1/s}, input_tokens: 1000, output_tokens: 10,\n"
        "  conversation: {turns: 2, pause: 0}}}\n"
        "strategies:\n"
        "  overflow: {router: overflow, deployments: [{name: own, instance: {gpus: 1, price: 0/h},\n"
        "    scaling: {policy: fixed, replicas: 1}, max_concurrency: 1, engine: {step_time: {base: 1s}}},\n"
        "    {name: api, api: {input_price: 1, cached_input_price: 0, min_cached_tokens: 1,\n"
        "    output_price: 0, ttft: 1ms, tpot: 1ms}}]}\n");
    double expected = 60 * 3600 * 0.05 / 2 * 2010e-6;
    assert_close(play_exactly(&trial, 0)[FC_VAR_TOTAL_COST] / expected, 1, 0.04);
    assert_close(play_flow(&trial, 0)[FC_VAR_TOTAL_COST] / expected, 1, 0.06);
    close_trial(&trial);
}

struct player {
    const struct trial *trial;
    int strategy;
    struct fc_run_result *result;
    pthread_t thread;
};

static void *play_on_thread(void *context)
{
    struct player *player = context;
    player->result = simulate_flow(player->trial, player->strategy);
    return NULL;
}

TEST(a_result_does_not_depend_on_who_measured_first)
{
    struct trial together = {0}, in_turn = {0};
    struct player players[STRATEGIES];
    open_trial(&together, small_scenario(&together.arena, 3, "power-of-two"));
    open_trial(&in_turn, small_scenario(&in_turn.arena, 3, "power-of-two"));
    for (int i = 0; i < STRATEGIES; i++) {
        players[i] = (struct player){&together, i};
        assert_int_equal(pthread_create(&players[i].thread, NULL, play_on_thread, &players[i]), 0);
    }
    for (int i = 0; i < STRATEGIES; i++)
        pthread_join(players[i].thread, NULL);
    for (int i = STRATEGIES - 1; i >= 0; i--) {
        assert_non_null(players[i].result);
        assert_memory_equal(players[i].result->figures[FC_WHOLE]->summary, play_flow(&in_turn, i),
                            FC_VARIABLES * sizeof(double));
        fc_run_result_free(players[i].result);
    }
    close_trial(&together);
    close_trial(&in_turn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_fleets_fare_as_in_the_exact_engine),
        cmocka_unit_test(packing_fills_a_replica_no_further_than_its_seats),
        cmocka_unit_test(sessions_fare_as_in_the_exact_engine),
        cmocka_unit_test(sessions_that_wait_for_a_cold_start_send_no_more_turns),
        cmocka_unit_test(every_replica_shares_the_prompts_of_one_prefix),
        cmocka_unit_test(the_number_of_sessions_varies_by_chance),
        cmocka_unit_test(sessions_send_all_their_turns_and_no_more),
        cmocka_unit_test(a_full_fleet_that_loses_its_caches_overflows_as_in_the_exact_engine),
        cmocka_unit_test(a_replica_that_is_offered_many_times_its_load_slows_as_in_the_exact_engine),
        cmocka_unit_test(held_nodes_and_cut_off_requests_fare_as_in_the_exact_engine),
        cmocka_unit_test(separate_prefill_fares_as_in_the_exact_engine),
        cmocka_unit_test(an_apis_cached_input_is_billed_by_the_share_that_it_gets),
        cmocka_unit_test(a_session_that_overflows_in_one_spell_finds_the_apis_cache),
        cmocka_unit_test(a_result_does_not_depend_on_who_measured_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The flow model against queueing theory and arithmetic. Every request here takes 100 ms. */
#include "tests/unit/flow/flow_runs.h"

#include "sim/flow/demand.h"

#define ONE_TOKEN "input_tokens: 1, output_tokens: 1"

/* Erlang's formula for M/D/1, with time in services. */
static double chance_of_waiting_at_most(double load, double wait)
{
    double sum = 0;
    for (int k = 0; k <= wait; k++)
        sum += pow(load * (k - wait), k) / tgamma(k + 1) * exp(-load * (k - wait));
    return (1 - load) * sum;
}

TEST(one_replica_attains_what_md1_does)
{
    struct trial trial = {0};
    open_trial(&trial,
               ONE_AT_A_TIME "duration: 1d\n"
                             "workloads: {w: {arrivals: {rate: 6/s}, " ONE_TOKEN ", sla: {ttft: 350ms}}}\n"
                             "strategies: {s: {scaling: {policy: fixed, replicas: 1}}}\n");
    const double *run = play_flow(&trial, 0);
    assert_close(run[FC_VAR_REQUESTS], 6 * 86400, 1);
    assert_close(run[FC_VAR_ATTAINMENT], chance_of_waiting_at_most(0.6, 2.5), 0.015);
    assert_close(run[FC_VAR_BUSY_SHARE], 0.6, 0.01);
    assert_close(run[FC_VAR_TTFT_MEAN], 0.1 + 0.1 * 0.6 / (2 * (1 - 0.6)), 0.015);
    assert_true(isnan(run[FC_VAR_PREFIX_HIT_RATE]) && isnan(run[FC_VAR_KV_PREEMPTIONS]));
    close_trial(&trial);
}

static double erlang_loss(int servers, double load)
{
    double lost = 1;
    for (int i = 1; i <= servers; i++)
        lost = load * lost / (i + load * lost);
    return lost;
}

TEST(an_api_takes_what_erlangs_formula_loses)
{
    struct trial trial = {0};
    open_trial(&trial, ONE_AT_A_TIME
               "duration: 1h\n"
               "workloads: {w: {arrivals: {rate: 15/s}, " ONE_TOKEN ", sla: {ttft: 1s}}}\n"
               "strategies: {s: {router: overflow, deployments: [\n"
               "  {name: own, scaling: {policy: fixed, replicas: 2}},\n"
               "  {name: api, api: {input_price: 400, output_price: 600, ttft: 500ms, tpot: 10ms}}]}}\n");
    const double *run = play_flow(&trial, 0), *api = trial.flow->figures[FC_BY_DEPLOYMENT][1].summary;
    assert_close(run[FC_VAR_COMPLETED], 15 * 3600, 2);
    assert_close(run[FC_VAR_BREACHES], 0, 0);
    assert_close(api[FC_VAR_REQUESTS] / run[FC_VAR_REQUESTS], erlang_loss(2, 1.5), 0.015);
    assert_close(api[FC_VAR_COST], api[FC_VAR_REQUESTS] * 1000 / 1e6, 0.01);
    close_trial(&trial);
}

/* A replica takes at most 10 a second, so it is within its target however many go to the API. */
TEST(what_overflows_neither_waits_nor_scales_the_fleet)
{
    struct trial trial = {0};
    open_trial(&trial, ONE_AT_A_TIME
               "duration: 1h\n"
               "workloads: {w: {arrivals: {rate: 200/s}, " ONE_TOKEN ", sla: {ttft: 600ms}}}\n"
               "strategies: {s: {router: overflow, deployments: [\n"
               "  {name: own, scaling: {policy: hpa, metric: rps, target: 12/s, min: 1, max: 2}},\n"
               "  {name: api, api: {input_price: 1, output_price: 1, ttft: 500ms, tpot: 10ms}}]}}\n");
    const double *run = play_flow(&trial, 0);
    assert_close(run[FC_VAR_COMPLETED], 200 * 3600, 2);
    assert_close(run[FC_VAR_BREACHES], 0, 0);
    assert_close(run[FC_VAR_REPLICAS_READY], 1, 0);
    close_trial(&trial);
}

/* Twice what the replica can take: it works flat out until the last client leaves, and the others time out.
 */
TEST(an_overload_leaves_a_backlog_that_times_out)
{
    struct trial trial = {0};
    open_trial(&trial, ONE_AT_A_TIME "duration: 10h\n"
                                     "workloads: {w: {arrivals: {rate: 20/s, process: even}, " ONE_TOKEN
                                     ", timeout: 5m, sla: {ttft: 10s}}}\n"
                                     "strategies: {s: {scaling: {policy: fixed, replicas: 1}}}\n");
    const double *run = play_flow(&trial, 0);
    assert_close(run[FC_VAR_COMPLETED], 10 * (36000 + 300), 700);
    assert_close(run[FC_VAR_COMPLETED] + run[FC_VAR_TIMED_OUT], 20 * 36000, 2);
    assert_close(run[FC_VAR_QUEUE_LENGTH], 20 * 300, 100);
    assert_close(run[FC_VAR_TTFT_P50], 300, 10);
    /* One that arrives at t waits for t. */
    assert_close(run[FC_VAR_REQUESTS] - run[FC_VAR_BREACHES], 20 * 9.9, 40);
    close_trial(&trial);
}

/* One that arrives at t is served at 120 s + t / 2, so it waits for more than 9.9 s until t is 220.2 s. */
TEST(a_cold_start_breaches_until_its_backlog_is_gone)
{
    struct trial trial = {0};
    open_trial(
        &trial, ONE_AT_A_TIME
        "duration: 1h\n"
        "workloads: {w: {arrivals: {rate: 5/s, process: even}, " ONE_TOKEN ", sla: {ttft: 10s}}}\n"
        "strategies: {s: {cold_start: {weights: 2m}, scaling: {policy: fixed, replicas: 1, initial: 0}}}\n");
    const double *run = play_flow(&trial, 0);
    assert_close(run[FC_VAR_COMPLETED], 5 * 3600, 1);
    assert_close(run[FC_VAR_BREACHES], 5 * 220.2, 25);
    assert_close(run[FC_VAR_BREACHES_COLD_START], run[FC_VAR_BREACHES], 0);
    close_trial(&trial);
}

/* One conversation opens each second. The second turns begin after two minutes, and the third after four. */
TEST(requests_lag_behind_the_conversations_that_open)
{
    struct trial trial = {0};
    open_trial(&trial, ONE_AT_A_TIME
               "duration: 1h\ninterval: 2m\n"
               "workloads: {w: {arrivals: {rate: 3/s, daily: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,\n"
               "  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,\n"
               "  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]},\n"
               "  conversation: {turns: 3, gap: 2m}, " ONE_TOKEN ", sla: {ttft: 10s}}}\n"
               "strategies: {s: {scaling: {policy: fixed, replicas: 1}}}\n");
    assert_close(play_flow(&trial, 0)[FC_VAR_REQUESTS], 3 * 1800, 1);
    /* Their prompts have 1, 3 and 5 tokens. */
    struct fc_demand_cursor cursor = fc_demand_start(fc_demand_summary(trial.library, &trial.scenario, 0),
                                                     &trial.scenario, 0, (struct fc_seed){0});
    for (int turns = 1; turns <= 3; turns++) {
        while (cursor.now.until <= (2 * turns - 1) * FC_MINUTE)
            fc_demand_advance(&cursor);
        assert_close(cursor.now.input, turns, 0.01);
    }
    for (int bin = 0; bin < 30; bin++) {
        int turns = FC_MIN(bin, 2) - FC_MAX(bin - 15, -1);
        assert_close(trial.flow->figures[FC_WHOLE]->series[FC_VAR_REQUESTS][bin], 120 * FC_MAX(turns, 0), 1);
    }
    close_trial(&trial);
}

static const char *large_fleet(struct fc_arena *arena, const char *rate)
{
    return fc_arena_printf(
        arena,
        ONE_AT_A_TIME
        "duration: 630m\n"
        "workloads: {w: {arrivals: {rate: %s}, " ONE_TOKEN ", sla: {ttft: 1s}}}\n"
        "strategies: {s: {billing: {increment: 1h}, cold_start: {weights: 5m},\n"
        "  commitments: [{kind: reserved, count: 300, term: 1y}],\n"
        "  pools: [{name: base, max: 600}, {name: spot, purchase: spot, spot: {mean_lifetime: 9000d}}],\n"
        "  scaling: {policy: schedule, min: 400, max: 1000,\n"
        "            windows: [{from: '02:10', to: '06:30', replicas: 1000}]}}}\n",
        rate);
}

/* A schedule's bill does not depend on its traffic, so the exact engine can be given next to none. */
TEST(bundles_are_billed_as_their_replicas_would_be)
{
    static const enum fc_variable same[] = {
        FC_VAR_TOTAL_COST,  FC_VAR_GPU_HOURS,  FC_VAR_GPU_HOURS_WEIGHTS,  FC_VAR_REPLICAS_READY,
        FC_VAR_COLD_STARTS, FC_VAR_OBLIGATION, FC_VAR_COMMITMENT_COVERAGE};
    struct trial busy = {0}, idle = {0};
    open_trial(&busy, large_fleet(&busy.arena, "2000/s"));
    open_trial(&idle, large_fleet(&idle.arena, "1/h"));
    assert_int_equal(fc_flow_bundle(2 * 2000 * 0.1, 1), 10);
    const double *flow = play_flow(&busy, 0), *exact = play_exactly(&idle, 0);
    assert_close(flow[FC_VAR_COLD_STARTS], 600, 0);
    for (size_t i = 0; i < FC_COUNT(same); i++)
        assert_close(flow[same[i]], exact[same[i]], 1e-3 * exact[same[i]]);
    assert_close(flow[FC_VAR_GPU_HOURS_SERVING], 2000 * 0.1 * 10.5, 30);
    close_trial(&busy);
    close_trial(&idle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_replica_attains_what_md1_does),
        cmocka_unit_test(an_api_takes_what_erlangs_formula_loses),
        cmocka_unit_test(what_overflows_neither_waits_nor_scales_the_fleet),
        cmocka_unit_test(an_overload_leaves_a_backlog_that_times_out),
        cmocka_unit_test(a_cold_start_breaches_until_its_backlog_is_gone),
        cmocka_unit_test(requests_lag_behind_the_conversations_that_open),
        cmocka_unit_test(bundles_are_billed_as_their_replicas_would_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

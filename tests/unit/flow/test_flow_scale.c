/* What keeps a large fleet's runs short: slices for the exact engine, and larger bundles for a wild
 * autoscaler. */
#include "tests/unit/flow/flow_runs.h"

#include "sim/futures/futures.h"

/* At 2,000 requests a second, a target of four calls for 500 replicas. */
static const char large_fleet[] =
    "duration: 1h\ninterval: 10m\n"
    "workloads: {w: {arrivals: {process: even, rate: 2000/s}, input_tokens: 1, output_tokens: 1}}\n"
    "defaults: {instance: {gpus: 1, price: 2/h},\n"
    "  engine: {max_num_seqs: 1000, step_time: {base: 1ms, per_token: 0, per_context_token: 0}},\n"
    "  cold_start: {provision: 0, container: 0, weights: 0, warmup: 0, ready: 0}}\n"
    "strategies:\n"
    "  fixed: {scaling: {policy: fixed, replicas: 500}}\n"
    "  by_rate: {scaling: {policy: keda, metric: rps, target: 4/s, tolerance: 0, min: 1, max: 2000, initial: "
    "500}}\n"
    "  oracle: {scaling: {policy: oracle, metric: rps, target: 4/s, max: 2000}}\n"
    "  limited: {scaling: {policy: fixed, replicas: 500}, max_queue: 10}\n";

TEST(a_slice_has_its_share_of_the_requests_and_replicas_on_either_engine)
{
    enum { SLICE = 100, BIN = 3 };
    struct trial trial = {0};
    struct fc_error error;
    open_trial(&trial, large_fleet);
    const struct fc_futures *futures = fc_learn_futures(&trial.arena, &trial.scenario, 0);
    for (int i = 0; i < 6; i++) {
        const struct fc_strategy *strategy = &trial.scenario.strategies[i / 2];
        const struct fc_run_options options = {.slice = SLICE};
        struct fc_world *world = fc_world_in(&trial.arena, futures, strategy, &(struct fc_future){{0}});
        fc_keep_excerpts(&trial.arena, world, &(struct fc_excerpt){0, FC_HOUR, (const int[]){1}}, 1, SLICE);
        struct fc_run_result *result =
            i % 2 ? fc_simulate(&world->scenario, &world->strategy, 0, &options, &error)
                  : fc_flow_simulate(&(struct fc_flow_task){trial.library,
                                                            {&trial.scenario, strategy},
                                                            {&world->scenario, &world->strategy},
                                                            0,
                                                            &options},
                                     &error);
        assert_non_null(result);
        double *const *series = result->figures[FC_WHOLE]->series;
        assert_close(series[FC_VAR_REQUESTS][BIN], 2000.0 * 600 / SLICE, 1);
        assert_close(series[FC_VAR_REPLICAS_READY][BIN], 500.0 / SLICE, 0.01);
        fc_run_result_free(result);
    }
    close_trial(&trial);
}

TEST(a_fleet_with_a_limit_of_its_own_or_few_replicas_is_not_sliced)
{
    struct trial trial = {0};
    open_trial(&trial, large_fleet);
    assert_true(fc_thinnest_slice(trial.scenario.strategies[0].deployments, 500) > 10);
    assert_int_equal(fc_thinnest_slice(trial.scenario.strategies[0].deployments, 20), 1);
    assert_int_equal(fc_thinnest_slice(trial.scenario.strategies[3].deployments, 500), 1);
    close_trial(&trial);
}

/* A replica has one seat and the target is two, so the fleet shrinks until it falls behind, and then leaps to
 * its `max`. The exact engine needs no bundles at this rate. */
TEST(an_autoscaler_that_swings_wildly_costs_about_what_it_does_exactly)
{
    struct trial trial = {0};
    open_trial(
        &trial,
        "duration: 24h\n"
        "workloads: {w: {arrivals: {rate: 2/s}, input_tokens: 1, output_tokens: 1, sla: {ttft: 20s}}}\n"
        "strategies: {s: {instance: {gpus: 1, price: 2/h},\n"
        "  scaling: {policy: keda, target: 2, min: 1, max: 400}, grace_period: 1m,\n"
        "  engine: {max_num_seqs: 1, step_time: {base: 10s, per_token: 0, per_context_token: 0}},\n"
        "  cold_start: {provision: 5m, container: 0, weights: 0, warmup: 0, ready: 0}}}\n");
    const double *flow = play_flow(&trial, 0), *exact = play_exactly(&trial, 0);
    assert_true(exact[FC_VAR_COLD_STARTS] > 3000);
    assert_close(flow[FC_VAR_TOTAL_COST] / exact[FC_VAR_TOTAL_COST], 1, 0.15);
    assert_close(flow[FC_VAR_ATTAINMENT], exact[FC_VAR_ATTAINMENT], 0.1);
    assert_close(flow[FC_VAR_REQUESTS], 2 * 86400, 2000);
    close_trial(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_has_its_share_of_the_requests_and_replicas_on_either_engine),
        cmocka_unit_test(a_fleet_with_a_limit_of_its_own_or_few_replicas_is_not_sliced),
        cmocka_unit_test(an_autoscaler_that_swings_wildly_costs_about_what_it_does_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

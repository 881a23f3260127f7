/* Over random scenarios: leaping equals stepping, request by request and figure by figure, and requests,
 * money and paid time are conserved. */
#include "tests/unit/engine/random_runs.h"

#include "sim/output/bill/bill_draft.h"
#include "sim/output/metrics/labels.h"
#include "tests/unit/engine/bill_checks.h"

static double sum(const double *values, int first, int last)
{
    double total = 0;
    for (int i = first; i <= last; i++)
        total += values[i];
    return total;
}

static bool is_within_session_wait(const struct log *log, size_t last, const struct fc_sla *sla)
{
    const struct fc_request_record *own = &log->requests[last];
    fc_time waited = 0;
    for (int32_t left = own->turn + 1; sla->session_wait && left; last--) {
        const struct fc_request_record *turn = &log->requests[last];
        if (turn->workload == own->workload && turn->session == own->session) {
            waited += turn->finish - turn->arrival;
            left--;
        }
    }
    return waited <= sla->session_wait;
}

static void assert_requests_conserved(const struct fc_scenario *scenario, const struct log *log)
{
    const double *summary = log->result->figures[FC_WHOLE]->summary;
    double breaches = 0, penalty = 0, requests = (double)log->request_count;
    struct fc_arena arena = {0};
    for (int w = 0; w < scenario->workload_count; w++) {
        const struct fc_workload *workload = &scenario->workloads[w];
        const double *own = log->result->figures[FC_BY_WORKLOAD][w].summary;
        if (own[FC_VAR_ATTAINMENT] < 0.99)
            penalty += 0.1 * workload->sla.credits.fee * fc_seconds(scenario->duration) / 3600;
        if (workload->kind != FC_INTERACTIVE) {
            requests += (double)fc_ceil_div(scenario->duration - workload->job.at, workload->job.every);
            breaches += own[FC_VAR_BREACHES];
            penalty += own[FC_VAR_BREACHES] * workload->sla.penalty;
            continue;
        }
        struct fc_source source = fc_source_start(&arena, &workload->traffic, scenario->duration,
                                                  (struct fc_seed){scenario->seed, 0}, workload->name);
        int64_t unmatched = 0;
        for (size_t i = 0; i < log->request_count; i++) {
            const struct fc_request_record *request = &log->requests[i];
            if (request->workload != w)
                continue;
            assert_true(request->output > 0 && request->finish >= request->arrival);
            assert_true(request->arrival < scenario->duration || workload->traffic.awaits_answers);
            int hits = 0;
            for (int place = 0; place < FC_KV_PLACES; place++)
                hits += request->hits[place];
            /* A replica always computes the last token, but an API may bill a whole prompt as cached. */
            bool by_api =
                request->deployment >= 0 && scenario->strategies->deployments[request->deployment].api;
            assert_in_range(hits, 0, request->input - !by_api);
            if (workload->traffic.process != FC_CLOSED) {
                /* Turns may come later than they are due, and so in another order, but they all come. Those
                 * of a trace may also come sooner than they were recorded. */
                struct fc_arrival due = fc_source_take(&source);
                assert_true(workload->traffic.awaits_answers
                                ? due.at <= request->arrival || workload->traffic.process == FC_TRACE
                                : due.at == request->arrival);
                unmatched += (int64_t)due.input + due.output - request->input - request->output;
            }
            bool met = request->outcome == FC_COMPLETED && is_within_session_wait(log, i, &workload->sla) &&
                       request->first_token - request->arrival <= workload->sla.ttft &&
                       request->finish - request->arrival <= workload->sla.e2e &&
                       request->finish - request->first_token <= workload->sla.tpot * (request->output - 1);
            assert_int_equal(met, request->cause == FC_NO_BREACH);
            breaches += !met;
            penalty += met ? 0 : workload->sla.penalty;
        }
        assert_true(source.next == FC_NEVER && !unmatched);
    }
    fc_arena_free(&arena);
    assert_close(summary[FC_VAR_REQUESTS], requests, 0);
    assert_close(sum(summary, FC_VAR_COMPLETED, FC_VAR_LOST), requests, 0);
    assert_close(sum(summary, FC_VAR_REJECTED_TOO_LONG, FC_VAR_REJECTED_CONCURRENCY_LIMIT),
                 summary[FC_VAR_REJECTED], 0);
    assert_close(summary[FC_VAR_BREACHES], breaches, 0);
    assert_close(sum(summary, FC_VAR_BREACHES_COLD_START, FC_VAR_BREACHES_CRASH), breaches, 0);
    assert_close(summary[FC_VAR_PENALTY], penalty, 1e-8);
}

static void assert_money_conserved(const struct fc_scenario *scenario, const struct log *log)
{
    const double *summary = log->result->figures[FC_WHOLE]->summary;
    const struct fc_strategy *strategy = scenario->strategies;
    const struct fc_bill *bill = &log->result->bill;
    double cost = 0, gpu_hours = 0;
    FC_EACH_POOL (at, strategy)
        gpu_hours += (at.pool->tenant ? 0 : at.pool->ownership.nodes) * at.pool->hardware.instance.gpus *
                     fc_seconds(scenario->duration) / 3600;
    for (size_t i = 0; i < log->lease_count; i++) {
        const struct fc_lease_record *lease = &log->leases[i];
        const struct fc_pool *pool = fc_strategy_pool(scenario->strategies, lease->pool);
        fc_time metered = lease->end - lease->billing_start, increment = pool->billing.increment;
        assert_true(metered >= 0 && lease->end <= scenario->duration);
        if (lease->reason == FC_END_OF_RUN)
            assert_int_equal(lease->billed, metered);
        else if (metered)
            assert_int_equal(lease->billed, FC_MAX((metered + increment - 1) / increment * increment,
                                                   pool->billing.minimum));
        bool refunded = lease->reason == FC_INTERRUPTED && metered < pool->billing.refund_within;
        /* No run outlasts the first step of a trend. */
        double price = pool->price * exp(scenario->price_trend * (double)scenario->duration / 2 / FC_YEAR);
        assert_close(lease->cost, refunded ? 0 : price * fc_seconds(lease->billed) / 3600, 1e-12);
        cost += lease->cost;
        if (pool->purchase != FC_OWNED && !pool->lender)
            gpu_hours += pool->hardware.instance.gpus * fc_seconds(lease->billed) / 3600;
    }
    double saved = fc_commitment_saving(scenario, strategy, &log->result->node_log);
    assert_close(billed_for(bill, FC_ITEM_ON_DEMAND, FC_ITEM_SPOT) +
                     billed_for(bill, FC_ITEM_RESERVED, FC_ITEM_SPOT_REFUND),
                 cost - saved, 1e-9);
    assert_lines_add_up(scenario, log->result);
    assert_close(summary[FC_VAR_GPU_HOURS], gpu_hours, 1e-9);
    assert_close(sum(summary, FC_VAR_GPU_HOURS_PROVISIONING, FC_VAR_GPU_HOURS_IDLE), gpu_hours, 1e-9);
    FC_EACH_POOL (at, strategy) {
        const double *own = log->result->figures[FC_BY_POOL][at.index].summary;
        assert_close(sum(own, FC_VAR_GPU_HOURS_PROVISIONING, FC_VAR_GPU_HOURS_IDLE), own[FC_VAR_GPU_HOURS],
                     1e-9);
    }
    for (int i = FC_VAR_GPU_HOURS_PROVISIONING; i <= FC_VAR_GPU_HOURS_IDLE; i++)
        assert_true(summary[i] >= 0);
    assert_false(summary[FC_VAR_BUSY_SHARE] > 1 || summary[FC_VAR_KV_USAGE_PEAK] > 1 ||
                 summary[FC_VAR_KV_USAGE] > summary[FC_VAR_KV_USAGE_PEAK] + 1e-9);
}

static void assert_parts_add_up(const struct fc_run_result *result, int bins)
{
    static const int additive[] = {FC_VAR_REQUESTS, FC_VAR_BREACHES,  FC_VAR_PENALTY,
                                   FC_VAR_COST,     FC_VAR_GPU_HOURS, FC_VAR_COLD_STARTS};
    for (size_t i = 0; i < FC_COUNT(additive); i++) {
        for (int scope = 0; scope < FC_SCOPES; scope++) {
            double total = 0;
            for (int member = 0; fc_scope_has(scope, additive[i]) && member < result->counts[scope];
                 member++) {
                const struct fc_figures *figures = &result->figures[scope][member];
                assert_close(sum(figures->series[additive[i]], 0, bins - 1), figures->summary[additive[i]],
                             1e-8);
                total += figures->summary[additive[i]];
            }
            if (scope != FC_WHOLE && additive[i] == FC_VAR_COST)
                total += billed_to_no_pool(&result->bill);
            if (fc_scope_has(scope, additive[i]))
                assert_close(total, result->figures[FC_WHOLE]->summary[additive[i]], 1e-8);
        }
    }
}

/* How many scenarios showed each of the hard cases. */
struct coverage {
    int with[FC_VARIABLES], scale_downs;
};

static void try_scenario(const char *text, bool also_resolved, struct coverage *coverage)
{
    struct fc_arena arena = {0};
    struct fc_scenario scenario = {0}, resolved = {0};
    read_scenario(&arena, text, &scenario);
    struct log leap = play(&scenario, false), stepwise = play(&scenario, true);
    assert_same(&leap, &stepwise, fc_bin_count(&scenario));
    assert_requests_conserved(&scenario, &leap);
    assert_money_conserved(&scenario, &leap);
    assert_parts_add_up(leap.result, fc_bin_count(&scenario));
    if (also_resolved) {
        read_scenario(&arena, fc_yaml_format(&arena, scenario.resolved), &resolved);
        struct log again = play(&resolved, false);
        assert_same(&leap, &again, fc_bin_count(&scenario));
        free_log(&again);
    }

    bool scaled_down = false;
    for (size_t i = 0; i < leap.lease_count; i++)
        scaled_down |= leap.leases[i].reason == FC_SCALED_DOWN;
    coverage->scale_downs += scaled_down;
    for (int i = 0; i < FC_VARIABLES; i++)
        coverage->with[i] += leap.result->figures[FC_WHOLE]->summary[i] > 0;
    free_log(&leap);
    free_log(&stepwise);
    fc_arena_free(&arena);
}

static void random_scenarios_keep_the_invariants(void **current)
{
    static const int hard_cases[] = {FC_VAR_KV_PREEMPTIONS,
                                     FC_VAR_TIMED_OUT,
                                     FC_VAR_REJECTED,
                                     FC_VAR_LOST,
                                     FC_VAR_RETRIES,
                                     FC_VAR_INTERRUPTIONS,
                                     FC_VAR_CRASHES,
                                     FC_VAR_LAUNCH_FAILURES,
                                     FC_VAR_GPU_HOURS_DRAINING,
                                     FC_VAR_BREACHES_SPOT_LOSS,
                                     FC_VAR_PREFIX_HIT_RATE_GPU,
                                     FC_VAR_COMMITMENT_COVERAGE,
                                     FC_VAR_COMMITMENT_UNUSED,
                                     FC_VAR_JOB_GPU_HOURS_CHECKPOINTING};
    int count = scenarios_to_try(600);
    struct coverage coverage = {0};
    for (int seed = 0; seed < count; seed++) {
        char *text = *current = random_scenario(seed, (struct variation){0});
        try_scenario(text, seed % 4 == 0, &coverage);
        *current = NULL;
        free(text);
    }
    for (size_t i = 0; i < FC_COUNT(hard_cases); i++) {
        print_message("%4d of %d scenarios have %s\n", coverage.with[hard_cases[i]], count,
                      fc_variables[hard_cases[i]].name);
        assert_true(coverage.with[hard_cases[i]] >= count / 20);
    }
    for (int tier = FC_VAR_PREFIX_HIT_RATE_HOST; tier <= FC_VAR_PREFIX_HIT_RATE_SHARED; tier++)
        assert_true(coverage.with[tier] >= count / 100);
    assert_true(coverage.with[FC_VAR_LATE_TURNS] >= count / 50);
    assert_true(coverage.with[FC_VAR_SWAPS] >= count / 50);
    assert_true(coverage.scale_downs >= count / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_scenarios_keep_the_invariants, show_failed_scenario)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

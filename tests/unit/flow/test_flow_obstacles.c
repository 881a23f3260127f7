#include "tests/unit/flow/flow_runs.h"

#define STEADY "arrivals: {rate: 1/s}"
#define FIXED "scaling: {policy: fixed, replicas: 1}"
#define API "api: {input_price: 1, output_price: 1, ttft: 1s, tpot: 10ms"
#define TWO "deployments: [{name: a}, {name: b}]"
#define PREFILL "{name: a, kv_transfer: {to: b, bandwidth: 1GB/s}"
#define WEIGHTED "router: weighted, deployments: [{name: a, weight: 50%}, {name: b, weight: 50%}]"

static const struct {
    const char *workload, *strategy, *obstacle;
    const char *more_workloads;
} cases[] = {
    {STEADY, "", NULL},
    {STEADY, WEIGHTED, NULL},
    {STEADY, "router: overflow, deployments: [{name: a}, {name: b, " API "}}]", NULL},
    {"arrivals: {process: closed, clients: 2}", "", "closed-loop clients"},
    {"arrivals: {rate: 1/s, requests: 10}", "", "a limit on the number of requests"},
    {STEADY ", client_retries: {attempts: 1}", "", "clients that retry"},
    {STEADY ", conversation: {turns: 2, pause: 1s}", "", NULL},
    {STEADY, "", "a limit on a session's wait",
     ", a: {" STEADY
     ", conversation: {turns: 2, pause: 1s}, input_tokens: 1, output_tokens: 1, sla: {session_wait: 1m}}"},
    {STEADY ", conversation: {turns: 2, gap: 1s}", WEIGHTED,
     "conversations that are split between deployments"},
    {STEADY, "router: cheapest-first, " TWO, "deployments that share requests by their load"},
    {STEADY, "router: overflow, " TWO, "overflow to anything but one API"},
    {STEADY, "deployments: [{name: a, " API ", tokens_per_minute: 100}}]", "an API's rate limits"},
    {STEADY, "deployments: [{name: a, " API ", cached_input_price: 0.1}}]", NULL},
    {STEADY ", shared_prefix: 9", "deployments: [{name: a, " API ", cached_input_price: 0.1}}]", NULL},
    {STEADY ", timeout: 1d", "deployments: [{name: a, " API ", batch_discount: 50%}}]", NULL},
    {STEADY, "deployments: [{name: a, " API ", batch_discount: 50%}}]", "an API's batches",
     ", patient: {" STEADY ", input_tokens: 1, output_tokens: 1, timeout: 1d}"},
    {STEADY,
     "deployments: [{name: a, " API ", long_context: [{above: 9, input_price: 2, output_price: 2}]}}]",
     "an API's prices for long prompts"},
    {STEADY ", adapters: {count: 3, size: 1MB}", "", NULL},
    {STEADY ", adapters: {count: 3, size: 1MB}", "lora: {max_loras: 2}", "more adapters than slots"},
    {STEADY, "scaling: {policy: keda, min: 1, metric: running, target: 4}", NULL},
    {STEADY, "scaling: {policy: keda, min: 1, metric: queue, target: 4}",
     "an autoscaler that counts waiting requests"},
    {STEADY, "scaling: {policy: keda, min: 1, query: 'sum(vllm:num_requests_waiting)', target: 4}",
     "an autoscaler that counts waiting requests"},
    {STEADY, "shared_nodes: {}", "shared nodes"},
    {STEADY, "burstable: {baseline: 40%}", "burstable nodes"},
    {STEADY, "engine: {batching: static}", "static or dynamic batching"},
    {STEADY, "pools: [{name: a, max: 1}, {name: b, engine: {max_num_seqs: 2}}]",
     "pools of different hardware"},
    {STEADY, "pools: [{name: a}, {name: b}], resize: {load: [{pool: b, above: 4, below: 1}]}", "resizing"},
    {STEADY ", model: llama-3.1-8b", "deployments: [" PREFILL "}, {name: b}]", NULL},
    {STEADY ", model: llama-3.1-8b",
     "deployments: [" PREFILL "}, {name: b, scaling: {policy: keda, target: 1}}]",
     "separate prefill and decode that scale, or lose replicas"},
    {STEADY ", model: llama-3.1-8b", "deployments: [" PREFILL ", max_queue: 1}, {name: b}]",
     "separate prefill and decode that turn requests away"},
    {STEADY ", model: llama-3.1-8b",
     "deployments: [{name: a, serves: [w]}, {name: b, serves: [j], jobs: {borrow: [a]}}]",
     "jobs on idle replicas",
     ", j: {kind: batch, every: 1d, deadline: 8h, model: llama-3.1-8b, requests: 9, input_tokens: 9, "
     "output_tokens: 9}"},
    {STEADY, "", "more than eight workloads on one deployment",
     ", a: *w, b: *w, c: *w, d: *w, e: *w, f: *w, g: *w, h: *w"},
};

TEST(each_obstacle_is_named)
{
    for (size_t i = 0; i < FC_COUNT(cases); i++) {
        struct trial trial = {0};
        open_trial(
            &trial,
            fc_arena_printf(&trial.arena,
                            ONE_AT_A_TIME
                            "  " FIXED "\nduration: 1d\n"
                            "workloads: {w: &w {%s, input_tokens: 1, output_tokens: 1, sla: {ttft: 1s}}%s}\n"
                            "strategies: {s: {%s}}\n",
                            cases[i].workload, cases[i].more_workloads ? cases[i].more_workloads : "",
                            cases[i].strategy));
        const char *obstacle = fc_flow_obstacle(&trial.scenario, trial.scenario.strategies);
        assert_string_equal(obstacle ? obstacle : "none", cases[i].obstacle ? cases[i].obstacle : "none");
        close_trial(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_obstacle_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

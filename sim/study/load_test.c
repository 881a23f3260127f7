#include "sim/study/load_test.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "sim/input/scenario_read.h"
#include "sim/input/text/yaml.h"

/* One fixed replica and one bin. The instance, engine and traffic are stand-ins. */
static const char frame[] = "duration: 3y\n"
                            "interval: 3y\n"
                            "workloads:\n"
                            "  load:\n"
                            "    arrivals: {process: closed, clients: 1}\n"
                            "    input_tokens: 1\n"
                            "    output_tokens: 1\n"
                            "    sla: {e2e: 1y}\n"
                            "    timeout: 1y\n"
                            "strategies:\n"
                            "  replica:\n"
                            "    instance: {gpus: 1, price: 1/h}\n"
                            "    engine: {step_time: {base: 1s}}\n"
                            "    scaling: {policy: fixed, replicas: 1}\n";

bool fc_load_test_open(struct fc_load_test *test, struct fc_reader *reader)
{
    struct fc_reader quiet = {.arena = reader->arena, .error = reader->error};
    struct fc_scenario *scenario = FC_NEW(reader->arena, struct fc_scenario, 1);
    struct fc_node *root = fc_yaml_parse(&quiet, frame, "load test");
    *test = (struct fc_load_test){.scenario = scenario};
    return root && fc_read_scenario(&quiet, root, scenario);
}

void fc_load_test_close(struct fc_load_test *test)
{
    free(test->records);
}

static void keep_record(void *context, const struct fc_request_record *record)
{
    struct fc_load_test *test = context;
    if ((size_t)record->serial >= test->capacity)
        test->records =
            fc_reserve(test->records, &test->capacity, (size_t)record->serial + 1, sizeof *record);
    test->records[record->serial] = *record;
    test->count++;
}

bool fc_load_test_run(struct fc_load_test *test, const struct fc_hardware *hardware,
                      const struct fc_traffic *traffic, int replication, struct fc_error *error)
{
    struct fc_scenario scenario = *test->scenario;
    struct fc_workload workload = scenario.workloads[0];
    struct fc_strategy strategy = scenario.strategies[0];
    struct fc_deployment deployment = strategy.deployments[0];
    struct fc_pool pool = deployment.pools[0];
    if (test->sla)
        workload.sla = *test->sla;
    workload.traffic = *traffic;
    workload.traffic.clock = scenario.workloads[0].traffic.clock;
    pool.hardware.engine = hardware->engine;
    pool.hardware.engine.gpus = 1;
    /* A benchmark talks straight to the engine, whose own queue takes whatever comes. */
    pool.max_concurrency = INT32_MAX / 2;
    deployment.pools = &pool;
    strategy.deployments = &deployment;
    scenario.workloads = &workload;
    scenario.strategies = &strategy;

    test->count = 0;
    struct fc_run_options options = {.on_request = keep_record, .context = test};
    struct fc_run_result *result = fc_simulate(&scenario, &strategy, replication, &options, error);
    if (!result)
        return false;
    test->sequences = result->figures[FC_WHOLE]->summary[FC_VAR_BATCH_SIZE];
    fc_run_result_free(result);
    return test->count == (traffic->process == FC_TRACE ? traffic->trace_rows : (size_t)traffic->requests) ||
           FC_FAIL(error, FC_NOWHERE,
                   "the load test would take over three years; check the units of its rate and step times");
}

double fc_quantile(double *values, size_t count, double share)
{
    if (!count)
        return NAN;
    double rank = (double)(count - 1) * share, below = floor(rank);
    double low = gsl_stats_select(values, 1, count, (size_t)below);
    return rank == below
               ? low
               : low + (rank - below) * (gsl_stats_select(values, 1, count, (size_t)below + 1) - low);
}

static struct fc_latency summarise(double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return (struct fc_latency){fc_ratio(sum, (double)count), fc_quantile(values, count, 0.5),
                               fc_quantile(values, count, 0.99)};
}

struct fc_load_report fc_load_report(const struct fc_request_record *records, size_t count)
{
    double *ttft = fc_alloc(3 * count + 1, sizeof *ttft), *e2e = ttft + count, *tpot = e2e + count;
    struct fc_load_report report = {0};
    size_t completed = 0, decoded = 0;
    for (const struct fc_request_record *record = records; record < records + count; record++) {
        if (record->outcome != FC_COMPLETED)
            continue;
        report.seconds = fmax(report.seconds, fc_seconds(record->finish - records[0].arrival));
        report.output_tokens += record->output;
        ttft[completed] = fc_seconds(record->first_token - record->arrival);
        e2e[completed++] = fc_seconds(record->finish - record->arrival);
        if (record->output > 1)
            tpot[decoded++] = fc_seconds(record->finish - record->first_token) / (record->output - 1);
    }
    report.failed = count - completed;
    report.ttft = summarise(ttft, completed);
    report.tpot = summarise(tpot, decoded);
    report.e2e = summarise(e2e, completed);
    free(ttft);
    return report;
}

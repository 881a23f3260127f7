/* Writes, plays and compares random scenarios. FLEETCAST_SCENARIOS sets how many a test tries. */
#pragma once

#include "tests/unit/check.h"

#include "sim/engine/run.h"
#include "sim/futures/futures.h"
#include "sim/input/scenario_read.h"
#include "sim/input/text/yaml.h"
#include "tests/unit/engine/random_fleet.h"

static inline int scenarios_to_try(int usually)
{
    const char *wanted = getenv("FLEETCAST_SCENARIOS");
    return wanted ? (int)strtol(wanted, NULL, 10) : usually;
}

/* The caller frees it. */
static inline char *random_scenario(int seed, struct variation variation)
{
    char *text = NULL;
    size_t size;
    struct writer writer = {open_memstream(&text, &size),
                            fc_random_stream((struct fc_seed){seed, 0}, "scenario", ""), variation};
    fprintf(writer.out, "seed: %d\nstart: 2026-01-05T11:57:00Z\n", seed);
    if (seed % 3 == 1)
        fputs("price_trend: -80%/year\n", writer.out);
    if (seed % 7 == 3)
        fputs("uncertainty: {gpu_lifetime: 1h, refused_launches: 20%}\n", writer.out);
    if (seed % 5 == 2)
        write_fleet_scenario(&writer);
    else if (seed % 40 == 18)
        write_encoder_scenario(&writer);
    else if (seed % 10 == 9)
        write_adapter_scenario(&writer);
    else
        write_mixed_scenario(&writer);
    fclose(writer.out);
    return text;
}

/* With `uncertainty`, it gives the first future. */
static inline void read_scenario(struct fc_arena *arena, const char *text, struct fc_scenario *scenario)
{
    struct fc_error error;
    struct fc_reader reader = {arena, &error};
    struct fc_node *root = fc_yaml_parse(&reader, text, "random.yaml");
    if (!root || !fc_read_scenario(&reader, root, scenario))
        fail_msg("%s", error.text);
    if (scenario->uncertainty.is_sampled) {
        struct fc_scenario *stated = memcpy(FC_NEW(arena, struct fc_scenario, 1), scenario, sizeof *scenario);
        *scenario = fc_world_in(arena, fc_learn_futures(arena, stated, 0), stated->strategies,
                                &(struct fc_future){{stated->seed, 0}})
                        ->scenario;
    }
}

struct log {
    struct fc_request_record *requests; /* by serial */
    struct fc_lease_record *leases;
    size_t request_count, request_capacity, lease_count, lease_capacity;
    struct fc_run_result *result;
};

static inline void keep_request(void *context, const struct fc_request_record *record)
{
    struct log *log = context;
    log->requests =
        fc_reserve(log->requests, &log->request_capacity, (size_t)record->serial + 1, sizeof *record);
    assert_int_equal(log->requests[record->serial].output, 0);
    log->requests[record->serial] = *record;
    log->request_count++;
}

static inline void keep_lease(void *context, const struct fc_lease_record *record)
{
    struct log *log = context;
    log->leases = fc_reserve(log->leases, &log->lease_capacity, log->lease_count + 1, sizeof *record);
    log->leases[log->lease_count++] = *record;
}

static inline struct log play(const struct fc_scenario *scenario, bool stepwise)
{
    struct log log = {0};
    struct fc_error error;
    struct fc_run_options options = {stepwise, keep_request, keep_lease, &log};
    log.result =
        fc_simulate(scenario, &scenario->strategies[scenario->strategy_count - 1], 0, &options, &error);
    assert_non_null(log.result);
    return log;
}

static inline void free_log(struct log *log)
{
    free(log->requests);
    free(log->leases);
    fc_run_result_free(log->result);
}

static inline void assert_same_number(double a, double b, int variable)
{
    if (a != b && !(isnan(a) && isnan(b)))
        fail_msg("%s differs: %.17g and %.17g", fc_variables[variable].name, a, b);
}

static inline void assert_same_requests(const struct log *a, const struct log *b)
{
    assert_int_equal(a->request_count, b->request_count);
    for (size_t i = 0; i < a->request_count; i++)
        assert_memory_equal(&a->requests[i], &b->requests[i],
                            offsetof(struct fc_request_record, cause) + sizeof(enum fc_cause));
}

static inline void assert_same(const struct log *a, const struct log *b, int bins)
{
    assert_same_requests(a, b);
    assert_int_equal(a->lease_count, b->lease_count);
    for (size_t i = 0; i < a->lease_count; i++)
        assert_memory_equal(&a->leases[i], &b->leases[i], sizeof *a->leases);
    for (int scope = 0; scope < FC_SCOPES; scope++) {
        for (int member = 0; member < a->result->counts[scope]; member++) {
            const struct fc_figures *x = &a->result->figures[scope][member],
                                    *y = &b->result->figures[scope][member];
            for (int i = 0; i < FC_VARIABLES; i++) {
                assert_same_number(x->summary[i], y->summary[i], i);
                for (int bin = 0; x->series[i] && bin < bins; bin++)
                    assert_same_number(x->series[i][bin], y->series[i][bin], i);
            }
        }
    }
}

/* A teardown, for a test whose state is the text that it is trying. */
static inline int show_failed_scenario(void **current)
{
    if (*current)
        fputs(*current, stderr);
    free(*current);
    return 0;
}

/* Scenarios, and the YAML and JSON files that they name. */
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "sim/engine/run.h"
#include "sim/fleetcast.h"
#include "sim/input/text/yaml.h"

static bool read_tree(const struct fuzz_case *input, struct fc_node *root, struct fc_scenario *scenario)
{
    struct fc_reading reading = *input->built_in;
    reading.catalog = fc_node_get(root, "catalog") ? NULL : reading.catalog;
    return root && fc_read_scenario_with(input->reader, root, &reading, scenario);
}

/* A results file keeps the resolved scenario so that it can be run again. */
static void read_twice(const struct fuzz_case *input, struct fc_node *root)
{
    struct fc_scenario scenario = {0};
    if (!read_tree(input, root, &scenario))
        return;
    const char *resolved = fc_yaml_format(input->reader->arena, scenario.resolved);
    if (!read_tree(input, fc_yaml_parse(input->reader, resolved, "resolved"), &(struct fc_scenario){0})) {
        fprintf(stderr, "%s\nThe resolved scenario is refused: %s\n", resolved, input->reader->error->text);
        abort();
    }
}

void fuzz_scenario(const struct fuzz_case *input)
{
    struct fc_node *root = fc_yaml_load(input->reader, FUZZ_FILE, FC_NOWHERE);
    if (fc_node_get(root, "sweep"))
        fc_scenario_free(fc_scenario_load(FUZZ_FILE, NULL, 0, input->reader->error));
    else
        read_twice(input, root);
}

void fuzz_manifest(const struct fuzz_case *input)
{
    static const char scenario[] =
        "{duration: 1h, workloads: {w: {arrivals: {rate: 1/s}, input_tokens: 9, output_tokens: 9}},"
        " strategies: {s: {instance: {gpus: 1, price: 1/h}, cold_start: {weights: 1s},"
        " engine: {step_time: {base: 1ms, per_token: 0, per_context_token: 0}},"
        " scaling: {manifest: " FUZZ_FILE "}}}}";
    read_twice(input, fc_yaml_parse(input->reader, scenario, "scenario"));
}

void fuzz_model(const struct fuzz_case *input)
{
    static const char scenario[] =
        "{duration: 1h, workloads: {w: {arrivals: {rate: 1/s}, input_tokens: 9, output_tokens: 9,"
        " model: " FUZZ_FILE "}},"
        " strategies: {s: {instance: aws/p5en.48xlarge, scaling: {policy: fixed, replicas: 1}}}}";
    read_twice(input, fc_yaml_parse(input->reader, scenario, "scenario"));
}

static atomic_bool out_of_time; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void note_time_is_up(int signal)
{
    (void)signal;
    out_of_time = true;
}

/* Whatever is accepted must play without overflow, and stop when it is told to. */
void fuzz_simulation(const struct fuzz_case *input)
{
    struct fc_node *root = fc_yaml_load(input->reader, FUZZ_FILE, FC_NOWHERE);
    struct fc_scenario scenario = {0};
    fc_node_take(root, "sweep");
    if (!read_tree(input, root, &scenario))
        return;
    signal(SIGVTALRM, note_time_is_up);
    out_of_time = false;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    const struct fc_run_options options = {.stop = &out_of_time};
    for (int i = 0; i < scenario.strategy_count && !out_of_time; i++) {
        struct fc_run_result *result =
            fc_simulate(&scenario, &scenario.strategies[i], 0, &options, input->reader->error);
        if (result)
            fc_run_result_free(result);
    }
}

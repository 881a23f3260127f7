#include "tools/cli/report.h"

#include <stdio.h>

#include "tools/cli/watch.h"

static enum fc_status run(const struct fc_arguments *arguments)
{
    static const struct fc_param jobs = {.name = "jobs", .kind = FC_PARAM_INT, .min = 1, .max = 4096};
    struct fc_watch watch;
    struct fc_study_options study = {.stepwise = fc_option(arguments, "stepwise"),
                                     .log_requests = fc_option(arguments, "requests"),
                                     .on_progress = fc_watch_progress,
                                     .context = &watch};
    struct fc_scenario *scenario =
        fc_option_bind(arguments, &jobs, &study.threads) ? fc_load_operand(arguments) : NULL;
    if (!scenario)
        return FC_BAD_INPUT;
    fc_print_warnings(&scenario->warnings);
    const char *path = fc_option(arguments, "output");
    path = path ? path : fc_default_output(arguments->arena, arguments->operands.items[0], ".h5");

    fc_watch_start(&watch);
    enum fc_status status = fc_run_study(scenario, path, &study, arguments->error);
    fc_watch_clear(&watch);
    if (status == FC_DONE && !fc_show_results(arguments, path, &scenario->warnings))
        status = FC_FAILED;
    if (status == FC_DONE && fflush(stdout) == 0)
        fprintf(stderr, "Wrote %s\n", path);
    fc_scenario_free(scenario);
    return status;
}

static const struct fc_option options[] = {
    {"output", 'o', "FILE", "The results file; by default results/NAME.h5"},
    {"jobs", 'j', "N", "Runs to play at once; by default one for each processor"},
    FC_SET_OPTION,
    {"requests", 0, NULL, "Also write every request, as /request_log"},
    {"stepwise", 0, NULL, "Walk every step instead of leaping: slower, with the same results"},
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_run = {
    "run",   "SCENARIO", "Simulate every strategy, write the results file and print the comparison", 1, 1,
    options, run};

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/study/thread_pool.h"
#include "tools/cli/command.h"
#include "tools/cli/plan/plan_text.h"
#include "tools/cli/print/output_file.h"
#include "tools/cli/watch.h"

enum { QUIET_SECONDS = 15 };

/* A search cannot tell how much is left, so it shows what it is doing. */
static bool on_progress(void *context, const char *stage, int64_t runs)
{
    struct fc_watch *watch = context;
    if (watch->began == 0)
        fc_watch_start(watch);
    double now = fc_clock_seconds(), elapsed = now - watch->began;
    if (elapsed > 1 &&
        now - watch->shown_at > (watch->on_terminal ? 0.09 : fmax(QUIET_SECONDS, elapsed / 4))) {
        fprintf(stderr, watch->on_terminal ? "\r%s: %lld runs in %.0f s\033[K" : "%s: %lld runs in %.0f s\n",
                stage, (long long)runs, elapsed);
        watch->drawn = watch->on_terminal;
        watch->shown_at = now;
    }
    return sigtimedwait(&watch->stopping, NULL, &(struct timespec){0}) < 0;
}

static bool read_options(const struct fc_arguments *arguments, struct fc_plan_options *options)
{
    static const struct fc_param jobs = {.name = "jobs", .kind = FC_PARAM_INT, .min = 1, .max = 4096},
                                 runs = {.name = "runs", .kind = FC_PARAM_INT64, .min = 1},
                                 time = {.name = "time", .kind = FC_PARAM_DURATION, .positive = true};
    fc_time allowed = 0;
    if (!fc_option_bind(arguments, &jobs, &options->threads) ||
        !fc_option_bind(arguments, &runs, &options->runs) || !fc_option_bind(arguments, &time, &allowed))
        return false;
    options->seconds = fc_seconds(allowed);
    options->backtest = fc_option(arguments, "backtest");
    options->force = fc_option(arguments, "force");
    return true;
}

static const struct fc_file_kind winner_kind = {"a winner that `fleetcast plan` wrote",
                                                "^# The winner of `fleetcast plan`"};

static enum fc_status write_winner(FILE *stream, void *answer)
{
    fprintf(stream,
            "# The winner of `fleetcast plan`. Running it plays the first of the futures that confirmed it, "
            "exactly.\n%s",
            fc_answer_scenario(answer));
    return FC_DONE;
}

static enum fc_status write_recipe(FILE *stream, void *recipe)
{
    fputs(((const struct fc_recipe *)recipe)->file_text, stream);
    return FC_DONE;
}

/* Asked before the search too, so that it is not lost to a mistyped path. */
static bool make_deploy_directory(const struct fc_arguments *arguments)
{
    const char *directory = fc_option(arguments, "deploy");
    if (!directory || mkdir(directory, 0777) == 0 ||
        (errno == EEXIST && access(fc_arena_printf(arguments->arena, "%s/.", directory), W_OK) == 0))
        return true;
    fc_error_set(arguments->error, FC_IN_FILE(directory), "cannot write files here: %s", strerror(errno));
    return false;
}

/* None is written unless all may be. */
static enum fc_status write_deployments(const struct fc_arguments *arguments, const struct fc_answer *answer,
                                        const struct fc_notes *inputs)
{
    static const struct fc_file_kind kind = {"a file that `fleetcast plan --deploy` wrote",
                                             "^" FC_DEPLOY_HEADING};
    enum fc_status status = FC_DONE;
    if (!answer->settings->deployment)
        fputs("The winner has no servers of its own to deploy\n", stderr);
    for (int writing = 0; writing < 2; writing++) {
        for (const struct fc_recipe *recipe = answer->settings; recipe->deployment && status == FC_DONE;
             recipe++) {
            struct fc_output output = {
                fc_arena_printf(arguments->arena, "%s/%s", fc_option(arguments, "deploy"), recipe->file_name),
                &kind, *inputs};
            if (writing)
                status = fc_write_output(arguments, &output, write_recipe, (void *)recipe);
            else if (!fc_can_write(arguments, &output))
                status = FC_BAD_INPUT;
        }
    }
    return status;
}

/* The answer is printed even if a file cannot be written. */
static enum fc_status deliver(const struct fc_arguments *arguments, struct fc_answer *answer,
                              const struct fc_notes *inputs, const char *results, enum fc_status status)
{
    const char *winner = fc_option(arguments, "output");
    if (fc_option(arguments, "json"))
        fputs(fc_answer_json(answer), stdout);
    else if (status != FC_DONE || !fc_is_standard_output(winner))
        fc_print_answer(arguments->arena, answer, fc_option(arguments, "details"));
    fflush(stdout);
    if (status == FC_DONE && winner)
        status = fc_write_output(arguments, &(struct fc_output){winner, &winner_kind}, write_winner, answer);
    if (status == FC_DONE && fc_option(arguments, "deploy"))
        status = write_deployments(arguments, answer, inputs);
    if (answer->resumed)
        fprintf(stderr, "Took over %lld runs from an earlier attempt\n", (long long)answer->resumed);
    if (answer->has_results)
        fprintf(stderr, "Wrote %s\n", results);
    if (status == FC_INFEASIBLE)
        fc_error_set(arguments->error, FC_NOWHERE,
                     "fleetcast plan: no strategy was found to meet the constraints%s",
                     winner ? "; no winner was written" : "");
    return status;
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    struct fc_watch watch = {0};
    struct fc_plan_options options = {.on_progress = on_progress, .context = &watch};
    struct fc_scenario *scenario = read_options(arguments, &options) ? fc_load_operand(arguments) : NULL;
    if (!scenario)
        return FC_BAD_INPUT;
    const char *winner = fc_option(arguments, "output");
    options.results = fc_results_path(arguments, "results", "-plan.h5", &scenario->inputs);
    enum fc_status status = FC_BAD_INPUT;
    if (winner && options.results && strcmp(winner, options.results) == 0) {
        fc_error_set(arguments->error, FC_IN_FILE(winner),
                     "-o names the winner's scenario, and --results the results; give each its own file");
    } else if (fc_is_standard_output(winner) && fc_option(arguments, "json")) {
        fc_error_set(arguments->error, FC_NOWHERE,
                     "fleetcast plan: -o - and --json cannot share standard output");
    } else if (options.results && make_deploy_directory(arguments) &&
               (!winner ||
                fc_can_write(arguments, &(struct fc_output){winner, &winner_kind, scenario->inputs}))) {
        struct fc_answer *answer;
        status = fc_plan(scenario, &options, &answer, arguments->error);
        fc_watch_clear(&watch);
        if (answer)
            status = deliver(arguments, answer, &scenario->inputs, options.results, status);
        fc_answer_free(answer);
    }
    fc_scenario_free(scenario);
    return status;
}

static const struct fc_option options[] = {
    {"output", 'o', "FILE", "Write the winner as a scenario"},
    {"deploy", 0, "DIR", "Write the winner as Kubernetes manifests, or as its provider's settings"},
    {"results", 0, "FILE", "The results file; by default results/NAME-plan.h5"},
    FC_FORCE_OPTION,
    {"details", 0, NULL,
     "Also print the runners-up, the stress tests, the cautions and the settings to deploy"},
    {"backtest", 0, NULL,
     "Also plan on each stretch of the recorded history, and replay on the week after it"},
    {"runs", 0, "N", "The most runs to make; by default 20,000. The same budget gives the same answer"},
    {"time", 0, "TIME", "The longest to take, such as 10m"},
    {"jobs", 'j', "N", "Runs to play at once; by default one for each processor"},
    FC_SET_OPTION,
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_plan = {
    "plan", "SCENARIO", "Find the cheapest strategy that is likely to meet the SLA, and say how sure that is",
    1,      1,          options,
    run};

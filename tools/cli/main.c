#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/reader.h"
#include "tools/cli/command.h"

extern const struct fc_command fc_command_run, fc_command_check, fc_command_show;
extern const struct fc_command fc_command_catalog, fc_command_knee, fc_command_calibrate,
    fc_command_reference;

extern const struct fc_command fc_command_trace __attribute__((weak)), fc_command_merge __attribute__((weak)),
    fc_command_plan __attribute__((weak));

static const struct fc_command *const commands[] = {
    &fc_command_run,   &fc_command_check,   &fc_command_plan, &fc_command_show,      &fc_command_merge,
    &fc_command_trace, &fc_command_catalog, &fc_command_knee, &fc_command_calibrate, &fc_command_reference,
};

static void print_commands(FILE *stream)
{
    fputs("usage: fleetcast COMMAND [options]\n\n"
          "Simulates ways of getting GPUs for LLM traffic, and compares their cost and SLA breaches.\n\n",
          stream);
    for (size_t i = 0; i < FC_COUNT(commands); i++)
        if (commands[i])
            fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`fleetcast COMMAND --help` lists its options, and `fleetcast --version` gives the release.\n",
          stream);
}

static enum fc_status dispatch(int argc, char **argv, struct fc_arguments *arguments)
{
    bool help = strcmp(argv[0], "help") == 0 || strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0;
    if (strcmp(argv[0], "--version") == 0) {
        printf("fleetcast %s\n", fc_version());
        return FC_DONE;
    }
    if (help && argc == 1) {
        print_commands(stdout);
        return FC_DONE;
    }
    struct fc_hint hint = {.wrong = argv[help]};
    for (size_t i = 0; i < FC_COUNT(commands); i++) {
        if (!commands[i])
            continue;
        fc_hint_consider(&hint, commands[i]->name);
        if (strcmp(commands[i]->name, hint.wrong) != 0)
            continue;
        arguments->command = commands[i];
        if (!help && !fc_parse_arguments(argc, argv, arguments, &help))
            return FC_BAD_INPUT;
        if (!help)
            return commands[i]->run(arguments);
        fc_print_help(commands[i]);
        return FC_DONE;
    }
    fc_error_set(arguments->error, FC_NOWHERE, "fleetcast: unknown command '%s'; %s", hint.wrong,
                 fc_hint_text(&hint));
    return FC_BAD_INPUT;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return FC_BAD_INPUT;
    }
    /* A file-size limit should fail a write, not kill the process. */
    signal(SIGXFSZ, SIG_IGN);
    struct fc_arena arena = {0};
    struct fc_error error = {{0}};
    enum fc_status status =
        dispatch(argc - 1, argv + 1, &(struct fc_arguments){.arena = &arena, .error = &error});
    bool answered = status == FC_DONE || status == FC_INFEASIBLE || status == FC_ALARM;
    if (answered && (fflush(stdout) != 0 || ferror(stdout))) {
        fc_error_set(&error, FC_NOWHERE, "fleetcast: cannot write the output: %s", strerror(errno));
        status = FC_FAILED;
    }
    if (status != FC_DONE)
        fprintf(stderr, "%s\n", error.text);
    fc_arena_free(&arena);
    return (int)status;
}

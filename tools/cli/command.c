#include "tools/cli/command.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "tools/cli/help/examples.h"

enum { FIRST_LONG = 256 };

static size_t count_options(const struct fc_command *command)
{
    size_t count = 0;
    while (command->options[count].name)
        count++;
    return count;
}

static bool refuse_option(const struct fc_arguments *arguments, const char *word)
{
    struct fc_hint hint = {.wrong = word};
    for (const struct fc_option *option = arguments->command->options; option->name; option++)
        fc_hint_consider(&hint, fc_arena_printf(arguments->arena, "--%s", option->name));
    return FC_FAIL(arguments->error, FC_NOWHERE, "fleetcast %s: unknown option '%s'; %s",
                   arguments->command->name, word, fc_hint_text(&hint));
}

static bool take_option(struct fc_arguments *arguments, int code, const char *value)
{
    const struct fc_command *command = arguments->command;
    size_t index = code >= FIRST_LONG ? (size_t)(code - FIRST_LONG) : 0;
    while (code < FIRST_LONG && command->options[index].letter != code)
        index++;
    struct fc_words *values = &arguments->values[index];
    if (values->count && value && !command->options[index].repeats)
        return FC_FAIL(arguments->error, FC_NOWHERE, "fleetcast %s: --%s is given twice", command->name,
                       command->options[index].name);
    values->items[values->count++] = value ? value : "";
    return true;
}

static bool check_operands(const struct fc_arguments *arguments)
{
    const struct fc_command *command = arguments->command;
    if (arguments->operands.count > command->most_operands)
        return FC_FAIL(arguments->error, FC_NOWHERE,
                       "fleetcast %s: unexpected argument '%s'; see fleetcast %s --help", command->name,
                       arguments->operands.items[command->most_operands], command->name);
    return arguments->operands.count >= command->least_operands ||
           FC_FAIL(arguments->error, FC_NOWHERE, "usage: fleetcast %s %s [options]", command->name,
                   command->operands);
}

bool fc_parse_arguments(int argc, char **argv, struct fc_arguments *arguments, bool *help)
{
    const struct fc_option *options = arguments->command->options;
    size_t count = count_options(arguments->command);
    struct option *longs = FC_NEW(arguments->arena, struct option, count + 2);
    const char *letters = "-:h";
    arguments->operands.items = FC_NEW(arguments->arena, const char *, (size_t)argc);
    arguments->values = FC_NEW(arguments->arena, struct fc_words, count);
    for (size_t i = 0; i < count; i++) {
        longs[i] = (struct option){options[i].name, options[i].value != NULL, NULL, FIRST_LONG + (int)i};
        arguments->values[i].items = FC_NEW(arguments->arena, const char *, (size_t)argc);
        if (options[i].letter)
            letters = fc_arena_printf(arguments->arena, "%s%c%s", letters, options[i].letter,
                                      options[i].value ? ":" : "");
    }
    longs[count] = (struct option){"help", no_argument, NULL, 'h'};

    for (int code, at = 1; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1; at = optind) {
        /* An abbreviation that works today could become ambiguous in a later release. */
        bool abbreviated =
            code >= FIRST_LONG && strcspn(argv[at] + 2, "=") != strlen(options[code - FIRST_LONG].name);
        if (code == '?' || abbreviated)
            return refuse_option(arguments, argv[at]);
        if (code == ':')
            return FC_FAIL(arguments->error, FC_NOWHERE, "fleetcast %s: %s needs a value",
                           arguments->command->name, argv[at]);
        if (code == 'h')
            return *help = true;
        if (code == 1)
            arguments->operands.items[arguments->operands.count++] = optarg;
        else if (!take_option(arguments, code, optarg))
            return false;
    }
    while (optind < argc)
        arguments->operands.items[arguments->operands.count++] = argv[optind++];
    return check_operands(arguments);
}

void fc_print_help(const struct fc_command *command)
{
    printf("usage: fleetcast %s %s%s[options]\n\n%s.\n%s", command->name, command->operands,
           command->operands[0] ? " " : "", command->summary, command->options->name ? "\n" : "");
    for (const struct fc_option *option = command->options; option->name; option++) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", width < 30 ? 30 - width : 1, "", option->help);
    }
    fc_print_examples(stdout, command->name);
}

struct fc_words fc_option_values(const struct fc_arguments *arguments, const char *name)
{
    const struct fc_option *option = arguments->command->options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    assert(option->name);
    return arguments->values[option - arguments->command->options];
}

const char *fc_option(const struct fc_arguments *arguments, const char *name)
{
    struct fc_words values = fc_option_values(arguments, name);
    return values.count ? values.items[0] : NULL;
}

bool fc_option_bind(const struct fc_arguments *arguments, const struct fc_param *param, void *field)
{
    const char *text = fc_option(arguments, param->name);
    struct fc_reader reader = {.arena = arguments->arena, .error = arguments->error};
    struct fc_location at = {.flag = fc_arena_printf(arguments->arena, "--%s", param->name)};
    return !text || fc_bind_value(&reader, fc_node_scalar(arguments->arena, text, at), param, field);
}

struct fc_scenario *fc_load_operand(const struct fc_arguments *arguments)
{
    struct fc_words overrides = fc_option_values(arguments, "set");
    return fc_scenario_load(arguments->operands.items[0], overrides.items, overrides.count, arguments->error);
}

void fc_print_warnings(const struct fc_notes *warnings)
{
    for (const struct fc_note *note = warnings->first; note; note = note->next)
        fprintf(stderr, "warning: %s\n", note->text);
}

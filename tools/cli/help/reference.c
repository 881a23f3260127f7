/* Prints the tables that the parser and the results file are made from, as Markdown: docs/reference.md. */
#include <stdio.h>

#include "sim/output/metrics/variables.h"
#include "tools/cli/help/key_sections.h"
#include "tools/cli/help/man_page.h"

static void print_row(const struct fc_key_row *row)
{
    printf("| `%s` | %s | %s | %s |\n", row->path, row->value, row->fallback, row->help);
}

static void print_sections(struct fc_arena *arena)
{
    const struct fc_key_section *first = fc_key_sections(arena);
    for (const struct fc_key_section *section = first; section->places; section++) {
        if (section->chapter)
            printf("\n## %s\n", section->chapter);
        if (section == first)
            puts("\nA `length` or a `time` is a constant or a distribution; "
                 "[scenarios.md](scenarios.md) gives the units.");
        if (!section->title)
            continue;
        printf("\n### %s\n\n%s.\n", section->title, section->about);
        if (section->params)
            puts("\n| Key | Value | Default | Meaning |\n|---|---|---|---|");
        fc_each_key(arena, section->params, print_row);
    }
}

static void print_variables(void)
{
    static const char *const subjects[] = {
        [FC_OF_REQUESTS] = "requests", [FC_OF_FLEET] = "fleet", [FC_OF_BOTH] = "both"};
    puts("\n## Result variables\n\nWorkloads have the variables of requests, pools those of the fleet, and "
         "strategies and deployments all.\n\n"
         "| Variable | Units | Of | Also by bin | Meaning |\n|---|---|---|---|---|");
    for (const struct fc_variable_info *info = fc_variables; info < fc_variables + FC_VARIABLES; info++)
        printf("| `%s` | %s | %s | %s | %s |\n", info->name, info->units, subjects[info->subject],
               info->in_series ? "yes" : "", info->long_name);
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    if (fc_option(arguments, "man")) {
        fc_print_man_page(arguments->arena);
        return FC_DONE;
    }
    puts("# Reference\n\nThis page is the output of `fleetcast reference`.");
    print_sections(arguments->arena);

    print_variables();
    return FC_DONE;
}

static const struct fc_option options[] = {{"man", 0, NULL, "Print the man page instead"}, {0}};

const struct fc_command fc_command_reference = {
    "reference", "", "Print every scenario key, policy and result variable", 0, 0, options, run};

#include "tools/cli/help/man_page.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "tools/cli/help/examples.h"
#include "tools/cli/help/key_sections.h"

/* Escaped for roff. What stands between backticks becomes bold. */
static void put(const char *text)
{
    bool bold = false;
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '`')
            fputs((bold = !bold) ? "\\fB" : "\\fR", stdout);
        else if (strchr("-\\'", *text))
            fputs(*text == '-' ? "\\-" : *text == '\'' ? "\\(aq" : "\\e", stdout);
        else
            putchar(*text);
    }
}

static void put_line(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    put(text);
    puts(after);
}

static void print_examples(const char *topic)
{
    for (const struct fc_example *example = fc_examples; example->topic; example++) {
        if (strcmp(example->topic, topic) != 0)
            continue;
        put_line(".PP\n", example->meaning, ":");
        put_line(".RS 4\n.EX\nfleetcast ", example->line, "\n.EE\n.RE");
    }
}

static void print_command(struct fc_arena *arena, const struct fc_command *command)
{
    put_line(".SS \"", fc_arena_printf(arena, "%s %s", command->name, command->operands), "\"");
    put_line("", command->summary, ".");
    for (const struct fc_option *option = command->options; option->name; option++) {
        const char *letter = option->letter ? fc_arena_printf(arena, "`-%c`, ", option->letter) : "";
        put_line(
            ".TP\n",
            fc_arena_printf(arena, "%s`--%s` %s", letter, option->name, option->value ? option->value : ""),
            "");
        put_line("", option->help, ".");
    }
    print_examples(command->name);
}

static void print_key(const struct fc_key_row *row)
{
    fputs(".TP\n\\fB", stdout);
    put(row->path);
    put_line(row->value[0] ? "\\fR: " : "\\fR", row->value, "");
    put_line("", row->help, ".");
    if (strcmp(row->fallback, "required") == 0)
        puts("Required.");
    else if (row->fallback[0])
        put_line("Default: ", row->fallback, ".");
}

static void print_keys(struct fc_arena *arena)
{
    for (const struct fc_key_section *section = fc_key_sections(arena); section->places; section++) {
        if (section->chapter) {
            fputs(".SH ", stdout);
            for (const char *c = section->chapter; *c; c++)
                putchar(toupper((unsigned char)*c));
            putchar('\n');
        }
        if (!section->title)
            continue;
        put_line(".SS \"", section->title, "\"");
        put_line("", section->about, ".");
        fc_each_key(arena, section->params, print_key);
    }
}

void fc_print_man_page(struct fc_arena *arena)
{
    printf(".TH FLEETCAST 1 \"\" \"fleetcast %s\" \"User Commands\"\n.ad l\n.nh\n", fc_version());
    puts(".SH NAME\nfleetcast \\- find the cheapest way to get GPUs for LLM traffic\n"
         ".SH SYNOPSIS\n.B fleetcast\n.I COMMAND\n.RI [ options ]\n"
         ".SH DESCRIPTION\n" FC_PURPOSE ".\n"
         "A scenario is a YAML file, whose keys are listed below.\n"
         "Quantities carry units, as in 250ms, 2h, 20/s, 2.00/h, 80GiB and 99%.");
    print_examples("");
    puts(".SH COMMANDS");
    for (size_t i = 0; i < fc_command_count; i++)
        print_command(arena, fc_commands[i]);
    puts(".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nFailed while running.\n.TP\n2\nBad usage or input.\n"
         ".TP\n3\nNo strategy meets the constraints.\n"
         ".TP\n4\nA condition of \\fBcompare \\-\\-fail\\-on\\fR holds.\n.TP\n130\nInterrupted.");
    print_keys(arena);
}

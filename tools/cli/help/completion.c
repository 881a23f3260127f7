/* Completion scripts, made from the tables of commands and options. */
#include <stdio.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "tools/cli/command.h"

/* The words of an operand written "a|b|c", with spaces between; NULL when it takes any. */
static const char *operand_choices(struct fc_arena *arena, const struct fc_command *command)
{
    const char *first = command->operands + strspn(command->operands, "[");
    char *words = fc_arena_printf(arena, "%.*s", (int)strcspn(first, "] "), first);
    if (!strchr(words, '|'))
        return NULL;
    for (char *bar; (bar = strchr(words, '|'));)
        *bar = ' ';
    return words;
}

static bool takes_a_path(const struct fc_option *option)
{
    return option->value && (strstr(option->value, "FILE") || strcmp(option->name, "output") == 0 ||
                             strcmp(option->name, "model") == 0);
}

/* For use between single quotes. `special` characters get a backslash. */
static void put_quoted(const char *text, const char *special)
{
    for (; *text; text++)
        printf(*text == '\'' ? "'\\'%c" : strchr(special, *text) ? "\\%c" : "%c", *text);
}

static void print_bash_case(struct fc_arena *arena, const struct fc_command *command)
{
    const char *choices = operand_choices(arena, command), *plain = "";
    printf("        %s) options='--help", command->name);
    for (const struct fc_option *option = command->options; option->name; option++) {
        printf(" --%s", option->name);
        if (option->value && !takes_a_path(option))
            plain = option->letter
                        ? fc_arena_printf(arena, "%s --%s -%c", plain, option->name, option->letter)
                        : fc_arena_printf(arena, "%s --%s", plain, option->name);
    }
    printf("' plain='%s ' words='%s' ;;\n", plain, choices ? choices : "");
}

static void print_bash(struct fc_arena *arena)
{
    fputs("# shellcheck shell=bash\n_fleetcast() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} plain=\n"
          "    local options='--help --version' words='",
          stdout);
    for (size_t i = 0; i < fc_command_count; i++)
        printf("%s ", fc_commands[i]->name);
    puts("help'\n    ((COMP_CWORD == 1)) || case ${COMP_WORDS[1]} in");
    for (size_t i = 0; i < fc_command_count; i++)
        print_bash_case(arena, fc_commands[i]);
    puts("    esac\n"
         "    COMPREPLY=()\n"
         "    if [[ $plain == *\" $before \"* ]]; then\n"
         "        compopt +o default 2>/dev/null\n"
         "    elif [[ $word == -* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
         "    elif ((COMP_CWORD <= 2)); then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "    fi\n"
         "    return 0\n}\ncomplete -o default -F _fleetcast fleetcast");
}

static void print_zsh_case(struct fc_arena *arena, const struct fc_command *command)
{
    const char *choices = operand_choices(arena, command);
    printf("    %s) _arguments '--help[List the options]'", command->name);
    for (const struct fc_option *option = command->options; option->name; option++) {
        printf(" \\\n        %s", option->repeats ? "'*'" : "");
        if (option->letter)
            printf("{-%c,--%s}'[", option->letter, option->name);
        else
            printf("--%s'[", option->name);
        put_quoted(option->help, "[]:\\");
        printf("]%s'", takes_a_path(option) ? ":file:_files" : option->value ? ":value: " : "");
    }
    if (choices)
        printf(" '1:word:(%s)' '*:word: ' ;;\n", choices);
    else
        puts(" '*:file:_files' ;;");
}

static void print_zsh(struct fc_arena *arena)
{
    puts("#compdef fleetcast\nlocal -a fleetcast_commands=(");
    for (size_t i = 0; i < fc_command_count; i++) {
        printf("    '%s:", fc_commands[i]->name);
        put_quoted(fc_commands[i]->summary, "");
        puts("'");
    }
    puts(")\nif ((CURRENT == 2)); then\n    _describe command fleetcast_commands\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (size_t i = 0; i < fc_command_count; i++)
        print_zsh_case(arena, fc_commands[i]);
    puts("esac");
}

static void print_fish_command(struct fc_arena *arena, const struct fc_command *command)
{
    const char *choices = operand_choices(arena, command);
    const char *within =
        fc_arena_printf(arena, "complete -c fleetcast -n '__fish_seen_subcommand_from %s'", command->name);
    printf("complete -c fleetcast -n __fish_use_subcommand -f -a %s -d '", command->name);
    put_quoted(command->summary, "\\");
    puts("'");
    if (choices)
        printf("%s -f -a '%s'\n", within, choices);
    for (const struct fc_option *option = command->options; option->name; option++) {
        printf("%s -l %s%s", within, option->name, takes_a_path(option) ? " -r" : option->value ? " -x" : "");
        if (option->letter)
            printf(" -s %c", option->letter);
        fputs(" -d '", stdout);
        put_quoted(option->help, "\\");
        puts("'");
    }
}

static void print_fish(struct fc_arena *arena)
{
    for (size_t i = 0; i < fc_command_count; i++)
        print_fish_command(arena, fc_commands[i]);
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    static const char *const shells[] = {"bash", "zsh", "fish", NULL};
    static void (*const printers[])(struct fc_arena *) = {print_bash, print_zsh, print_fish};
    static const struct fc_param param = {.name = "shell", .kind = FC_PARAM_CHOICE, .choices = shells};
    struct fc_reader reader = {.arena = arguments->arena, .error = arguments->error};
    struct fc_location at = {.flag = "fleetcast completion"};
    int shell;
    if (!fc_bind_value(&reader, fc_node_scalar(reader.arena, arguments->operands.items[0], at), &param,
                       &shell))
        return FC_BAD_INPUT;
    printers[shell](arguments->arena);
    return FC_DONE;
}

static const struct fc_option options[] = {{0}};

const struct fc_command fc_command_completion = {
    "completion", "bash|zsh|fish", "Print a shell's completion script", 1, 1, options, run};

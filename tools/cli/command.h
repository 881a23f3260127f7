/* A command is one file and one row of the table in main.c. Its options are declared once, for parsing,
 * --help, the man page and completion. Its examples are in examples.c. */
#pragma once

#include "models/base/memory.h"
#include "sim/fleetcast.h"

/* A table of these ends with a row whose name is NULL. */
struct fc_option {
    const char *name;
    char letter;       /* 0 when it has none */
    const char *value; /* what --help calls the value; NULL for a flag */
    const char *help;
    bool repeats;
};

struct fc_words {
    const char **items;
    size_t count;
};

struct fc_arguments {
    const struct fc_command *command;
    struct fc_words operands, *values; /* the values go by option */
    struct fc_arena *arena;            /* freed when the command ends */
    struct fc_error *error;            /* printed when the command returns other than FC_DONE */
};

struct fc_command {
    const char *name, *operands, *summary;
    size_t least_operands, most_operands;
    const struct fc_option *options;
    enum fc_status (*run)(const struct fc_arguments *arguments);
};

#define FC_PURPOSE "Simulates ways of getting GPUs for LLM traffic, and compares their cost and SLA breaches"

extern const struct fc_command *const fc_commands[];
extern const size_t fc_command_count;

/* argv[0] is the command's name. `help` is set when --help is among the rest. */
bool fc_parse_arguments(int argc, char **argv, struct fc_arguments *arguments, bool *help);
void fc_print_help(const struct fc_command *command);

/* `name` must be one of the command's options. */
struct fc_words fc_option_values(const struct fc_arguments *arguments, const char *name);

/* NULL when it was not given; "" for a flag that was. */
const char *fc_option(const struct fc_arguments *arguments, const char *name);

/* Reads the option as a setting of that kind and range; `field` is left alone when it was not given. */
struct fc_param;
bool fc_option_bind(const struct fc_arguments *arguments, const struct fc_param *param, void *field);

/* Loads the first operand with its --set options. */
struct fc_scenario *fc_load_operand(const struct fc_arguments *arguments);

struct fc_notes;
void fc_print_warnings(const struct fc_notes *warnings);

#define FC_JSON_OPTION                                                                                       \
    {                                                                                                        \
        "json", 0, NULL, "Print JSON, for scripts"                                                           \
    }
#define FC_SET_OPTION                                                                                        \
    {                                                                                                        \
        "set", 0, "PATH=VALUE", "Change a scenario value, such as seed=7; may be repeated", true             \
    }

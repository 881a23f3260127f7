#include "tools/cli/results/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "tools/cli/results/stored.h"

static bool read_conditions(const struct fc_arguments *arguments, struct fc_alarm_conditions *conditions)
{
    static const struct fc_param cost = {.name = "cost", .kind = FC_PARAM_SHARE};
    const struct fc_location at = {.flag = "--fail-on"};
    struct fc_reader reader = {.arena = arguments->arena, .error = arguments->error};
    struct fc_words words = fc_option_values(arguments, "fail-on");
    *conditions = (struct fc_alarm_conditions){.cost = INFINITY};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strcmp(word, "best") == 0)
            conditions->best = true;
        else if (strcmp(word, "sla") == 0)
            conditions->sla = true;
        else if (strncmp(word, "cost=", 5) != 0)
            return FC_FAIL(reader.error, at, "expected best, sla, or a limit such as cost=10%%; got '%.80s'",
                           word);
        else if (!fc_bind_value(&reader, fc_node_scalar(reader.arena, word + 5, at), &cost,
                                &conditions->cost))
            return false;
    }
    return true;
}

static struct fc_contrast_side side_of(const struct fc_stored_results *file, struct fc_arena *arena)
{
    int *best = FC_NEW(arena, int, (size_t)file->comparison->demands.count);
    for (int demand = 0; demand < file->comparison->demands.count; demand++)
        best[demand] = fc_stored_best(file, demand);
    return (struct fc_contrast_side){file->path,
                                     file->comparison,
                                     best,
                                     {file->version, file->checksums, file->price_sources, file->resolved,
                                      file->written, file->plan_settings}};
}

static enum fc_status compare(const struct fc_arguments *arguments, const struct fc_stored_results *files,
                              struct fc_alarm_conditions conditions)
{
    struct fc_arena *arena = arguments->arena;
    struct fc_contrast contrast =
        fc_contrast_of(side_of(&files[0], arena), side_of(&files[1], arena), conditions, arena);
    if (fc_option(arguments, "json"))
        fc_print_contrast_json(&contrast);
    else
        fc_print_contrast(&contrast);
    const struct fc_note *alarm = contrast.alarms.first;
    if (alarm)
        fc_error_set(arguments->error, FC_NOWHERE, "alarm: %s%s", alarm->text,
                     alarm->next ? ", and more" : "");
    return alarm ? FC_ALARM : FC_DONE;
}

/* The runs that are missing could sound an alarm, or silence one. */
static bool check_whole(const struct fc_arguments *arguments, const struct fc_stored_results *files)
{
    for (int i = 0; i < 2 && fc_option(arguments, "fail-on"); i++)
        if (files[i].comparison->is_partial)
            return FC_FAIL(arguments->error, FC_IN_FILE(files[i].path),
                           "--fail-on needs finished results, and these are partial; finish the run first");
    return true;
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    struct fc_alarm_conditions conditions;
    struct fc_stored_results files[2] = {0};
    bool ready = read_conditions(arguments, &conditions) &&
                 fc_stored_open(&files[0], arguments->operands.items[0], arguments) &&
                 fc_stored_open(&files[1], arguments->operands.items[1], arguments) &&
                 check_whole(arguments, files);
    enum fc_status status = ready ? compare(arguments, files, conditions) : FC_BAD_INPUT;
    fc_stored_close(&files[0]);
    fc_stored_close(&files[1]);
    return status;
}

static const struct fc_option options[] = {
    {"fail-on", 0, "CONDITION",
     "Exit with status 4 on `best`: it changed; `sla`: A's best now misses; `cost=10%`: its cost moved by "
     "more",
     true},
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_compare = {
    "compare", "A B", "Say what changed from one results file to another, and what that did", 2, 2,
    options,   run};

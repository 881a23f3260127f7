#include "tools/cli/results/stored.h"

#include <math.h>
#include <stdio.h>

#include "sim/input/text/json.h"
#include "sim/input/text/yaml.h"
#include "sim/output/store/saved_runs.h"

static const char *optional_text(struct fc_stored_results *stored, const char *name)
{
    const char *text = fc_results_text(&stored->reader, "/", name);
    return text[0] ? text : NULL;
}

/* NULL, and a failed read, unless the text is a mapping. */
static const struct fc_node *parse(struct fc_stored_results *stored, const char *text, bool is_json)
{
    struct fc_reader reader = {.arena = stored->reader.arena, .error = &(struct fc_error){{0}}};
    const struct fc_node *node =
        is_json ? fc_json_parse_objects(&reader, fc_arena_printf(reader.arena, "%s", text), stored->path)
                : fc_yaml_parse(&reader, text, stored->path);
    node = node && is_json ? node->first : node;
    return fc_h5_check(&stored->reader.h5, node && node->kind == FC_MAP ? 0 : -1) == 0 ? node : NULL;
}

static void read_provenance(struct fc_stored_results *stored)
{
    const char *first_variant = optional_text(stored, "first_variant");
    stored->version = fc_results_text(&stored->reader, "/", "fleetcast_version");
    stored->scenario = fc_results_text(&stored->reader, "/", "scenario");
    stored->checksums = fc_results_text(&stored->reader, "/", "input_checksums");
    stored->price_sources = optional_text(stored, "price_sources");
    stored->interval = fc_results_number(&stored->reader, "/", "interval_seconds", 0);
    stored->resolved = parse(stored, first_variant ? first_variant : stored->scenario, false);
    stored->written = first_variant ? parse(stored, stored->scenario, false) : NULL;
    fc_h5_check(&stored->reader.h5, stored->interval > 0 ? 0 : -1);
}

static void read_plan(struct fc_stored_results *stored)
{
    const struct fc_label_list *strategies = &stored->comparison->strategies;
    stored->plan = optional_text(stored, "plan");
    stored->answer = stored->plan ? parse(stored, stored->plan, true) : NULL;
    const char *settings = optional_text(stored, "plan_settings");
    stored->plan_settings = settings ? parse(stored, settings, false) : NULL;
    const struct fc_node *winner = fc_json_get(stored->answer, "winner");
    stored->plan_winner = winner ? fc_label_index(strategies, winner->text) : -1;
    fc_h5_check(&stored->reader.h5, stored->plan_winner < strategies->count ? 0 : -1);
}

bool fc_stored_open(struct fc_stored_results *stored, const char *path, const struct fc_arguments *arguments)
{
    stored->path = path;
    if (!fc_results_open(&stored->reader, path, true, arguments->arena, arguments->error) ||
        !(stored->comparison = fc_comparison_from(&stored->reader, path, arguments->error)))
        return false;
    read_provenance(stored);
    read_plan(stored);
    if (stored->comparison->is_partial)
        fprintf(stderr, "warning: %s is partial: it holds %lld of %lld runs\n", path,
                (long long)stored->comparison->runs_finished, (long long)stored->comparison->runs_planned);
    else if (fc_is_store(fc_arena_printf(arguments->arena, "%s" FC_PARTIAL_ENDING, path)))
        fprintf(stderr, "warning: %s holds earlier results, and a later study is unfinished\n", path);
    return fc_stored_status(stored, arguments->error) == FC_DONE;
}

void fc_stored_close(struct fc_stored_results *stored)
{
    if (stored->path)
        fc_h5_close(&stored->reader.h5);
    fc_comparison_free(stored->comparison);
}

struct fc_notes fc_stored_inputs(const struct fc_stored_results *stored)
{
    struct fc_notes inputs = fc_split_lines(stored->checksums, stored->reader.arena);
    fc_notes_add(&inputs, stored->reader.arena, "the results: %s", stored->path);
    return inputs;
}

enum fc_status fc_stored_status(const struct fc_stored_results *stored, struct fc_error *error)
{
    return fc_results_check(&stored->reader, stored->path, error) ? FC_DONE : FC_BAD_INPUT;
}

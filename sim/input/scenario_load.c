#include "sim/fleetcast.h"

#include <stdlib.h>
#include <string.h>

#include "models/base/c_locale.h"
#include "sim/input/draft.h"
#include "sim/input/fleet/custom_scaler.h"
#include "sim/input/hardware/hardware.h"
#include "sim/input/scenario_read.h"
#include "sim/input/text/input_cache.h"
#include "sim/input/text/yaml.h"

const char *fc_version(void)
{
    return FLEETCAST_VERSION;
}

static const char *path_of(struct fc_arena *arena, const char *assignment)
{
    return fc_arena_printf(arena, "%.*s", (int)strcspn(assignment, "="), assignment);
}

/* Setting a swept path holds it still. */
static bool apply_overrides(struct fc_reader *reader, struct fc_node *root,
                            const struct fc_load_options *options)
{
    for (size_t i = 0; i < options->override_count; i++) {
        if (!fc_apply_override(reader, root, options->overrides[i]))
            return false;
        fc_node_take(fc_node_get(root, "sweep"), path_of(reader->arena, options->overrides[i]));
    }
    return true;
}

static bool check_overrides_hold(struct fc_reader *reader, const struct fc_sweep *sweep,
                                 const struct fc_load_options *options)
{
    for (size_t i = 0; i < options->override_count; i++)
        for (const struct fc_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
            if (fc_path_is_under(path_of(reader->arena, options->overrides[i]), axis->path))
                return FC_FAIL(reader->error, axis->at,
                               "--set %s would do nothing, since the sweep sets %s; change it here",
                               options->overrides[i], axis->path);
    return true;
}

static bool read_source(struct fc_scenario_source *source, const char *path,
                        const struct fc_load_options *options)
{
    struct fc_reader *reader = &source->reader;
    source->custom_scalers = fc_adapt_scalers(options->scalers, reader->arena, reader->error);
    struct fc_node *root = source->custom_scalers ? fc_yaml_load(reader, path, FC_NOWHERE) : NULL;
    if (!root || !apply_overrides(reader, root, options) || !fc_check_outline(reader, root))
        return false;
    struct fc_node *catalog = fc_node_copy(reader->arena, fc_node_get(root, "catalog"));
    source->root = root;
    source->resolved_catalog = catalog;
    return fc_read_sweep(reader, fc_node_get(root, "sweep"), fc_node_get(root, "strategies"),
                         &source->sweep) &&
           check_overrides_hold(reader, &source->sweep, options) &&
           (source->catalog = fc_catalog_load(reader, catalog)) &&
           (source->cold_starts = fc_yaml_builtin(reader, "cold-starts.yaml"));
}

/* A space too large to run is tried at a few evenly spread places. */
static struct fc_scenario *first_working_variant(const struct fc_scenario_source *source,
                                                 struct fc_error *error)
{
    enum { FEW_TRIES = 2003 };
    int64_t count = source->sweep.variant_count,
            stride = count <= FC_MOST_VARIANTS ? 1 : (count / FEW_TRIES) | 1;
    struct fc_error first = {{0}};
    for (int64_t i = 0; i < count; i += stride) {
        struct fc_variant variant = fc_sweep_variant(&source->sweep, i);
        bool malformed;
        struct fc_scenario *scenario = fc_variant_scenario(source, &variant, &malformed, error);
        if (scenario || malformed)
            return scenario;
        first = i ? first : *error;
    }
    fc_error_set(error, FC_NOWHERE, "%s\n  No other variant of the sweep%s can work either.", first.text,
                 stride > 1 ? " that was tried" : "");
    return NULL;
}

static void free_source(struct fc_scenario_source *source)
{
    if (source) {
        fc_input_cache_free(source->reader.cache);
        fc_arena_free(&source->arena);
    }
    free(source);
}

struct fc_scenario *fc_scenario_load_with(const char *path, const struct fc_load_options *options,
                                          struct fc_error *error)
{
    struct fc_scenario_source *source = fc_alloc(1, sizeof *source);
    struct fc_scenario *scenario = NULL;
    locale_t earlier = fc_enter_c_locale();
    source->reader =
        (struct fc_reader){.arena = &source->arena, .error = error, .cache = fc_input_cache_new()};
    bool read = read_source(source, fc_arena_printf(&source->arena, "%s", path), options);
    if (read && source->sweep.axis_count) {
        scenario = first_working_variant(source, error);
    } else if (read) {
        struct fc_draft draft;
        fc_draft_open(&draft, source, error);
        scenario = fc_draft_finish(&draft, true);
    }
    if (scenario)
        scenario->source = source;
    else
        free_source(source);
    fc_leave_c_locale(earlier);
    return scenario;
}

struct fc_scenario *fc_scenario_load(const char *path, const char *const *overrides, size_t override_count,
                                     struct fc_error *error)
{
    return fc_scenario_load_with(path, &(struct fc_load_options){overrides, override_count}, error);
}

void fc_scenario_free(struct fc_scenario *scenario)
{
    if (scenario) {
        free_source(scenario->source);
        fc_arena_free(&scenario->arena);
    }
    free(scenario);
}

/* The profile file that a calibration leaves. */
#include <math.h>
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/study/calibration/calibration.h"

static struct fc_node *new_list(struct fc_arena *arena, struct fc_node *map, const char *key)
{
    return fc_node_put(map, key, fc_node_new(arena, FC_LIST, FC_NOWHERE));
}

static void append_once(struct fc_arena *arena, struct fc_node *list, const char *text)
{
    FC_EACH_CHILD (item, list)
        if (strcmp(item->text, text) == 0)
            return;
    fc_node_append(list, fc_node_scalar(arena, text, FC_NOWHERE))->quoted = true;
}

static void add_constants(struct fc_arena *arena, struct fc_node *map, const struct fc_constants *constants)
{
    for (int i = 0; i < FC_CONTINUOUS_CONSTANTS; i++)
        fc_node_default(arena, map, fc_constants_params[i].name, "%s", fc_constant_text(arena, constants, i));
    fc_node_default(arena, map, "graph_tokens", "%d", constants->graph_tokens);
}

static void widen(struct fc_measured_range *range, double value)
{
    *range =
        (struct fc_measured_range){range->max > 0 ? fmin(range->min, value) : value, fmax(range->max, value)};
}

static void add_range(struct fc_arena *arena, struct fc_node *map, const char *key,
                      struct fc_measured_range range)
{
    struct fc_node *node = fc_node_section(arena, map, key);
    fc_node_default(arena, node, "min", "%.0f", range.min);
    fc_node_default(arena, node, "max", "%.0f", range.max);
}

static void add_account(struct fc_reader *reader, struct fc_node *map,
                        const struct fc_calibration *calibration)
{
    struct fc_arena *arena = reader->arena;
    struct fc_node *files = new_list(arena, map, "files"),
                   *errors = fc_node_section(arena, map, "median_error_held_out");
    struct fc_node *open = new_list(arena, map, "not_pinned");
    for (size_t i = 0; i < calibration->count; i++)
        append_once(arena, files, calibration->points[i].measured.at.file);
    for (enum fc_statistic metric = 0; metric < FC_STATISTICS; metric++) {
        struct fc_errors held_out = fc_calibration_errors(calibration, metric, true, true);
        if (held_out.count)
            fc_node_default(arena, errors, fc_statistic_names[metric], "%.1f%%", 100 * held_out.median);
    }
    for (int i = 0; i < FC_FITTED_CONSTANTS; i++)
        if (calibration->openness[i] > FC_OPEN_CONSTANT)
            append_once(arena, open, fc_constants_params[i].name);
}

struct fc_node *fc_calibration_profile(struct fc_reader *reader, const struct fc_calibration *calibration)
{
    struct fc_arena *arena = reader->arena;
    struct fc_node *root = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    fc_node_default(arena, root, "version", "%d", FC_HARDWARE_FILE_VERSION);
    fc_node_default(arena, root, "accelerator", "%s",
                    calibration->points->hardware.instance.accelerator->name);
    if (calibration->doubt)
        fc_node_default(arena, root, "doubt", "%s", calibration->doubt);
    struct fc_node *setups = new_list(arena, root, "setups");
    add_constants(arena, fc_node_section(arena, root, "constants"), &calibration->constants);

    struct fc_coverage coverage = {0};
    for (const struct fc_point *point = calibration->points; point < calibration->points + calibration->count;
         point++) {
        if (point->measured.held_out)
            continue;
        append_once(arena, setups, point->setup);
        widen(&coverage.input_tokens,
              point->measured.traffic.input.mean + point->measured.traffic.shared_prefix.tokens);
        widen(&coverage.output_tokens, point->measured.traffic.output.mean);
        widen(&coverage.sequences, point->sequences);
    }
    struct fc_node *measured = fc_node_section(arena, root, "measured");
    add_range(arena, measured, "input_tokens", coverage.input_tokens);
    add_range(arena, measured, "output_tokens", coverage.output_tokens);
    add_range(arena, measured, "sequences", coverage.sequences);
    add_account(reader, fc_node_section(arena, root, "fit"), calibration);
    return root;
}

const char *fc_constant_text(struct fc_arena *arena, const struct fc_constants *constants, int index)
{
    bool duration = fc_constants_params[index].kind == FC_PARAM_PICOS;
    return fc_arena_printf(arena, "%.10g%s", fc_constant_get(constants, index) * (duration ? 1e6 : 1),
                           duration ? "us" : "");
}

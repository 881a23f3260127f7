/* What a sweep adds to a results file: each variant's place on the axes, and those that cannot work. */
#include "sim/output/results/results_parts.h"

#include <math.h>
#include <stdlib.h>

#include "sim/input/sweep/sweep.h"

struct coordinates {
    struct fc_results *results;
    hid_t group;
    const struct fc_h5_variable *axis;
    const char *names; /* so far, for the attribute that tells xarray which variables are coordinates */
};

static hid_t add_along(struct fc_h5 *h5, hid_t group, const struct fc_h5_variable *axis,
                       struct fc_h5_variable variable, const void *values)
{
    variable.rank = 1;
    variable.shape[0] = axis->shape[0];
    variable.scales[0] = axis->scales[0];
    hid_t dataset = fc_h5_define(h5, group, &variable);
    fc_h5_write(h5, dataset, variable.type, &(hsize_t){0}, variable.shape[0], values);
    return dataset;
}

static hid_t add_coordinate(struct coordinates *all, struct fc_h5_variable variable, const void *values)
{
    all->names =
        fc_arena_printf(&all->results->arena, "%s%s%s", all->names, all->names[0] ? " " : "", variable.name);
    return add_along(all->results->h5, all->group, all->axis, variable, values);
}

static void add_sweep_axis(struct coordinates *all, const struct fc_variant_list *variants, int index,
                           const char **texts)
{
    struct fc_h5 *h5 = all->results->h5;
    struct fc_arena *arena = &all->results->arena;
    const struct fc_axis_info *axis = &all->results->info->axes[index];
    double *quantities = fc_alloc((size_t)axis->values.count, sizeof *quantities),
           *numbers = fc_alloc((size_t)variants->count, sizeof *numbers);
    const char *units = fc_parse_quantities(axis->values.names, axis->values.count, quantities);
    for (int i = 0; i < variants->count; i++) {
        int choice = variants->items[i].info->choices[index];
        texts[i] = choice < 0 ? "" : axis->values.names[choice];
        numbers[i] = choice < 0 ? NAN : quantities[choice];
    }
    hid_t dataset = add_coordinate(
        all,
        (struct fc_h5_variable){fc_axis_coordinate(arena, "axis", axis->name), "1", axis->path, h5->text},
        texts);
    fc_h5_text(h5, dataset, "path", axis->path);
    fc_h5_attribute(h5, dataset, "is_demand", H5T_NATIVE_INT, 0, &(int){axis->is_demand});
    fc_h5_attribute(h5, dataset, "labels", h5->text, (size_t)axis->values.count, axis->values.names);
    if (units)
        add_coordinate(all,
                       (struct fc_h5_variable){fc_axis_coordinate(arena, "value", axis->name), units,
                                               axis->path, H5T_NATIVE_DOUBLE},
                       numbers);
    free(quantities);
    free(numbers);
}

void fc_describe_variants(struct fc_results *results, hid_t group, const struct fc_variant_list *variants,
                          const struct fc_h5_variable *axis)
{
    struct coordinates all = {results, group, axis, ""};
    const char **texts = fc_alloc((size_t)variants->count, sizeof *texts);
    for (int i = 0; i < variants->count; i++)
        texts[i] = variants->items[i].info->base;
    add_coordinate(&all,
                   (struct fc_h5_variable){"base_strategy", "1", "The strategy of which it is a variant",
                                           results->h5->text},
                   texts);
    for (int i = 0; i < variants->count; i++)
        texts[i] = variants->items[i].info->demand;
    add_coordinate(&all,
                   (struct fc_h5_variable){"demand", "1", "Variants compare only where this is the same",
                                           results->h5->text},
                   texts);
    for (int i = 0; i < results->info->axis_count; i++)
        add_sweep_axis(&all, variants, i, texts);
    fc_h5_text(results->h5, group, "coordinates", all.names);
    free(texts);
}

void fc_write_infeasible(struct fc_results *results)
{
    struct fc_h5 *h5 = results->h5;
    const struct fc_variant_list *variants = &results->infeasible;
    const char **texts = FC_NEW(&results->arena, const char *, (size_t)variants->count);
    hid_t group = fc_h5_group(h5, h5->file, "infeasible");
    struct fc_h5_variable axis = {.shape = {(hsize_t)variants->count}};
    for (int i = 0; i < variants->count; i++)
        texts[i] = variants->items[i].info->label;
    axis.scales[0] = add_along(
        h5, group, &axis, (struct fc_h5_variable){"variant", "1", "Name of the variant", h5->text}, texts);
    fc_describe_variants(results, group, variants, &axis);
    for (int i = 0; i < variants->count; i++)
        texts[i] = variants->items[i].reason;
    add_along(h5, group, &axis, (struct fc_h5_variable){"reason", "1", "Why it cannot work", h5->text},
              texts);
}

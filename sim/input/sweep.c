#include "sim/input/sweep.h"

struct fc_variant fc_sweep_variant(const struct fc_sweep *sweep, int64_t index)
{
    int low = 0, high = sweep->strategy_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(sweep->spaces[middle].first <= index ? &low : &high) = middle;
    }
    const struct fc_sweep_space *space = &sweep->spaces[low];
    int64_t position = space->sample ? space->sample[index - space->first] : index - space->first;
    int rows[FC_MOST_AXES] = {0};
    for (int i = sweep->dimension_count - 1; i >= 0; i--) {
        const struct fc_sweep_dimension *dimension = &space->dimensions[i];
        if (!dimension->count)
            continue;
        rows[i] = dimension->rows[position % dimension->count];
        position /= dimension->count;
    }
    struct fc_variant variant = {low};
    for (int i = 0; i < sweep->axis_count; i++)
        variant.choices[i] = fc_axis_applies(&sweep->axes[i], low) ? rows[sweep->axes[i].dimension] : -1;
    return variant;
}

static const char *list_choices(const struct fc_sweep *sweep, const struct fc_variant *variant,
                                bool demand_only, struct fc_arena *arena)
{
    const char *text = "";
    for (int i = 0; i < sweep->axis_count; i++) {
        const struct fc_sweep_axis *axis = &sweep->axes[i];
        if (variant->choices[i] >= 0 && (axis->is_demand || !demand_only))
            text = fc_arena_printf(arena, "%s%s%s=%s", text, text[0] ? "," : "", axis->name,
                                   axis->labels[variant->choices[i]]);
    }
    return text;
}

const char *fc_variant_label(const struct fc_sweep *sweep, const struct fc_variant *variant,
                             struct fc_arena *arena)
{
    const char *choices = list_choices(sweep, variant, false, arena);
    return fc_arena_printf(arena, choices[0] ? "%s[%s]" : "%s%s", sweep->spaces[variant->strategy].strategy,
                           choices);
}

const char *fc_variant_demand(const struct fc_sweep *sweep, const struct fc_variant *variant,
                              struct fc_arena *arena)
{
    return list_choices(sweep, variant, true, arena);
}

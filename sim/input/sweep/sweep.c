#include "sim/input/sweep/sweep.h"

#include <math.h>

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

/* How many sets of assumptions the strategy's variants make of their own, at most. */
static double own_demands(const struct fc_sweep *sweep, int strategy)
{
    const struct fc_sweep_space *space = &sweep->spaces[strategy];
    double count = 1;
    for (int i = 0, counted = -1; i < sweep->axis_count; i++) {
        const struct fc_sweep_axis *axis = &sweep->axes[i];
        if (axis->is_demand && axis->strategy == strategy && axis->dimension != counted)
            count *= space->dimensions[counted = axis->dimension].count;
    }
    return fmin(count, (double)space->count);
}

double fc_count_placings(const struct fc_sweep *sweep)
{
    double combinations = 1, placings = 0;
    for (int i = 0; i < sweep->strategy_count; i++) {
        combinations *= own_demands(sweep, i);
        placings += (double)sweep->spaces[i].count / own_demands(sweep, i);
    }
    return combinations * placings;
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

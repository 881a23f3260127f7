/* A strategy's variants become ladders along one axis that is known to trade money for breaches. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/plan/space.h"

enum { MOST_VARIANTS = 1000000, NO_AXIS = -1 };

/* The ends of such paths. */
static const struct knob {
    const char *path;
    int direction; /* 1 when more is safer */
    bool sizes_fleet;
} knobs[] = {
    {".scaling.replicas", 1, true},
    {".scaling.target", -1},
    {".scaling.idle_timeout", 1},
    {".scaling.min", 1},
    {".scaling.buffer", 1},
    {".scaling.cooldown_period", 1},
    {".scaling.max", 1},
    {".warm_pool.nodes", 1},
};

struct entry {
    int64_t index;
    int key[1 + FC_MOST_AXES]; /* the strategy, and its values on the axes that tell ladders apart */
    double height;
};

struct layout {
    int axis; /* along the ladders, or NO_AXIS */
    const struct knob *knob;
    double *values;
    bool rebilled[FC_MOST_AXES];
};

bool fc_check_sweep_space(const struct fc_planner *planner, struct fc_error *error)
{
    static const char *const for_catalog[] = {"precisions",   "kv_precisions",    "models",
                                              "profiles",     "policies",         "mitigations",
                                              "savings_plan", "nodes_per_replica"};
    const struct fc_sweep *sweep = &planner->source->sweep;
    const struct fc_node *plan = fc_node_get(planner->stated, "plan");
    for (size_t i = 0; i < FC_COUNT(for_catalog); i++)
        if (fc_node_get(plan, for_catalog[i]))
            return FC_FAIL(
                error, fc_node_get(plan, for_catalog[i])->key_at,
                "plan.%s shapes the candidates that are built from the catalog, but this scenario lists "
                "its own; remove it, or the strategies",
                for_catalog[i]);
    for (const struct fc_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        if (axis->is_demand || strcmp(axis->path, "defaults") == 0 ||
            fc_path_is_under(axis->path, "defaults.model"))
            return FC_FAIL(
                error, axis->at,
                "plan chooses among strategies, and %s is not a strategy's to choose; hold it still with "
                "--set %s=VALUE",
                axis->path, axis->path);
    return sweep->variant_count <= MOST_VARIANTS ||
           FC_FAIL(error, sweep->axes->at, "this sweep has over %d variants; take a sample of it",
                   MOST_VARIANTS);
}

static bool moves_alone(const struct fc_sweep *sweep, int index)
{
    for (int i = 0; i < sweep->axis_count; i++)
        if (i != index && sweep->axes[i].dimension == sweep->axes[index].dimension)
            return false;
    return true;
}

static const struct knob *knob_of(const struct fc_sweep_axis *axis)
{
    for (size_t i = 0; i < FC_COUNT(knobs); i++) {
        const char *found = strstr(axis->path, knobs[i].path);
        if (found && strcmp(found, knobs[i].path) == 0)
            return &knobs[i];
    }
    return NULL;
}

/* The longest axis that will do, and of two as long the one earlier in the table. Commitments that bring
 * nodes, to a capacity block or an idle pool, are more than a way to pay. */
static struct layout lay_out(const struct fc_planner *planner, int strategy)
{
    const struct fc_sweep *sweep = &planner->source->sweep;
    struct layout layout = {NO_AXIS};
    bool only_money =
        !fc_mentions(planner->stated, "capacity-block") && !fc_mentions(planner->stated, "idle");
    for (int i = 0; i < sweep->axis_count; i++) {
        const struct fc_sweep_axis *axis = &sweep->axes[i];
        const struct knob *knob = knob_of(axis);
        if (!fc_axis_applies(axis, strategy) || !moves_alone(sweep, i))
            continue;
        layout.rebilled[i] = only_money && strstr(axis->path, ".commitments");
        int longest = layout.knob ? sweep->axes[layout.axis].count : 1;
        if (!knob || axis->count < longest ||
            (axis->count == longest && (!layout.knob || knob > layout.knob)))
            continue;
        const char **texts = FC_NEW(planner->arena, const char *, (size_t)axis->count);
        double *values = FC_NEW(planner->arena, double, (size_t)axis->count);
        for (int j = 0; j < axis->count; j++)
            texts[j] = axis->values[j]->text;
        if (fc_parse_quantities(texts, axis->count, values)) {
            layout.axis = i;
            layout.knob = knob;
            layout.values = values;
        }
    }
    return layout;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    for (size_t i = 0; i < FC_COUNT(a->key); i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void add_ladder(struct fc_planner *planner, const struct layout *layout, const struct entry *entries,
                       size_t count)
{
    const struct fc_sweep *sweep = &planner->source->sweep;
    int64_t *variants = FC_NEW(planner->arena, int64_t, count);
    size_t rungs = 0, axes = 1 + (size_t)sweep->axis_count;
    for (size_t i = 0; i < count; i++)
        rungs += !i || entries[i].height != entries[i - 1].height;
    bool sized = layout->knob && layout->knob->sizes_fleet;
    struct fc_ladder *ladder =
        fc_add_ladder(planner, (struct fc_ladder){.rungs = FC_NEW(planner->arena, struct fc_candidate, rungs),
                                                  .start = (int)rungs / 2,
                                                  .cost_rises = sized,
                                                  .place = memcpy(FC_NEW(planner->arena, int, axes),
                                                                  entries->key, axes * sizeof(int)),
                                                  .axes = (int)axes});
    for (size_t i = 0; i < count; i++) {
        struct fc_variant variant = fc_sweep_variant(sweep, variants[i] = entries[i].index);
        if (!i || entries[i].height != entries[i - 1].height)
            ladder->rungs[ladder->count++] =
                (struct fc_candidate){.name = fc_variant_label(sweep, &variant, planner->arena),
                                      .ladder = ladder,
                                      .variants = &variants[i],
                                      .size = sized ? entries[i].height : 0};
        ladder->rungs[ladder->count - 1].variant_count++;
    }
}

static void add_strategy(struct fc_planner *planner, int strategy)
{
    const struct fc_sweep *sweep = &planner->source->sweep;
    const struct fc_sweep_space *space = &sweep->spaces[strategy];
    struct layout layout = lay_out(planner, strategy);
    struct entry *entries = fc_alloc((size_t)space->count, sizeof *entries);
    for (int64_t i = 0; i < space->count; i++) {
        struct fc_variant variant = fc_sweep_variant(sweep, space->first + i);
        entries[i] = (struct entry){space->first + i, {strategy}};
        for (int axis = 0; axis < sweep->axis_count; axis++)
            entries[i].key[1 + axis] =
                axis == layout.axis || layout.rebilled[axis] ? 0 : variant.choices[axis];
        if (layout.knob)
            entries[i].height = layout.knob->direction * layout.values[variant.choices[layout.axis]];
    }
    qsort(entries, (size_t)space->count, sizeof *entries, compare_entries);
    for (int64_t first = 0, end; first < space->count; first = end) {
        for (end = first + 1;
             end < space->count && !memcmp(entries[end].key, entries[first].key, sizeof entries->key);)
            end++;
        add_ladder(planner, &layout, entries + first, (size_t)(end - first));
    }
    free(entries);
    if (layout.knob)
        FC_LEFT_OUT(planner,
                    "Most values of %s, which was bisected: a %s one is taken never to breach more%s.",
                    sweep->axes[layout.axis].path, layout.knob->direction > 0 ? "higher" : "lower",
                    fc_mentions(planner->stated, "batching") ? ", unless replicas wait to fill batches" : "");
}

void fc_add_sweep_ladders(struct fc_planner *planner)
{
    FC_LEFT_OUT(planner, "Anything but the scenario's own strategies. Remove them to search the catalog.");
    for (int i = 0; i < planner->source->sweep.strategy_count; i++)
        add_strategy(planner, i);
}

#include "sim/input/sweep/sweep.h"

#include <string.h>

#include "models/base/set.h"
#include "sim/input/sections.h"

#define MOST_VARIANTS ((int64_t)1 << 60)

const struct fc_param fc_sweep_params[] = {
    {.name = "together",
     .help = "Axes that move in step: a mapping of paths to equally many values, or a list of such mappings"},
    {.name = "sample", .help = "Run a sample of each strategy's variants, in place of them all"},
    {0},
};

bool fc_path_is_under(const char *path, const char *head)
{
    size_t length = strlen(head);
    return strncmp(path, head, length) == 0 && (!path[length] || path[length] == '.');
}

static bool find_strategy(struct fc_reader *reader, const struct fc_sweep *sweep, struct fc_sweep_axis *axis)
{
    const char *rest = strchr(axis->path, '.');
    if (!rest)
        return FC_FAIL(reader->error, axis->at, "name a strategy, as in strategies.NAME.scaling");
    struct fc_hint hint = {.wrong =
                               fc_arena_printf(reader->arena, "%.*s", (int)strcspn(rest + 1, "."), rest + 1)};
    size_t longest = 0;
    for (int i = 0; i < sweep->strategy_count; i++) {
        const char *name = sweep->spaces[i].strategy;
        fc_hint_consider(&hint, name);
        if (fc_path_is_under(rest + 1, name) && strlen(name) > longest) {
            axis->strategy = i;
            longest = strlen(name);
        }
    }
    return longest || FC_FAIL(reader->error, axis->at, "strategies has nothing named '%s'; %s", hint.wrong,
                              fc_hint_text(&hint));
}

static bool read_axis(struct fc_reader *reader, struct fc_node *node, struct fc_sweep *sweep)
{
    static const char *const fixed[] = {"duration", "interval", "start", "replications", "replicate_until",
                                        "burn_in",  "version",  "sweep", "plan"};
    if (sweep->axis_count == FC_MOST_AXES)
        return FC_FAIL(reader->error, node->key_at, "at most %d axes are supported", FC_MOST_AXES);
    for (size_t i = 0; i < FC_COUNT(fixed); i++)
        if (fc_path_is_under(node->key, fixed[i]))
            return FC_FAIL(
                reader->error, node->key_at,
                "%s shapes the results file and cannot be swept; use a run of its own for each value",
                fixed[i]);
    for (int i = 0; i < sweep->axis_count; i++)
        if (strcmp(sweep->axes[i].path, node->key) == 0)
            return FC_FAIL(reader->error, node->key_at, "%s is swept twice", node->key);
    struct fc_sweep_axis *axis = &sweep->axes[sweep->axis_count++];
    bool of_strategy = fc_path_is_under(node->key, "strategies");
    *axis = (struct fc_sweep_axis){
        .path = node->key,
        .at = node->key_at,
        .dimension = sweep->dimension_count - 1,
        .strategy = FC_EVERY_STRATEGY,
    };
    return fc_check_name(reader, node->key, node->key_at, "") &&
           (!of_strategy || find_strategy(reader, sweep, axis)) && fc_read_axis_values(reader, node, axis);
}

static bool read_together(struct fc_reader *reader, struct fc_node *group, struct fc_sweep *sweep)
{
    if (!fc_expect(reader, group, FC_MAP))
        return false;
    if (!group->count)
        return FC_REJECT(reader, group, "together needs paths, each with its values");
    const struct fc_sweep_axis *first = &sweep->axes[sweep->axis_count];
    sweep->dimension_count++;
    FC_EACH_CHILD (node, group) {
        if (!read_axis(reader, node, sweep))
            return false;
        int count = sweep->axes[sweep->axis_count - 1].count;
        if (count != first->count)
            return FC_REJECT(reader, node,
                             "axes that move together need equally many values: %s has %d and %s has %d",
                             first->path, first->count, node->key, count);
    }
    return true;
}

static bool read_entry(struct fc_reader *reader, struct fc_node *entry, struct fc_sweep *sweep)
{
    if (fc_node_is_null(entry) || strcmp(entry->key, "sample") == 0)
        return true;
    if (strcmp(entry->key, "together") != 0) {
        sweep->dimension_count++;
        return read_axis(reader, entry, sweep);
    }
    if (entry->kind != FC_LIST)
        return read_together(reader, entry, sweep);
    FC_EACH_CHILD (group, entry)
        if (!read_together(reader, group, sweep))
            return false;
    return true;
}

static bool is_shared_end(const struct fc_sweep *sweep, const struct fc_sweep_axis *axis, const char *end)
{
    for (const struct fc_sweep_axis *other = sweep->axes; other < sweep->axes + sweep->axis_count; other++) {
        size_t length = strlen(other->path), size = strlen(end);
        if (other != axis && length >= size && strcmp(other->path + length - size, end) == 0 &&
            (length == size || other->path[length - size - 1] == '.'))
            return true;
    }
    return false;
}

static const char *name_axis(const struct fc_sweep *sweep, const struct fc_sweep_axis *axis)
{
    const char *end = axis->path + strlen(axis->path);
    while (end > axis->path && (end[-1] != '.' || is_shared_end(sweep, axis, end)))
        end--;
    return end;
}

/* Lists the rows of a dimension that differ on the strategy's axes; FC_EVERY_STRATEGY stands for all axes.
 * Returns the first value that repeats an earlier row, if any. */
static const struct fc_node *list_rows(struct fc_arena *arena, const struct fc_sweep *sweep, int dimension,
                                       int strategy, struct fc_sweep_dimension *listed)
{
    const struct fc_sweep_axis *axes[FC_MOST_AXES];
    int count = 0;
    for (const struct fc_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        if (axis->dimension == dimension &&
            (strategy == FC_EVERY_STRATEGY || fc_axis_applies(axis, strategy)))
            axes[count++] = axis;
    if (!count)
        return NULL;
    struct fc_arena scratch = {0};
    const struct fc_node *repeat = NULL;
    int *rows = FC_NEW(arena, int, (size_t)axes[0]->count);
    struct fc_set seen = {fc_compare_texts};
    for (int row = 0; row < axes[0]->count; row++) {
        const char *key = "";
        for (int i = 0; i < count; i++)
            key = fc_arena_printf(&scratch, "%s\n%s", key, axes[i]->labels[row]);
        if (fc_set_add(&seen, key) == key)
            rows[listed->count++] = row;
        else if (!repeat)
            repeat = axes[0]->values[row];
    }
    listed->rows = rows;
    fc_set_free(&seen);
    fc_arena_free(&scratch);
    return repeat;
}

static bool span_spaces(struct fc_reader *reader, struct fc_sweep *sweep)
{
    for (int d = 0; d < sweep->dimension_count; d++) {
        const struct fc_node *repeat =
            list_rows(reader->arena, sweep, d, FC_EVERY_STRATEGY, &(struct fc_sweep_dimension){0});
        if (repeat)
            return FC_REJECT(reader, repeat, "the value %.80s is listed twice",
                             fc_value_label(reader->arena, repeat));
    }
    for (int s = 0; s < sweep->strategy_count; s++) {
        struct fc_sweep_space *space = &sweep->spaces[s];
        space->count = 1;
        for (int d = 0; d < sweep->dimension_count; d++) {
            list_rows(reader->arena, sweep, d, s, &space->dimensions[d]);
            int rows = space->dimensions[d].count ? space->dimensions[d].count : 1;
            if (space->count > MOST_VARIANTS / sweep->strategy_count / rows)
                return FC_FAIL(reader->error, sweep->axes->at,
                               "the axes span more than 1e18 variants; use fewer values");
            space->count *= rows;
        }
    }
    return true;
}

bool fc_read_sweep(struct fc_reader *reader, struct fc_node *node, const struct fc_node *strategies,
                   struct fc_sweep *sweep)
{
    *sweep = (struct fc_sweep){
        .spaces = FC_NEW(reader->arena, struct fc_sweep_space, strategies ? strategies->count : 0)};
    if (strategies && strategies->kind == FC_MAP)
        FC_EACH_CHILD (strategy, strategies)
            if (!fc_node_is_null(strategy))
                sweep->spaces[sweep->strategy_count++].strategy = strategy->key;
    if (node && !fc_node_is_null(node)) {
        if (!fc_expect(reader, node, FC_MAP))
            return false;
        FC_EACH_CHILD (entry, node)
            if (!read_entry(reader, entry, sweep))
                return false;
    }
    if (sweep->axis_count && !sweep->strategy_count)
        return FC_FAIL(reader->error, sweep->axes[0].at,
                       "a sweep varies strategies; list some under 'strategies'");
    for (int i = 0; i < sweep->axis_count; i++) {
        sweep->axes[i].name = name_axis(sweep, &sweep->axes[i]);
        sweep->axes[i].is_demand = fc_is_demand(sweep, &sweep->axes[i]);
    }
    struct fc_node *sample = fc_node_get(node, "sample");
    if (!span_spaces(reader, sweep) ||
        (sample && !fc_node_is_null(sample) && !fc_sample_sweep(reader, sample, sweep)))
        return false;
    for (int i = 0; i < sweep->strategy_count; i++) {
        sweep->spaces[i].first = sweep->variant_count;
        sweep->variant_count += sweep->spaces[i].count;
    }
    return true;
}

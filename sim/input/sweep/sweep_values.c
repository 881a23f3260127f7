/* The values of one axis: a list, a range, or a mapping that names each. */
#include "sim/input/sweep/sweep.h"

#include <math.h>
#include <string.h>

#include "sim/input/sections.h"
#include "sim/input/text/units.h"

struct range {
    const char *from, *to, *step;
    double factor;
    int count, scale;
    bool round;
};

static const char *const scales[] = {"linear", "log", NULL};

const struct fc_param fc_sweep_range_params[] = {
    {FC_FIELD(struct range, from, TEXT), .help = "The first value, with its unit"},
    {FC_FIELD(struct range, to, TEXT), .help = "No value goes beyond it"},
    {FC_FIELD(struct range, step, TEXT), .help = "Each value is this much more than the one before"},
    {FC_FIELD(struct range, factor, REAL), .positive = true,
     .help = "Or each is this many times the one before"},
    {FC_FIELD(struct range, count, INT), .min = 2, .max = FC_MOST_AXIS_VALUES,
     .help = "Or there are this many, evenly spaced, both ends included"},
    {FC_FIELD(struct range, scale, CHOICE), .choices = scales,
     .help = "With `count`: `log` spaces them by equal ratios"},
    {FC_FIELD(struct range, round, BOOL),
     .help = "Round each to a whole number of its unit, and drop repeats"},
    {.name = "values", .help = "In place of a range: a mapping from labels of your own to values"},
    {0},
};

static const struct kind {
    bool (*parse)(const char *text, long double *value);
    const char *units;
} kinds[] = {{fc_parse_number, "1"},     {fc_parse_share, "1"},  {fc_parse_seconds, "s"},
             {fc_parse_price, "1/h"},    {fc_parse_rate, "1/s"}, {fc_parse_bytes, "B"},
             {fc_parse_bandwidth, "B/s"}};

static const struct kind *kind_of(const char *const *texts, int count)
{
    for (const struct kind *kind = kinds; kind < kinds + FC_COUNT(kinds); kind++) {
        long double value;
        int i = 0;
        /* Prices and rates are written alike, and prices go by the hour. */
        while (i < count && kind->parse(texts[i], &value) &&
               (kind->parse != fc_parse_price || value == 0 || strstr(texts[i], "/h")))
            i++;
        if (i == count)
            return kind;
    }
    return NULL;
}

const char *fc_parse_quantities(const char *const *texts, int count, double *values)
{
    const struct kind *kind = kind_of(texts, count);
    for (int i = 0; kind && i < count; i++) {
        long double value;
        kind->parse(texts[i], &value);
        values[i] = (double)value;
    }
    return kind ? kind->units : NULL;
}

const char *fc_value_label(struct fc_arena *arena, const struct fc_node *value)
{
    const char *text = value->text;
    bool is_map = value->kind == FC_MAP;
    FC_EACH_CHILD (child, value)
        text = fc_arena_printf(arena, "%s%s%s%s%s", text, child == value->first ? "" : ",",
                               is_map ? child->key : "", is_map ? ":" : "", fc_value_label(arena, child));
    return value->kind == FC_SCALAR ? text : fc_arena_printf(arena, is_map ? "{%s}" : "[%s]", text);
}

static bool read_listed(struct fc_reader *reader, const struct fc_node *node, struct fc_sweep_axis *axis)
{
    if (!node->count || node->count > FC_MOST_AXIS_VALUES)
        return FC_REJECT(reader, node, "an axis needs from 1 to %d values", FC_MOST_AXIS_VALUES);
    axis->values = FC_NEW(reader->arena, const struct fc_node *, node->count);
    axis->labels = FC_NEW(reader->arena, const char *, node->count);
    FC_EACH_CHILD (value, node) {
        const char *label = node->kind == FC_MAP ? value->key : fc_value_label(reader->arena, value);
        if (!fc_check_name(reader, label, value->at, ""))
            return false;
        axis->values[axis->count] = value;
        axis->labels[axis->count++] = label;
    }
    return true;
}

/* The unit of the first term that is written with a single one; `size` is its worth. */
static const char *choose_unit(struct fc_arena *arena, const char *const *terms, int count, double *size)
{
    const struct kind *kind = kind_of(terms, count);
    for (int i = 0; i < count; i++) {
        const char *unit = terms[i] + strspn(terms[i], "0123456789.eE+-_ ");
        long double one, two;
        if (kind->parse(fc_arena_printf(arena, "1%s", unit), &one) &&
            kind->parse(fc_arena_printf(arena, "2%s", unit), &two) && two == 2 * one) {
            *size = (double)one;
            return unit;
        }
    }
    *size = 1;
    return kind->parse == fc_parse_seconds ? "s" : "";
}

static bool check_range(struct fc_reader *reader, const struct fc_node *node, const struct range *range)
{
    if (!range->from || !range->to || !!range->step + (range->factor > 0) + (range->count > 0) != 1)
        return FC_REJECT(reader, node, "a range needs 'from', 'to' and one of 'step', 'factor' and 'count'");
    return range->count || !fc_node_get(node, "scale") ||
           FC_REJECT(reader, fc_node_get(node, "scale"), "scale goes with 'count'; remove it");
}

static bool read_range(struct fc_reader *reader, const struct fc_node *node, const struct range *range,
                       struct fc_sweep_axis *axis)
{
    const char *terms[] = {range->step ? range->step : range->from, range->from, range->to};
    double numbers[3] = {0}, size;
    if (!fc_parse_quantities(terms, 3, numbers))
        return FC_REJECT(reader, node,
                         "a range's ends and step must be quantities of one kind, such as 10/s and 50/s");
    double from = numbers[1], to = numbers[2];
    bool by_ratio = range->factor > 0 || range->scale;
    if (by_ratio && (from <= 0 || to <= 0))
        return FC_REJECT(reader, node, "a range that goes by ratios must start and end above 0");
    double span = by_ratio ? log(to / from) : to - from;
    double stride = range->count ? span / (range->count - 1) : by_ratio ? log(range->factor) : numbers[0];
    double count = floor(span / stride + 1e-9) + 1;
    if (stride == 0 || count < 1)
        return FC_REJECT(reader, node, "this range does not lead from %s to %s", range->from, range->to);
    if (!(count <= FC_MOST_AXIS_VALUES))
        return FC_REJECT(reader, node, "this range has %.0f values; at most %d are supported", count,
                         FC_MOST_AXIS_VALUES);

    const char *unit = choose_unit(reader->arena, terms, 3, &size);
    struct fc_node *list = fc_node_new(reader->arena, FC_LIST, node->at);
    for (int i = 0; i < count; i++) {
        double value = (by_ratio ? from * exp(i * stride) : from + i * stride) / size;
        value = fabs(value) < 1e-9 * fabs(stride / size) && !by_ratio ? 0 : value;
        /* Between its ends, a range that is cut into equal parts need not be precise. */
        int digits = range->count && i && i + 1 < count && fabs(value) < 1e5 ? 6 : 12;
        const char *text = range->round ? fc_arena_printf(reader->arena, "%.0f%s", round(value), unit)
                                        : fc_arena_printf(reader->arena, "%.*g%s", digits, value, unit);
        if (!range->round || !i || strcmp(text, list->last->text) != 0)
            fc_node_append(list, fc_node_scalar(reader->arena, text, node->at));
    }
    return read_listed(reader, list, axis);
}

bool fc_read_axis_values(struct fc_reader *reader, struct fc_node *node, struct fc_sweep_axis *axis)
{
    const struct fc_node *named = fc_node_get(node, "values");
    if (node->kind == FC_LIST)
        return read_listed(reader, node, axis);
    if (named && node->count > 1)
        return FC_REJECT(reader, node, "an axis takes either 'values' or a range, not both");
    if (named)
        return fc_expect(reader, named, FC_MAP) && read_listed(reader, named, axis);
    if (!fc_node_get(node, "from") && !fc_node_get(node, "to"))
        return FC_REJECT(reader, node,
                         "%s needs a list of values, or a range such as {from: 1, to: 9, step: 2}; write a "
                         "path in full, as a.b.c",
                         axis->path);
    struct range range = {0};
    return fc_bind(reader, node, fc_sweep_range_params, &range) && check_range(reader, node, &range) &&
           read_range(reader, node, &range, axis);
}

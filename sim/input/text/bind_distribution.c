#include "sim/input/text/bind.h"

#include <math.h>

#include "models/base/distribution.h"
#include "sim/input/text/units.h"

const char *const fc_distribution_names[] = {"constant",  "uniform",     "exponential",
                                             "lognormal", "percentiles", NULL};

const struct fc_param fc_distribution_params[][5] = {
    [FC_CONSTANT] = {{.name = "distribution"}, {.name = "value", .required = true, .help = "The value"}},
    [FC_UNIFORM] = {{.name = "distribution"},
                    {.name = "min", .required = true, .help = "The least value"},
                    {.name = "max", .required = true, .help = "The greatest value"}},
    [FC_EXPONENTIAL] = {{.name = "distribution"}, {.name = "mean", .required = true, .help = "The mean"}},
    [FC_LOGNORMAL] = {{.name = "distribution"},
                      {.name = "mean"},
                      {.name = "median"},
                      {FC_FIELD(struct fc_distribution, sigma, REAL), .required = true, .max = 10,
                       .help = "The standard deviation of the logarithm"}},
    [FC_PERCENTILES] = {{.name = "distribution"},
                        {.name = "values",
                         .required = true,
                         .help = "Rising values by percentile, from p0 to p100, such as {p0: 5, p50: 800, "
                                 "p99: 6000, p100: 32000}"}},
};

/* A number of tokens or nanoseconds. A `typical` one, a mean or median, may be fractional but not 0. */
static bool bind_amount(struct fc_reader *reader, struct fc_node *node, const struct fc_param *param,
                        bool typical, double *amount)
{
    struct fc_param plain = {.name = node->key ? node->key : param->name, .positive = typical};
    int64_t whole;
    if (param->kind == FC_PARAM_SPAN) {
        plain.kind = FC_PARAM_DURATION;
    } else {
        plain.kind = typical ? FC_PARAM_REAL : FC_PARAM_INT64;
        plain.min = 1;
        plain.max = FC_MAX_TOKENS - 1;
    }
    if (plain.kind == FC_PARAM_REAL)
        return fc_bind_value(reader, node, &plain, amount);
    if (!fc_bind_value(reader, node, &plain, &whole))
        return false;
    *amount = (double)whole;
    return true;
}

static bool bind_uniform(struct fc_reader *reader, const struct fc_node *node, const struct fc_param *param,
                         struct fc_distribution *out)
{
    if (!bind_amount(reader, fc_node_get(node, "min"), param, false, &out->min) ||
        !bind_amount(reader, fc_node_get(node, "max"), param, false, &out->max))
        return false;
    out->mean = (out->min + out->max) / 2;
    return out->min <= out->max || FC_REJECT(reader, node, "min (%s) must not exceed max (%s)",
                                             fc_node_text(node, "min"), fc_node_text(node, "max"));
}

static bool bind_lognormal(struct fc_reader *reader, const struct fc_node *node, const struct fc_param *param,
                           struct fc_distribution *out)
{
    struct fc_node *mean = fc_node_get(node, "mean"), *median = fc_node_get(node, "median");
    double amount, mean_over_median = exp(out->sigma * out->sigma / 2);
    if (!mean == !median)
        return FC_REJECT(reader, node, "a lognormal needs exactly one of 'mean' and 'median'");
    if (!bind_amount(reader, mean ? mean : median, param, true, &amount))
        return false;
    out->mean = mean ? amount : amount * mean_over_median;
    out->median = mean ? amount / mean_over_median : amount;
    return true;
}

static bool bind_percentiles(struct fc_reader *reader, const struct fc_node *values,
                             const struct fc_param *param, struct fc_distribution *out)
{
    if (!fc_expect(reader, values, FC_MAP))
        return false;
    struct fc_percentile *first = FC_NEW(reader->arena, struct fc_percentile, values->count), *next = first;
    FC_EACH_CHILD (child, values) {
        long double percent;
        if (child->key[0] != 'p' || !fc_parse_number(child->key + 1, &percent))
            return FC_FAIL(reader->error, child->key_at,
                           "a percentile is written like p50 or p99.9, got '%.80s'", child->key);
        next->share = (double)(percent / 100);
        if (!bind_amount(reader, child, param, false, &next->value))
            return false;
        if (next > first && (next->share <= next[-1].share || next->value < next[-1].value))
            return FC_REJECT(reader, child,
                             "percentiles must come in rising order, and their values must not fall");
        next++;
    }
    if (next == first || first->share != 0 || next[-1].share != 1)
        return FC_REJECT(reader, values, "values must run from p0, the least, to p100, the greatest");
    out->percentiles = first;
    out->mean = fc_mean_of_percentiles(first);
    return true;
}

bool fc_bind_distribution(struct fc_reader *reader, struct fc_node *node, const struct fc_param *param,
                          struct fc_distribution *distribution)
{
    static const struct fc_param kind = {
        .name = "distribution", .kind = FC_PARAM_CHOICE, .choices = fc_distribution_names};
    *distribution = fc_constant(0);
    if (node->kind != FC_MAP)
        return bind_amount(reader, node, param, false, &distribution->mean);

    struct fc_node *name = fc_node_get(node, "distribution");
    if (!name)
        return FC_REJECT(
            reader, node,
            "%s needs a constant, or 'distribution': uniform, exponential, lognormal or percentiles",
            param->name);
    if (!fc_bind_value(reader, name, &kind, &distribution->kind) ||
        !fc_bind(reader, node, fc_distribution_params[distribution->kind], distribution))
        return false;
    if (distribution->kind == FC_UNIFORM)
        return bind_uniform(reader, node, param, distribution);
    if (distribution->kind == FC_LOGNORMAL)
        return bind_lognormal(reader, node, param, distribution);
    if (distribution->kind == FC_PERCENTILES)
        return bind_percentiles(reader, fc_node_get(node, "values"), param, distribution);
    bool exponential = distribution->kind == FC_EXPONENTIAL;
    return bind_amount(reader, fc_node_get(node, exponential ? "mean" : "value"), param, exponential,
                       &distribution->mean);
}

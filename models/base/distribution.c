#include "models/base/distribution.h"

#include <math.h>

#include "models/base/memory.h"

static double value_at(const struct fc_percentile *low, double share)
{
    while (low[1].share < share)
        low++;
    double part = (share - low->share) / (low[1].share - low->share);
    return low->value > 0 ? low->value * pow(low[1].value / low->value, part) : low[1].value * part;
}

double fc_mean_of_percentiles(const struct fc_percentile *percentiles)
{
    double mean = 0;
    for (const struct fc_percentile *low = percentiles; low->share < 1; low++) {
        double from = low->value, to = low[1].value;
        mean += (low[1].share - low->share) *
                (from > 0 && to > from ? (to - from) / log(to / from) : (from + to) / 2);
    }
    return mean;
}

static double draw(const struct fc_distribution *distribution, struct fc_random *random)
{
    switch (distribution->kind) {
    case FC_UNIFORM:
        return distribution->min + (distribution->max - distribution->min) * fc_random_uniform(random);
    case FC_EXPONENTIAL:
        return fc_random_exponential(random, distribution->mean);
    case FC_LOGNORMAL:
        return distribution->median * exp(fc_random_normal(random, distribution->sigma));
    case FC_PERCENTILES:
        return value_at(distribution->percentiles, fc_random_uniform(random));
    case FC_CONSTANT:
        break;
    }
    return distribution->mean;
}

fc_time fc_draw_time(const struct fc_distribution *distribution, struct fc_random *random)
{
    return fc_time_from_ns(draw(distribution, random));
}

static int32_t round_length(double value)
{
    double length = value + 0.5;
    return length < 1 ? 1 : length > FC_MAX_TOKENS ? FC_MAX_TOKENS : (int32_t)length;
}

int32_t fc_draw_length(const struct fc_distribution *distribution, struct fc_random *random)
{
    if (distribution->kind == FC_UNIFORM)
        return (int32_t)distribution->min +
               fc_random_index(random, (int)(distribution->max - distribution->min) + 1);
    return round_length(draw(distribution, random));
}

/* Within ROUGH_EXP_RANGE of 0, the relative error of rough_exp is under a tenth of ROUGH_EXP_ERROR. */
#define ROUGH_EXP_RANGE 4
#define ROUGH_EXP_ERROR 1e-7

/* Taylor's series of exp(x / 16), squared four times. Unlike a call of exp, it can be vectorised. */
static inline double rough_exp(double x)
{
    double r = x / 16;
    double tail = 1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (1. / 5040)));
    double y = 1 + r * (1 + r * (1. / 2 + r * (1. / 6 + r * tail)));
    y *= y;
    y *= y;
    y *= y;
    return y * y;
}

void fc_draw_length_block(const struct fc_distribution *distribution, struct fc_random *random,
                          int32_t lengths[FC_LENGTH_BLOCK])
{
    if (distribution->kind != FC_LOGNORMAL) {
        for (int i = 0; i < FC_LENGTH_BLOCK; i++)
            lengths[i] = fc_draw_length(distribution, random);
        return;
    }
    double normals[FC_LENGTH_BLOCK], rough[FC_LENGTH_BLOCK];
    for (int i = 0; i < FC_LENGTH_BLOCK; i++)
        normals[i] = fc_random_normal(random, distribution->sigma);
    for (int i = 0; i < FC_LENGTH_BLOCK; i++)
        rough[i] = distribution->median * rough_exp(normals[i]);
    /* The rough value will do wherever its error cannot change the rounding. */
    for (int i = 0; i < FC_LENGTH_BLOCK; i++) {
        bool is_safe = fabs(normals[i]) <= ROUGH_EXP_RANGE && rough[i] >= 1 && rough[i] < FC_MAX_TOKENS;
        lengths[i] = is_safe ? (int32_t)(rough[i] + 0.5) : 0;
        if (FC_RARELY(!is_safe || fabs(rough[i] - lengths[i]) + rough[i] * ROUGH_EXP_ERROR > 0.5))
            lengths[i] = round_length(distribution->median * exp(normals[i]));
    }
}

static double share_above(const struct fc_distribution *distribution, double value)
{
    if (distribution->kind == FC_EXPONENTIAL)
        return exp(-value / distribution->mean);
    if (distribution->kind == FC_LOGNORMAL)
        return distribution->sigma > 0
                   ? erfc(log(value / distribution->median) / distribution->sigma / M_SQRT2) / 2
                   : value <= distribution->median;
    for (const struct fc_percentile *low = distribution->percentiles; low->share < 1; low++) {
        if (value <= low->value)
            return 1 - low->share;
        if (value < low[1].value)
            return 1 - low->share -
                   (low[1].share - low->share) * log(value / low->value) / log(low[1].value / low->value);
    }
    return 0;
}

double fc_mean_length(const struct fc_distribution *distribution)
{
    if (distribution->kind == FC_CONSTANT || distribution->kind == FC_UNIFORM)
        return distribution->mean;
    double mean = 1, share = 1;
    for (int length = 2; length <= FC_MAX_TOKENS && share > 1e-12; length++) {
        share = share_above(distribution, length - 0.5);
        mean += share;
    }
    return mean;
}

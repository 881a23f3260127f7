/* A token length or a duration in nanoseconds: constant or drawn. A zeroed one is the constant 0. */
#pragma once

#include "models/base/random.h"

enum fc_distribution_kind { FC_CONSTANT, FC_UNIFORM, FC_EXPONENTIAL, FC_LOGNORMAL, FC_PERCENTILES };

/* That share of the draws is at most `value`. */
struct fc_percentile {
    double share, value;
};

struct fc_distribution {
    enum fc_distribution_kind kind;
    double mean;
    double min, max;      /* uniform */
    double median, sigma; /* lognormal */
    /* From share 0 to share 1. Between two of them, values rise geometrically; from 0, linearly. */
    const struct fc_percentile *percentiles;
};

static inline struct fc_distribution fc_constant(double value)
{
    return (struct fc_distribution){.kind = FC_CONSTANT, .mean = value};
}

fc_time fc_draw_time(const struct fc_distribution *distribution, struct fc_random *random);

/* The most tokens, prompt and output together, that any replica accepts. */
#define FC_MAX_TOKENS (1 << 24)

/* A whole number, at least 1; uniform includes both ends. A draw too long for any replica comes back as
 * FC_MAX_TOKENS, which with the request's other part gets it rejected. */
int32_t fc_draw_length(const struct fc_distribution *distribution, struct fc_random *random);

/* The same as so many calls of fc_draw_length, and quicker. */
enum { FC_LENGTH_BLOCK = 32 };
void fc_draw_length_block(const struct fc_distribution *distribution, struct fc_random *random,
                          int32_t lengths[FC_LENGTH_BLOCK]);

/* The mean of fc_draw_length, which rounding moves away from `mean` when that is small. */
double fc_mean_length(const struct fc_distribution *distribution);

double fc_mean_of_percentiles(const struct fc_percentile *percentiles);

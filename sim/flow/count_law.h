/* How a count of requests varies about its mean. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fc_count_law {
    double mean, variance;
    bool is_small;          /* whole numbers matter; otherwise */
    double deviation, bend; /* the weights of a normal number and of its square */
};

/* `asymmetry` is the third cumulant over the variance. */
struct fc_count_law fc_count_law_of(double mean, double variance, double asymmetry);

/* The count at the quantile of the standard normal number `z`. */
int64_t fc_count_at(const struct fc_count_law *law, double z);

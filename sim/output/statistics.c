#include "sim/output/statistics.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Of a - weight * b, where b may be NULL. */
static struct fc_interval interval_of(const double *a, const double *b, double weight, int count,
                                      size_t stride)
{
    struct fc_interval interval = {NAN, NAN, 0};
    double sum = 0, squares = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < (size_t)count * stride; i += stride) {
            double value = b ? a[i] - weight * b[i] : a[i];
            if (isnan(value))
                continue;
            interval.count += !pass;
            sum += pass ? 0 : value;
            squares += pass ? (value - interval.mean) * (value - interval.mean) : 0;
        }
        interval.mean = interval.count ? sum / interval.count : NAN;
    }
    if (interval.count > 1)
        interval.error = squares > 0 ? gsl_cdf_tdist_Pinv(0.975, interval.count - 1) *
                                           sqrt(squares / (interval.count - 1) / interval.count)
                                     : 0;
    return interval;
}

struct fc_interval fc_mean_interval(const double *values, int count, size_t stride)
{
    return interval_of(values, NULL, 0, count, stride);
}

struct fc_interval fc_paired_interval(const double *a, const double *b, int count, size_t stride)
{
    return interval_of(a, b, 1, count, stride);
}

/* The classical ratio estimator: its error is that of the residuals, over the mean whole. */
struct fc_interval fc_ratio_interval(const double *amounts, const double *wholes, int count, size_t stride)
{
    double amount = 0, whole = 0;
    for (size_t i = 0; i < (size_t)count * stride; i += stride) {
        if (isnan(amounts[i] + wholes[i]))
            continue;
        amount += amounts[i];
        whole += wholes[i];
    }
    double ratio = whole > 0 ? amount / whole : NAN;
    struct fc_interval residual = interval_of(amounts, wholes, ratio, count, stride);
    return (struct fc_interval){ratio, whole > 0 ? residual.error * residual.count / whole : NAN,
                                residual.count};
}

#include "tests/unit/check.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

#include "models/base/random.h"
#include "sim/output/metrics/histogram.h"

TEST(percentiles_are_within_one_percent_at_every_scale)
{
    enum { COUNT = 3000 };
    for (int power = 1; power < 15; power++) {
        struct fc_random random = fc_random_stream((struct fc_seed){power, 0}, "histogram", "");
        struct fc_histogram halves[2] = {0};
        double values[COUNT];
        for (int i = 0; i < COUNT; i++) {
            fc_time value = fc_time_from_ns(pow(10, power) * exp(fc_random_normal(&random, 1.5)));
            fc_histogram_add(&halves[i % 2], value);
            values[i] = fc_seconds(value);
        }
        fc_histogram_merge(&halves[0], &halves[1]);
        gsl_sort(values, 1, COUNT);
        for (int percent = 0; percent <= 100; percent++) {
            double exact = gsl_stats_quantile_from_sorted_data(values, 1, COUNT, percent / 100.0);
            assert_close(fc_histogram_quantile(&halves[0], percent / 100.0), exact, 0.008 * exact);
        }
        fc_histogram_free(&halves[0]);
        fc_histogram_free(&halves[1]);
    }
}

TEST(a_constant_is_exact_and_nothing_is_nan)
{
    struct fc_histogram histogram = {0};
    for (int i = 0; i < 10; i++)
        fc_histogram_add(&histogram, 75100 * FC_MILLISECOND);
    assert_close(fc_histogram_quantile(&histogram, 0.5), 75.1, 0);
    fc_histogram_clear(&histogram);
    assert_true(isnan(fc_histogram_quantile(&histogram, 0.5)));
    fc_histogram_free(&histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_one_percent_at_every_scale),
        cmocka_unit_test(a_constant_is_exact_and_nothing_is_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

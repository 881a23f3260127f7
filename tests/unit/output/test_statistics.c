#include "tests/unit/check.h"

#include "models/base/random.h"
#include "sim/output/comparison/statistics.h"

static void against_a_constant_every_replication_counts(void **state)
{
    (void)state;
    const double varying[] = {1, 2, 3, 4, 10}, constant[] = {3, 3, 3, NAN, NAN};
    struct fc_interval difference = fc_paired_interval(varying, constant, 5, 1);
    assert_close(difference.mean, 1, 1e-12);
    /* The variance is 12.5, and t is 2.776 with four degrees of freedom. */
    assert_close(difference.error, 2.776 * sqrt(12.5 / 5), 1e-3);
}

static void unequal_replications_cover_the_true_difference(void **state)
{
    (void)state;
    enum { TRIALS = 2000, FEW = 5, MANY = 12 };
    struct fc_random random = fc_random_stream((struct fc_seed){1, 0}, "test", "");
    for (int common = 0; common <= 3; common += 3) {
        int covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double a[MANY], b[MANY];
            for (int i = 0; i < MANY; i++) {
                double shared = common * fc_random_normal(&random, 1);
                a[i] = 7 + shared + fc_random_normal(&random, 2);
                b[i] = i < FEW ? shared + fc_random_normal(&random, 1) : NAN;
            }
            struct fc_interval difference = fc_paired_interval(a, b, MANY, 1);
            covered += fabs(difference.mean - 7) <= difference.error;
        }
        assert_in_range(covered, 0.93 * TRIALS, 0.97 * TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(against_a_constant_every_replication_counts),
                                       cmocka_unit_test(unequal_replications_cover_the_true_difference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

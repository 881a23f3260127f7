#include "tests/unit/check.h"

#include <string.h>

#include "sim/plan/space/schedule_fit.h"

enum { HOURS = 7 * 24 };

/* By the hour, from a Monday's midnight. */
static bool fit(const double *hourly, int levels, bool is_recorded, struct fc_week_shape *shape)
{
    double rates[HOURS];
    memcpy(rates, hourly, sizeof rates);
    const struct fc_scenario scenario = {.start = 4 * FC_DAY, .duration = FC_WEEK};
    const struct fc_usual_load load = {FC_HOUR, HOURS, rates, .is_recorded = is_recorded};
    return fc_fit_week(&scenario, &load, (struct fc_week_style){levels}, shape);
}

TEST(a_day_is_cut_where_that_saves_most)
{
    double rates[HOURS];
    struct fc_week_shape shape;
    /* Of three stretches, a cut at 12:00 saves 4 x 6 and one at 18:00 saves 1 x 6. */
    for (int hour = 0; hour < HOURS; hour++)
        rates[hour] = (double[]){1, 6, 10, 9}[hour % 24 / 6];
    assert_true(fit(rates, 3, false, &shape));
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        assert_close(shape.rates[slot], ((double[]){1, 6, 10, 10}[slot % FC_DAY_SLOTS / 24]), 0);
}

TEST(one_days_accident_in_a_recording_is_not_traced)
{
    double rates[HOURS];
    struct fc_week_shape shape;
    for (int hour = 0; hour < HOURS; hour++)
        rates[hour] = hour == 27 ? 11 : hour % 24 < 12 ? 1 : 5;
    assert_true(fit(rates, 5, true, &shape));
    for (int day = 0; day < 7; day++)
        assert_close(shape.rates[day * FC_DAY_SLOTS + 3 * 4], day < 5 ? 3 : 1, 1e-12);
}

TEST(it_closes_only_for_strays_and_only_within_the_share_allowed)
{
    const struct fc_scenario scenario = {.start = 4 * FC_DAY, .duration = FC_WEEK};
    /* Half of each day has the rate by night, which is 1% of the requests. */
    const struct {
        double night, forgone;
        bool closes;
    } cases[] = {{0.001, 0.011, true}, {0.001, 0.009, false}, {0.01, 0.5, false}};
    for (size_t i = 0; i < FC_COUNT(cases); i++) {
        double rates[HOURS];
        struct fc_week_shape shape;
        for (int hour = 0; hour < HOURS; hour++)
            rates[hour] = cases[i].night * (hour % 24 < 12 ? 1 : 99);
        const struct fc_usual_load load = {FC_HOUR, HOURS, rates};
        assert_int_equal(fc_fit_week(&scenario, &load,
                                     (struct fc_week_style){5, 0, cases[i].forgone, FC_IDLE_RATE}, &shape),
                         cases[i].closes);
        for (int slot = 0; cases[i].closes && slot < FC_WEEK_SLOTS; slot++)
            assert_close(shape.rates[slot], slot % FC_DAY_SLOTS < FC_DAY_SLOTS / 2 ? 0 : 0.099, 1e-12);
    }
}

TEST(flat_traffic_has_no_schedule)
{
    double rates[HOURS];
    struct fc_week_shape shape;
    for (int hour = 0; hour < HOURS; hour++)
        rates[hour] = 10 + hour % 2 * 0.5;
    assert_false(fit(rates, 5, false, &shape));
}

TEST(a_window_that_opens_at_midnight_starts_the_day_before)
{
    struct fc_arena arena = {0};
    struct fc_week_shape shape = {{0}};
    struct fc_week_fleet fleet;
    for (int slot = 0; slot < 8; slot++)
        shape.rates[slot] = 2.5;
    fc_staff_week(&shape, 1, 0, (struct fc_fleet_limits){2, 0, 100}, &fleet);
    struct fc_schedule_choice schedule = fc_schedule_of(&arena, &fleet, 7 * FC_MINUTE);
    const struct fc_window_choice expected[] = {{1, 0, 120, 4}, {1 << 6, 24 * 60 - 7, 24 * 60, 4}};
    assert_int_equal(schedule.count, 2);
    assert_memory_equal(schedule.windows, expected, sizeof expected);
    fc_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_is_cut_where_that_saves_most),
        cmocka_unit_test(one_days_accident_in_a_recording_is_not_traced),
        cmocka_unit_test(it_closes_only_for_strays_and_only_within_the_share_allowed),
        cmocka_unit_test(flat_traffic_has_no_schedule),
        cmocka_unit_test(a_window_that_opens_at_midnight_starts_the_day_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The arithmetic behind a plan's confidence, and its bisection. */
#include "tests/unit/check.h"

#include <gsl/gsl_cdf.h>

#include "sim/study/plan/climb.h"
#include "sim/study/plan/confidence.h"
#include "sim/study/plan/standing.h"
#include "sim/study/plan/timetable.h"

TEST(no_breach_in_n_requests_gives_the_rule_of_three)
{
    assert_close(fc_counting_bound(1000, 0, 0.05), 3.0 / 1000, 1e-5);
}

TEST(the_counting_bound_is_the_poisson_limit)
{
    for (int breaches = 1; breaches < 2000; breaches *= 3)
        assert_close(fc_counting_bound(1e6, breaches, 0.025) * 1e6 /
                         (gsl_cdf_chisq_Qinv(0.025, 2 * breaches + 2) / 2),
                     1, 0.002);
}

TEST(the_looks_together_take_no_more_than_the_risk)
{
    double risk = 0;
    for (int look = 1; look <= 1000; look++)
        risk += fc_risk_of_look(0.95, look);
    assert_true(risk < 0.05 && risk > 0.0499);
}

/* Two outages a run on average, each of an exponential length: ten in all, the fewest that a plan accepts. */
TEST(the_bound_covers_breaches_that_come_in_clumps)
{
    enum { RUNS = 5, TRIES = 20000 };
    struct fc_random random = fc_random_stream((struct fc_seed){1, 0}, "test", "clumps");
    int wrong = 0;
    for (int i = 0; i < TRIES; i++) {
        double requests[RUNS], breaches[RUNS] = {0};
        for (int run = 0; run < RUNS; run++) {
            requests[run] = 1e5;
            for (double at = 0; (at += fc_random_exponential(&random, 0.5)) < 1;)
                breaches[run] += fc_random_exponential(&random, 500);
        }
        wrong += fc_breach_bound((struct fc_breach_counts){requests, breaches, RUNS},
                                 fc_risk_of_look(0.95, 1), 0) < 0.01;
    }
    assert_in_range(wrong, TRIES / 200, TRIES / 20);
}

TEST(a_climb_finds_the_leanest_rung_that_passes_from_any_start)
{
    enum { RUNGS = 40 };
    const struct fc_condition plain = {0};
    for (int leanest = 0; leanest <= RUNGS; leanest++) {
        for (int start = 0; start < RUNGS; start++) {
            struct fc_arena arena = {0};
            struct fc_ladder ladder = {FC_NEW(&arena, struct fc_candidate, RUNGS), RUNGS, .cost_rises = true};
            struct fc_climb climb = {&ladder, &plain, start, 1, INFINITY};
            int tries = 0, expected = leanest + (leanest % 7 == 3);
            for (int i = 0; i < RUNGS; i++)
                ladder.rungs[i].ladder = &ladder;
            for (struct fc_candidate *next; (next = fc_foothold(&climb).next); tries++) {
                struct fc_standing *standing = fc_open_standing(&arena, next, &plain);
                int rung = (int)(next - ladder.rungs);
                standing->problem = rung % 7 == 3 ? "it cannot run" : NULL;
                standing->runs = 1;
                standing->cost = rung;
                standing->strain = rung >= leanest ? 0.5 : 1.5;
            }
            assert_ptr_equal(fc_foothold(&climb).best, expected < RUNGS ? &ladder.rungs[expected] : NULL);
            assert_in_range(tries, 1, 13);
            fc_arena_free(&arena);
        }
    }
}

TEST(a_window_that_opens_at_midnight_starts_the_day_before)
{
    struct fc_arena arena = {0};
    struct fc_timetable timetable;
    double week[FC_WEEK_SLOTS] = {0};
    for (int slot = 0; slot < 24; slot++)
        week[slot] = slot == 10 ? 0 : 2.5;
    fc_fill_timetable(week, 1, 2, 0, 100, 7 * FC_MINUTE, &timetable);
    const struct fc_node *windows = fc_timetable_windows(&arena, &timetable, 7 * FC_MINUTE);
    static const char *const keys[] = {"days", "from", "to", "replicas"};
    static const char *const expected[][4] = {{"mon", "00:00", "02:00", "4"}, {"sun", "23:53", "24:00", "4"}};
    assert_int_equal(windows->count, 2);
    for (size_t i = 0; i < FC_COUNT(keys); i++) {
        assert_string_equal(fc_node_text(windows->first, keys[i]), expected[0][i]);
        assert_string_equal(fc_node_text(windows->last, keys[i]), expected[1][i]);
    }
    fc_arena_free(&arena);
}

static struct fc_short_run window_for(double *counts)
{
    struct fc_demand demand = {.slots = FC_WEEK_SLOTS, .peak = 4000};
    struct fc_stretch slots[FC_WEEK_SLOTS];
    demand.counts = demand.load = counts;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        slots[slot] = (struct fc_stretch){counts[slot], counts[slot], 1};
    fc_note_departures(&demand, slots, FC_WEEK_SLOTS);
    return fc_choose_window(&demand);
}

TEST(a_run_is_shortened_only_to_a_period_that_repeats_or_holds_the_peak)
{
    double counts[FC_WEEK_SLOTS];
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        counts[slot] = slot % FC_DAY_SLOTS < 144 ? 1000 : 4000;
    assert_true(window_for(counts).repeats && window_for(counts).duration == FC_DAY);

    for (int slot = 5 * FC_DAY_SLOTS; slot < FC_WEEK_SLOTS; slot++)
        counts[slot] = 0;
    assert_true(!window_for(counts).repeats && window_for(counts).duration == FC_DAY);
    assert_close(window_for(counts).load_ratio, 5.0 / 7, 1e-12);

    for (int slot = 0; slot < 3 * FC_DAY_SLOTS; slot++)
        counts[slot] /= 2;
    assert_int_equal(window_for(counts).duration, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_breach_in_n_requests_gives_the_rule_of_three),
        cmocka_unit_test(the_counting_bound_is_the_poisson_limit),
        cmocka_unit_test(the_looks_together_take_no_more_than_the_risk),
        cmocka_unit_test(the_bound_covers_breaches_that_come_in_clumps),
        cmocka_unit_test(a_climb_finds_the_leanest_rung_that_passes_from_any_start),
        cmocka_unit_test(a_window_that_opens_at_midnight_starts_the_day_before),
        cmocka_unit_test(a_run_is_shortened_only_to_a_period_that_repeats_or_holds_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

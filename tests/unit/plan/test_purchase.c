/* The purchase solver on problems that theory, arithmetic or brute force can answer. A node's rent is 1 a
 * month. */
#include "tests/unit/check.h"

#include <gsl/gsl_cdf.h>

#include "models/base/random.h"
#include "sim/plan/purchase/report.h"
#include "sim/plan/purchase/schedule.h"
#include "sim/plan/purchase/service_paths.h"

enum { LENGTH = 80 };

static struct fc_offer standing(int term, double fee)
{
    return (struct fc_offer){"offer", "reserved", .term = term, .fee = fee, .is_standing = true};
}

/* The need runs evenly from `quietest` to `busiest` nodes, in proportion to the level. */
static struct fc_purchase_problem problem_of(struct fc_arena *arena, int months, int review_every,
                                             double quietest, double busiest)
{
    struct fc_need need = {1};
    for (int i = 0; i < FC_NEED_SHARES; i++)
        need.nodes[i] = busiest - (busiest - quietest) * (i + 0.5) / FC_NEED_SHARES;
    return (struct fc_purchase_problem){months, review_every, .limits = {INFINITY, INFINITY, INFINITY},
                                        .needs =
                                            fc_need_table_of(arena, &need, 1, (struct fc_need_terms){1})};
}

static struct fc_paths paths_of(struct fc_arena *arena, int horizon, struct fc_trend trend,
                                double price_trend, double price_doubt)
{
    struct fc_demand_share all = {1, trend};
    return fc_sample_paths(
        arena, &(struct fc_path_model){&all, 1, price_trend, price_doubt, horizon, horizon + 36, 1}, 100);
}

static struct fc_horizon report(struct fc_arena *arena, struct fc_purchase_problem problem)
{
    struct fc_purchase_part part = {problem, fc_solve_purchase(arena, &problem, FC_IN_FULL)};
    struct fc_horizon horizon = fc_report_purchase(arena, &part, 1, &problem.paths);
    fc_weigh_alternatives(arena, &part, 1, &horizon);
    horizon.cost_of_waiting = fc_cost_of_putting_off(&part, 1);
    return horizon;
}

TEST(with_one_term_and_independent_demand_it_signs_the_newsvendor_quantile)
{
    enum { PATHS = 200, MONTHS = 12 };
    struct fc_arena arena = {0};
    struct fc_path_month *months = FC_NEW(&arena, struct fc_path_month, PATHS * MONTHS);
    struct fc_random random = fc_random_stream((struct fc_seed){1, 0}, "test", "");
    for (int i = 0; i < PATHS * MONTHS; i++)
        months[i] =
            (struct fc_path_month){exp(0.3 * gsl_cdf_ugaussian_Pinv((i + 0.5) / (PATHS * MONTHS))), 1, 1, 1};
    /* Shuffled, so that the months are independent and their quantiles exact. */
    for (int i = PATHS * MONTHS - 1; i > 0; i--) {
        struct fc_path_month *other = &months[fc_random_index(&random, i + 1)], held = *other;
        *other = months[i];
        months[i] = held;
    }
    for (int tenths = 2; tenths <= 8; tenths += 2) {
        struct fc_offer offer = standing(MONTHS, tenths / 10.0);
        struct fc_purchase_problem problem = problem_of(&arena, MONTHS, 3, 1000, 1000);
        problem.ends = true;
        problem.paths = (struct fc_paths){months, PATHS, MONTHS, months};
        problem.offers = &offer;
        problem.offer_count = 1;
        double quantile = 1000 * exp(0.3 * gsl_cdf_ugaussian_Pinv(1 - offer.fee));
        assert_close(fc_solve_purchase(&arena, &problem, FC_IN_FULL).policy.counts[0], quantile, 1);
    }
    fc_arena_free(&arena);
}

/* Worked out apart from the solver's own book. Each month's need is a whole number of nodes for half the
 * time, and half as many for the rest. */
static double cost_by_hand(const struct fc_purchase_problem *problem, const double *counts)
{
    const struct fc_path_month *path = problem->paths.central;
    double committed[LENGTH] = {0}, cost = 0;
    for (int at = 0; at < fc_review_count(problem) * problem->offer_count; at++) {
        const struct fc_offer *offer = &problem->offers[at % problem->offer_count];
        int month = at / problem->offer_count * problem->review_every;
        for (int i = month + offer->lead_time; i < month + offer->lead_time + offer->term; i++) {
            committed[i] += counts[at];
            cost += counts[at] * offer->fee * path[month].opening_price *
                    exp(-problem->discount_rate * (i + 0.5));
        }
    }
    for (int i = 0; i < problem->months; i++)
        cost += path[i].price * exp(-problem->discount_rate * (i + 0.5)) *
                (fmax(path[i].level - committed[i], 0) + fmax(path[i].level / 2 - committed[i], 0)) / 2;
    return cost;
}

static double cost_by_book(const struct fc_purchase_problem *problem, const double *counts)
{
    struct fc_arena arena = {0};
    struct fc_book book = fc_new_book(&arena, problem);
    fc_open_path(&book, 0);
    for (int at = 0; at < fc_review_count(problem) * problem->offer_count; at++)
        fc_sign(&book, at / problem->offer_count, at % problem->offer_count, counts[at]);
    double cost = fc_cost_of_path(&book).discounted;
    fc_arena_free(&arena);
    return cost;
}

enum { MOST_NODES = 4 };

static double brute_force(const struct fc_purchase_problem *problem,
                          double (*cost_of)(const struct fc_purchase_problem *, const double *))
{
    int size = fc_review_count(problem) * problem->offer_count;
    double counts[LENGTH] = {0}, least = INFINITY;
    for (int carry = 0; carry < size;) {
        least = fmin(least, cost_of(problem, counts));
        for (carry = 0; carry < size && ++counts[carry] > MOST_NODES; carry++)
            counts[carry] = 0;
    }
    return least;
}

TEST(with_no_uncertainty_the_schedule_is_that_of_brute_force)
{
    for (int seed = 0; seed < 60; seed++) {
        struct fc_arena arena = {0};
        struct fc_random random = fc_random_stream((struct fc_seed){seed, 0}, "test", "");
        struct fc_path_month path[LENGTH];
        struct fc_need need = {1};
        double trend = -0.1 * fc_random_uniform(&random), counts[LENGTH];
        bool ends = seed % 2;
        for (int i = 0; i < LENGTH; i++)
            path[i] = (struct fc_path_month){1 + fc_random_index(&random, MOST_NODES), exp(trend * (i + 0.5)),
                                             1, exp(trend * i)};
        for (int i = 0; i < FC_NEED_SHARES; i++)
            need.nodes[i] = i < FC_NEED_SHARES / 2 ? 1 : 0.5;
        struct fc_offer offers[] = {
            standing(4 + fc_random_index(&random, 3), 0.2 + 0.3 * fc_random_uniform(&random)),
            standing(1 + fc_random_index(&random, 3), 0.3 + 0.4 * fc_random_uniform(&random))};
        offers[0].lead_time = fc_random_index(&random, 2);
        const struct fc_purchase_problem problem = {
            ends ? 6 : 8,
            2,
            ends,
            0.01,
            {INFINITY, INFINITY, INFINITY},
            {path, 1, LENGTH, path},
            fc_need_table_of(&arena, &need, 1, (struct fc_need_terms){1}),
            offers,
            ends ? 2 : 1};
        double (*cost_of)(const struct fc_purchase_problem *, const double *) =
            ends ? cost_by_hand : cost_by_book;
        struct fc_book book = fc_new_book(&arena, &problem);
        double least = brute_force(&problem, cost_of);
        assert_close(fc_best_schedule(&book, 0, counts).discounted, least, 1e-9);
        assert_close(cost_of(&problem, counts), least, 1e-9);
        /* The policy signs nothing to save under half a percent. */
        double chosen = cost_of(&problem, fc_solve_purchase(&arena, &problem, FC_IN_FULL).policy.counts),
               nothing = cost_of(&problem, (double[LENGTH]){0});
        assert_close(chosen, least < 0.995 * nothing ? least : nothing, 1e-9);
        fc_arena_free(&arena);
    }
}

static double obligation_today(struct fc_trend trend, double price_trend, double price_doubt, int offers)
{
    struct fc_arena arena = {0};
    const struct fc_offer all[] = {standing(24, 0.45), standing(12, 0.63)};
    struct fc_purchase_problem problem = problem_of(&arena, 12 * offers, 3 * offers, 5, 25);
    problem.paths = paths_of(&arena, problem.months, trend, price_trend, price_doubt);
    problem.offers = all + 2 - offers;
    problem.offer_count = offers;
    const double *counts = fc_solve_purchase(&arena, &problem, FC_IN_FULL).policy.counts;
    double total = 0;
    for (int i = 0; i < offers; i++)
        total += counts[i] * problem.offers[i].term * problem.offers[i].fee;
    fc_arena_free(&arena);
    return total;
}

TEST(more_doubt_or_faster_falling_prices_never_raise_what_is_signed_today)
{
    enum { GROWTH_DOUBT, VOLATILITY, PRICE_DOUBT, PRICE_FALL, AXES, STEPS = 4 };
    static const double furthest[AXES] = {0.15, 0.45, 0.6, 1.2};
    for (int kind = 0; kind < 4; kind++) {
        for (int axis = 0; axis < AXES; axis++) {
            double signed_at[STEPS];
            for (int step = 0; step < STEPS; step++) {
                double values[AXES] = {0.02, 0.1, 0.1, 0.1};
                values[axis] = furthest[axis] * step / (STEPS - 1);
                signed_at[step] = obligation_today(
                    (struct fc_trend){kind & 1 ? 0.05 : 0, values[GROWTH_DOUBT], values[VOLATILITY]},
                    -values[PRICE_FALL], values[PRICE_DOUBT], 1 + kind / 2);
                assert_true(!step || signed_at[step] <= signed_at[step - 1]);
            }
            assert_true(axis == PRICE_DOUBT || signed_at[STEPS - 1] < signed_at[0]);
        }
    }
}

TEST(a_review_knows_nothing_of_what_follows_it)
{
    struct fc_arena arena = {0};
    const struct fc_offer offer = standing(12, 0.6);
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 50, 150);
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0.1, 0.03, 0.2}, -0.2, 0.2);
    problem.offers = &offer;
    problem.offer_count = 1;
    struct fc_policy policy = fc_solve_purchase(&arena, &problem, FC_IN_FULL).policy;
    double counts[2][4];
    for (int i = 0; i < 2; i++) {
        struct fc_path_month *path = (struct fc_path_month *)problem.paths.central;
        for (int month = 6; i && month < problem.paths.length; month++)
            path[month] = (struct fc_path_month){0.1, 0.1, month > 6 ? 0.1 : path[6].opening_level,
                                                 path[6].opening_price};
        struct fc_book book = fc_new_book(&arena, &problem);
        fc_open_path(&book, problem.paths.count);
        fc_follow_policy(&book, &policy, counts[i]);
    }
    assert_true(counts[0][2] > 0 && counts[0][3] > 0 && counts[1][3] == 0);
    assert_memory_equal(counts[0], counts[1], 3 * sizeof(double));
    fc_arena_free(&arena);
}

TEST(what_is_owed_at_the_horizon_counts_less_what_it_is_worth)
{
    struct fc_arena arena = {0};
    const struct fc_offer held = {"held", "reserved", .term = 24, .fee = 0.5};
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 10, 10);
    problem.contracts = &(struct fc_contract){&held, 0, 15};
    problem.contract_count = 1;
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0}, 0, 0);
    /* Five nodes stand idle in both years. */
    struct fc_horizon idle = report(&arena, problem);
    assert_close(idle.cost.p50, 12 * 15 * 0.5 + 12 * 5 * 0.5, 1e-6);
    assert_close(idle.owed_at_end.p50, 12 * 15 * 0.5, 1e-6);
    assert_close(idle.stranded.chance * idle.stranded.size, 24 * 5 * 0.5, 1e-6);
    assert_close(idle.on_demand_cost.p50, 120, 1e-6);
    /* The ten in use could then be had for a fifth less. */
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0}, log(0.8), 0);
    assert_close(report(&arena, problem).cost.p50, idle.cost.p50 + 12 * 10 * 0.1, 1e-6);
    problem.ends = true;
    assert_close(report(&arena, problem).cost.p50, 24 * 15 * 0.5, 1e-6);
    fc_arena_free(&arena);
}

TEST(a_term_stops_paying_where_its_mean_rent_comes_to_its_fee)
{
    struct fc_arena arena = {0};
    /* What halves in a year has a mean of 0.5 / ln 2. */
    const struct fc_offer offer = standing(12, 0.5 / log(2));
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 100, 100);
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0}, 0, 0);
    problem.offers = &offer;
    problem.offer_count = 1;
    struct fc_horizon horizon = report(&arena, problem);
    assert_close(horizon.term_limits->price_fall, 0.5, 0.002);
    assert_close(horizon.term_limits->traffic_fall, 0.5, 0.002);
    assert_close(horizon.cost_of_waiting, 3 * 100 * (1 - offer.fee), 1e-6);
    fc_arena_free(&arena);
}

TEST(a_term_that_outlasts_the_horizon_pays_or_not_over_the_whole_of_it)
{
    struct fc_arena arena = {0};
    /* What halves in a year has a mean over two of 0.375 / ln 2. */
    const struct fc_offer offer = standing(24, 0.375 / log(2));
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 100, 100);
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0}, 0, 0);
    problem.offers = &offer;
    problem.offer_count = 1;
    assert_close(report(&arena, problem).term_limits->traffic_fall, 0.5, 0.002);
    fc_arena_free(&arena);
}

TEST(a_quote_is_taken_whole_or_not_at_all_and_ramps_up)
{
    struct fc_arena arena = {0};
    struct fc_offer quote = {"quote",         "reserved",  .term = 12,
                             .fee = 0.5,      .least = 16, .ramp = (double[]){0.25, 0.5},
                             .ramp_months = 2};
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 10, 10);
    problem.offers = &quote;
    problem.offer_count = 1;
    for (int is_certain = 0; is_certain < 2; is_certain++) {
        problem.paths = paths_of(&arena, 12, (struct fc_trend){0, 0, is_certain ? 0 : 1e-9}, 0, 0);
        quote.least = 16;
        struct fc_horizon horizon = report(&arena, problem);
        assert_close(horizon.obligation, 0.5 * (4 + 8 + 10 * 16), 1e-6);
        assert_close(horizon.cost.p50, horizon.obligation + 6 + 2, 1e-6);
        assert_close(horizon.hindsight_cost.p50, horizon.cost.p50, 1e-6);
        quote.least = 24;
        assert_int_equal(report(&arena, problem).purchase_count, 0);
    }
    fc_arena_free(&arena);
}

TEST(what_is_signed_today_saves_a_twentieth_of_its_obligation)
{
    struct fc_arena arena = {0};
    struct fc_offer offers[] = {{"quote", "reserved", .term = 12, .fee = 0.5}, standing(12, 0.97)};
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 100, 100);
    problem.offers = offers;
    problem.offer_count = 2;
    for (int is_certain = 0; is_certain < 2; is_certain++) {
        problem.paths = paths_of(&arena, 12, (struct fc_trend){0, 0, is_certain ? 0 : 1e-9}, 0, 0);
        /* The quote saves 100 - 95 a month, and then 100 - 96. The other offer saves 3, now or later. */
        offers[0].least = 190;
        assert_close(report(&arena, problem).obligation, 12 * 95, 1e-6);
        offers[0].least = 192;
        assert_int_equal(report(&arena, problem).purchase_count, 0);
        /* Half the nodes at 0.94 save less than the quote, but enough for what they bind. */
        offers[1].fee = 0.94;
        offers[1].most = 50;
        offers[1].is_standing = false;
        assert_close(report(&arena, problem).obligation, 12 * 50 * 0.94, 1e-6);
        offers[1] = standing(12, 0.97);
    }
    fc_arena_free(&arena);
}

TEST(limits_hold_on_every_path_and_cost_something)
{
    struct fc_arena arena = {0};
    struct fc_offer offer = standing(12, 0.4);
    offer.upfront = offer.written_off = 2;
    struct fc_purchase_problem problem = problem_of(&arena, 12, 3, 50, 150);
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0.05, 0.03, 0.2}, 0, 0.2);
    problem.offers = &offer;
    problem.offer_count = 1;
    struct fc_horizon unlimited = report(&arena, problem);
    assert_true(unlimited.hindsight_cost.mean < unlimited.cost.mean &&
                unlimited.cost.mean < unlimited.on_demand_cost.mean);
    const struct fc_purchase_limits all[] = {
        {300, INFINITY, INFINITY}, {INFINITY, 50, INFINITY}, {INFINITY, INFINITY, 0.99 * unlimited.cost.p90}};
    for (size_t i = 0; i < FC_COUNT(all); i++) {
        problem.limits = all[i];
        struct fc_solution solution = fc_solve_purchase(&arena, &problem, FC_IN_FULL);
        struct fc_book book = fc_new_book(&arena, &problem);
        assert_true(report(&arena, problem).cost.mean > unlimited.cost.mean && solution.p90 <= all[i].p90);
        for (int path = 0; path < problem.paths.count; path++) {
            double counts[4];
            fc_open_path(&book, path);
            fc_follow_policy(&book, &solution.policy, counts);
            for (int review = 0; review < 4; review++) {
                double upfront = 2 * counts[review] * book.path[3 * review].opening_price, owed = upfront;
                for (int earlier = 0; earlier <= review; earlier++)
                    owed += counts[earlier] * book.path[3 * earlier].opening_price * 0.4 *
                            (12 - 3 * (review - earlier));
                assert_true(upfront <= all[i].upfront + 1e-6 && owed <= all[i].obligation + 1e-6);
            }
        }
    }
    fc_arena_free(&arena);
}

TEST(sustained_use_raises_the_share_of_time_that_a_node_must_run)
{
    struct fc_arena arena = {0};
    struct fc_need need = {1};
    for (int i = 0; i < FC_NEED_SHARES; i++)
        need.nodes[i] = FC_NEED_SHARES - i;
    /* Three quarters of the month cost 0.6, and not 0.75. */
    const struct fc_offer offer = standing(12, 0.599);
    struct fc_purchase_problem problem = problem_of(&arena, 12, 12, 0, 0);
    problem.needs =
        fc_need_table_of(&arena, &need, 1, (struct fc_need_terms){1, 0, (double[]){1, 0.8, 0.6, 0.4}, 4});
    problem.paths = paths_of(&arena, 12, (struct fc_trend){0}, 0, 0);
    problem.offers = &offer;
    problem.offer_count = 1;
    assert_close(fc_solve_purchase(&arena, &problem, FC_IN_FULL).policy.counts[0], 25, 0);
    fc_arena_free(&arena);
}

TEST(a_floor_that_idles_today_does_not_make_growth_look_cheap)
{
    /* Four nodes at either level. At twice the second, two of them double and the margin gains half as much.
     */
    struct fc_arena arena = {0};
    struct fc_need needs[] = {{1}, {2}};
    for (int i = 0; i < FC_NEED_SHARES; i++)
        needs[0].nodes[i] = needs[1].nodes[i] = 4;
    struct fc_need_table table = fc_need_table_of(&arena, needs, 2, (struct fc_need_terms){1});
    assert_close(FC_NEED(fc_need_at(&table, 4), mean), 7, 1e-6);
    fc_arena_free(&arena);
}

TEST(a_long_steady_history_outweighs_the_prior_and_a_stated_growth_outweighs_both)
{
    const struct fc_uncertainty uncertainty = {true, .paths = {-1, -1, -1}, .path_prior = {0.04, 0.25}};
    double levels[104];
    for (int week = 0; week < 104; week++)
        levels[week] = exp(0.05 * fc_months(week * FC_WEEK));
    struct fc_trend brief = fc_trend_from(levels, 3, NAN, &uncertainty),
                    lasting = fc_trend_from(levels, 104, NAN, &uncertainty);
    assert_true(brief.growth < 0.002 && brief.volatility == 0.25);
    assert_true(lasting.growth > 0.04 && lasting.growth < 0.05 && lasting.doubt < 0.02 &&
                lasting.volatility < 0.1);
    assert_close(fc_trend_from(levels, 104, -0.1, &uncertainty).growth, -0.1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_one_term_and_independent_demand_it_signs_the_newsvendor_quantile),
        cmocka_unit_test(with_no_uncertainty_the_schedule_is_that_of_brute_force),
        cmocka_unit_test(more_doubt_or_faster_falling_prices_never_raise_what_is_signed_today),
        cmocka_unit_test(a_review_knows_nothing_of_what_follows_it),
        cmocka_unit_test(what_is_owed_at_the_horizon_counts_less_what_it_is_worth),
        cmocka_unit_test(a_term_stops_paying_where_its_mean_rent_comes_to_its_fee),
        cmocka_unit_test(a_term_that_outlasts_the_horizon_pays_or_not_over_the_whole_of_it),
        cmocka_unit_test(a_quote_is_taken_whole_or_not_at_all_and_ramps_up),
        cmocka_unit_test(what_is_signed_today_saves_a_twentieth_of_its_obligation),
        cmocka_unit_test(limits_hold_on_every_path_and_cost_something),
        cmocka_unit_test(sustained_use_raises_the_share_of_time_that_a_node_must_run),
        cmocka_unit_test(a_floor_that_idles_today_does_not_make_growth_look_cheap),
        cmocka_unit_test(a_long_steady_history_outweighs_the_prior_and_a_stated_growth_outweighs_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

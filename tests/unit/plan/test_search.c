/* The search, against a fake evaluator whose every answer is known, and so against enumeration. */
#include "tests/unit/check.h"

#include "models/base/memory.h"
#include "models/base/random.h"
#include "sim/plan/search/search.h"

enum { LADDERS = 6, RUNGS = 60, FUTURES = 40, MOST_TASKS = 64 };

/* A rung's capacity is its number plus one, and it meets a future whose need is no more than that. */
struct fake {
    struct fc_arena arena;
    double price[LADDERS], need[LADDERS][FUTURES];
    double penalty; /* for each unit of need over capacity */
    int least;      /* capacity that is paid for in any case */
    int order[FUTURES];
    struct fc_ladder_results ladders[LADDERS], *addresses[LADDERS];
    struct fc_search search;
    int runs;
};

static bool is_unusable(int ladder, int rung)
{
    return (ladder + rung) % 11 == 0;
}

static struct fc_cell play(const struct fake *fake, int ladder, int rung, int future)
{
    double over = fake->need[ladder][future] / (rung + 1);
    if (fake->ladders[ladder].can_overshoot && over > 2.2)
        return (struct fc_cell){true, 3 * fake->price[ladder] * RUNGS, 0, 20 * over};
    return (struct fc_cell){true, fake->price[ladder] * FC_MAX(rung + 1, fake->least) + fake->penalty * over,
                            fake->penalty * over, over};
}

static void set_up(struct fake *fake, int seed, double holds_in, double penalty)
{
    struct fc_random random = fc_random_stream((struct fc_seed){seed, 0}, "test", "search");
    *fake = (struct fake){.penalty = penalty};
    for (int f = 0; f < FUTURES; f++) {
        double level = exp(fc_random_normal(&random, 0.25));
        fake->order[f] = f;
        for (int i = 0; i < LADDERS; i++)
            fake->need[i][f] = (6 + 7 * i) * level * exp(fc_random_normal(&random, 0.05));
    }
    for (int i = 0; i < LADDERS; i++) {
        fake->price[i] = exp(fc_random_normal(&random, 0.2)) / (6 + 7 * i);
        fake->ladders[i] = (struct fc_ladder_results){FC_NEW(&fake->arena, struct fc_rung_results, RUNGS),
                                                      RUNGS,
                                                      .start = fc_random_index(&random, RUNGS),
                                                      .stride = 1,
                                                      .futures = FUTURES,
                                                      .allowance = 1,
                                                      .is_monotone = true,
                                                      .has_excess = penalty > 0};
        fake->addresses[i] = &fake->ladders[i];
    }
    fake->search = (struct fc_search){fake->addresses, LADDERS, {holds_in, 1, 0, 8, fake->order, FUTURES}};
}

static void run_search(struct fake *fake)
{
    struct fc_search_task tasks[MOST_TASKS];
    for (size_t count; (count = fc_search_next(&fake->search, tasks, MOST_TASKS));) {
        for (const struct fc_search_task *task = tasks; task < tasks + count; task++) {
            struct fc_rung_results *rung = &fake->ladders[task->ladder].rungs[task->rung];
            if ((rung->is_unusable = is_unusable((int)task->ladder, task->rung)))
                continue;
            rung->cells = rung->cells ? rung->cells : FC_NEW(&fake->arena, struct fc_cell, FUTURES);
            assert_false(rung->cells[task->future].is_known);
            rung->cells[task->future] = play(fake, (int)task->ladder, task->rung, task->future);
            fake->runs++;
        }
    }
}

static double least_by_enumeration(const struct fake *fake)
{
    const struct fc_objective *objective = &fake->search.objective;
    double least = INFINITY;
    for (int i = 0; i < LADDERS; i++) {
        for (int rung = fake->ladders[i].lowest; rung < RUNGS; rung++) {
            double met = 0, ratio = 0, cost = 0;
            for (int f = 0; f < FUTURES; f++) {
                struct fc_cell cell = play(fake, i, rung, f);
                met += cell.ratio <= 1;
                ratio += cell.ratio / FUTURES;
                cost += f < objective->cost_futures ? cell.cost / objective->cost_futures : 0;
            }
            if (!is_unusable(i, rung) &&
                (objective->holds_in > 0 ? met >= objective->holds_in * FUTURES - 1e-9 : ratio <= 1))
                least = fmin(least, cost);
        }
    }
    return least;
}

static double found_cost(const struct fake *fake)
{
    size_t best = fc_best_ladder(&fake->search);
    const struct fc_objective *objective = &fake->search.objective;
    return best == LADDERS
               ? INFINITY
               : fc_rung_cost(&fake->ladders[best], fc_best_rung(&fake->ladders[best], objective), objective);
}

TEST(it_finds_what_enumeration_does_in_a_fifth_of_the_runs)
{
    static const double shares[] = {0.9, 0.5, 1, 0};
    for (int seed = 0; seed < 40; seed++) {
        struct fake fake;
        set_up(&fake, seed, shares[seed % 4], 0);
        run_search(&fake);
        assert_close(found_cost(&fake), least_by_enumeration(&fake), 1e-9);
        assert_in_range(fake.runs, 1, LADDERS * RUNGS * FUTURES / 5);
        fc_arena_free(&fake.arena);
    }
}

TEST(a_ladder_is_not_dropped_for_what_an_autoscaler_costs_when_it_overshoots)
{
    for (int seed = 0; seed < 20; seed++) {
        struct fake fake;
        set_up(&fake, seed, 0.9, 0);
        for (int i = 0; i < LADDERS; i++)
            fake.ladders[i].can_overshoot = true;
        run_search(&fake);
        assert_close(found_cost(&fake), least_by_enumeration(&fake), 1e-9);
        fc_arena_free(&fake.arena);
    }
}

TEST(of_an_autoscalers_rungs_that_cost_the_same_it_takes_the_safest)
{
    struct fake fake;
    set_up(&fake, 1, 0.9, 0);
    fake.least = 30;
    fake.search.count = 1;
    fake.ladders[0].can_overshoot = true;
    run_search(&fake);
    assert_int_equal(fc_best_rung(&fake.ladders[0], &fake.search.objective), 29);
    fc_arena_free(&fake.arena);
}

TEST(with_a_penalty_it_comes_within_one_percent)
{
    for (int seed = 0; seed < 20; seed++) {
        struct fake fake;
        set_up(&fake, seed, 0.9, 2 + seed);
        run_search(&fake);
        assert_close(found_cost(&fake) / least_by_enumeration(&fake), 1.005, 0.0052);
        fc_arena_free(&fake.arena);
    }
}

TEST(it_carries_on_from_its_table_when_a_rung_is_closed)
{
    for (int seed = 0; seed < 20; seed++) {
        struct fake fake;
        set_up(&fake, seed, 0.9, 0);
        run_search(&fake);
        struct fc_ladder_results *best = &fake.ladders[fc_best_ladder(&fake.search)];
        best->lowest = fc_best_rung(best, &fake.search.objective) + 1;
        run_search(&fake);
        assert_close(found_cost(&fake), least_by_enumeration(&fake), 1e-9);
        fc_arena_free(&fake.arena);
    }
}

TEST(where_nothing_holds_it_ends_with_no_pick)
{
    struct fake fake;
    set_up(&fake, 1, 0.9, 0);
    fake.search.objective.allowance = 1e-3;
    run_search(&fake);
    assert_int_equal(fc_best_ladder(&fake.search), LADDERS);
    assert_int_equal(fc_nearest_failing_rung(&fake.ladders[0], &fake.search.objective), RUNGS - 1);
    fc_arena_free(&fake.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_enumeration_does_in_a_fifth_of_the_runs),
        cmocka_unit_test(a_ladder_is_not_dropped_for_what_an_autoscaler_costs_when_it_overshoots),
        cmocka_unit_test(of_an_autoscalers_rungs_that_cost_the_same_it_takes_the_safest),
        cmocka_unit_test(with_a_penalty_it_comes_within_one_percent),
        cmocka_unit_test(it_carries_on_from_its_table_when_a_rung_is_closed),
        cmocka_unit_test(where_nothing_holds_it_ends_with_no_pick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

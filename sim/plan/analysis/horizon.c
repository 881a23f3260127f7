/* Plans each finalist's purchase over the horizon, and puts first the one that then costs least.
 *   1. Size it again at a few levels of demand, which span those of the paths.
 *   2. Solve its purchase on the paths.
 *   3. Give it what is to be signed today, in place of the search's rough choice, and bill its runs again. */
#include <string.h>

#include "sim/plan/analysis/levels.h"
#include "sim/plan/answer/words.h"

/* The sizes at other levels are about this uncertain, where futures are drawn. */
#define CLEARLY_CHEAPER_WHEN_SAMPLED 0.98
#define CLEARLY_CHEAPER 0.999

static double cost_unbound(struct fc_outcome_list runs)
{
    double total = 0;
    for (int i = 0; i < runs.count; i++)
        total += (runs.items[i]->cost + runs.items[i]->terms.saving) / runs.count;
    return total;
}

/* Parts share the limits by their costs. What belongs to none goes with the first: jobs, and the exact
 * engine's correction. */
static void solve(struct fc_plan *plan, struct fc_finalist *finalist, const struct fc_levels *levels)
{
    struct fc_arena *arena = plan->planner.arena;
    struct fc_purchase_part *parts = FC_NEW(arena, struct fc_purchase_part, (size_t)finalist->part_count);
    double in_parts = 0;
    for (int i = 0; i < finalist->part_count; i++)
        in_parts += cost_unbound(fc_buyer_of(finalist, i).runs);
    double beside = finalist->fresh.cost - in_parts;
    for (int i = 0; i < finalist->fresh.runs.count; i++)
        beside += finalist->fresh.runs.items[i]->terms.saving / finalist->fresh.runs.count;
    beside = fabs(beside) > 1e-9 * in_parts ? beside : 0;
    for (int i = 0; i < finalist->part_count; i++) {
        struct fc_buyer buyer = fc_buyer_of(finalist, i);
        struct fc_need today = fc_need_in(&buyer, buyer.runs, 1), needs[FC_MOST_LEVELS];
        fc_list_needs(plan, finalist, i, levels, needs);
        struct fc_purchase_problem *problem = &parts[i].problem;
        *problem = fc_problem_of(arena, &buyer, needs, levels->count);
        double rent = fc_need_terms_of(&buyer).rent;
        for (int row = 0; !i && beside != 0 && row < problem->needs.count; row++) {
            struct fc_need *need = &problem->needs.rows[row].need;
            need->market_cost +=
                beside *
                (finalist->part_count > 1 ? 1 : fc_rented_cost(need, rent) / fc_rented_cost(&today, rent));
        }
        double share = in_parts > 0 ? fmax(cost_unbound(buyer.runs) / in_parts, 1e-9) : 1;
        problem->limits = (struct fc_purchase_limits){
            share * problem->limits.obligation, share * problem->limits.upfront, share * problem->limits.p90};
        parts[i].workload = finalist->part_count > 1 ? buyer.service->scenario->workloads->name : NULL;
        parts[i].solution = fc_solve_purchase(arena, problem, FC_IN_FULL);
    }
    if (finalist->part_count == 1)
        fc_choose_delivery(plan, finalist, parts, in_parts + beside);
    else
        fc_pool_unused_limits(arena, parts, finalist->part_count);
    finalist->purchases = parts;
    finalist->horizon = FC_NEW(plan->arena, struct fc_horizon, 1);
    *finalist->horizon =
        fc_report_purchase(plan->arena, parts, finalist->part_count, &plan->planner.whole.paths.paths);
}

/* Whoever signs can turn to the API outside the term, so whoever stays on it must be as free to rent. */
static void keep_api_free_to_rent(const struct fc_plan *plan)
{
    const struct fc_finalist_list *finalists = &plan->finalists;
    const struct fc_purchase_part *best = NULL;
    const char *fleet = NULL;
    for (int i = 0; i < finalists->count; i++) {
        const struct fc_purchase_part *part = finalists->items[i]->purchases;
        if (part && part->unsigned_on_api.cost > 0 &&
            (!best || part->unsigned_on_api.discounted < best->unsigned_on_api.discounted)) {
            best = part;
            fleet = fc_instance_of(finalists->items[i]->candidate->scenario->strategies->deployments);
        }
    }
    for (int i = 0; best && i < finalists->count; i++) {
        struct fc_finalist *api = finalists->items[i];
        if (fc_is_api_alone(api) && api->horizon &&
            best->unsigned_on_api.discounted < CLEARLY_CHEAPER * api->horizon->discounted) {
            api->horizon_factor = best->unsigned_on_api.discounted / api->fresh.cost;
            api->horizon->renting_later = best->renting_later;
            api->horizon->renting_later.fleet = fleet ? FC_TEXT("%s", fleet) : NULL;
        }
    }
}

static void plan_purchases_of(struct fc_plan *plan, const struct fc_levels *levels,
                              struct fc_finalist_list list)
{
    fc_size_at_levels(plan, levels, list);
    for (int i = 0; i < list.count; i++) {
        solve(plan, list.items[i], levels);
        fc_sign_today(plan, list.items[i]);
        fc_list_sizes(plan, list.items[i], levels);
    }
    keep_api_free_to_rent(plan);
    /* One measure ranks them all. Pair by pair, each of three could beat the next. */
    bool any_binds = false;
    for (int i = 0; i < plan->finalists.count; i++)
        any_binds |= plan->finalists.items[i]->horizon && plan->finalists.items[i]->horizon->uses_terms;
    for (int i = 0; i < plan->finalists.count; i++)
        plan->finalists.items[i]->is_ranked_by_horizon = any_binds;
}

static bool beats_winner(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    bool fits = fc_is_within_limits(plan, rival);
    if (fits != fc_is_within_limits(plan, winner))
        return fits;
    if (fmin(fc_outlay(rival), fc_outlay(winner)) > fc_monthly_budget(plan))
        return fc_outlay(rival) < CLEARLY_CHEAPER * fc_outlay(winner);
    double clearly = plan->answer->is_sampled && !fc_are_twins(rival, winner) ? CLEARLY_CHEAPER_WHEN_SAMPLED
                                                                              : CLEARLY_CHEAPER;
    /* A tie is not worth signing for. */
    bool is_freer = fc_obligation_of(rival) == 0 && fc_obligation_of(winner) > 0;
    return fc_cost_over(rival, winner) < (is_freer ? 1 / clearly : clearly);
}

static void put_cheapest_first(struct fc_plan *plan, const struct fc_levels *levels)
{
    struct fc_finalist_list *finalists = &plan->finalists;
    fc_order_rivals(finalists);
    for (int i = 1; i < finalists->count; i++) {
        if (!beats_winner(plan, finalists->items[i]) || !fc_confirm_strictly(&plan->planner, finalists, i))
            continue;
        if (!finalists->items[i]->horizon)
            plan_purchases_of(plan, levels, (struct fc_finalist_list){&finalists->items[i], 1});
        if (beats_winner(plan, finalists->items[i]))
            fc_promote(finalists, i);
    }
    fc_order_rivals(finalists);
}

void fc_plan_purchases(struct fc_plan *plan)
{
    const struct fc_finalist_list *finalists = &plan->finalists;
    bool has_terms = false;
    for (int i = 0; i < finalists->count; i++) {
        for (int part = 0; part < finalists->items[i]->part_count; part++) {
            struct fc_buyer buyer = fc_buyer_of(finalists->items[i], part);
            has_terms |= fc_has_terms(&buyer);
        }
    }
    const struct fc_levels levels = fc_choose_levels(plan, has_terms);
    bool are_compared = has_terms || fc_limits_of(plan)->stress || isfinite(fc_limits_of(plan)->max_p90);
    plan_purchases_of(plan, &levels,
                      (struct fc_finalist_list){finalists->items, are_compared ? finalists->count : 1});
    put_cheapest_first(plan, &levels);
}

/* The answer cuts a name at its first comma, which would leave a rival on the same instance the winner's. */
static const char *name_fallback(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const char *winners = fc_winner_of(plan)->name;
    if (rival->horizon->renting_later.cost > 0)
        return "each month the cheaper of the API and a rented fleet";
    return strncmp(rival->name, winners, strcspn(winners, ",") + 1) == 0 ? "another design"
                                                                         : FC_TEXT("%s", rival->name);
}

/* Whoever signs nothing today is free to take another finalist. */
static void price_waiting(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    double least = fc_cost_of_putting_off(winner->purchases, winner->part_count);
    for (int i = 1; i < plan->finalists.count; i++) {
        const struct fc_finalist *rival = plan->finalists.items[i];
        if (!rival->horizon)
            continue;
        double gap = fc_compared_cost(rival->horizon) - winner->horizon->cost.mean;
        double cost =
            gap < least ? gap + fc_cost_of_putting_off(rival->purchases, rival->part_count) : INFINITY;
        if (cost < least) {
            least = cost;
            winner->horizon->waits_on = name_fallback(plan, rival);
        }
    }
    winner->horizon->cost_of_waiting = fmax(least, 0);
}

void fc_explain_purchase(struct fc_plan *plan)
{
    struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_service *service = &plan->planner.whole;
    const struct fc_trend *trend = &service->paths.trend;
    if (!winner->horizon)
        return;
    fc_weigh_alternatives(plan->arena, winner->purchases, winner->part_count, winner->horizon);
    price_waiting(plan);
    plan->answer->horizon = winner->horizon;
    plan->answer->assumptions =
        (struct fc_assumptions){expm1(trend->growth),
                                expm1(trend->doubt),
                                trend->volatility,
                                expm1(service->scenario->price_trend),
                                expm1(fc_price_doubt(&service->scenario->uncertainty)),
                                fc_limits_of(plan)->discount_rate};
}

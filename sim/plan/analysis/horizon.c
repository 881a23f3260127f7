/* Plans each finalist's purchase over the horizon, and puts first the one that then costs least.
 *   1. Size it again at a few levels of demand, which span those of the paths.
 *   2. Solve its purchase on the paths.
 *   3. Give it what is to be signed today, in place of the search's rough choice, and bill its runs again. */
#include <stdlib.h>

#include "sim/plan/analysis/resize.h"
#include "sim/plan/answer/words.h"

/* As many futures as the stresses have, whose runs at half and twice the traffic are then the same. */
enum { FUTURES = 10, MOST_MONTHS_SIZED = 12, MOST_LEVELS = MOST_MONTHS_SIZED + 1 };

#define MOST_TRAFFIC 128.0
/* A fleet of more replicas than this grows in proportion to its traffic. */
#define LARGE_FLEET 100.0
/* One of fewer may take twice the traffic as it is, which says nothing of how it grows. One of twice as many
 * may likewise stay whole at half the traffic. */
#define SMALL_FLEET 2.0
/* In a run that the exact engine must play, unless a stress would play it anyway. */
#define MOST_EXACT_REQUESTS 1e5
/* The sizes at other levels are about this uncertain, where futures are drawn. */
#define CLEARLY_CHEAPER_WHEN_SAMPLED 0.98
#define CLEARLY_CHEAPER 0.999

/* Factors on the traffic of the plan's runs, in order. */
struct levels {
    double factors[MOST_LEVELS + 1];
    int count;
};

static int lower_first(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double replicas_of(const struct fc_finalist *finalist)
{
    double replicas = 0;
    for (int i = 0; i < finalist->candidate->scenario->strategies->deployment_count; i++)
        replicas += fc_mean_replicas(finalist->fresh.runs, i);
    return replicas;
}

/* Any of them may yet win. */
static bool has_fleet_under(const struct fc_finalist_list *finalists, double most)
{
    for (int i = 0; i < finalists->count; i++) {
        double replicas = replicas_of(finalists->items[i]);
        if (replicas > 0 && replicas < most)
            return true;
    }
    return false;
}

/* A path that is certain is sized at its own months' levels. Where there are terms, it takes a lower level to
 * tell how far traffic may fall before they stop paying. */
static struct levels choose_levels(const struct fc_plan *plan, bool has_terms)
{
    const struct fc_service_paths *own = &plan->planner.whole.paths;
    int months = fc_horizon_months(fc_limits_of(plan)), paths = own->paths.count;
    struct levels levels = {{1}, 1};
    double *last = FC_NEW(plan->planner.arena, double, (size_t)paths);
    for (int path = 0; path < paths; path++)
        last[path] = fc_path(&own->paths, path)[months - 1].level / own->run_level;
    struct fc_range range = fc_range_of(last, paths);
    if (own->level_varies && !plan->answer->is_sampled) {
        int each = (int)fc_ceil_div(months, MOST_MONTHS_SIZED);
        for (int month = months - 1; month >= 0; month -= each) {
            double factor = own->paths.central[month].level / own->run_level;
            if (fabs(factor - 1) > 1e-3 && factor <= MOST_TRAFFIC && factor >= 1 / MOST_TRAFFIC)
                levels.factors[levels.count++] = factor;
        }
    } else if (own->level_varies) {
        bool is_small = has_fleet_under(&plan->finalists, SMALL_FLEET);
        for (int power = 1; exp2(power) <= MOST_TRAFFIC; power += 2)
            if (power == 1 || exp2(power - 1) < range.p90 || (is_small && exp2(power - 2) < range.p90))
                levels.factors[levels.count++] = exp2(power);
        levels.factors[levels.count++] = 0.5;
        if (range.p10 < 0.2)
            levels.factors[levels.count++] = 0.125;
        else if (range.p10 < 0.5 && has_fleet_under(&plan->finalists, 2 * SMALL_FLEET))
            levels.factors[levels.count++] = 0.25;
    }
    bool has_lower = false;
    for (int i = 0; i < levels.count; i++)
        has_lower |= levels.factors[i] <= 0.5;
    if (has_terms && !has_lower)
        levels.factors[levels.count++] = 0.5;
    qsort(levels.factors, (size_t)levels.count, sizeof *levels.factors, lower_first);
    return levels;
}

static bool is_worth_sizing(const struct fc_plan *plan, const struct fc_finalist *finalist, double factor)
{
    double replicas = replicas_of(finalist), requests = plan->planner.whole.load.requests * factor;
    bool stays_exact =
        finalist->candidate->obstacle ||
        (fc_search_fidelity(finalist->candidate) == FC_EXACT && plan->planner.whole.input.lists_strategies);
    bool is_stressed = fc_limits_of(plan)->stress && (factor == 2 || factor == 0.5);
    return factor != 1 && (is_stressed || ((factor <= 2 || replicas * factor / 4 < LARGE_FLEET) &&
                                           (!stays_exact || requests <= MOST_EXACT_REQUESTS)));
}

static double cost_of(const struct fc_need *need, double rent)
{
    return rent * fc_mean_nodes(need) + need->market_cost + need->other_cost;
}

/* The few futures may be cheaper or dearer than the finalist's fresh ones, which corrects for that. */
static struct fc_need resized_need(const struct fc_buyer *buyer, const struct fc_need *today,
                                   const struct fc_resized_part *resized, double factor, bool is_constant)
{
    struct fc_need_terms terms = fc_need_terms_of(buyer);
    struct fc_need plain = fc_need_in(buyer, resized->plain, 1),
                   need = fc_need_in(buyer, resized->changed, factor);
    double sampled = cost_of(&plain, terms.rent);
    double level = need.level;
    need = fc_scaled_need(&need, level * (sampled > 0 ? cost_of(today, terms.rent) / sampled : 1),
                          terms.fewest_nodes);
    need.level = level;
    for (int i = 0; is_constant && i < FC_NEED_SHARES; i++)
        need.nodes[i] = round(need.nodes[i]);
    return need;
}

/* A lucky sample must not make more traffic look cheaper than the size that was confirmed, nor less dearer.
 */
static void keep_in_order(struct fc_need *need, const struct fc_need *nearer, double rent)
{
    double level = need->level;
    if ((cost_of(need, rent) - cost_of(nearer, rent)) * (level - nearer->level) < 0)
        *need = *nearer;
    need->level = level;
}

/* `resizings` go by level, and one that was not made has no parts. Where a design cannot be sized, it is
 * taken to be in proportion to the nearest level at which it was. */
static int list_needs(const struct fc_finalist *finalist, int part, const struct fc_need *today,
                      const struct levels *levels, const struct fc_resizing *resizings, struct fc_need *needs)
{
    struct fc_buyer buyer = fc_buyer_of(finalist, part);
    bool is_constant = finalist->parts[part].ladder->traits->is_constant;
    int middle = 0;
    while (levels->factors[middle] != 1)
        middle++;
    needs[middle] = *today;
    for (int step = -1; step <= 1; step += 2) {
        for (int i = middle + step, sized = middle; i >= 0 && i < levels->count; i += step) {
            const struct fc_resized_part *resized = resizings[i].parts ? &resizings[i].parts[part] : NULL;
            bool is_listed_least = resized && resized->is_leanest && step < 0 && is_constant &&
                                   buyer.service->input.lists_strategies && !buyer.owns_fixed_fleet;
            if (resized && resized->changed.count && resized->plain.count && !is_listed_least) {
                needs[i] = resized_need(&buyer, today, resized, levels->factors[i], is_constant);
                keep_in_order(&needs[i], &needs[sized], fc_need_terms_of(&buyer).rent);
                sized = i;
                continue;
            }
            needs[i] = fc_scaled_need(&needs[sized], today->level * levels->factors[i],
                                      fc_need_terms_of(&buyer).fewest_nodes);
            for (int share = 0; is_constant && share < FC_NEED_SHARES; share++)
                needs[i].nodes[share] = ceil(needs[i].nodes[share] - 1e-9);
        }
    }
    return levels->count;
}

static double cost_unbound(struct fc_outcome_list runs)
{
    double total = 0;
    for (int i = 0; i < runs.count; i++)
        total += (runs.items[i]->cost + runs.items[i]->terms.saving) / runs.count;
    return total;
}

/* Parts share the limits by their costs. What belongs to none goes with the first: jobs, and the exact
 * engine's correction. */
static void solve(struct fc_plan *plan, struct fc_finalist *finalist, const struct levels *levels,
                  const struct fc_resizing *resizings)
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
        struct fc_need today = fc_need_in(&buyer, buyer.runs, 1), needs[MOST_LEVELS + 1];
        struct fc_purchase_problem *problem = &parts[i].problem;
        *problem =
            fc_problem_of(arena, &buyer, needs, list_needs(finalist, i, &today, levels, resizings, needs));
        double rent = fc_need_terms_of(&buyer).rent;
        for (int row = 0; !i && beside != 0 && row < problem->needs.count; row++) {
            struct fc_need *need = &problem->needs.rows[row].need;
            need->market_cost +=
                beside * (finalist->part_count > 1 ? 1 : cost_of(need, rent) / cost_of(&today, rent));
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

static void list_sizes(struct fc_plan *plan, const struct fc_finalist *finalist,
                       const struct fc_resizing *resizings, size_t count)
{
    struct fc_horizon *horizon = finalist->horizon;
    horizon->sizes = FC_NEW(plan->arena, struct fc_size_at, MOST_LEVELS);
    for (const struct fc_resizing *each = resizings; each < resizings + count; each++)
        if (each->finalist == finalist)
            horizon->sizes[horizon->size_count++] =
                (struct fc_size_at){each->work * plan->planner.whole.paths.run_level, each->resized.name};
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

/* An autoscaler that is held at its quota buys little safety with a lower target, at any price. */
static bool is_held_by_quota(const struct fc_plan *plan, const struct fc_resizing *resizing)
{
    const struct fc_plan_pins *pins = &plan->planner.whole.input.pins;
    const struct fc_finalist *finalist = resizing->finalist;
    if (!pins->states_max || finalist->part_count > 1 || !resizing->parts || resizing->work <= 1)
        return false;
    struct fc_outcome_list runs = resizing->parts->changed;
    const struct fc_pool *pool = finalist->candidate->scenario->strategies->deployments->pools;
    int held = 0;
    for (int i = 0; i < runs.count && !finalist->candidate->traits.is_constant; i++)
        held += runs.items[i]->nodes[FC_NODE_QUANTILES - 1] * pool->replicas_per_node >=
                pins->max * pool->nodes_per_replica;
    return 2 * held > runs.count && !finalist->candidate->traits.uses_api;
}

static void plan_purchases_of(struct fc_plan *plan, const struct levels *levels, struct fc_finalist_list list)
{
    struct fc_arena *arena = plan->planner.arena;
    size_t most = (size_t)levels->count * (size_t)list.count, count = 0;
    struct fc_resizing *all = FC_NEW(arena, struct fc_resizing, most),
                       *wanted = FC_NEW(arena, struct fc_resizing, most);
    for (int at = 0; at < list.count * levels->count; at++) {
        const struct fc_finalist *finalist = list.items[at / levels->count];
        double factor = levels->factors[at % levels->count];
        if (is_worth_sizing(plan, finalist, factor))
            wanted[count++] = all[at] = (struct fc_resizing){
                finalist,
                {.stress = {.traffic = factor}},
                .work = factor,
                .futures = FUTURES,
                .keeps_purchases = true,
                .parts = FC_NEW(arena, struct fc_resized_part, (size_t)finalist->part_count)};
    }
    bool is_sized = fc_resize(plan, wanted, count);
    for (size_t i = 0; i < count && is_sized; i++) {
        if (is_held_by_quota(plan, &wanted[i])) {
            wanted[i].parts->changed.count = 0;
            wanted[i].resized.name = NULL;
        }
    }
    for (int i = 0; i < list.count; i++) {
        solve(plan, list.items[i], levels, all + i * levels->count);
        fc_sign_today(plan, list.items[i]);
        list_sizes(plan, list.items[i], wanted, is_sized ? count : 0);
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
    double clearly = plan->answer->is_sampled ? CLEARLY_CHEAPER_WHEN_SAMPLED : CLEARLY_CHEAPER;
    /* A tie is not worth signing for. */
    bool is_freer = fc_obligation_of(rival) == 0 && fc_obligation_of(winner) > 0;
    return fc_cost_over(rival, winner) < (is_freer ? 1 / clearly : clearly);
}

static void put_cheapest_first(struct fc_plan *plan, const struct levels *levels)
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
    const struct levels levels = choose_levels(plan, has_terms);
    bool are_compared = has_terms || fc_limits_of(plan)->stress || isfinite(fc_limits_of(plan)->max_p90);
    plan_purchases_of(plan, &levels,
                      (struct fc_finalist_list){finalists->items, are_compared ? finalists->count : 1});
    put_cheapest_first(plan, &levels);
}

/* Whoever signs nothing today is free to take another finalist. */
static void price_waiting(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    double least = fc_cost_of_putting_off(winner->purchases, winner->part_count);
    for (int i = 1; i < plan->finalists.count; i++) {
        const struct fc_finalist *rival = plan->finalists.items[i];
        double gap =
            rival->horizon ? fc_compared_cost(rival->horizon) - winner->horizon->cost.mean : INFINITY;
        double cost =
            gap < least ? gap + fc_cost_of_putting_off(rival->purchases, rival->part_count) : INFINITY;
        if (cost < least) {
            least = cost;
            winner->horizon->waits_on = FC_TEXT("%s", rival->name);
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

/* What more or less reliability would cost: the price of another nine, and the frontier. */
#include <stdlib.h>
#include <string.h>

#include "sim/plan/analysis/resize.h"

enum { FUTURES = 40, FEWEST_SEARCHED = 20, FUTURES_TO_CHECK_AMONG = 20 };

/* Of breaches: the flow model has not been measured further into the tail. */
#define LEAST_FLOW_SHARE 0.00099
/* The least of many small samples is likely to be a lucky one. */
#define CLEARLY_CHEAPER 0.9
#define FAR_CHEAPER 0.8
#define MOST_SHRINKING 2.5 /* under a looser target, a fleet may stop providing for its spikes */
#define MOST_TIGHTENING 10.0

/* Its own fresh futures tell that far better than the few in which it is resized. */
static bool meets_stricter(const struct fc_plan *plan, const struct fc_finalist *finalist, double allowance)
{
    struct fc_outcome_list runs = finalist->fresh.runs;
    double holds_in = plan->planner.whole.holds_in, met = 0;
    for (int i = 0; i < runs.count; i++)
        met += fc_corrected_ratio(finalist->candidate->scenario, runs.items[i],
                                  fc_fresh_correction(finalist)) <= allowance;
    return holds_in > 0 ? met >= holds_in * runs.count - 1e-9 : finalist->fresh.ratio <= allowance;
}

static bool rung_meets(const struct fc_ladder *ladder, int rung, double allowance)
{
    struct fc_outcome_list runs = fc_leading_runs(&ladder->plain, rung, FC_MOST_SEARCH_FUTURES);
    double met = 0;
    for (int i = 0; i < runs.count; i++)
        met += fc_outcome_ratio(runs.items[i], ladder->rungs[rung]->scenario, NULL) <=
               allowance * (allowance > 1 ? fmin(ladder->plain.results.allowance, 1)
                                          : ladder->plain.results.allowance);
    return runs.count >= FEWEST_SEARCHED && met > ladder->service->holds_in * runs.count;
}

static bool is_known_to_miss(const struct fc_plan *plan, struct fc_pick pick, double allowance)
{
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next)
        if (each->fresh.runs.count && each->parts->ladder == pick.ladder && each->parts->rung >= pick.rung &&
            !meets_stricter(plan, each, allowance))
            return true;
    return false;
}

/* A design that lost by a hair under the stated target may be far the cheapest under another. */
static void try_searched_rungs(const struct fc_plan *plan, double allowance, struct fc_other_target *other)
{
    const struct fc_service *service = plan->planner.parts;
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_ladder *ladder = service->ladders[i];
        for (int rung = ladder->plain.results.lowest; rung < ladder->count; rung++) {
            struct fc_strategy_row row =
                rung_meets(ladder, rung, allowance) &&
                        !is_known_to_miss(plan, (struct fc_pick){ladder, rung}, allowance)
                    ? fc_rung_row(plan, &ladder->plain, rung, NULL)
                    : (struct fc_strategy_row){0};
            if (row.name && (allowance > 1 || row.monthly_cost >= fc_winner_of(plan)->fresh.cost) &&
                (!other->cheapest.name || row.monthly_cost < CLEARLY_CHEAPER * other->cheapest.monthly_cost))
                *other =
                    (struct fc_other_target){other->target, row, ladder == fc_winner_of(plan)->parts->ladder};
        }
    }
}

/* For commitments that it leaves unused, and the winner does not. */
static double extra_fees(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    return fmax(fc_unused_fees(finalist) - fc_unused_fees(fc_winner_of(plan)), 0);
}

/* The flow model can miss more of the rarest breaches than it does at the stated target. So the winner is
 * resized and checked on the exact engine, and the allowance is lowered by what that finds. */
static double tighten_for_tail(struct fc_plan *plan, double allowance)
{
    struct fc_resizing resizing = {fc_winner_of(plan), .allowance = allowance, .futures = FUTURES};
    if (allowance >= 1 || !plan->answer->is_sampled || plan->planner.part_count > 1 ||
        !fc_resize(plan, &resizing, 1) || !resizing.resized.name || resizing.pick.ladder->fidelity != FC_FLOW)
        return allowance;
    double expected = 1 / resizing.pick.ladder->plain.results.allowance;
    struct fc_correction correction = {.slope = expected};
    struct fc_finalist resized = {.candidate = fc_candidate_at(&plan->planner, resizing.pick)};
    struct fc_outcome_list runs;
    if (!fc_play_fresh(&plan->planner, &resized, FC_FLOW, FUTURES_TO_CHECK_AMONG, &runs) ||
        !fc_correct_for_target(&plan->planner, resized.candidate, runs, allowance, &correction))
        return allowance;
    return allowance *
           fmin(fmax((1 - correction.floor) * expected / correction.slope, 1 / MOST_TIGHTENING), 1);
}

/* Drawn futures take many runs, so there the others are resized only if they could be far cheaper. */
static bool price_target(struct fc_plan *plan, double allowance, struct fc_other_target *other)
{
    struct fc_strategy_row *cheapest = &other->cheapest;
    if (allowance < 1 && meets_stricter(plan, fc_winner_of(plan), allowance)) {
        *cheapest = fc_finalist_row(plan, fc_winner_of(plan));
        return other->is_winners = true;
    }
    for (int i = 0; i < plan->finalists.count; i++) {
        if (cheapest->name && plan->answer->is_sampled &&
            plan->finalists.items[i]->fresh.cost >
                (allowance > 1 ? MOST_SHRINKING : FAR_CHEAPER) * cheapest->monthly_cost)
            continue;
        struct fc_resizing resizing = {plan->finalists.items[i], .allowance = allowance, .futures = FUTURES};
        if (!fc_resize(plan, &resizing, 1))
            return false;
        resizing.must_grow =
            allowance < 1 &&
            resizing.resized.monthly_cost <= plan->finalists.items[i]->fresh.cost * (1 + 1e-9) &&
            plan->planner.whole.holds_in > 0 && plan->planner.part_count == 1 &&
            !meets_stricter(plan, plan->finalists.items[i], allowance);
        if (resizing.must_grow && !fc_resize(plan, &resizing, 1))
            return false;
        /* What meets the stated target meets a looser one. */
        if (allowance > 1 && !(resizing.resized.monthly_cost < plan->finalists.items[i]->fresh.cost))
            resizing.resized = fc_finalist_row(plan, plan->finalists.items[i]);
        resizing.resized.monthly_cost += extra_fees(plan, plan->finalists.items[i]);
        if (resizing.resized.name &&
            (!cheapest->name || resizing.resized.monthly_cost < cheapest->monthly_cost)) {
            *cheapest = resizing.resized;
            other->is_winners = i == 0;
        }
    }
    for (int i = 1; i < plan->finalists.count && allowance < 1; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        double cost = each->fresh.cost + extra_fees(plan, each);
        if ((!cheapest->name || cost < cheapest->monthly_cost) && meets_stricter(plan, each, allowance)) {
            *cheapest = fc_finalist_row(plan, each);
            cheapest->monthly_cost = cost;
            other->is_winners = false;
        }
    }
    if (plan->planner.whole.holds_in > 0 && plan->planner.part_count == 1 && !fc_limits_of(plan)->held.count)
        try_searched_rungs(plan, allowance, other);
    return true;
}

/* All are moved by one factor on their breaches, so one figure can name them only if they are equal. */
static bool has_one_target(const struct fc_scenario *scenario, double target)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].kind == FC_INTERACTIVE && scenario->workloads[i].sla.target != target)
            return false;
    return true;
}

void fc_price_other_targets(struct fc_plan *plan)
{
    static const double allowances[] = {10, 0.1, 0.01};
    const struct fc_estimate *winners = &fc_winner_of(plan)->fresh;
    double target = plan->planner.whole.scenario->workloads[winners->weakest].sla.target,
           allowed = 1 - target;
    if (!has_one_target(plan->planner.whole.scenario, target)) {
        FC_LEFT_OUT(&plan->planner, "The cost of other targets, since the workloads' own differ.");
        return;
    }
    double requests = fc_workload_total(winners->runs, winners->weakest).requests / winners->runs.count;
    plan->answer->other_targets.items = FC_NEW(plan->arena, struct fc_other_target, FC_COUNT(allowances));
    double least = fc_search_fidelity(fc_winner_of(plan)->candidate) == FC_FLOW ? LEAST_FLOW_SHARE : 0;
    for (size_t i = 0; i < FC_COUNT(allowances) && allowances[i] * allowed >= least; i++) {
        struct fc_other_target other = {round(1e12 * (1 - allowances[i] * allowed)) / 1e12};
        /* A run must have room for a few breaches to tell whether a target is met. */
        if (allowances[i] * allowed <= 0.5 && allowances[i] * allowed * requests >= 3 &&
            price_target(plan, tighten_for_tail(plan, allowances[i]), &other)) {
            /* The row counted the futures that meet the stated target. */
            other.cheapest.holds = NAN;
            /* The flow model sees too few of the rarest breaches. */
            other.cheapest.attainment = least > 0 && allowances[i] < 1 ? NAN : other.cheapest.attainment;
            other.cheapest.target = other.target;
            plan->answer->other_targets.items[plan->answer->other_targets.count++] = other;
        }
    }
}

static double ratio_of(const struct fc_strategy_row *row)
{
    return fc_strain_of(1 - row->attainment, row->target);
}

static int cheaper_first(const void *left, const void *right)
{
    const struct fc_strategy_row *a = left, *b = right;
    if (a->monthly_cost != b->monthly_cost)
        return a->monthly_cost < b->monthly_cost ? -1 : 1;
    return ratio_of(a) != ratio_of(b) ? (ratio_of(a) < ratio_of(b) ? -1 : 1) : strcmp(a->name, b->name);
}

/* Latencies are known to about 1%, so a lesser gain is none. */
static bool dominates(const struct fc_strategy_row *cheaper, const struct fc_strategy_row *other)
{
    return strcmp(cheaper->name, other->name) == 0 ||
           (ratio_of(cheaper) <= ratio_of(other) && !(cheaper->ttft_p99 > 1.02 * other->ttft_p99));
}

struct row_list {
    struct fc_strategy_row *items;
    size_t count, capacity;
};

static void add_row(struct row_list *list, struct fc_strategy_row row)
{
    if (isnan(row.attainment))
        return;
    for (size_t i = 0; row.name && i < list->count; i++)
        row.name = strcmp(list->items[i].name, row.name) == 0 ? NULL : row.name;
    list->items = fc_reserve(list->items, &list->capacity, list->count + 1, sizeof row);
    list->items[list->count] = row;
    list->count += row.name != NULL;
}

/* A rung that was played only in its hardest futures would look worse than it is. */
static void add_sampled_rungs(const struct fc_plan *plan, struct fc_ladder *ladder, struct row_list *list)
{
    struct fc_objective objective = fc_objective_of(ladder->service, FC_FEWEST_COST_FUTURES);
    for (int rung = 0; rung < ladder->count && ladder->traits && !ladder->traits->is_bound; rung++)
        if (!isnan(fc_rung_cost(&ladder->plain.results, rung, &objective)))
            add_row(list, fc_losing_rung_row(plan, (struct fc_pick){ladder, rung}, &(struct fc_estimate){0}));
}

void fc_find_frontier(struct fc_plan *plan)
{
    struct row_list list = {0};
    const struct fc_service *service = plan->planner.parts;
    for (int i = 0; i < plan->finalists.count; i++)
        add_row(&list, fc_finalist_row(plan, plan->finalists.items[i]));
    /* What fresh futures showed stands in place of the search's estimate. */
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next)
        if (each->fresh.runs.count && each->candidate->choice.kind != FC_BASELINE)
            add_row(&list, fc_losing_row(plan, each));
    for (size_t i = 0; plan->planner.part_count == 1 && i < service->ladder_count; i++)
        add_sampled_rungs(plan, service->ladders[i], &list);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, cheaper_first);
    struct fc_strategy_row *kept = plan->answer->frontier.items =
        FC_NEW(plan->arena, struct fc_strategy_row, list.count + 1);
    for (size_t i = 0; i < list.count; i++) {
        int better = 0;
        while (better < plan->answer->frontier.count && !dominates(&kept[better], &list.items[i]))
            better++;
        if (better == plan->answer->frontier.count)
            kept[plan->answer->frontier.count++] = list.items[i];
    }
    free(list.items);
}

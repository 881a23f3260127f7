/* Strategies that lost: cheaper ones that came near, and the best on each instance that the user named. */
#include <stdlib.h>
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/design.h"

enum { MOST_MISSES = 3, FUTURES_OF_A_MISS = 20 };

#define ABOUT_AS_MANY 0.5

static bool is_finalist(const struct fc_plan *plan, const char *name)
{
    for (int i = 0; i < plan->finalists.count; i++)
        if (strcmp(plan->finalists.items[i]->name, name) == 0)
            return true;
    for (int i = 0; i < plan->answer->near_misses.count; i++)
        if (strcmp(plan->answer->near_misses.items[i].name, name) == 0)
            return true;
    return false;
}

static double ceiling_of(const struct fc_plan *plan)
{
    return plan->answer->finding <= FC_OVER_BUDGET ? fc_winner_of(plan)->fresh.cost * (1 - 1e-9) : INFINITY;
}

static void add_miss(struct fc_plan *plan, struct fc_strategy_row row)
{
    if (plan->answer->near_misses.count < MOST_MISSES && row.name && row.monthly_cost < ceiling_of(plan) &&
        !is_finalist(plan, row.name))
        plan->answer->near_misses.items[plan->answer->near_misses.count++] = row;
}

/* Played in enough futures to tell why it fails. It has no name if those do not show it. */
static struct fc_strategy_row explain_rung(struct fc_plan *plan, struct fc_pick pick)
{
    struct fc_sizing *sizing = &pick.ladder->plain;
    struct fc_estimate estimate;
    double holds_in = pick.ladder->service->holds_in;
    if (!fc_play_rungs(
            &plan->planner,
            &(struct fc_rung_order){sizing, pick.rung, FC_MIN(sizing->results.futures, FUTURES_OF_A_MISS)},
            1))
        return (struct fc_strategy_row){0};
    struct fc_strategy_row row = fc_losing_rung_row(plan, pick, &estimate);
    if (!row.name || (holds_in > 0 ? estimate.holds >= holds_in : estimate.ratio <= 1))
        return (struct fc_strategy_row){0};
    row.remark = fc_tell_miss(plan, pick.ladder->rungs[pick.rung]->scenario, &estimate);
    return row;
}

struct miss {
    struct fc_pick pick;
    double ratio;
    size_t order;
};

static int nearer_first(const void *left, const void *right)
{
    const struct miss *a = left, *b = right;
    return a->ratio != b->ratio ? (a->ratio < b->ratio ? -1 : 1)
                                : (a->order > b->order) - (a->order < b->order);
}

static struct fc_pick nearest_failing(struct fc_ladder *ladder)
{
    struct fc_objective objective = fc_objective_of(ladder->service, FC_FEWEST_COST_FUTURES);
    int rung = ladder->traits && !ladder->traits->is_bound
                   ? fc_nearest_failing_rung(&ladder->plain.results, &objective)
                   : -1;
    return (struct fc_pick){rung < 0 ? NULL : ladder, rung};
}

static void add_failing_rungs(struct fc_plan *plan, const struct fc_service *service)
{
    struct miss *misses = fc_alloc(service->ladder_count + 1, sizeof *misses);
    size_t count = 0;
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_pick pick = nearest_failing(service->ladders[i]);
        struct fc_estimate estimate;
        if (pick.ladder && fc_losing_rung_row(plan, pick, &estimate).name && estimate.cost < ceiling_of(plan))
            misses[count++] = (struct miss){pick, estimate.ratio, i};
    }
    qsort(misses, count, sizeof *misses, nearer_first);
    for (size_t i = 0; i < FC_MIN(count, MOST_MISSES + 1) && plan->answer->near_misses.count < MOST_MISSES;
         i++)
        add_miss(plan, explain_rung(plan, misses[i].pick));
    free(misses);
}

void fc_find_near_misses(struct fc_plan *plan)
{
    plan->answer->near_misses.items = FC_NEW(plan->arena, struct fc_strategy_row, MOST_MISSES);
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next) {
        if (each->judgement <= FC_CONFIRMED || each->candidate->choice.kind == FC_BASELINE ||
            (!each->fresh.runs.count && each->judgement != FC_TOO_RARE))
            continue;
        struct fc_strategy_row row = fc_losing_row(plan, each);
        row.remark = fc_tell_shortcoming(plan, each);
        add_miss(plan, row);
    }
    if (plan->planner.part_count == 1)
        add_failing_rungs(plan, plan->planner.parts);
}

/* Where more replicas hardly help, the largest fleet that was tried is no nearer than a small one. */
static bool is_nearer(struct fc_strategy_row row, struct fc_strategy_row other)
{
    double misses = (1 - row.attainment) / (1 - other.attainment);
    if (!row.name || !other.name)
        return row.name;
    if (isnan(misses))
        misses = (1 - row.holds) / (1 - other.holds);
    return misses > ABOUT_AS_MANY && misses < 1 / ABOUT_AS_MANY ? row.monthly_cost < other.monthly_cost
                                                                : misses < 1;
}

/* Where none holds, the search goes on to the largest size, which may be no better than a far smaller one. */
static struct fc_pick best_failing(const struct fc_plan *plan, struct fc_ladder *ladder)
{
    struct fc_pick best = nearest_failing(ladder);
    struct fc_strategy_row nearest = {0};
    for (int rung = best.rung; best.ladder && rung >= 0; rung--) {
        struct fc_estimate estimate;
        struct fc_strategy_row row = fc_rung_row(plan, &ladder->plain, rung, &estimate);
        bool fails = row.name && (ladder->service->holds_in > 0 ? row.holds < ladder->service->holds_in
                                                                : estimate.ratio > 1);
        if (fails && is_nearer(row, nearest)) {
            nearest = row;
            best.rung = rung;
        }
    }
    return best;
}

static struct fc_strategy_row best_that_fails(struct fc_plan *plan, const struct fc_service *service,
                                              struct fc_ladder_filter filter)
{
    struct fc_strategy_row best = {.remark = fc_evaluator_can_run(plan->planner.evaluator)
                                                 ? "no design on it holds"
                                                 : "the budget ran out before it was tried"};
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next) {
        if (each->fresh.runs.count && each->part_count == 1 &&
            filter.admits(each->parts->ladder, filter.context) && each->judgement != FC_CONFIRMED &&
            is_nearer(fc_finalist_row(plan, each), best)) {
            best = fc_finalist_row(plan, each);
            best.remark = fc_tell_shortcoming(plan, each);
        }
    }
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_ladder *ladder = service->ladders[i];
        struct fc_pick pick =
            filter.admits(ladder, filter.context) ? best_failing(plan, ladder) : (struct fc_pick){0};
        struct fc_strategy_row row = pick.ladder ? explain_rung(plan, pick) : (struct fc_strategy_row){0};
        best = is_nearer(row, best) ? row : best;
    }
    return best;
}

static bool is_without_api(const struct fc_ladder *ladder, const void *context)
{
    (void)context;
    return ladder->traits && !ladder->traits->uses_api;
}

struct fc_strategy_row fc_nearest_own_fleet(struct fc_plan *plan)
{
    return plan->planner.part_count == 1
               ? best_that_fails(plan, plan->planner.parts, (struct fc_ladder_filter){is_without_api})
               : (struct fc_strategy_row){0};
}

/* Whether the search ranked it by another cost than today's. */
static bool has_later_saving(struct fc_pick pick)
{
    return fabs(fc_later_saving(&pick.ladder->plain.runs[pick.rung].purchase)) >
           0.01 * fc_screened_cost(pick);
}

static bool declines_quote(const struct fc_plan *plan, const struct fc_finalist *finalist,
                           const char *instance)
{
    const struct fc_quote *quotes = fc_limits_of(plan)->quotes.items;
    bool is_quoted = false;
    for (size_t i = 0; i < fc_limits_of(plan)->quotes.count; i++)
        is_quoted |= quotes[i].instance && strcmp(quotes[i].instance, instance) == 0;
    return is_quoted && finalist->horizon && !finalist->horizon->binds;
}

static struct fc_strategy_row best_on(struct fc_plan *plan, const struct fc_named_instance *named)
{
    int part = (int)(named->service - plan->planner.parts);
    for (int i = 0; i < plan->finalists.count && plan->planner.part_count == 1; i++) {
        struct fc_strategy_row row = fc_finalist_row(plan, plan->finalists.items[i]);
        row.remark = fc_tell_standing(plan, plan->finalists.items[i]);
        if (row.remark[0] && declines_quote(plan, plan->finalists.items[i], named->name))
            row.remark = FC_TEXT("%s, and %s", row.remark,
                                 fc_limits_signing(plan) ? "no quote for it pays within your limits"
                                                         : "is better rented than taken on its quote");
        if (fc_is_on_instance(plan->finalists.items[i]->parts->ladder, named->name))
            return row;
    }
    struct fc_pick winners =
        plan->answer->finding <= FC_OVER_BUDGET ? fc_winner_of(plan)->parts[part] : (struct fc_pick){0};
    bool has_won = winners.ladder && fc_is_on_instance(winners.ladder, named->name);
    struct fc_pick pick =
        has_won ? winners
                : fc_cheapest_in(&plan->planner, named->service,
                                 (struct fc_ladder_filter){fc_is_on_instance, named->name}, FC_SHORTLIST);
    if (!pick.ladder) {
        struct fc_strategy_row failing =
            best_that_fails(plan, named->service, (struct fc_ladder_filter){fc_is_on_instance, named->name});
        if (failing.name && winners.ladder)
            failing.remark =
                FC_TEXT("no design on it was found to hold; this one, for example, %s", failing.remark);
        return failing;
    }
    if (!has_won && fc_may_be_oversized(plan, pick))
        return (struct fc_strategy_row){.remark = "the budget ran out before it was sized"};
    struct fc_strategy_row row = fc_holding_row(plan, pick);
    double over = fc_screened_cost(pick) / fc_screened_cost(winners) - 1;
    bool by_horizon = winners.ladder && (has_later_saving(pick) || has_later_saving(winners));
    /* A monthly gap must agree with the costs that are shown, though they are from other futures. A fixed
     * fleet's is exact, but it may be cheaper today and yet have lost. */
    bool is_fixed = pick.ladder->traits->is_constant && !pick.ladder->traits->uses_api;
    if (winners.ladder && plan->planner.part_count == 1 &&
        (is_fixed ? !by_horizon || row.monthly_cost > fc_winner_of(plan)->fresh.cost
                  : !by_horizon && plan->planner.whole.load.clients == 0)) {
        over = row.monthly_cost / fc_winner_of(plan)->fresh.cost - 1;
        by_horizon = false;
    }
    row.remark =
        has_won ? ""
        : over > 0.01
            ? FC_TEXT("costs about %s more%s%s%s%s", fc_show_percent(plan->arena, over),
                      by_horizon ? " over the horizon" : " a month",
                      fc_tell_offers_taken(plan, &pick.ladder->plain.runs[pick.rung].purchase.today, 1),
                      row.monthly_cost > fc_monthly_budget(plan) ? ", and is over the budget" : "",
                      plan->planner.is_cut_short ? ", though the search was cut short" : "")
            : "held in the search, but was not confirmed on fresh futures";
    double unused =
        fc_fees_in_vain(&named->service->input, &fc_design_of(pick.ladder)->replica->config->instance, 0) *
        FC_MONTH / FC_HOUR;
    if (unused > 0 && plan->planner.part_count == 1 && !has_won)
        row.remark = FC_TEXT("%s; commitments that it leaves unused add %s a month", row.remark,
                             fc_show_cost(plan->arena, unused, 0));
    return row;
}

void fc_account_for_named(struct fc_plan *plan)
{
    size_t count = 0;
    for (const struct fc_named_instance *each = plan->planner.named; each; each = each->next)
        count++;
    plan->answer->considered.items = FC_NEW(plan->arena, struct fc_considered, count + 1);
    for (const struct fc_named_instance *each = plan->planner.named; each; each = each->next)
        plan->answer->considered.items[plan->answer->considered.count++] = (struct fc_considered){
            FC_TEXT("%s", each->name),
            each->problem ? (struct fc_strategy_row){.remark = fc_show_reason(plan->arena, each->problem)}
                          : best_on(plan, each)};
}

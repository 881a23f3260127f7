/* What more or less reliability would cost: the price of another nine. */
#include <string.h>

#include "sim/plan/analysis/resize.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/confirm/target_size.h"

enum { FUTURES = 40, FEWEST_SEARCHED = 20, MOST_SEARCHED_SIZES = 2 };

/* Of breaches: the flow model has not been measured further into the tail. */
#define LEAST_FLOW_SHARE 0.00099
/* The least of many small samples is likely to be a lucky one. */
#define CLEARLY_CHEAPER 0.9
#define FAR_CHEAPER 0.8
#define MOST_SHRINKING 2.5 /* under a looser target, a fleet may stop providing for its spikes */
#define NEXT_TO_NOTHING 0.03

struct size {
    struct fc_strategy_row row;
    struct fc_pick pick; /* of its first part */
    bool is_winners;
    bool is_confirmed; /* already, since what meets the stated target meets a looser one */
    bool is_least;     /* it could not be confirmed, and may need to be larger */
};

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
               allowance * (allowance > 1 ? 1 : ladder->plain.results.allowance);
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

/* For commitments that it leaves unused, and the winner does not. */
static double extra_fees(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    return fmax(fc_unused_fees(finalist) - fc_unused_fees(fc_winner_of(plan)), 0);
}

/* What more a larger size takes is rented, unless the best finalist on its instance has signed for nodes to
 * spare. */
static double cost_as_signed(const struct fc_plan *plan, const struct fc_ladder *ladder,
                             const struct fc_estimate *estimate)
{
    const struct fc_commitment_choice *choice = fc_commitments_for(plan, ladder);
    return estimate->cost -
           (choice ? fc_saving_in_their_place(&ladder->service->input, choice, estimate->runs) : 0);
}

/* The least size that holds in a few futures often misses in fresh ones. */
static bool confirm(struct fc_plan *plan, double allowance, struct size *size)
{
    struct fc_target_size found = {size->pick};
    if (plan->planner.whole.holds_in == 0 || size->is_confirmed)
        return true;
    if (plan->planner.part_count == 1 && !fc_confirm_target_size(&plan->planner, allowance, &found))
        return false;
    size->is_least = found.judgement == FC_NOT_JUDGED;
    if (found.judgement == FC_MISSED)
        size->row = (struct fc_strategy_row){0};
    else if (found.pick.rung != size->pick.rung)
        size->row = (struct fc_strategy_row){
            FC_TEXT("%s", fc_candidate_at(&plan->planner, found.pick)->choice.name),
            size->row.monthly_cost + cost_as_signed(plan, found.pick.ladder, &found.fresh) -
                cost_as_signed(plan, found.pick.ladder, &found.guessed),
            size->row.cost_error,
            .attainment = found.fresh.attainment,
            .ttft_p99 = found.fresh.ttft_p99,
            .tpot_p99 = found.fresh.tpot_p99,
            .runs = found.fresh.runs.count};
    return true;
}

static bool is_cheaper(const struct size *size, double factor, const struct size *best)
{
    return size->row.name && (!best->row.name || size->row.monthly_cost < factor * best->row.monthly_cost);
}

/* It takes the best's place if it costs less than `factor` times as much. False when it had to stop. */
static bool consider(struct fc_plan *plan, double allowance, struct size size, double factor,
                     struct size *best)
{
    if (is_cheaper(&size, factor, best) && !confirm(plan, allowance, &size))
        return false;
    if (is_cheaper(&size, factor, best))
        *best = size;
    return true;
}

/* Of the search's rungs that seem to meet the target and cost more than `above`. It has no name if none does.
 */
static struct size cheapest_searched(const struct fc_plan *plan, double allowance, double above)
{
    const struct fc_service *service = plan->planner.parts;
    struct size cheapest = {0};
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_pick pick = {service->ladders[i], service->ladders[i]->plain.results.lowest};
        for (; pick.rung < pick.ladder->count; pick.rung++) {
            if (!rung_meets(pick.ladder, pick.rung, allowance) || is_known_to_miss(plan, pick, allowance))
                continue;
            struct size size = {fc_rung_row(plan, &pick.ladder->plain, pick.rung, NULL), pick,
                                pick.ladder == fc_winner_of(plan)->parts->ladder};
            if (is_cheaper(&size, 1, &cheapest) && size.row.monthly_cost > above &&
                (allowance > 1 || size.row.monthly_cost >= fc_winner_of(plan)->fresh.cost))
                cheapest = size;
        }
    }
    return cheapest;
}

/* A design that lost by a hair under the stated target may be far the cheapest under another. Only the few
 * that promise most are considered. */
static bool try_searched_rungs(struct fc_plan *plan, double allowance, struct size *best)
{
    double above = -1;
    for (int tries = 0; tries < MOST_SEARCHED_SIZES; tries++) {
        struct size cheapest = cheapest_searched(plan, allowance, above);
        if (!is_cheaper(&cheapest, CLEARLY_CHEAPER, best))
            break;
        if (!consider(plan, allowance, cheapest, CLEARLY_CHEAPER, best))
            return false;
        above = cheapest.row.monthly_cost;
    }
    return true;
}

static bool resize(struct fc_plan *plan, const struct fc_finalist *finalist, double allowance,
                   struct size *size)
{
    struct fc_resizing resizing = {finalist, .allowance = allowance, .futures = FUTURES};
    if (!fc_resize(plan, &resizing, 1))
        return false;
    resizing.must_grow = allowance < 1 &&
                         resizing.resized.monthly_cost <= finalist->fresh.cost * (1 + 1e-9) &&
                         plan->planner.whole.holds_in > 0 && plan->planner.part_count == 1 &&
                         !meets_stricter(plan, finalist, allowance);
    if (resizing.must_grow && !fc_resize(plan, &resizing, 1))
        return false;
    *size = (struct size){resizing.resized, resizing.pick, finalist == fc_winner_of(plan)};
    size->row.monthly_cost += extra_fees(plan, finalist);
    return true;
}

/* Drawn futures take many runs, so there the others are resized only if they could be far cheaper. */
static bool price_target(struct fc_plan *plan, double allowance, struct size *best)
{
    for (int i = 0; i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        struct size size = {fc_finalist_row(plan, each), *each->parts, i == 0, allowance > 1};
        size.row.monthly_cost += extra_fees(plan, each);
        if ((allowance > 1 || meets_stricter(plan, each, allowance)) &&
            !consider(plan, allowance, size, 1, best))
            return false;
        if (allowance < 1 && best->is_winners && best->row.monthly_cost <= fc_winner_of(plan)->fresh.cost)
            return true;
    }
    for (int i = 0; i < plan->finalists.count; i++) {
        struct size size;
        if (i && best->row.name && plan->answer->is_sampled &&
            plan->finalists.items[i]->fresh.cost >
                (allowance > 1 ? MOST_SHRINKING : FAR_CHEAPER) * best->row.monthly_cost)
            continue;
        if (!resize(plan, plan->finalists.items[i], allowance, &size) ||
            !consider(plan, allowance, size, 1, best))
            return false;
    }
    return plan->planner.whole.holds_in == 0 || plan->planner.part_count > 1 ||
           fc_limits_of(plan)->held.count || try_searched_rungs(plan, allowance, best);
}

static const char *describe(const struct fc_plan *plan, double target, const struct size *best)
{
    struct fc_strategy_row winner = fc_finalist_row(plan, fc_winner_of(plan));
    bool is_stricter = target > winner.target;
    if (!best->row.name)
        return FC_TEXT("A target of %.10g%% was met by no finalist, at any size tried.", 100 * target);
    if (!is_stricter && best->row.monthly_cost > (1 - NEXT_TO_NOTHING) * winner.monthly_cost &&
        strcmp(best->row.name, winner.name) != 0)
        return FC_TEXT("A target of %.10g%% would save next to nothing on these designs.", 100 * target);
    if (best->is_least && is_stricter && best->row.monthly_cost < (1 + NEXT_TO_NOTHING) * winner.monthly_cost)
        return FC_TEXT("A target of %.10g%% may or may not cost more. No size could be confirmed for it.",
                       100 * target);
    if (best->is_least)
        return FC_TEXT(
            "A target of %.10g%% would cost %s or more on these designs. No size could be confirmed for it.",
            100 * target, fc_show_to_compare(plan->arena, best->row.monthly_cost, winner.monthly_cost));
    if (strcmp(best->row.name, winner.name) == 0)
        return FC_TEXT("For a target of %.10g%%, %s.", 100 * target,
                       is_stricter ? "the winner would stay as it is"
                                   : "no finalist could be made cheaper than the winner");
    return FC_TEXT("Resized for a target of %.10g%%, %s would cost about %s: %s.", 100 * target,
                   best->is_winners ? "the winner" : "another design",
                   fc_show_to_compare(plan->arena, best->row.monthly_cost, winner.monthly_cost),
                   best->row.name);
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
        struct size best = {0};
        /* A run must have room for a few breaches to tell whether a target is met. */
        if (allowances[i] * allowed <= 0.5 && allowances[i] * allowed * requests >= 3 &&
            price_target(plan, allowances[i], &best)) {
            struct fc_other_target other = {round(1e12 * (1 - allowances[i] * allowed)) / 1e12, best.row,
                                            best.is_least};
            other.text = describe(plan, other.target, &best);
            /* The row counted the futures that meet the stated target. */
            other.cheapest.holds = NAN;
            /* The flow model sees too few of the rarest breaches. */
            other.cheapest.attainment = least > 0 && allowances[i] < 1 ? NAN : other.cheapest.attainment;
            other.cheapest.target = other.target;
            plan->answer->other_targets.items[plan->answer->other_targets.count++] = other;
        }
    }
}

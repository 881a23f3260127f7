/* Why a strategy is not the winner. */
#include <string.h>

#include "sim/input/text/units.h"
#include "sim/output/metrics/rejections.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/analysis/levels.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/space/design.h"

#define SAME_COST 1e-9
#define NEXT_TO_NOTHING 0.0005
#define WORTH_TELLING 0.02
#define WIDE_GAP 0.1

static int largest(const double *values, int count)
{
    int found = 0;
    for (int i = 1; i < count; i++)
        found = values[i] > values[found] ? i : found;
    return found;
}

/* A fleet with no limit on its queues rejects a request only for its length. NULL for any other. */
static const char *tell_length_limit(const struct fc_plan *plan, const struct fc_strategy *strategy)
{
    int tokens = fc_common_length_limit(strategy);
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!tokens || strategy->deployments[i].api || strategy->deployments[i].max_queue < INT64_MAX)
            return NULL;
    return FC_TEXT("requests longer than the %s tokens that its %s", fc_show_number(plan->arena, tokens, 0),
                   fc_length_limit_of(strategy->deployments).reason == FC_TOO_LONG ? "max_model_len allows"
                                                                                   : "KV pool holds");
}

/* Each run that misses has one vote, so neither a disaster nor the breaches of runs that hold outweigh them.
 */
static struct fc_workload_outcome breaches_that_decide(const struct fc_estimate *estimate,
                                                       const struct fc_sla *sla)
{
    struct fc_workload_outcome votes = {0};
    for (int i = 0; i < estimate->runs.count; i++) {
        const struct fc_workload_outcome *own = &estimate->runs.items[i]->workloads[estimate->weakest];
        if (fc_breach_ratio(own->requests, own->breaches, sla) <= 1)
            continue;
        votes.breaches++;
        for (int limit = 0; limit < FC_LIMITS; limit++)
            votes.by_limit.of[limit] += own->by_limit.of[limit] / own->breaches;
        for (int cause = 0; cause < FC_CAUSES; cause++)
            votes.by_cause[cause] += own->by_cause[cause] / own->breaches;
    }
    return votes.breaches > 0 ? votes : fc_workload_total(estimate->runs, estimate->weakest);
}

const char *fc_tell_binding_limit(const struct fc_plan *plan, const struct fc_scenario *scenario,
                                  const struct fc_estimate *estimate)
{
    static const char *const causes[FC_CAUSES] = {
        [FC_CAUSE_COLD_START] = "cold starts", [FC_CAUSE_QUEUEING] = "queueing",
        [FC_CAUSE_SLOW_BATCH] = "slow steps",  [FC_CAUSE_SPOT_LOSS] = "lost spot nodes",
        [FC_CAUSE_REJECTION] = "rejections",   [FC_CAUSE_CRASH] = "crashes"};
    const struct fc_workload *workload = &scenario->workloads[estimate->weakest];
    struct fc_workload_outcome total = breaches_that_decide(estimate, &workload->sla);
    if (fc_lateness_ratio(estimate->late_share) > 0 && estimate->attainment >= workload->sla.target)
        return FC_TEXT(
            "keeping up with its sessions, since %s of the turns come after the end; a longer `duration` "
            "or a `burn_in` would tell",
            fc_show_percent(plan->arena, estimate->late_share));
    if (workload->kind != FC_INTERACTIVE)
        return FC_TEXT("the deadline of %s", workload->name);
    int limit = largest(total.by_limit.of, FC_LIMITS);
    const char *cause = causes[largest(total.by_cause, FC_CAUSES)];
    if (cause == causes[FC_CAUSE_REJECTION] && tell_length_limit(plan, scenario->strategies))
        cause = tell_length_limit(plan, scenario->strategies);
    fc_time allowed = limit == FC_LIMIT_TTFT  ? workload->sla.ttft
                      : limit == FC_LIMIT_E2E ? workload->sla.e2e
                                              : workload->sla.tpot;
    if (limit == FC_LIMIT_COMPLETION)
        return FC_TEXT("the target of %s, whose requests fail through %s", workload->name,
                       cause ? cause : "failures");
    return FC_TEXT("the %s limit of %s on %s, through %s",
                   limit == FC_LIMIT_TTFT  ? "ttft"
                   : limit == FC_LIMIT_E2E ? "e2e"
                                           : "tpot",
                   fc_format_duration(allowed).text, workload->name, cause ? cause : "failures");
}

const char *fc_tell_miss(const struct fc_plan *plan, const struct fc_scenario *scenario,
                         const struct fc_estimate *estimate)
{
    const char *limit = fc_tell_binding_limit(plan, scenario, estimate);
    if (plan->planner.whole.holds_in == 0 || estimate->holds == 0)
        return FC_TEXT("misses %s", limit);
    return FC_TEXT("holds in only %s of futures, and misses %s", fc_show_holds(plan->arena, estimate->holds),
                   limit);
}

const char *fc_tell_shortcoming(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_scenario *scenario = finalist->candidate->scenario;
    double holds_in = plan->planner.whole.holds_in;
    int runs = finalist->fresh.runs.count;
    if (runs && (holds_in > 0 ? finalist->fresh.holds < holds_in - 1e-9 : finalist->fresh.ratio > 1))
        return fc_tell_miss(plan, scenario, &finalist->fresh);
    if (finalist->judgement == FC_TOO_RARE)
        return FC_TEXT(
            "its outages or crashes are too rare to judge; raise `duration` or `replications` to span %d",
            FC_FEWEST_LOSSES);
    if (finalist->judgement == FC_TOO_CLOSE && holds_in > 0)
        return FC_TEXT("too near its limit to confirm in %d futures: it may hold in only %s", runs,
                       fc_show_holds(plan->arena, finalist->holds_bound));
    if (finalist->judgement == FC_TOO_CLOSE)
        return FC_TEXT("too near its target to confirm in %d runs: it may attain only %s", runs,
                       fc_show_attainment(plan->arena, finalist->attainment_bound,
                                          scenario->workloads[finalist->bound_workload].sla.target));
    if (finalist->judgement == FC_NOT_JUDGED && runs)
        return "too near its limit, since it missed too often in the search's own runs";
    return finalist->judgement == FC_CONFIRMED ? NULL : "not confirmed on fresh futures";
}

/* Finalists are ranked by discounted costs, and those that are shown are not. So where it can, this gives the
 * gap between the ones shown. */
static const char *tell_gap_over_horizon(const struct fc_plan *plan, const struct fc_finalist *finalist,
                                         double ranked)
{
    const struct fc_horizon *own = finalist->horizon, *winners = fc_winner_of(plan)->horizon;
    bool is_shown = own && winners && plan->planner.whole.load.clients == 0;
    double shown = is_shown ? own->cost.mean / fc_compared_cost(winners) - 1 : ranked;
    /* That, and not its own cost, gives it its rank. */
    double if_free = is_shown && own->renting_later.cost > 0
                         ? own->renting_later.cost / fc_compared_cost(winners) - 1
                         : NAN;
    if (is_shown && shown > 0 && if_free < shown - NEXT_TO_NOTHING)
        return FC_TEXT("%s more over the horizon%s, or %s if you rent %s whenever that costs less",
                       fc_show_percent(plan->arena, shown), winners->paths > 1 ? " on average" : "",
                       if_free > NEXT_TO_NOTHING ? FC_TEXT("%s more", fc_show_percent(plan->arena, if_free))
                                                 : "about the same",
                       own->renting_later.fleet ? own->renting_later.fleet : "a fleet");
    const struct fc_finalist *winner = fc_winner_of(plan);
    if (is_shown && shown > 0 && fc_are_twins(finalist, winner) &&
        shown < finalist->fresh.cost / winner->fresh.cost - 1 - NEXT_TO_NOTHING)
        return FC_TEXT(
            "%s more today, and %s more over the horizon if it is tuned like the winner as traffic moves",
            fc_show_percent(plan->arena, finalist->fresh.cost / winner->fresh.cost - 1),
            fc_show_percent(plan->arena, shown));
    const char *on_average = winners && winners->paths > 1 ? " on average" : "";
    if (winners && winners->renting_later.cost > 0)
        return FC_TEXT("%s more over the horizon%s than staying free to rent later",
                       fc_show_percent(plan->arena, shown > 0 ? shown : ranked), on_average);
    if (shown > 0)
        return FC_TEXT("%s more over the horizon%s", fc_show_percent(plan->arena, shown), on_average);
    return FC_TEXT(
        "%s over the horizon%s, but %s more counting interest and what terms gain if prices rise after it",
        shown < -NEXT_TO_NOTHING ? FC_TEXT("%s less", fc_show_percent(plan->arena, -shown))
                                 : "about the same",
        on_average, fc_show_percent(plan->arena, ranked));
}

static const char *tell_lead_today(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    double saving =
        1 - (finalist->fresh.cost + fc_unused_fees(finalist)) / (winner->fresh.cost + fc_unused_fees(winner));
    return saving > WORTH_TELLING && plan->planner.whole.load.clients == 0
               ? FC_TEXT("%s less a month at today's traffic, but ", fc_show_percent(plan->arena, saving))
               : "";
}

static const char *name_order(const struct fc_plan *plan, const struct fc_offer *offer, int nodes)
{
    return strcmp(offer->kind, fc_commitment_kinds[FC_SAVINGS_PLAN]) == 0
               ? FC_TEXT("a %s", offer->name)
               : FC_TEXT("%d node%s (%s)", nodes, nodes == 1 ? "" : "s", offer->name);
}

const char *fc_tell_offers_taken(const struct fc_plan *plan, const struct fc_commitment_choice *choices,
                                 int count)
{
    const char *text = "";
    for (const struct fc_commitment_choice *choice = choices; choice < choices + count; choice++)
        for (int i = 0; choice->list && i < choice->list->count; i++)
            if (choice->nodes[i] > 0)
                text = FC_TEXT("%s%s %s", text, text[0] ? " and" : ", after signing for",
                               name_order(plan, &choice->list->offers[i], choice->nodes[i]));
    return text;
}

const char *fc_tell_obligation(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const char *taken = fc_tell_offers_taken(plan, finalist->commitments, finalist->part_count);
    return taken[0] && finalist->horizon
               ? FC_TEXT("%s at %s in all", taken,
                         fc_show_cost(plan->arena, finalist->horizon->obligation, 0))
               : "";
}

/* The winner's floor comes down when its nodes are no longer paid for, and a rival's own does not. */
static const char *tell_lasting_floor(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_design *design = fc_design_of(finalist->parts->ladder);
    return fc_winner_of(plan)->unraised && design && design->floor == FC_FLAT_FLOOR
               ? ", if its floor is kept when no node is paid for"
               : "";
}

static const char *tell_lost_tie(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    int own = fc_worst_case(plan, finalist), winners = fc_worst_case(plan, winner);
    if (fc_obligation_of(finalist) > fc_obligation_of(winner))
        return fc_tell_obligation(plan, finalist);
    return own >= 0 && winners >= 0 && finalist->stresses[own].regret > winner->stresses[winners].regret
               ? ", and has more to regret"
               : "";
}

/* In proportion to its traffic, a fleet of a node or two can seem a quarter dearer than it is. */
static bool is_unsized(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    return plan->planner.evaluator->is_spent && plan->planner.whole.paths.level_varies && finalist->horizon &&
           !finalist->horizon->size_count && !fc_is_api_alone(finalist);
}

static const char *tell_standing(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const char *fault = fc_tell_shortcoming(plan, finalist);
    if (fault || finalist == winner)
        return fault ? fault : plan->answer->finding == FC_OVER_BUDGET ? "over the budget" : "";
    double over = fc_cost_over(finalist, winner) - 1;
    if (fabs(over) < SAME_COST)
        return "costs the same";
    if (over < 0 && !fc_is_within_limits(plan, finalist))
        return fc_outlay(finalist) > fc_monthly_budget(plan) ? "is over the budget"
                                                             : "has a p90 over plan.max_p90";
    bool by_horizon = finalist->is_ranked_by_horizon || winner->is_ranked_by_horizon;
    const char *lead = by_horizon ? tell_lead_today(plan, finalist) : "",
               *same = FC_TEXT("costs %sabout the same%s", lead, by_horizon ? " over the horizon" : "");
    if (fabs(over) < NEXT_TO_NOTHING && fc_is_within_limits(plan, finalist))
        return same;
    if (over < 0 && finalist->rigor == FC_AS_WINNER)
        return FC_TEXT("costs %s%s less%s, which is a tie%s", lead, fc_show_percent(plan->arena, -over),
                       by_horizon ? " over the horizon" : "", tell_lost_tie(plan, finalist));
    if (over < 0)
        return FC_TEXT("%s, and was not confirmed as strictly as a winner must be", same);
    bool rents_later = winner->horizon && winner->horizon->renting_later.cost > 0;
    if (by_horizon &&
        (rents_later || fabs(over - (finalist->fresh.cost / winner->fresh.cost - 1)) > NEXT_TO_NOTHING))
        return FC_TEXT(
            "costs %s%s%s%s%s%s", lead, tell_gap_over_horizon(plan, finalist, over),
            is_unsized(plan, finalist) || is_unsized(plan, winner)
                ? " (a guess, since the budget ran out before each fleet was sized for other traffic)"
                : "",
            tell_lasting_floor(plan, finalist), fc_tell_obligation(plan, finalist),
            fc_outlay(finalist) > fc_monthly_budget(plan) ? ", and is over the budget" : "");
    /* Pairing the futures matters only to a close call, and a wide gap should agree with the costs shown. */
    if (over > WIDE_GAP && plan->planner.whole.load.clients == 0)
        over = finalist->fresh.cost / winner->fresh.cost - 1;
    double gap = over * winner->fresh.cost;
    return FC_TEXT("costs %s more (%s)%s%s%s",
                   winner->fresh.cost_error + finalist->fresh.cost_error > 0.01
                       ? fc_show_about(plan->arena, gap)
                       : fc_show_cost(plan->arena, gap, 0),
                   fc_show_percent(plan->arena, over),
                   plan->planner.whole.load.clients > 0 ? " for as many requests" : "",
                   fc_tell_obligation(plan, finalist),
                   fc_outlay(finalist) > fc_monthly_budget(plan) ? ", and is over the budget" : "");
}

const char *fc_tell_if_oversized(const struct fc_finalist *finalist)
{
    return finalist->may_be_oversized ? ", though the budget ran out before a smaller size was tried" : "";
}

const char *fc_tell_standing(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    return FC_TEXT("%s%s", tell_standing(plan, finalist),
                   finalist == fc_winner_of(plan) ? "" : fc_tell_if_oversized(finalist));
}

/* The purchase over the horizon, in sentences. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"

enum { MOST_PURCHASES_TOLD = 3 };

#define WORTH_TELLING 0.005 /* as a share of the cost, or of the paths */
#define WORTH_SAYING 0.05   /* of the cost, that falls after the horizon */
#define NOISY 0.01          /* the error of a monthly cost, as a share of it */
#define SKEWED 0.1          /* the mean's gap from the median, as a share of that */

static const char *show_total(const struct fc_plan *plan, double amount)
{
    const struct fc_estimate *fresh = &fc_winner_of(plan)->fresh;
    if (plan->answer->horizon->paths > 1)
        return fc_show_to_compare(plan->arena, amount, plan->answer->horizon->cost.p50);
    return fresh->cost_error > NOISY * fresh->cost ? FC_TEXT("about %s", fc_show_about(plan->arena, amount))
                                                   : fc_show_cost(plan->arena, amount, fabs(amount) / 1000);
}

/* What is held is paid for either way. */
static const char *name_renting(const struct fc_plan *plan)
{
    return fc_limits_of(plan)->held.count ? "on demand beside what you hold" : "on demand";
}

static const char *show_purchase(const struct fc_plan *plan, const struct fc_purchase_row *purchase)
{
    const char *nodes = FC_TEXT(
        "%s node%s", fc_show_number(plan->arena, purchase->count, purchase->count != round(purchase->count)),
        purchase->count == 1 ? "" : "s");
    if (fc_winner_of(plan)->part_count > 1)
        nodes = FC_TEXT("%s of %s", nodes, purchase->instance);
    if (strcmp(purchase->kind, "savings-plan") == 0)
        nodes = FC_TEXT("%s an hour", fc_show_cost(plan->arena, purchase->count * purchase->price, 0));
    return FC_TEXT("%s (%s%s)", nodes, purchase->name,
                   purchase->lead_time ? FC_TEXT(", from month %d", purchase->month + purchase->lead_time)
                                       : "");
}

static const char *list_purchases(const struct fc_plan *plan, bool of_today)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const char *list = "";
    int told = 0;
    for (const struct fc_purchase_row *each = horizon->purchases;
         each < horizon->purchases + horizon->purchase_count; each++) {
        if (each->is_held || (each->month == 0) != of_today)
            continue;
        if (told++ == MOST_PURCHASES_TOLD && !of_today)
            return FC_TEXT("%s, and more", list);
        list = FC_TEXT("%s%s%s%s", list,
                       !list[0]   ? ""
                       : of_today ? " and "
                                  : ", ",
                       show_purchase(plan, each), of_today ? "" : FC_TEXT(" in month %d", each->month));
    }
    return list;
}

static bool signs_what_lapses(const struct fc_finalist *finalist)
{
    for (const struct fc_purchase_part *part = finalist->purchases;
         part < finalist->purchases + finalist->part_count; part++)
        for (int offer = 0; offer < part->problem.offer_count; offer++)
            if (part->solution.policy.counts[offer] > 0 && !part->problem.offers[offer].is_standing)
                return true;
    return false;
}

static const char *tell_today(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const char *list = list_purchases(plan, true);
    if (!list[0])
        return "Sign nothing today.";
    const char *text =
        FC_TEXT("Sign for %s today: %s in all%s.", list, fc_show_cost(plan->arena, horizon->obligation, 0),
                horizon->upfront == 0 ? ""
                : horizon->upfront > (1 - 1e-9) * horizon->obligation
                    ? ", up front"
                    : FC_TEXT(", %s of it up front", fc_show_cost(plan->arena, horizon->upfront, 0)));
    if (horizon->cost_of_waiting > 0 && horizon->review_every < horizon->months)
        text = FC_TEXT("%s Waiting %s would cost about %s%s%s.", text,
                       fc_show_term(plan->arena, horizon->review_every * FC_MONTH),
                       fc_show_about(plan->arena, horizon->cost_of_waiting),
                       !signs_what_lapses(fc_winner_of(plan)) ? ""
                       : fc_limits_of(plan)->quotes.count > 1 ? ", if every quote lapses"
                                                              : ", if the quote lapses",
                       horizon->waits_on ? FC_TEXT(", by taking %.*s instead",
                                                   (int)strcspn(horizon->waits_on, ","), horizon->waits_on)
                                         : "");
    return text;
}

/* The first review with a rule. --details has them all. */
static const char *tell_later(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const struct fc_review *first = NULL;
    if (horizon->paths == 1)
        return list_purchases(plan, false)[0] ? FC_TEXT(" Then add %s.", list_purchases(plan, false)) : "";
    for (const struct fc_review *each = horizon->reviews; each < horizon->reviews + horizon->review_count;
         each++)
        if (!isnan(each->traffic) && (!first || each->month < first->month ||
                                      (each->month == first->month && each->traffic < first->traffic)))
            first = each;
    if (!first)
        return "";
    return FC_TEXT(" In month %d, add %s%s.", first->month, first->name,
                   first->traffic >= 0.05
                       ? FC_TEXT(" from %s times today's traffic", fc_show_about(plan->arena, first->traffic))
                       : FC_TEXT(" for %.0f%% of the mean nodes", 100 * first->cover));
}

static const char *tell_rounded_leads(const struct fc_plan *plan)
{
    const struct fc_plan_limits *limits = fc_limits_of(plan);
    const struct fc_quote *quotes = limits->quotes.items;
    bool are_whole = fc_is_whole_months(limits->lead_time);
    for (size_t i = 0; i < limits->quotes.count; i++)
        are_whole &= fc_is_whole_months(quotes[i].lead_time);
    return are_whole ? "" : " Lead times are rounded up to whole months.";
}

/* The cost over the horizon is that of the fleet without the floor. */
static const char *tell_floor(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    int end = plan->answer->horizon->months;
    for (int part = 0; winner->unraised && part < winner->part_count; part++) {
        const struct fc_commitment_choice *choice = &winner->commitments[part];
        for (int i = 0; i < fc_contracts_of(choice); i++) {
            struct fc_contract contract = fc_contract_in(choice, i, fc_month_in_force(choice));
            end = contract.count > 0 ? FC_MIN(end, contract.offer->lead_time + contract.offer->term) : end;
        }
    }
    return FC_TEXT("%s%s",
                   winner->unraised && winner->month_in_force
                       ? FC_TEXT(" Until month %d, run %s.", winner->month_in_force, winner->unraised->name)
                       : "",
                   end < plan->answer->horizon->months
                       ? FC_TEXT(" In month %d, lower its floor to the nodes that are still paid for.", end)
                       : "");
}

const char *fc_tell_signing(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const char *of_floor = horizon ? tell_floor(plan) : "";
    return horizon && (horizon->has_offers || of_floor[0])
               ? FC_TEXT("%s%s%s%s", tell_today(plan), tell_later(plan), of_floor, tell_rounded_leads(plan))
               : NULL;
}

/* NULL where the limits leave room for its smallest order. */
static const char *tell_limit_on(const struct fc_plan *plan, const struct fc_offer *offer)
{
    const struct fc_plan_limits *limits = fc_limits_of(plan);
    double nodes = fmax(offer->least, 1), upfront = nodes * offer->upfront,
           obligation = upfront + nodes * offer->fee * offer->term;
    if (upfront > limits->max_upfront)
        return FC_TEXT("%s needs at least %s up front, which is over plan.max_upfront.", offer->name,
                       fc_show_cost(plan->arena, upfront, 0));
    return obligation > limits->max_obligation
               ? FC_TEXT("The smallest order of %s is over plan.max_obligation.", offer->name)
               : NULL;
}

/* Those for the winner's own instance. */
static const char *tell_quotes_not_taken(const struct fc_plan *plan)
{
    const struct fc_purchase_part *part = fc_winner_of(plan)->purchases;
    const char *text = "";
    for (int i = 0; part && i < part->problem.offer_count; i++) {
        const struct fc_offer *offer = &part->problem.offers[i];
        double extra = part->with_offer[i].cost - part->solution.cost;
        if (offer->is_standing || part->solution.policy.counts[i] > 0 || tell_limit_on(plan, offer))
            continue;
        text = FC_TEXT(
            "%s%s%s %s.", text, text[0] ? " " : "", offer->name,
            part->with_offer[i].cost == 0
                ? FC_TEXT("would save too little%s",
                          offer->least > 1 ? FC_TEXT(", or nothing, on its least order of %.0f nodes",
                                                     (double)offer->least)
                                           : "")
            : extra > 0 ? FC_TEXT("would cost about %s more over the horizon, for %.0f of the nodes",
                                  fc_show_about(plan->arena, extra), part->with_offer[i].policy.counts[i])
            : part->with_offer[i].discounted < part->solution.discounted
                ? "would not fit the budget"
                : "would cost more, counting interest");
    }
    return text;
}

const char *fc_tell_other_quotes(const struct fc_plan *plan)
{
    const char *text = tell_quotes_not_taken(plan);
    for (int i = 0; i < plan->finalists.count; i++) {
        const struct fc_offer_list *list = plan->finalists.items[i]->parts->ladder->offers;
        for (int at = 0; list && at < list->count; at++) {
            const char *limit = list->offers[at].is_standing ? NULL : tell_limit_on(plan, &list->offers[at]);
            if (limit && !strstr(text, limit))
                text = FC_TEXT("%s%s%s", text, text[0] ? " " : "", limit);
        }
    }
    return text[0] ? text : NULL;
}

/* Staying spares only the winner's rent, since what it signs is paid for from its first month, used or not.
 */
static const char *tell_staying(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan), *cheapest = NULL;
    double first = fc_cost_in_month(winner, 0), least = first + fc_unused_fees(winner);
    if (fabs(fc_cost_unsigned(plan->arena, winner) - first) > 1e-9 * first && !fc_starts_on_api(winner))
        return "";
    for (int i = 1; i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        double cost = fc_cost_unsigned(plan->arena, each) + fc_unused_fees(each);
        if (each->judgement == FC_CONFIRMED && fc_unused_fees(each) < fc_unused_fees(winner) &&
            cost < least) {
            cheapest = each;
            least = cost;
        }
    }
    return cheapest
               ? FC_TEXT(
                     " With nothing more signed, %s costs about %s in all, which is less, so it may pay to "
                     "move only when they end%s.",
                     cheapest->name, fc_show_about(plan->arena, least),
                     fc_obligation_of(winner) > 0 ? " or the new term begins" : "")
               : "";
}

const char *fc_tell_unused(const struct fc_plan *plan)
{
    double fees = fc_unused_fees(fc_winner_of(plan));
    const char *ending = plan->planner.whole.input.ending_held
                             ? " What you hold for less than half a month more is taken to have ended."
                             : "";
    return fees == 0
               ? ending
               : FC_TEXT("%s It has no use for commitments that you hold, which cost %s a month on top.%s",
                         ending, fc_show_cost(plan->arena, fees, 0), tell_staying(plan));
}

/* NULL unless the dearer paths may need more than the quota. */
static const char *tell_quota(const struct fc_plan *plan, double traffic)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const struct fc_plan_pins *pins = &plan->planner.whole.input.pins;
    const struct fc_finalist *winner = fc_winner_of(plan);
    double held = 1;
    if (!pins->states_max || winner->candidate->traits.uses_api)
        return NULL;
    for (const struct fc_size_at *each = horizon->sizes; each < horizon->sizes + horizon->size_count;
         each++) {
        if (!each->name && each->traffic > 1 && traffic > held)
            return FC_TEXT("within the quota no size is known to hold at %s times",
                           fc_show_about(plan->arena, each->traffic));
        held = each->name ? fmax(held, each->traffic) : held;
    }
    const struct fc_pool *pool = winner->candidate->scenario->strategies->deployments->pools;
    double nodes = horizon->by_month[FC_SERIES_NODES][horizon->months - 1].p90;
    return winner->part_count == 1 &&
                   nodes * pool->replicas_per_node > 1.01 * pins->max * pool->nodes_per_replica
               ? "that can outgrow the quota"
               : NULL;
}

static const char *tell_traffic(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    struct fc_range last = horizon->by_month[FC_SERIES_TRAFFIC][horizon->months - 1];
    if (!plan->planner.whole.paths.level_varies)
        return "";
    int sized = 0;
    for (int i = 0; i < horizon->size_count; i++)
        sized += horizon->sizes[i].name && horizon->sizes[i].traffic > 1;
    bool grows_in_proportion =
        !sized && horizon->size_count && horizon->sizes[horizon->size_count - 1].traffic > 1;
    const char *text = FC_TEXT(
        " %s goes to %s%s times today's",
        fc_is_api_alone(fc_winner_of(plan)) ? "Traffic"
        : grows_in_proportion               ? "The fleet is taken to grow in proportion as traffic"
        : horizon->size_count               ? "The fleet is resized as traffic"
                              : "The fleet is taken to be in proportion, down to a replica, as traffic",
        last.p10 < last.p90 ? FC_TEXT("%s to ", fc_show_about(plan->arena, last.p10)) : "",
        fc_show_about(plan->arena, last.p90));
    if (tell_quota(plan, last.p90))
        return FC_TEXT("%s, but %s. The cost assumes that defaults.scaling.max is raised in time.", text,
                       tell_quota(plan, last.p90));
    for (const struct fc_size_at *each = horizon->sizes; each < horizon->sizes + horizon->size_count; each++)
        if (!each->name && each->traffic > 1 && each->traffic <= last.p50)
            return FC_TEXT("%s, though no size that could be tried holds at %s times.", text,
                           fc_show_about(plan->arena, each->traffic));
    return FC_TEXT("%s.", text);
}

/* The budget binds only at today's traffic. */
static const char *tell_budget_passed(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    for (int month = 0; month < horizon->months && plan->answer->finding == FC_FOUND; month++)
        if (month > fc_winner_of(plan)->month_in_force &&
            horizon->by_month[FC_SERIES_COST][month].p50 > 1.01 * fc_monthly_budget(plan))
            return FC_TEXT(" Expect it to pass the budget in month %d.", month);
    return "";
}

bool fc_limits_signing(const struct fc_plan *plan)
{
    return isfinite(fc_limits_of(plan)->max_obligation) || isfinite(fc_limits_of(plan)->max_upfront);
}

static const char *tell_other_totals(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const char *totals[3], *text = "";
    int count = 0;
    for (int i = 1; i < plan->finalists.count && !count; i++)
        if (fc_is_api_alone(plan->finalists.items[i]) && plan->finalists.items[i]->horizon)
            totals[count++] =
                FC_TEXT("%s on the API", show_total(plan, plan->finalists.items[i]->horizon->cost.p50));
    if (fabs(horizon->on_demand_cost.mean - horizon->cost.mean) > WORTH_TELLING * horizon->cost.mean)
        totals[count++] = FC_TEXT("%s %s", show_total(plan, horizon->on_demand_cost.p50), name_renting(plan));
    if (horizon->hindsight_cost.mean < (1 - WORTH_TELLING) * horizon->cost.mean && horizon->paths > 1)
        totals[count++] = FC_TEXT("%s with hindsight%s", show_total(plan, horizon->hindsight_cost.p50),
                                  fc_limits_signing(plan) ? " and no limit on signing" : "");
    for (int i = 0; i < count; i++)
        text = FC_TEXT("%s%s%s", text, !i ? ", against " : i + 1 < count ? ", " : " and ", totals[i]);
    return text;
}

static const char *tell_renting_later(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const struct fc_renting_later *later = &horizon->renting_later;
    if (!(later->cost > 0 && later->cost < (1 - WORTH_SAYING / 2) * horizon->cost.mean))
        return "";
    return FC_TEXT(" Renting %s whenever that costs less%s would bring %s to %s, which the others must beat.",
                   later->fleet ? later->fleet : "a fleet",
                   later->month         ? FC_TEXT(", from about month %d,", later->month)
                   : later->traffic > 0 ? FC_TEXT(", from about %.2g times today's traffic,", later->traffic)
                                        : "",
                   horizon->paths > 1 ? "the mean" : "it", show_total(plan, later->cost));
}

static const char *tell_turn_to_api(const struct fc_plan *plan)
{
    const struct fc_purchase_problem *problem = &fc_winner_of(plan)->purchases->problem;
    if (problem->back_on_api)
        return FC_TEXT(" From month %d it turns to the API in any month when that costs less.",
                       problem->back_on_api);
    return problem->months_on_api >= problem->months && plan->answer->horizon->api_cost > 0
               ? " It turns to the API in any month when that costs less."
               : tell_renting_later(plan);
}

const char *fc_tell_horizon(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    if (!horizon || (horizon->paths == 1 && !horizon->binds && !fc_winner_of(plan)->is_ranked_by_horizon &&
                     !plan->planner.whole.paths.level_varies && plan->answer->assumptions.price_trend == 0))
        return NULL;
    const struct fc_range *cost = &horizon->cost;
    const char *others = tell_other_totals(plan);
    return FC_TEXT(
        "Over %s%s it costs %s%s%s.%s%s%s%s", fc_show_term(plan->arena, horizon->months * FC_MONTH),
        horizon->waste_after > WORTH_SAYING * cost->mean ? ", with what its terms waste after that," : "",
        show_total(plan, cost->p50),
        horizon->paths > 1
            ? FC_TEXT(" (p10 %s, p90 %s)", show_total(plan, cost->p10), show_total(plan, cost->p90))
            : "",
        others,
        fabs(cost->mean - cost->p50) > SKEWED * cost->p50
            ? FC_TEXT(" %s; its mean is %s.", others[0] ? "The totals are medians" : "That is the median",
                      show_total(plan, cost->mean))
            : "",
        tell_traffic(plan), tell_budget_passed(plan), tell_turn_to_api(plan));
}

static const char *tell_fall(const struct fc_plan *plan, const struct fc_term_limit *limit)
{
    const char *prices = limit->price_fall > 0.005
                             ? FC_TEXT("prices fall %.0f%% a year", 100 * limit->price_fall)
                         : limit->price_fall > 0 ? "prices fall at all"
                                                 : NULL,
               *traffic = limit->traffic_fall > 0
                              ? FC_TEXT("traffic falls %.0f%% a year", 100 * limit->traffic_fall)
                              : NULL;
    return prices && traffic ? FC_TEXT("%s, or %s", prices, traffic) : prices ? prices : traffic;
}

/* Infinite where there is none to tell. */
static double least_fall(const struct fc_term_limit *limit)
{
    return fmin(limit->price_fall > 0 ? limit->price_fall : INFINITY,
                limit->traffic_fall > 0 ? limit->traffic_fall : INFINITY);
}

static const char *tell_waste(const struct fc_plan *plan, const char *subject, struct fc_stranding stranding)
{
    return FC_TEXT("%s%s waste about %s on their least used nodes%s", subject,
                   plan->answer->horizon->paths == 1
                       ? ""
                       : FC_TEXT(" are stranded with a chance of %s, and then",
                                 fc_show_percent(plan->arena, stranding.chance)),
                   fc_show_about(plan->arena, stranding.size),
                   plan->answer->horizon->paths == 1 ? " even as forecast" : "");
}

static bool api_beats_rent(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    for (int i = 1; i < plan->finalists.count; i++)
        if (fc_is_api_alone(plan->finalists.items[i]))
            return plan->finalists.items[i]->fresh.cost < winner->fresh.cost + fc_mean_discount(winner);
    return false;
}

const char *fc_tell_stranding(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const char *text = "";
    if (!horizon || !horizon->binds)
        return NULL;
    if (horizon->stranded_today.chance >= WORTH_TELLING)
        text = tell_waste(plan,
                          horizon->fees_in_vain > 0        ? "the commitments that it uses"
                          : fc_limits_of(plan)->held.count ? "the commitments that you hold or sign today"
                                                           : "today's commitments",
                          horizon->stranded_today);
    const struct fc_term_limit *frailest = NULL;
    for (const struct fc_term_limit *each = horizon->term_limits;
         each < horizon->term_limits + horizon->term_limit_count; each++)
        if (each->is_signed && least_fall(each) < (frailest ? least_fall(frailest) : INFINITY))
            frailest = each;
    if (frailest)
        return FC_TEXT("%s%s%s stops paying, against rent, if %s%s", text, text[0] ? "; " : "",
                       frailest->name, tell_fall(plan, frailest),
                       api_beats_rent(plan) ? ", and against the API sooner" : "");
    return text[0] ? text : NULL;
}

#define SAY(...) fc_notes_add(&notes, plan->arena, __VA_ARGS__)

struct fc_notes fc_tell_purchase_in_full(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    const struct fc_assumptions *assumed = &plan->answer->assumptions;
    struct fc_notes notes = {0};
    if (!fc_tell_horizon(plan))
        return notes;
    SAY("Traffic is taken to grow %.1f%% a month%s, and prices to move %.0f%% a year%s. Money is discounted "
        "at %g%% "
        "a year to choose, and not in these figures.",
        round(1000 * assumed->growth) / 10 + 0.0, /* never -0 */
        horizon->paths > 1 ? FC_TEXT(", give or take %.1f, with a volatility of %.0f%% in a month",
                                     100 * assumed->growth_doubt, 100 * assumed->volatility)
                           : "",
        100 * assumed->price_trend,
        horizon->paths > 1 ? FC_TEXT(", give or take %.0f", 100 * assumed->price_doubt) : "",
        100 * assumed->discount_rate);
    bool has_fleet = !fc_is_api_alone(fc_winner_of(plan));
    for (const struct fc_size_at *each = horizon->sizes; each < horizon->sizes + horizon->size_count; each++)
        if (has_fleet || !each->name)
            SAY("At %s times today's traffic: %s.", fc_show_about(plan->arena, each->traffic),
                each->name
                    ? each->name
                    : "no size held as often as today's in the few futures tried, so its cost is taken "
                      "to be in proportion");
    if (has_fleet && plan->planner.whole.paths.level_varies && !horizon->size_count)
        SAY("The fleet was not sized for other traffic, and is taken to be in proportion to it.");
    if (horizon->paths > 1 && horizon->binds)
        SAY("The mean of %d paths is %s, against %s %s and %s with hindsight.", horizon->paths,
            show_total(plan, horizon->cost.mean), show_total(plan, horizon->on_demand_cost.mean),
            name_renting(plan), show_total(plan, horizon->hindsight_cost.mean));
    if (horizon->stranded.chance >= WORTH_TELLING)
        SAY("%s.", tell_waste(plan, "Counting any later ones, commitments", horizon->stranded));
    if (horizon->owed_at_end.p50 > 0)
        SAY("About %s of its terms' cost falls after the horizon%s. The cost counts %s.",
            fc_show_about(plan->arena, horizon->owed_at_end.p50), horizon->paths > 1 ? ", in the median" : "",
            fc_limits_of(plan)->ends_at_horizon ? "all of it" : "that, less what those nodes are then worth");
    for (const struct fc_term_limit *each = horizon->term_limits;
         each < horizon->term_limits + horizon->term_limit_count; each++)
        if (tell_fall(plan, each))
            SAY("Against shorter terms and rent, %s %s today stops paying if %s.",
                each->is_signed ? "what is signed of" : "a first purchase of", each->name,
                tell_fall(plan, each));
    return notes;
}

struct fc_notes fc_tell_schedule(const struct fc_plan *plan)
{
    const struct fc_horizon *horizon = plan->answer->horizon;
    struct fc_notes notes = {0};
    if (!fc_tell_horizon(plan))
        return notes;
    for (const struct fc_purchase_row *each = horizon->purchases;
         each < horizon->purchases + horizon->purchase_count; each++)
        if (!each->is_held)
            SAY("Month %d%s: %s, for %s.", each->month,
                each->month && horizon->paths > 1 ? ", on the central path" : "", show_purchase(plan, each),
                each->month ? fc_show_about(plan->arena, each->obligation)
                            : fc_show_cost(plan->arena, each->obligation, 0));
    for (const struct fc_review *each = horizon->reviews; each < horizon->reviews + horizon->review_count;
         each++)
        SAY("In month %d, top up %s, with any longer terms, to %.0f%% of the mean nodes in use%s.",
            each->month, each->name, 100 * each->cover,
            fc_limits_signing(plan) ? ", as far as your limits allow" : "");
    return notes;
}

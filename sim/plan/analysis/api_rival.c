/* Sets the best fleet of one's own beside a pay-per-token API: what the API would cost alone and as overflow,
 * and from what traffic the fleet is the cheaper.
 *
 * An API that the scenario states is a candidate like any other. The catalog's is only compared, since its
 * speed and rate limits are not known, and nobody has said that prompts may be sent to it.
 *
 * The API's bill grows in step with the traffic, and the fleet's never falls. So if the fleet costs as much
 * as the API does at f times the traffic, neither overtakes the other before f. The fleet is sized again for
 * f, and so on, until f stays where it is. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/search/driver.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/design.h"

enum { MOST_STEPS = 6, SIZING_FUTURES = 10, FLOW_FUTURES = 40 };

#define SETTLED 0.05
#define WORTH_TELLING 0.01
#define CLOSE 0.1 /* two digits could put costs that are nearer than this in the wrong order */
#define MOST_TRAFFIC 100.0
#define MOST_API_REQUESTS 3e7   /* in all its exact runs */
#define MOST_FLEET_REQUESTS 1e7 /* in the exact runs of one size of fleet */

struct rivalry {
    struct fc_plan *plan;
    const struct fc_finalist *fleet;
    const char *api;
    double api_cost;
    struct size {
        double cost, rent; /* the second is with nothing signed */
    } sample;              /* the fleet, when it is sized on as few futures as its variants are */
};

/* A month's, of the smallest order that each offer which it signs would take. */
static double least_fee(const struct fc_commitment_choice *choice)
{
    double least = INFINITY;
    for (int i = 0; choice->list && i < choice->list->count; i++)
        if (choice->nodes[i] > 0)
            least = fmin(least, choice->list->offers[i].least * fc_offer_rate(&choice->list->offers[i]));
    return isinf(least) ? 0 : least;
}

/* The few futures may be harder or easier than those that confirmed the fleet. Whichever they are, it either
 * rents its nodes or pays a quote's minimum. */
static double cost_as_confirmed(const struct rivalry *rivalry, struct size size)
{
    const struct fc_finalist *fleet = rivalry->fleet;
    double share = size.rent / rivalry->sample.rent, least = least_fee(fleet->commitments),
           rent = share * (fleet->fresh.cost + fc_mean_discount(fleet));
    double cost = fc_cost_as_confirmed(rivalry->plan, fleet, size.cost, rivalry->sample.cost, false);
    /* A minimum does not grow with the futures' difficulty, until the fleet has used it up. */
    if (least > 0 && size.cost <= 1.001 * least)
        cost = fmin(cost, share * fleet->fresh.cost);
    return fmax(cost, fmin(rent, least));
}

static int sizing_futures(const struct rivalry *rivalry)
{
    return FC_MIN(fc_stage_futures(rivalry->fleet->parts->ladder, FC_SHORTLIST), SIZING_FUTURES);
}

/* The cheapest size that holds at `factor` times the traffic. Its cost is 0 when there is none, or when
 * finding it would take too long. */
static struct size size_fleet(const struct rivalry *rivalry, struct fc_design design, double factor)
{
    struct fc_planner *planner = &rivalry->plan->planner;
    const struct fc_ladder *own = rivalry->fleet->parts->ladder;
    struct fc_ladder *ladder = fc_ladder_aside(planner, own->service, design, factor);
    if (!ladder)
        return (struct size){0};
    struct fc_candidate *first = fc_candidate_at(planner, (struct fc_pick){ladder, ladder->start});
    fc_read_candidate(first);
    if (!first->scenario || (fc_search_fidelity(first) == FC_EXACT &&
                             ladder->service->load.requests * sizing_futures(rivalry) > MOST_FLEET_REQUESTS))
        return (struct size){0};
    struct fc_sizing *sizing = &ladder->plain;
    struct fc_objective objective = fc_objective_of(own->service, FC_FEWEST_COST_FUTURES);
    if (factor != 1)
        sizing->condition.stress =
            (struct fc_stress){factor, .profile_error = fc_profile_error(rivalry->fleet->candidate)};
    /* Sized for the horizon, a fleet that overflows would leave what is held today half idle. */
    struct fc_commitment_choice held = {ladder->offers};
    if (design.overflow_at > 0 && fc_held_fees(rivalry->fleet) > 0)
        sizing->condition.commitment =
            memcpy(FC_NEW(planner->arena, struct fc_commitment_choice, 1), &held, sizeof held);
    sizing->results.futures = sizing_futures(rivalry);
    sizing->results.allowance = own->plain.results.allowance;
    int rung = fc_run_searches(planner, &(struct fc_search_job){&sizing, 1, objective}, 1, false)
                   ? fc_best_rung(&sizing->results, &objective)
                   : -1;
    if (rung < 0)
        return (struct size){0};
    struct size size = {fc_cost_today(sizing, rung, &objective),
                        fc_rung_cost(&sizing->results, rung, &objective) +
                            sizing->results.rungs[rung].saving};
    /* However hard the few futures were, no fixed fleet costs less than the smallest. */
    double least = !rung && ladder->traits->is_constant && !design.overflow_at ? size.cost : 0;
    if (rivalry->sample.cost > 0)
        size.cost = fmax(least, cost_as_confirmed(rivalry, size));
    return size;
}

static struct fc_design design_of_fleet(const struct rivalry *rivalry)
{
    return *fc_design_of(rivalry->fleet->parts->ladder);
}

static const char *tell_factor(const struct fc_plan *plan, double factor)
{
    const struct fc_usual_load *load = &plan->planner.whole.load;
    double rate = load->requests / fc_seconds(plan->planner.whole.scenario->duration) * factor;
    const char *text = FC_TEXT(factor < 9.9 ? "%#.2g times this traffic" : "%.0f times this traffic", factor);
    /* A closed loop's rate depends on the fleet. */
    if (load->clients > 0)
        return text;
    double shown = rate < 0.1 ? 3600 * rate : rate;
    return FC_TEXT("%s (%s requests %s)", text,
                   shown < 10 ? FC_TEXT("%.2g", shown) : fc_show_about(plan->arena, shown),
                   rate < 0.1 ? "an hour" : "a second");
}

struct crossing {
    double factor; /* on today's traffic: where the bills are equal, or else how far the search came */
    bool is_found;
};

/* The nearest from `factor` on, in one direction, and no higher than `most`. */
static struct crossing find_crossing(const struct rivalry *rivalry, double factor, bool rises, double most)
{
    for (int step = 0; step < MOST_STEPS && factor < most && factor >= 1 / MOST_TRAFFIC; step++) {
        double cost = size_fleet(rivalry, design_of_fleet(rivalry), factor).cost;
        if (cost == 0)
            break;
        double next = (cost - fc_held_fees(rivalry->fleet)) / rivalry->api_cost;
        if (rises ? next < factor * (1 + SETTLED) : next > factor * (1 - SETTLED))
            return (struct crossing){rises ? fmax(next, factor) : fmin(next, factor), true};
        factor = next;
    }
    return (struct crossing){fmin(fmax(factor, 1 / MOST_TRAFFIC), most)};
}

/* A fleet's cost rises in steps, so a smaller one may already be the cheaper below the last crossing.
 * One that is near it is within the error of the sizes. */
static const char *tell_earlier_crossing(const struct rivalry *rivalry, double last)
{
    const struct fc_plan *plan = rivalry->plan;
    double lowest = last / 4;
    struct crossing first = find_crossing(rivalry, lowest, true, 0.75 * last);
    return first.is_found && first.factor > lowest
               ? FC_TEXT(" A smaller one is also the cheaper for a stretch from about %#.2g times.",
                         first.factor)
               : "";
}

static bool is_cheaper_at(const struct rivalry *rivalry, double factor)
{
    double cost = size_fleet(rivalry, design_of_fleet(rivalry), factor).cost;
    return cost > 0 && cost - fc_held_fees(rivalry->fleet) < factor * rivalry->api_cost;
}

/* `found` is left alone unless the two cross. */
static const char *tell_crossing(const struct rivalry *rivalry, double *found)
{
    const struct fc_plan *plan = rivalry->plan;
    double factor = (rivalry->fleet->fresh.cost - fc_held_fees(rivalry->fleet)) / rivalry->api_cost;
    bool rises = factor > 1;
    struct crossing crossing = find_crossing(rivalry, factor, rises, MOST_TRAFFIC);
    if (!crossing.is_found)
        return FC_TEXT(" That fleet, resized, stays the %s to at least %s.",
                       rises ? "dearer up" : "cheaper down", tell_factor(plan, crossing.factor));
    *found = crossing.factor;
    /* Nodes that are paid for anyway make a small fleet free, so the bills may cross the other way. */
    if (fc_held_fees(rivalry->fleet) > 0 && !is_cheaper_at(rivalry, 2 * *found) &&
        is_cheaper_at(rivalry, *found / 2))
        return FC_TEXT(" With what you hold, that fleet, resized, is the cheaper below about %s, and the "
                       "dearer at twice that.",
                       tell_factor(plan, *found));
    return FC_TEXT(" That fleet, resized, overtakes it at about %s.%s", tell_factor(plan, *found),
                   rises || fc_mean_replicas(rivalry->fleet->fresh.runs, 0) <= 1
                       ? ""
                       : tell_earlier_crossing(rivalry, *found));
}

/* Less traffic does not lessen what has been signed. */
static const char *tell_once_signed(const struct rivalry *rivalry)
{
    const struct fc_plan *plan = rivalry->plan;
    const struct fc_finalist *fleet = rivalry->fleet;
    double factor = (fleet->fresh.runs.items[0]->terms.paid - fc_held_fees(fleet)) / rivalry->api_cost;
    return fleet == fc_winner_of(plan) && fc_obligation_of(fleet) > 0 && factor > 0 && factor < 1
               ? FC_TEXT(" Once it is signed, its fees alone exceed the API's bill below %#.2g times this "
                         "traffic.",
                         factor)
               : "";
}

static const char *tell_overflow(const struct rivalry *rivalry)
{
    struct fc_plan *plan = rivalry->plan;
    bool has_caches = plan->planner.whole.load.prompts_return;
    struct fc_design own = design_of_fleet(rivalry),
                     fixed = {own.replica, FC_PLAN_FIXED, own.buying, .kv_tiers = own.kv_tiers,
                              .load_factor = own.load_factor};
    own.overflow_at = has_caches ? FC_OVERFLOW_OF_CACHES : 1;
    double cost = size_fleet(rivalry, own, 1).cost;
    for (int doublings = 0; doublings <= (has_caches ? 2 : 0); doublings++) {
        fixed.overflow_at = ldexp(FC_EARLY_OVERFLOW, doublings);
        double of_fixed = size_fleet(rivalry, fixed, 1).cost;
        cost = of_fixed > 0 && (cost == 0 || of_fixed < cost) ? of_fixed : cost;
    }
    if (cost == 0) {
        FC_LEFT_OUT(&plan->planner, "Overflow to the API, for which no fleet could be sized quickly.");
        return "";
    }
    return cost < (1 - WORTH_TELLING) *
                       fmin(rivalry->fleet->fresh.cost, rivalry->api_cost + fc_held_fees(rivalry->fleet))
               ? FC_TEXT(" A fleet that overflows to it would cost about %s%s.",
                         fc_show_about(plan->arena, cost),
                         fc_held_fees(rivalry->fleet) > 0 ? ", with what you hold" : "")
               : " No fleet that overflows to it was found to cost less than both.";
}

static double mean_work(struct fc_outcome_list runs)
{
    double work = 0;
    for (int i = 0; i < runs.count; i++)
        work += runs.items[i]->paced_work / runs.count;
    return work;
}

void fc_play_api(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    if (plan->api_alone)
        return;
    struct fc_ladder *ladder = fc_ladder_aside(planner, &planner->whole, (struct fc_design){0}, 1);
    struct fc_candidate *candidate = fc_candidate_at(planner, (struct fc_pick){ladder, 0});
    fc_read_candidate(candidate);
    if (!candidate->scenario)
        return;
    double futures = plan->answer->is_sampled ? FLOW_FUTURES : 1;
    if (fc_search_fidelity(candidate) == FC_EXACT)
        futures = fmin(futures, MOST_API_REQUESTS / planner->whole.load.requests);
    ladder->plain.results.futures = (int)futures;
    if (futures >= (plan->answer->is_sampled ? 2 : 1) &&
        fc_play_rungs(planner, &(struct fc_rung_order){&ladder->plain, 0, (int)futures}, 1))
        plan->api_alone = &ladder->plain;
}

/* Its cost is for as many requests as the fleet is sent, which in a closed loop are not its own. */
static struct fc_strategy_row price_api_alone(struct fc_plan *plan, const struct fc_finalist *fleet)
{
    for (int i = 0; i < plan->finalists.count; i++) {
        const struct fc_finalist *finalist = plan->finalists.items[i];
        if (finalist->candidate->choice.deployments->config)
            continue;
        struct fc_strategy_row row = fc_finalist_row(plan, finalist);
        row.monthly_cost *= mean_work(fleet->fresh.runs) / mean_work(finalist->fresh.runs);
        return row;
    }
    fc_play_api(plan);
    if (!plan->api_alone)
        return (struct fc_strategy_row){0};
    struct fc_estimate estimate;
    struct fc_strategy_row row = fc_rung_row(plan, plan->api_alone, 0, &estimate);
    if (row.name)
        row.monthly_cost *= mean_work(fleet->fresh.runs) / mean_work(estimate.runs);
    return row;
}

static const struct fc_finalist *best_own_fleet(const struct fc_plan *plan)
{
    for (int i = 0; i < plan->finalists.count; i++)
        if (!plan->finalists.items[i]->candidate->traits.uses_api)
            return plan->finalists.items[i];
    return NULL;
}

/* For an API that is dearer than the fleet today. */
static const char *tell_why_chosen(const struct rivalry *rivalry)
{
    const struct fc_finalist *winner = fc_winner_of(rivalry->plan);
    if (!fc_is_api_alone(winner) || fc_cost_over(rivalry->fleet, winner) <= 1)
        return "";
    return winner->horizon && winner->horizon->renting_later.cost > 0
               ? " today; it is cheaper over the horizon if you rent a fleet once that costs less"
               : " today, but less over the horizon";
}

static const char *tell_costs(const struct rivalry *rivalry, struct fc_strategy_row alone)
{
    const struct fc_plan *plan = rivalry->plan;
    const struct fc_node *listed = fc_limits_of(plan)->listed_api;
    const char *prices = listed ? FC_TEXT(", at its list prices of %s,", fc_node_text(listed, "date")) : "";
    if (alone.attainment < alone.target)
        return FC_TEXT("%s alone would miss the SLA, through its %s.", rivalry->api,
                       listed ? "limit on length or the speed that is assumed for it"
                              : "speed or its limits");
    double held = fc_held_fees(rivalry->fleet),
           over = (alone.monthly_cost + held) / rivalry->fleet->fresh.cost - 1,
           same = fmax(WORTH_TELLING, alone.cost_error / rivalry->fleet->fresh.cost);
    return FC_TEXT(
        "%s alone%s would cost about %s a month%s, which%s is %s %s%s.", rivalry->api, prices,
        fabs(over) < CLOSE || fc_is_api_alone(fc_winner_of(plan))
            ? fc_show_cost(plan->arena, alone.monthly_cost, WORTH_TELLING * alone.monthly_cost)
            : fc_show_about(plan->arena, alone.monthly_cost),
        plan->planner.whole.load.clients > 0 ? " for as many requests" : "",
        held > 0 ? FC_TEXT(", while you pay %s for what you hold,", fc_show_cost(plan->arena, held, 0)) : "",
        fabs(over) < same ? "about the same as"
        : over < 0        ? "less than"
                          : "more than",
        rivalry->fleet == fc_winner_of(plan) ? "this fleet" : "that fleet",
        over >= same ? tell_why_chosen(rivalry) : "");
}

static const char *compare(struct rivalry *rivalry, struct fc_strategy_row alone, bool resizes,
                           double *crossing)
{
    struct fc_plan *plan = rivalry->plan;
    const char *text = tell_costs(rivalry, alone);
    if (!resizes || alone.attainment < alone.target || !(alone.monthly_cost > 0))
        return text;
    rivalry->api_cost = alone.monthly_cost;
    rivalry->sample = size_fleet(rivalry, design_of_fleet(rivalry), 1);
    if (!(rivalry->sample.cost > 0))
        return text;
    text = FC_TEXT("%s%s%s", text, tell_crossing(rivalry, crossing), tell_once_signed(rivalry));
    return fc_limits_of(plan)->listed_api ? FC_TEXT("%s%s", text, tell_overflow(rivalry)) : text;
}

/* They cost the same whatever the traffic. */
static bool has_jobs(const struct fc_scenario *scenario)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].kind != FC_INTERACTIVE)
            return true;
    return false;
}

static const char *tell_no_fleet(struct fc_plan *plan)
{
    const char *text = "No fleet of your own was found to meet the SLA without the API";
    if (!fc_evaluator_can_run(plan->planner.evaluator))
        return FC_TEXT("%s, before the budget ran out.", text);
    struct fc_strategy_row nearest = fc_nearest_own_fleet(plan);
    return nearest.name && nearest.remark
               ? FC_TEXT("%s. The nearest is %s: %s.", text, nearest.name, nearest.remark)
               : FC_TEXT("%s.", text);
}

void fc_weigh_api(struct fc_plan *plan)
{
    const struct fc_plan_limits *limits = fc_limits_of(plan);
    struct rivalry rivalry = {
        plan, best_own_fleet(plan),
        limits->listed_api ? FC_TEXT("The API %s", fc_node_text(limits->listed_api, "name")) : "The API"};
    if (!limits->api && !limits->listed_api)
        return;
    const char *text = rivalry.fleet ? "" : tell_no_fleet(plan);
    double crossing = NAN;
    if (rivalry.fleet) {
        struct fc_strategy_row alone = price_api_alone(plan, rivalry.fleet);
        bool resizes = limits->stress && !has_jobs(plan->planner.whole.scenario);
        text = alone.name ? compare(&rivalry, alone, resizes, &crossing) : "";
        if (!alone.name && limits->listed_api) {
            FC_LEFT_OUT(&plan->planner, "%s, which there was no time to price.", rivalry.api);
            return;
        }
    }
    if (rivalry.fleet && rivalry.fleet != fc_winner_of(plan))
        text = FC_TEXT(
            "The best confirmed fleet of your own%s, with no API, is %s, at about %s a month%s%s.%s%s",
            rivalry.fleet->is_ranked_by_horizon ? " over the horizon" : "", rivalry.fleet->name,
            fc_show_about(plan->arena, rivalry.fleet->fresh.cost), fc_tell_obligation(plan, rivalry.fleet),
            fc_tell_if_oversized(rivalry.fleet), text[0] ? " " : "", text);
    if (limits->listed_api)
        text = FC_TEXT("%s Its speed and rate limits are not known, and it would see your prompts, so it can "
                       "win only if you state it in plan.api.",
                       text);
    if (text[0])
        fc_add_break_even(plan, "api", rivalry.fleet ? rivalry.fleet->name : "", crossing, text);
}

/* How far the price of a rival's instance, or of the API, must fall for the rival to cost what the winner
 * does. Amounts are over the horizon where the finalists are ranked so, and otherwise for a month. */
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"

static bool is_over_horizon(const struct fc_finalist *finalist)
{
    return finalist->is_ranked_by_horizon && finalist->horizon;
}

static double whole_cost(const struct fc_finalist *finalist)
{
    return is_over_horizon(finalist) ? finalist->horizon->cost.mean : finalist->fresh.cost;
}

/* A month's amount, that goes with the traffic. */
static double in_all(const struct fc_plan *plan, const struct fc_finalist *finalist, double monthly)
{
    double months = 0;
    for (int month = 0; is_over_horizon(finalist) && month < finalist->horizon->months; month++)
        months +=
            finalist->horizon->by_month[FC_SERIES_TRAFFIC][month].mean / plan->planner.whole.paths.run_level;
    return is_over_horizon(finalist) ? monthly * months : monthly;
}

static double api_in_place_of_fleet(const struct fc_finalist *finalist)
{
    return is_over_horizon(finalist) ? finalist->horizon->api_cost : 0;
}

static double on_api(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    return in_all(plan, finalist, fc_spent_on(finalist, NULL)) + api_in_place_of_fleet(finalist);
}

/* The part of its cost that a lower price leaves as it is. A savings plan's fee stays too, but it pays for
 * more than that at list prices, and as they fall the hours beyond it become fewer. */
static double held_at_any_price(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const struct fc_plan_limits *limits = fc_limits_of(plan);
    const struct fc_held *held = limits->held.items;
    const struct fc_instance *instance =
        &rival->candidate->scenario->strategies->deployments->pools->hardware.instance;
    double fixed = 0;
    for (size_t i = 0; i < limits->held.count; i++) {
        bool is_used = fc_held_covers(&held[i], instance);
        /* A month's cost has only the fees of what it uses. */
        fc_time paid = is_over_horizon(rival) ? FC_MIN(held[i].left, limits->horizon)
                       : is_used              ? FC_MONTH
                                              : 0;
        double covered = is_used ? held[i].spend / (1 - held[i].discount) : 0;
        fixed += (held[i].spend + held[i].count * held[i].price - covered) * (double)paid / FC_HOUR;
    }
    return fixed;
}

/* It is found as what is left, since the runs' own bills may have other commitments than the finalist signs.
 */
static double on_own_instance(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const struct fc_strategy *strategy = rival->candidate->scenario->strategies;
    struct fc_outcome_list runs = rival->fresh.runs;
    double other = fc_mean_penalty(runs) - fc_spent_on(rival, fc_instance_of(strategy->deployments));
    for (int i = 0; i < runs.count; i++)
        for (int d = 0; d < strategy->deployment_count; d++)
            other += fc_deployment_outcomes(runs.items[i])[d].cost / runs.count;
    return whole_cost(rival) - in_all(plan, rival, other) - api_in_place_of_fleet(rival) -
           held_at_any_price(plan, rival);
}

double fc_undercutting_price(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const char *instance = fc_instance_of(rival->candidate->scenario->strategies->deployments);
    double moving = fc_is_api_alone(rival)
                        ? on_api(plan, rival) - on_api(plan, winner)
                        : on_own_instance(plan, rival) - in_all(plan, winner, fc_spent_on(winner, instance));
    /* An API is ranked as free to rent a fleet later, but that rent would not fall with its price. */
    bool is_free = fc_is_api_alone(rival) && is_over_horizon(rival) && rival->horizon->renting_later.cost > 0;
    double over =
        is_free ? rival->horizon->discounted / winner->horizon->discounted : fc_cost_over(rival, winner);
    return 1 - (1 - 1 / over) * whole_cost(rival) / moving;
}

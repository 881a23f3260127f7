/* When a commitment or a purchase has paid for itself, and at what traffic always-on overtakes scale-to-zero.
 */
#include "sim/plan/analysis/resize.h"
#include "sim/plan/answer/words.h"

enum { BISECTIONS = 3, FUTURES = 10 };

#define LEAST_TRAFFIC (1.0 / 1024)
#define MOST_TRAFFIC 1024.0
#define MOST_EXACT_REQUESTS 1e6 /* in a run with more traffic, unless it is at most twice the scenario's */
#define AS_GOOD_AS_EQUAL 1.01
#define OVERWHELMED 0.5 /* an attainment */

void fc_add_break_even(struct fc_plan *plan, const char *kind, const char *name, double value,
                       const char *text)
{
    /* Each finalist has at most two, and traffic and the API one each. */
    if (!plan->answer->break_evens.items)
        plan->answer->break_evens.items =
            FC_NEW(plan->arena, struct fc_break_even, 2 * (size_t)plan->finalists.count + 2);
    plan->answer->break_evens.items[plan->answer->break_evens.count++] =
        (struct fc_break_even){kind, FC_TEXT("%s", name), text, value};
}

static const char *tell_payback(const struct fc_plan *plan, double months, fc_time term)
{
    fc_time unit = term >= 2 * FC_MONTH ? FC_MONTH : term >= 2 * FC_DAY ? FC_DAY : FC_HOUR;
    const char *name = unit == FC_MONTH ? "month" : unit == FC_DAY ? "day" : "hour";
    double units = (double)term / (double)unit, taken = months * ((double)FC_MONTH / (double)unit);
    return taken <= units ? FC_TEXT("pays back in %s %.0f of %.0f", name, ceil(taken), ceil(units))
                          : FC_TEXT("does not pay back within its %.0f %ss", ceil(units), name);
}

/* Of the logarithm of nodes' prices. */
static double monthly_trend(const struct fc_plan *plan)
{
    return plan->planner.whole.scenario->price_trend / 12;
}

/* It has paid back once renting the same nodes on demand would have cost its whole obligation. What is held,
 * or arrives later, is not in the runs as it is signed. */
static void find_commitment(struct fc_plan *plan, const struct fc_finalist *finalist)
{
    struct fc_outcome_list runs = finalist->fresh.runs;
    struct fc_terms terms = runs.items[0]->terms;
    if (terms.paid == 0 || fc_limits_of(plan)->held.count || fc_limits_of(plan)->quotes.count ||
        finalist->month_in_force || isnan(terms.block_rent))
        return;
    double displaced = 0; /* in a month of its term */
    for (int i = 0; i < runs.count; i++) {
        const struct fc_terms *own = &runs.items[i]->terms;
        displaced +=
            ((own->saving + own->block_rent - own->unbound) / terms.paid + 1) * terms.fee / runs.count;
    }
    double months = displaced > terms.fee ? terms.obligation / displaced : NAN, trend = monthly_trend(plan);
    if (trend != 0)
        months = log1p(trend * months * plan->planner.whole.paths.run_price) / trend;
    months = months <= fc_months(terms.longest) ? months : NAN;
    fc_add_break_even(plan, "commitment", finalist->name, months,
                      FC_TEXT("The commitment of %s in %s %s, against the same nodes on demand.",
                              fc_show_cost(plan->arena, terms.obligation, 0), finalist->name,
                              tell_payback(plan, months, terms.longest)));
}

/* The cheapest finalist of a kind, or else always-on if that is of it; NULL when none is. */
static const struct fc_finalist *first_of_kind(const struct fc_plan *plan,
                                               bool (*is_of_kind)(const struct fc_traits *))
{
    for (int i = 0; i < plan->finalists.count; i++)
        if (!plan->finalists.items[i]->may_be_oversized &&
            is_of_kind(&plan->finalists.items[i]->candidate->traits))
            return plan->finalists.items[i];
    return plan->always_on && is_of_kind(&plan->always_on->candidate->traits) ? plan->always_on : NULL;
}

static bool rents(const struct fc_traits *traits)
{
    return !traits->owns;
}

static bool buys_later(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    for (int i = 0; i < strategy->commitment_count; i++)
        if (fc_is_bought(&strategy->commitments[i]))
            return true;
    return false;
}

/* What it signs is taken to be renewed, at the prices of then. What is held is paid for by a buyer too. */
static double rent_in_month(const struct fc_plan *plan, const struct fc_finalist *rented, int month)
{
    double price = exp(monthly_trend(plan) * (month + 0.5)) / plan->planner.whole.paths.run_price;
    if (!rented->fresh.runs.count)
        return price * fc_finalist_row(plan, rented).monthly_cost;
    int like = buys_later(rented) ? 0 : FC_MIN(month, rented->month_in_force);
    const struct fc_terms *terms = &rented->fresh.runs.items[0]->terms;
    double cost = fc_cost_in_month(rented, like) - fc_held_fees_in(rented, month),
           settled = fc_spent_on(rented, NULL);
    if (like == rented->month_in_force && month < fc_months(terms->longest))
        settled += terms->paid - fc_held_fees(rented);
    return settled + price * (cost - settled);
}

/* It has paid back once the rent that it spares, less its running costs, has come to its price. */
static void find_purchase(struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_finalist *rented = first_of_kind(plan, rents);
    if (!rented || !finalist->candidate->traits.owns)
        return;
    double running = finalist->fresh.cost, left = fc_purchase_price(finalist), months = NAN;
    fc_time life = 0;
    FC_EACH_POOL (at, finalist->candidate->scenario->strategies) {
        const struct fc_ownership *owned = &at.pool->ownership;
        if (at.pool->purchase != FC_OWNED || at.pool->tenant)
            continue;
        life = FC_MAX(life, owned->life);
        running -= (fc_depreciation_rate(owned) + fc_capital_rate(owned)) * FC_MONTH / FC_HOUR;
    }
    for (int month = 0; isnan(months) && month < fc_months(life); month++) {
        double spared = rent_in_month(plan, rented, month) - running;
        months = spared > 0 && spared >= left ? month + left / spared : NAN;
        left -= spared;
    }
    fc_add_break_even(plan, "purchase", finalist->name, months,
                      FC_TEXT("The purchase of %s in %s %s, against %s.",
                              fc_show_cost(plan->arena, fc_purchase_price(finalist), 0), finalist->name,
                              tell_payback(plan, months, life), rented->name));
}

static bool goes_to_zero(const struct fc_traits *traits)
{
    return traits->scales_to_zero && !traits->uses_spot;
}

static bool stays_on(const struct fc_traits *traits)
{
    return traits->is_constant && !traits->uses_spot && !traits->uses_api;
}

struct duel {
    struct fc_plan *plan;
    const struct fc_finalist *to_zero, *always_on;
    bool is_settled;  /* every run that was asked for has been made */
    bool is_outgrown; /* scale-to-zero could not carry the last traffic that was tried */
};

/* Always-on is enlarged where it must be; scale-to-zero is taken as it is, whatever it breaches. */
static bool always_on_wins(struct duel *duel, double factor)
{
    struct fc_plan *plan = duel->plan;
    const struct fc_condition condition = {.stress = {.traffic = factor}};
    double cost = 0;
    for (const struct fc_pick *part = duel->to_zero->parts;
         part < duel->to_zero->parts + duel->to_zero->part_count; part++) {
        struct fc_sizing sizing = fc_new_sizing(&plan->planner, part->ladder, condition);
        sizing.results.futures = plan->answer->is_sampled ? FC_FEWEST_COST_FUTURES : 1;
        duel->is_settled &= fc_play_rungs(
            &plan->planner, &(struct fc_rung_order){&sizing, part->rung, sizing.results.futures}, 1);
        struct fc_strategy_row row = fc_rung_row(plan, &sizing, part->rung, NULL);
        cost += AS_GOOD_AS_EQUAL * row.monthly_cost;
        duel->is_outgrown |= factor > 1 && row.name && row.attainment < OVERWHELMED;
    }
    /* At its `max` it stops costing more, and so would win at any traffic. */
    if (duel->is_outgrown)
        return false;
    if (factor >= 1 && cost < fc_finalist_row(plan, duel->always_on).monthly_cost)
        return false;
    struct fc_resizing resizing = {duel->always_on, condition, .work = factor, .futures = FUTURES};
    duel->is_settled &= fc_resize(plan, &resizing, 1);
    return resizing.resized.name && resizing.resized.monthly_cost <= cost;
}

static const char *tell_traffic(const struct fc_plan *plan, const char *rival, double found, double furthest)
{
    const struct fc_usual_load *load = &plan->planner.whole.load;
    double rate = load->mean * found;
    const char *factor = FC_TEXT(found < 10 ? "%.2g" : "%.0f", found);
    /* A closed loop's rate depends on the fleet. */
    if (!isnan(found) && load->clients > 0)
        return FC_TEXT("Always-on costs no more than %s from about %s times this traffic.", rival, factor);
    if (!isnan(found))
        return FC_TEXT(
            "Always-on costs no more than %s from about %s times this traffic, a mean of %.2g requests %s.",
            rival, factor, rate < 0.1 ? 3600 * rate : rate, rate < 0.1 ? "an hour" : "a second");
    if (furthest < 1)
        return FC_TEXT("Always-on costs no more than %s, even at 1/%.0f of this traffic.", rival,
                       1 / furthest);
    return FC_TEXT(
        "Always-on costs more than %s from this traffic up to %.0f times it, the most that was tried.", rival,
        furthest);
}

static void find_traffic(struct fc_plan *plan)
{
    struct duel duel = {plan, first_of_kind(plan, goes_to_zero), first_of_kind(plan, stays_on), true};
    if (!duel.to_zero || !duel.always_on)
        return;
    double most = MOST_TRAFFIC, found = NAN;
    if (fc_search_fidelity(duel.to_zero->candidate) == FC_EXACT)
        most = fmax(2, fmin(most, MOST_EXACT_REQUESTS / (plan->answer->is_sampled ? FUTURES : 1) /
                                      plan->planner.whole.load.requests));
    bool wins_now = always_on_wins(&duel, 1);
    double step = wins_now ? 0.5 : 2, near = 1, far = step;
    while (far >= LEAST_TRAFFIC && far <= most && duel.is_settled && always_on_wins(&duel, far) == wins_now &&
           !duel.is_outgrown) {
        near = far;
        far *= step;
    }
    double furthest = near;
    for (int i = 0; far >= LEAST_TRAFFIC && far <= most && !duel.is_outgrown && i < BISECTIONS; i++) {
        double middle = sqrt(near * far);
        *(always_on_wins(&duel, middle) == wins_now ? &near : &far) = middle;
        found = sqrt(near * far);
    }
    if (duel.is_settled && !(duel.is_outgrown && furthest == 1))
        fc_add_break_even(plan, "traffic", duel.always_on->name, found,
                          tell_traffic(plan, duel.to_zero->name, found, furthest));
}

void fc_find_break_evens(struct fc_plan *plan)
{
    for (int i = 0; i < plan->finalists.count; i++) {
        find_commitment(plan, plan->finalists.items[i]);
        find_purchase(plan, plan->finalists.items[i]);
    }
    find_traffic(plan);
}

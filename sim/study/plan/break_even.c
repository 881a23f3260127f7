#include "sim/study/plan/joint.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/search.h"

enum { BISECTIONS = 3 };

#define LEAST_TRAFFIC (1.0 / 1024)
#define MOST_TRAFFIC 1024.0
#define MOST_REQUESTS 3e6 /* in a run with more traffic, unless it is at most twice the scenario's */
#define AS_GOOD_AS_EQUAL 1.01

static struct fc_break_even *add_break_even(struct fc_plan *plan, struct fc_break_even found)
{
    plan->break_evens[plan->break_even_count] = found;
    return &plan->break_evens[plan->break_even_count++];
}

/* The cheapest that passes, else the one nearest to passing. */
static struct fc_candidate *best_of_kind(const struct fc_plan *plan,
                                         bool (*is_of_kind)(const struct fc_traits *))
{
    struct fc_candidate *best = NULL;
    double least_cost = INFINITY, least_strain = INFINITY;
    FC_EACH_LADDER (ladder, &plan->planner) {
        FC_EACH_RUNG (rung, ladder) {
            const struct fc_standing *standing = fc_best_known(plan, rung);
            double strain = standing->runs ? fmax(standing->strain, 1) : standing->guessed_strain;
            if (!rung->traits.known || rung->traits.is_bound || !is_of_kind(&rung->traits) || strain == 0 ||
                strain > least_strain || (strain == least_strain && !(standing->cost < least_cost)))
                continue;
            best = rung;
            least_cost = standing->cost;
            least_strain = strain;
        }
    }
    return best;
}

static bool goes_to_zero(const struct fc_traits *traits)
{
    return traits->scales_to_zero && !traits->uses_spot;
}

static bool stays_on(const struct fc_ladder *ladder, const void *context)
{
    (void)context;
    return ladder->traits.is_constant && !ladder->traits.uses_spot;
}

static bool rents(const struct fc_traits *traits)
{
    return !traits->owns;
}

struct duel {
    struct fc_plan *plan;
    struct fc_candidate *to_zero, *always_on;
    bool settled; /* every run that was asked for has been made */
};

/* Always-on is enlarged where it must be; scale-to-zero is taken as it is, whatever it breaches. */
static bool always_on_wins(struct duel *duel, double factor)
{
    struct fc_plan *plan = duel->plan;
    struct fc_condition *condition = FC_NEW(plan->planner.arena, struct fc_condition, 1);
    *condition = (struct fc_condition){"break-even", plan->planner.plain->duration, factor};
    duel->settled &= fc_lab_run(&plan->lab, &(struct fc_order){duel->to_zero, condition, 1, INFINITY}, 1);
    double cost = AS_GOOD_AS_EQUAL * fc_standing_of(duel->to_zero, condition)->cost;
    if (factor >= 1 && cost < fc_plain_cost(&plan->planner, duel->always_on))
        return false;
    struct fc_climb climb = fc_resizing(&plan->planner, duel->always_on, condition, factor, 1);
    duel->settled &= fc_finish_climbs(&plan->lab, &climb, 1);
    const struct fc_candidate *sized = fc_foothold(&climb).best;
    return sized && fc_standing_of(sized, condition)->cost <= cost;
}

static void find_traffic(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    struct fc_candidate *winner = plan->finalists->candidate;
    struct duel duel = {plan, goes_to_zero(&winner->traits) ? winner : best_of_kind(plan, goes_to_zero),
                        .settled = true};
    if (!duel.to_zero)
        return;
    duel.always_on = fc_search(planner, (struct fc_quest){1, stays_on});
    if (!duel.always_on)
        duel.always_on = (struct fc_candidate *)plan->always_on;
    if (!duel.always_on)
        return;
    double requests = fc_standing_mean(fc_standing_of(duel.always_on, planner->plain), FC_VAR_REQUESTS);
    /* These runs may cost about as much as a quarter of those so far. */
    double most = fmax(2, fmin(fmin(MOST_TRAFFIC, MOST_REQUESTS / requests),
                               fmax((double)plan->lab.runs / 16, 3e5 / requests)));
    bool wins_now = always_on_wins(&duel, 1);
    double step = wins_now ? 0.5 : 2, near = 1, far = step;
    for (; far >= LEAST_TRAFFIC && far <= most && duel.settled && always_on_wins(&duel, far) == wins_now;
         far *= step)
        near = far;
    struct fc_break_even found = {FC_AT_TRAFFIC, duel.always_on, duel.to_zero,
                                  NAN,           fmin(near, 1),  fmax(near, 1)};
    for (int i = 0; far >= LEAST_TRAFFIC && far <= most && i < BISECTIONS; i++) {
        double middle = sqrt(near * far);
        *(always_on_wins(&duel, middle) == wins_now ? &near : &far) = middle;
        found.value = sqrt(near * far);
    }
    if (duel.settled)
        add_break_even(plan, found);
}

/* It has paid back once renting the same nodes on demand would have cost its whole obligation. */
static void find_commitment(struct fc_plan *plan, const struct fc_candidate *candidate)
{
    const struct fc_standing *standing = fc_best_known(plan, candidate);
    struct fc_terms terms = standing->trials[0]->terms;
    if (terms.paid == 0 || isnan(terms.block_rent))
        return;
    double displaced = 0; /* in a month of its term */
    for (int i = 0; i < standing->runs; i++) {
        const struct fc_terms *own = &standing->trials[i]->terms;
        displaced +=
            ((own->saving + own->block_rent - own->unbound) / terms.paid + 1) * terms.fee / standing->runs;
    }
    add_break_even(plan, (struct fc_break_even){FC_COMMITMENT_PAYS, candidate, NULL,
                                                displaced > terms.fee ? terms.obligation / displaced : NAN,
                                                .outlay = terms.obligation, .term = terms.longest});
}

/* Pools that share nodes buy them once. */
static bool buys_nodes(const struct fc_pool *pool)
{
    return pool->purchase == FC_OWNED && !pool->tenant;
}

double fc_purchase_price(const struct fc_finalist *finalist)
{
    double price = 0;
    FC_EACH_POOL (at, finalist->scenario->strategies)
        price += buys_nodes(at.pool) ? at.pool->ownership.nodes * at.pool->ownership.price : 0;
    return price;
}

/* It has paid back once the rent that it spares, less its running costs, has come to its price. */
static void find_purchase(struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_candidate *rented = best_of_kind(plan, rents);
    if (!rented || !(fc_best_known(plan, rented)->strain <= 1))
        rented = plan->always_on;
    if (!rented || !finalist->candidate->traits.owns)
        return;
    struct fc_break_even *found =
        add_break_even(plan, (struct fc_break_even){FC_PURCHASE_PAYS, finalist->candidate, rented,
                                                    .outlay = fc_purchase_price(finalist)});
    double spared = fc_best_known(plan, rented)->cost - fc_best_known(plan, finalist->candidate)->cost;
    FC_EACH_POOL (at, finalist->scenario->strategies) {
        const struct fc_ownership *owned = &at.pool->ownership;
        if (!buys_nodes(at.pool))
            continue;
        found->term = FC_MAX(found->term, owned->life);
        spared += (fc_depreciation_rate(owned) + fc_capital_rate(owned)) * FC_MONTH / FC_HOUR;
    }
    found->value = spared > 0 ? found->outlay / spared : NAN;
}

void fc_find_break_evens(struct fc_plan *plan)
{
    plan->break_evens =
        FC_NEW(plan->planner.arena, struct fc_break_even, 2 * (size_t)plan->finalist_count + 1);
    for (int i = 0; i < plan->finalist_count; i++) {
        find_commitment(plan, plan->finalists[i].candidate);
        find_purchase(plan, &plan->finalists[i]);
    }
    find_traffic(plan);
}

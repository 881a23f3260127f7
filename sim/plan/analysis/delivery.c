/* Chooses how a purchase gets through the months before all that it signs has arrived. The solver rents the
 * fleet meanwhile, and knows no budget. So the purchase is solved again in each of these ways, and the
 * cheapest is kept whose every month fits the budget:
 *   - for each lead time, with a stated API taking the traffic until then, and nothing signed that comes
 * sooner;
 *   - with the API taking it back when today's terms end, and so with each offer alone that ends in time;
 *   - if the budget calls for it, with nothing signed that comes late or in stages, with less, or with more
 * of what comes at once. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/purchase/book.h"

struct options {
    struct fc_plan *plan;
    const struct fc_finalist *finalist;
    struct fc_purchase_part best;
    bool best_fits;
    int judged_until; /* the month; or signing nothing would fit by not looking as far ahead */
    struct fc_solution with_offer[FC_MOST_OFFERS];
};

/* NULL where none is confirmed. */
static const struct fc_finalist *api_alone(const struct fc_plan *plan)
{
    for (int i = 0; i < plan->finalists.count; i++)
        if (fc_is_api_alone(plan->finalists.items[i]) && plan->finalists.items[i]->judgement == FC_CONFIRMED)
            return plan->finalists.items[i];
    return NULL;
}

static double cost_in_month(const struct fc_finalist *finalist, const struct fc_purchase_part *parts,
                            const struct fc_commitment_choice *choices, int month)
{
    double cost = finalist->fresh.cost;
    for (int i = 0; i < finalist->part_count; i++) {
        struct fc_buyer buyer = fc_buyer_of(finalist, i);
        const struct fc_plan_input *input = &buyer.service->input;
        const struct fc_commitment_choice *billed = &finalist->commitments[i];
        cost += fc_saving_in_month(input, billed, buyer.runs, fc_month_in_force(billed)) -
                fc_saving_in_month(input, &choices[i], buyer.runs, month);
    }
    if (!parts || month >= parts->problem.months_on_api)
        return cost;
    return fmin(cost, parts->problem.api_cost * finalist->parts->ladder->service->paths.run_level +
                          parts->problem.beside_api + fc_held_fees_in(finalist, month));
}

double fc_cost_in_month(const struct fc_finalist *finalist, int month)
{
    if (finalist->unraised && month < finalist->month_in_force)
        finalist = finalist->unraised;
    return cost_in_month(finalist, finalist->purchases, finalist->commitments, month);
}

double fc_cost_unsigned(struct fc_arena *arena, const struct fc_finalist *finalist)
{
    struct fc_commitment_choice *held =
        FC_NEW(arena, struct fc_commitment_choice, (size_t)finalist->part_count);
    for (int i = 0; i < finalist->part_count; i++)
        held[i].list = finalist->commitments[i].list;
    return cost_in_month(finalist->unraised ? finalist->unraised : finalist, NULL, held, 0);
}

bool fc_starts_on_api(const struct fc_finalist *finalist)
{
    finalist = finalist->unraised ? finalist->unraised : finalist;
    return fc_cost_in_month(finalist, 0) < cost_in_month(finalist, NULL, finalist->commitments, 0);
}

static struct fc_commitment_choice choice_in(const struct options *options,
                                             const struct fc_purchase_part *part)
{
    return fc_signed_today(options->finalist->parts->ladder->offers, part->solution.policy);
}

static bool fits_budget(const struct options *options, const struct fc_purchase_part *part,
                        struct fc_commitment_choice choice)
{
    double room = fc_monthly_budget(options->plan);
    for (int i = 0; i < part->problem.contract_count; i++)
        if (part->problem.contracts[i].offer->use == FC_COVERS_NOTHING)
            room -= fc_contract_fee(part->problem.contracts[i]);
    int in_force = fc_month_in_force(&choice);
    for (int month = 0; month <= FC_MAX(in_force, options->judged_until); month++)
        if (cost_in_month(options->finalist, part, &choice, month) > room)
            return false;
    return true;
}

static void note_offers(struct options *options, const struct fc_purchase_part *part)
{
    for (int i = 0; i < part->problem.offer_count; i++) {
        struct fc_solution *best = &options->with_offer[i];
        if (part->solution.policy.counts[i] > 0 &&
            (best->cost == 0 || part->solution.discounted < best->discounted))
            *best = part->solution;
    }
}

static void keep_if_better(struct options *options, struct fc_purchase_part part)
{
    note_offers(options, &part);
    bool fits = fits_budget(options, &part, choice_in(options, &part));
    if (fits != options->best_fits ? fits : part.solution.discounted < options->best.solution.discounted) {
        options->best = part;
        options->best_fits = fits;
    }
}

/* Of what is signed today, or held and of use; 0 where there is none. */
static int last_end(const struct fc_purchase_part *part)
{
    const struct fc_purchase_problem *problem = &part->problem;
    int end = 0;
    for (int i = 0; i < problem->offer_count; i++)
        if (part->solution.policy.counts[i] > 0)
            end = FC_MAX(end, problem->offers[i].lead_time + problem->offers[i].term);
    for (int i = 0; i < problem->contract_count; i++)
        if (problem->contracts[i].offer->use == FC_COVERS_RENT)
            end = FC_MAX(end, problem->contracts[i].offer->term);
    return end;
}

static void return_to_api(struct options *options, struct fc_purchase_part part)
{
    int end = part.problem.back_on_api = last_end(&part);
    if (part.problem.api_cost == 0 || !end || end >= part.problem.months)
        return;
    part.solution = fc_solve_purchase(options->plan->planner.arena, &part.problem, FC_IN_FULL);
    if (last_end(&part) == end)
        keep_if_better(options, part);
}

static void consider(struct options *options, struct fc_purchase_part part)
{
    part.solution = fc_solve_purchase(options->plan->planner.arena, &part.problem, FC_IN_FULL);
    if (!fc_signs_today(&part))
        return;
    keep_if_better(options, part);
    return_to_api(options, part);
}

/* Fewer commitments may cost less over the horizon, and yet more today. */
static void sign_more(struct options *options, struct fc_purchase_part part, int offer)
{
    struct fc_commitment_choice choice = choice_in(options, &part);
    int most = 0, *count = &choice.nodes[offer];
    for (int i = 0; i < options->finalist->fresh.runs.count; i++)
        most = FC_MAX(most, options->finalist->fresh.runs.items[i]->nodes[FC_NODE_QUANTILES - 1]);
    *count = FC_MAX(*count + 1, (int)part.problem.offers[offer].least);
    while (*count < most && !fits_budget(options, &part, choice))
        *count += 1 + *count / 100;
    if (!fits_budget(options, &part, choice))
        return;
    part.solution =
        fc_signing_today(options->plan->planner.arena, &part.problem, part.solution, offer, *count);
    keep_if_better(options, part);
}

static void wait_on_api(struct options *options, struct fc_purchase_part part)
{
    const struct fc_offer *offers = part.problem.offers;
    for (int i = 0; i < part.problem.offer_count; i++) {
        bool is_new = offers[i].lead_time > 0;
        part.problem.months_on_api = offers[i].lead_time;
        part.problem.put_off = 0;
        for (int other = 0; other < part.problem.offer_count; other++) {
            is_new &= other >= i || offers[other].lead_time != offers[i].lead_time;
            part.problem.put_off |= (unsigned)(offers[other].lead_time < offers[i].lead_time) << other;
        }
        if (!is_new)
            continue;
        consider(options, part);
        /* The solver weighs offers against rent, and so may take a sooner one at the next review. */
        struct fc_purchase_part only_later = part;
        only_later.problem.withdrawn = part.problem.put_off;
        if (part.problem.put_off)
            consider(options, only_later);
    }
}

/* Against rent a longer term looks the better, though the API may be cheaper in the months that it adds. A
 * quote that has rivals is also tried without them, so that its cost can be told. */
static void try_each_offer(struct options *options, struct fc_purchase_part part)
{
    const struct fc_offer *offers = part.problem.offers;
    bool has_api = part.problem.api_cost > 0;
    unsigned quotes = 0;
    for (int i = 0; i < part.problem.offer_count; i++)
        quotes |= (unsigned)!offers[i].is_standing << i;
    for (int i = 0; i < part.problem.offer_count && part.problem.offer_count > 1; i++) {
        part.problem.months_on_api = has_api ? offers[i].lead_time : 0;
        part.problem.withdrawn = ~(1U << i);
        if (has_api && offers[i].lead_time + offers[i].term < part.problem.months)
            consider(options, part);
        part.problem.withdrawn = quotes & ~(1U << i);
        if (!offers[i].is_standing && part.problem.withdrawn && options->with_offer[i].cost == 0)
            consider(options, part);
    }
}

/* The purchase with so many nodes of the quote, and the rest made to suit. */
static struct fc_solution solve_with_quote(struct fc_arena *arena, struct fc_purchase_problem problem,
                                           int quote, double count)
{
    struct fc_contract *contracts = FC_NEW(arena, struct fc_contract, (size_t)problem.contract_count + 1);
    for (int i = 0; i < problem.contract_count; i++)
        contracts[i] = problem.contracts[i];
    contracts[problem.contract_count++] = (struct fc_contract){&problem.offers[quote], 0, count};
    problem.contracts = contracts;
    problem.withdrawn |= 1U << quote;
    struct fc_solution solution = fc_solve_purchase(arena, &problem, FC_IN_FULL);
    solution.policy.counts[quote] = count;
    return solution;
}

/* Each was tried without its rivals, but one that cannot cover the need would be signed beside them. If it
 * then comes out cheaper and fits the budget, it was passed over for saving too little. */
static void price_quotes_not_taken(struct options *options)
{
    const struct fc_purchase_part *best = &options->best;
    for (int i = 0; i < best->problem.offer_count; i++) {
        struct fc_solution *known = &options->with_offer[i];
        if (best->problem.offers[i].is_standing || best->solution.policy.counts[i] > 0 || known->cost == 0)
            continue;
        struct fc_purchase_part with = *best;
        with.solution =
            solve_with_quote(options->plan->planner.arena, best->problem, i, known->policy.counts[i]);
        bool saves = with.solution.discounted < best->solution.discounted &&
                     fits_budget(options, &with, choice_in(options, &with));
        if (with.solution.discounted < known->discounted)
            *known = saves ? (struct fc_solution){0} : with.solution;
    }
}

/* On the central path; 0 where it stays on the API. */
static int first_month_rented(struct fc_arena *arena, const struct fc_purchase_problem *problem)
{
    struct fc_book book = fc_new_book(arena, problem);
    fc_open_path(&book, problem->paths.count);
    for (int month = 1; month < problem->months; month++)
        if (!fc_is_on_api(&book, month))
            return month;
    return 0;
}

/* At today's prices; 0 where that is never so. */
static double least_level_rented(const struct fc_purchase_problem *problem, double today)
{
    for (int step = 0; step < 250; step++) {
        double level = today * pow(1.02, step);
        struct fc_need_point need = fc_need_at(&problem->needs, level);
        if (FC_NEED(need, need.other_cost) + FC_NEED(need, need.market_cost) +
                fc_rent_above(&problem->needs, need, 0) <
            problem->api_cost * level + problem->beside_api)
            return level;
    }
    return 0;
}

/* Each month takes the cheaper of the API and rent. */
static struct fc_purchase_part signing_nothing(struct fc_arena *arena, struct fc_purchase_part part)
{
    part.problem.withdrawn = ~0U;
    part.problem.months_on_api = part.problem.months;
    part.solution = fc_solve_purchase(arena, &part.problem, FC_IN_FULL);
    return part;
}

/* What is held and of use would be the cheaper today, so that would not be the API alone. */
static void weigh_signing_nothing(const struct fc_plan *plan, struct fc_purchase_part *part)
{
    struct fc_arena *arena = plan->planner.arena;
    struct fc_purchase_part nothing = signing_nothing(arena, *part);
    part->unsigned_on_api = last_end(&nothing) ? (struct fc_solution){0} : nothing.solution;
    part->renting_later = (struct fc_renting_later){
        part->unsigned_on_api.cost, NULL, first_month_rented(arena, &nothing.problem),
        least_level_rented(&nothing.problem, plan->planner.whole.paths.run_level)};
}

/* Rent is the cheaper today, but may not be once traffic has fallen. */
static void rent_or_use_api(struct options *options, struct fc_purchase_part part)
{
    part = signing_nothing(options->plan->planner.arena, part);
    if (!last_end(&part) && part.solution.discounted < (1 - 1e-9) * options->best.solution.discounted)
        keep_if_better(options, part);
}

/* A quote's minimum can cost more than the rent of today's fleet. */
static void sign_less(struct options *options, struct fc_purchase_part part)
{
    for (int i = 0; i < part.problem.offer_count; i++) {
        part.problem.put_off = ~(1U << i);
        if (part.problem.offer_count > 1)
            consider(options, part);
    }
    part.problem.put_off = ~0U;
    part.solution = fc_solve_purchase(options->plan->planner.arena, &part.problem, FC_IN_FULL);
    keep_if_better(options, part);
}

/* Its own pools and commitments are the design, and cannot be left idle for an API. */
static bool could_wait(const struct fc_purchase_problem *problem)
{
    for (int i = 0; i < problem->contract_count; i++)
        if (!problem->contracts[i].is_held)
            return false;
    return true;
}

void fc_choose_delivery(struct fc_plan *plan, const struct fc_finalist *finalist,
                        struct fc_purchase_part *part, double rented_cost)
{
    const struct fc_finalist *api = api_alone(plan);
    bool has_api = api && could_wait(&part->problem),
         is_api_cheaper = has_api && api->fresh.cost < rented_cost;
    if (has_api && api != finalist) {
        double tokens = fmin(fc_spent_on(api, NULL), api->fresh.cost);
        part->problem.api_cost = tokens / plan->planner.whole.paths.run_level;
        part->problem.beside_api = api->fresh.cost - tokens;
        /* With an API the paths' prices matter, and a minimum order may be worth less. */
        part->solution = fc_solve_purchase(plan->planner.arena, &part->problem, FC_IN_FULL);
    }
    if (is_api_cheaper && api != finalist)
        weigh_signing_nothing(plan, part);
    struct options options = {plan, finalist, *part};
    struct fc_commitment_choice first = choice_in(&options, part);
    options.judged_until = fc_month_in_force(&first);
    options.best_fits = fits_budget(&options, part, first);
    note_offers(&options, part);
    return_to_api(&options, *part);
    if (part->problem.api_cost > 0)
        (is_api_cheaper ? wait_on_api : rent_or_use_api)(&options, *part);
    try_each_offer(&options, *part);
    struct fc_purchase_part prompt = *part;
    for (int i = 0; i < prompt.problem.offer_count; i++)
        prompt.problem.put_off |=
            (unsigned)(prompt.problem.offers[i].lead_time || prompt.problem.offers[i].ramp_months) << i;
    if (!options.best_fits && prompt.problem.put_off)
        consider(&options, prompt);
    if (!options.best_fits)
        sign_less(&options, *part);
    bool is_over = !options.best_fits;
    if (is_over && prompt.problem.put_off)
        prompt.solution = fc_solve_purchase(plan->planner.arena, &prompt.problem, FC_IN_FULL);
    for (int i = 0; is_over && i < prompt.problem.offer_count; i++)
        if (fc_can_sign(&prompt.problem, 0, i))
            sign_more(&options, prompt, i);
    price_quotes_not_taken(&options);
    *part = options.best;
    memcpy(part->with_offer, options.with_offer, sizeof part->with_offer);
    /* Its policy signs none of those, but waiting and hindsight may. */
    part->problem.withdrawn = 0;
}

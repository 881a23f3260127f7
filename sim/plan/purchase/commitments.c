#include "sim/plan/purchase/commitments.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

enum { ROUGH_PATH_MONTHS = 800, FEWEST_ROUGH_PATHS = 32 };

#define HOURS ((double)FC_MONTH / (double)FC_HOUR)
#define MOST_NODES 1e6

_Static_assert((int)FC_NEED_SHARES == (int)FC_NODE_QUANTILES,
               "a need has a share for each of a run's quantiles");

static struct fc_terms terms_in(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                                const struct fc_run_outcome *run, int month)
{
    const struct fc_offer_list *list = choice->list;
    struct fc_terms terms = {0};
    double committed = 0;
    for (int i = 0; i < fc_contracts_of(choice); i++) {
        struct fc_contract contract = fc_contract_in(choice, i, month);
        committed += contract.count;
        terms.fee += fc_contract_fee(contract);
        terms.obligation += fc_contract_fee(contract) * contract.offer->term;
        terms.longest = FC_MAX(terms.longest, contract.count > 0 ? contract.offer->term * FC_MONTH : 0);
    }
    if (!list || (committed == 0 && terms.fee == 0 && !list->tier_count))
        return terms;
    double rent = fc_price_in_run(input->scenario) * input->pins.multiplier * list->config->instance.price *
                  HOURS / FC_NODE_QUANTILES;
    for (int i = 0; i < FC_NODE_QUANTILES; i++) {
        double tier = list->tier_count ? list->tiers[i * list->tier_count / FC_NODE_QUANTILES] : 1,
               nodes = run->nodes[FC_NODE_QUANTILES - 1 - i];
        terms.unbound += rent * nodes * (1 - tier);
        terms.saving += rent * (nodes - tier * fmax(nodes - committed, 0));
    }
    terms.saving -= terms.fee;
    terms.paid = terms.fee;
    return terms;
}

struct fc_terms fc_terms_in(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                            const struct fc_run_outcome *run)
{
    return terms_in(input, choice, run, fc_month_in_force(choice));
}

double fc_saving_in_month(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                          struct fc_outcome_list runs, int month)
{
    double saving = 0;
    for (int i = 0; i < runs.count; i++)
        saving += terms_in(input, choice, runs.items[i], month).saving / runs.count;
    return saving;
}

double fc_saving_in_their_place(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                                struct fc_outcome_list runs)
{
    double total = 0;
    for (int i = 0; i < runs.count; i++)
        total +=
            (fc_terms_in(input, choice, runs.items[i]).saving - runs.items[i]->terms.saving) / runs.count;
    return total;
}

double fc_expected_saving(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                          struct fc_outcome_list runs)
{
    return runs.count && fc_has_commitments(choice) ? fc_saving_in_their_place(input, choice, runs) : 0;
}

/* A strategy that lists its own; the others have only what the plan gave them. */
static const struct fc_strategy *own_strategy(const struct fc_buyer *buyer)
{
    return buyer->service->input.lists_strategies ? buyer->scenario->strategies : NULL;
}

/* A capacity block, or a term of days, says nothing of the months to come. Such a strategy is taken to go on
 * as it ran, at the market's prices. */
static bool has_brief_terms(const struct fc_buyer *buyer)
{
    const struct fc_strategy *strategy = own_strategy(buyer);
    for (int i = 0; strategy && i < strategy->commitment_count; i++) {
        const struct fc_commitment *each = &strategy->commitments[i];
        if (each->kind == FC_CAPACITY_BLOCK || (each->kind != FC_SUSTAINED_USE && each->term < 4 * FC_WEEK))
            return true;
    }
    return false;
}

bool fc_has_terms(const struct fc_buyer *buyer)
{
    const struct fc_offer_list *offers = buyer->offers;
    bool has = offers->count || offers->held_count || offers->tier_count ||
               (buyer->service->input.lists_strategies && buyer->scenario->strategies->commitment_count &&
                !has_brief_terms(buyer));
    FC_EACH_POOL (at, buyer->scenario->strategies)
        has |= at.pool->purchase == FC_OWNED;
    return has;
}

static void pool_nodes(struct fc_outcome_list runs, double nodes[FC_NEED_SHARES])
{
    size_t each = (size_t)runs.count, count = each * FC_NODE_QUANTILES;
    double *all = fc_alloc(count, sizeof *all);
    for (size_t run = 0; run < each; run++)
        for (size_t i = 0; i < FC_NODE_QUANTILES; i++)
            all[run * FC_NODE_QUANTILES + i] = runs.items[run]->nodes[i];
    gsl_sort(all, 1, count);
    for (size_t share = 0; share < FC_NEED_SHARES; share++) {
        double total = 0;
        for (size_t i = 0; i < each; i++)
            total += all[share * each + i];
        nodes[FC_NEED_SHARES - 1 - share] = total / (double)each;
    }
    free(all);
}

/* Where the pools rent several kinds of node, that of the mean one. */
static double rent_of_node(const struct fc_buyer *buyer)
{
    double least = INFINITY, most = 0, rent = 0, nodes = 0;
    if (buyer->offers->config)
        return buyer->service->input.pins.multiplier * buyer->offers->config->instance.price * HOURS;
    FC_EACH_POOL (at, buyer->scenario->strategies) {
        least = fc_is_coverable(at.pool) ? fmin(least, at.pool->price * HOURS) : least;
        most = fc_is_coverable(at.pool) ? fmax(most, at.pool->price * HOURS) : most;
    }
    for (int i = 0; least < most && i < buyer->runs.count; i++) {
        rent += buyer->runs.items[i]->rent;
        for (int q = 0; q < FC_NODE_QUANTILES; q++)
            nodes += (double)buyer->runs.items[i]->nodes[q] / FC_NODE_QUANTILES;
    }
    return nodes > 0 ? fmin(fmax(rent / nodes, least), most) : most;
}

struct fc_need fc_need_in(const struct fc_buyer *buyer, struct fc_outcome_list runs, double factor)
{
    const struct fc_service_paths *paths = &buyer->service->paths;
    struct fc_need need = {paths->run_level * factor};
    bool is_as_it_ran = has_brief_terms(buyer);
    for (int i = 0; i < runs.count; i++) {
        const struct fc_run_outcome *run = runs.items[i];
        double market =
            is_as_it_ran ? run->rent + run->spot_rent - run->terms.saving : run->rent + run->spot_rent;
        need.market_cost += market / runs.count;
        need.other_cost +=
            (run->cost + (is_as_it_ran ? 0 : run->terms.saving) - market * paths->run_price) / runs.count;
    }
    if (is_as_it_ran)
        return need;
    pool_nodes(runs, need.nodes);
    need.market_cost -= rent_of_node(buyer) * fc_mean_nodes(&need);
    return need;
}

struct fc_need_terms fc_need_terms_of(const struct fc_buyer *buyer)
{
    const struct fc_strategy *strategy = buyer->scenario->strategies;
    struct fc_need_terms terms = {rent_of_node(buyer), 0, buyer->offers->tiers, buyer->offers->tier_count};
    for (const struct fc_deployment *each = strategy->deployments;
         each < strategy->deployments + strategy->deployment_count; each++)
        if (fc_is_coverable(each->pools) && !each->pools->tenant)
            terms.fewest_nodes += each->pools->nodes_per_replica;
    for (int i = 0; own_strategy(buyer) && i < strategy->commitment_count; i++) {
        if (strategy->commitments[i].kind == FC_SUSTAINED_USE) {
            terms.tiers = strategy->commitments[i].tiers;
            terms.tier_count = strategy->commitments[i].tier_count;
        }
    }
    return terms;
}

struct contracts {
    struct fc_arena *arena;
    struct fc_contract *items;
    size_t count, capacity;
};

static void add_contract(struct contracts *list, struct fc_contract contract)
{
    list->items = fc_reserve(list->items, &list->capacity, list->count + 1, sizeof contract);
    list->items[list->count++] = contract;
}

/* It is counted in nodes of `rent` each, by the rent that it can spare. */
static void add_stated(struct contracts *list, const struct fc_strategy *strategy,
                       const struct fc_commitment *stated, double rent, int horizon)
{
    struct fc_pool_cursor first = {0};
    FC_EACH_POOL (at, strategy)
        first = !first.pool && stated->covers[at.index] && at.pool->price > 0 ? at : first;
    bool is_plan = stated->kind == FC_SAVINGS_PLAN;
    if (!first.pool || (is_plan ? stated->spend : stated->count) == 0)
        return;
    double count =
        HOURS / rent *
        (is_plan ? stated->spend / (1 - stated->discounts[first.index]) : stated->count * first.pool->price);
    struct fc_offer *offer = FC_NEW(list->arena, struct fc_offer, 1);
    const char *kind = fc_commitment_kinds[stated->kind];
    *offer = (struct fc_offer){stated->name ? stated->name : kind, kind, first.pool->hardware.instance.name,
                               fc_whole_months(stated->term)};
    offer->upfront = offer->written_off = stated->upfront * (is_plan ? 1 : stated->count) / count;
    offer->fee =
        fmax(fc_commitment_rate(stated) * HOURS / count - offer->upfront / fc_months(stated->term), 0);
    for (int month = fc_whole_months(stated->start); month < horizon;
         month = stated->renew ? month + offer->term : horizon)
        add_contract(list, (struct fc_contract){offer, month, count});
}

static void add_own_pools(struct contracts *list, const struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        if (at.pool->purchase != FC_OWNED || at.pool->tenant)
            continue;
        struct fc_offer *offer = FC_NEW(list->arena, struct fc_offer, 1);
        *offer = fc_ownership_offer(at.pool);
        offer->use = FC_IS_OWN_POOL;
        offer->running = offer->staff = 0;
        add_contract(list, (struct fc_contract){offer, 0, at.pool->ownership.nodes});
    }
}

/* The bill matches commitments by the hour and by instance, and so knows their saving better. */
static void match_the_bill(const struct fc_buyer *buyer, struct fc_purchase_problem *problem, double rent)
{
    struct fc_need_point today = fc_need_at(&problem->needs, buyer->service->paths.run_level);
    const struct fc_terms *first = &buyer->runs.items[0]->terms;
    double committed = 0, error = 0;
    if (first->fee == 0 || first->paid < (1 - 1e-9) * first->fee || buyer->service->paths.run_price != 1)
        return;
    for (const struct fc_contract *each = problem->contracts;
         each < problem->contracts + problem->contract_count; each++)
        committed += !each->month && each->offer->use == FC_COVERS_RENT ? each->count : 0;
    for (int i = 0; i < buyer->runs.count; i++)
        error -= (buyer->runs.items[i]->terms.saving + first->fee) / buyer->runs.count;
    error += rent * FC_NEED(today, mean) - fc_rent_above(&problem->needs, today, committed);
    problem->bill_correction = error;
}

struct fc_purchase_problem fc_problem_of(struct fc_arena *arena, const struct fc_buyer *buyer,
                                         const struct fc_need *needs, int count)
{
    const struct fc_plan_limits *limits = &buyer->service->input.limits;
    const struct fc_strategy *stated = has_brief_terms(buyer) ? NULL : own_strategy(buyer);
    struct fc_need_terms terms = fc_need_terms_of(buyer);
    struct contracts list = {arena};
    for (int i = 0; i < buyer->offers->held_count; i++)
        add_contract(&list, buyer->offers->held[i]);
    for (int i = 0; stated && i < stated->commitment_count; i++)
        if (stated->commitments[i].kind != FC_SUSTAINED_USE)
            add_stated(&list, stated, &stated->commitments[i], terms.rent, fc_horizon_months(limits));
    add_own_pools(&list, buyer->scenario->strategies);
    struct fc_purchase_problem problem = {fc_horizon_months(limits),
                                          fc_review_months(limits),
                                          limits->ends_at_horizon,
                                          log1p(limits->discount_rate) / 12,
                                          {limits->max_obligation, limits->max_upfront, limits->max_p90},
                                          buyer->service->paths.paths,
                                          fc_need_table_of(arena, needs, count, terms),
                                          buyer->offers->offers,
                                          buyer->offers->count,
                                          list.count ? fc_arena_adopt(arena, list.items) : NULL,
                                          (int)list.count,
                                          .never_shrinks = buyer->owns_fixed_fleet};
    if (stated)
        match_the_bill(buyer, &problem, terms.rent);
    return problem;
}

struct fc_commitment_choice fc_signed_today(const struct fc_offer_list *offers, struct fc_policy policy)
{
    struct fc_commitment_choice choice = {offers};
    for (int i = 0; i < offers->count; i++)
        choice.nodes[i] = (int)fmin(policy.counts[i], MOST_NODES);
    return choice;
}

/* The policy's cost is set against that of the same bill if all of it followed the market, so that designs
 * with and without commitments stay comparable at today's traffic. */
struct fc_rough_purchase fc_rough_purchase(const struct fc_buyer *buyer)
{
    struct fc_rough_purchase rough = {{buyer->offers}};
    if (!fc_has_terms(buyer))
        return rough;
    struct fc_arena arena = {0};
    struct fc_need need = fc_need_in(buyer, buyer->runs, 1);
    struct fc_purchase_problem problem = fc_problem_of(&arena, buyer, &need, 1);
    problem.limits.p90 = INFINITY;
    problem.paths.count =
        FC_MIN(problem.paths.count, FC_MAX(ROUGH_PATH_MONTHS / problem.months / 4 * 4, FEWEST_ROUGH_PATHS));
    struct fc_solution solution = fc_solve_purchase(&arena, &problem, FC_ROUGHLY);

    struct fc_need_terms terms = fc_need_terms_of(buyer);
    terms.tier_count = 0;
    need.market_cost += need.other_cost;
    need.other_cost = 0;
    struct fc_purchase_problem unbound = fc_without_terms(problem);
    unbound.needs = fc_need_table_of(&arena, &need, 1, terms);
    double rented = fc_solve_purchase(&arena, &unbound, FC_ROUGHLY).discounted;
    for (int i = 0; i < buyer->runs.count && rented > 0; i++) {
        const struct fc_run_outcome *run = buyer->runs.items[i];
        rough.saving +=
            (run->cost - (run->cost + run->terms.saving) * solution.discounted / rented) / buyer->runs.count;
    }
    rough.today = fc_signed_today(buyer->offers, solution.policy);
    rough.saving_today = fc_expected_saving(&buyer->service->input, &rough.today, buyer->runs);
    fc_arena_free(&arena);
    return rough;
}

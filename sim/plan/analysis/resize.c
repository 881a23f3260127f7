/* A few futures may be easy or hard ones, so the finalist is played in them too.
 *
 * Steps, for each of its parts:
 *   1. Count the futures that it misses as planned. A resized fleet may miss as many.
 *   2. Size it on those terms twice: with the condition, and without. Where its design no longer suits, try
 *      *substitutes* on the same replicas.
 *   3. If the second calls for less than the finalist has, add that *margin* to the first.
 *   4. Bill that size, and correct its cost by how the finalist's fresh cost differs from its cost here. */
#include "sim/plan/analysis/resize.h"

#include "sim/flow/demand.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/substitutes.h"

enum { MOST_DESIGNS = 2 + FC_MOST_SUBSTITUTES, RUNS_OF_COPIES = 16, RUNGS_PER_DOUBLING = 2 };

struct pair {
    const struct fc_resizing *resizing;
    struct fc_pick planned;
    double work; /* the resizing's guess, with the growth of this part's workloads */
    struct fc_sizing changed, plain, as_planned;
    struct fc_sizing *designs[MOST_DESIGNS], *of_plain; /* `changed`, and any substitutes for it */
    size_t design_count;
    struct fc_objective objectives[2];
    int rung;          /* of `changed`, with the margin; -1 when no size holds */
    bool is_replaced;  /* `changed` has become one of the substitutes */
    bool is_unchanged; /* no size held at less traffic, and it is billed as planned */
};

/* A ladder reaches only so far beyond the traffic that it was laid out for. NULL where it will do. */
static struct fc_pick laid_out_anew(struct fc_planner *planner, struct fc_pick planned, double work)
{
    const struct fc_design *design = fc_design_of(planned.ladder);
    struct fc_pick pick = {
        work > 2 && design ? fc_ladder_aside(planner, planned.ladder->service, *design, work) : NULL};
    if (!pick.ladder)
        return pick;
    const double *sizes = pick.ladder->sizes;
    pick.ladder->plain.results.allowance = planned.ladder->plain.results.allowance;
    pick.rung = sizes ? 0 : planned.rung;
    while (sizes && pick.rung + 1 < pick.ladder->count &&
           sizes[pick.rung] < work * planned.ladder->sizes[planned.rung])
        pick.rung++;
    return pick;
}

/* A lone replica that overflows passes no request to another that lacks its prefix, and so can hold where two
 * do not. A search from above would stop short of it. */
static bool starts_alone(struct fc_pick planned, const struct fc_design *design)
{
    return design && design->overflow_at > 0 && design->policy == FC_PLAN_FIXED && !planned.rung &&
           planned.ladder->service->load.prompts_return;
}

static struct fc_sizing sizing_for(struct fc_planner *planner, const struct fc_resizing *resizing, int part,
                                   struct fc_condition condition, double work)
{
    struct fc_pick planned = resizing->finalist->parts[part];
    /* An autoscaler follows the traffic, but its floor has to be moved. */
    bool moves_floor = work > 0 && work != 1 && (condition.stress.traffic > 0 || condition.stress.ahead);
    struct fc_pick anew = laid_out_anew(
        planner, planned, moves_floor && (resizing->parts || condition.stress.ahead) ? work : 1);
    struct fc_ladder *moved = anew.ladder   ? anew.ladder
                              : moves_floor ? fc_with_scaled_floor(planner, planned.ladder, work)
                                            : NULL;
    if (resizing->keeps_purchases)
        condition.commitment = &resizing->finalist->commitments[part];
    struct fc_sizing sizing = fc_new_sizing(planner, moved ? moved : planned.ladder, condition);
    sizing.results.start = anew.ladder ? anew.rung : fc_rung_for(planned, work > 0 ? work : 1);
    if (starts_alone(planned, fc_design_of(planned.ladder)))
        sizing.results.start = 0;
    sizing.results.futures = fc_stage_futures(planned.ladder, FC_SHORTLIST);
    if (planned.ladder->service->holds_in > 0)
        sizing.results.futures = FC_MIN(sizing.results.futures, resizing->futures);
    /* Whether the spikes of a log's copies meet is up to each run's draw. */
    else if (planned.ladder->service->load.is_replayed && resizing->condition.stress.traffic > 1)
        sizing.results.futures = FC_MAX(sizing.results.futures, RUNS_OF_COPIES);
    /* Slower steps never take less, though a leaner rung may seem to hold once its own, wider doubt is gone.
     */
    if (condition.stress.step_factor > 1 ||
        (resizing->keeps_purchases && planned.ladder->traits->owns && !anew.ladder))
        sizing.results.lowest = planned.rung;
    return sizing;
}

/* In tokens. */
static double growth_of(struct fc_planner *planner, const struct fc_service *service, fc_time ahead)
{
    double now = 0, then = 0;
    for (int i = 0; ahead && i < service->scenario->workload_count; i++) {
        const struct fc_workload *workload = &service->scenario->workloads[i];
        if (workload->kind != FC_INTERACTIVE)
            continue;
        const struct fc_demand_summary *summary =
            fc_demand_summary(planner->evaluator->library, service->scenario, i);
        double tokens = fmax(summary->rate, 1e-12) * (summary->input + summary->output);
        now += tokens;
        then += tokens * exp(workload->traffic.pattern.growth * fc_seconds(ahead));
    }
    return now > 0 ? then / now : 1;
}

static void set_up(struct fc_planner *planner, const struct fc_resizing *resizing, int part,
                   struct pair *pair)
{
    struct fc_pick planned = resizing->finalist->parts[part];
    struct fc_condition condition = resizing->condition;
    if (condition.stress.traffic > 0 || condition.stress.ahead)
        condition.stress.profile_error = fc_profile_error(planned.ladder->rungs[planned.rung]);
    if (resizing->futures_of)
        condition.futures = resizing->futures_of(planner->arena, planned.ladder->service);
    double work = (resizing->work > 0 ? resizing->work : 1) *
                  growth_of(planner, planned.ladder->service, condition.stress.ahead);
    *pair = (struct pair){resizing,
                          planned,
                          work,
                          sizing_for(planner, resizing, part, condition, work),
                          sizing_for(planner, resizing, part, (struct fc_condition){0}, 1),
                          sizing_for(planner, resizing, part, condition, 1),
                          {&pair->changed},
                          &pair->plain,
                          1};
    pair->objectives[0] = pair->objectives[1] =
        fc_objective_of(planned.ladder->service, FC_FEWEST_COST_FUTURES);
    pair->objectives[0].allowance = resizing->allowance > 0 ? resizing->allowance : 1;
    /* The flow model's error in a few breaches says nothing of its error in an overload. Where futures are
     * drawn, that is measured once the size is found. */
    if (resizing->allowance > 1)
        pair->changed.results.allowance =
            planned.ladder->service->holds_in > 0 && resizing->finalist->part_count == 1
                ? 1
                : fmin(pair->changed.results.allowance, 1);
    /* A mean differs little from one sample to the next, and the finalist's margin is the price of
     * confidence. */
    if (planned.ladder->service->holds_in == 0)
        pair->plain.results.lowest = planned.rung;
    if (resizing->must_grow)
        pair->changed.results.start = pair->changed.results.lowest =
            FC_MIN(planned.rung + 1, planned.ladder->count - 1);
}

static void add_substitute(struct fc_planner *planner, struct pair *pair, struct fc_design design)
{
    const struct fc_ladder *planned = pair->planned.ladder;
    struct fc_ladder *ladder = fc_ladder_aside(planner, planned->service, design, fmax(pair->work, 1));
    if (!ladder)
        return;
    ladder->plain.results.allowance = planned->plain.results.allowance;
    struct fc_sizing *sizing = FC_NEW(planner->arena, struct fc_sizing, 1);
    *sizing = fc_new_sizing(planner, ladder, pair->changed.condition);
    sizing->results.futures = pair->changed.results.futures;
    sizing->results.allowance = pair->changed.results.allowance;
    if (starts_alone(pair->planned, &design))
        sizing->results.start = 0;
    pair->designs[pair->design_count++] = sizing;
}

/* A fixed fleet that must grow is free to scale as the best finalist on the same replicas does. */
static const struct fc_design *design_to_borrow(const struct fc_plan *plan, const struct pair *pair)
{
    const struct fc_design *own = fc_design_of(pair->planned.ladder);
    if (!own || own->policy != FC_PLAN_FIXED || own->overflow_at > 0 ||
        pair->resizing->finalist->part_count > 1)
        return NULL;
    for (int i = 0; i < plan->finalists.count; i++) {
        const struct fc_design *other = fc_design_of(plan->finalists.items[i]->parts->ladder);
        if (other && other->replica == own->replica && other->buying == own->buying &&
            other->policy != FC_PLAN_FIXED && other->overflow_at == 0)
            return other;
    }
    return NULL;
}

static bool add_substitutes(struct fc_plan *plan, struct pair *pair)
{
    struct fc_planner *planner = &plan->planner;
    struct fc_design designs[FC_MOST_SUBSTITUTES];
    bool may_change = pair->resizing->keeps_purchases || pair->objectives->allowance != 1;
    int rung = fc_best_rung(&pair->changed.results, pair->objectives),
        count = may_change
                    ? fc_list_substitutes(pair->planned, rung,
                                          (struct fc_new_demands){pair->work, pair->objectives->allowance},
                                          designs)
                    : 0;
    for (int i = 0; i < count; i++)
        add_substitute(planner, pair, designs[i]);
    const struct fc_design *borrowed = design_to_borrow(plan, pair);
    if (borrowed && pair->resizing->keeps_purchases && rung > pair->planned.rung)
        add_substitute(planner, pair, *borrowed);
    return pair->design_count > 1;
}

static void keep_cheapest_design(struct pair *pair)
{
    struct fc_ladder_results *results[MOST_DESIGNS];
    for (size_t i = 0; i < pair->design_count; i++)
        results[i] = &pair->designs[i]->results;
    size_t best = fc_best_ladder(&(struct fc_search){results, pair->design_count, pair->objectives[0]});
    pair->is_replaced = best > 0 && best < pair->design_count;
    if (pair->is_replaced)
        pair->changed = *pair->designs[best];
}

/* Step 1. Of n futures, a fleet that meets all but k holds in about (n - k) / (n + 1) of any others. */
static void match_misses(struct pair *pair)
{
    const struct fc_ladder_results *results = &pair->plain.results;
    const struct fc_cell *cells = results->rungs[pair->planned.rung].cells;
    int futures = results->futures, missed = 0;
    if (pair->objectives->holds_in == 0 || !cells)
        return;
    for (int f = 0; f < futures; f++)
        missed += cells[f].ratio > results->allowance;
    missed = FC_MAX(missed, (int)((1 - pair->objectives->holds_in) * (futures + 1) + 1e-9) - 1);
    pair->objectives[0].holds_in = pair->objectives[1].holds_in = 1 - fmin(missed, futures / 2.0) / futures;
}

/* Whether the resized design's rungs are the planned one's targets, as where only its floor differs. */
static bool has_same_targets(const struct pair *pair)
{
    const struct fc_design *planned = fc_design_of(pair->planned.ladder),
                           *changed = fc_design_of(pair->changed.ladder);
    return planned && changed && planned->policy == FC_PLAN_AUTOSCALED &&
           changed->policy == FC_PLAN_AUTOSCALED && planned->overflow_at == changed->overflow_at;
}

/* A larger fleet shares its chance, and so can take a somewhat leaner target. A far leaner one holds in a few
 * futures only by luck. */
static int leanest_rung(const struct pair *pair)
{
    return has_same_targets(pair) && pair->work > 1 && pair->planned.ladder->service->holds_in > 0
               ? FC_MIN(pair->planned.rung - (int)lround(RUNGS_PER_DOUBLING * log2(pair->work)),
                        pair->changed.ladder->count - 1)
               : 0;
}

static double target_at(struct fc_planner *planner, struct fc_ladder *ladder, int rung)
{
    return fc_candidate_at(planner, (struct fc_pick){ladder, rung})->choice.deployments->scaling.target;
}

/* Quicker steps allow a somewhat larger batch. A target far beyond it never grows the fleet, and the flow
 * model sees too little of the cached contexts that an overloaded replica then loses. */
static int within_larger_batch(struct fc_planner *planner, const struct pair *pair, int rung)
{
    double factor = pair->resizing->condition.stress.step_factor;
    if (rung < 0 || factor == 0 || factor >= 1 || !has_same_targets(pair) ||
        !pair->planned.ladder->service->load.prompts_return)
        return rung;
    double most = target_at(planner, pair->planned.ladder, pair->planned.rung) / (factor * factor);
    while (rung + 1 < pair->changed.ladder->count && target_at(planner, pair->changed.ladder, rung) > most)
        rung++;
    return rung;
}

/* Step 3. At other traffic, a fixed fleet's last node is taken to be no margin, but rounding. */
static int with_margin(const struct pair *pair, int rung, int plain)
{
    const struct fc_resizing *resizing = pair->resizing;
    const struct fc_ladder *ladder = pair->planned.ladder;
    const struct fc_stress *stress = &resizing->condition.stress;
    if ((pair->is_replaced && !has_same_targets(pair)) || plain >= pair->planned.rung)
        return rung;
    if (!ladder->sizes)
        return FC_MIN(rung + pair->planned.rung - plain, pair->changed.ladder->count - 1);
    double size = ladder->sizes[pair->planned.rung], margined = size;
    if (ladder->traits->is_constant && (stress->traffic > 0 || stress->ahead))
        margined = ladder->sizes[pair->planned.rung - 1];
    double wanted = pair->changed.ladder->sizes[rung] * margined / ladder->sizes[plain];
    /* Chance in a load falls as its square root, and the rest faster. */
    if (stress->traffic > 0 && stress->traffic < 1)
        wanted = fmin(wanted, fmax(pair->changed.ladder->sizes[rung], size * sqrt(stress->traffic)));
    /* More traffic never takes less than the size that was confirmed. */
    return fc_rung_for((struct fc_pick){pair->changed.ladder, rung},
                       fmax(wanted, pair->work > 1 ? size : 0) / pair->changed.ladder->sizes[rung]);
}

static int choose_rung(const struct pair *pair)
{
    const struct fc_resizing *resizing = pair->resizing;
    int rung = fc_best_rung(&pair->changed.results, pair->objectives),
        plain = fc_best_rung(&pair->plain.results, pair->objectives + 1);
    if (rung < 0 || (resizing->must_grow && !pair->is_replaced && rung <= pair->planned.rung))
        return -1;
    bool keeps_margin = plain >= 0 && pair->planned.ladder->service->holds_in > 0 && !resizing->must_grow;
    rung = keeps_margin ? with_margin(pair, rung, plain) : rung;
    return FC_MAX(rung, leanest_rung(pair));
}

struct costs {
    double plain_penalty;
    double resized_rent, plain_rent;           /* with nothing signed */
    double resized, planned, plain;            /* the last is as planned, without the condition */
    double resized_as_signed, plain_as_signed; /* with just what the finalist signs today */
    bool is_certain;                           /* the resized fleet costs the same in any future */
};

static double rent_of(const struct fc_sizing *sizing, int rung, const struct fc_objective *objective)
{
    return fc_rung_cost(&sizing->results, rung, objective) + sizing->results.rungs[rung].saving;
}

static double cost_as_signed(const struct fc_sizing *sizing, int rung, const struct fc_objective *objective,
                             const struct fc_commitment_choice *choice)
{
    return rent_of(sizing, rung, objective) -
           fc_expected_saving(&sizing->ladder->service->input, choice,
                              fc_leading_runs(sizing, rung, FC_FEWEST_COST_FUTURES));
}

static void read_part(struct fc_plan *plan, struct fc_resizing *resizing, const struct pair *pair, int part,
                      struct costs *costs)
{
    const struct fc_commitment_choice *choice = &resizing->finalist->commitments[part];
    bool is_first = !part;
    int rung = pair->rung, plain = pair->planned.rung;
    struct fc_strategy_row row = {0};
    if (rung >= 0 && !isnan(fc_rung_cost(&pair->changed.results, rung, pair->objectives))) {
        row = fc_rung_row(plan, &pair->changed, rung, NULL);
        if (pair->is_unchanged)
            row.name = fc_arena_printf(
                plan->arena, "%s, as it is, though it held less often in the few futures tried", row.name);
        const struct fc_traits *traits = pair->changed.ladder->traits;
        costs->is_certain = resizing->finalist->part_count == 1 && pair->is_replaced && traits->is_constant &&
                            !traits->has_excess && !traits->uses_spot;
        costs->resized += fc_cost_today(&pair->changed, rung, pair->objectives);
        costs->resized_rent += rent_of(&pair->changed, rung, pair->objectives);
        costs->resized_as_signed += cost_as_signed(&pair->changed, rung, pair->objectives, choice);
    }
    if (is_first)
        resizing->pick = (struct fc_pick){pair->changed.ladder, rung};
    if (row.name && resizing->parts)
        resizing->parts[part] =
            (struct fc_resized_part){fc_leading_runs(&pair->changed, rung, FC_FEWEST_COST_FUTURES),
                                     fc_leading_runs(&pair->plain, plain, FC_FEWEST_COST_FUTURES), !rung};
    costs->plain_penalty += fc_mean_penalty(fc_leading_runs(&pair->plain, plain, FC_FEWEST_COST_FUTURES));
    costs->plain_rent += rent_of(&pair->plain, plain, pair->objectives + 1);
    costs->plain_as_signed += cost_as_signed(&pair->plain, plain, pair->objectives + 1, choice);
    costs->plain += fc_cost_today(&pair->plain, plain, pair->objectives + 1);
    resizing->resized = is_first ? row : fc_join_rows(plan->arena, resizing->resized, row);
    if (!resizing->plays_as_planned)
        return;
    struct fc_estimate changed = {.ratio = INFINITY}, usual = {0};
    row = fc_rung_row(plan, &pair->as_planned, pair->planned.rung, &changed);
    fc_rung_row(plan, &pair->plain, pair->planned.rung, &usual);
    double holds_in = pair->planned.ladder->service->holds_in;
    resizing->holds_as_planned =
        (is_first || resizing->holds_as_planned) &&
        (holds_in > 0 ? changed.holds >= fmin(holds_in, usual.holds) - 1e-9 && changed.holds > 0
                      : changed.ratio <= 1);
    resizing->planned = is_first ? row : fc_join_rows(plan->arena, resizing->planned, row);
    costs->planned += fc_cost_today(&pair->as_planned, plain, pair->objectives);
}

/* Commitments are taken to change with the fleet, unless keeping today's is cheaper, as where they have nodes
 * to spare. */
static double resized_cost(const struct fc_plan *plan, const struct fc_resizing *resizing, struct costs costs)
{
    const struct fc_finalist *finalist = resizing->finalist;
    if (resizing->plays_as_planned)
        return costs.is_certain ? costs.resized
                                : fc_cost_as_confirmed(plan, finalist, costs.resized, costs.plain, true);
    /* If the search would sign more than the finalist does, that is no saving of the resizing's. */
    double less_signed = costs.plain > 0 ? fmax(costs.plain_as_signed / costs.plain, 1) : 1;
    double cost =
        fc_cost_as_confirmed(plan, finalist, less_signed * costs.resized, costs.plain_as_signed, false);
    bool signs = false, has_commitments = false;
    for (int part = 0; part < finalist->part_count; part++) {
        has_commitments |= fc_has_commitments(&finalist->commitments[part]);
        for (int offer = 0; offer < FC_MOST_OFFERS; offer++)
            signs |= finalist->commitments[part].nodes[offer] > 0;
    }
    if (resizing->keeps_purchases || !has_commitments)
        return cost;
    double as_signed =
        fc_cost_as_confirmed(plan, finalist, costs.resized_as_signed, costs.plain_as_signed, true);
    return signs ? fmin(cost, as_signed) : as_signed;
}

/* All that the exact engine's correction adds to a fixed fleet's cost is penalties. */
static double penalty_in_cost(const struct fc_finalist *finalist)
{
    struct fc_outcome_list runs = finalist->fresh.runs;
    double penalty = fc_mean_penalty(runs), correction = finalist->fresh.cost;
    for (int i = 0; i < runs.count; i++)
        correction -= runs.items[i]->cost / runs.count;
    return penalty > 0 && finalist->candidate->traits.is_constant ? penalty + correction : penalty;
}

struct batch {
    struct fc_plan *plan;
    struct pair *pairs;
    size_t count;
    struct fc_rung_order *orders; /* room for two of each pair's, as in the next */
    struct fc_search_job *jobs;
};

static bool play_as_planned(const struct batch *batch)
{
    size_t ordered = 0;
    for (struct pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++) {
        int futures = pair->plain.results.futures;
        batch->orders[ordered++] = (struct fc_rung_order){&pair->plain, pair->planned.rung, futures};
        if (pair->resizing->plays_as_planned)
            batch->orders[ordered++] = (struct fc_rung_order){&pair->as_planned, pair->planned.rung, futures};
    }
    return fc_play_rungs(&batch->plan->planner, batch->orders, ordered);
}

static bool find_sizes(const struct batch *batch)
{
    size_t count = 0;
    for (struct pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++) {
        match_misses(pair);
        batch->jobs[count++] = (struct fc_search_job){pair->designs, 1, pair->objectives[0]};
        batch->jobs[count++] = (struct fc_search_job){&pair->of_plain, 1, pair->objectives[1]};
    }
    if (!fc_run_searches(&batch->plan->planner, batch->jobs, count, false))
        return false;
    count = 0;
    for (struct pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++)
        if (add_substitutes(batch->plan, pair))
            batch->jobs[count++] =
                (struct fc_search_job){pair->designs, pair->design_count, pair->objectives[0]};
    if (!fc_run_searches(&batch->plan->planner, batch->jobs, count, false))
        return false;
    for (struct pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++)
        keep_cheapest_design(pair);
    return true;
}

static bool bill_sizes(const struct batch *batch)
{
    size_t ordered = 0;
    for (struct pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++) {
        pair->rung = within_larger_batch(&batch->plan->planner, pair, choose_rung(pair));
        /* A cost in proportion would flatter a fleet that is mostly idle. */
        pair->is_unchanged = pair->rung < 0 && pair->resizing->parts && pair->work < 1 &&
                             pair->changed.ladder == pair->planned.ladder;
        pair->rung = pair->is_unchanged ? pair->planned.rung : pair->rung;
        if (pair->rung >= 0)
            batch->orders[ordered++] = (struct fc_rung_order){
                &pair->changed, pair->rung, FC_MIN(pair->changed.results.futures, FC_FEWEST_COST_FUTURES)};
    }
    return fc_play_rungs(&batch->plan->planner, batch->orders, ordered);
}

bool fc_resize(struct fc_plan *plan, struct fc_resizing *resizings, size_t count)
{
    struct fc_arena *arena = plan->planner.arena;
    size_t most = count * (size_t)plan->planner.part_count + 1;
    struct batch batch = {plan, FC_NEW(arena, struct pair, most), 0,
                          FC_NEW(arena, struct fc_rung_order, 2 * most),
                          FC_NEW(arena, struct fc_search_job, 2 * most)};
    for (struct fc_resizing *each = resizings; each < resizings + count; each++) {
        /* A fleet that may sign for less is not held to a floor of what was signed. */
        if (each->finalist->unraised && !each->keeps_purchases &&
            !(each->allowance > 0 && each->allowance < 1))
            each->finalist = each->finalist->unraised;
        for (int part = 0; part < each->finalist->part_count; part++)
            set_up(&plan->planner, each, part, &batch.pairs[batch.count++]);
    }
    if (!play_as_planned(&batch) || !find_sizes(&batch) || !bill_sizes(&batch))
        return false;
    const struct pair *pair = batch.pairs;
    for (struct fc_resizing *each = resizings; each < resizings + count; each++) {
        struct costs costs = {0};
        for (int part = 0; part < each->finalist->part_count; part++)
            read_part(plan, each, pair++, part, &costs);
        each->resized.monthly_cost = each->resized.name ? resized_cost(plan, each, costs) : INFINITY;
        each->rent_factor = each->resized.name ? costs.resized_rent / costs.plain_rent : INFINITY;
        each->planned.monthly_cost =
            fc_cost_as_confirmed(plan, each->finalist, costs.planned, costs.plain, true);
        /* The rare penalties that so few futures lack do not come with a lighter load. */
        double rare = penalty_in_cost(each->finalist) - costs.plain_penalty;
        if (each->work > 0 && each->work < 1 && rare > 0)
            each->planned.monthly_cost *= 1 - rare / each->finalist->fresh.cost;
    }
    return true;
}

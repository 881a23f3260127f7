#include <string.h>

#include "sim/plan/analysis/analysis.h"

#include "sim/plan/search/driver.h"
#include "sim/plan/space/design.h"

#define FLOW_COST_ERROR 0.01 /* as a share; more futures do not lessen it */

static struct fc_strategy_row row_of(const struct fc_plan *plan, const char *name,
                                     const struct fc_scenario *scenario, const struct fc_estimate *estimate)
{
    return (struct fc_strategy_row){
        FC_TEXT("%s", name), estimate->cost,       estimate->cost_error,
        estimate->holds,     estimate->attainment, scenario->workloads[estimate->weakest].sla.target,
        estimate->ttft_p99,  estimate->tpot_p99,   estimate->runs.count};
}

struct fc_strategy_row fc_join_rows(struct fc_arena *arena, struct fc_strategy_row first,
                                    struct fc_strategy_row second)
{
    if (!first.name || !second.name)
        return (struct fc_strategy_row){0};
    struct fc_strategy_row joined =
        fc_strain_of(1 - second.attainment, second.target) > fc_strain_of(1 - first.attainment, first.target)
            ? second
            : first;
    joined.name = fc_arena_printf(arena, "%s + %s", first.name, second.name);
    joined.monthly_cost = first.monthly_cost + second.monthly_cost;
    joined.cost_error = first.cost_error + second.cost_error;
    joined.holds = fmin(first.holds, second.holds);
    joined.ttft_p99 = fmax(first.ttft_p99, second.ttft_p99);
    joined.tpot_p99 = fmax(first.tpot_p99, second.tpot_p99);
    joined.runs = FC_MIN(first.runs, second.runs);
    return joined;
}

/* A table sets the search's rows beside the finalists', so they take the exact engine's correction from the
 * best of those with the same policy and replica. */
static double cost_factor_of(const struct fc_plan *plan, const struct fc_ladder *ladder)
{
    const struct fc_design *own = fc_design_of(ladder);
    for (int i = 0; ladder->fidelity == FC_FLOW && i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        const struct fc_design *design = fc_design_of(each->parts->ladder);
        if (each->part_count == 1 && each->agreement.futures &&
            (each->parts->ladder == ladder ||
             (own && design && own->replica == design->replica && own->policy == design->policy &&
              (own->overflow_at > 0) == (design->overflow_at > 0))))
            return each->agreement.correction.cost_factor;
    }
    return 1;
}

/* Nodes that are always up cost the same in both engines. */
static double lowered_above_floor(double factor, const struct fc_run_outcome *run)
{
    double mean = 0;
    for (int i = 0; i < FC_NODE_QUANTILES; i++)
        mean += run->nodes[i] / (double)FC_NODE_QUANTILES;
    return factor < 1 && mean > 0 ? 1 - (1 - factor) * (1 - run->nodes[0] / mean) : factor;
}

struct fc_strategy_row fc_rung_row(const struct fc_plan *plan, const struct fc_sizing *sizing, int rung,
                                   struct fc_estimate *estimate)
{
    const struct fc_run_outcome *const *all = sizing->runs[rung].outcomes;
    const struct fc_candidate *candidate = sizing->ladder->rungs[rung];
    struct fc_estimate own;
    if (!all)
        return (struct fc_strategy_row){0};
    const struct fc_run_outcome **runs =
        FC_NEW(plan->planner.arena, const struct fc_run_outcome *, FC_MOST_SEARCH_FUTURES);
    int count = 0, leading = 0;
    while (leading < FC_MOST_SEARCH_FUTURES && all[leading])
        leading++;
    bool has_sample = leading >= FC_MIN(sizing->results.futures, FC_FEWEST_COST_FUTURES);
    for (int f = 0; f < (has_sample && leading ? leading : FC_MOST_SEARCH_FUTURES); f++)
        if (all[f])
            runs[count++] = all[f];
    estimate = estimate ? estimate : &own;
    *estimate = fc_estimate_of(
        candidate->scenario, (struct fc_outcome_list){runs, count},
        (struct fc_correction){0, 1 / sizing->results.allowance,
                               sizing == &sizing->ladder->plain && count
                                   ? lowered_above_floor(cost_factor_of(plan, sizing->ladder), *runs)
                                   : 1});
    if (sizing->runs[rung].purchase.saving_today != 0)
        estimate->cost -= fc_expected_saving(&sizing->ladder->service->input,
                                             &sizing->runs[rung].purchase.today, estimate->runs);
    return row_of(plan, candidate->choice.name, candidate->scenario, estimate);
}

struct fc_strategy_row fc_holding_row(struct fc_plan *plan, struct fc_pick pick)
{
    struct fc_sizing *sizing = &pick.ladder->plain;
    if (fc_rung_row(plan, sizing, pick.rung, NULL).holds < pick.ladder->service->holds_in)
        fc_play_rungs(&plan->planner, &(struct fc_rung_order){sizing, pick.rung, sizing->results.futures}, 1);
    return fc_rung_row(plan, sizing, pick.rung, NULL);
}

struct fc_strategy_row fc_finalist_row(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    struct fc_strategy_row row = {0};
    if (finalist->fresh.runs.count) {
        row = row_of(plan, finalist->name, finalist->candidate->scenario, &finalist->fresh);
        if (finalist->fidelity == FC_FLOW && row.cost_error > 0.01)
            row.cost_error = fmax(row.cost_error, FLOW_COST_ERROR * row.monthly_cost);
        return row;
    }
    for (int i = 0; i < finalist->part_count; i++) {
        struct fc_strategy_row part =
            fc_rung_row(plan, &finalist->parts[i].ladder->plain, finalist->parts[i].rung, NULL);
        row = i ? fc_join_rows(plan->arena, row, part) : part;
    }
    return row;
}

const struct fc_commitment_choice *fc_commitments_for(const struct fc_plan *plan,
                                                      const struct fc_ladder *ladder)
{
    for (int i = 0; ladder->committable && i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        const struct fc_replica_config *config =
            each->horizon && each->part_count == 1 ? each->parts->ladder->committable : NULL;
        if (config && strcmp(config->instance.name, ladder->committable->instance.name) == 0)
            return each->commitments;
    }
    return NULL;
}

/* The flow model is made to tell whether a fleet holds. In a run that fails, it sees too little of the
 * queues, and of the cached contexts that an overloaded fleet loses. */
static void drop_doubtful_figures(struct fc_strategy_row *row, const struct fc_ladder *ladder,
                                  const struct fc_estimate *estimate)
{
    double holds_in = ladder->service->holds_in;
    if (ladder->fidelity != FC_FLOW || (holds_in > 0 ? estimate->holds >= holds_in : estimate->ratio <= 1))
        return;
    row->ttft_p99 = row->tpot_p99 = NAN;
    if (ladder->service->load.prompts_return)
        row->attainment = NAN;
}

struct fc_strategy_row fc_losing_rung_row(const struct fc_plan *plan, struct fc_pick pick,
                                          struct fc_estimate *estimate)
{
    const struct fc_commitment_choice *choice = fc_commitments_for(plan, pick.ladder);
    const struct fc_rough_purchase *rough = &pick.ladder->plain.runs[pick.rung].purchase;
    struct fc_strategy_row row = fc_rung_row(plan, &pick.ladder->plain, pick.rung, estimate);
    if (row.name)
        drop_doubtful_figures(&row, pick.ladder, estimate);
    if (!row.name || !choice)
        return row;
    const struct fc_plan_input *input = &pick.ladder->service->input;
    double deducted = rough->saving_today != 0 ? fc_expected_saving(input, &rough->today, estimate->runs) : 0;
    estimate->cost += deducted - fc_saving_in_their_place(input, choice, estimate->runs);
    row.monthly_cost = estimate->cost;
    return row;
}

struct fc_strategy_row fc_losing_row(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_commitment_choice *choice = fc_commitments_for(plan, finalist->parts->ladder);
    struct fc_strategy_row row = fc_finalist_row(plan, finalist);
    if (choice && !finalist->horizon)
        row.monthly_cost -=
            fc_saving_in_their_place(&finalist->parts->ladder->service->input, choice, finalist->fresh.runs);
    return row;
}

bool fc_may_be_oversized(const struct fc_plan *plan, struct fc_pick pick)
{
    const struct fc_ladder_results *results = &pick.ladder->plain.results;
    struct fc_objective objective = fc_objective_of(pick.ladder->service, FC_FEWEST_COST_FUTURES);
    return plan->planner.is_cut_short && pick.rung > results->lowest &&
           !results->rungs[pick.rung - 1].is_unusable &&
           fc_nearest_failing_rung(results, &objective) < pick.rung - 1;
}

double fc_billed_discount(const struct fc_finalist *finalist)
{
    struct fc_outcome_list runs = finalist->fresh.runs;
    double discount = 0;
    for (int i = 0; i < runs.count; i++)
        discount += (runs.items[i]->terms.saving - runs.items[i]->terms.unbound) / runs.count;
    return discount;
}

double fc_undiscounted_cost(const struct fc_finalist *finalist)
{
    return finalist->fresh.cost + fc_billed_discount(finalist);
}

double fc_mean_discount(const struct fc_finalist *finalist)
{
    return fc_undiscounted_cost(finalist->unraised ? finalist->unraised : finalist) - finalist->fresh.cost;
}

double fc_cost_today(const struct fc_sizing *sizing, int rung, const struct fc_objective *objective)
{
    return fc_rung_cost(&sizing->results, rung, objective) + fc_later_saving(&sizing->runs[rung].purchase);
}

const char *fc_instance_of(const struct fc_deployment *deployment)
{
    return deployment->pools->hardware.instance.name;
}

double fc_spent_on(const struct fc_finalist *finalist, const char *instance)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    struct fc_outcome_list runs = finalist->fresh.runs;
    double cost = 0;
    for (int d = 0; d < strategy->deployment_count; d++) {
        const struct fc_deployment *each = &strategy->deployments[d];
        bool counts = each->api ? !instance : instance && strcmp(fc_instance_of(each), instance) == 0;
        for (int i = 0; counts && i < runs.count; i++)
            cost += fc_deployment_outcomes(runs.items[i])[d].cost / runs.count;
    }
    return cost;
}

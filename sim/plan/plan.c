/* The stages of a plan, in order:
 *   1. space/     lists ladders of candidates, from the catalog or the scenario's sweep.
 *   2. search/    finds the cheapest rung that holds, in futures that all candidates share.
 *   3. confirm/   checks it on the exact engine and in fresh futures, and finds its rivals.
 *   4. analysis/  plans each finalist's purchase over the horizon, stresses them, and prices doubt.
 *   5. answer/    puts it all into plain data and sentences.
 * Once the budget is spent the evaluator plays nothing more, and each stage keeps what it has. */
#include "sim/plan/plan.h"

#include <stdlib.h>

#include "sim/output/store/output_guard.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/compile.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/space/space.h"

enum { USUAL_RUNS = 20000 };

struct fc_finalist *fc_search_and_confirm(struct fc_planner *planner)
{
    for (struct fc_service *part = planner->parts; part < planner->parts + planner->part_count; part++) {
        (part->input.lists_strategies ? fc_add_sweep_ladders : fc_add_catalog_ladders)(planner, part);
        if (!part->ladder_count)
            return NULL;
    }
    for (int i = 0; i < planner->whole.scenario->workload_count && !planner->whole.input.lists_strategies;
         i++)
        if (planner->whole.scenario->workloads[i].kind != FC_INTERACTIVE)
            FC_LEFT_OUT(planner,
                        "Other hardware%s for the jobs, which run on each candidate's own instance type.",
                        planner->part_count > 1 ? " and step times" : "");
    struct fc_finalist *winner = fc_find_winner(planner), *improved = NULL;
    bool has_better = false;
    for (int part = 0; winner && part < winner->part_count; part++)
        has_better |= fc_improve_winner(planner, winner->parts[part]);
    if (has_better)
        improved = fc_find_winner(planner);
    return improved && fc_cost_over(improved, winner) < 1 ? improved : winner;
}

static void analyse(struct fc_plan *plan, const char *stage, void (*analysis)(struct fc_plan *plan))
{
    plan->planner.evaluator->stage = stage;
    analysis(plan);
}

static enum fc_finding finding_for(const struct fc_plan *plan)
{
    return fc_is_within_limits(plan, fc_winner_of(plan)) ? FC_FOUND : FC_OVER_BUDGET;
}

static void note_oversized_rivals(struct fc_plan *plan)
{
    for (int i = 1; i < plan->finalists.count; i++) {
        struct fc_finalist *rival = plan->finalists.items[i];
        for (int part = 0; part < rival->part_count; part++)
            rival->may_be_oversized |= fc_may_be_oversized(plan, rival->parts[part]);
    }
}

/* The API's price and the risks come before the comparisons, in case the budget runs out. */
static void build_on_winner(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    bool was_cut_short = planner->is_cut_short;
    if (fc_limits_of(plan)->listed_api)
        analyse(plan, "3/7 pricing the API", fc_play_api);
    fc_add_rivals(planner, &plan->finalists);
    note_oversized_rivals(plan);
    analyse(plan, "4/7 planning the purchase", fc_plan_purchases);
    analyse(plan, "4/7 planning the purchase", fc_use_paid_nodes);
    plan->answer->finding = finding_for(plan);
    bool tests = plan->answer->finding == FC_FOUND && fc_limits_of(plan)->stress;
    if (tests) {
        const struct fc_finalist *cheapest = fc_winner_of(plan);
        analyse(plan, "5/7 testing the decision", fc_stress_finalists);
        if (fc_winner_of(plan) != cheapest)
            analyse(plan, "5/7 testing the decision", fc_use_paid_nodes);
        analyse(plan, "5/7 testing the decision", fc_find_triggers);
    } else if (plan->answer->finding == FC_FOUND) {
        FC_LEFT_OUT(planner, "Other traffic, spot markets and step times, since plan.stress is false.");
    }
    analyse(plan, "6/7 comparing", fc_compare_with_today);
    analyse(plan, "6/7 comparing", fc_size_baselines);
    analyse(plan, "6/7 comparing", fc_price_other_targets);
    if (tests && plan->answer->is_sampled && !fc_is_api_alone(fc_winner_of(plan)))
        analyse(plan, "6/7 pricing the doubts", fc_value_knowledge);
    if (tests)
        analyse(plan, "6/7 finding break-even points", fc_find_break_evens);
    analyse(plan, "6/7 comparing with the API", fc_weigh_api);
    fc_explain_purchase(plan);
    fc_name_risks(plan);
    planner->evaluator->is_spent |= planner->is_cut_short && !was_cut_short;
    planner->is_cut_short = was_cut_short;
}

static void explain_failure(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    planner->evaluator->stage = "6/7 finding the nearest miss";
    struct fc_finalist *nearest = plan->finalists.items[0] = fc_find_nearest(planner);
    plan->finalists.count = nearest != NULL;
    bool misses = nearest && nearest->fresh.runs.count &&
                  (planner->whole.holds_in > 0 ? nearest->fresh.holds < planner->whole.holds_in
                                               : nearest->fresh.ratio > 1);
    plan->answer->finding = planner->evaluator->is_spent ? FC_NONE_CONFIRMED
                            : misses                     ? FC_NONE_MEETS
                            : nearest                    ? FC_NONE_CONFIRMED
                                                         : FC_NONE_RUNS;
    if (misses)
        analyse(plan, "6/7 comparing", fc_compare_with_today);
}

static void work_out(struct fc_plan *plan, const struct fc_scenario *scenario, bool backtests)
{
    struct fc_planner *planner = &plan->planner;
    const struct fc_service *service = &planner->whole;
    plan->answer->is_sampled = fc_is_sampled(service);
    plan->answer->holds_in = service->holds_in > 0 ? service->holds_in : NAN;
    plan->answer->confidence = service->input.limits.confidence;
    struct fc_finalist *winner = fc_search_and_confirm(planner);
    size_t most = (size_t)service->input.limits.finalists +
                  2; /* the API alone or as overflow, and the best without it */
    for (const struct fc_named_instance *each = planner->named; each; each = each->next)
        most += 2; /* its best, and its best without the API */
    plan->finalists.items = FC_NEW(planner->arena, struct fc_finalist *, most);
    plan->finalists.items[0] = winner;
    plan->finalists.count = plan->finalists.items[0] != NULL;
    (plan->finalists.count ? build_on_winner : explain_failure)(plan);
    if (plan->finalists.count)
        analyse(plan, "6/7 comparing", fc_find_near_misses);
    analyse(plan, "6/7 comparing", fc_account_for_named);
    fc_find_frontier(plan);
    if (backtests && plan->answer->finding <= FC_OVER_BUDGET)
        fc_backtest(plan, scenario);
}

/* The answer stands even if its results file cannot be written. */
static enum fc_status conclude(struct fc_plan *plan, const char *results)
{
    fc_compile_answer(plan);
    if (!results || !plan->finalists.count || !fc_winner_of(plan)->fresh.runs.count)
        return FC_DONE;
    enum fc_status status = fc_record_plan(plan, results);
    plan->answer->has_results = status == FC_DONE;
    return status;
}

enum fc_status fc_plan(const struct fc_scenario *scenario, const struct fc_plan_options *options,
                       struct fc_answer **answer, struct fc_error *error)
{
    struct fc_arena arena = {0};
    struct fc_evaluator evaluator = {options->threads,
                                     options->runs > 0 ? options->runs : USUAL_RUNS,
                                     options->seconds > 0 ? options->seconds : INFINITY,
                                     options->on_progress,
                                     options->context,
                                     error,
                                     "reading"};
    struct fc_plan plan = {{&arena, &evaluator}, .answer = fc_alloc(1, sizeof *plan.answer)};
    enum fc_status status = FC_BAD_INPUT;
    plan.arena = &plan.answer->arena;
    if ((!options->results ||
         fc_may_replace(&(struct fc_output){options->results, &fc_results_kind, scenario->inputs},
                        options->force, error)) &&
        (scenario = fc_open_today(&plan.today, scenario, &arena, error)) &&
        (!options->backtest || fc_can_backtest(scenario, error)) &&
        fc_evaluator_open(&evaluator, scenario,
                          options->results ? fc_arena_printf(&arena, "%s.runs", options->results) : NULL) &&
        fc_open_planner(&plan.planner, scenario, (struct fc_plan_scope){0})) {
        work_out(&plan, scenario, options->backtest);
        status = evaluator.status == FC_DONE ? conclude(&plan, options->results) : evaluator.status;
    }
    fc_close_planner(&plan.planner);
    fc_evaluator_close(&evaluator, status == FC_DONE && plan.answer->is_complete);
    fc_close_today(&plan.today);
    fc_arena_free(&arena);
    *answer = plan.answer->json ? plan.answer : NULL;
    if (!*answer)
        fc_answer_free(plan.answer);
    if (status != FC_DONE || plan.answer->finding == FC_FOUND)
        return status;
    fc_error_set(error, FC_NOWHERE, "no strategy was found to meet the constraints");
    return FC_INFEASIBLE;
}

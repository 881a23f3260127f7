/* When to plan again: how far traffic or lengths may move before the winner stops holding, and how far a
 * price may move before it stops being the cheapest.
 *
 * A winner is sized to hold just often enough, so it is taken to stop holding when it misses twice as often
 * as is allowed. The search finds that point on a ladder whose rungs are all the winner, under less and less
 * stress. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/design.h"

enum { RUNGS = 21, FUTURES = 60 };

#define WORTH_RESIZING 0.9

static void add_trigger(struct fc_plan *plan, const char *kind, double factor, const char *text)
{
    plan->answer->plan_again.items[plan->answer->plan_again.count++] =
        (struct fc_trigger){kind, text, factor};
}

static const struct change {
    const char *kind, *subject;
    double step; /* so the most is double, or half */
    bool of_lengths;
} changes[] = {{"traffic", "traffic rises", 0.05},
               {"lengths", "prompts and answers grow", 0.05, true},
               {"decline", "traffic falls", -0.025}};

static double factor_at(const struct change *change, int rung)
{
    return 1 + change->step * (RUNGS - 1 - rung);
}

static struct fc_sizing sizing_for(struct fc_plan *plan, const struct change *change)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    struct fc_correction correction = winner->agreement.correction;
    struct fc_ladder *ladder =
        fc_new_ladder(&plan->planner, (struct fc_ladder){&plan->planner.whole, RUNGS, RUNGS - 4, 2});
    struct fc_stress *stresses = FC_NEW(plan->planner.arena, struct fc_stress, RUNGS);
    for (int rung = 0; rung < RUNGS; rung++) {
        ladder->rungs[rung] = winner->candidate;
        *(change->of_lengths ? &stresses[rung].lengths : &stresses[rung].traffic) =
            rung == RUNGS - 1 ? 0 : factor_at(change, rung);
    }
    struct fc_sizing sizing =
        fc_new_sizing(&plan->planner, ladder, (struct fc_condition){.stress_by_rung = stresses});
    sizing.results.futures = FC_MIN(fc_stage_futures(winner->parts->ladder, FC_FINAL), FUTURES);
    sizing.results.allowance = (1 - correction.floor) / correction.slope;
    return sizing;
}

static const char *tell_when(const struct fc_plan *plan, double factor)
{
    double months = log(factor) / plan->planner.whole.paths.trend.growth,
           weeks = ceil(months / fc_months(FC_WEEK));
    return months > 0 && months < fc_horizon_months(fc_limits_of(plan))
               ? FC_TEXT(" (in about %.0f week%s)", weeks, weeks == 1 ? "" : "s")
               : "";
}

/* A fleet that scales to zero is idle more often, and so starts cold for more of its requests. */
static bool fails_with_less_traffic(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    return plan->answer->stresses.count && !winner->stresses->meets_sla &&
           winner->candidate->traits.scales_to_zero;
}

static void find_limits(struct fc_plan *plan)
{
    size_t count = FC_COUNT(changes) - !fails_with_less_traffic(plan);
    struct fc_sizing sizings[FC_COUNT(changes)], *addresses[FC_COUNT(changes)];
    struct fc_search_job jobs[FC_COUNT(changes)];
    struct fc_objective objective = fc_objective_of(&plan->planner.whole, 1);
    objective.holds_in =
        objective.holds_in > 0 ? fmax(2 * objective.holds_in - 1, objective.holds_in / 2) : 0;
    for (size_t i = 0; i < count; i++) {
        sizings[i] = sizing_for(plan, &changes[i]);
        addresses[i] = &sizings[i];
        jobs[i] = (struct fc_search_job){&addresses[i], 1, objective};
    }
    if (!fc_run_searches(&plan->planner, jobs, count, false))
        return;
    for (size_t i = 0; i < count; i++) {
        int failing = fc_nearest_failing_rung(&sizings[i].results, &objective);
        /* The winner was chosen on these futures, which flatters it, so it gets the last step that holds. */
        double factor = factor_at(&changes[i], FC_MIN(failing + (objective.holds_in > 0), RUNGS - 2));
        if (failing >= 0)
            add_trigger(plan, changes[i].kind, factor,
                        FC_TEXT("%s by %.0f%%%s", changes[i].subject, 100 * fabs(factor - 1),
                                changes[i].of_lengths ? "" : tell_when(plan, factor)));
    }
}

static const char *instance_of(const struct fc_finalist *finalist)
{
    return fc_instance_of(finalist->candidate->scenario->strategies->deployments);
}

struct price_cut {
    const char *of;
    double factor;
};

static struct price_cut lesser_cut(struct price_cut cut, struct price_cut other)
{
    return other.factor > cut.factor && other.factor < 1 ? other : cut;
}

/* Of an instance that the user named, and that has no finalist. Its whole bill moves with its price. */
static struct price_cut cut_for_named(struct fc_plan *plan, const struct fc_named_instance *named)
{
    for (int i = 0; i < plan->finalists.count; i++)
        if (fc_is_on_instance(plan->finalists.items[i]->parts->ladder, named->name))
            return (struct price_cut){0};
    struct fc_pick pick =
        fc_cheapest_in(&plan->planner, named->service,
                       (struct fc_ladder_filter){fc_is_on_instance, named->name}, FC_SHORTLIST);
    if (!pick.ladder || pick.ladder->traits->has_excess || fc_limits_of(plan)->held.count)
        return (struct price_cut){0};
    return (struct price_cut){named->name,
                              fc_screened_cost(*fc_winner_of(plan)->parts) / fc_screened_cost(pick)};
}

static void find_price(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    struct price_cut cut = {0};
    /* A search that was cut short may be far from a rival's best design. */
    if (winner->part_count > 1 || !instance_of(winner) || plan->planner.is_cut_short)
        return;
    for (int i = 1; i < plan->finalists.count; i++) {
        const struct fc_finalist *rival = plan->finalists.items[i];
        if (instance_of(rival) && strcmp(instance_of(rival), instance_of(winner)) != 0)
            cut = lesser_cut(cut, (struct price_cut){fc_is_api_alone(rival) ? "the API" : instance_of(rival),
                                                     fc_undercutting_price(plan, rival)});
    }
    for (const struct fc_named_instance *each = plan->planner.named; each; each = each->next)
        cut = lesser_cut(cut, cut_for_named(plan, each));
    if (cut.of)
        add_trigger(plan, "price", cut.factor,
                    FC_TEXT("%s gets %s cheaper", cut.of, fc_show_percent(plan->arena, 1 - cut.factor)));
}

/* With traffic halved. What the winner has signed or bought is paid for after a change of plan too. */
static double cost_of_changing(const struct fc_finalist *winner, const struct fc_finalist *rival)
{
    /* A rival may be cheap only until a term ends. */
    double later = winner->is_ranked_by_horizon && rival != winner
                       ? fmax(fc_cost_over(rival, winner) * winner->fresh.cost - rival->fresh.cost, 0)
                       : 0;
    double cost = rival->stresses->resized_cost + later, outlay = cost + fc_unused_fees(rival),
           fee = winner->fresh.runs.items[0]->terms.paid;
    bool takes_over = instance_of(rival) && instance_of(winner) && !rival->candidate->traits.uses_spot &&
                      !rival->candidate->traits.owns && strcmp(instance_of(rival), instance_of(winner)) == 0;
    if (rival == winner)
        return outlay;
    return winner->candidate->traits.owns ? INFINITY : fmax(outlay, takes_over ? fee : cost + fee);
}

static void find_decline(struct fc_plan *plan)
{
    for (int i = 0; i < plan->answer->plan_again.count; i++)
        if (strcmp(plan->answer->plan_again.items[i].kind, "decline") == 0)
            return;
    if (!plan->answer->stresses.count)
        return;
    const struct fc_finalist *winner = fc_winner_of(plan);
    double planned = winner->stresses->monthly_cost + fc_unused_fees(winner), least = INFINITY;
    for (int i = 0; i < plan->finalists.count; i++)
        if (plan->finalists.items[i]->stresses)
            least = fmin(least, cost_of_changing(winner, plan->finalists.items[i]));
    if (least < WORTH_RESIZING * planned)
        add_trigger(plan, "decline", 0.5,
                    FC_TEXT("traffic halves, when another plan saves roughly %s",
                            fc_show_percent(plan->arena, 1 - least / planned)));
}

void fc_find_triggers(struct fc_plan *plan)
{
    plan->answer->plan_again.items = FC_NEW(plan->arena, struct fc_trigger, 4);
    find_limits(plan);
    find_price(plan);
    find_decline(plan);
}

#include "sim/study/plan/plan.h"

#include <string.h>

#include "sim/input/sections.h"
#include "sim/input/text/units.h"
#include "sim/study/plan/search.h"
#include "sim/study/plan/space.h"

/* By then the risk that is left for a look is too small for any to succeed. */
enum { MOST_LOOKS = 40 };

const struct fc_standing *fc_best_known(const struct fc_plan *plan, const struct fc_candidate *candidate)
{
    const struct fc_standing *fresh = fc_standing_of(candidate, &plan->fresh);
    return fresh->runs ? fresh : fc_standing_of(candidate, plan->planner.plain);
}

/* A sweep's keys are dotted paths. */
static bool is_named(const struct fc_node *node, const char *name)
{
    const char *dot = node->key ? strrchr(node->key, '.') : NULL;
    return node->key && strcmp(dot ? dot + 1 : node->key, name) == 0;
}

/* Also any of a sweep's values. */
static bool is_shorter(const struct fc_node *node, fc_time duration)
{
    long double seconds;
    FC_EACH_CHILD (child, node)
        if (is_shorter(child, duration))
            return true;
    return fc_parse_seconds(node->text, &seconds) && seconds < fc_seconds(duration);
}

/* Whether settings have a timetable, as a manifest may, or a commitment that begins or ends within the run.
 */
static bool changes_with_time(const struct fc_node *settings, fc_time duration)
{
    if (!settings)
        return false;
    bool renews = fc_mentions(fc_node_get(settings, "renew"), "true");
    FC_EACH_CHILD (child, settings)
        if (is_named(child, "windows") || is_named(child, "cron") || is_named(child, "start") ||
            is_named(child, "manifest") ||
            (is_named(child, "term") && !renews && is_shorter(child, duration)) ||
            changes_with_time(child, duration))
            return true;
    return false;
}

/* A window would mislead where the run's length matters in itself. */
void fc_study_demand(struct fc_planner *planner)
{
    static const char *const choices[] = {"defaults", "strategies", "sweep"};
    const struct fc_scenario *scenario = planner->scenario;
    const struct fc_node *root = planner->stated;
    bool whole = scenario->burn_in || fc_mentions(root, "predictive") || fc_mentions(root, "availability") ||
                 fc_mentions(root, "prices") || fc_mentions(root, "capacity-block") ||
                 fc_mentions(root, "credits") || fc_mentions(root, "sustained-use") ||
                 fc_mentions(root, "burstable");
    for (size_t i = 0; i < FC_COUNT(choices); i++)
        whole |= changes_with_time(fc_node_get(root, choices[i]), scenario->duration);
    for (int i = 0; i < scenario->workload_count; i++) {
        whole |= fc_is_job(&scenario->workloads[i]);
        if (!planner->model && !fc_is_job(&scenario->workloads[i]))
            planner->model = scenario->workloads[i].model;
    }
    fc_profile_demand(planner->arena, scenario, &planner->demand);
    if (!whole)
        planner->window = fc_choose_window(&planner->demand);
}

static struct fc_candidate *search_space(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    plan->lab.stage = "searching";
    fc_study_demand(planner);
    if (planner->scenario->strategy_count)
        fc_add_sweep_ladders(planner);
    else if (!fc_has_several_models(planner->scenario))
        return fc_search_catalog(planner, &plan->why_none);
    else if (!fc_add_joint_ladders(planner, &plan->why_none))
        return NULL;
    return fc_first_search(planner);
}

/* One that fails drops out of the search, which then offers the next. */
static struct fc_candidate *confirm_cheapest(struct fc_jury *jury, struct fc_candidate *pick)
{
    struct fc_planner *planner = jury->planner;
    while (pick && jury->looks < MOST_LOOKS) {
        planner->lab->stage = "confirming";
        if (!fc_judge_contender(jury, pick))
            return NULL;
        if (pick->judgement == FC_CONFIRMED)
            return pick;
        planner->lab->stage = "searching";
        pick = fc_search(planner, (struct fc_quest){1});
    }
    return NULL;
}

static bool clearly_undercuts(const struct fc_plan *plan, const struct fc_candidate *rival,
                              const struct fc_candidate *winner)
{
    struct fc_interval gap = fc_cost_gap(fc_best_known(plan, rival), fc_best_known(plan, winner));
    return rival->judgement == FC_CONFIRMED && gap.mean < 0 && !fc_too_close(gap);
}

/* A rival that turns out cheaper must pass a look as strict as the winner's would have been. */
static void rank_finalists(struct fc_plan *plan, struct fc_jury *jury, struct fc_candidate **picks, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = i;
             j > 1 && fc_best_known(plan, picks[j])->cost < fc_best_known(plan, picks[j - 1])->cost; j--)
            fc_swap_candidates(&picks[j], &picks[j - 1]);
    for (int i = 1; i < count; i++)
        if (clearly_undercuts(plan, picks[i], picks[0]) && fc_judge_contender(jury, picks[i]) &&
            clearly_undercuts(plan, picks[i], picks[0]))
            fc_swap_candidates(&picks[0], &picks[i]);
}

static void seat_finalists(struct fc_plan *plan, struct fc_candidate *const *picks, int count)
{
    plan->finalists = FC_NEW(plan->planner.arena, struct fc_finalist, (size_t)count);
    for (int i = 0; i < count; i++) {
        picks[i]->ladder->held = fc_standing_of(picks[i], plan->planner.plain)->commitments;
        struct fc_scenario *scenario = fc_lab_read(&plan->lab, picks[i], &plan->fresh);
        for (int j = 0; j < i; j++)
            if (strcmp(picks[i]->name, picks[j]->name) == 0)
                picks[i]->name = fc_arena_printf(plan->planner.arena, "%s #%d", picks[i]->name, i + 1);
        if (!scenario)
            continue;
        picks[i]->ladder->bought = scenario->strategies;
        plan->finalists[plan->finalist_count++] = (struct fc_finalist){picks[i], scenario};
    }
}

static void build_on_winner(struct fc_plan *plan, struct fc_jury *jury, struct fc_candidate *winner)
{
    struct fc_planner *planner = &plan->planner;
    struct fc_candidate **picks =
        FC_NEW(planner->arena, struct fc_candidate *, (size_t)plan->limits.finalists);
    bool searched_all = !planner->cut_short;
    picks[0] = winner;
    plan->lab.stage = "finding runners-up";
    int count = fc_pick_rivals(planner, picks, plan->limits.finalists);
    plan->lab.stage = "confirming runners-up";
    fc_judge_others(jury, picks + 1, count - 1);
    rank_finalists(plan, jury, picks, count);
    seat_finalists(plan, picks, count);
    double cost = fc_best_known(plan, picks[0])->cost;
    plan->finding = fc_is_over_budget(plan, cost) ? FC_OVER_BUDGET : FC_FOUND;

    plan->lab.stage = "comparing";
    plan->miss_count = fc_find_misses(plan, cost, plan->misses, FC_COUNT(plan->misses));
    if (fc_measure_against_yardsticks(plan, jury))
        fc_price_nines(plan);
    if (plan->finding == FC_FOUND && plan->limits.stress) {
        plan->lab.stage = "testing the decision";
        fc_stress_finalists(plan);
        fc_find_break_evens(plan);
    } else if (plan->finding == FC_FOUND) {
        FC_LEFT_OUT(planner, "Other traffic, spot markets and step times, since plan.stress is false.");
    }
    planner->cut_short = !searched_all;
}

static const char *first_problem(const struct fc_planner *planner)
{
    FC_EACH_LADDER (ladder, planner)
        FC_EACH_RUNG (rung, ladder)
            if (fc_standing_of(rung, planner->plain)->problem)
                return fc_arena_printf(planner->arena, "%s: %s", rung->name,
                                       fc_standing_of(rung, planner->plain)->problem);
    return NULL;
}

static void explain_failure(struct fc_plan *plan, const struct fc_jury *jury)
{
    struct fc_planner *planner = &plan->planner;
    struct fc_candidate *nearest = NULL;
    plan->lab.stage = "finding the nearest miss";
    if (!plan->why_none && planner->plain)
        plan->miss_count = fc_find_misses(plan, INFINITY, plan->misses, FC_COUNT(plan->misses));
    if (plan->miss_count) {
        nearest = plan->misses[0];
        memmove(plan->misses, plan->misses + 1, (size_t)--plan->miss_count * sizeof *plan->misses);
        bool was_judged = nearest->judgement;
        fc_judge_others(jury, &nearest, 1);
        /* A pass at this look does not count: the risk went on earlier ones. */
        if (!was_judged && nearest->judgement == FC_CONFIRMED)
            nearest->judgement = FC_NOT_JUDGED;
        seat_finalists(plan, &nearest, 1);
    }
    bool missed = nearest && fc_best_known(plan, nearest)->strain > 1 && !plan->lab.spent;
    plan->finding = missed ? FC_NONE_MEETS : nearest || plan->lab.spent ? FC_NONE_CONFIRMED : FC_NONE_RUNS;
    if (plan->finding == FC_NONE_RUNS && !plan->why_none)
        plan->why_none = first_problem(planner) ? first_problem(planner)
                         : planner->scenario->strategy_count
                             ? "a bound such as the oracle is never recommended"
                             : "no policy in plan.policies has room to scale within the `min` and `max` of "
                               "defaults.scaling";
}

/* Spot designs that gave no answer, though they might have cost less than the winner. */
static size_t count_written_off(const struct fc_plan *plan)
{
    size_t count = 0;
    FC_EACH_LADDER (ladder, &plan->planner) {
        struct fc_foothold foothold =
            fc_foothold(&(struct fc_climb){ladder, plan->planner.plain, 0, 1, INFINITY});
        count += foothold.below && !foothold.best && ladder->traits.uses_spot &&
                 ladder->estimate < fc_best_known(plan, plan->finalists->candidate)->cost;
    }
    return count;
}

static void account_for_space(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    size_t unopened = 0, unusable = 0;
    FC_EACH_LADDER (ladder, planner) {
        unopened += !ladder->opened;
        FC_EACH_RUNG (rung, ladder)
            unusable += fc_standing_of(rung, planner->plain)->problem != NULL;
    }
    if (planner->cut_short)
        FC_LEFT_OUT(
            planner,
            "Whatever lay beyond the budget: the search was cut short, with %zu of %zu designs not begun.",
            unopened, planner->ladder_count);
    else if (unopened)
        FC_LEFT_OUT(planner, "%zu of %zu designs, which by one replica's capacity could not cost less.",
                    unopened, planner->ladder_count);
    size_t written_off = plan->finding <= FC_OVER_BUDGET ? count_written_off(plan) : 0;
    if (written_off)
        FC_LEFT_OUT(planner,
                    "More runs of %zu of the spot designs, which missed the SLA on the search's few seeds. "
                    "One that was only unlucky could cost less than the winner.",
                    written_off);
    if (unusable) {
        const char *problem = first_problem(planner);
        FC_LEFT_OUT(planner, "%zu of the candidates, which cannot run. For one, %.*s", unusable,
                    (int)strcspn(problem, "\n"), problem);
    }
    if (plan->lab.spent && plan->finalist_count)
        FC_LEFT_OUT(planner, "The comparisons and tests that are missing above: the budget ran out.");
}

enum fc_status fc_make_plan(struct fc_plan *plan, const struct fc_scenario *scenario,
                            const struct fc_plan_options *options, struct fc_arena *arena,
                            struct fc_error *error)
{
    const struct fc_scenario_source *source = scenario->source;
    *plan =
        (struct fc_plan){.lab = {scenario, &plan->limits, options, arena, error, .notebook.descriptor = -1},
                         .planner = {.arena = arena,
                                     .lab = &plan->lab,
                                     .source = source,
                                     .stated = fc_cascade(arena, NULL, source->root),
                                     .scenario = scenario,
                                     .limits = &plan->limits,
                                     .not_searched = &plan->not_searched},
                         .fresh = {.fresh = true, .committed = true}};
    struct fc_reader reader = {.arena = arena, .error = error};
    if (!fc_read_plan_limits(&reader, source->catalog,
                             fc_node_copy(arena, fc_node_get(scenario->resolved, "plan")), &plan->limits) ||
        !(scenario->strategy_count ? fc_check_sweep_space : fc_check_catalog_space)(&plan->planner, error) ||
        !fc_lab_open(&plan->lab))
        return FC_BAD_INPUT;

    struct fc_jury jury = {&plan->planner, &plan->fresh};
    struct fc_candidate *winner = confirm_cheapest(&jury, search_space(plan));
    if (winner)
        build_on_winner(plan, &jury, winner);
    else
        explain_failure(plan, &jury);
    fc_find_frontier(plan);
    account_for_space(plan);
    return plan->lab.status;
}

void fc_close_plan(struct fc_plan *plan, bool finished)
{
    for (int i = 0; i < plan->finalist_count; i++)
        fc_scenario_free(plan->finalists[i].scenario);
    fc_lab_close(&plan->lab, !finished);
}

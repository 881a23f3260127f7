/* Sizes the two strategies that the winner is measured against, on its own hardware and by the same rule.
 *
 * A *size* is a deployment's replicas for always-on, or one over its target for the oracle, so that more is
 * safer. Deployments have peaks of their own. So all grow together until the SLA is met, and then each
 * shrinks alone. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/schedule_style.h"

enum { MOST_RUNGS = 1000, EVERY = -1, MOST_ENLARGEMENTS = 12 };

#define FLEET_STEP 1.01
#define TARGET_STEP 1.05
#define SMALL_FLEET 12 /* nodes */
#define COARSE_STEP 1.2
#define REACH 300.0               /* a factor either way on the first guess */
#define ORACLE_REACH 5.0          /* upwards: beyond that it is no bound on anything */
#define LONGEST_FOR_ORACLE 1200.0 /* seconds */
#define SAME_COST 0.0005

struct range {
    struct fc_baseline_choice choice;
    int deployments;
    double *sizes; /* by rung, and then by deployment */
};

static const char *name_of(const struct range *range, const double *settings, struct fc_arena *arena)
{
    const struct fc_baseline_choice *choice = &range->choice;
    const char *name = "";
    for (int i = 0; i < range->deployments; i++)
        if (fc_has_size(&choice->of->strategies->deployments[i]))
            name = fc_arena_printf(arena,
                                   !choice->is_oracle ? "%s%s%.0f"
                                   : choice->by_rate  ? "%s%s%.3g/s"
                                                      : "%s%s%.3g",
                                   name, name[0] ? " + " : "", settings[i]);
    return fc_arena_printf(arena, choice->is_oracle ? "oracle, target %s" : "always-on, fixed %s", name);
}

static struct fc_strategy_choice choose(const struct fc_ladder *ladder, int rung, struct fc_arena *arena)
{
    const struct range *range = ladder->design;
    struct fc_strategy_choice choice = {.kind = FC_BASELINE, .baseline = range->choice};
    double *settings = FC_NEW(arena, double, (size_t)range->deployments);
    for (int i = 0; i < range->deployments; i++) {
        double size = range->sizes[rung * range->deployments + i];
        settings[i] = range->choice.is_oracle ? 1 / size : size;
    }
    choice.baseline.sizes = settings;
    choice.name = name_of(range, settings, arena);
    return choice;
}

/* Others fill a node that is shared. */
static double rounded(const struct fc_baseline_choice *choice, int deployment, double size)
{
    const struct fc_pool *pool = choice->of->strategies->deployments[deployment].pools;
    int step = pool->landlord ? 1 : FC_MAX(pool->replicas_per_node, 1);
    return choice->is_oracle ? size : step * fmin(fmax(ceil(size / step - 1e-9), 1), floor(1e6 / step));
}

struct span {
    int only;                     /* the deployment that changes, or EVERY */
    double step, lowest, highest; /* factors on the sizes */
};

static struct fc_ladder *ladder_over(struct fc_plan *plan, struct fc_baseline_choice choice,
                                     const double *sizes, struct span span)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_ladder *winners = fc_winner_of(plan)->parts->ladder;
    int deployments = choice.of->strategies->deployment_count, count = 0, start = 0;
    size_t row = (size_t)deployments * sizeof *sizes;
    int below = (int)floor(-log(span.lowest) / log(span.step)),
        above = (int)floor(log(span.highest) / log(span.step));
    struct range *range = FC_NEW(arena, struct range, 1);
    *range = (struct range){choice, deployments,
                            FC_NEW(arena, double, (size_t)(below + above + 1) * (size_t)deployments)};
    double *totals = FC_NEW(arena, double, (size_t)(below + above + 1));
    for (int i = -below; i <= above; i++) {
        double *own = range->sizes + count * deployments;
        totals[count] = 0;
        for (int d = 0; d < deployments; d++) {
            bool moves =
                fc_has_size(&choice.of->strategies->deployments[d]) && (span.only == EVERY || span.only == d);
            totals[count] += own[d] = rounded(&choice, d, sizes[d] * (moves ? pow(span.step, i) : 1));
        }
        count += !count ||
                 memcmp(own, own - deployments, row) != 0; /* NOLINT(bugprone-suspicious-memory-comparison) */
        start = i <= 0 ? count - 1 : start;
    }
    struct fc_ladder *ladder = fc_new_ladder(
        &plan->planner, (struct fc_ladder){&plan->planner.whole, count, start, choice.is_oracle ? 2 : 1,
                                           choose, range, choice.is_oracle ? NULL : totals,
                                           .committable = choice.is_oracle && plan->planner.part_count == 1
                                                              ? winners->committable
                                                              : NULL});
    ladder->plain.results.allowance = winners->plain.results.allowance;
    return ladder;
}

/* Moves the sizes to the best rung. */
static struct fc_pick settle(struct fc_plan *plan, struct fc_baseline_choice choice, double *sizes,
                             struct span span, struct fc_ladder **tried)
{
    *tried = ladder_over(plan, choice, sizes, span);
    struct fc_pick pick = fc_cheapest_of(&plan->planner, (struct fc_ladder_list){tried, 1},
                                         choice.is_oracle ? FC_SCREENING : FC_FINAL);
    const struct range *range = (*tried)->design;
    if (pick.ladder && fc_may_be_oversized(plan, pick))
        return (struct fc_pick){0};
    if (pick.ladder)
        memcpy(sizes, range->sizes + pick.rung * range->deployments,
               (size_t)range->deployments * sizeof *sizes);
    return pick;
}

static double *guess_sizes(const struct fc_plan *plan, struct fc_baseline_choice choice)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_usual_load *load = &plan->planner.whole.load;
    const struct fc_run_outcome *run = winner->fresh.runs.items[0];
    double *sizes = FC_NEW(plan->planner.arena, double, (size_t)run->deployment_count);
    double peak =
        winner->candidate->traits.is_constant || load->mean == 0 ? 1 : fmin(load->peak / load->mean, 30);
    for (int i = 0; i < run->deployment_count; i++) {
        double replicas = fmax(fc_mean_replicas(winner->fresh.runs, i), 1e-3);
        sizes[i] = !choice.is_oracle ? fmax(round(replicas * peak), 1)
                   : choice.by_rate  ? replicas / load->mean
                                     : 1 / fmax(1.3 * fc_deployment_outcomes(run)[i].batch_size, 1);
    }
    return sizes;
}

/* That is a fixed fleet, whose ratio has been searched already. */
static bool has_chosen_split(const struct fc_plan *plan)
{
    return fc_winner_of(plan)->candidate->traits.splits_prefill &&
           !plan->planner.whole.input.lists_strategies;
}

static struct fc_pick size_baseline(struct fc_plan *plan, struct fc_baseline_choice choice, double *sizes,
                                    struct fc_ladder **tried)
{
    const struct fc_strategy *strategy = choice.of->strategies;
    double fine = choice.is_oracle ? TARGET_STEP : FLEET_STEP;
    int sized = 0;
    for (int i = 0; i < strategy->deployment_count; i++)
        sized += fc_has_size(&strategy->deployments[i]);
    if (!sized)
        return (struct fc_pick){0};
    if (has_chosen_split(plan))
        return settle(plan, choice, sizes, (struct span){EVERY, 2, 1, 1}, tried);
    struct fc_pick pick = settle(plan, choice, sizes,
                                 (struct span){EVERY, sized > 1 ? COARSE_STEP : fine, 1 / REACH,
                                               choice.is_oracle ? ORACLE_REACH : REACH},
                                 tried);
    for (int i = 0; pick.ladder && sized > 1 && i < strategy->deployment_count; i++) {
        struct fc_pick leaner = {0};
        if (fc_has_size(&strategy->deployments[i]))
            leaner = settle(plan, choice, sizes, (struct span){i, fine, 1 / REACH, 1}, tried);
        if (!leaner.ladder && fc_has_size(&strategy->deployments[i]) && plan->planner.is_cut_short)
            return leaner;
        pick = leaner.ladder ? leaner : pick;
    }
    return pick;
}

/* It has no ladder where it cannot be played. */
static struct fc_pick play_at(struct fc_plan *plan, struct fc_baseline_choice choice, const double *sizes)
{
    struct fc_pick pick = {ladder_over(plan, choice, sizes, (struct span){EVERY, 2, 1, 1})};
    bool played = fc_play_rungs(&plan->planner, &(struct fc_rung_order){&pick.ladder->plain, 0, 1}, 1);
    return played && pick.ladder->plain.runs->outcomes ? pick : (struct fc_pick){0};
}

/* A fixed winner was confirmed at its size on more futures than these, so an unlucky sample must not make
 * always-on larger. `own` are its sizes. */
static struct fc_pick keep_within(struct fc_plan *plan, struct fc_baseline_choice choice, const double *own,
                                  double *sizes, struct fc_pick pick)
{
    const struct fc_traits *traits = &fc_winner_of(plan)->candidate->traits;
    bool shrinks = false;
    for (int i = 0; pick.ladder && traits->is_constant && !traits->uses_api && !traits->uses_spot &&
                    i < choice.of->strategies->deployment_count;
         i++) {
        shrinks |= sizes[i] > rounded(&choice, i, own[i]);
        sizes[i] = fmin(sizes[i], rounded(&choice, i, own[i]));
    }
    return shrinks ? play_at(plan, choice, sizes) : pick;
}

/* A lucky sample must not make a plain fleet look like the better buy, before the winner's discounts. */
static struct fc_finalist *confirm_if_cheaper(struct fc_plan *plan, struct fc_baseline_choice choice,
                                              double *sizes, struct fc_pick pick)
{
    const struct fc_strategy *strategy = choice.of->strategies;
    double winners = fc_winner_of(plan)->fresh.cost + fmax(fc_mean_discount(fc_winner_of(plan)), 0);
    for (int i = 0; pick.ladder && i < MOST_ENLARGEMENTS; i++) {
        struct fc_finalist *finalist = fc_finalist_for(&plan->planner, &pick, 1);
        if (fc_finalist_row(plan, finalist).monthly_cost > (1 - SAME_COST) * winners)
            return finalist;
        if (!fc_judge_finalist(&plan->planner, finalist, FC_AS_RIVAL) || finalist->judgement == FC_TOO_RARE)
            return NULL;
        if (finalist->judgement == FC_CONFIRMED)
            return finalist;
        int workload =
            finalist->judgement == FC_TOO_CLOSE ? finalist->bound_workload : finalist->fresh.weakest;
        for (int d = 0; d < strategy->deployment_count; d++)
            if (fc_entry_of(&strategy->deployments[d])->serves[workload])
                sizes[d] = rounded(&choice, d, fmax(sizes[d] + 1, 1.02 * sizes[d]));
        pick = play_at(plan, choice, sizes);
    }
    return NULL;
}

/* Nor must an unlucky one add a node to a small fleet, and so to the winner's saving. */
static struct fc_finalist *confirm_smaller(struct fc_plan *plan, struct fc_baseline_choice choice,
                                           double *sizes)
{
    double step = rounded(&choice, 0, 1), size = rounded(&choice, 0, *sizes), smaller = size - step;
    if (!plan->answer->is_sampled || choice.of->strategies->deployment_count > 1 || smaller < step ||
        size > SMALL_FLEET * step || fc_winner_of(plan)->candidate->traits.is_constant)
        return NULL;
    struct fc_pick pick = play_at(plan, choice, &smaller);
    struct fc_finalist *finalist = pick.ladder ? fc_finalist_for(&plan->planner, &pick, 1) : NULL;
    if (!finalist || !fc_judge_finalist(&plan->planner, finalist, FC_AS_RIVAL) ||
        finalist->judgement != FC_CONFIRMED || finalist->fresh.cost < fc_winner_of(plan)->fresh.cost)
        return NULL;
    *sizes = smaller;
    return finalist;
}

static void note_missing_oracle(struct fc_planner *planner, const struct fc_ladder *ladder)
{
    const char *problem = NULL;
    for (int rung = 0; rung < ladder->count && !problem; rung++)
        problem = ladder->rungs[rung] ? ladder->rungs[rung]->problem : NULL;
    if (problem)
        FC_LEFT_OUT(planner, "What foresight could save, since the oracle cannot run here: %.*s",
                    (int)strcspn(problem, "\n"), problem);
    else if (fc_evaluator_can_run(planner->evaluator) && !planner->is_cut_short)
        FC_LEFT_OUT(planner,
                    "What foresight could save: the oracle met the SLA at no target that was tried.");
}

/* The search's own cost is a mean over the horizon, in which held commitments may end. */
static double screened_cost_today(struct fc_pick pick)
{
    return fc_screened_cost(pick) + fc_later_saving(&pick.ladder->plain.runs[pick.rung].purchase);
}

/* Its cost is taken as a share of the winner's, in the same futures. */
static void size_oracle(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_usual_load *load = &plan->planner.whole.load;
    if (winner->fresh.runs.items[0]->e2e_p50 > LONGEST_FOR_ORACLE) {
        FC_LEFT_OUT(
            &plan->planner,
            "What foresight could save: requests last far longer than the minute that the oracle plans by.");
        return;
    }
    /* Its estimates of work know nothing of cache hits, so there it goes by the rate. */
    struct fc_baseline_choice choice = {winner->candidate->scenario, true,
                                        load->shares_prefixes && load->mean > 0};
    struct fc_ladder *tried = NULL;
    struct fc_pick pick = size_baseline(plan, choice, guess_sizes(plan, choice), &tried);
    /* By itself it launches a mean cold start ahead, so half its replicas are late for a sudden spike. */
    const struct fc_pool *pool = choice.of->strategies->deployments->pools;
    if (fc_is_spiky(load) && !pool->api) {
        choice.lead = FC_MIN(fc_safe_lead(&plan->planner.whole, pool), FC_DAY);
        struct fc_pick earlier = size_baseline(plan, choice, guess_sizes(plan, choice), &tried);
        pick = fc_screened_cost(earlier) < fc_screened_cost(pick) ? earlier : pick;
    }
    if (!pick.ladder) {
        if (tried)
            note_missing_oracle(&plan->planner, tried);
        return;
    }
    double winners = 0;
    for (int i = 0; i < winner->part_count; i++)
        winners += screened_cost_today(winner->parts[i]);
    plan->answer->oracle = fc_holding_row(plan, pick);
    if (fc_is_sampled(&plan->planner.whole) && winner->part_count == 1 && winners > 0 &&
        !winner->candidate->traits.is_constant)
        plan->answer->oracle.monthly_cost =
            fc_cost_as_confirmed(plan, winner, screened_cost_today(pick), winners, false);
    if (plan->answer->oracle.monthly_cost > (1 - SAME_COST) * winner->fresh.cost)
        plan->answer->oracle.remark =
            "no less than the winner, since it too pays for cold starts and whole nodes";
    if (plan->answer->oracle.monthly_cost > COARSE_STEP * winner->fresh.cost) {
        plan->answer->oracle = (struct fc_strategy_row){0};
        FC_LEFT_OUT(
            &plan->planner,
            "What foresight could save: the oracle costs more than the winner here, so it bounds nothing.");
    }
}

/* Its penalties are then known best from the winner's own futures. */
static bool is_the_winner(struct fc_plan *plan, struct fc_baseline_choice choice, const double *sizes)
{
    const struct fc_traits *traits = &fc_winner_of(plan)->candidate->traits;
    const double *own = guess_sizes(plan, choice);
    bool is_same = traits->is_constant && !traits->uses_api && !traits->uses_spot && !traits->owns;
    for (int i = 0; i < choice.of->strategies->deployment_count; i++)
        is_same &= rounded(&choice, i, sizes[i]) == rounded(&choice, i, own[i]);
    return is_same;
}

static const char *instance_of(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    return strategy->deployment_count == 1 && strategy->deployments->pool_count == 1
               ? fc_instance_of(strategy->deployments)
               : NULL;
}

/* A runner-up may be a smaller always-on fleet on the same instance, in another layout. */
static void take_smaller_finalist(struct fc_plan *plan)
{
    const char *instance = plan->answer->always_on.name ? instance_of(plan->always_on) : NULL;
    for (int i = 1; instance && i < plan->finalists.count; i++) {
        struct fc_finalist *rival = plan->finalists.items[i];
        const struct fc_traits *traits = &rival->candidate->traits;
        double rent = rival->fresh.cost + fc_mean_discount(rival);
        if (traits->is_constant && !traits->uses_spot && !traits->owns && instance_of(rival) &&
            strcmp(instance_of(rival), instance) == 0 && rent > fc_winner_of(plan)->fresh.cost &&
            rent < (1 - SAME_COST) * plan->answer->always_on.monthly_cost) {
            plan->answer->always_on = fc_finalist_row(plan, rival);
            plan->answer->always_on.monthly_cost = rent;
        }
    }
}

void fc_size_baselines(struct fc_plan *plan)
{
    struct fc_baseline_choice choice = {fc_winner_of(plan)->candidate->scenario};
    struct fc_ladder *tried = NULL;
    double *sizes = guess_sizes(plan, choice);
    struct fc_pick pick = size_baseline(plan, choice, sizes, &tried);
    pick = keep_within(plan, choice, guess_sizes(plan, choice), sizes, pick);
    plan->always_on = pick.ladder ? confirm_smaller(plan, choice, sizes) : NULL;
    if (!plan->always_on)
        plan->always_on = confirm_if_cheaper(plan, choice, sizes, pick);
    if (plan->always_on && fc_evaluator_can_run(plan->planner.evaluator))
        plan->answer->always_on = plan->always_on->fresh.runs.count
                                      ? fc_finalist_row(plan, plan->always_on)
                                      : fc_holding_row(plan, *plan->always_on->parts);
    if (plan->answer->always_on.name && fc_mean_penalty(fc_winner_of(plan)->fresh.runs) > 0 &&
        is_the_winner(plan, choice, sizes)) {
        plan->answer->always_on.monthly_cost =
            fc_winner_of(plan)->fresh.cost + fc_mean_discount(fc_winner_of(plan));
    }
    take_smaller_finalist(plan);
    if (!has_chosen_split(plan))
        size_oracle(plan);
}

/* Plays the finalists in conditions that the scenario does not expect: each as planned, and then resized with
 * its commitments and its own nodes already bought. A finalist's *regret* is what it then costs over the
 * cheapest. */
#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/plan/analysis/levels.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/space/design.h"

enum { BESIDE_STEP_ERRORS = 4 };

/* Costs this close are a tie. Where futures are drawn, the rungs are further apart than that. */
#define TIE_WHEN_SAMPLED 1.02
#define TIE 1.002
#define LESS_REGRET 0.05

double fc_step_time_error(const struct fc_pool *pool)
{
    return pool->api || !pool->hardware.instance.accelerator ? 0 : pool->hardware.engine.step_time_error;
}

double fc_profile_error(const struct fc_candidate *candidate)
{
    double error = 0;
    FC_EACH_POOL (at, candidate->scenario->strategies)
        error = at.pool->hardware.profile ? fmax(error, at.pool->hardware.engine.step_time_error) : error;
    return error;
}

static double error_on(const struct fc_finalist *finalist, const char *accelerator)
{
    double error = 0;
    FC_EACH_POOL (at, finalist->candidate->scenario->strategies)
        if (fc_step_time_error(at.pool) > 0 &&
            strcmp(at.pool->hardware.instance.accelerator->name, accelerator) == 0)
            error = fmax(error, fc_step_time_error(at.pool));
    return error > 0 ? fc_step_time_band_in(&finalist->candidate->scenario->uncertainty, error) : 0;
}

/* A profile may cover one design's batches and not another's. But the same replicas have one true speed, so
 * all finalists on them take the error of the cheapest. */
static double error_to_try(const struct fc_plan *plan, const struct fc_finalist *finalist,
                           const char *accelerator)
{
    const struct fc_design *own = finalist->part_count == 1 ? fc_design_of(finalist->parts->ladder) : NULL;
    for (int i = 0; own && i < plan->finalists.count; i++) {
        const struct fc_finalist *other = plan->finalists.items[i];
        const struct fc_design *design = fc_design_of(other->parts->ladder);
        if (design && design->replica == own->replica && other->fresh.cost < finalist->fresh.cost)
            finalist = other;
    }
    return error_on(finalist, accelerator);
}

static void add_stress(struct fc_plan *plan, const char *name, struct fc_stress stress)
{
    plan->answer->stresses.items[plan->answer->stresses.count++] = (struct fc_stress_row){name, stress};
}

const char *fc_name_step_stress(const struct fc_plan *plan, const struct fc_stress *stress,
                                const struct fc_finalist *only)
{
    double least = INFINITY, most = 0;
    for (int i = 0; i < plan->finalists.count; i++) {
        double error = round(100 * error_to_try(plan, plan->finalists.items[i], stress->accelerator));
        if (error > 0 && (!only || only == plan->finalists.items[i])) {
            least = fmin(least, error);
            most = fmax(most, error);
        }
    }
    return FC_TEXT("%s steps %s%.0f%% %s", stress->accelerator,
                   least < most ? FC_TEXT("%.0f%% to ", least) : "", most,
                   stress->step_factor > 1 ? "slower" : "faster");
}

static void add_step_errors(struct fc_plan *plan, const char *accelerator)
{
    double error = 0;
    for (int i = 0; i < plan->answer->stresses.count; i++) {
        const char *listed = plan->answer->stresses.items[i].stress.accelerator;
        if (listed && strcmp(listed, accelerator) == 0)
            return;
    }
    for (int i = 0; i < plan->finalists.count; i++)
        error = fmax(error, error_to_try(plan, plan->finalists.items[i], accelerator));
    for (int sign = 1; sign >= -1; sign -= 2) {
        struct fc_stress stress = {.step_factor = pow(1 + error, sign),
                                   .accelerator = FC_TEXT("%s", accelerator)};
        add_stress(plan, fc_name_step_stress(plan, &stress, NULL), stress);
    }
}

static bool has_growth(const struct fc_scenario *scenario)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].traffic.pattern.growth != 0)
            return true;
    return false;
}

/* A recorded market is replayed as it was. */
static bool has_modelled_spot(const struct fc_finalist *finalist)
{
    bool has = false;
    FC_EACH_POOL (at, finalist->candidate->scenario->strategies) {
        const struct fc_spot *spot = &at.pool->spot;
        has |= at.pool->purchase == FC_SPOT && spot->mean_lifetime;
        for (int i = 0; at.pool->purchase == FC_SPOT && i < spot->zone_count; i++)
            has |= spot->zones[i].outages.every > 0;
    }
    return has;
}

static void list_conditions(struct fc_plan *plan)
{
    size_t most = BESIDE_STEP_ERRORS;
    bool spot = false;
    fc_time horizon = fc_limits_of(plan)->horizon;
    for (int i = 0; i < plan->finalists.count; i++) {
        most += 2 * (size_t)fc_pool_count(plan->finalists.items[i]->candidate->scenario->strategies);
        spot |= has_modelled_spot(plan->finalists.items[i]);
        if (plan->finalists.items[i]->candidate->traits.uses_spot &&
            !has_modelled_spot(plan->finalists.items[i]))
            FC_LEFT_OUT(&plan->planner,
                        "A worse spot market than the one that is recorded. Try spot.hostility: 2.");
    }
    plan->answer->stresses.items = FC_NEW(plan->arena, struct fc_stress_row, most);
    add_stress(plan, "traffic halved", (struct fc_stress){.traffic = 0.5});
    add_stress(plan, "traffic doubled", (struct fc_stress){.traffic = 2});
    if (has_growth(plan->planner.whole.scenario))
        add_stress(plan, FC_TEXT("traffic after %s of growth", fc_show_term(plan->arena, horizon)),
                   (struct fc_stress){.ahead = horizon});
    if (spot)
        add_stress(plan, "spot twice as hostile", (struct fc_stress){.hostility = 2});
    for (int i = 0; i < plan->finalists.count; i++)
        FC_EACH_POOL (at, plan->finalists.items[i]->candidate->scenario->strategies)
            if (fc_step_time_error(at.pool) > 0)
                add_step_errors(plan, at.pool->hardware.instance.accelerator->name);
}

static bool affects(const struct fc_stress *stress, const struct fc_finalist *finalist)
{
    return stress->accelerator     ? error_on(finalist, stress->accelerator) > 0
           : stress->hostility > 0 ? has_modelled_spot(finalist)
                                   : true;
}

/* A stress of step times takes the place of their draw. Each layout has its own error, since a profile may
 * cover one and not another. */
static struct fc_resizing resizing_for(const struct fc_plan *plan, struct fc_stress stress,
                                       const struct fc_finalist *finalist)
{
    if (stress.accelerator)
        stress.step_factor =
            pow(1 + error_to_try(plan, finalist, stress.accelerator), stress.step_factor > 1 ? 1 : -1);
    double work = (stress.traffic > 0 ? stress.traffic : 1) * (stress.accelerator ? stress.step_factor : 1);
    return (struct fc_resizing){finalist,
                                {.known = stress.accelerator ? FC_DOUBT_SPEED : 0, .stress = stress},
                                .work = work,
                                .futures = fc_futures_for(work),
                                .keeps_purchases = true,
                                .plays_as_planned = true};
}

static struct fc_stress_result result_of(const struct fc_plan *plan, const struct fc_finalist *finalist,
                                         const struct fc_resizing *resizing)
{
    struct fc_strategy_row own = fc_finalist_row(plan, finalist);
    if (!resizing)
        return (struct fc_stress_result){false,
                                         true,
                                         own.holds,
                                         own.attainment,
                                         own.monthly_cost,
                                         own.name,
                                         own.monthly_cost,
                                         1,
                                         .futures = own.runs};
    struct fc_stress_result result = {true,
                                      resizing->holds_as_planned,
                                      resizing->planned.holds,
                                      resizing->planned.attainment,
                                      resizing->planned.monthly_cost,
                                      resizing->resized.name,
                                      resizing->resized.monthly_cost,
                                      resizing->rent_factor,
                                      .futures = resizing->planned.runs};
    if (result.meets_sla && result.monthly_cost <= result.resized_cost) {
        result.resized_to = own.name;
        result.resized_cost = result.monthly_cost;
    }
    return result;
}

/* Twins that have signed the same can take each other's size. */
static void share_sizes(const struct fc_finalist_list *finalists, int condition)
{
    for (int i = 0; i < finalists->count; i++) {
        for (int j = 0; j < finalists->count; j++) {
            const struct fc_finalist *one = finalists->items[i], *other = finalists->items[j];
            struct fc_stress_result *own = &one->stresses[condition], *others = &other->stresses[condition];
            if (own->is_affected && fc_are_twins(one, other) &&
                fc_obligation_of(one) == fc_obligation_of(other) &&
                others->resized_cost < FC_CLEARLY_SMALLER * own->resized_cost) {
                own->rent_factor =
                    others->rent_factor * fc_undiscounted_cost(other) / fc_undiscounted_cost(one);
                own->resized_cost = others->resized_cost;
                own->resized_to = others->resized_to;
            }
        }
    }
}

/* One that uses a held commitment has its fee in its bill, and the others pay it too. */
static double resized_outlay(const struct fc_finalist *finalist, int condition)
{
    return finalist->stresses[condition].resized_cost + fc_unused_fees(finalist);
}

static void set_regrets(const struct fc_finalist_list *finalists, int condition)
{
    double least = INFINITY;
    for (int i = 0; i < finalists->count; i++)
        least = fmin(least, resized_outlay(finalists->items[i], condition));
    for (int i = 0; i < finalists->count; i++) {
        double own = resized_outlay(finalists->items[i], condition);
        finalists->items[i]->stresses[condition].regret = isinf(least)  ? NAN
                                                          : own > least ? own / least - 1
                                                                        : 0;
    }
}

int fc_worst_case(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    int worst = -1;
    for (int i = 0; i < plan->answer->stresses.count; i++)
        if (!isnan(finalist->stresses[i].regret) &&
            (worst < 0 || finalist->stresses[i].regret > finalist->stresses[worst].regret))
            worst = i;
    return worst;
}

static bool is_safer(const struct fc_plan *plan, const struct fc_finalist *finalist,
                     const struct fc_finalist *other)
{
    /* Once either is resized it can take the other's settings, so a gap in their regrets is chance. */
    if (fc_are_twins(finalist, other) && finalist->fresh.cost > TIE * other->fresh.cost)
        return false;
    int own = fc_worst_case(plan, finalist), others = fc_worst_case(plan, other), more_met = 0;
    double regret = own < 0 ? 0 : finalist->stresses[own].regret,
           other_regret = others < 0 ? 0 : other->stresses[others].regret;
    for (int i = 0; i < plan->answer->stresses.count; i++)
        more_met += finalist->stresses[i].is_affected && other->stresses[i].is_affected
                        ? finalist->stresses[i].meets_sla - other->stresses[i].meets_sla
                        : 0;
    /* Whether a condition is met is known only roughly, so that alone is not worth paying for. */
    return regret < other_regret - LESS_REGRET ||
           (regret <= other_regret + LESS_REGRET && more_met > 0 && fc_cost_over(finalist, other) <= TIE);
}

/* A tie is not worth a controller that the user would have to write. */
static bool adds_spares(const struct fc_finalist *finalist, const struct fc_finalist *other)
{
    for (int i = 0; i < finalist->part_count; i++) {
        const struct fc_design *own = fc_design_of(finalist->parts[i].ladder),
                               *others = fc_design_of(other->parts[i].ladder);
        if (own && others && own->mitigations & ~others->mitigations & FC_SPARES)
            return true;
    }
    return false;
}

static void break_tie(struct fc_plan *plan)
{
    struct fc_finalist_list *finalists = &plan->finalists;
    const struct fc_finalist *cheapest = finalists->items[0];
    double tie = fc_is_sampled(&plan->planner.whole) ? TIE_WHEN_SAMPLED : TIE;
    for (int i = 1; i < finalists->count; i++)
        if (fc_cost_over(finalists->items[i], cheapest) <= tie &&
            fc_is_within_limits(plan, finalists->items[i]) && !adds_spares(finalists->items[i], cheapest) &&
            (fc_obligation_of(finalists->items[i]) == 0 || fc_obligation_of(cheapest) > 0) &&
            is_safer(plan, finalists->items[i], finalists->items[0]) &&
            fc_judge_finalist(&plan->planner, finalists->items[i], FC_AS_WINNER) &&
            finalists->items[i]->judgement == FC_CONFIRMED)
            fc_promote(finalists, i);
}

void fc_stress_finalists(struct fc_plan *plan)
{
    const struct fc_finalist_list *finalists = &plan->finalists;
    list_conditions(plan);
    const struct fc_stress_row *rows = plan->answer->stresses.items;
    int conditions = plan->answer->stresses.count;
    struct fc_resizing *resizings = FC_NEW(plan->planner.arena, struct fc_resizing,
                                           (size_t)(conditions * finalists->count)),
                       *next = resizings;
    for (int c = 0; c < conditions; c++)
        for (int i = 0; i < finalists->count; i++)
            if (affects(&rows[c].stress, finalists->items[i]))
                *next++ = resizing_for(plan, rows[c].stress, finalists->items[i]);
    if (!fc_resize(plan, resizings, (size_t)(next - resizings))) {
        plan->answer->stresses.count = 0;
        return;
    }
    for (int i = 0; i < finalists->count; i++)
        finalists->items[i]->stresses =
            FC_NEW(plan->planner.arena, struct fc_stress_result, (size_t)conditions);
    for (int c = 0; c < conditions; c++) {
        for (int i = 0; i < finalists->count; i++)
            finalists->items[i]->stresses[c] =
                result_of(plan, finalists->items[i],
                          affects(&rows[c].stress, finalists->items[i]) ? resizings++ : NULL);
        share_sizes(finalists, c);
        set_regrets(finalists, c);
    }
    break_tie(plan);
}

/* What each uncertainty costs: the winner is sized again as if that one were smaller, or gone. */
#include <stdlib.h>
#include <string.h>

#include "sim/plan/analysis/resize.h"

enum { FUTURES = 40 };

#define MORE_HISTORY (4 * FC_WEEK)
#define NINE_IN_TEN 1.645
#define LEAST_WORTH 0.03 /* of the bill; so few futures cannot tell a smaller saving from none */

static const struct fc_futures *with_more_history(struct fc_arena *arena, const struct fc_service *service)
{
    return fc_learn_futures(arena, service->scenario, MORE_HISTORY);
}

static double calibrated_spread(const struct fc_service *service)
{
    return log1p(service->input.calibrated_error) / NINE_IN_TEN;
}

/* A calibration measures the KV room too, and leaves an error of its own in the step times. */
static const struct fc_futures *once_calibrated(struct fc_arena *arena, const struct fc_service *service)
{
    struct fc_scenario *scenario = FC_NEW(arena, struct fc_scenario, 1);
    *scenario = *service->scenario;
    scenario->uncertainty.step_time = calibrated_spread(service);
    scenario->uncertainty.least_step_time = 0;
    scenario->uncertainty.kv_room = 0;
    return fc_learn_futures(arena, scenario, 0);
}

static bool has_history(const struct fc_service *service)
{
    for (int i = 0; i < service->scenario->workload_count; i++)
        if (fc_days_of_history(service->futures, i))
            return true;
    return false;
}

bool fc_is_unmeasured(const struct fc_pool *pool)
{
    return fc_step_time_error(pool) > 0 && pool->hardware.engine.basis != FC_CALIBRATED;
}

static bool has_unmeasured_pool(const struct fc_scenario *scenario)
{
    FC_EACH_POOL (at, scenario->strategies)
        if (fc_is_unmeasured(at.pool))
            return true;
    return false;
}

static bool can_calibrate(const struct fc_plan *plan)
{
    return plan->planner.whole.scenario->uncertainty.step_time < 0 &&
           has_unmeasured_pool(fc_winner_of(plan)->candidate->scenario);
}

/* A measurement may also show that other hardware is the cheaper, though hardly cheaper than with its steps
 * at their fastest. */
static double with_choice_of_hardware(const struct fc_plan *plan, const struct fc_finalist *rival,
                                      double cost)
{
    double least = cost;
    for (int i = 0; i < plan->answer->stresses.count; i++)
        if (plan->answer->stresses.items[i].stress.accelerator)
            least = fmin(least, rival->stresses[i].resized_cost);
    return fmax(cost * (1 - fc_hardware_doubt(plan, rival).gain), least);
}

static int greater_first(const void *left, const void *right)
{
    const struct fc_worth *a = left, *b = right;
    return a->saving != b->saving ? (a->saving > b->saving ? -1 : 1) : strcmp(a->kind, b->kind);
}

void fc_value_knowledge(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan), *rival = fc_likeliest_rival(plan);
    bool errs_on_production =
        plan->planner.whole.scenario->uncertainty.least_step_time > calibrated_spread(&plan->planner.whole);
    const struct question {
        struct fc_worth worth;
        bool applies;
        struct fc_resizing resizing;
    } questions[] = {
        {{"calibration",
          errs_on_production ? "calibrating at the winner's load until `verify` also agrees" : "calibrating",
          .can_be_had = true},
         can_calibrate(plan),
         {.condition = {.futures_name = "calibrated"}, .futures_of = once_calibrated}},
        {{"history", "four more weeks of history", .can_be_had = true},
         has_history(&plan->planner.whole),
         {.condition = {.futures_name = "more history"}, .futures_of = with_more_history}},
        {{"traffic", "traffic that strays from its usual week"},
         true,
         {.condition = {.known = FC_DOUBT_LEVEL | FC_DOUBT_SHAPE}, .work = 0.6}},
        {{"lengths", "not knowing the lengths of prompts and answers"},
         true,
         {.condition = {.known = FC_DOUBT_LENGTHS}}},
        {{"supply", "slow starts, refused launches and lost nodes"},
         !winner->candidate->traits.is_constant || winner->candidate->traits.uses_spot,
         {.condition = {.known = FC_DOUBT_SUPPLY}}},
    };
    struct fc_resizing resizings[FC_COUNT(questions)];
    struct fc_worth *worths = FC_NEW(plan->arena, struct fc_worth, FC_COUNT(questions));
    size_t count = 0;
    for (const struct question *each = questions; each < questions + FC_COUNT(questions); each++) {
        worths[count] = each->worth;
        resizings[count] = each->resizing;
        resizings[count].finalist = winner;
        resizings[count].futures = FUTURES;
        count += each->applies;
    }
    if (!fc_resize(plan, resizings, count))
        return;
    for (size_t i = 0; i < count; i++) {
        double cost = fmin(resizings[i].resized.monthly_cost, winner->fresh.cost);
        if (resizings[i].futures_of == once_calibrated && rival) {
            double staying = cost;
            cost = with_choice_of_hardware(plan, rival, cost);
            if (staying - cost > winner->fresh.cost - staying &&
                cost < (1 - LEAST_WORTH) * winner->fresh.cost)
                worths[i].text = "calibrating both and taking the cheaper";
        }
        worths[i].saving = cost < (1 - LEAST_WORTH) * winner->fresh.cost ? winner->fresh.cost - cost : 0;
    }
    qsort(worths, count, sizeof *worths, greater_first);
    plan->answer->knowledge.items = worths;
    plan->answer->knowledge.count = (int)count;
}

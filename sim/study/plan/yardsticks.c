/* What the winner is measured against. */
#include <stdlib.h>
#include <string.h>

#include "sim/study/plan/plan.h"
#include "sim/study/plan/search.h"

enum { RUNGS = 160, MIDDLE_RUNG = RUNGS / 2 };

#define RUNG_STEP 1.03
#define SAME_COST 0.0005

static struct fc_node *replace_scaling(struct fc_arena *arena, struct fc_node *deployment, const char *policy)
{
    struct fc_node *scaling = fc_node_put(deployment, "scaling", fc_node_new(arena, FC_MAP, FC_NOWHERE));
    fc_state(arena, scaling, "policy", "%s", policy);
    fc_state(arena, scaling, "max", "1000000");
    return scaling;
}

/* Its first pool's hardware, or its largest size, rented on demand with nothing in reserve. */
static void rent_plainly(struct fc_arena *arena, struct fc_node *deployment)
{
    static const char *const extras[] = {"max", "spot", "ownership", "warm_pool", "launch"};
    const struct fc_node *pools = fc_node_get(deployment, "pools");
    struct fc_node *pool =
        fc_node_copy(arena, fc_node_get(deployment, "resize") ? pools->last : pools->first);
    for (size_t i = 0; i < FC_COUNT(extras); i++)
        fc_node_take(pool, extras[i]);
    fc_state(arena, pool, "purchase", "on-demand");
    fc_node_append(fc_node_put(deployment, "pools", fc_node_new(arena, FC_LIST, FC_NOWHERE)), pool);
    fc_node_take(deployment, "failback");
    fc_node_take(deployment, "resize");
    if (fc_mentions(fc_node_get(deployment, "router"), "packing"))
        fc_node_take(deployment, "router");
}

/* `size` is about 1 for a fleet like the winner's mean. Returns a name for it; "" when nothing could change.
 */
static const char *resize(const struct fc_plan *plan, struct fc_node *strategy, bool oracle, double size)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_deployment *spec = winner->scenario->strategies->deployments;
    const struct fc_deployment_tally *tally =
        fc_trial_deployments(fc_best_known(plan, winner->candidate)->trials[0]);
    const char *name = "";
    for (struct fc_node *deployment = fc_node_get(strategy, "deployments")->first; deployment;
         deployment = deployment->next, spec++, tally++) {
        if (spec->job || spec->api)
            continue;
        struct fc_node *scaling = replace_scaling(arena, deployment, oracle ? "oracle" : "fixed");
        if (oracle) {
            const struct fc_demand *demand = &plan->planner.demand;
            double rate = demand->requests / fc_seconds(plan->planner.scenario->duration);
            /* Its estimates of work know nothing of cache hits, so there it goes by the rate. */
            bool by_rate = demand->shares_prefixes && rate > 0;
            fc_state(arena, scaling, "metric", by_rate ? "rps" : "concurrency");
            if (by_rate)
                fc_state(arena, scaling, "target", "%.3g/s", rate / fmax(tally->replicas, 1e-3) / size);
            else
                fc_state(arena, scaling, "target", "%.3g", fmax(tally->batch_size, 1) / size);
            fc_state(arena, scaling, "interval", "1m");
        } else {
            int step = spec->pools->replicas_per_node;
            fc_state(arena, scaling, "replicas", "%.0f",
                     step * fmax(ceil(tally->replicas * size / step - 1e-9), 1));
            rent_plainly(arena, deployment);
        }
        name = fc_arena_printf(arena, "%s%s%s", name, name[0] ? " + " : "",
                               fc_node_text(scaling, oracle ? "target" : "replicas"));
    }
    return name;
}

static struct fc_climb climb_for(const struct fc_plan *plan, bool oracle)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_demand *demand = &plan->planner.demand;
    const struct fc_node *resolved = fc_only_strategy(winner->scenario->resolved);
    struct fc_ladder *ladder = FC_NEW(arena, struct fc_ladder, 1);
    *ladder = (struct fc_ladder){FC_NEW(arena, struct fc_candidate, RUNGS), .cost_rises = true,
                                 .may_commit = oracle && winner->candidate->ladder->may_commit};
    double peak = demand->peak * fc_seconds(plan->planner.scenario->duration) / fmax(demand->requests, 1);
    double guess = oracle || winner->candidate->traits.is_constant ? 1 : fmax(peak, 1);
    const char *previous = "";
    for (int i = 0; i < RUNGS; i++) {
        double size = guess * pow(oracle ? RUNG_STEP * RUNG_STEP : RUNG_STEP, i - MIDDLE_RUNG);
        struct fc_node *strategy = fc_node_copy(arena, resolved);
        const char *name = resize(plan, strategy, oracle, size);
        if (strcmp(name, previous) == 0)
            continue;
        if (!oracle || ladder->may_commit)
            fc_node_take(strategy, "commitments");
        ladder->start = i <= MIDDLE_RUNG ? ladder->count : ladder->start;
        ladder->rungs[ladder->count++] = (struct fc_candidate){
            fc_arena_printf(arena, oracle ? "oracle, target %s" : "always-on, fixed %s", name), ladder,
            strategy, .stands_alone = true};
        previous = name;
    }
    return (struct fc_climb){ladder, plan->planner.plain, ladder->start, 1, INFINITY};
}

static bool is_finalists(const struct fc_ladder *ladder, const void *context)
{
    const struct fc_plan *plan = context;
    for (int i = 0; i < plan->finalist_count; i++)
        if (plan->finalists[i].candidate->ladder == ladder)
            return true;
    return false;
}

static const struct fc_candidate *cheapest_within(const struct fc_planner *planner, double allowance)
{
    const struct fc_candidate *cheapest = NULL;
    FC_EACH_LADDER (ladder, planner) {
        const struct fc_candidate *best =
            fc_foothold(&(struct fc_climb){ladder, planner->plain, 0, allowance, INFINITY}).best;
        if (best && !ladder->traits.is_bound && !ladder->beyond_judging &&
            (!cheapest || fc_plain_cost(planner, best) < fc_plain_cost(planner, cheapest)))
            cheapest = best;
    }
    return cheapest;
}

static void price_nines(struct fc_plan *plan)
{
    static const double allowances[] = {10, 0.1, 0.01};
    struct fc_planner *planner = &plan->planner;
    const struct fc_standing *winner = fc_standing_of(plan->finalists->candidate, planner->plain);
    double allowed = 1 - planner->scenario->workloads[winner->weakest].sla.target;
    double requests = fc_standing_tally(winner, winner->weakest).requests / winner->runs;
    for (size_t i = 0; i < FC_COUNT(allowances); i++) {
        /* A run must have room for a few breaches to tell whether a target is met. */
        if (allowances[i] * allowed > 0.5 || allowances[i] * allowed * requests < 3)
            continue;
        fc_search(planner, (struct fc_quest){allowances[i], is_finalists, plan});
        if (fc_lab_is_open(planner->lab))
            plan->nines[plan->nine_count++] =
                (struct fc_nine){1 - allowances[i] * allowed, cheapest_within(planner, allowances[i])};
    }
}

/* One lucky run must not make a plain fleet look like the better buy. */
static struct fc_candidate *settle_always_on(struct fc_plan *plan, const struct fc_jury *jury,
                                             const struct fc_climb *climb)
{
    double winners = fc_best_known(plan, plan->finalists->candidate)->cost;
    for (;;) {
        struct fc_candidate *best = fc_foothold(climb).best;
        if (!best || best->judgement || fc_plain_cost(&plan->planner, best) > (1 - SAME_COST) * winners)
            return best;
        if (!fc_judge_others(jury, &best, 1) || !fc_finish_climbs(&plan->lab, climb, 1))
            return NULL;
    }
}

void fc_measure_against_yardsticks(struct fc_plan *plan, const struct fc_jury *jury)
{
    struct fc_climb climbs[] = {climb_for(plan, false), climb_for(plan, true)};
    if (!fc_finish_climbs(&plan->lab, climbs, FC_COUNT(climbs)))
        return;
    plan->always_on = settle_always_on(plan, jury, &climbs[0]);
    plan->oracle = fc_foothold(&climbs[1]).best;
    price_nines(plan);
}

struct point {
    const struct fc_candidate *candidate;
    double cost, strain, ttft;
    size_t order;
};

static int by_cost(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->strain != b->strain)
        return a->strain < b->strain ? -1 : 1;
    return a->ttft != b->ttft ? (a->ttft < b->ttft ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

/* Latencies are known to about 1%, so a lesser gain is none. */
static bool dominates(const struct point *cheaper, const struct point *other)
{
    return cheaper->strain <= other->strain && !(cheaper->ttft > 1.02 * other->ttft);
}

void fc_find_frontier(struct fc_plan *plan)
{
    struct point *points = NULL;
    size_t count = 0, capacity = 0, kept = 0;
    FC_EACH_LADDER (ladder, &plan->planner) {
        FC_EACH_RUNG (rung, ladder) {
            const struct fc_standing *standing = fc_best_known(plan, rung);
            if (!standing->runs || rung->traits.is_bound)
                continue;
            points = fc_reserve(points, &capacity, count + 1, sizeof *points);
            points[count] = (struct point){rung, standing->cost, standing->strain,
                                           fc_standing_mean(standing, FC_VAR_TTFT_P99), count};
            count++;
        }
    }
    if (count)
        qsort(points, count, sizeof *points, by_cost);
    plan->frontier = FC_NEW(plan->planner.arena, const struct fc_candidate *, count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t better = 0;
        while (better < kept && !dominates(&points[better], &points[i]))
            better++;
        if (better < kept)
            continue;
        points[kept++] = points[i];
        plan->frontier[plan->frontier_count++] = points[i].candidate;
    }
    free(points);
}

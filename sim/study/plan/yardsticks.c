/* What the winner is measured against. */
#include <stdlib.h>
#include <string.h>

#include "sim/study/plan/joint.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/search.h"

enum {
    RUNGS = 160,
    MIDDLE_RUNG = RUNGS / 2,
    WIDE_RUNGS = 24,
    RUNGS_AT_A_TIME = 48,
    MOST_DESCENTS = 6,
    EVERY = -1
};

#define RUNG_STEP 1.03
#define WIDE_STEP 1.3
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

static bool has_fleet_for(const struct fc_strategy *strategy, int workload)
{
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!strategy->deployments[i].api && strategy->deployments[i].serves[workload])
            return true;
    return false;
}

/* A fleet that is sized for the peak sends nothing on to an API. */
static void do_without_apis(struct fc_arena *arena, const struct fc_scenario *scenario,
                            struct fc_node *strategy)
{
    const struct fc_deployment *spec = scenario->strategies->deployments;
    struct fc_node *all = fc_node_get(strategy, "deployments"),
                   *kept = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    bool relieved = false;
    FC_EACH_CHILD (deployment, all) {
        struct fc_node *serves = fc_node_new(arena, FC_LIST, FC_NOWHERE);
        for (int i = 0; spec->api && i < scenario->workload_count; i++) {
            relieved |= spec->serves[i] && has_fleet_for(scenario->strategies, i);
            if (spec->serves[i] && !has_fleet_for(scenario->strategies, i))
                fc_node_append(serves, fc_node_scalar(arena, scenario->workloads[i].name, FC_NOWHERE));
        }
        if (!spec->api)
            fc_node_append(kept, fc_node_copy(arena, deployment));
        else if (serves->count)
            fc_node_put(fc_node_append(kept, fc_node_copy(arena, deployment)), "serves", serves);
        spec++;
    }
    if (!relieved)
        return;
    fc_node_put(strategy, "deployments", kept);
    fc_node_take(strategy, "router");
    for (struct fc_node *deployment = kept->first; deployment; deployment = deployment->next) {
        fc_node_take(deployment, "weight");
        fc_node_take(deployment, "max_queue");
    }
}

static bool has_size(const struct fc_deployment *deployment)
{
    return !deployment->job && !deployment->api;
}

/* Its replicas, or the oracle's target. `size` is about 1 for a fleet like the winner's mean. */
static const char *setting_for(const struct fc_plan *plan, int deployment, bool oracle, double size)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_deployment_tally *tally =
        fc_trial_deployments(fc_best_known(plan, winner->candidate)->trials[0]) + deployment;
    const struct fc_demand *demand = &plan->planner.demand;
    double rate = demand->requests / fc_seconds(plan->planner.scenario->duration);
    const struct fc_pool *pool = winner->scenario->strategies->deployments[deployment].pools;
    int step = pool->landlord ? 1 : pool->replicas_per_node; /* others fill a node that is shared */
    if (!oracle)
        return fc_arena_printf(arena, "%.0f", step * fmax(ceil(tally->replicas * size / step - 1e-9), 1));
    /* Its estimates of work know nothing of cache hits, so there it goes by the rate. */
    return demand->shares_prefixes && rate > 0
               ? fc_arena_printf(arena, "%.3g/s", rate / fmax(tally->replicas, 1e-3) / size)
               : fc_arena_printf(arena, "%.3g", fmax(tally->batch_size, 1) / size);
}

/* "" when nothing could change. */
static const char *name_sizes(const struct fc_plan *plan, bool oracle, const double *sizes)
{
    const struct fc_strategy *strategy = plan->finalists->scenario->strategies;
    const char *name = "";
    for (int i = 0; i < strategy->deployment_count; i++)
        if (has_size(&strategy->deployments[i]))
            name = fc_arena_printf(plan->planner.arena, "%s%s%s", name, name[0] ? " + " : "",
                                   setting_for(plan, i, oracle, sizes[i]));
    return name;
}

static struct fc_node *resize(const struct fc_plan *plan, bool oracle, const double *sizes)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_finalist *winner = plan->finalists;
    struct fc_node *strategy = fc_node_copy(arena, fc_only_strategy(winner->scenario->resolved));
    int index = 0;
    for (struct fc_node *deployment = fc_node_get(strategy, "deployments")->first; deployment;
         deployment = deployment->next, index++) {
        const struct fc_deployment *spec = &winner->scenario->strategies->deployments[index];
        if (!oracle && !spec->api)
            rent_plainly(arena, deployment);
        if (!has_size(spec))
            continue;
        struct fc_node *scaling = replace_scaling(arena, deployment, oracle ? "oracle" : "fixed");
        const char *setting = setting_for(plan, index, oracle, sizes[index]);
        if (oracle)
            fc_state(arena, scaling, "metric", strchr(setting, '/') ? "rps" : "concurrency");
        fc_state(arena, scaling, oracle ? "target" : "replicas", "%s", setting);
        if (oracle)
            fc_state(arena, scaling, "interval", "1m");
    }
    if (!oracle)
        do_without_apis(arena, winner->scenario, strategy);
    if (!oracle || winner->candidate->ladder->may_commit)
        fc_node_take(strategy, "commitments");
    return strategy;
}

/* The rungs from `below` steps under some sizes to `above` steps over them. */
struct range {
    bool oracle;
    double *sizes; /* by deployment */
    int only;      /* the deployment that changes, or EVERY */
    double step;
    int below, above;
};

static void scale_sizes(const struct fc_plan *plan, const struct range *range, double factor, double *sizes)
{
    for (int i = 0; i < plan->finalists->scenario->strategies->deployment_count; i++)
        sizes[i] = range->sizes[i] * (range->only == EVERY || range->only == i ? factor : 1);
}

/* False, with none added, when it would be the same as the last. */
static bool add_rung(const struct fc_plan *plan, struct fc_ladder *ladder, bool oracle, const double *sizes,
                     double factor)
{
    const char *name = name_sizes(plan, oracle, sizes);
    const char *label =
        fc_arena_printf(plan->planner.arena, oracle ? "oracle, target %s" : "always-on, fixed %s", name);
    if (!name[0] || (ladder->count && strcmp(label, ladder->rungs[ladder->count - 1].name) == 0))
        return false;
    ladder->rungs[ladder->count++] = (struct fc_candidate){label, ladder, resize(plan, oracle, sizes),
                                                           .stands_alone = true, .size = factor};
    return true;
}

/* Each rung's `size` is its factor. */
static struct fc_climb climb_for(const struct fc_plan *plan, struct range range)
{
    struct fc_arena *arena = plan->planner.arena;
    double *sizes = FC_NEW(arena, double, (size_t)plan->finalists->scenario->strategies->deployment_count);
    struct fc_ladder *ladder = FC_NEW(arena, struct fc_ladder, 1);
    *ladder =
        (struct fc_ladder){FC_NEW(arena, struct fc_candidate, RUNGS), .cost_rises = true,
                           .may_commit = range.oracle && plan->finalists->candidate->ladder->may_commit};
    for (int i = -range.below; i <= range.above; i++) {
        scale_sizes(plan, &range, pow(range.step, i), sizes);
        if (add_rung(plan, ladder, range.oracle, sizes, pow(range.step, i)) && i <= 0)
            ladder->start = ladder->count - 1;
    }
    return (struct fc_climb){ladder, plan->planner.plain, ladder->start, 1, INFINITY};
}

/* Moves the range's sizes to its best rung, and returns that. */
static const struct fc_candidate *move_to_best(struct fc_plan *plan, struct range range)
{
    struct fc_climb climb = climb_for(plan, range);
    const struct fc_candidate *best =
        fc_finish_climbs(&plan->lab, &climb, 1) ? fc_foothold(&climb).best : NULL;
    if (best)
        scale_sizes(plan, &range, best->size, range.sizes);
    return best;
}

/* Deployments have peaks of their own. So all grow until the SLA is met, and then each shrinks alone. */
static bool size_each(struct fc_plan *plan, struct range range)
{
    const struct fc_strategy *strategy = plan->finalists->scenario->strategies;
    if (!move_to_best(plan,
                      (struct range){range.oracle, range.sizes, EVERY, WIDE_STEP, WIDE_RUNGS, WIDE_RUNGS}))
        return false;
    range.below = RUNGS_AT_A_TIME;
    range.above = 0;
    for (range.only = 0; range.only < strategy->deployment_count; range.only++) {
        for (int i = 0; i < MOST_DESCENTS && has_size(&strategy->deployments[range.only]); i++) {
            const struct fc_candidate *best = move_to_best(plan, range);
            if (!best || best != best->ladder->rungs ||
                !(fc_plain_cost(&plan->planner, best) <
                  fc_plain_cost(&plan->planner, best + best->ladder->count - 1)))
                break;
        }
    }
    return true;
}

struct fitted {
    const struct fc_plan *plan;
    struct range range;
};

static void enlarge_servers(struct fc_ladder *ladder, int workload)
{
    const struct fitted *fitted = ladder->design;
    const struct fc_strategy *strategy = fitted->plan->finalists->scenario->strategies;
    for (int steps = 0; steps < RUNGS && ladder->count < RUNGS; steps++) {
        for (int i = 0; i < strategy->deployment_count; i++)
            if (fc_entry_of(&strategy->deployments[i])->serves[workload])
                fitted->range.sizes[i] *= fitted->range.step;
        if (add_rung(fitted->plan, ladder, fitted->range.oracle, fitted->range.sizes, 0))
            return;
    }
}

static struct fc_climb last_climb(struct fc_plan *plan, bool oracle)
{
    const struct fc_finalist *winner = plan->finalists;
    const struct fc_demand *demand = &plan->planner.demand;
    int count = winner->scenario->strategies->deployment_count, serving = 0;
    double peak = demand->peak * fc_seconds(plan->planner.scenario->duration) / fmax(demand->requests, 1);
    struct range range = {oracle,      FC_NEW(plan->planner.arena, double, (size_t)count),
                          EVERY,       oracle ? RUNG_STEP * RUNG_STEP : RUNG_STEP,
                          MIDDLE_RUNG, MIDDLE_RUNG - 1};
    for (int i = 0; i < count; i++) {
        range.sizes[i] = oracle || winner->candidate->traits.is_constant ? 1 : fmax(peak, 1);
        serving += !winner->scenario->strategies->deployments[i].job;
    }
    if (serving == 1 || !size_each(plan, range))
        return climb_for(plan, range);
    range.below = range.above = 0;
    struct fc_climb climb = climb_for(plan, range);
    struct fitted *fitted = climb.ladder->design = FC_NEW(plan->planner.arena, struct fitted, 1);
    *fitted = (struct fitted){plan, range};
    climb.ladder->extend = enlarge_servers;
    return climb;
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

static bool is_listed(const struct fc_planner *planner, const char *name)
{
    FC_EACH_LADDER (ladder, planner)
        FC_EACH_RUNG (rung, ladder)
            if (fc_standing_of(rung, planner->plain)->runs && strcmp(rung->name, name) == 0)
                return true;
    return false;
}

/* Adds each finalist with its parts sized for another target. */
static void resize_parts(struct fc_plan *plan, double allowance)
{
    struct fc_planner *planner = &plan->planner;
    for (int i = 0; i < plan->finalist_count; i++) {
        struct fc_climb climb =
            fc_resizing(planner, plan->finalists[i].candidate, planner->plain, 1, allowance);
        struct fc_candidate *best = fc_finish_climbs(&plan->lab, &climb, 1) ? fc_foothold(&climb).best : NULL;
        if (best && !is_listed(planner, best->name))
            best->ladder =
                fc_add_ladder(planner, (struct fc_ladder){best, 1, .cost_rises = true, .may_commit = true,
                                                          .traits = best->traits, .opened = true});
    }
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
        if (plan->finalists->candidate->parts)
            resize_parts(plan, allowances[i]);
        else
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
    struct fc_climb climbs[2];
    climbs[0] = last_climb(plan, false);
    climbs[1] = last_climb(plan, true);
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

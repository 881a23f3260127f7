#include <math.h>
#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/input/text/zone.h"
#include "sim/study/plan/design.h"
#include "sim/study/plan/search.h"
#include "sim/study/plan/space.h"
#include "sim/study/plan/timetable.h"

enum { HOPELESS_RIGS_TRIED = 3, DESIGNS_REFINED = 2 };

#define IDLE_ENOUGH 0.02
#define ROOM_FOR_AUTOSCALING 2.0 /* with headroom, the peak could need a second node */
#define WORTH_REFINING 1.15

/* A candidate's model replaces that of its batches too. */
static bool names_several_models(const struct fc_scenario *scenario)
{
    const struct fc_model *first = NULL;
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++) {
        first = first ? first : each->model;
        if (each->model && !fc_same_model(each->model, first))
            return true;
    }
    return fc_has_several_models(scenario);
}

static bool check_conflicts(const struct fc_planner *planner, struct fc_error *error)
{
    static const char *const pins[][2] = {
        {"precisions", "precision"}, {"kv_precisions", "kv_precision"}, {"profiles", "profile"}};
    const struct fc_node *plan = fc_node_get(planner->stated, "plan");
    for (size_t i = 0; i < FC_COUNT(pins); i++)
        if (fc_node_get(plan, pins[i][0]) && fc_node_get(fc_stated_default(planner, "engine"), pins[i][1]))
            return FC_FAIL(error, fc_node_get(plan, pins[i][0])->key_at,
                           "plan.%s would override defaults.engine.%s; keep one of them", pins[i][0],
                           pins[i][1]);
    if (planner->limits->models && names_several_models(planner->scenario))
        return FC_FAIL(
            error, planner->limits->models->key_at,
            "the workloads use several models, so it is unclear which these replace; plan each model apart");
    const struct fc_node *purchase = fc_stated_default(planner, "purchase");
    if (purchase && strcmp(purchase->text, "spot") == 0 && !planner->limits->spot)
        return FC_FAIL(error, purchase->at,
                       "plan.spot is false, but the defaults buy spot; keep one of them");
    return true;
}

bool fc_check_catalog_space(const struct fc_planner *planner, struct fc_error *error)
{
    static const char *const chosen[] = {"deployments", "pools", "commitments", "api"};
    static const char *const of_one_instance[] = {"step_time", "profile", "kv_cache_tokens"};
    for (size_t i = 0; i < FC_COUNT(chosen); i++)
        if (fc_stated_default(planner, chosen[i]))
            return FC_FAIL(error, fc_stated_default(planner, chosen[i])->key_at,
                           "with no strategies, plan chooses the %s; remove this, or list strategies for it "
                           "to choose among",
                           chosen[i]);
    const struct fc_node *scaling = fc_stated_default(planner, "scaling");
    if (scaling && scaling->count != (size_t)(!!fc_node_get(scaling, "min") + !!fc_node_get(scaling, "max")) +
                                         (scaling->kind != FC_MAP))
        return FC_FAIL(
            error, scaling->key_at,
            "with no strategies, plan chooses the autoscaler, so only `min` and `max` may stand here; narrow "
            "it with plan.policies, or list strategies");
    for (size_t i = 0; i < FC_COUNT(of_one_instance) && !fc_stated_default(planner, "instance"); i++) {
        const struct fc_node *key = fc_node_get(fc_stated_default(planner, "engine"), of_one_instance[i]);
        if (key)
            return FC_FAIL(error, key->key_at,
                           "%s holds for one kind of hardware; state defaults.instance too%s", key->key,
                           strcmp(key->key, "profile") == 0 ? ", or list it under plan.profiles" : "");
    }
    if (fc_stated_default(planner, "ownership") && !fc_stated_default(planner, "instance"))
        return FC_FAIL(error, fc_stated_default(planner, "ownership")->key_at,
                       "ownership prices one kind of node; state defaults.instance too");
    bool interactive = false;
    for (int i = 0; i < planner->scenario->workload_count; i++) {
        const struct fc_workload *workload = &planner->scenario->workloads[i];
        interactive |= !fc_is_job(workload);
        if (!workload->model && !fc_is_job(workload) &&
            !fc_node_get(fc_stated_default(planner, "engine"), "step_time"))
            return FC_FAIL(error,
                           fc_node_get(fc_node_get(planner->stated, "workloads"), workload->name)->key_at,
                           "workload %s needs a `model` to plan for, such as llama-3.1-70b", workload->name);
    }
    if (!interactive)
        return FC_FAIL(error, fc_node_get(planner->stated, "workloads")->key_at,
                       "plan builds candidates for interactive workloads, and these are all jobs; list "
                       "strategies for it to choose among");
    return check_conflicts(planner, error);
}

static bool suits(const struct fc_design *design)
{
    static const enum fc_plan_policy policies[FC_FAMILIES] = {FC_PLAN_FIXED,         FC_PLAN_SCHEDULE,
                                                              FC_PLAN_AUTOSCALED,    FC_PLAN_AUTOSCALED,
                                                              FC_PLAN_SCALE_TO_ZERO, FC_PLAN_SCALE_TO_ZERO};
    const struct fc_planner *planner = design->planner;
    const struct fc_demand *demand = &planner->demand;
    double need = fc_most_replicas(design->rig, demand);
    bool idles = fc_demand_idle_share(demand) > IDLE_ENOUGH;
    if (!fc_plan_allows(planner->limits->policies, fc_plan_policy_names[policies[design->family]]))
        return false;
    /* A policy that is all the user allows is tried even where it has nothing to gain. */
    bool has_choice = fc_plan_allows(planner->limits->policies, "fixed");
    switch (design->family) {
    case FC_FAMILY_FIXED:
        return true;
    case FC_FAMILY_SCHEDULE:
        return design->week;
    case FC_FAMILY_OVER_SCHEDULE:
        return design->week && fc_plan_allows(planner->limits->policies, "schedule");
    case FC_FAMILY_AUTOSCALED:
        return !has_choice ||
               (demand->clients == 0 && ROOM_FOR_AUTOSCALING * need > fc_rig_step(design->rig));
    case FC_FAMILY_TO_ZERO:
        return (idles || !has_choice) && need > 1;
    default:
        return idles || !has_choice;
    }
}

static bool can_buy(const struct fc_design *design)
{
    const struct fc_planner *planner = design->planner;
    const struct fc_instance *instance = &design->rig->instance;
    const struct fc_node *purchase = fc_stated_default(planner, "purchase");
    if (purchase)
        return design->buying == (strcmp(purchase->text, "on-demand") == 0 ? FC_ALL_ON_DEMAND
                                  : strcmp(purchase->text, "owned") == 0   ? FC_ALL_OWNED
                                                                           : FC_AS_STATED) &&
               (design->buying != FC_ALL_OWNED || design->family == FC_FAMILY_FIXED);
    if (design->buying == FC_ALL_OWNED)
        return fc_stated_default(planner, "ownership") && design->family == FC_FAMILY_FIXED;
    if (design->buying == FC_AS_STATED || isnan(instance->price))
        return false;
    return design->buying == FC_ALL_ON_DEMAND ||
           (planner->limits->spot && instance->spot_price < instance->price &&
            (design->buying == FC_ALL_SPOT ||
             fc_most_replicas(design->rig, &planner->demand) > fc_rig_step(design->rig)));
}

static void add_design(struct fc_planner *planner, struct fc_design design)
{
    static const char *const policies[FC_FAMILIES] = {"fixed", "schedule",   "keda",
                                                      "keda",  "serverless", "serverless"};
    if (!can_buy(&design) || !suits(&design))
        return;
    struct fc_design *kept = FC_NEW(planner->arena, struct fc_design, 1);
    const struct fc_accelerator *accelerator = design.rig->instance.accelerator;
    *kept = design;
    fc_add_ladder(planner,
                  (struct fc_ladder){
                      .estimate = fc_design_estimate(kept),
                      .cost_rises = design.family <= FC_FAMILY_SCHEDULE,
                      .may_commit = design.buying == FC_ALL_ON_DEMAND || design.buying == FC_HALF_SPOT,
                      .only_workloads = planner->only_workloads,
                      .traits = {.accelerators = accelerator ? accelerator->name : "-",
                                 .policy = policies[design.family],
                                 .known = true,
                                 .uses_spot = design.buying == FC_ALL_SPOT || design.buying == FC_HALF_SPOT,
                                 .is_constant = design.family == FC_FAMILY_FIXED,
                                 .scales_to_zero = design.family >= FC_FAMILY_TO_ZERO},
                      .open = fc_open_design,
                      .design = kept});
}

static void add_designs(struct fc_planner *planner, const struct fc_rig *rig, const double *week)
{
    for (int family = 0; family < FC_FAMILIES; family++)
        for (int buying = 0; buying < FC_BUYINGS && family != FC_FAMILY_OVER_SCHEDULE; buying++)
            add_design(planner, (struct fc_design){planner, rig, week, family, buying, FC_MITIGATIONS});
}

/* With none that can meet the SLA, those that come nearest are run, to show what binds. */
static bool is_among_nearest(const struct fc_rig *rigs, const struct fc_rig *rig)
{
    int nearer = 0;
    for (bool earlier = true; rigs; rigs = rigs->next) {
        earlier &= rigs != rig;
        nearer += rigs->capacity.rate > 0 &&
                  (rigs->capacity.idle_strain < rig->capacity.idle_strain ||
                   (rigs->capacity.idle_strain == rig->capacity.idle_strain &&
                    (rigs->capacity.saturation > rig->capacity.saturation ||
                     (rigs->capacity.saturation == rig->capacity.saturation && earlier))));
    }
    return rig->capacity.rate > 0 && nearer < HOPELESS_RIGS_TRIED;
}

static void note_what_is_not_tried(struct fc_planner *planner, const double *week)
{
    const struct fc_plan_limits *limits = planner->limits;
    if (planner->model && (!limits->precisions || !limits->kv_precisions))
        FC_LEFT_OUT(planner, "Other precisions, unless plan.precisions and plan.kv_precisions allow them.");
    if (planner->model && !limits->models)
        FC_LEFT_OUT(planner, "Other models, unless plan.models allows them.");
    for (int i = 0; i < planner->scenario->workload_count; i++)
        if (fc_is_job(&planner->scenario->workloads[i]))
            FC_LEFT_OUT(planner,
                        "Other hardware for the jobs, which run on each candidate's own instance type.");
    if (!week)
        FC_LEFT_OUT(planner,
                    "Schedules: the traffic is flat, a closed loop, or too short to show a daily pattern.");
    FC_LEFT_OUT(planner,
                "Mixed instance types, other autoscalers and routers, snapshots, separate prefill pools and "
                "pay-per-token APIs. List them as strategies to compare them.");
}

/* In the zone that its schedules will state. A recording's own clock is UTC, whatever zone its dates are in.
 */
static const double *usual_week(const struct fc_planner *planner)
{
    struct fc_error error;
    struct fc_reader reader = {
        .arena = planner->arena, .error = &error, .cache = planner->source->reader.cache};
    struct fc_clock clock;
    return fc_zone_clock(&reader, planner->demand.timezone, planner->scenario->start,
                         planner->scenario->duration + FC_WEEK, &clock)
               ? fc_usual_week(planner->arena, &planner->demand, &clock)
               : NULL;
}

static bool add_ladders(struct fc_planner *planner, const char **why_none)
{
    *why_none = "no request arrives within `duration`, so there is no fleet to size";
    const struct fc_rig *rigs = planner->demand.sample_size ? fc_list_rigs(planner, why_none) : NULL;
    if (!rigs)
        return false;
    const double *week = usual_week(planner);
    int holding = 0, failing = 0;
    for (const struct fc_rig *rig = rigs; rig; rig = rig->next)
        ++*(rig->capacity.holds ? &holding : &failing);
    for (const struct fc_rig *rig = rigs; rig; rig = rig->next)
        if (holding ? rig->capacity.holds : is_among_nearest(rigs, rig))
            add_designs(planner, rig, week);
    if (failing)
        FC_LEFT_OUT(planner,
                    "%d of %d ways to place the model, which miss the SLA even with one request at a time.",
                    failing, failing + holding);
    note_what_is_not_tried(planner, week);
    *why_none = "no policy and way of buying that the limits allow suits this traffic and has a price";
    return planner->ladder_count;
}

/* Only a design that waits for starts can gain from faster ones. */
static bool may_refine(const struct fc_ladder *ladder)
{
    const struct fc_design *design = ladder->design;
    return ladder->opened && ladder->count && design->mitigation == FC_MITIGATIONS &&
           (design->family != FC_FAMILY_FIXED || ladder->traits.uses_spot);
}

static void refine(struct fc_planner *planner, const struct fc_ladder *ladder)
{
    struct fc_design design = *(const struct fc_design *)ladder->design;
    bool reacts = design.family > FC_FAMILY_SCHEDULE;
    for (design.mitigation = 0; design.mitigation < FC_MITIGATIONS; design.mitigation++) {
        bool helps = design.mitigation == FC_COMPILE_CACHE || reacts ||
                     (design.mitigation == FC_WARM_POOL && ladder->traits.uses_spot);
        bool needs_model = design.mitigation != FC_WARM_POOL;
        if (helps && (design.rig->model || !needs_model) &&
            fc_plan_allows(planner->limits->mitigations, fc_mitigation_names[design.mitigation]))
            add_design(planner, design);
    }
    if (design.family == FC_FAMILY_SCHEDULE) {
        design.family = FC_FAMILY_OVER_SCHEDULE;
        add_design(planner, design);
    }
}

static void add_refinements(struct fc_planner *planner, const struct fc_candidate *best)
{
    size_t count = planner->ladder_count;
    bool *taken = FC_NEW(planner->arena, bool, count);
    for (int i = 0; i < DESIGNS_REFINED; i++) {
        /* First the most hopeful that came near, then the most hopeful of all, which may have failed. */
        double least = best ? (i ? 1 : WORTH_REFINING) * fc_plain_cost(planner, best) : INFINITY;
        size_t next = count;
        for (size_t j = 0; j < count; j++) {
            struct fc_ladder *ladder = planner->ladders[j];
            const struct fc_candidate *found =
                fc_foothold(&(struct fc_climb){ladder, planner->plain, 0, 1, INFINITY}).best;
            double cost = i ? ladder->estimate : found ? fc_plain_cost(planner, found) : INFINITY;
            if (!taken[j] && may_refine(ladder) && cost < least) {
                least = cost;
                next = j;
            }
        }
        if (next == count)
            continue;
        taken[next] = true;
        refine(planner, planner->ladders[next]);
    }
    if (planner->ladder_count > count)
        FC_LEFT_OUT(planner, "Faster starts, other than one at a time on the %d most hopeful designs.",
                    DESIGNS_REFINED);
}

struct fc_candidate *fc_search_catalog(struct fc_planner *planner, const char **why_none)
{
    if (!add_ladders(planner, why_none))
        return NULL;
    *why_none = NULL;
    add_refinements(planner, fc_first_search(planner));
    struct fc_candidate *best = fc_search(planner, (struct fc_quest){1});
    FC_EACH_LADDER (ladder, planner)
        if (((const struct fc_design *)ladder->design)->doomed)
            FC_LEFT_OUT(
                planner,
                "Those spot designs in which the wait for a fallback in each outage would use up most of the "
                "breaches allowed. "
                "Unless defaults.spot states a market, it is taken to be one zone of the v100-calm preset.");
    return best;
}

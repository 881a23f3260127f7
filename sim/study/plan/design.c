#include "sim/study/plan/design.h"

#include <math.h>
#include <string.h>

#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "sim/study/plan/timetable.h"

enum { MOST_RUNGS = 256, SPARE_STEPS = 4 };

/* A ladder runs from a quarter of the fleet that the capacity calls for, to eight times that. */
#define LEANEST 0.25
#define AMPLEST 8.0
#define LEANEST_WITH_QUEUEING (1.0 / 64)
#define FIRST_GUESS 1.05
#define FLEET_STEP 1.025
#define TARGET_STEP 1.1
#define ROOM_TO_GROW 3.0 /* an autoscaler's `max`, over the need at the peak */

struct builder {
    const struct fc_design *design;
    const struct fc_rig *rig;
    const struct fc_demand *demand;
    struct fc_arena *arena;
    struct fc_ladder *ladder;
    int step;
    int least, most;  /* replicas, from the scenario's defaults */
    double need;      /* replicas at the peak, hopefully */
    double cold_need; /* the same with no cache hits */
};

static struct fc_node *parse(const struct builder *builder, const char *text)
{
    struct fc_error error;
    return fc_yaml_parse(&(struct fc_reader){.arena = builder->arena, .error = &error}, text, "plan");
}

static int whole_nodes(const struct builder *builder, double replicas)
{
    int filled = builder->step * (int)fmin(ceil(replicas / builder->step), 1e5);
    return FC_MAX(builder->least, FC_MIN(filled, builder->most));
}

static int on_demand_base(const struct builder *builder, int peak)
{
    return builder->design->buying == FC_HALF_SPOT ? peak / builder->step / 2 * builder->step : 0;
}

/* Of the published markets that have outages, the preset is the mildest. */
static const char *usual_market(const struct builder *builder)
{
    const struct fc_node *market = fc_stated_default(builder->design->planner, "spot");
    return fc_node_get(market, "outages") || fc_node_get(market, "availability") ||
                   fc_node_get(market, "preset")
               ? ""
               : "spot: {preset: v100-calm}";
}

static const char *add_pools(const struct builder *builder, struct fc_node *strategy, int peak)
{
    enum fc_buying buying = builder->design->buying;
    if (buying == FC_ALL_OWNED) {
        fc_node_put(strategy, "pools",
                    parse(builder, fc_arena_printf(builder->arena,
                                                   "[{name: owned, purchase: owned, max: %d}]", peak)));
        return ", owned";
    }
    /* Terms for buying nodes apply only where they are bought. */
    if (buying != FC_AS_STATED && fc_stated_default(builder->design->planner, "ownership"))
        fc_state(builder->arena, strategy, "ownership", "null");
    const char *market = usual_market(builder);
    if (market[0] && fc_mentions(fc_stated_default(builder->design->planner, "purchase"), "spot"))
        fc_node_underlay(builder->arena, strategy, parse(builder, market));
    if (buying != FC_ALL_SPOT && buying != FC_HALF_SPOT)
        return "";
    int base = on_demand_base(builder, peak);
    const char *first = base ? fc_arena_printf(builder->arena, "{name: base, max: %d}, ", base) : "";
    if (!fc_stated_default(builder->design->planner, "failback"))
        fc_state(builder->arena, strategy, "failback", "10m");
    fc_node_put(strategy, "pools",
                parse(builder, fc_arena_printf(builder->arena,
                                               "[%s{name: spot, purchase: spot%s%s}, {name: fallback}]",
                                               first, market[0] ? ", " : "", market)));
    return base ? fc_arena_printf(builder->arena, ", spot over %d", base) : ", spot";
}

static const char *add_mitigation(const struct builder *builder, struct fc_node *strategy)
{
    static const char *const settings[] = {[FC_COMPILE_CACHE] = "cold_start: {compile_cache: true}",
                                           [FC_WARM_POOL] = "warm_pool: {nodes: %d}",
                                           [FC_SLEEP] = "cold_start: {sleep: {keep: 30m}}",
                                           [FC_EAGER] = "engine: {enforce_eager: true}"};
    enum fc_mitigation mitigation = builder->design->mitigation;
    if (mitigation == FC_MITIGATIONS)
        return "";
    int nodes = (int)fc_ceil_div(builder->rig->gpus, builder->rig->instance.gpus);
    /* Of several pools, the last is the one that must be quick. */
    struct fc_node *pools = fc_node_get(strategy, "pools");
    fc_node_underlay(builder->arena, pools && mitigation == FC_WARM_POOL ? pools->last : strategy,
                     parse(builder, fc_arena_printf(builder->arena, settings[mitigation], nodes)));
    return fc_arena_printf(builder->arena, ", %s", fc_mitigation_names[mitigation]);
}

static struct fc_candidate *add_rung(const struct builder *builder, const char *policy,
                                     struct fc_node *scaling, int peak)
{
    struct fc_ladder *ladder = builder->ladder;
    struct fc_node *strategy = fc_node_copy(builder->arena, builder->rig->settings);
    fc_node_put(strategy, "scaling", scaling);
    if (builder->design->family >= FC_FAMILY_TO_ZERO &&
        !fc_stated_default(builder->design->planner, "router"))
        fc_state(builder->arena, strategy, "router", "packing");
    const char *buying = add_pools(builder, strategy, peak);
    ladder->rungs[ladder->count] =
        (struct fc_candidate){.name = fc_arena_printf(builder->arena, "%s%s%s%s%s", builder->rig->name,
                                                      builder->rig->name[0] ? ", " : "", policy, buying,
                                                      add_mitigation(builder, strategy)),
                              .ladder = ladder,
                              .strategy = strategy};
    return &ladder->rungs[ladder->count++];
}

/* Requests that can wait out a peak need only a fleet that keeps up on average. */
static double with_queueing(const struct builder *builder)
{
    double rate = builder->demand->requests / fc_seconds(builder->design->planner->scenario->duration);
    return fmax(rate / builder->rig->capacity.saturation, LEANEST_WITH_QUEUEING * builder->need);
}

static void build_fixed(const struct builder *builder)
{
    int top = whole_nodes(builder, fmax(AMPLEST * builder->cold_need, SPARE_STEPS * builder->step));
    int replicas = whole_nodes(builder, fmax(fmin(LEANEST * builder->need, with_queueing(builder)), 1));
    for (;; replicas = whole_nodes(builder, fmax(replicas + 1, floor(replicas * FLEET_STEP)))) {
        struct fc_node *scaling =
            parse(builder, fc_arena_printf(builder->arena, "{policy: fixed, replicas: %d}", replicas));
        if (replicas > 1000)
            fc_state(builder->arena, scaling, "max", "%d", replicas);
        struct fc_candidate *rung =
            add_rung(builder, fc_arena_printf(builder->arena, "fixed %d", replicas), scaling, replicas);
        rung->size = replicas;
        rung->estimate = fc_fleet_floor(builder->design, &replicas, 1);
        builder->ladder->start += replicas < FIRST_GUESS * builder->need && replicas < top;
        if (replicas >= top || builder->ladder->count == MOST_RUNGS)
            break;
    }
}

static struct fc_node *autoscaler(const struct builder *builder, double target, int least)
{
    int most = FC_MAX(whole_nodes(builder, fmax(ROOM_TO_GROW * builder->cold_need, 1)), least);
    int initial = whole_nodes(builder, builder->demand->load[0] / builder->rig->capacity.rate *
                                           builder->rig->capacity.concurrency / target);
    struct fc_node *scaling =
        parse(builder, fc_arena_printf(builder->arena, "{target: %g, min: %d, max: %d, initial: %d}", target,
                                       least, most, FC_MAX(least, FC_MIN(initial, most))));
    if (builder->design->family >= FC_FAMILY_TO_ZERO)
        fc_state(builder->arena, scaling, "policy", "serverless");
    else
        fc_node_underlay(builder->arena, scaling,
                         parse(builder, "{policy: keda, metric: concurrency, behavior: {scaleDown: "
                                        "{stabilizationWindowSeconds: 900}}}"));
    return scaling;
}

static double round_target(double target)
{
    return target >= 10 ? round(target) : fmax(round(10 * target), 1) / 10;
}

static void add_timetable(const struct builder *builder, const struct fc_timetable *timetable, fc_time lead)
{
    struct fc_node *schedule = fc_node_new(builder->arena, FC_MAP, FC_NOWHERE), *scaling = schedule;
    bool as_floor = builder->design->family == FC_FAMILY_OVER_SCHEDULE;
    if (as_floor) {
        scaling = autoscaler(builder, round_target(builder->rig->capacity.concurrency), timetable->least);
        fc_node_take(scaling, "initial");
        if (timetable->most > ROOM_TO_GROW * builder->cold_need)
            fc_state(builder->arena, scaling, "max", "%d", timetable->most);
        fc_node_put(scaling, "floor", schedule);
    } else {
        fc_state(builder->arena, scaling, "policy", "schedule");
        fc_state(builder->arena, scaling, "min", "%d", timetable->least);
        if (timetable->most > 1000)
            fc_state(builder->arena, scaling, "max", "%d", timetable->most);
    }
    if (builder->demand->timezone)
        fc_state(builder->arena, schedule, "timezone", "%s", builder->demand->timezone);
    fc_node_put(schedule, "windows", fc_timetable_windows(builder->arena, timetable, lead));
    struct fc_candidate *rung =
        add_rung(builder,
                 fc_arena_printf(builder->arena, "%sschedule %d-%d (mean %.3g)", as_floor ? "keda over " : "",
                                 timetable->least, timetable->most, timetable->mean),
                 scaling, timetable->most);
    rung->size = timetable->mean;
    /* A part of a week may be quieter than the whole. */
    const struct fc_scenario *scenario = builder->design->planner->scenario;
    if (scenario->duration % FC_WEEK == 0 || builder->design->planner->window.repeats)
        rung->estimate = fc_fleet_floor(builder->design, timetable->replicas, FC_WEEK_SLOTS);
}

static void build_schedules(const struct builder *builder)
{
    struct fc_timetable timetable = {0};
    fc_time lead = builder->design->lead;
    double factor = LEANEST, previous = -1,
           top = fmax(AMPLEST * builder->cold_need, SPARE_STEPS * builder->step) / builder->need;
    for (; factor <= top && builder->ladder->count < MOST_RUNGS;
         factor *= factor < AMPLEST ? FLEET_STEP : TARGET_STEP) {
        fc_fill_timetable(builder->design->week, builder->rig->capacity.rate / factor, builder->step,
                          builder->least, builder->most, lead, &timetable);
        if (timetable.least == timetable.most || timetable.mean <= previous * 1.005)
            continue;
        if (factor <= FIRST_GUESS)
            builder->ladder->start = builder->ladder->count;
        previous = timetable.mean;
        add_timetable(builder, &timetable, lead);
    }
}

static void build_targets(const struct builder *builder)
{
    bool to_zero = builder->design->family == FC_FAMILY_TO_ZERO;
    double concurrency = builder->rig->capacity.concurrency, previous = 0;
    for (int i = 0; pow(TARGET_STEP, i) <= AMPLEST / LEANEST; i++) {
        double target = round_target(2 * concurrency / pow(TARGET_STEP, i));
        if (target == previous)
            continue;
        previous = target;
        struct fc_node *scaling = autoscaler(builder, target, to_zero ? 0 : whole_nodes(builder, 1));
        if (to_zero)
            fc_state(builder->arena, scaling, "idle_timeout", "5m");
        builder->ladder->start += target > concurrency / 2;
        add_rung(builder,
                 fc_arena_printf(builder->arena, "%s target %g", to_zero ? "scale-to-zero" : "keda", target),
                 scaling, whole_nodes(builder, builder->need));
    }
}

static void build_timeouts(const struct builder *builder)
{
    static const char *const timeouts[] = {"10s", "20s", "30s", "45s", "1m",  "90s", "2m",
                                           "3m",  "4m",  "5m",  "7m",  "10m", "15m", "20m",
                                           "30m", "45m", "1h",  "90m", "2h",  "3h",  "4h"};
    for (size_t i = 0; i < FC_COUNT(timeouts); i++) {
        struct fc_node *scaling =
            autoscaler(builder, round_target(fmax(builder->rig->capacity.concurrency, 1)), 0);
        fc_state(builder->arena, scaling, "idle_timeout", "%s", timeouts[i]);
        add_rung(builder, fc_arena_printf(builder->arena, "scale-to-zero after %s", timeouts[i]), scaling,
                 whole_nodes(builder, builder->need));
    }
    builder->ladder->start = builder->ladder->count / 2;
}

static int stated_bound(const struct fc_planner *planner, const char *key, int otherwise)
{
    const char *text = fc_node_text(fc_stated_default(planner, "scaling"), key);
    long double value;
    return text && fc_parse_number(text, &value) && value >= 0 && value <= 1e6 ? (int)value : otherwise;
}

static void size_up(const struct builder *builder, struct fc_design *design)
{
    int peak = whole_nodes(builder, builder->need);
    struct fc_candidate *probe =
        add_rung(builder, "", parse(builder, "{policy: fixed, replicas: 1, min: 0}"), peak);
    struct fc_scenario *scenario = fc_lab_read(design->planner->lab, probe, &(struct fc_condition){0});
    builder->ladder->count--;
    if (scenario)
        fc_size_up_design(design, scenario->strategies->deployments, on_demand_base(builder, peak));
    fc_scenario_free(scenario);
}

void fc_open_design(struct fc_ladder *ladder)
{
    static void (*const builds[FC_FAMILIES])(const struct builder *) = {
        build_fixed, build_schedules, build_targets, build_schedules, build_targets, build_timeouts};
    struct fc_design *design = ladder->design;
    const struct fc_planner *planner = design->planner;
    struct builder builder = {design,
                              design->rig,
                              &planner->demand,
                              planner->arena,
                              ladder,
                              fc_rig_step(design->rig),
                              stated_bound(planner, "min", 0),
                              stated_bound(planner, "max", 1000000),
                              fc_replicas_for(design->rig, &planner->demand, planner->demand.peak),
                              fc_most_replicas(design->rig, &planner->demand)};
    ladder->rungs = FC_NEW(planner->arena, struct fc_candidate, MOST_RUNGS);
    size_up(&builder, design);
    ladder->estimate = fc_design_estimate(design);
    if (!design->doomed && (design->family < FC_FAMILY_TO_ZERO || !builder.least))
        builds[design->family](&builder);
}

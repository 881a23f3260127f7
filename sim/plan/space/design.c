#include "sim/plan/space/design.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

#include "sim/export/recipe.h"
#include "sim/input/text/units.h"
#include "sim/plan/space/schedule_style.h"

enum { MOST_RUNGS = 400, SPARE_STEPS = 8, STRIDE = 2 };

#define FLEET_STEP 1.025
#define HPA_TOLERANCE 1.1
#define TARGET_STEP 1.03
#define LEANEST 0.25 /* a fleet, over what one replica's capacity calls for */
#define AMPLEST 16.0
#define AMPLEST_FOR_SPIKES 64.0
#define ROOM_TO_GROW 3.0 /* an autoscaler's `max`, over its fleet at the usual peak */
#define WARM_SHARE 0.1   /* of that fleet */

/* A design, with what its rungs are made from. */
struct blueprint {
    struct fc_design design;
    const struct fc_service *service;
    struct fc_fleet_limits limits;
    double peak_need;
    struct fc_week_shape *week; /* NULL without a schedule */
    fc_time lead;
    bool is_raised;            /* its least replicas are those that are paid for anyway */
    double values[MOST_RUNGS]; /* replicas, a schedule's headroom, a target, a cap, or seconds of hold */
    double sizes[MOST_RUNGS];
    int count, start;
};

/* Where a search begins. */
static double usual_headroom(const struct fc_service *service)
{
    return fc_is_sampled(service) ? 1.8 : 1.1;
}

/* How much further the limits on a fleet's size must reach for this traffic than for the usual kind. */
static double wildness_of(const struct fc_service *service)
{
    return fmax(service->load.burst_factor, service->load.surge_factor / ROOM_TO_GROW);
}

/* A serverless provider takes only a whole number. */
static double round_target(const struct fc_design *design, double target)
{
    if (fc_is_serverless(&design->replica->config->instance))
        return fmax(round(target), 1);
    return target >= 30  ? round(target)
           : target >= 3 ? round(10 * target) / 10
                         : fmax(round(100 * target), 1) / 100;
}

/* In replicas, of a schedule's busiest time. */
static double busiest_need(const struct blueprint *blueprint)
{
    return gsl_stats_max(blueprint->week->rates, 1, FC_WEEK_SLOTS) / blueprint->design.replica->capacity.rate;
}

static struct fc_week_fleet staff(const struct blueprint *blueprint, double headroom,
                                  struct fc_fleet_limits limits)
{
    struct fc_week_fleet fleet;
    if (blueprint->design.top_headroom > 0)
        limits.most = fc_round_fleet(limits, blueprint->design.top_headroom * busiest_need(blueprint));
    fc_staff_week(blueprint->week, blueprint->design.replica->capacity.rate / headroom,
                  blueprint->design.policy == FC_PLAN_SCHEDULE ? blueprint->design.buffer : 0, limits,
                  &fleet);
    return fleet;
}

static const char *choose_schedule(const struct blueprint *blueprint, double headroom,
                                   struct fc_fleet_limits limits, struct fc_scaling_choice *scaling,
                                   struct fc_arena *arena)
{
    struct fc_week_fleet fleet = staff(blueprint, headroom, limits);
    scaling->min = fleet.least;
    scaling->max = fleet.most;
    scaling->schedule = fc_schedule_of(arena, &fleet, blueprint->lead);
    return fleet.least == fleet.most ? fc_arena_printf(arena, "%d", fleet.least)
                                     : fc_arena_printf(arena, "schedule %d-%d", fleet.least, fleet.most);
}

/* Returns what its name says of the floor. */
static const char *choose_floor(const struct blueprint *blueprint, double headroom,
                                struct fc_scaling_choice *scaling, struct fc_arena *arena)
{
    const struct fc_design *design = &blueprint->design;
    struct fc_fleet_limits limits = blueprint->limits;
    limits.least = scaling->min = fc_round_fleet(limits, 1);
    if (design->floor == FC_SCHEDULED_FLOOR)
        return fc_arena_printf(
            arena, " over %s",
            choose_schedule(blueprint, design->floor_share * headroom, limits, scaling, arena));
    if (design->floor == FC_FLAT_FLOOR)
        scaling->min = fc_round_fleet(limits, design->floor_share * headroom *
                                                  fc_replicas_needed(blueprint->service, design->replica,
                                                                     blueprint->service->load.mean));
    return design->floor == FC_FLAT_FLOOR || blueprint->is_raised
               ? fc_arena_printf(arena, " over %d", scaling->min)
               : "";
}

/* A serverless provider has no KEDA. An autoscaled design there is its own autoscaler, kept above a floor. */
static bool scales_as_serverless(const struct fc_design *design)
{
    return design->policy == FC_PLAN_SCALE_TO_ZERO ||
           (design->policy == FC_PLAN_AUTOSCALED && fc_is_serverless(&design->replica->config->instance));
}

/* In replicas, of the highest spike or burst. */
static double highest_need(const struct blueprint *blueprint)
{
    const struct fc_usual_load *load = &blueprint->service->load;
    double spike = load->spikes.highest * fc_load_scale(load) / fmax(load->peak, 1e-12);
    return blueprint->peak_need * fmax(fmax(load->burst_factor, load->surge_factor), spike);
}

/* Returns its name. */
static const char *choose_autoscaler(const struct blueprint *blueprint, double value,
                                     struct fc_scaling_choice *scaling, struct fc_arena *arena)
{
    const struct fc_design *design = &blueprint->design;
    const struct fc_service *service = blueprint->service;
    double concurrency = design->replica->capacity.concurrency;
    bool to_zero = design->policy == FC_PLAN_SCALE_TO_ZERO;
    const char *floor = to_zero ? "" : choose_floor(blueprint, concurrency / value, scaling, arena);
    scaling->target = design->hold && !design->is_capped
                          ? value
                          : round_target(design, fmax(concurrency / usual_headroom(service), 1));
    /* Modal refuses a target above the limit, and no load could reach one. */
    if (design->overflow_at > 0 && fc_is_serverless(&design->replica->config->instance))
        scaling->target = fmin(scaling->target, fc_serving_of(service, design).overflow_at);
    scaling->hold = design->hold ? design->hold : fc_time_from_ns(value * FC_SECOND);
    scaling->buffer = design->buffer;
    int floor_peak = FC_MAX(scaling->min, scaling->max);
    double headroom = fmax(concurrency / scaling->target, 1);
    double peak = fmax(fc_round_fleet(blueprint->limits, headroom * blueprint->peak_need), 1);
    scaling->max = design->is_capped
                       ? (int)value
                       : fc_round_fleet(blueprint->limits,
                                        ROOM_TO_GROW * fmax(scaling->max, peak * wildness_of(service)));
    if (design->room > 0)
        scaling->max = FC_MIN(
            scaling->max,
            FC_MAX(floor_peak, fc_round_fleet(blueprint->limits, design->room * highest_need(blueprint))));
    scaling->initial =
        FC_MAX(scaling->min,
               fc_round_fleet(blueprint->limits,
                              headroom * usual_headroom(service) / 1.1 *
                                  fc_replicas_needed(service, design->replica, service->load.rates[0])));
    scaling->initial = FC_MIN(scaling->initial, scaling->max);
    const char *hold = fc_arena_printf(arena, "%s", fc_format_duration(scaling->hold).text);
    scaling->policy = scales_as_serverless(design) ? FC_PLAN_SCALE_TO_ZERO : FC_PLAN_AUTOSCALED;
    if (!to_zero)
        return fc_arena_printf(arena, "%s target %g%s%s, down after %s",
                               scales_as_serverless(design) ? "serverless" : "keda", scaling->target, floor,
                               design->room > 0 ? fc_arena_printf(arena, ", at most %d", scaling->max) : "",
                               hold);
    return fc_arena_printf(arena, "scale-to-zero after %s, target %g%s%s", hold, scaling->target,
                           design->is_capped ? fc_arena_printf(arena, ", at most %d", scaling->max) : "",
                           design->buffer ? ", a spare" : "");
}

static const char *choose_scaling(const struct blueprint *blueprint, int rung,
                                  struct fc_scaling_choice *scaling, struct fc_arena *arena)
{
    double value = blueprint->values[rung];
    scaling->policy = blueprint->design.policy;
    if (scaling->policy >= FC_PLAN_AUTOSCALED)
        return choose_autoscaler(blueprint, value, scaling, arena);
    if (scaling->policy == FC_PLAN_FIXED)
        return fc_arena_printf(arena, "fixed %d", scaling->max = (int)value);
    const char *name = choose_schedule(blueprint, value, blueprint->limits, scaling, arena);
    if (scaling->min == scaling->max) {
        *scaling = (struct fc_scaling_choice){FC_PLAN_FIXED, .max = scaling->max};
        return fc_arena_printf(arena, "fixed %s", name);
    }
    return fc_arena_printf(arena, scaling->schedule.mean < 100 ? "%s (mean %.3g)" : "%s (mean %.0f)", name,
                           scaling->schedule.mean);
}

/* NULL where the limits ask for host memory, and the replica has too little. */
static const struct fc_node *tiers_of(const struct fc_design *design)
{
    return design->kv_tiers && design->kv_tiers->kind == FC_SCALAR ? design->replica->config->host_tier
                                                                   : design->kv_tiers;
}

/* In requests; 0 for none. */
static int overflow_limit(const struct fc_design *design)
{
    return design->replica && design->overflow_at > 0
               ? (int)fmax(round(design->overflow_at * design->replica->capacity.concurrency), 1)
               : 0;
}

struct fc_deployment_choice fc_serving_of(const struct fc_service *service, const struct fc_design *design)
{
    struct fc_deployment_choice choice = fc_deployment_of(design->replica, design->buying);
    if (!service->input.pins.router)
        choice.router = design->load_factor > 0        ? "prefix-affinity"
                        : scales_as_serverless(design) ? "packing"
                                                       : NULL;
    choice.load_factor = design->load_factor;
    choice.kv_tiers = tiers_of(design);
    choice.overflow_at = overflow_limit(design);
    return choice;
}

/* Returns its name. `choice` has the whole fleet as its own. */
static const char *split_fleet(const struct fc_replica *replica, struct fc_deployment_choice *choice,
                               struct fc_arena *arena)
{
    choice->decoders = choice->scaling.max / (replica->prefillers + replica->decoders) * replica->decoders;
    choice->scaling.max -= choice->decoders;
    return fc_arena_printf(arena, "fixed %d prefill + %d decode", choice->scaling.max, choice->decoders);
}

static const char *name_tiers(const struct fc_node *tiers, const char *name, struct fc_arena *arena)
{
    FC_EACH_CHILD (tier, tiers)
        if (fc_node_text(tier, "capacity"))
            name = fc_arena_printf(arena, "%s, %s %s cache", name, fc_node_text(tier, "capacity"), tier->key);
    return name;
}

static const char *name_extras(const struct fc_deployment_choice *choice, struct fc_arena *arena)
{
    const char *name = choice->buying == FC_ALL_OWNED ? ", owned"
                       : choice->base                 ? fc_arena_printf(arena, ", spot over %d", choice->base)
                       : choice->buying == FC_ALL_SPOT || choice->buying == FC_SPOT_OVER_BASE ? ", spot"
                                                                                              : "";
    if (choice->load_factor > 0)
        name = fc_arena_printf(arena, "%s, affinity %g", name, choice->load_factor);
    if (choice->kv_tiers)
        name = name_tiers(choice->kv_tiers, name, arena);
    if (choice->overflow_at)
        name = fc_arena_printf(arena, "%s, API beyond %d", name, choice->overflow_at);
    for (int i = 0; i < FC_MITIGATIONS; i++)
        if (choice->mitigations & 1U << i)
            name = fc_arena_printf(arena, "%s, %s", name, fc_mitigation_names[i]);
    return name;
}

/* An autoscaler's is the same at every target. Otherwise a target that is a little safer could cost a whole
 * node more, and hide the cheaper ones beyond it. */
static int base_under_spot(const struct blueprint *blueprint, const struct fc_scaling_choice *scaling)
{
    int step = blueprint->limits.step,
        peak = blueprint->design.policy < FC_PLAN_AUTOSCALED
                   ? scaling->max
                   : fc_round_fleet(blueprint->limits,
                                    usual_headroom(blueprint->service) * blueprint->peak_need);
    return step * (blueprint->design.has_low_base ? FC_MAX(peak / step / 4, 1) : peak / step / 2);
}

static struct fc_strategy_choice choose(const struct fc_ladder *ladder, int rung, struct fc_arena *arena)
{
    const struct blueprint *blueprint = ladder->design;
    const struct fc_design *design = &blueprint->design;
    struct fc_deployment_choice *choice = FC_NEW(arena, struct fc_deployment_choice, 1);
    if (!design->replica)
        return (struct fc_strategy_choice){"the API alone", .deployments = choice, .deployment_count = 1};
    *choice = fc_serving_of(blueprint->service, design);
    const char *policy = choose_scaling(blueprint, rung, &choice->scaling, arena),
               *replica = design->replica->config->name;
    choice->base = design->buying == FC_SPOT_OVER_BASE ? base_under_spot(blueprint, &choice->scaling) : 0;
    choice->mitigations = design->mitigations;
    choice->spare_replicas = (int)fmax(round(WARM_SHARE * blueprint->peak_need), 1);
    choice->workloads = blueprint->service->scenario;
    if (design->replica->decoders)
        policy = split_fleet(design->replica, choice, arena);
    return (struct fc_strategy_choice){fc_arena_printf(arena, "%s%s%s%s", replica, replica[0] ? ", " : "",
                                                       policy, name_extras(choice, arena)),
                                       .deployments = choice, .deployment_count = 1};
}

const struct fc_design *fc_design_of(const struct fc_ladder *ladder)
{
    return ladder->choose == choose ? &((const struct blueprint *)ladder->design)->design : NULL;
}

bool fc_is_on_instance(const struct fc_ladder *ladder, const void *name)
{
    const struct fc_design *design = fc_design_of(ladder);
    return design && design->replica && strcmp(design->replica->config->instance.name, name) == 0;
}

static void add_rung(struct blueprint *blueprint, double value, double size, bool is_lean)
{
    if (blueprint->count == MOST_RUNGS)
        return;
    blueprint->start = is_lean || !blueprint->count ? blueprint->count : blueprint->start;
    blueprint->values[blueprint->count] = value;
    blueprint->sizes[blueprint->count++] = size;
}

static double amplest_fleet(const struct blueprint *blueprint)
{
    return fmax(AMPLEST * blueprint->peak_need * wildness_of(blueprint->service),
                SPARE_STEPS * blueprint->limits.step);
}

/* Requests that can wait out a peak need only a fleet that keeps up on average. */
static void lay_out_fixed(struct blueprint *blueprint)
{
    const struct fc_replica *replica = blueprint->design.replica;
    struct fc_fleet_limits limits = blueprint->limits;
    double guess = usual_headroom(blueprint->service) * blueprint->peak_need;
    double leanest = blueprint->design.overflow_at > 0
                         ? 0
                         : LEANEST * blueprint->service->load.mean / replica->capacity.saturation;
    int top = fc_round_fleet(limits, amplest_fleet(blueprint));
    for (int replicas = 0, before = -1; replicas < top && replicas > before;) {
        before = replicas;
        limits.step = fc_flow_bundle(replicas, replica->per_node);
        limits.step = limits.step % replica->per_node ? replica->per_node : limits.step;
        replicas =
            fc_round_fleet(limits, fmax(fmax(replicas + 1, floor(leanest)), floor(replicas * FLEET_STEP)));
        if (replicas > before)
            add_rung(blueprint, replicas, replicas, before < guess);
    }
}

/* Each half fills its own nodes, and all rungs have one ratio, so that they share a response. */
static void lay_out_splits(struct blueprint *blueprint)
{
    const struct fc_replica *replica = blueprint->design.replica;
    int step = replica->per_node * (replica->prefillers + replica->decoders);
    double guess = usual_headroom(blueprint->service) * blueprint->peak_need,
           top = fmin(fmax(amplest_fleet(blueprint), step), blueprint->limits.most);
    for (int steps =
             (int)fmax(LEANEST * blueprint->service->load.mean / replica->capacity.saturation / step, 1);
         (double)steps * step <= top; steps = FC_MAX(steps + 1, (int)(steps * FLEET_STEP)))
        add_rung(blueprint, steps * step, steps * step, (steps - 1) * step < guess);
}

/* One replica alone must leave room for chance that a fleet shares, so these too reach down from its
 * saturation. */
static void lay_out_schedules(struct blueprint *blueprint)
{
    double before = -1, top = amplest_fleet(blueprint) / fmax(blueprint->peak_need, busiest_need(blueprint));
    double spare = fmin(
        fmax(blueprint->design.replica->capacity.saturation / blueprint->design.replica->capacity.rate, 1),
        AMPLEST);
    for (double headroom = LEANEST / pow(FLEET_STEP, round(log(spare) / log(FLEET_STEP))); headroom <= top;) {
        struct fc_week_fleet fleet = staff(blueprint, headroom, blueprint->limits);
        if (fleet.least < fleet.most && fleet.mean > before * 1.005) {
            add_rung(blueprint, headroom, fleet.mean, headroom <= usual_headroom(blueprint->service));
            before = fleet.mean;
        }
        headroom *= headroom < AMPLEST ? FLEET_STEP : 1.2;
    }
}

/* No load can pass the limit for overflow, so a target within the HPA's tolerance of it would never grow the
 * fleet. Spikes out of a quiet hour may take a target so low that their first requests start the whole fleet.
 */
static void lay_out_targets(struct blueprint *blueprint)
{
    int limit = fc_serving_of(blueprint->service, &blueprint->design).overflow_at;
    double concurrency = blueprint->design.replica->capacity.concurrency,
           before = !limit                                     ? INFINITY
                    : scales_as_serverless(&blueprint->design) ? limit
                                                               : limit / HPA_TOLERANCE;
    double amplest = fc_has_stray_spikes(&blueprint->service->load) ? AMPLEST_FOR_SPIKES : AMPLEST;
    for (int i = 0; pow(TARGET_STEP, i) <= amplest / LEANEST; i++) {
        double headroom = LEANEST * pow(TARGET_STEP, i),
               target = round_target(&blueprint->design, concurrency / headroom);
        if (target < before)
            add_rung(blueprint, target, 0, headroom <= usual_headroom(blueprint->service));
        before = fmin(before, target);
    }
}

static void lay_out_holds(struct blueprint *blueprint)
{
    static const int seconds[] = {10,  20,  30,   45,   60,   90,   120,  180,  240,   300,  420,
                                  600, 900, 1200, 1800, 2700, 3600, 5400, 7200, 10800, 14400};
    for (size_t i = 0; i < FC_COUNT(seconds); i++)
        add_rung(blueprint, seconds[i], 0, seconds[i] <= 600);
}

static bool fit_schedule(struct blueprint *blueprint, struct fc_arena *arena)
{
    const struct fc_service *service = blueprint->service;
    /* A short recording that is looped to fill a week has no more days for that. */
    for (int i = 0; i < service->scenario->workload_count; i++) {
        fc_time span = fc_traffic_span(&service->scenario->workloads[i].traffic);
        if (span && span <= 2 * FC_DAY)
            return false;
    }
    blueprint->week = FC_NEW(arena, struct fc_week_shape, 1);
    if (!fc_plan_allows(service->input.limits.policies, "schedule") ||
        !fc_fit_week(service->scenario, &service->load, fc_style_of_schedule(service, &blueprint->design),
                     blueprint->week))
        return false;
    double *rates = blueprint->week->rates,
           top = (1 - blueprint->design.top_cut) * gsl_stats_max(rates, 1, FC_WEEK_SLOTS);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        rates[slot] = fmin(rates[slot], top);
    blueprint->lead = fc_lead_of_schedule(service, &blueprint->design);
    return true;
}

static bool is_allowed(const struct fc_service *service, const struct fc_design *design)
{
    const struct fc_plan_limits *limits = &service->input.limits;
    if (!design->replica)
        return limits->api;
    for (int i = 0; i < FC_MITIGATIONS; i++)
        if (design->mitigations & 1U << i && (!fc_plan_allows(limits->mitigations, fc_mitigation_names[i]) ||
                                              (i != FC_WARM_POOL && !design->replica->config->model)))
            return false;
    return fc_plan_allows(limits->policies, fc_plan_policy_names[design->policy]) &&
           fc_can_buy(service, design->replica, design->buying) &&
           (design->buying != FC_ALL_OWNED || design->policy == FC_PLAN_FIXED) &&
           ((design->policy != FC_PLAN_SCALE_TO_ZERO && !design->closes) || !service->input.pins.min) &&
           (design->overflow_at == 0 || limits->api);
}

static bool commits(const struct fc_design *design)
{
    return design->replica && (design->buying == FC_ALL_ON_DEMAND || design->buying == FC_SPOT_OVER_BASE);
}

static bool are_the_same(const struct fc_design *a, const struct fc_design *b)
{
    return a->replica == b->replica && a->policy == b->policy && a->buying == b->buying &&
           a->mitigations == b->mitigations && a->floor == b->floor && a->floor_share == b->floor_share &&
           a->widening == b->widening && a->spikes.share == b->spikes.share &&
           a->spikes.quiet_days == b->spikes.quiet_days && a->has_low_base == b->has_low_base &&
           a->closes == b->closes && a->top_cut == b->top_cut && a->top_headroom == b->top_headroom &&
           a->room == b->room && a->hold == b->hold && a->is_capped == b->is_capped &&
           a->buffer == b->buffer && a->kv_tiers == b->kv_tiers && a->load_factor == b->load_factor &&
           overflow_limit(a) == overflow_limit(b);
}

static int replicas_on(const struct fc_design *design, double nodes)
{
    const struct fc_replica_config *config = design->replica->config;
    return design->replica->per_node *
           (int)(nodes / (double)fc_ceil_div(config->gpus, config->instance.gpus) + 1e-9);
}

/* Those that fit on the nodes which are held already. */
static int replicas_held(struct fc_arena *arena, const struct fc_service *service,
                         const struct fc_design *design)
{
    const struct fc_offer_list *offers = fc_list_offers(arena, &service->input, design->replica->config);
    double nodes = 0;
    for (int i = 0; i < offers->held_count; i++)
        nodes += offers->held[i].offer->use == FC_COVERS_RENT ? offers->held[i].count : 0;
    return replicas_on(design, nodes);
}

static bool lay_out(struct blueprint *blueprint, struct fc_arena *arena)
{
    const struct fc_design *design = &blueprint->design;
    const struct fc_service *service = blueprint->service;
    if (!design->replica) {
        add_rung(blueprint, 0, 0, true);
        return true;
    }
    blueprint->limits =
        (struct fc_fleet_limits){design->replica->per_node, service->input.pins.min, service->input.pins.max};
    /* Over a horizon a smaller fleet can seem the cheaper, but it would pay the API for work that held nodes
     * do for nothing. */
    if (design->overflow_at > 0 && design->policy != FC_PLAN_SCALE_TO_ZERO && commits(design)) {
        int held = fc_round_fleet(blueprint->limits, replicas_held(arena, service, design));
        blueprint->is_raised = held > fc_round_fleet(blueprint->limits, 1);
        blueprint->limits.least = held;
    }
    blueprint->peak_need = fc_replicas_needed(service, design->replica, service->load.peak);
    if ((design->policy == FC_PLAN_SCHEDULE || design->floor == FC_SCHEDULED_FLOOR) &&
        !fit_schedule(blueprint, arena))
        return false;
    if (design->replica->decoders && design->overflow_at > 0)
        return false;
    (design->replica->decoders                              ? lay_out_splits
     : design->policy == FC_PLAN_FIXED || design->is_capped ? lay_out_fixed
     : design->policy == FC_PLAN_SCHEDULE                   ? lay_out_schedules
     : design->hold                                         ? lay_out_targets
                                                            : lay_out_holds)(blueprint);
    return blueprint->count;
}

/* It has no rungs when the design does not suit the traffic. */
static struct fc_ladder ladder_of(struct fc_arena *arena, struct fc_service *service, struct fc_design design)
{
    struct blueprint *blueprint = FC_NEW(arena, struct blueprint, 1);
    blueprint->design = design;
    blueprint->service = service;
    if (!lay_out(blueprint, arena))
        return (struct fc_ladder){0};
    return (struct fc_ladder){service,
                              blueprint->count,
                              blueprint->start,
                              STRIDE,
                              choose,
                              blueprint,
                              design.policy < FC_PLAN_AUTOSCALED ? blueprint->sizes : NULL,
                              design.policy >= FC_PLAN_AUTOSCALED ? design.replica : NULL,
                              commits(&design) ? design.replica->config : NULL};
}

/* At lean targets a floor can be no more than the one node that the autoscaler keeps anyway. Such a rung is
 * the design without a floor, and must not win in its place, since the fleet would then grow as one with a
 * floor. */
static int first_rung_with_floor(const struct blueprint *blueprint)
{
    const struct fc_design *design = &blueprint->design;
    struct fc_arena arena = {0};
    int rung = 0;
    for (; design->floor != FC_NO_FLOOR && rung < blueprint->count; rung++) {
        struct fc_scaling_choice scaling = {0};
        choose_floor(blueprint, design->replica->capacity.concurrency / blueprint->values[rung], &scaling,
                     &arena);
        if (FC_MAX(scaling.min, scaling.max) > fc_round_fleet(blueprint->limits, 1))
            break;
    }
    fc_arena_free(&arena);
    return rung;
}

struct fc_ladder *fc_ladder_for(struct fc_planner *planner, struct fc_service *service,
                                struct fc_design design)
{
    if (design.replica && !tiers_of(&design))
        design.kv_tiers = NULL;
    if (!is_allowed(service, &design))
        return NULL;
    for (size_t i = 0; i < service->ladder_count; i++)
        if (are_the_same(fc_design_of(service->ladders[i]), &design))
            return service->ladders[i];
    struct fc_ladder ladder = ladder_of(planner->arena, service, design);
    int lowest = ladder.count ? first_rung_with_floor(ladder.design) : 0;
    if (lowest == ladder.count)
        return NULL;
    struct fc_ladder *added = fc_add_ladder(planner, ladder);
    added->plain.results.lowest = lowest;
    return added;
}

struct fc_ladder *fc_ladder_aside(struct fc_planner *planner, const struct fc_service *service,
                                  struct fc_design design, double factor)
{
    struct fc_service *scaled = FC_NEW(planner->arena, struct fc_service, 1);
    struct fc_usual_load *load = &scaled->load;
    *scaled = *service;
    load->rates = FC_NEW(planner->arena, double, load->slots + 1);
    for (size_t i = 0; i < load->slots; i++)
        load->rates[i] = factor * service->load.rates[i];
    load->mean *= factor;
    load->peak *= factor;
    load->requests *= factor;
    load->clients *= factor;
    load->scaled_by = factor;
    struct fc_ladder ladder = ladder_of(planner->arena, scaled, design);
    return ladder.count ? fc_new_ladder(planner, ladder) : NULL;
}

/* With the same rungs. The caller changes its blueprint before any is read. */
static struct fc_ladder *copy_ladder(struct fc_planner *planner, const struct fc_ladder *ladder,
                                     struct blueprint **blueprint)
{
    struct fc_ladder copy = *ladder;
    *blueprint = FC_NEW(planner->arena, struct blueprint, 1);
    **blueprint = *(const struct blueprint *)ladder->design;
    copy.design = *blueprint;
    struct fc_ladder *kept = fc_new_ladder(planner, copy);
    kept->plain.results.allowance = ladder->plain.results.allowance;
    return kept;
}

struct fc_ladder *fc_with_scaled_floor(struct fc_planner *planner, const struct fc_ladder *ladder,
                                       double factor)
{
    const struct fc_design *design = fc_design_of(ladder);
    if (!design || (design->floor == FC_NO_FLOOR && design->room == 0))
        return NULL;
    struct blueprint *blueprint;
    struct fc_ladder *scaled = copy_ladder(planner, ladder, &blueprint);
    blueprint->design.floor_share *= factor;
    blueprint->peak_need *= factor;
    return scaled;
}

struct fc_ladder *fc_with_nodes_kept(struct fc_planner *planner, struct fc_pick pick, double nodes)
{
    const struct fc_design *design = fc_design_of(pick.ladder);
    if (!design || !commits(design) ||
        (design->policy != FC_PLAN_SCHEDULE && design->policy != FC_PLAN_AUTOSCALED))
        return NULL;
    const struct fc_deployment_choice *choice = pick.ladder->rungs[pick.rung]->choice.deployments;
    int least = FC_MIN(replicas_on(design, nodes), pick.ladder->service->input.pins.max);
    least = design->buying == FC_SPOT_OVER_BASE ? FC_MIN(least, choice->base) : least;
    if (least <= choice->scaling.min)
        return NULL;
    struct blueprint *blueprint;
    struct fc_ladder *raised = copy_ladder(planner, pick.ladder, &blueprint);
    blueprint->limits.least = least;
    blueprint->is_raised = true;
    return raised;
}

#include "sim/plan/space/moves.h"

#include "sim/export/recipe.h"
#include "sim/plan/space/schedule_style.h"

enum { TIGHT_LIMITS = 4 };

#define MOST_SPEEDUP 3.0 /* of a request that is alone on its replica, over one in a full batch */

_Static_assert(2 * (3 + TIGHT_LIMITS) <= FC_MOST_ALTERNATIVES, "a schedule tries each limit open and closed");
_Static_assert((int)FC_MOST_KV_TIERS <= FC_MOST_ALTERNATIVES, "one move tries them all");

int fc_move_router(const struct fc_service *service, struct fc_design *designs)
{
    static const double factors[] = {FC_USUAL_LOAD_FACTOR, 2, 4};
    const struct fc_plan_pins *pins = &service->input.pins;
    int count = 0;
    if (!service->load.shares_prefixes || pins->load_factor || (pins->router && !pins->prefix_affinity))
        return 0;
    for (size_t i = pins->prefix_affinity; i < FC_COUNT(factors); i++)
        designs[count++].load_factor = factors[i];
    return count;
}

int fc_move_tiers(const struct fc_service *service, struct fc_design *designs)
{
    const struct fc_plan_limits *limits = &service->input.limits;
    int count = 0;
    if (service->input.pins.kv_tiers ||
        !(limits->states_kv_tiers ? service->load.shares_prefixes : service->load.prompts_return))
        return 0;
    FC_EACH_CHILD (tiers, limits->kv_tiers)
        designs[count++].kv_tiers = tiers;
    return count;
}

/* A replica's capacity is for steady arrivals of usual lengths. Where clumps or long prompts cause the
 * breaches, a far tighter limit may hold with one replica what a loose one cannot with ten. So the limits go
 * down in equal ratios to one request, while a replica could still serve enough to pay for itself. */
static int list_overflows(const struct fc_service *service, struct fc_design *designs)
{
    const struct fc_capacity *capacity = &designs->replica->capacity;
    double early = FC_EARLY_OVERFLOW * capacity->concurrency, before = round(early),
           least_share = fc_break_even_rate(service, designs) / designs->replica->per_node / capacity->rate /
                         MOST_SPEEDUP;
    int count = 0;
    designs[count++].overflow_at = service->load.prompts_return ? FC_OVERFLOW_OF_CACHES : 1;
    designs[count++].overflow_at = service->load.prompts_return ? 1 : 0.75;
    designs[count++].overflow_at = FC_EARLY_OVERFLOW;
    for (int step = TIGHT_LIMITS - 1; step >= 0; step--) {
        double limit = round(pow(early, (double)step / TIGHT_LIMITS));
        if (limit < before && limit >= fmax(least_share * capacity->concurrency, 1))
            designs[count++].overflow_at = (before = limit) / capacity->concurrency;
    }
    return count;
}

int fc_move_overflow(const struct fc_service *service, struct fc_design *designs)
{
    if (!service->input.limits.api)
        return 0;
    int count = list_overflows(service, designs);
    if (designs->policy != FC_PLAN_SCHEDULE || designs->closes)
        return count;
    for (int i = 0; i < count; i++) {
        designs[count + i] = designs[i];
        designs[count + i].closes = true;
    }
    return 2 * count;
}

/* The tight limits are far apart, and so are all of them where prompts return. */
int fc_move_looser_overflow(const struct fc_service *service, struct fc_design *designs)
{
    if (designs->overflow_at == 0 ||
        (designs->overflow_at >= FC_EARLY_OVERFLOW && !service->load.prompts_return))
        return 0;
    int limit = fc_serving_of(service, designs).overflow_at;
    for (int i = 0; i < 2; i++) {
        limit += FC_MAX(limit / 3, 1);
        designs[i].overflow_at = limit / designs->replica->capacity.concurrency;
    }
    return 2;
}

int fc_move_tighter_overflow(const struct fc_service *service, struct fc_design *designs)
{
    if (!service->input.limits.api || !designs->replica)
        return 0;
    double concurrency = designs->replica->capacity.concurrency,
           limit = fc_serving_of(service, designs).overflow_at;
    if (limit == 0) {
        designs[0].overflow_at = 1;
        designs[1].overflow_at = FC_EARLY_OVERFLOW;
        return FC_TIGHTER_LIMITS;
    }
    int count = 0;
    for (; count < FC_TIGHTER_LIMITS && limit > 1; count++) {
        limit = fmin(round(0.75 * limit), limit - 1);
        designs[count].overflow_at = limit / concurrency;
    }
    return count;
}

static int add_mitigation(struct fc_design *designs, enum fc_mitigation mitigation, bool helps)
{
    designs->mitigations |= 1U << mitigation;
    return helps;
}

int fc_move_compile_cache(const struct fc_service *service, struct fc_design *designs)
{
    return add_mitigation(designs, FC_COMPILE_CACHE,
                          designs->policy != FC_PLAN_FIXED && !service->input.pins.whole_warmup);
}

int fc_move_faster_starts(const struct fc_service *service, struct fc_design *designs)
{
    if (designs->policy < FC_PLAN_AUTOSCALED)
        return 0;
    /* Eager mode compiles nothing. */
    designs[2].mitigations &= ~(1U << FC_COMPILE_CACHE);
    return add_mitigation(&designs[0], FC_WARM_POOL, true) + add_mitigation(&designs[1], FC_SLEEP, true) +
           add_mitigation(&designs[2], FC_EAGER, !service->input.pins.eager);
}

int fc_move_hold(const struct fc_service *service, struct fc_design *designs)
{
    designs[0].hold = designs->policy == FC_PLAN_AUTOSCALED ? 5 * FC_MINUTE : FC_MINUTE;
    designs[1].hold = 40 * FC_MINUTE;
    designs[2].hold = 10 * FC_SECOND;
    if (designs[3].policy < FC_PLAN_AUTOSCALED || !designs[3].hold)
        return 0;
    return designs->policy == FC_PLAN_SCALE_TO_ZERO && service->load.patience >= FC_QUICKEST_START ? 3 : 2;
}

/* A serverless replica is billed for every second that it is kept, and the usual holds are far apart. */
int fc_move_shorter_hold(const struct fc_service *service, struct fc_design *designs)
{
    (void)service;
    fc_time minutes = designs->hold / FC_MINUTE;
    designs[0].hold = 3 * minutes / 5 * FC_MINUTE;
    designs[1].hold = 2 * minutes / 5 * FC_MINUTE;
    return minutes >= 5 && designs->policy >= FC_PLAN_AUTOSCALED &&
                   fc_is_serverless(&designs->replica->config->instance)
               ? 2
               : 0;
}

/* A design that has a hold is sized by its target. A longer hold may allow a leaner one. */
int fc_move_target(const struct fc_service *service, struct fc_design *designs)
{
    (void)service;
    designs[1].hold += designs[1].hold / 2;
    return 2;
}

/* Chance weighs most on few replicas, so a schedule's quiet hours may need more than their share. */
int fc_move_buffer(const struct fc_service *service, struct fc_design *designs)
{
    (void)service;
    designs->buffer = 1;
    return designs->policy == FC_PLAN_SCALE_TO_ZERO || designs->policy == FC_PLAN_SCHEDULE;
}

/* Any share of a spiky service's mean load is less than a replica, so these are shares of its spikes. */
int fc_move_floor_for_spikes(const struct fc_service *service, struct fc_design *designs)
{
    static const double shares[FC_FLOORS_FOR_SPIKES] = {0.15, 0.3};
    const struct fc_usual_load *load = &service->load;
    if (designs->policy != FC_PLAN_AUTOSCALED || !fc_is_spiky(load))
        return 0;
    for (int i = 0; i < FC_FLOORS_FOR_SPIKES; i++) {
        designs[i].floor = FC_FLAT_FLOOR;
        designs[i].floor_share = shares[i] * load->surge_factor * load->peak / load->mean;
    }
    return FC_FLOORS_FOR_SPIKES;
}

int fc_move_floor(const struct fc_service *service, struct fc_design *designs)
{
    static const struct {
        enum fc_floor floor;
        double share;
    } floors[] = {
        {FC_SCHEDULED_FLOOR, 0.75}, {FC_SCHEDULED_FLOOR, 0.5}, {FC_FLAT_FLOOR, 0.4}, {FC_FLAT_FLOOR, 0.7}};
    int count = 0;
    for (; count < (int)FC_COUNT(floors); count++) {
        designs[count].floor = floors[count].floor;
        designs[count].floor_share = floors[count].share;
    }
    count += fc_move_floor_for_spikes(service, designs + count);
    return designs->policy == FC_PLAN_AUTOSCALED ? count : 0;
}

int fc_move_floor_share(const struct fc_service *service, struct fc_design *designs)
{
    (void)service;
    designs[0].floor_share *= 1.2;
    designs[1].floor_share /= 1.2;
    return designs->floor == FC_NO_FLOOR ? 0 : 2;
}

int fc_move_quiet_days(const struct fc_service *service, struct fc_design *designs)
{
    static const double factors[] = {0.75, 0.5, 0.25, 0};
    (void)service;
    for (size_t i = 0; i < FC_COUNT(factors); i++)
        designs[i].spikes.quiet_days = factors[i];
    return designs->spikes.share > 0 ? FC_COUNT(factors) : 0;
}

/* Futures replay the spikes at their own times, so hours that were cut to fit a few would seem to hold. */
int fc_move_spike_hours(const struct fc_service *service, struct fc_design *designs)
{
    static const double shares[] = {0.97, 0.9, 0.75};
    enum { FEWEST_SPIKES = 15 };
    int count =
        designs->spikes.share > 0 && service->load.spikes.count >= FEWEST_SPIKES ? FC_COUNT(shares) : 0;
    for (int i = 0; i < count; i++)
        designs[i].spikes.share = shares[i];
    return count;
}

/* A ladder grows all of a schedule's windows together, so the headroom that a small spike needs, or the one
 * that comes most often, can be far too much for the largest. */
int fc_move_top_cut(const struct fc_service *service, struct fc_design *designs)
{
    designs[0].top_cut = 0.2;
    designs[1].top_cut = 0.35;
    return designs->policy == FC_PLAN_SCHEDULE && fc_is_spiky(&service->load) ? 2 : 0;
}

/* A stray spike in a quiet hour can take many times the headroom that the busiest hour does. */
int fc_move_top_headroom(const struct fc_service *service, struct fc_design *designs)
{
    static const double headrooms[FC_TOP_HEADROOMS] = {1.8, 2.6, 4};
    for (int i = 0; i < FC_TOP_HEADROOMS; i++)
        designs[i].top_headroom = headrooms[i];
    return designs->policy == FC_PLAN_SCHEDULE && fc_has_stray_spikes(&service->load) ? FC_TOP_HEADROOMS : 0;
}

/* The requests that queue behind a slow start can call for many times the replicas that their spike needs,
 * and those come too late to serve it. */
int fc_move_room(const struct fc_service *service, struct fc_design *designs)
{
    designs[0].room = 2;
    designs[1].room = 4;
    return designs->policy == FC_PLAN_AUTOSCALED && fc_has_stray_spikes(&service->load) &&
                   !fc_is_serverless(&designs->replica->config->instance)
               ? 2
               : 0;
}

int fc_move_widening(const struct fc_service *service, struct fc_design *designs)
{
    designs->widening = 30 * FC_MINUTE;
    return fc_is_sampled(service) &&
           (designs->policy == FC_PLAN_SCHEDULE || designs->floor == FC_SCHEDULED_FLOOR);
}

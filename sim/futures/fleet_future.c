/* Draws what a future does to a strategy's replicas, and to the supply of its nodes. */
#include "sim/futures/model.h"

#include <string.h>
#include <strings.h>

#include "models/catalog/accelerator.h"
#include "models/serving/kv_room.h"

/* Nine in ten of a normal distribution lie within this many deviations. */
#define NINE_IN_TEN 1.645

/* As a pool's `launch` has by default. */
#define BACKOFF (10 * FC_SECOND)
#define LONGEST_BACKOFF (5 * FC_MINUTE)

static void *copy_of(struct fc_arena *arena, const void *items, size_t count, size_t size)
{
    return memcpy(fc_arena_alloc(arena, count, size), items, count * size);
}

static void scale_time(struct fc_arena *arena, struct fc_distribution *time, double factor)
{
    time->mean *= factor;
    time->min *= factor;
    time->max *= factor;
    time->median *= factor;
    if (time->kind != FC_PERCENTILES)
        return;
    size_t count = 1;
    while (time->percentiles[count - 1].share < 1)
        count++;
    struct fc_percentile *scaled = copy_of(arena, time->percentiles, count, sizeof *scaled);
    for (size_t i = 0; i < count; i++)
        scaled[i].value *= factor;
    time->percentiles = scaled;
}

static void scale_load(struct fc_arena *arena, struct fc_weight_load *load, double factor)
{
    scale_time(arena, &load->time, factor);
    load->loader_bandwidth /= factor;
    load->shared_bandwidth /= factor;
}

static void scale_cold_start(struct fc_arena *arena, struct fc_pool *pool, double factor)
{
    struct fc_cold_start *start = &pool->cold_start;
    struct fc_distribution *times[] = {&start->provision,        &start->container, &start->ready,
                                       &start->cached_container, &start->wake,      &pool->warm_pool.resume};
    for (size_t i = 0; i < FC_COUNT(times); i++)
        scale_time(arena, times[i], factor);
    for (int part = 0; part < FC_WARMUP_PARTS; part++)
        scale_time(arena, &start->warmup[part], factor);
    scale_load(arena, &start->weights, factor);
    scale_load(arena, &start->cached_weights, factor);
    scale_load(arena, &pool->warm_pool.weights, factor);
}

static fc_time shorten(fc_time mean, double hostility)
{
    return mean ? FC_MAX(fc_time_from_ns((double)mean / hostility), 1) : 0;
}

/* A recording is left as it is. */
static void make_hostile(struct fc_arena *arena, struct fc_spot *spot, double hostility)
{
    struct fc_zone *zones = copy_of(arena, spot->zones, (size_t)spot->zone_count, sizeof *zones);
    for (int i = 0; i < spot->zone_count; i++)
        zones[i].outages.every = shorten(zones[i].outages.every, hostility);
    spot->zones = zones;
    spot->mean_lifetime = shorten(spot->mean_lifetime, hostility);
}

static void draw_supply(struct fc_arena *arena, const struct fc_uncertainty *uncertainty, struct fc_seed seed,
                        struct fc_pool *pool, double draws[FC_DRAWS])
{
    draws[FC_DRAW_COLD_START] = fc_factor_of(fc_future_normal(seed, "cold start", ""),
                                             fmax(uncertainty->cold_start, uncertainty->least_cold_start));
    scale_cold_start(arena, pool, draws[FC_DRAW_COLD_START]);
    if (pool->purchase == FC_SPOT)
        make_hostile(arena, &pool->spot, fc_factor_of(fc_future_normal(seed, "spot", ""), uncertainty->spot));
    if (pool->purchase == FC_ON_DEMAND && !pool->launch.backoff && uncertainty->refused_launches > 0) {
        pool->launch.no_capacity = uncertainty->refused_launches;
        pool->launch.backoff = BACKOFF;
        pool->launch.max_backoff = LONGEST_BACKOFF;
    }
    if (pool->crash_rate == 0 && uncertainty->gpu_lifetime)
        pool->crash_rate = pool->hardware.engine.gpus / fc_seconds(uncertainty->gpu_lifetime);
}

static double spread_of(double stated, double error)
{
    return stated >= 0 ? stated : log1p(error) / NINE_IN_TEN;
}

static double step_time_spread(const struct fc_uncertainty *uncertainty, double error)
{
    return fmax(spread_of(uncertainty->step_time, error), uncertainty->least_step_time);
}

double fc_step_time_band_in(const struct fc_uncertainty *uncertainty, double error)
{
    return uncertainty->is_sampled && uncertainty->step_time != 0
               ? expm1(NINE_IN_TEN * step_time_spread(uncertainty, error))
               : error;
}

/* Returns the factor on step times. An error is as likely to be fast as slow, so it has a median of 1. */
static double draw_speed(struct fc_arena *arena, const struct fc_uncertainty *uncertainty,
                         const struct fc_future *future, struct fc_pool *pool, double draws[FC_DRAWS])
{
    struct fc_engine *engine = &pool->hardware.engine;
    const struct fc_accelerator *accelerator = pool->hardware.instance.accelerator;
    const char *name = accelerator ? accelerator->name : "", *owner = future->shares_speed ? "" : name;
    const struct fc_stress *stress = &future->stress;
    double factor = 1;
    if (uncertainty->is_sampled && !(future->known & FC_DOUBT_SPEED)) {
        double error = pool->hardware.profile && stress->profile_error > 0 ? stress->profile_error
                                                                           : engine->step_time_error;
        factor =
            exp(fc_future_normal(future->seed, "step time", owner) * step_time_spread(uncertainty, error));
        fc_scale_kv_room(engine, exp(fc_future_normal(future->seed, "kv room", owner) *
                                     spread_of(uncertainty->kv_room, engine->kv_room_error)));
    }
    if (stress->step_factor > 0 && engine->basis != FC_STATED && strcasecmp(stress->accelerator, name) == 0)
        factor *= stress->step_factor;
    if (factor == 1 || !fc_scale_step_cost(arena, engine, factor))
        return 1;
    draws[FC_DRAW_STEP_TIME] = factor;
    return factor;
}

static const struct fc_pool *same_pool(const struct fc_strategy *from, const struct fc_strategy *to,
                                       const struct fc_pool *pool)
{
    FC_EACH_POOL (at, from)
        if (at.pool == pool)
            return &to->deployments[at.deployment].pools[pool - from->deployments[at.deployment].pools];
    return NULL;
}

static const struct fc_deployment *same_deployment(const struct fc_strategy *from,
                                                   const struct fc_strategy *to,
                                                   const struct fc_deployment *deployment)
{
    return deployment ? to->deployments + (deployment - from->deployments) : NULL;
}

/* Gives the strategy deployments and pools of its own, which refer to each other as the originals do. */
static void copy_fleet(struct fc_arena *arena, struct fc_strategy *strategy)
{
    const struct fc_strategy original = *strategy;
    struct fc_deployment *deployments =
        copy_of(arena, original.deployments, (size_t)original.deployment_count, sizeof *deployments);
    strategy->deployments = deployments;
    for (struct fc_deployment *each = deployments; each < deployments + original.deployment_count; each++) {
        each->pools = copy_of(arena, each->pools, (size_t)each->pool_count, sizeof *each->pools);
        each->decoder = same_deployment(&original, strategy, each->decoder);
        each->prefiller = same_deployment(&original, strategy, each->prefiller);
    }
    FC_EACH_POOL (at, strategy) {
        struct fc_pool *pool = (struct fc_pool *)at.pool;
        pool->lender = pool->lender ? same_pool(&original, strategy, pool->lender) : NULL;
        pool->landlord = pool->landlord ? same_pool(&original, strategy, pool->landlord) : NULL;
    }
}

void fc_draw_fleet(struct fc_arena *arena, const struct fc_scenario *scenario, const struct fc_future *future,
                   struct fc_strategy *strategy, double draws[FC_DRAWS])
{
    const struct fc_uncertainty *uncertainty = &scenario->uncertainty;
    copy_fleet(arena, strategy);
    FC_EACH_POOL (at, strategy) {
        struct fc_pool *pool = (struct fc_pool *)at.pool;
        if (pool->api)
            continue;
        const struct fc_job_plan *job = strategy->deployments[at.deployment].job;
        double slowness = draw_speed(arena, uncertainty, future, pool, draws);
        if (job && scenario->workloads[job->workload].job.requests)
            pool->job.speed /= slowness;
        if (uncertainty->is_sampled && !(future->known & FC_DOUBT_SUPPLY))
            draw_supply(arena, uncertainty, future->seed, pool, draws);
        if (future->stress.hostility > 0 && pool->purchase == FC_SPOT)
            make_hostile(arena, &pool->spot, future->stress.hostility);
    }
}

void fc_scale_fleet(struct fc_arena *arena, struct fc_strategy *strategy, double step_time, double cold_start)
{
    copy_fleet(arena, strategy);
    FC_EACH_POOL (at, strategy) {
        struct fc_pool *pool = (struct fc_pool *)at.pool;
        if (pool->api)
            continue;
        if (step_time != 1)
            fc_scale_step_cost(arena, &pool->hardware.engine, step_time);
        scale_cold_start(arena, pool, cold_start);
    }
}

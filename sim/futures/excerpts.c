/* Cuts a world down to a few stretches of its run, so that the exact engine can play them at any scale.
 * Everything else keeps its time: schedules, spot outages and bursts come when they would have. */
#include "sim/futures/model.h"

#include <stdlib.h>

struct builder {
    struct fc_departure *items;
    size_t count, capacity;
};

static void add(struct builder *builder, struct fc_departure departure)
{
    builder->count -= builder->count && builder->items[builder->count - 1].at == departure.at;
    builder->items = fc_reserve(builder->items, &builder->capacity, builder->count + 1, sizeof departure);
    builder->items[builder->count++] = departure;
}

static struct fc_departures silence_outside(struct fc_arena *arena, struct fc_departures all,
                                            const struct fc_excerpt *excerpts, size_t count, int slice)
{
    static const struct fc_departure as_stated = {.factor = 1};
    struct builder builder = {0};
    double highest = 0;
    if (!all.count)
        all = (struct fc_departures){&as_stated, 1};
    add(&builder, (struct fc_departure){0});
    for (const struct fc_excerpt *excerpt = excerpts; excerpt < excerpts + count; excerpt++) {
        for (size_t i = 0; i < all.count && all.items[i].at < excerpt->to; i++) {
            if (i + 1 < all.count && all.items[i + 1].at <= excerpt->from)
                continue;
            struct fc_departure kept = all.items[i];
            kept.at = FC_MAX(kept.at, excerpt->from);
            kept.factor /= slice;
            highest = fmax(highest, kept.factor);
            add(&builder, kept);
        }
        add(&builder, (struct fc_departure){.at = excerpt->to});
    }
    return (struct fc_departures){fc_arena_adopt(arena, builder.items), builder.count, highest};
}

/* Long enough for a slow start and a refused launch. */
static fc_time time_to_start(const struct fc_deployment *deployment)
{
    double slowest = 0;
    for (int i = 0; i < deployment->pool_count; i++)
        slowest = fmax(slowest, fc_cold_start_time(&deployment->pools[i].cold_start));
    return fc_time_from_ns(3 * slowest) + 5 * FC_MINUTE;
}

/* The floor stays for a while, so that the autoscaler has seen the traffic before it is on its own. */
static void hold_fleet(struct fc_arena *arena, struct fc_deployment *deployment, int index,
                       const struct fc_excerpt *excerpts, size_t count)
{
    const struct fc_steps own = deployment->scaling.floor;
    struct fc_steps raised = {0};
    fc_time lead = time_to_start(deployment);
    for (fc_time at = 0, until; at != FC_NEVER; at = until) {
        int floor = fc_steps_at(&own, at, &until);
        for (const struct fc_excerpt *excerpt = excerpts; excerpt < excerpts + count; excerpt++) {
            fc_time from = excerpt->from - lead,
                    to = excerpt->from + FC_MIN(3 * FC_MINUTE, (excerpt->to - excerpt->from) / 4);
            if (from <= at && at < to)
                floor = FC_MAX(floor, FC_MIN(excerpt->replicas[index], deployment->scaling.max));
            if (at < to)
                until = FC_MIN(until, at < from ? from : to);
        }
        fc_steps_add(&raised, arena, at, floor);
    }
    deployment->scaling.floor = raised;
}

void fc_keep_excerpts(struct fc_arena *arena, struct fc_world *world, const struct fc_excerpt *excerpts,
                      size_t count, int slice)
{
    /* Their fees are for the whole fleet, and would hide what the slice costs. */
    if (slice > 1)
        world->strategy.commitment_count = 0;
    for (int i = 0; i < world->scenario.workload_count; i++) {
        struct fc_workload *workload = (struct fc_workload *)&world->scenario.workloads[i];
        if (workload->kind == FC_INTERACTIVE)
            workload->traffic.departures =
                silence_outside(arena, workload->traffic.departures, excerpts, count, slice);
    }
    for (int i = 0; i < world->strategy.deployment_count; i++) {
        struct fc_deployment *deployment = (struct fc_deployment *)&world->strategy.deployments[i];
        if (!deployment->api && !deployment->job && !deployment->scaling.type->ignores_traffic)
            hold_fleet(arena, deployment, i, excerpts, count);
    }
}

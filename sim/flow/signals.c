/* What an autoscaler sees of a flow.
 *
 * The fluid is a mean, and an autoscaler reacts to the noise about it: it keeps the highest count that it
 * wanted in the last minutes. So the requests in flight are drawn about the mean, with the variance and skew
 * of the operating point. They follow a standard normal number that drifts (an Ornstein-Uhlenbeck process),
 * and that stays correlated for as long as the real count does. The noise causes no breaches itself, since
 * the response has those already. */
#include "sim/flow/state.h"

#include <math.h>

/* Below this, whole numbers matter. */
#define FEW_ARRIVALS 4.0
/* Even arrivals of equal lengths leave little noise, but it still lasts for a part of a lifetime. */
#define LEAST_SPREAD 0.25
/* Less than this is rounding error. */
#define LEAST_WORK_SPREAD 1e-6

double fc_draw_arrivals(struct fc_flow *flow, double expected, bool by_chance)
{
    double dispersion = flow->dispersion, count = 0;
    if (expected > FEW_ARRIVALS * FC_MAX(dispersion, 1)) {
        if (!by_chance && flow->deployment->spec->scaling.ignores_arrivals)
            return expected;
        count = floor(expected + fc_random_normal(&flow->random, sqrt(dispersion * expected + 0.1)) + 0.5);
        return FC_MAX(count, 0);
    }
    for (; flow->next_arrival < expected; count++)
        flow->next_arrival += dispersion < 1e-3 ? 1
                              : dispersion == 1 ? fc_random_exponential(&flow->random, 1)
                                                : fc_random_gamma(&flow->random, 1 / dispersion, dispersion);
    flow->next_arrival -= expected;
    return count;
}

/* The highest that the drifting number came between two ticks, from the law of a Brownian bridge's maximum.
 * Over many settling times that grows only as the largest of so many independent draws does. */
static double highest_between(struct fc_flow *flow, double before, double settling_times)
{
    double variance = 2 * (settling_times < 1 ? settling_times : 1 + log(settling_times));
    double rise = flow->noise - before;
    return (before + flow->noise +
            sqrt(rise * rise + 2 * variance * fc_random_exponential(&flow->random, 1))) /
           2;
}

static int packed_on_each(const struct fc_deployment *spec)
{
    return spec->router.type->packs ? FC_MIN(spec->router.fill, spec->pools->max_concurrency) : 1;
}

/* Bundles that this many requests keep busy. */
static int bundles_for(const struct fc_flow *flow, int64_t requests)
{
    int64_t replicas = fc_ceil_div(requests, packed_on_each(flow->deployment->spec));
    return (int)fc_ceil_div(FC_MIN(replicas, flow->replicas), flow->bundle);
}

/* Routers prefer the lowest slots, so those are the replicas that have requests. One that had any within the
 * tick begins to idle when the last of them ends. */
static void mark_busy_replicas(struct fc_flow *flow, int64_t highest)
{
    struct fc_live_deployment *deployment = flow->deployment;
    int used = bundles_for(flow, highest), busy = bundles_for(flow, flow->in_service), rank = 0;
    if (used == busy && busy == flow->busy_replicas)
        return;
    fc_time lingering = packed_on_each(deployment->spec) > 1
                            ? fc_time_from_ns(fc_mean_lifetime(flow, flow->step) * FC_SECOND)
                            : 0;
    for (int i = 0; i < deployment->replicas.end; i++) {
        struct fc_replica *replica = deployment->replicas.items[i];
        if (!replica || replica->state != FC_SERVING)
            continue;
        bool had_requests = rank < used || replica->outstanding;
        replica->outstanding = rank++ < busy;
        if (had_requests)
            fc_clear_idle_expiry(replica);
        if (had_requests && !replica->outstanding) {
            fc_replica_emptied(deployment->run, replica);
            replica->idle_since += rank > 1 ? lingering : 0;
        }
    }
    flow->busy_replicas = busy;
}

static struct fc_noise_step noise_step_for(const struct fc_flow *flow, double seconds)
{
    const struct fc_operating_point *below = fc_operating_point(flow->table, flow->step),
                                    *above = fc_operating_point(flow->table, flow->step + 1);
    double variance = (below->variance + flow->part * (above->variance - below->variance)) * flow->replicas *
                      flow->crowding;
    double spread = FC_MAX(flow->dispersion + flow->lifetime_spread, LEAST_SPREAD);
    double memories = seconds * flow->speed / (above->memory * spread * flow->crowding),
           kept = exp(-memories);
    return (struct fc_noise_step){seconds, kept, sqrt(1 - kept * kept),
                                  memories < 0.5 ? 1 : sqrt(2 / memories * (1 - kept) / (1 + kept)),
                                  fc_count_law_of(flow->fluid * flow->crowding, variance,
                                                  flow->part < 0.5 ? below->asymmetry : above->asymmetry)};
}

/* Returns the most that were in service within the tick, where the policy would react to that. */
static int64_t draw_in_service(struct fc_flow *flow, double arrivals, double seconds)
{
    struct fc_noise_step *step = &flow->noise_step;
    if (step->seconds != seconds)
        *step = noise_step_for(flow, seconds);
    int64_t earlier = flow->in_service;
    const struct fc_count_law *law = &step->in_service;
    double before = flow->noise, variance = law->variance;
    flow->noise = step->kept * before + step->fresh * fc_random_normal(&flow->random, 1);
    if (flow->context_spread > 0)
        flow->context_noise =
            step->kept * flow->context_noise + step->fresh * fc_random_normal(&flow->random, 1);

    int64_t most = earlier + (int64_t)arrivals, count = fc_count_at(law, flow->noise);
    if (flow->setup.max_queue != INT64_MAX)
        count = FC_MIN(count, (int64_t)flow->replicas * flow->deployment->spec->pools->max_concurrency +
                                  flow->setup.max_queue);
    if (flow->deployment->spec->scaling.idle_timeout < 0)
        return flow->in_service = count;
    flow->in_service = arrivals > 0 ? count : FC_MIN(count, earlier);
    double carried =
        (flow->step + flow->part) * flow->table->saturation * flow->speed * flow->replicas / FC_LOAD_STEPS;
    double settling_times = variance > 0 ? seconds * carried * (1 + flow->dispersion) / (2 * variance) : 1;
    /* A count moves in whole steps, so its highest value is rounded down. */
    double half_a_request = 0.5 / sqrt(variance + 1e-9);
    double peak = highest_between(flow, before, settling_times) - half_a_request;
    int64_t highest = FC_MAX(flow->in_service, arrivals > 0);
    if (most > highest) {
        int64_t drawn = fc_count_at(law, peak);
        highest = FC_MAX(FC_MIN(drawn, most), highest);
    }
    mark_busy_replicas(flow, highest);
    return highest;
}

/* On average, with `excess` more requests in flight than the mean. */
static double busy_replicas(const struct fc_flow *flow, double excess)
{
    const struct fc_operating_point *below = fc_operating_point(flow->table, flow->step),
                                    *above = fc_operating_point(flow->table, flow->step + 1);
    double rise = above->busy - below->busy, busy = (below->busy + flow->part * rise) * flow->replicas;
    double change = excess * rise / ((above->in_flight - below->in_flight) * flow->crowding);
    return fmin(fmax(busy + change, 0), flow->replicas);
}

void fc_show_load(struct fc_flow *flow, double arrivals, double seconds)
{
    struct fc_live_deployment *deployment = flow->deployment;
    int64_t earlier = flow->in_flight, highest = 0;
    if (fc_can_serve(flow))
        highest = draw_in_service(flow, arrivals, seconds);
    else
        flow->in_service = 0;
    int64_t others = (int64_t)(flow->backlog + flow->draining + 0.5);
    flow->in_flight = flow->in_service + others;
    deployment->in_flight = highest + others;
    int64_t seats = (int64_t)flow->replicas * deployment->spec->pools->max_concurrency;
    flow->queued = FC_MAX(flow->in_service + (int64_t)(flow->backlog + 0.5) - seats, 0);
    deployment->arrivals += (uint64_t)(int64_t)arrivals;
    double work = arrivals;
    if (flow->work_spread >= LEAST_WORK_SPREAD && arrivals > 0)
        work = fc_random_gamma(&flow->random, arrivals / flow->work_spread, flow->work_spread);
    deployment->work_ns += (uint64_t)(work * flow->work_ns);
    double smooth = fc_mean_in_flight(flow);
    double noisy = (double)(earlier + flow->in_flight) / 2,
           share = flow->replicas ? flow->noise_step.lasting : 1;
    deployment->in_flight_ns +=
        (uint64_t)(int64_t)((smooth + share * (noisy - smooth)) * seconds * FC_SECOND);
    if (deployment->spec->scaling.reads_replicas && fc_can_serve(flow))
        deployment->collected_busy_ns +=
            (uint64_t)(busy_replicas(flow, share * (noisy - smooth)) * seconds * FC_SECOND);
}

/* How many mean requests' worth of work arrives, when so many are expected. */
static double draw_work(struct fc_flow *flow, const struct fc_stream_of_requests *stream, double expected)
{
    double spread = fc_arrival_dispersion(&stream->spec->traffic) + flow->work_spread, count = 0;
    if (spread < LEAST_WORK_SPREAD || expected > FEW_ARRIVALS)
        return spread >= LEAST_WORK_SPREAD ? fc_random_gamma(&flow->random, expected / spread, spread)
                                           : expected;
    while ((expected -= fc_random_exponential(&flow->random, 1)) > 0)
        count++;
    return count;
}

uint64_t fc_foresee_work(struct fc_live_deployment *deployment, fc_time at)
{
    struct fc_flow *flow = fc_flow_of(deployment);
    FC_EACH_STREAM (stream, flow) {
        const struct fc_demand *demand = &stream->foreseen.now;
        while (stream->foreseen_until < at) {
            fc_time until = FC_MIN(at, demand->until);
            double expected = stream->share * demand->rate * fc_seconds(until - stream->foreseen_until);
            if (expected > 0)
                deployment->autoscaler.future_work +=
                    (uint64_t)(draw_work(flow, stream, expected) *
                               fc_work_of_lengths(flow, demand->input, demand->output));
            stream->foreseen_until = until;
            if (until == demand->until)
                fc_demand_advance(&stream->foreseen);
        }
    }
    return deployment->autoscaler.future_work;
}

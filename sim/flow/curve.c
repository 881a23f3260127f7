/* Puts the runs that measured one size of fleet in order, as a curve that rises to the fleet flat out. */
#include "sim/flow/response.h"

#include <math.h>

#include "sim/flow/load_scenario.h"

/* Points past the peak of throughput are spaced by this factor. */
#define PEAK_STEP 1.03

bool fc_may_collapse(const struct fc_load_setup *setup)
{
    return setup->max_queue != INT64_MAX && fc_reuses_prompts(setup);
}

/* Flat out, the wait for a first token is the backlog's, which the flow model keeps itself. */
static struct fc_load_result beyond(const struct fc_load_setup *setup, const struct fc_load_result *last,
                                    const struct fc_load_result *flat_out)
{
    struct fc_load_result point = *last;
    point.carried = fmax(flat_out->carried, 1.002 * last->carried);
    point.offered = fmax(point.carried, 1.002 * last->offered);
    point.running = flat_out->running;
    point.in_flight = fmax(flat_out->running, 1.002 * last->in_flight);
    point.variance = fmin(last->variance, point.in_flight);
    point.busy = flat_out->busy;
    point.kv_share = flat_out->kv_share;
    for (int i = 0; i < setup->workload_count && !fc_may_collapse(setup); i++) {
        struct fc_service_level *level = &point.levels[i];
        const struct fc_service_level *flat = &flat_out->levels[i];
        for (int q = 0; q < FC_QUANTILES; q++) {
            level->headroom[q] = fminf(level->headroom[q], flat->headroom[q]);
            for (int j = 0; j < FC_LATENCIES; j++)
                level->latencies.of[j][q] = fmaxf(level->latencies.of[j][q], flat->latencies.of[j][q]);
        }
    }
    return point;
}

/* A variance is known far less well than a mean, and its ratio to the mean changes slowly with the load. */
static void smooth_variances(struct fc_load_curve *curve)
{
    double logs[FC_COUNT(curve->points)];
    for (int i = 0; i < curve->count; i++)
        logs[i] = log(fmax(curve->points[i].variance / curve->points[i].in_flight, 1e-3));
    for (int i = 1; i + 1 < curve->count; i++)
        curve->points[i].variance =
            curve->points[i].in_flight * exp((logs[i - 1] + logs[i] + logs[i + 1]) / 3);
}

static bool is_past_peak(const struct fc_load_result *last, const struct fc_load_result *point)
{
    return point->offered > PEAK_STEP * fmax(last->offered, point->carried) &&
           point->carried < PEAK_STEP * last->carried;
}

/* Raises what the point carries, since a curve must rise. A fleet that had kept up until then tipped
 * somewhere between the two loads, so a point is added halfway. Returns the curve's last point. */
static const struct fc_load_result *place_past_peak(struct fc_load_curve *curve, struct fc_load_result *point)
{
    struct fc_load_result *last = &curve->points[curve->count - 1];
    if (curve->collapse == 0 && last->offered < PEAK_STEP * last->carried) {
        double rise = sqrt(point->offered / last->offered);
        last[1] = *last;
        last = &curve->points[curve->count++];
        last->offered *= rise;
        last->carried *= rise;
        last->in_flight *= rise;
    }
    curve->collapse = curve->collapse > 0 ? curve->collapse : point->offered;
    point->lost = 1 - point->carried / (PEAK_STEP * last->carried);
    point->carried = PEAK_STEP * last->carried;
    return last;
}

void fc_assemble_curve(const struct fc_load_setup *setup, const struct fc_load_result *measured,
                       int load_count, const struct fc_load_result *flat_out, struct fc_load_curve *curve)
{
    for (int i = 0; i < load_count; i++) {
        struct fc_load_result point = measured[i];
        const struct fc_load_result *last = curve->count ? fc_flat_out(curve) : NULL;
        if (last && fc_may_collapse(setup) && is_past_peak(last, &point))
            last = place_past_peak(curve, &point);
        if (point.carried <= (last ? 1.002 * last->carried : 0))
            continue;
        point.in_flight = fmax(point.in_flight, last ? 1.002 * last->in_flight : 1e-9);
        curve->points[curve->count++] = point;
    }
    if (!curve->count)
        return;
    smooth_variances(curve);
    curve->points[curve->count] = beyond(setup, fc_flat_out(curve), flat_out);
    curve->count++;
    curve->congested = 1;
    curve->collapse = curve->collapse > 0 ? curve->collapse : fc_flat_out(curve)->offered;
    if (load_count > FC_STABLE_LOADS && setup->max_queue == INT64_MAX) {
        /* It tips somewhere between the last load that it carried and the next. */
        struct fc_load_result *top = &curve->points[curve->count - 1];
        top->offered = top->carried = fmax(top->carried, top[-1].carried * sqrt(FC_STEP_PAST_SATURATION));
        curve->congested = flat_out->carried / top->carried;
    }
}

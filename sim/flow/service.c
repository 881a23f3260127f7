/* Requests in service, as a fluid.
 *
 * The response gives, for each steady load, the mean number of requests in flight. Read backwards, it gives
 * the rate X(y) at which a replica completes requests while y are in flight on average. The flow then follows
 *
 *     dy/dt = arrivals - X(y)
 *
 * and arrivals breach as they do in the steady state that has y in flight. This is the pointwise stationary
 * fluid flow approximation of Wang, Tipper and Banerjee (INFOCOM 1996). It is exact under a steady load, and
 * lags behind a changing one about as a real fleet does. What a saturated fleet cannot take waits in the
 * backlog. Prompts hold up the requests that decode, which multiplies the right side by the point's `haste`.
 *
 * A tick may be far longer than a request, so each is solved implicitly: X is taken mostly at its end. X is a
 * broken line, so the solution is found by walking along it. Requests are conserved. */
#include "sim/flow/state.h"

#include <math.h>

/* Requests a second, for each replica, between two neighbouring operating points. */
static double load_per_step(const struct fc_flow *flow)
{
    return flow->table->saturation * flow->speed * flow->overload_speed / FC_LOAD_STEPS;
}

static double in_flight_at(const struct fc_flow *flow, int step)
{
    return fc_operating_point(flow->table, step)->in_flight;
}

/* Moves to where y + weight * step equals `goal`, for each replica. Past saturation, y alone grows. */
static void solve(struct fc_flow *flow, double weight, double goal)
{
    int step = flow->step;
    while (step > 0 && in_flight_at(flow, step) + weight * step > goal)
        step--;
    while (step + 1 < FC_LOAD_STEPS && in_flight_at(flow, step + 1) + weight * (step + 1) <= goal)
        step++;
    double low = in_flight_at(flow, step) + weight * step,
           high = in_flight_at(flow, step + 1) + weight * (step + 1);
    flow->step = step;
    flow->part = goal <= low ? 0 : goal >= high ? 1 : (goal - low) / (high - low);
    flow->fluid = FC_MAX(goal - weight * (step + flow->part), 0) * flow->replicas;
}

void fc_resize_flow(struct fc_flow *flow, int replicas)
{
    flow->replicas = replicas;
    flow->imbalance = 1;
    flow->busy_replicas = -1;
    if (!replicas) {
        flow->fluid = flow->part = flow->step = 0;
        return;
    }
    int size = FC_MIN((int)fc_ceil_div(replicas, flow->setup.groups.replicas), flow->largest);
    if (!flow->tables[size])
        flow->tables[size] =
            fc_new_operating_table(&flow->deployment->run->arena, flow->response, &flow->setup, size);
    flow->table = flow->tables[size];
    flow->curves[flow->table->nearest_size] = fc_nearest_curve(flow->table);
    if (fc_can_serve(flow))
        solve(flow, 0, flow->fluid / replicas);
}

double fc_mean_lifetime(const struct fc_flow *flow, int step)
{
    step = FC_MAX(step, 1);
    return fc_operating_point(flow->table, step)->in_flight * flow->crowding / (step * load_per_step(flow));
}

struct fc_operating_point fc_present_point(const struct fc_flow *flow)
{
    const struct fc_operating_point *below = fc_judged_point(flow->table, flow->step, flow->latency_factor),
                                    *above =
                                        fc_judged_point(flow->table, flow->step + 1, flow->latency_factor);
    double part = flow->part, rest = 1 - part;
    struct fc_operating_point point = {
        rest * below->in_flight + part * above->in_flight, rest * below->variance + part * above->variance,
        rest * below->running + part * above->running, rest * below->busy + part * above->busy,
        rest * below->kv_share + part * above->kv_share};
    for (int w = 0; w < flow->setup.workload_count; w++)
        point.breached[w] = rest * below->breached[w] + part * above->breached[w];
    return point;
}

/* The equation for one tick, as solve() takes it. */
struct tick {
    double late_share; /* of the tick, in which X is taken at its end */
    double weight, goal;
};

static struct tick equation(const struct fc_flow *flow, double arrivals, double seconds)
{
    double served_per_step = load_per_step(flow) * seconds / flow->crowding;
    double settling = in_flight_at(flow, flow->step + 1) - in_flight_at(flow, flow->step);
    double position = flow->step + flow->part, y = flow->fluid / flow->replicas;
    /* The trapezoid rule, unless that would overshoot the steady state or take more than is there. */
    double early = FC_MIN(0.5, settling / served_per_step);
    if (early * served_per_step * position > y)
        early = y / (served_per_step * position);
    return (struct tick){1 - early, (1 - early) * served_per_step,
                         y + arrivals / (flow->replicas * flow->crowding) -
                             early * served_per_step * position};
}

static void count_served(struct fc_flow *flow, double arrivals)
{
    const struct fc_operating_point *below = fc_judged_point(flow->table, flow->step, flow->latency_factor),
                                    *above =
                                        fc_judged_point(flow->table, flow->step + 1, flow->latency_factor);
    flow->served += arrivals;
    flow->latency_factors += arrivals * flow->latency_factor;
    for (int w = 0; w < flow->setup.workload_count; w++) {
        struct fc_stream_of_requests *stream = &flow->streams[w];
        double count = arrivals * stream->part;
        fc_count_completed(stream, count);
        stream->served_at[flow->table->nearest_size][flow->step + (flow->part > 0.5)] += count;
        double breaches =
            count * (below->breached[w] + flow->part * (above->breached[w] - below->breached[w]));
        stream->breached_while_served += breaches;
        if (breaches > stream->worst_tick) {
            stream->worst_tick = breaches;
            stream->worst_reason =
                fc_reason_at(&fc_nearest_measured(flow->table, flow->step)->levels[w], flow->latency_factor);
        }
    }
}

static void sum_usage(struct fc_flow *flow, double seconds)
{
    const struct fc_operating_point *below = fc_operating_point(flow->table, flow->step),
                                    *above = fc_operating_point(flow->table, flow->step + 1);
    double late = flow->part * seconds * flow->replicas, early = seconds * flow->replicas - late;
    double busy = early * below->busy + late * above->busy;
    flow->ready_seconds += seconds * flow->replicas;
    flow->busy_seconds += busy;
    flow->running_seconds += (early * below->running + late * above->running) * flow->crowding;
    flow->kv_seconds += early * below->kv_share + late * above->kv_share;
}

/* How many may wait, beyond those in service. */
static double room_to_wait(const struct fc_flow *flow)
{
    const struct fc_deployment *spec = flow->deployment->spec;
    if (flow->setup.max_queue == INT64_MAX)
        return INFINITY;
    /* The overflow router sends a deployment at zero only the request that wakes it. */
    if (flow->overflow && !flow->replicas && (!flow->deployment->wanted || spec->max_queue == INT64_MAX))
        return spec->max_queue > 0 && spec->scaling.waking == FC_WAKES_ON_A_REQUEST &&
               (!flow->deployment->wanted || flow->backlog > 0);
    double seats = (double)flow->replicas * spec->pools->max_concurrency;
    return fmax(seats - flow->fluid * flow->crowding, 0) + (double)flow->setup.max_queue;
}

static void turn_away(struct fc_flow *flow, double count)
{
    FC_EACH_STREAM (stream, flow)
        fc_turn_away(flow, stream, count * stream->part);
}

static void work_off_backlog(struct fc_flow *flow, double arrivals, double from, double to)
{
    double seconds = to - from, in_service = flow->fluid * flow->crowding;
    double at_once = in_flight_at(flow, FC_LOAD_STEPS) * flow->replicas * flow->crowding - in_service;
    double rate = load_per_step(flow) * FC_LOAD_STEPS * flow->replicas;
    if (flow->backlog > in_service / 2)
        rate *= flow->table->congested;
    /* A full queue turns requests away all through the tick, so that those it takes do not wait behind them.
     */
    double can_take = fmax(at_once + rate * seconds, 0);
    double excess = fmin(flow->backlog + arrivals - can_take - (double)flow->setup.max_queue, arrivals);
    if (excess > 0)
        turn_away(flow, excess);
    fc_enqueue_arrivals(flow, arrivals - fmax(excess, 0), from, to);
    if (can_take < flow->backlog) {
        solve(flow, 0, (flow->fluid + (can_take - rate * seconds) / flow->crowding) / flow->replicas);
    } else {
        struct tick tick = equation(flow, flow->backlog, seconds);
        solve(flow, tick.weight, tick.goal);
    }
    fc_admit_backlog(flow, at_once, rate, from, to);
    sum_usage(flow, seconds);
}

static void serve_through_backlog(struct fc_flow *flow, double arrivals, double seconds)
{
    double from = fc_seconds(flow->now), to = from + seconds;
    /* A policy that starts a replica at once hears of these requests only when the tick ends. */
    bool wakes_at_once = !flow->replicas && flow->deployment->spec->scaling.idle_timeout >= 0;
    if (fc_can_serve(flow))
        work_off_backlog(flow, arrivals, from, to);
    else
        fc_enqueue_arrivals(flow, arrivals, wakes_at_once ? to : from, to);
    fc_trim_backlog(flow, to, room_to_wait(flow));
    flow->imbalance = flow->backlog > 0 || flow->fluid > 0;
}

/* A fleet that has gone past its peak stays there until it is offered less than it then carries. */
static double share_taken(struct fc_flow *flow, double rate)
{
    double offered = rate / (flow->replicas * flow->speed);
    struct fc_intake intake = fc_intake_at(flow->table, offered), held = intake;
    if (offered < flow->overload && flow->overload_speed < 1)
        held = fc_intake_at(flow->table, flow->overload);
    bool stays = held.carried < intake.carried;
    flow->overload = stays ? flow->overload : fmin(offered, flow->table->collapse);
    flow->overload_speed = (stays ? held : intake).speed;
    return fmin(held.carried, intake.carried) / offered;
}

void fc_serve(struct fc_flow *flow, double arrivals, double seconds)
{
    if (flow->backlog > 0 || !fc_can_serve(flow)) {
        flow->noise_step.seconds = 0;
        serve_through_backlog(flow, arrivals, seconds);
        return;
    }
    if (flow->setup.max_queue != INT64_MAX && arrivals > 0) {
        double away = arrivals * (1 - share_taken(flow, arrivals / seconds));
        turn_away(flow, away);
        arrivals -= away;
    }
    if (flow->is_watched && flow->imbalance < FC_SETTLED && flow->step < FC_STEADY_STEPS && arrivals > 0) {
        count_served(flow, arrivals);
        sum_usage(flow, seconds);
        return;
    }
    flow->noise_step.seconds = 0;
    double haste = fc_operating_point(flow->table, flow->step)->haste;
    struct tick tick = equation(flow, haste * arrivals, haste * seconds);
    if (tick.goal > in_flight_at(flow, FC_LOAD_STEPS) + tick.weight * FC_LOAD_STEPS) {
        serve_through_backlog(flow, arrivals, seconds);
        return;
    }
    if (arrivals > 0)
        count_served(flow, arrivals * (1 - tick.late_share));
    solve(flow, tick.weight, tick.goal);
    if (arrivals > 0)
        count_served(flow, arrivals * tick.late_share);
    sum_usage(flow, seconds);
    double offered = arrivals / (seconds * flow->replicas * load_per_step(flow));
    flow->imbalance = fabs(offered - flow->step - flow->part) / (offered + flow->step + flow->part + 1e-9);
}

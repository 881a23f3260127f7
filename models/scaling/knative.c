/* Knative follows the mean load over a stable window, but in a surge panics, follows a much shorter one, and
 * will not shrink until the surge is a whole stable window behind it. */
#include "models/scaling/knative.h"

#include <limits.h>
#include <math.h>

#define TICK (2 * FC_SECOND)

struct state {
    struct fc_history stable, short_term;
    struct fc_knative_panic panic;
    fc_time sampled_before, ticked_before;
    fc_time last_reported;
    bool started;

    enum { INACTIVE, ACTIVATING, ACTIVE } status;
    fc_time status_since;
    bool proxied; /* the activator is in the request path */
    fc_time proxied_since;
};

static const struct fc_param params[] = {
    {FC_FIELD(struct fc_knative, metric, CHOICE), .fallback = "concurrency",
     .choices = fc_traffic_metric_names,
     .help = "Requests in flight, queued ones included, or arrivals a second"},
    {FC_FIELD(struct fc_knative, target, TARGET), .min = 0.01, .max = 1e9,
     .help =
         "A replica's capacity. A stated `max_concurrency` caps it and is its default; else 100, or 200/s"},
    {FC_FIELD(struct fc_knative, target_utilization, SHARE), .fallback = "70%", .min = 0.01,
     .help = "The share of that capacity to aim at"},
    {FC_FIELD(struct fc_knative, stable_window, DURATION), .fallback = "60s", .min = 6, .max = 3600,
     .help = "The long mean"},
    {FC_FIELD(struct fc_knative, panic_window, SHARE), .fallback = "10%", .min = 0.01,
     .help = "The short mean, as a share of the long"},
    {FC_FIELD(struct fc_knative, panic_threshold, SHARE), .fallback = "200%", .min = 1.1, .max = 10,
     .help = "Panic when the short mean wants this share of the ready replicas"},
    {FC_FIELD(struct fc_knative, max_scale_up_rate, REAL), .fallback = "1000", .min = 1.001,
     .help = "The most growth, as a factor on the ready replicas"},
    {FC_FIELD(struct fc_knative, max_scale_down_rate, REAL), .fallback = "2", .min = 1.001,
     .help = "The most shrinkage in a tick, as a divisor"},
    {FC_FIELD(struct fc_knative, scale_down_delay, DURATION), .fallback = "0", .max = 3600,
     .help = "Keep the highest count wanted over this long"},
    {FC_FIELD(struct fc_knative, activation_scale, INT), .fallback = "1", .min = 1,
     .help = "The fewest replicas while there is any load"},
    {FC_FIELD(struct fc_knative, scale_to_zero_grace_period, DURATION), .fallback = "30s", .max = 3600,
     .help = "How long the activator must be in the path before the last replica goes"},
    {FC_FIELD(struct fc_knative, scale_to_zero_pod_retention_period, DURATION), .fallback = "0", .max = 3600,
     .help = "How long the last replica stays once none is wanted"},
    {FC_FIELD(struct fc_knative, target_burst_capacity, REAL), .fallback = "211", .min = -1,
     .help = "The activator is in the path while spare capacity is below this; -1 always, 0 only at zero"},
    {0},
};

static bool prepare(struct fc_scaling *scaling, struct fc_scaler_setup *setup)
{
    struct fc_knative *self = scaling->params;
    if (!fc_check_target(setup, self->target, self->metric))
        return false;
    if (self->stable_window % FC_SECOND)
        return fc_setup_refuse(setup, "stable_window", "stable_window must be whole seconds");
    double hard_limit = self->metric == FC_CONCURRENCY ? setup->max_concurrency : 0;
    self->capacity = self->target.written_as  ? self->target.value
                     : hard_limit > 0         ? hard_limit
                     : self->metric == FC_RPS ? 200
                                              : 100;
    if (hard_limit > 0 && self->capacity > hard_limit) {
        self->capacity = hard_limit;
        setup->warning = "knative's target is above max_concurrency, so the latter is used, as Knative does";
    }
    self->panic_span = (fc_time)ceil(fc_seconds(self->stable_window) * self->panic_window - 1e-9) * FC_SECOND;
    self->tick = self->stable_window % TICK || self->panic_span % TICK ? FC_SECOND : TICK;
    scaling->concurrency_target =
        self->metric == FC_CONCURRENCY ? self->capacity * self->target_utilization : 0;
    scaling->memory = 2 * self->stable_window + self->scale_down_delay + self->scale_to_zero_grace_period +
                      self->scale_to_zero_pod_retention_period + 4 * TICK;
    return true;
}

static int limit_rate(const struct fc_knative *self, double raw, double ready)
{
    double count =
        fmin(fmax(raw, floor(ready / self->max_scale_down_rate)), ceil(ready * self->max_scale_up_rate));
    return fc_clamp_replicas(count, raw > 0 ? self->activation_scale : 0, INT_MAX);
}

int fc_knative_want(const struct fc_knative *self, struct fc_knative_panic *panic,
                    const struct fc_scaler_view *view, double stable_mean, double panic_mean)
{
    double ready = FC_MAX(view->ready, 1), target = self->capacity * self->target_utilization;
    double raw_panic = ceil(panic_mean / target);
    int want = limit_rate(self, ceil(stable_mean / target), ready);
    if (raw_panic / ready >= self->panic_threshold) {
        panic->active = true;
        panic->since = view->now;
    } else if (panic->active && view->now - panic->since > self->stable_window) {
        panic->active = false;
        panic->peak = 0;
    }
    if (panic->active) {
        int urgent = limit_rate(self, raw_panic, ready);
        want = panic->peak = FC_MAX(panic->peak, FC_MAX(want, urgent));
    }
    return fc_history_highest(&panic->recent_wants, view, want, view->now - self->scale_down_delay + 1);
}

/* With no replica and no request nothing reports, and a window with no report in it starts afresh. */
static double window_mean(struct fc_history *history, const struct state *state,
                          const struct fc_scaler_view *view, uint64_t total, fc_time window)
{
    if (view->now - state->last_reported > window)
        history->count = 0;
    return round(fc_history_mean(history, view, total, window, (double)view->in_flight) * 1e6) / 1e6;
}

static void set_status(struct state *state, int status, fc_time now)
{
    state->status = status;
    state->status_since = now;
}

static int hold_last_replica(const struct fc_knative *self, struct state *state,
                             const struct fc_scaler_view *view, int want)
{
    if (want > 0 && state->status == INACTIVE)
        set_status(state, ACTIVATING, view->now);
    if (state->status == ACTIVATING && view->ready)
        set_status(state, ACTIVE, view->now);
    if (want > 0)
        return want;
    if (!view->ready && !view->pending && !view->loading) {
        state->status = INACTIVE;
        return 0;
    }
    if (state->status == ACTIVE && view->now - state->status_since >= self->stable_window)
        set_status(state, INACTIVE, view->now);
    fc_time routed_away =
        state->proxied ? FC_MIN(state->proxied_since, state->status_since) : state->status_since;
    return state->status != INACTIVE ||
           view->now - state->status_since < self->scale_to_zero_pod_retention_period ||
           view->now - routed_away < self->scale_to_zero_grace_period;
}

static void track_activator(const struct fc_knative *self, struct state *state,
                            const struct fc_scaler_view *view, double panic_mean)
{
    double burst = self->target_burst_capacity;
    bool proxied =
        !view->ready || burst < 0 || (burst > 0 && view->ready * self->capacity - burst - panic_mean < 0);
    if (proxied && !state->proxied)
        state->proxied_since = view->now;
    state->proxied = proxied;
}

static struct fc_decision decide(const void *settings, void *memory, const struct fc_scaler_view *view)
{
    const struct fc_knative *self = settings;
    struct state *state = memory;
    if (!state->started) {
        /* Created with several replicas, it starts in panic, so as not to drop them before it has data. */
        state->panic =
            (struct fc_knative_panic){.active = view->ready > 1, .peak = view->ready > 1 ? view->ready : 0};
        state->status = view->ready ? ACTIVE : INACTIVE;
        state->last_reported = view->ready ? 0 : -FC_LONGEST;
        state->started = true;
    }
    int wanted = view->wanted;
    bool woken = !wanted && view->in_flight && view->max;
    if (fc_take_tick(view->now, self->tick, &state->sampled_before) || woken) {
        uint64_t total = self->metric == FC_RPS ? view->arrivals * FC_SECOND : view->in_flight_ns;
        double stable = window_mean(&state->stable, state, view, total, self->stable_window);
        double panic = window_mean(&state->short_term, state, view, total, self->panic_span);
        if (view->ready || view->in_flight)
            state->last_reported = view->now;
        if (fc_take_tick(view->now, TICK, &state->ticked_before) || woken) {
            int want = fc_knative_want(self, &state->panic, view, stable, panic);
            /* The activator holds a request until it has a replica, however small the mean. */
            want = FC_MAX(want, view->queued || woken ? self->activation_scale : 0);
            track_activator(self, state, view, panic);
            wanted = hold_last_replica(self, state, view, fc_clamp_replicas(want, view->min, view->max));
        }
    }
    return fc_decide_or_wake(wanted, fc_next_tick(view->now, self->tick));
}

const struct fc_scaler_type fc_scaler_knative = {
    .name = "knative",
    .help = "The Knative Pod Autoscaler: stable and panic windows, and scale to zero. A request that finds "
            "no replica wakes it at once. Its means are not exponentially weighted, and its activator's "
            "queue has no limit but `max_queue`",
    .params = params,
    .params_size = sizeof(struct fc_knative),
    .state_size = sizeof(struct state),
    .pod_grace_period = "5m", /* a revision's timeoutSeconds */
    .prepare = prepare,
    .decide = decide,
};

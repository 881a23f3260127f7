/* AIBrix's own two algorithms, after pkg/controller/podautoscaler. Each tick samples the ready pods' mean of
 * an engine's gauge. APA scales the count by that gauge's mean over a window. KPA sizes for the ready pods'
 * total, and panics as Knative does. Pods that are starting then pull against the change, and two cooldowns
 * delay it. */
#include <math.h>

#include "models/scaling/history.h"

static const char *const strategies[] = {"apa", "kpa", NULL};
static const char *const gauges[] = {"running", "queue", "kv_usage", NULL};
static const enum fc_metric gauge_metrics[] = {FC_RUNNING, FC_QUEUE, FC_KV_USAGE};

struct settings {
    enum { APA, KPA } strategy;
    int metric;
    struct fc_target target;
    fc_time sync_period, observe_window, panic_window, scale_up_cooldown_window, scale_down_cooldown_window;
    double scale_up_tolerance, scale_down_tolerance, max_scale_up_rate, max_scale_down_rate, panic_threshold;
    bool has_gateway;
};

struct state {
    struct fc_history samples, highest, lowest;
    fc_time synced_before, panic_ends;
    int panic_replicas;
};

#define FIELD(name, kind) FC_FIELD(struct settings, name, kind)

static const struct fc_param params[] = {
    {FIELD(strategy, CHOICE), .fallback = "apa", .choices = strategies, .help = "Its `scalingStrategy`"},
    {FIELD(metric, CHOICE), .fallback = "running", .choices = gauges, .help = "The engine's gauge"},
    {FIELD(target, TARGET), .required = true, .min = 0.001, .max = 1e9,
     .help = "The value to hold on each replica"},
    {FIELD(sync_period, DURATION), .fallback = "10s", .min = 1, .max = 3600,
     .help = "How often it samples and decides"},
    {FIELD(observe_window, DURATION), .fallback = "3m", .min = 1, .max = 3600,
     .help = "The gauge is a mean over this long"},
    {FIELD(panic_window, DURATION), .fallback = "1m", .min = 1, .max = 3600, .help = "KPA's shorter window"},
    {FIELD(panic_threshold, REAL), .fallback = "2", .positive = true,
     .help = "KPA panics when that window asks for this many times the count"},
    {FIELD(scale_up_tolerance, REAL), .fallback = "0.1", .help = "How far above the target nothing changes"},
    {FIELD(scale_down_tolerance, REAL), .fallback = "0.1", .help = "And how far below"},
    {FIELD(max_scale_up_rate, REAL), .fallback = "2", .min = 1,
     .help = "The most that one step multiplies the count by"},
    {FIELD(max_scale_down_rate, REAL), .fallback = "2", .min = 1, .help = "The most that it divides it by"},
    {FIELD(scale_up_cooldown_window, DURATION), .fallback = "0", .max = 3600,
     .help = "It grows to the lowest recommendation of this long"},
    {FIELD(scale_down_cooldown_window, DURATION), .fallback = "5m", .max = 3600,
     .help = "It shrinks to the highest. State 0 for the releases of AIBrix in which this has no effect"},
    {0},
};

static bool prepare(struct fc_scaling *scaling, struct fc_scaler_setup *setup)
{
    struct settings *self = scaling->params;
    if (scaling->min < 1)
        return fc_setup_refuse(setup, "min",
                               "aibrix reads the replicas' own gauges, so min must be at least 1");
    self->has_gateway = setup->max_concurrency > 0;
    scaling->reads_replicas = scaling->ignores_arrivals = true;
    scaling->ignores_waiting = gauge_metrics[self->metric] != FC_QUEUE;
    return fc_check_target(setup, self->target, gauge_metrics[self->metric]);
}

static double total_of(const struct settings *self, const struct fc_scaler_view *view)
{
    enum fc_metric metric = gauge_metrics[self->metric];
    return metric == FC_KV_USAGE  ? view->kv_usage
           : metric == FC_RUNNING ? (double)view->running
                                  : (double)(view->waiting + (self->has_gateway ? 0 : view->queued));
}

/* The gauge over the target. Samples are kept in millionths of it. */
static double ratio_over(const struct fc_history *samples, fc_time since)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        sum += fc_history_get(samples, i).at > since ? (double)fc_history_get(samples, i).value : 0;
        count += fc_history_get(samples, i).at > since;
    }
    return sum / count / 1e6;
}

static double round_up(double replicas)
{
    return ceil(replicas - 1e-9);
}

static double asked_by(const struct settings *self, const struct fc_scaler_view *view, double ratio)
{
    if (ratio <= 1 + self->scale_up_tolerance && ratio >= 1 - self->scale_down_tolerance)
        return view->wanted;
    return round_up(ratio * (self->strategy == APA ? view->wanted : view->ready));
}

static int within_rates(const struct settings *self, const struct fc_scaler_view *view, double asked)
{
    return fc_clamp_replicas(fmin(fmax(asked, floor(view->wanted / self->max_scale_down_rate)),
                                  round_up(view->wanted * self->max_scale_up_rate)),
                             view->min, view->max);
}

static int recommend(const struct settings *self, struct state *state, const struct fc_scaler_view *view)
{
    double ratio = ratio_over(&state->samples, view->now - self->observe_window);
    int count = within_rates(self, view, asked_by(self, view, ratio)), current = view->wanted;
    if (self->strategy == KPA) {
        double urgent = asked_by(self, view, ratio_over(&state->samples, view->now - self->panic_window));
        if (urgent >= self->panic_threshold * current)
            state->panic_ends = view->now + self->observe_window + 1;
        int higher = FC_MAX(count, within_rates(self, view, urgent));
        state->panic_replicas = view->now < state->panic_ends ? FC_MAX(state->panic_replicas, higher) : 0;
        count = FC_MAX(count, state->panic_replicas);
    }
    int starting = current - view->ready;
    if (starting > 0 && count < current)
        return fc_clamp_replicas(round_up(ratio * view->ready + starting), count, current);
    return starting > 0 && self->strategy == APA
               ? fc_clamp_replicas(round_up(ratio * view->ready), current, count)
               : count;
}

static struct fc_decision decide(const void *settings, void *memory, const struct fc_scaler_view *view)
{
    const struct settings *self = settings;
    struct state *state = memory;
    int wanted = view->wanted;
    if (fc_take_tick(view->now, self->sync_period, &state->synced_before) && view->ready) {
        /* The fleet at time 0 was recommended before it. */
        if (!state->highest.count)
            fc_history_highest(&state->highest, view, wanted, 0);
        fc_history_add(
            &state->samples, view,
            (uint64_t)llround(fmin(total_of(self, view) / view->ready / self->target.value, 1e9) * 1e6));
        fc_history_expire(&state->samples, view->now - FC_MAX(self->observe_window, self->panic_window));
        int count = recommend(self, state, view);
        int lowest = fc_history_lowest(&state->lowest, view, count,
                                       view->now - self->scale_up_cooldown_window + 1),
            highest = fc_history_highest(&state->highest, view, count,
                                         view->now - self->scale_down_cooldown_window + 1);
        wanted = fc_clamp_replicas(wanted, lowest, highest);
    }
    return fc_decide(fc_clamp_replicas(wanted, view->min, view->max),
                     fc_next_tick(view->now, self->sync_period));
}

const struct fc_scaler_type fc_scaler_aibrix = {
    .name = "aibrix",
    .help = "An AIBrix PodAutoscaler with the APA or KPA strategy",
    .params = params,
    .params_size = sizeof(struct settings),
    .state_size = sizeof(struct state),
    .default_min = 1,
    .pod_grace_period = "30s",
    .prepare = prepare,
    .decide = decide,
};

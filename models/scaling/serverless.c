/* Starts a replica as soon as requests exceed the target, and lets each spare one go once it has been idle
 * long enough. The engine keeps the idle clocks; this policy says how many replicas the load needs. An idle
 * replica stays if its going would leave the load to a later pool, or to replicas that are still starting. */
#include <math.h>

#include "models/scaling/history.h"

#define SAMPLE_PERIOD (5 * FC_SECOND)

struct serverless {
    int preset;
    double target;
    fc_time idle_timeout, queue_delay, window;
    int buffer;
};

struct state {
    struct fc_history load;
    fc_time sampled_before;
    double mean_load;
    bool short_of_replicas;
    fc_time short_since;
};

static const char *const presets[] = {"modal", "runpod", "cloud-run", NULL};

static const struct fc_param params[] = {
    {FC_FIELD(struct serverless, preset, CHOICE), .choices = presets,
     .help = "A platform's documented settings, as defaults for the keys below"},
    {FC_FIELD(struct serverless, target, REAL), .required = true, .min = 0.001, .max = 1e9,
     .help = "Requests in flight or waiting per replica"},
    {FC_FIELD(struct serverless, idle_timeout, DURATION), .fallback = "60s",
     .help = "How long a spare replica stays after its last request ends"},
    {FC_FIELD(struct serverless, buffer, INT), .fallback = "0", .max = 100000,
     .help = "Extra replicas, started only while there are requests"},
    {FC_FIELD(struct serverless, queue_delay, DURATION), .fallback = "0",
     .help = "How long the load must exceed the target before more replicas start; the first starts at once"},
    {FC_FIELD(struct serverless, window, DURATION), .fallback = "0", .max = 3600,
     .help = "Scale on the mean load over this long, sampled every 5 s, instead of the load now"},
    {0},
};

static bool prepare(struct fc_scaling *scaling, struct fc_scaler_setup *setup)
{
    const struct serverless *self = scaling->params;
    if (self->window % SAMPLE_PERIOD)
        return fc_setup_refuse(setup, "window", "window must be a multiple of 5s");
    scaling->idle_timeout = self->idle_timeout;
    scaling->concurrency_target = self->target;
    scaling->memory = self->window ? self->window + self->queue_delay + 2 * SAMPLE_PERIOD : 0;
    return true;
}

/* Forgives the rounding in a target such as 0.7, so that 21 requests need 30 replicas and not 31. */
static double replicas_for(const struct serverless *self, double load)
{
    return ceil(load / self->target * (1 - 1e-12));
}

/* Asks to be called when the load no longer needs exactly `needed` replicas. */
static void watch_load(const struct serverless *self, double needed, struct fc_decision *decision)
{
    decision->load_high = (int64_t)(needed * self->target * (1 + 1e-12));
    decision->load_low = needed > 0 ? (int64_t)((needed - 1) * self->target * (1 + 1e-12)) + 1 : 0;
}

static struct fc_decision decide(const void *settings, void *memory, const struct fc_scaler_view *view)
{
    const struct serverless *self = settings;
    struct state *state = memory;
    struct fc_decision decision = fc_decide(0, FC_NEVER);
    double needed = replicas_for(self, (double)view->in_flight);
    if (self->window) {
        if (fc_take_tick(view->now, SAMPLE_PERIOD, &state->sampled_before))
            state->mean_load = fc_history_mean(&state->load, view, view->in_flight_ns, self->window, 0);
        needed = fmax(replicas_for(self, state->mean_load), view->in_flight > 0);
        decision = fc_decide_or_wake(needed > 0, fc_next_tick(view->now, SAMPLE_PERIOD));
    } else {
        watch_load(self, needed, &decision);
    }
    decision.wanted = fc_clamp_replicas(needed > 0 ? needed + self->buffer : 0, view->min, view->max);

    int present = view->ready + view->pending + view->loading;
    int allowed = FC_MAX(FC_MAX(present, view->wanted), FC_MAX(view->min, 1));
    if (!state->short_of_replicas)
        state->short_since = view->now;
    state->short_of_replicas =
        decision.wanted > allowed && view->now < state->short_since + self->queue_delay;
    if (state->short_of_replicas) {
        decision.wanted = allowed;
        decision.next = FC_MIN(decision.next, state->short_since + self->queue_delay);
    }
    return decision;
}

const struct fc_scaler_type fc_scaler_serverless = {
    .name = "serverless",
    .help = "Starts replicas the moment requests need them, and stops idle ones, down to zero",
    .params = params,
    .params_size = sizeof(struct serverless),
    .state_size = sizeof(struct state),
    .prepare = prepare,
    .decide = decide,
};

/* KEDA polls its triggers to go to and from zero, and leaves every other count to an HPA. */
#include "models/scaling/cron.h"
#include "models/scaling/metric_feed.h"

enum { MOST_CRON_CHANGES = 1000000 };

struct cron_trigger {
    const char *start, *end, *timezone;
    int replicas;
    struct fc_steps steps;
};

struct settings {
    struct fc_feed feed;
    struct fc_hpa hpa;
    fc_time polling_interval, cooldown_period, initial_cooldown_period;
    bool idle_at_zero, stays_above_zero;
    struct fc_param_list cron;
};

struct state {
    struct fc_feed_state feed;
    struct fc_hpa_state hpa;
    fc_time polled_before, synced_before, last_active;
    bool was_ever_active;
};

#define ACTIVATION_PARAM(base)                                                                               \
    {                                                                                                        \
        "activation_threshold", FC_PARAM_REAL,                                                               \
            (base) + offsetof(struct fc_scaled_metric, activation_threshold),                                \
            .fallback = "0", .max = 1e9,                                                                     \
            .help = "The trigger is active while the metric's total is above this"                           \
    }

static const struct fc_param metric_params[] = {FC_METRIC_PARAMS(0), ACTIVATION_PARAM(0), {0}};

static const struct fc_param cron_params[] = {
    {FC_FIELD(struct cron_trigger, start, TEXT), .required = true,
     .help = "Five cron fields, such as \"0 8 * * 1-5\""},
    {FC_FIELD(struct cron_trigger, end, TEXT), .required = true, .help = "Likewise"},
    {FC_FIELD(struct cron_trigger, timezone, TEXT), .fallback = "UTC",
     .help = "A zone such as Europe/Berlin"},
    {FC_FIELD(struct cron_trigger, replicas, INT), .required = true, .min = 1, .max = 1e6,
     .help = "KEDA's desiredReplicas"},
    {0},
};

static const struct fc_param params[] = {
    FC_FEED_PARAMS(struct settings, metric_params),
    ACTIVATION_PARAM(offsetof(struct settings, feed.first)),
    {FC_FIELD(struct settings, polling_interval, DURATION), .fallback = "30s", .min = 1, .max = 86400,
     .help = "How often triggers are checked for activity"},
    {FC_FIELD(struct settings, cooldown_period, DURATION), .fallback = "5m", .max = 30 * 86400,
     .help = "From the last active poll to zero replicas"},
    {FC_FIELD(struct settings, initial_cooldown_period, DURATION), .fallback = "0", .max = 30 * 86400,
     .help = "How long after time 0 a deployment that was never active is left alone"},
    {FC_FIELD(struct settings, idle_at_zero, BOOL), .fallback = "false",
     .help = "KEDA's idleReplicaCount of 0: go to zero when inactive, even though `min` is higher"},
    {FC_FIELD(struct settings, cron, LIST), .fields = cron_params, .item_size = sizeof(struct cron_trigger),
     .max = 100, .help = "A list of cron triggers"},
    FC_HPA_PARAMS(struct settings),
    {0},
};

static void preset(void *settings)
{
    fc_hpa_preset(&((struct settings *)settings)->hpa);
}

static bool parse_cron(struct fc_scaler_setup *setup, const char *key, const char *text, struct fc_cron *cron)
{
    setup->problem_text = text;
    return fc_cron_parse(text, cron) ||
           fc_setup_refuse(
               setup, key,
               fc_arena_printf(setup->arena,
                               "%s must be five cron fields, such as \"0 8 * * 1-5\", got '%.80s'", key,
                               text));
}

static bool compile_crons(const struct settings *self, struct fc_scaler_setup *setup,
                          struct fc_steps *calendar)
{
    struct cron_trigger *triggers = self->cron.items;
    for (size_t i = 0, changes = 0; i < self->cron.count; i++) {
        struct fc_cron start, end;
        struct fc_clock clock;
        if (!parse_cron(setup, "start", triggers[i].start, &start) ||
            !parse_cron(setup, "end", triggers[i].end, &end) ||
            !setup->open_clock(setup, triggers[i].timezone, &clock))
            return false;
        fc_cron_windows(&start, &end, triggers[i].replicas, &clock, setup->horizon, setup->arena,
                        &triggers[i].steps);
        fc_time cycle = FC_MAX(fc_cron_cycle(&start), fc_cron_cycle(&end));
        calendar->cycle = FC_MAX(calendar->cycle, cycle);
        changes += triggers[i].steps.count;
        if (changes > MOST_CRON_CHANGES)
            return fc_setup_refuse(
                setup, "start",
                fc_arena_printf(setup->arena,
                                "cron triggers may open or close at most %d times within `duration`",
                                MOST_CRON_CHANGES));
        if (!triggers[i].steps.count)
            setup->warning = fc_arena_printf(
                setup->arena, "the cron trigger that starts at '%s' is never active in this run",
                triggers[i].start);
    }
    for (fc_time at = 0, until; at != FC_NEVER;) {
        fc_steps_add(calendar, setup->arena, at, (int)calendar->count + 1);
        fc_time next = FC_NEVER;
        for (size_t i = 0; i < self->cron.count; i++) {
            fc_steps_at(&triggers[i].steps, at, &until);
            next = FC_MIN(next, until);
        }
        at = next;
    }
    return true;
}

static bool prepare(struct fc_scaling *scaling, struct fc_scaler_setup *setup)
{
    struct settings *self = scaling->params;
    const struct fc_scaled_metric *first = &self->feed.first;
    if (!first->target.written_as && (!self->cron.count || first->metric != FC_CONCURRENCY || first->source ||
                                      first->activation_threshold > 0))
        return fc_setup_refuse(
            setup, NULL,
            "keda needs 'target', the value to hold for each replica, unless it has cron triggers alone");
    if (self->idle_at_zero && !scaling->min)
        return fc_setup_refuse(setup, "idle_at_zero", "idle_at_zero needs a min above 0");
    scaling->memory = fc_hpa_complete(&self->hpa, setup->arena) + self->cooldown_period +
                      self->initial_cooldown_period + 2 * self->polling_interval;
    scaling->may_go_below_min = self->idle_at_zero;
    self->stays_above_zero = scaling->min && !self->idle_at_zero;
    if (!fc_feed_prepare(&self->feed, FC_SOURCE_EXTERNAL, scaling, setup))
        return false;

    scaling->waking = FC_NEVER_WAKES;
    for (const struct fc_scaled_metric *metric = self->feed.metrics;
         metric < self->feed.metrics + self->feed.count; metric++) {
        if (metric->source == FC_SOURCE_PODS)
            return fc_setup_refuse(setup, "source",
                                   "KEDA's triggers are external metrics; source must be external or value");
        double one_request = metric->metric == FC_RPS ? 1 / fc_seconds(self->feed.rate_window) : 1;
        if (!metric->from_replicas && scaling->waking != FC_WAKES_ON_A_REQUEST)
            scaling->waking = !metric->query && one_request > metric->activation_threshold
                                  ? FC_WAKES_ON_A_REQUEST
                                  : FC_WAKES_ON_LOAD;
    }
    if (self->feed.count && scaling->waking == FC_NEVER_WAKES && (!scaling->min || self->idle_at_zero))
        setup->warning = "keda scales on a metric that only running replicas export, so no request can wake "
                         "it from zero; raise min";
    return compile_crons(self, setup, &scaling->calendar);
}

static int cron_value(const struct settings *self, size_t index, fc_time now)
{
    fc_time until;
    return fc_steps_at(&((const struct cron_trigger *)self->cron.items)[index].steps, now, &until);
}

static int poll_triggers(const struct settings *self, struct state *state, const struct fc_scaler_view *view,
                         int wanted)
{
    bool active = false, failed = fc_feed_is_filling(&self->feed, view->now);
    for (int i = 0; i < self->feed.count; i++) {
        struct fc_hpa_reading reading;
        if (fc_feed_read(&self->feed, &state->feed, view, i, &reading))
            active |= (double)reading.total / 1000 > self->feed.metrics[i].activation_threshold;
        else
            failed |= self->feed.metrics[i].query != NULL;
    }
    for (size_t i = 0; i < self->cron.count; i++)
        active |= cron_value(self, i, view->now) > 0;
    if (active) {
        state->was_ever_active = true;
        state->last_active = view->now;
        return wanted ? wanted : FC_MIN(FC_MAX(view->min, 1), view->max);
    }
    bool cooled = state->was_ever_active ? view->now - state->last_active > self->cooldown_period
                                         : view->now >= self->initial_cooldown_period;
    return cooled && !failed && (!view->min || self->idle_at_zero) ? 0 : wanted;
}

static int sync_hpa(const struct settings *self, struct state *state, const struct fc_scaler_view *view)
{
    int proposal = -1;
    for (size_t i = 0; i < self->cron.count; i++) {
        struct fc_hpa_reading reading = {FC_HPA_TOTAL_PER_POD, 1000 * (int64_t)cron_value(self, i, view->now),
                                         1000};
        int own = fc_hpa_propose(&self->hpa, view->wanted, reading);
        proposal = FC_MAX(proposal, own);
    }
    proposal = fc_feed_propose(&self->feed, &state->feed, &self->hpa, view, proposal);
    return fc_hpa_sync(&self->hpa, &state->hpa, view, FC_MAX(view->min, 1), proposal);
}

/* Where the two clocks coincide, the HPA goes first: it cannot act on a wake-up in the same instant. */
static struct fc_decision decide(const void *settings, void *memory, const struct fc_scaler_view *view)
{
    const struct settings *self = settings;
    struct state *state = memory;
    int wanted = view->wanted;
    fc_feed_scrape(&self->feed, &state->feed, view);
    if (fc_take_tick(view->now, self->hpa.sync_period, &state->synced_before))
        wanted = sync_hpa(self, state, view);
    /* Above a `min` that holds, a poll can change nothing. */
    bool polls = !wanted || !self->stays_above_zero;
    if (polls && fc_take_tick(view->now, self->polling_interval, &state->polled_before))
        wanted = poll_triggers(self, state, view, wanted);
    fc_time next = FC_MIN(fc_next_tick(view->now, self->hpa.sync_period),
                          fc_next_tick(view->now, self->polling_interval));
    return fc_decide(wanted, FC_MIN(next, fc_next_tick(view->now, self->feed.scrape_interval)));
}

const struct fc_scaler_type fc_scaler_keda = {
    .name = "keda",
    .help = "A KEDA ScaledObject: an HPA, with activation from zero, cooldown and cron triggers",
    .params = params,
    .params_size = sizeof(struct settings),
    .state_size = sizeof(struct state),
    .pod_grace_period = "30s",
    .preset = preset,
    .prepare = prepare,
    .decide = decide,
};

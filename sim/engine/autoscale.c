/* Asks the policy what it wants, after the arrivals of the instant, and sleeps through idle stretches. */
#include "sim/engine/kv.h"

#include <assert.h>
#include <math.h>

#include "models/serving/request_estimate.h"

void fc_wake_autoscaler(struct fc_run *run, struct fc_live_deployment *deployment)
{
    if (deployment->autoscaler.timer.at != run->now)
        fc_set_timer(run, &deployment->autoscaler.timer, run->now);
}

void fc_fleet_changed(struct fc_run *run, struct fc_live_deployment *deployment)
{
    deployment->fleet_changed = true;
    fc_wake_autoscaler(run, deployment);
}

uint64_t fc_work_of(const struct fc_live_deployment *deployment, int size, int32_t input, int32_t output)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    const struct fc_pool *pool = &deployment->spec->pools[size];
    if (scaling->work_metric == FC_RPS)
        return (uint64_t)((double)FC_SECOND / scaling->work_target);
    double target =
        fmin(scaling->work_target, FC_MIN(pool->max_concurrency, pool->hardware.engine.max_num_seqs));
    double concurrency = ceil(target);
    const struct fc_engine *engine = &pool->hardware.engine;
    double work =
        deployment->spec->prefiller
            ? fc_estimate_decode_work(engine, (int)concurrency, input, output + 1)
            : fc_estimate_work(engine, (int)concurrency, input, deployment->spec->decoder ? 1 : output);
    return (uint64_t)fmin(concurrency * work / target, (double)FC_LONGEST);
}

static uint64_t work_before(void *context, fc_time at)
{
    struct fc_live_deployment *deployment = context;
    struct fc_autoscaler *self = &deployment->autoscaler;
    const struct fc_run *run = deployment->run;
    const struct fc_deployment *entry = fc_entry_of(deployment->spec);
    uint64_t slice = (uint64_t)FC_MAX(run->options->slice, 1);
    if (run->model)
        return slice * run->model->work_before(deployment, at);
    for (int i = 0; i < run->scenario->workload_count; i++) {
        if (!entry->serves[i])
            continue;
        double share = fc_weight_share(run->strategy, (int)(entry - run->strategy->deployments), i);
        while (self->future[i].next < at) {
            int size = deployment->spec->resize.surge ? fc_size_at(deployment, self->future[i].next) : 0;
            struct fc_arrival arrival = fc_source_take(&self->future[i]);
            if (arrival.input + arrival.output <= deployment->longest_request)
                self->future_work +=
                    (uint64_t)(share * (double)fc_work_of(deployment, size, arrival.input, arrival.output));
        }
    }
    return slice * self->future_work;
}

static void read_replicas(const struct fc_live_deployment *deployment, struct fc_scaler_view *view)
{
    const struct fc_run *run = deployment->run;
    for (int i = 0; i < deployment->replicas.end; i++) {
        const struct fc_replica *replica = deployment->replicas.items[i];
        if (!replica || replica->state != FC_SERVING)
            continue;
        const struct fc_batch *batch = &replica->batch;
        view->waiting += batch->waiting_count;
        view->running += fc_running_on(replica);
        view->busy_ns += (uint64_t)(fc_batch_busy(batch, run->now) - replica->collected.busy);
        view->kv_usage += fc_kv_usage_of(replica, run->now);
    }
}

/* In a slice of a fleet, the policy is shown the whole. */
static void multiply_load(struct fc_scaler_view *view, int factor)
{
    view->in_flight *= factor;
    view->queued *= factor;
    view->waiting *= factor;
    view->running *= factor;
    view->kv_usage *= factor;
    view->arrivals *= (uint64_t)factor;
    view->in_flight_ns *= (uint64_t)factor;
    view->busy_ns *= (uint64_t)factor;
    view->work_ns *= (uint64_t)factor;
}

/* The view is filled in where it is kept, since copying it would take as long as most policies do. */
static void observe(struct fc_run *run, struct fc_live_deployment *deployment, struct fc_scaler_view *view)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    int ready = 0, ready_spot = 0, pending = 0, loading = 0;
    for (int i = 0; i < deployment->spec->pool_count; i++) {
        const int *counts = deployment->pools[i].counts;
        ready += counts[FC_REPLICAS_READY];
        ready_spot += deployment->pools[i].spec->purchase == FC_SPOT ? counts[FC_REPLICAS_READY] : 0;
        pending += counts[FC_PENDING];
        loading += counts[FC_REPLICAS_STARTING] - counts[FC_RELIEVING] - counts[FC_PENDING];
    }
    view->now = run->now;
    view->min = FC_MAX(scaling->min, deployment->autoscaler.floor);
    view->wanted = deployment->autoscaler.wanted;
    view->ready = deployment->bundle * ready;
    view->ready_spot = deployment->bundle * ready_spot;
    view->pending = deployment->bundle * pending;
    view->loading = deployment->bundle * loading;
    view->in_flight = deployment->in_flight;
    view->queued = deployment->queued;
    view->arrivals = deployment->arrivals;
    view->in_flight_ns = fc_in_flight_ns(deployment, run->now);
    view->work_ns = deployment->work_ns;
    view->waiting = view->running = 0;
    view->kv_usage = 0;
    view->busy_ns = scaling->reads_replicas ? deployment->collected_busy_ns : 0;
    if (run->model)
        run->model->read_replicas(deployment, view);
    else if (scaling->reads_replicas)
        read_replicas(deployment, view);
    if (scaling->exports)
        view->replicas = fc_sample_replicas(run, deployment);
    if (run->options->slice > 1)
        multiply_load(view, run->options->slice);
}

static void decide(struct fc_live_deployment *deployment, const struct fc_scaler_view *view)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    struct fc_autoscaler *self = &deployment->autoscaler;
    self->decision = scaling->type->decide(scaling->params, self->state, view);
    self->decision.wanted = FC_MAX(self->decision.wanted, self->floor);
    assert(self->decision.next > view->now);
    int slice = deployment->run->options->slice;
    if (slice > 1) {
        self->decision.load_low = fc_ceil_div(self->decision.load_low, slice);
        self->decision.load_high /= slice;
    }
}

/* Leaves the policy as the ticks that it slept through would have: it remembers no further back. */
static void replay_idle_ticks(struct fc_run *run, struct fc_live_deployment *deployment)
{
    struct fc_autoscaler *self = &deployment->autoscaler;
    struct fc_scaler_view idle = self->seen;
    idle.now = FC_MAX(self->decision.next, run->now - deployment->spec->scaling.memory);
    for (; idle.now < run->now; idle.now = self->decision.next) {
        decide(deployment, &idle);
        assert(self->decision.wanted == self->wanted);
    }
    self->asleep = false;
}

static bool is_quiet(const struct fc_scaler_view *view, const struct fc_scaler_view *before)
{
    return !view->in_flight && !view->pending && !view->loading && view->arrivals == before->arrivals &&
           view->in_flight_ns == before->in_flight_ns && view->busy_ns == before->busy_ns &&
           view->ready == before->ready && view->ready_spot == before->ready_spot;
}

static bool read_calendars(struct fc_run *run, struct fc_live_deployment *deployment)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    struct fc_autoscaler *self = &deployment->autoscaler;
    if (run->now < self->calendars_until)
        return false;
    fc_time floor_until, own_until;
    self->floor = fc_steps_at(&scaling->floor, run->now, &floor_until);
    fc_steps_at(&scaling->calendar, run->now, &own_until);
    self->calendars_until = FC_MIN(floor_until, own_until);
    return true;
}

static void report_max(struct fc_run *run, struct fc_live_deployment *deployment)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    if (deployment->reported_max || !scaling->max_is_default || deployment->autoscaler.wanted < scaling->max)
        return;
    deployment->reported_max = true;
    fc_notes_add(
        &run->result->notes, &run->result->arena,
        "%s: deployment %s reached the default scaling.max of %d replicas; state `max` to choose the limit",
        run->strategy->name, deployment->spec->name, scaling->max);
}

static void want(struct fc_live_deployment *deployment, int replicas)
{
    deployment->autoscaler.wanted = replicas;
    deployment->wanted = fc_in_bundles(deployment, replicas);
}

static void consult_policy(struct fc_run *run, struct fc_live_deployment *deployment, bool calendar_moved)
{
    struct fc_autoscaler *self = &deployment->autoscaler;
    const struct fc_scaler_view before = self->seen;
    int spot = self->decision.spot;
    if (run->model)
        run->model->catch_up(deployment);
    observe(run, deployment, &self->seen);
    decide(deployment, &self->seen);

    bool changed = self->decision.wanted != self->wanted || self->decision.spot != spot;
    if (changed || calendar_moved || !is_quiet(&self->seen, &before))
        self->quiet_since = run->now;
    deployment->fleet_changed |= changed;
    want(deployment, self->decision.wanted);
    report_max(run, deployment);
}

static void evaluate(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_live_deployment *deployment = FC_OWNER(timer, struct fc_live_deployment, autoscaler.timer);
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    struct fc_autoscaler *self = &deployment->autoscaler;
    if (self->asleep)
        replay_idle_ticks(run, deployment);

    bool calendar_moved = read_calendars(run, deployment);
    if (calendar_moved || run->now >= self->decision.next ||
        deployment->in_flight > self->decision.load_high || deployment->in_flight < self->decision.load_low ||
        (deployment->fleet_changed && scaling->watches_fleet))
        consult_policy(run, deployment, calendar_moved);
    else
        self->quiet_since = run->now;

    if (deployment->fleet_changed) {
        self->quiet_since = run->now;
        fc_reconcile(run, deployment);
        deployment->fleet_changed = false;
    }
    self->asleep =
        scaling->memory && !run->options->stepwise && run->now - self->quiet_since > scaling->memory;
    self->load_low = self->decision.load_low;
    self->load_high = self->asleep ? 0 : self->decision.load_high;
    fc_set_timer(run, timer, FC_MIN(self->asleep ? FC_NEVER : self->decision.next, self->calendars_until));
    if (run->model)
        run->model->follow_fleet(deployment);
}

void fc_open_autoscaler(struct fc_run *run, struct fc_live_deployment *deployment)
{
    const struct fc_scaling *scaling = &deployment->spec->scaling;
    struct fc_autoscaler *self = &deployment->autoscaler;
    self->state = fc_arena_alloc(&run->arena, 1, scaling->type->state_size);
    self->seen = (struct fc_scaler_view){.max = scaling->max,
                                         .work_before = scaling->type->sees_future ? work_before : NULL,
                                         .future = deployment,
                                         .arena = &run->arena};
    self->timer = (struct fc_timer){.fire = evaluate, .at = FC_NEVER, .late_rank = 1 + deployment->index};
    if (scaling->type->sees_future && !run->model) {
        self->future = FC_NEW(&run->arena, struct fc_source, (size_t)run->scenario->workload_count);
        for (int i = 0; i < run->scenario->workload_count; i++)
            self->future[i] = fc_source_fork(&run->workloads[i].source);
    }
    read_calendars(run, deployment);
    want(deployment, scaling->initial >= 0 ? scaling->initial : FC_MAX(scaling->min, self->floor));
    if (scaling->initial < 0 && (scaling->type->ignores_traffic || scaling->type->sees_future))
        consult_policy(run, deployment, false);
    self->decision = scaling->type->start ? scaling->type->start(scaling->params, self->state, self->wanted)
                                          : fc_decide(self->wanted, 0);
    want(deployment, self->decision.wanted);

    run->placing_initial = true;
    fc_reconcile(run, deployment);
    run->placing_initial = false;
    fc_fleet_changed(run, deployment);
}

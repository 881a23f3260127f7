/* Chooses a deployment's size, and bars the pools of the others. capacity.c then replaces the replicas. */
#include "sim/engine/engine.h"

static void judge_load(struct fc_run *run, struct fc_live_deployment *deployment)
{
    const struct fc_resize *spec = &deployment->spec->resize;
    struct fc_resizer *self = &deployment->resizer;
    uint64_t in_flight_ns = fc_in_flight_ns(deployment, run->now);
    double replica_ns = (double)spec->interval * FC_MAX(deployment->wanted, 1);
    struct fc_replica_demand demand = {(double)(in_flight_ns - self->in_flight_ns) / replica_ns,
                                       (double)(deployment->arrivals - self->arrivals) * FC_SECOND /
                                           replica_ns};
    self->for_load = fc_size_for_load(spec, self->for_load, demand);
    self->in_flight_ns = in_flight_ns;
    self->arrivals = deployment->arrivals;
}

/* True when the size has changed. */
static bool choose_size(struct fc_run *run, struct fc_live_deployment *deployment)
{
    const struct fc_resize *spec = &deployment->spec->resize;
    struct fc_resizer *self = &deployment->resizer;
    fc_time until;
    int scheduled = fc_steps_at(&spec->schedule, run->now, &until), before = self->size;
    if (spec->load.count) {
        if (run->now && run->now % spec->interval == 0)
            judge_load(run, deployment);
        until = FC_MIN(until, fc_next_tick(run->now, spec->interval));
    }
    self->size = FC_MAX(scheduled, self->for_load);
    for (int i = 0; i < deployment->spec->pool_count; i++)
        deployment->pools[i].barred = i != self->size;
    fc_set_timer(run, &self->timer, until);
    return self->size != before;
}

int fc_size_at(const struct fc_live_deployment *deployment, fc_time at)
{
    fc_time until;
    int scheduled = fc_steps_at(&deployment->spec->resize.schedule, at, &until);
    return FC_MAX(scheduled, deployment->resizer.for_load);
}

static void review_size(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_live_deployment *deployment = FC_OWNER(timer, struct fc_live_deployment, resizer.timer);
    if (choose_size(run, deployment))
        fc_fleet_changed(run, deployment);
}

void fc_open_resizer(struct fc_run *run, struct fc_live_deployment *deployment)
{
    deployment->resizer.timer.fire = review_size;
    if (deployment->spec->resize.surge)
        choose_size(run, deployment);
}

/* The requests that a flow's replicas run, and their KV usage, as an autoscaler would read them. */
#include "sim/flow/state.h"

#include <math.h>

/* A request is seen for as long as its answer lasts, and its context grows evenly meanwhile. */
double fc_context_spread(const struct fc_load_setup *setup)
{
    double weight = 0, sum = 0, squares = 0;
    for (const struct fc_served_workload *served = setup->workloads;
         served < setup->workloads + setup->workload_count; served++) {
        for (int i = 0; i < FC_EXAMPLES; i++) {
            double output = served->summary->examples[i].output,
                   context = served->summary->examples[i].input + output / 2;
            weight += served->share * output;
            sum += served->share * output * context;
            squares += served->share * output * (context * context + output * output / 12);
        }
    }
    return sum > 0 ? sqrt(fmax(weight * squares / (sum * sum) - 1, 0)) : 0;
}

void fc_read_flow_replicas(const struct fc_live_deployment *deployment, struct fc_scaler_view *view)
{
    const struct fc_flow *flow = fc_flow_of(deployment);
    view->queued = flow->queued;
    if (!deployment->spec->scaling.reads_replicas || !fc_can_serve(flow))
        return;
    struct fc_operating_point point = fc_present_point(flow);
    double seats =
        ceil(fc_operating_point(flow->table, FC_LOAD_STEPS)->running * flow->replicas * flow->crowding);
    int64_t at_replicas = flow->in_service + (int64_t)(flow->backlog + 0.5) - flow->queued;
    view->running = FC_MIN(at_replicas, (int64_t)seats);
    if (point.running <= 0 || !view->running)
        return;
    double contexts =
        (double)view->running + sqrt((double)view->running) * flow->context_spread * flow->context_noise;
    view->kv_usage =
        fmin(fmax(contexts, 0) * point.kv_share / (point.running * flow->crowding), flow->replicas);
}

/* How the present differs from the case that was measured. A response has one mix of lengths, one step time
 * and one amount of KV room. Lengths change with the hour and the future, and the hardware with the future,
 * so the response is stretched: its throughput by `speed`, its requests in flight by `crowding`, and its
 * latencies by `latency_factor`. */
#include "sim/flow/state.h"

#include <math.h>

/* The factor on latencies moves in steps of this much, since each move has the breaches worked out again. */
#define LATENCY_STEP 0.005

static double step_time(const struct fc_engine *engine)
{
    enum { CONTEXT = 1000 };
    const struct fc_decode_cost *cost = &engine->cost.decode[1];
    return (double)(cost->fixed + CONTEXT * cost->per_context_token);
}

void fc_compare_with_measured(struct fc_flow *flow)
{
    const struct fc_engine *stated = &flow->setup.deployment->pools->hardware.engine,
                           *played = &flow->deployment->spec->pools->hardware.engine;
    flow->step_factor = flow->latency_factor = step_time(played) / step_time(stated);
    flow->speed = 1 / flow->step_factor;
    flow->kv_factor = (double)played->kv.capacity / (double)stated->kv.capacity;
    bool differs = flow->setup.workload_count > 1 || flow->kv_factor != 1;
    FC_EACH_STREAM (stream, flow) {
        const struct fc_traffic *traffic = &stream->spec->traffic;
        differs |= stream->demand.summary->bins || stream->demand.summary->age_width ||
                   fc_length_factor(traffic->input_factor) != 1 ||
                   fc_length_factor(traffic->output_factor) != 1;
    }
    if (differs)
        flow->sensitivities = fc_response_sensitivities(flow->response, &flow->setup);
}

/* Work is a sum over tokens, so it is linear in the lengths. All else follows powers of them. */
static void stretch_response(struct fc_flow *flow)
{
    const struct fc_sensitivity *to = flow->sensitivities;
    double input = flow->input / flow->setup.input, output = flow->output / flow->setup.output;
    const double logs[FC_DIFFERENCES] = {[FC_LONGER_PROMPTS] = log(input),
                                         [FC_LONGER_ANSWERS] = log(output),
                                         [FC_MORE_KV_ROOM] = log(flow->kv_factor)};
    double latency = 0, in_flight = 0;
    for (int i = 0; i < FC_DIFFERENCES; i++) {
        latency += to[i].latency * logs[i];
        in_flight += to[i].in_flight * logs[i];
    }
    double work = 1 + to[FC_LONGER_PROMPTS].work * (input - 1) + to[FC_LONGER_ANSWERS].work * (output - 1);
    double shorter = fmin(input, output);
    work = fmax(work, shorter * shorter / 2) * exp(to[FC_MORE_KV_ROOM].work * logs[FC_MORE_KV_ROOM]);
    flow->speed = 1 / (flow->step_factor * work);
    flow->crowding = exp(in_flight);
    flow->latency_factor = flow->step_factor * exp(round(latency / LATENCY_STEP) * LATENCY_STEP);
}

double fc_work_of_lengths(const struct fc_flow *flow, double input, double output)
{
    return flow->work_factor * (double)fc_work_of(flow->deployment, 0, (int32_t)lround(fmax(input, 1)),
                                                  (int32_t)lround(fmax(output, 1)));
}

static void follow_lengths(struct fc_flow *flow, double input, double output)
{
    if (fabs(input / flow->input - 1) + fabs(output / flow->output - 1) < 1e-6)
        return;
    flow->input = input;
    flow->output = output;
    if (flow->sensitivities)
        stretch_response(flow);
    if (flow->deployment->spec->scaling.work_target > 0)
        flow->work_ns = fc_work_of_lengths(flow, input, output);
}

void fc_read_demand(struct fc_flow *flow)
{
    double input = 0, output = 0, variance = 0, returning = 0, paused = 0;
    flow->rate = 0;
    flow->demand_until = FC_NEVER;
    FC_EACH_STREAM (stream, flow) {
        while (stream->demand.now.until <= flow->now)
            fc_demand_advance(&stream->demand);
        double rate = fc_stream_rate(stream);
        flow->rate += rate;
        input += rate * stream->demand.now.input;
        output += rate * stream->demand.now.output;
        variance += rate * (1 + stream->share * (fc_arrival_dispersion(&stream->spec->traffic) - 1));
        returning += rate * stream->demand.summary->returning;
        paused += rate * stream->demand.summary->returning * stream->demand.summary->pause;
        flow->demand_until = FC_MIN(flow->demand_until, stream->demand.now.until);
    }
    flow->imbalance = 1;
    if (flow->rate == 0 || flow->deployment->spec->api)
        return;
    FC_EACH_STREAM (stream, flow)
        stream->part = fc_stream_rate(stream) / flow->rate;
    flow->returning = returning / flow->rate;
    flow->pause = returning > 0 ? paused / returning : 0;
    flow->dispersion = variance / flow->rate;
    follow_lengths(flow, fmax(input / flow->rate, 1), fmax(output / flow->rate, 1));
}

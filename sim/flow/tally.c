/* Turns a flow's amounts into the whole numbers and histograms that the ledger takes. Amounts are rounded as
 * running totals, so nothing is lost however small a bin is. */
#include "sim/flow/state.h"

#include <math.h>

/* Histograms take whole counts, and only their ratios matter, so each request counts this many times. */
#define HISTOGRAM_WEIGHT 256.0

void fc_count_completed(struct fc_stream_of_requests *stream, double count)
{
    stream->tally.outcomes[FC_COMPLETED] += count;
    stream->tally.input_tokens += count * stream->demand.now.input;
    stream->tally.output_tokens += count * stream->demand.now.output;
}

void fc_count_breaches(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                       enum fc_cause cause, enum fc_limit limit)
{
    const struct fc_flow_task *task = flow->owner->task;
    stream->tally.causes[cause] += count;
    if (task->missed && fc_bin_counts(task->played.scenario, flow->deployment->run->bin))
        task->missed[stream->index].of[limit] += count;
}

void fc_count_failed(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                     enum fc_outcome outcome, enum fc_cause cause)
{
    stream->tally.outcomes[outcome] += count;
    fc_count_breaches(flow, stream, count, cause, FC_LIMIT_COMPLETION);
}

void fc_send_to_api(struct fc_flow *api, struct fc_stream_of_requests *stream, double count)
{
    const struct fc_service_level *level = &api->api_response->levels[stream - api->streams];
    fc_count_completed(stream, count);
    fc_count_breaches(api, stream, count * fc_share_below(level->headroom, 1), level->as_measured.cause,
                      level->as_measured.limit);
    stream->served_at[0][0] += count;
}

static void price_input(struct fc_flow *api, struct fc_stream_of_requests *stream, double share)
{
    double tokens = stream->tally.input_tokens - stream->priced_tokens;
    if (tokens > 0 && fc_has_cached_input(api->deployment->spec->api, stream->spec))
        stream->input_charge +=
            tokens * fc_api_input_price(api->response, &api->setup, (int)(stream - api->streams), share);
    stream->priced_tokens = stream->tally.input_tokens;
}

void fc_price_input(struct fc_flow *api, double share)
{
    FC_EACH_STREAM (stream, api)
        price_input(api, stream, share);
}

static void bill_api(struct fc_flow *api, struct fc_stream_of_requests *stream,
                     const struct fc_request_tally *bin)
{
    const struct fc_api *spec = api->deployment->spec->api;
    struct fc_api_charge charge =
        fc_api_charge(spec, (struct fc_api_call){.input = bin->input_tokens, .output = bin->output_tokens});
    price_input(api, stream, stream->share);
    if (fc_has_cached_input(spec, stream->spec))
        charge.input = stream->input_charge;
    stream->input_charge = 0;
    fc_bill_api(api->deployment, stream->index, bin->input_tokens, charge);
}

void fc_turn_away(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count)
{
    if (!flow->overflow) {
        fc_count_failed(flow, stream, count, FC_REJECTED, FC_CAUSE_REJECTION);
        return;
    }
    flow->overflowed += count;
    struct fc_stream_of_requests *there = flow->overflow->streams;
    while (there->index != stream->index)
        there++;
    there->demand.now.input = stream->demand.now.input;
    there->demand.now.output = stream->demand.now.output;
    fc_send_to_api(flow->overflow, there, count);
}

static void add_latency(struct fc_request_tally *tally, int latency, double seconds, double count)
{
    int64_t weight = llround(count * HISTOGRAM_WEIGHT);
    if (weight > 0 && seconds > 0)
        fc_histogram_add_many(&tally->latencies[latency], fc_time_from_ns(seconds * FC_SECOND), weight);
}

/* On each latency that was measured. A request's whole time also goes with its own number of tokens. */
static double stretch_of(const struct fc_stream_of_requests *stream, int latency, double latency_factor)
{
    return latency_factor * (latency == FC_E2E ? fc_length_factor(stream->spec->traffic.output_factor) : 1);
}

void fc_record_wait(const struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                    double wait)
{
    const struct fc_latency_quantiles *measured =
        &fc_nearest_measured(flow->table, flow->step)->levels[stream - flow->streams].latencies;
    /* One that waited any longer would have left. */
    wait = fmin(wait,
                fc_seconds(stream->spec->timeout) - flow->latency_factor * measured->of[FC_TTFT][FC_MEDIAN]);
    for (int i = 0; i < FC_LATENCIES; i++) {
        double served = stretch_of(stream, i, flow->latency_factor) * measured->of[i][FC_MEDIAN];
        add_latency(&stream->latencies, i, i == FC_TPOT ? served : wait + served, count);
    }
}

static void add_latencies(const struct fc_flow *flow, struct fc_stream_of_requests *stream, int size,
                          int step)
{
    int w = (int)(stream - flow->streams);
    struct fc_latency_quantiles at = flow->deployment->spec->api
                                         ? flow->api_response->levels[w].latencies
                                         : fc_latencies_at(flow->curves[size], step, w);
    double factor = flow->served > 0 ? flow->latency_factors / flow->served : 1;
    for (int q = 0; q < FC_QUANTILES; q++) {
        double from = q ? (fc_shares_above[q - 1] + fc_shares_above[q]) / 2 : 1;
        double to = q + 1 < FC_QUANTILES ? (fc_shares_above[q] + fc_shares_above[q + 1]) / 2 : 0;
        for (int i = 0; i < FC_LATENCIES; i++)
            add_latency(&stream->latencies, i, stretch_of(stream, i, factor) * at.of[i][q],
                        stream->served_at[size][step] * (from - to));
    }
}

static void settle_latencies(struct fc_flow *flow)
{
    FC_EACH_STREAM (stream, flow) {
        for (int size = 0; size < FC_FLEET_SIZES; size++) {
            for (int step = 0; step <= FC_LOAD_STEPS; step++) {
                if (stream->served_at[size][step] > 0)
                    add_latencies(flow, stream, size, step);
                stream->served_at[size][step] = 0;
            }
        }
    }
    flow->served = flow->latency_factors = 0;
}

static void settle_breaches(struct fc_flow *flow, struct fc_stream_of_requests *stream)
{
    if (stream->worst_tick > 0)
        fc_count_breaches(flow, stream, stream->breached_while_served, stream->worst_reason.cause,
                          stream->worst_reason.limit);
    stream->breached_while_served = stream->worst_tick = 0;
}

static int64_t take_whole(double total, double *reported, int64_t most)
{
    int64_t whole = FC_MIN(llround(total - *reported), most);
    whole = FC_MAX(whole, 0);
    *reported += (double)whole;
    return whole;
}

/* `bin` has any latencies, and is left empty. */
static void report_stream(struct fc_flow *flow, struct fc_stream_of_requests *stream,
                          struct fc_request_tally *bin)
{
    struct fc_run *run = flow->deployment->run;
    const struct fc_flow_tally *total = &stream->tally;
    struct fc_flow_tally *reported = &stream->reported;
    int64_t within = 0;
    for (int outcome = 0; outcome < FC_OUTCOMES; outcome++)
        within += bin->outcomes[outcome] =
            take_whole(total->outcomes[outcome], &reported->outcomes[outcome], INT64_MAX);
    for (int cause = FC_NO_BREACH + 1; cause < FC_CAUSES; cause++)
        within -= bin->causes[cause] = take_whole(total->causes[cause], &reported->causes[cause], within);
    bin->causes[FC_NO_BREACH] = within;
    bin->rejections[FC_QUEUE_FULL] = bin->outcomes[FC_REJECTED];
    bin->input_tokens = take_whole(total->input_tokens, &reported->input_tokens, INT64_MAX);
    bin->output_tokens = take_whole(total->output_tokens, &reported->output_tokens, INT64_MAX);
    if (flow->deployment->spec->api)
        bill_api(flow, stream, bin);
    fc_request_ledger_take(&run->ledger, stream->index, flow->deployment->reports_as, bin);
}

/* Each pool's replicas, and the decoders, are taken to have been as busy as the others'. */
static void report_usage(const struct fc_flow *flow, struct fc_live_deployment *deployment)
{
    for (int i = 0; flow->ready_seconds > 0 && i < deployment->spec->pool_count; i++) {
        struct fc_live_pool *pool = &deployment->pools[i];
        fc_wide *amounts = pool->usage->amounts;
        int64_t capacity = pool->spec->hardware.engine.kv.capacity;
        fc_sum_levels(deployment->run, pool);
        double ns = (double)amounts[FC_REPLICAS_READY] / flow->ready_seconds;
        amounts[FC_SERVING_NS] += (fc_wide)(ns * fmin(flow->busy_seconds, flow->ready_seconds));
        amounts[FC_SEQUENCE_NS] +=
            (fc_wide)(ns * flow->running_seconds / fc_with_decoders(flow->setup.groups));
        if (capacity != FC_KV_UNLIMITED)
            amounts[FC_KV_UNIT_PICOS] +=
                (fc_wide)(ns * flow->kv_seconds * (double)capacity * FC_PICOS_PER_NS);
    }
}

void fc_report_flow(struct fc_flow *flow)
{
    const struct fc_run *run = flow->deployment->run;
    bool with_latencies = !flow->owner->task->sums_latencies || run->now == run->scenario->burn_in ||
                          run->now == run->scenario->duration;
    /* Those that are settled together share one factor. */
    if (with_latencies ||
        fabs(flow->latency_factors - flow->served * flow->latency_factor) > 1e-6 * flow->served)
        settle_latencies(flow);
    FC_EACH_STREAM (stream, flow) {
        settle_breaches(flow, stream);
        report_stream(flow, stream, with_latencies ? &stream->latencies : &(struct fc_request_tally){0});
    }
    report_usage(flow, flow->deployment);
    if (flow->deployment->spec->decoder)
        report_usage(flow, &flow->deployment->run->deployments[flow->deployment->reports_as]);
    flow->ready_seconds = flow->busy_seconds = flow->running_seconds = flow->kv_seconds = 0;
}

#include "sim/flow/load_scenario.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>
#include <stdlib.h>

#include "models/serving/batch.h"
#include "models/serving/request_estimate.h"

const double fc_shares_above[FC_QUANTILES] = {0.999, 0.97, 0.9,  0.8,   0.65, 0.5,   0.4,   0.3,  0.2,  0.13,
                                              0.08,  0.05, 0.03, 0.018, 0.01, 0.005, 0.002, 1e-3, 3e-4, 5e-5};

enum { OCCUPANCY_SAMPLES = 1024, LATENCY_SAMPLES = 2048, SATURATION_TRIES = 8, SESSIONS_FOLLOWED = 16384 };

/* More headroom than any future could use up. */
#define AMPLE_HEADROOM 8.0
#define AMPLE_SLACK 1e7
#define MOST_CHANCE_IN_LENGTHS 0.05

struct samples {
    float *values;
    size_t count, capacity;
};

struct reasons {
    double by_limit[FC_LIMITS], slow;
};

struct observer {
    const struct fc_load_setup *setup;
    const struct fc_load *load;
    const struct fc_scenario *scenario;
    double completed, turned_away; /* after the warm-up */
    double ended, input, output;   /* all requests after the warm-up, and their tokens */
    double later_turns_away, away_again;
    bool was_turned_away[SESSIONS_FOLLOWED]; /* each one's last turn */
    int changes[OCCUPANCY_SAMPLES + 1];
    struct samples lifetimes;
    size_t judged, stride; /* every `stride`th request gives its lifetime */
    struct workload_samples {
        struct samples headroom, latencies[FC_LATENCIES];
        double within, slack, slack_squares;
        struct reasons as_measured, if_slower;
    } workloads[FC_FLOW_WORKLOADS];
};

static void add_sample(struct samples *samples, double value)
{
    if (samples->count == samples->capacity)
        samples->values = fc_reserve(samples->values, &samples->capacity, samples->count + 1, sizeof(float));
    samples->values[samples->count++] = (float)value;
}

/* The first instant at or after this time at which the requests in flight are counted. */
static int occupancy_sample(const struct fc_scenario *scenario, fc_time at)
{
    double place = (double)(at - scenario->burn_in) / (double)(scenario->duration - scenario->burn_in);
    return (int)fmin(fmax(ceil(place * OCCUPANCY_SAMPLES), 0), OCCUPANCY_SAMPLES);
}

static double headroom_under(fc_time limit, double taken)
{
    return limit == FC_NEVER || taken <= 0 ? AMPLE_HEADROOM : fmin((double)limit / taken, AMPLE_HEADROOM);
}

/* Those nearest to their limit tell what will bind, even where none has breached yet. */
static void add_reason(struct reasons *reasons, const struct fc_request_record *record, enum fc_limit limit,
                       double headroom)
{
    double weight = headroom < 1 ? 1 : 1e-3 / (headroom * headroom * headroom * headroom);
    reasons->by_limit[limit] += weight;
    fc_time taken = (limit == FC_LIMIT_TTFT ? record->first_token : record->finish) - record->arrival;
    if (limit == FC_LIMIT_TPOT || (limit != FC_LIMIT_COMPLETION && record->wait < taken / 2))
        reasons->slow += weight;
}

static struct fc_breach_reason main_reason(const struct reasons *reasons)
{
    enum fc_limit most = 0;
    double weight = 0;
    for (int limit = 0; limit < FC_LIMITS; limit++) {
        weight += reasons->by_limit[limit];
        most = reasons->by_limit[limit] > reasons->by_limit[most] ? (enum fc_limit)limit : most;
    }
    return (struct fc_breach_reason){most, most == FC_LIMIT_COMPLETION  ? FC_CAUSE_REJECTION
                                           : reasons->slow > weight / 2 ? FC_CAUSE_SLOW_BATCH
                                                                        : FC_CAUSE_QUEUEING};
}

static void judge(struct observer *observer, const struct fc_request_record *record)
{
    const struct fc_workload *workload =
        &observer->setup->scenario->workloads[observer->setup->workloads[record->workload].index];
    struct workload_samples *own = &observer->workloads[record->workload];
    fc_time patience = FC_MIN(workload->sla.ttft, workload->timeout);
    double decoding = (double)(record->finish - record->first_token);
    double ttft = observer->load->saturating ? 0 : (double)(record->first_token - record->arrival);
    double tpot = record->output > 1 ? decoding / (record->output - 1) : 0;
    const double under[FC_LIMITS] = {[FC_LIMIT_COMPLETION] = INFINITY,
                                     [FC_LIMIT_TTFT] = headroom_under(patience, ttft),
                                     [FC_LIMIT_E2E] = headroom_under(workload->sla.e2e, ttft + decoding),
                                     [FC_LIMIT_TPOT] = headroom_under(workload->sla.tpot, tpot)};
    enum fc_limit limit = FC_LIMIT_TTFT;
    for (int i = FC_LIMIT_TTFT; i < FC_LIMITS; i++)
        limit = under[i] < under[limit] ? (enum fc_limit)i : limit;
    add_sample(&own->headroom, under[limit]);
    add_reason(&own->as_measured, record, limit, under[limit]);
    add_reason(&own->if_slower, record, limit, under[limit] / FC_SLOWER);
    if (under[limit] >= 1) {
        double slack = fmin((double)patience - ttft, (double)workload->sla.e2e - ttft - decoding) / FC_SECOND;
        slack = fmin(slack, AMPLE_SLACK);
        own->within++;
        own->slack += slack;
        own->slack_squares += slack * slack;
    }
    if (observer->judged++ % observer->stride == 0)
        add_sample(&observer->lifetimes, (ttft + decoding) / FC_SECOND);
    double share = observer->setup->workloads[record->workload].share;
    if ((own->headroom.count - 1) % (1 + (size_t)(share * (double)observer->stride / 2)))
        return;
    add_sample(&own->latencies[FC_TTFT], ttft / FC_SECOND);
    add_sample(&own->latencies[FC_E2E], (ttft + decoding) / FC_SECOND);
    if (record->output > 1)
        add_sample(&own->latencies[FC_TPOT], tpot / FC_SECOND);
}

static void follow_session(struct observer *observer, const struct fc_request_record *record)
{
    bool *was_away =
             &observer->was_turned_away[fc_hash((uint64_t)record->workload, (uint64_t)record->session) %
                                        SESSIONS_FOLLOWED],
         is_away = record->outcome != FC_COMPLETED;
    if (is_away && record->turn > 0) {
        observer->later_turns_away++;
        observer->away_again += *was_away;
    }
    *was_away = is_away;
}

static void observe(void *context, const struct fc_request_record *record)
{
    struct observer *observer = context;
    const struct fc_scenario *scenario = observer->scenario;
    const struct fc_deployment *deployment = observer->setup->deployment;
    bool counts = record->finish >= scenario->burn_in && record->finish < scenario->duration;
    if (counts) {
        observer->ended++;
        observer->input += record->input;
        observer->output += record->output;
    }
    if (observer->setup->overflows && record->session >= 0)
        follow_session(observer, record);
    if (record->outcome == FC_COMPLETED) {
        observer->changes[occupancy_sample(scenario, record->arrival)]++;
        observer->changes[occupancy_sample(scenario, record->finish)]--;
        observer->completed += counts;
        if (counts)
            judge(observer, record);
        return;
    }
    bool too_long = record->rejection == FC_TOO_LONG || record->rejection == FC_KV_POOL_TOO_SMALL;
    if (!counts)
        return;
    if (observer->setup->overflows || (!too_long && !deployment->api)) {
        observer->turned_away++;
        return;
    }
    /* It is refused under any load, so it counts as a request that takes no time and always breaches. */
    observer->completed++;
    observer->workloads[record->workload].as_measured.by_limit[FC_LIMIT_COMPLETION]++;
    observer->workloads[record->workload].if_slower.by_limit[FC_LIMIT_COMPLETION]++;
    add_sample(&observer->workloads[record->workload].headroom, 0);
}

/* Each selection leaves the values beyond its rank to the next. `falling` is for values whose tail is low. */
static void take_quantiles(struct samples *samples, bool falling, float quantiles[FC_QUANTILES])
{
    for (size_t i = 0; falling && i < samples->count; i++)
        samples->values[i] = -samples->values[i];
    for (size_t i = 0, done = 0; samples->count && i < FC_QUANTILES; i++) {
        size_t rank = (size_t)((1 - fc_shares_above[i]) * (double)samples->count);
        float value = gsl_stats_float_select(samples->values + done, 1, samples->count - done, rank - done);
        quantiles[i] = falling ? -value : value;
        done = rank;
    }
}

/* A request is in flight at a given moment with a chance that goes with its length. */
static void take_residuals(const struct samples *lifetimes, float residual[FC_QUANTILES])
{
    double total = 0;
    for (size_t i = 0; i < lifetimes->count; i++)
        total += lifetimes->values[i];
    for (int q = 0; total > 0 && q < FC_QUANTILES; q++) {
        /* Newton's method on a convex, falling function, from the last quantile. */
        double left = q ? residual[q - 1] * total / (double)lifetimes->count : 0;
        for (int step = 0; step < 3; step++) {
            double beyond = 0, longer = 0;
            for (size_t i = 0; i < lifetimes->count; i++) {
                beyond += fmax(lifetimes->values[i] - left, 0);
                longer += lifetimes->values[i] > left;
            }
            left += longer > 0 ? (beyond - fc_shares_above[q] * total) / longer : 0;
        }
        residual[q] = (float)(left * (double)lifetimes->count / total);
    }
}

static double summarize_workload(struct workload_samples *own, const struct fc_sla *sla,
                                 struct fc_service_level *level)
{
    double mean = own->slack / fmax(own->within, 1);
    *level = (struct fc_service_level){
        .slack = (float)mean,
        .slack_spread = (float)sqrt(fmax(own->slack_squares / fmax(own->within, 1) - mean * mean, 0))};
    level->as_measured = main_reason(&own->as_measured);
    level->if_slower = main_reason(&own->if_slower);
    double requests = (double)own->headroom.count;
    for (int q = 0; q < FC_QUANTILES; q++)
        level->headroom[q] = (float)AMPLE_HEADROOM;
    take_quantiles(&own->headroom, true, level->headroom);
    free(own->headroom.values);
    for (int i = 0; i < FC_LATENCIES; i++) {
        take_quantiles(&own->latencies[i], false, level->latencies.of[i]);
        free(own->latencies[i].values);
    }
    return fc_breach_ratio(requests, requests - own->within, sla);
}

/* What a prompt adds to the steps of requests that decode. */
static double seconds_per_prompt(const struct observer *observer, double hit_rate)
{
    const struct fc_deployment *deployment = observer->scenario->strategies->deployments;
    if (deployment->api || deployment->decoder)
        return 0;
    const struct fc_engine *engine = &deployment->pools->hardware.engine;
    int tokens = engine->max_num_batched_tokens;
    double per_token = (fc_estimate_prefill(engine, 0, tokens) - fc_estimate_prefill(engine, 0, 1)) / tokens;
    return per_token * observer->setup->input * (1 - fmax(hit_rate, 0)) / FC_SECOND;
}

/* By chance a run's requests are a little longer or shorter than usual, so each counts as this many usual
 * ones. A cached prompt's length says little of its work. */
static double usual_requests_in_each(const struct observer *observer, double prefilling)
{
    const struct fc_load_setup *setup = observer->setup;
    if (observer->ended == 0 || observer->output == 0 || setup->deployment->api || setup->deployment->decoder)
        return 1;
    double input =
        observer->input / (observer->ended * setup->input * fc_length_factor(observer->load->input_factor));
    double output = observer->output /
                    (observer->ended * setup->output * fc_length_factor(observer->load->output_factor));
    double factor =
        1 + (1 - prefilling) * (output - 1) + (fc_reuses_prompts(setup) ? 0 : prefilling * (input - 1));
    /* Any more is not chance, but the rounding of very short lengths or a few that no replica accepts. */
    return fabs(factor - 1) < MOST_CHANCE_IN_LENGTHS ? factor : 1;
}

static void summarize(struct observer *observer, const double *summary, struct fc_load_result *result)
{
    const struct fc_scenario *scenario = observer->scenario;
    double replicas = observer->load->replicas, sum = 0, squares = 0;
    double replica_seconds = replicas * fc_seconds(scenario->duration - scenario->burn_in);
    for (int i = 0, in_flight = 0; i < OCCUPANCY_SAMPLES; i++) {
        in_flight += observer->changes[i];
        sum += (double)in_flight / OCCUPANCY_SAMPLES;
        squares += (double)in_flight * in_flight / OCCUPANCY_SAMPLES;
    }
    result->carried = observer->completed / replica_seconds;
    result->offered = result->carried + observer->turned_away / replica_seconds;
    result->away_again = observer->away_again / fmax(observer->later_turns_away, 1);
    result->kept_up = observer->ended / fmax(summary[FC_VAR_REQUESTS], 1);
    result->in_flight = sum / replicas;
    result->variance = (squares - sum * sum) / replicas;
    result->busy = fmax(summary[FC_VAR_BUSY_SHARE], 0);
    result->running =
        fmax(summary[FC_VAR_BATCH_SIZE], 0) * result->busy * fc_with_decoders(observer->setup->groups);
    result->kv_share = fmax(summary[FC_VAR_KV_USAGE], 0);
    result->prefilling = result->carried * seconds_per_prompt(observer, summary[FC_VAR_PREFIX_HIT_RATE]);
    double usual = usual_requests_in_each(observer, fmin(result->prefilling, 1));
    result->carried *= usual;
    result->offered *= usual;
    struct samples *lifetimes = &observer->lifetimes;
    if (lifetimes->count < 2)
        return;
    double mean = gsl_stats_float_mean(lifetimes->values, 1, lifetimes->count);
    result->lifetime_spread =
        gsl_stats_float_variance_m(lifetimes->values, 1, lifetimes->count, mean) / fmax(mean * mean, 1e-18);
    take_residuals(lifetimes, result->residual);
    result->lifetime = gsl_stats_float_median(lifetimes->values, 1, lifetimes->count);
}

void fc_run_load(const struct fc_load_setup *setup, const struct fc_load *load, struct fc_load_result *result)
{
    struct fc_arena arena = {0};
    struct fc_error error;
    struct observer observer = {setup, load, fc_load_scenario(&arena, setup, load),
                                .stride = 1 + (size_t)load->requests / LATENCY_SAMPLES};
    struct fc_run_result *run =
        fc_simulate(observer.scenario, observer.scenario->strategies, 0,
                    &(struct fc_run_options){.on_request = observe, .context = &observer}, &error);
    *result = (struct fc_load_result){0};
    if (run)
        summarize(&observer, run->figures[FC_WHOLE]->summary, result);
    for (int i = 0; i < setup->workload_count; i++) {
        double ratio = summarize_workload(&observer.workloads[i], &observer.scenario->workloads[i].sla,
                                          &result->levels[i]);
        result->breach_ratio = fmax(result->breach_ratio, ratio);
    }
    free(observer.lifetimes.values);
    fc_run_result_free(run);
    fc_arena_free(&arena);
}

/* At the workload's own rate where that is affordable, since a prefix stays cached only while it is used. */
double fc_measure_input_price(const struct fc_load_setup *setup, int workload, double share)
{
    const double requests = 1e5, least_rate = 1e-3;
    const struct fc_api *api = setup->deployment->api;
    const struct fc_demand_summary *summary = setup->workloads[workload].summary;
    struct fc_load_setup alone = *setup;
    alone.workloads[0] = (struct fc_served_workload){setup->workloads[workload].index, 1, summary};
    alone.workload_count = 1;
    struct fc_load load = {
        1, fmax(fmin(summary->rate, requests / (fc_seconds(summary->oldest) + 1)), least_rate), requests,
        (api->ttft.mean + api->tpot.mean * summary->output) / FC_SECOND, .bypassing = 1 - share};
    struct fc_arena arena = {0};
    struct fc_error error;
    const struct fc_scenario *scenario = fc_load_scenario(&arena, &alone, &load);
    struct fc_run_result *run =
        fc_simulate(scenario, scenario->strategies, 0, &(struct fc_run_options){0}, &error);
    double paid = 0, tokens = run ? run->figures[FC_BY_DEPLOYMENT]->summary[FC_VAR_INPUT_TOKENS] : 0;
    for (int i = 0; run && i < run->bill.line_count; i++)
        if (run->bill.lines[i].item == FC_ITEM_API_INPUT && run->bill.lines[i].pool == 0)
            paid += run->bill.lines[i].amount;
    fc_run_result_free(run);
    fc_arena_free(&arena);
    return tokens > 0 ? paid / tokens : fc_api_charge(api, (struct fc_api_call){.input = 1}).input;
}

/* Only to choose the first load to try. */
static void guess_saturation(const struct fc_load_setup *setup, struct fc_load *load)
{
    const struct fc_pool *pool = setup->deployment->pools;
    const struct fc_engine *engine = &pool->hardware.engine;
    int32_t tokens = (int32_t)fmin(setup->input + setup->output / 2, engine->max_model_len);
    double fit = (double)engine->kv.capacity / fmax((double)fc_kv_units(&engine->kv, tokens), 1);
    int batch = (int)fmax(fmin(FC_MIN(pool->max_concurrency, engine->max_num_seqs), fit), 1);
    double work =
        fc_estimate_work(engine, batch, FC_MIN((int32_t)setup->input, tokens), setup->output) / FC_SECOND;
    load->rate = 1 / fmax(work, 1e-9);
    load->lifetime = batch * work;
}

/* Turns come later than they are due, so in a short run the counts of the two can differ by much. A fleet in
 * which no request waits is not overloaded for that. */
static bool lags_by_chance(const struct fc_load_setup *setup, const struct fc_load_result *trial)
{
    const double least_kept_up = 0.8, nearly_all = 0.95;
    bool has_sessions = false;
    for (int i = 0; i < setup->workload_count; i++)
        has_sessions |= setup->workloads[i].summary->answers_before > 0;
    return has_sessions && trial->kept_up > least_kept_up && trial->running > nearly_all * trial->in_flight;
}

/* It seeks a mild overload, since a heavy one can drive prompts out of the caches. Where even a mild one
 * does, the fleet's throughput is taken to be at least what it has kept up with. */
double fc_find_saturation(const struct fc_load_setup *setup, struct fc_load load,
                          struct fc_load_result *result)
{
    const double overload = 1.25, too_much = 1.8, nearly_all = 0.95;
    double least_requests = load.requests, kept_up_with = 0, overloaded_by = INFINITY;
    load.saturating = true;
    if (load.rate == 0)
        guess_saturation(setup, &load);
    load.rate *= overload;
    for (int tries = 0; tries < SATURATION_TRIES && overloaded_by > overload * kept_up_with; tries++) {
        struct fc_load_result trial;
        load.requests = fmax(least_requests, 6 * load.rate * load.replicas * load.lifetime);
        fc_run_load(setup, &load, &trial);
        bool keeps_up = trial.kept_up > nearly_all || lags_by_chance(setup, &trial);
        if (!keeps_up || overloaded_by == INFINITY)
            *result = trial;
        if (trial.carried == 0 || (!keeps_up && load.rate <= too_much * trial.carried))
            break;
        load.lifetime = trial.running / trial.carried;
        if (keeps_up)
            kept_up_with = trial.carried;
        else
            overloaded_by = load.rate;
        if (kept_up_with > 0 && overloaded_by < INFINITY)
            load.rate = sqrt(kept_up_with * overloaded_by);
        else
            load.rate = keeps_up ? too_much * load.rate : fmax(overload * trial.carried, load.rate / 4);
    }
    result->offered = result->carried = fmax(result->carried, nearly_all * kept_up_with);
    return result->carried;
}

double fc_share_below(const float descending[FC_QUANTILES], double threshold)
{
    const float *value = descending;
    if (value[0] < threshold)
        return 1;
    if (value[FC_QUANTILES - 1] >= threshold)
        return 0;
    int q = 1;
    while (value[q] >= threshold)
        q++;
    double part = (value[q - 1] - threshold) / (value[q - 1] - value[q]);
    return fc_shares_above[q - 1] * pow(fc_shares_above[q] / fc_shares_above[q - 1], part);
}

double fc_value_at_share(const float quantiles[FC_QUANTILES], double share)
{
    int q = 1;
    while (q + 1 < FC_QUANTILES && fc_shares_above[q] > share)
        q++;
    double part = (fc_shares_above[q - 1] - share) / (fc_shares_above[q - 1] - fc_shares_above[q]);
    return quantiles[q - 1] + fmin(fmax(part, 0), 1) * (quantiles[q] - quantiles[q - 1]);
}

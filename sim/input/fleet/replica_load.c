/* Lengths are the workloads' means. Each workload counts by the tokens that it brings, so that many short
 * requests do not hide a few long ones that are much of the work.
 *
 * Requests in a step are known only after a run, so they are bounded: by what the replica has room for, by
 * the SLA's TPOT, by the most that the traffic would keep on each replica of the smallest fleet at that hour,
 * and by an autoscaler's concurrency target. */
#include "sim/input/fleet/replica_load.h"

#include "models/serving/request_estimate.h"

enum { SAMPLED_TURNS = 8192, SAMPLED_ROWS = 65536, TRACE_WINDOWS = 1000 };

#define GOLDEN_SHARE 0.6180339887498949

struct lengths {
    double input, output;
};

/* Steps of an irrational share never fall in with a pattern in the log. */
static struct lengths mean_of_rows(const struct fc_arrival *rows, size_t count)
{
    struct lengths sum = {0};
    size_t taken = FC_MIN(count, SAMPLED_ROWS);
    for (size_t i = 0; i < taken; i++) {
        size_t row = taken == count ? i : (size_t)(fmod((double)i * GOLDEN_SHARE, 1) * (double)count);
        sum = (struct lengths){sum.input + rows[row].input, sum.output + rows[row].output};
    }
    return (struct lengths){sum.input / (double)taken, sum.output / (double)taken};
}

/* They come so slowly that the sample is of whole conversations, and not of their first turns. */
static struct lengths mean_of_turns(const struct fc_traffic *traffic)
{
    const struct fc_traffic slow = {.process = FC_POISSON,
                                    .rate = 1e-3,
                                    .input = traffic->input,
                                    .output = traffic->output,
                                    .pairs = traffic->pairs,
                                    .pair_count = traffic->pair_count,
                                    .shared_prefix = traffic->shared_prefix,
                                    .conversations = traffic->conversations,
                                    .awaits_answers = traffic->awaits_answers,
                                    .replay = traffic->replay};
    struct fc_arena arena = {0};
    struct fc_source source = fc_source_start(&arena, &slow, FC_LONGEST, (struct fc_seed){0}, "lengths");
    struct fc_arrival *turns = FC_NEW(&arena, struct fc_arrival, SAMPLED_TURNS);
    for (int i = 0; i < SAMPLED_TURNS; i++)
        turns[i] = fc_source_take(&source);
    struct lengths mean = mean_of_rows(turns, SAMPLED_TURNS);
    fc_arena_free(&arena);
    return mean;
}

static struct lengths mean_lengths(const struct fc_traffic *traffic)
{
    if (traffic->process == FC_TRACE)
        return mean_of_rows(traffic->trace, traffic->trace_rows);
    if (traffic->conversations.streams || traffic->conversations.recorded.count)
        return mean_of_turns(traffic);
    struct lengths mean = traffic->pair_count ? mean_of_rows(traffic->pairs, traffic->pair_count)
                                              : (struct lengths){traffic->input.mean, traffic->output.mean};
    return (struct lengths){mean.input + traffic->shared_prefix.tokens, mean.output};
}

static bool goes_by_clock(const struct fc_scaling *scaling)
{
    return scaling->type->ignores_traffic && !scaling->type->state_size;
}

static bool is_scheduled(const struct fc_scaling *scaling)
{
    return scaling->floor.count || (goes_by_clock(scaling) && !scaling->is_constant);
}

/* While a schedule is closed, no replica has any load. `until` is shortened to its next change. */
static double share_of_each(const struct fc_scaling *scaling, fc_time at, fc_time *until)
{
    if (!scaling)
        return 1;
    fc_time changes;
    int floor = fc_steps_at(&scaling->floor, at, &changes);
    struct fc_decision own =
        goes_by_clock(scaling)
            ? scaling->type->decide(scaling->params, NULL,
                                    &(struct fc_scaler_view){.now = at, .min = scaling->min})
            : fc_decide(FC_MAX(scaling->min, 1), FC_NEVER);
    *until = FC_MIN(*until, FC_MIN(changes, own.next));
    return FC_MAX(floor, own.wanted) ? 1.0 / FC_MAX(floor, own.wanted) : 0;
}

/* Requests a second, or a closed loop's clients; for each scheduled replica unless `scaling` is NULL. */
static double peak_of(const struct fc_traffic *traffic, fc_time duration, const struct fc_scaling *scaling)
{
    double most = 0, before = 0;
    if (traffic->process != FC_TRACE) {
        for (fc_time at = 0, until; at < duration; at = until) {
            double factor = fc_traffic_factor(traffic, at, &until);
            most = fmax(most, factor * share_of_each(scaling, at, &until));
        }
        return most * (traffic->process == FC_CLOSED ? traffic->clients : traffic->rate) *
               fmax(traffic->bursts.factor, 1);
    }
    fc_time window = FC_MAX(duration / TRACE_WINDOWS, FC_MIN(duration, FC_MINUTE));
    for (fc_time at = 0; at < duration; at += window) {
        double sent = fc_traffic_expected(traffic, FC_MIN(at + window, duration));
        most = fmax(most, (sent - before) / fc_seconds(window) *
                              share_of_each(scaling, at + window / 2, &(fc_time){0}));
        before = sent;
    }
    return most;
}

/* The workloads of one deployment together. Tokens are those of a second, at the mean rate. */
struct mix {
    double rate, peak_rate, clients;
    double scheduled_peak; /* the most requests a second for each replica of a schedule */
    struct lengths tokens, squares;
    double shared_tokens;
    fc_time tpot;
};

static int32_t whole(double tokens)
{
    return (int32_t)fmin(fmax(tokens, 1), FC_MAX_TOKENS);
}

static void add_workload(struct mix *mix, const struct fc_workload *workload, fc_time duration,
                         const struct fc_engine *engine, const struct fc_scaling *scaling)
{
    const struct fc_traffic *traffic = &workload->traffic;
    struct lengths mean = mean_lengths(traffic);
    double rate = 1;
    if (workload->kind != FC_INTERACTIVE) {
        mix->clients = (double)workload->job.requests;
    } else if (traffic->process == FC_CLOSED) {
        double clients = peak_of(traffic, duration, NULL),
               stay = fc_estimate_work(engine, 1, whole(mean.input), fmax(mean.output, 1)) / FC_SECOND;
        mix->clients += clients;
        rate = clients / stay;
    } else {
        mix->peak_rate += peak_of(traffic, duration, NULL);
        mix->scheduled_peak += is_scheduled(scaling) ? peak_of(traffic, duration, scaling) : 0;
        rate = fc_traffic_expected(traffic, duration) / fc_seconds(duration);
    }
    if (!(rate > 0))
        return;
    mix->rate += rate;
    mix->tokens.input += rate * mean.input;
    mix->tokens.output += rate * mean.output;
    mix->squares.input += rate * mean.input * mean.input;
    mix->squares.output += rate * mean.output * mean.output;
    mix->shared_tokens += engine->caches_prefixes ? rate * traffic->shared_prefix.tokens : 0;
    if (workload->kind == FC_INTERACTIVE)
        mix->tpot = FC_MIN(mix->tpot, workload->sla.tpot);
}

/* Cache hits may spare any prefill, so with them only decoding counts against the TPOT. */
static double most_sequences(const struct mix *mix, const struct fc_pool *pool, bool only_decodes,
                             double replicas)
{
    const struct fc_engine *engine = &pool->hardware.engine;
    int32_t input = whole(mix->tokens.input / mix->rate);
    double output = fmax(mix->tokens.output / mix->rate, 1),
           own_tokens = input - mix->shared_tokens / mix->rate + output / 2;
    int64_t room = engine->kv.capacity / FC_MAX(fc_kv_units(&engine->kv, whole(own_tokens)), 1);
    int most = (int)FC_MIN(room, FC_MIN(pool->max_concurrency, engine->max_num_seqs)), batch = 1;
    for (; batch < most; batch++) {
        double decoding = batch * fc_estimate_decode_work(engine, batch, input, output),
               stay = only_decodes ? decoding : batch * fc_estimate_work(engine, batch, input, output);
        if (batch * fmax(replicas, 1) >= mix->clients + mix->peak_rate * stay / FC_SECOND ||
            (engine->caches_prefixes ? decoding : stay) > (double)mix->tpot * output)
            break;
    }
    return batch;
}

static double sequences_in(const struct mix *mix, const struct fc_deployment *deployment,
                           const struct fc_pool *pool)
{
    const struct fc_scaling *scaling = &deployment->scaling;
    bool only_decodes = deployment->prefiller;
    int fewest = scaling->is_constant
                     ? scaling->type->decide(scaling->params, NULL, &(struct fc_scaler_view){0}).wanted
                     : scaling->min;
    /* A schedule is like the fixed fleet whose replicas would have as much at the peak. */
    double most =
        most_sequences(mix, pool, only_decodes,
                       mix->scheduled_peak > 0 && mix->clients == 0 ? mix->peak_rate / mix->scheduled_peak
                                                                    : FC_MAX(fewest, scaling->min));
    if (scaling->concurrency_target == 0)
        return most;
    /* At its `max` the fleet takes whatever comes. */
    return fmin(
        most, fmax(ceil(scaling->concurrency_target), most_sequences(mix, pool, only_decodes, scaling->max)));
}

struct fc_traffic_profile fc_foresee_load(const struct fc_scenario *scenario,
                                          const struct fc_deployment *deployment, const struct fc_pool *pool)
{
    struct mix mix = {.tpot = FC_NEVER};
    for (int i = 0; i < scenario->workload_count; i++)
        if (fc_entry_of(deployment)->serves[i] && !scenario->workloads[i].job.work)
            add_workload(&mix, &scenario->workloads[i], scenario->duration, &pool->hardware.engine,
                         &deployment->scaling);
    if (mix.rate == 0)
        return (struct fc_traffic_profile){NAN, NAN, NAN};
    double input = mix.squares.input / mix.tokens.input;
    if (deployment->decoder)
        return (struct fc_traffic_profile){input, NAN, NAN};
    return (struct fc_traffic_profile){input, mix.squares.output / mix.tokens.output,
                                       sequences_in(&mix, deployment, pool)};
}

/* The result files of `vllm bench serve`, with or without --save-detailed. */
#include <math.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "sim/input/text/json.h"
#include "sim/study/calibration/measurement_formats.h"

struct result {
    struct fc_reader *reader;
    const struct fc_node *object;
    bool failed; /* the first error stands, and later numbers are NaN */
};

static double number_of(struct result *result, struct fc_node *node, const char *name, double max)
{
    double value = NAN;
    struct fc_param param = {.name = name, .kind = FC_PARAM_REAL, .max = max};
    if (node && !result->failed && !fc_bind_value(result->reader, node, &param, &value))
        result->failed = true;
    return value;
}

/* NaN when absent, or infinite as an unlimited rate is. */
static double field(struct result *result, const char *key)
{
    struct fc_node *node = fc_json_get(result->object, key);
    if (node && (strcasecmp(node->text, "inf") == 0 || strcasecmp(node->text, "infinity") == 0 ||
                 strcasecmp(node->text, "nan") == 0))
        return NAN;
    return number_of(result, node, key, 1e12);
}

static double measured(struct result *result, const char *key, double unit)
{
    double value = field(result, key);
    return value > 0 ? value * unit : NAN;
}

/* A lognormal with the mean and variance of the lengths that are not 0. Returns the share that are. */
static double fit_lengths(struct result *result, const struct fc_node *lengths,
                          struct fc_distribution *distribution)
{
    double count = 0, sum = 0, squares = 0;
    FC_EACH_CHILD (item, lengths) {
        double length = number_of(result, item, lengths->key, FC_MAX_TOKENS);
        count += length > 0;
        sum += length;
        squares += length * length;
    }
    if (count == 0 || result->failed)
        return 1;
    double mean = sum / count, variance = log(fmax(1, squares / count / (mean * mean)));
    *distribution = variance < 1e-9 ? fc_constant(round(mean))
                                    : (struct fc_distribution){.kind = FC_LOGNORMAL,
                                                               .mean = mean,
                                                               .median = mean * exp(-variance / 2),
                                                               .sigma = sqrt(variance)};
    return 1 - count / (double)lengths->count;
}

static bool read_lengths(struct result *result, const struct fc_measurement_options *options,
                         double completed, struct fc_measurement *run)
{
    double input = field(result, "total_input_tokens") / completed,
           output = field(result, "total_output_tokens") / completed;
    if (result->failed)
        return false;
    if (!(input >= 1 && output >= 1 && input + output < FC_MAX_TOKENS))
        return FC_REJECT(result->reader, result->object,
                         "total_input_tokens and total_output_tokens must give each completed request at "
                         "least one token of each");
    const struct fc_node *inputs = fc_json_get(result->object, "input_lens"),
                         *outputs = fc_json_get(result->object, "output_lens");
    if (!inputs || !outputs) {
        fc_assume_lengths(result->reader, options, input, output, run);
        return true;
    }
    double empty = fmax(fit_lengths(result, inputs, &run->traffic.input),
                        fit_lengths(result, outputs, &run->traffic.output));
    if (result->failed || empty == 1)
        return !result->failed && FC_REJECT(result->reader, outputs,
                                            "input_lens and output_lens must list the requests' lengths");
    if (empty > 0.01) {
        FC_WARN(result->reader, "%s: %.0f%% of the requests produced no token, so the run's TTFT is not used",
                run->at.file, 100 * empty);
        run->observed[FC_MEDIAN_TTFT] = run->observed[FC_MEAN_TTFT] = NAN;
        run->traffic.rate *= 1 - empty;
        run->traffic.requests = (int64_t)ceil((double)run->traffic.requests * (1 - empty));
    }
    return true;
}

/* With both a rate and a cap on concurrency, whichever held the load back decides. */
static void read_arrivals(struct result *result, double completed, struct fc_measurement *run)
{
    double rate = measured(result, "request_rate", 1), cap = measured(result, "max_concurrency", 1);
    double achieved = completed / measured(result, "duration", 1),
           burstiness = measured(result, "burstiness", 1);
    run->traffic.requests = (int64_t)completed;
    if (isnan(rate) || (cap > 0 && achieved < 0.8 * rate)) {
        run->traffic.process = FC_CLOSED;
        run->traffic.clients = (int)ceil(fmin(cap, completed));
        return;
    }
    run->traffic.rate = rate;
    run->traffic.process = burstiness == 1 || !fc_json_get(result->object, "burstiness") ? FC_POISSON
                           : isnan(burstiness)                                           ? FC_EVEN
                                                                                         : FC_GAMMA;
    run->traffic.cv = run->traffic.process == FC_GAMMA ? 1 / sqrt(burstiness) : 0;
}

static bool read_summary(struct result *result, struct fc_node *columns,
                         const struct fc_measurement_options *options, struct fc_measurements *list)
{
    double completed = field(result, "completed"), sent = field(result, "num_prompts");
    if (result->failed)
        return false;
    if (!(completed >= 1 && completed <= FC_MOST_MEASURED_REQUESTS))
        return FC_REJECT(result->reader, result->object,
                         "a result of vllm bench serve needs 'completed', from 1 to %d requests",
                         FC_MOST_MEASURED_REQUESTS);
    if (completed < 0.95 * sent)
        return FC_REJECT(
            result->reader, result->object,
            "only %.0f of %.0f requests completed, so the run does not show what the load was; leave it out",
            completed, sent);
    struct fc_measurement *run = fc_add_measurement(list, FC_SERVING_RUN, columns);
    run->observed[FC_THROUGHPUT] = measured(result, "output_throughput", 1);
    run->observed[FC_MEAN_TPOT] = measured(result, "mean_tpot_ms", 1e-3);
    run->observed[FC_MEDIAN_TPOT] = measured(result, "median_tpot_ms", 1e-3);
    run->observed[FC_MEDIAN_TTFT] = measured(result, "median_ttft_ms", 1e-3);
    run->observed[FC_MEAN_TTFT] = measured(result, "mean_ttft_ms", 1e-3);
    read_arrivals(result, completed, run);
    return read_lengths(result, options, completed, run);
}

static struct fc_node *scalar_fields(struct fc_arena *arena, const struct fc_node *object)
{
    struct fc_node *columns = fc_node_new(arena, FC_MAP, object->at);
    FC_EACH_CHILD (child, object)
        if (child->kind == FC_SCALAR)
            fc_node_append(columns, fc_node_copy(arena, child));
    return columns;
}

bool fc_read_bench_json(struct fc_reader *reader, char *text, const char *path,
                        const struct fc_measurement_options *options, struct fc_measurements *list)
{
    const struct fc_node *objects = fc_json_parse_objects(reader, text, path);
    if (!objects)
        return false;
    FC_EACH_CHILD (object, objects) {
        struct result result = {reader, object, false};
        struct fc_node *columns = scalar_fields(reader->arena, object);
        bool wanted;
        if (!fc_columns_match(reader, columns, options->where, &wanted) ||
            (wanted && !read_summary(&result, columns, options, list)))
            return false;
    }
    return true;
}

/* Traffic and latency from the metrics of vLLM (vllm/v1/metrics/loggers.py) and SGLang
 * (python/sglang/srt/metrics/collector.py).
 *
 * What a counter gains between two samples is spread evenly between their times, so a gap loses nothing. A
 * fall is a restart, after which it has counted from 0. Arrivals are first tokens plus the growth of the
 * queue: during an overload, first tokens alone would show only what the fleet could take. They are read at
 * every scrape. The histograms, which have a hundred times the series, are read once a window. */
#include <search.h>
#include <stdlib.h>

#include "models/base/random.h"
#include "sim/input/production/collection.h"

#define FIRST_TOKENS "time_to_first_token_seconds_count"
#define QUEUES "num_requests_waiting|num_queue_reqs"

enum part { COUNT, SUM, BUCKETS, ALL_PARTS };

/* A histogram's name gets _count, _sum and _bucket. Where a release exports a counter under two names, both
 * halves of its ratio double. */
static const struct source {
    const char *engine, *name;
    enum fc_measure measure;
    enum part part;
} sources[] = {
    {NULL, FIRST_TOKENS, FC_SEEN_TTFT, COUNT},
    {NULL, "time_to_first_token_seconds_sum", FC_SEEN_TTFT, SUM},
    {NULL, "time_to_first_token_seconds_bucket", FC_SEEN_TTFT, BUCKETS},
    {NULL, "inter_token_latency_seconds_count", FC_SEEN_ITL, COUNT},
    {NULL, "inter_token_latency_seconds_sum", FC_SEEN_ITL, SUM},
    {NULL, "time_per_output_token_seconds_count", FC_SEEN_ITL, COUNT},
    {NULL, "time_per_output_token_seconds_sum", FC_SEEN_ITL, SUM},
    {"vllm", "request_time_per_output_token_seconds", FC_SEEN_TPOT, ALL_PARTS},
    {"vllm", "request_prompt_tokens", FC_SEEN_INPUT, ALL_PARTS},
    {"vllm", "request_generation_tokens", FC_SEEN_OUTPUT, ALL_PARTS},
    {"vllm", "prefix_cache_queries_total", FC_SEEN_CACHE, COUNT},
    {"vllm", "prefix_cache_hits_total", FC_SEEN_CACHE, SUM},
    {"vllm", "gpu_prefix_cache_queries_total", FC_SEEN_CACHE, COUNT},
    {"vllm", "gpu_prefix_cache_hits_total", FC_SEEN_CACHE, SUM},
    {"sglang", "num_requests_total", FC_SEEN_INPUT, COUNT},
    {"sglang", "num_requests_total", FC_SEEN_OUTPUT, COUNT},
    {"sglang", "prompt_tokens_total", FC_SEEN_INPUT, SUM},
    {"sglang", "generation_tokens_total", FC_SEEN_OUTPUT, SUM},
    {"sglang", "prompt_tokens_histogram_bucket", FC_SEEN_INPUT, BUCKETS},
    {"sglang", "generation_tokens_histogram_bucket", FC_SEEN_OUTPUT, BUCKETS},
    {"sglang", "prompt_tokens_total", FC_SEEN_CACHE, COUNT},
    {"sglang", "cached_tokens_total", FC_SEEN_CACHE, SUM},
};

/* One scraped process. */
struct engine {
    struct fc_named named;
    struct fc_stretches up;
    struct fc_counter *first_tokens;
    double served;
    double *restarts; /* the times of the first samples after them */
    size_t restart_count, restart_capacity;
    bool is_new; /* it began within the period, so that its counters' first values count too */
    double began;
};

/* One series, as it adds to one array. */
struct fc_counter {
    uint64_t key;
    struct fc_counter *next;
    struct engine *engine;
    double *values;
    bool by_window, is_gauge;
    struct fc_metric_sample first, last;
    double answer_began; /* the first time in the latest answer that held it */
};

static bool is_of(const struct source *source, const struct fc_collection *collection)
{
    return !source->engine || strcmp(source->engine, collection->selection->engine) == 0;
}

size_t fc_list_engine_queries(struct fc_collection *collection, struct fc_metric_query *queries)
{
    struct fc_arena *arena = &collection->scratch;
    const char *names = "cache_config_info|max_total_num_tokens";
    for (const struct source *each = sources; each < sources + FC_COUNT(sources); each++)
        if (is_of(each, collection) && strcmp(each->name, FIRST_TOKENS) != 0)
            names = fc_arena_printf(arena, "%s|%s%s", names, each->name,
                                    each->part == ALL_PARTS ? "_(count|sum|bucket)" : "");
    queries[0] = fc_collection_query(
        collection, fc_engine_selector(arena, collection->selection, FIRST_TOKENS "|" QUEUES), false);
    queries[1] =
        fc_collection_query(collection, fc_engine_selector(arena, collection->selection, names), true);
    return 2;
}

static int by_key(const void *left, const void *right)
{
    uint64_t a = ((const struct fc_counter *)left)->key, b = ((const struct fc_counter *)right)->key;
    return (a > b) - (a < b);
}

static struct fc_counter *counter_for(struct fc_collection *collection, const struct fc_metric_series *series,
                                      double *values)
{
    uint64_t key = (uintptr_t)values;
    for (size_t i = 0; i < series->label_count; i++)
        key += fc_hash_text(fc_hash_text((uintptr_t)values, series->labels[i].name), series->labels[i].value);
    void **found = tfind(&(struct fc_counter){key}, &collection->counters, by_key);
    if (found)
        return *found;
    struct fc_arena arena = {0};
    const char *name = fc_arena_printf(&arena, "%s %s", fc_pod_of(series), fc_label_of(series, "instance"));
    struct fc_counter *counter = FC_NEW(&collection->scratch, struct fc_counter, 1);
    *counter = (struct fc_counter){
        key,
        collection->first_counter,
        fc_record_named(&collection->engines, &collection->scratch, name, sizeof(struct engine)),
        values,
        .first = series->samples[0],
        .last = series->samples[0]};
    fc_allocated(tsearch(counter, &collection->counters, by_key));
    fc_arena_free(&arena);
    return collection->first_counter = counter;
}

/* Within a window a counter can restart and climb past where it was. */
static bool restarted_between(const struct engine *engine, double from, double to)
{
    for (size_t i = 0; i < engine->restart_count; i++)
        if (engine->restarts[i] > from && engine->restarts[i] <= to)
            return true;
    return false;
}

/* A gap in the scrapes is no sample of how the usual ones fall. */
static void note_interpolation(struct fc_collection *collection, double from, double to, double gain)
{
    const struct fc_grid *steps = &collection->steps;
    if (round(to - from) > steps->step)
        return;
    double edge = steps->from + ceil((from - steps->from) / steps->step) * steps->step,
           before = fmin((edge - from) / (to - from), 1);
    collection->production->scraped_requests += gain;
    collection->production->split_variance += gain * before * (1 - before);
}

static void advance(struct fc_collection *collection, struct fc_counter *counter,
                    struct fc_metric_sample next)
{
    struct fc_metric_sample last = counter->last;
    struct engine *engine = counter->engine;
    bool restarted =
        !counter->is_gauge &&
        (next.value < last.value || (counter->by_window && restarted_between(engine, last.at, next.at)));
    double gain = restarted ? next.value : next.value - last.value;
    fc_spread_over(counter->by_window ? collection->windows : collection->steps, counter->values, last.at,
                   next.at, gain);
    counter->last = next;
    if (counter != engine->first_tokens)
        return;
    engine->served += gain;
    note_interpolation(collection, last.at, next.at, gain);
    if (restarted) {
        engine->restarts =
            fc_reserve(engine->restarts, &engine->restart_capacity, ++engine->restart_count, sizeof(double));
        engine->restarts[engine->restart_count - 1] = next.at;
        collection->production->restarts++;
    } else if (next.at - last.at > fc_longest_pause(collection->production->scrape_interval)) {
        fc_hold_over(collection->steps, collection->unscraped, last.at, next.at, 1);
    }
}

/* Pages may overlap, but one that came out of turn would be dropped unseen. */
static bool follow(struct fc_collection *collection, struct fc_counter *counter,
                   const struct fc_metric_series *series)
{
    if (series->samples[0].at < counter->answer_began)
        return FC_FAIL(
            collection->reader->error, FC_IN_FILE(series->origin),
            "its %s is earlier than that of an answer before it; name the files so that they sort in "
            "order of time",
            fc_label_of(series, "__name__"));
    counter->answer_began = series->samples[0].at;
    for (size_t i = 0; i < series->count; i++)
        if (series->samples[i].at > counter->last.at)
            advance(collection, counter, series->samples[i]);
    return true;
}

static bool take_arrivals(struct fc_collection *collection, const struct fc_metric_series *series,
                          bool is_queue)
{
    struct fc_production *production = collection->production;
    struct fc_counter *counter =
        counter_for(collection, series, production->observed.fleet[FC_SEEN_REQUESTS]);
    struct engine *engine = counter->engine;
    counter->is_gauge = is_queue;
    production->counts_waiting |= is_queue;
    production->has_several_engines |= strtol(fc_label_of(series, "engine"), NULL, 10) > 0;
    if (!is_queue && !engine->first_tokens)
        engine->first_tokens = counter;
    production->scrape_interval = fc_scrape_interval(series, production->scrape_interval);
    /* Its values change at every sample; only its being there matters. */
    struct fc_metric_series present = *series;
    struct fc_metric_sample *ones = fc_alloc(series->count, sizeof *ones);
    for (size_t i = 0; i < series->count; i++)
        ones[i] = (struct fc_metric_sample){series->samples[i].at, 1};
    present.samples = ones;
    fc_add_stretches(&engine->up, &present, production->scrape_interval);
    free(ones);
    return follow(collection, counter, series);
}

static double **bucket_for(struct fc_seen_histogram *histogram, const struct fc_metric_series *series)
{
    char *end;
    const char *text = fc_label_of(series, "le");
    double bound = strtod(text, &end);
    struct fc_seen_bucket *buckets = histogram->buckets;
    int i = 0;
    while (i < histogram->bucket_count && buckets[i].bound < bound)
        i++;
    if (i < histogram->bucket_count && buckets[i].bound == bound)
        return &buckets[i].at_most;
    if (*end || end == text || !(bound >= 0) || histogram->bucket_count >= FC_MOST_BUCKETS - !isinf(bound))
        return NULL;
    memmove(&buckets[i + 1], &buckets[i], (size_t)(histogram->bucket_count++ - i) * sizeof *buckets);
    buckets[i] = (struct fc_seen_bucket){bound};
    return &buckets[i].at_most;
}

static double **array_for(struct fc_collection *collection, const struct source *source, const char *metric,
                          const struct fc_metric_series *series)
{
    static const char *const endings[] = {"_count", "_sum", "_bucket"};
    struct fc_seen_histogram *histogram = &collection->production->observed.measures[source->measure];
    size_t length = strlen(source->name);
    if (!is_of(source, collection) || strncmp(metric, source->name, length) != 0)
        return NULL;
    for (enum part part = 0; part < ALL_PARTS; part++)
        if (source->part == ALL_PARTS ? strcmp(metric + length, endings[part]) == 0
                                      : source->part == part && !metric[length])
            return part == BUCKETS ? bucket_for(histogram, series)
                   : part == SUM   ? &histogram->sum
                                   : &histogram->count;
    return NULL;
}

static void take_settings(struct fc_collection *collection, const char *metric,
                          const struct fc_metric_series *series)
{
    struct fc_production *production = collection->production;
    const struct fc_metric_sample *last = &series->samples[series->count - 1];
    bool is_config = strcmp(metric, "cache_config_info") == 0;
    if ((!is_config && strcmp(metric, "max_total_num_tokens") != 0) || last->at < collection->settings_at)
        return;
    collection->settings_at = last->at;
    production->kv_tokens = is_config ? strtod(fc_label_of(series, "num_gpu_blocks"), NULL) *
                                            strtod(fc_label_of(series, "block_size"), NULL)
                                      : last->value;
    production->kv_dtype =
        fc_arena_printf(collection->reader->arena, "%s", fc_label_of(series, "cache_dtype"));
}

/* Each of SGLang's tensor-parallel ranks can report the one queue that they share. */
static bool is_a_queue(const char *metric, const struct fc_metric_series *series)
{
    return (strcmp(metric, "num_requests_waiting") == 0 || strcmp(metric, "num_queue_reqs") == 0) &&
           !strtol(fc_label_of(series, "tp_rank"), NULL, 10) &&
           !strtol(fc_label_of(series, "pp_rank"), NULL, 10);
}

bool fc_take_engine_series(struct fc_collection *collection, const struct fc_metric_series *series)
{
    const char *metric = fc_selected_metric(collection->selection, series);
    if (!metric)
        return true;
    take_settings(collection, metric, series);
    bool is_queue = is_a_queue(metric, series);
    if ((is_queue || strcmp(metric, FIRST_TOKENS) == 0) && !take_arrivals(collection, series, is_queue))
        return false;
    for (const struct source *source = sources; source < sources + FC_COUNT(sources); source++) {
        double **values = array_for(collection, source, metric, series);
        if (!values)
            continue;
        *values = *values ? *values : fc_collection_values(collection, collection->windows);
        struct fc_counter *counter = counter_for(collection, series, *values);
        counter->by_window = true;
        if (!follow(collection, counter, series))
            return false;
    }
    return true;
}

static double gap_before(const struct fc_collection *collection, double at)
{
    const struct fc_grid *grid = &collection->steps;
    int end = (int)fmin(fmax((at - grid->from) / grid->step - 1, 0), grid->count), first = end;
    while (first > 0 && collection->scraped[first - 1] == 0 && collection->unscraped[first - 1] > 0)
        first--;
    return (end - first) * grid->step;
}

/* An engine that is first seen with more than a few minutes' work behind it had been running unwatched,
 * unless a gap hid its start. */
static void judge_newness(struct fc_collection *collection, struct engine *engine)
{
    const struct fc_counter *counter = engine->first_tokens;
    const double few_requests = 20, few_minutes = 300;
    double lifetime = counter->last.at - counter->first.at, gap = gap_before(collection, counter->first.at),
           pause = fmax(collection->production->scrape_interval, gap),
           age = engine->served > 0 ? counter->first.value / engine->served * lifetime : INFINITY;
    engine->is_new = counter->first.value <= few_requests || age <= few_minutes + 2 * pause;
    engine->began = counter->first.at - fmax(fmin(age, pause), collection->production->scrape_interval);
}

static void add_first_values(struct fc_collection *collection)
{
    FC_EACH_RECORD (struct engine, engine, collection->engines)
        if (engine->first_tokens)
            judge_newness(collection, engine);
    for (const struct fc_counter *each = collection->first_counter; each; each = each->next) {
        if (!each->engine->is_new)
            continue;
        double to = each->first.at, from = fmin(each->engine->began, to - 1);
        fc_spread_over(each->by_window ? collection->windows : collection->steps, each->values,
                       each->by_window ? fmax(from, to - collection->windows.step) : from, to,
                       each->first.value);
    }
}

/* After an upgrade, a bound that only some engines have would count only their requests. */
static void keep_common_buckets(const struct fc_collection *collection, struct fc_seen_histogram *histogram)
{
    int series[FC_MOST_BUCKETS] = {0}, count = histogram->bucket_count;
    for (const struct fc_counter *each = collection->first_counter; count && each; each = each->next)
        for (int i = 0; i < count; i++)
            series[i] += each->values == histogram->buckets[i].at_most;
    histogram->bucket_count = 0;
    for (int i = 0; i < count; i++)
        if (isinf(histogram->buckets[count - 1].bound) && series[i] >= series[count - 1])
            histogram->buckets[histogram->bucket_count++] = histogram->buckets[i];
}

/* A queue that empties with no first tokens, as in a crash, is taken from the arrivals that follow. */
static void carry_deficits(double *requests, int count)
{
    double deficit = 0;
    for (int i = 0; i < count; i++) {
        double net = requests[i] + deficit;
        requests[i] = fmax(net, 0);
        deficit = fmin(net, 0);
    }
}

void fc_finish_engine_metrics(struct fc_collection *collection)
{
    struct fc_observed *observed = &collection->production->observed;
    FC_EACH_RECORD (struct engine, engine, collection->engines) {
        fc_settle_stretches(&engine->up, collection->production->scrape_interval);
        for (size_t i = 0; i < engine->up.count; i++)
            fc_hold_over(collection->steps, collection->scraped, engine->up.items[i].from,
                         engine->up.items[i].to, 1);
    }
    add_first_values(collection);
    carry_deficits(observed->fleet[FC_SEEN_REQUESTS], observed->steps);
    for (int i = 0; i < FC_MEASURES; i++)
        keep_common_buckets(collection, &observed->measures[i]);
    /* Unlike the count, the last bucket was read as often as the sum, and loses the same at a restart. */
    struct fc_seen_histogram *ttft = &observed->measures[FC_SEEN_TTFT];
    if (ttft->bucket_count)
        ttft->count = ttft->buckets[ttft->bucket_count - 1].at_most;
}

void fc_free_engine_metrics(struct fc_collection *collection)
{
    FC_EACH_RECORD (struct engine, engine, collection->engines) {
        free(engine->up.items);
        free(engine->restarts);
    }
    fc_name_table_free(&collection->engines);
    fc_name_table_free(&(struct fc_name_table){collection->counters});
}

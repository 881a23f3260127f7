#include "models/scaling/metric_feed.h"

#include <math.h>

const char *const fc_metric_sources[] = {"default", "external", "value", "pods", NULL};

static bool is_share(enum fc_metric metric)
{
    return metric == FC_UTILIZATION || metric == FC_KV_USAGE;
}

#define KNOWN_TO_ROUTER                                                                                      \
    (1U << FC_Q_IN_FLIGHT | 1U << FC_Q_DISPATCHED | 1U << FC_Q_QUEUED | 1U << FC_Q_ARRIVALS |                \
     1U << FC_Q_READY | 1U << FC_Q_WANTED)

#define COUNTS_WAITING (1U << FC_Q_BACKLOG | 1U << FC_Q_MEAN_WAITING | 1U << FC_Q_WAITING)

/* In place of a sample. */
#define FAILED (UINT64_C(1) << 63)

static bool refuse_query(struct fc_scaler_setup *setup, const char *text, const char *why)
{
    setup->problem_text = text;
    return fc_setup_refuse(setup, "query",
                           fc_arena_printf(setup->arena, "cannot simulate this query: %s", why));
}

static bool prepare_query(struct fc_feed *feed, struct fc_scaled_metric *metric, struct fc_exports *exports,
                          struct fc_scaler_setup *setup)
{
    enum { MOST_SAMPLES = 720 };
    struct fc_query_setup parsing = {setup->arena, feed->rules, exports};
    const char *text = metric->query_text;
    const struct fc_query *query = metric->query = fc_query_parse(text, &parsing);
    if (!query)
        return refuse_query(setup, text, parsing.problem);
    if (metric->metric != FC_CONCURRENCY || metric->from_replicas)
        return refuse_query(setup, text, "it takes the place of `metric` and `from_replicas`; remove those");
    if (query->shortest_rate && query->shortest_rate < 2 * feed->scrape_interval)
        return refuse_query(setup, text,
                            "a rate needs a window of two scrapes or more; state `scrape_interval`");
    if (query->longest_window > MOST_SAMPLES * feed->scrape_interval)
        return refuse_query(setup, text, "a window may hold at most 720 scrapes");
    if (!setup->has_kv_limit && query->quantities & (1U << FC_Q_KV_USAGE | 1U << FC_Q_MEAN_KV_USAGE))
        return refuse_query(setup, text,
                            "it needs a KV pool: name a model and an accelerator, or state "
                            "engine.kv_cache_tokens");
    if (query->was_summed && metric->source != FC_SOURCE_PODS)
        setup->warning = FC_SUMMED_WARNING;
    unsigned of_router = 1U << FC_Q_IN_FLIGHT | 1U << FC_Q_DISPATCHED | 1U << FC_Q_QUEUED |
                         1U << FC_Q_BACKLOG | 1U << FC_Q_ARRIVALS;
    metric->from_replicas = !(query->quantities & of_router);
    metric->source = metric->source ? metric->source : FC_SOURCE_EXTERNAL;
    feed->has_gateway |= (query->quantities & (1U << FC_Q_DISPATCHED | 1U << FC_Q_QUEUED)) != 0;
    return true;
}

bool fc_feed_prepare(struct fc_feed *feed, enum fc_metric_source for_shares, struct fc_scaling *scaling,
                     struct fc_scaler_setup *setup)
{
    if (feed->more_metrics.count >= FC_MOST_METRICS)
        return fc_setup_refuse(setup, "more_metrics", "at most 7 further metrics are supported");
    if (feed->first.target.written_as)
        feed->metrics[feed->count++] = feed->first;
    else if (feed->first.query_text)
        return fc_setup_refuse(setup, "query", "a query needs a 'target'");
    for (size_t i = 0; i < feed->more_metrics.count; i++)
        feed->metrics[feed->count++] = ((const struct fc_scaled_metric *)feed->more_metrics.items)[i];

    struct fc_exports *exports = FC_NEW(setup->arena, struct fc_exports, 1);
    feed->has_gateway = setup->max_concurrency > 0;
    feed->replica_gpus = setup->replica_gpus;
    scaling->ignores_arrivals = scaling->ignores_waiting = true;
    scaling->memory += feed->rate_window + feed->metric_delay + 3 * feed->scrape_interval;
    for (struct fc_scaled_metric *metric = feed->metrics; metric < feed->metrics + feed->count; metric++) {
        if (!metric->target.written_as)
            return fc_setup_refuse(setup, "more_metrics", "each metric needs a 'target'");
        metric->thousandths = llround(1000 * metric->target.value);
        scaling->ignores_arrivals &= !metric->query_text && metric->metric != FC_RPS;
        if (metric->query_text) {
            if (!prepare_query(feed, metric, exports, setup))
                return false;
            scaling->reads_replicas |= (metric->query->quantities & ~KNOWN_TO_ROUTER) != 0;
            scaling->ignores_waiting &= !(metric->query->quantities & COUNTS_WAITING);
            scaling->exports = metric->query->reads_each_replica ? exports : scaling->exports;
            scaling->memory = 0; /* its windows need every scrape */
            continue;
        }
        /* A target for the whole deployment may be a sum of shares. */
        struct fc_target each = {metric->source == FC_SOURCE_VALUE ? 0 : metric->target.value,
                                 metric->target.written_as};
        if (!fc_check_target(setup, each, metric->metric))
            return false;
        if (metric->source == FC_SOURCE_DEFAULT)
            metric->source = is_share(metric->metric) ? for_shares : FC_SOURCE_EXTERNAL;
        metric->from_replicas |=
            metric->source == FC_SOURCE_PODS || metric->metric == FC_RUNNING || is_share(metric->metric);
        scaling->reads_replicas |= metric->metric != FC_CONCURRENCY && metric->metric != FC_RPS;
        scaling->ignores_waiting &= metric->metric != FC_QUEUE;
        if (metric->metric == FC_CONCURRENCY && metric->source != FC_SOURCE_VALUE)
            scaling->concurrency_target = metric->target.value;
    }
    exports->has_gateway = feed->has_gateway;
    return true;
}

static double measure(const struct fc_feed *feed, const struct fc_scaled_metric *metric,
                      struct fc_history *totals, const struct fc_scaler_view *view)
{
    /* Behind a plain Service, what waits at the deployment here would be waiting in the engines. */
    int64_t unseen = metric->from_replicas && feed->has_gateway ? view->queued : 0;
    switch (metric->metric) {
    case FC_CONCURRENCY:
        return (double)(view->in_flight - unseen);
    case FC_QUEUE:
        return (double)(view->queued + view->waiting - unseen);
    case FC_RPS:
        return fc_history_mean(totals, view, view->arrivals * FC_SECOND, feed->rate_window, 0);
    case FC_UTILIZATION:
        return fc_history_mean(totals, view, view->busy_ns, feed->rate_window, 0);
    case FC_RUNNING:
        return (double)view->running;
    case FC_KV_USAGE:
        break;
    }
    return view->kv_usage;
}

/* In thousandths, as a signed number. */
static uint64_t sample(const struct fc_feed *feed, struct fc_feed_state *state,
                       const struct fc_scaler_view *view, int index)
{
    const struct fc_scaled_metric *metric = &feed->metrics[index];
    if (!metric->query) {
        double value = measure(feed, metric, &state->totals[index], view);
        return metric->from_replicas && !view->ready ? 0 : (uint64_t)llround(1000 * value);
    }
    double value = fc_query_scrape(
        metric->query, &state->queries[index],
        &(struct fc_scrape){view, feed->scrape_interval, feed->has_gateway, feed->replica_gpus});
    if (!isfinite(value))
        return metric->ignore_null_values ? 0 : FAILED;
    return (uint64_t)llround(1000 * fmax(fmin(value, 1e9), -1e9));
}

bool fc_feed_is_filling(const struct fc_feed *feed, fc_time now)
{
    for (int i = 0; i < feed->count; i++)
        if (feed->metrics[i].query && now - feed->metric_delay < feed->metrics[i].query->longest_window)
            return true;
    return false;
}

void fc_feed_scrape(const struct fc_feed *feed, struct fc_feed_state *state,
                    const struct fc_scaler_view *view)
{
    if (!fc_take_tick(view->now, feed->scrape_interval, &state->scraped_before))
        return;
    fc_history_add(&state->reporters, view, (uint64_t)view->ready);
    fc_history_seek(&state->reporters, view->now - feed->metric_delay);
    for (int i = 0; i < feed->count; i++) {
        fc_history_add(&state->samples[i], view, sample(feed, state, view, i));
        fc_history_seek(&state->samples[i], view->now - feed->metric_delay);
    }
}

bool fc_feed_read(const struct fc_feed *feed, struct fc_feed_state *state, const struct fc_scaler_view *view,
                  int index, struct fc_hpa_reading *reading)
{
    const struct fc_scaled_metric *metric = &feed->metrics[index];
    fc_time visible = view->now - feed->metric_delay;
    if (!state->reporters.count)
        return false;
    struct fc_sample reporters = fc_history_seek(&state->reporters, visible),
                     latest = fc_history_seek(&state->samples[index], visible);
    if (reporters.at > visible || latest.value == FAILED)
        return false;
    *reading = (struct fc_hpa_reading){
        .kind = metric->source == FC_SOURCE_VALUE ? FC_HPA_VALUE : FC_HPA_TOTAL_PER_POD,
        .total = (int64_t)latest.value,
        .target = metric->thousandths,
        .ready = view->ready,
    };
    if (metric->source != FC_SOURCE_PODS)
        return true;

    /* A replica that has gone takes its sample with it, and one that became ready since has none. */
    int sampled = (int)reporters.value;
    reading->kind = FC_HPA_PODS;
    reading->ready = FC_MIN(sampled, view->ready);
    reading->total = sampled ? reading->total * reading->ready / sampled : 0;
    reading->missing = view->ready - reading->ready + view->loading;
    reading->pending = FC_MAX(view->wanted - view->ready - view->loading, 0);
    if (metric->metric == FC_UTILIZATION) {
        reading->kind = FC_HPA_UTILIZATION;
        reading->total *= 100;
        reading->target *= 100;
    }
    return true;
}

int fc_feed_propose(const struct fc_feed *feed, struct fc_feed_state *state, const struct fc_hpa *hpa,
                    const struct fc_scaler_view *view, int others)
{
    int largest = others;
    bool failed = fc_feed_is_filling(feed, view->now);
    for (int i = 0; i < feed->count; i++) {
        struct fc_hpa_reading reading;
        int proposal =
            fc_feed_read(feed, state, view, i, &reading) ? fc_hpa_propose(hpa, view->wanted, reading) : -1;
        failed |= proposal < 0;
        largest = FC_MAX(largest, proposal);
    }
    return failed && largest < view->wanted ? -1 : largest;
}

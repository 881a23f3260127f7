/* A metrics pipeline: values are scraped at intervals, and reach the autoscaler after a delay. */
#pragma once

#include "models/scaling/hpa_controller.h"
#include "models/scaling/query.h"

enum { FC_MOST_METRICS = 8 };

enum fc_metric_source { FC_SOURCE_DEFAULT, FC_SOURCE_EXTERNAL, FC_SOURCE_VALUE, FC_SOURCE_PODS };

struct fc_scaled_metric {
    enum fc_metric metric;
    struct fc_target target;
    enum fc_metric_source source;
    bool from_replicas;
    double activation_threshold;
    const char *query_text; /* may be NULL; once prepared, so may the next */
    const struct fc_query *query;
    bool ignore_null_values;
    int64_t thousandths; /* of the target, once prepared */
};

struct fc_feed {
    struct fc_scaled_metric first; /* absent when its target is */
    struct fc_param_list more_metrics, rules;
    fc_time scrape_interval, metric_delay, rate_window;

    /* Once prepared. */
    bool has_gateway; /* the queue stands in front of the replicas, where they cannot see it */
    struct fc_scaled_metric metrics[FC_MOST_METRICS];
    int count, replica_gpus;
};

extern const char *const fc_metric_sources[];

/* Rows for a `struct fc_scaled_metric` that lies `base` bytes into the settings. */
#define FC_METRIC_PARAMS(base)                                                                                 \
    {"metric",                                                                                                 \
     FC_PARAM_CHOICE,                                                                                          \
     (base) + offsetof(struct fc_scaled_metric, metric),                                                       \
     .fallback = "concurrency",                                                                                \
     .choices = fc_metric_names,                                                                               \
     .help = "What is measured"},                                                                              \
        {"query", FC_PARAM_TEXT, (base) + offsetof(struct fc_scaled_metric, query_text),                       \
         .help = "PromQL, in place of `metric` and `from_replicas`"},                                          \
        {"ignore_null_values", FC_PARAM_BOOL,                                                                  \
         (base) + offsetof(struct fc_scaled_metric, ignore_null_values), .fallback = "true",                   \
         .help = "An empty answer to `query`, or one that is no number, counts as 0 and not as a failure"},    \
        {"from_replicas", FC_PARAM_BOOL, (base) + offsetof(struct fc_scaled_metric, from_replicas),            \
         .fallback = "false",                                                                                  \
         .help = "The replicas export it, as they do vLLM's gauges, so it is 0 without them. Always so for "   \
                 "`pods`, `running` and the two shares"},                                                      \
        {"target",     FC_PARAM_TARGET, (base) + offsetof(struct fc_scaled_metric, target),                    \
         .min = 0.001, .max = 1e9,      .help = "The value to hold for each replica, such as 60, 5/s or 70%"}, \
    {                                                                                                          \
        "source", FC_PARAM_CHOICE, (base) + offsetof(struct fc_scaled_metric, source),                         \
            .choices = fc_metric_sources,                                                                      \
            .help = "`external`: a total, over the target. `value`: a total, with the target for the whole "   \
                    "deployment. "                                                                             \
                    "`pods`: each ready replica's own. By default `pods` for the HPA's two shares, else "      \
                    "`external`"                                                                               \
    }

/* Rows for a policy whose settings hold a `struct fc_feed feed`; `each` describes an entry of more_metrics.
 */
#define FC_FEED_PARAMS(type, each)                                                                           \
    FC_METRIC_PARAMS(offsetof(type, feed.first)),                                                            \
        {FC_INNER_FIELD(type, feed, more_metrics, LIST), .fields = (each),                                   \
         .item_size = sizeof(struct fc_scaled_metric),                                                       \
         .help = "Further metrics; the one that asks for most replicas wins"},                               \
        {FC_INNER_FIELD(type, feed, rules, LIST), .fields = fc_query_rule_params,                            \
         .item_size = sizeof(struct fc_query_rule), .max = 100,                                              \
         .help = "Recording rules, for the names in queries that are not known"},                            \
        {FC_INNER_FIELD(type, feed, scrape_interval, DURATION), .fallback = "15s", .min = 1, .max = 3600,    \
         .help = "How often metrics are sampled"},                                                           \
        {FC_INNER_FIELD(type, feed, metric_delay, DURATION), .fallback = "0", .max = 3600,                   \
         .help = "From a sample to the autoscaler seeing it"},                                               \
    {                                                                                                        \
        FC_INNER_FIELD(type, feed, rate_window, DURATION),                                                   \
            .fallback = "1m", .min = 1, .max = 3600,                                                         \
            .help = "`rps` and `utilization` are means over this long"                                       \
    }

/* Adds what the feed needs to `scaling`, its memory included. */
bool fc_feed_prepare(struct fc_feed *feed, enum fc_metric_source for_shares, struct fc_scaling *scaling,
                     struct fc_scaler_setup *setup);

struct fc_feed_state {
    struct fc_history totals[FC_MOST_METRICS], samples[FC_MOST_METRICS], reporters;
    struct fc_expression_state *queries[FC_MOST_METRICS];
    fc_time scraped_before;
};

/* Samples, if it is time to. */
void fc_feed_scrape(const struct fc_feed *feed, struct fc_feed_state *state,
                    const struct fc_scaler_view *view);

/* A query's window reaches back before time 0, where a real server would have had samples. Until it no longer
 * does, its value may be too low to scale down on. */
bool fc_feed_is_filling(const struct fc_feed *feed, fc_time now);

/* The newest sample that has arrived; false when there is none yet, or its query failed. */
bool fc_feed_read(const struct fc_feed *feed, struct fc_feed_state *state, const struct fc_scaler_view *view,
                  int index, struct fc_hpa_reading *reading);

/* The largest of `others` and the metrics' proposals, or -1 for no change: a failed metric blocks a
 * scale-down. */
int fc_feed_propose(const struct fc_feed *feed, struct fc_feed_state *state, const struct fc_hpa *hpa,
                    const struct fc_scaler_view *view, int others);

/* An autoscaler says how many replicas a deployment should have. It sees running totals, never requests. */
#pragma once

#include "models/base/param.h"
#include "models/base/steps.h"

/* Totals wrap around, so only their differences mean anything. */
struct fc_scaler_view {
    fc_time now;
    int min, max; /* `min` holds the schedule's floor */
    int wanted;   /* the last count asked for */
    int ready, ready_spot;
    int pending; /* starting, and waiting for a node or an image */
    int loading; /* starting, in a later phase */

    int64_t in_flight; /* queued ones included */
    int64_t queued;    /* at the deployment, not at a replica */
    uint64_t arrivals, in_flight_ns;

    /* With `reads_replicas`. */
    int64_t waiting, running; /* at the ready replicas */
    uint64_t busy_ns;
    double kv_usage; /* the sum of the ready replicas' shares */

    /* With `exports`: the ready replicas, by rising serial. */
    const struct fc_replica_sample *replicas;

    /* With `work_target`: replica-nanoseconds that the arrivals call for, each replica at the target. */
    uint64_t work_ns;
    /* With `sees_future`: work_ns as it will be just before `at`, which must never go back. */
    uint64_t (*work_before)(void *future, fc_time at);
    void *future;

    struct fc_arena *arena; /* for histories; lasts as long as the run */
};

/* The policy is asked again at `next`, or as soon as in_flight leaves [load_low, load_high]. It may be asked
 * at other times too, so one that works in ticks checks the time. */
struct fc_decision {
    int wanted;
    fc_time next;
    int64_t load_low, load_high;
    int spot; /* with `sets_purchase`: how many come from spot pools; the rest come from the others */
};

static inline struct fc_decision fc_decide(int wanted, fc_time next)
{
    return (struct fc_decision){.wanted = wanted, .next = next, .load_high = INT64_MAX};
}

/* The same, for a policy that the first request wakes from zero. */
static inline struct fc_decision fc_decide_or_wake(int wanted, fc_time next)
{
    return (struct fc_decision){.wanted = wanted, .next = next, .load_high = wanted ? INT64_MAX : 0};
}

static inline int fc_clamp_replicas(double count, int min, int max)
{
    return count > max ? max : count < min ? min : (int)count;
}

static inline fc_time fc_next_tick(fc_time now, fc_time period)
{
    return (now / period + 1) * period;
}

/* True once for each multiple of `period`. `done_before` starts at 0. */
static inline bool fc_take_tick(fc_time now, fc_time period, fc_time *done_before)
{
    if (now % period || now < *done_before)
        return false;
    *done_before = now + 1;
    return true;
}

enum fc_metric { FC_CONCURRENCY, FC_RPS, FC_QUEUE, FC_UTILIZATION, FC_KV_USAGE, FC_RUNNING };

/* All of them, and the first two alone. Each ends with NULL. */
extern const char *const fc_metric_names[];
extern const char *const fc_traffic_metric_names[];

struct fc_scaling {
    const struct fc_scaler_type *type;
    void *params;
    int min, max;
    int initial;           /* -1: `min`, or what a policy that needs no past traffic wants at time 0 */
    bool max_is_default;   /* so that reaching it is reported */
    struct fc_steps floor; /* replicas by schedule */

    /* The rest is set by the policy's `prepare`. */
    fc_time idle_timeout; /* spare replicas stop only once idle this long; -1: they are drained at once */
    /* After this long without traffic or change, ticks alter nothing, and the engine skips them. It replays
     * that much of them on waking. 0: never skip. */
    fc_time memory;
    struct fc_steps calendar; /* changes whenever the policy's own calendar does */
    bool reads_replicas, watches_fleet;
    /* Of the view's `arrivals`, which an approximate run then need not draw; and of its `waiting`, which such
     * a run cannot give. */
    bool ignores_arrivals, ignores_waiting;
    const struct fc_exports *exports; /* NULL unless it reads each replica's own series */
    enum { FC_WAKES_ON_A_REQUEST, FC_WAKES_ON_LOAD, FC_NEVER_WAKES } waking; /* from zero, by traffic */
    bool sets_purchase; /* it decides the mix of spot and on-demand itself */
    bool may_go_below_min;
    bool is_constant;          /* it always wants the same count */
    double concurrency_target; /* 0 when it has none */
    enum fc_metric work_metric;
    double work_target; /* 0 when the policy does not read work_ns */
};

/* What `prepare` may consult, and where it says what is wrong. */
struct fc_scaler_setup {
    struct fc_arena *arena;
    fc_time horizon;     /* calendars reach this far */
    fc_time cold_start;  /* the first pool's mean */
    int max_concurrency; /* the first pool's, when the scenario states it; else 0 */
    int replica_gpus;    /* the first pool's */
    bool has_spot, has_on_demand, has_kv_limit;
    /* False when the zone is unknown. NULL means UTC. */
    bool (*open_clock)(struct fc_scaler_setup *setup, const char *zone, struct fc_clock *clock);

    const char *problem, *problem_key; /* the key may be NULL */
    const char *problem_text; /* tells which value is meant, where the key stands in several entries */
    const char *warning;
};

static inline bool fc_setup_refuse(struct fc_scaler_setup *setup, const char *key, const char *problem)
{
    setup->problem_key = key;
    setup->problem = problem;
    return false;
}

/* Whether a target is written as its metric needs: 60, 5/s or 70%. */
bool fc_check_target(struct fc_scaler_setup *setup, struct fc_target target, enum fc_metric metric);

/* For a policy that reads work_ns and launches `lead` ahead; a negative lead becomes the cold start. */
bool fc_plan_by_work(struct fc_scaling *scaling, struct fc_scaler_setup *setup, enum fc_metric metric,
                     struct fc_target target, fc_time *lead);

struct fc_scaler_type {
    const char *name, *help;
    const struct fc_param *params;
    size_t params_size, state_size; /* both start zeroed */
    int default_min;
    const char *pod_grace_period; /* the platform's default; NULL unless the policy scales Kubernetes pods */
    bool ignores_traffic;
    bool sees_future;             /* so its result is a bound, and never recommended */
    void (*preset)(void *params); /* optional: marks settings as unstated, before they are read */
    bool (*prepare)(struct fc_scaling *scaling, struct fc_scaler_setup *setup);
    /* Optional: the initial fleet, given `initial`, with `next` at 0. */
    struct fc_decision (*start)(const void *params, void *state, int initial);
    struct fc_decision (*decide)(const void *params, void *state, const struct fc_scaler_view *view);
};

/* Ends with NULL. */
extern const struct fc_scaler_type *const fc_scalers[];

/* The state of a run, shared by the engine's files. Each `fc_live_x` is the changing side of an `fc_x`. */
#pragma once

#include "sim/engine/kv_state.h"
#include "sim/engine/request_model.h"
#include "sim/engine/timers.h"
#include "sim/output/metrics/fleet_report.h"
#include "sim/output/metrics/request_ledger.h"

struct fc_request {
    struct fc_sequence sequence; /* its link also serves the deployment's queue and the free list */
    struct fc_link deadline_link;
    fc_time arrival, first_token;
    fc_time sent; /* where its time-out runs from */
    struct fc_open_bin *bin;
    struct fc_replica *replica;     /* NULL while it is queued */
    fc_time cold_clock, loss_clock; /* the deployment's, when it got there */
    int16_t workload, deployment;
    uint8_t platform_retries, client_retries;
    uint8_t wait_cause;        /* what it mainly waited for */
    uint8_t setback;           /* why its first failed attempt failed */
    struct fc_replica *sender; /* the prefill replica that still has its KV, or NULL */
    struct fc_handover handover;
    fc_time assigned;    /* to a replica that has `counters` */
    struct fc_turn turn; /* its session, and the cached tokens that its log gave */
};

#define FC_REQUEST(item) FC_OWNER(item, struct fc_request, sequence.link)

struct fc_live_workload {
    const struct fc_workload *spec;
    struct fc_source source;
    int16_t index;
    int priority_level; /* from 0, the most urgent */

    struct fc_list deadlines; /* the requests with no first token, earliest sent first */
    struct fc_timer timeout;  /* no later than the soonest */

    struct fc_live_deployment **deployments; /* those that serve it */
    struct fc_arm *arms;
    int arm_count;
    struct fc_random splits, jitter;

    int64_t sessions_under_way;
    int clients_wanted; /* closed loop */
    struct fc_timer shape_change;
};

/* What a node adds to its pool: the levels of fc_usage, then these. */
enum {
    FC_NODES = FC_LEVELS,
    FC_EMPTY_NODES,
    FC_OCCUPANTS,
    FC_PENDING,
    FC_RELIEVING,
    FC_ASLEEP,
    FC_PARTS_METERED,
    FC_NODE_COUNTS
};

/* One node, or all the nodes that one replica spans. */
struct fc_live_node {
    struct fc_live_pool *pool;
    struct fc_link link;
    struct fc_list replicas;
    int counts[FC_NODE_COUNTS];

    enum fc_phase stage; /* FC_WEIGHTS once it is up and has the image */
    struct fc_timer stage_timer, spot_timer;
    struct fc_live_zone *zone;
    int64_t serial;       /* in the order of renting */
    fc_time priced_until; /* where prices move */
    bool will_fail, resumed;
    bool doomed;                         /* it takes no replica, and goes once it is empty */
    fc_time last_change, unneeded_since; /* in its replicas; FC_NEVER while it is needed */
    enum fc_lease_end end_reason;
    int reclaimed; /* how many of its nodes had a notice of their own */
    fc_time weights_cached_at, loads_updated;
    struct fc_tenancy *tenancies; /* of a shared node, by tenant; else NULL */
    int parts_taken;              /* of a shared node */

    bool leased, metered; /* one launched after `duration` has no lease */
    fc_time billing_start, first_ready, first_response, last_active;
    fc_time closing_idle_tail; /* as it stood at `duration` */
};

enum fc_replica_state { FC_STARTING, FC_SERVING, FC_DRAINING, FC_SLEEPING };

struct fc_replica {
    struct fc_batch batch;
    struct fc_live_deployment *deployment;
    struct fc_live_pool *pool;
    struct fc_live_node *node;
    struct fc_replica_kv *kv; /* may be NULL, as may the next */
    double *counters;         /* what it exports, for a policy with `exports` */
    enum fc_replica_state state;
    int outstanding, max_concurrency;
    int index, slot; /* in the deployment, and in the run */
    bool begins_now, idle_expired;
    bool ranked_by_kv; /* by its router, so that every stretch changes its rank */
    bool bursts;       /* while it serves from a burstable node */
    bool relieving;    /* it will take over from one in a later pool, and does not count until then */
    bool evicted;      /* a mark, while room is sought on its shared node */
    int gpu;           /* of that node, for a fraction */
    struct fc_link begin_link, node_link;
    fc_time idle_since;
    struct fc_timer idle_timer, crash_timer;

    enum fc_phase phase;
    bool waking, awaits_download;
    struct fc_timer phase_timer;
    const struct fc_weight_load *load; /* while it loads at a bandwidth */
    double bytes_left, load_speed;

    struct fc_credit credit;
    fc_wide debt_paid; /* in the burn-in, and so not due again */
    struct fc_timer rest_timer;

    struct fc_batch_usage collected; /* the part of the batch's usage that the pool has */

    int64_t serial; /* in the order of starting, and again of becoming ready */
    fc_time ready_at;
    struct fc_timer grace_timer;
    double outlast_grace; /* for a request model: requests that its drain will cut off */
};

/* From a link in a pool's list of nodes, and in a node's list of replicas. */
#define FC_NODE(item) FC_OWNER(item, struct fc_live_node, link)
#define FC_REPLICA(item) FC_OWNER(item, struct fc_replica, node_link)

/* One pool's view of a zone. */
struct fc_live_zone {
    struct fc_live_pool *pool;
    struct fc_market market;
    struct fc_timer timer;
    int held;       /* the pool's nodes there that have had no notice */
    int *site_held; /* those of all the pools at its site */
    bool shunned;
};

struct fc_live_pool {
    const struct fc_pool *spec;
    struct fc_live_deployment *deployment;
    int index;                     /* in the run */
    struct fc_live_pool *landlord; /* which has its nodes: itself, unless it shares them */
    struct fc_node_group *group;   /* NULL unless it does */
    struct fc_list nodes;
    int counts[FC_NODE_COUNTS];
    fc_time counts_since;
    struct fc_pool_usage *usage;             /* in this bin */
    int stopped_nodes, doomed_nodes, spares; /* the last: empty nodes that its warm pool wants */
    struct fc_timer scan_timer;              /* of its node scaler */
    fc_time keeps_nodes_until;
    bool has_unneeded_nodes;

    struct fc_live_zone *zones;
    bool barred; /* a job, or a deployment that resizes, does not want it for now */
    struct fc_timer retry_timer;
    int failures_in_a_row;
    struct fc_random phases, lifetimes, launches, crashes;
};

/* Pointers by small index; a freed index is used again, the lowest first. */
struct fc_slots {
    struct fc_replica **items;
    size_t capacity;
    int first_free, end; /* none from `end` on is taken */
};

/* Runs while something holds. */
struct fc_stopwatch {
    fc_time total, since;
    bool running;
};

static inline fc_time fc_stopwatch_read(const struct fc_stopwatch *watch, fc_time now)
{
    return watch->total + (watch->running ? now - watch->since : 0);
}

struct fc_autoscaler {
    void *state;
    struct fc_timer timer;
    struct fc_decision decision;
    int wanted;                  /* in replicas, whatever the deployment's `bundle` */
    int64_t load_low, load_high; /* outside them, the timer fires at once */
    int floor;
    fc_time calendars_until;

    struct fc_scaler_view seen; /* at the last decision */
    fc_time quiet_since;
    bool asleep;
    struct fc_replica_sample *samples; /* the view's */
    size_t sample_capacity;

    struct fc_source *future; /* by workload, running ahead of time */
    uint64_t future_work;
};

struct fc_resizer {
    struct fc_timer timer;
    int size, for_load;
    uint64_t arrivals, in_flight_ns; /* when the load was last judged */
};

struct fc_live_deployment {
    const struct fc_deployment *spec;
    struct fc_run *run;
    int16_t index;
    int16_t reports_as; /* a prefill deployment's requests count as its decoder's */
    int longest_request;
    struct fc_live_pool *pools;
    struct fc_slots replicas;
    struct fc_candidates candidates;

    struct fc_list *queues; /* by priority level */
    int64_t queued, in_flight;
    fc_time queued_since, in_flight_since;
    fc_wide *queued_ns; /* in this bin */
    uint64_t arrivals, in_flight_ns, work_ns, collected_busy_ns;
    bool dispatches_now, swaps;
    struct fc_link dispatch_link;

    struct fc_live_api *api; /* may be NULL, as may the next */
    struct fc_live_job *job;
    struct fc_autoscaler autoscaler;
    /* Each of its nodes and replicas stands for this many, and `wanted` counts them so. It is 1 unless the
     * run is of a slice, or a request model sets it, which then multiplies what the pools use. */
    int bundle;
    void *model_part; /* the request model's own state */
    int wanted, idle_expired;
    bool fleet_changed, reported_max, reported_pool_max, reported_grace;
    struct fc_timer failback_timer;
    struct fc_resizer resizer;

    /* To blame a wait: time with replicas starting or none ready, and time short of lost replicas. Those of a
     * prefill deployment also run with its decoder's, which holds it up. */
    struct fc_stopwatch cold, loss;
    bool is_cold;
    int unreplaced;
    enum fc_cause loss_cause;

    struct fc_deployment_kv kv;
};

struct fc_run {
    fc_time now;
    const struct fc_scenario *scenario;
    const struct fc_strategy *strategy;
    const struct fc_run_options *options;
    struct fc_request_model *model; /* NULL in an exact run */
    struct fc_run_result *result;
    struct fc_arena arena;

    struct fc_live_workload *workloads;
    struct fc_live_deployment *deployments;
    struct fc_live_pool *pools;
    int pool_count;

    struct fc_timers timers;
    struct fc_slots replicas;
    struct fc_tournament stretch_ends, arrivals; /* by replica slot; by workload */
    struct fc_list to_dispatch, to_begin;        /* later in this instant */
    bool reuses_kv, shares_links;

    int64_t arrived, unfinished, nodes_rented, replicas_started;
    struct fc_late_turns *late_turns; /* NULL unless sessions may run on after `duration` */
    struct fc_link *free_requests;
    struct fc_delay *free_delays;

    bool placing_initial; /* nodes are up and replicas ready at once */
    bool tending_group;   /* so that two groups of shared nodes do not wake each other for ever */
    bool metering;        /* until `duration` */
    int bin;
    fc_time bin_end;
    struct fc_request_ledger ledger;
    struct fc_pool_usage *bin_usage, *total_usage;
    fc_wide *bin_queued_ns, *total_queued_ns;
};

static inline void fc_set_timer(struct fc_run *run, struct fc_timer *timer, fc_time at)
{
    fc_timer_set(&run->timers, timer, at);
}

/* When its client leaves, unless it has had a first token. */
static inline fc_time fc_deadline_of(const struct fc_run *run, const struct fc_request *request)
{
    return request->sent + run->workloads[request->workload].spec->timeout;
}

static inline uint64_t fc_in_flight_ns(const struct fc_live_deployment *deployment, fc_time now)
{
    return deployment->in_flight_ns +
           (uint64_t)deployment->in_flight * (uint64_t)(now - deployment->in_flight_since);
}

/* The nearest number of bundles, and never none for some. */
static inline int fc_in_bundles(const struct fc_live_deployment *deployment, int replicas)
{
    if (deployment->bundle == 1 || !replicas)
        return replicas;
    int64_t bundles = ((int64_t)replicas + deployment->bundle / 2) / deployment->bundle;
    return (int)FC_MAX(bundles, 1);
}

static inline int fc_pool_max(const struct fc_live_pool *pool)
{
    return fc_in_bundles(pool->deployment, pool->spec->max);
}

/* For qsort: by the first pair that differs. */
static inline int fc_compare_keys(const int64_t (*keys)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Starting or ready. */
static inline int fc_active_replicas(const int *counts)
{
    return counts[FC_REPLICAS_READY] + counts[FC_REPLICAS_STARTING];
}

static inline int fc_deployment_count(const struct fc_live_deployment *deployment, int what)
{
    int total = 0;
    for (int i = 0; i < deployment->spec->pool_count; i++)
        total += deployment->pools[i].counts[what];
    return total;
}

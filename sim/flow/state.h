/* The state of a flow run, shared by the flow model's files. Amounts of requests are real numbers. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/flow/count_law.h"
#include "sim/flow/operating.h"

/* A flow whose imbalance is less than this needs no ticks to follow it. */
#define FC_SETTLED 0.001

/* Requests that arrived evenly between two times, in seconds, and still wait. */
struct fc_cohort {
    double from, to, count;
};

/* What has become of one workload's requests at one deployment. Totals run from time 0. */
struct fc_flow_tally {
    double outcomes[FC_OUTCOMES], causes[FC_CAUSES]; /* FC_NO_BREACH is left out */
    double input_tokens, output_tokens;
};

/* One workload at one deployment. */
struct fc_stream_of_requests {
    int index; /* of the workload */
    const struct fc_workload *spec;
    double share; /* of the workload's requests, that come here first */
    double part;  /* of the deployment's present rate */
    struct fc_demand_cursor demand, foreseen;
    fc_time foreseen_until;

    struct fc_cohort *cohorts; /* those that wait are from `first` to `end`, oldest first */
    size_t first, end, capacity;
    enum fc_cause waits_for;

    struct fc_flow_tally tally, reported;
    double priced_tokens, input_charge; /* at an API: of the tally's input; and their price, not yet billed */
    struct fc_request_tally latencies;  /* that the ledger does not have yet */
    double breached_while_served;       /* in this bin; they are given a cause when it closes */
    double worst_tick;                  /* the most of them in one tick, */
    struct fc_breach_reason worst_reason;                /* and why they breached */
    double served_at[FC_FLEET_SIZES][FC_LOAD_STEPS + 1]; /* without a wait; not yet in `latencies` */
};

/* What a tick does to the noise. It is worked out again only when the flow moves, or a tick has another
 * length. */
struct fc_noise_step {
    double seconds;     /* 0 when it is stale */
    double kept, fresh; /* the weights of the old value and of a new draw */
    double lasting;     /* the share of the values at the tick's ends that is left in the mean over it */
    struct fc_count_law in_service;
};

/* The flow through one deployment. */
struct fc_flow {
    struct fc_flow_run *owner;
    struct fc_live_deployment *deployment;
    struct fc_flow *entry; /* itself; but a decoder has no flow of its own */
    int bundle;            /* the replicas that serve it, for each of the engine's */
    struct fc_load_setup setup;
    struct fc_response *response;
    const struct fc_load_curve *curves[FC_FLEET_SIZES]; /* those of its curves that have been used */
    const struct fc_load_result *api_response;          /* NULL unless it is an API */
    struct fc_stream_of_requests *streams;              /* in the setup's order */
    struct fc_flow *overflow;                           /* may be NULL */
    struct fc_timer tick;
    fc_time now;
    bool is_watched; /* its autoscaler reads the traffic, so it needs noise and short ticks */

    /* The demand, until `demand_until`, and what its lengths do to the response. */
    double rate, dispersion, input, output, work_ns;
    double speed, crowding; /* factors on a replica's throughput, and on the requests in flight */
    fc_time demand_until;
    const struct fc_sensitivity *sensitivities; /* NULL while lengths and KV room are as measured */
    double lifetime_spread;                     /* under a light load */
    double work_factor; /* the requests' mean work, over the work of their mean lengths */
    double work_spread; /* its squared coefficient of variation */
    double step_factor, kv_factor, latency_factor;

    int replicas, largest; /* ready; and the most that make a difference to the response */
    int most_replicas;     /* so far */
    int64_t starts;        /* of the engine's replicas, so far */
    struct fc_operating_table **tables, *table; /* by size; the last used, or NULL */

    double fluid;                    /* the mean number in service, before `crowding` */
    int step;                        /* the operating point at or below that, */
    double part;                     /* and how far it is towards the next */
    double backlog;                  /* in all the streams' cohorts */
    double overflowed;               /* in this tick */
    double overload, overload_speed; /* the load that its intake is for, and that intake's speed */
    double draining, drain_seconds;
    /* Of sessions: the demand's `returning` and `pause`; and how many fewer are in a pause than it assumes.
     */
    double returning, pause, held_up;
    double last_in_flight; /* when that was worked out */
    double imbalance;      /* of the last tick: arrivals less completions, over their sum */

    /* What the autoscaler is shown. */
    struct fc_random random;
    double noise; /* a standard normal number that drifts */
    struct fc_noise_step noise_step;
    /* Another, for the mean context of the requests that run; and one context's coefficient of variation,
     * which is 0 unless the autoscaler reads the replicas. */
    double context_noise, context_spread;
    double next_arrival; /* in mean gaps */
    int64_t in_service, in_flight, queued;
    int busy_replicas;

    /* Sums over this bin's ready replica-seconds. */
    double ready_seconds, busy_seconds, running_seconds, kv_seconds;
    /* Sums over the requests in the streams' `served_at`. */
    double served, latency_factors;
};

struct fc_flow_run {
    struct fc_request_model model;
    const struct fc_flow_task *task;
    struct fc_flow *flows; /* by deployment; one that runs a job or decodes has no streams */
    /* An autoscaler that swings wildly has its bundles made so many times larger. The factor is 0 while that
     * may yet be needed. */
    int swinging, coarsening;
};

static inline struct fc_flow *fc_flow_of(const struct fc_live_deployment *deployment)
{
    return deployment->model_part;
}

#define FC_EACH_STREAM(stream, flow)                                                                         \
    for (struct fc_stream_of_requests *stream = (flow)->streams; /* NOLINT(bugprone-macro-parentheses) */    \
         (stream) < (flow)->streams + (flow)->setup.workload_count; (stream)++)

static inline double fc_stream_rate(const struct fc_stream_of_requests *stream)
{
    return stream->share * stream->demand.now.rate;
}

static inline double fc_mean_in_flight(const struct fc_flow *flow)
{
    return flow->fluid * flow->crowding + flow->backlog + flow->draining;
}

static inline bool fc_can_serve(const struct fc_flow *flow)
{
    return flow->replicas && flow->table->saturation > 0;
}

/* opening.c */
void fc_open_flow(struct fc_flow *flow, struct fc_seed seed);

/* conditions.c: the demand, and how it and the hardware differ from what was measured. */
void fc_compare_with_measured(struct fc_flow *flow);
/* The mean work, as the autoscaler reckons it, of requests with these mean lengths. */
double fc_work_of_lengths(const struct fc_flow *flow, double input, double output);
/* Call at first, and whenever the flow reaches `demand_until`. */
void fc_read_demand(struct fc_flow *flow);

/* bundles.c */
bool fc_can_bundle(const struct fc_flow *flow);
int fc_choose_bundle(const struct fc_flow *flow);
/* Call before a bin closes; and once the fleet has gone. */
void fc_unbundle_bin(struct fc_live_deployment *deployment);
void fc_unbundle_run(struct fc_run *run);

/* swings.c */
/* Call before replicas join. It may stop the run, and set its `coarsening`. */
void fc_count_starts(struct fc_flow *flow, int joining);
/* Whether a run in larger bundles missed the SLA clearly enough to stand for one in the usual bundles. */
bool fc_misses_widely(const struct fc_scenario *scenario, const struct fc_run_result *result);

/* service.c: requests in service. */
/* Takes `arrivals` in over `seconds`, and serves or queues them. */
void fc_serve(struct fc_flow *flow, double arrivals, double seconds);
/* Call when the number of ready replicas has changed. */
void fc_resize_flow(struct fc_flow *flow, int replicas);
/* Seconds that a request stays, at that operating point. */
double fc_mean_lifetime(const struct fc_flow *flow, int step);
/* The operating point at which the flow now stands. */
struct fc_operating_point fc_present_point(const struct fc_flow *flow);

/* sessions.c: turns that wait for answers. */
/* How many of the `expected` requests do not come in a tick. It is negative where more do. */
double fc_turns_held_up(const struct fc_flow *flow, double expected, double seconds);
/* Call after the tick, with that number. */
void fc_follow_sessions(struct fc_flow *flow, double held_up);

/* backlog.c: requests that wait. */
void fc_enqueue_arrivals(struct fc_flow *flow, double arrivals, double from, double to);
/* Serves `at_once` requests at `from`, and then `rate` a second until `to`, each with the breaches of the
 * present operating point and those of its own wait. Returns how many there were. */
double fc_admit_backlog(struct fc_flow *flow, double at_once, double rate, double from, double to);
/* Drops those whose clients have left by then, and the newest beyond `room`. */
void fc_trim_backlog(struct fc_flow *flow, double now, double room);
/* The share of requests otherwise within the SLA that would miss it after this wait. */
double fc_share_too_late(const struct fc_service_level *level, double wait);

/* signals.c: what the autoscaler and the replicas' lifecycle see. */
/* `by_chance` is false where they are only counted, and the flow is offered their mean. */
double fc_draw_arrivals(struct fc_flow *flow, double expected, bool by_chance);
void fc_show_load(struct fc_flow *flow, double arrivals, double seconds);
uint64_t fc_foresee_work(struct fc_live_deployment *deployment, fc_time at);

/* gauges.c: what the replicas export. */
double fc_context_spread(const struct fc_load_setup *setup);
void fc_read_flow_replicas(const struct fc_live_deployment *deployment, struct fc_scaler_view *view);

/* turnover.c: replicas that come and go. */
void fc_flood_new_replicas(struct fc_flow *flow, int joining);
void fc_drain_flow_replica(struct fc_flow *flow, struct fc_replica *replica);
void fc_kill_flow_replica(struct fc_flow *flow, struct fc_replica *replica, enum fc_cause cause);

/* tally.c: counts for the ledger. */
void fc_count_completed(struct fc_stream_of_requests *stream, double count);
void fc_count_breaches(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                       enum fc_cause cause, enum fc_limit limit);
void fc_count_failed(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                     enum fc_outcome outcome, enum fc_cause cause);
/* They go to the API that takes the overflow, or are rejected. */
void fc_turn_away(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count);
void fc_send_to_api(struct fc_flow *api, struct fc_stream_of_requests *stream, double count);
/* Prices the prompts that an API has been sent since the last call, as this share of the requests. */
void fc_price_input(struct fc_flow *api, double share);
void fc_record_wait(const struct fc_flow *flow, struct fc_stream_of_requests *stream, double count,
                    double wait);
/* Call before a bin closes, once every flow has reached its end. */
void fc_report_flow(struct fc_flow *flow);

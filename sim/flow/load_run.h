/* One short exact run of a fixed fleet under a steady load, and what it showed. */
#pragma once

#include "sim/flow/coverage.h"
#include "sim/flow/demand.h"
#include "sim/flow/flow.h"
#include "sim/output/metrics/request_ledger.h"

/* A deployment with more is left to the exact engine, since each needs a sample of its own. */
enum { FC_FLOW_WORKLOADS = 8 };

/* Distributions are kept as the values that these shares of the requests exceed. */
enum { FC_QUANTILES = 20, FC_MEDIAN = 5 };
extern const double fc_shares_above[FC_QUANTILES];

/* A deployment and the traffic that it serves, without its autoscaler, prices or failures. It refers to the
 * scenario that it was made from. */
struct fc_load_setup {
    const struct fc_scenario *scenario;
    const struct fc_deployment *deployment;
    int64_t max_queue;
    bool overflows; /* what it turns away is served elsewhere */
    struct fc_replica_groups groups;
    int workload_count;
    struct fc_served_workload {
        int index;
        double share; /* of the deployment's requests */
        const struct fc_demand_summary *summary;
    } workloads[FC_FLOW_WORKLOADS];
    double input, output; /* mean tokens */
    double length_factor; /* on the scenario's lengths; the means include it */
};

/* With more workloads than it can hold, it takes the largest. */
struct fc_load_setup fc_load_setup_of(struct fc_flow_library *library, struct fc_flow_subject subject,
                                      int deployment);

/* The same with lengths near `factor` times the stated ones. A response that was only stretched that far
 * would miss a limit that just the longer requests reach. */
struct fc_load_setup fc_with_lengths_near(struct fc_load_setup setup, double factor);

struct fc_load {
    int replicas;    /* whole groups of them; decoders are not counted, here or in a result */
    double rate;     /* offered to each, in requests a second */
    double requests; /* how many to judge */
    double lifetime; /* a guess at a request's, in seconds, to allow the fleet to fill */
    bool evenly;     /* in place of the workloads' own arrival process */
    bool saturating; /* whatever does not fit waits, so that the replicas never run dry */
    double input_factor, output_factor, kv_factor; /* 0 stands for 1 */
    int seed;
    double bypassing; /* the share of the requests that an API never sees, taken at random */
};

/* Seconds, by fc_latency. */
struct fc_latency_quantiles {
    float of[FC_LATENCIES][FC_QUANTILES];
};

/* How one workload's requests fared. A request's headroom is the least, over the SLA's limits, of the limit
 * over its own latency: under 1 it breaches, and with steps f times slower it breaches under f. */
struct fc_service_level {
    float headroom[FC_QUANTILES];
    float slack, slack_spread; /* the seconds that one within the SLA could have waited: mean, deviation */
    /* What those with the least headroom ran into, and why; and what would, were all latencies longer. */
    struct fc_breach_reason {
        enum fc_limit limit;
        enum fc_cause cause;
    } as_measured, if_slower;
    struct fc_latency_quantiles latencies;
};

#define FC_SLOWER 1.4 /* the factor on latencies that `if_slower` is for */

static inline struct fc_breach_reason fc_reason_at(const struct fc_service_level *level,
                                                   double latency_factor)
{
    return latency_factor * latency_factor > FC_SLOWER ? level->if_slower : level->as_measured;
}

/* Amounts are for each replica. */
struct fc_load_result {
    double offered, carried; /* requests a second; the rest was turned away */
    double away_again; /* of the turns that were, the share that followed another such in their session */
    double lost;       /* in a curve, which must rise: the share of `carried` that was added to make it so */
    double kept_up;    /* the requests that ended, over those that arrived meanwhile */
    double in_flight, variance;
    double running, busy, kv_share;
    double prefilling;                /* the share of the time that goes to prompts, by an estimate */
    double breach_ratio;              /* the worst workload's */
    double lifetime, lifetime_spread; /* a request's: the median, and the squared coefficient of variation */
    float residual[FC_QUANTILES];     /* what a request in flight has left to run, in mean lifetimes */
    struct fc_service_level levels[FC_FLOW_WORKLOADS];
};

/* A run that fails carries nothing. In a saturating one, headroom leaves out the wait for a first token. */
void fc_run_load(const struct fc_load_setup *setup, const struct fc_load *load,
                 struct fc_load_result *result);

/* What an API charges for a prompt token of one of the setup's workloads, on average, when it gets this share
 * of the workload's requests. The fewer it gets, the less its cache has seen. */
double fc_measure_input_price(const struct fc_load_setup *setup, int workload, double share);

/* Requests a second that each replica completes flat out, and the run that showed it. `load` has a guess at
 * the rate, or 0. */
double fc_find_saturation(const struct fc_load_setup *setup, struct fc_load load,
                          struct fc_load_result *result);

/* The share of requests whose value in `descending` is below `threshold`, for values such as headroom that
 * fall towards the tail. */
double fc_share_below(const float descending[FC_QUANTILES], double threshold);

/* The value that `share` of the requests exceed. */
double fc_value_at_share(const float quantiles[FC_QUANTILES], double share);

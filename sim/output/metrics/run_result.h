/* What one run found. */
#pragma once

#include "models/billing/cover.h"
#include "sim/output/bill/bill.h"
#include "sim/output/metrics/variables.h"
#include "sim/scenario.h"

enum fc_outcome { FC_COMPLETED, FC_REJECTED, FC_TIMED_OUT, FC_LOST, FC_OUTCOMES };

/* The main reason for a breach. */
enum fc_cause {
    FC_NO_BREACH,
    FC_CAUSE_COLD_START,
    FC_CAUSE_QUEUEING,
    FC_CAUSE_SLOW_BATCH,
    FC_CAUSE_SPOT_LOSS,
    FC_CAUSE_REJECTION,
    FC_CAUSE_CRASH,
    FC_CAUSES
};

/* Why a request's last attempt was refused. */
enum fc_rejection {
    FC_NOT_REJECTED,
    FC_TOO_LONG, /* for max_model_len */
    FC_KV_POOL_TOO_SMALL,
    FC_QUEUE_FULL,
    FC_RATE_LIMIT, /* an API's tokens_per_minute */
    FC_CONCURRENCY_LIMIT,
    FC_REJECTIONS
};

struct fc_request_record {
    int64_t serial;                       /* from 0, in order of arrival */
    fc_time arrival, first_token, finish; /* first_token is FC_NEVER unless it completed */
    int64_t session; /* from 0 in each workload; -1 for a request that stands alone, as is `turn` */
    int32_t turn, input, output;
    int workload, deployment;
    int replica; /* its index in the deployment; -1 when it ended at none */
    int retries, preemptions;
    int32_t hits[FC_KV_PLACES]; /* prompt tokens that its last attempt did not have to compute */
    enum fc_outcome outcome;
    enum fc_cause cause;
    enum fc_rejection rejection;
    fc_time wait; /* of one that completed, until it was first scheduled */
};

enum fc_lease_end { FC_END_OF_RUN, FC_SCALED_DOWN, FC_INTERRUPTED, FC_CRASHED, FC_LAUNCH_FAILED };

struct fc_lease_record {
    int pool; /* counted through the strategy's deployments */
    enum fc_lease_end reason;
    fc_time billing_start, end, billed;
    fc_time time_to_ready, time_to_first_response, idle_tail; /* FC_NEVER when there is none */
    double cost;
    int64_t zone;
};

/* The figures of the whole strategy, or of one workload, deployment or pool. */
struct fc_figures {
    double summary[FC_VARIABLES];
    double *series[FC_VARIABLES]; /* by bin; NULL for a variable that has none here */
};

struct fc_run_result {
    struct fc_figures *figures[FC_SCOPES];
    int counts[FC_SCOPES];
    struct fc_bill bill;
    struct fc_node_log node_log; /* with commitments, or when it was asked for */
    struct fc_notes notes;
    struct fc_arena arena;
};

/* Its figures are all NaN. */
struct fc_run_result *fc_run_result_create(const struct fc_scenario *scenario,
                                           const struct fc_strategy *strategy);
void fc_run_result_free(struct fc_run_result *result);

/* Stores a value in one bin, if the variable has a series, or in the summary. */
enum { FC_SUMMARY = -1 };

static inline void fc_figures_set(struct fc_figures *figures, int bin, int variable, double value)
{
    if (bin == FC_SUMMARY)
        figures->summary[variable] = value;
    else if (figures->series[variable])
        figures->series[variable][bin] = value;
}

/* NaN when there is nothing to divide by. */
double fc_ratio(double amount, double whole);

static inline struct fc_billing_period fc_period_of(const struct fc_scenario *scenario)
{
    return (struct fc_billing_period){scenario->start, scenario->duration, scenario->interval,
                                      scenario->burn_in};
}

/* Whether the summaries take the bin in. */
static inline bool fc_bin_counts(const struct fc_scenario *scenario, int bin)
{
    return bin * scenario->interval >= scenario->burn_in;
}

/* One run, boiled down to what a plan needs. It is one block with no pointers, so it can be saved as it is.
 */
#pragma once

#include <math.h>
#include <string.h>

#include "sim/engine/run.h"
#include "sim/output/comparison/statistics.h"

/* What a request that breached ran into first. */
enum fc_limit { FC_LIMIT_COMPLETION, FC_LIMIT_TTFT, FC_LIMIT_E2E, FC_LIMIT_TPOT, FC_LIMITS };

struct fc_workload_tally {
    double requests, breaches;
    double completed, input, output; /* the tokens are those of completed requests */
    double by_limit[FC_LIMITS], by_cause[FC_CAUSES];
};

struct fc_deployment_tally {
    double replicas, batch_size; /* means */
};

/* What commitments amount to, in money for a month. */
struct fc_terms {
    double saving, fee; /* the saving is net of the fee */
    double unbound;     /* of the saving, what sustained use would bring with no commitment */
    double block_rent;  /* what the nodes used in capacity blocks would cost on demand; not in the saving */
    double paid;        /* of the fee, on average: a term may cover only part of the run */
    double obligation;  /* over their whole terms */
    fc_time longest;
};

struct fc_trial {
    size_t size;
    double survived; /* the share of the run that it had played when it was given up; 0 when it was not */
    double cost;     /* for a month, with penalties and the commitments that were chosen */
    double
        excess; /* of that, what a larger fleet could spare: penalties, and deployments that take overflow */
    double summary[FC_VARIABLES];
    struct fc_terms terms;
    int spent_by; /* the workload for which it was given up */
    int variant;  /* which of the candidate's had the best commitments */
    int workload_count, deployment_count;
    struct fc_workload_tally workloads[]; /* then the deployments', then two texts */
};

static inline struct fc_deployment_tally *fc_trial_deployments(const struct fc_trial *trial)
{
    return (struct fc_deployment_tally *)(trial->workloads + trial->workload_count);
}

/* As YAML; "" unless the plan chose them. */
static inline char *fc_trial_commitments(const struct fc_trial *trial)
{
    return (char *)(fc_trial_deployments(trial) + trial->deployment_count);
}

/* The run's warnings, as lines. */
static inline char *fc_trial_notes(const struct fc_trial *trial)
{
    return strchr(fc_trial_commitments(trial), 0) + 1;
}

static inline bool fc_is_job(const struct fc_workload *workload)
{
    return workload->kind != FC_INTERACTIVE;
}

/* Whether it is paid by use, and another deployment could serve its requests. */
bool fc_takes_overflow(const struct fc_scenario *scenario, const struct fc_deployment *deployment);

/* FC_LIMITS when it met them all. */
enum fc_limit fc_missed_limit(const struct fc_sla *sla, const struct fc_request_record *record);

static inline double fc_strain(double requests, double breaches, const struct fc_sla *sla)
{
    return breaches > 0 ? fc_strain_of(breaches / requests, sla->target) : 0;
}

/* Turns money for the run into money for a month. */
static inline double fc_per_month(const struct fc_scenario *scenario)
{
    return (double)FC_MONTH / (double)(scenario->duration - scenario->burn_in);
}

/* Counts breaches as requests end, and stops the run once a workload has spent its budget. */
struct fc_breach_watch {
    const struct fc_scenario *scenario;
    struct fc_watched_workload {
        double left, by_limit[FC_LIMITS];
    } * workloads; /* free it */
    fc_time spent_at;
    int spent_by;
    bool spent;
    atomic_bool *stop;
};

/* The budget is `strain` times the breaches that each target allows. */
struct fc_breach_watch fc_watch_breaches(const struct fc_scenario *scenario, double strain,
                                         atomic_bool *stop);
void fc_count_breach(struct fc_breach_watch *watch, const struct fc_request_record *record);

/* Release it with free(). `result` is NULL for a run that was given up. */
struct fc_trial *fc_make_trial(const struct fc_breach_watch *watch, const struct fc_run_result *result,
                               const char *commitments, const char *notes);

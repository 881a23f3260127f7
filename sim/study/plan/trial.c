#include "sim/study/plan/trial.h"

#include <string.h>

/* Few breaches tell little, whatever the target. */
enum { SPARE_BREACHES = 5 };

enum fc_limit fc_missed_limit(const struct fc_sla *sla, const struct fc_request_record *record)
{
    if (record->outcome != FC_COMPLETED)
        return FC_LIMIT_COMPLETION;
    if (record->first_token - record->arrival > sla->ttft)
        return FC_LIMIT_TTFT;
    if (record->finish - record->arrival > sla->e2e)
        return FC_LIMIT_E2E;
    return fc_meets_tpot(sla, record->finish - record->first_token, record->output) ? FC_LIMITS
                                                                                    : FC_LIMIT_TPOT;
}

bool fc_takes_overflow(const struct fc_scenario *scenario, const struct fc_deployment *deployment)
{
    const struct fc_strategy *strategy = scenario->strategies;
    if (deployment->job || (!deployment->api && deployment->scaling.is_constant))
        return false;
    for (const struct fc_deployment *other = strategy->deployments;
         other < strategy->deployments + strategy->deployment_count; other++)
        for (int i = 0; other != deployment && !other->api && i < scenario->workload_count; i++)
            if (other->serves[i] && deployment->serves[i])
                return true;
    return false;
}

struct fc_breach_watch fc_watch_breaches(const struct fc_scenario *scenario, double strain, atomic_bool *stop)
{
    struct fc_breach_watch watch = {
        scenario, fc_alloc((size_t)scenario->workload_count, sizeof *watch.workloads), .stop = stop};
    for (int i = 0; i < scenario->workload_count; i++) {
        const struct fc_workload *workload = &scenario->workloads[i];
        double expected = isinf(strain) || fc_is_job(workload)
                              ? NAN
                              : fc_traffic_expected(&workload->traffic, scenario->duration);
        watch.workloads[i].left =
            isnan(expected) ? INFINITY : strain * (1 - workload->sla.target) * expected + SPARE_BREACHES;
    }
    return watch;
}

void fc_count_breach(struct fc_breach_watch *watch, const struct fc_request_record *record)
{
    if (record->cause == FC_NO_BREACH || record->arrival < watch->scenario->burn_in || watch->spent)
        return;
    struct fc_watched_workload *workload = &watch->workloads[record->workload];
    enum fc_limit limit = fc_missed_limit(&watch->scenario->workloads[record->workload].sla, record);
    workload->by_limit[limit % FC_LIMITS]++;
    if (--workload->left >= 0)
        return;
    watch->spent = true;
    watch->spent_at = record->arrival;
    watch->spent_by = record->workload;
    *watch->stop = true;
}

struct fc_trial *fc_make_trial(const struct fc_breach_watch *watch, const struct fc_run_result *result,
                               const char *commitments, const char *notes)
{
    const struct fc_scenario *scenario = watch->scenario;
    int workloads = scenario->workload_count, deployments = scenario->strategies->deployment_count;
    size_t size = sizeof(struct fc_trial) + (size_t)workloads * sizeof(struct fc_workload_tally) +
                  (size_t)deployments * sizeof(struct fc_deployment_tally) + strlen(commitments) +
                  strlen(notes) + 2;
    struct fc_trial *trial = fc_alloc(1, size);
    trial->size = size;
    trial->workload_count = workloads;
    trial->deployment_count = deployments;
    memcpy(fc_trial_commitments(trial), commitments, strlen(commitments) + 1);
    memcpy(fc_trial_notes(trial), notes, strlen(notes) + 1);
    if (!result) {
        trial->survived = (double)(watch->spent_at + 1) / (double)scenario->duration;
        trial->spent_by = watch->spent_by;
        return trial;
    }
    memcpy(trial->summary, result->figures[FC_WHOLE]->summary, sizeof trial->summary);
    trial->cost = trial->summary[FC_VAR_TOTAL_COST] * fc_per_month(scenario);
    trial->excess = trial->summary[FC_VAR_PENALTY] * fc_per_month(scenario);
    for (int i = 0; i < workloads; i++) {
        const double *summary = result->figures[FC_BY_WORKLOAD][i].summary;
        struct fc_workload_tally *tally = &trial->workloads[i];
        tally->requests = summary[FC_VAR_REQUESTS];
        tally->breaches = summary[FC_VAR_BREACHES];
        tally->completed = summary[FC_VAR_COMPLETED];
        tally->input = summary[FC_VAR_INPUT_TOKENS];
        tally->output = summary[FC_VAR_OUTPUT_TOKENS];
        memcpy(tally->by_limit, watch->workloads[i].by_limit, sizeof tally->by_limit);
        for (int cause = FC_NO_BREACH + 1; cause < FC_CAUSES; cause++)
            tally->by_cause[cause] = summary[FC_VAR_BREACHES + cause];
    }
    for (int i = 0; i < deployments; i++) {
        const double *summary = result->figures[FC_BY_DEPLOYMENT][i].summary;
        fc_trial_deployments(trial)[i] =
            (struct fc_deployment_tally){summary[FC_VAR_REPLICAS_READY], summary[FC_VAR_BATCH_SIZE]};
        if (fc_takes_overflow(scenario, &scenario->strategies->deployments[i]))
            trial->excess += summary[FC_VAR_COST] * fc_per_month(scenario);
    }
    return trial;
}

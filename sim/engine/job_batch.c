/* A batch's work flows: the ready workers share it, and one that is lost takes none with it. */
#include "sim/engine/job_state.h"

#include "sim/output/bill/bill_draft.h"

/* A serving replica lends its time in whole spells of this length, in which it has had no request. */
#define LOAN FC_MINUTE

/* The lender goes on paying for an idle replica, and the job for the power that its steps add. */
static void count_loan(struct fc_pool_usage *usage, const struct fc_pool *lender)
{
    double kwh = fc_step_energy(lender, (double)LOAN);
    usage->amounts[FC_JOB_BORROWED_GPU_NS] += (fc_wide)LOAN * lender->replica_parts / lender->gpu_parts;
    usage->borrowed_kwh += kwh;
    if (lender->ownership.electricity > 0)
        usage->borrowed_electricity += lender->ownership.electricity * kwh;
}

static void borrow_idle_replicas(struct fc_run *run, struct fc_live_job *job)
{
    const double *speeds = job->plan->borrowed_speeds;
    for (int d = 0; d < run->strategy->deployment_count; d++) {
        const struct fc_slots *replicas = &run->deployments[d].replicas;
        bool lends = speeds[run->deployments[d].pools->index] > 0;
        for (int i = 0; lends && i < replicas->end && job->left > 0; i++) {
            const struct fc_replica *replica = replicas->items[i];
            if (!replica || replica->state != FC_SERVING || replica->outstanding ||
                replica->idle_since > run->now - LOAN)
                continue;
            job->left -= speeds[replica->pool->index] * (double)LOAN;
            count_loan(job->deployment->pools->usage, replica->pool->spec);
        }
    }
    if (job->left <= 0)
        job->finishes_at = run->now;
}

static void advance(struct fc_run *run, struct fc_live_job *job)
{
    job->left -= job->speed * (double)(run->now - FC_MAX(job->since, job->begun));
    if (job->plan->borrowed_speeds && run->now == job->next_loan && run->now > job->begun)
        borrow_idle_replicas(run, job);
}

static fc_time resume(struct fc_run *run, struct fc_live_job *job)
{
    const struct fc_live_deployment *deployment = job->deployment;
    job->since = run->now;
    job->speed = 0;
    for (int i = 0; i < deployment->spec->pool_count; i++)
        job->speed += deployment->pools[i].counts[FC_REPLICAS_READY] * deployment->pools[i].spec->job.speed;
    job->finishes_at =
        job->speed > 0 ? run->now + fc_time_from_ns(fmax(job->left / job->speed, 1)) : FC_NEVER;
    job->next_loan = job->begun + fc_next_tick(run->now - job->begun, LOAN);
    return job->plan->borrowed_speeds ? job->next_loan : FC_NEVER;
}

static fc_time risk_time(const struct fc_run *run, const struct fc_live_job *job)
{
    double safe_speed = job->safe_workers * job->safe_speed, slack = INFINITY;
    for (int64_t i = job->ended; i < job->released && slack > 0; i++) {
        double work = job->left + (double)(i - job->ended) * fc_job_size(job->spec);
        slack = fmin(slack, (double)(fc_job_deadline(job, i) - run->now - job->reserve) - work / safe_speed);
    }
    if (slack < 1)
        return run->now;
    return job->speed < safe_speed ? run->now + fc_time_from_ns(slack / (1 - job->speed / safe_speed))
                                   : FC_NEVER;
}

const struct fc_job_kind fc_batch_job = {.advance = advance, .resume = resume, .risk_time = risk_time};

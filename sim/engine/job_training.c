/* Training has one worker, whose loss takes the work since the last checkpoint with it. */
#include "sim/engine/job_state.h"

static struct fc_training_spell plan_spell(const struct fc_live_job *job, const struct fc_pool *pool)
{
    const struct fc_checkpoints *checkpoints = &job->plan->checkpoints;
    return (struct fc_training_spell){
        .restore = job->left < fc_job_size(job->spec) ? checkpoints->restore : 0,
        .work = fc_time_from_ns(fmax(job->left / pool->job.speed, 1)),
        .interval = pool->job.checkpoint_interval,
        .write = checkpoints->write,
    };
}

static struct fc_training_progress progress_of(const struct fc_run *run, const struct fc_live_job *job)
{
    return fc_spell_progress(&job->spell, FC_MAX(run->now - job->spell_start, 0));
}

static void collect(struct fc_run *run, struct fc_live_job *job)
{
    if (!job->pool)
        return;
    fc_time checkpointing = progress_of(run, job).checkpointing;
    job->pool->usage->amounts[FC_JOB_CHECKPOINT_NS] += checkpointing - job->checkpointing;
    job->checkpointing = checkpointing;
}

static void end_spell(struct fc_run *run, struct fc_live_job *job, bool saves)
{
    struct fc_training_progress progress = progress_of(run, job);
    if (saves) {
        progress = (struct fc_training_progress){progress.saved + progress.unsaved, 0,
                                                 progress.checkpointing + job->spell.write};
        job->resumable_at = run->now + job->spell.write;
    }
    job->pool->usage->amounts[FC_JOB_LOST_NS] += progress.unsaved;
    job->pool->usage->amounts[FC_JOB_CHECKPOINT_NS] += progress.checkpointing - job->checkpointing;
    job->checkpointing = 0;
    job->left -= (double)progress.saved * job->pool->spec->job.speed;
    job->pool = NULL;
}

static struct fc_replica *worker_of(const struct fc_live_job *job)
{
    const struct fc_slots *replicas = &job->deployment->replicas;
    return job->worker < replicas->end ? replicas->items[job->worker] : NULL;
}

static void advance(struct fc_run *run, struct fc_live_job *job)
{
    const struct fc_replica *worker = worker_of(job);
    if (!job->pool || run->now >= job->finishes_at || (worker && worker->state == FC_SERVING))
        return;
    end_spell(run, job, worker && worker->state == FC_DRAINING);
    job->finishes_at = FC_NEVER;
}

static fc_time resume(struct fc_run *run, struct fc_live_job *job)
{
    const struct fc_slots *replicas = &job->deployment->replicas;
    for (int i = 0; !job->pool && i < replicas->end; i++) {
        struct fc_replica *worker = replicas->items[i];
        if (!worker || worker->state != FC_SERVING)
            continue;
        job->pool = worker->pool;
        job->worker = i;
        job->spell = plan_spell(job, worker->pool->spec);
        job->spell_start = FC_MAX(run->now, job->resumable_at);
        job->finishes_at = job->spell_start + fc_spell_length(&job->spell);
        /* A replica with work outstanding drains until its notice runs out, which leaves time to write. */
        worker->outstanding = fc_saves_at_notice(&job->plan->checkpoints, worker->pool->spec->spot.notice);
    }
    return FC_NEVER;
}

/* While a worker is at work the slack holds, as of its last checkpoint. So it is enough to start one only
 * while there is time to lose its first checkpoint. */
static fc_time risk_time(const struct fc_run *run, const struct fc_live_job *job)
{
    const struct fc_deployment *spec = job->deployment->spec;
    fc_time longest = 0, at_stake = 0;
    (void)run;
    if (job->pool)
        return FC_NEVER;
    for (const struct fc_pool *pool = spec->pools; pool < spec->pools + spec->pool_count; pool++) {
        struct fc_training_spell spell = plan_spell(job, pool);
        longest = FC_MAX(longest, fc_spell_length(&spell));
        fc_time unsaved = fc_saves_at_notice(&job->plan->checkpoints, pool->spot.notice)
                              ? 0
                              : FC_MIN(spell.interval, spell.work);
        if (fc_is_preemptible(pool))
            at_stake = FC_MAX(at_stake, job->plan->checkpoints.restore + unsaved + spell.write);
    }
    return fc_job_deadline(job, job->ended) - job->reserve - longest - at_stake;
}

static void end(struct fc_run *run, struct fc_live_job *job)
{
    struct fc_replica *worker = job->pool ? worker_of(job) : NULL;
    if (worker && worker->state == FC_SERVING)
        worker->outstanding = 0;
    if (job->pool)
        end_spell(run, job, false);
    job->resumable_at = 0;
}

const struct fc_job_kind fc_training_job = {true, advance, resume, risk_time, end, collect};

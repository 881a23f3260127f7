/* Work with a deadline: an offline batch, which any number of workers share, or a training run, which one
 * worker does and checkpoints. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

enum fc_workload_kind { FC_INTERACTIVE, FC_BATCH, FC_TRAINING };

/* Ends with NULL. */
extern const char *const fc_workload_kinds[];

struct fc_checkpoints {
    double size, bandwidth, read_bandwidth;
    fc_time interval;       /* of work between two; 0: the best for each pool's rate of loss */
    fc_time write, restore; /* how long each takes */
    bool on_notice;
};

static inline bool fc_saves_at_notice(const struct fc_checkpoints *checkpoints, fc_time notice)
{
    return checkpoints->on_notice && checkpoints->write <= notice;
}

struct fc_job {
    fc_time at, every; /* when the first is released, and the next ones; `every` is 0 for one alone */
    fc_time deadline;  /* after its release */
    fc_time work;      /* for one worker; 0 for a batch of `requests` */
    int64_t requests;
    int gpus; /* of a worker, with `work` */
    struct fc_checkpoints checkpoints;
};

/* In nanoseconds of work, or in requests. */
static inline double fc_job_size(const struct fc_job *spec)
{
    return (double)(spec->work ? spec->work : spec->requests);
}

static inline fc_time fc_job_release(const struct fc_job *job, int64_t index)
{
    return index && !job->every ? FC_NEVER : job->at + index * job->every;
}

/* A worker's unbroken spell of training: it restores, then works and writes a checkpoint in turn. The last
 * checkpoint is the result. */
struct fc_training_spell {
    fc_time restore, work, interval, write;
};

/* What the time spent on a spell has gone to. */
struct fc_training_progress {
    fc_time saved, unsaved; /* work */
    fc_time checkpointing;  /* writing and restoring */
};

fc_time fc_spell_length(const struct fc_training_spell *spell);
struct fc_training_progress fc_spell_progress(const struct fc_training_spell *spell, fc_time elapsed);

/* The interval that wastes least, by Daly's estimate, when losses come `mean_ns` apart at random. */
fc_time fc_best_checkpoint_interval(fc_time write, double mean_ns);

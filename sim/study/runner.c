/* Plays a scenario's runs on worker threads. The caller's thread writes them in order, so the file does not
 * depend on the number of threads. */
#include "sim/fleetcast.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim/engine/run.h"
#include "sim/output/results_file.h"
#include "sim/output/staged_file.h"

/* Bounds the finished runs that wait in memory for an earlier, slower one. */
enum { JOBS_PER_THREAD = 4 };

struct job {
    struct fc_run_output output;
    _Atomic fc_time progress;
    bool finished;
    struct fc_error error;
};

struct study {
    const struct fc_scenario *scenario;
    const struct fc_study_options *options;
    const char *beside;
    struct job *jobs; /* a ring */
    int64_t total, window, started, written;
    atomic_bool stop;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

static void log_request(void *context, const struct fc_request_record *record)
{
    fc_request_log_add(&((struct job *)context)->output.requests, record);
}

static void log_lease(void *context, const struct fc_lease_record *record)
{
    fc_spool_add(&((struct job *)context)->output.leases, record);
}

static void play(struct study *study, struct job *job, int64_t index)
{
    const struct fc_scenario *scenario = study->scenario;
    const struct fc_run_options options = {
        .stepwise = study->options->stepwise,
        .on_request = study->options->log_requests ? log_request : NULL,
        .on_lease = log_lease,
        .context = job,
        .stop = &study->stop,
        .progress = &job->progress,
    };
    struct fc_run_output *output = &job->output;
    *output = (struct fc_run_output){
        .strategy_index = (int)(index / scenario->replications),
        .scenario = scenario,
        .strategy = &scenario->strategies[index / scenario->replications],
        .replication = (int)(index % scenario->replications),
        .leases = {sizeof(struct fc_lease_record), study->beside},
        .requests.spool = {sizeof(struct fc_request_record), study->beside},
    };
    output->result = fc_simulate(scenario, output->strategy, output->replication, &options, &job->error);
}

static void *work(void *context)
{
    struct study *study = context;
    pthread_mutex_lock(&study->lock);
    while (study->started < study->total && !study->stop) {
        if (study->started == study->written + study->window) {
            pthread_cond_wait(&study->changed, &study->lock);
            continue;
        }
        int64_t index = study->started++;
        struct job *job = &study->jobs[index % study->window];
        pthread_mutex_unlock(&study->lock);
        play(study, job, index);
        pthread_mutex_lock(&study->lock);
        job->finished = true;
        pthread_cond_broadcast(&study->changed);
    }
    pthread_mutex_unlock(&study->lock);
    return NULL;
}

static void clear_job(struct job *job)
{
    fc_run_result_free(job->output.result);
    fc_spool_free(&job->output.leases);
    fc_request_log_free(&job->output.requests);
    job->output.result = NULL;
    job->progress = 0;
    job->finished = false;
}

static bool report_progress(const struct study *study)
{
    double done = (double)study->written;
    for (int64_t i = 0; i < study->window; i++) {
        double share = (double)study->jobs[i].progress / (double)study->scenario->duration;
        done += FC_MIN(share, 1);
    }
    return !study->options->on_progress ||
           study->options->on_progress(study->options->context, done / (double)study->total);
}

static bool finishes_soon(struct study *study, const struct job *job)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 100 * FC_MILLISECOND;
    deadline.tv_sec += deadline.tv_nsec / FC_SECOND;
    deadline.tv_nsec %= FC_SECOND;
    pthread_mutex_lock(&study->lock);
    if (!job->finished)
        pthread_cond_timedwait(&study->changed, &study->lock, &deadline);
    bool finished = job->finished;
    pthread_mutex_unlock(&study->lock);
    return finished;
}

/* Stops early, with FC_DONE, when a write has failed: closing the file reports that. */
static enum fc_status write_runs(struct study *study, struct fc_results_file *file, struct fc_error *error)
{
    while (report_progress(study)) {
        struct job *job = &study->jobs[study->written % study->window];
        if (study->written == study->total || fc_results_failure(file))
            return FC_DONE;
        if (!finishes_soon(study, job))
            continue;
        if (!job->output.result) {
            *error = job->error;
            return FC_FAILED;
        }
        fc_results_add(file, &job->output);
        pthread_mutex_lock(&study->lock);
        clear_job(job);
        study->written++;
        pthread_cond_broadcast(&study->changed);
        pthread_mutex_unlock(&study->lock);
    }
    fc_error_set(error, FC_NOWHERE, "interrupted; no results were written");
    return FC_STOPPED;
}

static int processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static enum fc_status play_all(struct study *study, struct fc_results_file *file, struct fc_arena *arena,
                               struct fc_error *error)
{
    int64_t wanted = study->options->threads > 0 ? study->options->threads : processors(), running = 0;
    wanted = FC_MIN(wanted, study->total);
    pthread_t *threads = FC_NEW(arena, pthread_t, (size_t)wanted);
    study->window = JOBS_PER_THREAD * wanted;
    study->jobs = FC_NEW(arena, struct job, (size_t)study->window);
    while (running < wanted && pthread_create(&threads[running], NULL, work, study) == 0)
        running++;
    if (!running)
        fc_error_set(error, FC_NOWHERE, "cannot start a thread");
    enum fc_status status = running ? write_runs(study, file, error) : FC_FAILED;

    pthread_mutex_lock(&study->lock);
    study->stop = true;
    pthread_cond_broadcast(&study->changed);
    pthread_mutex_unlock(&study->lock);
    while (running)
        pthread_join(threads[--running], NULL);
    for (int64_t i = 0; i < study->window; i++)
        clear_job(&study->jobs[i]);
    return status;
}

static enum fc_status fill(const struct fc_staged_file *staged, const struct fc_scenario *scenario,
                           const struct fc_study_options *options, struct fc_arena *arena,
                           struct fc_error *error)
{
    struct study study = {
        .scenario = scenario,
        .options = options,
        .beside = staged->path,
        .total = (int64_t)scenario->strategy_count * scenario->replications,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    struct fc_results_file *file = fc_results_create(staged->temporary, scenario, options->log_requests);
    enum fc_status status = play_all(&study, file, arena, error);
    int failure = fc_results_close(file);
    if (status == FC_DONE && failure) {
        fc_error_set(error, FC_IN_FILE(staged->path), "cannot write: %s", strerror(failure));
        status = FC_FAILED;
    }
    if (status != FC_DONE) {
        fc_discard_file(staged);
        return status;
    }
    return fc_commit_file(staged, error) ? FC_DONE : FC_FAILED;
}

enum fc_status fc_run_study(const struct fc_scenario *scenario, const char *path,
                            const struct fc_study_options *options, struct fc_error *error)
{
    struct fc_arena arena = {0};
    struct fc_staged_file staged;
    if (!scenario->strategy_count) {
        fc_error_set(error, scenario->resolved->at,
                     "no strategies: list some, or let `fleetcast plan` choose");
        return FC_BAD_INPUT;
    }
    enum fc_status status = fc_stage_file(&staged, path, &scenario->inputs, &arena, error)
                                ? fill(&staged, scenario, options, &arena, error)
                                : FC_BAD_INPUT;
    fc_arena_free(&arena);
    return status;
}

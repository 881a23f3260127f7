#include "sim/study/thread_pool.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "models/base/c_locale.h"
#include "models/base/time.h"

struct pool {
    const struct fc_jobs *jobs;
    _Atomic int64_t next;
    atomic_bool halted;
    atomic_int threads;
    int ended; /* threads */
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

static void *work(void *context)
{
    struct pool *pool = context;
    int thread = pool->threads++;
    locale_t earlier = fc_enter_c_locale();
    for (int64_t index; !pool->halted && (index = pool->next++) < pool->jobs->count;)
        if (!pool->jobs->work(pool->jobs->context, index, thread))
            pool->halted = true;
    fc_leave_c_locale(earlier);
    pthread_mutex_lock(&pool->lock);
    pool->ended++;
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool end_soon(struct pool *pool, int running)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 100 * FC_MILLISECOND;
    deadline.tv_sec += deadline.tv_nsec / FC_SECOND;
    deadline.tv_nsec %= FC_SECOND;
    pthread_mutex_lock(&pool->lock);
    for (int status = 0; pool->ended < running && status != ETIMEDOUT;)
        status = pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline);
    bool ended = pool->ended >= running;
    pthread_mutex_unlock(&pool->lock);
    return ended;
}

static void poll_caller(struct pool *pool)
{
    if (pool->jobs->poll && !pool->jobs->poll(pool->jobs->context))
        pool->halted = true;
}

bool fc_run_jobs(const struct fc_jobs *jobs)
{
    struct pool pool = {jobs, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    int wanted = jobs->threads > 0 ? jobs->threads : fc_usable_processors(), running = 0;
    pthread_t *threads = fc_alloc((size_t)wanted, sizeof *threads);
    poll_caller(&pool);
    while (running < FC_MIN(wanted, jobs->count) && pthread_create(&threads[running], NULL, work, &pool) == 0)
        running++;
    /* When no thread can be started, the caller's does the work. */
    if (!running)
        work(&pool);
    while (!end_soon(&pool, running))
        poll_caller(&pool);
    while (running)
        pthread_join(threads[--running], NULL);
    free(threads);
    return !pool.halted;
}

struct spread {
    void (*job)(void *context, int index);
    void *context;
};

static bool do_job(void *context, int64_t index, int thread)
{
    const struct spread *spread = context;
    (void)thread;
    spread->job(spread->context, (int)index);
    return true;
}

void fc_spread(int threads, int count, void (*job)(void *context, int index), void *context)
{
    fc_run_jobs(&(struct fc_jobs){count, threads, do_job, .context = &(struct spread){job, context}});
}

/* A container's limit reads "150000 100000", or "max 100000" for none. */
static double processor_quota(void)
{
    char line[64] = "", *end;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    if (!file)
        return INFINITY;
    double quota = strtod(fgets(line, sizeof line, file) ? line : "", &end);
    fclose(file);
    return quota > 0 ? ceil(quota / strtod(end, NULL)) : INFINITY;
}

int fc_usable_processors(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (int)fmin(count, processor_quota());
}

double fc_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

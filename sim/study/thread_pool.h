/* Independent jobs on a pool of threads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fc_jobs {
    int64_t count;
    int threads; /* 0: one for each usable processor */
    /* Jobs start in order. `thread` counts from 0. False starts no more. */
    bool (*work)(void *context, int64_t index, int thread);
    /* Optional. Called on the caller's thread at the start and about ten times a second. False starts no
     * more. */
    bool (*poll)(void *context);
    void *context;
};

/* Returns as soon as the last job has ended: true if none of the calls returned false. */
bool fc_run_jobs(const struct fc_jobs *jobs);

/* The same, for jobs that cannot fail. */
void fc_spread(int threads, int count, void (*job)(void *context, int index), void *context);

/* Those that this process may run on, within its control group's quota. */
int fc_usable_processors(void);

/* Seconds on a clock that never goes back. */
double fc_clock_seconds(void);

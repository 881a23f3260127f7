/* Everything that is due at a known time, apart from steps and arrivals. Timers live inside their owners. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "models/base/time.h"

struct fc_run;

struct fc_timer {
    void (*fire)(struct fc_run *run, struct fc_timer *timer);
    fc_time at;
    /* At one instant, timers fire in the order they were set. Those with a `late_rank` fire after the
     * instant's arrivals instead, lowest rank first. */
    int late_rank;
    uint64_t order;
    size_t place; /* in the heap, from 1; SIZE_MAX ahead of it; 0 when it is not set */
};

/* A zeroed value is empty; free `heap` at the end. */
struct fc_timers {
    struct fc_timer *first; /* NULL when none is set */
    fc_time next;           /* its time */
    /* One that was the earliest when it was set stays out of the heap, so that an autoscaler's ticks cost the
     * same however many other timers there are. It may be NULL. */
    struct fc_timer *ahead;
    struct fc_timer **heap;
    size_t count, capacity;
    uint64_t sets;
};

/* Sets or moves the timer; FC_NEVER cancels it. */
void fc_timer_set(struct fc_timers *timers, struct fc_timer *timer, fc_time at);

static inline fc_time fc_timers_next(const struct fc_timers *timers)
{
    return timers->first ? timers->next : FC_NEVER;
}

static inline struct fc_timer *fc_timers_first(const struct fc_timers *timers)
{
    return timers->first;
}

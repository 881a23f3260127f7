#include "sim/engine/timers.h"

#include "models/base/memory.h"

static bool precedes(const struct fc_timer *a, const struct fc_timer *b)
{
    if (a->at != b->at)
        return a->at < b->at;
    return a->late_rank != b->late_rank ? a->late_rank < b->late_rank : a->order < b->order;
}

static void put(struct fc_timers *timers, struct fc_timer *timer, size_t place)
{
    timers->heap[place] = timer;
    timer->place = place;
}

/* Fills the hole at `place` with the timer, moving it up or down. */
static void sift(struct fc_timers *timers, struct fc_timer *timer, size_t place)
{
    struct fc_timer **heap = timers->heap;
    for (; place > 1 && precedes(timer, heap[place / 2]); place /= 2)
        put(timers, heap[place / 2], place);
    for (size_t child; (child = 2 * place) <= timers->count; place = child) {
        child += child < timers->count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], timer))
            break;
        put(timers, heap[child], place);
    }
    put(timers, timer, place);
}

static void push(struct fc_timers *timers, struct fc_timer *timer)
{
    size_t place = ++timers->count;
    if (place >= timers->capacity)
        timers->heap = fc_reserve(timers->heap, &timers->capacity, place + 1, sizeof *timers->heap);
    sift(timers, timer, place);
}

static void cancel(struct fc_timers *timers, struct fc_timer *timer)
{
    size_t place = timer->place;
    timer->place = 0;
    if (timer == timers->ahead)
        timers->ahead = NULL;
    else if (place && place <= --timers->count)
        sift(timers, timers->heap[timers->count + 1], place);
}

static struct fc_timer *earliest(const struct fc_timers *timers)
{
    return timers->ahead ? timers->ahead : timers->count ? timers->heap[1] : NULL;
}

void fc_timer_set(struct fc_timers *timers, struct fc_timer *timer, fc_time at)
{
    cancel(timers, timer);
    struct fc_timer *first = earliest(timers);
    timer->at = at;
    if (at != FC_NEVER) {
        timer->order = timers->sets++;
        if (first && precedes(first, timer)) {
            push(timers, timer);
        } else {
            if (timers->ahead)
                push(timers, timers->ahead);
            first = timers->ahead = timer;
            timer->place = SIZE_MAX;
        }
    }
    timers->first = first;
    timers->next = first ? first->at : FC_NEVER;
}

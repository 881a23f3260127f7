#include "models/base/steps.h"

#include <stdlib.h>

void fc_steps_add(struct fc_steps *steps, struct fc_arena *arena, fc_time from, int value)
{
    if (value == (steps->count ? steps->items[steps->count - 1].value : 0))
        return;
    if (steps->count == steps->capacity) {
        steps->capacity = 2 * steps->capacity + 8;
        struct fc_step *larger = FC_NEW(arena, struct fc_step, steps->capacity);
        for (size_t i = 0; i < steps->count; i++)
            larger[i] = steps->items[i];
        steps->items = larger;
    }
    steps->items[steps->count++] = (struct fc_step){from, value};
}

int fc_steps_at(const struct fc_steps *steps, fc_time at, fc_time *until)
{
    size_t passed = 0, high = steps->count;
    while (passed < high) {
        size_t middle = (passed + high) / 2;
        if (steps->items[middle].from <= at)
            passed = middle + 1;
        else
            high = middle;
    }
    *until = passed < steps->count ? steps->items[passed].from : FC_NEVER;
    return passed ? steps->items[passed - 1].value : 0;
}

fc_time fc_clock_local(const struct fc_clock *clock, fc_time at, fc_time *until)
{
    return clock->start + at + fc_steps_at(&clock->offsets, at, until) * FC_SECOND;
}

fc_time fc_clock_time(const struct fc_clock *clock, fc_time local, fc_time near)
{
    fc_time plain = local - clock->start, until;
    fc_time before = plain - fc_steps_at(&clock->offsets, plain - FC_DAY, &until) * FC_SECOND;
    if (until > plain + FC_DAY)
        return before;
    fc_time after = plain - fc_steps_at(&clock->offsets, plain + FC_DAY, &until) * FC_SECOND;
    if (fc_clock_local(clock, after, &until) != local)
        return before;
    return fc_clock_local(clock, before, &until) == local && llabs(before - near) <= llabs(after - near)
               ? before
               : after;
}

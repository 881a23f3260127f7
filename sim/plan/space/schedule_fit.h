/* A weekly schedule that is simple enough to keep, fitted to the usual load. */
#pragma once

#include "sim/input/plan/choice.h"
#include "sim/plan/space/spike_hours.h"
#include "sim/plan/space/usual_load.h"

/* Requests a second to provide for, in each quarter of an hour from Monday's midnight by the scenario's
 * clock. */
struct fc_week_shape {
    double rates[FC_WEEK_SLOTS];
};

struct fc_week_style {
    int levels;          /* the most stretches in a day, unless more save much */
    fc_time widening;    /* each busy time begins and ends so far beyond the usual */
    double forgone;      /* the share of the requests that may come while it is closed */
    double closes_below; /* requests a second */
    struct fc_spike_cover spikes;
};

/* False when the traffic is too flat or too short for a schedule, or forgoing requests would gain little. */
bool fc_fit_week(const struct fc_scenario *scenario, const struct fc_usual_load *load,
                 struct fc_week_style style, struct fc_week_shape *shape);

struct fc_week_fleet {
    int replicas[FC_WEEK_SLOTS];
    int least, most;
    double mean;
};

/* Counts are multiples of `step`, held between `least` and `most`. */
struct fc_fleet_limits {
    int step, least, most;
};

static inline int fc_round_fleet(struct fc_fleet_limits limits, double replicas)
{
    int whole = limits.step * (int)fmin(ceil(replicas / limits.step - 1e-9), 1e6 / limits.step);
    return FC_MAX(limits.least, FC_MIN(whole, limits.most));
}

/* The spares are added whenever it is open. */
void fc_staff_week(const struct fc_week_shape *shape, double rate_per_replica, int spares,
                   struct fc_fleet_limits limits, struct fc_week_fleet *fleet);

/* The times at which it is above its least. Each rise is ordered `lead` early. */
struct fc_schedule_choice fc_schedule_of(struct fc_arena *arena, const struct fc_week_fleet *fleet,
                                         fc_time lead);

/* What the files of sim/futures share. */
#pragma once

#include "sim/futures/futures.h"

/* The minutes of a recording that are spikes, in order. */
struct fc_recorded_spikes {
    const struct fc_recorded_spike {
        fc_time at;          /* a position in its window */
        double rate, excess; /* the second is over its base */
    } * items;
    size_t count;
};

/* spikes.c. It looks at the last stretch of the recording, of at most `longest`. */
struct fc_recorded_spikes fc_find_spikes(struct fc_arena *arena, const struct fc_traffic *traffic,
                                         fc_time longest);
/* How many have ended by then. */
size_t fc_spikes_before(const struct fc_recorded_spikes *spikes, fc_time position);
/* Their mean excess between two positions. */
double fc_rate_of_spikes(const struct fc_recorded_spikes *spikes, fc_time from, fc_time to);

/* What a recording shows. Its levels, shapes and departures are without its spikes. Its days run from its
 * quietest hour to the next, by the wall clock. */
struct fc_traffic_history {
    int days; /* 0 when it is too short to have a usual day */
    int slots;
    fc_time slot, day_begins; /* the second is since midnight */
    bool has_weekend;
    double levels[2];         /* of a weekday and of a weekend day, lately, in requests a second */
    const float *shapes[2];   /* by slot, with a mean of 1 */
    const bool *is_abrupt[2]; /* by slot: the shape jumps in it, or nearby */
    double surge;             /* its highest rate, over the usual peak lately */
    const bool *is_weekend;   /* by day */
    /* By day and slot: how far the day was from the shape of the other days, over that shape plus a floor. */
    const float *departures;
    double *day_factors;                  /* by day: its level, over that of its kind of day in its week */
    double daily_squares, weekly_squares; /* sums of squared departures, and how many were free to vary */
    int daily_count, weekly_count;

    struct fc_recorded_spikes spikes;
    const float *spike_rates; /* by day and slot, in requests a second */
    double spike_levels[2];   /* their means, lately, on the two kinds of day */
    double *since_grown;      /* by day: the last week's level over that of its own week */
    fc_time first_day;        /* as a position in the recording */
};

/* Where the usual load is near nothing, a departure is measured against this share of the day's mean instead.
 */
#define FC_SHAPE_FLOOR 0.25

/* history.c */
void fc_learn_history(struct fc_arena *arena, const struct fc_scenario *scenario,
                      const struct fc_traffic *traffic, struct fc_traffic_history *history);

/* Mean requests a second in a recording, before `scale`, between two positions in its window. */
double fc_recorded_rate(const struct fc_traffic *traffic, fc_time from, fc_time to);

/* The wall clock at a time of the run, as time since 1970. */
static inline fc_time fc_wall_clock(const struct fc_scenario *scenario, fc_time at, fc_time *until)
{
    fc_time local = fc_clock_local(&scenario->calendar, scenario->start + at, until);
    *until = *until == FC_NEVER ? FC_NEVER : *until - scenario->start;
    return local;
}

/* Of the day that begins at this wall-clock time. */
static inline bool fc_is_weekend(fc_time day_begins)
{
    return fc_since_monday(day_begins + FC_DAY / 2) >= 5 * FC_DAY;
}

struct fc_workload_futures {
    struct fc_traffic_history history;
    struct fc_traffic_spread spread; /* what is drawn, beside the history's own departures */
    bool resamples;                  /* those are drawn too */
};

struct fc_futures {
    const struct fc_scenario *scenario;
    struct fc_workload_futures *workloads;
};

/* draws.c. A standard normal number for one named part of a future. */
double fc_future_normal(struct fc_seed seed, const char *part, const char *owner);

/* A factor with a mean of 1, whose logarithm has this standard deviation. */
static inline double fc_factor_of(double normal, double spread)
{
    return exp(spread * normal - spread * spread / 2);
}

/* traffic_future.c */
void fc_draw_traffic(struct fc_arena *arena, const struct fc_futures *futures, int workload,
                     const struct fc_future *future, struct fc_traffic *traffic, double draws[FC_DRAWS]);

/* fleet_future.c */
void fc_draw_fleet(struct fc_arena *arena, const struct fc_scenario *scenario, const struct fc_future *future,
                   struct fc_strategy *strategy, double draws[FC_DRAWS]);

/* paths.c. The factors by which a run's path departs from the stated growth, on each day from the time
 * `first`. */
double *fc_draw_daily_growth(struct fc_arena *arena, const struct fc_scenario *scenario, int workload,
                             struct fc_seed seed, fc_time first, size_t days);

/* paths.c. The strategy must have pools of its own. */
void fc_draw_prices(struct fc_arena *arena, const struct fc_scenario *scenario, struct fc_seed seed,
                    struct fc_strategy *strategy);

/* Sampled futures. A future is one draw of everything that a scenario's `uncertainty` leaves open, and is
 * applied to a scenario without reading it again. Every strategy meets the same draws, so their differences
 * stay paired. */
#pragma once

#include "sim/scenario.h"

/* What a scenario's futures are drawn from: its `uncertainty`, and what its recordings show. */
struct fc_futures;

/* `more_history` is 0, or takes each recording to have gone on for so much longer in the same way. It refers
 * to the scenario, and lives in the arena. */
const struct fc_futures *fc_learn_futures(struct fc_arena *arena, const struct fc_scenario *scenario,
                                          fc_time more_history);

/* The whole days from which its traffic was learnt. */
int fc_days_of_history(const struct fc_futures *futures, int workload);

/* The highest rate in a workload's history over its usual peak; 0 when it has no history. */
double fc_recorded_surge(const struct fc_futures *futures, int workload);

/* Quarters of an hour, from Monday's midnight by the wall clock. */
enum { FC_DAY_SLOTS = 96, FC_WEEK_SLOTS = 7 * FC_DAY_SLOTS };

/* Of a recording's last weeks. Rates are in requests a second. */
struct fc_spike_times {
    double weekly[FC_WEEK_SLOTS]; /* the rate of a spike that comes then in most weeks; else 0 */
    /* Of all the other spikes. */
    double requests[FC_WEEK_SLOTS];
    double highest;
    int count;
};

/* spike_times.c */
void fc_add_spike_times(const struct fc_futures *futures, int workload, struct fc_spike_times *times);

/* The parts of a future, as bits. */
enum fc_doubt {
    FC_DOUBT_LEVEL = 1,   /* of each week's traffic */
    FC_DOUBT_SHAPE = 2,   /* its days, peaks, surges and dips */
    FC_DOUBT_LENGTHS = 4, /* of prompts and answers */
    FC_DOUBT_SPEED = 8,   /* step times and KV room */
    FC_DOUBT_SUPPLY = 16, /* cold starts, refused launches, crashes and the spot market */
    FC_ALL_DOUBTS = 31
};

/* Requests a second at that time of an ordinary run, for a trace that has spikes; else NaN. To thin such a
 * trace down to an ordinary day would leave peaks at the spikes' edges. */
double fc_usual_rate(const struct fc_futures *futures, int workload, fc_time at);

/* A change that is made on purpose, on top of what is drawn. Zeroed members change nothing. */
struct fc_stress {
    double traffic, lengths, hostility; /* factors */
    fc_time ahead;                      /* along each workload's growth */
    double step_factor;
    const char *accelerator; /* whose step times change */
    /* Of pools with a profile, in place of their own. Theirs depends on a replica's load at the stated
     * traffic, which says nothing of a fleet that is sized for other traffic. */
    double profile_error;
};

/* The share by which step times err at most in nine futures out of ten; `error` itself where they do not
 * vary. */
double fc_step_time_band_in(const struct fc_uncertainty *uncertainty, double error);

struct fc_future {
    struct fc_seed seed; /* of its draws, and of the run's own chance */
    unsigned known;      /* the doubts that are not drawn */
    bool shares_speed;   /* all accelerators err alike, which makes a small sample fair between them */
    struct fc_stress stress;
};

/* The main draws, to tell what the futures in which a strategy fails have in common. Each is a factor. */
enum fc_draw {
    FC_DRAW_LEVEL,
    FC_DRAW_BUSIEST_DAY,
    FC_DRAW_SURGES,
    FC_DRAW_PROMPTS,
    FC_DRAW_ANSWERS,
    FC_DRAW_STEP_TIME,
    FC_DRAW_COLD_START,
    FC_DRAWS
};

/* The scenario with its workloads as they are in one future. */
struct fc_scenario fc_demand_in(struct fc_arena *arena, const struct fc_futures *futures,
                                const struct fc_future *future);

/* A scenario and its one strategy, in one future. It shares all that the future leaves alone with the
 * originals. */
struct fc_world {
    struct fc_scenario scenario;
    struct fc_strategy strategy;
    double draws[FC_DRAWS];
};

/* `strategy` may be from any scenario with the same workloads, start and duration. Play the world with the
 * future's replication. */
struct fc_world *fc_world_in(struct fc_arena *arena, const struct fc_futures *futures,
                             const struct fc_strategy *strategy, const struct fc_future *future);

/* A stretch of a run, and how many replicas each deployment has as it opens. */
struct fc_excerpt {
    fc_time from, to;
    const int *replicas;
};

/* Silences the traffic outside the excerpts, which are in time order, and holds each fleet up before one
 * opens. Within them it keeps one request in `slice`. */
void fc_keep_excerpts(struct fc_arena *arena, struct fc_world *world, const struct fc_excerpt *excerpts,
                      size_t count, int slice);

/* Gives the strategy a fleet of its own, whose step times and cold starts take so many times as long. */
void fc_scale_fleet(struct fc_arena *arena, struct fc_strategy *strategy, double step_time,
                    double cold_start);

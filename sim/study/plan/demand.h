/* The shape of a scenario's traffic, from one walk over its arrivals. It steers the search; no result comes
 * from it. */
#pragma once

#include "sim/scenario.h"

#define FC_SLOT (5 * FC_MINUTE)

struct fc_sampled_request {
    int32_t input, output;
    int32_t seen; /* of its input, what a cache with room to spare would have */
    int workload;
};

struct fc_demand {
    size_t slots;
    double *counts; /* requests, by slot */
    double *load; /* requests a second, each weighted by its workload's lengths, or if recorded by its own */
    double *variance; /* of the load, were arrivals Poisson */
    unsigned unlike;  /* a bit for each window that some workload goes on to depart from */
    double requests, peak;
    double clients;  /* of closed loops, at their most */
    double patience; /* the longest that a workload's requests may wait, in seconds */
    bool replayed;   /* some of it is the same under every seed */
    bool shares_prefixes;

    struct fc_sampled_request *sample;
    size_t sample_size;

    const char *timezone; /* the first that a workload names; NULL for UTC */
};

void fc_profile_demand(struct fc_arena *arena, const struct fc_scenario *scenario, struct fc_demand *demand);

/* The load that is passed only in slots that together hold `share` of the requests. */
double fc_demand_near_peak(const struct fc_demand *demand, double share);

/* The least rate of service that keeps up with loads of up to `peak`, if all were as patient as any is. */
double fc_demand_with_waiting(const struct fc_demand *demand, double peak);

/* The share of slots with no request. */
double fc_demand_idle_share(const struct fc_demand *demand);

/* Sums over some slots. */
struct fc_stretch {
    double load, variance, slots;
};

static inline void fc_add_stretch(struct fc_stretch *sum, struct fc_stretch more)
{
    *sum = (struct fc_stretch){sum->load + more.load, sum->variance + more.variance, sum->slots + more.slots};
}

/* Whether the two could come from one rate. */
bool fc_rates_alike(struct fc_stretch a, struct fc_stretch b);

/* Marks in `unlike` the windows after which one workload's whole slots do not repeat. */
void fc_note_departures(struct fc_demand *demand, const struct fc_stretch *slots, size_t count);

/* A beginning of the run that is much cheaper to play, and holds its peak. */
struct fc_short_run {
    fc_time duration;  /* 0 when there is none */
    bool repeats;      /* the rest of the run is more of the same */
    double load_ratio; /* the whole run's mean load over the window's */
};

struct fc_short_run fc_choose_window(const struct fc_demand *demand);

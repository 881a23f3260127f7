/* A service's traffic in an ordinary run, with nothing drawn. It tells a search where to begin, and schedules
 * are fitted to it. */
#pragma once

#include "sim/flow/flow.h"
#include "sim/futures/futures.h"

#define FC_IDLE_RATE (1.0 / 300) /* below which the next request is minutes away */
#define FC_QUICKEST_START 15.0   /* seconds */

struct fc_usual_load {
    fc_time slot;
    size_t slots;
    double *rates;                 /* requests a second, where one of twice the mean length counts as two */
    double mean, peak;             /* of those */
    struct fc_spike_times spikes;  /* before `scaled_by` */
    double input, output;          /* tokens in the mean request */
    double burst_factor;           /* by which random bursts, which are left out, can raise them */
    double surge_factor;           /* by which the recording has been above `peak` */
    double idle_share;             /* of the time, in which a replica could stop */
    double scaled_by;              /* from the service's own; 0 where it is not */
    double requests;               /* in a run; a guess for a closed loop */
    double clients;                /* of closed loops */
    double patience;               /* seconds that any request may wait */
    int32_t longest_request;       /* tokens; a guess */
    bool is_recorded, is_replayed; /* any of it is a curve or a trace; a trace */
    bool shares_prefixes;
    bool prompts_return; /* many different ones, each after a while, so that a cache's size matters */
};

struct fc_usual_load fc_usual_load_of(struct fc_arena *arena, struct fc_flow_library *library,
                                      const struct fc_scenario *scenario, const struct fc_futures *futures);

bool fc_is_often_idle(const struct fc_usual_load *load);
/* Over the service's own load. */
double fc_load_scale(const struct fc_usual_load *load);
/* Whether recorded spikes, and not the usual peak, set a fleet's size. */
bool fc_is_spiky(const struct fc_usual_load *load);
/* They would swamp a fleet that is sized for a quiet hour, even if the usual peak is higher. */
bool fc_has_stray_spikes(const struct fc_usual_load *load);

/* The mean over each `width` of the run; returns how many there are. Release them with free(). */
size_t fc_smooth_load(const struct fc_usual_load *load, fc_time width, double **rates);

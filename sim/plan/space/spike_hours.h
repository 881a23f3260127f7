/* The hours of the day in which a schedule stands ready for spikes whose own times it cannot know. */
#pragma once

#include "sim/futures/futures.h"

struct fc_spike_cover {
    double share;      /* of the spikes' requests that came in those hours; 0 for no such hours */
    double quiet_days; /* a factor on the height, on weekends or weekdays, whichever had less of them */
};

#define FC_ALL_SPIKES ((struct fc_spike_cover){1, 1})

/* Fills in the requests a second to provide for, by slot of the week. False when no spike was recorded. */
bool fc_cover_spikes(const struct fc_spike_times *spikes, struct fc_spike_cover cover, double *rates);

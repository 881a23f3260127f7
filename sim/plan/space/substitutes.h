/* Other designs on the same replicas, for when a finalist's own no longer suits its traffic, target or step
 * times. */
#pragma once

#include "sim/plan/space/moves.h"

enum {
    FC_FAR_TIGHTER_LIMITS = 2,
    FC_MOST_SUBSTITUTES =
        17 + FC_TIGHTER_LIMITS + FC_FAR_TIGHTER_LIMITS + FC_FLOORS_FOR_SPIKES + FC_TOP_HEADROOMS
};

/* Factors on the fleet that is expected, and on the breaches that are allowed. */
struct fc_new_demands {
    double work, allowance;
};

/* `rung` is where the planned ladder now holds, or -1. Returns how many designs it filled in. */
int fc_list_substitutes(struct fc_pick planned, int rung, struct fc_new_demands demands,
                        struct fc_design *designs);

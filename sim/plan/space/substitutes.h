/* Other designs on the same replicas, for when a finalist's own no longer suits its traffic, target or step
 * times. */
#pragma once

#include "sim/plan/space/moves.h"

enum { FC_MOST_SUBSTITUTES = 2 + FC_TIGHTER_LIMITS + FC_FLOORS_FOR_SPIKES };

/* `rung` is where the planned ladder now holds, or -1, and `work` the factor on the fleet that is expected.
 * Returns how many designs it filled in. */
int fc_list_substitutes(struct fc_pick planned, int rung, double work, struct fc_design *designs);

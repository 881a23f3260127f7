/* What a plan takes from a scenario's `observed`: the strategy that runs today, to measure the winner
 * against, and the simulation's error on it, as the least that a future doubts. */
#pragma once

#include "sim/input/draft.h"
#include "sim/study/verification/verification.h"

/* Zeroed for a scenario with no `observed`. It must not move. */
struct fc_today {
    struct fc_scenario *running; /* with today's strategy alone */
    struct fc_verification verification;
    struct fc_scenario *planned;
    struct fc_scenario_source source; /* the planned scenario's */
    double discount; /* a month, by its commitments; known once it has been played in the futures */
};

/* The scenario to plan for, which may be `loaded` itself; NULL after an error. Where today's is the only
 * strategy it has none, so that the plan builds candidates from the catalog. Close it whatever the result. */
const struct fc_scenario *fc_open_today(struct fc_today *today, const struct fc_scenario *loaded,
                                        struct fc_arena *arena, struct fc_error *error);
void fc_close_today(struct fc_today *today);

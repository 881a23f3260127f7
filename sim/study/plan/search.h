/* Best-first search over a planner's ladders. Each round follows from the standings alone and has a size that
 * does not depend on the threads, so the same runs are made on any machine. */
#pragma once

#include "sim/study/plan/climb.h"
#include "sim/study/plan/planner.h"

struct fc_quest {
    double allowance; /* the strain that passes: 1 for the SLA as stated */
    /* Optional. */
    bool (*admits)(const struct fc_ladder *ladder, const void *context);
    const void *context;
};

/* The cheapest candidate that passes, or NULL. If the lab closes first, the cheapest so far. */
struct fc_candidate *fc_search(struct fc_planner *planner, struct fc_quest quest);

/* The same for the SLA as stated, for the first time: on a window of the run where that is enough, else on
 * the window and then on the whole. Sets the planner's plain condition. */
struct fc_candidate *fc_first_search(struct fc_planner *planner);

/* Puts beside `picks[0]` the cheapest that differ from it in the ways that spread risk: no spot, another
 * accelerator, another policy. Returns how many there then are. */
int fc_pick_rivals(struct fc_planner *planner, struct fc_candidate **picks, int most);

static inline double fc_plain_cost(const struct fc_planner *planner, const struct fc_candidate *candidate)
{
    return fc_standing_of(candidate, planner->plain)->cost;
}

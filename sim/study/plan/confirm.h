/* Judges candidates on seeds that the search never saw. */
#pragma once

#include "sim/study/plan/planner.h"

struct fc_jury {
    struct fc_planner *planner;
    const struct fc_condition *fresh;
    int looks; /* candidates judged so far that could have become the winner */
};

/* Sets the candidate's judgement, after its first runs or, in a close call, after many more. Each candidate
 * uses up part of the risk. False when the lab closed first. */
bool fc_judge_contender(struct fc_jury *jury, struct fc_candidate *candidate);

/* One look at each, side by side, at the risk of a first look. It cannot make a winner. */
bool fc_judge_others(const struct fc_jury *jury, struct fc_candidate *const *candidates, int count);

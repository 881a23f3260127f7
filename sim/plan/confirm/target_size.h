/* Confirms a size for another target than the SLA's, where a share of futures must hold. */
#pragma once

#include "sim/plan/confirm/finalist.h"

struct fc_target_size {
    struct fc_pick pick;               /* comes as the search's guess, and is raised until it holds */
    enum fc_judgement judgement;       /* not judged where it seems to hold, but may well need to be larger */
    struct fc_estimate guessed, fresh; /* in the same futures; they have no runs where it was not tried */
};

/* The target allows `allowance` times the SLA's breaches. False when it had to stop. */
bool fc_confirm_target_size(struct fc_planner *planner, double allowance, struct fc_target_size *size);

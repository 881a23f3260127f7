/* Ladders of strategies that have a part for each model. Parts share no replica, so each is sized alone, and
 * a rung that fails is followed by one that enlarges only the part at fault. */
#pragma once

#include "sim/study/plan/climb.h"
#include "sim/study/plan/planner.h"

/* It has no rungs yet. */
struct fc_ladder fc_joint_ladder(struct fc_planner *planner);

/* `parts` ends with NULL, and is kept. */
void fc_add_joint_rung(struct fc_ladder *ladder, struct fc_candidate **parts);

/* The climb that sizes a candidate for `work` times its load: along its own ladder, unless it has parts.
 * Those are then sized first, which takes runs, and the climb is up a new ladder. */
struct fc_climb fc_resizing(struct fc_planner *planner, struct fc_candidate *candidate,
                            const struct fc_condition *condition, double work, double allowance);

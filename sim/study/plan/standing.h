/* Adds what a run showed to a candidate's standing. */
#pragma once

#include "sim/study/plan/candidate.h"

/* It is made if the candidate has none there. */
struct fc_standing *fc_open_standing(struct fc_arena *arena, struct fc_candidate *candidate,
                                     const struct fc_condition *condition);

/* The trial must outlive the standing. `strain` is that at which it would have been given up. */
void fc_add_trial(struct fc_arena *arena, struct fc_standing *standing, const struct fc_scenario *scenario,
                  const struct fc_trial *trial, double strain);

/* A fleet that overflows to an API can be made safer in two ways: with more replicas, or with a tighter
 * limit. A ladder knows only the first. */
#pragma once

#include "sim/plan/search/stages.h"

/* The design of `failed` with a tighter limit, or with one if it has none, where that holds at this stage for
 * clearly less than `best`. Otherwise `best`, which may have no ladder. */
struct fc_pick fc_tighten_overflow(struct fc_planner *planner, struct fc_pick failed, struct fc_pick best,
                                   enum fc_stage stage);

/* A move changes one choice of a design, such as its floor, to each of a few values. */
#pragma once

#include "sim/plan/space/design.h"

enum { FC_MOST_ALTERNATIVES = 14, FC_TIGHTER_LIMITS = 2, FC_FLOORS_FOR_SPIKES = 2, FC_TOP_HEADROOMS = 3 };

/* The cost of a changed design, over that of the one that it would replace. */
#define FC_WORTH_A_CHANGE 0.99

/* Fills in designs that begin as copies of the one to change, and returns how many. */
typedef int fc_move(const struct fc_service *service, struct fc_design *designs);

fc_move fc_move_router, fc_move_tiers, fc_move_overflow, fc_move_looser_overflow, fc_move_tighter_overflow,
    fc_move_compile_cache, fc_move_faster_starts, fc_move_hold, fc_move_shorter_hold, fc_move_target,
    fc_move_buffer, fc_move_floor, fc_move_floor_for_spikes, fc_move_floor_share, fc_move_quiet_days,
    fc_move_spike_hours, fc_move_top_cut, fc_move_top_headroom, fc_move_room, fc_move_widening;

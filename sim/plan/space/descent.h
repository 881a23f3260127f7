/* Improves one design by making one move at a time. */
#pragma once

#include "sim/plan/space/moves.h"
#include "sim/plan/space/screen.h"

struct fc_descent {
    struct fc_planner *planner;
    struct fc_service *service;
    struct fc_replica_list replicas;
    bool *is_tried, *is_tuned; /* by replica, as are */
    struct fc_pick *picks;     /* the cheapest designs that hold */
    int accelerators;          /* that have been tried */
    struct fc_pick best;
    double own_cost; /* the least of a design that uses no API */
};

bool fc_descent_goes_on(const struct fc_descent *descent);

/* The cheapest of the designs, each sized. One that cannot undercut `incumbent` is left as soon as that
 * shows. */
struct fc_pick fc_size_designs(struct fc_descent *descent, struct fc_pick incumbent,
                               const struct fc_design *designs, int count);

/* One change must not turn a search of seconds into one of hours. Returns how many designs are left. */
int fc_drop_unaffordable(struct fc_descent *descent, struct fc_pick incumbent, struct fc_design *designs,
                         int count);

/* `design` is the pick's, or is changed all the same where nothing holds yet. */
void fc_make_move(struct fc_descent *descent, struct fc_design *design, struct fc_pick *pick, fc_move *move);

bool fc_is_worth_improving(const struct fc_descent *descent, struct fc_pick pick);

/* Replicas that start sooner need not be kept as long. */
void fc_speed_up_starts(struct fc_descent *descent, struct fc_design *design, struct fc_pick *pick);

void fc_improve(struct fc_descent *descent, struct fc_design design, struct fc_pick pick);

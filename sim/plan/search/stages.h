/* Judges many ladders on a few futures, and the best of them on more. */
#pragma once

#include "sim/plan/search/driver.h"

enum fc_stage { FC_SCREENING, FC_SHORTLIST, FC_FINAL, FC_STAGES };

/* How many futures a ladder is judged on there. */
int fc_stage_futures(const struct fc_ladder *ladder, enum fc_stage stage);

struct fc_ladder_list {
    struct fc_ladder **items;
    size_t count;
};

/* The cheapest rung of these that holds, by the stages up to `last`. */
struct fc_pick fc_cheapest_of(struct fc_planner *planner, struct fc_ladder_list ladders, enum fc_stage last);

/* The same, with all of them judged at one stage. */
struct fc_pick fc_cheapest_at(struct fc_planner *planner, struct fc_ladder_list ladders, enum fc_stage stage);

struct fc_ladder_filter {
    bool (*admits)(const struct fc_ladder *ladder,
                   const void *context); /* NULL admits all; it has its traits */
    const void *context;
};

/* The same, of the service's ladders that are admitted and not ruled out. */
struct fc_pick fc_cheapest_in(struct fc_planner *planner, struct fc_service *service,
                              struct fc_ladder_filter filter, enum fc_stage last);

/* The same of those that were set aside, if that is far cheaper than `pick`; it is then set aside no longer.
 * Otherwise `pick`. */
struct fc_pick fc_recall_set_aside(struct fc_planner *planner, struct fc_pick pick,
                                   struct fc_ladder_filter filter, enum fc_stage last);

/* On the futures of the screening, which every ladder has in common; infinite for no pick. */
double fc_screened_cost(struct fc_pick pick);

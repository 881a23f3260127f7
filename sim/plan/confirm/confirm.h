/* From the search's picks to finalists that have been confirmed. */
#pragma once

#include "sim/plan/confirm/finalist.h"

struct fc_finalist_list {
    struct fc_finalist *
        *items; /* with room for the limits' `finalists`, one more, and one for each named instance */
    int count;
};

/* The cheapest that is confirmed as a winner; NULL when none is. */
struct fc_finalist *fc_find_winner(struct fc_planner *planner);

/* To a list that holds the winner alone: the cheapest without spot, on other accelerators and under another
 * policy, and on named instances that come near. They end in order of cost, and one that turns out cheaper
 * takes the winner's place. */
void fc_add_rivals(struct fc_planner *planner, struct fc_finalist_list *finalists);

void fc_order_rivals(struct fc_finalist_list *finalists);

/* Judges a rival as strictly as a winner. If it fails, the next safer size that passes takes its place in the
 * list. False when none does. */
bool fc_confirm_strictly(struct fc_planner *planner, struct fc_finalist_list *finalists, int index);

/* Moves it to the front. It must have been confirmed as a winner. */
void fc_promote(struct fc_finalist_list *finalists, int index);

/* nearest.c. Where nothing holds: the one that holds most often, or else breaches least. NULL when none can
 * run. */
struct fc_finalist *fc_find_nearest(struct fc_planner *planner);

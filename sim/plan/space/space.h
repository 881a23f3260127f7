/* Where a service's ladders come from. */
#pragma once

#include "sim/plan/planner.h"

/* sweep_space.c: the scenario's own strategies and their variants. It makes no runs. */
void fc_add_sweep_ladders(struct fc_planner *planner, struct fc_service *service);

/* catalog_space.c: designs on the catalog's instances. There are too many to list, so it screens as it goes.
 */
void fc_add_catalog_ladders(struct fc_planner *planner, struct fc_service *service);

/* catalog_space.c: adds ladders near a confirmed pick's design, unless that was done. True if one is better.
 */
bool fc_improve_winner(struct fc_planner *planner, struct fc_pick winner);

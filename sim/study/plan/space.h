/* Fills a planner with ladders: from the catalog, or from the scenario's own strategies and their sweep. */
#pragma once

#include "sim/study/plan/planner.h"

/* These refuse settings that the search would have to ignore. */
bool fc_check_catalog_space(const struct fc_planner *planner, struct fc_error *error);
bool fc_check_sweep_space(const struct fc_planner *planner, struct fc_error *error);

void fc_add_sweep_ladders(struct fc_planner *planner);

/* Plans each model's workloads apart, and gives the planner ladders that put the answers together. */
bool fc_add_joint_ladders(struct fc_planner *planner, const char **why_none);

bool fc_has_several_models(const struct fc_scenario *scenario);

/* Profiles the traffic, and chooses the window. */
void fc_study_demand(struct fc_planner *planner);

/* Adds the catalog's ladders, searches them, refines the nearest and searches again. The workloads must share
 * one model. `why_none` is set when there is nothing to run. */
struct fc_candidate *fc_search_catalog(struct fc_planner *planner, const char **why_none);

/* What each finalist needs at other levels of traffic than today's. */
#pragma once

#include "sim/plan/analysis/resize.h"

/* The least of several rough sizes is likely to be a lucky one. */
#define FC_CLEARLY_SMALLER 0.85

enum { FC_MOST_LEVELS = 14 };

/* Factors on the traffic of the plan's runs, in order. One of them is 1. */
struct fc_levels {
    double factors[FC_MOST_LEVELS];
    int count;
};

/* Ten futures can pass a fleet that holds in only six of ten, so the likelier conditions get more. A stress
 * and a level of the same traffic then share their runs. */
static inline int fc_futures_for(double work)
{
    return work >= 0.5 && work <= 2 ? 30 : 10;
}

struct fc_levels fc_choose_levels(const struct fc_plan *plan, bool has_terms);

/* Whether they differ only in their autoscaler's settings. */
bool fc_are_twins(const struct fc_finalist *one, const struct fc_finalist *other);

/* Gives each its `at_levels`. */
void fc_size_at_levels(struct fc_plan *plan, const struct fc_levels *levels, struct fc_finalist_list list);

/* Fills in a need for each level. Where a design was not sized, it is taken to be in proportion to the
 * nearest level at which it was. */
void fc_list_needs(const struct fc_plan *plan, const struct fc_finalist *finalist, int part,
                   const struct fc_levels *levels, struct fc_need *needs);

/* Names the fleets behind those needs in the finalist's horizon. */
void fc_list_sizes(struct fc_plan *plan, const struct fc_finalist *finalist, const struct fc_levels *levels);

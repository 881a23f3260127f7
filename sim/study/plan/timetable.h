/* Turns the traffic's shape into a weekly schedule of replicas. */
#pragma once

#include "sim/study/plan/demand.h"

enum { FC_DAY_SLOTS = 288, FC_WEEK_SLOTS = 7 * FC_DAY_SLOTS };

/* The load to expect in each slot of the local week, from Monday, with the noise taken out. NULL when the
 * traffic is flat, or gives nothing that could be known in advance. */
const double *fc_usual_week(struct fc_arena *arena, const struct fc_demand *demand,
                            const struct fc_clock *clock);

struct fc_timetable {
    int replicas[FC_WEEK_SLOTS];
    int least, most;
    double mean;
};

/* Replicas in multiples of `step`, each for at most `load_per_replica`. A dip too short to be worth a start
 * of `lead` is filled. */
void fc_fill_timetable(const double *week, double load_per_replica, int step, int least, int most,
                       fc_time lead, struct fc_timetable *timetable);

/* The `windows` of a schedule over `least` replicas, each opened `lead` early. */
struct fc_node *fc_timetable_windows(struct fc_arena *arena, const struct fc_timetable *timetable,
                                     fc_time lead);

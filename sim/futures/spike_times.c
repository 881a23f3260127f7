/* Finds when in the week a recording's spikes came, so that a schedule can provide for them.
 *
 * Steps:
 *   1. Note the highest spike in each slot of each of the last weeks.
 *   2. A slot *recurs* if three weeks in four, and at least two, had a spike in it or in a neighbour.
 *   3. Spikes that are many must also coincide by chance. To tell how often, move each week on by some hours
 *      from the last and count again. Unless far more requests recur than that, none is taken to. */
#include "sim/futures/model.h"

#include <stdlib.h>

enum { FEWEST_WEEKS = 2, MOST_WEEKS = 8, SLOTS_MOVED = 9 };

#define SHARE_OF_WEEKS 0.75
#define SHARE_OF_REQUESTS 0.3
#define TIMES_CHANCE 2.0
#define APART (30 * FC_MINUTE) /* Minutes that stand out are one spike unless they are this far apart. */

struct weeks {
    double highest[MOST_WEEKS][FC_WEEK_SLOTS], requests[MOST_WEEKS][FC_WEEK_SLOTS];
    int begun[FC_WEEK_SLOTS]; /* spikes, in all the weeks */
    int whole;
};

static int wrapped(int slot)
{
    return (slot + FC_WEEK_SLOTS) % FC_WEEK_SLOTS;
}

static bool recurs(const struct weeks *weeks, int slot, int moved)
{
    int seen = 0;
    for (int week = 0; week < weeks->whole; week++) {
        const double *highest = weeks->highest[week];
        int at = slot + week * moved;
        seen += highest[wrapped(at - 1)] + highest[wrapped(at)] + highest[wrapped(at + 1)] > 0;
    }
    return seen >= fmax(FEWEST_WEEKS, SHARE_OF_WEEKS * weeks->whole);
}

static double share_recurring(const struct weeks *weeks, int moved)
{
    double all = 0, recurring = 0;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        bool does = recurs(weeks, slot, moved);
        for (int week = 0; week < weeks->whole; week++) {
            double requests = weeks->requests[week][wrapped(slot + week * moved)];
            all += requests;
            recurring += does ? requests : 0;
        }
    }
    return all > 0 ? recurring / all : 0;
}

/* A future plays a curve's days in any order, but for keeping weekends apart. */
static void spread_over_days(const struct fc_traffic_history *history, double *rates)
{
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        for (int other = slot % FC_DAY_SLOTS; other < FC_WEEK_SLOTS; other += FC_DAY_SLOTS)
            if (!history->has_weekend || (slot < 5 * FC_DAY_SLOTS) == (other < 5 * FC_DAY_SLOTS))
                rates[slot] = fmax(rates[slot], rates[other]);
}

static void sort_spikes(const struct weeks *weeks, double *weekly, struct fc_spike_times *times)
{
    bool any_recur = share_recurring(weeks, 0) >=
                     fmax(SHARE_OF_REQUESTS, TIMES_CHANCE * share_recurring(weeks, SLOTS_MOVED));
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        bool is_weekly = any_recur && recurs(weeks, slot, 0);
        double *highest = is_weekly ? &weekly[slot] : &times->highest;
        for (int week = 0; week < MOST_WEEKS; week++) {
            *highest = fmax(*highest, weeks->highest[week][slot]);
            times->requests[slot] += is_weekly ? 0 : weeks->requests[week][slot];
        }
        times->count += is_weekly ? 0 : weeks->begun[slot];
    }
}

void fc_add_spike_times(const struct fc_futures *futures, int workload, struct fc_spike_times *times)
{
    const struct fc_scenario *scenario = futures->scenario;
    const struct fc_traffic *traffic = &scenario->workloads[workload].traffic;
    const struct fc_traffic_history *history = &futures->workloads[workload].history;
    const struct fc_window *window = fc_traffic_window(traffic);
    struct weeks *weeks = fc_alloc(1, sizeof *weeks);
    weeks->whole = FC_MIN(history->days / 7, MOST_WEEKS);
    double scale = fc_traffic_scale(traffic);
    for (size_t i = 0; i < history->spikes.count; i++) {
        const struct fc_recorded_spike *spike = &history->spikes.items[i];
        fc_time until, week = (window->length - 1 - spike->at) / FC_WEEK,
                       slot = fc_since_monday(fc_wall_clock(scenario, window->begins + spike->at, &until)) /
                              (FC_WEEK / FC_WEEK_SLOTS);
        if (week >= MOST_WEEKS)
            continue;
        weeks->highest[week][slot] = fmax(weeks->highest[week][slot], scale * spike->rate);
        weeks->requests[week][slot] += scale * spike->excess * fc_seconds(FC_MINUTE);
        weeks->begun[slot] += !i || spike->at - spike[-1].at >= APART;
    }
    double weekly[FC_WEEK_SLOTS] = {0};
    sort_spikes(weeks, weekly, times);
    free(weeks);
    if (traffic->process != FC_TRACE)
        spread_over_days(history, weekly);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        times->weekly[slot] += weekly[slot];
}

/* Finds the spikes that a schedule can provide for, because they come at the same time of most weeks.
 *
 * Steps:
 *   1. Note the highest spike in each slot of each of the last whole weeks.
 *   2. A slot *recurs* if three weeks in four, and at least two, had a spike in it or in a neighbour.
 *   3. Unless such slots have most of the spikes' requests, they are taken to coincide by chance. */
#include "sim/futures/model.h"

enum { FEWEST_WEEKS = 2, MOST_WEEKS = 8 };

#define SHARE_OF_WEEKS 0.75
#define SHARE_OF_REQUESTS 0.7

static bool recurs(const double *highest, int weeks, int slots, int slot)
{
    int seen = 0;
    for (const double *week = highest; week < highest + weeks * slots; week += slots)
        seen += week[(slot + slots - 1) % slots] + week[slot] + week[(slot + 1) % slots] > 0;
    return seen >= fmax(FEWEST_WEEKS, SHARE_OF_WEEKS * weeks);
}

/* A future plays a curve's days in any order, but for keeping weekends apart. */
static void spread_over_days(const struct fc_traffic_history *history, double *rates, int slots)
{
    int in_a_day = slots / 7;
    for (int slot = 0; slot < slots; slot++)
        for (int other = slot % in_a_day; other < slots; other += in_a_day)
            if (!history->has_weekend || (slot < 5 * in_a_day) == (other < 5 * in_a_day))
                rates[slot] = fmax(rates[slot], rates[other]);
}

void fc_add_weekly_spikes(const struct fc_futures *futures, int workload, double *rates, int slots)
{
    const struct fc_scenario *scenario = futures->scenario;
    const struct fc_traffic *traffic = &scenario->workloads[workload].traffic;
    const struct fc_traffic_history *history = &futures->workloads[workload].history;
    int weeks = FC_MIN(history->days / 7, MOST_WEEKS);
    if (weeks < FEWEST_WEEKS)
        return;
    struct fc_arena scratch = {0};
    double *highest = FC_NEW(&scratch, double, (size_t)(weeks * slots)),
           *requests = FC_NEW(&scratch, double, (size_t)slots),
           *own = FC_NEW(&scratch, double, (size_t)slots);
    const struct fc_window *window = fc_traffic_window(traffic);
    double all = 0, recurring = 0;
    for (size_t i = 0; i < history->spikes.count; i++) {
        const struct fc_recorded_spike *spike = &history->spikes.items[i];
        fc_time until, week = (window->length - 1 - spike->at) / FC_WEEK,
                       slot = fc_since_monday(fc_wall_clock(scenario, window->begins + spike->at, &until)) /
                              (FC_WEEK / slots);
        if (week >= weeks)
            continue;
        highest[week * slots + slot] = fmax(highest[week * slots + slot], spike->rate);
        own[slot] = fmax(own[slot], spike->rate);
        requests[slot] += spike->excess;
        all += spike->excess;
    }
    for (int slot = 0; slot < slots; slot++) {
        own[slot] *= recurs(highest, weeks, slots, slot);
        recurring += own[slot] > 0 ? requests[slot] : 0;
    }
    if (traffic->process != FC_TRACE)
        spread_over_days(history, own, slots);
    for (int slot = 0; slot < slots && recurring >= SHARE_OF_REQUESTS * all; slot++)
        rates[slot] += fc_traffic_scale(traffic) * own[slot];
    fc_arena_free(&scratch);
}

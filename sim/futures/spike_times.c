/* Finds when in the week a recording's spikes came, so that a schedule can provide for them.
 *
 * Steps:
 *   1. Note the highest spike in each slot of each of the last weeks.
 *   2. A slot *recurs* if three weeks in four, and at least two, had a spike in it or in a neighbour.
 *   3. Unless such slots have most of the spikes' requests, they are taken to coincide by chance. */
#include "sim/futures/model.h"

enum { FEWEST_WEEKS = 2, MOST_WEEKS = 8 };

#define SHARE_OF_WEEKS 0.75
#define SHARE_OF_REQUESTS 0.7
#define APART (30 * FC_MINUTE) /* Minutes that stand out are one spike unless they are this far apart. */

struct weeks {
    double highest[MOST_WEEKS][FC_WEEK_SLOTS];
    double requests[FC_WEEK_SLOTS];
    int whole;
};

static bool recurs(const struct weeks *weeks, int slot)
{
    int seen = 0;
    for (int week = 0; week < weeks->whole; week++) {
        const double *highest = weeks->highest[week];
        seen += highest[(slot + FC_WEEK_SLOTS - 1) % FC_WEEK_SLOTS] + highest[slot] +
                    highest[(slot + 1) % FC_WEEK_SLOTS] >
                0;
    }
    return seen >= fmax(FEWEST_WEEKS, SHARE_OF_WEEKS * weeks->whole);
}

/* A future plays a curve's days in any order, but for keeping weekends apart. */
static void spread_over_days(const struct fc_traffic_history *history, double *rates)
{
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        for (int other = slot % FC_DAY_SLOTS; other < FC_WEEK_SLOTS; other += FC_DAY_SLOTS)
            if (!history->has_weekend || (slot < 5 * FC_DAY_SLOTS) == (other < 5 * FC_DAY_SLOTS))
                rates[slot] = fmax(rates[slot], rates[other]);
}

static void add_weekly(const struct weeks *weeks, const struct fc_traffic *traffic,
                       const struct fc_traffic_history *history, double *weekly)
{
    double rates[FC_WEEK_SLOTS] = {0}, all = 0, recurring = 0;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        for (int week = 0; week < MOST_WEEKS && recurs(weeks, slot); week++)
            rates[slot] = fmax(rates[slot], weeks->highest[week][slot]);
        all += weeks->requests[slot];
        recurring += rates[slot] > 0 ? weeks->requests[slot] : 0;
    }
    if (traffic->process != FC_TRACE)
        spread_over_days(history, rates);
    for (int slot = 0; slot < FC_WEEK_SLOTS && recurring >= SHARE_OF_REQUESTS * all; slot++)
        weekly[slot] += rates[slot];
}

void fc_add_spike_times(const struct fc_futures *futures, int workload, struct fc_spike_times *times)
{
    const struct fc_scenario *scenario = futures->scenario;
    const struct fc_traffic *traffic = &scenario->workloads[workload].traffic;
    const struct fc_traffic_history *history = &futures->workloads[workload].history;
    const struct fc_window *window = fc_traffic_window(traffic);
    struct weeks weeks = {.whole = FC_MIN(history->days / 7, MOST_WEEKS)};
    double scale = fc_traffic_scale(traffic);
    for (size_t i = 0; i < history->spikes.count; i++) {
        const struct fc_recorded_spike *spike = &history->spikes.items[i];
        fc_time until, week = (window->length - 1 - spike->at) / FC_WEEK,
                       slot = fc_since_monday(fc_wall_clock(scenario, window->begins + spike->at, &until)) /
                              (FC_WEEK / FC_WEEK_SLOTS);
        if (week >= MOST_WEEKS)
            continue;
        double requests = scale * spike->excess * fc_seconds(FC_MINUTE);
        weeks.highest[week][slot] = fmax(weeks.highest[week][slot], scale * spike->rate);
        weeks.requests[slot] += requests;
        times->requests[slot] += requests;
        times->highest = fmax(times->highest, scale * spike->rate);
        times->count += !i || spike->at - spike[-1].at >= APART;
    }
    add_weekly(&weeks, traffic, history, times->weekly);
}

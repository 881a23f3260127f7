/* Steps:
 *   1. Fold the usual load onto one week by the wall clock.
 *   2. Pool days that are alike. A recording's weekdays are pooled, and its weekend days, since each day has
 * accidents of its own that no schedule could know of.
 *   3. If it may close, give up the quietest of the slots that are too quiet for a replica.
 *   4. Add the spikes that recur each week, and if asked the hours in which the others come.
 *   5. Cut each day into a few stretches, each as high as its busiest slot, so that the area under them is
 * least. Dynamic programming finds the cuts. */
#include "sim/plan/space/schedule_fit.h"

#include <gsl/gsl_sort_double.h>
#include <limits.h>
#include <string.h>

enum {
    DAY_MINUTES = 24 * 60,
    WEEK_MINUTES = 7 * DAY_MINUTES,
    SLOT_MINUTES = DAY_MINUTES / FC_DAY_SLOTS,
    MOST_LEVELS = 16,
    EXTRA_LEVELS = 4,
    SHORTEST_NIGHT = 60 / SLOT_MINUTES /* on either side of midnight */
};

#define SLOT (SLOT_MINUTES * FC_MINUTE)
#define ALIKE 0.02        /* of the peak */
#define WORTH_A_CUT 0.002 /* of the day's area */
/* Of each stretch beyond those of the style. A day with two peaks and a quiet night needs seven. */
#define WORTH_AN_EXTRA_CUT 0.04
#define FLAT 0.9
#define LEAK 0.05
#define WORTH_CLOSING 0.05 /* of the week */

static int pooled_day(int day, bool is_recorded)
{
    return !is_recorded ? day : day < 5 ? 0 : 5;
}

/* A slot that the run does not cover becomes NaN. */
static void fold(const struct fc_scenario *scenario, const struct fc_usual_load *load, double *week)
{
    double sums[FC_WEEK_SLOTS] = {0}, counts[FC_WEEK_SLOTS] = {0}, most[FC_WEEK_SLOTS] = {0};
    fc_time step = FC_MIN(load->slot, SLOT), until;
    for (fc_time at = step / 2; at < scenario->duration; at += step) {
        int place =
            (int)(fc_since_monday(fc_clock_local(&scenario->calendar, scenario->start + at, &until)) / SLOT);
        place = pooled_day(place / FC_DAY_SLOTS, load->is_recorded) * FC_DAY_SLOTS + place % FC_DAY_SLOTS;
        sums[place] += load->rates[at / load->slot];
        most[place] = fmax(most[place], load->rates[at / load->slot]);
        counts[place]++;
    }
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        int place = pooled_day(slot / FC_DAY_SLOTS, load->is_recorded) * FC_DAY_SLOTS + slot % FC_DAY_SLOTS;
        week[slot] = counts[place] == 0 ? NAN : load->is_recorded ? sums[place] / counts[place] : most[place];
    }
}

/* A trace is smoothed over a minute or so, which leaks a little load into the silence on either side of it.
 */
static void drop_leaks(double *week)
{
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        double before = week[(slot + FC_WEEK_SLOTS - 1) % FC_WEEK_SLOTS],
               after = week[(slot + 1) % FC_WEEK_SLOTS];
        if (fmin(before, after) == 0 && week[slot] < LEAK * fmax(before, after))
            week[slot] = 0;
    }
}

/* With the most that the same time of another day has. */
static void fill_unseen(double *week, double peak)
{
    for (int slot = 0; slot < FC_DAY_SLOTS; slot++) {
        double most = NAN;
        for (int day = 0; day < 7; day++)
            most = fmax(most, week[day * FC_DAY_SLOTS + slot]);
        for (int day = 0; day < 7; day++)
            if (isnan(week[day * FC_DAY_SLOTS + slot]))
                week[day * FC_DAY_SLOTS + slot] = isnan(most) ? peak : most;
    }
}

/* Slots that are as quiet as each other go together, as the pooled days do. False when too few do. */
static bool close_when_quiet(double *week, struct fc_week_style style)
{
    double sorted[FC_WEEK_SLOTS], room = 0, kept = style.closes_below;
    int closed = 0;
    memcpy(sorted, week, sizeof sorted);
    gsl_sort(sorted, 1, FC_WEEK_SLOTS);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        room += style.forgone * week[slot];
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        if ((room -= sorted[slot]) < 0)
            kept = fmin(kept, sorted[slot]);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        closed += week[slot] > 0 && week[slot] < kept;
        week[slot] = week[slot] < kept ? 0 : week[slot];
    }
    return closed > WORTH_CLOSING * FC_WEEK_SLOTS;
}

static bool add_spikes(const struct fc_usual_load *load, struct fc_spike_cover cover, double *week)
{
    double covered[FC_WEEK_SLOTS] = {0};
    if (cover.share > 0 && !fc_cover_spikes(&load->spikes, cover, covered))
        return false;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        week[slot] = fmax(week[slot], fmax(covered[slot], load->spikes.weekly[slot]) * fc_load_scale(load));
    return true;
}

static void widen(double *week, int reach)
{
    double before[FC_WEEK_SLOTS];
    memcpy(before, week, sizeof before);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        for (int i = -reach; i <= reach; i++)
            week[slot] = fmax(week[slot], before[(slot + i + FC_WEEK_SLOTS) % FC_WEEK_SLOTS]);
}

static bool are_alike(const double *day, const double *other, double peak)
{
    int apart = 0;
    for (int slot = 0; slot < FC_DAY_SLOTS; slot++)
        apart += fabs(day[slot] - other[slot]) > ALIKE * peak;
    return !apart;
}

static void pool_alike(double *week, double peak)
{
    double(*days)[FC_DAY_SLOTS] = (double(*)[FC_DAY_SLOTS])week;
    int like[7];
    for (int day = 0; day < 7; day++)
        for (like[day] = 0; like[day] < day &&
                            (like[like[day]] != like[day] || !are_alike(days[like[day]], days[day], peak));)
            like[day]++;
    for (int day = 0; day < 7; day++)
        for (int slot = 0; slot < FC_DAY_SLOTS; slot++)
            days[like[day]][slot] = fmax(days[like[day]][slot], days[day][slot]);
    for (int day = 0; day < 7; day++)
        memmove(days[day], days[like[day]], sizeof *days);
}

static double highest(const double *day, int from, int to)
{
    double most = 0;
    for (int slot = from; slot < to; slot++)
        most = fmax(most, day[slot]);
    return most;
}

static void cut_day(double *day, int levels)
{
    /* Of the first `end` slots in so many stretches: the least area, and where the last stretch begins. */
    double area[MOST_LEVELS + 1][FC_DAY_SLOTS + 1];
    int begins[MOST_LEVELS + 1][FC_DAY_SLOTS + 1] = {{0}}, used = 1;
    for (int end = 0; end <= FC_DAY_SLOTS; end++)
        area[1][end] = end * highest(day, 0, end);
    for (int count = 2; count <= FC_MIN(levels + EXTRA_LEVELS, MOST_LEVELS); count++) {
        for (int end = 0; end <= FC_DAY_SLOTS; end++) {
            double most = 0;
            area[count][end] = area[count - 1][end];
            begins[count][end] = end;
            for (int from = end - 1; from > 0; from--) {
                most = fmax(most, day[from]);
                if (area[count - 1][from] + (end - from) * most < area[count][end] * (1 - 1e-12)) {
                    area[count][end] = area[count - 1][from] + (end - from) * most;
                    begins[count][end] = from;
                }
            }
        }
        double worth = count <= levels ? WORTH_A_CUT : WORTH_AN_EXTRA_CUT * (count - FC_MAX(used, levels));
        used = area[count][FC_DAY_SLOTS] < (1 - worth) * area[used][FC_DAY_SLOTS] ? count : used;
    }
    for (int end = FC_DAY_SLOTS; used > 0; end = begins[used--][end]) {
        double level = highest(day, begins[used][end], end);
        for (int slot = begins[used][end]; slot < end; slot++)
            day[slot] = level;
    }
}

/* A night that is closed saves little area beside a peak, but a whole replica. So it is not left to the cuts.
 */
static void cut_open_hours(double *day, int levels)
{
    int opens = 0, closes = FC_DAY_SLOTS;
    while (opens < closes && day[opens] == 0)
        opens++;
    while (closes > opens && day[closes - 1] == 0)
        closes--;
    cut_day(day, levels);
    if (opens >= SHORTEST_NIGHT)
        for (int slot = 0; slot < opens; slot++)
            day[slot] = 0;
    if (FC_DAY_SLOTS - closes >= SHORTEST_NIGHT)
        for (int slot = closes; slot < FC_DAY_SLOTS; slot++)
            day[slot] = 0;
}

bool fc_fit_week(const struct fc_scenario *scenario, const struct fc_usual_load *load,
                 struct fc_week_style style, struct fc_week_shape *shape)
{
    double *week = shape->rates, least = INFINITY;
    if (load->clients > 0 || scenario->duration < (load->is_recorded ? 3 : 1) * FC_DAY)
        return false;
    fold(scenario, load, week);
    fill_unseen(week, load->peak);
    if (load->is_replayed)
        drop_leaks(week);
    if ((style.forgone > 0 && !close_when_quiet(week, style)) || !add_spikes(load, style.spikes, week))
        return false;
    widen(week, (int)(style.widening / SLOT));
    double peak = highest(week, 0, FC_WEEK_SLOTS);
    pool_alike(week, peak);
    for (int day = 0; day < 7; day++)
        cut_open_hours(&week[day * FC_DAY_SLOTS], style.levels);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        least = fmin(least, week[slot]);
    return least < FLAT * peak;
}

void fc_staff_week(const struct fc_week_shape *shape, double rate_per_replica, int spares,
                   struct fc_fleet_limits limits, struct fc_week_fleet *fleet)
{
    *fleet = (struct fc_week_fleet){.least = INT_MAX};
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        int replicas = fleet->replicas[slot] = fc_round_fleet(
            limits, shape->rates[slot] / rate_per_replica + (shape->rates[slot] > 0 ? spares : 0));
        fleet->least = FC_MIN(fleet->least, replicas);
        fleet->most = FC_MAX(fleet->most, replicas);
        fleet->mean += (double)replicas / FC_WEEK_SLOTS;
    }
}

/* Whether that day holds the same count for exactly these minutes. */
static bool has_stretch(const int *day, int from, int to, int replicas)
{
    for (int minute = from; minute < to; minute++)
        if (day[minute] != replicas)
            return false;
    return (!from || day[from - 1] != replicas) && (to == DAY_MINUTES || day[to] != replicas);
}

struct fc_schedule_choice fc_schedule_of(struct fc_arena *arena, const struct fc_week_fleet *fleet,
                                         fc_time lead)
{
    int by_minute[WEEK_MINUTES] = {0}, early = (int)FC_MIN(fc_ceil_div(lead, FC_MINUTE), DAY_MINUTES);
    double total = 0;
    for (int minute = 0; minute < WEEK_MINUTES; minute++) {
        for (int slot = minute / SLOT_MINUTES; slot <= (minute + early) / SLOT_MINUTES; slot++)
            by_minute[minute] = FC_MAX(by_minute[minute], fleet->replicas[slot % FC_WEEK_SLOTS]);
        total += by_minute[minute];
    }

    struct fc_window_choice *windows = NULL;
    size_t count = 0, capacity = 0;
    for (int day = 0; day < 7; day++) {
        const int *today = &by_minute[day * DAY_MINUTES];
        for (int from = 0, to; from < DAY_MINUTES; from = to) {
            unsigned days = 0;
            for (to = from; to < DAY_MINUTES && today[to] == today[from];)
                to++;
            for (int other = 0; other < 7; other++)
                days |= (unsigned)has_stretch(&by_minute[other * DAY_MINUTES], from, to, today[from])
                        << other;
            if (today[from] == fleet->least || days % (1U << day))
                continue;
            windows = fc_reserve(windows, &capacity, count + 1, sizeof *windows);
            windows[count++] = (struct fc_window_choice){days, from, to, today[from]};
        }
    }
    return (struct fc_schedule_choice){count ? fc_arena_adopt(arena, windows) : NULL, (int)count,
                                       total / WEEK_MINUTES};
}

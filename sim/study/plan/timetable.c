#include "sim/study/plan/timetable.h"

#include "sim/input/text/reader.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { DAY_MINUTES = 24 * 60, WEEK_MINUTES = 7 * DAY_MINUTES, SLOT_MINUTES = 5, HOUR_SLOTS = 12 };

/* Sums over all the days that are taken to be alike. */
struct day {
    struct fc_stretch slots[FC_DAY_SLOTS];
};

static bool days_alike(const struct day *a, const struct day *b)
{
    for (int hour = 0; hour < FC_DAY_SLOTS; hour += HOUR_SLOTS) {
        struct fc_stretch one = {0}, other = {0};
        for (int slot = hour; slot < hour + HOUR_SLOTS; slot++) {
            fc_add_stretch(&one, a->slots[slot]);
            fc_add_stretch(&other, b->slots[slot]);
        }
        if (one.slots > 0 && other.slots > 0 && !fc_rates_alike(one, other))
            return false;
    }
    return true;
}

static void pool_days(struct day *into, const struct day *from)
{
    for (int slot = 0; slot < FC_DAY_SLOTS; slot++)
        fc_add_stretch(&into->slots[slot], from->slots[slot]);
}

static struct fc_stretch without(struct fc_stretch whole, struct fc_stretch part)
{
    return (struct fc_stretch){whole.load - part.load, fmax(whole.variance - part.variance, 0),
                               whole.slots - part.slots};
}

/* Cuts out the stretch that differs most from the rest, for as long as one does, and averages what is left.
 * `sums` run from midnight. A slot that was never seen becomes NaN. */
static void smooth_between(const struct fc_stretch *sums, int first, int end, double *load)
{
    struct fc_stretch all = without(sums[end], sums[first]);
    double most = 0;
    int cut_from = 0, cut_to = 0;
    for (int from = first; from < end; from++) {
        for (int to = from + 1; to <= end; to++) {
            struct fc_stretch inside = without(sums[to], sums[from]), rest = without(all, inside);
            if (inside.slots == 0 || rest.slots == 0)
                continue;
            double contrast =
                pow(inside.load - all.load * inside.slots / all.slots, 2) / (inside.slots * rest.slots);
            if (contrast > most && !fc_rates_alike(inside, rest)) {
                most = contrast;
                cut_from = from;
                cut_to = to;
            }
        }
    }
    if (most > 0) {
        smooth_between(sums, first, cut_from, load);
        smooth_between(sums, cut_from, cut_to, load);
        smooth_between(sums, cut_to, end, load);
    }
    for (int slot = first; most == 0 && slot < end; slot++)
        load[slot] = sums[slot + 1].slots > sums[slot].slots ? all.load / all.slots : NAN;
}

static void smooth(const struct day *day, double *load)
{
    struct fc_stretch sums[FC_DAY_SLOTS + 1] = {{0}};
    for (int slot = 0; slot < FC_DAY_SLOTS; slot++) {
        sums[slot + 1] = sums[slot];
        fc_add_stretch(&sums[slot + 1], day->slots[slot]);
    }
    smooth_between(sums, 0, FC_DAY_SLOTS, load);
}

static void fold(const struct fc_demand *demand, const struct fc_clock *clock, struct day *days)
{
    for (size_t slot = 0; slot < demand->slots; slot++) {
        fc_time until, middle = (fc_time)slot * FC_SLOT + FC_SLOT / 2;
        int place = (int)(fc_since_monday(fc_clock_local(clock, middle, &until)) / FC_SLOT);
        fc_add_stretch(&days[place / FC_DAY_SLOTS].slots[place % FC_DAY_SLOTS],
                       (struct fc_stretch){demand->load[slot], demand->variance[slot], 1});
    }
}

/* A time that the run does not cover gets the most that the same time of another day has, else the peak. */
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

const double *fc_usual_week(struct fc_arena *arena, const struct fc_demand *demand,
                            const struct fc_clock *clock)
{
    if (demand->clients > 0 || demand->slots < (size_t)(demand->replayed ? 3 : 1) * FC_DAY_SLOTS)
        return NULL;
    struct day *days = FC_NEW(arena, struct day, 7);
    double *week = FC_NEW(arena, double, FC_WEEK_SLOTS), least = INFINITY, most = 0;
    int like[7];
    fold(demand, clock, days);
    for (int day = 0; day < 7; day++) {
        /* Each day of a recording has accidents of its own, which no schedule could know of. */
        like[day] = demand->replayed && day >= 5 ? 5 : 0;
        while (!demand->replayed && like[day] < day &&
               (like[like[day]] != like[day] || !days_alike(&days[like[day]], &days[day])))
            like[day]++;
        if (like[day] != day)
            pool_days(&days[like[day]], &days[day]);
    }
    for (int day = 0; day < 7; day++)
        smooth(&days[like[day]], &week[day * FC_DAY_SLOTS]);
    fill_unseen(week, demand->peak);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        least = fmin(least, week[slot]);
        most = fmax(most, week[slot]);
    }
    return least < 0.9 * most ? week : NULL;
}

/* Each slot takes the highest, or lowest, of itself and the `reach` slots in one direction. */
static void spread(int *replicas, int reach, bool highest)
{
    int before[FC_WEEK_SLOTS];
    memcpy(before, replicas, sizeof before);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        for (int i = 1; i <= reach; i++) {
            int other = before[(slot + (highest ? i : FC_WEEK_SLOTS - i)) % FC_WEEK_SLOTS];
            replicas[slot] = highest ? FC_MAX(replicas[slot], other) : FC_MIN(replicas[slot], other);
        }
    }
}

void fc_fill_timetable(const double *week, double load_per_replica, int step, int least, int most,
                       fc_time lead, struct fc_timetable *timetable)
{
    int shortest_dip = (int)FC_MIN(fc_ceil_div(lead + 20 * FC_MINUTE, FC_SLOT), FC_DAY_SLOTS);
    *timetable = (struct fc_timetable){.least = INT_MAX};
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++)
        timetable->replicas[slot] =
            (int)fmax(least, fmin(step * ceil(week[slot] / load_per_replica / step), most));
    spread(timetable->replicas, shortest_dip, true);
    spread(timetable->replicas, shortest_dip, false);
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        timetable->least = FC_MIN(timetable->least, timetable->replicas[slot]);
        timetable->most = FC_MAX(timetable->most, timetable->replicas[slot]);
        timetable->mean += (double)timetable->replicas[slot] / FC_WEEK_SLOTS;
    }
}

/* Such as "mon-fri" or "mon,wed", from a bit for each day with Monday lowest. */
static const char *name_days(struct fc_arena *arena, unsigned days)
{
    static const char *const names[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    const char *text = "";
    for (int first = 0, last; first < 7; first = last + 1) {
        for (last = first; (days >> last & 3) == 3;)
            last++;
        if (days >> first & 1)
            text = fc_arena_printf(arena, "%s%s%s%s%s", text, text[0] ? "," : "", names[first],
                                   last > first ? "-" : "", last > first ? names[last] : "");
    }
    return text;
}

/* Whether that day holds the same count for exactly these minutes. */
static bool has_stretch(const int *day, int from, int to, int replicas)
{
    for (int minute = from; minute < to; minute++)
        if (day[minute] != replicas)
            return false;
    return (!from || day[from - 1] != replicas) && (to == DAY_MINUTES || day[to] != replicas);
}

static void put_clock(struct fc_arena *arena, struct fc_node *window, const char *key, int minute)
{
    fc_node_default(arena, window, key, "%02d:%02d", minute / 60, minute % 60);
    fc_node_get(window, key)->quoted = true;
}

struct fc_node *fc_timetable_windows(struct fc_arena *arena, const struct fc_timetable *timetable,
                                     fc_time lead)
{
    int by_minute[WEEK_MINUTES] = {0}, early = (int)FC_MIN(fc_ceil_div(lead, FC_MINUTE), DAY_MINUTES);
    for (int minute = 0; minute < WEEK_MINUTES; minute++)
        for (int slot = minute / SLOT_MINUTES; slot <= (minute + early) / SLOT_MINUTES; slot++)
            by_minute[minute] = FC_MAX(by_minute[minute], timetable->replicas[slot % FC_WEEK_SLOTS]);

    struct fc_node *windows = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    for (int day = 0; day < 7; day++) {
        const int *today = &by_minute[day * DAY_MINUTES];
        for (int from = 0, to; from < DAY_MINUTES; from = to) {
            unsigned days = 0;
            for (to = from; to < DAY_MINUTES && today[to] == today[from];)
                to++;
            for (int other = 0; other < 7; other++)
                days |= (unsigned)has_stretch(&by_minute[other * DAY_MINUTES], from, to, today[from])
                        << other;
            if (today[from] == timetable->least || days % (1U << day))
                continue;
            struct fc_node *window = fc_node_append(windows, fc_node_new(arena, FC_MAP, FC_NOWHERE));
            fc_node_default(arena, window, "days", "%s", name_days(arena, days));
            put_clock(arena, window, "from", from);
            put_clock(arena, window, "to", to);
            fc_node_default(arena, window, "replicas", "%d", today[from]);
        }
    }
    return windows;
}

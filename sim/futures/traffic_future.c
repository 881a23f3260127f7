/* Draws a workload's traffic in one future:
 *
 *     rate(t) = week's level * day's level * (usual shape + a recorded day's departure)(t - day's shift) *
 * surge(t)
 *
 * A recording's spikes are added to the shape at their own height. A curve has those of the day that was
 * drawn. A trace can only be thinned or copied, so it keeps its own, where they were. It also keeps its own
 * course where the usual shape jumps, since the factor that moved a jump would multiply its high side.
 *
 * With no history the usual shape is the stated traffic, and there are no recorded departures. One day's
 * level passes into the next's in a straight line around the quietest hour, and surges run from one hour to
 * the next, so the only jumps are the traffic's own. A level is flat for the rest of its day, since a day's
 * tilt is already among its departures and surges. The random numbers do not depend on the workload: a busy
 * day is busy for all of them. */
#include "sim/futures/model.h"

#include <stdlib.h>

#define STEP (10 * FC_MINUTE)
/* A recorded day this many standard deviations above the rest comes again as often as it came, which the
 * spread alone would hardly ever allow. */
#define OUTLIER 2.5
#define CHANGE_OF_DAY (6 * FC_HOUR)
/* A trace is replayed in as many copies as its highest factor, and has no more requests to copy in an empty
 * hour. */
#define MOST_COPIES 6.0

struct day {
    double level;
    fc_time shift;
    bool is_weekend;
    const float *departures, *spikes; /* both may be NULL */
    double mean_shape;                /* with those departures */
};

struct drawing {
    const struct fc_scenario *scenario;
    const struct fc_traffic *traffic;
    const struct fc_traffic_history *history; /* NULL when the usual shape is the stated traffic */
    fc_time first_day;                        /* by the wall clock, a day before the one that holds time 0 */
    struct day *days;
    double *surges, surge_size; /* by hour; and a factor on all departures */
};

static int pick_day(const struct fc_traffic_history *history, bool is_weekend, double chance)
{
    int alike = 0, day = 0;
    for (int i = 0; i < history->days; i++)
        alike += history->is_weekend[i] == is_weekend;
    for (int left = (int)(chance * alike); left > 0 || history->is_weekend[day] != is_weekend; day++)
        left -= history->is_weekend[day] == is_weekend;
    return day;
}

/* A day's mean takes a little of each neighbour's level, and so varies less than the levels do. */
static double at_middays(double spread)
{
    double taken = (double)CHANGE_OF_DAY / (8.0 * FC_DAY);
    return spread / sqrt(pow(1 - 2 * taken, 2) + 2 * taken * taken);
}

static void draw_days(struct drawing *drawing, const struct fc_workload_futures *own,
                      const struct fc_future *future, size_t count, double draws[FC_DRAWS])
{
    struct fc_random random = fc_random_stream(future->seed, "future", "days");
    bool varies = !(future->known & FC_DOUBT_SHAPE);
    double week = future->known & FC_DOUBT_LEVEL
                      ? 1
                      : fc_factor_of(fc_future_normal(future->seed, "level", ""), own->spread.weekly);
    draws[FC_DRAW_LEVEL] = week;
    for (size_t i = 0; i < count; i++) {
        struct day *day = &drawing->days[i];
        double next_week = fc_factor_of(fc_random_normal(&random, 1), own->spread.weekly);
        double level = fc_factor_of(fc_random_normal(&random, 1), at_middays(own->spread.daily));
        double shift = fc_random_normal(&random, 1) * (double)own->spread.shift,
               chance = fc_random_uniform(&random);
        if (i > 1 && (i - 1) % 7 == 0 && i + 3 < count && !(future->known & FC_DOUBT_LEVEL))
            week = next_week;
        *day =
            (struct day){week * (varies ? level : 1), varies ? FC_MINUTE * llround(shift / FC_MINUTE) : 0,
                         own->history.has_weekend && fc_is_weekend(drawing->first_day + (fc_time)i * FC_DAY)};
        int recorded = varies && own->history.days ? pick_day(&own->history, day->is_weekend, chance) : -1;
        /* A stated spread takes the place of the recording's surges and dips, but is no model of its spikes.
         */
        if (recorded >= 0)
            day->spikes = &own->history.spike_rates[recorded * own->history.slots];
        if (recorded >= 0 && own->resamples) {
            double factor = own->history.day_factors[recorded];
            day->departures = &own->history.departures[recorded * own->history.slots];
            if (drawing->scenario->uncertainty.traffic.daily < 0 && log(factor) > OUTLIER * own->spread.daily)
                day->level = week * (level = fmax(level, factor));
        }
        if (varies && i > 0 && i + 1 < count)
            draws[FC_DRAW_BUSIEST_DAY] = fmax(draws[FC_DRAW_BUSIEST_DAY], level);
    }
}

static void draw_surges(struct drawing *drawing, const struct fc_workload_futures *own,
                        const struct fc_future *future, size_t count, double draws[FC_DRAWS])
{
    struct fc_random random = fc_random_stream(future->seed, "future", "surges");
    double kept = drawing->scenario->uncertainty.persistence, drift = fc_random_normal(&random, 1);
    bool varies = !(future->known & FC_DOUBT_SHAPE);
    /* Its square has a mean of 1, since the spreads were measured as variances. */
    drawing->surge_size = draws[FC_DRAW_SURGES] =
        varies
            ? sqrt(fc_factor_of(fc_future_normal(future->seed, "burstiness", ""), 2 * own->spread.burstiness))
            : 1;
    for (size_t hour = 0; hour < count; hour++) {
        drift = kept * drift + fc_random_normal(&random, sqrt(1 - kept * kept));
        drawing->surges[hour] = varies ? fc_factor_of(drift, drawing->surge_size * own->spread.hourly) : 1;
    }
}

static double along(double from, double to, fc_time into, fc_time length)
{
    return from + (to - from) * (double)into / (double)length;
}

static double departed_shape(const struct drawing *drawing, const struct day *day, int slot)
{
    double usual = drawing->history->shapes[day->is_weekend][slot];
    return fmax(usual + drawing->surge_size * day->departures[slot] * (usual + FC_SHAPE_FLOOR), 0);
}

/* A dip stops at nothing and a surge does not, which must not raise the day's level. */
static void measure_shape(const struct drawing *drawing, struct day *day)
{
    for (int slot = 0; day->departures && slot < drawing->history->slots; slot++)
        day->mean_shape += departed_shape(drawing, day, slot) / drawing->history->slots;
}

/* `until` is shortened to the end of the slot. */
static double recorded_shape(const struct drawing *drawing, const struct day *day, fc_time into_day,
                             fc_time at, fc_time *until)
{
    const struct fc_traffic_history *history = drawing->history;
    fc_time shifted = fc_modulo(into_day - day->shift, FC_DAY);
    int slot = (int)(shifted / history->slot);
    double level = history->levels[day->is_weekend];
    *until = FC_MIN(*until, at + history->slot - shifted % history->slot);
    /* A usual day has no spikes, but as many requests as if it had. */
    if (!day->spikes)
        return (level + history->spike_levels[day->is_weekend]) * history->shapes[day->is_weekend][slot];
    double shape =
        day->departures ? departed_shape(drawing, day, slot) : history->shapes[day->is_weekend][slot];
    return level * shape / fmax(day->mean_shape, 1) +
           (drawing->traffic->process == FC_TRACE ? 0 : day->spikes[slot]);
}

static double since_grown(const struct fc_traffic_history *history, fc_time position)
{
    return history->since_grown[FC_MIN(FC_MAX(position - history->first_day, 0) / FC_DAY, history->days - 1)];
}

/* The factor on a spike at this position, or 0 where there is none. `lasts` is how long that stays so. A
 * trace's extra copies run ahead, and so meet a spike early. */
static double factor_on_spike(const struct drawing *drawing, fc_time position, fc_time *lasts)
{
    const struct fc_traffic_history *history = drawing->history;
    size_t next = fc_spikes_before(&history->spikes, position);
    if (next == history->spikes.count) {
        *lasts = FC_DAY;
        return 0;
    }
    fc_time at = history->spikes.items[next].at, begins = at - drawing->traffic->replay.shift;
    *lasts = (begins > position ? begins : at + FC_MINUTE) - position;
    return begins > position ? 0 : since_grown(history, position);
}

/* What turns the rate that the recording has at this time into `level` times the day's shape. */
static double factor_on_recording(const struct drawing *drawing, const struct day *day, double level,
                                  fc_time into_day, fc_time at, fc_time *until)
{
    double rate = level * recorded_shape(drawing, day, into_day, at, until);
    const struct fc_traffic *traffic = drawing->traffic;
    fc_time plays_until, slot = drawing->history->slot;
    fc_time position = fc_window_position(fc_traffic_window(traffic), at, &plays_until);
    *until = FC_MIN(*until, plays_until);
    if (position < 0 || traffic->process != FC_TRACE)
        return position < 0 ? 0 : rate;
    fc_time opens = position - position % slot;
    double recorded = fc_recorded_rate(traffic, opens, opens + slot);
    *until = FC_MIN(*until, at + opens + slot - position);
    if (day->spikes) {
        fc_time lasts;
        double on_spike = factor_on_spike(drawing, position, &lasts);
        *until = FC_MIN(*until, at + FC_MIN(lasts, slot - into_day % slot));
        if (drawing->history->is_abrupt[day->is_weekend][into_day / slot])
            on_spike = since_grown(drawing->history, position);
        if (on_spike > 0)
            return fmin(level * on_spike, MOST_COPIES);
        recorded -= fc_rate_of_spikes(&drawing->history->spikes, opens, opens + slot);
    }
    return recorded > 0 ? fmin(rate / recorded, MOST_COPIES) : 0;
}

static struct fc_departure departure_at(const struct drawing *drawing, fc_time at, fc_time *until)
{
    fc_time since = fc_wall_clock(drawing->scenario, at, until) - drawing->first_day;
    const struct day *day = &drawing->days[since / FC_DAY];
    *until = FC_MIN(*until, at + STEP - since % STEP);
    fc_time middle = since - since % STEP + STEP / 2, since_midday = middle - FC_DAY / 2;
    const struct day *before = &drawing->days[since_midday / FC_DAY];
    const double *surge = &drawing->surges[middle / FC_HOUR];
    fc_time into_change = FC_MAX(since_midday % FC_DAY - (FC_DAY - CHANGE_OF_DAY) / 2, 0);
    double factor =
        along(before[0].level, before[1].level, FC_MIN(into_change, CHANGE_OF_DAY), CHANGE_OF_DAY) *
        along(surge[0], surge[1], middle % FC_HOUR, FC_HOUR);
    if (!drawing->history)
        return (struct fc_departure){at, drawing->traffic->process == FC_TRACE ? 0 : day->shift, factor};
    return (struct fc_departure){at, 0, factor_on_recording(drawing, day, factor, since % FC_DAY, at, until)};
}

static struct fc_departures lay_out(struct fc_arena *arena, const struct drawing *drawing)
{
    struct fc_departure *items = NULL;
    size_t count = 0, capacity = 0;
    double highest = 0;
    for (fc_time at = 0, until; at < drawing->scenario->duration; at = until) {
        struct fc_departure next = departure_at(drawing, at, &until);
        if (count && next.factor == items[count - 1].factor && next.shift == items[count - 1].shift)
            continue;
        if (count == capacity)
            items = fc_reserve(items, &capacity, count + 1, sizeof *items);
        items[count++] = next;
        highest = fmax(highest, next.factor);
    }
    return (struct fc_departures){fc_arena_adopt(arena, items), count, highest};
}

/* A trace keeps its spikes where they were, so a run that is shorter than it may begin in a later week. */
static void draw_week(const struct fc_future *future, fc_time duration, struct fc_window *window)
{
    struct fc_random random = fc_random_stream(future->seed, "future", "week");
    window->begins -= fc_random_index(&random, fc_spare_weeks(window, duration) + 1) * FC_WEEK;
}

double fc_usual_rate(const struct fc_futures *futures, int workload, fc_time at)
{
    const struct fc_traffic_history *history = &futures->workloads[workload].history;
    const struct fc_traffic *traffic = &futures->scenario->workloads[workload].traffic;
    if (!history->days || !history->spikes.count || traffic->process != FC_TRACE ||
        !futures->scenario->uncertainty.is_sampled)
        return NAN;
    fc_time until, clock = fc_wall_clock(futures->scenario, at, &until),
                   into_day = fc_modulo(clock - history->day_begins, FC_DAY);
    const struct day day = {.is_weekend = history->has_weekend && fc_is_weekend(clock - into_day)};
    if (fc_window_position(fc_traffic_window(traffic), at, &until) < 0)
        return 0;
    return fc_traffic_scale(traffic) *
           recorded_shape(&(struct drawing){.history = history}, &day, into_day, at, &until);
}

/* Stated traffic is taken to be quietest at this hour, when a day's shift gives way to the next day's. */
#define SMALL_HOURS (3 * FC_HOUR)

void fc_draw_traffic(struct fc_arena *arena, const struct fc_futures *futures, int workload,
                     const struct fc_future *future, struct fc_traffic *traffic, double draws[FC_DRAWS])
{
    const struct fc_workload_futures *own = &futures->workloads[workload];
    const struct fc_scenario *scenario = futures->scenario;
    struct fc_arena scratch = {0};
    fc_time until, start = fc_wall_clock(scenario, 0, &until);
    fc_time day_begins = own->history.days ? own->history.day_begins : SMALL_HOURS;
    size_t days = (size_t)(scenario->duration / FC_DAY) + 4;
    struct drawing drawing = {scenario,
                              traffic,
                              own->history.days ? &own->history : NULL,
                              start - fc_modulo(start - day_begins, FC_DAY) - FC_DAY,
                              FC_NEW(&scratch, struct day, days + 1),
                              FC_NEW(&scratch, double, 24 * days + 1)};
    if (traffic->process == FC_TRACE && own->history.spikes.count && !(future->known & FC_DOUBT_SHAPE))
        draw_week(future, scenario->duration, &traffic->replay.window);
    draw_days(&drawing, own, future, days, draws);
    const double *growth = fc_draw_daily_growth(&scratch, scenario, workload, future->seed,
                                                drawing.first_day + FC_DAY / 2 - start, days);
    for (size_t day = 0; day < days && !(future->known & FC_DOUBT_LEVEL); day++)
        drawing.days[day].level *= growth[day];
    draw_surges(&drawing, own, future, 24 * days + 1, draws);
    for (size_t day = 0; day < days; day++)
        measure_shape(&drawing, &drawing.days[day]);
    traffic->departures = lay_out(arena, &drawing);
    if (drawing.history)
        traffic->pattern.curve = NULL;
    fc_arena_free(&scratch);
}

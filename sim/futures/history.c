/* Learns a recording's usual day, and how its days and weeks depart from that.
 *
 * A day's *level* is its mean rate, and its *shape* is its rates over that. The *usual shape* is the median
 * of the days' shapes, slot by slot, so that one surge leaves no mark on it. Weekends get a level and a shape
 * of their own if their levels differ beyond chance. A day's *departure* is measured from the usual shape of
 * the other days alone. A schedule that is fitted to the usual shape is thereby judged on days that had no
 * part in it. All of this is measured without the recording's spikes, which spikes.c finds. */
#include "sim/futures/model.h"

#include <gsl/gsl_statistics_float.h>
#include <stdlib.h>

enum { FEWEST_DAYS = 3, MOST_DAYS = 56, FEWEST_IN_A_SLOT = 200 };

/* An export of whole days may fall short of them by this much. */
#define RAGGED_END FC_HOUR
/* The most that a median, or a departure from one, is enlarged. */
#define MOST_STRETCH 1.5
/* For spikes. A trace plays its own, from days before those that are learnt from too. */
#define LONGEST_SEARCH FC_YEAR
/* Spikes are taken to grow with the rest of the traffic, up to this factor either way. */
#define MOST_GROWTH 2.0
/* From one slot to the next. A shape is abrupt for so long on either side. */
#define JUMP 3.0
#define AROUND_A_JUMP (30 * FC_MINUTE)
/* Weekends or weekdays with less than this share of the others' traffic count for less in the spread of days.
 */
#define QUIET_CLASS 0.1

static size_t point_at(const struct fc_pattern *pattern, fc_time at)
{
    size_t low = 0, high = pattern->curve_points;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (pattern->curve[middle].at <= at)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double fc_recorded_rate(const struct fc_traffic *traffic, fc_time from, fc_time to)
{
    const struct fc_window *window = fc_traffic_window(traffic);
    const struct fc_pattern *pattern = &traffic->pattern;
    to = FC_MIN(to, window->length) + window->from;
    from = FC_MAX(from, 0) + window->from;
    if (to <= from)
        return 0;
    if (traffic->process == FC_TRACE)
        return (double)(fc_rows_before(traffic->trace, traffic->trace_rows, to) -
                        fc_rows_before(traffic->trace, traffic->trace_rows, from)) /
               fc_seconds(to - from);
    double sum = 0;
    for (size_t i = point_at(pattern, from); i < pattern->curve_points && pattern->curve[i].at < to; i++) {
        fc_time end = i + 1 < pattern->curve_points ? FC_MIN(pattern->curve[i + 1].at, to) : to;
        sum += pattern->curve[i].rate * (double)(end - FC_MAX(pattern->curve[i].at, from));
    }
    return sum / (double)(to - from);
}

/* A curve keeps its own detail. A trace is replayed with its own, so its slots need only be free of counting
 * noise.
 */
static fc_time choose_slot(const struct fc_traffic *traffic)
{
    static const int minutes[] = {1, 2, 5, 10, 15, 30, 60};
    const struct fc_pattern *pattern = &traffic->pattern;
    fc_time step =
        traffic->process == FC_TRACE
            ? FC_MAX(fc_traffic_span(traffic) / (fc_time)(traffic->trace_rows + 1) * FEWEST_IN_A_SLOT,
                     15 * FC_MINUTE)
            : pattern->curve[pattern->curve_points - 1].at / (fc_time)FC_MAX(pattern->curve_points - 1, 1);
    size_t i = 0;
    while (i + 1 < FC_COUNT(minutes) && (double)(minutes[i] * FC_MINUTE) < 0.9 * (double)step)
        i++;
    return minutes[i] * FC_MINUTE;
}

struct days {
    int count, slots;
    fc_time first;         /* by the wall clock */
    float *rates, *spikes; /* by day and slot */
    double *levels;
};

/* The last whole days, from a slot's edge. They wrap round, so they may then be made to begin at any slot. */
static void read_days(const struct fc_scenario *scenario, const struct fc_traffic *traffic, fc_time slot,
                      const struct fc_recorded_spikes *spikes, struct days *days)
{
    const struct fc_window *window = fc_traffic_window(traffic);
    fc_time until, date = scenario->start + window->begins;
    fc_time end = fc_clock_local(&scenario->calendar, date + window->length, &until);
    days->first = FC_MAX(end - days->count * FC_DAY, fc_clock_local(&scenario->calendar, date, &until));
    days->first -= fc_modulo(days->first, slot);
    for (int i = 0; i < days->count * days->slots; i++) {
        fc_time wall = days->first + i * slot,
                position = fc_clock_time(&scenario->calendar, wall, wall) - date;
        position -= position >= window->length ? FC_DAY : 0;
        double excess = fc_rate_of_spikes(spikes, position, position + slot);
        days->rates[i] = (float)fmax(fc_recorded_rate(traffic, position, position + slot) - excess, 0);
        days->spikes[i] = (float)excess;
    }
}

/* Days are joined there, so that a seam between two of them falls where there is little traffic. */
static int quietest_slot(const struct days *days)
{
    int reach = days->slots / 12, quietest = 0;
    double *sums = fc_alloc((size_t)days->slots, sizeof *sums), least = INFINITY;
    for (int i = 0; i < days->count * days->slots; i++)
        sums[i % days->slots] += days->rates[i];
    for (int slot = 0; slot < days->slots; slot++) {
        double sum = 0;
        for (int i = -reach; i < reach; i++)
            sum += sums[(slot + i + days->slots) % days->slots];
        quietest = sum < least ? slot : quietest;
        least = fmin(least, sum);
    }
    free(sums);
    return quietest;
}

/* Leaves shapes in `rates`. */
static void split_into_days(struct fc_arena *arena, struct days *days, fc_time slot)
{
    int total = days->count * days->slots, turn = quietest_slot(days);
    turn -= turn > days->slots / 2 ? days->slots : 0;
    float *turned = FC_NEW(arena, float, (size_t)total), *spikes = FC_NEW(arena, float, (size_t)total);
    for (int i = 0; i < total; i++)
        spikes[i] = days->spikes[(i + turn + total) % total];
    for (int i = 0; i < total; i++)
        days->levels[i / days->slots] +=
            (turned[i] = days->rates[(i + turn + total) % total]) / (float)days->slots;
    for (int i = 0; i < total; i++)
        turned[i] =
            days->levels[i / days->slots] > 0 ? (float)(turned[i] / days->levels[i / days->slots]) : 0;
    days->rates = turned;
    days->spikes = spikes;
    days->first += turn * slot;
}

struct class_sums {
    double count, levels, logs, squares;
};

/* A day with next to nothing is a quiet day, and no measure of how busy one can be. */
static double log_level(const struct days *days, int day, double typical)
{
    return log(fmax(days->levels[day], typical / 4));
}

static void sum_classes(const struct days *days, const bool *is_weekend, struct class_sums sums[2])
{
    sums[0] = sums[1] = (struct class_sums){0};
    for (int day = 0; day < days->count; day++) {
        sums[is_weekend[day]].count++;
        sums[is_weekend[day]].levels += days->levels[day];
    }
    for (int day = 0; day < days->count; day++) {
        struct class_sums *own = &sums[is_weekend[day]];
        double value = log_level(days, day, own->levels / own->count + 1e-12);
        own->logs += value;
        own->squares += value * value;
    }
}

static bool weekend_differs(const struct days *days, const bool *is_weekend)
{
    struct class_sums sums[2];
    sum_classes(days, is_weekend, sums);
    if (sums[0].count < 2 || sums[1].count < 2)
        return false;
    double squares = 0, gap = sums[1].logs / sums[1].count - sums[0].logs / sums[0].count;
    for (int i = 0; i < 2; i++)
        squares += sums[i].squares - sums[i].logs * sums[i].logs / sums[i].count;
    return gap * gap > 4 * squares / (days->count - 2) * (1 / sums[0].count + 1 / sums[1].count) + 1e-6;
}

/* A few stray requests on an idle weekend vary a great deal, and say nothing of the days that matter. */
static double weight_of_class(const struct class_sums sums[2], bool is_weekend)
{
    double own = sums[is_weekend].levels / fmax(sums[is_weekend].count, 1),
           other = sums[!is_weekend].levels / fmax(sums[!is_weekend].count, 1);
    return own > 0 ? fmin(pow(own / (QUIET_CLASS * other), 2), 1) : 0;
}

/* Weeks are counted back from the end. A day is set against its own week, and a week against the one before.
 */
static void measure_levels(const struct days *days, struct fc_traffic_history *history)
{
    struct class_sums sums[2];
    sum_classes(days, history->is_weekend, sums);
    double later = 0, latest = 0;
    for (int end = days->count; end > 0; end -= 7) {
        double recorded = 0, usual = 0, sum = 0, squares = 0, count = 0;
        for (int day = FC_MAX(end - 7, 0); day < end; day++) {
            const struct class_sums *own = &sums[history->is_weekend[day]];
            double typical = own->levels / own->count;
            recorded += days->levels[day];
            usual += typical;
            double departure = typical > 0 ? log_level(days, day, typical) - own->logs / own->count : 0;
            history->day_factors[day] = departure;
            double weight = weight_of_class(sums, history->is_weekend[day]);
            sum += weight * departure;
            squares += weight * departure * departure;
            count += weight;
        }
        for (int day = FC_MAX(end - 7, 0); day < end; day++)
            history->day_factors[day] = exp(history->day_factors[day] - sum / fmax(count, 1));
        double level = usual > 0 ? fmax(recorded / usual, 1e-3) : 1;
        latest = end == days->count ? level : latest;
        for (int day = FC_MAX(end - 7, 0); day < end; day++)
            history->since_grown[day] = fmin(fmax(latest / level, 1 / MOST_GROWTH), MOST_GROWTH);
        history->daily_squares += squares - sum * sum / fmax(count, 1);
        history->daily_count += (int)fmax(round(count) - 1, 0);
        for (int i = 0; end == days->count && i < 2; i++)
            history->levels[i] = level * sums[i].levels / fmax(sums[i].count, 1);
        if (end < days->count && end >= 7) {
            history->weekly_squares += pow(log(later / level), 2);
            history->weekly_count++;
        }
        later = level;
    }
    history->daily_count -= fmin(weight_of_class(sums, false), weight_of_class(sums, true)) > 0.5;
}

/* Of the days of one class that had traffic, but for `without`. It is flat when there are none. */
static void median_shape(const struct days *days, const bool *is_weekend, bool weekend, int without,
                         float *shape)
{
    float values[MOST_DAYS];
    double total = 0;
    for (int slot = 0; slot < days->slots; slot++) {
        size_t count = 0;
        for (int day = 0; day < days->count; day++)
            if (day != without && is_weekend[day] == weekend && days->levels[day] > 0)
                values[count++] = days->rates[day * days->slots + slot];
        total += shape[slot] = count ? (float)gsl_stats_float_median(values, 1, count) : 0;
    }
    /* Where most slots are empty, the few medians that are not must not be given the whole day's traffic. */
    double stretch = fmin(days->slots / total, MOST_STRETCH),
           rest = fmax(1 - stretch * total / days->slots, 0);
    for (int slot = 0; slot < days->slots; slot++)
        shape[slot] = (float)(shape[slot] * stretch + rest);
}

static const bool *find_jumps(struct fc_arena *arena, const float *shape, int slots)
{
    bool *is_abrupt = FC_NEW(arena, bool, (size_t)slots);
    int reach = (int)fc_ceil_div(AROUND_A_JUMP, FC_DAY / slots);
    for (int slot = 0; slot < slots; slot++) {
        double ratio = (shape[slot] + FC_SHAPE_FLOOR) / (shape[(slot + slots - 1) % slots] + FC_SHAPE_FLOOR);
        for (int i = -reach; i < reach && fmax(ratio, 1 / ratio) > JUMP; i++)
            is_abrupt[(slot + i + slots) % slots] = true;
    }
    return is_abrupt;
}

static void measure_shapes(struct fc_arena *arena, const struct days *days,
                           struct fc_traffic_history *history)
{
    float *departures = FC_NEW(arena, float, (size_t)(days->count * days->slots));
    for (int weekend = 0; weekend < 2; weekend++) {
        float *shape = FC_NEW(arena, float, (size_t)days->slots);
        median_shape(days, history->is_weekend, weekend, -1, shape);
        history->shapes[weekend] = shape;
        history->is_abrupt[weekend] = find_jumps(arena, shape, days->slots);
    }
    for (int day = 0; day < days->count; day++) {
        float *own = &departures[day * days->slots];
        if (days->levels[day] == 0)
            continue;
        median_shape(days, history->is_weekend, history->is_weekend[day], day, own);
        const float *usual = history->shapes[history->is_weekend[day]];
        /* A future multiplies it by the shape of all the days, which with few requests in a slot can be far
         * above that of the others. */
        for (int slot = 0; slot < days->slots; slot++)
            own[slot] =
                (float)((days->rates[day * days->slots + slot] - own[slot]) /
                        fmax(own[slot] + FC_SHAPE_FLOOR, (usual[slot] + FC_SHAPE_FLOOR) / MOST_STRETCH));
    }
    history->departures = departures;
}

static void measure_spikes(struct fc_arena *arena, const struct days *days,
                           struct fc_traffic_history *history)
{
    float *rates = FC_NEW(arena, float, (size_t)(days->count * days->slots));
    double slots[2] = {0};
    for (int i = 0; i < days->count * days->slots; i++) {
        bool is_weekend = history->is_weekend[i / days->slots];
        rates[i] = (float)(days->spikes[i] * history->since_grown[i / days->slots]);
        history->spike_levels[is_weekend] +=
            (rates[i] - history->spike_levels[is_weekend]) / ++slots[is_weekend];
    }
    history->spike_rates = rates;
}

static double measure_surge(const struct days *days, const struct fc_traffic_history *history)
{
    double highest = 0, usual = 0;
    for (int i = 0; i < days->count * days->slots; i++) {
        bool is_weekend = history->is_weekend[i / days->slots];
        highest = fmax(highest, days->levels[i / days->slots] * days->rates[i]);
        usual = fmax(usual, (history->levels[is_weekend] + history->spike_levels[is_weekend]) *
                                history->shapes[is_weekend][i % days->slots]);
    }
    for (size_t i = 0; i < history->spikes.count; i++)
        highest = fmax(highest, history->spikes.items[i].rate);
    return usual > 0 ? highest / usual : 1;
}

void fc_learn_history(struct fc_arena *arena, const struct fc_scenario *scenario,
                      const struct fc_traffic *traffic, struct fc_traffic_history *history)
{
    *history = (struct fc_traffic_history){0};
    fc_time whole_days = (fc_traffic_span(traffic) + RAGGED_END) / FC_DAY;
    if (whole_days < FEWEST_DAYS)
        return;
    struct fc_arena scratch = {0};
    history->slot = choose_slot(traffic);
    struct days days = {(int)FC_MIN(whole_days, MOST_DAYS), (int)(FC_DAY / history->slot)};
    days.rates = FC_NEW(&scratch, float, (size_t)(days.count * days.slots));
    days.levels = FC_NEW(&scratch, double, (size_t)days.count);
    days.spikes = FC_NEW(&scratch, float, (size_t)(days.count * days.slots));
    history->spikes = fc_find_spikes(arena, traffic, LONGEST_SEARCH);
    read_days(scenario, traffic, history->slot, &history->spikes, &days);
    split_into_days(&scratch, &days, history->slot);

    bool *is_weekend = FC_NEW(arena, bool, (size_t)days.count);
    for (int day = 0; day < days.count; day++)
        is_weekend[day] = fc_is_weekend(days.first + day * FC_DAY);
    history->has_weekend = weekend_differs(&days, is_weekend);
    for (int day = 0; day < days.count; day++)
        is_weekend[day] &= history->has_weekend;
    history->days = days.count;
    history->slots = days.slots;
    history->day_begins = fc_modulo(days.first, FC_DAY);
    history->is_weekend = is_weekend;
    history->day_factors = FC_NEW(arena, double, (size_t)days.count);
    history->since_grown = FC_NEW(arena, double, (size_t)days.count);
    history->first_day = fc_clock_time(&scenario->calendar, days.first, days.first) - scenario->start -
                         fc_traffic_window(traffic)->begins;
    measure_levels(&days, history);
    measure_spikes(arena, &days, history);
    measure_shapes(arena, &days, history);
    history->surge = measure_surge(&days, history);
    fc_arena_free(&scratch);
}

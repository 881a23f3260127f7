/* Finds a recording's spikes: minutes whose rate is, beyond chance, several times both their *base*, which is
 * the median of the hours around them, and the median of the same minute on the days around them. So neither
 * a step, such as the start of office hours, nor a job that runs every night is a spike.
 *
 * Spikes are kept out of the levels and shapes that futures multiply together. On a quiet day they would be
 * most of the level, and one would be multiplied by another into a surge far above any that was recorded. */
#include "sim/futures/model.h"

#include <gsl/gsl_movstat.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum { MINUTES_AROUND = 180, DAYS_AROUND = 7, MINUTES_A_DAY = FC_DAY / FC_MINUTE };

#define TIMES_THE_BASE 3.0
#define DEVIATIONS 5.0 /* of a Poisson count */

struct minutes {
    double *rates, floor;
    double requests; /* in a minute, at a rate of 1 */
    int count;
};

static bool stands_out(const struct minutes *minutes, int at, double base)
{
    return minutes->rates[at] > TIMES_THE_BASE * (base + minutes->floor) &&
           (minutes->rates[at] - base) * minutes->requests > DEVIATIONS * sqrt(base * minutes->requests + 1);
}

static double on_other_days(const struct minutes *minutes, int at)
{
    double rates[2 * DAYS_AROUND];
    size_t count = 0;
    for (int day = -DAYS_AROUND; day <= DAYS_AROUND; day++)
        if (day && at + day * MINUTES_A_DAY >= 0 && at + day * MINUTES_A_DAY < minutes->count)
            rates[count++] = minutes->rates[at + day * MINUTES_A_DAY];
    return gsl_stats_median(rates, 1, count);
}

static double *running_median(const struct minutes *minutes)
{
    size_t count = (size_t)minutes->count;
    double *medians = fc_alloc(count, sizeof *medians);
    gsl_vector_view from = gsl_vector_view_array(minutes->rates, count),
                    to = gsl_vector_view_array(medians, count);
    gsl_movstat_workspace *workspace = fc_allocated(gsl_movstat_alloc(2 * MINUTES_AROUND + 1));
    gsl_movstat_median(GSL_MOVSTAT_END_PADZERO, &from.vector, &to.vector, workspace);
    gsl_movstat_free(workspace);
    return medians;
}

struct fc_recorded_spikes fc_find_spikes(struct fc_arena *arena, const struct fc_traffic *traffic,
                                         fc_time longest)
{
    fc_time span = fc_traffic_span(traffic), first = FC_MAX(span - longest, 0) / FC_MINUTE * FC_MINUTE;
    struct minutes minutes = {.floor = FC_SHAPE_FLOOR * fc_recorded_rate(traffic, first, span),
                              .requests = fc_seconds(FC_MINUTE) *
                                          (traffic->process == FC_TRACE ? 1 : fc_traffic_scale(traffic)),
                              .count = (int)((span - first) / FC_MINUTE)};
    minutes.rates = fc_alloc((size_t)minutes.count, sizeof *minutes.rates);
    for (int i = 0; i < minutes.count; i++)
        minutes.rates[i] = fc_recorded_rate(traffic, first + i * FC_MINUTE, first + (i + 1) * FC_MINUTE);
    double *around = running_median(&minutes);
    struct fc_recorded_spike *items = NULL;
    size_t count = 0, capacity = 0;
    for (int i = 0; i < minutes.count; i++) {
        if (!stands_out(&minutes, i, around[i]) || !stands_out(&minutes, i, on_other_days(&minutes, i)))
            continue;
        items = fc_reserve(items, &capacity, count + 1, sizeof *items);
        items[count++] =
            (struct fc_recorded_spike){first + i * FC_MINUTE, minutes.rates[i], minutes.rates[i] - around[i]};
    }
    free(around);
    free(minutes.rates);
    return (struct fc_recorded_spikes){fc_arena_adopt(arena, items), count};
}

size_t fc_spikes_before(const struct fc_recorded_spikes *spikes, fc_time position)
{
    size_t low = 0, high = spikes->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spikes->items[middle].at + FC_MINUTE <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double fc_rate_of_spikes(const struct fc_recorded_spikes *spikes, fc_time from, fc_time to)
{
    double sum = 0;
    for (size_t i = fc_spikes_before(spikes, from); i < spikes->count && spikes->items[i].at < to; i++) {
        const struct fc_recorded_spike *spike = &spikes->items[i];
        sum += spike->excess * (double)(FC_MIN(spike->at + FC_MINUTE, to) - FC_MAX(spike->at, from));
    }
    return sum / (double)(to - from);
}

#include "sim/output/metrics/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void fc_histogram_merge(struct fc_histogram *into, const struct fc_histogram *from)
{
    if (!from->count)
        return;
    for (int octave = fc_octave_of(from->min); octave <= fc_octave_of(from->max); octave++) {
        if (!from->octaves[octave])
            continue;
        int64_t *buckets = fc_histogram_octave(into, octave);
        for (int i = 0; i < FC_BUCKETS; i++)
            buckets[i] += from->octaves[octave][i];
    }
    into->min = into->count ? FC_MIN(into->min, from->min) : from->min;
    into->max = FC_MAX(into->max, from->max);
    into->count += from->count;
    into->sum += from->sum;
}

void fc_histogram_clear(struct fc_histogram *histogram)
{
    for (int octave = fc_octave_of(histogram->min); octave <= fc_octave_of(histogram->max); octave++)
        if (histogram->octaves[octave])
            memset(histogram->octaves[octave], 0, FC_BUCKETS * sizeof(int64_t));
    histogram->count = histogram->min = histogram->max = 0;
    histogram->sum = 0;
}

void fc_histogram_free(struct fc_histogram *histogram)
{
    for (int octave = 0; octave < FC_OCTAVES; octave++)
        free(histogram->octaves[octave]);
}

/* The middle of the bucket that holds the value of this rank, counted from 0. */
static fc_time value_at(const struct fc_histogram *histogram, int64_t rank)
{
    if (rank == 0)
        return histogram->min;
    if (rank >= histogram->count - 1)
        return histogram->max;
    for (int octave = fc_octave_of(histogram->min); octave < FC_OCTAVES; octave++) {
        for (int i = 0; histogram->octaves[octave] && i < FC_BUCKETS; i++) {
            rank -= histogram->octaves[octave][i];
            if (rank >= 0)
                continue;
            fc_time width = octave ? INT64_C(1) << (octave - 1) : 1;
            fc_time middle = (octave ? FC_BUCKETS + i : i) * width + width / 2;
            return FC_MAX(histogram->min, FC_MIN(middle, histogram->max));
        }
    }
    return histogram->max;
}

double fc_histogram_quantile(const struct fc_histogram *histogram, double share)
{
    if (!histogram->count)
        return NAN;
    double rank = share * (double)(histogram->count - 1), below = floor(rank);
    double low = fc_seconds(value_at(histogram, (int64_t)below));
    return low + (rank - below) * (fc_seconds(value_at(histogram, (int64_t)below + 1)) - low);
}

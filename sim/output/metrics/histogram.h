/* Durations in log buckets, 64 to an octave, so a percentile is within 0.8%. The mean and the extremes are
 * exact. A zeroed histogram is empty. */
#pragma once

#include "models/base/memory.h"
#include "models/base/time.h"

enum { FC_OCTAVES = 58, FC_BUCKETS = 64 };

struct fc_histogram {
    int64_t count;
    fc_time min, max;
    fc_wide sum;
    int64_t *octaves[FC_OCTAVES]; /* allocated on first use, since latencies span few */
};

/* Octaves 0 and 1 have buckets 1 ns wide. */
static inline int fc_octave_of(fc_time value)
{
    return 58 - __builtin_clzll((uint64_t)value | 32);
}

static inline int64_t *fc_histogram_octave(struct fc_histogram *histogram, int octave)
{
    if (FC_RARELY(!histogram->octaves[octave]))
        histogram->octaves[octave] = fc_alloc(FC_BUCKETS, sizeof(int64_t));
    return histogram->octaves[octave];
}

static inline void fc_histogram_add_many(struct fc_histogram *histogram, fc_time value, int64_t count)
{
    int octave = fc_octave_of(value);
    fc_histogram_octave(histogram, octave)[((uint64_t)value >> (octave - (octave > 0))) % FC_BUCKETS] +=
        count;
    if (FC_RARELY(value < histogram->min || !histogram->count))
        histogram->min = value;
    if (FC_RARELY(value > histogram->max))
        histogram->max = value;
    histogram->count += count;
    histogram->sum += (fc_wide)value * count;
}

static inline void fc_histogram_add(struct fc_histogram *histogram, fc_time value)
{
    fc_histogram_add_many(histogram, value, 1);
}

void fc_histogram_merge(struct fc_histogram *into, const struct fc_histogram *from);

/* Empties it, keeping its memory. */
void fc_histogram_clear(struct fc_histogram *histogram);
void fc_histogram_free(struct fc_histogram *histogram);

/* In seconds, interpolated between ranks as NumPy does; NaN when it is empty. */
double fc_histogram_quantile(const struct fc_histogram *histogram, double share);

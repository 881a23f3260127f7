/* A small count is taken to be negative binomial. A large one follows the Cornish-Fisher expansion, no more
 * skewed than an exponential. */
#include "sim/flow/count_law.h"

#include <math.h>

#include "models/base/time.h"

#define FEW 6.0

struct fc_count_law fc_count_law_of(double mean, double variance, double asymmetry)
{
    double bend = asymmetry / 6;
    if (9 * bend * bend > variance)
        bend = sqrt(variance) / 3;
    return (struct fc_count_law){mean, variance, mean <= FEW && variance >= 0.7 * mean,
                                 sqrt(variance - 2 * bend * bend), bend};
}

int64_t fc_count_at(const struct fc_count_law *law, double z)
{
    if (law->mean <= 0)
        return 0;
    if (!law->is_small) {
        /* The expansion is held at its lowest point. */
        if (2 * law->bend * z < -law->deviation)
            z = -law->deviation / (2 * law->bend);
        double count = law->mean + law->deviation * z + law->bend * (z * z - 1);
        return count > 0 ? (int64_t)(count + 0.5) : 0;
    }
    /* The chance of none is at least 1 - mean, and the normal law rises no faster than 0.4. That spares a
     * quiet fleet's ticks the costly functions below. */
    if (0.5 + 0.4 * FC_MAX(z, 0) < 1 - law->mean)
        return 0;
    double ratio = FC_MAX(law->variance / law->mean, 1.001);
    double left = 0.5 * erfc(-z * M_SQRT1_2), shape = law->mean / (ratio - 1), chance = pow(ratio, -shape);
    int64_t count = 0;
    for (; left > chance && chance > 1e-12; count++) {
        left -= chance;
        chance *= (shape + (double)count) / ((double)count + 1) * (1 - 1 / ratio);
    }
    return count;
}

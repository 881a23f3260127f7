/* Steps:
 *   1. Find the shortest stretch of the day that had the share of the spikes' requests.
 *   2. Lengthen it at each end by the mean gap between spikes, since later ones may stray as far.
 *   3. Provide for the highest spike throughout it, on every day. */
#include "sim/plan/space/spike_hours.h"

struct stretch {
    int first, length; /* in slots; it may pass midnight */
};

static struct stretch shortest_with(const double day[FC_DAY_SLOTS], double requests)
{
    struct stretch best = {0, FC_DAY_SLOTS};
    for (int first = 0; first < FC_DAY_SLOTS; first++) {
        int length = 0;
        for (double sum = 0; length < best.length && sum < requests * (1 - 1e-9); length++)
            sum += day[(first + length) % FC_DAY_SLOTS];
        best = length < best.length ? (struct stretch){first, length} : best;
    }
    return best;
}

bool fc_cover_spikes(const struct fc_spike_times *spikes, struct fc_spike_cover cover, double *rates)
{
    double day[FC_DAY_SLOTS] = {0}, weekdays = 0, weekend = 0;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        day[slot % FC_DAY_SLOTS] += spikes->requests[slot];
        *(slot < 5 * FC_DAY_SLOTS ? &weekdays : &weekend) += spikes->requests[slot];
    }
    struct stretch hours = shortest_with(day, cover.share * (weekdays + weekend));
    int margin = spikes->count > 1 ? hours.length / (spikes->count - 1) : FC_DAY_SLOTS,
        length = hours.length + 2 * margin;
    for (int slot = 0; slot < FC_WEEK_SLOTS; slot++) {
        int into = (slot + FC_DAY_SLOTS - hours.first + margin) % FC_DAY_SLOTS;
        /* Hours that pass midnight belong to the day of their spikes. */
        int dated = length < FC_DAY_SLOTS ? (slot - into + margin + FC_WEEK_SLOTS) % FC_WEEK_SLOTS : slot;
        bool is_quiet = (dated < 5 * FC_DAY_SLOTS) == (weekdays / 5 < weekend / 2);
        rates[slot] = into < length ? spikes->highest * (is_quiet ? cover.quiet_days : 1) : 0;
    }
    return spikes->highest > 0;
}

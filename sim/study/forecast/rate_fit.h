/* Explains a recorded rate as a repeating profile, a trend, and spikes where the recording rises above both.
 */
#pragma once

#include "sim/study/forecast/traffic_summary.h"

enum { FC_MOST_SLOTS = 7 * 24, FC_MOST_FITTED_SPIKES = 24 };

struct fc_rate_fit {
    fc_time period; /* a week, a day, or the whole of a shorter recording */
    size_t slot_count;
    double rates[FC_MOST_SLOTS]; /* at time 0, for equal shares of the period */
    bool trend_sought;
    double growth,
        growth_error; /* in the logarithm, each second; no growth unless it is twice its standard error */
    struct fc_spike spikes[FC_MOST_FITTED_SPIKES];
    size_t spike_count;
};

void fc_fit_rate(const struct fc_traffic_summary *source, const struct fc_clock *clock,
                 struct fc_rate_fit *fit);

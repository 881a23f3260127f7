/* How a provider turns a node's life into billed time. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"
#include "models/lifecycle/phase.h"

enum fc_rounding { FC_ROUND_UP, FC_ROUND_DOWN };

struct fc_billing {
    fc_time increment, minimum;
    enum fc_phase from;
    enum fc_rounding rounding;
    fc_time refund_within;
    double multiplier;
};

extern const struct fc_param fc_billing_params[];

/* For a lease that has ended after `metered` on the meter. */
fc_time fc_billed_time(const struct fc_billing *billing, fc_time metered);

static inline double fc_cost(double price_per_hour, double ns)
{
    return price_per_hour * (ns / (double)FC_HOUR);
}

/* The stretch of time that is billed, and its bins and months. */
#pragma once

#include "models/base/time.h"

struct fc_billing_period {
    fc_time start; /* nanoseconds since 1970 at time 0: clock hours go by it */
    fc_time duration, interval, burn_in;
};

/* Month 0 is the burn-in. The others last 730 hours each from its end, the last being cut short. */
static inline int fc_month_of(const struct fc_billing_period *period, fc_time at)
{
    return at < period->burn_in ? 0 : 1 + (int)((at - period->burn_in) / FC_MONTH);
}

static inline int fc_month_count(const struct fc_billing_period *period)
{
    return fc_month_of(period, period->duration - 1) + 1;
}

/* Of the month after the last, it is `duration`. */
static inline fc_time fc_month_start(const struct fc_billing_period *period, int month)
{
    return month ? FC_MIN(period->burn_in + (month - 1) * FC_MONTH, period->duration) : 0;
}

static inline fc_time fc_month_length(const struct fc_billing_period *period, int month)
{
    return fc_month_start(period, month + 1) - fc_month_start(period, month);
}

#include "models/billing/meter.h"

static const char *const roundings[] = {"up", "down", NULL};

const struct fc_param fc_billing_params[] = {
    {FC_FIELD(struct fc_billing, increment, DURATION), .given = FC_GIVEN_TERM, .fallback = "1s",
     .positive = true, .help = "A lease is billed in whole multiples of this"},
    {FC_FIELD(struct fc_billing, minimum, DURATION), .given = FC_GIVEN_TERM, .fallback = "0",
     .help = "The least a lease is billed"},
    {FC_FIELD(struct fc_billing, from, CHOICE), .given = FC_GIVEN_TERM, .fallback = "provision",
     .choices = fc_phase_names, .help = "The first cold-start phase that is billed"},
    {FC_FIELD(struct fc_billing, rounding, CHOICE), .given = FC_GIVEN_TERM, .fallback = "up",
     .choices = roundings,
     .help = "Which way a part of an increment goes. With `down`, as on Azure, very short leases can give a "
             "`busy_share` above 1"},
    {FC_FIELD(struct fc_billing, refund_within, DURATION), .given = FC_GIVEN_TERM,
     .help = "A spot node that the provider reclaims after less than this on the meter is free, though its "
             "time counts in `gpu_hours`"},
    {FC_FIELD(struct fc_billing, multiplier, REAL), .given = FC_GIVEN_PRICE, .positive = true, .max = 100,
     .help = "A factor on the node, CPU and memory prices: a regional surcharge, or a negotiated discount"},
    {0},
};

fc_time fc_billed_time(const struct fc_billing *billing, fc_time metered)
{
    int64_t increments = billing->rounding == FC_ROUND_UP ? fc_ceil_div(metered, billing->increment)
                                                          : metered / billing->increment;
    return FC_MAX(increments * billing->increment, billing->minimum);
}

/* What is billed beside the nodes themselves. A gigabyte is 10^9 bytes. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

struct fc_stored {
    double size, price_per_gb_month;
};

/* For an hour. */
static inline double fc_storage_rate(struct fc_stored stored)
{
    return stored.size / 1e9 * stored.price_per_gb_month * ((double)FC_HOUR / (double)FC_MONTH);
}

/* Of a pool. */
struct fc_charges {
    struct fc_stored disk;
    double weights_price_per_gb;
    double per_node;
};

struct fc_egress_tier {
    double up_to; /* bytes a month; 0 in the last */
    double price_per_gb;
};

struct fc_egress {
    double per_request, per_token; /* bytes */
    struct fc_param_list tiers;
};

/* Of a strategy. */
struct fc_overhead {
    double control_plane, operations; /* for an hour */
    struct fc_stored storage;
    struct fc_egress egress;
};

extern const struct fc_param fc_charges_params[], fc_overhead_params[];

/* For what is sent in one month or, with the tiers narrowed in proportion, in a part of one. */
double fc_egress_cost(const struct fc_egress *egress, double bytes, fc_time span);

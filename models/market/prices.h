/* A price that moves: each holds until the next. */
#pragma once

#include <stddef.h>

#include "models/base/time.h"

/* The first step is from time 0. */
struct fc_price_curve {
    struct fc_price_step {
        fc_time from;
        double price;  /* for an hour */
        double before; /* what a node has cost from time 0 to `from` */
    } * steps;
    size_t count;
};

/* `until` receives the time of the next step, or FC_NEVER. */
double fc_price_at(const struct fc_price_curve *curve, fc_time at, fc_time *until);
double fc_price_between(const struct fc_price_curve *curve, fc_time from, fc_time to);

/* A burstable node earns credit all the time and spends it in steps. An unlimited one pays for debt beyond
 * the credit cap, and for what it still owes when it stops. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

enum fc_burst_mode { FC_BURST_STANDARD, FC_BURST_UNLIMITED };

struct fc_burst {
    double baseline; /* 0 when the node is not burstable */
    fc_time accrues_for, initial;
    enum fc_burst_mode mode;
    double surplus_price;
};

extern const struct fc_param fc_burst_params[];

/* In millionths of a nanosecond at full speed, so that it comes out the same however time is cut up. */
struct fc_credit {
    fc_wide balance;
    fc_time since, busy; /* when it was last brought up to date, and the node's busy time then */
};

enum { FC_CREDIT_PER_NS = 1000000 };

struct fc_credit fc_credit_open(const struct fc_burst *burst, fc_time now);

/* The busy time since the last call must have come before the idle time. Returns the debt that is now too old
 * to be worked off. */
fc_wide fc_credit_update(struct fc_credit *credit, const struct fc_burst *burst, fc_time now, fc_time busy);

/* From `since`: how long a node in debt must rest, and how long one that is not may work before it is. */
fc_time fc_credit_rest(const struct fc_credit *credit, const struct fc_burst *burst);
fc_time fc_credit_lasts(const struct fc_credit *credit, const struct fc_burst *burst);

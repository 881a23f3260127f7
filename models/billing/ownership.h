/* Nodes that are bought: what they cost an hour, used or not. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

struct fc_ownership {
    int nodes;
    double price; /* of one */
    fc_time life;
    double residual, cost_of_capital, maintenance; /* shares */
    double pue, electricity, colocation;
    double staff; /* for an hour */
};

extern const struct fc_param fc_ownership_params[];

/* Each is for all the nodes and an hour. Together the first two are the level payment that a spreadsheet's
 * PMT gives for monthly instalments. */
double fc_depreciation_rate(const struct fc_ownership *owned);
double fc_capital_rate(const struct fc_ownership *owned);
double fc_maintenance_rate(const struct fc_ownership *owned);
double fc_colocation_rate(const struct fc_ownership *owned, double node_watts);

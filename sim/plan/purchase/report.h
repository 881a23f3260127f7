/* What a policy comes to over the paths, as plain data. Money is not discounted, and months count from 0. */
#pragma once

#include "sim/plan/purchase/policy.h"

struct fc_range {
    double p10, p50, p90, mean;
};

enum { FC_FAN_QUANTILES = 3 };

static inline double fc_fan_value(const struct fc_range *range, int quantile)
{
    return (double[]){range->p10, range->p50, range->p90}[quantile];
}

enum fc_series {
    FC_SERIES_TRAFFIC,
    FC_SERIES_PRICE,
    FC_SERIES_NODES,
    FC_SERIES_COMMITTED,
    FC_SERIES_COST,
    FC_SERIES_CASH,
    FC_SERIES_ON_DEMAND_CASH,
    FC_SERIES_COUNT
};

extern const struct fc_series_name {
    const char *name, *meaning;
} fc_series_names[FC_SERIES_COUNT];

struct fc_purchase_row {
    const char *name, *kind, *instance;
    int month, term, lead_time;
    double count, price; /* the second for a node-hour, with all that it costs */
    double obligation, upfront;
    bool is_held;
    double *nodes; /* by month; NULL unless they take the place of rented ones */
};

/* At this review, top up the offer and all longer ones to `cover` of the mean need. */
struct fc_review {
    const char *name;
    int month;
    double cover;
    double traffic; /* the factor on today's from which that buys anything, with nothing bought in between */
};

/* The steady yearly falls at which today's purchase of an offer, or else its first node, costs as much as
 * shorter terms and rent would. 0 where it does not pay even with none, and NaN where it always does. */
struct fc_term_limit {
    const char *name;
    double price_fall, traffic_fall;
    bool is_signed;
};

struct fc_renting_later {
    double cost;       /* the mean; 0 where that would save nothing, and the rest is then not set */
    const char *fleet; /* its instance */
    int month;         /* in which it would first be rented, on the central path; or 0 */
    double traffic;    /* from which it costs less at today's prices, over today's; or 0 */
};

struct fc_horizon {
    int months, review_every, paths;
    struct fc_range cost, on_demand_cost, owed_at_end;
    double discounted;          /* the mean cost */
    double waste_after;         /* the part of the undiscounted mean that falls after the horizon */
    double obligation, upfront; /* of what is signed today */
    double fees_in_vain;        /* a month, of what is held and has no use */
    bool has_offers, binds;     /* the second if it ever signs or holds anything */
    double api_cost;            /* the mean that goes to an API in months when that takes the fleet's place */
    bool uses_terms;            /* as `binds`, but for what it holds and has no use for */
    /* Of the API alone, were a fleet rented whenever that costs less. */
    struct fc_renting_later renting_later;
    struct fc_stranding {
        double chance, size;    /* the second is the mean waste, where it happens */
    } stranded, stranded_today; /* of all commitments; and of those signed today or before */
    struct fc_range *by_month[FC_SERIES_COUNT];
    double *sample_path[FC_SERIES_COUNT];
    struct fc_purchase_row *purchases; /* on the central path, in order of time */
    int purchase_count;

    /* The caller sets these: the design as it was sized for other traffic, in order. */
    struct fc_size_at {
        double traffic;
        const char *name; /* NULL where no size that could be tried holds */
    } * sizes;
    int size_count;

    /* fc_weigh_alternatives sets the rest. */
    struct fc_range hindsight_cost;
    double cost_of_waiting;
    const char *waits_on; /* the other finalist with which it costs that; else NULL */
    struct fc_review *reviews;
    struct fc_term_limit *term_limits;
    int review_count, term_limit_count;
};

/* The mean by which it is set beside others. */
static inline double fc_compared_cost(const struct fc_horizon *horizon)
{
    return horizon->renting_later.cost > 0 ? horizon->renting_later.cost : horizon->cost.mean;
}

/* Parts are bought apart, and meet the same paths. */
struct fc_purchase_part {
    struct fc_purchase_problem problem;
    struct fc_solution solution;
    const char
        *workload; /* by which its rules are told from the other parts'; NULL when it is the only one */

    /* Each cost is 0 where it was not worked out. */
    struct fc_solution
        unsigned_on_api; /* nothing is signed, and each month takes the cheaper of the API and rent */
    struct fc_renting_later renting_later;         /* under that; it names no fleet */
    struct fc_solution with_offer[FC_MOST_OFFERS]; /* the best that was found to sign each offer today */
};

/* `whole` has the traffic of all the parts. */
struct fc_horizon fc_report_purchase(struct fc_arena *arena, const struct fc_purchase_part *parts, int count,
                                     const struct fc_paths *whole);

/* alternatives.c: hindsight, waiting, and the points at which the answer would change. */
void fc_weigh_alternatives(struct fc_arena *arena, const struct fc_purchase_part *parts, int count,
                           struct fc_horizon *horizon);

/* It sorts them. */
struct fc_range fc_range_of(double *values, int count);

/* What it adds to the mean cost to sign nothing until the first review. */
double fc_cost_of_putting_off(const struct fc_purchase_part *parts, int count);

bool fc_signs_today(const struct fc_purchase_part *part);

/* shared_limits.c. The parts must have been solved. */
void fc_pool_unused_limits(struct fc_arena *arena, struct fc_purchase_part *parts, int count);

/* A promise to pay for a term, in return for a lower rate. */
#pragma once

#include "models/base/param.h"
#include "models/base/time.h"

enum fc_commitment_kind {
    FC_RESERVED,
    FC_SAVINGS_PLAN,
    FC_COMMITTED_USE,
    FC_CAPACITY_BLOCK,
    FC_SUSTAINED_USE
};
enum fc_matching { FC_POOLED_HOURLY, FC_CONCURRENT };

/* Ends with NULL. */
extern const char *const fc_commitment_kinds[];

struct fc_commitment {
    enum fc_commitment_kind kind;
    const char *name; /* may be NULL */
    fc_time start, term;
    bool renew;
    double upfront; /* for a term: of each node, or of a whole savings plan */

    int count;
    double price; /* for a node-hour, beside `upfront` */
    enum fc_matching matching;
    fc_time ends_early, notice; /* of a capacity block */

    double spend;      /* a savings plan's, for an hour; `upfront` is a part of it */
    bool one_instance; /* such a plan is used before the others */

    const double *tiers; /* sustained use: the share of the price in each equal part of a month */
    int tier_count;

    const bool *covers;      /* by pool, counted through the strategy */
    const double *discounts; /* likewise, for a savings plan */
};

/* The keys that all kinds have, and those of each kind. */
extern const struct fc_param fc_commitment_params[], fc_term_params[], fc_reservation_params[],
    fc_savings_plan_params[], fc_capacity_block_params[], fc_sustained_use_params[];

/* When it stops paying and covering. */
static inline fc_time fc_commitment_end(const struct fc_commitment *commitment)
{
    return commitment->renew ? FC_NEVER : commitment->start + commitment->term - commitment->ends_early;
}

static inline bool fc_commitment_in_force(const struct fc_commitment *commitment, fc_time at)
{
    return commitment->start <= at && at < fc_commitment_end(commitment);
}

/* What it costs an hour while in force, with the up-front payment spread over the term. */
double fc_commitment_rate(const struct fc_commitment *commitment);

/* All that is owed for the terms that begin before `duration`. */
double fc_commitment_obligation(const struct fc_commitment *commitment, fc_time duration);

/* The time that goes unbilled when a node is used for `used` of a month that lasts `month`. */
double fc_sustained_use_saving(const struct fc_commitment *commitment, double used, double month);

/* A way to pay for nodes by the term, as a plan weighs it. Times are whole months. Money is for one node, at
 * today's prices. */
#pragma once

#include <stdbool.h>

enum { FC_MOST_OFFERS = 12 };

enum fc_offer_use {
    FC_COVERS_RENT,    /* it takes the place of nodes on demand */
    FC_COVERS_NOTHING, /* it is for nodes that the design does not use */
    FC_IS_OWN_POOL     /* the design runs on these nodes, and never rents in their place */
};

struct fc_offer {
    const char *name, *kind, *instance;
    int term, lead_time;
    double fee, upfront; /* each month, and on signing */
    double written_off;  /* what `upfront` costs over the term: less for a node that is then sold */
    bool is_financed;    /* that includes the cost of capital */
    double running;      /* each month; unlike those, it does not move with the market */
    double staff;        /* each month, for all the nodes together */

    bool is_standing;   /* it can be signed at every review, and not only today */
    double least, most; /* nodes, unless it is standing; `most` is 0 for no limit */
    const double *ramp; /* the share of them that is delivered and paid for in each of the first months */
    int ramp_months;

    enum fc_offer_use use;
    bool is_listed;  /* its price is the catalog's */
    double discount; /* of a savings plan */
};

/* What a node costs a month. */
static inline double fc_offer_rate(const struct fc_offer *offer)
{
    return offer->fee + offer->written_off / offer->term + offer->running;
}

/* One that is signed already, or that a strategy states. */
struct fc_contract {
    const struct fc_offer *offer;
    int month;
    double count; /* a savings plan may come to part of a node */
    bool is_held;
    double awaited; /* nodes that a ramp still holds back, whose payment up front is already being spread */
};

/* What its nodes cost a month. */
static inline double fc_contract_fee(struct fc_contract contract)
{
    const struct fc_offer *offer = contract.offer;
    return (contract.count > 0 ? contract.count * fc_offer_rate(offer) + offer->staff : 0) +
           contract.awaited * offer->written_off / offer->term;
}

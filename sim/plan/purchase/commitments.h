/* From a design's runs to the problem of its purchase. A commitment changes no request's fate, so weighing
 * one takes no runs of its own. */
#pragma once

#include "sim/input/plan/choice.h"
#include "sim/plan/purchase/policy.h"
#include "sim/plan/space/service.h"
#include "sim/study/outcome.h"

struct fc_outcome_list {
    const struct fc_run_outcome *const *items;
    int count;
};

/* A strategy as it was run at today's traffic, and what it could sign. */
struct fc_buyer {
    const struct fc_service *service;
    const struct fc_scenario *scenario; /* its only strategy's own commitments are judged as they stand */
    const struct fc_offer_list *offers;
    struct fc_outcome_list runs;
    bool owns_fixed_fleet;
};

/* Whether it has anything to sign, or has signed. */
bool fc_has_terms(const struct fc_buyer *buyer);

/* With no commitments, from runs at `factor` times the buyer's own traffic. */
struct fc_need fc_need_in(const struct fc_buyer *buyer, struct fc_outcome_list runs, double factor);

struct fc_need_terms fc_need_terms_of(const struct fc_buyer *buyer);

/* On all the service's paths, and within its limits. The needs are in order of level. */
struct fc_purchase_problem fc_problem_of(struct fc_arena *arena, const struct fc_buyer *buyer,
                                         const struct fc_need *needs, int count);

/* For the search: on a few paths, with a fleet in proportion to demand. Savings are for a month of today's
 * traffic, beyond what the runs had. */
struct fc_rough_purchase {
    struct fc_commitment_choice today;
    double saving_today;
    double saving; /* at the share of the bill that the policy saves over the horizon */
};

/* What turns a cost over the horizon into today's. */
static inline double fc_later_saving(const struct fc_rough_purchase *purchase)
{
    return purchase->saving - purchase->saving_today;
}

struct fc_rough_purchase fc_rough_purchase(const struct fc_buyer *buyer);

struct fc_commitment_choice fc_signed_today(const struct fc_offer_list *offers, struct fc_policy policy);

/* What a run's commitments would have come to, were they these. */
struct fc_terms fc_terms_in(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                            const struct fc_run_outcome *run);

/* A mean for a month, were these in place of the commitments that the runs had; negative where too few nodes
 * run. */
double fc_saving_in_their_place(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                                struct fc_outcome_list runs);

/* The same, but a choice of nothing leaves the runs as they were. */
double fc_expected_saving(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                          struct fc_outcome_list runs);

/* A mean, against no commitments, as these stand in a month from today. */
double fc_saving_in_month(const struct fc_plan_input *input, const struct fc_commitment_choice *choice,
                          struct fc_outcome_list runs, int month);

/* A whole strategy, with its commitments, that is judged on futures which the search never saw. */
#pragma once

#include "sim/plan/confirm/exact_check.h"
#include "sim/plan/purchase/report.h"

enum fc_judgement { FC_NOT_JUDGED, FC_CONFIRMED, FC_MISSED, FC_TOO_CLOSE, FC_TOO_RARE };

/* So many spot outages, or else crashes or reclaims, must be spanned for a mean to be judged. */
enum { FC_FEWEST_LOSSES = 10 };

/* A winner is judged on more futures and more exact requests than the rest. */
enum fc_rigor { FC_AS_RIVAL, FC_AS_WINNER };

struct fc_finalist {
    const char *name;
    struct fc_pick *parts; /* one for each of the planner's, or one in all */
    struct fc_commitment_choice *commitments;
    int part_count;
    struct fc_candidate *candidate; /* read */

    enum fc_judgement judgement;
    enum fc_rigor rigor;
    enum fc_fidelity fidelity;     /* of its fresh runs */
    struct fc_agreement agreement; /* where the flow model played it */
    int checks;                    /* against the exact engine, so far */
    struct fc_estimate fresh;      /* it may have no runs */
    /* Lower bounds at the plan's confidence. */
    double holds_bound, attainment_bound;
    int bound_workload;

    int month_in_force;        /* by which what it signs today has arrived; `fresh` is for such a month */
    bool may_be_oversized;     /* the budget had stopped the search for a smaller size when it was chosen */
    bool is_ranked_by_horizon; /* it, or another finalist, signs, holds or owns anything within the horizon */
    double horizon_factor; /* its cost over the horizon is in proportion to this, times that of today; 0 if
                              not known */
    const struct fc_resizing **at_levels;     /* of traffic, over the horizon; NULL where it was not sized */
    const struct fc_purchase_part *purchases; /* by part; NULL until they are planned, */
    struct fc_horizon *horizon;               /* as is this */

    /* The same before its least replicas were raised to the nodes that it pays for; NULL where they were not.
     */
    const struct fc_finalist *unraised;

    struct fc_stress_result *stresses; /* by the answer's conditions */
    struct fc_finalist *next;
};

/* The same picks give the same finalist. */
struct fc_finalist *fc_finalist_for(struct fc_planner *planner, const struct fc_pick *parts, int count);

/* Plays it in the first `count` fresh futures. False when it had to stop, or cannot run; it has then been
 * judged to miss. */
bool fc_play_fresh(struct fc_planner *planner, struct fc_finalist *finalist, enum fc_fidelity fidelity,
                   int count, struct fc_outcome_list *runs);

/* It keeps its runs, which the caller bills again. False, with nothing changed, if it cannot be read so. */
bool fc_change_commitments(struct fc_planner *planner, struct fc_finalist *finalist,
                           struct fc_commitment_choice *commitments);

/* Its cost over the other's, in the futures that both have played. That is over the horizon if either is
 * ranked so. Otherwise it is today's, since one can be changed for the other at any time. In a closed loop it
 * is for as many requests. */
double fc_cost_over(const struct fc_finalist *finalist, const struct fc_finalist *other);

/* Of the nodes that it owns. */
double fc_purchase_price(const struct fc_finalist *finalist);

/* judge.c. Sets its agreement, unless the search played it exactly. False when it had to stop. */
bool fc_check_finalist(struct fc_planner *planner, struct fc_finalist *finalist, enum fc_rigor rigor);

/* judge.c. Checks it too. False when it had to stop. */
bool fc_judge_finalist(struct fc_planner *planner, struct fc_finalist *finalist, enum fc_rigor rigor);

/* judge.c. Gives many more runs to one whose mean was too close to its target. True if they confirm it. */
bool fc_review_close_call(struct fc_planner *planner, struct fc_finalist *finalist);

/* What turns its fresh runs into the exact engine's. */
static inline struct fc_correction fc_fresh_correction(const struct fc_finalist *finalist)
{
    return finalist->fidelity == FC_FLOW ? finalist->agreement.correction : FC_NO_CORRECTION;
}

/* Sizes a finalist again along its own ladders, under another condition or for another target. */
#pragma once

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/search/driver.h"

/* One part's runs in the same few futures, resized with the condition, and as planned without it. */
struct fc_resized_part {
    struct fc_outcome_list changed, plain; /* the first is empty when no size holds */
    bool is_leanest;                       /* its ladder has no smaller size */
};

struct fc_resizing {
    /* The caller sets these. */
    const struct fc_finalist *finalist;
    struct fc_condition condition;
    const struct fc_futures *(*futures_of)(struct fc_arena *arena,
                                           const struct fc_service *service); /* may be NULL */
    double work;      /* a guess at the factor on the fleet that it will need, growth apart; 0 stands for 1 */
    double allowance; /* a factor on the breaches that are allowed; 0 stands for 1 */
    int futures;      /* where a share of them must hold */
    bool keeps_purchases; /* its commitments and its own nodes */
    bool plays_as_planned;
    bool must_grow;                /* it is known not to hold as it is, whatever a few futures say */
    struct fc_resized_part *parts; /* to fill in; may be NULL */

    /* Each cost is the finalist's fresh one, times the change that was seen in the same futures. */
    struct fc_strategy_row resized; /* it has no name when no size holds */
    struct fc_pick pick;            /* of its first part, where it has a name */
    struct fc_strategy_row planned; /* with `plays_as_planned` */
    bool holds_as_planned;
    double rent_factor; /* on its cost with nothing signed, once resized; infinite when no size holds */
};

/* False when it had to stop. */
bool fc_resize(struct fc_plan *plan, struct fc_resizing *resizings, size_t count);

/* Sets the flow model beside the exact engine, for one candidate. */
#pragma once

#include "sim/plan/confirm/estimate.h"
#include "sim/plan/planner.h"

#define FC_FEW_CHECKED_REQUESTS 3e6 /* for any but a winner */

struct fc_agreement {
    int futures;   /* in which both were played; 0 when there was no check */
    bool is_whole; /* each from end to end, and not in excerpts */
    int slice;     /* one replica and request in so many were played */
    double hours, requests;
    double exact_share, flow_share; /* of requests that breached, where the verdict is decided */
    double cost_ratio;              /* the exact engine's over the flow model's */
    struct fc_correction correction;
    bool is_settled; /* that is near the one by which its futures were chosen */
};

/* `flow_runs` are its first fresh futures. The exact engine plays about `requests`, or the least that will
 * do. `agreement` comes with the correction that is expected. False when it had to stop, or the candidate
 * turned out not to run. */
bool fc_check_exactly(struct fc_planner *planner, struct fc_candidate *candidate,
                      struct fc_outcome_list flow_runs, double requests, struct fc_agreement *agreement);

/* A smaller check, around a target that allows `allowance` times the SLA's breaches. `correction` comes as it
 * is expected, and its ratios are over that target's breaches. False as above. */
bool fc_correct_for_target(struct fc_planner *planner, struct fc_candidate *candidate,
                           struct fc_outcome_list flow_runs, double allowance,
                           struct fc_correction *correction);

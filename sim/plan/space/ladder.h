/* A row of candidates that differ in one setting, from the leanest up, and what runs have shown of them. */
#pragma once

#include "sim/plan/purchase/commitments.h"
#include "sim/plan/search/search.h"
#include "sim/plan/space/candidate.h"

/* How the futures of a search differ from the service's own. A zeroed value changes nothing. */
struct fc_condition {
    const struct fc_futures *futures; /* others to draw from, */
    const char *futures_name;         /* and a name that tells them from the rest */
    unsigned known;
    struct fc_stress stress;
    const struct fc_stress *stress_by_rung;        /* in its place */
    const struct fc_commitment_choice *commitment; /* already bought; else each rung takes the best */
};

/* One ladder's results under one condition. */
struct fc_sizing {
    struct fc_ladder *ladder;
    struct fc_condition condition;
    struct fc_ladder_results results;
    struct fc_rung_runs {
        const struct fc_run_outcome **outcomes; /* by future; NULL until it has been tried */
        struct fc_rough_purchase purchase;
        int priced_on; /* so many of them */
    } * runs;          /* by rung */
};

struct fc_ladder {
    /* Whoever makes a ladder sets these. */
    struct fc_service *service;
    int count, start, stride;
    struct fc_strategy_choice (*choose)(const struct fc_ladder *ladder, int rung, struct fc_arena *arena);
    const void *design;  /* for `choose` */
    const double *sizes; /* by rung, in proportion to the fleet; NULL where the fleet follows the traffic */
    const void *family;  /* ladders that share one have rungs that mean the same; may be NULL */
    const struct fc_replica_config *committable; /* whose nodes the plan may commit to; may be NULL */

    const struct fc_offer_list *offers;
    struct fc_candidate **rungs; /* each NULL until it is needed */
    /* Of the first rung that was read. */
    const struct fc_traits *traits; /* NULL until then */
    bool needs_exact;               /* the flow model cannot represent it */
    enum fc_fidelity fidelity;      /* of the search */
    struct fc_sizing plain;
    bool is_ruled_out; /* no rung may be recommended */
    bool is_corrected; /* its allowance is from exact runs of its own */
    bool is_set_aside; /* ruled out only as no better than another, which may yet have to grow */
    bool is_tuned;     /* every move has been made on its design, or it came of those moves */
    bool is_contender; /* it came through every stage of a search */
};

struct fc_pick {
    struct fc_ladder *ladder; /* NULL for none */
    int rung;
};

/* The leanest rung whose fleet is at least `factor` times this one's. */
static inline int fc_rung_for(struct fc_pick pick, double factor)
{
    const double *sizes = pick.ladder->sizes;
    int rung = sizes ? 0 : pick.rung;
    while (sizes && rung + 1 < pick.ladder->count && sizes[rung] < factor * sizes[pick.rung] * (1 - 1e-9))
        rung++;
    return rung;
}

/* One strategy that a plan weighs, read once. */
#pragma once

#include "sim/input/plan/choice.h"
#include "sim/plan/space/service.h"
#include "sim/study/evaluator.h"

struct fc_traits {
    const char *accelerators, *policies; /* names, each once; an API has no accelerator */
    bool uses_spot, uses_api, owns, follows_schedule, follows_traffic, splits_prefill;
    bool is_constant, scales_to_zero;
    bool is_bound;       /* it sees the future, and so is never recommended */
    bool has_excess;     /* a larger fleet can cost less */
    bool waits_to_batch; /* a larger fleet can breach more */
    double outage_every; /* seconds between spot outages, and */
    double loss_every; /* between one replica's crashes or reclaims where there are no outages; 0 for none */
};

/* Whether its breaches come in rare clumps, so that a few runs say little. */
static inline bool fc_has_rare_losses(const struct fc_traits *traits)
{
    return traits->outage_every > 0 || traits->loss_every > 0;
}

struct fc_candidate {
    const struct fc_service *service;
    struct fc_strategy_choice choice;
    double profile_error; /* as a stress has it; 0 for its pools' own */

    /* The rest is set by fc_read_candidate. */
    struct fc_scenario *scenario; /* NULL when it cannot run */
    const char *problem;          /* and why */
    bool is_malformed;            /* the scenario is at fault, and the plan cannot go on */
    struct fc_traits traits;
    const char *obstacle; /* to the flow model; NULL when there is none */
    uint64_t identity;

    struct fc_arena arena;
    struct fc_candidate *next;
};

/* Any threads may read different candidates at once. It does nothing the second time. */
void fc_read_candidate(struct fc_candidate *candidate);
void fc_free_candidate(struct fc_candidate *candidate);

/* The quicker engine for `runs` runs, unless the exact one can make them within `requests`. */
enum fc_fidelity fc_fidelity_within(const struct fc_candidate *candidate, int runs, double requests);

/* The one that a search uses. */
enum fc_fidelity fc_search_fidelity(const struct fc_candidate *candidate);

struct fc_task fc_task_for(const struct fc_candidate *candidate, struct fc_future future,
                           enum fc_fidelity fidelity);

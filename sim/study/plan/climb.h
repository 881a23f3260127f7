/* Finds the leanest rung of a ladder that meets the SLA, by galloping from a guess and then bisecting. It
 * keeps no state of its own: the next step follows from the rungs' standings. */
#pragma once

#include "sim/study/plan/lab.h"

struct fc_climb {
    struct fc_ladder *ladder;
    const struct fc_condition *condition;
    int start;
    double allowance;             /* the strain that passes: 1 for the SLA as stated */
    double ceiling;               /* rungs that are known to cost more are not tried */
    struct fc_candidate *planned; /* optional: a rung whose own verdict is wanted too */
};

struct fc_foothold {
    struct fc_candidate *best;  /* the cheapest that passed; may be NULL */
    struct fc_candidate *below; /* the nearest under the leanest that passed, which failed; may be NULL */
    struct fc_candidate *next;  /* to run; NULL once the climb is over */
    struct fc_candidate *above; /* untried, over the leanest that passed: it could cost less; may be NULL */
};

struct fc_foothold fc_foothold(const struct fc_climb *climb);

/* For a ladder that is built as it is climbed. Call it before looking for the next rung. */
void fc_extend_ladder(const struct fc_climb *climb);

/* Where outages come at random, one run says little. */
static inline bool fc_is_chancy(const struct fc_candidate *candidate)
{
    return candidate->ladder->traits.loss_every > 0 || candidate->ladder->traits.uses_spot;
}

/* Runs must span this many of a strategy's outages before they are taken to show its risk. */
enum { FC_FEWEST_UPSETS = 10 };

/* For a candidate that has run under the condition. */
double fc_runs_to_span_upsets(const struct fc_candidate *candidate, const struct fc_condition *condition,
                              fc_time span);

/* For a chancy candidate: whether further runs could well reverse what its runs so far show. */
bool fc_may_yet_pass(const struct fc_climb *climb, const struct fc_candidate *candidate);
bool fc_may_yet_fail(const struct fc_lab *lab, const struct fc_climb *climb,
                     const struct fc_candidate *candidate);

/* The first run of a candidate, given up once it is plainly lost. */
struct fc_order fc_first_order(const struct fc_climb *climb, struct fc_candidate *candidate);

/* Takes all the climbs to their ends, side by side. False when the lab closed first. */
bool fc_finish_climbs(struct fc_lab *lab, const struct fc_climb *climbs, size_t count);

/* The rung that should suit `factor` times the work of this one. */
int fc_rung_for(const struct fc_candidate *candidate, double factor);

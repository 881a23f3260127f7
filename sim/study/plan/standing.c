#include "sim/study/plan/standing.h"

#include <string.h>

#include "sim/input/text/yaml.h"

struct fc_standing *fc_open_standing(struct fc_arena *arena, struct fc_candidate *candidate,
                                     const struct fc_condition *condition)
{
    const struct fc_standing *found = fc_standing_of(candidate, condition);
    if (found->condition)
        return (struct fc_standing *)found;
    struct fc_standing *standing = FC_NEW(arena, struct fc_standing, 1);
    *standing = *found;
    standing->condition = condition;
    standing->next = candidate->standings;
    return candidate->standings = standing;
}

static void sum_up(struct fc_standing *standing, const struct fc_scenario *scenario)
{
    standing->cost = standing->excess = 0;
    standing->strain = -1;
    for (int i = 0; i < standing->runs; i++) {
        standing->cost += standing->trials[i]->cost / standing->runs;
        standing->excess += standing->trials[i]->excess / standing->runs;
    }
    for (int i = 0; i < scenario->workload_count; i++) {
        struct fc_workload_tally tally = fc_standing_tally(standing, i);
        double strain = fc_strain(tally.requests, tally.breaches, &scenario->workloads[i].sla);
        if (strain <= standing->strain)
            continue;
        standing->strain = strain;
        standing->weakest = i;
        standing->attainment = tally.requests > 0 ? 1 - tally.breaches / tally.requests : 1;
    }
}

void fc_add_trial(struct fc_arena *arena, struct fc_standing *standing, const struct fc_scenario *scenario,
                  const struct fc_trial *trial, double strain)
{
    if (trial->survived > 0) {
        standing->stopped_above = strain;
        standing->weakest = trial->spent_by;
        standing->guessed_strain = strain / trial->survived;
        return;
    }
    /* The list doubles whenever its length is a power of two. */
    if (!(standing->runs & (standing->runs - 1))) {
        const struct fc_trial **longer =
            FC_NEW(arena, const struct fc_trial *, 2 * (size_t)standing->runs + 1);
        for (int i = 0; i < standing->runs; i++)
            longer[i] = standing->trials[i];
        standing->trials = longer;
    }
    if (!standing->runs && fc_trial_commitments(trial)[0]) {
        struct fc_error error;
        standing->commitments = fc_yaml_parse(&(struct fc_reader){.arena = arena, .error = &error},
                                              fc_trial_commitments(trial), "plan");
    }
    standing->trials[standing->runs++] = trial;
    sum_up(standing, scenario);
}

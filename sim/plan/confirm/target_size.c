/* The flow model's error differs between the rarest breaches and those of an overload. So a correction that
 * was measured at one size and target does not carry far.
 *
 * Steps:
 *   1. Play the size in fresh futures, and correct them by the exact engine's in those that decide.
 *   2. If too few hold, go up its ladder, playing only the futures that it missed, until enough do.
 *   3. Repeat at the new size, with a new correction the first time.
 *   4. Where a correction is large, the flow model hardly sees what decides, and the size is not confirmed.
 */
#include "sim/plan/confirm/target_size.h"

enum { FUTURES = 60, MOST_CHECKS = 2, RUNGS_OF_TARGETS = 2 };

#define MOST_SLOPE 2.5
#define MOST_FLOOR 0.5
#define MOST_EXACT_REQUESTS 2e7

struct trial {
    struct fc_planner *planner;
    double allowance;
    struct fc_pick pick;
    enum fc_fidelity fidelity;
    struct fc_correction correction; /* over the other target's breaches */
    int missed[FUTURES], misses;
};

static bool misses_too_many(const struct trial *trial)
{
    return FUTURES - trial->misses < trial->planner->whole.holds_in * FUTURES - 1e-9;
}

/* `runs` are those of the futures in `missed`, of which it keeps the ones that miss. */
static void keep_missed(struct trial *trial, const struct fc_run_outcome *const *runs)
{
    const struct fc_scenario *scenario = fc_candidate_at(trial->planner, trial->pick)->scenario;
    int tried = trial->misses;
    trial->misses = 0;
    for (int i = 0; i < tried; i++)
        if (runs[i]->failed ||
            fc_corrected(trial->correction, fc_outcome_ratio(runs[i], scenario, NULL) / trial->allowance) > 1)
            trial->missed[trial->misses++] = trial->missed[i];
}

/* Step 1. */
static bool play_all(struct trial *trial, bool checks, struct fc_outcome_list *runs)
{
    struct fc_finalist played = {.candidate = fc_candidate_at(trial->planner, trial->pick)};
    if (!fc_play_fresh(trial->planner, &played, trial->fidelity, FUTURES, runs) ||
        (checks && trial->fidelity == FC_FLOW &&
         !fc_correct_for_target(trial->planner, played.candidate, *runs, trial->allowance,
                                &trial->correction)))
        return false;
    /* So small a check cannot show that the flow model overstates them. */
    trial->correction.slope = fmax(trial->correction.slope, 1);
    for (trial->misses = 0; trial->misses < FUTURES; trial->misses++)
        trial->missed[trial->misses] = trial->misses;
    keep_missed(trial, runs->items);
    return true;
}

/* Step 2. It still misses too many where the ladder ends. */
static bool climb(struct trial *trial)
{
    const struct fc_ladder *ladder = trial->pick.ladder;
    for (int steps = 0; misses_too_many(trial) && trial->pick.rung + 1 < ladder->count; steps++) {
        struct fc_task tasks[FUTURES];
        const struct fc_run_outcome *runs[FUTURES];
        int stride = (ladder->sizes ? 1 : RUNGS_OF_TARGETS) + steps / 3;
        trial->pick.rung = FC_MIN(trial->pick.rung + stride, ladder->count - 1);
        struct fc_candidate *candidate = fc_candidate_at(trial->planner, trial->pick);
        fc_read_candidate(candidate);
        if (!candidate->scenario)
            continue;
        for (int i = 0; i < trial->misses; i++)
            tasks[i] = fc_task_for(candidate, fc_fresh_future(candidate->service, trial->missed[i]),
                                   trial->fidelity);
        if (!fc_evaluate(trial->planner->evaluator, tasks, (size_t)trial->misses, runs))
            return false;
        keep_missed(trial, runs);
    }
    return true;
}

static struct fc_estimate estimate_of(const struct trial *trial, struct fc_outcome_list runs)
{
    struct fc_correction correction = {trial->correction.floor * trial->allowance, trial->correction.slope,
                                       1};
    return fc_estimate_of(fc_candidate_at(trial->planner, trial->pick)->scenario, runs, correction);
}

static bool is_trusted(struct fc_correction correction)
{
    return correction.slope <= MOST_SLOPE && correction.floor <= MOST_FLOOR;
}

bool fc_confirm_target_size(struct fc_planner *planner, double allowance, struct fc_target_size *size)
{
    const struct fc_candidate *guess = fc_candidate_at(planner, size->pick);
    struct trial trial = {planner, allowance, size->pick,
                          fc_fidelity_within(guess, FUTURES, FC_FEW_CHECKED_REQUESTS), FC_NO_CORRECTION};
    struct fc_outcome_list runs;
    if (guess->obstacle && FUTURES * guess->service->load.requests > MOST_EXACT_REQUESTS)
        return true;
    /* A looser target lets a fleet be overloaded. It then loses its cached contexts, which can take longer to
     * show than a check lasts. */
    if (trial.fidelity == FC_FLOW && allowance > 1 && guess->service->load.prompts_return)
        return true;
    if (trial.fidelity == FC_FLOW && allowance < 1)
        trial.correction.slope = 1 / size->pick.ladder->plain.results.allowance;
    if (!play_all(&trial, true, &runs))
        return false;
    struct fc_estimate guessed = estimate_of(&trial, runs);
    for (int checks = 1; is_trusted(trial.correction) && misses_too_many(&trial); checks++) {
        if (!climb(&trial))
            return false;
        if (misses_too_many(&trial)) {
            size->judgement = FC_MISSED;
            return true;
        }
        if (!play_all(&trial, checks < MOST_CHECKS, &runs))
            return false;
    }
    *size = (struct fc_target_size){trial.pick, is_trusted(trial.correction) ? FC_CONFIRMED : FC_NOT_JUDGED,
                                    guessed, estimate_of(&trial, runs)};
    return true;
}

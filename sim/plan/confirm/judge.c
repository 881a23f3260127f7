/* Judges a finalist on fresh futures, by one of two rules.
 *
 * Where a share of futures must be met, it is confirmed if that share of the fresh ones is. If the user
 * states a confidence, the lower bound on the share must reach it instead.
 *
 * Where the mean must be met, it is confirmed if an upper bound on every workload's share of breaches is
 * within the target. A close call gets up to two more looks with more runs, and the looks share the risk
 * between them. */
#include "sim/plan/confirm/finalist.h"

#include <gsl/gsl_cdf.h>
#include <stdlib.h>

#include "sim/study/confidence.h"

enum {
    USUAL_RUNS = 5,
    FEWEST_RUNS = 3,
    MOST_FIRST_RUNS = 1000,
    MOST_RUNS_FOR_LOSSES = 200,
    SECOND_LOOK = 6,
    THIRD_LOOK = 18,
    REVIEW_RUNS = 200
};
enum {
    FUTURES_TO_CHECK_AMONG = 60,
    FEWEST_FUTURES = 20,
    MOST_FUTURES = 2000,
    NEAR_RUNGS = 4,
    MOST_CHECKS = 2
};

static const struct rigor {
    int futures;
    double checked_requests;
} rigors[] = {[FC_AS_RIVAL] = {100, FC_FEW_CHECKED_REQUESTS}, [FC_AS_WINNER] = {200, 12e6}};

#define MOST_EXACT_REQUESTS 6e7 /* in the fresh runs of one that the flow model cannot play */
#define LONG_RUN_REQUESTS 5e6
#define CLEAR_RATIO 0.5
#define STILL_HOPEFUL 1.1

/* Jobs are too few to count on, a replay brings no new requests, and no count can show that nothing ever
 * breaches. */
static bool is_counted(const struct fc_workload *workload)
{
    return workload->kind == FC_INTERACTIVE && workload->traffic.process != FC_TRACE &&
           workload->sla.target < 1;
}

/* The most that a workload's share of breaches could be, were there `count` runs like those so far. */
static double bound_on_breaches(const struct fc_finalist *finalist, int workload, double risk, int count)
{
    const struct fc_workload *spec = &finalist->candidate->scenario->workloads[workload];
    struct fc_outcome_list runs = finalist->fresh.runs;
    double *requests = fc_alloc(2 * (size_t)runs.count, sizeof *requests), *breaches = requests + runs.count;
    for (int i = 0; i < runs.count; i++) {
        requests[i] = runs.items[i]->workloads[workload].requests;
        breaches[i] = runs.items[i]->workloads[workload].breaches;
    }
    double bound = fc_breach_bound((struct fc_breach_counts){requests, breaches, runs.count}, risk, count);
    free(requests);
    struct fc_workload_outcome total = fc_workload_total(runs, workload);
    struct fc_correction correction = fc_correction_for(fc_fresh_correction(finalist), workload);
    double more = (double)count / runs.count;
    if (is_counted(spec))
        bound = fmax(bound, fc_counting_bound(more * total.requests, more * total.breaches, risk));
    return correction.floor * (1 - spec->sla.target) + correction.slope * bound;
}

/* The worst workload's, as a breach ratio. It sets the finalist's bound when `count` is the runs that it has.
 */
static double bound_on_ratio(struct fc_finalist *finalist, double risk, int count)
{
    const struct fc_scenario *scenario = finalist->candidate->scenario;
    double highest = -1;
    for (int i = 0; i < scenario->workload_count; i++) {
        double share = bound_on_breaches(finalist, i, risk, count),
               ratio = fc_breach_ratio(1, share, &scenario->workloads[i].sla);
        if (ratio > highest && count == finalist->fresh.runs.count) {
            finalist->bound_workload = i;
            finalist->attainment_bound = fmax(1 - share, 0);
        }
        highest = fmax(highest, ratio);
    }
    return highest;
}

static bool estimate(struct fc_planner *planner, struct fc_finalist *finalist, int count)
{
    struct fc_outcome_list runs;
    if (!fc_play_fresh(planner, finalist, finalist->fidelity, count, &runs))
        return false;
    finalist->fresh = fc_estimate_of(finalist->candidate->scenario, runs, fc_fresh_correction(finalist));
    return true;
}

/* The search's mean of the first deployment's replicas, breach ratio and lost nodes. */
struct searched {
    double replicas, ratio, interruptions;
};

static struct searched searched_means(const struct fc_finalist *finalist)
{
    struct searched means = {0};
    for (const struct fc_pick *part = finalist->parts; part < finalist->parts + finalist->part_count;
         part++) {
        const struct fc_run_outcome *const *outcomes = part->ladder->plain.runs[part->rung].outcomes;
        struct searched sums = {0};
        int count = 0;
        for (; outcomes && count < FC_MOST_SEARCH_FUTURES && outcomes[count]; count++) {
            sums.replicas += fc_deployment_outcomes(outcomes[count])->replicas;
            sums.ratio += part->ladder->plain.results.rungs[part->rung].cells[count].ratio;
            sums.interruptions += outcomes[count]->interruptions;
        }
        count = FC_MAX(count, 1);
        means =
            (struct searched){means.replicas + sums.replicas / count, fmax(means.ratio, sums.ratio / count),
                              means.interruptions + sums.interruptions / count};
    }
    return means;
}

static double runs_to_span_losses(const struct fc_finalist *finalist)
{
    const struct fc_candidate *candidate = finalist->candidate;
    double every = candidate->traits.outage_every > 0
                       ? candidate->traits.outage_every
                       : candidate->traits.loss_every / fmax(searched_means(finalist).replicas, 1);
    return ceil(FC_FEWEST_LOSSES * every /
                fc_seconds(candidate->scenario->duration - candidate->scenario->burn_in));
}

static int first_runs(const struct fc_finalist *finalist, double risk)
{
    const struct fc_scenario *scenario = finalist->candidate->scenario;
    bool is_long = finalist->candidate->service->load.requests > LONG_RUN_REQUESTS;
    double runs = fmax(is_long ? FEWEST_RUNS : USUAL_RUNS, runs_to_span_losses(finalist)),
           lost = searched_means(finalist).interruptions;
    /* Spot that is used for part of the day meets only some of the outages. */
    if (lost > 0 && !is_long)
        runs = fmax(runs, fmin(ceil(FC_FEWEST_LOSSES / lost), SECOND_LOOK * USUAL_RUNS));
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++) {
        double requests = is_counted(each) ? fc_traffic_expected(&each->traffic, scenario->duration) : 0;
        if (requests > 0)
            runs = fmax(runs, ceil(-2 * log(risk) / (1 - each->sla.target) / requests));
    }
    return FC_MAX((int)fmin(runs, MOST_FIRST_RUNS), scenario->replications);
}

static void look(struct fc_finalist *finalist, double risk)
{
    double bound = bound_on_ratio(finalist, risk, finalist->fresh.runs.count);
    finalist->judgement = finalist->fresh.ratio > 1 ? FC_MISSED : bound > 1 ? FC_TOO_CLOSE : FC_CONFIRMED;
}

static bool judge_mean(struct fc_planner *planner, struct fc_finalist *finalist)
{
    const struct fc_candidate *candidate = finalist->candidate;
    bool is_winner = finalist->rigor == FC_AS_WINNER;
    if (runs_to_span_losses(finalist) > FC_MAX(MOST_RUNS_FOR_LOSSES, candidate->scenario->replications)) {
        finalist->judgement = FC_TOO_RARE;
        return true;
    }
    double risk = fc_risk_of_look(planner->whole.input.limits.confidence, is_winner ? ++planner->looks : 1);
    /* The search's runs say whether the first look is likely to decide; if so it gets most of the risk. */
    double first_risk = !is_winner ? risk : risk * (searched_means(finalist).ratio < CLEAR_RATIO ? 0.8 : 0.2);
    int step = first_runs(finalist, first_risk);
    finalist->fidelity = fc_fidelity_within(candidate, step, rigors[finalist->rigor].checked_requests);
    double each = finalist->fidelity == FC_EXACT ? candidate->service->load.requests * step : 0;
    int last = !is_winner || 2 * each > MOST_EXACT_REQUESTS ? 1
               : fc_has_rare_losses(&candidate->traits) && THIRD_LOOK * each <= MOST_EXACT_REQUESTS
                   ? THIRD_LOOK
                   : (int)fmin(SECOND_LOOK, MOST_EXACT_REQUESTS / each);
    double later_risk = (risk - first_risk) / (last == THIRD_LOOK ? 2 : 1);
    if (!estimate(planner, finalist, step))
        return false;
    look(finalist, last == 1 ? risk : first_risk);
    for (int steps = 2; steps <= last && finalist->judgement != FC_CONFIRMED &&
                        bound_on_ratio(finalist, later_risk, last * step) <= (steps == 2 ? STILL_HOPEFUL : 1);
         steps++) {
        finalist->judgement = FC_NOT_JUDGED;
        if (!estimate(planner, finalist, steps * step))
            return false;
        look(finalist, later_risk);
        if (steps != SECOND_LOOK && steps != last && finalist->judgement == FC_CONFIRMED)
            finalist->judgement = FC_TOO_CLOSE;
    }
    return true;
}

bool fc_review_close_call(struct fc_planner *planner, struct fc_finalist *finalist)
{
    double each = finalist->fidelity == FC_EXACT ? finalist->candidate->service->load.requests : 0;
    int most = (int)fmin(REVIEW_RUNS, MOST_EXACT_REQUESTS / each);
    if (most <= finalist->fresh.runs.count)
        return false;
    double risk = fc_risk_of_look(planner->whole.input.limits.confidence, ++planner->looks) / 2;
    for (int count = most / 2; count <= most && finalist->judgement == FC_TOO_CLOSE; count += most - most / 2)
        if (count > finalist->fresh.runs.count && estimate(planner, finalist, count))
            look(finalist, risk);
    return finalist->judgement == FC_CONFIRMED;
}

/* By Clopper and Pearson. */
static double bound_on_share(int met, int count, double confidence)
{
    return met ? gsl_cdf_beta_Pinv(1 - confidence, met, count - met + 1) : 0;
}

static bool is_enough(const struct fc_service *service, int met, int count)
{
    const struct fc_plan_limits *limits = &service->input.limits;
    return (limits->states_confidence ? bound_on_share(met, count, limits->confidence)
                                      : (double)met / count) >= service->holds_in - 1e-9;
}

static int fresh_futures(const struct fc_finalist *finalist)
{
    const struct fc_service *service = finalist->candidate->service;
    double count = rigors[finalist->rigor].futures * fmax(0.05 / (1 - service->holds_in), 1);
    if (finalist->candidate->obstacle)
        count = fmin(count, fmax(MOST_EXACT_REQUESTS / service->load.requests, FEWEST_FUTURES));
    return FC_MAX((int)fmin(round(count), MOST_FUTURES), service->scenario->replications);
}

/* The one on the same ladders that was last judged to the end; NULL when there is none. */
static const struct fc_finalist *find_sibling(const struct fc_planner *planner,
                                              const struct fc_finalist *finalist, bool was_checked)
{
    const struct fc_finalist *found = NULL;
    for (const struct fc_finalist *other = planner->judged; other; other = other->next) {
        bool is_sibling =
            other != finalist && other->part_count == finalist->part_count &&
            other->rigor >= finalist->rigor &&
            (was_checked ? other->agreement.futures && other->agreement.correction.floor < CLEAR_RATIO
                         : other->fresh.runs.count);
        for (int i = 0; is_sibling && i < finalist->part_count; i++)
            is_sibling = other->parts[i].ladder == finalist->parts[i].ladder &&
                         (!was_checked || abs(other->parts[i].rung - finalist->parts[i].rung) <= NEAR_RUNGS);
        found = is_sibling ? other : found;
    }
    return found;
}

/* The futures that a sibling missed are the likeliest to show, in a few runs, that this one misses too. */
static bool misses_where_sibling_did(struct fc_planner *planner, const struct fc_finalist *finalist,
                                     int count)
{
    const struct fc_finalist *sibling = find_sibling(planner, finalist, false);
    const struct fc_candidate *candidate = finalist->candidate;
    struct fc_task *tasks = fc_alloc((size_t)count, sizeof *tasks);
    const struct fc_run_outcome **outcomes = fc_alloc((size_t)count, sizeof *outcomes);
    size_t tried = 0;
    int met = count;
    for (int f = 0; sibling && f < FC_MIN(sibling->fresh.runs.count, count); f++)
        if (fc_corrected_ratio(candidate->scenario, sibling->fresh.runs.items[f],
                               fc_fresh_correction(sibling)) > 1)
            tasks[tried++] =
                fc_task_for(candidate, fc_fresh_future(candidate->service, f), finalist->fidelity);
    fc_evaluate(planner->evaluator, tasks, tried, outcomes);
    for (size_t i = 0; i < tried; i++)
        met -= outcomes[i] &&
               fc_corrected_ratio(candidate->scenario, outcomes[i], fc_fresh_correction(finalist)) > 1;
    free(tasks);
    free(outcomes);
    return sibling && !is_enough(candidate->service, met, count);
}

static bool judge_share(struct fc_planner *planner, struct fc_finalist *finalist)
{
    const struct fc_service *service = finalist->candidate->service;
    int count = fresh_futures(finalist);
    finalist->fidelity =
        fc_fidelity_within(finalist->candidate, count, rigors[finalist->rigor].checked_requests);
    if (!finalist->fresh.runs.count && misses_where_sibling_did(planner, finalist, count)) {
        finalist->judgement = FC_MISSED;
        return true;
    }
    if (!estimate(planner, finalist, count))
        return false;
    int met = (int)lround(finalist->fresh.holds * count);
    finalist->holds_bound = bound_on_share(met, count, service->input.limits.confidence);
    bound_on_ratio(finalist, 1 - service->input.limits.confidence, count);
    finalist->judgement = is_enough(service, met, count)                      ? FC_CONFIRMED
                          : finalist->fresh.holds >= service->holds_in - 1e-9 ? FC_TOO_CLOSE
                                                                              : FC_MISSED;
    return true;
}

/* A large correction depends on where it is measured, and moves the futures that decide. So one that came as
 * a surprise is measured again in those, and is not passed on to other rungs. */
bool fc_check_finalist(struct fc_planner *planner, struct fc_finalist *finalist, enum fc_rigor rigor)
{
    struct fc_candidate *candidate = finalist->candidate;
    struct fc_agreement *agreement = &finalist->agreement;
    struct fc_outcome_list runs;
    bool was_checked = agreement->futures && finalist->rigor >= rigor &&
                       (agreement->is_settled || finalist->checks >= MOST_CHECKS);
    finalist->rigor = FC_MAX(finalist->rigor, rigor);
    if (candidate->problem || was_checked || fc_search_fidelity(candidate) == FC_EXACT)
        return true;
    const struct fc_finalist *sibling = find_sibling(planner, finalist, true);
    if (sibling && sibling->agreement.is_settled) {
        *agreement = sibling->agreement;
        return true;
    }
    if (!agreement->futures)
        agreement->correction.slope = sibling ? sibling->agreement.correction.slope
                                              : 1 / finalist->parts->ladder->plain.results.allowance;
    int count = candidate->service->holds_in > 0 ? FUTURES_TO_CHECK_AMONG : USUAL_RUNS;
    if (fc_play_fresh(planner, finalist, FC_FLOW, count, &runs))
        fc_check_exactly(planner, candidate, runs, rigors[rigor].checked_requests, agreement);
    finalist->checks++;
    finalist->judgement = candidate->problem ? FC_MISSED : finalist->judgement;
    return agreement->futures || candidate->problem;
}

bool fc_judge_finalist(struct fc_planner *planner, struct fc_finalist *finalist, enum fc_rigor rigor)
{
    if (finalist->judgement && finalist->rigor >= rigor)
        return true;
    struct fc_finalist before = *finalist;
    bool done = fc_check_finalist(planner, finalist, rigor) &&
                (finalist->candidate->problem ||
                 (planner->whole.holds_in > 0 ? judge_share : judge_mean)(planner, finalist));
    if (done || finalist->candidate->problem)
        return true;
    before.next = finalist->next;
    *finalist = before;
    return false;
}

#include "sim/study/plan/confirm.h"

#include <math.h>
#include <stdlib.h>

#include "sim/study/plan/confidence.h"
#include "sim/study/plan/search.h"

enum { USUAL_RUNS = 5, FEWEST_RUNS = 3, MOST_FIRST_RUNS = 1000, MOST_RUNS_FOR_UPSETS = 200 };

/* A close call gets this many times the first runs. Outages make breaches so clumpy that a third look is
 * often needed, which is taken where its runs come to no more than THIRD_LOOK_REQUESTS. */
enum { GROWTH = 6, LONG_GROWTH = 3, THIRD_GROWTH = 18 };

#define LONG_RUN_REQUESTS 5e6
#define THIRD_LOOK_REQUESTS 5e7
#define CLEAR_STRAIN 0.5
#define STILL_HOPEFUL 1.1

/* Jobs are too few to count on, a replay brings no new requests, and no count can show that nothing ever
 * breaches. */
static bool is_counted(const struct fc_workload *workload)
{
    return !fc_is_job(workload) && workload->traffic.process != FC_TRACE && workload->sla.target < 1;
}

static double runs_to_span_upsets(const struct fc_planner *planner, const struct fc_candidate *candidate)
{
    return fc_runs_to_span_upsets(candidate, planner->plain,
                                  planner->scenario->duration - planner->scenario->burn_in);
}

/* If so, that is its judgement. */
static bool is_beyond_judging(const struct fc_planner *planner, struct fc_candidate *candidate)
{
    if (runs_to_span_upsets(planner, candidate) <=
        FC_MAX(MOST_RUNS_FOR_UPSETS, planner->scenario->replications))
        return false;
    candidate->judgement = FC_TOO_RARE;
    return candidate->ladder->beyond_judging = true;
}

static int first_runs(const struct fc_planner *planner, const struct fc_candidate *candidate, double risk)
{
    const struct fc_scenario *scenario = planner->scenario;
    const struct fc_standing *searched = fc_standing_of(candidate, planner->plain);
    double runs = planner->demand.requests > LONG_RUN_REQUESTS ? FEWEST_RUNS : USUAL_RUNS;
    runs = fmax(runs, runs_to_span_upsets(planner, candidate));
    for (int i = 0; i < scenario->workload_count && !planner->plain->duration; i++) {
        double requests = fc_standing_tally(searched, i).requests / searched->runs;
        if (is_counted(&scenario->workloads[i]) && requests > 0)
            runs = fmax(runs, ceil(-2 * log(risk) / (1 - scenario->workloads[i].sla.target) / requests));
    }
    return FC_MAX((int)fmin(runs, MOST_FIRST_RUNS), scenario->replications);
}

/* The most that a workload's share of breaches could be, were there `runs` runs like those so far. */
static double bound_on_breaches(const struct fc_standing *standing, const struct fc_workload *workloads,
                                int workload, double risk, int runs)
{
    double *requests = fc_alloc(2 * (size_t)standing->runs, sizeof *requests),
           *breaches = requests + standing->runs;
    for (int i = 0; i < standing->runs; i++) {
        requests[i] = standing->trials[i]->workloads[workload].requests;
        breaches[i] = standing->trials[i]->workloads[workload].breaches;
    }
    double bound = fc_breach_bound((struct fc_breach_counts){requests, breaches, standing->runs}, risk, runs);
    free(requests);
    struct fc_workload_tally total = fc_standing_tally(standing, workload);
    double more = (double)runs / standing->runs;
    return is_counted(&workloads[workload])
               ? fmax(bound, fc_counting_bound(more * total.requests, more * total.breaches, risk))
               : bound;
}

static double strain_bound(const struct fc_jury *jury, const struct fc_candidate *candidate, double risk,
                           int runs, int *weakest)
{
    const struct fc_scenario *scenario = jury->planner->scenario;
    double highest = -1;
    for (int i = 0; i < scenario->workload_count; i++) {
        double share =
            bound_on_breaches(fc_standing_of(candidate, jury->fresh), scenario->workloads, i, risk, runs);
        double strain = fc_strain(1, share, &scenario->workloads[i].sla);
        *weakest = strain > highest ? i : *weakest;
        highest = fmax(highest, strain);
    }
    return highest;
}

static void look(const struct fc_jury *jury, struct fc_candidate *candidate, double risk)
{
    const struct fc_standing *standing = fc_standing_of(candidate, jury->fresh);
    if (standing->problem) {
        candidate->judgement = FC_MISSED;
        return;
    }
    double strain = strain_bound(jury, candidate, risk, standing->runs, &candidate->bound_workload);
    candidate->risk = risk;
    candidate->attainment_bound = 1 - bound_on_breaches(standing, jury->planner->scenario->workloads,
                                                        candidate->bound_workload, risk, standing->runs);
    candidate->judgement = standing->strain > 1 ? FC_MISSED : strain > 1 ? FC_TOO_CLOSE : FC_CONFIRMED;
}

static struct fc_order first_order(const struct fc_jury *jury, struct fc_candidate *candidate, double risk)
{
    candidate->ladder->held = fc_standing_of(candidate, jury->planner->plain)->commitments;
    return (struct fc_order){candidate, jury->fresh, first_runs(jury->planner, candidate, risk), INFINITY};
}

/* The bound that it could expect after `runs` in all. The search's runs may help to say whether to go on,
 * since giving up cannot confirm anything. */
static double expected_bound(const struct fc_jury *jury, const struct fc_candidate *candidate, double risk,
                             int runs)
{
    const struct fc_standing *fresh = fc_standing_of(candidate, jury->fresh),
                             *searched = fc_standing_of(candidate, jury->planner->plain);
    double pooled =
        (fresh->strain * fresh->runs + searched->strain * searched->runs) / (fresh->runs + searched->runs);
    int weakest = 0;
    return fresh->problem ? INFINITY
                          : strain_bound(jury, candidate, risk, runs, &weakest) *
                                (fresh->strain > 0 ? pooled / fresh->strain : 1);
}

bool fc_judge_contender(struct fc_jury *jury, struct fc_candidate *candidate)
{
    const struct fc_planner *planner = jury->planner;
    if (is_beyond_judging(planner, candidate))
        return true;
    double risk = fc_risk_of_look(planner->limits->confidence, ++jury->looks);
    /* The search's runs say whether the first look is likely to decide; if so it gets most of the risk.
     */
    double first_risk = risk * (fc_standing_of(candidate, planner->plain)->strain < CLEAR_STRAIN ? 0.8 : 0.2);
    struct fc_order order = first_order(jury, candidate, first_risk);
    /* Spot that is used for part of the day meets only some of the outages. */
    double lost = fc_standing_mean(fc_standing_of(candidate, planner->plain), FC_VAR_INTERRUPTIONS);
    if (lost > 0 && planner->demand.requests <= LONG_RUN_REQUESTS)
        order.runs = (int)fmax(order.runs, fmin(ceil(FC_FEWEST_UPSETS / lost), GROWTH * USUAL_RUNS));
    int step = order.runs,
        second = step * (planner->demand.requests > LONG_RUN_REQUESTS ? LONG_GROWTH : GROWTH);
    bool has_third =
        fc_is_chancy(candidate) && THIRD_GROWTH * planner->demand.requests * step <= THIRD_LOOK_REQUESTS;
    int last = has_third ? step * THIRD_GROWTH : second;
    double later_risk = (risk - first_risk) / (has_third ? 2 : 1);
    if (!fc_lab_run(planner->lab, &order, 1))
        return false;
    look(jury, candidate, first_risk);
    while (candidate->judgement != FC_CONFIRMED && order.runs < last &&
           expected_bound(jury, candidate, later_risk, last) <= (order.runs == step ? STILL_HOPEFUL : 1)) {
        order.runs += step;
        if (!fc_lab_run(planner->lab, &order, 1))
            return false;
        look(jury, candidate, later_risk);
        if (order.runs != second && order.runs != last && candidate->judgement == FC_CONFIRMED)
            candidate->judgement = FC_TOO_CLOSE;
    }
    return true;
}

bool fc_judge_others(const struct fc_jury *jury, struct fc_candidate *const *candidates, int count)
{
    double risk = fc_risk_of_look(jury->planner->limits->confidence, 1);
    struct fc_order *orders = FC_NEW(jury->planner->arena, struct fc_order, (size_t)count);
    size_t ordered = 0;
    for (int i = 0; i < count; i++)
        if (!candidates[i]->judgement && !is_beyond_judging(jury->planner, candidates[i]))
            orders[ordered++] = first_order(jury, candidates[i], risk);
    bool done = fc_lab_run(jury->planner->lab, orders, ordered);
    for (size_t i = 0; i < ordered; i++)
        if (fc_standing_of(orders[i].candidate, jury->fresh)->runs >= orders[i].runs)
            look(jury, orders[i].candidate, risk);
    return done;
}

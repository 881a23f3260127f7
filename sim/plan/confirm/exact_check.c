/* Terms. A *deciding* future is one in which the flow model, corrected as expected, has the candidate near
 * its limit. An *excerpt* is a stretch of a run that is played with silence before and after it; its first
 * quarter is a warm-up, and is not counted. A *slice* of a large fleet is one replica in so many, with as
 * small a share of the traffic.
 *
 * Steps:
 *   1. Take a few deciding futures, and a few ordinary ones.
 *   2. If the budget does not cover them whole, cut each to excerpts. A deciding future keeps the hours with
 * the most breaches and the busiest; an ordinary one keeps hours spread evenly over its requests. If it does
 * not cover one long excerpt of each either, play a slice.
 *   3. Play both engines in the same worlds. The flow model draws its own chance afresh, a few times: a
 * future was chosen partly for bad luck in that, which the exact engine does not share.
 *   4. The slope of the correction is the ratio of their breaches in the deciding futures. Its floor is what
 * the exact engine still has in excess in the median ordinary one. A slope under 1 flatters if it is wrong,
 * so it is raised by twice its standard error.
 *
 * Where models are searched apart, each part gets its own correction. */
#include "sim/plan/confirm/exact_check.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

enum { MOST_FUTURES = 12, FEWEST_FUTURES = 3, MOST_EXCERPTS = 16, FLOW_REPEATS = 4 };

#define LONGEST_EXCERPT (80 * FC_MINUTE)
#define SHORTEST_EXCERPT (20 * FC_MINUTE)
/* In each future, a share of the allowed breaches that is added to both engines', so that two small counts
 * leave the slope as it was expected. */
#define SLIGHT 0.05
/* A few hours' cost cannot show a smaller gap than this, and is not trusted to lower a bill. */
#define CLEARLY_DEARER 1.05
#define MOST_REQUESTS_FOR_COST 3e7
#define MORE_FOR_COST 2.5 /* times the requests of the check itself */
#define LEAST_SLOPE 0.5
#define AS_EXPECTED 1.4 /* a factor either way on the slope */

struct check {
    struct fc_planner *planner;
    const struct fc_candidate *candidate;
    const struct fc_scenario *scenario;
    struct fc_correction expected;
    double allowance;    /* a factor on the breaches that the SLA allows; every ratio is over that many */
    int count, deciding; /* futures, of which those come first */
    int futures[MOST_FUTURES];
    const struct fc_run_outcome *whole[MOST_FUTURES]; /* the flow model's */
    int excerpt_count, excerpt_bins;                  /* in each future; 0 for whole runs */
    int slice;
    struct fc_task tasks[(1 + FLOW_REPEATS) * MOST_FUTURES]; /* exact, then each repeat of the flow */
    const struct fc_run_outcome *outcomes[(1 + FLOW_REPEATS) * MOST_FUTURES];
};

static int choose_slice(const struct check *check, struct fc_outcome_list runs, double requests)
{
    const struct fc_strategy *strategy = check->scenario->strategies;
    double slice =
        ceil(check->count * check->candidate->service->load.peak * fc_seconds(LONGEST_EXCERPT) / requests);
    for (int i = 0; i < strategy->deployment_count; i++)
        slice = fmin(slice, fc_thinnest_slice(&strategy->deployments[i], fc_mean_replicas(runs, i)));
    return (int)fmax(slice, 1);
}

static void fit_to_budget(struct check *check, struct fc_outcome_list runs, double requests)
{
    const struct fc_usual_load *load = &check->candidate->service->load;
    fc_time bin = fc_series_bin(check->scenario), length = LONGEST_EXCERPT;
    int affordable = (int)fmin(requests / load->requests, MOST_FUTURES);
    check->count = FC_MIN(runs.count, MOST_FUTURES);
    check->slice = 1;
    if (affordable >= FC_MIN(check->count, MOST_FUTURES / 2) ||
        check->scenario->duration < 4 * SHORTEST_EXCERPT) {
        check->count = FC_MIN(check->count, FC_MAX(affordable, 1));
    } else {
        check->slice = choose_slice(check, runs, requests);
        requests *= check->slice;
        while (length > SHORTEST_EXCERPT && (check->count * load->peak * fc_seconds(length) > requests ||
                                             4 * length > check->scenario->duration))
            length /= 2;
        check->excerpt_bins = FC_MAX((int)(length / bin), 2);
        double excerpts = requests / (load->peak * fc_seconds(check->excerpt_bins * bin));
        check->count = FC_MIN(check->count, FC_MAX((int)fmin(excerpts, MOST_FUTURES), FEWEST_FUTURES));
        check->excerpt_count = (int)fmax(fmin(excerpts / check->count, MOST_EXCERPTS), 1);
    }
    check->deciding = check->count - check->count / 3;
}

static void choose_futures(struct check *check, struct fc_outcome_list runs)
{
    bool *taken = fc_alloc((size_t)runs.count, sizeof *taken),
         has_choice = runs.count > check->count && check->candidate->service->holds_in > 0;
    for (int i = 0; i < check->count; i++) {
        int chosen = -1;
        double nearest = INFINITY;
        for (int f = 0; f < runs.count; f++) {
            double distance = has_choice && i < check->deciding
                                  ? fabs(log(check->expected.slope / check->allowance *
                                                 fc_outcome_ratio(runs.items[f], check->scenario, NULL) +
                                             1e-9))
                                  : 0;
            if (!taken[f] && (chosen < 0 || distance < nearest)) {
                chosen = f;
                nearest = distance;
            }
        }
        taken[chosen] = true;
        check->futures[i] = chosen;
        check->whole[i] = runs.items[chosen];
    }
    /* Where the mean is judged, every run helps to decide. */
    check->deciding = has_choice || check->excerpt_count ? check->deciding : check->count;
    free(taken);
}

static int warm_up_bins(const struct check *check)
{
    return (check->excerpt_bins + 3) / 4;
}

/* Of the counted part of an excerpt that begins at this bin. */
static double weight_of(const struct check *check, const struct fc_run_outcome *series, int first,
                        bool of_breaches)
{
    double weight = 0;
    for (int bin = first + warm_up_bins(check); bin < first + check->excerpt_bins; bin++) {
        struct fc_bin_outcome values = fc_bin_outcome(series, bin);
        for (int w = 0; w < series->workload_count; w++)
            weight += of_breaches ? fc_strain_of(values.breaches[w] / fmax(series->workloads[w].requests, 1),
                                                 check->scenario->workloads[w].sla.target)
                                  : values.requests[w];
    }
    return weight;
}

static bool is_free(const struct check *check, const bool *begins, int count, int first)
{
    for (int other = FC_MAX(first - 2 * check->excerpt_bins + 1, 0);
         other < FC_MIN(first + 2 * check->excerpt_bins, count); other++)
        if (begins[other])
            return false;
    return true;
}

static void mark_deciding(const struct check *check, const struct fc_run_outcome *series, int future,
                          bool *begins, int count)
{
    for (int i = 0; i < check->excerpt_count; i++) {
        int best = -1;
        double most = -1;
        bool of_breaches = (i + future) % 4 != 3;
        for (int first = (int)(check->scenario->burn_in / series->bin_width); first < count; first++) {
            double weight =
                weight_of(check, series, first, of_breaches) + 1e-12 * weight_of(check, series, first, false);
            if (weight > most && is_free(check, begins, count, first)) {
                best = first;
                most = weight;
            }
        }
        if (best >= 0)
            begins[best] = true;
    }
}

static void mark_ordinary(const struct check *check, const struct fc_run_outcome *series, int future,
                          bool *begins, int count)
{
    struct fc_random random =
        fc_random_stream((struct fc_seed){check->scenario->seed, future}, "excerpts", "");
    int from = (int)(check->scenario->burn_in / series->bin_width);
    double total = 0, passed = 0;
    for (int first = from; first < count; first++)
        total += weight_of(check, series, first, false);
    double next = fc_random_uniform(&random) * total / check->excerpt_count;
    for (int first = from; first < count; first++) {
        passed += weight_of(check, series, first, false);
        if (passed >= next && is_free(check, begins, count, first)) {
            begins[first] = true;
            next += total / check->excerpt_count;
        }
    }
}

static void cut_to_excerpts(const struct check *check, const struct fc_run_outcome *series, int index,
                            struct fc_task *task)
{
    struct fc_arena *arena = check->planner->arena;
    int count = FC_MAX(series->bin_count - check->excerpt_bins + 1, 0);
    bool *begins = fc_alloc((size_t)count + 1, sizeof *begins);
    struct fc_excerpt *excerpts = FC_NEW(arena, struct fc_excerpt, MOST_EXCERPTS);
    (index < check->deciding ? mark_deciding : mark_ordinary)(check, series, index, begins, count);
    for (int first = 0; first < count && task->excerpt_count < MOST_EXCERPTS; first++) {
        if (!begins[first])
            continue;
        int *replicas = FC_NEW(arena, int, (size_t)series->deployment_count);
        for (int d = 0; d < series->deployment_count; d++)
            replicas[d] = (int)lroundf(fc_bin_outcome(series, first).replicas[d]);
        excerpts[task->excerpt_count++] = (struct fc_excerpt){
            first * series->bin_width, (first + check->excerpt_bins) * series->bin_width, replicas};
    }
    task->excerpts = excerpts;
    free(begins);
}

static bool play_both(struct check *check, struct fc_candidate *candidate)
{
    struct fc_evaluator *evaluator = check->planner->evaluator;
    struct fc_task *exact = check->tasks, *flow = exact + check->count;
    for (int i = 0; i < check->count; i++) {
        flow[i] = fc_task_for(candidate, fc_fresh_future(candidate->service, check->futures[i]), FC_FLOW);
        flow[i].with_series = check->excerpt_count;
    }
    if (!fc_evaluate(evaluator, flow, (size_t)check->count, check->outcomes))
        return false;
    for (int i = 0; i < check->count; i++) {
        if (check->excerpt_count)
            cut_to_excerpts(check, check->outcomes[i], i, &flow[i]);
        flow[i].slice = flow[i].excerpt_count && check->slice > 1 ? check->slice : 0;
        exact[i] = flow[i];
        exact[i].fidelity = FC_EXACT;
    }
    int total = (1 + FLOW_REPEATS) * check->count;
    for (int i = 0; i < FLOW_REPEATS * check->count; i++) {
        flow[i] = flow[i % check->count];
        flow[i].repeat = 1 + i / check->count;
    }
    if (!fc_evaluate(evaluator, check->tasks, (size_t)total, check->outcomes))
        return false;
    for (int i = 0; i < total; i++)
        candidate->problem =
            check->outcomes[i]->failed ? fc_outcome_notes(check->outcomes[i]) : candidate->problem;
    return !candidate->problem;
}

struct counts {
    double requests, breaches, cost, hours;
};

static struct counts counts_in_run(const struct check *check, int index, int workload)
{
    const struct fc_run_outcome *outcome = check->outcomes[index];
    const struct fc_task *task = &check->tasks[index];
    if (!task->excerpt_count)
        return (struct counts){outcome->workloads[workload].requests, outcome->workloads[workload].breaches,
                               outcome->cost, (double)check->scenario->duration / FC_HOUR};
    struct counts counts = {0};
    for (const struct fc_excerpt *excerpt = task->excerpts; excerpt < task->excerpts + task->excerpt_count;
         excerpt++) {
        int first = (int)(excerpt->from / outcome->bin_width);
        for (int bin = first + warm_up_bins(check); bin < first + check->excerpt_bins; bin++) {
            struct fc_bin_outcome values = fc_bin_outcome(outcome, bin);
            counts = (struct counts){counts.requests + values.requests[workload],
                                     counts.breaches + values.breaches[workload], counts.cost + values.cost,
                                     counts.hours + (double)outcome->bin_width / FC_HOUR};
        }
    }
    return counts;
}

/* An index from `count` on stands for the mean of the flow model's repeats. */
static struct counts counts_of(const struct check *check, int index, int workload)
{
    int runs = index < check->count ? 1 : FLOW_REPEATS;
    struct counts mean = {0};
    for (int i = 0; i < runs; i++) {
        struct counts own = counts_in_run(check, index + i * check->count, workload);
        mean = (struct counts){mean.requests + own.requests / runs, mean.breaches + own.breaches / runs,
                               mean.cost + own.cost / runs, own.hours};
    }
    return mean;
}

/* The breaches of a part's worst workload over those allowed: in the whole future, or else in what was
 * played. */
static double ratio_of(const struct check *check, const struct fc_service *part, int index, bool of_whole)
{
    double highest = 0;
    for (int w = 0; w < check->scenario->workload_count; w++) {
        struct counts counts = counts_of(check, index, w);
        double requests = of_whole ? check->whole[index % check->count]->workloads[w].requests / check->slice
                                   : counts.requests;
        if (check->scenario->workloads[w].kind == FC_INTERACTIVE &&
            fc_serves(part, check->scenario->workloads[w].name))
            highest = fmax(highest, fc_breach_ratio(fmax(requests, 1), counts.breaches,
                                                    &check->scenario->workloads[w].sla));
    }
    return highest / check->allowance;
}

static double slope_of(const struct check *check, const struct fc_service *part, double expected)
{
    double exact[MOST_FUTURES], flow[MOST_FUTURES], exact_sum = 0, flow_sum = 0, squares = 0;
    int count = check->deciding;
    for (int i = 0; i < count; i++) {
        exact_sum += exact[i] = ratio_of(check, part, i, true) + SLIGHT;
        flow_sum += flow[i] = ratio_of(check, part, check->count + i, true) + SLIGHT / expected;
    }
    double slope = exact_sum / flow_sum;
    for (int i = 0; i < count; i++)
        squares += pow(exact[i] - slope * flow[i], 2);
    double error = count > 1 ? sqrt(squares * count / (count - 1)) / flow_sum : 0;
    return slope < 1 ? fmax(fmin(slope + 2 * error, 1), LEAST_SLOPE) : slope;
}

static struct fc_correction correction_of(const struct check *check, const struct fc_service *part,
                                          double expected)
{
    double excesses[MOST_FUTURES];
    size_t ordinary = (size_t)(check->count - check->deciding);
    struct fc_correction correction = {0, slope_of(check, part, expected), 1};
    for (int i = check->deciding; i < check->count; i++)
        excesses[i - check->deciding] = ratio_of(check, part, i, false) -
                                        correction.slope * ratio_of(check, part, check->count + i, false);
    gsl_sort(excesses, 1, ordinary);
    correction.floor = ordinary ? fmax(excesses[(ordinary - 1) / 2], 0) : 0;
    return correction;
}

/* A job belongs to no part, and both engines play it alike. */
static const struct fc_correction *corrections_by_workload(const struct check *check)
{
    const struct fc_planner *planner = check->planner;
    struct fc_correction *each =
        FC_NEW(planner->arena, struct fc_correction, (size_t)check->scenario->workload_count);
    for (int w = 0; w < check->scenario->workload_count; w++) {
        each[w] = FC_NO_CORRECTION;
        for (const struct fc_service *part = planner->parts; part < planner->parts + planner->part_count;
             part++)
            if (fc_serves(part, check->scenario->workloads[w].name))
                each[w] = correction_of(
                    check, part, check->expected.by_workload ? check->expected.by_workload[w].slope : 1);
    }
    return each;
}

static struct fc_agreement agreement_of(const struct check *check)
{
    struct fc_agreement agreement = {check->count, !check->excerpt_count, check->slice};
    struct counts sums[2] = {{0}};
    for (int i = 0; i < 2 * check->count; i++) {
        struct counts *sum = &sums[i / check->count];
        /* The hardest hours are no sample of the bill. */
        if (!check->excerpt_count || i % check->count >= check->deciding || check->deciding == check->count)
            sum->cost += counts_of(check, i, 0).cost;
        sum->hours += counts_of(check, i, 0).hours;
        for (int w = 0; w < check->scenario->workload_count; w++) {
            agreement.requests += i < check->count ? check->outcomes[i]->workloads[w].requests : 0;
            sum->requests += i % check->count < check->deciding ? counts_of(check, i, w).requests : 0;
            sum->breaches += i % check->count < check->deciding ? counts_of(check, i, w).breaches : 0;
        }
    }
    agreement.hours = sums[0].hours;
    agreement.exact_share = sums[0].breaches / fmax(sums[0].requests, 1);
    agreement.flow_share = sums[1].breaches / fmax(sums[1].requests, 1);
    agreement.cost_ratio =
        sums[1].cost > 0 && fabs(sums[0].cost / sums[1].cost - 1) > 1e-6 ? sums[0].cost / sums[1].cost : 1;
    agreement.correction = correction_of(check, check->candidate->service, check->expected.slope);
    agreement.correction.cost_factor =
        !check->excerpt_count || agreement.cost_ratio > CLEARLY_DEARER ? agreement.cost_ratio : 1;
    if (check->candidate->service == &check->planner->whole && check->planner->part_count > 1)
        agreement.correction.by_workload = corrections_by_workload(check);
    agreement.is_settled = fabs(log(agreement.correction.slope / check->expected.slope)) < log(AS_EXPECTED);
    return agreement;
}

/* Excerpts overstate a gap in cost, since they favour busy hours and begin from the flow model's fleet. And
 * one future's gap can be twice the mean, so as many are played as `requests` allows. */
static bool measure_whole_cost(const struct check *check, struct fc_candidate *candidate,
                               struct fc_outcome_list flow_runs, double requests,
                               struct fc_agreement *agreement)
{
    double each = candidate->service->load.requests, exact_cost = 0, flow_cost = 0;
    if (!check->excerpt_count || agreement->correction.cost_factor == 1 || each > MOST_REQUESTS_FOR_COST)
        return true;
    int count = FC_MAX((int)fmin(MORE_FOR_COST * requests / each, check->count), 1);
    struct fc_task tasks[MOST_FUTURES];
    const struct fc_run_outcome *exact[MOST_FUTURES];
    for (int i = 0; i < count; i++)
        tasks[i] = fc_task_for(candidate, fc_fresh_future(candidate->service, i), FC_EXACT);
    if (!fc_evaluate(check->planner->evaluator, tasks, (size_t)count, exact))
        return false;
    for (int i = 0; i < count; i++) {
        exact_cost += exact[i]->failed ? 0 : exact[i]->cost;
        flow_cost += exact[i]->failed ? 0 : flow_runs.items[i]->cost;
    }
    if (flow_cost > 0)
        agreement->correction.cost_factor = agreement->cost_ratio = exact_cost / flow_cost;
    return true;
}

/* Steps 1 to 3. */
static bool play_check(struct check *check, struct fc_candidate *candidate, struct fc_outcome_list flow_runs,
                       double requests)
{
    fit_to_budget(check, flow_runs, requests);
    choose_futures(check, flow_runs);
    return play_both(check, candidate);
}

bool fc_check_exactly(struct fc_planner *planner, struct fc_candidate *candidate,
                      struct fc_outcome_list flow_runs, double requests, struct fc_agreement *agreement)
{
    struct check check = {planner, candidate, candidate->scenario, agreement->correction, 1};
    if (!play_check(&check, candidate, flow_runs, requests))
        return false;
    struct fc_agreement found = agreement_of(&check);
    if (!measure_whole_cost(&check, candidate, flow_runs, requests, &found))
        return false;
    *agreement = found;
    return true;
}

bool fc_correct_for_target(struct fc_planner *planner, struct fc_candidate *candidate,
                           struct fc_outcome_list flow_runs, double allowance,
                           struct fc_correction *correction)
{
    struct check check = {planner, candidate, candidate->scenario, *correction, allowance};
    if (!play_check(&check, candidate, flow_runs, FC_FEW_CHECKED_REQUESTS))
        return false;
    *correction = correction_of(&check, candidate->service, correction->slope);
    return true;
}

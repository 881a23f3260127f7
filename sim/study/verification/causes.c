/* Names the inputs that are likeliest to be wrong.
 *
 * The *misfit* is the relative error in hours, plus a part of those in latency. An input that differs from
 * what was observed is put right in another run, and its weight is the misfit that this removes. What no such
 * run removes of the error in replicas is laid to the autoscaler. A price and the bill's hours need no run.
 */
#include <stdarg.h>
#include <stdlib.h>

#include "sim/futures/futures.h"
#include "sim/output/text/show.h"
#include "sim/study/verification/verifier.h"

/* Smaller differences are within the noise of one run and of the metrics. */
#define ESTIMATED_HOURS_NOISE 0.1 /* of nodes that are known only by their replicas */
#define HOURS_NOISE 0.03
#define PRICE_NOISE 0.01
#define LATENCY_NOISE 0.05
#define TAIL_NOISE 0.15
#define START_NOISE 0.15
#define LATENCY_WEIGHT 0.25

struct search {
    struct fc_verifier *verifier;
    struct fc_verification *verification;
    struct fc_arena *arena;
    double least_replica_error; /* of all runs */
};

__attribute__((format(printf, 4, 5))) static void name(struct search *search, const char *input,
                                                       double weight, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    search->verification->causes[search->verification->cause_count++] =
        (struct fc_likely_cause){input, fc_arena_vprintf(search->arena, format, arguments), weight};
    va_end(arguments);
}

/* 0 where it was not observed. */
static double distance(struct fc_pair pair)
{
    return pair.observed > 0 && pair.simulated > 0 ? fabs(log(pair.simulated / pair.observed)) : 0;
}

static struct fc_pair pair_in(const struct search *search, const struct fc_observed *run,
                              enum fc_figure figure)
{
    const struct fc_verification *verification = search->verification;
    return (struct fc_pair){verification->figures[figure].observed,
                            fc_figure_of(verification, run, figure, verification->scored)};
}

static double misfit_of(const struct search *search, const struct fc_observed *run)
{
    return distance(pair_in(search, run, FC_FIGURE_REPLICA_HOURS)) +
           LATENCY_WEIGHT * (distance(pair_in(search, run, FC_FIGURE_TTFT_P99)) +
                             distance(pair_in(search, run, FC_FIGURE_TPOT_MEAN)));
}

struct correction {
    double traffic, input, output, step_time, cold_start; /* factors; 0 for none */
};

/* Plays it with the correction, and says what that does. NULL after an error. */
static const char *try_out(struct search *search, struct correction correction, double *weight)
{
    struct fc_arena *arena = search->arena;
    struct fc_scenario scenario = *search->verifier->scenario;
    struct fc_strategy strategy = *scenario.strategies;
    struct fc_workload *workloads = FC_NEW(arena, struct fc_workload, (size_t)scenario.workload_count);
    for (int i = 0; i < scenario.workload_count; i++) {
        struct fc_traffic *traffic = &workloads[i].traffic;
        workloads[i] = scenario.workloads[i];
        traffic->scale =
            correction.traffic > 0 ? correction.traffic * fc_traffic_scale(traffic) : traffic->scale;
        traffic->input_factor = correction.input;
        traffic->output_factor = correction.output;
    }
    fc_scale_fleet(arena, &strategy, fc_length_factor(correction.step_time),
                   fc_length_factor(correction.cold_start));
    scenario.workloads = workloads;
    scenario.strategies = &strategy;
    struct fc_observed run;
    struct fc_run_result *result =
        fc_replay_observed(&search->verifier->reader, &scenario, &search->verification->observed, NULL, &run);
    if (!result)
        return NULL;
    fc_run_result_free(result);
    *weight = misfit_of(search, &search->verification->simulated) - misfit_of(search, &run);
    struct fc_pair hours = pair_in(search, &run, FC_FIGURE_REPLICA_HOURS),
                   tail = pair_in(search, &run, FC_FIGURE_TTFT_P99);
    search->least_replica_error = fmin(search->least_replica_error, distance(hours));
    const char *in_hours = fc_arena_printf(arena, "%s in replica-hours",
                                           fc_show_change(arena, fc_pair_error(hours), 1)),
               *in_tail =
                   fc_arena_printf(arena, "%s in p99 TTFT", fc_show_change(arena, fc_pair_error(tail), 0));
    bool has_hours = !isnan(fc_pair_error(hours)), has_tail = !isnan(fc_pair_error(tail));
    return has_hours || has_tail
               ? fc_arena_printf(arena, " Put right, the error is %s%s%s.", has_hours ? in_hours : "",
                                 has_hours && has_tail ? " and " : "", has_tail ? in_tail : "")
               : "";
}

static double factor_for(struct fc_pair pair, double noise)
{
    return distance(pair) > noise ? pair.observed / pair.simulated : 0;
}

static bool suspect(struct search *search, const char *input, struct correction correction,
                    const char *evidence)
{
    if (correction.traffic + correction.input + correction.output + correction.step_time +
            correction.cold_start ==
        0)
        return true;
    double weight;
    const char *outcome = try_out(search, correction, &weight);
    if (outcome)
        name(search, input, weight, "%s%s", evidence, outcome);
    return outcome != NULL;
}

static const char *contrast(const struct search *search, const char *subject, enum fc_figure figure,
                            struct fc_pair pair)
{
    return fc_arena_printf(search->arena, "%s %s, and %s in the simulation.", subject,
                           fc_show_figure(search->arena, figure, pair.observed),
                           fc_show_figure(search->arena, figure, pair.simulated));
}

static bool suspect_inputs(struct search *search)
{
    const struct fc_pair *figures = search->verification->figures;
    struct fc_pair starts = fc_compare_starts(search->verifier, 0);
    enum fc_figure length = distance(figures[FC_FIGURE_INPUT]) > distance(figures[FC_FIGURE_OUTPUT])
                                ? FC_FIGURE_INPUT
                                : FC_FIGURE_OUTPUT;
    return suspect(search, "cold_start", (struct correction){.cold_start = factor_for(starts, START_NOISE)},
                   contrast(search, "The cold start: pods took", FC_FIGURE_COLD_START, starts)) &&
           suspect(search, "step_time",
                   (struct correction){.step_time = factor_for(figures[FC_FIGURE_TPOT_MEAN], LATENCY_NOISE)},
                   contrast(search, "The step times: mean TPOT was", FC_FIGURE_TPOT_MEAN,
                            figures[FC_FIGURE_TPOT_MEAN])) &&
           suspect(search, "lengths",
                   (struct correction){.input = factor_for(figures[FC_FIGURE_INPUT], LATENCY_NOISE),
                                       .output = factor_for(figures[FC_FIGURE_OUTPUT], LATENCY_NOISE)},
                   contrast(search,
                            length == FC_FIGURE_INPUT ? "The lengths: a prompt's mean was"
                                                      : "The lengths: an answer's mean was",
                            length, figures[length])) &&
           suspect(search, "traffic",
                   (struct correction){.traffic = factor_for(figures[FC_FIGURE_REQUESTS], HOURS_NOISE)},
                   contrast(search, "The traffic: the requests were", FC_FIGURE_REQUESTS,
                            figures[FC_FIGURE_REQUESTS]));
}

static void suspect_fleet(struct search *search)
{
    const struct fc_pair *figures = search->verification->figures,
                         replicas = figures[FC_FIGURE_REPLICA_HOURS], gpus = figures[FC_FIGURE_GPU_HOURS];
    struct fc_pair paid = {gpus.observed / replicas.observed, gpus.simulated / replicas.simulated};
    if (search->least_replica_error > HOURS_NOISE)
        name(search, "scaling", search->least_replica_error,
             "%s No other input accounts for it, so check its target and limits, and how bursty the arrivals "
             "are.",
             contrast(search, "The autoscaler: the replica-hours were", FC_FIGURE_REPLICA_HOURS, replicas));
    else if (!search->verification->cause_count && distance(figures[FC_FIGURE_TTFT_P99]) > TAIL_NOISE)
        name(search, "router", LATENCY_WEIGHT * distance(figures[FC_FIGURE_TTFT_P99]),
             "%s The fleet and its speed agree, so check the router, the batch limits and the bursts.",
             contrast(search, "The queues: p99 TTFT was", FC_FIGURE_TTFT_P99, figures[FC_FIGURE_TTFT_P99]));
    if (distance(paid) > HOURS_NOISE)
        name(search, "nodes", distance(paid),
             "The nodes: they had %.3g GPUs for each replica, and %.3g in the simulation. Check the "
             "instance, and how "
             "soon an idle node goes.",
             paid.observed, paid.simulated);
}

static void suspect_bill(struct search *search, const struct fc_bill_gap *gap)
{
    struct fc_arena *arena = search->arena;
    const struct fc_instance *instance =
        &search->verifier->scenario->strategies->deployments->pools->hardware.instance;
    struct fc_pair hours = {gap->gpu_hours.observed, gap->running_gpu_hours};
    /* With commitments, other hours alone change the mean price of one. */
    if (distance(gap->gpu_price) > PRICE_NOISE + (search->verifier->has_held ? distance(gap->gpu_hours) : 0))
        name(search, "price", distance(gap->gpu_price),
             "The price: an hour of %s was billed at %s, and simulated at %s. State it as `instance.price`, "
             "or state "
             "the commitments or spot pools behind it.%s",
             instance->name, fc_show_number(arena, instance->gpus * gap->gpu_price.observed, 3),
             fc_show_number(arena, instance->gpus * gap->gpu_price.simulated, 3),
             search->verifier->has_held && gap->gpu_price.observed > gap->gpu_price.simulated
                 ? " If you paid up front, the bill has a share of that, and plan.held does not."
                 : "");
    /* Where nodes were not observed, what the replicas do not explain of the billed hours stands in. */
    bool is_estimate = isnan(hours.simulated);
    if (is_estimate)
        hours.simulated = gap->gpu_hours.simulated /
                          (1 + fc_pair_error(search->verification->figures[FC_FIGURE_REPLICA_HOURS]));
    if (distance(hours) > (is_estimate ? ESTIMATED_HOURS_NOISE : HOURS_NOISE))
        name(search, "bill", distance(hours),
             "The bill's scope: it has %s GPU-hours, and this deployment accounts for %s%s. %s",
             fc_show_number(arena, hours.observed, 0), fc_show_number(arena, hours.simulated, 0),
             is_estimate ? ", as estimated from its replicas" : "",
             hours.observed > hours.simulated
                 ? "If others use the same instance type, narrow it with --where."
                 : "Some of its lines or files are missing.");
}

static int by_weight(const void *left, const void *right)
{
    double a = ((const struct fc_likely_cause *)left)->weight,
           b = ((const struct fc_likely_cause *)right)->weight;
    return (a < b) - (a > b);
}

bool fc_find_causes(struct fc_verifier *verifier)
{
    struct fc_verification *verification = verifier->verification;
    struct search search = {verifier, verification, verifier->reader.arena,
                            distance(verification->figures[FC_FIGURE_REPLICA_HOURS])};
    if (!suspect_inputs(&search))
        return false;
    suspect_fleet(&search);
    if (verification->bill)
        suspect_bill(&search, verification->bill);
    qsort(verification->causes, (size_t)verification->cause_count, sizeof *verification->causes, by_weight);
    return true;
}

/* Turns production's windows into a few load tests, for the calibration to fit.
 *
 * A window's *load* is its requests a second on each ready replica. Windows are sorted by load and cut into
 * groups, and each group becomes one Poisson run on one replica, which is what a random router gives it. A
 * group's latency is the median over its windows, so that a backlog or an incident does not pass for slow
 * steps. One model on one layout cannot tell most constants apart, so only a few are moved. */
#include "sim/study/verification/step_time_fit.h"

#include <stdlib.h>
#include <string.h>

#include "sim/output/text/show.h"
#include "sim/study/calibration/calibration.h"

enum { GROUPS = 4, FEWEST_REQUESTS = 50, RUN_REQUESTS = 6000 };

#define FEWEST_REPLICAS                                                                                      \
    0.95 /* ready on average: with fewer, the deployment spent part of the window at zero */

static const char *const moved[] = {
    "memory_efficiency",    "kv_efficiency",  "fp8_kv_efficiency", "compute_efficiency",
    "quantized_efficiency", "layer_overhead", "sequence_overhead", "front_end"};

enum { LOAD, DECODING, TTFT, INPUT, OUTPUT, FIGURES };

struct window {
    double figures[FIGURES];
};

static int by_load(const void *left, const void *right)
{
    double a = ((const struct window *)left)->figures[LOAD],
           b = ((const struct window *)right)->figures[LOAD];
    return (a > b) - (a < b);
}

static size_t list_windows(const struct fc_observed *observed, struct window *windows)
{
    const struct fc_seen_histogram *measures = observed->measures,
                                   *decoding = &measures[fc_decoding_measure(observed)];
    const double *requests = observed->fleet[FC_SEEN_REQUESTS],
                 *ready = observed->fleet[observed->fleet[FC_SEEN_READY] ? FC_SEEN_READY : FC_SEEN_REPLICAS];
    size_t count = 0;
    for (int i = 0; requests && ready && i < fc_fitted_windows(observed); i++) {
        struct fc_window_set one = {i, i + 1};
        struct window window = {{requests[i] / ready[i] / fc_seconds(observed->window),
                                 fc_seen_mean(decoding, one), fc_seen_mean(&measures[FC_SEEN_TTFT], one),
                                 fc_seen_mean(&measures[FC_SEEN_INPUT], one),
                                 fc_seen_mean(&measures[FC_SEEN_OUTPUT], one)}};
        bool is_usable = requests[i] >= FEWEST_REQUESTS && ready[i] >= FEWEST_REPLICAS;
        for (int figure = 0; figure < FIGURES; figure++)
            is_usable &= window.figures[figure] > 0;
        if (is_usable)
            windows[count++] = window;
    }
    qsort(windows, count, sizeof *windows, by_load);
    return count;
}

static struct window median_of(const struct window *windows, size_t count)
{
    struct window median;
    double *values = fc_alloc(count, sizeof *values);
    for (int figure = 0; figure < FIGURES; figure++) {
        for (size_t i = 0; i < count; i++)
            values[i] = windows[i].figures[figure];
        median.figures[figure] = fc_quantile(values, count, 0.5);
    }
    free(values);
    return median;
}

static struct fc_measurement run_like(struct fc_arena *arena, const struct fc_traffic *traffic,
                                      struct window group)
{
    struct fc_measurement run = {
        FC_SERVING_RUN, FC_IN_FILE("production"), fc_node_new(arena, FC_MAP, FC_NOWHERE),
        .traffic = {.process = FC_POISSON,
                    .rate = group.figures[LOAD],
                    .requests = RUN_REQUESTS,
                    .input = traffic->input,
                    .output = traffic->output,
                    .shared_prefix = traffic->shared_prefix,
                    .input_factor =
                        group.figures[INPUT] / (traffic->input.mean + traffic->shared_prefix.tokens),
                    .output_factor = group.figures[OUTPUT] / traffic->output.mean}};
    for (int i = 0; i < FC_STATISTICS; i++)
        run.observed[i] = NAN;
    run.observed[FC_MEAN_TPOT] = group.figures[DECODING];
    run.observed[FC_MEAN_TTFT] = group.figures[TTFT];
    return run;
}

static const char *obstacle_in(const struct fc_scenario *scenario)
{
    const struct fc_traffic *traffic = &scenario->workloads->traffic;
    const struct fc_pool *pool = scenario->strategies->deployments->pools;
    if (scenario->workload_count > 1 || scenario->strategies->deployment_count > 1 || pool->api)
        return "that needs one workload on one deployment";
    if (pool->hardware.engine.basis == FC_STATED || pool->hardware.profile)
        return "the scenario states them";
    if (traffic->process == FC_TRACE || traffic->pair_count || traffic->conversations.streams)
        return "that needs lengths that are drawn from distributions";
    return NULL;
}

static struct fc_calibration_request request_for(struct fc_arena *arena, const struct fc_scenario *scenario,
                                                 const struct fc_catalog *catalog)
{
    const struct fc_node *strategy = fc_node_get(scenario->resolved, "strategies")->first,
                         *pool = fc_node_get(fc_node_get(strategy, "deployments")->first, "pools")->first;
    struct fc_node *settings = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    fc_node_put(
        settings, "model",
        fc_node_copy(arena, fc_node_get(fc_node_get(scenario->resolved, "workloads")->first, "model")));
    fc_node_put(settings, "instance", fc_node_copy(arena, fc_node_get(pool, "instance")));
    fc_node_put(settings, "engine", fc_node_copy(arena, fc_node_get(pool, "engine")));
    struct fc_calibration_request request = {catalog, settings, .hold_out_none = true, .kept = ~0U};
    for (int i = 0; i < FC_FITTED_CONSTANTS; i++)
        for (size_t name = 0; name < FC_COUNT(moved); name++)
            request.kept &= ~((unsigned)(strcmp(fc_constants_params[i].name, moved[name]) == 0) << i);
    return request;
}

struct fc_step_time_fit fc_fit_step_times(struct fc_arena *arena, const struct fc_scenario *scenario,
                                          const struct fc_catalog *catalog,
                                          const struct fc_observed *observed)
{
    struct window *windows = FC_NEW(arena, struct window, (size_t)observed->windows);
    size_t count = list_windows(observed, windows);
    if (obstacle_in(scenario))
        return (struct fc_step_time_fit){NULL, obstacle_in(scenario)};
    if (count < GROUPS)
        return (struct fc_step_time_fit){NULL, "too few windows have TTFT, TPOT and lengths"};
    struct fc_measurement runs[GROUPS];
    bool is_random = strcmp(scenario->strategies->deployments->router.type->name, "random") == 0;
    for (size_t i = 0; i < GROUPS; i++) {
        size_t first = i * count / GROUPS;
        runs[i] = run_like(arena, &scenario->workloads->traffic,
                           median_of(windows + first, (i + 1) * count / GROUPS - first));
        runs[i].weighs_by_token = fc_decoding_measure(observed) == FC_SEEN_ITL;
        /* A better router spares requests a wait that would be taken for fast prefills. */
        if (i && !is_random)
            runs[i].observed[FC_MEAN_TTFT] = NAN;
    }
    struct fc_error error;
    struct fc_reader quiet = {arena, &error};
    struct fc_calibration calibration;
    struct fc_calibration_request request = request_for(arena, scenario, catalog);
    if (!fc_calibrate(&quiet, &request, &(struct fc_measurements){runs, GROUPS}, &calibration))
        return (struct fc_step_time_fit){NULL, fc_arena_printf(arena, "the fit failed (%s)", error.text)};
    double before = 0, after = 0;
    for (size_t i = 0; i < GROUPS; i++) {
        before += calibration.points[i].before[FC_MEAN_TPOT];
        after += calibration.points[i].after[FC_MEAN_TPOT];
    }
    return (struct fc_step_time_fit){
        fc_calibration_profile(&quiet, &calibration),
        fc_arena_printf(arena,
                        "fitted to %zu windows, at %.2g to %.2g requests a "
                        "second on a replica; TPOT differs from the catalog's by %s",
                        count, runs[0].traffic.rate, runs[GROUPS - 1].traffic.rate,
                        fc_show_change(arena, after / before - 1, 0))};
}

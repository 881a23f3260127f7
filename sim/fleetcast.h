/* The library's public interface: load a scenario, run it into a results file, read the comparison back, or
 * plan. The other headers are internal, and may change between releases.
 *
 * In your process:
 *   - A call that fails fills a struct fc_error with a message, a kind and a place in a file.
 *   - If memory runs out, the process exits with status 1, or may crash inside HDF5. Saved runs survive.
 *   - The library and your callbacks run in the C locale.
 *   - HDF5 1.10 can crash at exit after a failed write. If your program uses HDF5 before the library does,
 *     call H5dont_atexit() first.
 *   - Loading the library turns off GSL's default error handler, which aborts. A handler of your own is kept.
 *   - Structs may grow with each minor release. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "models/base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

const char *fc_version(void);

struct fc_scenario;

/* Each override is PATH=VALUE, as for --set. NULL, with the error set, when the input is bad. */
struct fc_scenario *fc_scenario_load(const char *path, const char *const *overrides, size_t override_count,
                                     struct fc_error *error);
void fc_scenario_free(struct fc_scenario *scenario);

/* What an autoscaler of your own sees of its deployment. */
struct fc_scaler_input {
    double now;    /* seconds from time 0 */
    double period; /* seconds between calls: the scenario's `period` */
    int min, max;
    int wanted; /* the count in force */
    int ready, starting;
    long long in_flight; /* requests now, queued ones included */
    long long queued;    /* those that no replica has taken */
    /* Means over the period that has just ended; 0 at time 0. */
    double arrival_rate, mean_in_flight;
    const double *settings; /* in the order declared */
};

/* Written 4, 70%, 5/s and 2m; received as 4, 0.7, 5 and 120. None may be negative. */
enum fc_setting_kind { FC_SETTING_NUMBER, FC_SETTING_SHARE, FC_SETTING_RATE, FC_SETTING_DURATION };

/* A key under `scaling`. It is checked, recorded and swept like any other. */
struct fc_scaler_setting {
    const char *name;
    enum fc_setting_kind kind;
    const char *fallback; /* as a user would write it; NULL makes the key required */
    const char *help;
};

struct fc_custom_scaler {
    const char *name;                         /* what `scaling.policy` calls it */
    const struct fc_scaler_setting *settings; /* NULL, or ends with a row whose name is NULL */
    size_t state_size;
    /* How many replicas there should be; the answer is held between `min` and `max`. Called at time 0 and
     * after each period. `state` starts zeroed, and belongs to one deployment in one run. Runs play on
     * several threads at once, so change nothing else. */
    int (*decide)(const struct fc_scaler_input *input, void *state);
};

/* Members that a later release adds will mean today's behaviour when they are zero. */
struct fc_load_options {
    const char *const *overrides;
    size_t override_count;
    const struct fc_custom_scaler *const *scalers; /* NULL, or ends with NULL; they outlive the scenario */
};

struct fc_scenario *fc_scenario_load_with(const char *path, const struct fc_load_options *options,
                                          struct fc_error *error);

/* The values are the command's exit statuses. */
enum fc_status {
    FC_DONE = 0,
    FC_FAILED = 1,
    FC_BAD_INPUT = 2,
    FC_INFEASIBLE = 3, /* no strategy meets the constraints */
    FC_ALARM = 4,      /* a condition of `compare --fail-on` holds */
    FC_STOPPED = 130
};

/* Members that a later release adds will mean today's behaviour when they are zero. */
struct fc_study_options {
    int threads; /* 0: one for each processor */
    bool stepwise, log_requests;
    /* Optional. Called on the caller's thread about ten times a second; false stops the study. */
    bool (*on_progress)(void *context, double share_done);
    void *context;
    /* Plays only the `shard`-th (from 1) of `shards` equal parts, for `fleetcast merge` to join. 0: all. */
    int shard, shards;
    /* Optional. Told, on the caller's thread, of runs taken over from an earlier attempt, and of warnings. */
    void (*on_note)(void *context, const char *text);
    bool force; /* lets the results replace an input, or a file that is not a results file */
};

/* Runs every strategy and replication. The file at `path` is replaced only when the status is FC_DONE.
 * Finished runs are kept in PATH.partial until then, and the same call carries on from them. */
enum fc_status fc_run_study(const struct fc_scenario *scenario, const char *path,
                            const struct fc_study_options *options, struct fc_error *error);

/* A results file's summary, with its replications combined. */
struct fc_comparison;

/* NULL, with the error set, when the file cannot be read. */
struct fc_comparison *fc_comparison_read(const char *path, struct fc_error *error);
void fc_comparison_free(struct fc_comparison *comparison);

int fc_comparison_strategies(const struct fc_comparison *comparison);
const char *fc_comparison_name(const struct fc_comparison *comparison, int strategy);

/* `variable` is one of /summary's; NaN when there is no such figure. */
double fc_comparison_value(const struct fc_comparison *comparison, int strategy, const char *variable);

/* The strategy with the least total cost that meets the SLA and is not a bound; -1 when there is none, or
 * when a sweep varies the demand, since costs then do not compare. */
int fc_comparison_cheapest(const struct fc_comparison *comparison);

/* Members that a later release adds will mean today's behaviour when they are zero. */
struct fc_plan_options {
    int threads;    /* 0: one for each processor */
    int64_t runs;   /* the most to make; 0: 20,000 */
    double seconds; /* the longest to take; 0: no limit */
    bool backtest;
    /* Optional. The finalists' runs are written here. All of the plan's runs are kept in RESULTS.runs,
     * and the same call carries on from them, or repeats the answer quickly. */
    const char *results;
    bool force; /* lets the results replace an input, or a file that is not a results file */
    /* Optional. Called on the caller's thread about ten times a second; false stops the plan. */
    bool (*on_progress)(void *context, const char *stage, int64_t runs);
    void *context;
};

/* What a plan found. Its texts last until it is freed. */
struct fc_answer;

/* As `fleetcast plan`. There is an answer with FC_DONE and FC_INFEASIBLE, and when only the results could not
 * be written; otherwise it is set to NULL. */
enum fc_status fc_plan(const struct fc_scenario *scenario, const struct fc_plan_options *options,
                       struct fc_answer **answer, struct fc_error *error);
void fc_answer_free(struct fc_answer *answer);

/* All of it, as `plan --json` prints it. */
const char *fc_answer_json(const struct fc_answer *answer);

/* The winner as a scenario, in YAML; NULL when there is none. */
const char *fc_answer_scenario(const struct fc_answer *answer);

/* The statements of its first screen, counted from 0; NULL after the last. */
const char *fc_answer_verdict(const struct fc_answer *answer, int index);

/* The first is the winner if there is one, and else the nearest miss. */
int fc_answer_finalists(const struct fc_answer *answer);
const char *fc_answer_name(const struct fc_answer *answer, int finalist);

/* `figure` is monthly_cost, monthly_cost_p10, monthly_cost_p50, monthly_cost_p90, holds, attainment, target,
 * ttft_p99, tpot_p99, obligation or worst_regret; NaN when there is no such figure. */
double fc_answer_value(const struct fc_answer *answer, int finalist, const char *figure);

#ifdef __cplusplus
}
#endif

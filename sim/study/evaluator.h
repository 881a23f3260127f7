/* Plays strategies in futures, on either engine: side by side, each run only once, and within a budget. */
#pragma once

#include "sim/fleetcast.h"
#include "sim/flow/flow.h"
#include "sim/study/run_cache.h"

enum fc_fidelity { FC_FLOW, FC_EXACT };

struct fc_task {
    const struct fc_scenario *subject; /* its only strategy is played; it has the futures' workloads */
    const struct fc_futures *futures;
    uint64_t identity; /* stands for those two */
    struct fc_future future;
    enum fc_fidelity fidelity;
    bool with_series;
    const struct fc_excerpt *excerpts; /* none for the whole run */
    size_t excerpt_count;
    int slice;  /* as in the run options; only with excerpts */
    int repeat; /* as in a flow task */
};

struct fc_evaluator {
    /* The caller sets these, and zeroes the rest. */
    int threads;
    int64_t most_runs;
    double most_seconds;
    bool (*on_progress)(void *context, const char *stage, int64_t runs); /* may be NULL; false interrupts */
    void *context;
    struct fc_error *error;

    const char *stage;     /* for on_progress */
    enum fc_status status; /* other than FC_DONE, nothing more is played */
    bool is_spent;         /* the budget; likewise */
    int64_t runs, resumed; /* the second are among the first */
    struct fc_flow_library *library;

    double began;
    uint64_t program;
    struct fc_run_cache *cache;
    void *outcomes; /* a search tree */
    struct fc_arena arena;
};

/* `cache_path` may be NULL, and must outlive it. Close it whatever the result. */
bool fc_evaluator_open(struct fc_evaluator *evaluator, const struct fc_scenario *scenario,
                       const char *cache_path);
/* The cache keeps its runs, so that asking again is quick. Finished work drops those that it did not use. */
void fc_evaluator_close(struct fc_evaluator *evaluator, bool is_finished);

static inline bool fc_evaluator_can_run(const struct fc_evaluator *evaluator)
{
    return evaluator->status == FC_DONE && !evaluator->is_spent;
}

/* The larger of the shares of its two budgets that it has used. */
double fc_budget_used(const struct fc_evaluator *evaluator);

/* The outcomes last as long as the evaluator. False when it could not play them all; those are NULL. A run
 * counts against the budget once, even if an earlier attempt made it, so that the same budget gives the same
 * answer. */
bool fc_evaluate(struct fc_evaluator *evaluator, const struct fc_task *tasks, size_t count,
                 const struct fc_run_outcome **outcomes);

/* Other work for its threads, which the budget of runs does not limit. False when it had to stop. */
bool fc_share_out(struct fc_evaluator *evaluator, size_t count, void (*work)(void *context, size_t index),
                  void *context);

/* The task's whole result, with the scenario's own bins, outside the cache and the budget. Any threads may
 * call it. */
struct fc_run_result *fc_play_task(struct fc_flow_library *library, const struct fc_task *task,
                                   const struct fc_run_options *options, struct fc_error *error);

/* The width of the bins of a task that is played `with_series`. */
fc_time fc_series_bin(const struct fc_scenario *scenario);

/* Makes the runs that a plan asks for: side by side, each only once, and within the budget. */
#pragma once

#include "sim/fleetcast.h"
#include "sim/output/results/row_table.h"
#include "sim/study/plan/notebook.h"
#include "sim/study/plan/setting.h"

struct fc_plan_options {
    int threads;
    int64_t runs;   /* the budget */
    double seconds; /* likewise; infinite for none */
    const char *results;
    /* Optional. Called on the caller's thread, up to ten times a second; false interrupts the plan. */
    bool (*on_progress)(void *context, const char *stage, int64_t runs);
    void *context;
};

/* A fresh run in full, for the results file. */
struct fc_kept_run {
    const struct fc_candidate *candidate;
    struct fc_run_output output;
    struct fc_kept_run *next;
};

struct fc_lab {
    const struct fc_scenario *loaded;
    const struct fc_plan_limits *limits;
    const struct fc_plan_options *options;
    struct fc_arena *arena;
    struct fc_error *error;

    enum fc_status status; /* other than FC_DONE, the plan ends with it */
    bool spent;            /* the budget */
    const char *stage;
    int64_t runs, resumed; /* the second are among the first */
    double began, deadline;
    uint64_t identity;
    struct fc_notebook notebook;
    struct fc_kept_run *kept;
    int kept_count;
};

struct fc_order {
    struct fc_candidate *candidate;
    const struct fc_condition *condition;
    int runs;      /* to have in all */
    double strain; /* at which the first is given up */
};

/* Set the first five members beforehand, and close it whatever the result. */
bool fc_lab_open(struct fc_lab *lab);
void fc_lab_close(struct fc_lab *lab, bool keep_runs);

static inline bool fc_lab_is_open(const struct fc_lab *lab)
{
    return lab->status == FC_DONE && !lab->spent;
}

/* Whether what is left of the budget should go to confirming and testing. */
bool fc_lab_is_past_search(const struct fc_lab *lab);

/* Updates the candidates' standings. False when the lab closed first; some may have been updated. */
bool fc_lab_run(struct fc_lab *lab, const struct fc_order *orders, size_t count);

/* Other work for its threads. False when the lab closed first. */
bool fc_lab_share_out(struct fc_lab *lab, size_t count, void (*work)(void *context, int64_t index),
                      void *context);

/* As it would run. Release it with fc_scenario_free; NULL when it cannot work. */
struct fc_scenario *fc_lab_read(const struct fc_lab *lab, const struct fc_candidate *candidate,
                                const struct fc_condition *condition);

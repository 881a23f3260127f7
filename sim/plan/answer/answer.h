/* What a plan found, as plain data. The text, the JSON and the page are all printed from it. Money is for a
 * month unless it is said not to be, and a figure that is not known is NaN. */
#pragma once

#include "models/base/notes.h"
#include "sim/export/recipe.h"
#include "sim/plan/confirm/estimate.h"
#include "sim/plan/purchase/report.h"

enum fc_finding { FC_FOUND, FC_OVER_BUDGET, FC_NONE_MEETS, FC_NONE_CONFIRMED, FC_NONE_RUNS };

struct fc_strategy_row {
    const char *name; /* NULL for no strategy */
    double monthly_cost, cost_error;
    double holds;
    double attainment, target; /* of the workload that used most of its allowed breaches */
    double ttft_p99, tpot_p99;
    int runs;
    const char *remark; /* why it is not the winner; may be NULL */
};

struct fc_finalist_row {
    struct fc_strategy_row row;
    const char *description;
    struct fc_range cost_range;
    const struct fc_range *horizon_cost; /* may be NULL */
    double obligation;                   /* in all: of what it signs today, and the price of its own nodes */
    double unused_fees;                  /* a month, of what is held and it has no use for; not in its cost */
    double holds_bound, attainment_bound, poor_attainment;
    bool is_confirmed, is_exact;
    double chance_cheaper; /* than the winner, once the step times of both are known */
    double worst_regret;   /* infinite where no size of it holds */
    const char *worst_case;
    /* Of the exact engine with the flow model; `checked_hours` is 0 where they were not compared. */
    double checked_hours, exact_breach_share, flow_breach_share, exact_cost_ratio;
};

/* One finalist under one condition: as it was planned, and resized with its purchases kept. */
struct fc_stress_result {
    bool is_affected, meets_sla;
    double holds, attainment, monthly_cost;
    const char *resized_to; /* NULL when no size holds */
    double resized_cost;    /* then infinite */
    double rent_factor;     /* on its cost with nothing signed; likewise */
    double regret;          /* likewise, but NaN where no finalist has one */
    int futures;            /* behind `holds` */
};

struct fc_stress_row {
    const char *condition;
    struct fc_stress stress;
    struct fc_stress_result *finalists;
};

struct fc_break_even {
    const char *kind, *name, *text;
    double value;
};

struct fc_other_target {
    double target;
    struct fc_strategy_row cheapest; /* of the finalists that were resized for it */
    bool is_least;                   /* that size could not be confirmed, and may need to be larger */
    const char *text;
};

/* An instance or a quote that the user named. */
struct fc_considered {
    const char *instance;
    struct fc_strategy_row best; /* its remark says why it lost, even where it has no name */
};

/* What the winner's design would cost less, were something known. */
struct fc_worth {
    const char *kind, *text; /* the second is what would be done or known */
    double saving;
    bool can_be_had; /* by measuring or waiting; the rest are bounds */
};

/* A change at which the winner stops holding, or stops being the cheapest. */
struct fc_trigger {
    const char *kind, *text;
    double factor;
};

struct fc_backtest_week {
    const char *from, *winner; /* the week that was replayed; NULL when the plan before it had none */
    double attainment, target, monthly_cost;
    double premium; /* over the same design, sized with hindsight */
    bool held, is_exact;
};

/* What the paths were drawn from, as shares: the first three a month, and the rest a year. */
struct fc_assumptions {
    double growth, growth_doubt, volatility;
    double price_trend, price_doubt, discount_rate;
};

/* One item of the first screen. */
struct fc_statement {
    const char *topic; /* NULL for the opening ones */
    const char *text;
    int spare;        /* where a screen cannot hold them all, the highest gives way first; 0 never does */
    bool is_headline; /* it says only which strategy to choose */
    struct fc_statement *next;
};

#define FC_ROWS(type)                                                                                        \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        int count;                                                                                           \
    }

#define FC_EACH_ROW(each, rows)                                                                              \
    for (__typeof__(*(rows).items) *each = (rows).items; /* NOLINT(bugprone-macro-parentheses) */            \
         (each) && (each) < (rows).items + (rows).count; (each)++)

struct fc_answer {
    enum fc_finding finding;
    bool is_sampled;
    bool cannot_tell;            /* a rival on other accelerators may well be the cheaper */
    double holds_in, confidence; /* the first is NaN where the mean was judged */
    struct fc_statement *verdict;

    FC_ROWS(struct fc_finalist_row) finalists; /* the first is the winner, or else the nearest */
    FC_ROWS(struct fc_strategy_row) near_misses, frontier;
    struct fc_strategy_row always_on, oracle, today;
    double saving_on_today; /* a share of its cost */
    FC_ROWS(struct fc_other_target) other_targets;
    FC_ROWS(struct fc_considered) considered;
    FC_ROWS(struct fc_stress_row) stresses;
    FC_ROWS(struct fc_break_even) break_evens;
    FC_ROWS(struct fc_worth) knowledge;
    FC_ROWS(struct fc_trigger) plan_again;
    FC_ROWS(struct fc_backtest_week) backtest;
    const struct fc_horizon *horizon; /* the winner's; NULL without one */
    struct fc_assumptions assumptions;
    struct fc_notes purchase_notes, schedule_notes; /* the second spell out the purchases and the reviews */
    struct fc_notes risks, cautions, not_searched;
    const char *benchmark;            /* commands; may be NULL */
    const struct fc_recipe *settings; /* ends with one whose deployment is NULL */
    const char *winner_scenario;      /* YAML; NULL without a winner */

    int64_t runs, resumed;
    bool is_complete, has_results;
    const char *json;
    struct fc_arena arena; /* holds all of it */
};

/* json.c */
const char *fc_format_answer(struct fc_arena *arena, const struct fc_answer *answer);

/* purchase_json.c. `range` may be NULL. */
struct fc_json;
void fc_write_range(struct fc_json *json, const char *key, const struct fc_range *range);
void fc_write_purchases(struct fc_json *json, const struct fc_answer *answer);

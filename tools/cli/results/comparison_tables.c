#include "tools/cli/results/comparison.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tools/cli/print/table.h"

static bool any_has(const struct fc_view *view, int variable)
{
    for (int i = 0; i < view->rows.count; i++)
        if (fc_whole_of(view->of, fc_row_strategy(view, i))[variable] > 0)
            return true;
    return false;
}

static const char *show_count(const struct fc_view *view, double mean)
{
    return fc_show_number(view->arena, mean, mean == floor(mean) || mean >= 100 ? 0 : 1);
}

static const char *show_target(const struct fc_view *view, int strategy, double target)
{
    return view->of->verdicts[strategy].has_sla ? fc_arena_printf(view->arena, "%.10g%%", 100 * target) : "-";
}

static const char *show_attainment(const struct fc_view *view, int strategy, const double *values,
                                   double target)
{
    return view->of->verdicts[strategy].has_sla
               ? fc_show_attainment(view->arena, values[FC_VAR_ATTAINMENT], target)
               : "-";
}

static const char *label(const struct fc_view *view, int strategy)
{
    return fc_arena_printf(view->arena, "%s%s", view->of->strategies.names[strategy],
                           view->of->verdicts[strategy].is_bound ? " (bound)" : "");
}

/* Among other demands, a row says what its own label leaves open. */
static const char *placed_label(const struct fc_view *view, const struct fc_placing *placing, bool marks)
{
    const char *own = label(view, placing->strategy), *demand = view->of->demands.names[placing->demand];
    if (marks)
        return fc_arena_printf(view->arena, "%c %s", placing->on_frontier ? '+' : ' ', own);
    return strcmp(demand, view->of->verdicts[placing->strategy].demand) == 0
               ? own
               : fc_arena_printf(view->arena, "%s, with %s", own, demand);
}

static const char *show_verdict(const struct fc_view *view, const struct fc_verdict *verdict)
{
    const char *word = fc_verdict_word(verdict->has_sla, verdict->meets_sla);
    const char *doubt = verdict->sla_in_doubt ? "?" : "";
    if (verdict->meeting_replications % verdict->replications == 0)
        return fc_arena_printf(view->arena, "%s%s", word, doubt);
    return fc_arena_printf(view->arena, "%s%s (%d of %d met)", word, doubt, verdict->meeting_replications,
                           verdict->replications);
}

static bool has_unequal_runs(const struct fc_view *view)
{
    for (int i = 0; i < view->rows.count; i++)
        if (view->of->verdicts[fc_row_strategy(view, i)].replications != view->of->replications)
            return true;
    return false;
}

void fc_print_main_table(const struct fc_view *view, bool marks)
{
    const struct fc_comparison *of = view->of;
    struct fc_arena *arena = view->arena;
    bool penalties = any_has(view, FC_VAR_PENALTY), unequal = has_unequal_runs(view);
    struct fc_table table = {arena, 1};
    fc_table_add_all(&table, marks ? "  strategy" : "strategy", "cost", NULL);
    if (penalties)
        fc_table_add(&table, "with penalties");
    if (of->replications > 1)
        fc_table_add(&table, of->has_futures ? "±95%" : "±seeds");
    if (unequal)
        fc_table_add(&table, "runs");
    fc_table_add_all(&table, fc_is_extrapolated(of) ? "monthly*" : "monthly", "per M output tokens",
                     "attainment", "target", "SLA", "p99 TTFT", "failed", "cold starts", "busy", "batch",
                     "KV", "step times", NULL);
    fc_table_end_row(&table);

    for (int row = 0; row < view->rows.count; row++) {
        int i = fc_row_strategy(view, row);
        const struct fc_verdict *verdict = &of->verdicts[i];
        const double *values = fc_whole_of(view->of, i);
        const double *weakest = fc_weakest_of(of, i)->values;
        double target = fc_target_of(of, i, verdict->weakest_workload);
        fc_table_add_all(&table, placed_label(view, view->rows.placings[row], marks),
                         fc_show_money(arena, values[FC_VAR_COST]), NULL);
        if (penalties)
            fc_table_add(&table, fc_show_money(arena, values[FC_VAR_TOTAL_COST]));
        if (of->replications > 1)
            fc_table_add(&table,
                         fc_show_number(arena, fc_combined_of(of, FC_WHOLE, i, 0)->total_cost_error, 2));
        if (unequal)
            fc_table_add(&table, fc_show_number(arena, verdict->replications, 0));
        fc_table_add_all(&table, fc_show_money(arena, values[FC_VAR_MONTHLY_COST]),
                         fc_show_money(arena, values[FC_VAR_COST_PER_MILLION_TOKENS]),
                         show_attainment(view, i, weakest, target), show_target(view, i, target),
                         show_verdict(view, verdict), fc_show_seconds(arena, values[FC_VAR_TTFT_P99]),
                         fc_show_share(arena, fc_failed_share(values), 2),
                         show_count(view, values[FC_VAR_COLD_STARTS]),
                         fc_show_share(arena, values[FC_VAR_BUSY_SHARE], 0),
                         fc_show_number(arena, values[FC_VAR_BATCH_SIZE], 1),
                         fc_show_share(arena, values[FC_VAR_KV_USAGE], 0), verdict->basis, NULL);
        fc_table_end_row(&table);
    }
    fc_table_print(&table);
}

static int count_members(const struct fc_view *view, enum fc_scope scope, int strategy)
{
    int count = 0;
    for (int i = 0; i < view->of->members[scope].count; i++)
        count += fc_combined_of(view->of, scope, strategy, i)->exists;
    return count;
}

/* By workload or by deployment, for the strategies that have several. */
static void print_members(const struct fc_view *view, enum fc_scope scope)
{
    const struct fc_comparison *of = view->of;
    struct fc_arena *arena = view->arena;
    struct fc_table table = {arena, 2};
    fc_table_add_all(&table, "strategy", fc_scopes[scope].dimension, "requests", "attainment",
                     scope == FC_BY_WORKLOAD ? "target" : "cost", "p99 TTFT", "p99 TPOT", "failed", NULL);
    fc_table_end_row(&table);
    for (int row = 0; row < view->rows.count; row++) {
        int i = fc_row_strategy(view, row);
        for (int member = 0; member < of->members[scope].count; member++) {
            const struct fc_combined *combined = fc_combined_of(of, scope, i, member);
            const double *values = combined->values,
                         target = scope == FC_BY_WORKLOAD ? fc_target_of(of, i, member) : 0;
            if (!combined->exists || count_members(view, scope, i) == 1)
                continue;
            fc_table_add_all(&table, label(view, i), of->members[scope].names[member],
                             show_count(view, values[FC_VAR_REQUESTS]),
                             show_attainment(view, i, values, target),
                             scope == FC_BY_WORKLOAD ? show_target(view, i, target)
                                                     : fc_show_money(arena, values[FC_VAR_COST]),
                             fc_show_seconds(arena, values[FC_VAR_TTFT_P99]),
                             fc_show_seconds(arena, values[FC_VAR_TPOT_P99]),
                             fc_show_share(arena, fc_failed_share(values), 2), NULL);
        }
    }
    if (table.cells > table.columns) {
        putchar('\n');
        fc_table_print(&table);
    }
}

static const char *in_words(const struct fc_view *view, const char *name)
{
    char *words = fc_arena_printf(view->arena, "%s", name);
    for (char *c; (c = strchr(words, '_'));)
        *c = ' ';
    return words;
}

/* The variables from `total` + 1 to `last` add up to `total`; those that are 0 throughout are left out. */
static void print_split(const struct fc_view *view, const char *title, int total, int last, bool as_shares)
{
    struct fc_table table = {view->arena, 1};
    if (!any_has(view, total))
        return;
    for (int row = -1; row < view->rows.count; row++) {
        int i = row < 0 ? -1 : fc_row_strategy(view, row);
        const double *values = fc_whole_of(view->of, FC_MAX(i, 0));
        fc_table_add_all(&table, i < 0 ? title : label(view, i),
                         i < 0       ? "all"
                         : as_shares ? fc_show_money(view->arena, values[total])
                                     : show_count(view, values[total]),
                         NULL);
        for (int part = total + 1; part <= last; part++) {
            if (!any_has(view, part))
                continue;
            const char *heading =
                in_words(view, fc_variables[part].name + strlen(fc_variables[total].name) + 1);
            fc_table_add(&table, i < 0 ? heading
                                 : as_shares
                                     ? fc_show_share(view->arena, fc_ratio(values[part], values[total]), 1)
                                     : show_count(view, values[part]));
        }
        fc_table_end_row(&table);
    }
    putchar('\n');
    fc_table_print(&table);
}

/* Only when some strategy pays for more than one thing. */
static void print_bills(const struct fc_view *view)
{
    bool used[FC_ITEMS] = {0}, several = false;
    for (int row = 0; row < view->rows.count; row++) {
        for (int item = 0, count = 0; item < FC_ITEMS; item++) {
            bool paid = view->of->verdicts[fc_row_strategy(view, row)].bill[item] != 0;
            used[item] |= paid;
            count += paid;
            several |= count > 1;
        }
    }
    if (!several)
        return;
    struct fc_table table = {view->arena, 1};
    for (int row = -1; row < view->rows.count; row++) {
        int i = fc_row_strategy(view, FC_MAX(row, 0));
        fc_table_add(&table, row < 0 ? "the bill" : label(view, i));
        for (int item = 0; item < FC_ITEMS; item++)
            if (used[item])
                fc_table_add(&table, row < 0 ? in_words(view, fc_item_names[item])
                                             : fc_show_money(view->arena, view->of->verdicts[i].bill[item]));
        fc_table_end_row(&table);
    }
    putchar('\n');
    fc_table_print(&table);
}

/* The seconds that a meter's minimum may still run are not worth a table. */
static bool any_is_bound_to_pay(const struct fc_view *view)
{
    for (int i = 0; i < view->rows.count; i++) {
        const double *values = fc_whole_of(view->of, fc_row_strategy(view, i));
        if (values[FC_VAR_OBLIGATION] > 0.01 * values[FC_VAR_COST] || values[FC_VAR_COMMITMENT_COVERAGE] > 0)
            return true;
    }
    return false;
}

static void print_obligations(const struct fc_view *view)
{
    struct fc_arena *arena = view->arena;
    struct fc_table table = {arena, 1};
    if (!any_is_bound_to_pay(view))
        return;
    fc_table_add_all(&table, "commitments", fc_is_extrapolated(view->of) ? "monthly*" : "monthly", "coverage",
                     "unused", "discount", "owed over whole terms", NULL);
    fc_table_end_row(&table);
    for (int row = 0; row < view->rows.count; row++) {
        const double *values = fc_whole_of(view->of, fc_row_strategy(view, row));
        fc_table_add_all(&table, label(view, fc_row_strategy(view, row)),
                         fc_show_money(arena, values[FC_VAR_MONTHLY_COST]),
                         fc_show_share(arena, values[FC_VAR_COMMITMENT_COVERAGE], 1),
                         fc_show_money(arena, values[FC_VAR_COMMITMENT_UNUSED]),
                         fc_show_money(arena, values[FC_VAR_COMMITMENT_DISCOUNT]),
                         fc_show_money(arena, values[FC_VAR_OBLIGATION]), NULL);
    }
    putchar('\n');
    fc_table_print(&table);
}

void fc_print_details(const struct fc_view *view)
{
    print_members(view, FC_BY_WORKLOAD);
    print_members(view, FC_BY_DEPLOYMENT);
    print_bills(view);
    print_obligations(view);
    print_split(view, "paid GPU-hours", FC_VAR_GPU_HOURS, FC_VAR_GPU_HOURS_IDLE, true);
    print_split(view, "breaches by cause", FC_VAR_BREACHES, FC_VAR_BREACHES_CRASH, false);
}

void fc_print_footnotes(const struct fc_view *view)
{
    const struct fc_comparison *of = view->of;
    bool bounds = false, doubts = false, weighted = false, promises = false, partly = false;
    for (int i = 0; i < view->rows.count; i++) {
        const struct fc_verdict *verdict = &of->verdicts[fc_row_strategy(view, i)];
        promises |= verdict->has_sla;
        partly |= verdict->has_sla && verdict->workloads_without_sla;
        bounds |= verdict->is_bound;
        weighted |= fc_period_weight(of, fc_row_strategy(view, i)) != 1;
        doubts |= verdict->sla_in_doubt;
    }
    if (fc_is_extrapolated(of))
        puts("* Extrapolated from less than a week.");
    if (weighted)
        puts("The run ends within a period, so monthly figures, the ranking and gaps go by whole periods.");
    if (of->replications > 1)
        puts(of->has_futures ? "± is the 95% interval of the mean over the futures; one future varies more."
                             : FC_SEEDS_ONLY);
    if (partly)
        puts("A workload that states no SLA only has to complete its requests, however slowly.");
    if (doubts)
        puts(of->has_futures ? "? These futures cannot tell whether it holds as often as is asked."
                             : "? The 95% interval of attainment reaches across the target.");
    if (of->is_plan && of->has_futures)
        puts("These are a plan's first futures, and the SLA counts as met unless they refute its verdict.\n"
             "Where the flow model played them, latencies and causes are rough; `run` the winner's file.");
    if (promises && of->members[FC_BY_WORKLOAD].count > 1)
        puts("Attainment and target are those of the workload that used most of its allowed breaches.");
    if (bounds)
        puts("A bound sees future demand: it shows what foresight could save, and cannot be deployed.");
}

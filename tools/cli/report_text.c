#include "tools/cli/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/units.h"
#include "tools/cli/table.h"

struct report {
    const struct fc_comparison *of;
    struct fc_arena *arena;
};

static const double *whole(const struct report *report, int strategy)
{
    return fc_combined_of(report->of, FC_WHOLE, strategy, 0)->values;
}

static bool any_has(const struct report *report, int variable)
{
    for (int i = 0; i < report->of->strategies.count; i++)
        if (whole(report, i)[variable] > 0)
            return true;
    return false;
}

static const char *show_count(const struct report *report, double mean)
{
    return fc_show_number(report->arena, mean, mean == floor(mean) || mean >= 100 ? 0 : 1);
}

static const char *show_target(const struct report *report, double target)
{
    return fc_arena_printf(report->arena, "%.10g%%", 100 * target);
}

static const char *label(const struct report *report, int strategy)
{
    return fc_arena_printf(report->arena, "%s%s", report->of->strategies.names[strategy],
                           report->of->verdicts[strategy].is_bound ? " (bound)" : "");
}

static const char *show_verdict(const struct report *report, const struct fc_verdict *verdict)
{
    const char *word = verdict->meets_sla ? "met" : "missed";
    if (verdict->meeting_replications % report->of->replications == 0)
        return word;
    return fc_arena_printf(report->arena, "%s (%d of %d)", word, verdict->meeting_replications,
                           report->of->replications);
}

static void print_main_table(const struct report *report)
{
    const struct fc_comparison *of = report->of;
    struct fc_arena *arena = report->arena;
    bool penalties = any_has(report, FC_VAR_PENALTY);
    struct fc_table table = {arena, 1};
    fc_table_add_all(&table, "strategy", "cost", NULL);
    if (penalties)
        fc_table_add(&table, "with penalties");
    if (of->replications > 1)
        fc_table_add(&table, "±95%");
    fc_table_add_all(&table, fc_is_extrapolated(of) ? "monthly*" : "monthly", "per M tokens", "attainment",
                     "target", "SLA", "p99 TTFT", "failed", "cold starts", "busy", "batch", "KV",
                     "step times", NULL);
    fc_table_end_row(&table);

    for (int i = 0; i < of->strategies.count; i++) {
        const struct fc_verdict *verdict = &of->verdicts[i];
        const double *values = whole(report, i);
        const double *weakest = fc_combined_of(of, FC_BY_WORKLOAD, i, verdict->weakest_workload)->values;
        double target = of->targets[verdict->weakest_workload];
        fc_table_add_all(&table, label(report, i), fc_show_money(arena, values[FC_VAR_COST]), NULL);
        if (penalties)
            fc_table_add(&table, fc_show_money(arena, values[FC_VAR_TOTAL_COST]));
        if (of->replications > 1)
            fc_table_add(&table,
                         fc_show_number(arena, fc_combined_of(of, FC_WHOLE, i, 0)->total_cost_error, 2));
        fc_table_add_all(
            &table, fc_show_money(arena, values[FC_VAR_MONTHLY_COST]),
            fc_show_money(arena, values[FC_VAR_COST_PER_MILLION_TOKENS]),
            fc_show_attainment(arena, weakest[FC_VAR_ATTAINMENT], target), show_target(report, target),
            show_verdict(report, verdict), fc_show_seconds(arena, values[FC_VAR_TTFT_P99]),
            fc_show_share(arena, fc_failed_share(values), 2), show_count(report, values[FC_VAR_COLD_STARTS]),
            fc_show_share(arena, values[FC_VAR_BUSY_SHARE], 0),
            fc_show_number(arena, values[FC_VAR_BATCH_SIZE], 1),
            fc_show_share(arena, values[FC_VAR_KV_USAGE], 0), verdict->basis, NULL);
        fc_table_end_row(&table);
    }
    fc_table_print(&table);
}

static int count_members(const struct report *report, enum fc_scope scope, int strategy)
{
    int count = 0;
    for (int i = 0; i < report->of->members[scope].count; i++)
        count += fc_combined_of(report->of, scope, strategy, i)->exists;
    return count;
}

/* By workload or by deployment, for the strategies that have several. */
static void print_members(const struct report *report, enum fc_scope scope)
{
    const struct fc_comparison *of = report->of;
    struct fc_arena *arena = report->arena;
    struct fc_table table = {arena, 2};
    fc_table_add_all(&table, "strategy", fc_scopes[scope].dimension, "requests", "attainment",
                     scope == FC_BY_WORKLOAD ? "target" : "cost", "p99 TTFT", "p99 TPOT", "failed", NULL);
    fc_table_end_row(&table);
    for (int i = 0; i < of->strategies.count; i++) {
        for (int member = 0; member < of->members[scope].count; member++) {
            const struct fc_combined *combined = fc_combined_of(of, scope, i, member);
            const double *values = combined->values,
                         target = scope == FC_BY_WORKLOAD ? of->targets[member] : 0;
            if (!combined->exists || count_members(report, scope, i) == 1)
                continue;
            fc_table_add_all(&table, label(report, i), of->members[scope].names[member],
                             show_count(report, values[FC_VAR_REQUESTS]),
                             fc_show_attainment(arena, values[FC_VAR_ATTAINMENT], target),
                             scope == FC_BY_WORKLOAD ? show_target(report, target)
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

/* The variables from `total` + 1 to `last` add up to `total`; those that are 0 throughout are left out. */
static void print_split(const struct report *report, const char *title, int total, int last, bool as_shares)
{
    struct fc_table table = {report->arena, 1};
    if (!any_has(report, total))
        return;
    for (int i = -1; i < report->of->strategies.count; i++) {
        const double *values = whole(report, FC_MAX(i, 0));
        fc_table_add_all(&table, i < 0 ? title : label(report, i),
                         i < 0       ? "all"
                         : as_shares ? fc_show_money(report->arena, values[total])
                                     : show_count(report, values[total]),
                         NULL);
        for (int part = total + 1; part <= last; part++) {
            if (!any_has(report, part))
                continue;
            char *heading = fc_arena_printf(report->arena, "%s",
                                            fc_variables[part].name + strlen(fc_variables[total].name) + 1);
            for (char *c; (c = strchr(heading, '_'));)
                *c = ' ';
            fc_table_add(&table, i < 0 ? heading
                                 : as_shares
                                     ? fc_show_share(report->arena, fc_ratio(values[part], values[total]), 1)
                                     : show_count(report, values[part]));
        }
        fc_table_end_row(&table);
    }
    putchar('\n');
    fc_table_print(&table);
}

static void print_footnotes(const struct report *report)
{
    const struct fc_comparison *of = report->of;
    bool bounds = false;
    for (int i = 0; i < of->strategies.count; i++)
        bounds |= of->verdicts[i].is_bound;
    if (fc_is_extrapolated(of))
        puts("* Extrapolated from less than a week.");
    if (of->members[FC_BY_WORKLOAD].count > 1)
        puts("Attainment and target are those of the workload with the least to spare.");
    if (bounds)
        puts("A bound sees future demand: it shows what foresight could save, and cannot be deployed.");
}

void fc_print_comparison(const struct fc_comparison *comparison, struct fc_arena *arena)
{
    const struct report report = {comparison, arena};
    printf("%s simulated", fc_format_duration(fc_time_from_ns(comparison->duration * FC_SECOND)).text);
    if (comparison->replications > 1)
        printf(", means of %d replications", comparison->replications);
    puts("\n");
    print_main_table(&report);
    print_footnotes(&report);
    print_members(&report, FC_BY_WORKLOAD);
    print_members(&report, FC_BY_DEPLOYMENT);
    print_split(&report, "paid GPU-hours", FC_VAR_GPU_HOURS, FC_VAR_GPU_HOURS_IDLE, true);
    print_split(&report, "breaches by cause", FC_VAR_BREACHES, FC_VAR_BREACHES_CRASH, false);

    int cheapest = fc_comparison_cheapest(comparison);
    if (cheapest < 0)
        puts("\nNo strategy that can be deployed meets the SLA.");
    else
        printf("\nCheapest that meets the SLA: %s, at %s.\n", comparison->strategies.names[cheapest],
               fc_show_money(arena, whole(&report, cheapest)[FC_VAR_TOTAL_COST]));
}

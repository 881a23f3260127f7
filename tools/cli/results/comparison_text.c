#include "tools/cli/results/comparison.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/text/units.h"
#include "tools/cli/print/table.h"

/* What keeps a sweep's comparison to a few screens, unless --top or --all asks for more. */
enum {
    DEFAULT_ROWS = 20,
    LEAST_ROWS = 5,
    MOST_DEMANDS = 8,
    MOST_DEMAND_ROWS = 40,
    MOST_DETAILED = 8,
    MOST_NAMED = 3
};

static const char *show_duration(double seconds, struct fc_arena *arena)
{
    return fc_arena_printf(arena, "%s", fc_format_duration(fc_time_from_ns(seconds * FC_SECOND)).text);
}

static const char *show_count(const struct fc_view *view, double count)
{
    return fc_show_number(view->arena, count, 0);
}

static void print_heading(const struct fc_view *view)
{
    const struct fc_comparison *of = view->of;
    const char *runs = of->has_futures ? "futures" : "replications";
    int least = of->replications;
    for (int i = 0; i < of->strategies.count; i++)
        least = FC_MIN(least, of->verdicts[i].replications);
    if (of->is_partial)
        printf(
            "These results are partial: %s of %s runs have finished, and the rest may change the answer.\n",
            show_count(view, (double)of->runs_finished), show_count(view, (double)of->runs_planned));
    printf("%s simulated", show_duration(of->duration - of->burn_in, view->arena));
    if (of->burn_in > 0)
        printf(" after a burn-in of %s", show_duration(of->burn_in, view->arena));
    if (least < of->replications)
        printf(", means of %d to %d %s", least, of->replications, runs);
    else if (of->replications > 1)
        printf(", means of %d %s", of->replications, runs);
    if (of->axis_count)
        printf(", %s variants", show_count(view, of->strategies.count));
    if (view->rows.is_filtered)
        printf("; %s of them selected",
               show_count(view, fc_each_strategy_once(of, &view->rows, view->arena).count));
    puts("\n");
}

static const char *name_of(const struct fc_view *view, int strategy)
{
    return fc_printable(view->arena, view->of->strategies.names[strategy]);
}

static void print_difference(const struct fc_view *view, const char *opening, const struct fc_placing *rival)
{
    /* Runs that agree leave a margin of rounding alone. */
    double error =
        rival->extra_cost.error < 1e-6 * fabs(rival->extra_cost.mean) ? 0 : rival->extra_cost.error;
    printf("%s %s costs %s ± %s more%s.\n", opening, name_of(view, rival->strategy),
           fc_show_money(view->arena, rival->extra_cost.mean), fc_show_money(view->arena, error),
           view->of->has_futures || rival->too_close ? "" : ", if the scenario is exact");
}

static const struct fc_placing *cheaper_of(const struct fc_placing *best, const struct fc_placing *other)
{
    return !best || other->extra_cost.mean < best->extra_cost.mean ? other : best;
}

/* How sure it is that the cheapest is the cheapest. The view holds one demand. */
static void print_rivals(const struct fc_view *view, int cheapest)
{
    const struct fc_placing *next = NULL, *doubtful = NULL;
    int ties = 0, close = 0;
    for (int row = 0; row < view->rows.count; row++) {
        const struct fc_placing *rival = view->rows.placings[row];
        const struct fc_verdict *verdict = &view->of->verdicts[rival->strategy];
        struct fc_interval extra = rival->extra_cost;
        if (rival->strategy == cheapest || verdict->is_bound || verdict->is_unproven || isnan(extra.error))
            continue;
        if (!verdict->meets_sla)
            doubtful = verdict->sla_in_doubt && extra.mean < 0 ? cheaper_of(doubtful, rival) : doubtful;
        else if (extra.mean == 0 && extra.error == 0)
            ties++;
        else if (!rival->too_close)
            next = cheaper_of(next, rival);
        else if (close++ < MOST_NAMED)
            print_difference(view, "It is too close to call:", rival);
    }
    if (close > MOST_NAMED)
        printf("So are %s more.\n", show_count(view, close - MOST_NAMED));
    if (ties)
        printf("%s more meet%s it at exactly that cost.\n", show_count(view, ties), ties > 1 ? "" : "s");
    if (!close && next)
        print_difference(view, "Of the others that meet it,", next);
    if (view->of->verdicts[cheapest].sla_in_doubt)
        puts("Whether it meets the SLA is too close to call; raise `replications`.");
    if (doubtful)
        printf("%s costs less, and whether it misses the SLA is too close to call.\n",
               name_of(view, doubtful->strategy));
}

/* A discount, or a lower price, is not to be taken for a leaner fleet. The view holds one demand. */
static void print_source_of_saving(const struct fc_view *view, int cheapest)
{
    const struct fc_placing *next = NULL;
    for (int row = 0; row < view->rows.count; row++) {
        const struct fc_placing *rival = view->rows.placings[row];
        const struct fc_verdict *verdict = &view->of->verdicts[rival->strategy];
        if (verdict->meets_sla && !verdict->is_bound && rival->extra_cost.mean > 0)
            next = cheaper_of(next, rival);
    }
    if (!next)
        return;
    struct fc_saving saving = fc_saving_over(view->of, cheapest, next->strategy);
    const char *name = name_of(view, next->strategy),
               *gap = fc_show_money(view->arena, next->extra_cost.mean);
    if (saving.discount_share == 1)
        printf("The gap of %s to %s%s is all the discount on a commitment.\n", gap, name,
               saving.same_fleet ? ", which runs the same fleet," : "");
    else if (saving.discount_share > 0)
        printf("Of the gap of %s to %s, %s is the discount on a commitment.\n", gap, name,
               fc_show_money(view->arena, saving.discount_share * next->extra_cost.mean));
    else if (saving.same_fleet)
        printf("%s runs the same fleet, and only pays other prices.\n", name);
}

/* One that would be chosen if its runs were enough to judge by; NULL if there is none. The view holds one
 * demand. */
static const struct fc_placing *find_unproven(const struct fc_view *view, int cheapest)
{
    for (int row = 0; row < view->rows.count; row++) {
        const struct fc_placing *placing = view->rows.placings[row];
        if (view->of->verdicts[placing->strategy].is_unproven &&
            (cheapest < 0 || placing->extra_cost.mean < 0))
            return placing;
    }
    return NULL;
}

/* False when there is no such strategy. */
static bool print_unproven(const struct fc_view *view, int cheapest)
{
    const struct fc_placing *placing = find_unproven(view, cheapest);
    if (!placing)
        return false;
    const double *whole = fc_whole_of(view->of, placing->strategy);
    printf("%s %smet the SLA, but is not chosen: ", name_of(view, placing->strategy),
           cheapest < 0 ? "" : "costs less and ");
    if (view->of->verdicts[placing->strategy].falls_behind)
        printf("it left %.0f%% of the requests until after the end, so it may not keep up. Lengthen "
               "`duration`, or add a `burn_in`.\n",
               100 * whole[FC_VAR_LATE_TURNS] / whole[FC_VAR_REQUESTS]);
    else
        puts("its runs saw too few spot interruptions to judge. Raise `replications` or `duration`.");
    return true;
}

static bool has_close_miss(const struct fc_view *view)
{
    bool has = false;
    for (int row = 0; row < view->rows.count; row++) {
        const struct fc_verdict *verdict = &view->of->verdicts[fc_row_strategy(view, row)];
        has |= verdict->sla_in_doubt && !verdict->is_bound;
    }
    return has;
}

static void print_answer(const struct fc_view *view, int demand)
{
    int cheapest = view->of->cheapest[demand];
    const char *among = view->rows.is_filtered ? " among these" : view->of->is_partial ? " so far" : "";
    if (!view->of->verdicts[fc_row_strategy(view, 0)].has_sla) {
        puts("No SLA is stated, so none is chosen. Give a workload one, such as `sla: {ttft: 2s}`.");
        return;
    }
    if (cheapest < 0) {
        if (!print_unproven(view, cheapest))
            printf(
                has_close_miss(view)
                    ? "No strategy was shown to meet the SLA%s, but one with a ? may. Raise `replications`.\n"
                    : "No strategy that can be deployed meets the SLA%s.\n",
                among);
        return;
    }
    printf("Cheapest that meets the SLA%s: %s, at %s.\n", among, name_of(view, cheapest),
           fc_show_money(view->arena, fc_whole_of(view->of, cheapest)[FC_VAR_TOTAL_COST]));
    bool by_request = fc_has_closed_loop(view->of, cheapest);
    if (by_request && view->rows.count > 1)
        puts("A closed loop sends a slower strategy less, so they are compared for the same number of "
             "requests.");
    print_unproven(view, cheapest);
    print_rivals(view, cheapest);
    if (!by_request)
        print_source_of_saving(view, cheapest);
    if (view->of->is_plan && cheapest > 0)
        printf("That goes by means. The plan that wrote this file judged more runs by a stricter rule, and "
               "puts %s first.\n",
               name_of(view, 0));
}

/* The rows from `first` on that have its demand. The view is ordered by demand. */
static struct fc_view demand_at(const struct fc_view *view, int first)
{
    struct fc_view one = *view;
    one.rows.placings += first;
    for (one.rows.count = 0; first + one.rows.count < view->rows.count &&
                             one.rows.placings[one.rows.count]->demand == one.rows.placings[0]->demand;)
        one.rows.count++;
    return one;
}

static void print_each_demand(const struct fc_view *view, int top)
{
    struct fc_view one;
    for (int first = 0; first < view->rows.count; first += one.rows.count) {
        int demand = view->rows.placings[first]->demand;
        one = demand_at(view, first);
        struct fc_view shown = one;
        shown.rows = fc_take_top(view->of, &one.rows, top, view->arena);
        if (view->of->demands.names[demand][0])
            printf("With %s\n", fc_printable(view->arena, view->of->demands.names[demand]));
        fc_print_main_table(&shown, true);
        print_answer(&one, demand);
        putchar('\n');
    }
}

/* Unless more is asked for, a few reasons are given, each with the first variant that has it. */
static void print_infeasible(const struct fc_view *view)
{
    const struct fc_comparison *of = view->of;
    struct fc_label_list told = {0};
    int count = of->infeasible.count, shown = 0;
    if (count)
        printf("\n%s variant%s cannot work:\n", show_count(view, count), count > 1 ? "s" : "");
    for (int i = 0; i < count && shown < (view->rows.top ? view->rows.top : LEAST_ROWS); i++) {
        if (!view->rows.top)
            fc_label_add(&told, of->reasons[i], view->arena);
        if (!view->rows.top && told.count == shown)
            continue;
        printf("  %s: %s\n", fc_printable(view->arena, of->infeasible.names[i]),
               fc_show_reason(view->arena, of->reasons[i]));
        shown++;
    }
    if (shown < count)
        printf("  and %s more; `show --all` lists them.\n", show_count(view, count - shown));
}

/* For a table that has room only for each demand's winner. The view is ordered by demand. */
static void print_close_calls(const struct fc_view *view)
{
    int count = 0, last = -1;
    for (int row = 0; row < view->rows.count; row++) {
        const struct fc_placing *rival = view->rows.placings[row];
        if (!rival->too_close || rival->extra_cost.error == 0 || rival->demand == last)
            continue;
        last = rival->demand;
        if (count++ < MOST_NAMED)
            print_difference(view,
                             fc_arena_printf(view->arena, "With %s it is too close to call:",
                                             fc_printable(view->arena, view->of->demands.names[last])),
                             rival);
    }
    if (count > MOST_NAMED)
        printf("So it is with %s more.\n", show_count(view, count - MOST_NAMED));
}

/* Likewise. */
static void print_each_unproven(const struct fc_view *view)
{
    struct fc_view one;
    int count = 0;
    for (int first = 0; first < view->rows.count; first += one.rows.count) {
        int cheapest = view->of->cheapest[view->rows.placings[first]->demand];
        one = demand_at(view, first);
        if (find_unproven(&one, cheapest) && count++ < MOST_NAMED)
            print_unproven(&one, cheapest);
    }
    if (count > MOST_NAMED)
        printf("One is passed over for such a reason in %s more.\n", show_count(view, count - MOST_NAMED));
}

static void print_sweep(struct fc_view view)
{
    fc_order_by_demand(view.of, &view.rows);
    struct fc_view shown = view, leaders = view;
    leaders.rows = fc_take_leaders(view.of, &view.rows, view.arena);
    int demands = leaders.rows.count;
    bool has_sla = false;
    for (int row = 0; row < demands; row++)
        has_sla |= view.of->verdicts[fc_row_strategy(&leaders, row)].has_sla;
    if (demands > MOST_DEMANDS && !view.rows.top) {
        shown.rows = leaders.rows;
        shown.rows.count = FC_MIN(demands, MOST_DEMAND_ROWS);
        printf("For each of %s demands, %s:\n", show_count(&view, demands),
               view.rows.is_sorted ? "the first"
               : !has_sla          ? "the cheapest, as no SLA is stated"
                                   : "the cheapest that meets the SLA, or else the nearest miss");
        fc_print_main_table(&shown, false);
        print_each_unproven(&view);
        print_close_calls(&view);
    } else {
        int top = view.rows.top ? view.rows.top : FC_MAX(DEFAULT_ROWS / demands, LEAST_ROWS);
        shown.rows = fc_take_top(view.of, &view.rows, top, view.arena);
        print_each_demand(&view, top);
        if (has_sla)
            puts("+ On the frontier: nothing that saw the same demand has more attainment for no more cost.");
    }
    fc_print_footnotes(&shown);
    if (shown.rows.count < view.rows.count)
        printf("%s more are not shown: `show` takes --where, --sort, --top, --all and --csv.\n",
               show_count(&view, view.rows.count - shown.rows.count));
    shown.rows = fc_each_strategy_once(view.of, &shown.rows, view.arena);
    if (shown.rows.count > MOST_DETAILED && !view.rows.top)
        shown.rows = fc_each_strategy_once(view.of, &leaders.rows, view.arena);
    if (demands <= MOST_DETAILED)
        fc_print_details(&shown);
    if (!view.rows.is_filtered)
        print_infeasible(&view);
}

void fc_print_comparison(const struct fc_view *view)
{
    print_heading(view);
    if (!view->rows.count) {
        puts("No strategy passes --where.");
    } else if (view->of->axis_count || view->rows.top) {
        print_sweep(*view);
    } else {
        fc_print_main_table(view, false);
        fc_print_footnotes(view);
        fc_print_details(view);
        putchar('\n');
        print_answer(view, 0);
    }
}

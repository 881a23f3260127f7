#include <stdio.h>
#include <string.h>

#include "sim/input/text/units.h"
#include "tools/cli/plan/plan_words.h"
#include "tools/cli/print/table.h"

#define TEXT(...) fc_arena_printf(plan->planner.arena, __VA_ARGS__)

enum { WIDTH = 110, MOST_FRONTIER_ROWS = 10 };

static void print_wrapped(const struct fc_plan *plan, const char *bullet, const char *text)
{
    int column = printf("%s", bullet);
    for (text = fc_printable(plan->planner.arena, text); *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " "), margin = (int)strlen(bullet);
        if (column > margin && column + 1 + length > WIDTH)
            column = printf("\n%*s", margin, "") - 1;
        column += printf("%s%.*s", column > margin ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

/* An error that is quoted may run over several lines. */
static void print_notes(const struct fc_plan *plan, const char *heading, const char *bullet,
                        struct fc_notes notes)
{
    if (notes.first && heading)
        printf("\n%s\n", heading);
    for (const struct fc_note *note = notes.first; note; note = note->next) {
        char *line = TEXT("%s", note->text);
        for (char *end; (end = strchr(line, '\n'));)
            *end = ' ';
        print_wrapped(plan, bullet, line);
    }
}

static void add_figures(const struct fc_plan *plan, struct fc_table *table,
                        const struct fc_candidate *candidate)
{
    const struct fc_standing *standing = fc_best_known(plan, candidate);
    fc_table_add_all(table, fc_plan_money(plan, standing->cost), fc_plan_attainment(plan, standing),
                     fc_show_seconds(table->arena, fc_standing_mean(standing, FC_VAR_TTFT_P99)),
                     fc_show_seconds(table->arena, fc_standing_mean(standing, FC_VAR_TPOT_P99)), NULL);
}

static void print_contenders(const struct fc_plan *plan)
{
    struct fc_table table = {plan->planner.arena, 2};
    const struct fc_candidate **rows = FC_NEW(table.arena, const struct fc_candidate *,
                                              (size_t)(plan->finalist_count + plan->miss_count) + 1);
    int count = 0;
    for (int i = 0; i < plan->finalist_count; i++)
        rows[count++] = plan->finalists[i].candidate;
    for (int i = 0; i < plan->miss_count; i++)
        rows[count++] = plan->misses[i];
    if (count < 2)
        return;
    fc_table_add_all(&table, "", "strategy", "monthly", "attainment", "p99 TTFT", "p99 TPOT", "fresh runs",
                     NULL);
    fc_table_end_row(&table);
    for (int i = 0; i < count; i++) {
        fc_table_add_all(&table, TEXT("%d", i + 1), rows[i]->name, NULL);
        add_figures(plan, &table, rows[i]);
        fc_table_add(&table, TEXT("%d", fc_standing_of(rows[i], &plan->fresh)->runs));
        fc_table_end_row(&table);
    }
    printf("\n%s\n", plan->finding == FC_FOUND ? "Runners-up" : "Nearest");
    fc_table_print(&table);
    for (int i = 0; i < count; i++)
        if (fc_plan_remark(plan, rows[i])[0])
            print_wrapped(plan, TEXT("  %d: ", i + 1), fc_plan_remark(plan, rows[i]));
}

static void print_frontier(const struct fc_plan *plan)
{
    struct fc_table table = {plan->planner.arena, 1};
    size_t shown = FC_MIN(plan->frontier_count, MOST_FRONTIER_ROWS);
    if (shown < 2)
        return;
    fc_table_add_all(&table, "strategy", "monthly", "attainment", "p99 TTFT", "p99 TPOT", NULL);
    fc_table_end_row(&table);
    for (size_t i = 0; i < shown; i++) {
        const struct fc_candidate *candidate = plan->frontier[i * (plan->frontier_count - 1) / (shown - 1)];
        fc_table_add(&table, candidate->name);
        add_figures(plan, &table, candidate);
        fc_table_end_row(&table);
    }
    printf("\nFrontier of cost against attainment and TTFT%s; the search's estimates, not confirmed\n",
           shown < plan->frontier_count ? TEXT(", %zu of %zu", shown, plan->frontier_count) : "");
    fc_table_print(&table);
    for (const struct fc_nine *nine = plan->nines; nine < plan->nines + plan->nine_count; nine++) {
        const struct fc_standing *winner = fc_best_known(plan, plan->finalists->candidate);
        const char *target = TEXT("A target of %.10g%%", 100 * nine->target);
        double cost = nine->candidate ? fc_best_known(plan, nine->candidate)->cost : NAN;
        print_wrapped(plan, "  ",
                      nine->candidate
                          ? TEXT("%s would cost about %s (%s%s): %s.", target, fc_plan_money(plan, cost),
                                 cost < winner->cost ? "" : "+",
                                 fc_plan_percent(plan, cost / winner->cost - 1), nine->candidate->name)
                          : TEXT("%s was met by nothing that was tried.", target));
    }
}

static const char *show_cell(const struct fc_plan *plan, const struct fc_stress_cell *cell)
{
    if (!cell->resized)
        return "fails";
    return TEXT("%s%s", cell->as_planned->runs && cell->as_planned->strain <= 1 ? "" : "*",
                fc_plan_money(plan, cell->resized_cost));
}

static void print_stresses(const struct fc_plan *plan)
{
    struct fc_table table = {plan->planner.arena, 1};
    if (!plan->stress_count)
        return;
    fc_table_add(&table, "if");
    for (int i = 0; i < plan->finalist_count; i++)
        fc_table_add(&table, i ? TEXT("no. %d", i + 1) : "winner");
    fc_table_end_row(&table);
    for (const struct fc_stress *stress = plan->stresses; stress < plan->stresses + plan->stress_count;
         stress++) {
        fc_table_add(&table, stress->condition.name);
        for (int i = 0; i < plan->finalist_count; i++)
            fc_table_add(&table, show_cell(plan, &stress->cells[i]));
        fc_table_end_row(&table);
    }
    fc_table_add(&table, "worst regret");
    for (int i = 0; i < plan->finalist_count; i++) {
        const struct fc_stress *worst = fc_worst_case(plan, i);
        fc_table_add(&table, !worst                          ? "-"
                             : isinf(worst->cells[i].regret) ? "fails"
                                                             : fc_plan_percent(plan, worst->cells[i].regret));
    }
    fc_table_end_row(&table);
    puts("\nDoes it hold? Monthly cost once resized to meet the SLA, with commitments and owned nodes "
         "kept;\n* misses it "
         "until then, and one fails if no size that could be tried meets it");
    fc_table_print(&table);
}

static void print_block(const char *lines)
{
    for (size_t length; *lines; lines += length + (lines[length] != 0))
        length = strcspn(lines, "\n"), printf("    %.*s\n", (int)length, lines);
}

void fc_print_plan(const struct fc_plan *plan)
{
    struct fc_notes break_evens = {0};
    print_notes(plan, NULL, "", fc_plan_verdict(plan));
    print_contenders(plan);
    print_frontier(plan);
    print_stresses(plan);
    for (int i = 0; i < plan->break_even_count; i++)
        fc_notes_add(&break_evens, plan->planner.arena, "%s",
                     fc_tell_break_even(plan, &plan->break_evens[i]));
    print_notes(plan, "Break-even points", "  - ", break_evens);
    print_notes(plan, "Before you buy", "  - ", fc_plan_cautions(plan));
    if (fc_plan_benchmark(plan)) {
        puts("\nThe step times are not calibrated, and their error matters here. Measure them:");
        print_block(fc_plan_benchmark(plan));
    }
    for (const struct fc_recipe *recipe = fc_plan_recipes(plan); recipe->deployment; recipe++) {
        printf("\nSettings for %s\n", fc_printable(plan->planner.arena, recipe->deployment));
        print_block(recipe->vllm ? recipe->vllm : "");
        print_block(recipe->autoscaler);
        if (recipe->relies_on)
            print_wrapped(
                plan, "  ",
                TEXT("Its figures also rest on these keys of the winner, which you must set up yourself: %s.",
                     recipe->relies_on));
    }
    print_notes(plan, "Not searched", "  - ", plan->not_searched);
    const struct fc_condition *plain = plan->planner.plain;
    printf("\n%lld runs%s.\n", (long long)plan->lab.runs,
           plain && plain->duration ? TEXT("; all but the fresh ones played only the first %s",
                                           fc_format_duration(plain->duration).text)
                                    : "");
}

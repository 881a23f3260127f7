#include "tools/cli/plan/plan_text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "sim/plan/answer/words.h"
#include "tools/cli/print/table.h"

#define TEXT(...) fc_arena_printf(arena, __VA_ARGS__)

enum { WIDTH = 110, SCREEN_LINES = 30, TOPIC_WIDTH = 12, MOST_FRONTIER_ROWS = 10 };

/* Returns the lines that it takes. With no `stream` it only counts them. */
static int wrap(FILE *stream, const char *bullet, const char *text)
{
    int margin = (int)strlen(bullet), column = margin, lines = 1;
    if (stream)
        fputs(bullet, stream);
    for (; *text; text += strspn(text, " \n")) {
        int length = (int)strcspn(text, " \n");
        bool breaks = column > margin && column + 1 + length > WIDTH;
        if (stream)
            fprintf(stream, "%s%*s%.*s", breaks ? "\n" : "", breaks ? margin : column > margin, "", length,
                    text);
        column = (breaks ? margin : column + (column > margin)) + length;
        lines += breaks;
        text += length;
    }
    if (stream)
        putc('\n', stream);
    return lines;
}

/* Half a sentence could give a figure without its condition, so the first is kept however long it is. */
static const char *cut_to_lines(struct fc_arena *arena, const char *bullet, const char *text, int most)
{
    if (wrap(NULL, bullet, text) <= most)
        return text;
    const char *kept = text;
    for (const char *end = strstr(text, ". "); end; end = strstr(end + 1, ". ")) {
        const char *longer = TEXT("%.*s. ...", (int)(end - text), text);
        if (kept == text || wrap(NULL, bullet, longer) <= most)
            kept = longer;
    }
    return kept;
}

/* An error that is quoted may run over several lines. */
static const char *on_one_line(struct fc_arena *arena, const char *text)
{
    char *line = TEXT("%s", text);
    for (char *end; (end = strchr(line, '\n'));)
        *end = ' ';
    return fc_printable(arena, line);
}

static void print_item(struct fc_arena *arena, const char *bullet, const char *text)
{
    wrap(stdout, bullet, on_one_line(arena, text));
}

static int print_verdict(struct fc_arena *arena, FILE *stream, const struct fc_statement *statement,
                         int most_spare, int most_each)
{
    int lines = 0;
    for (; statement; statement = statement->next) {
        if (statement->spare > most_spare)
            continue;
        const char *bullet = statement->topic ? TEXT("%-*s", TOPIC_WIDTH, statement->topic) : "";
        lines +=
            wrap(stream, bullet, cut_to_lines(arena, bullet, on_one_line(arena, statement->text), most_each));
        if (!statement->topic && statement->next && statement->next->topic) {
            lines++;
            if (stream)
                putc('\n', stream);
        }
    }
    return lines;
}

static void print_notes(struct fc_arena *arena, const char *heading, struct fc_notes notes)
{
    if (notes.first)
        printf("\n%s\n", heading);
    for (const struct fc_note *note = notes.first; note; note = note->next)
        print_item(arena, "  - ", note->text);
}

static void add_heading(struct fc_table *table)
{
    fc_table_add_all(table, "strategy", "monthly", "holds", "attainment", "p99 TTFT", "p99 TPOT", "runs",
                     NULL);
    fc_table_end_row(table);
}

static void add_row(struct fc_table *table, const struct fc_strategy_row *row)
{
    struct fc_arena *arena = table->arena;
    /* Three digits, or a rough row would be rounded past its neighbours. */
    double error = row->cost_error > row->monthly_cost / 100 ? row->monthly_cost / 100 : row->cost_error;
    fc_table_add_all(
        table, row->name, fc_show_cost(arena, row->monthly_cost, error), fc_show_holds(arena, row->holds),
        fc_show_attainment(arena, row->attainment, row->target), fc_show_seconds(arena, row->ttft_p99),
        fc_show_seconds(arena, row->tpot_p99), TEXT("%d", row->runs), NULL);
    fc_table_end_row(table);
}

static void print_contenders(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_table table = {arena, 2};
    int count = answer->finalists.count + answer->near_misses.count;
    const struct fc_strategy_row **rows = FC_NEW(arena, const struct fc_strategy_row *, (size_t)count + 1);
    if (count < 2)
        return;
    fc_table_add(&table, "");
    add_heading(&table);
    for (int i = 0; i < count; i++) {
        rows[i] = i < answer->finalists.count ? &answer->finalists.items[i].row
                                              : &answer->near_misses.items[i - answer->finalists.count];
        fc_table_add(&table, TEXT("%d", i + 1));
        add_row(&table, rows[i]);
    }
    printf("\n%s, with the median run's p99%s\n", answer->finding == FC_FOUND ? "Runners-up" : "Nearest",
           answer->near_misses.count ? "; the figures of one that misses are rough, or left out" : "");
    fc_table_print(&table);
    for (int i = 0; i < count; i++)
        if (rows[i]->remark[0])
            print_item(arena, TEXT("  %d: ", i + 1), rows[i]->remark);
}

static void print_considered(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_notes notes = {0};
    FC_EACH_ROW (each, answer->considered)
        fc_notes_add(&notes, arena, "%s: %s.",
                     each->best.name
                         ? TEXT("%s, at %s a month", each->best.name,
                                fc_show_cost(arena, each->best.monthly_cost, each->best.cost_error))
                         : each->instance,
                     each->best.remark[0] ? each->best.remark : "chosen");
    print_notes(arena, "The instances that you named", notes);
}

static void print_frontier(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_table table = {arena, 1};
    int count = answer->frontier.count, shown = FC_MIN(count, MOST_FRONTIER_ROWS);
    if (shown < 2)
        return;
    add_heading(&table);
    for (int i = 0; i < shown; i++)
        add_row(&table, &answer->frontier.items[i * (count - 1) / (shown - 1)]);
    printf("\nFrontier of cost against attainment and TTFT%s%s; the search's estimates, not "
           "confirmed\n",
           shown < count ? TEXT(", %d of %d", shown, count) : "",
           answer->horizon && !answer->horizon->has_offers
               ? ""
               : ", with commitments: a finalist's own, else those of the best on its instance");
    fc_table_print(&table);
}

static void print_alternatives(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_notes notes = {0};
    FC_EACH_ROW (other, answer->other_targets)
        fc_notes_add(&notes, arena, "%s", other->text);
    if (answer->other_targets.count)
        fc_notes_add(
            &notes, arena,
            "Sizes for other targets are checked less than the winner, and their costs assume any terms that "
            "they would sign. Another design may cost far less, so plan again with that target.");
    if (answer->oracle.name)
        fc_notes_add(
            &notes, arena, "An oracle that knew each minute's demand in advance would cost about %s%s%s.",
            fc_show_to_compare(arena, answer->oracle.monthly_cost, answer->finalists.items->row.monthly_cost),
            answer->oracle.remark ? ": " : "", answer->oracle.remark ? answer->oracle.remark : "");
    FC_EACH_ROW (worth, answer->knowledge)
        if (worth->saving > 0)
            fc_notes_add(&notes, arena,
                         worth->can_be_had ? "About %s would be saved by %s." : "About %s is spent on %s.",
                         fc_show_about(arena, worth->saving), worth->text);
    print_notes(arena, "What else it could cost, a month", notes);
}

static void add_unused_fees(struct fc_table *table, const struct fc_answer *answer)
{
    bool has_any = false;
    FC_EACH_ROW (finalist, answer->finalists)
        has_any |= finalist->unused_fees > 0;
    if (!has_any)
        return;
    fc_table_add(table, "plus unused commitments");
    FC_EACH_ROW (finalist, answer->finalists)
        fc_table_add(table, fc_show_cost(table->arena, finalist->unused_fees, 0));
    fc_table_end_row(table);
}

static void print_stresses(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_table table = {arena, 1};
    if (!answer->stresses.count)
        return;
    fc_table_add(&table, "if");
    for (int i = 0; i < answer->finalists.count; i++)
        fc_table_add(&table, i ? TEXT("no. %d", i + 1) : "winner");
    fc_table_end_row(&table);
    FC_EACH_ROW (stress, answer->stresses) {
        fc_table_add(&table, stress->condition);
        for (const struct fc_stress_result *each = stress->finalists;
             each < stress->finalists + answer->finalists.count; each++)
            fc_table_add(&table, !each->resized_to
                                     ? "fails"
                                     : TEXT("%s%s", each->meets_sla ? "" : "*",
                                            fc_show_cost(arena, each->resized_cost,
                                                         answer->is_sampled ? each->resized_cost / 50 : 0)));
        fc_table_end_row(&table);
    }
    add_unused_fees(&table, answer);
    fc_table_add(&table, "worst regret");
    FC_EACH_ROW (finalist, answer->finalists)
        fc_table_add(&table, !finalist->worst_case ? "-"
                             : isinf(finalist->worst_regret)
                                 ? "fails"
                                 : fc_show_percent(arena, finalist->worst_regret));
    fc_table_end_row(&table);
    puts("\nDoes it hold? Monthly cost once resized or redesigned to meet the SLA, with commitments and "
         "owned nodes kept;\n"
         "* misses it until then, and one fails if no size that could be tried meets it");
    fc_table_print(&table);
}

static void print_backtest(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_table table = {arena, 2};
    if (!answer->backtest.count)
        return;
    fc_table_add_all(&table, "week from", "chosen before it", "attainment", "held", "monthly",
                     "over hindsight", NULL);
    fc_table_end_row(&table);
    FC_EACH_ROW (week, answer->backtest) {
        fc_table_add_all(&table, week->from, week->winner ? week->winner : "nothing",
                         fc_show_attainment(arena, week->attainment, week->target), week->held ? "yes" : "no",
                         fc_show_cost(arena, week->monthly_cost, week->monthly_cost / 100),
                         isnan(week->premium) ? "-" : fc_show_percent(arena, week->premium), NULL);
        fc_table_end_row(&table);
    }
    puts("\nBacktest");
    fc_table_print(&table);
}

static void print_block(const char *lines)
{
    for (size_t length; *lines; lines += length + (lines[length] != 0))
        length = strcspn(lines, "\n"), printf("    %.*s\n", (int)length, lines);
}

static void print_settings(struct fc_arena *arena, const struct fc_answer *answer)
{
    if (answer->benchmark) {
        puts("\nNo measurement of yours covers these step times. Measure them before you commit:");
        print_block(answer->benchmark);
    }
    for (const struct fc_recipe *recipe = answer->settings; recipe->deployment; recipe++) {
        printf("\nSettings for %s\n", fc_printable(arena, recipe->deployment));
        print_block(recipe->vllm ? recipe->vllm : "");
        print_block(recipe->autoscaler);
        print_item(arena, "  ",
                   TEXT("Its figures rest on the %s router. --deploy DIR writes the files.", recipe->router));
        if (recipe->relies_on)
            print_item(
                arena, "  ",
                TEXT("Its figures also rest on these keys of the winner, which you must set up yourself: %s.",
                     recipe->relies_on));
    }
}

static bool is_in_verdict(const struct fc_answer *answer, const char *text)
{
    for (const struct fc_statement *each = answer->verdict; each; each = each->next)
        if (strstr(each->text, text))
            return true;
    return false;
}

static void print_cautions(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_notes cautions = {0};
    for (const struct fc_note *note = answer->cautions.first; note; note = note->next)
        if (!fc_notes_has(&answer->risks, note->text))
            fc_notes_add(&cautions, arena, "%s", note->text);
    print_notes(arena, "Before you buy", cautions);
}

static void print_details(struct fc_arena *arena, const struct fc_answer *answer)
{
    struct fc_notes break_evens = {0};
    print_backtest(arena, answer);
    print_notes(arena, "The purchase over the horizon", answer->purchase_notes);
    print_notes(arena, "The schedule", answer->schedule_notes);
    print_contenders(arena, answer);
    print_considered(arena, answer);
    print_frontier(arena, answer);
    print_alternatives(arena, answer);
    print_stresses(arena, answer);
    FC_EACH_ROW (found, answer->break_evens)
        if (!is_in_verdict(answer, found->text))
            fc_notes_add(&break_evens, arena, "%s", found->text);
    print_notes(arena, "Break-even points", break_evens);
    print_notes(arena, "Risks", answer->risks);
    print_cautions(arena, answer);
    print_settings(arena, answer);
    print_notes(arena, "Not searched", answer->not_searched);
    printf("\n%lld runs.\n", (long long)answer->runs);
}

void fc_print_answer(struct fc_arena *arena, const struct fc_answer *answer, bool in_full)
{
    int most_each = SCREEN_LINES, most_spare = 0, cautions = 0;
    for (const struct fc_statement *each = answer->verdict; each; each = each->next)
        most_spare = FC_MAX(most_spare, each->spare);
    while (!in_full && most_each > 1 &&
           print_verdict(arena, NULL, answer->verdict, most_spare, most_each) > SCREEN_LINES - 2)
        (*(most_spare ? &most_spare : &most_each))--;
    print_verdict(arena, stdout, answer->verdict, most_spare, in_full ? INT_MAX : most_each);
    for (const struct fc_note *note = answer->cautions.first; note; note = note->next)
        cautions++;
    if (in_full)
        print_details(arena, answer);
    else
        printf("\n--details prints the rest%s.%s\n",
               cautions
                   ? TEXT(", with %d caution%s to read before you buy", cautions, cautions == 1 ? "" : "s")
                   : "",
               answer->has_results ? " Asking again is quick." : "");
}

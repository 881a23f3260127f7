#include <string.h>

#include "sim/input/text/units.h"
#include "sim/scenario.h"
#include "sim/study/verification/verification.h"
#include "tools/cli/print/output_file.h"
#include "tools/cli/print/table.h"

static void print_figures(struct fc_arena *arena, const struct fc_verification *verification)
{
    struct fc_table table = {arena, 1};
    fc_table_add_all(
        &table, fc_arena_printf(arena, "from %s", fc_format_date(verification->observed.fitted_until).text),
        "observed", "simulated", "error", NULL);
    fc_table_end_row(&table);
    for (enum fc_figure figure = 0; figure < FC_FIGURES; figure++) {
        struct fc_pair pair = verification->figures[figure];
        if (isnan(pair.observed))
            continue;
        fc_table_add_all(&table, fc_figure_label(verification, figure),
                         fc_show_figure(arena, figure, pair.observed),
                         fc_show_figure(arena, figure, pair.simulated),
                         fc_show_change(arena, fc_pair_error(pair), 1), NULL);
        fc_table_end_row(&table);
    }
    putchar('\n');
    fc_table_print(&table);
}

static void add_amount(struct fc_table *table, const char *name, double amount)
{
    fc_table_add_all(table, fc_printable(table->arena, name), fc_show_number(table->arena, amount, 2), NULL);
    fc_table_end_row(table);
}

static const char *compare(struct fc_arena *arena, struct fc_pair pair, int decimals, const char *unit)
{
    const char *billed = fc_show_number(arena, pair.observed, decimals),
               *simulated = fc_show_number(arena, pair.simulated, decimals);
    return fc_arena_printf(arena, "%s %s, %s %s", billed, unit,
                           strcmp(billed, simulated) ? "not" : "simulated at", simulated);
}

static void print_bill(struct fc_arena *arena, const struct fc_bill_gap *bill)
{
    struct fc_table table = {arena, 1};
    fc_table_add_all(&table,
                     fc_arena_printf(arena, "from %s to %s", fc_format_date(bill->lines.from).text,
                                     fc_format_date(bill->lines.to).text),
                     fc_printable(arena, bill->lines.currency), NULL);
    fc_table_end_row(&table);
    add_amount(&table, "Simulated", bill->simulated);
    /* Half a cent an hour adds up over a fleet's month. */
    add_amount(&table, fc_arena_printf(arena, "Price: %s", compare(arena, bill->gpu_price, 3, "a GPU-hour")),
               bill->price);
    add_amount(&table, fc_arena_printf(arena, "Hours: %s", compare(arena, bill->gpu_hours, 1, "GPU-hours")),
               bill->hours);
    add_amount(&table, "Not modelled", bill->not_modelled);
    for (size_t i = 0; i < bill->part_count; i++) {
        const struct fc_billed_item *item = &bill->parts[i];
        fc_table_add_all(&table,
                         fc_arena_printf(arena, "  %s: %s", fc_printable(arena, item->name),
                                         fc_show_number(arena, item->amount, 2)),
                         "", NULL);
        fc_table_end_row(&table);
    }
    add_amount(&table, "Billed", bill->billed);
    putchar('\n');
    fc_table_print(&table);
}

static void print_text(struct fc_arena *arena, const struct fc_verification *verification)
{
    for (const struct fc_note *sentence = verification->verdict.first; sentence; sentence = sentence->next)
        printf("%s\n", fc_printable(arena, sentence->text));
    print_figures(arena, verification);
    if (verification->bill)
        print_bill(arena, verification->bill);
    for (int i = 1; i < verification->cause_count; i++)
        printf("%s  %s\n", i == 1 ? "\nOther causes\n" : "",
               fc_printable(arena, verification->causes[i].text));
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    struct fc_words bills = fc_option_values(arguments, "bill"),
                    filters = fc_option_values(arguments, "where");
    if (filters.count && !bills.count) {
        fc_error_set(arguments->error, FC_NOWHERE,
                     "fleetcast verify: --where chooses lines of a --bill, and none is given");
        return FC_BAD_INPUT;
    }
    struct fc_scenario *scenario = fc_load_operand(arguments);
    if (!scenario)
        return FC_BAD_INPUT;
    struct fc_verify_options options = {
        bills.items, filters.items, bills.count, filters.count,
        fc_results_path(arguments, "output", "-verify.h5", &scenario->inputs)};
    struct fc_verification verification = {0};
    enum fc_status status =
        options.results ? fc_verify(scenario, &options, arguments->arena, &verification, arguments->error)
                        : FC_BAD_INPUT;
    fc_scenario_free(scenario);
    if (!verification.json)
        return status;
    fc_print_warnings(&verification.warnings);
    if (fc_option(arguments, "json"))
        fputs(verification.json, stdout);
    else
        print_text(arguments->arena, &verification);
    fflush(stdout);
    if (status == FC_DONE)
        fprintf(stderr, "Wrote %s\n", options.results);
    return status;
}

static const struct fc_option options[] = {
    {"bill", 0, "FILE", "A FOCUS export or an AWS Cost and Usage Report; may be repeated", true},
    {"where", 0, "COLUMN=TEXT", "Keep the bill's lines whose column contains this; may be repeated", true},
    {"output", 'o', "FILE", "The results file; by default results/NAME-verify.h5"},
    FC_FORCE_OPTION,
    FC_SET_OPTION,
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_verify = {
    "verify", "SCENARIO", "Set the simulation beside what was observed and billed", 1, 1, options, run};

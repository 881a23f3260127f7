/* The bill and the series, as means over each strategy's replications. */
#include "tools/cli/page/page.h"

#include <math.h>
#include <stdlib.h>

#include "tools/cli/results/stored_variable.h"

enum { MOST_POINTS = 400, BLOCK_ROWS = 1 << 16 };

/* By strategy, then label. */
static double *add_up(struct fc_page *page, const char *table, const struct fc_stored_variable *column)
{
    struct fc_h5 *h5 = &page->stored->reader.h5;
    struct fc_arena *arena = page->arguments->arena;
    int strategies = page->stored->comparison->strategies.count, labels = column->labels.count;
    struct fc_stored_variable owner = fc_open_variable(&page->stored->reader, table, "strategy_index"),
                              amount = fc_open_variable(&page->stored->reader, table, "amount");
    double *totals = FC_NEW(arena, double, (size_t)strategies *(size_t)labels);
    fc_h5_check(h5, owner.is_text || amount.is_text || column->is_text ? -1 : 0);
    for (hsize_t first = 0; first < amount.shape[0] && !h5->failure; first += BLOCK_ROWS) {
        struct fc_arena scratch = {0};
        hsize_t count = FC_MIN(BLOCK_ROWS, amount.shape[0] - first);
        const double *owners = fc_read_block(h5, &owner, first, count, &scratch),
                     *codes = fc_read_block(h5, column, first, count, &scratch),
                     *amounts = fc_read_block(h5, &amount, first, count, &scratch);
        for (hsize_t row = 0; row < count; row++) {
            if (owners[row] >= 0 && owners[row] < strategies && codes[row] >= 0 && codes[row] < labels)
                totals[(size_t)owners[row] * (size_t)labels + (size_t)codes[row]] += amounts[row];
            else
                fc_h5_check(h5, -1);
        }
        fc_arena_free(&scratch);
    }
    return totals;
}

void fc_put_bill(struct fc_page *page)
{
    static const char *const names[] = {"item", "instance", "workload"};
    struct fc_json *json = &page->json;
    const struct fc_comparison *of = page->stored->comparison;
    /* The same money, but shared out among the workloads. Older files lack it. */
    const char *table = fc_results_has(&page->stored->reader, "costs") ? "costs" : "bill";
    fc_json_open(json, "bill", '{');
    for (size_t i = 0; i < FC_COUNT(names); i++) {
        struct fc_stored_variable column = fc_open_variable(&page->stored->reader, table, names[i]);
        const double *totals = add_up(page, table, &column);
        fc_json_open(json, names[i], '{');
        fc_put_names(page, "labels", &column.labels);
        fc_json_open(json, "amounts", '[');
        for (int strategy = 0; strategy < of->strategies.count; strategy++) {
            fc_json_open(json, NULL, '[');
            for (int label = 0; label < column.labels.count; label++)
                fc_put_figure(page, NULL, *totals++ / of->verdicts[strategy].replications, 10);
            fc_json_close(json, ']');
        }
        fc_json_close(json, ']');
        fc_json_close(json, '}');
    }
    fc_json_close(json, '}');
}

/* The file's bins, `merged` to a point. */
struct timeline {
    size_t bins, merged;
    double interval, duration;
};

static double bin_edge(const struct timeline *timeline, size_t bin)
{
    return fmin((double)bin * timeline->interval, timeline->duration);
}

/* Amounts add up; a level is a mean, weighted by time. */
static void put_points(struct fc_page *page, const struct timeline *timeline,
                       const struct fc_stored_variable *variable, int strategy, bool is_level)
{
    struct fc_arena scratch = {0};
    const double *values = fc_read_block(&page->stored->reader.h5, variable, (hsize_t)strategy, 1, &scratch);
    fc_json_open(&page->json, variable->name, '[');
    for (size_t first = 0; first < timeline->bins; first += timeline->merged) {
        size_t end = FC_MIN(first + timeline->merged, timeline->bins);
        double sum = 0, width = bin_edge(timeline, end) - bin_edge(timeline, first);
        for (size_t bin = first; bin < end; bin++) {
            double weight = is_level ? (bin_edge(timeline, bin + 1) - bin_edge(timeline, bin)) / width : 1;
            for (size_t run = 0; run < variable->shape[1]; run++)
                if (!isnan(values[run * timeline->bins + bin]))
                    sum += weight * values[run * timeline->bins + bin];
        }
        fc_put_figure(page, NULL, sum / page->stored->comparison->verdicts[strategy].replications, 5);
    }
    fc_json_close(&page->json, ']');
    fc_arena_free(&scratch);
}

/* Points of a round width, so that they line up with hours and days. */
static size_t bins_to_a_point(const struct timeline *timeline)
{
    size_t least = timeline->bins / MOST_POINTS + (timeline->bins % MOST_POINTS != 0);
    for (size_t merged = least; merged && merged <= 2 * least; merged++) {
        double width = (double)merged * timeline->interval;
        if (fmod(fmax(width, 86400), fmin(width, 86400)) == 0)
            return merged;
    }
    return FC_MAX(least, 1);
}

void fc_put_series(struct fc_page *page)
{
    static const int shown[] = {FC_VAR_REQUESTS, FC_VAR_REPLICAS_READY, FC_VAR_COST, FC_VAR_BREACHES};
    struct fc_json *json = &page->json;
    struct fc_h5 *h5 = &page->stored->reader.h5;
    struct fc_arena *arena = page->arguments->arena;
    const struct fc_comparison *of = page->stored->comparison;
    struct fc_stored_variable time = fc_open_variable(&page->stored->reader, "", "time"),
                              variables[FC_COUNT(shown)];
    struct timeline timeline = {
        .bins = time.shape[0], .interval = page->stored->interval, .duration = of->duration};
    timeline.merged = bins_to_a_point(&timeline);
    for (size_t i = 0; i < FC_COUNT(shown); i++) {
        variables[i] = fc_open_variable(&page->stored->reader, "", fc_variables[shown[i]].name);
        fc_h5_check(h5,
                    variables[i].rank == 3 && variables[i].shape[2] == timeline.bins && !variables[i].is_text
                        ? 0
                        : -1);
    }
    fc_time start = 0, unit;
    fc_h5_check(h5, fc_time_origin(&time, &start, &unit) ? 0 : -1);
    fc_json_number(json, "start", fc_seconds(start));

    fc_json_open(json, "series", '{');
    fc_json_open(json, "edges", '[');
    for (size_t bin = 0; bin < timeline.bins; bin += timeline.merged)
        fc_json_number(json, NULL, bin_edge(&timeline, bin));
    fc_json_number(json, NULL, of->duration);
    fc_json_close(json, ']');
    fc_json_open(json, "strategies", '{');
    for (int strategy = 0; strategy < of->strategies.count && !h5->failure; strategy++) {
        if (!page->has_series[strategy])
            continue;
        fc_json_open(json, fc_arena_printf(arena, "%d", strategy), '{');
        for (size_t i = 0; i < FC_COUNT(shown); i++)
            put_points(page, &timeline, &variables[i], strategy, shown[i] == FC_VAR_REPLICAS_READY);
        fc_json_close(json, '}');
    }
    fc_json_close(json, '}');
    fc_json_close(json, '}');
}

#include "tools/cli/scenario/trace_report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/output/text/json.h"
#include "tools/cli/print/table.h"

enum { SPARKLINE_WIDTH = 72 };

static size_t rows_used(const struct fc_traffic_summary *summary)
{
    const struct fc_trace_facts *facts = summary->recording.facts;
    return summary->is_curve ? facts->rows - facts->malformed : (size_t)summary->requests;
}

static void print_count(struct fc_arena *arena, size_t count, const char *what)
{
    if (count)
        printf(", %s %s", fc_show_number(arena, (double)count, 0), what);
}

static void print_understood(struct fc_arena *arena, const struct fc_traffic_summary *summary)
{
    const struct fc_trace_facts *facts = summary->recording.facts;
    printf("Format      %s\n", facts->format);
    FC_EACH_CHILD (each, facts->read_as)
        printf("%-12s%s: %s\n", each == facts->read_as->first ? "Read as" : "", each->key,
               fc_printable(arena, each->text));
    printf("Times       %s\nRows        %s read, %s used", facts->time_unit,
           fc_show_number(arena, (double)facts->rows, 0),
           fc_show_number(arena, (double)rows_used(summary), 0));
    print_count(arena, facts->refused, "refused and replayed");
    print_count(arena, facts->repeated, "repeated");
    print_count(arena, facts->failed, "failed");
    print_count(arena, facts->cached, "answered from a cache");
    print_count(arena, facts->malformed, "malformed");
    print_count(arena, facts->missing, "values missing");
    printf("\nSpan        %s", fc_show_seconds(arena, fc_seconds(summary->span)));
    if (summary->recording.date != FC_NEVER)
        printf(" from %s", fc_format_date(summary->recording.date).text);
    putchar('\n');
}

static void print_sparkline(struct fc_arena *arena, const struct fc_traffic_summary *summary)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t width = FC_MIN(summary->bin_count, SPARKLINE_WIDTH);
    double means[SPARKLINE_WIDTH] = {0}, highest = 0;
    for (size_t column = 0; column < width; column++) {
        size_t from = column * summary->bin_count / width, to = (column + 1) * summary->bin_count / width;
        for (size_t i = from; i < to; i++)
            means[column] += summary->bins[i] / (double)(to - from);
        highest = fmax(highest, means[column]);
    }
    printf("%12s", "");
    for (size_t column = 0; column < width; column++)
        fputs(bars[means[column] > 0 ? FC_MAX(1, lround(8 * means[column] / highest)) : 0], stdout);
    printf("\n%12seach bar is %s, and a full one %.4g/s\n", "",
           fc_show_seconds(arena, fc_seconds(summary->span) / (double)width),
           highest / fc_seconds(summary->bin_width));
}

static void print_lengths(struct fc_arena *arena, const struct fc_traffic_summary *summary)
{
    struct fc_table table = {arena, 1};
    fc_table_add_all(&table, "Tokens", "mean", "p50", "p90", "p99", "max", NULL);
    fc_table_end_row(&table);
    for (int i = 0; i < 2; i++) {
        const struct fc_length_summary *lengths = i ? &summary->output : &summary->input;
        const double figures[] = {lengths->mean, lengths->p50, lengths->p90, lengths->p99, lengths->max};
        fc_table_add(&table, i ? "output" : "input");
        for (size_t j = 0; j < FC_COUNT(figures); j++)
            fc_table_add(&table, fc_show_number(arena, figures[j], 0));
        fc_table_end_row(&table);
    }
    putchar('\n');
    fc_table_print(&table);
}

void fc_print_traffic(struct fc_arena *arena, const struct fc_traffic_summary *summary)
{
    print_understood(arena, summary);
    printf("\nRequests    %s, a mean of %.4g/s\n", fc_show_number(arena, summary->requests, 0),
           summary->mean_rate);
    if (summary->requests == 0)
        return;
    print_sparkline(arena, summary);
    const char *label = "Peak";
    for (int i = FC_PEAK_WINDOWS - 1; i >= 0; i--) {
        if (isnan(summary->peaks[i]))
            continue;
        printf("%-12s%.4g/s over %s, %.2f times the mean\n", label, summary->peaks[i],
               fc_format_duration(fc_peak_windows[i]).text, summary->peaks[i] / summary->mean_rate);
        label = "";
    }
    if (!summary->is_curve)
        printf("Burstiness  cv %s from minute to minute, %s from gap to gap (Poisson is 1)\n",
               fc_show_number(arena, summary->burstiness, 2), fc_show_number(arena, summary->gap_cv, 2));
    printf("Idle        longest gap %s; %s of %s or more, %s of the time\n",
           fc_show_seconds(arena, summary->longest_gap), fc_show_number(arena, (double)summary->idle_gaps, 0),
           fc_format_duration(FC_IDLE_GAP).text, fc_show_share(arena, summary->idle_share, 1));
    if (!isnan(summary->input.mean))
        print_lengths(arena, summary);
}

static void print_shape_json(struct fc_json *json, const struct fc_traffic_summary *summary)
{
    fc_json_number(json, "requests", summary->requests);
    fc_json_number(json, "mean_rate", summary->mean_rate);
    fc_json_number(json, "peak_rate", summary->peak_rate);
    fc_json_number(json, "peak_window_seconds", fc_seconds(fc_peak_windows[summary->peak_window]));
    fc_json_number(json, "peak_to_mean", summary->peak_rate / summary->mean_rate);
    fc_json_open(json, "peak_rates", '{');
    for (int i = 0; i < FC_PEAK_WINDOWS; i++)
        fc_json_number(json, fc_format_duration(fc_peak_windows[i]).text, summary->peaks[i]);
    fc_json_close(json, '}');
    fc_json_number(json, "burstiness", summary->burstiness);
    fc_json_number(json, "gap_cv", summary->gap_cv);
    fc_json_number(json, "longest_gap_seconds", summary->longest_gap);
    fc_json_number(json, "idle_gaps", (double)summary->idle_gaps);
    fc_json_number(json, "idle_share", summary->idle_share);
    for (int i = 0; i < 2; i++) {
        const struct fc_length_summary *lengths = i ? &summary->output : &summary->input;
        fc_json_open(json, i ? "output_tokens" : "input_tokens", '{');
        fc_json_number(json, "mean", lengths->mean);
        fc_json_number(json, "p50", lengths->p50);
        fc_json_number(json, "p90", lengths->p90);
        fc_json_number(json, "p99", lengths->p99);
        fc_json_number(json, "max", lengths->max);
        fc_json_close(json, '}');
    }
}

void fc_print_traffic_json(const struct fc_traffic_summary *summary, const struct fc_traffic_fit *fit,
                           const struct fc_notes *warnings)
{
    const struct fc_trace_facts *facts = summary->recording.facts;
    struct fc_json json = {0};
    fc_json_open(&json, NULL, '{');
    fc_json_text(&json, "kind", summary->is_curve ? "curve" : "trace");
    fc_json_text(&json, "format", facts->format);
    fc_json_open(&json, "read_as", '{');
    FC_EACH_CHILD (each, facts->read_as)
        fc_json_text(&json, each->key, each->text);
    fc_json_close(&json, '}');
    fc_json_text(&json, "time_unit", facts->time_unit);
    fc_json_open(&json, "rows", '{');
    fc_json_number(&json, "read", (double)facts->rows);
    fc_json_number(&json, "used", (double)rows_used(summary));
    fc_json_number(&json, "refused", (double)facts->refused);
    fc_json_number(&json, "repeated", (double)facts->repeated);
    fc_json_number(&json, "failed", (double)facts->failed);
    fc_json_number(&json, "cached", (double)facts->cached);
    fc_json_number(&json, "malformed", (double)facts->malformed);
    fc_json_number(&json, "missing_values", (double)facts->missing);
    fc_json_close(&json, '}');
    fc_json_text(&json, "start",
                 summary->recording.date == FC_NEVER ? NULL : fc_format_date(summary->recording.date).text);
    fc_json_number(&json, "span_seconds", fc_seconds(summary->span));
    print_shape_json(&json, summary);
    if (fit) {
        fc_json_open(&json, "fit", '{');
        print_shape_json(&json, &fit->replica);
        fc_json_text(&json, "yaml", fit->yaml);
        fc_json_close(&json, '}');
    }
    fc_json_notes(&json, "warnings", warnings);
    fc_json_close(&json, '}');
}

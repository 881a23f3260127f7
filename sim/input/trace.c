/* Recorded requests in CSV: our own columns, or Azure's. */
#include "sim/input/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/csv.h"
#include "sim/input/units.h"

enum { TIME, INPUT, OUTPUT, COLUMNS };

static const char *const formats[][COLUMNS] = {
    {"timestamp", "input_tokens", "output_tokens"},
    {"TIMESTAMP", "ContextTokens", "GeneratedTokens"},
};

/* No recording starts 31 years after its own zero, so a larger number counts from 1970. */
#define EARLIEST_UNIX_TIME (1000000000 * FC_SECOND)
#define LATEST_UNIX_SECONDS 7e9L

struct trace {
    struct fc_csv csv;
    int columns[COLUMNS];
    struct fc_arrival *rows;
    size_t count, capacity;
    bool dated;
};

static bool find_columns(struct trace *trace)
{
    for (size_t format = 0; format < FC_COUNT(formats); format++) {
        bool complete = true;
        for (int i = 0; i < COLUMNS; i++)
            complete &= (trace->columns[i] = fc_csv_column(&trace->csv, formats[format][i])) >= 0;
        if (complete)
            return true;
    }
    int missing = 0;
    while (fc_csv_column(&trace->csv, formats[0][missing]) >= 0)
        missing++;
    return FC_FAIL(
        trace->csv.reader->error, trace->csv.header[0].at,
        "no column is named %s; a trace needs timestamp, input_tokens and output_tokens, or Azure's "
        "TIMESTAMP, ContextTokens and GeneratedTokens",
        formats[0][missing]);
}

static bool read_time(struct trace *trace, fc_time *at)
{
    struct fc_csv *csv = &trace->csv;
    const struct fc_csv_cell *cell = &csv->cells[trace->columns[TIME]];
    bool is_date = fc_parse_date(cell->text, at);
    long double seconds = 0;
    if (!is_date && strpbrk(cell->text, ":/"))
        return FC_FAIL(csv->reader->error, cell->at,
                       "timestamp must be seconds, or a date such as 2026-01-05T09:30:00Z, got '%.80s'",
                       cell->text);
    if (!is_date && !fc_csv_number(csv, trace->columns[TIME], &seconds))
        return false;
    if (!trace->count)
        trace->dated = is_date;
    if (is_date != trace->dated)
        return FC_FAIL(csv->reader->error, cell->at, "timestamp '%.80s' is not %s, as the first row's is",
                       cell->text, trace->dated ? "a date" : "a number of seconds");
    if (seconds < 0 || seconds > LATEST_UNIX_SECONDS)
        return FC_FAIL(csv->reader->error, cell->at, "timestamp must be seconds from 0, got %.80s%s",
                       cell->text, seconds > 0 ? "; if it is in milliseconds, divide it by 1000" : "");
    if (!is_date)
        *at = llroundl(seconds * FC_SECOND);
    return true;
}

static bool read_length(struct trace *trace, int which, int32_t *length)
{
    struct fc_csv *csv = &trace->csv;
    int column = trace->columns[which];
    const char *text = csv->cells[column].text, *point = strchr(text, '.');
    long double value;
    if (!fc_csv_number(csv, column, &value))
        return false;
    /* "3.000" is three thousand in much of the world. */
    bool ambiguous = point && strlen(point) == 4 && point - text <= 3;
    if (value < 1 || value >= FC_MAX_TOKENS || value != (int32_t)value || ambiguous)
        return FC_FAIL(csv->reader->error, csv->cells[column].at,
                       "%s must be a whole number from 1 to %d, with no separators, got %.80s",
                       csv->header[column].text, FC_MAX_TOKENS - 1, text);
    *length = (int32_t)value;
    return true;
}

static bool read_rows(struct trace *trace)
{
    while (fc_csv_next(&trace->csv)) {
        struct fc_arrival row;
        if (!read_time(trace, &row.at) || !read_length(trace, INPUT, &row.input) ||
            !read_length(trace, OUTPUT, &row.output))
            return false;
        trace->rows = fc_reserve(trace->rows, &trace->capacity, trace->count + 1, sizeof row);
        trace->rows[trace->count++] = row;
    }
    return !trace->csv.failed && (trace->count || FC_FAIL(trace->csv.reader->error, trace->csv.header[0].at,
                                                          "the trace has no requests"));
}

/* A merge sort: rows with the same time must keep their order, which qsort does not promise. */
static void sort_rows(struct fc_arrival *rows, size_t count, struct fc_arrival *scratch)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    sort_rows(rows, half, scratch);
    sort_rows(rows + half, count - half, scratch);
    if (rows[half - 1].at <= rows[half].at)
        return;
    memcpy(scratch, rows, half * sizeof *rows);
    for (size_t left = 0, right = half, out = 0; left < half;)
        rows[out++] = right < count && rows[right].at < scratch[left].at ? rows[right++] : scratch[left++];
}

bool fc_read_trace(struct fc_reader *reader, const char *path, struct fc_location from,
                   struct fc_traffic *traffic, fc_time *date)
{
    static const char *const known[] = {"timestamp",     "input_tokens",    "output_tokens",
                                        "ContextTokens", "GeneratedTokens", NULL};
    struct trace trace = {0};
    bool read =
        fc_csv_open(&trace.csv, reader, path, from, known) && find_columns(&trace) && read_rows(&trace);
    fc_csv_close(&trace.csv);
    fc_arena_adopt(reader->arena, trace.rows);
    if (!read || !trace.rows)
        return false;

    struct fc_arrival *scratch = fc_alloc(trace.count / 2, sizeof *scratch);
    sort_rows(trace.rows, trace.count, scratch);
    free(scratch);
    fc_time first = trace.rows[0].at;
    for (size_t i = 0; i < trace.count; i++)
        trace.rows[i].at -= first;
    /* A spreadsheet saves a date as days since 1900: 36,526 in the year 2000, and twice that in 2100. */
    if (!trace.dated && first >= 36526 * FC_SECOND && first < 73051 * FC_SECOND &&
        trace.rows[trace.count - 1].at < 366 * FC_SECOND)
        FC_WARN(reader,
                "%s: its timestamps are read as seconds, but look like a spreadsheet's dates, which count "
                "days; if they are, save them as ISO dates",
                path);
    *date = trace.dated || first >= EARLIEST_UNIX_TIME ? first : FC_NEVER;
    traffic->process = FC_TRACE;
    traffic->trace = trace.rows;
    traffic->trace_rows = trace.count;
    traffic->replay.window.length = fc_next_tick(trace.rows[trace.count - 1].at, FC_SECOND);
    return true;
}

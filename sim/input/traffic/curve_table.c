/* Tables of times and rates or counts: Grafana's exports, and any other. There is a column for each series,
 * or one of values beside columns that name the series. */
#include "sim/input/traffic/curve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/traffic/trace_cells.h"

enum { LONGEST_NAME = 1000 };

struct table {
    struct fc_samples *samples;
    struct fc_records records;
    struct fc_cells cells;
    int *values, *labels, tokens[2];
    struct value_column {
        bool counts, repeats_name; /* Grafana may give several series one name */
        bool seen;
        size_t series;
    } * columns; /* beside `values` */
    size_t value_count, label_count;
    bool grafana;
};

static const char *const label_columns[] = {"series",   "metric",       "name",       "model",   "model_id",
                                            "instance", "pod",          "job",        "service", "workload",
                                            "endpoint", "region",       "project_id", "user_id", "api_key_id",
                                            "batch",    "service_tier", NULL};

static bool is_one_of(const struct fc_csv_cell *column, const char *const *names)
{
    return fc_find_column(column, 1, names) == 0;
}

/* Of the `index`-th column of values. With no labels, it is the same in every row. */
static struct fc_series *series_of(struct table *table, size_t index)
{
    const struct fc_csv *csv = &table->records.csv;
    struct value_column *value = &table->columns[index];
    if (value->seen && !table->label_count)
        return &table->samples->series[value->series];
    const struct fc_csv_cell *header = &csv->header[table->values[index]];
    char name[LONGEST_NAME];
    size_t used = (size_t)snprintf(name, sizeof name, "%s", header->text);
    if (value->repeats_name && used < sizeof name)
        used += (size_t)snprintf(name + used, sizeof name - used, ",column=%d", table->values[index] + 1);
    for (size_t i = 0; i < table->label_count && used < sizeof name; i++)
        used += (size_t)snprintf(name + used, sizeof name - used, ",%s=%s",
                                 csv->header[table->labels[i]].text, csv->cells[table->labels[i]].text);
    size_t known = table->samples->numbering.count;
    struct fc_series *series = fc_find_series(table->samples, name);
    if (table->samples->numbering.count > known) {
        series->values = value->counts ? FC_COUNTS : fc_unit_of_column(header->text);
        table->grafana |= fc_read_query(series);
    }
    value->seen = true;
    value->series = (size_t)(series - table->samples->series);
    return series;
}

/* Grafana's formatted values look like "1.2K req/s". `unit` is left alone unless the cell has one. */
static bool read_value(struct table *table, int column, bool is_count, double *value,
                       enum fc_curve_values *unit)
{
    const struct fc_csv *csv = &table->records.csv;
    const struct fc_csv_cell *cell = &csv->cells[column];
    *value = NAN;
    size_t length = fc_number_length(cell->text);
    if (!length && is_one_of(cell, FC_NAMES("", "nan", "null", "none", "na", "undefined", "no data")))
        return true;
    char number[64];
    long double amount;
    snprintf(number, sizeof number, "%.*s", (int)(length ? length : sizeof number), cell->text);
    if (!fc_cell_number(&table->cells, column, number, is_count && !cell->text[length], &amount))
        return false;
    const char *suffix = cell->text + length + strspn(cell->text + length, " \u00a0");
    enum fc_curve_values written;
    if (amount < 0 || !fc_read_suffix(suffix, &amount, &written))
        return FC_FAIL(csv->reader->error, cell->at,
                       "%s must be a number from 0, with no unit or one such as req/s, got '%.80s'",
                       csv->header[column].text, cell->text);
    if (written && *unit && *unit != written && table->grafana && !table->samples->settings->values)
        return FC_FAIL(csv->reader->error, cell->at,
                       "'%.80s' is in another unit than its series, which is %s; set `values`", cell->text,
                       fc_curve_value_names[*unit]);
    if (amount > 1e18L)
        return FC_FAIL(csv->reader->error, cell->at, "%s must be at most 1e18, got '%.80s'",
                       csv->header[column].text, cell->text);
    *unit = written ? written : *unit;
    table->grafana |= written != FC_VALUES_UNKNOWN;
    *value = (double)amount;
    return true;
}

static bool add_tokens(struct table *table, double requests)
{
    double tokens[2];
    for (int i = 0; i < 2; i++)
        if (!read_value(table, table->tokens[i], true, &tokens[i],
                        &(enum fc_curve_values){FC_VALUES_UNKNOWN}))
            return false;
    if (!isnan(requests + tokens[0] + tokens[1])) {
        table->samples->requests += requests;
        table->samples->tokens[0] += tokens[0];
        table->samples->tokens[1] += tokens[1];
    }
    return true;
}

static bool read_row(struct table *table)
{
    fc_time at;
    if (!fc_cell_time(&table->cells, &at))
        return false;
    for (size_t i = 0; i < table->value_count; i++) {
        struct fc_series *series = series_of(table, i);
        double value;
        if (!series->wanted)
            continue;
        bool has_tokens = table->tokens[0] >= 0 && table->tokens[1] >= 0 && table->value_count == 1 &&
                          series->values == FC_COUNTS;
        enum fc_curve_values stated = table->samples->settings->values;
        bool is_count = table->columns[i].counts && (!stated || stated >= FC_COUNTS);
        if (!read_value(table, table->values[i], is_count, &value, &series->values) ||
            (has_tokens && !add_tokens(table, value)))
            return false;
        fc_add_sample(table->samples, series, at, value, table->records.csv.cells[0].at.line);
    }
    return true;
}

/* How surely a column holds the values: 0 if it cannot, and 3 if the user says so. */
static int rank_column(const struct table *table, int column)
{
    const struct fc_csv_cell *header = &table->records.csv.header[column];
    const struct fc_node *listed = table->samples->settings->series;
    if (fc_is_time_column(&table->cells, column) ||
        is_one_of(header, FC_NAMES("", "index", "id", "Unnamed: 0", "start_time", "end_time")))
        return 0;
    if (listed && strcmp(listed->text, "all") != 0 && fc_series_is_listed(listed, header->text))
        return 3;
    if (is_one_of(header, label_columns))
        return 0;
    return fc_unit_of_column(header->text) || is_one_of(header, fc_count_columns) ||
                   is_one_of(header, FC_NAMES("value", "rate", "request_rate", "count"))
               ? 2
               : 1;
}

static bool choose_columns(struct table *table)
{
    const struct fc_csv *csv = &table->records.csv;
    const struct fc_node *listed = table->samples->settings->series;
    struct fc_reader *reader = csv->reader;
    table->values = FC_NEW(reader->arena, int, csv->column_count);
    table->labels = FC_NEW(reader->arena, int, csv->column_count);
    table->tokens[0] = fc_records_column(&table->records, fc_input_columns);
    table->tokens[1] = fc_records_column(&table->records, fc_output_columns);
    int best = 1;
    for (int i = 0; (size_t)i < csv->column_count; i++) {
        best = FC_MAX(best, rank_column(table, i));
        if (!rank_column(table, i) && is_one_of(&csv->header[i], label_columns))
            table->labels[table->label_count++] = i;
    }
    bool all = listed && strcmp(listed->text, "all") == 0 && !table->label_count && table->tokens[0] < 0;
    for (int i = 0; (size_t)i < csv->column_count; i++)
        if (rank_column(table, i) >= (all ? 1 : best))
            table->values[table->value_count++] = i;
    table->columns = FC_NEW(reader->arena, struct value_column, table->value_count);
    for (size_t i = 0; i < table->value_count; i++) {
        const struct fc_csv_cell *header = &csv->header[table->values[i]];
        table->columns[i] =
            (struct value_column){!fc_unit_of_column(header->text) && is_one_of(header, fc_count_columns),
                                  fc_csv_column(csv, header->text) != table->values[i]};
    }
    table->cells.number_columns = table->values;
    table->cells.number_column_count = table->value_count;
    table->cells.sampled = true;
    table->cells.distinct = !table->label_count;
    table->grafana = fc_csv_column(csv, "series") >= 0 && fc_csv_column(csv, "value") >= 0;
    if (table->value_count == 1 || (table->value_count && (all || best == 3)))
        return true;
    return FC_FAIL(reader->error, csv->header[0].at,
                   "cannot tell which column holds the load; there are: %s. Set `series` to a name, a list "
                   "of them, or all to add them up",
                   fc_list_columns(&table->records));
}

static bool open_table(struct table *table)
{
    struct fc_samples *samples = table->samples;
    const struct fc_trace_file *file = &samples->settings->file;
    const struct fc_csv *csv = &table->records.csv;
    int time;
    if (!fc_records_open(&table->records, samples->reader, file) ||
        !fc_records_choose(&table->records, file->columns.time, fc_time_columns, &time))
        return false;
    if (fc_records_are_requests(&table->records) && !samples->settings->series)
        return FC_FAIL(samples->reader->error, csv->header[0].at,
                       "this seems to be a log of single requests, which goes under `trace`; if not, name "
                       "the column of rates with `series`");
    if (time < 0)
        return FC_FAIL(samples->reader->error, csv->header[0].at,
                       "no column is named time, or anything like it; there are: %s. Name the right one with "
                       "`columns.time`",
                       fc_list_columns(&table->records));
    fc_note_read_as(samples->facts, samples->reader->arena, "time", csv->header[time].text);
    return fc_cells_open(&table->cells, &table->records, time) && choose_columns(table);
}

bool fc_read_curve_table(struct fc_samples *samples)
{
    struct table table = {.samples = samples};
    struct fc_trace_facts *facts = samples->facts;
    bool read = open_table(&table);
    for (enum fc_row row; read && (row = fc_records_next(&table.records)) != FC_NO_MORE_ROWS; facts->rows++)
        read = (row == FC_GOOD_ROW && read_row(&table)) ||
               (row != FC_UNREADABLE && !table.cells.ambiguous &&
                fc_skip_bad_row(samples->reader, &samples->settings->file, facts));
    fc_time first = FC_NEVER, last = 0;
    for (size_t i = 0; i < samples->count; i++) {
        first = FC_MIN(first, samples->items[i].at);
        last = FC_MAX(last, samples->items[i].at);
    }
    read = read && (!samples->count || fc_describe_times(&table.cells, first, last, facts));
    facts->format = table.grafana        ? "Grafana (CSV)"
                    : table.records.json ? "rate table (JSON)"
                                         : "rate table (CSV)";
    samples->stamps = table.grafana ? FC_STAMP_ENDS : FC_STAMP_STARTS;
    fc_records_close(&table.records);
    return read;
}

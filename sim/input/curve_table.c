/* Tables of times and rates or counts: Grafana's exports, and any other. There is a column for each series,
 * or one of values beside columns that name the series. */
#include "sim/input/curve.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/trace_cells.h"

enum { LONGEST_NAME = 1000 };

struct table {
    struct fc_samples *samples;
    struct fc_records records;
    struct fc_cells cells;
    int *values, *labels, tokens[2];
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

/* Of a column's name, or of the text after a number: "req/s", "RPM", "requests_per_hour". */
static enum fc_curve_values rate_unit(const char *text)
{
    static const char *const endings[][10] = {
        [FC_PER_SECOND] = {"/s", "/sec", "/second", "persec", "persecond", "pers", "rps", "qps", "reqps",
                           NULL},
        [FC_PER_MINUTE] = {"/m", "/min", "/minute", "permin", "perminute", "rpm", "qpm", "reqpm", NULL},
        [FC_PER_HOUR] = {"/h", "/hr", "/hour", "perhour", "rph", NULL}};
    char plain[LONGEST_NAME];
    size_t length = 0;
    for (; *text && length + 1 < sizeof plain; text++)
        if (isalnum((unsigned char)*text) || *text == '/')
            plain[length++] = (char)tolower((unsigned char)*text);
    plain[length] = '\0';
    for (int unit = FC_PER_SECOND; unit <= FC_PER_HOUR && !strstr(plain, "tok"); unit++)
        for (const char *const *ending = endings[unit]; *ending; ending++)
            if (length >= strlen(*ending) && strcmp(plain + length - strlen(*ending), *ending) == 0)
                return (enum fc_curve_values)unit;
    return FC_VALUES_UNKNOWN;
}

/* A PromQL expression tells its unit, unless arithmetic follows or it counts something else. */
static void read_query(struct table *table, const char *query, struct fc_series *series)
{
    bool rate = strcasestr(query, "rate("), increase = strcasestr(query, "increase("),
         plain = !strcasestr(query, "token") && !strcasestr(query, "_bucket") && !strcasestr(query, "_sum");
    table->grafana |= rate || increase;
    int depth = 0;
    for (const char *c = query; *c; c++) {
        depth += (*c == '{') - (*c == '}');
        plain &= depth || (*c != '*' && *c != '/');
    }
    char window[32];
    long double seconds;
    const char *bracket = strrchr(query, '[');
    if (plain && rate && !increase) {
        series->values = FC_PER_SECOND;
    } else if (plain && increase && !rate && bracket && sscanf(bracket, "[%31[^]]", window) == 1 &&
               fc_parse_seconds(window, &seconds) && seconds > 0) {
        series->values = FC_COUNTS;
        series->count_window = fc_time_from_ns((double)seconds * FC_SECOND);
    }
}

static struct fc_series *series_of(struct table *table, int column)
{
    const struct fc_csv *csv = &table->records.csv;
    char name[LONGEST_NAME];
    size_t used = (size_t)snprintf(name, sizeof name, "%s", csv->header[column].text);
    /* Grafana may give several series one name. */
    if (fc_csv_column(csv, csv->header[column].text) != column && used < sizeof name)
        used += (size_t)snprintf(name + used, sizeof name - used, ",column=%d", column + 1);
    for (size_t i = 0; i < table->label_count && used < sizeof name; i++)
        used += (size_t)snprintf(name + used, sizeof name - used, ",%s=%s",
                                 csv->header[table->labels[i]].text, csv->cells[table->labels[i]].text);
    size_t known = table->samples->numbering.count;
    struct fc_series *series = fc_find_series(table->samples, name);
    if (table->samples->numbering.count > known) {
        series->values = rate_unit(csv->header[column].text);
        if (!series->values && is_one_of(&csv->header[column], fc_count_columns))
            series->values = FC_COUNTS;
        read_query(table, name, series);
    }
    return series;
}

/* Grafana's formatted values look like "1.2K req/s". `unit` is left alone unless the cell has one. */
static bool read_value(struct table *table, int column, double *value, enum fc_curve_values *unit)
{
    static const struct {
        const char *name;
        double size;
    } multiples[] = {{"K", 1e3}, {"k", 1e3}, {"M", 1e6}, {"Mil", 1e6}, {"B", 1e9}, {"Bil", 1e9}};
    const struct fc_csv *csv = &table->records.csv;
    const struct fc_csv_cell *cell = &csv->cells[column];
    *value = NAN;
    size_t length = fc_number_length(cell->text);
    if (!length && is_one_of(cell, FC_NAMES("", "nan", "null", "none", "na", "undefined", "no data")))
        return true;
    char number[64];
    long double amount;
    snprintf(number, sizeof number, "%.*s", (int)(length ? length : sizeof number), cell->text);
    if (!fc_cell_number(&table->cells, column, number, &amount))
        return false;
    const char *suffix = cell->text + length + strspn(cell->text + length, " \u00a0");
    for (size_t i = 0, word = strcspn(suffix, " "); i < FC_COUNT(multiples); i++) {
        if (strlen(multiples[i].name) == word && strncmp(suffix, multiples[i].name, word) == 0) {
            amount *= multiples[i].size;
            suffix += word;
            break;
        }
    }
    if (amount < 0 || (*suffix && !rate_unit(suffix)))
        return FC_FAIL(csv->reader->error, cell->at,
                       "%s must be a number from 0, with no unit or one such as req/s, got '%.80s'",
                       csv->header[column].text, cell->text);
    if (*suffix && *unit && *unit != rate_unit(suffix) && table->grafana && !table->samples->settings->values)
        return FC_FAIL(csv->reader->error, cell->at,
                       "'%.80s' is in another unit than its series, which is %s; set `values`", cell->text,
                       fc_curve_value_names[*unit]);
    *unit = *suffix ? rate_unit(suffix) : *unit;
    table->grafana |= *suffix != '\0';
    *value = (double)amount;
    return true;
}

static bool add_tokens(struct table *table, double requests)
{
    double tokens[2];
    for (int i = 0; i < 2; i++)
        if (!read_value(table, table->tokens[i], &tokens[i], &(enum fc_curve_values){FC_VALUES_UNKNOWN}))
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
        struct fc_series *series = series_of(table, table->values[i]);
        double value;
        if (!series->wanted)
            continue;
        bool has_tokens = table->tokens[0] >= 0 && table->tokens[1] >= 0 && table->value_count == 1 &&
                          series->values == FC_COUNTS;
        if (!read_value(table, table->values[i], &value, &series->values) ||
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
    if (column == table->cells.time_column || column == table->cells.date_column ||
        is_one_of(header, FC_NAMES("", "index", "id", "Unnamed: 0", "start_time", "end_time")))
        return 0;
    if (listed && strcmp(listed->text, "all") != 0 && fc_series_is_listed(listed, header->text))
        return 3;
    if (is_one_of(header, label_columns))
        return 0;
    return rate_unit(header->text) || is_one_of(header, fc_count_columns) ||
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
    table->cells.number_columns = table->values;
    table->cells.number_column_count = table->value_count;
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
    fc_notes_add(&samples->facts->columns, samples->reader->arena, "time: %s", csv->header[time].text);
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

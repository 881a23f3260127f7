/* The rows of a CSV file, or the objects of a JSON one, as cells under named columns. Nested keys are joined
 * by dots, and an array's items by commas after a bracket. */
#pragma once

#include "sim/input/text/csv.h"
#include "sim/input/traffic/trace_file.h"

enum fc_row { FC_GOOD_ROW, FC_BAD_ROW, FC_NO_MORE_ROWS, FC_UNREADABLE };

struct fc_records {
    struct fc_reader *reader;
    const struct fc_trace_file *file;
    struct fc_csv csv; /* of a JSON file too: its text, header and cells */
    struct fc_json_records *json;
};

/* Close it whatever the result. */
bool fc_records_open(struct fc_records *records, struct fc_reader *reader, const struct fc_trace_file *file);
void fc_records_close(struct fc_records *records);

/* A bad row and an unreadable file come with an error. */
enum fc_row fc_records_next(struct fc_records *records);

/* The column with the first of these names that any has, or -1. Case and punctuation do not count, nor a unit
 * of time at the end, nor what precedes a dot; but a nested column comes last, and one under `usage` first of
 * those. */
int fc_find_column(const struct fc_csv_cell *header, size_t count, const char *const *names);

static inline int fc_records_column(const struct fc_records *records, const char *const *names)
{
    return fc_find_column(records->csv.header, records->csv.column_count, names);
}

/* The column named `stated`, which must then exist; else as above. Two of one name are an error. */
bool fc_records_choose(const struct fc_records *records, const char *stated, const char *const *names,
                       int *column);

/* The unit of time that a column's name is or ends in. */
enum fc_time_unit fc_unit_in_name(const char *name);

/* The names of all columns, for a message. */
const char *fc_list_columns(const struct fc_records *records);

extern const char *const fc_time_columns[], *const fc_input_columns[], *const fc_output_columns[],
                                                                           *const fc_count_columns[];

/* A column that shows each row to total many requests, or -1. */
int fc_column_of_totals(const struct fc_records *records);

/* Whether the columns are those of single requests, and not of totals or rates. */
bool fc_records_are_requests(const struct fc_records *records);

/* trace_json.c. The first learns the columns from the opening objects, and counts those. With a
 * `wrapper`, the records are those of the array under that outermost key. */
bool fc_json_records_open(struct fc_records *records, const char *wrapper, int *objects);
enum fc_row fc_json_records_next(struct fc_records *records);
void fc_json_records_close(struct fc_records *records);

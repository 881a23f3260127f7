/* What request logs, rate curves and market files share: how the file is written, and what was made of it. */
#pragma once

#include "models/workload/traffic.h"
#include "sim/input/text/bind.h"
#include "sim/input/text/units.h"

enum fc_time_unit {
    FC_UNIT_UNKNOWN,
    FC_IN_S,
    FC_IN_MS,
    FC_IN_US,
    FC_IN_NS,
    FC_IN_MINUTES,
    FC_IN_HOURS,
    FC_IN_DAYS
};
enum fc_decimal_mark { FC_MARK_UNKNOWN, FC_DECIMAL_POINT, FC_DECIMAL_COMMA };

struct fc_trace_file {
    const char *path;
    struct fc_location at; /* the place that asked for it */
    struct fc_column_names {
        const char *time, *input_tokens, *output_tokens, *hash_ids, *status, *request_id;
        const char *session, *pause, *cached_tokens;
        const char *value, *zone, *instance_type, *product; /* of a spot market */
    } columns;
    const char *header;       /* names joined by commas, for a file that has none; else NULL */
    const char *usual_header; /* for a message; NULL for that of traffic */
    enum fc_time_unit time_unit;
    enum fc_date_order date_order;
    enum fc_decimal_mark decimal;
    const char *timezone;
    bool skip_bad_rows;
};

extern const char *const fc_time_unit_names[];

struct fc_trace_facts {
    const char *format, *time_unit;
    struct fc_node *read_as; /* the columns or choices, by role; NULL until there is one */
    size_t rows, malformed, failed, cached, repeated, missing; /* all that there are, and those left out */
    size_t refused;                                            /* and replayed all the same */
    const char *first_problem;
    fc_time date;   /* of time 0; FC_NEVER when the times are not dates */
    fc_time length; /* to the end of a curve, or to the first whole second after a log's last row */
};

/* Counts the row whose error the reader holds. False, with advice added, unless such rows are to be skipped.
 */
bool fc_skip_bad_row(struct fc_reader *reader, const struct fc_trace_file *file,
                     struct fc_trace_facts *facts);
void fc_warn_of_bad_rows(struct fc_reader *reader, const char *name, const struct fc_trace_facts *facts);

/* Binds a mapping, or a bare path, which is left as it is. Returns the mapping; NULL after an error. */
struct fc_node *fc_bind_trace_file(struct fc_reader *reader, struct fc_node *node,
                                   const struct fc_param *params, struct fc_trace_file *file_first_in_target);

/* A key for the input cache: the settings, but for those in `ignored`, which ends with NULL. */
const char *fc_settings_key(struct fc_arena *arena, const char *purpose, const struct fc_node *settings,
                            const char *const *ignored);

/* Reads `from` and `to`. `date` receives the date of the window's start, or FC_NEVER. */
bool fc_read_window(struct fc_reader *reader, const struct fc_node *settings,
                    const struct fc_trace_file *file, const struct fc_trace_facts *facts,
                    struct fc_window *window, fc_time *date);

/* Warns of a window that reaches `least` or more beyond the recording. */
void fc_warn_of_overhang(struct fc_reader *reader, const struct fc_trace_file *file,
                         const struct fc_trace_facts *facts, const struct fc_window *window, fc_time least);

#define FC_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const char *const fc_date_order_names[], *const fc_decimal_mark_names[];

/* The rows that open the table of a struct whose first member is a struct fc_trace_file. */
#define FC_TIMED_FILE_PARAMS(column_params)                                                                  \
    {.name = "file", .required = true, .help = "The path, or - for standard input. It may be compressed"},   \
        {FC_FIELD(struct fc_trace_file, columns, MAP), .fields = (column_params),                            \
         .help = "Column names, where they are not recognised"},                                             \
        {FC_FIELD(struct fc_trace_file, header, WORDS),                                                      \
         .help = "The names of the first columns, for a file with no header row"},                           \
        {FC_FIELD(struct fc_trace_file, time_unit, CHOICE), .choices = fc_time_unit_names,                   \
         .help = "The unit of times that are numbers. `days` reads a spreadsheet's dates too"},              \
        {FC_FIELD(struct fc_trace_file, date_order, CHOICE), .choices = fc_date_order_names,                 \
         .help = "How to read 01/02/2026, where no row settles it"},                                         \
        {FC_FIELD(struct fc_trace_file, timezone, TEXT),                                                     \
         .help = "The zone of dates that have no offset, and whose clock a loop keeps; UTC by default"},     \
        {FC_FIELD(struct fc_trace_file, decimal, CHOICE), .choices = fc_decimal_mark_names,                  \
         .help = "The decimal mark, where no row settles it"},                                               \
    {                                                                                                        \
        FC_FIELD(struct fc_trace_file, skip_bad_rows, BOOL),                                                 \
            .help = "Count malformed rows and go on, in place of stopping"                                   \
    }

/* The same, for traffic. */
#define FC_TRACE_FILE_PARAMS(column_params)                                                                  \
    FC_TIMED_FILE_PARAMS(column_params),                                                                     \
        {.name = "from",                                                                                     \
         .help = "Leave out what comes before this date, or this time since the file's start"},              \
    {                                                                                                        \
        .name = "to", .help = "Leave out what comes at or after this date or time"                           \
    }

/* A role may be read from several columns. */
void fc_note_read_as(struct fc_trace_facts *facts, struct fc_arena *arena, const char *role,
                     const char *name);

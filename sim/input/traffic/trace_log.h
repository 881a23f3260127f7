/* A log of requests, parsed. */
#pragma once

#include "sim/input/traffic/trace_records.h"

struct fc_log_settings {
    struct fc_trace_file file;
    int block_tokens;
    bool replay_failed;
    bool lengths_only;          /* the log needs no times */
    const char **label_columns; /* those that rows are chosen by */
    size_t label_column_count;
};

struct fc_request_log {
    struct fc_trace_facts facts;
    struct fc_arrival *rows; /* in time order, from 0 */
    size_t count;
    size_t distinct_times;
    struct fc_recorded_prefix *prefixes; /* by row, or NULL */
    const struct fc_stream *streams;
    uint32_t *labels;          /* by row, or NULL: which combination of values it has in the label columns */
    const char **label_values; /* by label, then by column */
    size_t label_count;
};

/* An fc_input_loader, given a struct fc_log_settings. */
const void *fc_load_request_log(struct fc_reader *reader, const void *context);

/* trace_formats.c. Columns that are absent are -1. */
enum { FC_ADDENDS = 3 };
struct fc_log_layout {
    int time, lengths[2], hashes, status, cache_hit;
    int addends[FC_ADDENDS]; /* tokens that a provider counts apart: two of the input, and one of the output
                              */
    int block_tokens;
    enum fc_time_unit usual_unit;
};
bool fc_detect_layout(const struct fc_records *records, const struct fc_log_settings *settings,
                      struct fc_log_layout *layout, struct fc_trace_facts *facts);

/* trace_sort.c. Rows with the same time keep their order. */
void fc_sort_log(struct fc_request_log *log);

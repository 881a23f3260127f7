/* Rows that a run makes, kept until it is that run's turn to be written. Beyond a megabyte they go to a
 * nameless file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "sim/output/metrics/run_result.h"

/* Set the first two members and zero the rest. */
struct fc_spool {
    size_t row_size;
    const char *beside; /* a path in the directory to use */
    char *bytes;
    size_t size, capacity, read;
    FILE *file;
    bool reading;
    int failure; /* an errno */
};

void fc_spool_add(struct fc_spool *spool, const void *row);

/* The next rows, up to `most`. 0 at the end, or with `failure` set. Nothing may be added afterwards. */
size_t fc_spool_read(struct fc_spool *spool, void *rows, size_t most);
void fc_spool_free(struct fc_spool *spool);

/* Takes requests as they end, and spools them in order of arrival. */
struct fc_request_log {
    struct fc_spool spool;
    struct fc_request_record *waiting; /* a ring by serial; an empty place has output 0 */
    size_t capacity;
    int64_t next;
};

void fc_request_log_add(struct fc_request_log *log, const struct fc_request_record *record);
void fc_request_log_free(struct fc_request_log *log);

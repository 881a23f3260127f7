/* Any variable of a results file, read a block at a time. A failure is noted in `h5`, and reads as zeros. */
#pragma once

#include "sim/output/results/results_read.h"

struct fc_stored_variable {
    const char *name, *units;
    hid_t dataset; /* closed with the file */
    int rank;
    hsize_t shape[FC_H5_MAX_RANK];
    const char *dimensions[FC_H5_MAX_RANK];
    bool is_text;
    struct fc_label_list labels; /* of a category, whose values index them; else empty */
};

/* The root's `group` is "". */
struct fc_stored_variable fc_open_variable(struct fc_results_reader *reader, const char *group,
                                           const char *name);

/* The cells at `count` positions of the first dimension, from `first`: doubles or, of text, strings. */
void *fc_read_block(struct fc_h5 *h5, const struct fc_stored_variable *variable, hsize_t first, hsize_t count,
                    struct fc_arena *arena);

/* A time variable's origin, and its unit in nanoseconds. False for any other. */
bool fc_time_origin(const struct fc_stored_variable *variable, fc_time *origin, fc_time *unit);

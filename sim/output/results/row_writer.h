/* Streams one table of rows into a results file. */
#pragma once

#include "sim/output/results/row_table.h"

struct fc_row_writer;

/* `most_rows` keeps the chunks of a small table small. */
struct fc_row_writer *fc_row_writer_define(struct fc_h5 *h5, const struct fc_row_table *spec,
                                           int64_t most_rows, const struct fc_labels *labels,
                                           struct fc_arena *arena);
void fc_row_writer_add(struct fc_row_writer *table, int strategy, int replication, const double *cells);

/* Writes the rows still held. */
void fc_row_writer_flush(struct fc_row_writer *table);

/* One of the results file's tables of rows. Each begins with the columns row, strategy_index and
 * replication_index, which are filled in here. */
#pragma once

#include <assert.h>

#include "sim/output/metrics/labels.h"
#include "sim/output/results/h5.h"
#include "sim/output/store/spool.h"

/* One finished run. */
struct fc_run_output {
    int strategy_index, replication; /* along the file's axes */
    const struct fc_scenario *scenario;
    const struct fc_strategy *strategy;
    const struct fc_labels *labels; /* what the category columns index */
    struct fc_run_result *result;
    struct fc_spool leases;
    struct fc_request_log requests;
};

/* A category's values index its flags, or one of the file's lists of labels; one past the last label is
 * "none". */
enum fc_content {
    FC_COLUMN_REAL,
    FC_COLUMN_WHOLE,
    FC_COLUMN_FLAG,
    FC_COLUMN_WORKLOAD,
    FC_COLUMN_DEPLOYMENT,
    FC_COLUMN_POOL,
    FC_COLUMN_INSTANCE
};

/* A table of these ends with a row whose name is NULL. */
struct fc_column {
    const char *name, *units, *long_name;
    enum fc_content content;
    const char *const *flags; /* ends with NULL */
};

enum { FC_MOST_COLUMNS = 32 };

#define FC_ROW(...) ((const double[FC_MOST_COLUMNS]){__VA_ARGS__})

/* Takes the rows of one run for one table. */
struct fc_rows;
void fc_rows_add(struct fc_rows *rows, const double cells[FC_MOST_COLUMNS]);

/* A new table is one of these, and a row of fc_row_tables. */
struct fc_row_table {
    const char *name;
    const struct fc_column *columns;
    void (*add_rows)(struct fc_rows *rows, struct fc_run_output *run); /* on any thread */
    bool on_request;                                                   /* only written with --requests */
};

/* Ends with NULL. */
extern const struct fc_row_table *const fc_row_tables[];

static inline int fc_column_count(const struct fc_row_table *table)
{
    int count = 0;
    while (table->columns[count].name)
        count++;
    assert(count > 0);
    return count;
}

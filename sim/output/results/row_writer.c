#include "sim/output/results/row_writer.h"

#include <assert.h>

enum { KEY_COLUMNS = 3 };

static const struct fc_column key_columns[KEY_COLUMNS] = {
    {"row", "1", "Row", FC_COLUMN_WHOLE},
    {"strategy_index", "1", "Position along the root's strategy axis", FC_COLUMN_WHOLE},
    {"replication_index", "1", "Position along the root's replication axis", FC_COLUMN_WHOLE},
};

/* Rows gather until they fill a chunk, so that each chunk is compressed once. */
struct fc_row_writer {
    struct fc_h5 *h5;
    int columns;
    hid_t datasets[FC_MOST_COLUMNS];
    double *held[FC_MOST_COLUMNS];
    hsize_t chunk, written, held_rows;
};

/* A last label, "none", serves the rows that have no such thing; -1 would index a Python list without error.
 */
static void label_column(struct fc_h5 *h5, hid_t dataset, const struct fc_label_list *list,
                         struct fc_arena *arena)
{
    size_t count = (size_t)list->count;
    const char **names = FC_NEW(arena, const char *, count + 2);
    for (size_t i = 0; i < count; i++)
        names[i] = list->names[i];
    names[count] = "none";
    fc_h5_flags(h5, dataset, names, arena);
    fc_h5_attribute(h5, dataset, "labels", h5->text, count + 1, names);
}

static void define_column(struct fc_row_writer *table, hid_t group, const struct fc_column *column,
                          const struct fc_labels *labels, struct fc_arena *arena)
{
    struct fc_h5_variable variable = {
        column->name,
        column->units,
        column->long_name,
        .type = column->content == FC_COLUMN_REAL    ? H5T_NATIVE_DOUBLE
                : column->content == FC_COLUMN_WHOLE ? H5T_NATIVE_INT64
                                                     : H5T_NATIVE_INT32,
        .rank = 1,
        .scales = {table->datasets[0]},
        .chunk = {table->chunk},
    };
    assert(table->columns < FC_MOST_COLUMNS);
    hid_t dataset = fc_h5_define(table->h5, group, &variable);
    if (column->content == FC_COLUMN_FLAG)
        fc_h5_flags(table->h5, dataset, column->flags, arena);
    else if (column->content == FC_COLUMN_INSTANCE)
        label_column(table->h5, dataset, &labels->instances, arena);
    else if (column->content > FC_COLUMN_FLAG)
        label_column(table->h5, dataset,
                     &labels->members[FC_BY_WORKLOAD + column->content - FC_COLUMN_WORKLOAD], arena);
    table->held[table->columns] = FC_NEW(arena, double, table->chunk);
    table->datasets[table->columns++] = dataset;
}

struct fc_row_writer *fc_row_writer_define(struct fc_h5 *h5, const struct fc_row_table *spec,
                                           int64_t most_rows, const struct fc_labels *labels,
                                           struct fc_arena *arena)
{
    struct fc_row_writer *table = FC_NEW(arena, struct fc_row_writer, 1);
    hid_t group = fc_h5_group(h5, h5->file, spec->name);

    table->h5 = h5;
    table->chunk = (hsize_t)FC_MIN(most_rows + 1, FC_H5_CHUNK);
    for (int i = 0; i < KEY_COLUMNS; i++)
        define_column(table, group, &key_columns[i], labels, arena);
    for (const struct fc_column *columns = spec->columns; columns->name; columns++)
        define_column(table, group, columns, labels, arena);
    return table;
}

void fc_row_writer_flush(struct fc_row_writer *table)
{
    if (!table->held_rows)
        return;
    hsize_t rows = table->written + table->held_rows;
    for (int i = 0; i < table->columns; i++) {
        fc_h5_check(table->h5, H5Dset_extent(table->datasets[i], &rows));
        fc_h5_write(table->h5, table->datasets[i], H5T_NATIVE_DOUBLE, &table->written, table->held_rows,
                    table->held[i]);
    }
    table->written = rows;
    table->held_rows = 0;
}

void fc_row_writer_add(struct fc_row_writer *table, int strategy, int replication, const double *cells)
{
    const double keys[KEY_COLUMNS] = {(double)(table->written + table->held_rows), strategy, replication};
    for (int i = 0; i < table->columns; i++)
        table->held[i][table->held_rows] = i < KEY_COLUMNS ? keys[i] : cells[i - KEY_COLUMNS];
    if (++table->held_rows == table->chunk)
        fc_row_writer_flush(table);
}

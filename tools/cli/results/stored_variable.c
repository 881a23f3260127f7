#include "tools/cli/results/stored_variable.h"

#include <hdf5_hl.h>
#include <string.h>

#include "sim/input/text/units.h"

static void keep_texts(char **texts, size_t count, struct fc_arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        char *copy = fc_arena_printf(arena, "%s", texts[i] ? texts[i] : "");
        H5free_memory(texts[i]);
        texts[i] = copy;
    }
}

static struct fc_label_list read_labels(struct fc_results_reader *reader, const char *path)
{
    char *rest = fc_arena_printf(reader->arena, "%s", fc_results_text(reader, path, "flag_meanings"));
    if (!rest[0])
        return (struct fc_label_list){0};
    struct fc_label_list labels = fc_results_texts(reader, path, "labels");
    if (labels.count)
        return labels;
    labels.names = FC_NEW(reader->arena, const char *, strlen(rest) + 1);
    while ((labels.names[labels.count] = strtok_r(rest, " ", &rest)))
        labels.count++;
    return labels;
}

enum { LONGEST_NAME = 256 };

static herr_t name_scale(hid_t dataset, unsigned axis, hid_t scale, void *name)
{
    (void)dataset;
    (void)axis;
    return H5DSget_scale_name(scale, name, LONGEST_NAME) > 0;
}

struct fc_stored_variable fc_open_variable(struct fc_results_reader *reader, const char *group,
                                           const char *name)
{
    struct fc_h5 *h5 = &reader->h5;
    const char *path = fc_arena_printf(reader->arena, "%s/%s", group, name);
    struct fc_stored_variable variable = {name, fc_results_text(reader, path, "units"),
                                          fc_h5_check(h5, H5Dopen2(h5->file, path, H5P_DEFAULT))};
    hid_t space = H5Dget_space(variable.dataset), type = H5Dget_type(variable.dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    if (fc_h5_check(h5, rank >= 1 && rank <= FC_H5_MAX_RANK ? 0 : -1) == 0)
        variable.rank = H5Sget_simple_extent_dims(space, variable.shape, NULL);
    variable.is_text = H5Tget_class(type) == H5T_STRING;
    H5Tclose(type);
    H5Sclose(space);
    for (int axis = 0; axis < variable.rank; axis++) {
        char scale[LONGEST_NAME] = "";
        H5DSiterate_scales(variable.dataset, (unsigned)axis, NULL, name_scale, scale);
        variable.dimensions[axis] = scale[0] ? fc_arena_printf(reader->arena, "%s", scale) : name;
    }
    variable.labels = read_labels(reader, path);
    return variable;
}

void *fc_read_block(struct fc_h5 *h5, const struct fc_stored_variable *variable, hsize_t first, hsize_t count,
                    struct fc_arena *arena)
{
    hsize_t start[FC_H5_MAX_RANK] = {first}, counts[FC_H5_MAX_RANK] = {count}, cells = count;
    for (int axis = 1; axis < variable->rank; axis++)
        cells *= counts[axis] = variable->shape[axis];
    void *values = fc_arena_alloc(arena, cells, FC_MAX(sizeof(double), sizeof(char *)));
    hid_t file_space = H5Dget_space(variable->dataset),
          memory_space = H5Screate_simple(FC_MAX(variable->rank, 1), counts, NULL);
    if (cells && !h5->failure) {
        fc_h5_check(h5, H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start, NULL, counts, NULL));
        fc_h5_check(h5, H5Dread(variable->dataset, variable->is_text ? h5->text : H5T_NATIVE_DOUBLE,
                                memory_space, file_space, H5P_DEFAULT, values));
    }
    H5Sclose(memory_space);
    H5Sclose(file_space);
    if (variable->is_text)
        keep_texts(values, cells, arena);
    return values;
}

bool fc_time_origin(const struct fc_stored_variable *variable, fc_time *origin, fc_time *unit)
{
    const char *since = strstr(variable->units, "seconds since ");
    *unit = since == variable->units ? FC_SECOND : FC_MILLISECOND;
    return since && fc_parse_date(since + strlen("seconds since "), origin);
}

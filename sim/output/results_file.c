#include "sim/output/results_file.h"

#include <stdlib.h>
#include <string.h>

#include "sim/fleetcast.h"
#include "sim/input/units.h"
#include "sim/input/yaml.h"
#include "sim/output/caveats.h"

enum { SUMMARY, SERIES, FORMS };

struct fc_results_file {
    struct fc_h5 h5;
    struct fc_arena arena;
    const struct fc_scenario *scenario;
    struct fc_labels labels;
    hid_t datasets[FC_SCOPES][FORMS][FC_VARIABLES]; /* 0 where there is none */
    struct fc_rows *tables[16];
    struct fc_notes notes;
    double interruptions; /* of the strategy being written */
};

/* Appends a coordinate to `layout`, which describes the variables of the group. */
static void add_axis(struct fc_results_file *file, hid_t group, struct fc_h5_variable axis,
                     const void *values, struct fc_h5_variable *layout)
{
    axis.rank = 1;
    layout->shape[layout->rank] = axis.shape[0];
    layout->scales[layout->rank] = fc_h5_define(&file->h5, group, &axis);
    fc_h5_write(&file->h5, layout->scales[layout->rank++], axis.type, &(hsize_t){0}, axis.shape[0], values);
}

static void add_name_axis(struct fc_results_file *file, hid_t group, const char *name,
                          const struct fc_label_list *list, struct fc_h5_variable *layout)
{
    const char *long_name = fc_arena_printf(&file->arena, "Name of the %s", name);
    add_axis(file, group,
             (struct fc_h5_variable){name, "1", long_name, file->h5.text, .shape = {(hsize_t)list->count}},
             list->names, layout);
}

static void add_number_axis(struct fc_results_file *file, hid_t group, struct fc_h5_variable axis, int count,
                            int64_t step, struct fc_h5_variable *layout)
{
    int64_t *values = fc_alloc((size_t)count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = i * step;
    axis.type = H5T_NATIVE_INT64;
    axis.shape[0] = (hsize_t)count;
    add_axis(file, group, axis, values, layout);
    free(values);
}

static void add_time_axis(struct fc_results_file *file, hid_t group, struct fc_h5_variable *layout)
{
    const struct fc_scenario *scenario = file->scenario;
    bool whole_seconds = scenario->interval % FC_SECOND == 0;
    /* Readers take no finer origin than a microsecond. */
    struct fc_short_text date = fc_format_date(scenario->start / 1000 * 1000);
    *strchr(date.text, 'T') = ' ';
    *strchr(date.text, 'Z') = '\0';
    const char *units =
        fc_arena_printf(&file->arena, "%s since %s", whole_seconds ? "seconds" : "milliseconds", date.text);
    add_number_axis(file, group, (struct fc_h5_variable){"time", units, "Start of the bin, UTC"},
                    fc_bin_count(scenario), scenario->interval / (whole_seconds ? FC_SECOND : FC_MILLISECOND),
                    layout);
}

/* Defines and fills a variable that lies along one axis of a group. */
static hid_t add_description(struct fc_results_file *file, hid_t group, struct fc_h5_variable variable,
                             const struct fc_h5_variable *layout, int axis, const double *values)
{
    variable.rank = 1;
    variable.shape[0] = layout->shape[axis];
    variable.scales[0] = layout->scales[axis];
    hid_t dataset = fc_h5_define(&file->h5, group, &variable);
    fc_h5_write(&file->h5, dataset, H5T_NATIVE_DOUBLE, &(hsize_t){0}, variable.shape[0], values);
    return dataset;
}

static void describe_strategies(struct fc_results_file *file, hid_t group,
                                const struct fc_h5_variable *layout)
{
    const struct fc_scenario *scenario = file->scenario;
    double *bounds = FC_NEW(&file->arena, double, layout->shape[0]),
           *bases = FC_NEW(&file->arena, double, layout->shape[0]);
    for (int i = 0; i < scenario->strategy_count; i++) {
        bounds[i] = fc_strategy_is_bound(&scenario->strategies[i]);
        bases[i] = fc_strategy_basis(&scenario->strategies[i]);
    }
    add_description(file, group,
                    (struct fc_h5_variable){"is_bound", "1", "1 if it sees the future and cannot be deployed",
                                            H5T_NATIVE_INT32},
                    layout, 0, bounds);
    hid_t basis = add_description(
        file, group,
        (struct fc_h5_variable){"performance_basis", "1", "What its step times rest on", H5T_NATIVE_INT32},
        layout, 0, bases);
    fc_h5_flags(&file->h5, basis, fc_performance_bases, &file->arena);
}

static void describe_workloads(struct fc_results_file *file, hid_t group, const struct fc_h5_variable *layout)
{
    double *targets = FC_NEW(&file->arena, double, layout->shape[2]);
    for (int i = 0; i < file->scenario->workload_count; i++)
        targets[i] = file->scenario->workloads[i].sla.target;
    add_description(file, group,
                    (struct fc_h5_variable){"sla_target", "1", "The attainment to reach", H5T_NATIVE_DOUBLE},
                    layout, 2, targets);
}

static void define_group(struct fc_results_file *file, hid_t group, enum fc_scope scope, int form)
{
    struct fc_h5_variable layout = {.is_series = form == SERIES};
    add_name_axis(file, group, "strategy", &file->labels.strategies, &layout);
    add_number_axis(file, group, (struct fc_h5_variable){"replication", "1", "Replication"},
                    file->scenario->replications, 1, &layout);
    if (scope != FC_WHOLE)
        add_name_axis(file, group, fc_scopes[scope].dimension, &file->labels.members[scope], &layout);
    if (form == SERIES)
        add_time_axis(file, group, &layout);

    /* A strategy lacks the deployments and pools of the others, and only floats can say so. */
    bool has_gaps = scope == FC_BY_DEPLOYMENT || scope == FC_BY_POOL;
    for (int i = 0; i < FC_VARIABLES; i++) {
        const struct fc_variable_info *info = &fc_variables[i];
        if (!fc_scope_has(scope, i) || (form == SERIES && !info->in_series))
            continue;
        layout.name = info->name;
        layout.units = info->units;
        layout.long_name = info->long_name;
        layout.type = info->is_count && !has_gaps ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
        file->datasets[scope][form][i] = fc_h5_define(&file->h5, group, &layout);
    }
    if (form == SUMMARY && scope == FC_WHOLE)
        describe_strategies(file, group, &layout);
    if (form == SUMMARY && scope == FC_BY_WORKLOAD)
        describe_workloads(file, group, &layout);
}

static void write_lines(struct fc_results_file *file, const char *name, const struct fc_notes *notes)
{
    const char *text = "";
    for (const struct fc_note *note = notes->first; note; note = note->next)
        text = fc_arena_printf(&file->arena, "%s%s\n", text, note->text);
    fc_h5_text(&file->h5, file->h5.file, name, text);
}

static void write_provenance(struct fc_results_file *file)
{
    struct fc_h5 *h5 = &file->h5;
    const struct fc_scenario *scenario = file->scenario;
    fc_h5_attribute(h5, h5->file, "format_version", H5T_NATIVE_INT, 0, &(int){FC_FORMAT_VERSION});
    fc_h5_text(h5, h5->file, "fleetcast_version", fc_version());
    fc_h5_attribute(h5, h5->file, "duration_seconds", H5T_NATIVE_DOUBLE, 0,
                    &(double){fc_seconds(scenario->duration)});
    fc_h5_attribute(h5, h5->file, "interval_seconds", H5T_NATIVE_DOUBLE, 0,
                    &(double){fc_seconds(scenario->interval)});
    fc_h5_text(h5, h5->file, "scenario", fc_yaml_format(&file->arena, scenario->resolved));
    write_lines(file, "input_checksums", &scenario->inputs);
}

static void keep_notes(struct fc_results_file *file, const struct fc_notes *notes)
{
    for (const struct fc_note *note = notes->first; note; note = note->next)
        fc_notes_add(&file->notes, &file->arena, "%s", note->text);
}

struct fc_results_file *fc_results_create(const char *path, const struct fc_scenario *scenario,
                                          bool log_requests)
{
    struct fc_results_file *file = fc_alloc(1, sizeof *file);
    struct fc_h5 *h5 = &file->h5;
    file->scenario = scenario;
    file->labels = fc_list_labels(scenario, &file->arena);
    keep_notes(file, &scenario->warnings);
    fc_note_mixed_hardware(scenario, &file->notes, &file->arena);
    fc_h5_create(h5, path);
    write_provenance(file);
    define_group(file, h5->file, FC_WHOLE, SERIES);
    define_group(file, fc_h5_group(h5, h5->file, "summary"), FC_WHOLE, SUMMARY);
    for (int scope = FC_WHOLE + 1; scope < FC_SCOPES; scope++) {
        hid_t parent = fc_h5_group(h5, h5->file, fc_scopes[scope].group);
        define_group(file, fc_h5_group(h5, parent, "series"), scope, SERIES);
        define_group(file, fc_h5_group(h5, parent, "summary"), scope, SUMMARY);
    }
    for (int i = 0; fc_row_tables[i]; i++)
        if (log_requests || !fc_row_tables[i]->on_request)
            file->tables[i] = fc_rows_define(h5, fc_row_tables[i], &file->labels, &file->arena);
    return file;
}

void fc_results_add(struct fc_results_file *file, struct fc_run_output *run)
{
    const struct fc_strategy *strategy = run->strategy;
    for (int scope = 0; scope < FC_SCOPES; scope++) {
        for (int member = 0; member < run->result->counts[scope]; member++) {
            const struct fc_figures *figures = &run->result->figures[scope][member];
            const hsize_t start[FC_H5_MAX_RANK] = {
                (hsize_t)run->strategy_index, (hsize_t)run->replication,
                (hsize_t)fc_member_index(&file->labels, strategy, scope, member)};
            for (int i = 0; i < FC_VARIABLES; i++) {
                if (file->datasets[scope][SUMMARY][i])
                    fc_h5_write(&file->h5, file->datasets[scope][SUMMARY][i], H5T_NATIVE_DOUBLE, start, 1,
                                &figures->summary[i]);
                if (figures->series[i])
                    fc_h5_write(&file->h5, file->datasets[scope][SERIES][i], H5T_NATIVE_DOUBLE, start,
                                (hsize_t)fc_bin_count(file->scenario), figures->series[i]);
            }
        }
    }
    run->labels = &file->labels;
    for (int i = 0; fc_row_tables[i]; i++)
        if (file->tables[i])
            fc_rows_add_run(file->tables[i], run);
    if (!file->h5.failure)
        file->h5.failure = run->leases.failure ? run->leases.failure : run->requests.spool.failure;
    keep_notes(file, &run->result->notes);
    file->interruptions = (run->replication ? file->interruptions : 0) +
                          run->result->figures[FC_WHOLE]->summary[FC_VAR_INTERRUPTIONS];
    if (run->replication + 1 == file->scenario->replications)
        fc_note_spot_luck(strategy, file->interruptions, &file->notes, &file->arena);
}

int fc_results_failure(const struct fc_results_file *file)
{
    return file->h5.failure;
}

int fc_results_close(struct fc_results_file *file)
{
    for (int i = 0; fc_row_tables[i]; i++)
        fc_rows_flush(file->tables[i]);
    write_lines(file, "warnings", &file->notes);
    fc_h5_close(&file->h5);
    int failure = file->h5.failure;
    fc_arena_free(&file->arena);
    free(file);
    return failure;
}

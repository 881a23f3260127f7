#include "sim/output/comparison.h"

#include <errno.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/output/results_file.h"

struct source {
    struct fc_h5 h5;
    struct fc_comparison *comparison;
    struct fc_arena *arena;
};

static void read_attribute(struct source *source, const char *name, hid_t type, void *value)
{
    hid_t attribute = fc_h5_check(&source->h5, H5Aopen(source->h5.file, name, H5P_DEFAULT)),
          space = H5Aget_space(attribute);
    fc_h5_check(&source->h5, H5Sget_simple_extent_npoints(space) == 1 ? H5Aread(attribute, type, value) : -1);
    H5Sclose(space);
    H5Aclose(attribute);
}

/* `count` is what the dataset must hold or, if it is 0, receives what it holds. Zeros after a failure. */
static void *read_values(struct source *source, const char *path, hid_t type, size_t *count)
{
    hid_t dataset = fc_h5_check(&source->h5, H5Dopen2(source->h5.file, path, H5P_DEFAULT)),
          space = H5Dget_space(dataset);
    hssize_t size = H5Sget_simple_extent_npoints(space);
    if (!*count && size > 0)
        *count = (size_t)size;
    void *values = fc_arena_alloc(source->arena, *count + 1, H5Tget_size(type));
    fc_h5_check(&source->h5, size > 0 && (size_t)size == *count
                                 ? H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                                 : -1);
    H5Sclose(space);
    H5Dclose(dataset);
    return values;
}

static double *read_numbers(struct source *source, const char *path, size_t count)
{
    return read_values(source, path, H5T_NATIVE_DOUBLE, &count);
}

static const char *keep_text(struct source *source, char *text)
{
    const char *copy = fc_arena_printf(source->arena, "%s", text ? text : "");
    H5free_memory(text);
    return copy;
}

static struct fc_label_list read_names(struct source *source, const char *path)
{
    size_t count = 0;
    char **names = read_values(source, path, source->h5.text, &count);
    struct fc_label_list list = {FC_NEW(source->arena, const char *, count + 1), (int)count};
    for (size_t i = 0; i < count; i++)
        list.names[i] = keep_text(source, names[i]);
    return list;
}

static const char *path_of(struct source *source, enum fc_scope scope, const char *name)
{
    return fc_arena_printf(source->arena, "%s/summary/%s", scope == FC_WHOLE ? "" : fc_scopes[scope].group,
                           name);
}

/* Over `count` values, `stride` apart, passing over NaN. */
static void combine(struct fc_combined *combined, int variable, const double *values, int count, int stride)
{
    double sum = 0, highest = NAN, squares = 0;
    int known = 0;
    for (int i = 0; i < count; i++) {
        known += !isnan(values[i * stride]);
        sum += isnan(values[i * stride]) ? 0 : values[i * stride];
        highest = fmax(highest, values[i * stride]);
    }
    double mean = fc_ratio(sum, known);
    combined->exists |= known > 0;
    combined->values[variable] = variable == FC_VAR_KV_USAGE_PEAK ? highest : mean;
    if (variable != FC_VAR_TOTAL_COST)
        return;
    for (int i = 0; i < count; i++)
        squares += pow(values[i * stride] - mean, 2);
    combined->total_cost_error =
        count > 1 ? gsl_cdf_tdist_Pinv(0.975, count - 1) * sqrt(squares / (count - 1) / count) : NAN;
}

static void recompute_ratios(double *values)
{
    values[FC_VAR_ATTAINMENT] =
        fc_ratio(values[FC_VAR_REQUESTS] - values[FC_VAR_BREACHES], values[FC_VAR_REQUESTS]);
    values[FC_VAR_COST_PER_REQUEST] = fc_ratio(values[FC_VAR_COST], values[FC_VAR_COMPLETED]);
    values[FC_VAR_COST_PER_MILLION_TOKENS] =
        fc_ratio(values[FC_VAR_COST], values[FC_VAR_OUTPUT_TOKENS] / 1e6);
}

static bool is_essential(int variable)
{
    return variable == FC_VAR_REQUESTS || variable == FC_VAR_BREACHES || variable == FC_VAR_COST ||
           variable == FC_VAR_TOTAL_COST;
}

static void read_scope(struct source *source, enum fc_scope scope)
{
    struct fc_comparison *comparison = source->comparison;
    comparison->members[scope] = scope == FC_WHOLE
                                     ? (struct fc_label_list){.count = 1}
                                     : read_names(source, path_of(source, scope, fc_scopes[scope].dimension));
    int members = comparison->members[scope].count, replications = comparison->replications;
    size_t cells = (size_t)comparison->strategies.count * (size_t)members;
    struct fc_combined *combined = comparison->combined[scope] =
        FC_NEW(source->arena, struct fc_combined, cells);
    for (int variable = 0; variable < FC_VARIABLES && !source->h5.failure; variable++) {
        /* A file from an earlier release lacks the variables added since. */
        const char *path = path_of(source, scope, fc_variables[variable].name);
        bool stored = fc_scope_has(scope, variable) &&
                      (is_essential(variable) || H5Lexists(source->h5.file, path, H5P_DEFAULT) > 0);
        const double *values = stored ? read_numbers(source, path, cells * (size_t)replications) : NULL;
        for (size_t cell = 0; cell < cells; cell++) {
            size_t strategy = cell / (size_t)members, member = cell % (size_t)members;
            combined[cell].values[variable] = NAN;
            if (values)
                combine(&combined[cell], variable,
                        values + strategy * (size_t)replications * (size_t)members + member, replications,
                        members);
        }
    }
    for (size_t cell = 0; cell < cells; cell++)
        recompute_ratios(combined[cell].values);
}

/* `attainments` are the strategy's own, by replication and then workload. */
static void judge(const struct fc_comparison *comparison, int strategy, const double *attainments,
                  struct fc_verdict *verdict)
{
    int workloads = comparison->members[FC_BY_WORKLOAD].count;
    double least_spare = INFINITY;
    verdict->meets_sla = true;
    for (int i = 0; i < workloads; i++) {
        double attainment =
            fc_combined_of(comparison, FC_BY_WORKLOAD, strategy, i)->values[FC_VAR_ATTAINMENT];
        verdict->meets_sla &= fc_reaches_target(attainment, comparison->targets[i]);
        if (attainment - comparison->targets[i] < least_spare) {
            least_spare = attainment - comparison->targets[i];
            verdict->weakest_workload = i;
        }
    }
    for (int replication = 0; replication < comparison->replications; replication++) {
        bool meets = true;
        for (int i = 0; i < workloads; i++)
            meets &= fc_reaches_target(*attainments++, comparison->targets[i]);
        verdict->meeting_replications += meets;
    }
}

static void read_verdicts(struct source *source)
{
    struct fc_comparison *comparison = source->comparison;
    size_t strategies = (size_t)comparison->strategies.count,
           workloads = (size_t)comparison->members[FC_BY_WORKLOAD].count;
    size_t per_strategy = workloads * (size_t)comparison->replications;
    const double *bounds = read_numbers(source, "summary/is_bound", strategies);
    const double *bases = read_numbers(source, "summary/performance_basis", strategies);
    const double *attainments =
        read_numbers(source, "workloads/summary/attainment", strategies * per_strategy);
    comparison->targets = read_numbers(source, "workloads/summary/sla_target", workloads);
    comparison->verdicts = FC_NEW(source->arena, struct fc_verdict, strategies);
    for (size_t i = 0; i < strategies && !source->h5.failure; i++) {
        struct fc_verdict *verdict = &comparison->verdicts[i];
        verdict->is_bound = bounds[i] != 0;
        for (int basis = 0; fc_performance_bases[basis] && (!basis || basis <= bases[i]); basis++)
            verdict->basis = fc_performance_bases[basis];
        judge(comparison, (int)i, attainments + i * per_strategy, verdict);
    }
}

static bool read_file(struct source *source, const char *path, struct fc_error *error)
{
    struct fc_comparison *comparison = source->comparison;
    int version = 0;
    if (!fc_h5_open(&source->h5, path))
        return FC_FAIL(error, FC_IN_FILE(path), "cannot read: %s",
                       access(path, R_OK) != 0 ? strerror(errno) : "it is not an HDF5 file, or is damaged");
    read_attribute(source, "format_version", H5T_NATIVE_INT, &version);
    if (version > FC_FORMAT_VERSION)
        return FC_FAIL(error, FC_IN_FILE(path),
                       "its format is version %d, and this release reads up to %d; use a newer "
                       "fleetcast",
                       version, FC_FORMAT_VERSION);

    char *warnings = NULL;
    size_t replications = 0;
    read_attribute(source, "duration_seconds", H5T_NATIVE_DOUBLE, &comparison->duration);
    read_attribute(source, "warnings", source->h5.text, &warnings);
    read_values(source, "summary/replication", H5T_NATIVE_INT64, &replications);
    comparison->warnings = keep_text(source, warnings);
    comparison->replications = (int)replications;
    comparison->strategies = read_names(source, "summary/strategy");
    for (int scope = 0; scope < FC_SCOPES && !source->h5.failure; scope++)
        read_scope(source, scope);
    if (!source->h5.failure)
        read_verdicts(source);
    return (!source->h5.failure && comparison->duration > 0 &&
            comparison->duration <= fc_seconds(FC_LONGEST)) ||
           FC_FAIL(error, FC_IN_FILE(path), "this is not a whole fleetcast results file");
}

struct fc_comparison *fc_comparison_read(const char *path, struct fc_error *error)
{
    struct fc_comparison *comparison = fc_alloc(1, sizeof *comparison);
    struct source source = {.comparison = comparison, .arena = &comparison->arena};
    bool read = read_file(&source, path, error);
    fc_h5_close(&source.h5);
    if (read)
        return comparison;
    fc_comparison_free(comparison);
    return NULL;
}

void fc_comparison_free(struct fc_comparison *comparison)
{
    if (comparison)
        fc_arena_free(&comparison->arena);
    free(comparison);
}

int fc_comparison_strategies(const struct fc_comparison *comparison)
{
    return comparison->strategies.count;
}

const char *fc_comparison_name(const struct fc_comparison *comparison, int strategy)
{
    return comparison->strategies.names[strategy];
}

double fc_comparison_value(const struct fc_comparison *comparison, int strategy, const char *variable)
{
    for (int i = 0; i < FC_VARIABLES; i++)
        if (strcmp(fc_variables[i].name, variable) == 0)
            return fc_combined_of(comparison, FC_WHOLE, strategy, 0)->values[i];
    return NAN;
}

int fc_comparison_cheapest(const struct fc_comparison *comparison)
{
    const struct fc_combined *whole = comparison->combined[FC_WHOLE];
    int best = -1;
    for (int i = 0; i < comparison->strategies.count; i++)
        if (comparison->verdicts[i].meets_sla && !comparison->verdicts[i].is_bound &&
            (best < 0 || whole[i].values[FC_VAR_TOTAL_COST] < whole[best].values[FC_VAR_TOTAL_COST]))
            best = i;
    return best;
}

#include "sim/output/comparison/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/base/c_locale.h"

/* One scope's summary, a variable at a time. Values go by strategy, replication and member. */
struct scope_reader {
    struct fc_results_reader file; /* with an arena for what is needed only meanwhile */
    struct fc_comparison *comparison;
    enum fc_scope scope;
    size_t members, cells;
    struct fc_combined **combined; /* NULL where a strategy lacks the member */
};

static const char *path_of(struct fc_arena *arena, enum fc_scope scope, const char *name)
{
    return fc_arena_printf(arena, "%s/summary/%s", scope == FC_WHOLE ? "" : fc_scopes[scope].group, name);
}

static bool is_essential(int variable)
{
    return variable == FC_VAR_REQUESTS || variable == FC_VAR_BREACHES || variable == FC_VAR_COST ||
           variable == FC_VAR_TOTAL_COST;
}

/* NULL when it is not there: a file from an earlier release lacks the variables added since. */
static double *read_variable(struct scope_reader *in, int variable)
{
    const char *path = path_of(in->file.arena, in->scope, fc_variables[variable].name);
    if (!fc_scope_has(in->scope, variable) || (!is_essential(variable) && !fc_results_has(&in->file, path)))
        return NULL;
    return fc_results_numbers(&in->file, path, &(size_t){in->cells * (size_t)in->comparison->replications});
}

static const double *cell_of(const struct scope_reader *in, const double *values, size_t cell)
{
    return values + cell / in->members * in->members * (size_t)in->comparison->replications +
           cell % in->members;
}

static void clear(struct fc_combined *combined)
{
    for (int i = 0; i < FC_VARIABLES; i++)
        combined->values[i] = NAN;
    combined->total_cost_error = combined->attainment_error = NAN;
}

static void combine(struct scope_reader *in, int variable, const double *values)
{
    struct fc_comparison *comparison = in->comparison;
    for (size_t cell = 0; cell < in->cells; cell++) {
        const double *own = cell_of(in, values, cell);
        struct fc_interval interval = fc_mean_interval(own, comparison->replications, in->members);
        if (!interval.count)
            continue;
        if (!in->combined[cell]) {
            clear(in->combined[cell] = FC_NEW(&comparison->arena, struct fc_combined, 1));
            in->combined[cell]->exists = true;
        }
        for (size_t i = 0; variable == FC_VAR_KV_USAGE_PEAK && i < (size_t)comparison->replications; i++)
            interval = (struct fc_interval){i ? fmax(interval.mean, own[i * in->members]) : own[0], NAN};
        in->combined[cell]->values[variable] = interval.mean;
        if (variable == FC_VAR_TOTAL_COST)
            in->combined[cell]->total_cost_error = interval.error;
        if (in->scope == FC_WHOLE)
            comparison->verdicts[cell].errors[variable] = interval.error;
    }
}

/* A decoder's ratios count what its prefill half spent too, and a strategy's leave out what its jobs did.
 * Only the ratios record that. */
static void restore_spending(struct scope_reader *in, int variable, double *amounts, double *wholes,
                             double scale)
{
    const double *ratios = read_variable(in, variable);
    for (size_t i = 0; ratios && i < in->cells * (size_t)in->comparison->replications; i++) {
        if (!(ratios[i] > 0) || fabs(ratios[i] * wholes[i] / scale - amounts[i]) <= 1e-12 * amounts[i])
            continue;
        if (variable == FC_VAR_REQUESTS_PER_KWH)
            wholes[i] = amounts[i] / ratios[i];
        else
            amounts[i] = ratios[i] * wholes[i] / scale;
    }
}

/* Over all replications together. Attainment is what its ratio leaves of 1. */
static void combine_ratio(struct scope_reader *in, int variable, int amount, int whole, double scale)
{
    double *amounts = fc_scope_has(in->scope, variable) ? read_variable(in, amount) : NULL,
           *wholes = amounts ? read_variable(in, whole) : NULL;
    if (wholes && variable != FC_VAR_ATTAINMENT)
        restore_spending(in, variable, amounts, wholes, scale);
    for (size_t cell = 0; wholes && cell < in->cells; cell++) {
        struct fc_combined *combined = in->combined[cell];
        if (!combined)
            continue;
        const double *values = combined->values;
        struct fc_interval ratio = fc_ratio_interval(cell_of(in, amounts, cell), cell_of(in, wholes, cell),
                                                     in->comparison->replications, in->members);
        double error = scale * ratio.error;
        combined->values[variable] = variable == FC_VAR_ATTAINMENT
                                         ? fc_ratio(values[whole] - values[amount], values[whole])
                                         : scale * ratio.mean;
        if (variable == FC_VAR_ATTAINMENT)
            combined->attainment_error = error;
        if (in->scope == FC_WHOLE)
            in->comparison->verdicts[cell].errors[variable] = error;
    }
    fc_arena_free(in->file.arena);
}

static void read_scope(struct fc_results_reader *file, struct fc_comparison *comparison, enum fc_scope scope)
{
    comparison->members[scope] =
        scope == FC_WHOLE ? (struct fc_label_list){.count = 1}
                          : fc_results_names(file, path_of(file->arena, scope, fc_scopes[scope].dimension));
    size_t members = (size_t)comparison->members[scope].count,
           cells = (size_t)comparison->strategies.count * members;
    struct fc_arena scratch = {0};
    struct scope_reader in = {{file->h5, &scratch},
                              comparison,
                              scope,
                              members,
                              cells,
                              FC_NEW(file->arena, struct fc_combined *, cells)};
    fc_h5_check(&in.file.h5, cells ? 0 : -1);
    for (int variable = 0; variable < FC_VARIABLES && !in.file.h5.failure; variable++) {
        const double *values = read_variable(&in, variable);
        if (values)
            combine(&in, variable, values);
        fc_arena_free(&scratch);
    }
    if (!in.file.h5.failure) {
        combine_ratio(&in, FC_VAR_ATTAINMENT, FC_VAR_BREACHES, FC_VAR_REQUESTS, 1);
        combine_ratio(&in, FC_VAR_COST_PER_REQUEST, FC_VAR_COST, FC_VAR_COMPLETED, 1);
        combine_ratio(&in, FC_VAR_COST_PER_MILLION_TOKENS, FC_VAR_COST, FC_VAR_OUTPUT_TOKENS, 1e6);
        combine_ratio(&in, FC_VAR_REQUESTS_PER_KWH, FC_VAR_COMPLETED, FC_VAR_ENERGY_KWH, 1);
    }
    struct fc_combined *absent = FC_NEW(file->arena, struct fc_combined, 1);
    clear(absent);
    for (size_t cell = 0; cell < cells; cell++)
        in.combined[cell] = in.combined[cell] ? in.combined[cell] : absent;
    comparison->combined[scope] = (const struct fc_combined **)in.combined;
    file->h5 = in.file.h5;
}

/* As a plan judges. A plan's own file has only a few of the futures that confirmed it, so those must refute
 * it. */
static void judge_by_futures(const struct fc_comparison *comparison, struct fc_verdict *verdict)
{
    int met = verdict->meeting_replications, all = verdict->replications;
    double share = fmin(fmax(comparison->holds_in, 0), 1);
    bool may_hold = fc_share_may_reach(met, all, share),
         may_miss = met < all && fc_share_may_fall_short(met, all, share);
    verdict->meets_sla = comparison->is_plan ? may_hold : met >= share * all - 1e-9;
    verdict->sla_in_doubt = may_hold && may_miss;
}

/* `attainments` are the strategy's own, by replication and then workload. */
static void judge(const struct fc_comparison *comparison, int strategy, const double *attainments,
                  struct fc_verdict *verdict)
{
    int workloads = comparison->members[FC_BY_WORKLOAD].count;
    verdict->has_sla = verdict->workloads_without_sla < workloads;
    bool surely = true, possibly = verdict->has_sla;
    verdict->meets_sla = verdict->has_sla;
    verdict->strain = -1;
    for (int i = 0; i < workloads; i++) {
        const struct fc_combined *workload = fc_combined_of(comparison, FC_BY_WORKLOAD, strategy, i);
        double attainment = workload->values[FC_VAR_ATTAINMENT],
               target = fc_target_of(comparison, strategy, i), error = fmax(workload->attainment_error, 0);
        verdict->meets_sla &= fc_reaches_target(attainment, target);
        surely &= fc_reaches_target(attainment - error, target);
        possibly &= fc_reaches_target(attainment + error, target);
        double strain = fc_strain_of(1 - attainment, target);
        if (strain > verdict->strain) {
            verdict->strain = strain;
            verdict->weakest_workload = i;
        }
    }
    verdict->strain = fmax(verdict->strain, 0);
    verdict->sla_in_doubt = possibly && !surely;
    for (int replication = 0; replication < comparison->replications; replication++) {
        bool done = !isnan(comparison->total_costs[(size_t)strategy * (size_t)comparison->replications +
                                                   (size_t)replication]),
             meets = done && verdict->has_sla;
        for (int i = 0; i < workloads; i++)
            meets &= fc_reaches_target(*attainments++, fc_target_of(comparison, strategy, i));
        verdict->replications += done;
        verdict->meeting_replications += meets;
    }
    if (comparison->has_futures && verdict->has_sla && verdict->replications)
        judge_by_futures(comparison, verdict);
}

static double *read_targets(struct fc_results_reader *file, size_t strategies, size_t workloads)
{
    const char *swept = "workloads/summary/strategy_sla_target";
    if (fc_results_has(file, swept))
        return fc_results_numbers(file, swept, &(size_t){strategies * workloads});
    const double *shared = fc_results_numbers(file, "workloads/summary/sla_target", &workloads);
    double *targets = FC_NEW(file->arena, double, strategies *workloads);
    for (size_t i = 0; i < strategies * workloads; i++)
        targets[i] = shared[i % workloads];
    return targets;
}

static void fill_unstated_targets(struct fc_comparison *comparison, size_t strategies, size_t workloads)
{
    for (size_t i = 0; i < strategies * workloads; i++) {
        if (!isnan(comparison->targets[i]))
            continue;
        comparison->targets[i] = FC_USUAL_TARGET;
        comparison->verdicts[i / workloads].workloads_without_sla++;
    }
}

static void read_verdicts(struct fc_results_reader *file, struct fc_comparison *comparison)
{
    size_t strategies = (size_t)comparison->strategies.count,
           workloads = (size_t)comparison->members[FC_BY_WORKLOAD].count;
    size_t per_strategy = workloads * (size_t)comparison->replications;
    const double *bounds = fc_results_numbers(file, "summary/is_bound", &strategies);
    const double *bases = fc_results_numbers(file, "summary/performance_basis", &strategies);
    const char *errors_path = "summary/step_time_error";
    const double *errors =
        fc_results_has(file, errors_path) ? fc_results_numbers(file, errors_path, &strategies) : NULL;
    const char *spot_path = "summary/can_be_reclaimed";
    const double *on_spot =
        fc_results_has(file, spot_path) ? fc_results_numbers(file, spot_path, &strategies) : NULL;
    const double *attainments =
        fc_results_numbers(file, "workloads/summary/attainment", &(size_t){strategies * per_strategy});
    comparison->total_costs = fc_results_numbers(file, "summary/total_cost",
                                                 &(size_t){strategies * (size_t)comparison->replications});
    comparison->targets = read_targets(file, strategies, workloads);
    if (!file->h5.failure)
        fill_unstated_targets(comparison, strategies, workloads);
    for (size_t i = 0; i < strategies && !file->h5.failure; i++) {
        struct fc_verdict *verdict = &comparison->verdicts[i];
        verdict->is_bound = bounds[i] != 0;
        verdict->step_time_error = errors ? errors[i] : NAN;
        for (int basis = 0; fc_performance_bases[basis] && (!basis || basis <= bases[i]); basis++)
            verdict->basis = fc_performance_bases[basis];
        judge(comparison, (int)i, attainments + i * per_strategy, verdict);
        verdict->is_unproven = verdict->meets_sla && on_spot && on_spot[i] != 0 &&
                               round(fc_whole_of(comparison, (int)i)[FC_VAR_INTERRUPTIONS] *
                                     verdict->replications) < FC_FEW_INTERRUPTIONS;
        const double *whole = fc_whole_of(comparison, (int)i);
        verdict->falls_behind =
            verdict->meets_sla && whole[FC_VAR_LATE_TURNS] > FC_MOST_LATE_SHARE * whole[FC_VAR_REQUESTS];
        verdict->is_unproven |= verdict->falls_behind;
        verdict->sla_in_doubt |= verdict->is_unproven;
        fc_h5_check(&file->h5, verdict->replications ? 0 : -1);
    }
}

static int64_t read_count(struct fc_results_reader *file, const char *name, int64_t absent)
{
    return (int64_t)fmin(fmax(fc_results_number(file, "/", name, (double)absent), 0), 1e15);
}

static void read_file(struct fc_results_reader *file, struct fc_comparison *comparison)
{
    size_t replications = 0;
    fc_results_numbers(file, "summary/replication", &replications);
    comparison->replications = (int)replications;
    comparison->strategies = fc_results_names(file, "summary/strategy");
    comparison->duration = fc_results_number(file, "/", "duration_seconds", 0);
    comparison->burn_in = fc_results_number(file, "/", "burn_in_seconds", 0);
    comparison->warnings = fc_results_text(file, "/", "warnings");
    comparison->is_plan = fc_results_text(file, "/", "plan")[0];
    comparison->is_partial = read_count(file, "is_partial", 0);
    comparison->has_futures = read_count(file, "futures", 0);
    comparison->holds_in = fc_results_number(file, "/", "holds_in", 1);
    comparison->runs_finished =
        read_count(file, "runs_finished", (int64_t)replications * comparison->strategies.count);
    comparison->runs_planned = read_count(file, "runs_planned", comparison->runs_finished);
    bool plausible = replications && comparison->burn_in >= 0 && comparison->duration > comparison->burn_in &&
                     comparison->duration <= fc_seconds(FC_LONGEST);
    fc_h5_check(&file->h5, plausible ? 0 : -1);

    comparison->verdicts = FC_NEW(file->arena, struct fc_verdict, (size_t)comparison->strategies.count);
    for (int i = 0; i < comparison->strategies.count; i++)
        for (int variable = 0; variable < FC_VARIABLES; variable++)
            comparison->verdicts[i].errors[variable] = NAN;
    for (int scope = 0; scope < FC_SCOPES && !file->h5.failure; scope++)
        read_scope(file, comparison, scope);
    if (!file->h5.failure)
        read_verdicts(file, comparison);
    if (!file->h5.failure)
        fc_read_sweep_results(file, comparison);
    if (!file->h5.failure)
        fc_read_bills(file, comparison);
    if (!file->h5.failure)
        fc_rank_strategies(comparison, NULL);
}

struct fc_comparison *fc_comparison_from(struct fc_results_reader *reader, const char *path,
                                         struct fc_error *error)
{
    struct fc_comparison *comparison = fc_alloc(1, sizeof *comparison);
    struct fc_results_reader file = {reader->h5, &comparison->arena};
    read_file(&file, comparison);
    if (fc_results_check(&file, path, error))
        return comparison;
    fc_comparison_free(comparison);
    return NULL;
}

struct fc_comparison *fc_comparison_read(const char *path, struct fc_error *error)
{
    struct fc_arena arena = {0};
    struct fc_results_reader reader;
    locale_t earlier = fc_enter_c_locale();
    struct fc_comparison *comparison = fc_results_open(&reader, path, false, &arena, error)
                                           ? fc_comparison_from(&reader, path, error)
                                           : NULL;
    fc_h5_close(&reader.h5);
    fc_leave_c_locale(earlier);
    fc_arena_free(&arena);
    return comparison;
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
            return fc_whole_of(comparison, strategy)[i];
    return NAN;
}

int fc_comparison_cheapest(const struct fc_comparison *comparison)
{
    return comparison->demands.count == 1 ? comparison->cheapest[0] : -1;
}

#include "sim/plan/answer/compile.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/text/yaml.h"
#include "sim/output/results/h5.h"
#include "sim/output/store/journal.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/search/driver.h"
#include "sim/study/survey.h"

/* One block of drawn futures, which is spread evenly over each of the main draws. */
enum { FUTURES_KEPT = 20, FEWEST_KEPT = 3 };

#define MOST_EXACT_REQUESTS 1e7 /* in the runs that are kept of one finalist */

struct recording {
    struct fc_plan *plan;
    const struct fc_scenario *scenario;
    struct fc_journal *journal;
    struct saved_run {
        const struct fc_finalist *finalist;
        struct fc_run_output output;
    } * runs;
};

static int runs_kept(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    double affordable = finalist->fidelity == FC_EXACT
                            ? fmax(MOST_EXACT_REQUESTS / plan->planner.whole.load.requests, FEWEST_KEPT)
                            : INFINITY;
    return (int)fmin(finalist->fresh.runs.count,
                     plan->answer->is_sampled ? fmin(affordable, FUTURES_KEPT) : INFINITY);
}

/* Every strategy in a results file has a run, so a finalist with none is left out. */
struct fc_node *fc_finalists_tree(const struct fc_plan *plan, int count)
{
    struct fc_arena *arena = plan->planner.arena;
    const struct fc_scenario **scenarios = FC_NEW(arena, const struct fc_scenario *, (size_t)count);
    const char **names = FC_NEW(arena, const char *, (size_t)count);
    int kept = 0, runs = 1;
    for (int i = 0; i < count; i++) {
        const struct fc_finalist *finalist = plan->finalists.items[i];
        scenarios[kept] = finalist->candidate->scenario;
        names[kept] = finalist->name;
        kept += !i || runs_kept(plan, finalist);
        runs = FC_MAX(runs, runs_kept(plan, finalist));
    }
    return fc_gather_strategies(arena, scenarios, names, kept, runs);
}

static void log_lease(void *context, const struct fc_lease_record *record)
{
    fc_spool_add(context, record);
}

/* It ran before, so it runs now; and finishing the journal reports a write that failed. */
static void save_run(void *context, size_t index)
{
    struct recording *recording = context;
    const struct fc_finalist *finalist = recording->runs[index].finalist;
    struct fc_run_output *output = &recording->runs[index].output;
    struct fc_error error;
    struct fc_task task =
        fc_task_for(finalist->candidate, fc_fresh_future(finalist->candidate->service, output->replication),
                    finalist->fidelity);
    output->result =
        fc_play_task(recording->plan->planner.evaluator->library, &task,
                     &(struct fc_run_options){.on_lease = log_lease, .context = &output->leases}, &error);
    if (output->result)
        fc_journal_add(recording->journal, output);
    fc_run_result_free(output->result);
    fc_spool_free(&output->leases);
}

static bool save_runs(struct recording *recording, const char *path)
{
    struct fc_plan *plan = recording->plan;
    size_t count = 0;
    recording->runs = FC_NEW(plan->planner.arena, struct saved_run,
                             (size_t)plan->finalists.count * (size_t)recording->scenario->replications);
    for (int i = 0, strategy = 0; i < plan->finalists.count; i++) {
        const struct fc_finalist *finalist = plan->finalists.items[i];
        for (int replication = 0; replication < runs_kept(plan, finalist); replication++)
            if (!fc_saved_find(fc_journal_saved(recording->journal), strategy, replication))
                recording->runs[count++] =
                    (struct saved_run){finalist,
                                       {.scenario = recording->scenario,
                                        .strategy = &recording->scenario->strategies[strategy],
                                        .strategy_index = strategy,
                                        .replication = replication,
                                        .leases = {sizeof(struct fc_lease_record), path}}};
        strategy += runs_kept(plan, finalist) > 0;
    }
    return fc_share_out(plan->planner.evaluator, count, save_run, recording);
}

enum fate { CONFIRMED, NOT_CONFIRMED, PASSED, MISSED, GIVEN_UP, CANNOT_RUN };

struct table {
    struct entry {
        struct fc_strategy_row row;
        enum fate fate;
    } * entries;
    size_t count, capacity;
};

static void add_entry(struct table *table, struct fc_strategy_row row, enum fate fate)
{
    for (size_t i = 0; row.name && i < table->count; i++)
        row.name = strcmp(table->entries[i].row.name, row.name) == 0 ? NULL : row.name;
    table->entries = fc_reserve(table->entries, &table->capacity, table->count + 1, sizeof *table->entries);
    table->entries[table->count] = (struct entry){row, fate};
    table->count += row.name != NULL;
}

static void add_rung(const struct fc_plan *plan, struct table *table, struct fc_ladder *ladder, int rung)
{
    struct fc_estimate estimate;
    struct fc_strategy_row row = fc_losing_rung_row(plan, (struct fc_pick){ladder, rung}, &estimate);
    double holds_in = ladder->service->holds_in;
    /* One that was played only in its hardest futures would seem to hold far less often than it does. */
    struct fc_objective objective = fc_objective_of(ladder->service, FC_FEWEST_COST_FUTURES);
    bool is_given_up = isnan(fc_rung_cost(&ladder->plain.results, rung, &objective));
    row.holds = is_given_up ? NAN : row.holds;
    if (ladder->rungs[rung]->problem)
        add_entry(
            table,
            (struct fc_strategy_row){ladder->rungs[rung]->choice.name, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
            CANNOT_RUN);
    else if (row.name)
        add_entry(table, row,
                  is_given_up                                                         ? GIVEN_UP
                  : (holds_in > 0 ? estimate.holds >= holds_in : estimate.ratio <= 1) ? PASSED
                                                                                      : MISSED);
}

static struct table list_candidates(const struct fc_plan *plan)
{
    struct table table = {0};
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next)
        if (each->judgement && each->candidate->scenario && each->candidate->choice.kind != FC_BASELINE)
            add_entry(&table, fc_losing_row(plan, each),
                      each->judgement == FC_CONFIRMED ? CONFIRMED
                      : each->judgement == FC_MISSED  ? MISSED
                                                      : NOT_CONFIRMED);
    for (const struct fc_service *part = plan->planner.parts;
         part < plan->planner.parts + plan->planner.part_count; part++)
        for (size_t i = 0; i < part->ladder_count; i++)
            for (int rung = 0; rung < part->ladders[i]->count; rung++)
                if (part->ladders[i]->rungs[rung])
                    add_rung(plan, &table, part->ladders[i], rung);
    return table;
}

static hid_t add_column(struct fc_h5 *h5, hid_t group, struct fc_h5_variable variable, hid_t scale,
                        size_t count, const void *values)
{
    variable.rank = 1;
    variable.shape[0] = count;
    variable.scales[0] = scale;
    hid_t dataset = fc_h5_define(h5, group, &variable);
    fc_h5_write(h5, dataset, variable.type, &(hsize_t){0}, count, values);
    return dataset;
}

static void annotate(struct fc_h5 *h5, void *context)
{
    static const char *const fates[] = {"confirmed", "not_confirmed", "passed", "missed",
                                        "given_up",  "cannot_run",    NULL};
    static const struct fc_h5_variable figures[] = {
        {"monthly_cost", "1", "Total cost per 730 hours, with what it would itself sign for"},
        {"holds", "1", "Share of its runs in which every workload met its SLA"},
        {"attainment", "1", "Of the workload that used most of its allowed breaches"},
        {"ttft_p99", "s", "Time to first token, 99th percentile"},
        {"tpot_p99", "s", "Time per output token, 99th percentile"},
        {"runs", "1",
         "Runs behind these figures: fresh ones if it has any, else the search's; only the hardest if it was "
         "given up"}};
    const struct fc_plan *plan = ((const struct recording *)context)->plan;
    struct fc_arena *arena = plan->planner.arena;
    struct table table = list_candidates(plan);
    size_t count = table.count;
    const char **names = FC_NEW(arena, const char *, count);
    double *values = FC_NEW(arena, double, FC_COUNT(figures) * count);
    int *fate = FC_NEW(arena, int, count);
    for (size_t i = 0; i < count; i++) {
        const struct fc_strategy_row *row = &table.entries[i].row;
        const double own[] = {row->monthly_cost, row->holds,    row->attainment,
                              row->ttft_p99,     row->tpot_p99, row->runs};
        for (size_t figure = 0; figure < FC_COUNT(figures); figure++)
            values[figure * count + i] = own[figure];
        names[i] = row->name;
        fate[i] = (int)table.entries[i].fate;
    }
    free(table.entries);
    fc_h5_text(h5, h5->file, "plan", plan->answer->json);
    const struct fc_node *limits = fc_node_get(plan->planner.whole.input.scenario->resolved, "plan");
    fc_h5_text(h5, h5->file, "plan_settings",
               limits && limits->first ? fc_yaml_format(arena, limits) : "{}\n");
    hid_t group = fc_h5_group(h5, h5->file, "plan");
    hid_t scale = add_column(
        h5, group, (struct fc_h5_variable){"candidate", "1", "Every strategy that the plan tried", h5->text},
        0, count, names);
    for (size_t i = 0; i < FC_COUNT(figures); i++) {
        struct fc_h5_variable variable = figures[i];
        variable.type = H5T_NATIVE_DOUBLE;
        add_column(h5, group, variable, scale, count, values + i * count);
    }
    fc_h5_flags(h5,
                add_column(h5, group,
                           (struct fc_h5_variable){"fate", "1", "What became of it", H5T_NATIVE_INT}, scale,
                           count, fate),
                fates, arena);
    fc_record_purchases(h5, plan->answer->horizon, arena);
}

enum fc_status fc_record_plan(struct fc_plan *plan, const char *path)
{
    struct fc_evaluator *evaluator = plan->planner.evaluator;
    struct fc_arena *arena = plan->planner.arena;
    struct fc_draft draft;
    struct fc_study_info info;
    struct fc_notes notes = {0};
    fc_draft_open(&draft, &plan->planner.whole.input.source, evaluator->error);
    draft.root = fc_finalists_tree(plan, plan->finalists.count);
    struct fc_scenario *scenario = fc_draft_finish(&draft, true);
    struct recording recording = {plan, scenario};
    for (int i = 0; scenario && i < plan->finalists.count; i++)
        if (plan->finalists.items[i]->month_in_force)
            fc_notes_add(&scenario->warnings, arena,
                         "'%s' is run as in month %d, when all that it signs has arrived. Its terms count "
                         "here in full, with no ramp",
                         plan->finalists.items[i]->name, plan->finalists.items[i]->month_in_force);
    evaluator->stage = "7/7 writing the results";
    evaluator->most_seconds = INFINITY;
    bool written =
        scenario &&
        fc_survey(scenario, &(struct fc_study_options){0}, &info, arena, evaluator->error) == FC_DONE &&
        (recording.journal = fc_journal_open(path, &info, &notes, arena, evaluator->error)) &&
        save_runs(&recording, path) &&
        fc_journal_finish(
            recording.journal,
            &(struct fc_assembly){.has_flow_runs = true, .annotate = annotate, .context = &recording},
            evaluator->error);
    if (recording.journal)
        fc_journal_close(recording.journal);
    fc_scenario_free(scenario);
    return written ? FC_DONE : evaluator->status == FC_DONE ? FC_FAILED : evaluator->status;
}

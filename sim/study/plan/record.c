/* A plan's results file: the finalists' fresh runs as any run would write them, and every candidate tried. */
#include <stdlib.h>

#include "sim/output/results/h5.h"
#include "sim/output/store/journal.h"
#include "sim/study/plan/plan.h"
#include "sim/study/survey.h"

struct recording {
    struct fc_plan *plan;
    const char *answer;
    const struct fc_scenario *scenario;
    struct fc_journal *journal;
    struct fc_run_output *runs;
};

/* Every strategy in a results file has a run, so a finalist with none is left out. */
static int fresh_runs(const struct fc_plan *plan, int finalist)
{
    return fc_standing_of(plan->finalists[finalist].candidate, &plan->fresh)->runs;
}

struct fc_node *fc_finalists_tree(const struct fc_plan *plan, int count)
{
    struct fc_arena *arena = plan->planner.arena;
    struct fc_node *root = fc_node_copy(arena, plan->finalists->scenario->resolved);
    struct fc_node *strategies = fc_node_put(root, "strategies", fc_node_new(arena, FC_MAP, root->at));
    int runs = 1;
    for (int i = 0; i < count; i++) {
        const struct fc_finalist *finalist = &plan->finalists[i];

        if (!i || fresh_runs(plan, i))
            fc_node_put(strategies, finalist->candidate->name,
                        fc_node_copy(arena, fc_only_strategy(finalist->scenario->resolved)));
        runs = FC_MAX(runs, fresh_runs(plan, i));
    }
    fc_state(arena, root, "replications", "%d", runs);
    fc_node_take(root, "plan");
    return root;
}

static void log_lease(void *context, const struct fc_lease_record *record)
{
    fc_spool_add(context, record);
}

/* A run that was not kept, or was made before an interruption, is played again. */
static void save_run(void *context, int64_t index)
{
    struct recording *recording = context;
    struct fc_run_output *run = &recording->runs[index];
    struct fc_error error;
    if (!run->result)
        run->result =
            fc_simulate(run->scenario, run->strategy, run->replication,
                        &(struct fc_run_options){.on_lease = log_lease, .context = &run->leases}, &error);
    /* It ran before, so it runs now; and finishing the journal reports a write that failed. */
    if (run->result)
        fc_journal_add(recording->journal, run);
    fc_run_result_free(run->result);
    fc_spool_free(&run->leases);
    run->result = NULL;
    run->leases = (struct fc_spool){0};
}

static struct fc_run_output take_kept(struct fc_lab *lab, const struct fc_candidate *candidate,
                                      int replication)
{
    struct fc_run_output output = {.replication = replication,
                                   .leases = {sizeof(struct fc_lease_record), lab->options->results}};
    for (struct fc_kept_run *kept = lab->kept; kept && !output.result; kept = kept->next) {
        if (kept->candidate == candidate && kept->output.replication == replication && kept->output.result) {
            output = kept->output;
            kept->output = (struct fc_run_output){0};
        }
    }
    return output;
}

static bool save_runs(struct recording *recording)
{
    struct fc_plan *plan = recording->plan;
    size_t count = 0;
    recording->runs = FC_NEW(plan->planner.arena, struct fc_run_output,
                             (size_t)plan->finalist_count * (size_t)recording->scenario->replications);
    for (int i = 0, strategy = 0; i<plan->finalist_count; strategy += fresh_runs(plan, i++)> 0) {
        for (int replication = 0; replication < fresh_runs(plan, i); replication++) {
            if (fc_saved_find(fc_journal_saved(recording->journal), strategy, replication))
                continue;
            struct fc_run_output *run = &recording->runs[count++];
            *run = take_kept(&plan->lab, plan->finalists[i].candidate, replication);
            run->strategy_index = strategy;
            run->scenario = recording->scenario;
            run->strategy = &recording->scenario->strategies[strategy];
        }
    }
    bool done = fc_lab_share_out(&plan->lab, count, save_run, recording);
    for (size_t i = 0; i < count; i++) {
        fc_run_result_free(recording->runs[i].result);
        fc_spool_free(&recording->runs[i].leases);
    }
    return done;
}

enum fate { CONFIRMED, NOT_CONFIRMED, PASSED, MISSED, GIVEN_UP, CANNOT_RUN };

static enum fate fate_of(const struct fc_candidate *candidate, const struct fc_standing *standing)
{
    if (candidate->judgement && candidate->judgement != FC_MISSED)
        return candidate->judgement == FC_CONFIRMED ? CONFIRMED : NOT_CONFIRMED;
    return standing->problem      ? CANNOT_RUN
           : !standing->runs      ? GIVEN_UP
           : standing->strain > 1 ? MISSED
                                  : PASSED;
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
        {"monthly_cost", "1", "Total cost per 730 hours"},
        {"attainment", "1", "Of the workload that used most of its allowed breaches"},
        {"ttft_p99", "s", "Time to first token, 99th percentile"},
        {"tpot_p99", "s", "Time per output token, 99th percentile"},
        {"runs", "1", "Whole runs behind these figures: fresh ones if it has any, else the search's"}};
    const struct recording *recording = context;
    const struct fc_plan *plan = recording->plan;
    struct fc_arena *arena = plan->planner.arena;
    size_t most = 0, count = 0;
    FC_EACH_LADDER (ladder, &plan->planner)
        most += (size_t)ladder->count;
    const char **names = FC_NEW(arena, const char *, most);
    double *values = FC_NEW(arena, double, FC_COUNT(figures) * most);
    int *fate = FC_NEW(arena, int, most);
    FC_EACH_LADDER (ladder, &plan->planner) {
        FC_EACH_RUNG (rung, ladder) {
            const struct fc_standing *standing = fc_best_known(plan, rung);
            if (!standing->runs && !standing->problem && standing->stopped_above == 0)
                continue;
            const double row[] = {standing->cost, standing->attainment,
                                  fc_standing_mean(standing, FC_VAR_TTFT_P99),
                                  fc_standing_mean(standing, FC_VAR_TPOT_P99), standing->runs};
            for (size_t i = 0; i < FC_COUNT(figures); i++)
                values[i * most + count] = row[i];
            names[count] = rung->name;
            fate[count++] = (int)fate_of(rung, standing);
        }
    }
    fc_h5_text(h5, h5->file, "plan", recording->answer);
    hid_t group = fc_h5_group(h5, h5->file, "plan");
    hid_t scale = add_column(
        h5, group, (struct fc_h5_variable){"candidate", "1", "Every strategy that the plan tried", h5->text},
        0, count, names);
    for (size_t i = 0; i < FC_COUNT(figures); i++) {
        struct fc_h5_variable variable = figures[i];
        variable.type = H5T_NATIVE_DOUBLE;
        add_column(h5, group, variable, scale, count, values + i * most);
    }
    fc_h5_flags(h5,
                add_column(h5, group,
                           (struct fc_h5_variable){"fate", "1", "What became of it", H5T_NATIVE_INT}, scale,
                           count, fate),
                fates, arena);
}

enum fc_status fc_record_plan(struct fc_plan *plan, const char *answer)
{
    struct fc_lab *lab = &plan->lab;
    struct fc_draft draft;
    struct fc_study_info info;
    struct fc_notes notes = {0};
    fc_draft_open(&draft, plan->planner.source, lab->error);
    draft.root = fc_finalists_tree(plan, plan->finalist_count);
    struct fc_scenario *scenario = fc_draft_finish(&draft, true);
    struct recording recording = {plan, answer, scenario};
    lab->stage = "writing the results";
    lab->deadline = INFINITY;
    bool written =
        scenario &&
        fc_survey(scenario, &(struct fc_study_options){0}, &info, lab->arena, lab->error) == FC_DONE &&
        (recording.journal = fc_journal_open(lab->options->results, &info, &notes, lab->arena, lab->error)) &&
        save_runs(&recording) &&
        fc_journal_finish(recording.journal,
                          &(struct fc_assembly){.annotate = annotate, .context = &recording}, lab->error);
    if (recording.journal)
        fc_journal_close(recording.journal);
    fc_scenario_free(scenario);
    return written ? FC_DONE : lab->status == FC_DONE ? FC_FAILED : lab->status;
}

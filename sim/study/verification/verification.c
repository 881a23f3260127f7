/* The steps of a verification, in order:
 *   1. Reads what was observed, and keeps the windows that the scenario's run covers.
 *   2. Calibrates the step times on the first part, unless the scenario has its own.
 *   3. Plays the strategy once on the exact engine, with no uncertainty.
 *   4. Scores the second part, splits the gap in the bill, and looks for causes. */
#include <string.h>

#include "sim/input/draft.h"
#include "sim/input/scenario_read.h"
#include "sim/input/text/units.h"
#include "sim/output/results/h5.h"
#include "sim/output/store/journal.h"
#include "sim/study/survey.h"
#include "sim/study/verification/step_time_fit.h"
#include "sim/study/verification/verifier.h"

#define MOST_REQUESTS_FOR_A_PLAN 4e7
#define LEAST_FOR_A_PLAN FC_DAY

const struct fc_node *fc_observed_key(const struct fc_scenario *scenario)
{
    const struct fc_node *node = fc_node_get(scenario->resolved, "observed");
    return node && node->kind == FC_MAP ? node : NULL;
}

static int first_affordable(const struct fc_observed *observed, int first, int end)
{
    const double *requests = observed->fleet[FC_SEEN_REQUESTS];
    while ((end - first) * observed->window > LEAST_FOR_A_PLAN &&
           fc_window_total(requests, (struct fc_window_set){first, end}) > MOST_REQUESTS_FOR_A_PLAN)
        first++;
    return first;
}

static bool choose_windows(struct fc_verifier *verifier, const struct fc_scenario *loaded)
{
    struct fc_verification *verification = verifier->verification;
    struct fc_observed *observed = &verification->observed;
    const struct fc_observed whole = *observed;
    /* A plan's own duration is that of a future, and has nothing to do with the past. */
    bool is_narrowed = !verifier->options->measures_only;
    fc_time from = is_narrowed ? FC_MAX(loaded->start, whole.from) : whole.from,
            to = is_narrowed ? FC_MIN(loaded->start + loaded->duration, fc_observed_end(&whole))
                             : fc_observed_end(&whole);
    if (to - FC_MAX(from, whole.fitted_until) < whole.window)
        return FC_REJECT(
            &verifier->reader, fc_observed_key(loaded),
            "the run goes from %s to %s, and what can be scored from %s to %s; they must meet",
            fc_format_date(loaded->start).text, fc_format_date(loaded->start + loaded->duration).text,
            fc_format_date(whole.fitted_until).text, fc_format_date(fc_observed_end(&whole)).text);
    int first = (int)fc_ceil_div(from - whole.from, whole.window),
        end = (int)((to - whole.from) / whole.window);
    first = is_narrowed ? first : first_affordable(observed, first, end);
    fc_trim_observed(observed, first, end - first);

    bool *kept = FC_NEW(verifier->reader.arena, bool, (size_t)observed->windows);
    int scored = 0, gaps = 0;
    for (int i = 0; i < observed->windows; i++) {
        kept[i] = true;
        for (int column = 0; column < FC_FLEET_COLUMNS; column++)
            kept[i] &= !observed->fleet[column] || !isnan(observed->fleet[column][i]);
        *(kept[i] ? &scored : &gaps) += i >= fc_fitted_windows(observed);
    }
    verification->scored = (struct fc_window_set){fc_fitted_windows(observed), observed->windows, kept};
    if (gaps)
        FC_WARN(&verifier->reader,
                "%s of the scored part has gaps in the metrics, and is left out on both sides",
                fc_format_duration(gaps * observed->window).text);
    return scored ||
           FC_REJECT(&verifier->reader, fc_observed_key(loaded), "the part to be scored is all gaps");
}

/* A plan may be for more traffic than was recorded, which must not count as the simulation's error. */
static void keep_to_recordings(const struct fc_node *workloads)
{
    FC_EACH_CHILD (workload, workloads) {
        fc_node_take(workload, "scale");
        fc_node_take(fc_node_get(workload, "arrivals"), "growth");
    }
}

static void warn_of_scale(struct fc_verifier *verifier, const struct fc_node *workloads)
{
    FC_EACH_CHILD (workload, workloads)
        if (fc_node_text(workload, "scale") && strcmp(fc_node_text(workload, "scale"), "1") != 0)
            FC_WARN(&verifier->reader,
                    "'%s' is replayed with its scale of %s; leave that out to compare like with like",
                    workload->key, fc_node_text(workload, "scale"));
}

static bool read_strategy(struct fc_verifier *verifier, const struct fc_scenario *loaded)
{
    const struct fc_observed *observed = &verifier->verification->observed;
    const struct fc_node *name = fc_node_get(fc_observed_key(loaded), "strategy");
    struct fc_draft draft;
    fc_draft_open(&draft, loaded->source, verifier->reader.error);
    draft.is_observed = true;
    struct fc_arena *arena = draft.reader.arena;
    struct fc_node *root = draft.root, *strategy = fc_node_take(fc_node_take(root, "strategies"), name->text);
    if (strategy)
        fc_node_append(fc_node_section(arena, root, "strategies"), strategy);
    if (verifier->options->measures_only)
        keep_to_recordings(fc_node_get(root, "workloads"));
    else
        warn_of_scale(verifier, fc_node_get(root, "workloads"));
    fc_node_take(root, "burn_in");
    fc_node_take(root, "replicate_until");
    fc_node_take(root, "plan");
    fc_node_printf(arena, root, "replications", "1");
    fc_node_printf(arena, root, "uncertainty", "none");
    fc_node_printf(arena, root, "start", "%s", fc_format_date(observed->from).text);
    fc_node_printf(arena, root, "duration", "%s",
                   fc_format_duration(observed->windows * observed->window).text);
    fc_node_printf(arena, root, "interval", "%s", fc_format_duration(observed->window).text);
    verifier->verification->strategy = fc_arena_printf(verifier->reader.arena, "%s", name->text);
    verifier->scenario = fc_draft_finish(
        &draft,
        strategy || FC_REJECT(&draft.reader, name,
                              "no strategy is named '%.80s'; state the one that ran as observed.strategy",
                              name->text));
    return verifier->scenario != NULL;
}

static bool calibrate(struct fc_verifier *verifier, const struct fc_scenario *loaded,
                      const struct fc_observed *whole)
{
    struct fc_scenario *stated = verifier->scenario;
    const struct fc_hardware *hardware = &stated->strategies->deployments->pools->hardware;
    if (verifier->options->measures_only || hardware->profile || hardware->engine.basis == FC_STATED)
        return true;
    struct fc_step_time_fit fit =
        fc_fit_step_times(verifier->reader.arena, stated, loaded->source->catalog, whole);
    if (!fit.profile) {
        FC_WARN(&verifier->reader, "step times are the catalog's, since %s", fit.remark);
        return true;
    }
    FC_WARN(
        &verifier->reader,
        "the strategy has no profile, so its step times were %s. `run` and `plan` still use the catalog's; "
        "`import` writes a profile",
        fit.remark);
    struct fc_draft draft;
    fc_draft_open(&draft, loaded->source, verifier->reader.error);
    draft.is_observed = true;
    draft.root = fc_node_copy(draft.reader.arena, stated->resolved);
    const struct fc_node *deployment =
        fc_node_get(fc_node_get(draft.root, "strategies")->first, "deployments")->first;
    const struct fc_pool *pool = stated->strategies->deployments->pools;
    FC_EACH_CHILD (node, fc_node_get(deployment, "pools"))
        if (strcmp(pool++->hardware.instance.name, hardware->instance.name) == 0)
            fc_node_put(fc_node_get(node, "engine"), "profile",
                        fc_node_copy(draft.reader.arena, fit.profile));
    /* A copy of a tree shares its texts. */
    verifier->uncalibrated = stated;
    return (verifier->scenario = fc_draft_finish(&draft, true));
}

static void annotate(struct fc_h5 *h5, void *json)
{
    fc_h5_text(h5, h5->file, "verify", json);
}

static bool record(struct fc_verifier *verifier)
{
    struct fc_reader *reader = &verifier->reader;
    struct fc_run_output run = {.scenario = verifier->scenario,
                                .strategy = verifier->scenario->strategies,
                                .result = verifier->result,
                                .leases = verifier->leases};
    struct fc_study_info info;
    struct fc_journal *journal = fc_survey(verifier->scenario, &(struct fc_study_options){0}, &info,
                                           reader->arena, reader->error) == FC_DONE
                                     ? fc_journal_open(verifier->options->results, &info,
                                                       &(struct fc_notes){0}, reader->arena, reader->error)
                                     : NULL;
    if (!journal)
        return false;
    /* Finishing reports a write that failed. */
    if (!fc_saved_find(fc_journal_saved(journal), 0, 0))
        fc_journal_add(journal, &run);
    verifier->leases = run.leases;
    struct fc_assembly assembly = {.annotate = annotate, .context = (void *)verifier->verification->json};
    bool written = fc_journal_finish(journal, &assembly, reader->error);
    fc_journal_close(journal);
    return written;
}

static enum fc_status work_out(struct fc_verifier *verifier, const struct fc_scenario *loaded)
{
    const struct fc_verify_options *options = verifier->options;
    struct fc_verification *verification = verifier->verification;
    struct fc_reader *reader = &verifier->reader;
    struct fc_observed observed;
    if (!fc_read_observed(reader, fc_observed_key(loaded), &observed))
        return FC_BAD_INPUT;
    observed = verification->observed = fc_observed_by_window(reader->arena, &observed);
    if (!choose_windows(verifier, loaded) || !read_strategy(verifier, loaded) ||
        (!options->measures_only && !fc_apply_held(verifier, loaded->source)) ||
        (options->bill_count && !fc_read_fleets_bill(verifier)) || !calibrate(verifier, loaded, &observed))
        return FC_BAD_INPUT;
    verifier->result =
        fc_replay_observed(reader, verifier->scenario, &verification->observed,
                           options->results ? &verifier->leases : NULL, &verification->simulated);
    if (!verifier->result)
        return FC_FAILED;
    fc_notes_add_all(&reader->warnings, reader->arena, &verifier->scenario->warnings);
    fc_notes_add_all(&reader->warnings, reader->arena, &verifier->result->notes);
    fc_score(verifier);
    if (verification->bill && !fc_split_bill(verifier))
        return FC_BAD_INPUT;
    if (!options->measures_only && !fc_find_causes(verifier))
        return FC_FAILED;
    fc_give_account(verifier);
    return !options->results || record(verifier) ? FC_DONE : FC_FAILED;
}

enum fc_status fc_verify(const struct fc_scenario *loaded, const struct fc_verify_options *options,
                         struct fc_arena *arena, struct fc_verification *verification, struct fc_error *error)
{
    struct fc_verifier verifier = {
        {arena, error}, options, verification, .leases = {sizeof(struct fc_lease_record), options->results}};
    *verification = (struct fc_verification){0};
    if (!fc_observed_key(loaded)) {
        fc_error_set(
            error, loaded->source->root->at,
            "this scenario has no `observed` to be compared with; `fleetcast import` writes one that has");
        return FC_BAD_INPUT;
    }
    enum fc_status status = work_out(&verifier, loaded);
    fc_spool_free(&verifier.leases);
    fc_run_result_free(verifier.result);
    fc_scenario_free(verifier.scenario);
    fc_scenario_free(verifier.uncalibrated);
    fc_scenario_free(verifier.without_held);
    return status;
}

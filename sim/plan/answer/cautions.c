/* What could make a plan's choice the wrong one. */
#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/input/text/units.h"
#include "sim/output/store/study_info.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"

#define SAY(...) fc_notes_add(notes, plan->arena, __VA_ARGS__)

/* Resizing moves in steps about this large, so a lesser gap says nothing. */
#define MATTERS 1.03
#define WORTH_MEASURING 0.05 /* the chance that a rival is cheaper */

static bool is_in_doubt(const struct fc_plan *plan, int index)
{
    const struct fc_answer *answer = plan->answer;
    bool in_doubt = !index && !answer->stresses.count; /* nothing has shown that the error is harmless */
    for (int i = 1; i < plan->finalists.count; i++)
        in_doubt |= (!index || i == index) &&
                    fc_hardware_doubt(plan, plan->finalists.items[i]).chance >= WORTH_MEASURING;
    for (int i = 0; !index && i < answer->stresses.count; i++)
        in_doubt |=
            answer->stresses.items[i].stress.accelerator && !fc_winner_of(plan)->stresses[i].meets_sla;
    for (int i = 0; !index && i < answer->knowledge.count; i++)
        in_doubt |= strcmp(answer->knowledge.items[i].kind, "calibration") == 0 &&
                    answer->knowledge.items[i].saving > 0;
    return in_doubt;
}

static double to_two_digits(double tokens)
{
    double unit = pow(10, fmax(floor(log10(fmax(tokens, 1))) - 1, 0));
    return fmax(round(tokens / unit) * unit, 1);
}

static struct fc_benchmark_load load_on(const struct fc_finalist *finalist, int deployment)
{
    const struct fc_run_outcome *run = finalist->fresh.runs.items[0];
    const bool *serves =
        fc_entry_of(&finalist->candidate->scenario->strategies->deployments[deployment])->serves;
    double input = 0, output = 0, completed = 0;
    for (int i = 0; i < run->workload_count; i++) {
        input += serves[i] ? run->workloads[i].input / run->draws[FC_DRAW_PROMPTS] : 0;
        output += serves[i] ? run->workloads[i].output / run->draws[FC_DRAW_ANSWERS] : 0;
        completed += serves[i] ? run->workloads[i].completed : 0;
    }
    return (struct fc_benchmark_load){to_two_digits(input / fmax(completed, 1)),
                                      to_two_digits(output / fmax(completed, 1)),
                                      fc_deployment_outcomes(run)[deployment].batch_size};
}

const char *fc_list_benchmarks(const struct fc_plan *plan)
{
    const char *text = "", *covered = " ";
    for (int i = 0; i < plan->finalists.count && plan->answer->finding == FC_FOUND; i++) {
        const struct fc_finalist *finalist = plan->finalists.items[i];
        FC_EACH_POOL (at, finalist->candidate->scenario->strategies) {
            const struct fc_hardware *hardware = &at.pool->hardware;
            if (!fc_is_unmeasured(at.pool) || !is_in_doubt(plan, i) ||
                strstr(covered, FC_TEXT(" %s ", hardware->instance.accelerator->name)))
                continue;
            covered = FC_TEXT("%s%s ", covered, hardware->instance.accelerator->name);
            const struct fc_scenario *scenario = finalist->candidate->scenario;
            text = FC_TEXT("%s%s", text,
                           fc_benchmark_commands(plan->arena, scenario,
                                                 &scenario->strategies->deployments[at.deployment], at.pool,
                                                 load_on(finalist, at.deployment)));
        }
    }
    if (!text[0])
        return NULL;
    return FC_TEXT("%s# then plan again, with %s\n", text,
                   plan->planner.whole.input.lists_strategies ? "each file as its strategy's engine.profile"
                                                              : "the files listed under plan.profiles");
}

/* The constants come from GPUs, and no error has been measured on anything else. NULL when it has no such
 * pool. */
static const char *guessed_accelerator(const struct fc_finalist *finalist)
{
    FC_EACH_POOL (at, finalist->candidate->scenario->strategies) {
        if (fc_step_time_error(at.pool) == 0 || at.pool->hardware.engine.basis != FC_ESTIMATED)
            continue;
        const struct fc_accelerator *accelerator = at.pool->hardware.instance.accelerator;
        if (accelerator->vendor && strcasecmp(accelerator->vendor, "NVIDIA") != 0 &&
            strcasecmp(accelerator->vendor, "AMD") != 0)
            return accelerator->name;
    }
    return NULL;
}

static bool is_on_gpus(const struct fc_finalist *finalist)
{
    return !guessed_accelerator(finalist);
}

static bool needs_no_schedule(const struct fc_finalist *finalist)
{
    return !finalist->candidate->traits.follows_schedule;
}

static const char *name_alternative(const struct fc_plan *plan, bool (*suits)(const struct fc_finalist *),
                                    const char *kind)
{
    for (int i = 1; i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        if (suits(each) && each->judgement == FC_CONFIRMED)
            return FC_TEXT("The cheapest confirmed finalist %s is %s, at %s a month", kind, each->name,
                           fc_show_cost(plan->arena, each->fresh.cost, each->fresh.cost_error));
    }
    return FC_TEXT("No finalist %s was confirmed", kind);
}

const char *fc_tell_rough_guess(const struct fc_plan *plan)
{
    const char *accelerator = guessed_accelerator(fc_winner_of(plan));
    if (!accelerator)
        return NULL;
    return FC_TEXT(
        "Measure before you buy: step times on %s are a rough guess from constants fitted on GPUs, with no "
        "known "
        "error, and its serving software may not take this model, precision or parallelism. %s; plan.vendors "
        "narrows the search.",
        accelerator, name_alternative(plan, is_on_gpus, "on GPUs"));
}

const char *fc_tell_extrapolation(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    struct fc_notes notes = {0};
    FC_EACH_POOL (at, winner->candidate->scenario->strategies) {
        struct fc_benchmark_load load = load_on(winner, at.deployment);
        if (!at.pool->api && at.pool->hardware.profile && load.sequences > 0)
            fc_note_extrapolation(&at.pool->hardware,
                                  (struct fc_traffic_profile){load.input, load.output, load.sequences},
                                  "Step times beyond the measurements", &notes, plan->arena);
    }
    return notes.first ? FC_TEXT("%s.", notes.first->text) : NULL;
}

static const char *tell_whose_error(const struct fc_plan *plan)
{
    const struct fc_scenario *scenario = fc_winner_of(plan)->candidate->scenario;
    FC_EACH_POOL (at, scenario->strategies) {
        double own = fc_step_time_error(at.pool);
        if (own > 0 && fabs(fc_step_time_band_in(&scenario->uncertainty, own) - own) > 0.005)
            return plan->today.running && scenario->uncertainty.step_time < 0
                       ? ", which is within the error that `verify` found"
                       : ", which is within the error that you stated";
    }
    return ", which is within their known error";
}

const char *fc_tell_failed_stress(const struct fc_plan *plan, int condition)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_stress_row *row = &plan->answer->stresses.items[condition];
    const struct fc_stress_result *result = &winner->stresses[condition];
    double target = plan->planner.whole.scenario->workloads[winner->fresh.weakest].sla.target;
    return FC_TEXT(
        "With %s%s, the winner as planned %s; %s.",
        row->stress.accelerator ? fc_name_step_stress(plan, &row->stress, winner) : row->condition,
        row->stress.accelerator && is_on_gpus(winner) ? tell_whose_error(plan) : "",
        plan->planner.whole.holds_in > 0
            ? FC_TEXT("holds in %.0f of the %d futures tried", result->holds * result->futures,
                      result->futures)
            : FC_TEXT("misses the SLA, at %s", fc_show_attainment(plan->arena, result->attainment, target)),
        result->resized_to
            ? FC_TEXT("resized to hold, it costs about %s a month",
                      fc_show_to_compare(plan->arena, result->resized_cost, winner->fresh.cost))
            : "no size of it that could be tried holds");
}

static void warn_of_stress(const struct fc_plan *plan, struct fc_notes *notes)
{
    for (int i = 0; i < plan->answer->stresses.count; i++)
        if (!fc_winner_of(plan)->stresses[i].meets_sla)
            SAY("%s", fc_tell_failed_stress(plan, i));
    for (int i = 1; i < plan->finalists.count; i++) {
        double chance = fc_hardware_doubt(plan, plan->finalists.items[i]).chance;
        if (chance >= WORTH_MEASURING)
            SAY("Error in the step times could flip the choice: once both are measured and resized, %s costs "
                "less with a chance of about %.0f%%.",
                plan->finalists.items[i]->name,
                5 * fmin(round(20 * chance), chance < FC_CANNOT_TELL ? 20 * FC_CANNOT_TELL - 1 : 20));
    }
}

static void warn_of_close_calls(const struct fc_plan *plan, struct fc_notes *notes)
{
    const struct fc_finalist *cheapest = NULL;
    double winners = fc_winner_of(plan)->fresh.cost;
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next)
        if (each->judgement == FC_TOO_CLOSE && each->candidate->choice.kind != FC_BASELINE &&
            each->fresh.cost < (cheapest ? cheapest->fresh.cost : winners / MATTERS))
            cheapest = each;
    if (cheapest)
        SAY("%s costs %s less, but is %s. A higher `replications` may settle it.", cheapest->name,
            fc_show_percent(plan->arena, 1 - cheapest->fresh.cost / winners),
            fc_tell_shortcoming(plan, cheapest));
}

static void warn_of_pool(const struct fc_plan *plan, const struct fc_pool *pool, struct fc_notes *notes)
{
    const struct fc_instance *instance = &pool->hardware.instance;
    if (pool->purchase == FC_SPOT && pool->spot.zones->recorded)
        SAY("Every future replays the same spot recording, so the result is for that recording alone.");
    if (fc_step_time_error(pool) > 0 && pool->hardware.engine.basis == FC_ESTIMATED)
        SAY("Step times on %s are estimates that no measurement has checked %s.", instance->accelerator->name,
            pool->hardware.profile ? "under this load" : "for this model and traffic");
    if (pool->nodes_per_replica > 1)
        SAY("Each replica spans %d nodes, which must be started and networked together. "
            "plan.nodes_per_replica can rule that out.",
            pool->nodes_per_replica);
    if (pool->api)
        SAY("The API is taken to keep its prices, speed and limits under any load%s.",
            pool->api->caches ? ", and never to lose a cached prompt early" : "");
    else if (instance->origin.date && strcmp(instance->origin.date, FC_UNDATED) == 0)
        SAY("The price of %s has no date; check that it holds, and that the nodes can be had.",
            instance->name);
    else if (instance->origin.date)
        SAY("The price of %s is a list price (%s); check it, and that the nodes can be had.", instance->name,
            instance->origin.date);
}

static void warn_of_serving(const struct fc_plan *plan, const struct fc_deployment *deployment,
                            struct fc_notes *notes)
{
    const struct fc_plan_input *input = &plan->planner.whole.input;
    const struct fc_kv_tier *host = &deployment->kv_tiers.in[FC_IN_HOST];
    if (input->lists_strategies)
        return;
    if (host->capacity > 0 && !input->pins.kv_tiers)
        SAY("Each replica keeps %.0f GB of KV in host memory, as LMCache can, and loads it at %.0f GB/s. "
            "Measure "
            "that, and state it in plan.kv_tiers; [] rules it out.",
            host->capacity / 1e9, host->bandwidth / 1e9);
    if (deployment->decoder)
        SAY("Prefill and decode are separate deployments, between which KV is assumed to move at %.0f GB/s "
            "in all. "
            "plan.split_prefill can rule that out.",
            deployment->kv_transfer.bandwidth / 1e9);
}

static void warn_of_evidence(const struct fc_plan *plan, struct fc_notes *notes)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_service *service = &plan->planner.whole;
    struct fc_outcome_list runs = winner->fresh.runs;
    double interruptions = 0;
    for (int i = 0; i < runs.count; i++)
        interruptions += runs.items[i]->interruptions;
    if (winner->candidate->traits.uses_spot && interruptions < FC_FEWEST_LOSSES)
        SAY("Its runs lost only %.0f spot nodes in all, which is few to judge the risk by; raise "
            "`replications`.",
            interruptions);
    if (!fc_is_sampled(service) && service->load.is_recorded && !needs_no_schedule(winner))
        SAY("Its schedule is judged on the recording that it was fitted to, so it has hindsight: no seed "
            "moves a peak. %s.",
            name_alternative(plan, needs_no_schedule, "with no schedule"));
    if (!fc_is_sampled(service) && service->load.is_replayed)
        SAY("Every seed replays the same recorded requests, so the confidence is for that traffic alone.");
    if (winner->fidelity == FC_FLOW && service->load.prompts_return && !fc_is_api_alone(winner) &&
        winner->fresh.holds < 1)
        SAY("A week that misses can be far worse than these runs show: an overloaded fleet loses its cached "
            "contexts, which the flow model follows only roughly. Run the winner's file to see such weeks.");
    if (service->input.why_short)
        SAY("A future here lasts %s and not a week, since %s. A week has more chances to go wrong.",
            fc_format_duration(service->scenario->duration).text, service->input.why_short);
}

struct fc_notes fc_list_cautions(const struct fc_plan *plan)
{
    struct fc_notes list = {0}, *notes = &list;
    if (!plan->finalists.count)
        return list;
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_scenario *scenario = winner->candidate->scenario;
    warn_of_stress(plan, notes);
    if (plan->answer->finding <= FC_OVER_BUDGET)
        warn_of_close_calls(plan, notes);
    FC_EACH_POOL (at, scenario->strategies)
        warn_of_pool(plan, at.pool, notes);
    for (int i = 0; i < scenario->strategies->deployment_count; i++)
        warn_of_serving(plan, &scenario->strategies->deployments[i], notes);
    warn_of_evidence(plan, notes);
    for (const struct fc_note *note = scenario->warnings.first; note; note = note->next)
        SAY("%s", note->text);
    const char *lines = winner->fresh.runs.count ? fc_outcome_notes(winner->fresh.runs.items[0]) : "";
    for (const struct fc_note *note = fc_split_lines(lines, plan->arena).first; note; note = note->next)
        SAY("%s", note->text);
    return list;
}

/* The winner's main risks, the gravest first. Most come from what its worst futures have in common: a draw
 * counts by how many standard deviations its mean there lies above its mean in all of them. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "sim/input/hardware/hardware.h"
#include "sim/input/text/units.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"
#include "sim/plan/space/design.h"

#define WORST_SHARE 0.1
#define STANDS_OUT 0.4
#define NEAR_ITS_LIMIT 0.3 /* a breach ratio */

#define SAY(...) fc_notes_add(&plan->answer->risks, plan->arena, __VA_ARGS__)

struct suspect {
    enum fc_draw draw;
    double score, factor;
};

/* Returns them; `worst` has room for all. */
static struct fc_outcome_list worst_futures(const struct fc_finalist *finalist,
                                            const struct fc_run_outcome **worst)
{
    struct fc_outcome_list runs = finalist->fresh.runs;
    size_t count = (size_t)runs.count, wanted = (size_t)ceil(WORST_SHARE * runs.count),
           *order = fc_alloc(count, sizeof *order), kept = 0;
    double *ratios = fc_alloc(count, sizeof *ratios);
    for (size_t i = 0; i < count; i++)
        ratios[i] = fc_outcome_ratio(runs.items[i], finalist->candidate->scenario, NULL);
    gsl_sort_largest_index(order, wanted, ratios, 1, count);
    for (; kept < wanted && ratios[order[kept]] > NEAR_ITS_LIMIT; kept++)
        worst[kept] = runs.items[order[kept]];
    free(order);
    free(ratios);
    return (struct fc_outcome_list){worst, (int)kept};
}

static struct suspect suspect_of(struct fc_outcome_list all, struct fc_outcome_list worst, enum fc_draw draw)
{
    double *logs = fc_alloc((size_t)all.count, sizeof *logs), there = 0;
    for (int i = 0; i < all.count; i++)
        logs[i] = log(all.items[i]->draws[draw]);
    for (int i = 0; i < worst.count; i++)
        there += log(worst.items[i]->draws[draw]) / worst.count;
    double mean = gsl_stats_mean(logs, 1, (size_t)all.count),
           deviation = gsl_stats_sd(logs, 1, (size_t)all.count);
    free(logs);
    return (struct suspect){draw, deviation > 1e-9 && worst.count > 2 ? (there - mean) / deviation : 0,
                            exp(there - mean)};
}

static int likelier_first(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    return a->score != b->score ? (a->score > b->score ? -1 : 1) : (int)a->draw - (int)b->draw;
}

static const char *tell_suspect(const struct fc_plan *plan, const struct suspect *suspect)
{
    static const char *const forms[FC_DRAWS][2] = {
        [FC_DRAW_LEVEL] = {"A busy week", "traffic is %s higher"},
        [FC_DRAW_BUSIEST_DAY] = {"One busy day", "the busiest day is %s higher"},
        [FC_DRAW_SURGES] = {"Sudden surges", "surges are %s sharper"},
        [FC_DRAW_PROMPTS] = {"Longer prompts", "prompts are %s longer"},
        [FC_DRAW_ANSWERS] = {"Longer answers", "answers are %s longer"},
        [FC_DRAW_STEP_TIME] = {"Slower replicas than predicted", "steps take %s longer"},
        [FC_DRAW_COLD_START] = {"Slow starts", "cold starts take %s longer"}};
    return FC_TEXT("%s: in its worst futures %s than usual.", forms[suspect->draw][0],
                   FC_TEXT(forms[suspect->draw][1], fc_show_percent(plan->arena, suspect->factor - 1)));
}

static void name_commitment(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_terms *terms = &winner->fresh.runs.items[0]->terms;
    double bound = terms->obligation + fc_purchase_price(winner);
    if (fc_tell_stranding(plan)) {
        SAY("Less traffic, or lower prices: %s.", fc_tell_stranding(plan));
        return;
    }
    if (bound == 0)
        return;
    SAY("Less traffic, or lower prices: %s%s.",
        terms->obligation > 0
            ? FC_TEXT("you are bound to pay %s over %s", fc_show_cost(plan->arena, bound, 0),
                      fc_show_term(plan->arena, terms->longest))
            : FC_TEXT("its nodes cost %s to buy", fc_show_cost(plan->arena, bound, 0)),
        plan->answer->stresses.count && isfinite(winner->stresses->resized_cost)
            ? FC_TEXT(", and half the traffic would still cost %s a month",
                      fc_show_about(plan->arena, winner->stresses->resized_cost))
            : "");
}

static void name_lost_nodes(struct fc_plan *plan, struct fc_outcome_list worst)
{
    struct fc_workload_outcome total = fc_workload_total(worst, fc_winner_of(plan)->fresh.weakest);
    double spot = total.by_cause[FC_CAUSE_SPOT_LOSS] / total.breaches,
           crashes = total.by_cause[FC_CAUSE_CRASH] / total.breaches;
    if (spot > 0.25)
        SAY("Spot outages: they cause %s of the breaches in its worst futures.",
            fc_show_percent(plan->arena, spot));
    if (crashes > 0.25)
        SAY("Crashes: they cause %s of the breaches in its worst futures.",
            fc_show_percent(plan->arena, crashes));
}

static void name_drawn_risks(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_run_outcome **room = fc_alloc((size_t)winner->fresh.runs.count, sizeof *room);
    struct fc_outcome_list worst = worst_futures(winner, room);
    struct suspect suspects[FC_DRAWS];
    for (enum fc_draw draw = 0; draw < FC_DRAWS; draw++)
        suspects[draw] = suspect_of(winner->fresh.runs, worst, draw);
    qsort(suspects, FC_DRAWS, sizeof *suspects, likelier_first);
    name_lost_nodes(plan, worst);
    for (int i = 0; i < FC_DRAWS; i++) {
        if (suspects[i].score > STANDS_OUT)
            SAY("%s", tell_suspect(plan, &suspects[i]));
        if (i == 0)
            name_commitment(plan);
    }
    free(room);
}

static void name_failed_stresses(struct fc_plan *plan, bool of_step_times)
{
    for (int i = 0; i < plan->answer->stresses.count; i++) {
        const struct fc_stress_row *row = &plan->answer->stresses.items[i];
        if (!fc_winner_of(plan)->stresses[i].meets_sla && (row->stress.accelerator != NULL) == of_step_times)
            SAY("%s", fc_tell_failed_stress(plan, i));
    }
}

static void name_failure_to_start(struct fc_plan *plan)
{
    FC_EACH_POOL (at, fc_winner_of(plan)->candidate->scenario->strategies) {
        const struct fc_hardware *hardware = &at.pool->hardware;
        const char *obstacle =
            fc_why_not_starting(plan->arena, &hardware->sharding, hardware->instance.accelerator);
        if (obstacle) {
            SAY("It is unlikely to start: %s.", obstacle);
            return;
        }
    }
}

/* Of a strategy that the user wrote. */
static bool has_own_closed_hours(const struct fc_finalist *winner)
{
    const struct fc_strategy *strategy = winner->candidate->scenario->strategies;
    bool closes = false;
    for (const struct fc_deployment *each = strategy->deployments;
         each < strategy->deployments + strategy->deployment_count; each++)
        closes |= fc_has_size(each) && each->scaling.type->ignores_traffic && !each->scaling.is_constant &&
                  each->scaling.min == 0;
    return closes && !winner->candidate->traits.uses_api && winner->fresh.attainment < 1;
}

static void name_closed_hours(struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    for (int i = 0; i < winner->part_count; i++) {
        const struct fc_design *design = fc_design_of(winner->parts[i].ladder);
        if (design ? design->closes && design->overflow_at == 0 : has_own_closed_hours(winner)) {
            SAY("Closed hours: its schedule has no replica at the quietest times, and requests then fail. "
                "The SLA counts those, but their users get no answer.");
            return;
        }
    }
}

static void name_unscheduled_spikes(struct fc_plan *plan)
{
    const struct fc_traits *traits = &fc_winner_of(plan)->candidate->traits;
    if (plan->answer->is_sampled && traits->follows_schedule && !traits->uses_api &&
        fc_has_stray_spikes(&plan->planner.whole.load))
        SAY("Spikes at other hours: futures keep the recorded ones near their time of day, and its schedule "
            "has fewer replicas at other times.");
}

void fc_name_risks(struct fc_plan *plan)
{
    name_failure_to_start(plan);
    name_closed_hours(plan);
    name_unscheduled_spikes(plan);
    if (fc_tell_rough_guess(plan))
        SAY("%s", fc_tell_rough_guess(plan));
    if (fc_tell_extrapolation(plan))
        SAY("%s", fc_tell_extrapolation(plan));
    if (plan->planner.whole.input.why_short)
        SAY("The rest of the week: a future lasts only %s, since %s.",
            fc_format_duration(plan->planner.whole.scenario->duration).text,
            plan->planner.whole.input.why_short);
    if (plan->answer->is_sampled) {
        name_drawn_risks(plan);
    } else {
        SAY("Anything that the scenario does not foresee: with `uncertainty: none` its traffic and step "
            "times are taken "
            "as exact, and the fleet has no margin for error in them.");
        name_failed_stresses(plan, true);
        name_commitment(plan);
    }
    name_failed_stresses(plan, false);
    if (plan->answer->is_sampled)
        SAY("Traffic unlike any future that was drawn, such as a launch or a new kind of request.");
}

/* The first screen: what to buy, what it costs, how often it holds, and what to do next. Each statement
 * stands alone. */
#include <gsl/gsl_statistics_double.h>
#include <stdarg.h>
#include <string.h>

#include "sim/input/text/units.h"
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"

enum { MAIN_RISKS = 2 };

#define SAME_COST 0.0005
#define FAR_CHEAPER 0.9

/* The last is the least missed. */
static const char *const spare_topics[] = {"Saves", "Checked", "Doubt"};

struct writer {
    const struct fc_plan *plan;
    struct fc_statement *first, **end;
};

__attribute__((format(printf, 3, 4))) static struct fc_statement *
say(struct writer *writer, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct fc_statement *statement = *writer->end = FC_NEW(writer->plan->arena, struct fc_statement, 1);
    *statement = (struct fc_statement){topic, fc_arena_vprintf(writer->plan->arena, format, arguments)};
    for (size_t i = 0; topic && i < FC_COUNT(spare_topics); i++)
        statement->spare = strcmp(topic, spare_topics[i]) == 0 ? (int)i + 1 : statement->spare;
    writer->end = &statement->next;
    va_end(arguments);
    return statement;
}

static const char *join(const struct fc_plan *plan, const char *list, const char *separator, const char *item)
{
    return list[0] && item[0] ? FC_TEXT("%s%s%s", list, separator, item) : list[0] ? list : item;
}

static const char *period_of(const struct fc_plan *plan)
{
    const struct fc_scenario *scenario = plan->planner.whole.scenario;
    return !plan->answer->is_sampled                           ? "runs"
           : scenario->duration - scenario->burn_in == FC_WEEK ? "weeks"
                                                               : "futures";
}

static void tell_budget(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    if (!plan->answer->is_complete && plan->answer->finding <= FC_OVER_BUDGET)
        say(writer, NULL, "The search's budget ran out, so %s. Raise --runs or --time, and it carries on.",
            plan->planner.is_cut_short
                ? "a cheaper strategy may have been missed, and some risks were not tested"
                : "some comparisons and risks were not tested");
}

static void tell_choice(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_finalist *winner = fc_winner_of(plan), *rival = fc_likeliest_rival(plan);
    double budget = fc_monthly_budget(plan), chance = rival ? fc_hardware_doubt(plan, rival).chance : 0;
    if (plan->answer->finding == FC_OVER_BUDGET && fc_outlay(winner) <= budget)
        say(writer, NULL,
            "No finalist keeps its p90 over the horizon within plan.max_p90 of %s. The nearest is %s, at %s.",
            fc_show_cost(plan->arena, fc_limits_of(plan)->max_p90, 0), winner->name,
            fc_show_cost(plan->arena, winner->horizon->cost.p90, 0));
    else if (plan->answer->finding == FC_OVER_BUDGET)
        say(writer, NULL,
            "Nothing that meets the SLA fits the budget of %s a month: what binds is the budget, by %s. The "
            "nearest is %s.",
            fc_show_cost(plan->arena, budget, 0),
            fc_show_cost(plan->arena, fc_outlay(winner) - budget, fc_finalist_row(plan, winner).cost_error),
            winner->name);
    else if (rival && plan->answer->cannot_tell && (fc_is_api_alone(winner) || fc_is_api_alone(rival)))
        say(writer, NULL,
            "The API and a fleet of %s cannot be told apart until that is measured: the API is the cheaper "
            "with a "
            "chance of about %.0f%%. On what is known, the best is %s.",
            (fc_is_api_alone(winner) ? rival : winner)->candidate->traits.accelerators,
            fc_is_api_alone(winner) ? 100 - 5 * round(20 * chance) : 5 * round(20 * chance), winner->name);
    else if (rival && plan->answer->cannot_tell)
        say(writer, NULL,
            "%s and %s cannot be told apart until they are measured: their chances of being the cheaper are "
            "about %.0f%% and %.0f%%. "
            "On what is known, the best is %s.",
            winner->candidate->traits.accelerators, rival->candidate->traits.accelerators,
            100 - 5 * round(20 * chance), 5 * round(20 * chance), winner->name);
    else
        say(writer, NULL, "Choose %s.", winner->name)->is_headline = true;
    say(writer, NULL, "That is %s.", plan->answer->finalists.items->description);
}

/* The offer names no provider. */
static bool assumes_savings_plan(const struct fc_plan *plan)
{
    const struct fc_plan_limits *limits = fc_limits_of(plan);
    const struct fc_finalist *winner = fc_winner_of(plan);
    if (limits->savings_plan.provider || (limits->providers && limits->providers->count == 1) ||
        plan->planner.whole.input.pins.instance)
        return false;
    for (int i = 0; i < winner->horizon->purchase_count && limits->savings_plan.discount > 0; i++)
        if (!winner->horizon->purchases[i].is_held &&
            strcmp(winner->horizon->purchases[i].kind, fc_commitment_kinds[FC_SAVINGS_PLAN]) == 0)
            return true;
    return false;
}

static void tell_cost(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_estimate *fresh = &winner->fresh;
    const struct fc_scenario *scenario = winner->candidate->scenario;
    double error = fc_finalist_row(plan, winner).cost_error,
           obligation = fresh->runs.items[0]->terms.obligation;
    const char *cost = fc_show_cost(plan->arena, fresh->cost, error),
               *low = fc_show_cost(plan->arena, fresh->cost_range.p10, error),
               *high = fc_show_cost(plan->arena, fresh->cost_range.p90, error);
    const char *text = FC_TEXT("It costs %s%s a month%s%s%s.", error > 0.01 ? "about " : "", cost,
                               fc_mean_penalty(fresh->runs) > 0 ? ", with penalties" : "",
                               !plan->answer->is_sampled || strcmp(low, high) == 0
                                   ? ""
                                   : FC_TEXT("; eight %s in ten run at %s to %s", period_of(plan), low, high),
                               scenario->duration - scenario->burn_in < FC_WEEK
                                   ? "; that is extrapolated from less than a week"
                                   : "");
    int dearest = fc_dearest_month(winner);
    if (winner->month_in_force)
        text = FC_TEXT("%s That is for today's traffic, from month %d, when all that it signs has arrived; "
                       "month 0, from today, "
                       "costs %s%s%s.",
                       text, winner->month_in_force,
                       fc_show_cost(plan->arena, fc_cost_in_month(winner, 0), error),
                       fc_starts_on_api(winner) ? ", on the API"
                       : winner->unraised       ? ", with a lower floor"
                                                : "",
                       dearest && dearest < winner->month_in_force
                           ? FC_TEXT(", and month %d costs %s", dearest,
                                     fc_show_cost(plan->arena, fc_cost_in_month(winner, dearest), error))
                           : "");
    if (obligation > 0 && !fc_tell_signing(plan))
        text = FC_TEXT("%s Its commitments bind you to pay %s in all.", text,
                       fc_show_cost(plan->arena, obligation, 0));
    if (assumes_savings_plan(plan))
        text = FC_TEXT(
            "%s Your savings plan is taken to hold at every provider, unless you set its `provider`.", text);
    if (fc_purchase_price(winner) > 0)
        text = FC_TEXT("%s Its own nodes cost %s to buy.", text,
                       fc_show_cost(plan->arena, fc_purchase_price(winner), 0));
    say(writer, "Cost", "%s%s", text, fc_tell_unused(plan));
}

static const char *tell_agreement(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_agreement *agreement = &finalist->agreement;
    if (finalist->fidelity == FC_EXACT && finalist->candidate->obstacle)
        return FC_TEXT("Every run was exact, since the flow model cannot represent %s.",
                       finalist->candidate->obstacle);
    if (finalist->fidelity == FC_EXACT)
        return "Those runs were exact.";
    return FC_TEXT("The exact engine replayed %s%s: where the verdict is close it saw %.2g%% breach and the "
                   "flow model %.2g%%, and it cost %s. "
                   "Costs and breaches above are corrected for that.",
                   agreement->is_whole ? FC_TEXT("%d of them whole", agreement->futures)
                                       : FC_TEXT("%.3g of their hardest hours", agreement->hours),
                   agreement->slice > 1 ? FC_TEXT(", on 1/%d of the fleet and its traffic", agreement->slice)
                                        : "",
                   round(1e6 * agreement->exact_share) / 1e4, round(1e6 * agreement->flow_share) / 1e4,
                   fabs(agreement->cost_ratio - 1) < SAME_COST
                       ? "the same"
                       : FC_TEXT("%s %s", fc_show_percent(plan->arena, fabs(agreement->cost_ratio - 1)),
                                 agreement->cost_ratio > 1 ? "more" : "less"));
}

static void tell_share(struct writer *writer, const struct fc_finalist *finalist)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_estimate *fresh = &finalist->fresh;
    const struct fc_workload *workload = &finalist->candidate->scenario->workloads[fresh->weakest];
    say(writer, "Holds",
        "It meets the SLA in %s of %d %s that the search never saw, where %g%% is asked. In nineteen of "
        "twenty, %s attains %s%s, against a target of %g%%.",
        fc_show_holds(plan->arena, fresh->holds), fresh->runs.count,
        plan->answer->is_sampled ? FC_TEXT("simulated %s", period_of(plan)) : "runs",
        100 * plan->answer->holds_in, workload->name, fresh->poor_attainment < 1 ? "at least " : "",
        fc_show_attainment(plan->arena, floor(1000 * fresh->poor_attainment) / 1000, workload->sla.target),
        100 * workload->sla.target);
}

static void tell_mean(struct writer *writer, const struct fc_finalist *finalist)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_scenario *scenario = finalist->candidate->scenario;
    const struct fc_workload *workload = &scenario->workloads[finalist->fresh.weakest];
    const char *opening =
        FC_TEXT("In %d runs on seeds that the search never saw, %s%s attained %s against a target of %g%%",
                finalist->fresh.runs.count, workload->name,
                scenario->workload_count > 1 ? ", the workload nearest its limit," : "",
                fc_show_attainment(plan->arena, finalist->fresh.attainment, workload->sla.target),
                100 * workload->sla.target);
    if (finalist->attainment_bound == 1)
        say(writer, "Holds", "%s. No breach was seen, which does not prove that none can happen.", opening);
    else
        say(writer, "Holds", "%s; with %g%% confidence, which covers chance alone, %s is at least %s.",
            opening, 100 * plan->answer->confidence,
            finalist->bound_workload == finalist->fresh.weakest
                ? "it"
                : scenario->workloads[finalist->bound_workload].name,
            fc_show_attainment(plan->arena, finalist->attainment_bound,
                               scenario->workloads[finalist->bound_workload].sla.target));
}

static const char *tell_always_on(const struct fc_plan *plan)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    const struct fc_strategy_row *always_on = &plan->answer->always_on;
    const struct fc_traits *traits = &winner->candidate->traits;
    if (!always_on->name)
        return plan->answer->is_complete && !fc_is_api_alone(winner)
                   ? "No always-on fleet of the same instance, on demand, was found to compare it with."
                   : "";
    double cost = winner->fresh.cost, saving = 1 - cost / always_on->monthly_cost,
           discount = fc_mean_discount(winner) / always_on->monthly_cost;
    const char *other = fc_show_cost(plan->arena, always_on->monthly_cost, always_on->cost_error);
    bool is_always_on = traits->is_constant && !traits->uses_spot && !traits->uses_api && !traits->owns;
    if (fabs(saving) < SAME_COST)
        return is_always_on ? "It is itself the smallest always-on fleet that holds."
                            : "It costs the same as the smallest always-on fleet that holds, on demand.";
    if (saving < 0 && saving - discount > -SAME_COST)
        return FC_TEXT(
            "It costs %s more than the %s of the smallest always-on fleet that holds, on demand, since it "
            "pays for commitments that today's traffic does not use.",
            fc_show_percent(plan->arena, -saving), other);
    if (saving < 0)
        return FC_TEXT("It costs %s more than the %s of the smallest always-on fleet that holds (%s), so add "
                       "that to the candidates.",
                       fc_show_percent(plan->arena, -saving), other, always_on->name);
    if (is_always_on && fabs(discount - saving) < SAME_COST)
        return FC_TEXT(
            "It is itself always-on: the %s that it saves against %s on demand is its commitment's discount.",
            fc_show_percent(plan->arena, saving), other);
    return FC_TEXT("It costs %s less than the %s of the smallest always-on fleet that holds, on demand on "
                   "the same instance%s.",
                   fc_show_percent(plan->arena, saving), other,
                   discount > 0.005
                       ? FC_TEXT("; its commitment's discount%s is %.0f of those points",
                                 winner->unraised ? ", less the replicas that only fill it," : "",
                                 100 * fmin(discount, saving))
                       : "");
}

static void tell_api(struct writer *writer)
{
    const struct fc_answer *answer = writer->plan->answer;
    for (int i = 0; i < answer->break_evens.count; i++)
        if (strcmp(answer->break_evens.items[i].kind, "api") == 0)
            say(writer, "API", "%s", answer->break_evens.items[i].text);
}

static void tell_risks(struct writer *writer)
{
    const struct fc_note *risk = writer->plan->answer->risks.first;
    for (int i = 0; risk && i < MAIN_RISKS; i++, risk = risk->next)
        say(writer, i ? "" : "Risks", "%s", risk->text);
}

static void tell_rivals(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_answer *answer = plan->answer;
    const char *others = "";
    if (answer->finalists.count > 1)
        say(writer, "Runner-up", "%s: it %s.", answer->finalists.items[1].row.name,
            answer->finalists.items[1].row.remark);
    for (const struct fc_considered *each = answer->considered.items;
         each < answer->considered.items + answer->considered.count; each++) {
        bool is_told = false;
        for (int i = 0; i < FC_MIN(answer->finalists.count, 2) && each->best.name; i++)
            is_told |=
                !each->best.remark[0] || strcmp(each->best.name, answer->finalists.items[i].row.name) == 0;
        if (!is_told)
            others = join(
                plan, others, " ",
                FC_TEXT("%s: %s.", each->best.name ? each->best.name : each->instance, each->best.remark));
    }
    if (others[0])
        say(writer, "Also tried", "%s", others);
}

/* Chance in the futures may be all that kept it from winning. */
static void tell_near_miss(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_answer *answer = plan->answer;
    double winners = fc_winner_of(plan)->fresh.cost;
    for (const struct fc_strategy_row *each = answer->near_misses.items;
         each < answer->near_misses.items + answer->near_misses.count; each++) {
        double noise = sqrt(answer->holds_in * (1 - answer->holds_in) / each->runs);
        if (each->runs >= fc_winner_of(plan)->fresh.runs.count && each->holds < answer->holds_in &&
            each->holds > answer->holds_in - noise && each->monthly_cost < FAR_CHEAPER * winners) {
            say(writer, "Near miss", "%s costs %s less a month, and holds in %s of futures.", each->name,
                fc_show_percent(plan->arena, 1 - each->monthly_cost / winners),
                fc_show_holds(plan->arena, each->holds));
            return;
        }
    }
}

static void tell_knowledge(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_answer *answer = plan->answer;
    const char *dearest = "", *savings = "";
    for (const struct fc_worth *each = answer->knowledge.items;
         each < answer->knowledge.items + answer->knowledge.count; each++) {
        bool matters = each->saving > 0;
        /* It may save nothing on this choice, and yet show that another is the better. */
        bool decides = !matters && answer->cannot_tell && strcmp(each->kind, "calibration") == 0;
        if (decides)
            savings = join(plan, savings, ", and ", "calibrating would settle the choice");
        else if (each->can_be_had)
            savings = join(
                plan, savings, ", and ",
                FC_TEXT("%s would save %s", each->text,
                        matters ? FC_TEXT("about %s", fc_show_about(plan->arena, each->saving)) : "little"));
        else if (matters && !dearest[0])
            dearest = FC_TEXT("The dearest doubt that nothing can settle is %s, at about %s a month",
                              each->text, fc_show_about(plan->arena, each->saving));
    }
    if (answer->knowledge.count)
        say(writer, "Doubt", "%s.",
            join(plan, dearest[0] ? dearest : "Doubt about the traffic adds little to the cost", "; ",
                 savings));
}

static void tell_triggers(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const char *list = "";
    for (int i = 0; i < plan->answer->plan_again.count; i++)
        list = join(plan, list, i + 1 == plan->answer->plan_again.count ? ", or " : ", ",
                    plan->answer->plan_again.items[i].text);
    if (list[0])
        say(writer, "Plan again", "Plan again if %s.", list);
}

static void tell_backtest(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_answer *answer = plan->answer;
    double *premiums = FC_NEW(plan->planner.arena, double, (size_t)answer->backtest.count + 1), worst = 1,
           target = 1;
    size_t held = 0, priced = 0;
    for (const struct fc_backtest_week *week = answer->backtest.items;
         week < answer->backtest.items + answer->backtest.count; week++) {
        held += week->held;
        target = week->attainment <= worst ? week->target : target;
        worst = fmin(worst, week->attainment);
        premiums[priced] = week->premium;
        priced += week->held && !isnan(week->premium);
    }
    if (answer->backtest.count)
        say(writer, "Backtest",
            "Planned on your own history and replayed on the week after, the advice held in %zu of %d weeks, "
            "and attained %s in the worst%s.",
            held, answer->backtest.count, fc_show_attainment(plan->arena, worst, target),
            priced ? FC_TEXT(". Where it held, it cost a median %s against sizing with hindsight",
                             fc_show_change(plan->arena, gsl_stats_median(premiums, 1, priced), 0))
                   : "");
}

#define CLEARLY_DEARER 0.05 /* than today's deployment, whose cost is from a few runs */

static const char *next_step(const struct fc_plan *plan)
{
    const struct fc_finalist *rival = fc_likeliest_rival(plan);
    bool is_recorded = plan->planner.whole.load.is_recorded,
         cannot_tell = rival && !fc_is_api_alone(rival) && !fc_is_api_alone(fc_winner_of(plan)) &&
                       fc_hardware_doubt(plan, rival).chance >= FC_CANNOT_TELL;
    if (fc_backtest_failed(plan))
        return "Do not deploy this as it is. State wider spreads in uncertainty.traffic, or allow an "
               "autoscaler "
               "or overflow, and backtest again.";
    if (plan->planner.is_cut_short)
        return "Let the search finish before you deploy or sign anything.";
    if (plan->answer->today.name && plan->answer->saving_on_today < -CLEARLY_DEARER &&
        plan->answer->today.holds >= (plan->answer->is_sampled ? plan->planner.whole.holds_in : 1))
        return "Keep today's deployment unless you must move: it costs less, and held in the runs tried.";
    if (plan->answer->benchmark && !fc_is_api_alone(fc_winner_of(plan)))
        return FC_TEXT("Measure %s with the benchmark in the details, and plan again with the profile%s.",
                       cannot_tell ? "both accelerators" : "the step times", cannot_tell ? "s" : "");
    if (fc_tell_extrapolation(plan))
        return "Load one replica as this plan would, run `fleetcast calibrate` on that, and plan again.";
    if (fc_is_api_alone(fc_winner_of(plan)))
        return FC_TEXT("Check the API's prices, speed and limits%s.",
                       is_recorded ? "" : ", and plan on a recording of your traffic if you have one");
    return is_recorded || !plan->answer->is_sampled
               ? "Check the prices, and deploy the settings in the details."
               : "Plan on a recording of your traffic if you have one; else deploy the settings in the "
                 "details.";
}

static void tell_next_step(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const char *left = fc_left_to_set_up(plan->arena, plan->answer->settings);
    say(writer, "Next", "%s%s", next_step(plan),
        left ? FC_TEXT(" The winner's figures assume more than the files to deploy: %s.", left) : "");
}

static void tell_nearest(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_finalist *nearest = fc_winner_of(plan);
    const struct fc_strategy_row *row = &plan->answer->finalists.items->row;
    const struct fc_plan_input *input = &plan->planner.whole.input;
    double holds_in = plan->planner.whole.holds_in;
    bool misses = nearest->fresh.runs.count &&
                  (holds_in > 0 ? nearest->fresh.holds < holds_in - 1e-9 : nearest->fresh.ratio > 1);
    bool is_best = misses && holds_in > 0 && plan->answer->finding == FC_NONE_MEETS;
    say(writer, NULL, "The %s is %s: %s.", is_best && row->holds > 0 ? "best that can be had" : "nearest",
        row->name, plan->answer->finalists.items->description);
    say(writer, NULL, "It %sattains %s%s against a target of %g%%, for %s a month.",
        holds_in > 0 ? FC_TEXT("holds in %s of futures, and ", fc_show_holds(plan->arena, row->holds)) : "",
        fc_show_attainment(plan->arena, row->attainment, row->target),
        holds_in > 0 ? " over all of them" : "", 100 * row->target,
        fc_show_cost(plan->arena, row->monthly_cost, row->cost_error));
    if (misses)
        say(writer, NULL, "What binds is %s.",
            fc_tell_binding_limit(plan, nearest->candidate->scenario, &nearest->fresh));
    else
        say(writer, NULL, "It is not recommended: %s.", fc_tell_shortcoming(plan, nearest));
    if (misses && input->pins.states_max && !input->lists_strategies)
        say(writer, NULL, "No fleet was tried beyond the quota in defaults.scaling.max, which is %d.",
            input->pins.max);
    if (is_best && row->holds >= 0.2)
        say(writer, NULL, "To take it, set plan.holds_in to %.0f%%.", 10 * floor(10 * row->holds + 1e-9));
}

static void tell_failure(struct writer *writer)
{
    const struct fc_plan *plan = writer->plan;
    const struct fc_answer *answer = plan->answer;
    if (answer->finding == FC_NONE_RUNS)
        say(writer, NULL, "There is nothing to choose: %s", plan->planner.why_none);
    else if (answer->finding == FC_NONE_MEETS)
        say(writer, NULL, "No strategy that was tried meets the SLA%s.",
            isnan(answer->holds_in) ? "" : FC_TEXT(" in %g%% of futures", 100 * answer->holds_in));
    else
        say(writer, NULL, "No strategy could be confirmed to meet the SLA%s.",
            answer->is_complete ? "" : " within the budget; raise --runs or --time, and it carries on");
    if (plan->finalists.count)
        tell_nearest(writer);
    if (fc_tell_today(plan))
        say(writer, "Today", "%s", fc_tell_today(plan));
    tell_rivals(writer);
}

struct fc_statement *fc_write_verdict(const struct fc_plan *plan)
{
    struct writer writer = {plan, NULL, &writer.first};
    if (plan->answer->finding > FC_OVER_BUDGET) {
        tell_failure(&writer);
        return writer.first;
    }
    tell_budget(&writer);
    if (fc_backtest_failed(plan))
        say(&writer, NULL,
            "The backtest failed: your traffic changes more than its history foretells, so the share of "
            "futures below is too high.");
    tell_choice(&writer);
    tell_cost(&writer);
    if (fc_tell_today(plan))
        say(&writer, "Today", "%s", fc_tell_today(plan));
    if (fc_tell_signing(plan))
        say(&writer, "Sign", "%s", fc_tell_signing(plan));
    if (fc_tell_other_quotes(plan))
        say(&writer, "Not signed", "%s", fc_tell_other_quotes(plan));
    if (fc_tell_horizon(plan))
        say(&writer, "Horizon", "%s", fc_tell_horizon(plan));
    tell_api(&writer);
    (isnan(plan->answer->holds_in) ? tell_mean : tell_share)(&writer, fc_winner_of(plan));
    say(&writer, "Checked", "%s", tell_agreement(plan, fc_winner_of(plan)));
    tell_backtest(&writer);
    if (tell_always_on(plan)[0])
        say(&writer, "Saves", "%s", tell_always_on(plan));
    tell_risks(&writer);
    tell_rivals(&writer);
    tell_near_miss(&writer);
    tell_knowledge(&writer);
    tell_triggers(&writer);
    if (plan->answer->finding == FC_FOUND)
        tell_next_step(&writer);
    return writer.first;
}

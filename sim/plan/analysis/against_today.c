/* Plays today's strategy, unchanged, in the first of the futures that confirmed the winner. */
#include "sim/plan/analysis/analysis.h"
#include "sim/plan/answer/words.h"

enum { FUTURES = 20, FEWEST_FUTURES = 3, BISECTIONS = 40 };

#define MOST_REQUESTS 2e7 /* in all its exact runs, unless the fewest take more */
#define LARGE_ERROR 0.15
#define HOURS_NOISE 0.03
#define MOST_NODES 1e6

/* What `plan.held` takes off today's monthly bill, unless today's strategy states its commitments itself. */
static double saving_by_held(struct fc_planner *planner, const struct fc_strategy *strategy,
                             struct fc_outcome_list runs, int month)
{
    struct fc_replica_config config = {.instance = strategy->deployments->pools->hardware.instance};
    for (int i = 0; i < strategy->commitment_count; i++)
        if (strategy->commitments[i].kind != FC_SUSTAINED_USE)
            return 0;
    struct fc_commitment_choice held = {fc_list_held(planner->arena, &planner->whole.input, &config)};
    if (!fc_has_commitments(&held))
        return 0;
    double saving = fc_saving_in_month(&planner->whole.input, &held, runs, month);
    for (int i = 0; i < runs.count; i++)
        saving -= runs.items[i]->terms.saving / runs.count;
    return saving;
}

/* Of the held commitments that it has no use for, those that last until all that it signs has arrived. */
static double unused_in_force(const struct fc_finalist *winner)
{
    double fees = 0;
    for (int part = 0; winner->purchases && part < winner->part_count; part++) {
        const struct fc_purchase_problem *problem = &winner->purchases[part].problem;
        for (const struct fc_contract *each = problem->contracts;
             each < problem->contracts + problem->contract_count; each++)
            if (each->offer->use == FC_COVERS_NOTHING && each->offer->term > winner->month_in_force)
                fees += fc_contract_fee(*each);
    }
    return fees;
}

static enum fc_figure hours_observed(const struct fc_verification *verification)
{
    return isnan(verification->figures[FC_FIGURE_GPU_HOURS].observed) ? FC_FIGURE_REPLICA_HOURS
                                                                      : FC_FIGURE_GPU_HOURS;
}

/* Of today's simulated hours, those that production did without. They must not count as the winner's saving.
 */
static double share_never_used(const struct fc_verification *verification)
{
    struct fc_pair hours = verification->figures[hours_observed(verification)];
    double share = 1 - hours.observed / hours.simulated;
    return share > HOURS_NOISE && !verification->has_other_traffic ? share : 0;
}

/* The share of the node-hours that lie above `floor` nodes, but at any time at most `most` of the nodes above
 * `base`. */
static double share_above(struct fc_outcome_list runs, double floor, double most, double base)
{
    double above = 0, all = 0;
    for (int i = 0; i < runs.count; i++) {
        for (int at = 0; at < FC_NODE_QUANTILES; at++) {
            double nodes = runs.items[i]->nodes[at];
            above += fmax(fmin(nodes - floor, most * (nodes - base)), 0);
            all += nodes;
        }
    }
    return all > 0 ? above / all : 0;
}

/* The share of the rent that is spared when a fleet has `share` fewer node-hours. They come from what lies
 * above its fewest nodes, which production had too. Commitments cover `covered` of the node-hours, from the
 * bottom, and cost the same if they stand idle. */
static double share_spared(struct fc_outcome_list runs, double share, double covered)
{
    double low = 0, high = MOST_NODES, fewest = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        double committed = (low + high) / 2;
        *(share_above(runs, committed, 1, 0) > 1 - covered ? &low : &high) = committed;
    }
    for (int i = 0; i < runs.count; i++)
        fewest += (double)runs.items[i]->nodes[0] / runs.count;
    double varying = share_above(runs, fewest, 1, 0);
    return round(low) <= round(fewest)
               ? fmin(share, 1 - covered)
               : share_above(runs, low, share < varying ? share / varying : 1, fewest);
}

void fc_compare_with_today(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    const struct fc_finalist *winner = fc_winner_of(plan);
    if (!plan->today.running)
        return;
    struct fc_strategy_choice choice = {plan->today.verification.strategy, FC_BASELINE,
                                        .baseline = {plan->today.running, .is_unchanged = true}};
    struct fc_finalist today = {choice.name, .candidate = fc_new_candidate(planner, &planner->whole, choice),
                                .agreement.correction = FC_NO_CORRECTION};
    int futures = FC_MIN(FUTURES, winner->fresh.runs.count);
    struct fc_outcome_list runs;
    /* Its own load has been observed, and the error that was found there is already a floor on every other.
     */
    if (!isnan(plan->today.verification.step_time_spread))
        today.candidate->profile_error = planner->whole.input.calibrated_error;
    fc_read_candidate(today.candidate);
    today.fidelity = fc_fidelity_within(today.candidate, futures, MOST_REQUESTS);
    if (today.fidelity == FC_EXACT)
        futures = (int)fmin(futures, fmax(MOST_REQUESTS / planner->whole.load.requests, FEWEST_FUTURES));
    if (!today.candidate->scenario || !fc_play_fresh(planner, &today, today.fidelity, futures, &runs)) {
        if (today.candidate->problem)
            FC_LEFT_OUT(planner, "Today's deployment, which cannot run here: %s",
                        fc_show_reason(planner->arena, today.candidate->problem));
        return;
    }
    today.fresh = fc_estimate_of(today.candidate->scenario, runs, FC_NO_CORRECTION);
    struct fc_strategy_row *row = &plan->answer->today;
    /* The winner's cost is known from many more futures, and the ratio from the same ones. But a fixed
     * fleet's cost does not move with the winner's. */
    double cost = today.candidate->traits.is_constant && planner->whole.load.clients == 0
                      ? today.fresh.cost
                      : fc_cost_over(&today, winner) * winner->fresh.cost;
    *row = fc_finalist_row(plan, &today);
    const struct fc_strategy *strategy = today.candidate->scenario->strategies;
    int month = winner->month_in_force;
    double saving = saving_by_held(planner, strategy, runs, month),
           unused = fc_fees_in_vain(&planner->whole.input, &strategy->deployments->pools->hardware.instance,
                                    month);
    plan->today.discount = fc_mean_discount(&today) + saving;
    double rent = cost + fc_mean_discount(&today),
           fees = fmax(runs.items[0]->terms.paid,
                       (fc_fees_in_vain(&planner->whole.input, NULL, month) - unused) * FC_MONTH / FC_HOUR);
    double never_used = rent * share_spared(runs, share_never_used(&plan->today.verification),
                                            fees > 0 ? (fees + plan->today.discount) / rent : 0);
    /* The hours that are left out would have had some of the discount. */
    if (fees > 0)
        plan->today.discount -= rent * share_never_used(&plan->today.verification) - never_used;
    row->monthly_cost =
        fmax(cost - saving - never_used, fmin(fees, cost - saving)) + unused * FC_MONTH / FC_HOUR;
    plan->answer->saving_on_today = 1 - (winner->fresh.cost + unused_in_force(winner)) / row->monthly_cost;
}

static const char *tell_error(const struct fc_plan *plan)
{
    const struct fc_verification *verification = &plan->today.verification;
    bool has_gpus = hours_observed(verification) == FC_FIGURE_GPU_HOURS;
    double error = fc_pair_error(verification->figures[hours_observed(verification)]),
           least = plan->planner.whole.scenario->uncertainty.least_step_time;
    if (verification->has_other_traffic)
        return " Its simulation could not be checked, since the scenario's traffic is not what was observed.";
    if (isnan(error))
        return " Its simulation could not be checked, since no replicas were observed.";
    return FC_TEXT(" Replayed on what was observed, its simulation is off by %s in %s%s.%s%s",
                   fc_show_change(plan->arena, error, 1), has_gpus ? "GPU-hours" : "replica-hours",
                   least > 0
                       ? FC_TEXT("; from that and its latencies, no step time is given an error below %.1f%%",
                                 100 * least)
                       : "",
                   share_never_used(verification) > 0 ? " Today's cost leaves that excess out." : "",
                   verification->step_time_spread > LARGE_ERROR || fabs(error) > LARGE_ERROR
                       ? " That is too far to rely on: `fleetcast verify` looks for the cause."
                       : "");
}

static const char *tell_discounts(const struct fc_plan *plan)
{
    double billed = fc_billed_discount(fc_winner_of(plan)), net = fc_mean_discount(fc_winner_of(plan)),
           least = 0.005 * plan->answer->today.monthly_cost;
    if (net <= least)
        return "";
    return FC_TEXT(" Commitments take about %s a month off the winner's bill%s%s.",
                   fc_show_about(plan->arena, billed),
                   billed - net > least ? FC_TEXT(" (a net %s, after the replicas that only fill them)",
                                                  fc_show_about(plan->arena, net))
                                        : "",
                   plan->today.discount > 0
                       ? FC_TEXT(", and %s off today's", fc_show_about(plan->arena, plan->today.discount))
                       : "");
}

const char *fc_tell_today(const struct fc_plan *plan)
{
    const struct fc_strategy_row *today = &plan->answer->today;
    double saving = plan->answer->saving_on_today;
    if (!today->name)
        return NULL;
    return FC_TEXT(
        "%s costs %s today's deployment, which would %scost about %s a month and meets the SLA in %.0f of %d "
        "of the same %s.%s%s",
        unused_in_force(fc_winner_of(plan)) > 0 ? "With the fees that it leaves unused, it" : "It",
        fabs(saving) < 0.005 ? "the same as"
                             : FC_TEXT("%.0f%% %s than", 100 * fabs(saving), saving < 0 ? "more" : "less"),
        fc_winner_of(plan)->month_in_force ? "then " : "",
        fc_show_to_compare(plan->arena, today->monthly_cost, fc_winner_of(plan)->fresh.cost),
        today->holds * today->runs, today->runs, plan->answer->is_sampled ? "futures" : "runs",
        tell_discounts(plan), tell_error(plan));
}

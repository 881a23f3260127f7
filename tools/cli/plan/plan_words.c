#include "tools/cli/plan/plan_words.h"

#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/input/text/units.h"
#include "sim/study/plan/climb.h"
#include "tools/cli/print/table.h"

#define TEXT(...) fc_arena_printf(plan->planner.arena, __VA_ARGS__)
#define SAY(...) fc_notes_add(notes, plan->planner.arena, __VA_ARGS__)

#define SAME_COST 0.0005

const char *fc_plan_money(const struct fc_plan *plan, double amount)
{
    return fabs(amount) < 1000 ? fc_show_money(plan->planner.arena, amount)
                               : fc_show_number(plan->planner.arena, amount, 0);
}

const char *fc_plan_percent(const struct fc_plan *plan, double share)
{
    return TEXT("%.*f%%", fabs(share) < 0.0995 && share != 0, 100 * share);
}

double fc_plan_target(const struct fc_plan *plan, int workload)
{
    return plan->planner.scenario->workloads[workload].sla.target;
}

const char *fc_plan_attainment(const struct fc_plan *plan, const struct fc_standing *standing)
{
    return fc_show_attainment(plan->planner.arena, standing->attainment,
                              fc_plan_target(plan, standing->weakest));
}

static const char *share_of_replica(const struct fc_plan *plan, const struct fc_pool *pool)
{
    return pool->nodes_per_replica > 1 ? TEXT("%d nodes", pool->nodes_per_replica)
                                       : TEXT("%g", (double)pool->replica_parts / pool->gpu_parts);
}

static const char *describe_pools(const struct fc_plan *plan, const struct fc_deployment *deployment)
{
    static const char *const purchases[] = {"on demand", "spot", "owned", "in a capacity block", "when idle"};
    const char *text = "", *previous = "";
    for (const struct fc_pool *pool = deployment->pools; pool < deployment->pools + deployment->pool_count;
         pool++) {
        const struct fc_instance *instance = &pool->hardware.instance;
        const char *hardware =
            TEXT("%s (%d x %s, %s to a replica) ",
                 strcmp(instance->name, "custom") != 0 ? instance->name : "your instance", instance->gpus,
                 instance->accelerator ? instance->accelerator->name : "GPU", share_of_replica(plan, pool));
        text = TEXT("%s%s%s%s", text,
                    !text[0]                   ? ""
                    : deployment->resize.surge ? ", resized at times to "
                                               : ", then ",
                    deployment->resize.surge || strcmp(hardware, previous) != 0 ? hardware : "",
                    purchases[pool->purchase]);
        if (pool + 1 < deployment->pools + deployment->pool_count && pool->max < 1000000)
            text = TEXT("%s for up to %d", text, pool->max);
        previous = hardware;
    }
    return text;
}

static const char *describe_commitment(const struct fc_plan *plan, const struct fc_commitment *commitment)
{
    if (commitment->kind == FC_SUSTAINED_USE)
        return "the discount for sustained use";
    const char *term = commitment->term % FC_YEAR ? TEXT("%s", fc_format_duration(commitment->term).text)
                                                  : TEXT("%dy", (int)(commitment->term / FC_YEAR));
    if (commitment->kind == FC_SAVINGS_PLAN)
        return TEXT("a savings plan of %s an hour for %s", fc_plan_money(plan, commitment->spend), term);
    return TEXT("%d node%s %s for %s", commitment->count, commitment->count == 1 ? "" : "s",
                commitment->kind == FC_RESERVED        ? "reserved"
                : commitment->kind == FC_COMMITTED_USE ? "committed"
                                                       : "in a block",
                term);
}

const char *fc_describe_finalist(const struct fc_plan *plan, const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->scenario->strategies;
    const struct fc_standing *standing = fc_best_known(plan, finalist->candidate);
    const char *text = "";
    for (int i = 0; i < strategy->deployment_count; i++) {
        const struct fc_deployment *deployment = &strategy->deployments[i];
        const struct fc_sharding *sharding = &deployment->pools->hardware.sharding;
        const char *what =
            sharding->model && !deployment->api
                ? TEXT("%s at %s", fc_model_name(sharding->model), fc_precision_names[sharding->precision])
            : strategy->deployment_count > 1 ? deployment->name
                                             : "the service";
        if (sharding->model && (deployment->decoder || deployment->prefiller))
            what = TEXT("%s of %s", deployment->decoder ? "prefill" : "decoding", what);
        double replicas = 0;
        for (int run = 0; run < standing->runs; run++)
            replicas += fc_trial_deployments(standing->trials[run])[i].replicas / standing->runs;
        text = TEXT("%s%s%s", text, i ? "; " : "",
                    deployment->api ? TEXT("%s from a pay-per-token API", what)
                    : deployment->job
                        ? TEXT("%s on %s", deployment->name, describe_pools(plan, deployment))
                        : TEXT("%s on %s, under the %s policy with %.3g replica%s on average", what,
                               describe_pools(plan, deployment), deployment->scaling.type->name, replicas,
                               fabs(replicas - 1) < 0.0005 ? "" : "s"));
    }
    for (int i = 0; i < strategy->commitment_count; i++)
        text = TEXT("%s%s%s", text, i ? " and " : "; ", describe_commitment(plan, &strategy->commitments[i]));
    return text;
}

static int largest(const double *values, int count)
{
    int found = 0;
    for (int i = 1; i < count; i++)
        found = values[i] > values[found] ? i : found;
    return found;
}

static const char *binding_limit(const struct fc_plan *plan, const struct fc_standing *standing)
{
    static const char *const causes[FC_CAUSES] = {
        [FC_CAUSE_COLD_START] = "cold starts", [FC_CAUSE_QUEUEING] = "queueing",
        [FC_CAUSE_SLOW_BATCH] = "slow steps",  [FC_CAUSE_SPOT_LOSS] = "lost spot nodes",
        [FC_CAUSE_REJECTION] = "rejections",   [FC_CAUSE_CRASH] = "crashes"};
    const struct fc_workload *workload = &plan->planner.scenario->workloads[standing->weakest];
    struct fc_workload_tally tally = fc_standing_tally(standing, standing->weakest);
    if (fc_is_job(workload))
        return TEXT("the deadline of %s", workload->name);
    int limit = largest(tally.by_limit, FC_LIMITS);
    const char *cause = causes[largest(tally.by_cause, FC_CAUSES)];
    if (limit == FC_LIMIT_COMPLETION)
        return TEXT("completing the requests of %s, through %s", workload->name, cause ? cause : "failures");
    return TEXT("the %s limit of %s on %s, through %s",
                limit == FC_LIMIT_TTFT  ? "ttft"
                : limit == FC_LIMIT_E2E ? "e2e"
                                        : "tpot",
                fc_format_duration(limit == FC_LIMIT_TTFT  ? workload->sla.ttft
                                   : limit == FC_LIMIT_E2E ? workload->sla.e2e
                                                           : workload->sla.tpot)
                    .text,
                workload->name, cause ? cause : "failures");
}

static const char *shortcoming(const struct fc_plan *plan, const struct fc_candidate *candidate)
{
    const struct fc_standing *standing = fc_best_known(plan, candidate);
    if (standing->strain > 1)
        return TEXT("misses %s", binding_limit(plan, standing));
    if (candidate->judgement == FC_TOO_RARE)
        return TEXT(
            "its outages or crashes are too rare to judge; raise `duration` or `replications` to span %d",
            FC_FEWEST_UPSETS);
    if (candidate->judgement == FC_TOO_CLOSE)
        return TEXT("too near its target to confirm in %d runs: it may attain only %s", standing->runs,
                    fc_show_attainment(plan->planner.arena, candidate->attainment_bound,
                                       fc_plan_target(plan, candidate->bound_workload)));
    return candidate->judgement == FC_CONFIRMED ? NULL : "not confirmed on fresh seeds";
}

const char *fc_plan_remark(const struct fc_plan *plan, const struct fc_candidate *candidate)
{
    const char *fault = shortcoming(plan, candidate);
    if (fault || candidate == plan->finalists->candidate)
        return fault ? fault : plan->finding == FC_OVER_BUDGET ? "over the budget" : "";
    const struct fc_standing *own = fc_best_known(plan, candidate),
                             *best = fc_best_known(plan, plan->finalists->candidate);
    struct fc_interval gap = fc_cost_gap(own, best);
    if (fc_too_close(gap))
        return own->cost == best->cost ? "costs the same" : "too close in cost to call";
    if (gap.mean < 0)
        return "cheaper, but not confirmed as strictly as a winner must be";
    return TEXT("costs %s more (%s)%s%s", fc_plan_money(plan, gap.mean),
                fc_plan_percent(plan, gap.mean / best->cost),
                fabs(own->cost - best->cost - gap.mean) < 0.5 ? "" : " on the same seeds",
                fc_is_over_budget(plan, own->cost) ? ", and is over the budget" : "");
}

/* The offer names no provider. */
static bool assumes_savings_plan(const struct fc_plan *plan)
{
    const struct fc_strategy *strategy = plan->finalists->scenario->strategies;
    bool one_provider = plan->limits.providers && plan->limits.providers->count == 1;
    if (plan->limits.savings_plan.discount == 0 || plan->limits.savings_plan.provider || one_provider ||
        fc_stated_default(&plan->planner, "instance"))
        return false;
    for (int i = 0; i < strategy->commitment_count; i++)
        if (strategy->commitments[i].kind == FC_SAVINGS_PLAN)
            return true;
    return false;
}

static void tell_cost(const struct fc_plan *plan, struct fc_notes *notes)
{
    const struct fc_scenario *scenario = plan->planner.scenario;
    const struct fc_standing *standing = fc_best_known(plan, plan->finalists->candidate);
    struct fc_interval cost = fc_standing_cost(standing);
    const struct fc_terms *terms = &standing->trials[0]->terms;
    SAY("It costs %s a month, ± %s at 95%%%s%s.", fc_plan_money(plan, cost.mean),
        fc_plan_money(plan, cost.error < 0.005 ? 0 : cost.error),
        fc_standing_mean(standing, FC_VAR_PENALTY) > 0 ? ", with penalties" : "",
        scenario->duration - scenario->burn_in < FC_WEEK ? "; that is extrapolated from less than a week"
                                                         : "");
    if (terms->obligation > 0)
        SAY("Its commitments bind you to pay %s in all.", fc_plan_money(plan, terms->obligation));
    if (assumes_savings_plan(plan))
        SAY("Your savings plan is taken to hold at every provider. If it does not cover these nodes, set "
            "plan.savings_plan.provider.");
    if (fc_purchase_price(plan->finalists) > 0)
        SAY("Its own nodes cost %s to buy.", fc_plan_money(plan, fc_purchase_price(plan->finalists)));
}

static void tell_confidence(const struct fc_plan *plan, struct fc_notes *notes)
{
    const struct fc_candidate *winner = plan->finalists->candidate;
    const struct fc_standing *standing = fc_best_known(plan, winner);
    const struct fc_workload *workload = &plan->planner.scenario->workloads[winner->bound_workload];
    struct fc_workload_tally tally = fc_standing_tally(standing, winner->bound_workload);
    struct fc_arena *arena = plan->planner.arena;
    const char *opening =
        TEXT("In %d runs on seeds that the search never saw, %s%s attained %s against a target of %g%%",
             standing->runs, workload->name,
             plan->planner.scenario->workload_count > 1 ? ", the workload nearest its limit," : "",
             fc_show_attainment(arena, tally.requests > 0 ? 1 - tally.breaches / tally.requests : 1,
                                workload->sla.target),
             100 * workload->sla.target);
    if (winner->attainment_bound == 1)
        SAY("%s. No breach was seen, which does not prove that none can happen.", opening);
    else
        SAY("%s; with %g%% confidence it is at least %s.", opening, 100 * plan->limits.confidence,
            fc_show_attainment(arena, winner->attainment_bound, workload->sla.target));
}

static void tell_yardsticks(const struct fc_plan *plan, struct fc_notes *notes)
{
    double cost = fc_best_known(plan, plan->finalists->candidate)->cost;
    double always = plan->always_on ? fc_best_known(plan, plan->always_on)->cost : NAN;
    double oracle = plan->oracle ? fc_best_known(plan, plan->oracle)->cost : NAN;
    if (fabs(cost / always - 1) < SAME_COST)
        SAY("The winner costs the same as always-on sized for the peak, on demand.");
    else if (plan->always_on)
        SAY("The winner costs %s %s than the %s of always-on sized for the peak, on demand on the same "
            "hardware%s.",
            fc_plan_percent(plan, fabs(1 - cost / always)), cost < always ? "less" : "more",
            fc_plan_money(plan, always),
            cost < always ? "" : TEXT(" (%s), so add that to the candidates", plan->always_on->name));
    else if (!plan->lab.spent)
        SAY("No always-on fleet of the same hardware, on demand, was found to compare it with.");
    if (oracle < (1 - SAME_COST) * cost)
        SAY("An oracle that knew every request in advance would cost %s, so the winner is %s above that "
            "bound.",
            fc_plan_money(plan, oracle), fc_plan_percent(plan, cost / oracle - 1));
    else if (plan->oracle)
        SAY("An oracle that follows each minute's demand would cost %s, so foresight has nothing to add.",
            fc_plan_money(plan, oracle));
}

static void tell_failure(const struct fc_plan *plan, struct fc_notes *notes)
{
    if (plan->finding == FC_NONE_RUNS)
        SAY("There is nothing to choose: %s", plan->why_none);
    else if (plan->finding == FC_NONE_MEETS)
        SAY("No strategy that was tried meets the SLA.");
    else
        SAY("No strategy could be confirmed to meet the SLA%s.",
            plan->lab.spent ? " within the budget; raise --runs or --time, and it carries on" : "");
    if (!plan->finalist_count)
        return;
    const struct fc_candidate *nearest = plan->finalists->candidate;
    const struct fc_standing *standing = fc_best_known(plan, nearest);
    SAY("The nearest is %s: %s.", nearest->name, fc_describe_finalist(plan, plan->finalists));
    SAY("It attains %s against a target of %g%%, for %s a month.", fc_plan_attainment(plan, standing),
        100 * fc_plan_target(plan, standing->weakest), fc_plan_money(plan, standing->cost));
    if (standing->strain > 1)
        SAY("What binds is %s.", binding_limit(plan, standing));
    else
        SAY("It is not recommended: %s.", shortcoming(plan, nearest));
    const char *quota = fc_node_text(fc_stated_default(&plan->planner, "scaling"), "max");
    if (quota && standing->strain > 1 && !plan->planner.scenario->strategy_count)
        SAY("No fleet was tried beyond the quota in defaults.scaling.max, which is %s.", quota);
}

struct fc_notes fc_plan_verdict(const struct fc_plan *plan)
{
    struct fc_notes verdict = {0}, *notes = &verdict;
    if (plan->finding > FC_OVER_BUDGET) {
        tell_failure(plan, notes);
        return verdict;
    }
    const struct fc_candidate *winner = plan->finalists->candidate;
    double budget = plan->limits.budget * FC_MONTH / FC_HOUR;
    if (plan->finding == FC_OVER_BUDGET)
        SAY("Nothing that meets the SLA fits the budget of %s a month: what binds is the budget, by %s. The "
            "nearest is %s.",
            fc_plan_money(plan, budget), fc_plan_money(plan, fc_best_known(plan, winner)->cost - budget),
            winner->name);
    else
        SAY("Choose %s%s.", winner->name,
            plan->planner.cut_short ? ", the cheapest found before the budget ran out" : "");
    SAY("That is %s.", fc_describe_finalist(plan, plan->finalists));
    tell_cost(plan, notes);
    tell_confidence(plan, notes);
    if (fc_tell_rough_guess(plan))
        SAY("%s", fc_tell_rough_guess(plan));
    if (fc_tell_thin_margin(plan))
        SAY("%s", fc_tell_thin_margin(plan));
    tell_yardsticks(plan, notes);
    return verdict;
}

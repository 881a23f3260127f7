/* Carries a cost from a few futures over to those that confirmed a finalist. */
#include "sim/plan/analysis/analysis.h"

/* Of the one node that each deployment keeps at any size, as its share of the bill in the cheapest future. */
static double cost_of_last_nodes(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    const struct fc_run_outcome *cheapest = NULL;
    double kept = 0, all = 0;
    for (int i = 0; i < finalist->fresh.runs.count; i++)
        if (!cheapest || finalist->fresh.runs.items[i]->cost < cheapest->cost)
            cheapest = finalist->fresh.runs.items[i];
    if (!cheapest || finalist->candidate->traits.scales_to_zero)
        return 0;
    for (int i = 0; i < strategy->deployment_count; i++) {
        double replicas = strategy->deployments[i].api ? 0 : fc_deployment_outcomes(cheapest)[i].replicas;
        kept += fmin(replicas, strategy->deployments[i].pools->replicas_per_node);
        all += replicas;
    }
    return all > 0 ? fmin(cheapest->cost - cheapest->excess, finalist->fresh.cost) * kept / all : 0;
}

static double scaled_cost(const struct fc_finalist *finalist, double fresh, double least, double changed,
                          double plain)
{
    if (!(plain > 0))
        return changed;
    /* Jobs belong to no part, and stay as they are. */
    if (finalist->part_count > 1 && fresh > 1.1 * plain)
        return fresh + changed - plain;
    if (changed >= plain)
        return fresh * (changed / plain);
    return changed <= least ? changed : least + (changed - least) * (fresh - least) / (plain - least);
}

double fc_cost_as_confirmed(const struct fc_plan *plan, const struct fc_finalist *finalist, double changed,
                            double plain, bool keeps_fees)
{
    double fees = keeps_fees && finalist->fresh.runs.count ? finalist->fresh.runs.items[0]->terms.paid : 0;
    fees = fmax(fees, fc_held_fees(finalist));
    double least = fmax(cost_of_last_nodes(finalist), fees);
    return fmax(scaled_cost(finalist, fc_finalist_row(plan, finalist).monthly_cost, least, changed, plain),
                fees);
}

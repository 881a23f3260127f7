/* Keeps the winner's replicas running on every node that it holds or signs for. The search has no reason to,
 * since that saves no money, but it costs none either and spares users the cold starts. */
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/design.h"

/* A bill that is matched by the hour lets an idle node pay for a little of the peak. */
#define SAME_COST 1.01

/* Once all that is signed has arrived. */
static double paid_nodes(const struct fc_commitment_choice *choice)
{
    double nodes = 0;
    for (int i = 0; i < fc_contracts_of(choice); i++)
        nodes += fc_contract_in(choice, i, fc_month_in_force(choice)).count;
    return nodes;
}

/* In the winner's place. A schedule may have become the fixed fleet that is a runner-up. */
static void put_first(struct fc_finalist_list *finalists, struct fc_finalist *winner)
{
    int kept = 1;
    finalists->items[0] = winner;
    for (int i = 1; i < finalists->count; i++)
        if (strcmp(finalists->items[i]->name, winner->name) != 0)
            finalists->items[kept++] = finalists->items[i];
    finalists->count = kept;
}

void fc_use_paid_nodes(struct fc_plan *plan)
{
    struct fc_planner *planner = &plan->planner;
    struct fc_finalist *winner = fc_winner_of(plan);
    struct fc_pick *parts = FC_NEW(planner->arena, struct fc_pick, (size_t)winner->part_count);
    bool differs = false;
    for (int i = 0; i < winner->part_count; i++) {
        parts[i] = winner->parts[i];
        struct fc_pick raised = {fc_with_nodes_kept(planner, parts[i], paid_nodes(&winner->commitments[i])),
                                 parts[i].rung};
        if (raised.ladder &&
            fc_play_rungs(planner,
                          &(struct fc_rung_order){&raised.ladder->plain, raised.rung,
                                                  fc_stage_futures(parts[i].ladder, FC_SCREENING)},
                          1) &&
            raised.ladder->plain.runs[raised.rung].outcomes) {
            parts[i] = raised;
            differs = true;
        }
    }
    struct fc_finalist *safer = differs ? fc_finalist_for(planner, parts, winner->part_count) : NULL;
    if (!safer || !fc_change_commitments(planner, safer, winner->commitments) ||
        !fc_judge_finalist(planner, safer, FC_AS_WINNER) || safer->judgement != FC_CONFIRMED ||
        safer->fresh.cost > SAME_COST * winner->fresh.cost)
        return;
    safer->month_in_force = winner->month_in_force;
    safer->may_be_oversized = winner->may_be_oversized;
    safer->is_ranked_by_horizon = winner->is_ranked_by_horizon;
    safer->horizon_factor = winner->horizon_factor;
    safer->purchases = winner->purchases;
    safer->horizon = winner->horizon;
    safer->stresses = winner->stresses;
    safer->unraised = winner;
    put_first(&plan->finalists, safer);
}

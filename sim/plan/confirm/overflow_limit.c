#include "sim/plan/confirm/overflow_limit.h"

#include "sim/plan/space/moves.h"

/* NULL where it would turn a search with the flow model into a far slower one with the exact engine. */
static struct fc_ladder *ladder_beside(struct fc_planner *planner, struct fc_pick pick,
                                       struct fc_design design)
{
    struct fc_ladder *ladder = fc_ladder_for(planner, pick.ladder->service, design);
    if (!ladder || (ladder->is_ruled_out && !ladder->is_set_aside))
        return NULL;
    bool is_new = !ladder->traits;
    struct fc_candidate *first = fc_candidate_at(planner, (struct fc_pick){ladder, ladder->start});
    fc_read_candidate(first);
    bool is_too_slow = first->obstacle && !pick.ladder->needs_exact;
    /* No other search may take it up, unless it wins here. */
    if (is_new) {
        ladder->is_ruled_out = true;
        ladder->is_set_aside = !is_too_slow;
    }
    if (is_too_slow)
        return NULL;
    if (!ladder->is_corrected)
        ladder->plain.results.allowance = pick.ladder->plain.results.allowance;
    if (ladder->sizes)
        ladder->plain.results.start = FC_MIN(pick.rung, ladder->count - 1);
    return ladder;
}

struct fc_pick fc_tighten_overflow(struct fc_planner *planner, struct fc_pick failed, struct fc_pick best,
                                   enum fc_stage stage)
{
    const struct fc_design *design = fc_design_of(failed.ladder);
    if (!design || (design->overflow_at == 0 && design->policy >= FC_PLAN_AUTOSCALED) ||
        fc_screened_cost(failed) >= FC_WORTH_A_CHANGE * fc_screened_cost(best))
        return best;
    struct fc_design designs[FC_TIGHTER_LIMITS] = {*design, *design};
    struct fc_ladder *ladders[FC_TIGHTER_LIMITS + 1] = {best.ladder};
    struct fc_ladder_list list = {ladders, best.ladder != NULL};
    for (int i = 0, count = fc_move_tighter_overflow(failed.ladder->service, designs); i < count; i++) {
        struct fc_ladder *ladder = ladder_beside(planner, failed, designs[i]);
        if (ladder && ladder != best.ladder)
            ladders[list.count++] = ladder;
    }
    if (list.count == (best.ladder != NULL))
        return best;
    struct fc_pick found = fc_cheapest_at(planner, list, stage);
    if (!(fc_screened_cost(found) < FC_WORTH_A_CHANGE * fc_screened_cost(best)))
        return best;
    found.ladder->is_ruled_out = found.ladder->is_set_aside = false;
    found.ladder->is_contender |= stage == FC_FINAL;
    return found;
}

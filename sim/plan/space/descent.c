/* Coordinate descent on the futures of the screening. A *move* changes one choice of a design; moves.c has
 * them. Each of its alternatives is sized, and one is kept if it saves 1%, or is safer for free. */
#include "sim/plan/space/descent.h"

#include "sim/plan/search/stages.h"
#include "sim/plan/space/left_out.h"

#define SAME_COST 1.0005
/* In breaches over those allowed, and the last a share of them. */
#define NEAR_THE_LIMIT 0.5
#define CLEAR_MISS 2.0
#define CLEARLY_SAFER 0.7
#define WORTH_IMPROVING 1.4 /* a design's cost over the best */
#define NEAR_THE_BEST 1.15
#define MOST_EXACT_REQUESTS 5e5 /* in a run of a change that only the exact engine can play */

bool fc_descent_goes_on(const struct fc_descent *descent)
{
    return fc_evaluator_can_run(descent->planner->evaluator) && !descent->planner->is_cut_short;
}

struct fc_pick fc_size_designs(struct fc_descent *descent, struct fc_pick incumbent,
                               const struct fc_design *designs, int count)
{
    struct fc_ladder *ladders[FC_MOST_ALTERNATIVES + 1] = {incumbent.ladder};
    struct fc_ladder_list list = {ladders, incumbent.ladder != NULL};
    for (int i = 0; i < count; i++) {
        struct fc_ladder *ladder = fc_ladder_for(descent->planner, descent->service, designs[i]);
        if (ladder && ladder != incumbent.ladder)
            ladders[list.count++] = ladder;
    }
    if (list.count)
        fc_order_futures(descent->planner, (struct fc_pick){*ladders, (*ladders)->start},
                         fc_stage_futures(*ladders, FC_SCREENING));
    struct fc_pick found = fc_cheapest_of(descent->planner, list, FC_SCREENING);
    if (fc_screened_cost(found) < fc_screened_cost(descent->best))
        descent->best = found;
    if (found.ladder && !found.ladder->traits->uses_api)
        descent->own_cost = fmin(descent->own_cost, fc_screened_cost(found));
    for (size_t i = 0; found.ladder && i < descent->replicas.count; i++)
        if (fc_design_of(found.ladder)->replica == &descent->replicas.items[i] &&
            fc_screened_cost(found) < fc_screened_cost(descent->picks[i]))
            descent->picks[i] = found;
    return found;
}

static const char *obstacle_on(struct fc_planner *planner, struct fc_ladder *ladder)
{
    struct fc_candidate *candidate = fc_candidate_at(planner, (struct fc_pick){ladder, ladder->start});
    fc_read_candidate(candidate);
    return candidate->obstacle;
}

int fc_drop_unaffordable(struct fc_descent *descent, struct fc_pick incumbent, struct fc_design *designs,
                         int count)
{
    struct fc_planner *planner = descent->planner;
    int kept = 0;
    if (!incumbent.ladder || incumbent.ladder->needs_exact ||
        descent->service->load.requests <= MOST_EXACT_REQUESTS)
        return count;
    for (int i = 0; i < count; i++) {
        struct fc_ladder *ladder = fc_ladder_for(planner, descent->service, designs[i]);
        const char *obstacle = ladder ? obstacle_on(planner, ladder) : NULL;
        if (!obstacle) {
            designs[kept++] = designs[i];
            continue;
        }
        ladder->is_ruled_out = true;
        FC_LEFT_OUT(
            planner, "%s, since the flow model cannot represent %s, and exact runs would take too long.",
            designs[i].overflow_at > 0 ? "Overflow to the API" : "Splitting prefill from decode", obstacle);
    }
    return kept;
}

/* Whole nodes often leave two designs at one price. If the first is near its limit, more futures may yet sink
 * it, and cost a node that a safer one would not. */
static bool is_safer_for_free(struct fc_pick change, struct fc_pick pick)
{
    if (!change.ladder || !pick.ladder || fc_screened_cost(change) > SAME_COST * fc_screened_cost(pick))
        return false;
    const struct fc_cell *changed = change.ladder->plain.results.rungs[change.rung].cells,
                         *own = pick.ladder->plain.results.rungs[pick.rung].cells;
    double before = 0, after = 0, worst = 0;
    for (int f = 0; f < FC_MOST_SEARCH_FUTURES; f++) {
        if (!changed[f].is_known || !own[f].is_known)
            continue;
        before += fmin(own[f].ratio, CLEAR_MISS);
        after += fmin(changed[f].ratio, CLEAR_MISS);
        worst = fmax(worst, own[f].ratio);
    }
    return worst > NEAR_THE_LIMIT && after < CLEARLY_SAFER * before;
}

/* A lone replica passes no request to another that lacks its prefix, and so can hold where two do not. A
 * search from above would stop short of it. */
static void start_at_size_of(struct fc_descent *descent, struct fc_pick pick, const struct fc_design *designs,
                             int count)
{
    for (int i = 0; pick.ladder && designs->policy == FC_PLAN_FIXED && i < count; i++) {
        struct fc_ladder *ladder = fc_ladder_for(descent->planner, descent->service, designs[i]);
        if (ladder)
            ladder->plain.results.start = pick.rung;
    }
}

void fc_make_move(struct fc_descent *descent, struct fc_design *design, struct fc_pick *pick, fc_move *move)
{
    struct fc_design designs[FC_MOST_ALTERNATIVES];
    for (int i = 0; i < FC_MOST_ALTERNATIVES; i++)
        designs[i] = *design;
    int count = move(descent->service, designs);
    if (move == fc_move_overflow)
        count = fc_drop_unaffordable(descent, *pick, designs, count);
    if (!count || !fc_descent_goes_on(descent))
        return;
    if (move == fc_move_looser_overflow)
        start_at_size_of(descent, *pick, designs, count);
    struct fc_pick best = descent->best, found = fc_size_designs(descent, *pick, designs, count);
    if (fc_screened_cost(found) < FC_WORTH_A_CHANGE * fc_screened_cost(*pick) ||
        is_safer_for_free(found, *pick)) {
        descent->best = descent->best.ladder == pick->ladder ? found : descent->best;
        *pick = found;
        *design = *fc_design_of(found.ladder);
    } else if (found.ladder && found.ladder != pick->ladder) {
        /* It is not worth the trouble of setting up, and must not win by a hair later. */
        found.ladder->is_ruled_out = found.ladder->is_set_aside = true;
        descent->best = best;
    }
    /* One that lost is the same fleet with more to set up, and so no runner-up to offer. Nor may a router win
     * a tie on one replica, where it does nothing, and then be the one with which the fleet grows. */
    for (int i = 0; (move == fc_move_overflow || move == fc_move_looser_overflow || move == fc_move_router) &&
                    pick->ladder && i < count;
         i++) {
        struct fc_ladder *ladder = fc_ladder_for(descent->planner, descent->service, designs[i]);
        if (ladder && ladder != pick->ladder)
            ladder->is_ruled_out = ladder->is_set_aside = true;
    }
}

bool fc_is_worth_improving(const struct fc_descent *descent, struct fc_pick pick)
{
    return !pick.ladder || fc_screened_cost(pick) <= WORTH_IMPROVING * fc_screened_cost(descent->best);
}

void fc_speed_up_starts(struct fc_descent *descent, struct fc_design *design, struct fc_pick *pick)
{
    unsigned before = design->mitigations;
    fc_make_move(descent, design, pick, fc_move_faster_starts);
    if (design->mitigations != before)
        fc_make_move(descent, design, pick, fc_move_hold);
}

void fc_improve(struct fc_descent *descent, struct fc_design design, struct fc_pick pick)
{
    static fc_move *const moves[] = {
        fc_move_looser_overflow, fc_move_compile_cache, fc_move_floor,       fc_move_hold,
        fc_move_floor_share,     fc_move_quiet_days,    fc_move_spike_hours, fc_move_top_headroom,
        fc_move_top_cut,         fc_move_widening,      fc_move_buffer,      fc_move_room};
    if (!fc_is_worth_improving(descent, pick))
        return;
    size_t known = descent->service->ladder_count;
    if (pick.ladder)
        pick.ladder->is_tuned = true;
    for (size_t i = 0; i < FC_COUNT(moves); i++)
        fc_make_move(descent, &design, &pick, moves[i]);
    fc_speed_up_starts(descent, &design, &pick);
    /* It was sized by its idle timeout, at a target that was only a guess. */
    if (pick.ladder && design.policy == FC_PLAN_SCALE_TO_ZERO && !design.hold) {
        design.hold = pick.ladder->rungs[pick.rung]->choice.deployments->scaling.hold;
        fc_make_move(descent, &design, &pick, fc_move_target);
    }
    if (pick.ladder && fc_screened_cost(pick) <= NEAR_THE_BEST * fc_screened_cost(descent->best))
        fc_make_move(descent, &design, &pick, fc_move_shorter_hold);
    while (known < descent->service->ladder_count)
        descent->service->ladders[known++]->is_tuned = true;
}

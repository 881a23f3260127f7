/* Finds the designs that are worth judging, by coordinate descent on the futures of the screening.
 *
 * Terms. A *move* changes one choice of a design; moves.c has them. *Headroom* is the best fleet so far over
 * what one replica's capacity calls for.
 *
 * Steps:
 *   1. Take the replica with the least hopeful cost, and size a plain design of each policy on it.
 *   2. Make each move in turn on the best of each kind, as descent.c does.
 *   3. Carry the best design to other replicas, in order of their hopeful cost at that headroom, until none
 * could come near. Every instance that the user named is tried, and so are three accelerators, and for
 * traffic that is often idle two serverless replicas.
 *   4. If another replica is now the best, go through steps 1 and 2 on it, and carry the result to each
 * instance that was tried. Make a few moves on each named instance that comes close, and all of them if it
 * then leads.
 *   5. Carry the best design to spot, on the replicas where that could be cheaper than any fleet without an
 * API.
 *   6. Split prefill from decode on the best replica, in the ratios where that could be cheaper.
 *   7. List each design that overflows to an API again without it.
 *   8. More futures, or the exact engine, may make a winner of a design that was only carried. Make the moves
 * on that too.
 *
 * Invariant. Every design that was tried stays among the service's ladders, with its runs. */
#include "sim/plan/space/space.h"

#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/export/recipe.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/descent.h"
#include "sim/plan/space/left_out.h"
#include "sim/plan/space/plain_designs.h"
#include "sim/plan/space/splits.h"

enum { MOST_REPLICAS_TRIED = 6, ACCELERATORS_TRIED = 3, MOST_ON_SPOT = 2, SERVERLESS_TRIED = 2 };

#define CLOSE_RIVAL 1.25
#define BENEFIT_OF_DOUBT 0.85

/* Of a pick's mean fleet, over what the usual load needs. A fleet may have a node too many just by rounding.
 */
static double headroom_of(struct fc_pick pick)
{
    const struct fc_design *design = pick.ladder ? fc_design_of(pick.ladder) : NULL;
    if (!design || !design->replica)
        return 1;
    const struct fc_service *service = pick.ladder->service;
    const struct fc_run_outcome *const *outcomes = pick.ladder->plain.runs[pick.rung].outcomes;
    double replicas = 0, futures = 0;
    for (; futures < FC_MOST_SEARCH_FUTURES && outcomes[(int)futures]; futures++)
        replicas += fc_deployment_outcomes(outcomes[(int)futures])->replicas;
    double rate = design->policy == FC_PLAN_FIXED ? service->load.peak : service->load.mean;
    return (replicas / futures - design->replica->per_node) /
           fc_replicas_needed(service, design->replica, rate);
}

static enum fc_buying plain_buying(const struct fc_service *service, const struct fc_replica *replica)
{
    return fc_can_buy(service, replica, FC_ALL_ON_DEMAND) ? FC_ALL_ON_DEMAND
           : fc_can_buy(service, replica, FC_AS_STATED)   ? FC_AS_STATED
                                                          : FC_ALL_OWNED;
}

/* The router and the tiers come first, since the wrong ones can leave nothing that holds. */
static void choose_caching(struct fc_descent *descent, const struct fc_design *plain, int count,
                           struct fc_design *base)
{
    for (int i = 0; i < count; i++) {
        struct fc_design design = plain[(i + 1) % count];
        if (!fc_ladder_for(descent->planner, descent->service, design))
            continue;
        struct fc_pick pick = fc_size_designs(descent, (struct fc_pick){0}, &design, 1);
        fc_make_move(descent, &design, &pick, fc_move_router);
        fc_make_move(descent, &design, &pick, fc_move_tiers);
        base->load_factor = design.load_factor;
        base->kv_tiers = design.kv_tiers;
        return;
    }
}

/* Steps 1 and 2. */
static void descend_on(struct fc_descent *descent, const struct fc_replica *replica)
{
    struct fc_design designs[FC_MOST_ALTERNATIVES],
        base = {replica, .buying = plain_buying(descent->service, replica)};
    struct fc_pick picks[FC_MOST_ALTERNATIVES] = {{0}};
    int count = fc_list_plain_designs(descent->service, base, designs);
    if (descent->service->load.shares_prefixes)
        choose_caching(descent, designs, count, &base);
    fc_list_plain_designs(descent->service, base, designs);
    descent->is_tried[replica - descent->replicas.items] = true;
    descent->is_tuned[replica - descent->replicas.items] = true;
    for (int i = 0; i < count && fc_descent_goes_on(descent); i++)
        picks[i] = fc_size_designs(descent, (struct fc_pick){0}, &designs[i], 1);
    /* However dear a fixed or scheduled fleet is for the peak, a small one that overflows may be the cheapest
     * of all. Those go first, which may spare the autoscalers their far longer search. */
    for (int autoscales = 0; autoscales < 2; autoscales++)
        for (int i = 0; i < count; i++)
            if ((designs[i].policy >= FC_PLAN_AUTOSCALED) == autoscales &&
                (!autoscales || fc_is_worth_improving(descent, picks[i])) &&
                fc_ladder_for(descent->planner, descent->service, designs[i]))
                fc_make_move(descent, &designs[i], &picks[i], fc_move_overflow);
    for (int i = 0; i < count; i++)
        if (fc_ladder_for(descent->planner, descent->service, designs[i]))
            fc_improve(descent, designs[i], picks[i]);
    base.buying = FC_ALL_OWNED;
    if (fc_descent_goes_on(descent))
        fc_size_designs(descent, (struct fc_pick){0}, &base, 1);
}

/* The best that is neither owned nor an API; else a fixed fleet. */
static struct fc_design design_to_carry(const struct fc_descent *descent)
{
    const struct fc_design *best = descent->best.ladder ? fc_design_of(descent->best.ladder) : NULL;
    return best && best->replica && best->buying != FC_ALL_OWNED ? *best : (struct fc_design){0};
}

static struct fc_pick best_on_instance(const struct fc_descent *descent, const struct fc_replica *replica)
{
    struct fc_pick best = {0};
    for (size_t i = 0; i < descent->replicas.count; i++)
        if (strcmp(descent->replicas.items[i].config->instance.name, replica->config->instance.name) == 0 &&
            fc_screened_cost(descent->picks[i]) < fc_screened_cost(best))
            best = descent->picks[i];
    return best;
}

/* Those make up for slow starts, which another instance may not have. */
static bool keeps_spares(const struct fc_design *design)
{
    return design->buffer || design->mitigations & FC_SPARES;
}

/* An idle timeout that makes up for one instance's slow starts can multiply another's bill, and a floor can
 * be most of a small fleet. */
static bool stands_for(const struct fc_design *carried, const struct fc_design *plain, bool is_small)
{
    return carried->policy == plain->policy && !keeps_spares(carried) && !plain->closes &&
           !(is_small && carried->floor) &&
           (plain->policy != FC_PLAN_SCALE_TO_ZERO ||
            (carried->hold == plain->hold && carried->is_capped == plain->is_capped &&
             carried->mitigations == plain->mitigations));
}

/* Whole nodes, slow starts and billing rules can favour a policy on one instance and not on another. A named
 * instance is owed its own best design, so it gets every policy, and its replicas need only undercut each
 * other. */
static void carry_to(struct fc_descent *descent, const struct fc_replica *replica)
{
    const struct fc_service *service = descent->service;
    struct fc_design designs[FC_MOST_ALTERNATIVES] = {design_to_carry(descent)}, plain[FC_MOST_ALTERNATIVES];
    bool is_named = replica->config->is_named;
    struct fc_pick pick = is_named ? best_on_instance(descent, replica) : descent->best;
    designs[0].replica = replica;
    designs[0].buying = plain_buying(service, replica);
    if (pick.ladder && !designs[0].kv_tiers)
        designs[0].kv_tiers = fc_design_of(pick.ladder)->kv_tiers;
    designs[1] = (struct fc_design){replica, FC_PLAN_FIXED, designs[0].buying,
                                    .kv_tiers = designs[0].kv_tiers, .load_factor = designs[0].load_factor};
    descent->is_tried[replica - descent->replicas.items] = true;
    bool is_small = fc_replicas_needed(service, replica, service->load.peak) < 4 * replica->per_node;
    int count = 1 + (is_small || !pick.ladder), policies = fc_list_plain_designs(service, designs[1], plain);
    struct fc_design fixed = designs[1];
    for (int i = 0; i < policies; i++)
        if (plain[i].policy != FC_PLAN_FIXED && !stands_for(designs, &plain[i], is_small) &&
            (is_named || plain[i].policy == designs[0].policy || plain[i].policy == FC_PLAN_SCALE_TO_ZERO ||
             plain[i].closes))
            designs[count++] = plain[i];
    pick = fc_size_designs(descent, pick, designs, count);
    if (!pick.ladder)
        fc_make_move(descent, &fixed, &pick, fc_move_router);
    /* Its limit for overflow was another replica's. */
    if (designs->overflow_at > 0)
        fc_make_move(descent, designs, &pick, fc_move_overflow);
    /* A tier that the first replica could do without may be what a smaller pool lacks. */
    struct fc_design own = pick.ladder ? *fc_design_of(pick.ladder) : fixed;
    if (own.replica == replica && !own.kv_tiers)
        fc_make_move(descent, &own, &pick, fc_move_tiers);
}

static const char *accelerator_of(const struct fc_replica *replica)
{
    return replica->config->instance.accelerator ? replica->config->instance.accelerator->name : "";
}

/* Whether one that has been tried serves alike, on nodes as small, and is no dearer in any way. */
static bool is_dominated(const struct fc_descent *descent, const struct fc_replica *replica, double headroom)
{
    const struct fc_service *service = descent->service;
    for (const struct fc_replica *other = descent->replicas.items;
         other < descent->replicas.items + descent->replicas.count; other++)
        if (descent->is_tried[other - descent->replicas.items] && other->key == replica->key &&
            other->per_node <= replica->per_node &&
            1.1 * fc_hopeful_cost(service, other, plain_buying(service, other), headroom) <=
                fc_hopeful_cost(service, replica, plain_buying(service, replica), headroom))
            return true;
    return false;
}

static bool has_tried_accelerator(const struct fc_descent *descent, const struct fc_replica *replica)
{
    for (size_t i = 0; i < descent->replicas.count; i++)
        if (descent->is_tried[i] &&
            strcmp(accelerator_of(&descent->replicas.items[i]), accelerator_of(replica)) == 0)
            return true;
    return false;
}

/* One replica's capacity can mislead, as where a fleet spreads a cache thinly. So a named instance gets a
 * second layout, and more while none holds. */
static bool is_owed_a_try(const struct fc_descent *descent, const struct fc_replica *replica)
{
    int tried = 0;
    for (size_t i = 0; i < descent->replicas.count; i++)
        tried += descent->is_tried[i] && strcmp(descent->replicas.items[i].config->instance.name,
                                                replica->config->instance.name) == 0;
    return replica->config->is_named &&
           tried < (best_on_instance(descent, replica).ladder ? 2 : MOST_REPLICAS_TRIED);
}

/* Its hopeful cost is a whole node's whenever there is any traffic, but one that starts quickly may be paid
 * for a few minutes an hour. */
static bool is_wanted_as_serverless(const struct fc_descent *descent, const struct fc_replica *replica)
{
    int tried = 0;
    for (size_t i = 0; i < descent->replicas.count; i++)
        tried += descent->is_tried[i] && fc_is_serverless(&descent->replicas.items[i].config->instance);
    return tried < SERVERLESS_TRIED && fc_is_serverless(&replica->config->instance) &&
           fc_is_often_idle(&descent->service->load) &&
           fc_plan_allows(descent->service->input.limits.policies, "scale-to-zero");
}

static double learnt_headroom(const struct fc_descent *descent)
{
    return BENEFIT_OF_DOUBT * fmin(fmax(headroom_of(descent->best), 1), 3);
}

/* Whole nodes give the layouts of a small fleet one price. The one that leaves most of them spare is the
 * likeliest to hold, and the cheapest to grow. */
static bool has_more_room(const struct fc_service *service, const struct fc_replica *replica,
                          const struct fc_replica *other)
{
    return other && fc_replicas_needed(service, replica, service->load.peak) / replica->per_node <
                        fc_replicas_needed(service, other, service->load.peak) / other->per_node;
}

/* The untried replica with the least hopeful cost of those that are still wanted; NULL when none is. */
static const struct fc_replica *next_replica(const struct fc_descent *descent, int tried)
{
    const struct fc_service *service = descent->service;
    const struct fc_replica *next = NULL;
    double headroom = learnt_headroom(descent), least = INFINITY;
    double ceiling = fc_screened_cost(descent->best) / service->input.pins.multiplier;
    bool wants_rivals = descent->accelerators < FC_MIN(service->input.limits.finalists, ACCELERATORS_TRIED);
    for (size_t i = 0; i < descent->replicas.count; i++) {
        const struct fc_replica *each = &descent->replicas.items[i];
        double cost = descent->is_tried[i]
                          ? INFINITY
                          : fc_hopeful_cost(service, each, plain_buying(service, each), headroom);
        if ((cost < least || (cost == least && has_more_room(service, each, next))) &&
            ((tried < MOST_REPLICAS_TRIED && cost < ceiling && !is_dominated(descent, each, headroom)) ||
             is_owed_a_try(descent, each) || is_wanted_as_serverless(descent, each) ||
             (wants_rivals && !has_tried_accelerator(descent, each)))) {
            next = each;
            least = cost;
        }
    }
    return next;
}

static void carry_to_spot(struct fc_descent *descent, struct fc_design design,
                          const struct fc_replica *replica)
{
    struct fc_design designs[6];
    bool has_base =
        fc_replicas_needed(descent->service, replica, descent->service->load.peak) > replica->per_node;
    int count = 0;
    design.replica = replica;
    design.has_low_base = false;
    for (int warm = 0; warm < 2; warm++) {
        design.mitigations |= (unsigned)warm << FC_WARM_POOL;
        for (design.buying = has_base ? FC_SPOT_OVER_BASE : FC_ALL_SPOT; design.buying <= FC_ALL_SPOT;
             design.buying++) {
            designs[count++] = design;
            if (design.buying == FC_SPOT_OVER_BASE) {
                designs[count] = design;
                designs[count++].has_low_base = true;
            }
        }
    }
    fc_size_designs(descent, descent->best, designs, count);
}

/* Step 5. */
static void try_spot(struct fc_descent *descent)
{
    const struct fc_service *service = descent->service;
    const struct fc_design design = design_to_carry(descent);
    double headroom = learnt_headroom(descent), above = -1;
    for (int i = 0; i < MOST_ON_SPOT && fc_descent_goes_on(descent); i++) {
        const struct fc_replica *next = NULL;
        double least = descent->own_cost / service->input.pins.multiplier;
        for (const struct fc_replica *each = descent->replicas.items;
             each < descent->replicas.items + descent->replicas.count; each++) {
            double cost = fc_can_buy(service, each, FC_ALL_SPOT)
                              ? fc_hopeful_cost(service, each, FC_ALL_SPOT, headroom)
                              : INFINITY;
            if (cost > above && cost < least) {
                next = each;
                least = cost;
            }
        }
        if (!next)
            return;
        carry_to_spot(descent, design, next);
        above = least;
    }
}

/* Step 6. */
static void try_splits(struct fc_descent *descent, const struct fc_replica *first)
{
    struct fc_design together = design_to_carry(descent), designs[FC_MOST_SPLITS];
    together.replica = together.replica ? together.replica : first;
    if (!fc_descent_goes_on(descent))
        return;
    int count = fc_list_splits(
        descent->planner, descent->service,
        (struct fc_split_search){together, learnt_headroom(descent),
                                 fc_screened_cost(descent->best) / descent->service->input.pins.multiplier},
        designs);
    count = fc_drop_unaffordable(descent, descent->best, designs, count);
    if (count)
        fc_size_designs(descent, descent->best, designs, count);
}

/* Step 7. Once overflow has won, every later move and replica is tried with it, which would leave only the
 * first plain designs to stand for the best fleet without the API. */
static void add_without_overflow(const struct fc_descent *descent)
{
    struct fc_service *service = descent->service;
    for (size_t i = 0, count = service->ladder_count; i < count; i++) {
        struct fc_design design = *fc_design_of(service->ladders[i]);
        if (design.overflow_at > 0 && !service->ladders[i]->is_ruled_out) {
            design.overflow_at = 0;
            fc_ladder_for(descent->planner, service, design);
        }
    }
}

/* What the others were given was the first replica's best design, which may suit them as badly as it did the
 * new best. */
static void carry_again(struct fc_descent *descent)
{
    struct fc_design design = design_to_carry(descent);
    const struct fc_replica *best = design.replica;
    for (size_t i = 0; best && i < descent->replicas.count && fc_descent_goes_on(descent); i++) {
        design.replica = &descent->replicas.items[i];
        design.buying = plain_buying(descent->service, design.replica);
        struct fc_pick own = best_on_instance(descent, design.replica);
        if (design.replica != best && descent->is_tried[i] && own.ladder == descent->picks[i].ladder)
            fc_size_designs(descent, own.ladder ? own : descent->best, &design, 1);
    }
}

/* A design that was carried to a named instance was tuned on another, and a close rival is owed better. */
static void tune_named_rivals(struct fc_descent *descent)
{
    static fc_move *const moves[] = {fc_move_router, fc_move_hold, fc_move_floor};
    for (size_t i = 0; i < descent->replicas.count; i++) {
        const struct fc_replica *replica = &descent->replicas.items[i];
        struct fc_pick pick = descent->picks[i];
        if (!replica->config->is_named || !pick.ladder ||
            pick.ladder != best_on_instance(descent, replica).ladder)
            continue;
        struct fc_design design = *fc_design_of(pick.ladder);
        fc_make_move(descent, &design, &pick, fc_move_top_headroom);
        if (descent->is_tuned[i] || fc_screened_cost(pick) > CLOSE_RIVAL * fc_screened_cost(descent->best))
            continue;
        for (size_t move = 0; move < FC_COUNT(moves); move++)
            fc_make_move(descent, &design, &pick, moves[move]);
        fc_speed_up_starts(descent, &design, &pick);
        if (pick.ladder == descent->best.ladder)
            fc_improve(descent, design, pick);
    }
}

static void descend_from(struct fc_descent *descent, const struct fc_replica *first)
{
    const struct fc_replica *next;
    descend_on(descent, first);
    descent->accelerators = 1;
    for (int tried = 1; fc_descent_goes_on(descent) && (next = next_replica(descent, tried)); tried++) {
        descent->accelerators += !has_tried_accelerator(descent, next);
        carry_to(descent, next);
    }
    if ((next = design_to_carry(descent).replica) && next != first) {
        descend_on(descent, next);
        carry_again(descent);
    }
    tune_named_rivals(descent);
    try_spot(descent);
    try_splits(descent, first);
    add_without_overflow(descent);
}

void fc_add_catalog_ladders(struct fc_planner *planner, struct fc_service *service)
{
    struct fc_descent descent = {planner, service, .own_cost = INFINITY};
    planner->why_none = "no request arrives within `duration`, so there is no fleet to size";
    if (service->load.requests == 0)
        return;
    /* It takes few runs, and a search that is cut short must not sign for a fleet without having seen it. */
    struct fc_ladder *api = fc_ladder_for(planner, service, (struct fc_design){0});
    if (api)
        fc_cheapest_of(planner, (struct fc_ladder_list){&api, 1}, FC_SCREENING);
    planner->evaluator->stage = "1/7 load-testing replicas";
    descent.replicas = fc_screen_replicas(planner, service);
    descent.is_tried = FC_NEW(planner->arena, bool, descent.replicas.count + 1);
    descent.is_tuned = FC_NEW(planner->arena, bool, descent.replicas.count + 1);
    descent.picks = FC_NEW(planner->arena, struct fc_pick, descent.replicas.count + 1);
    planner->evaluator->stage = "1/7 searching";
    const struct fc_replica *first = next_replica(&descent, 0);
    if (first) {
        planner->why_none =
            "no policy in plan.policies suits this traffic, and has room to scale within the `min` and "
            "`max` of defaults.scaling";
        descend_from(&descent, first);
    }
    fc_note_left_out(planner, service, descent.replicas, descent.is_tried, !fc_descent_goes_on(&descent));
}

/* Step 8. */
bool fc_improve_winner(struct fc_planner *planner, struct fc_pick winner)
{
    const struct fc_design *design = fc_design_of(winner.ladder);
    struct fc_descent descent = {planner, winner.ladder->service, .best = winner};
    if (!design || !design->replica || winner.ladder->is_tuned)
        return false;
    planner->evaluator->stage = "2/7 improving the winner";
    fc_improve(&descent, *design, winner);
    add_without_overflow(&descent);
    return descent.best.ladder != winner.ladder;
}

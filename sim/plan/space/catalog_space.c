/* Finds the designs that are worth judging, by coordinate descent on the futures of the screening.
 *
 * Terms. A *move* changes one choice of a design; moves.c has them. *Headroom* is the best fleet so far over
 * what one replica's capacity calls for.
 *
 * Steps:
 *   1. Take the replica with the least hopeful cost, and size a plain design of each policy on it.
 *   2. Make each move in turn on the best of each kind, and keep a change that saves 1%, or is safer for
 * free.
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
 *
 * Invariant. Every design that was tried stays among the service's ladders, with its runs. */
#include "sim/plan/space/space.h"

#include <string.h>

#include "models/catalog/accelerator.h"
#include "sim/export/recipe.h"
#include "sim/plan/search/stages.h"
#include "sim/plan/space/left_out.h"
#include "sim/plan/space/moves.h"
#include "sim/plan/space/plain_designs.h"
#include "sim/plan/space/splits.h"

enum { MOST_REPLICAS_TRIED = 6, ACCELERATORS_TRIED = 3, MOST_ON_SPOT = 2, SERVERLESS_TRIED = 2 };

#define SAME_COST 1.0005
/* In breaches over those allowed, and the last a share of them. */
#define NEAR_THE_LIMIT 0.5
#define CLEAR_MISS 2.0
#define CLEARLY_SAFER 0.7
#define WORTH_IMPROVING 1.4 /* a design's cost over the best */
#define CLOSE_RIVAL 1.25
#define BENEFIT_OF_DOUBT 0.85
#define MOST_EXACT_REQUESTS 5e5 /* in a run of a change that only the exact engine can play */

struct descent {
    struct fc_planner *planner;
    struct fc_service *service;
    struct fc_replica_list replicas;
    bool *is_tried, *is_tuned; /* by replica, as are */
    struct fc_pick *picks;     /* the cheapest designs that hold */
    int accelerators;          /* that have been tried */
    struct fc_pick best;
    double own_cost; /* the least of a design that uses no API */
};

static bool goes_on(const struct descent *descent)
{
    return fc_evaluator_can_run(descent->planner->evaluator) && !descent->planner->is_cut_short;
}

/* The cheapest of the designs, each sized. One that cannot undercut `incumbent` is left as soon as that
 * shows. */
static struct fc_pick size_designs(struct descent *descent, struct fc_pick incumbent,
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

static const char *obstacle_on(struct fc_planner *planner, struct fc_ladder *ladder)
{
    struct fc_candidate *candidate = fc_candidate_at(planner, (struct fc_pick){ladder, ladder->start});
    fc_read_candidate(candidate);
    return candidate->obstacle;
}

/* One change must not turn a search of seconds into one of hours. Returns how many designs are left. */
static int drop_unaffordable(struct descent *descent, struct fc_pick incumbent, struct fc_design *designs,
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
static void start_at_size_of(struct descent *descent, struct fc_pick pick, const struct fc_design *designs,
                             int count)
{
    for (int i = 0; pick.ladder && designs->policy == FC_PLAN_FIXED && i < count; i++) {
        struct fc_ladder *ladder = fc_ladder_for(descent->planner, descent->service, designs[i]);
        if (ladder)
            ladder->plain.results.start = pick.rung;
    }
}

/* `design` is the pick's, or is changed all the same where nothing holds yet. */
static void make_move(struct descent *descent, struct fc_design *design, struct fc_pick *pick, fc_move *move)
{
    struct fc_design designs[FC_MOST_ALTERNATIVES];
    for (int i = 0; i < FC_MOST_ALTERNATIVES; i++)
        designs[i] = *design;
    int count = move(descent->service, designs);
    if (move == fc_move_overflow)
        count = drop_unaffordable(descent, *pick, designs, count);
    if (!count || !goes_on(descent))
        return;
    if (move == fc_move_looser_overflow)
        start_at_size_of(descent, *pick, designs, count);
    struct fc_pick best = descent->best, found = size_designs(descent, *pick, designs, count);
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

static bool is_worth_improving(const struct descent *descent, struct fc_pick pick)
{
    return !pick.ladder || fc_screened_cost(pick) <= WORTH_IMPROVING * fc_screened_cost(descent->best);
}

/* Replicas that start sooner need not be kept as long. */
static void speed_up_starts(struct descent *descent, struct fc_design *design, struct fc_pick *pick)
{
    unsigned before = design->mitigations;
    make_move(descent, design, pick, fc_move_faster_starts);
    if (design->mitigations != before)
        make_move(descent, design, pick, fc_move_hold);
}

static void improve(struct descent *descent, struct fc_design design, struct fc_pick pick)
{
    static fc_move *const moves[] = {
        fc_move_looser_overflow, fc_move_compile_cache, fc_move_floor,       fc_move_hold,
        fc_move_floor_share,     fc_move_quiet_days,    fc_move_spike_hours, fc_move_top_cut,
        fc_move_widening,        fc_move_buffer};
    if (!is_worth_improving(descent, pick))
        return;
    for (size_t i = 0; i < FC_COUNT(moves); i++)
        make_move(descent, &design, &pick, moves[i]);
    speed_up_starts(descent, &design, &pick);
    /* It was sized by its idle timeout, at a target that was only a guess. */
    if (pick.ladder && design.policy == FC_PLAN_SCALE_TO_ZERO && !design.hold) {
        design.hold = pick.ladder->rungs[pick.rung]->choice.deployments->scaling.hold;
        make_move(descent, &design, &pick, fc_move_target);
    }
}

static enum fc_buying plain_buying(const struct fc_service *service, const struct fc_replica *replica)
{
    return fc_can_buy(service, replica, FC_ALL_ON_DEMAND) ? FC_ALL_ON_DEMAND
           : fc_can_buy(service, replica, FC_AS_STATED)   ? FC_AS_STATED
                                                          : FC_ALL_OWNED;
}

/* The router and the tiers come first, since the wrong ones can leave nothing that holds. */
static void choose_caching(struct descent *descent, const struct fc_design *plain, int count,
                           struct fc_design *base)
{
    for (int i = 0; i < count; i++) {
        struct fc_design design = plain[(i + 1) % count];
        if (!fc_ladder_for(descent->planner, descent->service, design))
            continue;
        struct fc_pick pick = size_designs(descent, (struct fc_pick){0}, &design, 1);
        make_move(descent, &design, &pick, fc_move_router);
        make_move(descent, &design, &pick, fc_move_tiers);
        base->load_factor = design.load_factor;
        base->kv_tiers = design.kv_tiers;
        return;
    }
}

/* Steps 1 and 2. */
static void descend_on(struct descent *descent, const struct fc_replica *replica)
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
    for (int i = 0; i < count && goes_on(descent); i++)
        picks[i] = size_designs(descent, (struct fc_pick){0}, &designs[i], 1);
    /* However dear a fixed or scheduled fleet is for the peak, a small one that overflows may be the cheapest
     * of all. Those go first, which may spare the autoscalers their far longer search. */
    for (int autoscales = 0; autoscales < 2; autoscales++)
        for (int i = 0; i < count; i++)
            if ((designs[i].policy >= FC_PLAN_AUTOSCALED) == autoscales &&
                (!autoscales || is_worth_improving(descent, picks[i])) &&
                fc_ladder_for(descent->planner, descent->service, designs[i]))
                make_move(descent, &designs[i], &picks[i], fc_move_overflow);
    for (int i = 0; i < count; i++)
        if (fc_ladder_for(descent->planner, descent->service, designs[i]))
            improve(descent, designs[i], picks[i]);
    base.buying = FC_ALL_OWNED;
    if (goes_on(descent))
        size_designs(descent, (struct fc_pick){0}, &base, 1);
}

/* The best that is neither owned nor an API; else a fixed fleet. */
static struct fc_design design_to_carry(const struct descent *descent)
{
    const struct fc_design *best = descent->best.ladder ? fc_design_of(descent->best.ladder) : NULL;
    return best && best->replica && best->buying != FC_ALL_OWNED ? *best : (struct fc_design){0};
}

static struct fc_pick best_on_instance(const struct descent *descent, const struct fc_replica *replica)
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
static void carry_to(struct descent *descent, const struct fc_replica *replica)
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
    pick = size_designs(descent, pick, designs, count);
    if (!pick.ladder)
        make_move(descent, &fixed, &pick, fc_move_router);
    /* Its limit for overflow was another replica's. */
    if (designs->overflow_at > 0)
        make_move(descent, designs, &pick, fc_move_overflow);
    /* A tier that the first replica could do without may be what a smaller pool lacks. */
    struct fc_design own = pick.ladder ? *fc_design_of(pick.ladder) : fixed;
    if (own.replica == replica && !own.kv_tiers)
        make_move(descent, &own, &pick, fc_move_tiers);
}

static const char *accelerator_of(const struct fc_replica *replica)
{
    return replica->config->instance.accelerator ? replica->config->instance.accelerator->name : "";
}

/* Whether one that has been tried serves alike, on nodes as small, and is no dearer in any way. */
static bool is_dominated(const struct descent *descent, const struct fc_replica *replica, double headroom)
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

static bool has_tried_accelerator(const struct descent *descent, const struct fc_replica *replica)
{
    for (size_t i = 0; i < descent->replicas.count; i++)
        if (descent->is_tried[i] &&
            strcmp(accelerator_of(&descent->replicas.items[i]), accelerator_of(replica)) == 0)
            return true;
    return false;
}

/* One replica's capacity can mislead, as where a fleet spreads a cache thinly. So a named instance gets a
 * second layout, and more while none holds. */
static bool is_owed_a_try(const struct descent *descent, const struct fc_replica *replica)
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
static bool is_wanted_as_serverless(const struct descent *descent, const struct fc_replica *replica)
{
    int tried = 0;
    for (size_t i = 0; i < descent->replicas.count; i++)
        tried += descent->is_tried[i] && fc_is_serverless(&descent->replicas.items[i].config->instance);
    return tried < SERVERLESS_TRIED && fc_is_serverless(&replica->config->instance) &&
           fc_is_often_idle(&descent->service->load) &&
           fc_plan_allows(descent->service->input.limits.policies, "scale-to-zero");
}

static double learnt_headroom(const struct descent *descent)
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
static const struct fc_replica *next_replica(const struct descent *descent, int tried)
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

static void carry_to_spot(struct descent *descent, struct fc_design design, const struct fc_replica *replica)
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
    size_designs(descent, descent->best, designs, count);
}

/* Step 5. */
static void try_spot(struct descent *descent)
{
    const struct fc_service *service = descent->service;
    const struct fc_design design = design_to_carry(descent);
    double headroom = learnt_headroom(descent), above = -1;
    for (int i = 0; i < MOST_ON_SPOT && goes_on(descent); i++) {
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
static void try_splits(struct descent *descent, const struct fc_replica *first)
{
    struct fc_design together = design_to_carry(descent), designs[FC_MOST_SPLITS];
    together.replica = together.replica ? together.replica : first;
    if (!goes_on(descent))
        return;
    int count = fc_list_splits(
        descent->planner, descent->service,
        (struct fc_split_search){together, learnt_headroom(descent),
                                 fc_screened_cost(descent->best) / descent->service->input.pins.multiplier},
        designs);
    count = drop_unaffordable(descent, descent->best, designs, count);
    if (count)
        size_designs(descent, descent->best, designs, count);
}

/* Step 7. Once overflow has won, every later move and replica is tried with it, which would leave only the
 * first plain designs to stand for the best fleet without the API. */
static void add_without_overflow(const struct descent *descent)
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
static void carry_again(struct descent *descent)
{
    struct fc_design design = design_to_carry(descent);
    const struct fc_replica *best = design.replica;
    for (size_t i = 0; best && i < descent->replicas.count && goes_on(descent); i++) {
        design.replica = &descent->replicas.items[i];
        design.buying = plain_buying(descent->service, design.replica);
        struct fc_pick own = best_on_instance(descent, design.replica);
        if (design.replica != best && descent->is_tried[i] && own.ladder == descent->picks[i].ladder)
            size_designs(descent, own.ladder ? own : descent->best, &design, 1);
    }
}

/* A design that was carried to a named instance was tuned on another, and a close rival is owed better. */
static void tune_named_rivals(struct descent *descent)
{
    static fc_move *const moves[] = {fc_move_router, fc_move_hold, fc_move_floor};
    for (size_t i = 0; i < descent->replicas.count; i++) {
        const struct fc_replica *replica = &descent->replicas.items[i];
        struct fc_pick pick = descent->picks[i];
        if (!replica->config->is_named || !pick.ladder || descent->is_tuned[i] ||
            pick.ladder != best_on_instance(descent, replica).ladder ||
            fc_screened_cost(pick) > CLOSE_RIVAL * fc_screened_cost(descent->best))
            continue;
        struct fc_design design = *fc_design_of(pick.ladder);
        for (size_t move = 0; move < FC_COUNT(moves); move++)
            make_move(descent, &design, &pick, moves[move]);
        speed_up_starts(descent, &design, &pick);
        if (pick.ladder == descent->best.ladder)
            improve(descent, design, pick);
    }
}

static void descend_from(struct descent *descent, const struct fc_replica *first)
{
    const struct fc_replica *next;
    descend_on(descent, first);
    descent->accelerators = 1;
    for (int tried = 1; goes_on(descent) && (next = next_replica(descent, tried)); tried++) {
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
    struct descent descent = {planner, service, .own_cost = INFINITY};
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
    fc_note_left_out(planner, service, descent.replicas, descent.is_tried, !goes_on(&descent));
}

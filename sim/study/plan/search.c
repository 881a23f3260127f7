#include "sim/study/plan/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NARROWEST = 4, WIDEST = 64, LADDERS_PER_LANE = 16, CLOSE_RUNS = 3, CHANCY_RUNS = 8 };

/* A candidate this near the best in cost is a contender, and one this near its target is in doubt. */
#define CONTENDING 1.05
#define CLOSE_STRAIN 2.0
/* A runner-up need not be the very cheapest of its kind, unless it is a fixed fleet, which is quickly tried.
 */
#define RIVALS_SLACK 1.05

struct round {
    struct fc_planner *planner;
    struct fc_quest quest;
    struct fc_candidate *best;
    double ceiling; /* the best's cost */
    /* The least that a cost has come to over its ladder's estimate: of all, and of those that react. */
    double hope, reactive_hope;
    struct fc_order orders[WIDEST + 2];
    size_t count, width;
};

static bool admitted(const struct round *round, const struct fc_ladder *ladder)
{
    return !ladder->traits.is_bound && !ladder->beyond_judging &&
           (!round->quest.admits || round->quest.admits(ladder, round->quest.context));
}

static struct fc_climb climb_of(const struct round *round, struct fc_ladder *ladder)
{
    return (struct fc_climb){ladder, round->planner->plain, ladder->start, round->quest.allowance,
                             round->ceiling};
}

/* Such an autoscaler needs headroom that no estimate allows for. */
static bool reacts(const struct fc_ladder *ladder)
{
    return ladder->design && !ladder->cost_rises && !ladder->traits.scales_to_zero;
}

/* A commitment can give two strategies one price; the safer is then the better. */
static bool beats_best(const struct round *round, const struct fc_candidate *candidate)
{
    const struct fc_condition *plain = round->planner->plain;
    const struct fc_standing *own = fc_standing_of(candidate, plain);
    if (round->best && fabs(own->cost - round->ceiling) <= 1e-9 * round->ceiling)
        return own->strain < fc_standing_of(round->best, plain)->strain;
    return own->cost < round->ceiling;
}

static void survey(struct round *round)
{
    round->best = NULL;
    round->ceiling = INFINITY;
    round->hope = 1;
    round->reactive_hope = INFINITY;
    round->count = 0;
    FC_EACH_LADDER (ladder, round->planner) {
        struct fc_climb climb = climb_of(round, ladder);
        struct fc_foothold foothold = ladder->opened ? fc_foothold(&climb) : (struct fc_foothold){0};
        struct fc_candidate *best = foothold.best;
        double cost = best ? fc_plain_cost(round->planner, best) : INFINITY;
        if (cost < round->hope * ladder->estimate && round->quest.allowance <= 1)
            round->hope = cost / ladder->estimate;
        if (reacts(ladder) && !foothold.next && ladder->estimate > 0)
            round->reactive_hope = fmin(round->reactive_hope, cost / ladder->estimate);
        if (best && admitted(round, ladder) && beats_best(round, best)) {
            round->best = best;
            round->ceiling = cost;
        }
    }
}

static bool promising(const struct round *round, struct fc_ladder *ladder)
{
    double hope = reacts(ladder) && round->reactive_hope > 1 && isfinite(round->reactive_hope)
                      ? sqrt(round->reactive_hope)
                      : round->hope;
    /* An estimate that one of its own rungs has beaten is no bound on the leaner ones. */
    struct fc_climb climb = climb_of(round, ladder);
    const struct fc_candidate *best = ladder->opened ? fc_foothold(&climb).best : NULL;
    if (best && fc_plain_cost(round->planner, best) < ladder->estimate)
        return admitted(round, ladder);
    return admitted(round, ladder) &&
           ladder->estimate * hope * (round->quest.admits && !ladder->traits.is_constant ? RIVALS_SLACK : 1) <
               round->ceiling;
}

/* Replications go only to a contender whose verdict or cost one more run could change. A runner-up's cost can
 * wait for its fresh runs. */
static void replicate_if_in_doubt(struct round *round, struct fc_candidate *candidate)
{
    if (!candidate || candidate->judgement)
        return;
    const struct fc_standing *standing = fc_standing_of(candidate, round->planner->plain);
    struct fc_climb climb = climb_of(round, candidate->ladder);
    double strain = standing->strain / round->quest.allowance;
    bool in_doubt =
        fc_is_chancy(candidate)
            ? standing->runs < CHANCY_RUNS && fc_may_yet_pass(&climb, candidate) &&
                  (!round->quest.admits || fc_may_yet_fail(round->planner->lab, &climb, candidate))
            : standing->runs < CLOSE_RUNS && strain < CLOSE_STRAIN && strain > 1 / CLOSE_STRAIN;
    if (standing->runs && in_doubt && standing->cost < (strain > 1 ? 1 : CONTENDING) * round->ceiling)
        round->orders[round->count++] =
            (struct fc_order){candidate, round->planner->plain, standing->runs + 1, INFINITY};
}

static void advance(struct round *round, struct fc_ladder *ladder)
{
    struct fc_climb climb = climb_of(round, ladder);
    fc_extend_ladder(&climb);
    struct fc_foothold foothold = fc_foothold(&climb);
    if (!foothold.next && foothold.above &&
        (ladder->traits.has_excess ||
         fc_plain_cost(round->planner, foothold.best) < CONTENDING * round->ceiling))
        foothold.next = foothold.above;
    if (foothold.next && promising(round, ladder))
        round->orders[round->count++] = fc_first_order(&climb, foothold.next);
}

static bool hides_cheaper_rungs(const struct round *round, const struct fc_climb *climb,
                                const struct fc_candidate *failed)
{
    for (const struct fc_candidate *rung = failed; rung > climb->ladder->rungs;) {
        const struct fc_standing *standing = fc_standing_of(--rung, climb->condition);
        if (!standing->condition)
            return true;
        if (rung->judgement || !fc_may_yet_pass(climb, rung))
            return false;
        if (standing->cost < round->ceiling)
            return true;
    }
    return false;
}

/* Outages hurt a large fleet nearly as much as a lean one, so one unlucky run of a dear rung can write off
 * cheap ones that were never tried. All candidates meet the same luck, so the nearest to passing speaks for
 * the rest. */
static void reopen_written_off(struct round *round)
{
    const struct fc_condition *plain = round->planner->plain;
    struct fc_candidate *nearest = NULL;
    double least = INFINITY;
    FC_EACH_LADDER (ladder, round->planner) {
        struct fc_climb climb = climb_of(round, ladder);
        struct fc_candidate *below =
            ladder->opened && admitted(round, ladder) ? fc_foothold(&climb).below : NULL;
        if (below && fc_is_chancy(below) && !below->judgement && hides_cheaper_rungs(round, &climb, below) &&
            ladder->estimate < round->ceiling && fc_standing_of(below, plain)->strain < least) {
            nearest = below;
            least = fc_standing_of(below, plain)->strain;
        }
    }
    if (!nearest)
        return;
    struct fc_climb climb = climb_of(round, nearest->ladder);
    int runs = fc_standing_of(nearest, plain)->runs;
    if (runs < CHANCY_RUNS && fc_may_yet_pass(&climb, nearest))
        round->orders[round->count++] = (struct fc_order){nearest, plain, runs + 1, INFINITY};
}

/* Only once every climb has ended is it known who contends. A runner-up gets no second chance. */
static void replicate(struct round *round)
{
    FC_EACH_LADDER (ladder, round->planner) {
        if (!ladder->opened || round->count >= round->width || !admitted(round, ladder))
            continue;
        struct fc_climb climb = climb_of(round, ladder);
        struct fc_foothold foothold = fc_foothold(&climb);
        replicate_if_in_doubt(round, foothold.best);
        if (!round->quest.admits)
            replicate_if_in_doubt(round, foothold.below);
    }
}

/* Only ladders of one strategy's sweep have a distance. */
static double distance(const struct fc_ladder *a, const struct fc_ladder *b)
{
    if (!a->place || !b->place || a->place[0] != b->place[0])
        return INFINITY;
    double apart = 0;
    for (int axis = 1; axis < a->axes; axis++)
        apart += (a->place[axis] != b->place[axis]) + 0.01 * abs(a->place[axis] - b->place[axis]);
    return apart;
}

/* The most hopeful; in a sweep, a strategy not yet begun, else the nearest to the best so far. */
static struct fc_ladder *next_to_open(const struct round *round)
{
    struct fc_ladder *next = NULL, *previous = NULL;
    double least = INFINITY;
    FC_EACH_LADDER (ladder, round->planner) {
        double rank = ladder->estimate;
        if (ladder->place && previous && previous->place && previous->place[0] == ladder->place[0])
            rank = round->best ? fmin(distance(ladder, round->best->ladder), ladder->axes) : 1;
        previous = ladder;
        if (!ladder->opened && rank < least && promising(round, ladder)) {
            next = ladder;
            least = rank;
        }
    }
    return next;
}

/* Its nearest neighbour's answer is the best guess at its own. */
static void borrow_start(const struct round *round, struct fc_ladder *ladder)
{
    double least = INFINITY;
    FC_EACH_LADDER (other, round->planner) {
        if (!other->opened || distance(ladder, other) >= least)
            continue;
        struct fc_climb climb = climb_of(round, other);
        struct fc_foothold foothold = fc_foothold(&climb);
        if (foothold.next)
            continue;
        least = distance(ladder, other);
        ladder->start = foothold.best ? (int)(foothold.best - other->rungs) : other->count - 1;
    }
}

static void plan_round(struct round *round)
{
    survey(round);
    FC_EACH_LADDER (ladder, round->planner)
        if (ladder->opened && round->count < round->width && admitted(round, ladder))
            advance(round, ladder);
    for (struct fc_ladder *ladder; round->count < round->width && (ladder = next_to_open(round));) {
        if (ladder->open)
            ladder->open(ladder);
        borrow_start(round, ladder);
        ladder->opened = true;
        advance(round, ladder);
    }
    if (!round->count && round->quest.allowance == 1)
        replicate(round);
    if (!round->count && round->quest.allowance == 1 && !round->quest.admits)
        reopen_written_off(round);
}

struct fc_candidate *fc_search(struct fc_planner *planner, struct fc_quest quest)
{
    struct round round = {.planner = planner, .quest = quest};
    /* A sweep's ladders all have to be tried, so trying more at once wastes little. */
    size_t lanes =
        planner->ladder_count && planner->ladders[0]->place ? planner->ladder_count / LADDERS_PER_LANE : 0;
    round.width = FC_MIN(NARROWEST + lanes, WIDEST);
    do
        plan_round(&round);
    while (round.count && !(round.best && fc_lab_is_past_search(planner->lab)) &&
           fc_lab_run(planner->lab, round.orders, round.count));
    survey(&round);
    if (round.count || !fc_lab_is_open(planner->lab))
        planner->cut_short = true;
    return round.best;
}

/* What the window showed becomes each ladder's estimate and starting rung for the whole run. */
static void leave_window(struct fc_planner *planner)
{
    FC_EACH_LADDER (ladder, planner) {
        struct fc_climb climb = {ladder, planner->plain, ladder->start, 1, INFINITY};
        struct fc_foothold foothold = fc_foothold(&climb);
        if (foothold.best) {
            double quieter = ladder->traits.is_constant ? 1 : fmin(planner->window.load_ratio, 1);
            ladder->estimate = 0.9 * quieter * fc_plain_cost(planner, foothold.best);
        }
        if (foothold.best || foothold.below)
            ladder->start = (int)((foothold.best ? foothold.best : foothold.below) - ladder->rungs);
        ladder->opened = false;
        ladder->open = ladder->rungs ? NULL : ladder->open;
        ladder->place = NULL;
    }
}

struct fc_candidate *fc_first_search(struct fc_planner *planner)
{
    struct fc_condition *conditions = FC_NEW(planner->arena, struct fc_condition, 2);
    conditions[0].duration = planner->window.duration;
    planner->plain = &conditions[0];
    struct fc_candidate *best = fc_search(planner, (struct fc_quest){1});
    if (!planner->window.duration || planner->window.repeats || fc_lab_is_past_search(planner->lab))
        return best;
    leave_window(planner);
    planner->plain = &conditions[1];
    return fc_search(planner, (struct fc_quest){1});
}

struct rivalry {
    struct fc_candidate **picks;
    int count;
    enum { WITHOUT_SPOT, OTHER_ACCELERATOR, OTHER_POLICY, THIRD_ACCELERATOR, ANY_OTHER } kind;
};

static bool is_rival(const struct fc_ladder *ladder, const void *context)
{
    const struct rivalry *rivalry = context;
    const struct fc_traits *traits = &ladder->traits;
    for (int i = 0; i < rivalry->count; i++) {
        const struct fc_ladder *picked = rivalry->picks[i]->ladder;
        const struct fc_traits *taken = &rivalry->picks[i]->traits;
        if (ladder == picked || !traits->known ||
            (rivalry->kind == WITHOUT_SPOT && (traits->uses_spot || !taken->uses_spot)) ||
            ((rivalry->kind == OTHER_ACCELERATOR || rivalry->kind == THIRD_ACCELERATOR) &&
             strcmp(traits->accelerators, taken->accelerators) == 0) ||
            (rivalry->kind == OTHER_POLICY && strcmp(traits->policy, taken->policy) == 0))
            return false;
    }
    return true;
}

int fc_pick_rivals(struct fc_planner *planner, struct fc_candidate **picks, int most)
{
    struct rivalry rivalry = {picks, 1, WITHOUT_SPOT};
    while (rivalry.count < most) {
        struct fc_candidate *rival = fc_search(planner, (struct fc_quest){1, is_rival, &rivalry});
        if (rival)
            picks[rivalry.count++] = rival;
        if (rivalry.kind != ANY_OTHER)
            rivalry.kind++;
        else if (!rival)
            break;
    }
    return rivalry.count;
}

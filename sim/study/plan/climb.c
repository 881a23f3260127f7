#include "sim/study/plan/climb.h"

#include <math.h>
#include <stdlib.h>

/* The most of a candidate with outages, under a condition that tests it. */
enum { CHANCY_RUNS = 3 };

enum showing { UNTRIED, UNUSABLE, FAILS, PASSES };

/* A run goes on to this multiple of its breach budget, so that a near miss can be told from a hopeless one.
 */
#define PATIENCE 2.0
#define CHANCY_PATIENCE 5.0
/* A lean autoscaler may cost this much more than an ampler one, through its starts. */
#define WASTE 1.25
#define WORTH_A_TRY 0.01 /* of the cost */
/* After n runs with outages, the strain is taken to be known within a factor of 1 + this / n. */
#define CHANCY_SPREAD 1.5

/* Fresh runs speak only for the scenario as stated. */
static bool failed_afresh(const struct fc_climb *climb, const struct fc_candidate *candidate)
{
    return candidate->judgement > FC_CONFIRMED && climb->allowance <= 1 && !climb->condition->name;
}

static enum showing showing(const struct fc_climb *climb, int rung)
{
    const struct fc_candidate *candidate = &climb->ladder->rungs[rung];
    const struct fc_standing *standing = fc_standing_of(candidate, climb->condition);
    if (standing->problem)
        return UNUSABLE;
    if (failed_afresh(climb, candidate))
        return FAILS;
    if (standing->runs)
        return standing->strain <= climb->allowance ? PASSES : FAILS;
    return standing->stopped_above >= climb->allowance ? FAILS : UNTRIED;
}

/* The untried rung nearest to `wanted`, strictly between `low` and `high`. */
static struct fc_candidate *untried_near(const struct fc_climb *climb, int wanted, int low, int high)
{
    wanted = FC_MAX(low + 1, FC_MIN(wanted, high - 1));
    for (int away = 0; wanted - away > low || wanted + away < high; away++)
        for (int rung = wanted - away; rung <= wanted + away; rung += 2 * away + !away)
            if (rung > low && rung < high && showing(climb, rung) == UNTRIED)
                return &climb->ladder->rungs[rung];
    return NULL;
}

static double cost_of(const struct fc_climb *climb, const struct fc_candidate *candidate)
{
    return fc_standing_of(candidate, climb->condition)->cost;
}

/* Gallops away from the start, but never past the middle of the rungs that are left between `low`, which
 * fails, and `high`, which passes. Either may be just off the ladder. */
static int next_guess(const struct fc_climb *climb, int low, int high)
{
    const struct fc_ladder *ladder = climb->ladder;
    /* On a long ladder the steps are small, so the gallop sets out faster. */
    int pace = ladder->count > 24 ? 2 : 1, start = climb->start, middle = (low + high) / 2;
    bool any_passes = high < ladder->count;
    if (low < start && start < high)
        return start;
    if (high <= start && any_passes)
        return FC_MAX(high - pace * (start - high) - 1, low < 0 ? 0 : middle);
    int wanted = low + pace * (low - start) + pace;
    if (any_passes)
        return FC_MIN(wanted, middle);
    /* A few more replicas are no help against outages. */
    return low == start && fc_is_chancy(ladder->rungs) ? low + ladder->count / 4 + 1 : wanted;
}

/* Going up, the excess falls and the rest of the cost rises, but their sum may have steps and flats. So
 * between two rungs that have run, none costs less than the lower one's rest and the higher one's excess.
 * Returns a rung from the stretch where that is least, if it is worth a try. */
static struct fc_candidate *most_hopeful(const struct fc_climb *climb, int leanest, int top,
                                         const struct fc_candidate *best)
{
    const struct fc_candidate *rungs = climb->ladder->rungs;
    struct fc_candidate *found = NULL;
    double least = (1 - WORTH_A_TRY) * fmin(cost_of(climb, best), climb->ceiling);
    for (int low = leanest, high; low < top; low = high) {
        for (high = low + 1; high < top && !fc_standing_of(&rungs[high], climb->condition)->runs;)
            high++;
        const struct fc_standing *lower = fc_standing_of(&rungs[low], climb->condition);
        double bound = lower->cost - lower->excess +
                       (high < top ? fc_standing_of(&rungs[high], climb->condition)->excess : 0);
        int middle = (low + high) / 2, stride = FC_MAX(low - (int)(best - rungs), 1);
        struct fc_candidate *next = untried_near(climb, high < top ? middle : low + stride, low, high);
        if (next && bound < least) {
            found = next;
            least = bound;
        }
    }
    return found;
}

struct fc_foothold fc_foothold(const struct fc_climb *climb)
{
    const struct fc_ladder *ladder = climb->ladder;
    struct fc_foothold found = {0};
    int low = -1, high = ladder->count, top = 0;
    for (int rung = 0; rung < ladder->count; rung++) {
        struct fc_candidate *candidate = &ladder->rungs[rung];
        enum showing shown = showing(climb, rung);
        if (shown == FAILS && high == ladder->count)
            low = rung;
        if (shown == PASSES)
            high = FC_MIN(high, rung);
        if (shown == PASSES && (!found.best || cost_of(climb, candidate) < cost_of(climb, found.best)))
            found.best = candidate;
        if (candidate->estimate <= climb->ceiling)
            top = rung + 1;
    }
    found.below = low >= 0 ? &ladder->rungs[low] : NULL;
    int wanted = next_guess(climb, low, high);
    /* Once a rung that fails costs more than the ceiling, those above it are no use. */
    bool too_dear = found.below && !ladder->traits.has_excess &&
                    cost_of(climb, found.below) > (ladder->cost_rises ? 1 : WASTE) * climb->ceiling;
    if (ladder->traits.fills_batches) /* a failure says nothing of the leaner rungs */
        found.next = untried_near(climb, 0, -1, FC_MIN(too_dear ? low : high, top));
    else if (!too_dear)
        found.next = untried_near(climb, wanted, low, FC_MIN(high, top));

    int over = found.best ? (int)(found.best - ladder->rungs) + 1 : top;
    while (over < top && showing(climb, over) == UNUSABLE)
        over++;
    if (over < top && showing(climb, over) == UNTRIED && (ladder->traits.has_excess || !ladder->cost_rises))
        found.above = &ladder->rungs[over];
    else if (found.best && ladder->traits.has_excess)
        found.above = most_hopeful(climb, high, top, found.best);
    return found;
}

void fc_extend_ladder(const struct fc_climb *climb)
{
    struct fc_ladder *ladder = climb->ladder;
    if (!ladder->extend || !ladder->count || showing(climb, ladder->count - 1) != FAILS)
        return;
    const struct fc_candidate *last = &ladder->rungs[ladder->count - 1];
    ladder->extend(ladder, failed_afresh(climb, last) ? last->bound_workload
                                                      : fc_standing_of(last, climb->condition)->weakest);
}

double fc_runs_to_span_upsets(const struct fc_candidate *candidate, const struct fc_condition *condition,
                              fc_time span)
{
    double replicas = fc_standing_mean(fc_standing_of(candidate, condition), FC_VAR_REPLICAS_READY);
    double every = fmax(candidate->traits.outage_every, candidate->traits.loss_every / fmax(replicas, 1));
    return ceil(FC_FEWEST_UPSETS * every / (double)span);
}

bool fc_may_yet_pass(const struct fc_climb *climb, const struct fc_candidate *candidate)
{
    const struct fc_standing *standing = fc_standing_of(candidate, climb->condition);
    return standing->runs && standing->strain < climb->allowance * (1 + CHANCY_SPREAD / standing->runs);
}

bool fc_may_yet_fail(const struct fc_lab *lab, const struct fc_climb *climb,
                     const struct fc_candidate *candidate)
{
    const struct fc_condition *condition = climb->condition;
    const struct fc_standing *standing = fc_standing_of(candidate, condition);
    fc_time span = (condition->duration ? condition->duration : lab->loaded->duration) - lab->loaded->burn_in;
    return standing->runs < fc_runs_to_span_upsets(candidate, condition, span) ||
           standing->strain * (1 + CHANCY_SPREAD / standing->runs) > climb->allowance;
}

struct fc_order fc_first_order(const struct fc_climb *climb, struct fc_candidate *candidate)
{
    return (struct fc_order){candidate, climb->condition, 1,
                             climb->allowance * (fc_is_chancy(candidate) ? CHANCY_PATIENCE : PATIENCE)};
}

/* Has no candidate once the climb is over. Only the rungs that its answer rests on are run again. */
static struct fc_order next_order(const struct fc_lab *lab, const struct fc_climb *climb)
{
    fc_extend_ladder(climb);
    struct fc_foothold foothold = fc_foothold(climb);
    if (!foothold.next && climb->ladder->traits.has_excess)
        foothold.next = foothold.above;
    if (foothold.next)
        return fc_first_order(climb, foothold.next);
    struct fc_candidate *deciding[] = {foothold.best, foothold.below, climb->planned};
    for (size_t i = 0; i < FC_COUNT(deciding); i++) {
        if (!deciding[i] || !fc_is_chancy(deciding[i]))
            continue;
        const struct fc_standing *standing = fc_standing_of(deciding[i], climb->condition);
        if (standing->runs < CHANCY_RUNS && !standing->problem && fc_may_yet_pass(climb, deciding[i]) &&
            fc_may_yet_fail(lab, climb, deciding[i]))
            return (struct fc_order){deciding[i], climb->condition, standing->runs + 1, INFINITY};
    }
    return (struct fc_order){0};
}

bool fc_finish_climbs(struct fc_lab *lab, const struct fc_climb *climbs, size_t count)
{
    struct fc_order *orders = fc_alloc(count + 1, sizeof *orders);
    size_t ordered;
    do {
        ordered = 0;
        for (size_t i = 0; i < count; i++) {
            orders[ordered] = next_order(lab, &climbs[i]);
            ordered += orders[ordered].candidate != NULL;
        }
    } while (ordered && fc_lab_run(lab, orders, ordered));
    free(orders);
    return !ordered;
}

int fc_rung_for(const struct fc_candidate *candidate, double factor)
{
    const struct fc_ladder *ladder = candidate->ladder;
    int rung = candidate->size > 0 ? 0 : (int)(candidate - ladder->rungs);
    while (rung + 1 < ladder->count && ladder->rungs[rung].size < candidate->size * factor)
        rung++;
    return rung;
}

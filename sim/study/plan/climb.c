#include "sim/study/plan/climb.h"

#include <math.h>
#include <stdlib.h>

/* Of a candidate with outages, under a condition that tests it. */
enum { CHANCY_RUNS = 3 };

enum showing { UNTRIED, UNUSABLE, FAILS, PASSES };

/* A run goes on to this multiple of its breach budget, so that a near miss can be told from a hopeless one.
 */
#define PATIENCE 2.0
#define CHANCY_PATIENCE 5.0
/* A lean autoscaler may cost this much more than an ampler one, through its starts. */
#define WASTE 1.25

static enum showing showing(const struct fc_climb *climb, int rung)
{
    const struct fc_candidate *candidate = &climb->ladder->rungs[rung];
    const struct fc_standing *standing = fc_standing_of(candidate, climb->condition);
    if (standing->problem)
        return UNUSABLE;
    if (candidate->judgement > FC_CONFIRMED && climb->allowance <= 1 && !climb->condition->name)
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
    /* On a long ladder the steps are small, so the gallop sets out faster. */
    int pace = ladder->count > 24 ? 2 : 1, wanted = (low + high) / 2;
    if (low < 0 && !found.best)
        wanted = climb->start;
    else if (!found.best && fc_is_chancy(found.below) && low == climb->start)
        wanted = low + ladder->count / 4 + 1; /* a few more replicas are no help against outages */
    else if (!found.best)
        wanted = low + pace * FC_MAX(low - climb->start, 0) + pace;
    else if (low < 0)
        wanted = high - pace * FC_MAX(climb->start - high, 0) - 1;
    /* Once a rung that fails costs more than the ceiling, those above it are no use. */
    if (!(found.below && !ladder->traits.has_penalty &&
          cost_of(climb, found.below) > (ladder->cost_rises ? 1 : WASTE) * climb->ceiling))
        found.next = untried_near(climb, wanted, low, FC_MIN(high, top));

    int over = found.best ? (int)(found.best - ladder->rungs) + 1 : top;
    while (over < top && showing(climb, over) == UNUSABLE)
        over++;
    if (over < top && showing(climb, over) == UNTRIED && (ladder->traits.has_penalty || !ladder->cost_rises))
        found.above = &ladder->rungs[over];
    return found;
}

struct fc_order fc_first_order(const struct fc_climb *climb, struct fc_candidate *candidate)
{
    bool chancy = fc_is_chancy(candidate);
    return (struct fc_order){candidate, climb->condition, chancy && climb->condition->name ? CHANCY_RUNS : 1,
                             climb->allowance * (chancy ? CHANCY_PATIENCE : PATIENCE)};
}

bool fc_finish_climbs(struct fc_lab *lab, const struct fc_climb *climbs, size_t count)
{
    struct fc_order *orders = fc_alloc(count + 1, sizeof *orders);
    size_t ordered;
    do {
        ordered = 0;
        for (size_t i = 0; i < count; i++) {
            struct fc_foothold foothold = fc_foothold(&climbs[i]);
            if (!foothold.next && climbs[i].ladder->traits.has_penalty)
                foothold.next = foothold.above;
            if (foothold.next)
                orders[ordered++] = fc_first_order(&climbs[i], foothold.next);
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

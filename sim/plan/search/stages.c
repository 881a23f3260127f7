/* Successive halving. Every ladder is searched on the futures of the first stage. The few that come near the
 * cheapest go on to more futures, and the last two to the most.
 *
 * A small sample of futures may be easier than a large one for every ladder alike, so those that were left
 * behind come back only if all that went on turn out to be far dearer, or to hold nowhere. Where runs differ
 * by chance alone that bias is small, and the stages are repeated, each ladder keeping its runs, until the
 * cheapest stays the same. A ladder that the user listed, and whose top rung failed in the first stage, is
 * tried again in the last. */
#include "sim/plan/search/stages.h"

#include <stdlib.h>

/* A candidate that only the exact engine can play is judged on as many futures as hold this many requests. */
#define EXACT_REQUESTS 20e6
#define FAR_DEARER 1.1

static const struct stage {
    int sampled, steady,
        with_rare_losses; /* futures: where a share must hold; else without and with rare losses */
    int cost_futures;
    size_t keeps;
    double slack;
} stages[FC_STAGES] = {{20, 1, 3, FC_FEWEST_COST_FUTURES, 5, 0.05},
                       {40, 2, 8, 20, 2, 0.03},
                       {FC_MOST_SEARCH_FUTURES, 3, 16, 20, 1, 0}};

int fc_stage_futures(const struct fc_ladder *ladder, enum fc_stage stage)
{
    const struct fc_service *service = ladder->service;
    if (service->holds_in == 0)
        return ladder->traits && fc_has_rare_losses(ladder->traits) ? stages[stage].with_rare_losses
                                                                    : stages[stage].steady;
    double affordable = ladder->needs_exact ? fmax(EXACT_REQUESTS / service->load.requests, 10) : INFINITY;
    return (int)fmin(stages[stage].sampled, affordable);
}

static struct fc_objective objective_at(const struct fc_service *service, enum fc_stage stage)
{
    struct fc_objective objective = fc_objective_of(service, stages[stage].cost_futures);
    objective.slack = stages[stage].slack;
    return objective;
}

double fc_screened_cost(struct fc_pick pick)
{
    if (!pick.ladder)
        return INFINITY;
    struct fc_objective objective = objective_at(pick.ladder->service, FC_SCREENING);
    struct fc_ladder_results results = pick.ladder->plain.results;
    results.futures = fc_stage_futures(pick.ladder, FC_SCREENING);
    return fc_rung_cost(&results, pick.rung, &objective);
}

struct entrant {
    struct fc_pick pick;
    double cost, ratio;
    size_t order;
};

/* A commitment can give two ladders one price; the safer is then the better. */
static int cheaper_first(const void *left, const void *right)
{
    const struct entrant *a = left, *b = right;
    if (isinf(a->cost) != isinf(b->cost) || fabs(a->cost - b->cost) > 1e-9 * a->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->ratio != b->ratio ? (a->ratio < b->ratio ? -1 : 1)
                                : (a->order > b->order) - (a->order < b->order);
}

static void grade(struct entrant *entrant, const struct fc_objective *objective)
{
    const struct fc_ladder_results *results = &entrant->pick.ladder->plain.results;
    int rung = entrant->pick.rung = fc_best_rung(results, objective);
    entrant->cost = rung < 0 ? INFINITY : fc_rung_cost(results, rung, objective);
    entrant->ratio = 0;
    for (int f = 0; rung >= 0 && f < FC_MIN(results->futures, objective->cost_futures); f++)
        entrant->ratio += results->rungs[rung].cells[f].ratio;
}

/* Reading a ladder's first candidate shows how many futures it needs, so the search goes on until none
 * changes. */
static bool search_stage(struct fc_planner *planner, struct entrant *entrants, size_t count,
                         enum fc_stage stage)
{
    struct fc_search_job job = {fc_alloc(count, sizeof *job.sizings), count,
                                objective_at(entrants->pick.ladder->service, stage)};
    bool done = true;
    for (bool changed = true, first = true; done; first = changed = false) {
        for (size_t i = 0; i < count; i++) {
            job.sizings[i] = &entrants[i].pick.ladder->plain;
            int futures = fc_stage_futures(entrants[i].pick.ladder, stage);
            if (job.objective.holds_in == 0)
                futures = FC_MAX(futures, job.sizings[i]->results.futures);
            changed |= futures != job.sizings[i]->results.futures;
            job.sizings[i]->results.futures = futures;
        }
        if (!changed && !first)
            break;
        done = fc_run_searches(planner, &job, 1, true);
    }
    free(job.sizings);
    planner->is_cut_short |= !done;
    for (size_t i = 0; i < count; i++)
        grade(&entrants[i], &job.objective);
    qsort(entrants, count, sizeof *entrants, cheaper_first);
    return done;
}

/* Returns how many of the first entrants held once and then nowhere, when there is no pick. */
static size_t go_through_stages(struct fc_planner *planner, struct entrant *entrants, size_t count,
                                enum fc_stage last, struct fc_pick *best)
{
    size_t all = count;
    for (enum fc_stage stage = 0; stage <= last; stage++) {
        if (stage)
            fc_order_futures(planner, *best, fc_stage_futures(best->ladder, stage));
        bool done = search_stage(planner, entrants, count, stage);
        if (done && count < all && !isinf(entrants->cost) &&
            fc_screened_cost(entrants->pick) > FAR_DEARER * fc_screened_cost(*best))
            done = search_stage(planner, entrants, count = all, stage);
        if (isinf(entrants->cost)) {
            *best = done ? (struct fc_pick){0} : *best;
            return stage && done ? count : 0;
        }
        *best = entrants->pick;
        for (size_t i = 0; stage == FC_FINAL && i < count; i++)
            entrants[i].pick.ladder->is_contender = true;
        if (!done)
            return 0;
        for (count = FC_MIN(count, stages[stage].keeps);
             entrants[count - 1].cost > entrants->cost * (1 + stages[stage].slack + 1e-9);)
            count--;
    }
    return 0;
}

/* A ladder that the user wrote may end just where it begins to hold, and a few hard futures among the first
 * then sink it whole. Those are searched again, on all the futures. */
static void readmit(struct fc_planner *planner, struct entrant *entrants, size_t count, struct fc_pick *best)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct fc_ladder *ladder = entrants[i].pick.ladder;
        struct fc_objective objective = objective_at(ladder->service, FC_SCREENING);
        if (ladder == best->ladder ||
            fc_nearest_failing_rung(&ladder->plain.results, &objective) == ladder->count - 1)
            entrants[kept++] = entrants[i];
    }
    if (kept > (best->ladder != NULL) && search_stage(planner, entrants, kept, FC_FINAL) &&
        !isinf(entrants->cost)) {
        *best = entrants->pick;
        best->ladder->is_contender = true;
    }
}

static struct entrant *enter(struct fc_ladder_list ladders)
{
    struct entrant *entrants = fc_alloc(ladders.count + 1, sizeof *entrants);
    for (size_t i = 0; i < ladders.count; i++)
        entrants[i] = (struct entrant){{ladders.items[i]}, .order = i};
    return entrants;
}

struct fc_pick fc_cheapest_at(struct fc_planner *planner, struct fc_ladder_list ladders, enum fc_stage stage)
{
    struct entrant *entrants = enter(ladders);
    struct fc_pick best = {0};
    if (search_stage(planner, entrants, ladders.count, stage) && !isinf(entrants->cost))
        best = entrants->pick;
    free(entrants);
    return best;
}

static struct fc_pick halve(struct fc_planner *planner, struct fc_ladder_list ladders, enum fc_stage last)
{
    struct entrant *entrants = enter(ladders);
    struct fc_pick best = {0};
    for (size_t first = 0, fallen = 1; fallen && first < ladders.count; first += fallen)
        fallen = go_through_stages(planner, entrants + first, ladders.count - first, last, &best);
    const struct fc_service *service = ladders.count ? ladders.items[0]->service : NULL;
    if (service && last == FC_FINAL && service->holds_in > 0 && service->input.lists_strategies &&
        !planner->is_cut_short)
        readmit(planner, entrants, ladders.count, &best);
    free(entrants);
    return best;
}

struct fc_pick fc_cheapest_of(struct fc_planner *planner, struct fc_ladder_list ladders, enum fc_stage last)
{
    struct fc_pick best = halve(planner, ladders, last), before = {0};
    while (best.ladder && best.ladder->service->holds_in == 0 &&
           (best.ladder != before.ladder || best.rung != before.rung)) {
        before = best;
        best = halve(planner, ladders, last);
    }
    return best;
}

static bool is_admitted(const struct fc_ladder *ladder, struct fc_ladder_filter filter)
{
    return !filter.admits || (ladder->traits && filter.admits(ladder, filter.context));
}

struct fc_pick fc_cheapest_in(struct fc_planner *planner, struct fc_service *service,
                              struct fc_ladder_filter filter, enum fc_stage last)
{
    struct fc_ladder_list list = {fc_alloc(service->ladder_count + 1, sizeof *list.items)};
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_ladder *ladder = service->ladders[i];
        if (!ladder->is_ruled_out && is_admitted(ladder, filter))
            list.items[list.count++] = ladder;
    }
    struct fc_pick best = fc_cheapest_of(planner, list, last);
    free(list.items);
    return best;
}

/* By the runs that it has had. */
static struct fc_pick best_screened(struct fc_ladder *ladder)
{
    struct fc_objective objective = objective_at(ladder->service, FC_SCREENING);
    struct fc_ladder_results results = ladder->plain.results;
    results.futures = fc_stage_futures(ladder, FC_SCREENING);
    int rung = fc_best_rung(&results, &objective);
    return (struct fc_pick){rung < 0 ? NULL : ladder, rung};
}

struct fc_pick fc_recall_set_aside(struct fc_planner *planner, struct fc_pick pick,
                                   struct fc_ladder_filter filter, enum fc_stage last)
{
    const struct fc_service *service = pick.ladder->service;
    struct fc_ladder_list list = {fc_alloc(service->ladder_count + 1, sizeof *list.items)};
    double worthwhile = fc_screened_cost(pick) / FAR_DEARER;
    for (size_t i = 0; i < service->ladder_count; i++) {
        struct fc_ladder *ladder = service->ladders[i];
        if (ladder->is_set_aside && is_admitted(ladder, filter) &&
            fc_screened_cost(best_screened(ladder)) < worthwhile)
            list.items[list.count++] = ladder;
    }
    struct fc_pick found = fc_cheapest_of(planner, list, last);
    free(list.items);
    if (!found.ladder || !(fc_screened_cost(found) < worthwhile))
        return pick;
    found.ladder->is_ruled_out = found.ladder->is_set_aside = false;
    return found;
}

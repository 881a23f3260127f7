/* The frontier: strategies that no cheaper one matches in both attainment and TTFT. */
#include <stdlib.h>
#include <string.h>

#include "sim/plan/analysis/analysis.h"
#include "sim/plan/search/driver.h"

static double ratio_of(const struct fc_strategy_row *row)
{
    return fc_strain_of(1 - row->attainment, row->target);
}

static int cheaper_first(const void *left, const void *right)
{
    const struct fc_strategy_row *a = left, *b = right;
    if (a->monthly_cost != b->monthly_cost)
        return a->monthly_cost < b->monthly_cost ? -1 : 1;
    return ratio_of(a) != ratio_of(b) ? (ratio_of(a) < ratio_of(b) ? -1 : 1) : strcmp(a->name, b->name);
}

/* Latencies are known to about 1%, so a lesser gain is none. */
static bool dominates(const struct fc_strategy_row *cheaper, const struct fc_strategy_row *other)
{
    return strcmp(cheaper->name, other->name) == 0 ||
           (ratio_of(cheaper) <= ratio_of(other) && !(cheaper->ttft_p99 > 1.02 * other->ttft_p99));
}

struct row_list {
    struct fc_strategy_row *items;
    size_t count, capacity;
};

static void add_row(struct row_list *list, struct fc_strategy_row row)
{
    if (isnan(row.attainment))
        return;
    for (size_t i = 0; row.name && i < list->count; i++)
        row.name = strcmp(list->items[i].name, row.name) == 0 ? NULL : row.name;
    list->items = fc_reserve(list->items, &list->capacity, list->count + 1, sizeof row);
    list->items[list->count] = row;
    list->count += row.name != NULL;
}

/* A rung that was played only in its hardest futures would look worse than it is. */
static void add_sampled_rungs(const struct fc_plan *plan, struct fc_ladder *ladder, struct row_list *list)
{
    struct fc_objective objective = fc_objective_of(ladder->service, FC_FEWEST_COST_FUTURES);
    for (int rung = 0; rung < ladder->count && ladder->traits && !ladder->traits->is_bound; rung++)
        if (!isnan(fc_rung_cost(&ladder->plain.results, rung, &objective)))
            add_row(list, fc_losing_rung_row(plan, (struct fc_pick){ladder, rung}, &(struct fc_estimate){0}));
}

void fc_find_frontier(struct fc_plan *plan)
{
    struct row_list list = {0};
    const struct fc_service *service = plan->planner.parts;
    for (int i = 0; i < plan->finalists.count; i++)
        add_row(&list, fc_finalist_row(plan, plan->finalists.items[i]));
    /* What fresh futures showed stands in place of the search's estimate. */
    for (const struct fc_finalist *each = plan->planner.judged; each; each = each->next)
        if (each->fresh.runs.count && each->candidate->choice.kind != FC_BASELINE)
            add_row(&list, fc_losing_row(plan, each));
    for (size_t i = 0; plan->planner.part_count == 1 && i < service->ladder_count; i++)
        add_sampled_rungs(plan, service->ladders[i], &list);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, cheaper_first);
    struct fc_strategy_row *kept = plan->answer->frontier.items =
        FC_NEW(plan->arena, struct fc_strategy_row, list.count + 1);
    for (size_t i = 0; i < list.count; i++) {
        int better = 0;
        while (better < plan->answer->frontier.count && !dominates(&kept[better], &list.items[i]))
            better++;
        if (better == plan->answer->frontier.count)
            kept[plan->answer->frontier.count++] = list.items[i];
    }
    free(list.items);
}

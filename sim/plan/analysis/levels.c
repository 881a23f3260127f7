/* Each finalist is resized at a few levels, in a few futures, so its sizes there are rough.
 *
 * *Twins* are finalists that differ only in their schedule or autoscaler, which can be changed on any day.
 * They share one size at each other level, unless a twin that is dearer today is clearly dearer there too.
 * Otherwise chance in those sizes could choose the twin that is dearer today. */
#include "sim/plan/analysis/levels.h"

#include <stdlib.h>

#include "sim/plan/space/design.h"

enum { MOST_MONTHS_SIZED = FC_MOST_LEVELS - 2 };

#define MOST_TRAFFIC 128.0
/* A fleet of more replicas than this grows in proportion to its traffic. */
#define LARGE_FLEET 100.0
/* One of fewer may take twice the traffic as it is, which says nothing of how it grows. One of twice as many
 * may likewise stay whole at half the traffic. */
#define SMALL_FLEET 2.0
/* In a run that the exact engine must play, unless a stress would play it anyway. */
#define MOST_EXACT_REQUESTS 1e5

static int lower_first(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double replicas_of(const struct fc_finalist *finalist)
{
    double replicas = 0;
    for (int i = 0; i < finalist->candidate->scenario->strategies->deployment_count; i++)
        replicas += fc_mean_replicas(finalist->fresh.runs, i);
    return replicas;
}

/* Any of them may yet win. */
static bool has_fleet_under(const struct fc_finalist_list *finalists, double most)
{
    for (int i = 0; i < finalists->count; i++) {
        double replicas = replicas_of(finalists->items[i]);
        if (replicas > 0 && replicas < most)
            return true;
    }
    return false;
}

/* A path that is certain is sized at its own months' levels. Where there are terms, it takes a lower level to
 * tell how far traffic may fall before they stop paying. */
struct fc_levels fc_choose_levels(const struct fc_plan *plan, bool has_terms)
{
    const struct fc_service_paths *own = &plan->planner.whole.paths;
    int months = fc_horizon_months(fc_limits_of(plan)), paths = own->paths.count;
    struct fc_levels levels = {{1}, 1};
    double *last = FC_NEW(plan->planner.arena, double, (size_t)paths);
    for (int path = 0; path < paths; path++)
        last[path] = fc_path(&own->paths, path)[months - 1].level / own->run_level;
    struct fc_range range = fc_range_of(last, paths);
    if (own->level_varies && !plan->answer->is_sampled) {
        int each = (int)fc_ceil_div(months, MOST_MONTHS_SIZED);
        for (int month = months - 1; month >= 0; month -= each) {
            double factor = own->paths.central[month].level / own->run_level;
            if (fabs(factor - 1) > 1e-3 && factor <= MOST_TRAFFIC && factor >= 1 / MOST_TRAFFIC)
                levels.factors[levels.count++] = factor;
        }
    } else if (own->level_varies) {
        bool is_small = has_fleet_under(&plan->finalists, SMALL_FLEET);
        for (int power = 1; exp2(power) <= MOST_TRAFFIC; power += 2)
            if (power == 1 || exp2(power - 1) < range.p90 || (is_small && exp2(power - 2) < range.p90))
                levels.factors[levels.count++] = exp2(power);
        levels.factors[levels.count++] = 0.5;
        if (range.p10 < 0.2)
            levels.factors[levels.count++] = 0.125;
        else if (range.p10 < 0.5 && has_fleet_under(&plan->finalists, 2 * SMALL_FLEET))
            levels.factors[levels.count++] = 0.25;
    }
    bool has_lower = false;
    for (int i = 0; i < levels.count; i++)
        has_lower |= levels.factors[i] <= 0.5;
    if (has_terms && !has_lower)
        levels.factors[levels.count++] = 0.5;
    qsort(levels.factors, (size_t)levels.count, sizeof *levels.factors, lower_first);
    return levels;
}

static bool is_worth_sizing(const struct fc_plan *plan, const struct fc_finalist *finalist, double factor)
{
    double replicas = replicas_of(finalist), requests = plan->planner.whole.load.requests * factor;
    bool stays_exact =
        finalist->candidate->obstacle ||
        (fc_search_fidelity(finalist->candidate) == FC_EXACT && plan->planner.whole.input.lists_strategies);
    bool is_stressed = fc_limits_of(plan)->stress && (factor == 2 || factor == 0.5);
    return factor != 1 && (is_stressed || ((factor <= 2 || replicas * factor / 4 < LARGE_FLEET) &&
                                           (!stays_exact || requests <= MOST_EXACT_REQUESTS)));
}

/* An autoscaler that is held at its quota buys little safety with a lower target, at any price. */
static bool is_held_by_quota(const struct fc_plan *plan, const struct fc_resizing *resizing)
{
    const struct fc_plan_pins *pins = &plan->planner.whole.input.pins;
    const struct fc_finalist *finalist = resizing->finalist;
    if (!pins->states_max || finalist->part_count > 1 || !resizing->parts || resizing->work <= 1)
        return false;
    struct fc_outcome_list runs = resizing->parts->changed;
    const struct fc_pool *pool = finalist->candidate->scenario->strategies->deployments->pools;
    int held = 0;
    for (int i = 0; i < runs.count && !finalist->candidate->traits.is_constant; i++)
        held += runs.items[i]->nodes[FC_NODE_QUANTILES - 1] * pool->replicas_per_node >=
                pins->max * pool->nodes_per_replica;
    return 2 * held > runs.count && !finalist->candidate->traits.uses_api;
}

void fc_size_at_levels(struct fc_plan *plan, const struct fc_levels *levels, struct fc_finalist_list list)
{
    struct fc_arena *arena = plan->planner.arena;
    size_t most = (size_t)levels->count * (size_t)list.count, count = 0;
    struct fc_resizing *wanted = FC_NEW(arena, struct fc_resizing, most);
    for (int i = 0; i < list.count; i++) {
        struct fc_finalist *finalist = list.items[i];
        finalist->at_levels = FC_NEW(arena, const struct fc_resizing *, (size_t)levels->count);
        for (int level = 0; level < levels->count; level++) {
            double factor = levels->factors[level];
            if (!is_worth_sizing(plan, finalist, factor))
                continue;
            finalist->at_levels[level] = &wanted[count];
            wanted[count++] = (struct fc_resizing){
                finalist,
                {.stress = {.traffic = factor}},
                .work = factor,
                .futures = fc_futures_for(factor),
                .keeps_purchases = true,
                .parts = FC_NEW(arena, struct fc_resized_part, (size_t)finalist->part_count)};
        }
    }
    if (!fc_resize(plan, wanted, count)) {
        for (int i = 0; i < list.count * levels->count; i++)
            list.items[i / levels->count]->at_levels[i % levels->count] = NULL;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_held_by_quota(plan, &wanted[i])) {
            wanted[i].parts->changed.count = 0;
            wanted[i].resized.name = NULL;
        }
    }
}

static bool is_sized(const struct fc_finalist *finalist, int part, int level)
{
    const struct fc_resizing *resizing = finalist->at_levels ? finalist->at_levels[level] : NULL;
    return resizing && resizing->parts[part].changed.count && resizing->parts[part].plain.count;
}

/* The few futures may be cheaper or dearer than the finalist's fresh ones, which corrects for that. */
static struct fc_need resized_need(const struct fc_finalist *finalist, int part, int level)
{
    const struct fc_resizing *resizing = finalist->at_levels[level];
    struct fc_buyer buyer = fc_buyer_of(finalist, part);
    struct fc_need_terms terms = fc_need_terms_of(&buyer);
    struct fc_need today = fc_need_in(&buyer, buyer.runs, 1),
                   plain = fc_need_in(&buyer, resizing->parts[part].plain, 1),
                   need = fc_need_in(&buyer, resizing->parts[part].changed, resizing->work);
    double sampled = fc_rented_cost(&plain, terms.rent), traffic = need.level;
    need = fc_scaled_need(&need, traffic * (sampled > 0 ? fc_rented_cost(&today, terms.rent) / sampled : 1),
                          terms.fewest_nodes);
    need.level = traffic;
    for (int i = 0; finalist->parts[part].ladder->traits->is_constant && i < FC_NEED_SHARES; i++)
        need.nodes[i] = round(need.nodes[i]);
    return need;
}

bool fc_are_twins(const struct fc_finalist *one, const struct fc_finalist *other)
{
    const struct fc_design *a = fc_design_of(one->parts->ladder), *b = fc_design_of(other->parts->ladder);
    return one->part_count == 1 && a && b && a->replica && a->replica == b->replica &&
           a->policy != FC_PLAN_FIXED && b->policy != FC_PLAN_FIXED && a->buying == b->buying &&
           a->has_low_base == b->has_low_base && a->kv_tiers == b->kv_tiers && a->overflow_at == 0 &&
           b->overflow_at == 0;
}

static double rent_at(const struct fc_finalist *finalist, int level)
{
    struct fc_buyer buyer = fc_buyer_of(finalist, 0);
    struct fc_need need = resized_need(finalist, 0, level);
    return fc_rented_cost(&need, fc_need_terms_of(&buyer).rent);
}

/* The twin whose size stands for a finalist's at a level: the cheapest today, unless another's is clearly
 * smaller. */
static const struct fc_finalist *twin_at(const struct fc_plan *plan, const struct fc_finalist *finalist,
                                         int level)
{
    const struct fc_finalist *cheapest = NULL, *smallest = NULL;
    double of_cheapest = 0, of_smallest = 0;
    for (int i = 0; i < plan->finalists.count; i++) {
        const struct fc_finalist *each = plan->finalists.items[i];
        if (!fc_are_twins(finalist, each) || !is_sized(each, 0, level))
            continue;
        double rent = rent_at(each, level);
        if (!cheapest || fc_undiscounted_cost(each) < fc_undiscounted_cost(cheapest)) {
            cheapest = each;
            of_cheapest = rent;
        }
        if (!smallest || rent < of_smallest) {
            smallest = each;
            of_smallest = rent;
        }
    }
    if (!cheapest)
        return finalist;
    const struct fc_finalist *shared = of_smallest < FC_CLEARLY_SMALLER * of_cheapest ? smallest : cheapest;
    bool keeps_own =
        finalist != cheapest && is_sized(finalist, 0, level) &&
        (shared == smallest ? of_smallest : of_cheapest) < FC_CLEARLY_SMALLER * rent_at(finalist, level);
    return keeps_own ? finalist : shared;
}

/* A lucky sample must not make more traffic look cheaper than the size that was confirmed, nor less dearer.
 * Only a fleet that scales to zero can truly cost more for less, since it then starts more often.
 */
static void keep_in_order(struct fc_need *need, const struct fc_need *nearer, double rent)
{
    double level = need->level;
    if ((fc_rented_cost(need, rent) - fc_rented_cost(nearer, rent)) * (level - nearer->level) < 0)
        *need = *nearer;
    need->level = level;
}

void fc_list_needs(const struct fc_plan *plan, const struct fc_finalist *finalist, int part,
                   const struct fc_levels *levels, struct fc_need *needs)
{
    struct fc_buyer buyer = fc_buyer_of(finalist, part);
    bool is_constant = finalist->parts[part].ladder->traits->is_constant;
    int middle = 0;
    while (levels->factors[middle] != 1)
        middle++;
    needs[middle] = fc_need_in(&buyer, buyer.runs, 1);
    for (int step = -1; step <= 1; step += 2) {
        bool may_be_listed_least =
            step < 0 && is_constant && buyer.service->input.lists_strategies && !buyer.owns_fixed_fleet;
        for (int i = middle + step, sized = middle; i >= 0 && i < levels->count; i += step) {
            const struct fc_finalist *twin = twin_at(plan, finalist, i);
            if (is_sized(twin, part, i) &&
                !(may_be_listed_least && twin->at_levels[i]->parts[part].is_leanest)) {
                needs[i] = resized_need(twin, part, i);
                if (step > 0 || !finalist->candidate->traits.scales_to_zero)
                    keep_in_order(&needs[i], &needs[sized], fc_need_terms_of(&buyer).rent);
                sized = i;
                continue;
            }
            needs[i] = fc_scaled_need(&needs[sized], needs[middle].level * levels->factors[i],
                                      fc_need_terms_of(&buyer).fewest_nodes);
            for (int share = 0; is_constant && share < FC_NEED_SHARES; share++)
                needs[i].nodes[share] = ceil(needs[i].nodes[share] - 1e-9);
        }
    }
}

void fc_list_sizes(struct fc_plan *plan, const struct fc_finalist *finalist, const struct fc_levels *levels)
{
    struct fc_horizon *horizon = finalist->horizon;
    horizon->sizes = FC_NEW(plan->arena, struct fc_size_at, (size_t)levels->count);
    for (int level = 0; level < levels->count; level++) {
        const struct fc_resizing *resizing = twin_at(plan, finalist, level)->at_levels[level];
        if (resizing)
            horizon->sizes[horizon->size_count++] = (struct fc_size_at){
                resizing->work * plan->planner.whole.paths.run_level, resizing->resized.name};
    }
}

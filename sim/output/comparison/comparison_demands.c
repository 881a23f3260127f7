/* Works out who is ranked against whom. An axis that all strategies share divides them into groups. An
 * assumption that one strategy makes, such as its price, divides its own variants alone: each of its values
 * makes a demand, and the rest of the group stand in all of those. */
#include "sim/output/comparison/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "models/base/set.h"
#include "sim/input/sweep/sweep.h"

/* A group; a strategy's family of variants in a group; or those of a family that assume the same. */
struct division {
    const char *key;
    int64_t size;  /* of a group, its demands; of a family, the divisions in it */
    int64_t place; /* a group's first demand, a family's stride among them, or else the index in the family */
    bool is_placed;
};

struct membership {
    struct division *group, *family, *kin;
};

enum { SHARED = 1, OWN = 2 };

/* Such as rate=40/s,price=2/h. */
static const char *describe(const struct fc_comparison *comparison, const char *const *choices, int kinds,
                            struct fc_arena *arena)
{
    const char *text = "";
    for (int i = 0; i < comparison->axis_count; i++) {
        const struct fc_axis_info *axis = &comparison->axes[i];
        if (axis->is_demand && choices[i][0] &&
            kinds & (fc_path_is_under(axis->path, "strategies") ? OWN : SHARED))
            text = fc_arena_printf(arena, "%s%s%s=%s", text, text[0] ? "," : "", axis->name, choices[i]);
    }
    return text;
}

static int compare_divisions(const void *a, const void *b)
{
    return strcmp(((const struct division *)a)->key, ((const struct division *)b)->key);
}

static struct division *division_of(struct fc_set *known, const char *key, struct fc_arena *arena)
{
    struct division *fresh = FC_NEW(arena, struct division, 1);
    fresh->key = key;
    return (struct division *)fc_set_add(known, fresh);
}

static bool comes_first(struct division *division)
{
    bool first = !division->is_placed;
    division->is_placed = true;
    return first;
}

static struct membership *divide(const struct fc_comparison *comparison, struct fc_arena *arena)
{
    struct membership *all = FC_NEW(arena, struct membership, (size_t)comparison->strategies.count);
    struct fc_set known = {compare_divisions};
    for (int i = 0; i < comparison->strategies.count; i++) {
        const struct fc_verdict *verdict = &comparison->verdicts[i];
        const char *group = describe(comparison, verdict->choices, SHARED, arena),
                   *family = fc_arena_printf(arena, "%s\n%s", group, verdict->base),
                   *kin = fc_arena_printf(arena, "%s\n%s", family,
                                          describe(comparison, verdict->choices, OWN, arena));
        all[i] = (struct membership){division_of(&known, group, arena), division_of(&known, family, arena),
                                     division_of(&known, kin, arena)};
        all[i].group->size = 1;
        if (comes_first(all[i].kin))
            all[i].kin->place = all[i].family->size++;
    }
    fc_set_free(&known);
    return all;
}

/* Numbers the demands, and returns how many placings they hold. */
static int64_t number_demands(struct fc_comparison *comparison, const struct membership *all)
{
    const struct membership *end = all + comparison->strategies.count;
    int64_t demands = 0, placings = 0;
    for (const struct membership *each = all; each < end; each++) {
        if (comes_first(each->family)) {
            each->family->place = each->group->size;
            each->group->size *= each->family->size;
        }
        if (each->group->size > FC_MOST_PLACINGS)
            return each->group->size;
    }
    for (const struct membership *each = all; each < end; each++) {
        if (comes_first(each->group)) {
            each->group->place = demands;
            demands += each->group->size;
        }
        placings += each->group->size / each->family->size;
    }
    comparison->demands.count = (int)FC_MIN(demands, FC_MOST_PLACINGS);
    return placings;
}

static void place(struct fc_comparison *comparison, int strategy, const struct membership *own)
{
    int64_t stride = own->family->place;
    for (int64_t i = 0; i < own->group->size / own->family->size; i++) {
        int64_t demand =
            own->group->place + (i / stride * own->family->size + own->kin->place) * stride + i % stride;
        const char **choices = fc_demand_choices(comparison, (int)demand);
        comparison->placings[comparison->placing_count++] = (struct fc_placing){strategy, (int)demand};
        for (int axis = 0; axis < comparison->axis_count; axis++)
            if (comparison->axes[axis].is_demand && comparison->verdicts[strategy].choices[axis][0])
                choices[axis] = comparison->verdicts[strategy].choices[axis];
    }
}

static void fill_demands(struct fc_comparison *comparison, const struct membership *all, int64_t placings)
{
    struct fc_arena *arena = &comparison->arena;
    size_t demands = (size_t)comparison->demands.count, cells = demands * (size_t)comparison->axis_count;
    comparison->placings = FC_NEW(arena, struct fc_placing, (size_t)placings);
    comparison->cheapest = FC_NEW(arena, int, demands);
    comparison->demands.names = FC_NEW(arena, const char *, demands + 1);
    comparison->demand_choices = FC_NEW(arena, const char *, cells);
    for (size_t i = 0; i < cells; i++)
        comparison->demand_choices[i] = "";
    for (int i = 0; i < comparison->strategies.count; i++) {
        place(comparison, i, &all[i]);
        comparison->verdicts[i].demand =
            describe(comparison, comparison->verdicts[i].choices, SHARED | OWN, arena);
    }
    for (int i = 0; i < comparison->demands.count; i++)
        comparison->demands.names[i] =
            describe(comparison, fc_demand_choices(comparison, i), SHARED | OWN, arena);
}

bool fc_find_demands(struct fc_comparison *comparison)
{
    struct fc_arena scratch = {0};
    const struct membership *all = divide(comparison, &scratch);
    int64_t placings = number_demands(comparison, all);
    if (placings <= FC_MOST_PLACINGS)
        fill_demands(comparison, all, placings);
    fc_arena_free(&scratch);
    return placings <= FC_MOST_PLACINGS;
}

static int compare_placings(const void *first, const void *second)
{
    const struct fc_placing *a = first, *b = second;
    return a->strategy != b->strategy ? a->strategy - b->strategy : a->demand - b->demand;
}

const struct fc_placing *fc_find_placing(const struct fc_comparison *comparison, int strategy, int demand)
{
    return bsearch(&(struct fc_placing){strategy, demand}, comparison->placings,
                   (size_t)comparison->placing_count, sizeof *comparison->placings, compare_placings);
}

/* The state of one plan, shared by its stages. */
#pragma once

#include "sim/input/plan_read.h"
#include "sim/study/plan/demand.h"
#include "sim/study/plan/lab.h"

struct fc_planner {
    struct fc_arena *arena;
    struct fc_lab *lab;
    const struct fc_scenario_source *source;
    const struct fc_node *stated;         /* its tree, with no nulls or short forms */
    const struct fc_scenario *scenario;   /* for its workloads, duration and seed */
    const struct fc_node *only_workloads; /* a list, when they are planned apart from the others */

    const struct fc_plan_limits *limits;
    struct fc_notes *not_searched;

    const struct fc_model *model; /* of the first interactive workload; may be NULL */
    struct fc_demand demand;
    struct fc_short_run window;
    const struct fc_condition *plain; /* under which the search compares */

    struct fc_ladder **ladders;
    size_t ladder_count, ladder_capacity;
    bool cut_short; /* a search ended with runs still to make */
};

static inline const struct fc_node *fc_stated_default(const struct fc_planner *planner, const char *key)
{
    return fc_node_get(fc_node_get(planner->stated, "defaults"), key);
}

static inline struct fc_ladder *fc_add_ladder(struct fc_planner *planner, struct fc_ladder ladder)
{
    if (planner->ladder_count == planner->ladder_capacity) {
        struct fc_ladder **earlier = planner->ladders;
        planner->ladder_capacity = 2 * planner->ladder_capacity + 16;
        planner->ladders = FC_NEW(planner->arena, struct fc_ladder *, planner->ladder_capacity);
        for (size_t i = 0; i < planner->ladder_count; i++)
            planner->ladders[i] = earlier[i];
    }
    struct fc_ladder *added = planner->ladders[planner->ladder_count++] =
        FC_NEW(planner->arena, struct fc_ladder, 1);
    *added = ladder;
    return added;
}

#define FC_EACH_LADDER(ladder, planner)                                                                      \
    for (struct fc_ladder *const *ladder##_at = (planner)->ladders,                                          \
                                 *ladder; /* NOLINT(bugprone-macro-parentheses) */                           \
         (size_t)(ladder##_at - (planner)->ladders) < (planner)->ladder_count && ((ladder) = *ladder##_at);  \
         ladder##_at++)

#define FC_EACH_RUNG(rung, ladder)                                                                           \
    for (struct fc_candidate *rung = (ladder)->rungs; /* NOLINT(bugprone-macro-parentheses) */               \
         (rung) && (rung) < (ladder)->rungs + (ladder)->count; (rung)++)

#define FC_LEFT_OUT(planner, ...) fc_notes_add((planner)->not_searched, (planner)->arena, __VA_ARGS__)

#include "sim/study/plan/joint.h"

#include <string.h>

enum { MOST_RUNGS = 42 };

static size_t count_parts(struct fc_candidate *const *parts)
{
    size_t count = 0;
    while (parts[count])
        count++;
    return count;
}

static struct fc_candidate **copy_parts(struct fc_arena *arena, struct fc_candidate *const *parts)
{
    size_t count = count_parts(parts) + 1;
    return memcpy(FC_NEW(arena, struct fc_candidate *, count), parts, count * sizeof *parts);
}

static bool serves(const struct fc_candidate *part, const char *workload)
{
    FC_EACH_CHILD (name, part->ladder->only_workloads)
        if (strcmp(name->text, workload) == 0)
            return true;
    return false;
}

static void enlarge_part(struct fc_ladder *ladder, int workload)
{
    const struct fc_planner *planner = ladder->design;
    struct fc_candidate *const *last = ladder->rungs[ladder->count - 1].parts;
    for (size_t i = 0; last[i] && ladder->count < MOST_RUNGS; i++) {
        if (!serves(last[i], planner->scenario->workloads[workload].name) ||
            last[i] + 1 == last[i]->ladder->rungs + last[i]->ladder->count)
            continue;
        struct fc_candidate **parts = copy_parts(planner->arena, last);
        parts[i]++;
        fc_add_joint_rung(ladder, parts);
    }
}

struct fc_ladder fc_joint_ladder(struct fc_planner *planner)
{
    return (struct fc_ladder){.rungs = FC_NEW(planner->arena, struct fc_candidate, MOST_RUNGS),
                              .cost_rises = true,
                              .may_commit = true,
                              .extend = enlarge_part,
                              .design = planner};
}

void fc_add_joint_rung(struct fc_ladder *ladder, struct fc_candidate **parts)
{
    struct fc_arena *arena = ((const struct fc_planner *)ladder->design)->arena;
    struct fc_node *strategy = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    struct fc_node *deployments =
        fc_node_put(strategy, "deployments", fc_node_new(arena, FC_LIST, FC_NOWHERE));
    const char *name = "";
    /* Jobs run on the first model's instance. */
    if (fc_node_get(parts[0]->strategy, "instance"))
        fc_node_put(strategy, "instance", fc_node_copy(arena, fc_node_get(parts[0]->strategy, "instance")));
    for (struct fc_candidate **part = parts; *part; part++) {
        const struct fc_node *workloads = (*part)->ladder->only_workloads;
        struct fc_node *deployment = fc_node_append(deployments, fc_node_copy(arena, (*part)->strategy));
        fc_state(arena, deployment, "name", "for-%s", workloads->first->text);
        for (char *slash; (slash = strchr(fc_node_text(deployment, "name"), '/'));)
            *slash = '-';
        fc_node_put(deployment, "serves", fc_node_copy(arena, workloads));
        name = fc_arena_printf(arena, "%s%s%s", name, name[0] ? " + " : "", (*part)->name);
    }
    ladder->rungs[ladder->count++] =
        (struct fc_candidate){.name = name, .ladder = ladder, .strategy = strategy, .parts = parts};
}

static bool is_affected(const struct fc_candidate *part, const struct fc_condition *condition)
{
    const struct fc_traits *traits = &part->ladder->traits;
    return condition->accelerator ? strcmp(traits->accelerators, condition->accelerator) == 0
                                  : condition->hostility == 0 || traits->uses_spot;
}

struct fc_climb fc_resizing(struct fc_planner *planner, struct fc_candidate *candidate,
                            const struct fc_condition *condition, double work, double allowance)
{
    if (!candidate->parts)
        return (struct fc_climb){candidate->ladder, condition, fc_rung_for(candidate, work), allowance,
                                 INFINITY};
    struct fc_candidate **parts = copy_parts(planner->arena, candidate->parts);
    struct fc_climb *climbs = FC_NEW(planner->arena, struct fc_climb, count_parts(parts));
    size_t count = 0;
    for (struct fc_candidate **part = parts; *part; part++)
        if (is_affected(*part, condition))
            climbs[count++] =
                (struct fc_climb){(*part)->ladder, condition, fc_rung_for(*part, work), allowance, INFINITY};
    bool sized = fc_finish_climbs(planner->lab, climbs, count);
    for (struct fc_candidate **part = parts; *part && sized; part++)
        if (is_affected(*part, condition))
            sized = (*part = fc_foothold(climbs++).best);

    struct fc_ladder *ladder = FC_NEW(planner->arena, struct fc_ladder, 1);
    *ladder = fc_joint_ladder(planner);
    ladder->held = candidate->ladder->held;
    ladder->bought = candidate->ladder->bought;
    if (sized)
        fc_add_joint_rung(ladder, parts);
    return (struct fc_climb){ladder, condition, 0, allowance, INFINITY};
}

/* Workloads of different models share no replica, so each model is searched alone. */
#include "sim/study/plan/joint.h"
#include "sim/study/plan/search.h"
#include "sim/study/plan/space.h"

struct group {
    struct fc_planner planner;
    struct fc_candidate **picks;
    int pick_count;
};

bool fc_has_several_models(const struct fc_scenario *scenario)
{
    const struct fc_workload *first = NULL;
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++) {
        if (fc_is_job(each))
            continue;
        first = first ? first : each;
        if (!fc_same_model(each->model, first->model))
            return true;
    }
    return false;
}

/* NULL when an earlier workload has the model. */
static const struct fc_node *workloads_like(const struct fc_planner *planner, int first)
{
    const struct fc_scenario *scenario = planner->scenario;
    struct fc_node *list = fc_node_new(planner->arena, FC_LIST, FC_NOWHERE);
    for (int i = 0; i < scenario->workload_count; i++) {
        if (fc_is_job(&scenario->workloads[i]) ||
            !fc_same_model(scenario->workloads[i].model, scenario->workloads[first].model))
            continue;
        if (i < first)
            return NULL;
        fc_node_append(list, fc_node_scalar(planner->arena, scenario->workloads[i].name, FC_NOWHERE));
    }
    return list;
}

/* A model with nothing that passes brings its amplest try, so that the miss can be shown. */
static struct fc_candidate *amplest_try(const struct fc_planner *planner)
{
    struct fc_candidate *amplest = NULL;
    for (size_t i = 0; i < planner->ladder_count && !amplest; i++)
        amplest = fc_foothold(&(struct fc_climb){planner->ladders[i], planner->plain, 0, 1, 1e300}).below;
    return amplest;
}

static bool search_group(struct fc_planner *whole, const struct fc_node *workloads, struct group *group,
                         const char **why_none)
{
    struct fc_planner *planner = &group->planner;
    struct fc_scenario *part = fc_read_part(whole->lab->loaded, workloads, whole->lab->error);
    if (!part) {
        whole->lab->status = FC_BAD_INPUT;
        return false;
    }
    *planner = (struct fc_planner){.arena = whole->arena,
                                   .lab = whole->lab,
                                   .source = whole->source,
                                   .stated = whole->stated,
                                   .limits = whole->limits,
                                   .not_searched = whole->not_searched,
                                   .only_workloads = workloads,
                                   .scenario = part};
    fc_study_demand(planner);
    group->picks = FC_NEW(whole->arena, struct fc_candidate *, (size_t)whole->limits->finalists);
    group->picks[0] = fc_search_catalog(planner, why_none);
    if (*why_none)
        *why_none = fc_arena_printf(whole->arena, "for workload %s, %s", workloads->first->text, *why_none);
    group->pick_count = group->picks[0] ? fc_pick_rivals(planner, group->picks, whole->limits->finalists) : 1;
    if (!group->picks[0] && !*why_none)
        group->picks[0] = amplest_try(planner);
    whole->cut_short |= planner->cut_short;
    fc_scenario_free(part);
    return group->picks[0];
}

/* It starts at each model's own answer, over a rung with less of each that shows the near miss. */
static void add_joint_ladder(struct fc_planner *planner, const struct group *groups, int count, int rank)
{
    struct fc_ladder *ladder = fc_add_ladder(planner, fc_joint_ladder(planner));
    struct fc_candidate **parts = FC_NEW(planner->arena, struct fc_candidate *, (size_t)count + 1),
                        **leaner = FC_NEW(planner->arena, struct fc_candidate *, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        parts[i] = groups[i].picks[rank < groups[i].pick_count ? rank : 0];
        leaner[i] = parts[i] - (parts[i] > parts[i]->ladder->rungs);
        ladder->start |= leaner[i] != parts[i];
    }
    if (ladder->start)
        fc_add_joint_rung(ladder, leaner);
    fc_add_joint_rung(ladder, parts);
}

bool fc_add_joint_ladders(struct fc_planner *planner, const char **why_none)
{
    struct group *groups = FC_NEW(planner->arena, struct group, (size_t)planner->scenario->workload_count);
    int count = 0, ranks = 0;
    for (int i = 0; i < planner->scenario->workload_count; i++) {
        const struct fc_node *workloads =
            fc_is_job(&planner->scenario->workloads[i]) ? NULL : workloads_like(planner, i);
        if (!workloads)
            continue;
        if (!search_group(planner, workloads, &groups[count++], why_none))
            return false;
        ranks = FC_MAX(ranks, groups[count - 1].pick_count);
    }
    for (int rank = 0; rank < ranks; rank++)
        add_joint_ladder(planner, groups, count, rank);
    FC_LEFT_OUT(
        planner,
        "Models that share nodes: each model was searched alone, and only their best were put together.");
    return true;
}

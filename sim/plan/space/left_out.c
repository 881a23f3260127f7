#include "sim/plan/space/left_out.h"

static void note_untried_tiers(struct fc_planner *planner, const struct fc_service *service,
                               struct fc_replica_list replicas, const bool *is_tried)
{
    const struct fc_plan_limits *limits = &service->input.limits;
    if (limits->states_kv_tiers && limits->kv_tiers->count && !service->load.shares_prefixes)
        FC_LEFT_OUT(planner, "plan.kv_tiers, since no prompts share a prefix.");
    if (limits->states_kv_tiers || service->input.pins.kv_tiers || !service->load.prompts_return)
        return;
    FC_LEFT_OUT(planner, "KV tiers on disks or in a shared pool, unless plan.kv_tiers lists them.");
    for (const struct fc_replica *each = replicas.items; each < replicas.items + replicas.count; each++)
        if (is_tried[each - replicas.items] && each->config->instance.host_memory == 0)
            FC_LEFT_OUT(planner, "A KV tier in host memory, on instances that state no `host_memory`.");
}

static void note_unpriced_spot(struct fc_planner *planner, const struct fc_service *service,
                               struct fc_replica_list replicas, const bool *is_tried)
{
    if (!service->input.limits.spot || service->input.pins.purchase)
        return;
    for (const struct fc_replica *each = replicas.items; each < replicas.items + replicas.count; each++) {
        const struct fc_instance *instance = &each->config->instance;
        if (is_tried[each - replicas.items] && !(instance->spot_price < instance->price) &&
            instance->price > 0) {
            FC_LEFT_OUT(planner, "Spot on instances that have no lower `spot_price`%s%s.",
                        instance->name[0] ? ", such as " : "", instance->name);
            return;
        }
    }
}

void fc_note_left_out(struct fc_planner *planner, const struct fc_service *service,
                      struct fc_replica_list replicas, const bool *is_tried, bool ran_out)
{
    const struct fc_plan_limits *limits = &service->input.limits;
    size_t untried = 0;
    bool has_schedule = false;
    for (size_t i = 0; i < replicas.count; i++)
        untried += !is_tried[i];
    for (size_t i = 0; i < service->ladder_count; i++)
        has_schedule |= fc_design_of(service->ladders[i])->policy == FC_PLAN_SCHEDULE;
    if (untried)
        FC_LEFT_OUT(planner, "%zu of %zu ways to place the model, %s.", untried, replicas.count,
                    ran_out ? "which the budget did not reach"
                            : "which by one replica's capacity promise less than those that were tried");
    if (service->model && (!limits->precisions || !limits->kv_precisions))
        FC_LEFT_OUT(planner, "Other precisions, unless plan.precisions and plan.kv_precisions allow them.");
    if (service->model && (!limits->models || !limits->engines))
        FC_LEFT_OUT(planner, "Other models and engines, unless plan.models and plan.engines allow them.");
    if (service->model && service->model->mtp_layers && !limits->speculation &&
        !service->input.pins.speculation)
        FC_LEFT_OUT(planner, "The model's multi-token prediction, unless plan.speculation allows it.");
    if (!has_schedule && fc_plan_allows(limits->policies, "schedule"))
        FC_LEFT_OUT(planner,
                    "Schedules: the traffic is flat, a closed loop, or too short to show a daily pattern.");
    if (has_schedule && fc_has_stray_spikes(&service->load))
        FC_LEFT_OUT(planner,
                    "Schedules trimmed to the hours of the few recorded spikes, which would have hindsight. "
                    "If you know when yours come, list such a schedule under `strategies`.");
    if (!limits->api && !limits->listed_api)
        FC_LEFT_OUT(planner, "A pay-per-token API, alone or for overflow, unless plan.api gives its prices. "
                             "The catalog's are for one base model, with no adapters or jobs.");
    note_unpriced_spot(planner, service, replicas, is_tried);
    note_untried_tiers(planner, service, replicas, is_tried);
    FC_LEFT_OUT(
        planner,
        "Mixed instance types, other autoscalers and snapshots. List them as strategies to compare them.");
}

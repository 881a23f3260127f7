#include "sim/plan/space/plain_designs.h"

#define ROOMY 0.5 /* of a replica; a harder future may need a second */

int fc_list_plain_designs(const struct fc_service *service, struct fc_design base, struct fc_design *designs)
{
    const struct fc_usual_load *load = &service->load;
    bool has_choice = fc_plan_allows(service->input.limits.policies, "fixed"), idles = fc_is_often_idle(load);
    double wildness = fmax(load->burst_factor, load->surge_factor),
           need = fc_replicas_needed(service, base.replica, load->peak) * wildness;
    bool outgrows_one = need > ROOMY, spikes_need_more = outgrows_one && fc_has_stray_spikes(load);
    /* A start that just fits the SLA lets a replica stop after each request, for a fraction of the cost. */
    bool may_wait = idles && load->patience >= FC_QUICKEST_START;
    /* The requests that queue behind it would then start far more replicas than it takes to serve them in
     * time. */
    bool overshoots = may_wait && load->peak * wildness * load->patience > base.replica->capacity.concurrency;
    const struct {
        enum fc_plan_policy policy;
        fc_time hold;
        bool suits, closes, is_capped, covers_spikes;
        unsigned mitigations;
    } kinds[] = {
        {FC_PLAN_AUTOSCALED, FC_USUAL_HOLD,
         !has_choice || (load->clients == 0 && 3 * need > base.replica->per_node)},
        {FC_PLAN_FIXED, 0, true},
        {FC_PLAN_SCHEDULE, 0, true},
        {FC_PLAN_SCHEDULE, 0, idles, .closes = true},
        {FC_PLAN_SCHEDULE, 0, spikes_need_more, .covers_spikes = true},
        {FC_PLAN_SCHEDULE, 0, spikes_need_more && idles, .closes = true, .covers_spikes = true},
        {FC_PLAN_SCALE_TO_ZERO, 0, idles || !has_choice},
        {FC_PLAN_SCALE_TO_ZERO, 5 * FC_MINUTE, (idles || !has_choice) && outgrows_one},
        {FC_PLAN_SCALE_TO_ZERO, 0, may_wait && !service->input.pins.whole_warmup,
         .mitigations = 1U << FC_COMPILE_CACHE},
        {FC_PLAN_SCALE_TO_ZERO, 0, may_wait && !service->input.pins.eager, .mitigations = 1U << FC_EAGER},
        {FC_PLAN_SCALE_TO_ZERO, 10 * FC_SECOND, overshoots, .is_capped = true},
        {FC_PLAN_SCALE_TO_ZERO, 10 * FC_SECOND, overshoots && !service->input.pins.eager, .is_capped = true,
         .mitigations = 1U << FC_EAGER}};
    int count = 0;
    for (size_t i = 0; i < FC_COUNT(kinds); i++) {
        designs[count] = base;
        designs[count].policy = kinds[i].policy;
        designs[count].hold = kinds[i].hold;
        designs[count].is_capped = kinds[i].is_capped;
        designs[count].closes = kinds[i].closes;
        designs[count].spikes = kinds[i].covers_spikes ? FC_ALL_SPIKES : (struct fc_spike_cover){0};
        designs[count].mitigations |= kinds[i].mitigations;
        count += kinds[i].suits;
    }
    return count;
}

#include "sim/plan/space/substitutes.h"

#include <string.h>

static int list_moved(const struct fc_service *service, struct fc_design design, fc_move *move,
                      struct fc_design *designs)
{
    struct fc_design moved[FC_MOST_ALTERNATIVES];
    for (int i = 0; i < FC_MOST_ALTERNATIVES; i++)
        moved[i] = design;
    int count = move(service, moved);
    memcpy(designs, moved, (size_t)count * sizeof *designs);
    return count;
}

/* A tighter limit for overflow may spare a replica. And one that suits a lone replica can scatter the
 * prefixes of a larger fleet, which is then better off with none. */
static int list_other_limits(const struct fc_service *service, struct fc_design design, double work,
                             struct fc_design *designs)
{
    int count = list_moved(service, design, fc_move_tighter_overflow, designs);
    /* At far more traffic the same replicas are always full, which may take a far tighter limit. */
    for (int i = 0; work >= 2 && count && i < FC_FAR_TIGHTER_LIMITS; i++) {
        designs[count] = designs[count - 1];
        designs[count++].overflow_at *= 0.6;
    }
    design.overflow_at = 0;
    if (service->load.prompts_return)
        designs[count++] = design;
    return count;
}

/* The requests that fail while it is closed must leave room under a stricter target. And a spike that its
 * quieter hours could absorb may be too much for them at more traffic, or under that target. */
static int list_other_schedules(const struct fc_service *service, struct fc_design design, bool holds,
                                struct fc_new_demands demands, struct fc_design *designs)
{
    const struct fc_design planned = design;
    int count = 0;
    /* A looser target may leave room to let stray spikes go. */
    if (demands.allowance > 1 && design.spikes.share > 0) {
        designs[count] = design;
        designs[count++].spikes = (struct fc_spike_cover){0};
    }
    design.strictness = 1 / demands.allowance;
    if (design.closes && design.overflow_at == 0 && demands.allowance < 1)
        designs[count++] = design;
    if ((demands.work > 1 || demands.allowance < 1 || !holds) && fc_has_stray_spikes(&service->load) &&
        design.spikes.share * design.spikes.quiet_days < 1) {
        design.spikes = FC_ALL_SPIKES;
        designs[count++] = design;
    }
    if (demands.work > 1 || demands.allowance < 1 || !holds)
        count += list_moved(service, planned, fc_move_top_headroom, designs + count);
    if (!holds && (design.closes || design.top_headroom > 0)) {
        design.closes = false;
        design.top_headroom = 0;
        designs[count++] = design;
    }
    return count;
}

/* On a node or two an autoscaler has nothing to save, so a fixed fleet may have won a tie. Nobody would keep
 * it fixed as it grew. */
static int list_autoscaled(struct fc_pick planned, struct fc_design design, struct fc_design *designs)
{
    const struct fc_service *service = planned.ladder->service;
    *designs = design;
    designs->policy = FC_PLAN_AUTOSCALED;
    designs->hold = FC_USUAL_HOLD;
    return planned.ladder->sizes[planned.rung] <= 2 * design.replica->per_node &&
           design.buying != FC_ALL_OWNED && !design.replica->decoders && design.overflow_at == 0 &&
           service->load.clients == 0 && fc_plan_allows(service->input.limits.policies, "autoscaled");
}

/* A fleet that is mostly one replica had no use for affinity. A larger one loses its cache without it. */
static int list_with_affinity(const struct fc_service *service, struct fc_design design,
                              struct fc_design *designs)
{
    struct fc_design routed[FC_MOST_ALTERNATIVES];
    int count = list_moved(service, design, fc_move_router, routed);
    if (!count || design.load_factor > 0 || !service->load.prompts_return)
        return 0;
    *designs = routed[count / 2];
    return 1;
}

/* Sparser requests, or quicker ones, leave more gaps in which the last replica stops. No target mends that.
 */
static int list_kept_longer(struct fc_pick planned, struct fc_design design, struct fc_design *designs)
{
    fc_time hold = planned.ladder->rungs[planned.rung]->choice.deployments->scaling.hold;
    design.is_capped = false;
    designs[0] = designs[1] = design;
    designs[0].hold = FC_MAX(5 * hold / 2, FC_MINUTE);
    designs[1].hold = FC_MAX(hold, 5 * FC_MINUTE);
    designs[1].policy = FC_PLAN_AUTOSCALED;
    designs[1].buffer = 0;
    return 1 + fc_plan_allows(planned.ladder->service->input.limits.policies, "autoscaled");
}

int fc_list_substitutes(struct fc_pick planned, int rung, struct fc_new_demands demands,
                        struct fc_design *designs)
{
    const struct fc_service *service = planned.ladder->service;
    const struct fc_design *design = fc_design_of(planned.ladder);
    if (!design || !design->replica)
        return 0;
    bool grows = rung < 0 || rung > planned.rung;
    int count = grows || demands.work > 1 ? list_with_affinity(service, *design, designs) : 0;
    if (count && design->policy == FC_PLAN_FIXED && planned.ladder->sizes[planned.rung] == 1)
        design = designs;
    /* The load factor that won a tie may cause most of the rarest breaches. */
    else if (!count && grows && demands.allowance < 1 && service->load.prompts_return)
        count += list_moved(service, *design, fc_move_router, designs + count);
    count += design->overflow_at > 0 && grows
                 ? list_other_limits(service, *design, demands.work, designs + count)
                 : 0;
    if (demands.allowance > 1)
        count += list_moved(service, *design, fc_move_looser_overflow, designs + count);
    if (design->policy == FC_PLAN_FIXED)
        return count + (grows && demands.work > 1 ? list_autoscaled(planned, *design, designs + count) : 0);
    if (design->policy == FC_PLAN_SCHEDULE)
        count += list_other_schedules(service, *design, rung >= 0, demands, designs + count);
    /* An autoscaler's ladder can end before it covers a larger spike. */
    else if (rung < 0 && !design->floor)
        count += list_moved(service, *design, fc_move_floor_for_spikes, designs + count);
    if (rung < 0 && design->room > 0) {
        designs[count] = *design;
        designs[count++].room = 0;
    }
    /* A floor of a node or two is mostly rounding, and need not grow with the traffic. */
    if (demands.work > 1 && design->floor == FC_FLAT_FLOOR &&
        planned.ladder->rungs[planned.rung]->choice.deployments->scaling.min <=
            2 * design->replica->per_node) {
        designs[count] = *design;
        designs[count++].floor_share /= demands.work;
    }
    /* What is kept in reserve can be most of a smaller fleet. */
    if (demands.work < 1 && (design->mitigations & FC_SPARES || design->buffer)) {
        designs[count] = *design;
        designs[count].buffer = 0;
        designs[count++].mitigations &= ~FC_SPARES;
    }
    /* A schedule's ladder begins above a flat fleet. */
    bool would_be_flat = design->policy == FC_PLAN_SCHEDULE && rung == 0;
    if (rung >= 0 && !would_be_flat && !(design->policy == FC_PLAN_SCALE_TO_ZERO && grows))
        return count;
    /* One that was sized by its idle timeout or its cap may now need another target. */
    if (design->policy == FC_PLAN_SCALE_TO_ZERO && (!design->hold || design->is_capped)) {
        designs[count] = *design;
        designs[count].is_capped = false;
        designs[count++].hold = planned.ladder->rungs[planned.rung]->choice.deployments->scaling.hold;
    }
    if (design->policy == FC_PLAN_SCALE_TO_ZERO)
        count += list_kept_longer(planned, *design, designs + count);
    if (!design->buffer)
        count += list_moved(service, *design, fc_move_buffer, designs + count);
    if (would_be_flat || fc_plan_allows(service->input.limits.policies, "fixed"))
        designs[count++] = (struct fc_design){design->replica,
                                              FC_PLAN_FIXED,
                                              design->buying,
                                              .kv_tiers = design->kv_tiers,
                                              .load_factor = design->load_factor,
                                              .overflow_at = design->overflow_at};
    return count;
}

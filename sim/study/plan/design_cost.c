/* What a design could cost at best, worked out without a run. */
#include <math.h>
#include <stdlib.h>

#include "sim/study/plan/design.h"
#include "sim/study/plan/offers.h"

/* For what the arithmetic leaves out, such as a discount for sustained use. */
#define BENEFIT_OF_DOUBT 0.97
#define SHORTEST_STAY_SECONDS 30.0

double fc_fleet_floor(const struct fc_design *design, const int *replicas, size_t count)
{
    const struct fc_instance *instance = &design->rig->instance;
    double used_price = instance->price, held_price = INFINITY;
    int step = fc_rig_step(design->rig), most = 0;
    if (design->buying == FC_ALL_OWNED || design->buying == FC_AS_STATED)
        return 0;
    if (design->buying != FC_ALL_SPOT)
        held_price = fc_lowest_committed_price(design->planner->limits, instance);
    for (size_t i = 0; i < count; i++)
        most = FC_MAX(most, (int)fc_ceil_div(replicas[i], step));

    double *spells = fc_alloc((size_t)most + 1, sizeof *spells), there = 0, hourly = 0;
    for (size_t i = 0; i < count; i++)
        spells[fc_ceil_div(replicas[i], step)]++;
    for (int node = most; node > 0; node--) {
        bool on_spot = design->buying == FC_ALL_SPOT || (design->buying == FC_HALF_SPOT && node > most / 2);
        there += spells[node] / (double)count;
        hourly +=
            on_spot ? there * fmin(instance->spot_price, used_price) : fmin(there * used_price, held_price);
    }
    free(spells);
    return BENEFIT_OF_DOUBT * hourly * (double)fc_ceil_div(design->rig->gpus, instance->gpus) * FC_MONTH /
           FC_HOUR;
}

static double loosest_target(const struct fc_scenario *scenario)
{
    double target = 1;
    for (int i = 0; i < scenario->workload_count; i++)
        target = fmin(target, scenario->workloads[i].sla.target);
    return target;
}

double fc_design_estimate(const struct fc_design *design)
{
    const struct fc_demand *demand = &design->planner->demand;
    double awake = 0;
    double peak = fc_demand_near_peak(demand, 1 - loosest_target(design->planner->scenario));
    bool fixed = design->family == FC_FAMILY_FIXED, to_zero = design->family >= FC_FAMILY_TO_ZERO;
    int *replicas = fc_alloc(demand->slots, sizeof *replicas),
        least = fixed || design->family == FC_FAMILY_AUTOSCALED;
    size_t busy_slots = 0;
    for (size_t slot = 0; slot < demand->slots; slot++) {
        double need = fc_replicas_for(design->rig, demand, fixed ? peak : fmin(demand->load[slot], peak));
        replicas[slot] = (int)fmin(fmax(ceil(need), least), 1e6);
        busy_slots += demand->counts[slot] > 0;
        awake += fmin(1, demand->counts[slot] * SHORTEST_STAY_SECONDS / fc_seconds(FC_SLOT));
    }
    double estimate = fc_fleet_floor(design, replicas, demand->slots);
    free(replicas);
    return to_zero && busy_slots ? estimate * awake / (double)busy_slots : estimate;
}

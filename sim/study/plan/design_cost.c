/* What a design could cost at best, worked out without a run. */
#include <math.h>
#include <stdlib.h>

#include "sim/input/text/units.h"
#include "sim/study/plan/design.h"
#include "sim/study/plan/offers.h"

/* For what the arithmetic leaves out, such as a discount for sustained use. */
#define BENEFIT_OF_DOUBT 0.97
#define SHORTEST_STAY_SECONDS 30.0
#define LEAD_MARGIN 1.1
/* Of the breaches allowed. The backlog after an outage adds more, and confidence needs a margin. */
#define MOST_FOR_OUTAGES 0.6

static double stated_multiplier(const struct fc_planner *planner)
{
    const char *text = fc_node_text(fc_stated_default(planner, "billing"), "multiplier");
    long double multiplier;
    return text && fc_parse_number(text, &multiplier) ? (double)multiplier : 1;
}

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
        hourly += on_spot ? there * (instance->spot_price +
                                     design->fallback_share * (used_price - instance->spot_price))
                          : fmin(there * used_price, held_price);
    }
    free(spells);
    return BENEFIT_OF_DOUBT * stated_multiplier(design->planner) * hourly *
           (double)fc_ceil_div(design->rig->gpus, instance->gpus) * FC_MONTH / FC_HOUR;
}

static double loosest_target(const struct fc_scenario *scenario)
{
    double target = 1;
    for (int i = 0; i < scenario->workload_count; i++)
        target = fmin(target, scenario->workloads[i].sla.target);
    return target;
}

/* A closed loop's clients need no seat while they wait, and a replica can keep as many waiting as it serves
 * in the time that they allow. */
static double fewest_replicas(const struct fc_design *design, double load)
{
    const struct fc_demand *demand = &design->planner->demand;
    const struct fc_capacity *capacity = &design->rig->capacity;
    return load / capacity->rate +
           demand->clients / (capacity->concurrency + capacity->saturation * demand->patience);
}

double fc_design_estimate(const struct fc_design *design)
{
    const struct fc_demand *demand = &design->planner->demand;
    double awake = 0;
    double peak = fc_demand_with_waiting(
        demand, fc_demand_near_peak(demand, 1 - loosest_target(design->planner->scenario)));
    bool fixed = design->family == FC_FAMILY_FIXED, to_zero = design->family >= FC_FAMILY_TO_ZERO;
    int *replicas = fc_alloc(demand->slots, sizeof *replicas),
        least = fixed || design->family == FC_FAMILY_AUTOSCALED;
    size_t busy_slots = 0;
    for (size_t slot = 0; slot < demand->slots; slot++) {
        double need = fewest_replicas(design, fixed ? peak : fmin(demand->load[slot], peak));
        replicas[slot] = (int)fmin(fmax(ceil(need), least), 1e6);
        busy_slots += demand->counts[slot] > 0;
        awake += fmin(1, demand->counts[slot] * SHORTEST_STAY_SECONDS / fc_seconds(FC_SLOT));
    }
    double estimate = fc_fleet_floor(design, replicas, demand->slots);
    free(replicas);
    return to_zero && busy_slots ? estimate * awake / (double)busy_slots : estimate;
}

static double rarely_exceeded(const struct fc_distribution *time)
{
    static const double normal_99th = 2.326, exponential_99th = 4.605;
    return time->kind == FC_UNIFORM       ? time->max
           : time->kind == FC_EXPONENTIAL ? exponential_99th * time->mean
           : time->kind == FC_LOGNORMAL   ? time->median * exp(normal_99th * time->sigma)
                                          : time->mean;
}

/* The share of a workload's requests that wait past their limit in each outage, for the fallback to start. */
static double blackout_share(const struct fc_workload *workload, const struct fc_pool *spot,
                             const struct fc_pool *fallback)
{
    const struct fc_outages *outages = &spot->spot.zones->outages;
    fc_time patience = FC_MIN(workload->timeout, FC_MIN(workload->sla.ttft, workload->sla.e2e));
    if (workload->client_retries.attempts || fc_is_job(workload))
        return 0;
    return (fc_cold_start_time(&fallback->cold_start) - (double)(spot->spot.notice + patience)) /
           (double)(outages->every + outages->lasting);
}

static double share_beyond(const struct fc_design *design, int replicas)
{
    const struct fc_demand *demand = &design->planner->demand;
    double beyond = 0;
    for (size_t slot = 0; slot < demand->slots; slot++)
        beyond +=
            fc_replicas_for(design->rig, demand, demand->load[slot]) > replicas ? demand->counts[slot] : 0;
    return demand->requests > 0 ? beyond / demand->requests : 0;
}

void fc_size_up_design(struct fc_design *design, const struct fc_deployment *deployment, int base)
{
    const struct fc_scenario *scenario = design->planner->scenario;
    const struct fc_pool *last = &deployment->pools[deployment->pool_count - 1],
                         *spot = last - (last != deployment->pools);
    const struct fc_cold_start *start = &deployment->pools->cold_start;
    double lead = rarely_exceeded(&start->provision) + rarely_exceeded(&start->container) +
                  rarely_exceeded(&start->ready) +
                  (start->weights.bytes > 0
                       ? start->weights.bytes / fc_load_speed(&start->weights, fc_rig_step(design->rig))
                       : rarely_exceeded(&start->weights.time));
    for (int part = 0; part < FC_WARMUP_PARTS; part++)
        lead += rarely_exceeded(&start->warmup[part]);
    design->lead = fc_time_from_ns(LEAD_MARGIN * lead);

    const struct fc_outages *outages = &spot->spot.zones->outages;
    if (spot == last || spot->spot.zone_count > 1 || !outages->every)
        return;
    design->fallback_share = (double)outages->lasting / (double)(outages->every + outages->lasting);
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++)
        design->doomed |=
            !last->warm_pool.nodes && blackout_share(each, spot, last) * share_beyond(design, base) >
                                          MOST_FOR_OUTAGES * (1 - each->sla.target);
}

#include "sim/output/metrics/fleet_report.h"

#include <math.h>

#include "sim/output/bill/bill_draft.h"

/* What adds up over pools: finished figures, and the parts of those that are ratios. */
enum { BUSY_GPU_HOURS = FC_VARIABLES, BUSY_NS, SEQUENCE_NS, KV_SHARE_NS, KV_REPLICA_NS, SUMS };

struct sums {
    double of[SUMS];
};

/* Of a GPU, from nanoseconds of its parts. */
static double hours(const struct fc_pool *pool, fc_wide ns)
{
    return (double)ns / (double)FC_HOUR / pool->gpu_parts;
}

static void sum_gpu_time(const struct fc_pool *pool, const fc_wide *used, struct sums *sums)
{
    const struct fc_hardware *hardware = &pool->hardware;
    int node_parts = hardware->instance.gpus * pool->gpu_parts;
    fc_wide metered = used[FC_NODES_METERED] * node_parts;
    fc_wide paid = metered + used[FC_ROUNDING_NS] * node_parts;
    fc_wide serving = used[FC_SERVING_NS] * pool->replica_parts;
    fc_wide busy = serving + used[FC_DRAINING_BUSY_NS] * pool->replica_parts;
    fc_wide idle = paid - serving - used[FC_GPUS_DRAINING];
    for (int phase = 0; phase <= FC_GPUS_WARMUP; phase++) {
        sums->of[FC_VAR_GPU_HOURS_PROVISIONING + phase] = hours(pool, used[phase]);
        idle -= used[phase];
    }
    sums->of[FC_VAR_GPU_HOURS] = hours(pool, paid);
    sums->of[FC_VAR_GPU_HOURS_SERVING] = hours(pool, serving);
    sums->of[FC_VAR_GPU_HOURS_DRAINING] = hours(pool, used[FC_GPUS_DRAINING]);
    /* A share of a node is rounded to a nanosecond. */
    sums->of[FC_VAR_GPU_HOURS_IDLE] = hours(pool, pool->landlord ? FC_MAX(idle, 0) : idle);
    sums->of[BUSY_GPU_HOURS] = hours(pool, busy);
    sums->of[FC_VAR_JOB_GPU_HOURS_LOST] = hours(pool, used[FC_JOB_LOST_NS] * pool->replica_parts);
    sums->of[FC_VAR_JOB_GPU_HOURS_CHECKPOINTING] =
        hours(pool, used[FC_JOB_CHECKPOINT_NS] * pool->replica_parts);
    sums->of[FC_VAR_JOB_GPU_HOURS_BORROWED] = hours(pool, used[FC_JOB_BORROWED_GPU_NS] * pool->gpu_parts);
}

static struct sums sum_pool(const struct fc_pool *pool, const struct fc_pool_usage *usage, fc_time span)
{
    const fc_wide *used = usage->amounts;

    struct sums sums = {{
        [FC_VAR_ENERGY_KWH] = fc_pool_energy(pool, usage),
        [FC_VAR_REPLICAS_READY] = (double)used[FC_REPLICAS_READY] / (double)span,
        [FC_VAR_REPLICAS_STARTING] = (double)used[FC_REPLICAS_STARTING] / (double)span,
        [FC_VAR_REPLICAS_DRAINING] = (double)used[FC_REPLICAS_DRAINING] / (double)span,
        [FC_VAR_NODES] = (double)used[FC_NODES_METERED] / (double)span,
        [FC_VAR_QUEUE_LENGTH] = (double)used[FC_WAITING_NS] / (double)span,
        [FC_VAR_KV_USAGE_PEAK] = NAN,
        [FC_VAR_COLD_STARTS] = (double)used[FC_COLD_STARTS],
        [FC_VAR_INTERRUPTIONS] = (double)used[FC_INTERRUPTIONS],
        [FC_VAR_SWAPS] = (double)used[FC_SWAPS],
        [FC_VAR_CRASHES] = (double)used[FC_CRASHES],
        [FC_VAR_LAUNCH_FAILURES] = (double)used[FC_LAUNCH_FAILURES],
        [BUSY_NS] = pool->job.speed > 0 ? 0 : (double)(used[FC_SERVING_NS] + used[FC_DRAINING_BUSY_NS]),
        [SEQUENCE_NS] = (double)used[FC_SEQUENCE_NS],
    }};
    sum_gpu_time(pool, used, &sums);
    int64_t capacity = pool->hardware.engine.kv.capacity;
    if (capacity != FC_KV_UNLIMITED && pool->job.speed == 0) {
        sums.of[FC_VAR_KV_USAGE_PEAK] = (double)usage->kv_peak / (double)capacity;
        sums.of[KV_SHARE_NS] = (double)used[FC_KV_UNIT_PICOS] / FC_PICOS_PER_NS / (double)capacity;
        sums.of[KV_REPLICA_NS] = (double)(used[FC_REPLICAS_READY] + used[FC_REPLICAS_DRAINING]);
    }
    return sums;
}

static void add(struct sums *into, const struct sums *from)
{
    for (int i = 0; i < SUMS; i++)
        into->of[i] = i == FC_VAR_KV_USAGE_PEAK ? fmax(into->of[i], from->of[i]) : into->of[i] + from->of[i];
}

static double cost_of(const struct fc_strategy *strategy, const struct fc_pool *pool,
                      const struct fc_pool_usage *usage, fc_time span)
{
    double amounts[FC_ITEMS] = {0}, cost = 0;
    fc_pool_charges(strategy, pool, usage, span, amounts);
    for (int item = 0; item < FC_ITEMS; item++)
        cost += amounts[item];
    return cost;
}

static void report(struct fc_figures *figures, int bin, struct sums sums)
{
    sums.of[FC_VAR_BUSY_SHARE] = fc_ratio(sums.of[BUSY_GPU_HOURS], sums.of[FC_VAR_GPU_HOURS]);
    sums.of[FC_VAR_BATCH_SIZE] = fc_ratio(sums.of[SEQUENCE_NS], sums.of[BUSY_NS]);
    sums.of[FC_VAR_KV_USAGE] = fc_ratio(sums.of[KV_SHARE_NS], sums.of[KV_REPLICA_NS]);
    for (int variable = 0; variable < FC_VARIABLES; variable++)
        if (fc_variables[variable].subject == FC_OF_FLEET)
            fc_figures_set(figures, bin, variable, sums.of[variable]);
}

void fc_report_fleet(struct fc_run_result *result, const struct fc_strategy *strategy, int bin, fc_time span,
                     const struct fc_pool_usage *pools, const fc_wide *queued_ns)
{
    const struct sums nothing = {{[FC_VAR_KV_USAGE_PEAK] = NAN}};
    struct sums whole = nothing;
    for (int d = 0, index = 0; d < strategy->deployment_count; d++) {
        const struct fc_deployment *deployment = &strategy->deployments[d];
        struct sums own = nothing;
        own.of[FC_VAR_QUEUE_LENGTH] = (double)queued_ns[d] / (double)span;
        for (int p = 0; p < deployment->pool_count; p++, index++) {
            struct sums sums = sum_pool(&deployment->pools[p], &pools[index], span);
            if (bin != FC_SUMMARY)
                sums.of[FC_VAR_COST] = cost_of(strategy, &deployment->pools[p], &pools[index], span);
            report(&result->figures[FC_BY_POOL][index], bin, sums);
            add(&own, &sums);
        }
        report(&result->figures[FC_BY_DEPLOYMENT][d], bin, own);
        add(&whole, &own);
    }
    report(result->figures[FC_WHOLE], bin, whole);
}

#include "sim/study/plan/demand.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/serving/prefix_cache.h"
#include "sim/input/text/reader.h"
#include "sim/study/plan/trial.h"

enum { SAMPLE_SIZE = 16384, PROFILE_REPLICATION = 999999, HOUR_SLOTS = 12, FEWEST_IN_WINDOW = 300000 };

enum { BLOCK_TOKENS = 16, REMEMBERED_BLOCKS = 1 << 23 };

/* Only to weigh workloads against each other. */
#define PROMPT_TOKENS_PER_OUTPUT_TOKEN 5.0

struct walk {
    struct fc_demand *demand;
    struct fc_random random;
    double seen, work;
    struct fc_prefix_cache prompts;
};

static int32_t tokens_seen(struct walk *walk, struct fc_prefix prefix, struct fc_arrival arrival)
{
    if (!prefix.stream)
        return 0;
    struct fc_path path;
    fc_path_of(&path, prefix, (int64_t)walk->seen);
    int32_t blocks = fc_cache_match(&walk->prompts, &path, (arrival.input - 1) / BLOCK_TOKENS).blocks;
    fc_cache_store(&walk->prompts, &path, fc_shareable_tokens(&prefix, arrival.input + arrival.output - 1),
                   REMEMBERED_BLOCKS);
    return blocks * BLOCK_TOKENS;
}

/* Takes the source's next request, and perhaps keeps it, by reservoir sampling. */
static struct fc_arrival consider(struct walk *walk, struct fc_source *source, int workload)
{
    struct fc_arrival arrival = fc_source_take(source);
    int32_t seen = tokens_seen(walk, source->prefix, arrival);
    struct fc_demand *demand = walk->demand;
    double place = demand->sample_size < SAMPLE_SIZE ? (double)demand->sample_size++
                                                     : fc_random_uniform(&walk->random) * (walk->seen + 1);
    walk->seen++;
    if (place < SAMPLE_SIZE)
        demand->sample[(size_t)place] =
            (struct fc_sampled_request){arrival.input, arrival.output, seen, workload};
    return arrival;
}

static void walk_closed_loop(struct walk *walk, struct fc_source *source, int workload)
{
    double highest = 0;
    for (fc_time at = 0, until; at < source->duration; at = until)
        highest = fmax(highest, fc_traffic_factor(source->traffic, at, &until));
    walk->demand->clients += source->traffic->clients * highest;
    for (int i = 0; i < SAMPLE_SIZE; i++)
        consider(walk, source, workload);
}

static void walk_arrivals(struct walk *walk, struct fc_source *source, int workload)
{
    struct fc_demand *demand = walk->demand;
    double *counts = fc_alloc(demand->slots, sizeof *counts), requests = 0, work = 0;
    for (; source->next < source->duration; requests++) {
        struct fc_arrival arrival = consider(walk, source, workload);
        counts[arrival.at / FC_SLOT]++;
        work += arrival.input + PROMPT_TOKENS_PER_OUTPUT_TOKEN * arrival.output;
    }
    for (size_t slot = 0; requests > 0 && slot < demand->slots; slot++) {
        demand->counts[slot] += counts[slot];
        demand->load[slot] += counts[slot] * work / requests;
    }
    demand->requests += requests;
    walk->work += work;
    free(counts);
}

static const char *find_timezone(const struct fc_node *workload)
{
    const struct fc_node *arrivals = fc_node_get(workload, "arrivals");
    const char *zone = fc_node_text(arrivals, "timezone");
    return zone ? zone
                : fc_node_text(arrivals ? fc_node_get(arrivals, "curve") : fc_node_get(workload, "trace"),
                               "timezone");
}

static void shuffle_sample(struct walk *walk)
{
    struct fc_sampled_request *sample = walk->demand->sample;
    for (int left = (int)walk->demand->sample_size; left > 1; left--) {
        int other = fc_random_index(&walk->random, left);
        struct fc_sampled_request held = sample[other];
        sample[other] = sample[left - 1];
        sample[left - 1] = held;
    }
}

void fc_profile_demand(struct fc_arena *arena, const struct fc_scenario *scenario, struct fc_demand *demand)
{
    struct fc_seed seed = {scenario->seed, PROFILE_REPLICATION};
    struct walk walk = {demand, fc_random_stream(seed, "plan", "sample"), .prompts.block_size = BLOCK_TOKENS};
    size_t slots = (size_t)fc_ceil_div(scenario->duration, FC_SLOT);
    *demand = (struct fc_demand){.slots = slots,
                                 .counts = FC_NEW(arena, double, slots),
                                 .load = FC_NEW(arena, double, slots),
                                 .sample = FC_NEW(arena, struct fc_sampled_request, SAMPLE_SIZE)};
    for (int i = 0; i < scenario->workload_count; i++) {
        const struct fc_workload *workload = &scenario->workloads[i];
        if (fc_is_job(workload))
            continue;
        struct fc_source source =
            fc_source_start(arena, &workload->traffic, scenario->duration, seed, workload->name);
        (workload->traffic.process == FC_CLOSED ? walk_closed_loop : walk_arrivals)(&walk, &source, i);
        demand->replayed |= workload->traffic.process == FC_TRACE;
        if (!demand->timezone)
            demand->timezone =
                find_timezone(fc_node_get(fc_node_get(scenario->resolved, "workloads"), workload->name));
    }
    for (size_t slot = 0; walk.work > 0 && slot < slots; slot++) {
        /* A sliver of a last slot would make a peak of one request. */
        fc_time length = slots == 1 ? scenario->duration : FC_SLOT;
        demand->load[slot] *= demand->requests / walk.work / fc_seconds(length);
        demand->peak = fmax(demand->peak, demand->load[slot]);
    }
    demand->shares_prefixes = walk.prompts.run_count;
    fc_prefix_cache_free(&walk.prompts);
    shuffle_sample(&walk);
}

double fc_demand_near_peak(const struct fc_demand *demand, double share)
{
    double *sorted = fc_alloc(demand->slots, sizeof *sorted), spare = 0;
    memcpy(sorted, demand->load, demand->slots * sizeof *sorted);
    gsl_sort(sorted, 1, demand->slots);
    size_t slot = demand->slots - 1;
    for (size_t i = 0; i < demand->slots; i++)
        spare += share * sorted[i];
    while (slot && (spare -= sorted[slot]) > 0)
        slot--;
    double load = sorted[slot];
    free(sorted);
    return load;
}

double fc_demand_idle_share(const struct fc_demand *demand)
{
    size_t idle = 0;
    for (size_t slot = 0; slot < demand->slots; slot++)
        idle += demand->counts[slot] == 0;
    return (double)idle / (double)demand->slots;
}

bool fc_rates_alike(double count, double slots, double other_count, double other_slots)
{
    double pooled = (count + other_count) / (slots + other_slots);
    return fabs(count / slots - other_count / other_slots) <=
           4 * sqrt(pooled / slots + pooled / other_slots) + 0.03 * pooled;
}

static double sum(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

static bool repeats_after(const struct fc_demand *demand, size_t period)
{
    for (size_t slot = period; slot + HOUR_SLOTS < demand->slots; slot += HOUR_SLOTS)
        if (!fc_rates_alike(sum(demand->counts + slot, HOUR_SLOTS), HOUR_SLOTS,
                            sum(demand->counts + slot % period, HOUR_SLOTS), HOUR_SLOTS))
            return false;
    return true;
}

static bool holds_peak(const struct fc_demand *demand, size_t slots)
{
    for (size_t slot = 0; slot < slots; slot++)
        if (demand->load[slot] >= 0.9 * demand->peak)
            return true;
    return false;
}

struct fc_short_run fc_choose_window(const struct fc_demand *demand)
{
    static const int hours[] = {6, 24, 2 * 24, 3 * 24, 7 * 24, 14 * 24, 28 * 24, 91 * 24};
    struct fc_short_run partial = {0};
    for (size_t i = 0; i < FC_COUNT(hours) && demand->clients == 0; i++) {
        size_t slots = (size_t)hours[i] * HOUR_SLOTS;
        if (2 * slots > demand->slots || sum(demand->counts, slots) < FEWEST_IN_WINDOW)
            continue;
        struct fc_short_run window = {hours[i] * FC_HOUR, repeats_after(demand, slots),
                                      sum(demand->load, demand->slots) / (double)demand->slots /
                                          (sum(demand->load, slots) / (double)slots)};
        if (window.repeats)
            return window;
        if (!partial.duration && hours[i] >= 24 && holds_peak(demand, slots))
            partial = window;
    }
    return partial;
}

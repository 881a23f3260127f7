#include "sim/study/plan/demand.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/serving/prefix_cache.h"
#include "sim/input/text/reader.h"
#include "sim/study/plan/trial.h"

enum { SAMPLE_SIZE = 16384, PROFILE_REPLICATION = 999999, HOUR_SLOTS = 12, FEWEST_IN_WINDOW = 300000 };

/* A replica's measured capacity already allows for a brief wait. */
enum { BRIEF_WAIT_SECONDS = 10, BISECTIONS = 16 };

enum { BLOCK_TOKENS = 16, REMEMBERED_BLOCKS = 1 << 23 };

/* Only to weigh requests against each other. */
#define PROMPT_TOKENS_PER_OUTPUT_TOKEN 5.0
#define ALIKE 0.03 /* loads that differ by no more than this share, beyond chance */

static const int window_hours[] = {6, 24, 2 * 24, 3 * 24, 7 * 24, 14 * 24, 28 * 24, 91 * 24};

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

bool fc_rates_alike(struct fc_stretch a, struct fc_stretch b)
{
    double load = (a.load + b.load) / (a.slots + b.slots),
           variance = (a.variance + b.variance) / (a.slots + b.slots);
    return fabs(a.load / a.slots - b.load / b.slots) <=
           4 * sqrt(variance / a.slots + variance / b.slots) + ALIKE * load;
}

static struct fc_stretch hour_from(const struct fc_stretch *slots)
{
    struct fc_stretch hour = {0};
    for (int i = 0; i < HOUR_SLOTS; i++)
        fc_add_stretch(&hour, slots[i]);
    return hour;
}

static struct fc_stretch busiest(const struct fc_stretch *slots, size_t count)
{
    const struct fc_stretch *found = slots;
    for (size_t i = 1; i < count; i++)
        found = slots[i].load > found->load ? &slots[i] : found;
    return *found;
}

/* A brief spike hardly shows in its hour. */
static bool repeats_after(const struct fc_stretch *slots, size_t count, size_t period)
{
    for (size_t slot = period; slot + HOUR_SLOTS <= count; slot += HOUR_SLOTS)
        if (!fc_rates_alike(hour_from(slots + slot), hour_from(slots + slot % period)))
            return false;
    return fc_rates_alike(busiest(slots, count), busiest(slots, period));
}

void fc_note_departures(struct fc_demand *demand, const struct fc_stretch *slots, size_t count)
{
    for (size_t i = 0; i < FC_COUNT(window_hours); i++) {
        size_t period = (size_t)window_hours[i] * HOUR_SLOTS;
        if (period < count && !repeats_after(slots, count, period))
            demand->unlike |= 1U << i;
    }
}

static void walk_arrivals(struct walk *walk, struct fc_source *source, int workload)
{
    struct fc_demand *demand = walk->demand;
    struct fc_stretch *slots = fc_alloc(demand->slots, sizeof *slots);
    bool recorded = source->traffic->process == FC_TRACE;
    double requests = 0, work = 0;
    for (; source->next < source->duration; requests++) {
        struct fc_arrival arrival = consider(walk, source, workload);
        double own = arrival.input + PROMPT_TOKENS_PER_OUTPUT_TOKEN * arrival.output,
               weight = recorded ? own : 1;
        fc_add_stretch(&slots[arrival.at / FC_SLOT], (struct fc_stretch){weight, weight * weight});
        demand->counts[arrival.at / FC_SLOT]++;
        work += own;
    }
    /* Drawn lengths are alike at all hours, so their mean tells more than this seed's. */
    double unit = recorded ? 1 : work / fmax(requests, 1);
    for (size_t slot = 0; slot < demand->slots; slot++) {
        slots[slot].slots = 1;
        demand->load[slot] += slots[slot].load * unit;
        demand->variance[slot] += slots[slot].variance * unit * unit;
    }
    fc_note_departures(demand, slots, (size_t)(source->duration / FC_SLOT));
    demand->requests += requests;
    walk->work += work;
    free(slots);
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
                                 .variance = FC_NEW(arena, double, slots),
                                 .sample = FC_NEW(arena, struct fc_sampled_request, SAMPLE_SIZE)};
    for (int i = 0; i < scenario->workload_count; i++) {
        const struct fc_workload *workload = &scenario->workloads[i];
        if (fc_is_job(workload))
            continue;
        struct fc_source source =
            fc_source_start(arena, &workload->traffic, scenario->duration, seed, workload->name);
        (workload->traffic.process == FC_CLOSED ? walk_closed_loop : walk_arrivals)(&walk, &source, i);
        fc_time patience = FC_MIN(workload->timeout, FC_MIN(workload->sla.ttft, workload->sla.e2e));
        demand->patience = fmax(demand->patience, fc_seconds(patience));
        demand->replayed |= workload->traffic.process == FC_TRACE;
        if (!demand->timezone)
            demand->timezone =
                find_timezone(fc_node_get(fc_node_get(scenario->resolved, "workloads"), workload->name));
    }
    for (size_t slot = 0; walk.work > 0 && slot < slots; slot++) {
        /* A sliver of a last slot would make a peak of one request. */
        fc_time length = slots == 1 ? scenario->duration : FC_SLOT;
        double unit = demand->requests / walk.work / fc_seconds(length);
        demand->load[slot] *= unit;
        demand->variance[slot] *= unit * unit;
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

static bool keeps_up(const struct fc_demand *demand, double peak, double rate)
{
    double backlog = 0;
    for (size_t slot = 0; slot < demand->slots && backlog <= rate * demand->patience; slot++)
        backlog = fmax(backlog + (fmin(demand->load[slot], peak) - rate) * fc_seconds(FC_SLOT), 0);
    return backlog <= rate * demand->patience;
}

double fc_demand_with_waiting(const struct fc_demand *demand, double peak)
{
    if (demand->patience < BRIEF_WAIT_SECONDS)
        return peak;
    double low = 0, high = peak;
    for (int i = 0; i < BISECTIONS; i++) {
        double rate = (low + high) / 2;
        *(keeps_up(demand, peak, rate) ? &high : &low) = rate;
    }
    return high;
}

double fc_demand_idle_share(const struct fc_demand *demand)
{
    size_t idle = 0;
    for (size_t slot = 0; slot < demand->slots; slot++)
        idle += demand->counts[slot] == 0;
    return (double)idle / (double)demand->slots;
}

static double sum(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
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
    struct fc_short_run partial = {0};
    for (size_t i = 0; i < FC_COUNT(window_hours) && demand->clients == 0; i++) {
        size_t slots = (size_t)window_hours[i] * HOUR_SLOTS;
        if (2 * slots > demand->slots || sum(demand->counts, slots) < FEWEST_IN_WINDOW)
            continue;
        double ratio = sum(demand->load, demand->slots) / (double)demand->slots /
                       (sum(demand->load, slots) / (double)slots);
        /* A run that ends part of the way through a period has another mean. */
        struct fc_short_run window = {window_hours[i] * FC_HOUR,
                                      !(demand->unlike >> i & 1) && fabs(ratio - 1) <= ALIKE, ratio};
        if (window.repeats)
            return window;
        if (!partial.duration && window_hours[i] >= 24 && holds_peak(demand, slots))
            partial = window;
    }
    return partial;
}

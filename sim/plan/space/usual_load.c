#include "sim/plan/space/usual_load.h"

#include <stdlib.h>

#include "sim/flow/demand.h"

enum { MOST_SLOTS = 30000 };

#define SECONDS_A_CLIENT_TAKES 2.0
#define IDLE_ENOUGH 0.02
#define SPIKY 3.0

struct tokens {
    double requests, input, output;
};

static void add_workload(const struct fc_usual_load *load, struct fc_demand_cursor cursor, fc_time duration,
                         struct tokens *slots)
{
    for (fc_time at = 0; at < duration;) {
        fc_time until = FC_MIN(FC_MIN(cursor.now.until, duration), (at / load->slot + 1) * load->slot);
        double requests = cursor.now.rate * fc_seconds(until - at);
        struct tokens *slot = &slots[at / load->slot];
        *slot = (struct tokens){slot->requests + requests, slot->input + requests * cursor.now.input,
                                slot->output + requests * cursor.now.output};
        at = until;
        if (at == cursor.now.until)
            fc_demand_advance(&cursor);
    }
}

static void add_usual_rates(const struct fc_usual_load *load, const struct fc_futures *futures, int workload,
                            const struct fc_demand_summary *summary, fc_time duration, struct tokens *slots)
{
    for (fc_time at = 0; at < duration; at += load->slot) {
        fc_time length = FC_MIN(load->slot, duration - at);
        double requests = fc_usual_rate(futures, workload, at + length / 2) * fc_seconds(length);
        struct tokens *slot = &slots[at / load->slot];
        *slot = (struct tokens){slot->requests + requests, slot->input + requests * summary->input,
                                slot->output + requests * summary->output};
    }
}

/* Whether prompts or answers are the greater burden depends on the hardware, so each counts for half. */
static void weigh(struct fc_usual_load *load, const struct tokens *slots, fc_time duration)
{
    struct tokens all = {0};
    for (size_t i = 0; i < load->slots; i++)
        all = (struct tokens){all.requests + slots[i].requests, all.input + slots[i].input,
                              all.output + slots[i].output};
    for (size_t i = 0; i < load->slots; i++) {
        double seconds = fc_seconds(FC_MIN(load->slot, duration - (fc_time)i * load->slot));
        load->rates[i] = all.requests *
                         (slots[i].input / fmax(all.input, 1e-9) + slots[i].output / fmax(all.output, 1e-9)) /
                         2 / seconds;
        load->peak = fmax(load->peak, load->rates[i]);
    }
    load->input = all.input / fmax(all.requests, 1e-9);
    load->output = all.output / fmax(all.requests, 1e-9);
    load->mean = all.requests / fc_seconds(duration);
    load->requests = all.requests + load->clients * fc_seconds(duration) / SECONDS_A_CLIENT_TAKES;
}

/* Where requests can wait for a start, a replica can stop between ones that are far closer together. */
static double idle_share(const struct fc_usual_load *load, const struct tokens *slots, fc_time duration)
{
    double idle = 0, rate = load->patience >= FC_QUICKEST_START ? 1 / (2 * FC_QUICKEST_START) : FC_IDLE_RATE;
    for (size_t i = 0; i < load->slots; i++)
        idle += slots[i].requests < rate * fc_seconds(FC_MIN(load->slot, duration - (fc_time)i * load->slot));
    return idle / (double)load->slots;
}

static void note_kind(struct fc_usual_load *load, const struct fc_workload *workload)
{
    const struct fc_traffic *traffic = &workload->traffic;
    load->patience = fmin(
        load->patience, fc_seconds(FC_MIN(workload->timeout, FC_MIN(workload->sla.ttft, workload->sla.e2e))));
    load->burst_factor = fmax(load->burst_factor, traffic->bursts.lasting ? traffic->bursts.factor : 1);
    load->is_recorded |= fc_traffic_span(traffic) > 0;
    load->is_replayed |= traffic->process == FC_TRACE;
    load->shares_prefixes |=
        traffic->shared_prefix.streams || traffic->conversations.streams || traffic->replay.prefixes;
    load->prompts_return |=
        traffic->shared_prefix.variants > 1 || traffic->conversations.streams || traffic->replay.prefixes;
    load->clients += traffic->process == FC_CLOSED ? traffic->clients * fc_traffic_scale(traffic) : 0;
}

struct fc_usual_load fc_usual_load_of(struct fc_arena *arena, struct fc_flow_library *library,
                                      const struct fc_scenario *scenario, const struct fc_futures *futures)
{
    struct fc_arena scratch = {0};
    fc_time narrowest = scenario->duration < 6 * FC_HOUR ? FC_MINUTE : 5 * FC_MINUTE;
    struct fc_usual_load load = {narrowest * fc_ceil_div(scenario->duration, MOST_SLOTS * narrowest),
                                 .patience = INFINITY};
    load.slots = (size_t)fc_ceil_div(scenario->duration, load.slot);
    load.rates = FC_NEW(arena, double, load.slots);
    struct tokens *slots = FC_NEW(&scratch, struct tokens, load.slots),
                  *with_bursts = FC_NEW(&scratch, struct tokens, load.slots);
    const struct fc_future ordinary = {{scenario->seed}, .known = FC_ALL_DOUBTS};
    struct fc_scenario usual = fc_demand_in(&scratch, futures, &ordinary);
    for (int i = 0; i < scenario->workload_count; i++) {
        if (scenario->workloads[i].kind != FC_INTERACTIVE)
            continue;
        const struct fc_demand_summary *summary = fc_demand_summary(library, scenario, i);
        note_kind(&load, &scenario->workloads[i]);
        load.surge_factor = fmax(load.surge_factor, fc_recorded_surge(futures, i));
        fc_add_spike_times(futures, i, &load.spikes);
        load.longest_request =
            FC_MAX(load.longest_request, (int32_t)fmin(2 * (summary->input + summary->output), 1e9));
        if (scenario->workloads[i].traffic.process != FC_CLOSED)
            add_workload(&load, fc_demand_start(summary, scenario, i, ordinary.seed), scenario->duration,
                         with_bursts);
        /* Bursts come at random times, which no schedule could know. */
        ((struct fc_workload *)usual.workloads)[i].traffic.bursts = (struct fc_bursts){0};
        if (scenario->workloads[i].traffic.process == FC_CLUSTERED ||
            fc_draws_openings(&usual.workloads[i].traffic))
            ((struct fc_workload *)usual.workloads)[i].traffic.process = FC_EVEN;
        if (!isnan(fc_usual_rate(futures, i, 0)))
            add_usual_rates(&load, futures, i, summary, scenario->duration, slots);
        else if (scenario->workloads[i].traffic.process != FC_CLOSED)
            add_workload(&load, fc_demand_start(summary, &usual, i, ordinary.seed), scenario->duration,
                         slots);
    }
    weigh(&load, slots, scenario->duration);
    /* Averaged over the days, bursts fill the silences between them. */
    load.idle_share = fmax(idle_share(&load, slots, scenario->duration),
                           idle_share(&load, with_bursts, scenario->duration));
    fc_arena_free(&scratch);
    return load;
}

bool fc_is_often_idle(const struct fc_usual_load *load)
{
    return load->idle_share > IDLE_ENOUGH;
}

double fc_load_scale(const struct fc_usual_load *load)
{
    return load->scaled_by > 0 ? load->scaled_by : 1;
}

bool fc_is_spiky(const struct fc_usual_load *load)
{
    return load->surge_factor > SPIKY;
}

bool fc_has_stray_spikes(const struct fc_usual_load *load)
{
    return fc_is_spiky(load) || load->spikes.highest > SPIKY * load->mean;
}

size_t fc_smooth_load(const struct fc_usual_load *load, fc_time width, double **rates)
{
    size_t each = FC_MIN((size_t)fc_ceil_div(width, load->slot), load->slots), count = load->slots / each;
    *rates = fc_alloc(count, sizeof **rates);
    for (size_t i = 0; i < count * each; i++)
        (*rates)[i / each] += load->rates[i] / (double)each;
    return count;
}

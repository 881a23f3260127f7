/* Requests that no replica has room for wait in cohorts, and are served by priority and then in order of
 * arrival. So each one's wait is known, whatever the fleet does meanwhile. */
#include "sim/flow/state.h"

#include <math.h>
#include <string.h>

/* Less than this is rounding error. */
#define NOBODY 1e-9

static void add_cohort(struct fc_stream_of_requests *stream, struct fc_cohort cohort)
{
    if (stream->end == stream->capacity && stream->first) {
        stream->end -= stream->first;
        memmove(stream->cohorts, stream->cohorts + stream->first, stream->end * sizeof cohort);
        stream->first = 0;
    }
    if (stream->end == stream->capacity)
        stream->cohorts = fc_reserve(stream->cohorts, &stream->capacity, stream->end + 1, sizeof cohort);
    stream->cohorts[stream->end++] = cohort;
}

void fc_enqueue_arrivals(struct fc_flow *flow, double arrivals, double from, double to)
{
    FC_EACH_STREAM (stream, flow) {
        double count = arrivals * stream->part;
        if (count > NOBODY) {
            add_cohort(stream, (struct fc_cohort){from, to, count});
            flow->backlog += count;
        }
    }
}

/* Takes requests off the front of the oldest cohort, and returns them as a cohort of their own. */
static struct fc_cohort take_oldest(struct fc_flow *flow, struct fc_stream_of_requests *stream, double count)
{
    struct fc_cohort *oldest = &stream->cohorts[stream->first], taken = *oldest;
    if (count < oldest->count - NOBODY) {
        taken.count = count;
        taken.to = oldest->from += (oldest->to - oldest->from) * count / oldest->count;
        oldest->count -= count;
    } else {
        stream->first++;
    }
    flow->backlog -= taken.count;
    return taken;
}

/* Slack is taken to be uniform, with the mean and deviation that were measured. */
double fc_share_too_late(const struct fc_service_level *level, double wait)
{
    double reach = sqrt(3) * level->slack_spread, least = fmax(level->slack - reach, 0),
           most = level->slack + reach;
    return wait <= least ? 0 : wait >= most ? 1 : (wait - least) / (most - least);
}

static enum fc_cause cause_of_waiting(const struct fc_flow *flow)
{
    const struct fc_live_deployment *deployment = flow->deployment;
    return deployment->loss.running   ? deployment->loss_cause
           : deployment->cold.running ? FC_CAUSE_COLD_START
                                      : FC_CAUSE_QUEUEING;
}

static void admit(struct fc_flow *flow, struct fc_stream_of_requests *stream, struct fc_cohort cohort,
                  double begins, double ends, const struct fc_operating_point *point)
{
    enum { SLICES = 4 };
    int w = (int)(stream - flow->streams);
    const struct fc_service_level *level = &fc_nearest_measured(flow->table, flow->step)->levels[w];
    const struct fc_sla *sla = &stream->spec->sla;
    double first = begins - cohort.from, last = ends - cohort.to, late = 0;
    for (int i = 0; i < SLICES; i++)
        late += fc_share_too_late(level, first + (last - first) * (i + 0.5) / SLICES) / SLICES;
    fc_count_completed(stream, cohort.count);
    fc_count_breaches(flow, stream, cohort.count * late, stream->waits_for,
                      sla->ttft <= sla->e2e ? FC_LIMIT_TTFT : FC_LIMIT_E2E);
    struct fc_breach_reason reason = fc_reason_at(level, flow->latency_factor);
    fc_count_breaches(flow, stream, cohort.count * (1 - late) * point->breached[w], reason.cause,
                      reason.limit);
    fc_record_wait(flow, stream, cohort.count, fmax((first + last) / 2, 0));
}

/* The most urgent that has waited longest; NULL when none waits. */
static struct fc_stream_of_requests *next_to_serve(const struct fc_flow *flow)
{
    struct fc_stream_of_requests *next = NULL;
    FC_EACH_STREAM (stream, flow) {
        if (stream->first == stream->end)
            continue;
        if (!next || stream->spec->priority < next->spec->priority ||
            (stream->spec->priority == next->spec->priority &&
             stream->cohorts[stream->first].from < next->cohorts[next->first].from))
            next = stream;
    }
    return next;
}

double fc_admit_backlog(struct fc_flow *flow, double at_once, double rate, double from, double to)
{
    /* Cohorts of several workloads arrived together, so none may go whole before the others begin. */
    double limit = at_once + rate * (to - from), admitted = 0;
    double piece = flow->setup.workload_count > 1 ? fmax(fmin(limit, flow->backlog) / 16, 1) : INFINITY;
    struct fc_operating_point point = fc_present_point(flow);
    struct fc_stream_of_requests *stream;
    while (admitted < limit - NOBODY && (stream = next_to_serve(flow))) {
        double stop = admitted < at_once - NOBODY ? at_once : limit;
        struct fc_cohort cohort = take_oldest(flow, stream, fmin(stop - admitted, piece));
        double begins = from + fmax(admitted - at_once, 0) / rate;
        admitted += cohort.count;
        admit(flow, stream, cohort, begins, from + fmax(admitted - at_once, 0) / rate, &point);
    }
    return admitted;
}

static void time_out(struct fc_flow *flow, struct fc_stream_of_requests *stream, double now)
{
    double sent = now - fc_seconds(stream->spec->timeout);
    while (stream->first < stream->end && stream->cohorts[stream->first].from < sent) {
        const struct fc_cohort *oldest = &stream->cohorts[stream->first];
        bool whole = oldest->to <= sent;
        double share = whole ? 1 : (sent - oldest->from) / (oldest->to - oldest->from);
        fc_count_failed(flow, stream, take_oldest(flow, stream, share * oldest->count).count, FC_TIMED_OUT,
                        stream->waits_for);
        if (!whole)
            break;
    }
}

/* The newest of the least urgent. */
static struct fc_stream_of_requests *next_to_shed(const struct fc_flow *flow)
{
    struct fc_stream_of_requests *next = NULL;
    FC_EACH_STREAM (stream, flow) {
        if (stream->first == stream->end)
            continue;
        if (!next || stream->spec->priority > next->spec->priority ||
            (stream->spec->priority == next->spec->priority &&
             stream->cohorts[stream->end - 1].to > next->cohorts[next->end - 1].to))
            next = stream;
    }
    return next;
}

static void shed(struct fc_flow *flow, double room)
{
    double piece = flow->setup.workload_count > 1 ? fmax((flow->backlog - room) / 16, 0.1) : INFINITY;
    struct fc_stream_of_requests *stream;
    while (flow->backlog > room + NOBODY && (stream = next_to_shed(flow))) {
        struct fc_cohort *newest = &stream->cohorts[stream->end - 1];
        double count = fmin(fmin(flow->backlog - room, piece), newest->count);
        newest->to -= (newest->to - newest->from) * count / newest->count;
        newest->count -= count;
        stream->end -= newest->count <= NOBODY;
        flow->backlog -= count;
        fc_turn_away(flow, stream, count);
    }
}

void fc_trim_backlog(struct fc_flow *flow, double now, double room)
{
    FC_EACH_STREAM (stream, flow) {
        /* A backlog that a start or a loss has left behind is still theirs. */
        if (stream->first == stream->end || cause_of_waiting(flow) != FC_CAUSE_QUEUEING)
            stream->waits_for = stream->first == stream->end ? FC_CAUSE_QUEUEING : cause_of_waiting(flow);
        time_out(flow, stream, now);
    }
    shed(flow, room);
    if (!next_to_serve(flow))
        flow->backlog = 0;
}

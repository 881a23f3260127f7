#include "sim/input/traffic/traffic_read.h"

#include <math.h>
#include <string.h>

#include "sim/input/text/zone.h"
#include "sim/input/traffic/recording_times.h"

#define HIGHEST_RATE 1e7
#define MOST_CHANGES 2e8

bool fc_check_presence(struct fc_reader *reader, const struct fc_node *map, const char *key, bool needed,
                       const char *subject)
{
    const struct fc_node *node = fc_node_get(map, key);
    if (node && !needed)
        return FC_FAIL(reader->error, node->key_at, "%s takes no '%s'; remove it", subject, key);
    return node || !needed || FC_REJECT(reader, map, "%s needs '%s'", subject, key);
}

/* The engine's rate is always that of requests. */
static bool read_what_is_counted(struct fc_reader *reader, const struct fc_node *arrivals,
                                 struct fc_traffic *traffic)
{
    const struct fc_node *counts = fc_node_get(arrivals, "counts");
    if (!counts)
        return true;
    if (!fc_expect(reader, counts, FC_SCALAR))
        return false;
    if (traffic->process == FC_CLOSED || traffic->conversations.mean_turns == 0)
        return FC_REJECT(reader, counts, "`counts` goes with a rate, and with `conversation` or `sessions`");
    if (strcmp(counts->text, "sessions") == 0)
        traffic->rate *= traffic->conversations.mean_turns;
    else if (strcmp(counts->text, "requests") != 0)
        return FC_REJECT(reader, counts, "counts must be requests or sessions, got '%.80s'", counts->text);
    return true;
}

bool fc_read_traffic(struct fc_reader *reader, struct fc_node *workload, struct fc_traffic *traffic,
                     struct fc_recording *recording)
{
    struct fc_node *trace = fc_node_get(workload, "trace"), *pairs = fc_node_get(workload, "lengths"),
                   *sessions = fc_node_get(workload, "sessions"),
                   *arrivals = fc_node_get(workload, "arrivals");
    const char *subject = trace      ? "a workload with a trace"
                          : sessions ? "a workload with `sessions`"
                          : pairs    ? "a workload with `lengths`"
                                     : "a workload with no trace";
    bool is_recorded = trace || sessions;
    *recording = (struct fc_recording){.date = FC_NEVER};
    if (!fc_check_presence(reader, workload, "arrivals", !trace, subject) ||
        !fc_check_presence(reader, workload, "sessions", sessions && !trace, subject) ||
        !fc_check_presence(reader, workload, "input_tokens", !is_recorded && !pairs, subject) ||
        !fc_check_presence(reader, workload, "output_tokens", !is_recorded && !pairs, subject))
        return false;
    for (const char *const *key = FC_NAMES("lengths", "shared_prefix", "conversation"); is_recorded && *key;
         key++)
        if (!fc_check_presence(reader, workload, *key, false, subject))
            return false;
    if (trace)
        return fc_read_replay(reader, trace, workload->key, traffic, recording);
    return fc_read_arrivals(reader, arrivals, traffic, recording) &&
           (!pairs || fc_read_length_pairs(reader, pairs, traffic)) &&
           (!sessions || fc_read_sessions(reader, sessions, traffic)) &&
           fc_read_prompts(reader, workload, traffic) && read_what_is_counted(reader, arrivals, traffic);
}

void fc_say_what_varies(struct fc_reader *reader, const char *name, const struct fc_traffic *traffic)
{
    const struct fc_replay *replay = &traffic->replay;
    double scale = fc_traffic_scale(traffic);
    const char *const causes[] = {replay->random_start ? "where it starts" : NULL,
                                  scale != floor(scale) ? "which requests are kept" : NULL,
                                  scale > 1 && replay->shift ? "how its copies are shifted" : NULL,
                                  replay->spread ? "how its clumps are spread" : NULL};
    const char *list = NULL;
    if (traffic->process != FC_TRACE)
        return;
    for (size_t i = 0; i < FC_COUNT(causes); i++)
        if (causes[i])
            list = list ? fc_arena_printf(reader->arena, "%s and %s", list, causes[i]) : causes[i];
    FC_WARN(reader,
            "workload %s: every replication replays the same trace%s%s, so their spread shows the fleet's "
            "luck (cold starts, spot, routing) "
            "and not how traffic varies from day to day",
            name, list ? ", differing only in " : "", list ? list : "");
}

static bool check_rate(struct fc_reader *reader, const struct fc_node *node, double rate)
{
    return rate <= HIGHEST_RATE ||
           FC_REJECT(reader, node, "the rate or number of clients reaches %g; at most 1e7 is supported",
                     rate);
}

static bool check_changes(struct fc_reader *reader, const struct fc_node *node, double changes)
{
    return changes <= MOST_CHANGES ||
           FC_REJECT(reader, node,
                     "within `duration` the traffic changes or repeats about %.2g times, and at most 2e8 are "
                     "supported; lengthen its cycles, bursts or laps",
                     changes);
}

/* The pace of each stretch foretells the rest, so that a refusal need not wait for the end. */
static bool check_arrivals(struct fc_reader *reader, const struct fc_node *arrivals,
                           const struct fc_traffic *traffic, fc_time duration)
{
    enum { STRETCH = 100000 };
    const struct fc_bursts *bursts = &traffic->bursts;
    double base = (traffic->rate + traffic->clients) *
                  (bursts->lasting ? fmax(bursts->factor, bursts->between) : 1),
           changes = bursts->lasting ? 2.0 * (double)duration / (double)(bursts->lasting + bursts->gap) : 0;
    if (traffic->process == FC_CLUSTERED)
        changes += (double)duration / (double)traffic->clustering.spell;
    for (fc_time at = 0; at < duration;) {
        fc_time from = at;
        double highest = 0;
        for (int i = 0; i < STRETCH && at < duration; i++, changes++)
            highest = fmax(highest, fc_traffic_factor(traffic, at, &at));
        double to_come = STRETCH * fmax(0, (double)(duration - at) / (double)(at - from));
        if (!check_rate(reader, arrivals, base * highest) ||
            !check_changes(reader, arrivals, changes + to_come))
            return false;
    }
    return true;
}

static bool check_replay(struct fc_reader *reader, const struct fc_node *trace,
                         const struct fc_traffic *traffic, fc_time duration)
{
    const struct fc_window *window = &traffic->replay.window;
    double laps = window->loop ? (double)duration / (double)window->length : 1;
    return check_changes(reader, trace, laps * ceil(fc_traffic_scale(traffic))) &&
           check_rate(reader, trace, fc_traffic_expected(traffic, duration) / fmax(1, fc_seconds(duration)));
}

static void warn_of_mismatch(struct fc_reader *reader, const char *name, const struct fc_traffic *traffic,
                             fc_time duration, bool is_sampled)
{
    const struct fc_window *window = fc_traffic_window(traffic);
    /* Futures draw their days from all of a long recording. */
    bool is_history = is_sampled && fc_traffic_span(traffic) >= FC_WEEK;
    if (traffic->trace_rows && !is_history && !window->loop && !traffic->replay.random_start) {
        fc_time first = window->from - window->begins;
        size_t early = fc_rows_before(traffic->trace, traffic->trace_rows, first),
               late = traffic->trace_rows -
                      fc_rows_before(traffic->trace, traffic->trace_rows, first + duration);
        for (int i = 0; i < 2; i++)
            if (i ? late : early)
                FC_WARN(reader, "workload %s: %zu of the trace's %zu requests come %s and are not replayed",
                        name, i ? late : early, traffic->trace_rows,
                        i ? "after `duration`" : "before `start`");
    }
    if (fc_traffic_expected(traffic, duration) == 0)
        FC_WARN(reader, "workload %s sends no request within `duration`", name);
}

/* Of sessions that open evenly through a run, the share of the turns that are due before it ends. */
static double share_due_in_run(const struct fc_traffic *traffic, fc_time duration)
{
    enum { SAMPLED_SESSIONS = 300, MOST_SAMPLED_TURNS = 1000 };
    const struct fc_conversations *talk = &traffic->conversations;
    struct fc_random random = fc_random_stream((struct fc_seed){0}, "conversations", "ages");
    double due = 0, turns = 0;
    for (int32_t i = 0; i < talk->recorded.count; i++) {
        double age = 0;
        for (int32_t row = talk->recorded.first_rows[i]; row >= 0;
             row = traffic->replay.turns[row].next, turns++) {
            age +=
                traffic->replay.turns[row].pause == FC_NEVER ? 0 : (double)traffic->replay.turns[row].pause;
            due += fmax(0, 1 - age / (double)duration);
        }
    }
    for (int i = 0; !talk->recorded.count && i < SAMPLED_SESSIONS; i++) {
        double age = 0;
        int32_t count = fc_draw_length(&talk->turns, &random);
        for (int32_t turn = 0; turn < FC_MIN(count, MOST_SAMPLED_TURNS); turn++, turns++) {
            due += fmax(0, 1 - age / (double)duration);
            age += (double)fc_draw_time(&talk->pause, &random);
        }
    }
    return due / turns;
}

static void warn_of_long_sessions(struct fc_reader *reader, const char *name,
                                  const struct fc_traffic *traffic, fc_time duration)
{
    if (!traffic->awaits_answers || traffic->process == FC_TRACE || traffic->process == FC_CLOSED ||
        traffic->requests)
        return;
    double share = share_due_in_run(traffic, duration);
    if (share < 0.9)
        FC_WARN(
            reader,
            "workload %s: no session is under way at time 0, and they last so long that the run has about "
            "%.0f%% of the stated load; lengthen `duration`, and leave the rise out with `burn_in`",
            name, 100 * share);
}

bool fc_finish_traffic(struct fc_reader *reader, const struct fc_node *workload, fc_time start,
                       fc_time duration, bool is_sampled, struct fc_traffic *traffic)
{
    const struct fc_node *arrivals = fc_node_get(workload, "arrivals"),
                         *zone = fc_node_get(arrivals, "timezone");
    if (zone && !fc_expect(reader, zone, FC_SCALAR))
        return false;
    if (!fc_zone_clock(reader, zone ? zone->text : NULL, start, duration + 2 * FC_WEEK, &traffic->clock) &&
        zone)
        return FC_REJECT(reader, zone, "%s", reader->error->text);
    if (!fc_fit_recording_to_run(reader, workload, start, duration, traffic))
        return false;
    if (arrivals ? !fc_place_spikes(reader, arrivals, traffic) ||
                       !check_arrivals(reader, arrivals, traffic, duration)
                 : !check_replay(reader, fc_node_get(workload, "trace"), traffic, duration))
        return false;
    warn_of_mismatch(reader, workload->key, traffic, duration, is_sampled);
    warn_of_long_sessions(reader, workload->key, traffic, duration);
    return true;
}

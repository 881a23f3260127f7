/* Plays a trace without copying it. At a scale of 2.5 three copies run at once: the first as recorded, the
 * others ahead of it by a random lead and wrapping round, and the last with half its requests. So the day
 * keeps its shape, and chance bursts do not pile up. */
#include "models/workload/strands.h"

#include <math.h>

enum purpose { LEAD, START, KEEP, SPREAD };

size_t fc_rows_before(const struct fc_arrival *rows, size_t count, fc_time at)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (rows[middle].at < at)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

bool fc_replay_is_plain(const struct fc_traffic *traffic)
{
    const struct fc_replay *replay = &traffic->replay;
    return fc_traffic_scale(traffic) == 1 && !replay->window.loop && !replay->spread &&
           !replay->random_start && !replay->prefixes;
}

double fc_replay_expected(const struct fc_traffic *traffic, fc_time duration)
{
    const struct fc_replay *replay = &traffic->replay;
    const struct fc_window *window = &replay->window;
    fc_time laps = window->loop ? duration / window->length : 0, rest = duration - laps * window->length;
    double rows = (double)traffic->trace_rows;
    double last_lap = replay->random_start
                          ? rows * fmin(1, (double)rest / (double)window->length)
                          : (double)fc_rows_before(traffic->trace, traffic->trace_rows, window->from + rest);
    return fc_traffic_scale(traffic) * ((double)laps * rows + last_lap);
}

static double chance(const struct fc_source *source, const struct fc_strand *strand, enum purpose purpose,
                     uint64_t item)
{
    uint64_t hash =
        fc_hash(fc_hash(source->luck + purpose, (uint64_t)strand->serial), (uint64_t)strand->copy.lap);
    return fc_hash_share(fc_hash(hash, item));
}

/* Rows within a hundredth of `spread` count as one clump, which ends where the next begins. */
static void enter_clump(const struct fc_traffic *traffic, struct fc_strand *strand, fc_time at)
{
    const struct fc_replay *replay = &traffic->replay;
    fc_time first = traffic->trace[strand->copy.row].at;
    size_t end = strand->copy.row + 1;
    while (end < traffic->trace_rows && traffic->trace[end].at - first <= replay->spread / 100)
        end++;
    fc_time next =
        end < traffic->trace_rows ? traffic->trace[end].at : replay->window.from + replay->window.length;
    strand->copy.clump_end = end;
    strand->copy.clump_until = at + FC_MIN(replay->spread, next - first);
    if (!replay->window.loop)
        strand->copy.clump_until = FC_MIN(strand->copy.clump_until, replay->window.length);
    strand->at = at;
}

/* The earliest of as many uniform times as the clump has rows left, so the rows keep their order. */
static fc_time spread_out(const struct fc_source *source, const struct fc_strand *strand)
{
    double left = (double)(strand->copy.clump_end - strand->copy.row);
    double part = 1 - pow(1 - chance(source, strand, SPREAD, strand->copy.row), 1 / left);
    return strand->at + (fc_time)(part * (double)(strand->copy.clump_until - 1 - strand->at));
}

static bool is_kept(const struct fc_source *source, const struct fc_strand *strand)
{
    const struct fc_replay *replay = &source->traffic->replay;
    double share = fc_traffic_scale(source->traffic) - (double)strand->serial;
    size_t row = strand->copy.row;
    return share >= 1 ||
           chance(source, strand, KEEP, replay->prefixes ? replay->prefixes[row].family : row) < share;
}

/* Moves to the first row, from the current one on, that this copy sends. */
static void find_request(const struct fc_source *source, struct fc_strand *strand)
{
    const struct fc_traffic *traffic = source->traffic;
    const struct fc_window *window = &traffic->replay.window;
    for (;; strand->copy.row++) {
        if (strand->copy.row == traffic->trace_rows) {
            strand->copy.row = strand->copy.clump_end = 0;
            strand->copy.lap++;
        }
        fc_time at = strand->copy.lap * window->length + traffic->trace[strand->copy.row].at - window->from -
                     strand->copy.lead;
        if (at >= window->length && !window->loop)
            break;
        if (traffic->replay.spread && strand->copy.row >= strand->copy.clump_end)
            enter_clump(traffic, strand, at);
        strand->at = traffic->replay.spread ? spread_out(source, strand) : at;
        if (strand->at >= source->duration)
            break;
        if (is_kept(source, strand))
            return;
    }
    strand->at = FC_NEVER;
}

void fc_replay_start(struct fc_source *source)
{
    const struct fc_traffic *traffic = source->traffic;
    const struct fc_replay *replay = &traffic->replay;
    double start = replay->random_start * chance(source, &(struct fc_strand){0}, START, 0) *
                   (double)replay->window.length;
    for (int64_t i = 0; traffic->trace_rows && (double)i < fc_traffic_scale(traffic); i++) {
        struct fc_strand strand = {.serial = i, .copy = {0}};
        double lead = i ? chance(source, &strand, LEAD, 0) * (double)replay->shift : 0;
        strand.copy.lead = (fc_time)(start + lead) % replay->window.length;
        strand.copy.row =
            fc_rows_before(traffic->trace, traffic->trace_rows, replay->window.from + strand.copy.lead);
        find_request(source, &strand);
        if (strand.at != FC_NEVER)
            fc_strands_add(source, strand);
    }
}

struct fc_arrival fc_replay_take(struct fc_source *source)
{
    const struct fc_replay *replay = &source->traffic->replay;
    struct fc_strand *strand = source->strands;
    struct fc_arrival arrival = source->traffic->trace[strand->copy.row];
    arrival.at = strand->at;
    if (replay->prefixes) {
        const struct fc_recorded_prefix *recorded = &replay->prefixes[strand->copy.row];
        uint64_t copy = replay->repeat_prompts ? replay->copy
                                               : fc_hash(fc_hash(replay->copy, (uint64_t)strand->serial),
                                                         (uint64_t)strand->copy.lap);
        source->prefix = (struct fc_prefix){recorded->tokens ? &replay->streams[recorded->stream] : NULL,
                                            copy, recorded->tokens, false};
    }
    strand->copy.row++;
    find_request(source, strand);
    fc_strands_settle(source);
    return arrival;
}

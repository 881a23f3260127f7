/* The imported workload. Its traffic and lengths are the demand and not a fit, so they are the whole
 * period's. */
#include "models/base/distribution.h"
#include "models/serving/engine.h"
#include "sim/input/text/units.h"
#include "sim/output/text/show.h"
#include "sim/study/import/import.h"

#include <stdlib.h>

enum { USUAL_INPUT = 2000, USUAL_OUTPUT = 400, MOST_PREFIXES = 32, BISECTIONS = 30 };

#define TARGET 0.99
#define FEWEST_HITS 0.02 /* of prompt tokens; fewer are left out */
#define MOST_STRETCH 4.0
#define ROOM_TO_LENGTHEN 1.5

static const double shares[] = {0,    0.01, 0.05, 0.1,  0.25, 0.4,   0.5, 0.6,
                                0.75, 0.9,  0.95, 0.98, 0.99, 0.999, 1};

static struct fc_window_set whole_period(const struct fc_importer *importer)
{
    return (struct fc_window_set){0, importer->by_window.windows};
}

static void tell_traffic(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_production *production = &importer->production;
    const struct fc_observed *observed = &production->observed;
    double requests = fc_window_total(importer->by_window.fleet[FC_SEEN_REQUESTS], whole_period(importer));
    FC_FOUND_OUT(importer, "Traffic: %s requests from %s to %s, or %.3g a second.",
                 fc_show_number(arena, requests, 0), fc_format_date(observed->from).text,
                 fc_format_date(fc_observed_end(observed)).text,
                 requests / fc_seconds(observed->windows * observed->window));
    if (production->restarts)
        FC_FOUND_OUT(importer, "Restarts: an engine's counters began again %d time%s.", production->restarts,
                     production->restarts > 1 ? "s" : "");
    if (production->gaps)
        FC_ASSUME(
            importer,
            "Gaps: nothing was scraped for %s in all. What the counters gained meanwhile is spread evenly.",
            fc_format_duration(production->gaps).text);
    if (production->silence)
        FC_ASSUME(importer,
                  "Silence: no engine was seen for %s in all. That is taken as a time without requests.",
                  fc_format_duration(production->silence).text);
    if (!production->counts_waiting)
        FC_ASSUME(importer,
                  "Queue: its gauge is missing, so a request arrives at its first token. That hides an "
                  "overload's peak.");
}

/* Of what follows the prefix. Returns their mean. */
static double stretch(const struct fc_seen_length *seen, double factor, double prefix, double longest,
                      struct fc_percentile *percentiles)
{
    for (size_t i = 0; i < FC_COUNT(shares); i++)
        percentiles[i] = (struct fc_percentile){
            shares[i],
            fmax(fmin(fmax(factor * seen[i].value, seen[i].low), fmin(seen[i].high, longest)) - prefix, 1)};
    return fc_mean_of_percentiles(percentiles);
}

/* The buckets give the shape. It is stretched to the exact mean, but no value leaves its bucket while that
 * can be helped, since an SLA turns on how many prompts are long. The key holds what follows the `prefix`. */
static void put_percentiles(struct fc_importer *importer, struct fc_node *node,
                            const struct fc_seen_histogram *histogram, double mean, double prefix,
                            double longest)
{
    const double outermost = 1e-4;
    struct fc_arena *arena = importer->reader->arena;
    struct fc_seen_length seen[FC_COUNT(shares)];
    struct fc_percentile percentiles[FC_COUNT(shares)];
    for (size_t i = 0; i < FC_COUNT(shares); i++)
        seen[i] = fc_seen_length_quantile(histogram, whole_period(importer),
                                          fmin(fmax(shares[i], outermost), 1 - outermost), prefix);
    double low = 1 / MOST_STRETCH, high = MOST_STRETCH, found = mean, last = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        double factor = sqrt(low * high);
        found = stretch(seen, factor, prefix, longest, percentiles);
        *(found < mean - prefix ? &low : &high) = factor;
    }
    double scale = (mean - prefix) / found;
    fc_node_printf(arena, node, "distribution", "percentiles");
    struct fc_node *values = fc_node_section(arena, node, "values");
    for (size_t i = 0; i < FC_COUNT(shares); i++) {
        last = fmax(fmin(round(scale * percentiles[i].value), longest - prefix), last);
        fc_node_printf(arena, values, fc_arena_printf(arena, "p%g", 100 * shares[i]), "%.0f", last);
    }
}

static void put_lengths(struct fc_importer *importer, enum fc_measure measure, double prefix)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_seen_histogram *histogram = &importer->by_window.measures[measure];
    bool is_input = measure == FC_SEEN_INPUT;
    const char *what = is_input ? "Prompts" : "Answers";
    struct fc_node *node =
        fc_node_section(arena, importer->workload, is_input ? "input_tokens" : "output_tokens");
    double mean = fc_seen_mean(histogram, whole_period(importer)),
           high = fc_seen_length_quantile(histogram, whole_period(importer), 0.99, 0).value;
    if (mean >= 1 && !isnan(high)) {
        put_percentiles(importer, node, histogram, mean, prefix, INFINITY);
        FC_FOUND_OUT(importer, "%s: %s tokens on average.", what, fc_show_number(arena, mean, 0));
        return;
    }
    if (mean >= 1)
        FC_ASSUME(importer, "%s: %s tokens on average. Their histogram is missing, so the spread is made up.",
                  what, fc_show_number(arena, mean, 0));
    else
        FC_ASSUME(importer,
                  "%s: their lengths are missing. %.0f tokens is made up, and cost is roughly in proportion.",
                  what, mean = is_input ? USUAL_INPUT : USUAL_OUTPUT);
    fc_node_printf(arena, node, "distribution", "lognormal");
    fc_node_printf(arena, node, "mean", "%.0f", mean - prefix);
    fc_node_printf(arena, node, "sigma", "0.8");
}

static double hit_rate(const struct fc_importer *importer)
{
    return fc_seen_mean(&importer->by_window.measures[FC_SEEN_CACHE], whole_period(importer));
}

/* Whole blocks of 16; 0 for too few to matter. */
static double cached_tokens(const struct fc_importer *importer)
{
    double prompt = fc_seen_mean(&importer->by_window.measures[FC_SEEN_INPUT], whole_period(importer));
    double tokens = 16 * round(hit_rate(importer) * prompt / 16);
    return hit_rate(importer) >= FEWEST_HITS && tokens > 0 ? fmax(fmin(tokens, floor(prompt) - 1), 0) : 0;
}

static void put_prompts(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    double cached = cached_tokens(importer);
    put_lengths(importer, FC_SEEN_INPUT, cached);
    put_lengths(importer, FC_SEEN_OUTPUT, 0);
    if (isnan(hit_rate(importer)))
        FC_ASSUME(importer, "Cache: its counters are missing, so no prompt is taken to hit it.");
    else
        FC_FOUND_OUT(importer, "Cache: %s of prompt tokens were hits.",
                     fc_show_share(arena, hit_rate(importer), 0));
    if (cached > 0)
        fc_node_printf(arena, fc_node_section(arena, importer->workload, "shared_prefix"), "tokens", "%.0f",
                       cached);
}

/* NaN where the lengths had no histogram. */
static double written_percentile(const struct fc_importer *importer, const char *key, const char *percentile)
{
    const char *text = fc_node_text(fc_node_get(fc_node_get(importer->workload, key), "values"), percentile);
    return text ? strtod(text, NULL) : NAN;
}

bool fc_has_room_to_lengthen(const struct fc_importer *importer, int max_model_len)
{
    return ROOM_TO_LENGTHEN *
               (cached_tokens(importer) + written_percentile(importer, "input_tokens", "p99.9") +
                written_percentile(importer, "output_tokens", "p99.9")) <=
           max_model_len;
}

/* Production served every request, but a bucket may reach past the engine's limit, and the two lengths are
 * drawn apart. So each gives up the same share of its reach beyond its mean, until their sum fits. */
void fc_fit_lengths_to_context(struct fc_importer *importer, int max_model_len)
{
    struct {
        const char *key;
        enum fc_measure measure;
        double prefix, mean, longest;
    } lengths[] = {{"input_tokens", FC_SEEN_INPUT, cached_tokens(importer)},
                   {"output_tokens", FC_SEEN_OUTPUT}};
    double room = max_model_len, reach = 0;
    for (size_t i = 0; i < FC_COUNT(lengths); i++) {
        lengths[i].mean =
            fc_seen_mean(&importer->by_window.measures[lengths[i].measure], whole_period(importer));
        lengths[i].longest = lengths[i].prefix + written_percentile(importer, lengths[i].key, "p100");
        room -= lengths[i].mean;
        reach += lengths[i].longest - lengths[i].mean;
    }
    if (!(room > 0 && reach > room))
        return;
    for (size_t i = 0; i < FC_COUNT(lengths); i++)
        put_percentiles(importer,
                        fc_node_section(importer->reader->arena, importer->workload, lengths[i].key),
                        &importer->by_window.measures[lengths[i].measure], lengths[i].mean, lengths[i].prefix,
                        floor(lengths[i].mean + room / reach * (lengths[i].longest - lengths[i].mean)));
    FC_ASSUME(importer,
              "Lengths: the longest are shortened, with the means kept, so that every request fits the "
              "engine's %s tokens.",
              fc_show_number(importer->reader->arena, max_model_len, 0));
}

/* With one text, requests would share all their hits' memory, as the turns of different conversations do not.
 */
void fc_spread_cache_hits(struct fc_importer *importer, const struct fc_engine *engine)
{
    struct fc_node *prefix = fc_node_get(importer->workload, "shared_prefix");
    if (!prefix)
        return;
    const struct fc_seen_histogram *measures = importer->by_window.measures;
    double tokens = cached_tokens(importer),
           answer = fc_seen_mean(&measures[FC_SEEN_OUTPUT], whole_period(importer)),
           request = fc_seen_mean(&measures[FC_SEEN_INPUT], whole_period(importer)) +
                     (answer > 0 ? answer : USUAL_OUTPUT),
           pool = (double)engine->kv.capacity / (double)fc_kv_units(&engine->kv, (int32_t)tokens) * tokens;
    /* They fill at most a quarter of the pool, and each is used often enough not to be evicted from the rest.
     */
    double texts =
        fmax(floor(fmin(fmin(pool / 4 / tokens, pool / 8 / (request - tokens)), MOST_PREFIXES)), 1);
    fc_node_printf(importer->reader->arena, prefix, "variants", "%.0f", texts);
    FC_ASSUME(
        importer,
        "Cache: metrics do not say what prompts share, so each opens with one of %.0f texts of %.0f tokens. "
        "If your hits are conversations' turns, another router or fleet would change their rate.",
        texts, tokens);
}

static void put_sla(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_import_request *request = importer->request;
    const struct fc_seen_histogram *ttft = &importer->by_window.measures[FC_SEEN_TTFT];
    struct fc_node *sla = fc_node_section(arena, importer->workload, "sla");
    if (request->ttft)
        fc_node_put(sla, "ttft", fc_node_scalar(arena, request->ttft, FC_NOWHERE));
    if (request->tpot)
        fc_node_put(sla, "tpot", fc_node_scalar(arena, request->tpot, FC_NOWHERE));
    if (!sla->count) {
        double met = fc_seen_quantile(ttft, whole_period(importer), TARGET), limit = 2;
        for (int i = ttft->bucket_count - 2; i >= 0 && ttft->buckets[i].bound >= met; i--)
            limit = ttft->buckets[i].bound;
        fc_node_printf(arena, sla, "ttft", "%gs", limit);
        FC_ASSUME(importer, "SLA: %g%% of first tokens within %g s%s, and no limit on TPOT. State yours.",
                  100 * TARGET, limit, limit >= met ? ", which production met" : "");
    }
    fc_node_printf(arena, sla, "target", "%g%%", 100 * TARGET);
}

void fc_import_workload(struct fc_importer *importer)
{
    fc_import_arrivals(importer);
    tell_traffic(importer);
    put_prompts(importer);
    put_sla(importer);
}

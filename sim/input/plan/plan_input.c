#include "sim/input/plan/plan_input.h"

#include <string.h>

#include "sim/fleetcast.h"
#include "sim/input/fleet/serving_key.h"
#include "sim/input/hardware/error_band.h"
#include "sim/input/purchase/api_offers.h"
#include "sim/input/sections.h"
#include "sim/input/text/units.h"
#include "sim/input/whole_periods.h"

/* Wide enough that twenty futures of each finalist make a small results file. */
#define WEEK_INTERVAL "30m"
/* An export of a day may fall an hour short. */
#define SHORTEST_DAY (23 * FC_HOUR)

static bool splits_a_trace(const struct fc_node *workloads)
{
    FC_EACH_CHILD (workload, workloads)
        if (fc_node_get(fc_node_get(workload, "trace"), "split_by"))
            return true;
    return false;
}

/* Only the resolved scenario names the parts of a split trace. */
static void keep_workloads(struct fc_arena *arena, struct fc_node *root, const struct fc_scenario *loaded,
                           const bool *kept)
{
    if (splits_a_trace(fc_node_get(root, "workloads")))
        fc_node_put(root, "workloads", fc_node_copy(arena, fc_node_get(loaded->resolved, "workloads")));
    for (int i = 0; kept && i < loaded->workload_count; i++)
        if (!kept[i])
            fc_node_take(fc_node_get(root, "workloads"), loaded->workloads[i].name);
    /* No part has the jobs. */
    if (kept)
        fc_node_take(fc_node_get(root, "defaults"), "jobs");
}

/* As a mapping; NULL when the workload has no recording, or is not in the tree. */
static struct fc_node *recording_of(struct fc_arena *arena, const struct fc_node *root,
                                    const struct fc_workload *workload)
{
    const struct fc_node *node = fc_node_get(fc_node_get(root, "workloads"), workload->name);
    struct fc_node *file = workload->traffic.process == FC_TRACE
                               ? fc_node_get(node, "trace")
                               : fc_node_get(fc_node_get(node, "arrivals"), "curve");
    if (!file || !fc_traffic_span(&workload->traffic))
        return NULL;
    fc_expand_shorthand(arena, file);
    return file;
}

static void put_edge(struct fc_arena *arena, struct fc_node *file, const char *key,
                     const struct fc_traffic *traffic, fc_time position)
{
    fc_node_printf(arena, file, key, "%s",
                   traffic->dating.is_dated
                       ? fc_format_date(traffic->dating.date + position).text
                       : fc_format_duration(fc_traffic_window(traffic)->from + position).text);
}

/* The run becomes the first week of the stretch. */
static void cut_recordings(struct fc_arena *arena, struct fc_node *root, const struct fc_scenario *loaded,
                           const struct fc_plan_scope *scope)
{
    for (const struct fc_workload *each = loaded->workloads;
         each < loaded->workloads + loaded->workload_count; each++) {
        struct fc_node *file = recording_of(arena, root, each);
        if (!file)
            continue;
        fc_time begins = fc_traffic_window(&each->traffic)->begins;
        put_edge(arena, file, "from", &each->traffic, scope->from - begins);
        put_edge(arena, file, "to", &each->traffic, scope->to - begins);
    }
    fc_node_take(root, "burn_in");
    fc_node_printf(arena, root, "start", "%s", fc_format_date(loaded->start + scope->from).text);
    fc_node_printf(arena, root, "duration", "7d");
}

static const char *one_off_in(struct fc_arena *arena, const struct fc_workload *workload)
{
    const struct fc_traffic *traffic = &workload->traffic;
    const struct fc_spike *spikes = traffic->pattern.spikes.items;
    bool has_spike = false;
    for (size_t i = 0; i < traffic->pattern.spikes.count; i++)
        has_spike |= !spikes[i].every;
    fc_time span = fc_traffic_span(traffic);
    if (span && span < SHORTEST_DAY && !traffic->dating.states_loop)
        return fc_arena_printf(arena,
                               "workload %s records under a day, and `loop` does not say that it repeats",
                               workload->name);
    const char *what = workload->kind != FC_INTERACTIVE && !workload->job.every ? "runs once"
                       : has_spike         ? "has a spike that comes once"
                       : traffic->requests ? "sends a set number of requests"
                       : traffic->dating.states_loop && !fc_traffic_window(traffic)->loop ? "does not loop"
                                                                                          : NULL;
    return what ? fc_arena_printf(arena, "workload %s %s", workload->name, what) : NULL;
}

/* What would weigh less in a week than it does in the scenario's own duration; else NULL. */
static const char *find_one_off(struct fc_arena *arena, const struct fc_scenario *scenario)
{
    const char *found = NULL;
    for (int i = 0; i < scenario->workload_count && !found; i++)
        found = one_off_in(arena, &scenario->workloads[i]);
    for (const struct fc_strategy *each = scenario->strategies;
         !found && each && each < scenario->strategies + scenario->strategy_count; each++) {
        for (int i = 0; i < each->commitment_count; i++)
            if (each->commitments[i].start > 0 || fc_commitment_end(&each->commitments[i]) < FC_WEEK)
                return "a commitment begins or ends within the week";
        FC_EACH_POOL (at, each)
            if (at.pool->purchase == FC_SPOT && at.pool->spot.zones->recorded && !at.pool->spot.zones->period)
                return "a spot recording does not loop";
    }
    return found;
}

static void set_duration(struct fc_arena *arena, struct fc_node *root, const struct fc_scenario *loaded,
                         fc_time duration)
{
    fc_node_printf(arena, root, "duration", "%s", fc_format_duration(duration).text);
    fc_node_printf(arena, root, "start", "%s", fc_format_date(loaded->start).text);
    if (duration == loaded->duration)
        return;
    /* The scenario's own bins could be far too many. */
    if (!loaded->burn_in)
        fc_node_take(root, "interval");
    for (const struct fc_workload *each = loaded->workloads;
         each < loaded->workloads + loaded->workload_count; each++)
        if (recording_of(arena, root, each))
            fc_node_default(arena, recording_of(arena, root, each), "loop", "true");
}

static bool read_base(struct fc_plan_input *input, const struct fc_node *root, struct fc_error *error)
{
    struct fc_draft draft;
    input->source.root = root;
    fc_draft_open(&draft, &input->source, error);
    struct fc_node *defaults = fc_node_get(draft.root, "defaults");
    /* The defaults may be whole only with a strategy, and of them the workloads need just the model. */
    if (fc_node_take(draft.root, "strategies") && defaults) {
        struct fc_node *model = fc_node_take(fc_node_take(draft.root, "defaults"), "model");
        if (model)
            fc_node_append(fc_node_section(draft.reader.arena, draft.root, "defaults"), model);
    }
    return (input->scenario = fc_draft_finish(&draft, true));
}

/* A future is a week, and in any case holds every cycle that the scenario declares. */
static bool read_for_long_enough(struct fc_plan_input *input, const struct fc_scenario *loaded,
                                 struct fc_node *root, fc_time duration, struct fc_arena *arena,
                                 struct fc_error *error)
{
    const char *uncertainty = fc_node_text(root, "uncertainty");
    bool is_sampled = !uncertainty || strcasecmp(uncertainty, "none") != 0;
    fc_time least =
        duration ? duration : FC_MAX(loaded->duration, loaded->burn_in + fc_longest_cycle(loaded).period);
    fc_time week = loaded->burn_in + FC_WEEK;
    if (is_sampled && !duration && least < week && !(input->why_short = find_one_off(arena, loaded))) {
        struct fc_node *longer = fc_node_copy(arena, root);
        set_duration(arena, longer, loaded, week);
        if (!loaded->burn_in)
            fc_node_default(arena, longer, "interval", WEEK_INTERVAL);
        if (read_base(input, longer, error))
            return true;
        input->why_short = "its traffic cannot be repeated as it stands";
    }
    set_duration(arena, root, loaded, least);
    if (is_sampled && least >= FC_WEEK && least <= 6 * FC_WEEK && !loaded->burn_in)
        fc_node_default(arena, root, "interval", WEEK_INTERVAL);
    return read_base(input, root, error);
}

/* Each line is a checksum, a size and a path. What the scenario's own file says is hashed once resolved. */
uint64_t fc_hash_inputs(uint64_t hash, const struct fc_scenario *scenario)
{
    const char *own = scenario->resolved->at.file;
    for (const struct fc_note *file = scenario->inputs.first; file; file = file->next) {
        const char *size = strchr(file->text, ' ');
        if (own && strcmp(strchr(size + 1, ' ') + 1, own) == 0)
            continue;
        for (const char *c = file->text; c < size; c++)
            hash = fc_hash(hash, (unsigned char)*c);
    }
    return hash;
}

/* Purchases go by whole months, and a month's fee for a few days would put off their renewal. */
static void drop_ending_held(struct fc_plan_input *input)
{
    struct fc_held *held = input->limits.held.items;
    size_t kept = 0;
    for (size_t i = 0; i < input->limits.held.count; i++)
        if (fc_whole_months(held[i].left) > 0)
            held[kept++] = held[i];
    input->ending_held = (int)(input->limits.held.count - kept);
    input->limits.held.count = kept;
}

/* These reach a run only through its strategy, which is hashed too. So whoever haggles over a quote, or turns
 * off the stresses, need not start over. */
static bool only_chooses(const char *limit)
{
    static const char *const keys[] = {"stress",      "finalists",    "budget",       "quotes",
                                       "held",        "savings_plan", "longest_term", "max_obligation",
                                       "max_upfront", "max_p90",      "discount_rate"};
    for (size_t i = 0; i < FC_COUNT(keys); i++)
        if (strcmp(limit, keys[i]) == 0)
            return true;
    return false;
}

static uint64_t hash_settings(const struct fc_node *root)
{
    uint64_t hash = 0;
    const struct fc_node *plan = fc_node_get(root, "plan");
    FC_EACH_CHILD (section, root)
        hash = section == plan ? hash : fc_hash_tree(hash, section);
    for (const struct fc_node *limit = plan ? plan->first : NULL; limit; limit = limit->next)
        hash = only_chooses(limit->key) ? hash : fc_hash_tree(hash, limit);
    return hash;
}

bool fc_open_plan_input(struct fc_plan_input *input, const struct fc_scenario *loaded,
                        const struct fc_plan_scope *scope, struct fc_arena *arena, struct fc_error *error)
{
    *input = (struct fc_plan_input){*loaded->source, .lists_strategies = loaded->strategy_count > 0};
    struct fc_reader reader = {.arena = arena, .error = error};
    struct fc_node *root = fc_node_copy(arena, loaded->source->root);
    const struct fc_node *uncertainty = fc_node_get(root, "uncertainty");
    if (!fc_check_recordings_cover_run(loaded, error))
        return false;
    keep_workloads(arena, root, loaded, scope->workloads);
    fc_node_take(root, "replicate_until");
    if (scope->replays_as_it_was || !uncertainty || fc_node_is_null(uncertainty))
        fc_node_printf(arena, root, "uncertainty", scope->replays_as_it_was ? "none" : "auto");
    if (scope->to)
        cut_recordings(arena, root, loaded, scope);
    if (!(scope->to ? read_base(input, root, error)
                    : read_for_long_enough(input, loaded, root, scope->duration, arena, error)) ||
        !fc_read_plan_limits(&reader, input->source.catalog,
                             fc_node_copy(arena, fc_node_get(input->scenario->resolved, "plan")),
                             &input->limits))
        return false;
    drop_ending_held(input);
    if (!input->limits.states_horizon)
        input->limits.horizon = FC_MAX(input->limits.horizon, input->scenario->duration);
    if (!input->lists_strategies && !input->limits.api && !input->limits.leaves_out_api)
        input->limits.listed_api = fc_listed_api(&reader, input->scenario);
    input->calibrated_error = fc_calibrated_error(&reader, input->source.catalog);
    input->identity = fc_hash_inputs(hash_settings(input->scenario->resolved), input->scenario);
    return fc_check_plan_input(input, arena, error);
}

void fc_close_plan_input(struct fc_plan_input *input)
{
    fc_scenario_free(input->scenario);
}

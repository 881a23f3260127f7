#include "sim/study/plan/setting.h"

#include <string.h>

#include "sim/fleetcast.h"
#include "sim/input/purchase/purchase_read.h"
#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"

/* A copy that shares no text with the original. */
static struct fc_node *clone_node(struct fc_arena *arena, const struct fc_node *node)
{
    struct fc_node *clone = fc_node_new(arena, node->kind, FC_NOWHERE);
    clone->quoted = node->quoted;
    clone->text = fc_arena_printf(arena, "%s", node->text);
    clone->key = node->key ? fc_arena_printf(arena, "%s", node->key) : NULL;
    FC_EACH_CHILD (child, node)
        fc_node_append(clone, clone_node(arena, child));
    return clone;
}

/* Leaves only what workloads take from them. */
static void drop_defaults(struct fc_arena *arena, struct fc_node *root)
{
    struct fc_node *model = fc_node_take(fc_node_take(root, "defaults"), "model");
    if (model)
        fc_node_append(fc_node_section(arena, root, "defaults"), model);
}

static void multiply(struct fc_arena *arena, struct fc_node *map, const char *key, double factor)
{
    long double stated = 1;
    if (fc_node_text(map, key))
        fc_parse_number(fc_node_text(map, key), &stated);
    fc_state(arena, map, key, "%.6g", factor * (double)stated);
}

/* Only the resolved scenario names the parts of a split trace. */
static void spell_out_splits(const struct fc_scenario *loaded, struct fc_draft *draft)
{
    if (fc_mentions(fc_node_get(draft->root, "workloads"), "split_by"))
        fc_node_put(draft->root, "workloads",
                    fc_node_copy(draft->reader.arena, fc_node_get(loaded->resolved, "workloads")));
}

static void keep_workloads(struct fc_node *root, const struct fc_node *names)
{
    struct fc_node *workloads = fc_node_get(root, "workloads");
    for (struct fc_node *workload = names ? workloads->first : NULL, *next; workload; workload = next) {
        bool kept = false;
        next = workload->next;
        FC_EACH_CHILD (name, names)
            kept |= strcmp(name->text, workload->key) == 0;
        if (!kept)
            fc_node_take(workloads, workload->key);
    }
}

static void change_traffic(const struct fc_setting *setting, struct fc_draft *draft)
{
    const struct fc_scenario *loaded = setting->loaded;
    const struct fc_condition *condition = setting->condition;
    struct fc_arena *arena = draft->reader.arena;
    spell_out_splits(loaded, draft);
    for (const struct fc_workload *each = loaded->workloads;
         each < loaded->workloads + loaded->workload_count; each++) {
        double factor = (condition->traffic > 0 ? condition->traffic : 1) *
                        exp(each->traffic.pattern.growth * fc_seconds(condition->ahead));
        if (factor != 1 && !fc_is_job(each))
            multiply(arena, fc_node_get(fc_node_get(draft->root, "workloads"), each->name), "scale", factor);
    }
    /* A trace's own length would change with the workloads that are kept, or with their scale. */
    fc_state(arena, draft->root, "duration", "%s",
             fc_format_duration(condition->duration ? condition->duration : loaded->duration).text);
    fc_state(arena, draft->root, "start", "%s", fc_format_date(loaded->start).text);
    /* The search reads no series, and each bin takes time. */
    if (!condition->fresh && !loaded->burn_in)
        fc_state(arena, draft->root, "interval", "1d");
    fc_node_take(draft->root, "replicate_until");
    keep_workloads(draft->root, setting->candidate->ladder->only_workloads);
}

static void put_strategy(struct fc_draft *draft, const struct fc_node *strategy, bool stands_alone)
{
    struct fc_arena *arena = draft->reader.arena;
    fc_node_put(fc_node_put(draft->root, "strategies", fc_node_new(arena, FC_MAP, draft->root->at)),
                "candidate", clone_node(arena, strategy));
    if (stands_alone)
        drop_defaults(arena, draft->root);
}

static struct fc_scenario *read_draft(const struct fc_setting *setting, const struct fc_node *resolved,
                                      bool *malformed, struct fc_error *error)
{
    const struct fc_candidate *candidate = setting->candidate;
    const struct fc_scenario_source *source = setting->loaded->source;
    struct fc_draft draft;
    bool opened = true;
    if (resolved || candidate->strategy) {
        fc_draft_open(&draft, source, error);
        put_strategy(&draft, resolved ? resolved : candidate->strategy, resolved || candidate->stands_alone);
    } else {
        struct fc_variant variant = fc_sweep_variant(&source->sweep, candidate->variants[setting->variant]);
        opened = fc_draft_open_variant(&draft, source, &variant, error);
    }
    draft.label = fc_arena_printf(draft.reader.arena, "%s", candidate->name);
    if (opened)
        change_traffic(setting, &draft);
    if (opened && setting->commitments && !resolved) {
        struct fc_node *strategy = fc_only_strategy(draft.root);
        strategy->kind = FC_MAP;
        fc_node_put(strategy, "commitments", clone_node(draft.reader.arena, setting->commitments));
    }
    struct fc_scenario *scenario = fc_draft_finish(&draft, opened);
    *malformed = !scenario && draft.malformed;
    return scenario;
}

static void change_pools(struct fc_arena *arena, const struct fc_condition *condition,
                         struct fc_node *strategy)
{
    FC_EACH_CHILD (deployment, fc_node_get(strategy, "deployments")) {
        const struct fc_node *pools = fc_node_get(deployment, "pools");
        for (struct fc_node *pool = pools ? pools->first : NULL; pool; pool = pool->next) {
            const char *accelerator = fc_node_text(fc_node_get(pool, "instance"), "accelerator");
            struct fc_node *engine = fc_node_get(pool, "engine");
            if (condition->hostility > 0 && fc_node_get(pool, "spot"))
                multiply(arena, fc_node_get(pool, "spot"), "hostility", condition->hostility);
            if (condition->accelerator && accelerator &&
                strcasecmp(accelerator, condition->accelerator) == 0 && engine &&
                !fc_node_get(engine, "step_time"))
                multiply(arena, engine, "step_time_factor", condition->step_factor);
        }
    }
}

/* Returns whether any pool had fewer than were bought. */
static bool keep_owned_nodes(struct fc_scenario *scenario, const struct fc_strategy *bought)
{
    const struct fc_node *deployments = fc_node_get(fc_only_strategy(scenario->resolved), "deployments");
    bool changed = false;
    FC_EACH_POOL (at, scenario->strategies) {
        FC_EACH_POOL (was, bought) {
            if (at.pool->purchase != FC_OWNED || strcmp(at.pool->label, was.pool->label) != 0 ||
                at.pool->ownership.nodes >= was.pool->ownership.nodes)
                continue;
            fc_state(&scenario->arena, fc_node_get(fc_pool_node(deployments, at.index), "ownership"), "nodes",
                     "%d", was.pool->ownership.nodes);
            changed = true;
        }
    }
    return changed;
}

/* Only a resolved strategy has every pool spelt out, so one whose pools change is read twice. */
struct fc_scenario *fc_read_setting(const struct fc_setting *setting, bool *malformed, struct fc_error *error)
{
    const struct fc_condition *condition = setting->condition;
    const struct fc_strategy *bought = setting->candidate->ladder->bought;
    struct fc_scenario *plain = read_draft(setting, NULL, malformed, error);
    bool owns_more =
        plain && bought && condition->committed && !condition->fresh && keep_owned_nodes(plain, bought);
    if (!plain || (!owns_more && condition->hostility == 0 && !condition->accelerator))
        return plain;
    struct fc_node *strategy = fc_only_strategy(plain->resolved);
    change_pools(&plain->arena, condition, strategy);
    struct fc_scenario *changed = read_draft(setting, strategy, malformed, error);
    fc_scenario_free(plain);
    return changed;
}

struct fc_scenario *fc_read_part(const struct fc_scenario *loaded, const struct fc_node *workloads,
                                 struct fc_error *error)
{
    struct fc_draft draft;
    fc_draft_open(&draft, loaded->source, error);
    fc_state(draft.reader.arena, draft.root, "duration", "%s", fc_format_duration(loaded->duration).text);
    fc_state(draft.reader.arena, draft.root, "start", "%s", fc_format_date(loaded->start).text);
    spell_out_splits(loaded, &draft);
    keep_workloads(draft.root, workloads);
    return fc_draft_finish(&draft, true);
}

const char *fc_broken_limit(const struct fc_plan_limits *limits, const struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        const char *key = at.pool->api ? NULL : fc_plan_excludes(limits, &at.pool->hardware.instance);
        if (key || (at.pool->purchase == FC_SPOT && !limits->spot))
            return key ? key : "spot";
    }
    for (int i = 0; i < strategy->commitment_count; i++)
        if (strategy->commitments[i].term > limits->longest_term &&
            fc_commitment_rate(&strategy->commitments[i]) > 0)
            return "longest_term";
    return NULL;
}

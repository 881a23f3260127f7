#include "sim/input/plan/plan_input.h"

#include <string.h>

#include "models/serving/layouts.h"
#include "sim/input/sections.h"

/* Both are assumed. The second is for a second, and is about two thirds of what sixteen lanes of PCIe 4
 * carry. */
#define HOST_SHARE 0.5
#define HOST_LINK_GIGABYTES 20.0

struct lister {
    const struct fc_plan_input *input;
    struct fc_arena *arena;
    const struct fc_node *defaults;
    int32_t longest_request;
    struct fc_config_listing listing;
    struct fc_replica_config **end;
    bool must_start;

    /* Of the instance that is being tried. */
    struct fc_instance instance;
    bool is_named;
    const char *problem;
};

static bool is_pinned(const struct lister *lister, const char *key)
{
    return fc_node_get(fc_node_get(lister->defaults, "engine"), key);
}

static const char *name_of(struct fc_arena *arena, const struct fc_plan_limits *limits,
                           const struct fc_hardware *hardware, const struct fc_node *layer)
{
    const struct fc_sharding *sharding = &hardware->sharding;
    const struct fc_node *engine = fc_node_get(layer, "engine");
    const char *name = strcmp(hardware->instance.name, "custom") != 0 ? hardware->instance.name : "",
               *kv = fc_node_text(engine, "kv_precision");
    if (fc_node_get(layer, "model"))
        name = fc_arena_printf(arena, "%s on %s", fc_model_name(sharding->model), name);
    if (limits->engines && limits->engines->count > 1)
        name = fc_arena_printf(arena, "%s %s", name, fc_node_text(engine, "name"));
    if (sharding->tensor_parallel > 1)
        name = fc_arena_printf(arena, "%s tp%d", name, sharding->tensor_parallel);
    if (sharding->pipeline_parallel > 1)
        name = fc_arena_printf(arena, "%s pp%d", name, sharding->pipeline_parallel);
    if (fc_node_get(engine, "expert_parallel"))
        name = fc_arena_printf(arena, "%s ep%s", name, fc_node_text(engine, "expert_parallel"));
    if (fc_node_get(engine, "data_parallel_attention"))
        name = fc_arena_printf(arena, "%s dp-attention", name);
    if (limits->speculation && sharding->speculation.draft)
        name = fc_arena_printf(arena, "%s %s-%d", name, fc_draft_names[sharding->speculation.draft],
                               sharding->speculation.tokens);
    if (limits->precisions && limits->precisions->count > 1)
        name = fc_arena_printf(arena, "%s %s", name, fc_precision_names[sharding->precision]);
    if (kv && strcmp(kv, "auto") != 0 && limits->kv_precisions->count > 1)
        name = fc_arena_printf(arena, "%s kv-%s", name, kv);
    return name + (name[0] == ' ');
}

/* The rest of the node's memory is left to the engine and the system. A GPU loads its own part of a prompt's
 * KV over its own link, so a cache that is copied to every GPU loads no faster on many. */
static const struct fc_node *host_tier_for(const struct lister *lister, const struct fc_hardware *hardware)
{
    const struct fc_kv_layout *kv = &hardware->engine.kv;
    if (!hardware->sharding.model || kv->capacity == FC_KV_UNLIMITED)
        return NULL;
    struct fc_kv_sizes own = fc_kv_sizes(&hardware->sharding);
    double gpus = hardware->engine.gpus, token_bytes = hardware->engine.kv_bytes_per_token,
           bytes = HOST_SHARE * hardware->instance.host_memory * gpus / hardware->instance.gpus,
           in_gpus =
               token_bytes * (double)kv->capacity * kv->block_size / (kv->full_units + kv->window_units),
           links = fmax(fmin(round(token_bytes / (own.per_token + own.per_window_token)), gpus), 1);
    /* It holds a copy of all that the GPUs do. */
    if (!(bytes > fmax(in_gpus, 1e9)))
        return NULL;
    struct fc_node *tiers = fc_node_new(lister->arena, FC_MAP, lister->input->source.root->at),
                   *host = fc_node_section(lister->arena, tiers, "host");
    fc_node_printf(lister->arena, host, "capacity", "%.0fGB", floor(bytes / 1e9));
    fc_node_printf(lister->arena, host, "bandwidth", "%.0fGB/s", links * HOST_LINK_GIGABYTES);
    return tiers;
}

static bool add_config(struct lister *lister, const struct fc_model *model, const struct fc_node *layer)
{
    struct fc_arena scratch = {0}, *arena = lister->arena;
    struct fc_error error;
    struct fc_reader reader = {
        .arena = &scratch, .error = &error, .cache = lister->input->source.reader.cache};
    struct fc_hardware hardware;
    bool fits = fc_read_hardware(&reader, lister->input->source.catalog, model,
                                 fc_cascade(&scratch, lister->defaults, layer), &hardware);
    const char *obstacle = fits && lister->must_start ? fc_why_not_starting(&scratch, &hardware.sharding,
                                                                            hardware.instance.accelerator)
                                                      : NULL;
    if (obstacle)
        fits = FC_FAIL(&error, FC_NOWHERE, "%s", obstacle);
    if (fits &&
        fc_may_not_start(&hardware.engine, FC_MIN(lister->longest_request, hardware.engine.max_model_len)))
        fits = FC_FAIL(&error, FC_NOWHERE,
                       "too little memory is left for the KV cache to be sure of holding a long request, "
                       "taken as %d tokens. If yours are shorter, state engine.max_model_len",
                       (int)lister->longest_request);
    if (fits) {
        struct fc_replica_config *config = *lister->end = FC_NEW(arena, struct fc_replica_config, 1);
        lister->end = &config->next;
        *config = (struct fc_replica_config){
            fc_arena_printf(arena, "%s", name_of(&scratch, &lister->input->limits, &hardware, layer)),
            fc_node_copy(arena, layer),
            model,
            lister->instance,
            hardware.engine.gpus,
            host_tier_for(lister, &hardware),
            lister->is_named};
    } else {
        lister->problem = fc_arena_printf(arena, "%s", error.text);
    }
    fc_arena_free(&scratch);
    return fits;
}

static enum fc_precision precision_in(const struct lister *lister, const struct fc_model *model,
                                      const struct fc_node *layer)
{
    const char *name = fc_node_text(fc_node_get(layer, "engine"), "precision");
    name = name ? name : fc_node_text(fc_node_get(lister->defaults, "engine"), "precision");
    for (int i = 0; name && fc_precision_names[i]; i++)
        if (strcasecmp(name, fc_precision_names[i]) == 0)
            return (enum fc_precision)i;
    return model->precision;
}

static void put_unless_one(struct fc_arena *arena, struct fc_node *engine, const char *key, int value)
{
    if (value > 1)
        fc_node_printf(arena, engine, key, "%d", value);
}

/* A split that the user pinned may load only that way. */
static bool add_with_whole_experts(struct lister *lister, const struct fc_model *model,
                                   const struct fc_node *layer)
{
    const char *split = fc_node_text(fc_node_get(lister->defaults, "engine"), "tensor_parallel");
    if (!split || !model || !model->experts)
        return false;
    struct fc_node *spread = fc_node_copy(lister->arena, layer);
    fc_node_printf(lister->arena, fc_node_section(lister->arena, spread, "engine"), "expert_parallel", "%s",
                   split);
    return add_config(lister, model, spread);
}

static bool add_layouts(struct lister *lister, const struct fc_model *model, const struct fc_node *layer)
{
    static const char *const keys[] = {"tensor_parallel", "pipeline_parallel", "step_time"};
    struct fc_layout layouts[FC_MOST_LAYOUTS];
    int count = model ? fc_list_layouts(model, precision_in(lister, model, layer), &lister->instance,
                                        lister->input->limits.nodes_per_replica, layouts)
                      : 0;
    for (size_t i = 0; i < FC_COUNT(keys); i++)
        count = is_pinned(lister, keys[i]) ? 0 : count;
    bool fits = false,
         spreads = !is_pinned(lister, "expert_parallel") && !is_pinned(lister, "data_parallel_attention");
    /* With none, the reader says why it does not fit. */
    if (!count)
        return add_config(lister, model, layer) || (spreads && add_with_whole_experts(lister, model, layer));
    for (const struct fc_layout *each = layouts; each < layouts + count; each++) {
        if (!spreads && (each->expert_parallel > 1 || each->data_parallel_attention))
            continue;
        struct fc_node *laid_out = fc_node_copy(lister->arena, layer),
                       *engine = fc_node_section(lister->arena, laid_out, "engine");
        fc_node_printf(lister->arena, engine, "tensor_parallel", "%d", each->tensor_parallel);
        put_unless_one(lister->arena, engine, "pipeline_parallel", each->pipeline_parallel);
        put_unless_one(lister->arena, engine, "expert_parallel", each->expert_parallel);
        if (each->data_parallel_attention)
            fc_node_printf(lister->arena, engine, "data_parallel_attention", "true");
        fits |= add_config(lister, model, laid_out);
    }
    return fits;
}

/* Every combination of the lists in the limits, from this one on. */
static bool add_engine_choices(struct lister *lister, const struct fc_model *model, struct fc_node *layer,
                               int depth)
{
    const struct fc_plan_limits *limits = &lister->input->limits;
    const struct {
        const char *key;
        const struct fc_node *values;
    } lists[] = {{"name", limits->engines},
                 {"speculation", limits->speculation},
                 {"precision", limits->precisions},
                 {"kv_precision", limits->kv_precisions}};
    if (depth == FC_COUNT(lists))
        return add_layouts(lister, model, layer);
    if (!lists[depth].values)
        return add_engine_choices(lister, model, layer, depth + 1);
    bool fits = false;
    FC_EACH_CHILD (value, lists[depth].values) {
        fc_node_put(fc_node_section(lister->arena, layer, "engine"), lists[depth].key,
                    fc_node_copy(lister->arena, value));
        fits |= add_engine_choices(lister, model, layer, depth + 1);
    }
    return fits;
}

static void use_profile(const struct lister *lister, struct fc_node *layer)
{
    const struct fc_node *profiles = lister->input->limits.profiles;
    for (const struct fc_node *each = profiles ? profiles->first : NULL; each; each = each->next)
        if (lister->instance.accelerator &&
            strcasecmp(fc_node_text(each, "accelerator"), lister->instance.accelerator->name) == 0)
            fc_node_put(fc_node_section(lister->arena, layer, "engine"), "profile",
                        fc_node_copy(lister->arena, each));
}

static void note_unfit(struct lister *lister)
{
    struct fc_config_listing *listing = &lister->listing;
    listing->unfit++;
    listing->problem = listing->problem ? listing->problem : lister->problem;
    if (!lister->is_named)
        return;
    struct fc_unfit_instance *unfit = FC_NEW(lister->arena, struct fc_unfit_instance, 1);
    *unfit = (struct fc_unfit_instance){lister->instance.name, lister->problem, listing->named_unfit};
    listing->named_unfit = unfit;
}

static bool is_quoted_or_held(const struct fc_plan_limits *limits, const char *name)
{
    const struct fc_quote *quotes = limits->quotes.items;
    const struct fc_held *held = limits->held.items;
    bool is = false;
    for (size_t i = 0; i < limits->quotes.count; i++)
        is |= quotes[i].instance && strcasecmp(quotes[i].instance, name) == 0;
    for (size_t i = 0; i < limits->held.count; i++)
        is |= held[i].instance && strcasecmp(held[i].instance, name) == 0;
    return is;
}

/* `name` is NULL for the instance in the scenario's defaults. */
static void add_instance(struct lister *lister, const struct fc_model *model, const char *name)
{
    const struct fc_plan_input *input = lister->input;
    struct fc_error error;
    struct fc_reader reader = {.arena = lister->arena, .error = &error, .cache = input->source.reader.cache};
    struct fc_node *layer = fc_node_new(lister->arena, FC_MAP, input->source.root->at);
    if (name)
        fc_node_printf(lister->arena, layer, "instance", "%s", name);
    if (!fc_read_instance(&reader, input->source.catalog,
                          fc_node_get(fc_cascade(lister->arena, lister->defaults, layer), "instance"),
                          &lister->instance)) {
        lister->listing.problem = fc_arena_printf(lister->arena, "%s", error.text);
        return;
    }
    if (fc_plan_excludes(&input->limits, &lister->instance)) {
        lister->listing.excluded++;
        return;
    }
    /* A quote is an entry of the user's own, and so has no listing's date. */
    lister->is_named = name && (input->limits.instances || !lister->instance.origin.date ||
                                is_quoted_or_held(&input->limits, name) ||
                                fc_node_get(fc_node_get(input->source.resolved_catalog, "instances"), name));
    use_profile(lister, layer);
    bool fits = add_engine_choices(lister, model, layer, 0);
    for (const struct fc_node *other = input->limits.models ? input->limits.models->first : NULL; other;
         other = other->next) {
        struct fc_node *substitute = fc_node_put(layer, "model", fc_node_copy(lister->arena, other));
        fits |=
            add_engine_choices(lister, fc_read_model(&reader, input->source.catalog, substitute), layer, 0);
    }
    if (!fits)
        note_unfit(lister);
}

static struct fc_config_listing list_configs(struct lister lister, const struct fc_model *model)
{
    lister.end = &lister.listing.first;
    if (lister.input->pins.instance)
        add_instance(&lister, model, NULL);
    else
        FC_EACH_CHILD (entry, lister.input->source.catalog->sections[FC_INSTANCES])
            add_instance(&lister, model, entry->key);
    return lister.listing;
}

struct fc_config_listing fc_list_replica_configs(const struct fc_plan_input *input,
                                                 const struct fc_model *model, int32_t longest_request,
                                                 struct fc_arena *arena)
{
    const struct fc_node *stated = fc_node_get(input->source.root, "defaults");
    struct lister lister = {input, arena,
                            stated && stated->kind == FC_MAP ? fc_cascade(arena, NULL, stated) : NULL,
                            longest_request, .must_start = true};
    struct fc_config_listing listing = list_configs(lister, model);
    /* Whoever names only hardware that lacks the kernels may have an engine with them, and is warned. */
    lister.must_start = false;
    return listing.first || !(input->pins.instance || input->limits.instances) ? listing
                                                                               : list_configs(lister, model);
}

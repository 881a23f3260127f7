#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/hardware/hf_config.h"
#include "sim/input/text/bind.h"

const struct fc_param fc_model_name_params[] = {
    {.name = "name", .help = "A catalog model, the path of a config.json, or a label for a shape given here"},
    {0},
};

const char *fc_model_name(const struct fc_model *model)
{
    return model->name;
}

bool fc_same_model(const struct fc_model *a, const struct fc_model *b)
{
    if (!a || !b)
        return a == b;
    for (const struct fc_param *param = fc_model_params; param->name; param++)
        if (memcmp((const char *)a + param->offset, (const char *)b + param->offset,
                   param->kind == FC_PARAM_BOOL ? sizeof(bool) : sizeof(int)) != 0)
            return false;
    return strcmp(a->name, b->name) == 0;
}

static bool complete_attention(struct fc_reader *reader, const struct fc_node *map, struct fc_model *model)
{
    if (!model->kv_heads)
        model->kv_heads = model->attention_heads;
    if (!model->kv_lora_rank && (model->q_lora_rank || model->rope_head_dim))
        return FC_REJECT(reader, map,
                         "q_lora_rank and rope_head_dim are for latent attention, which needs kv_lora_rank");
    if (!model->head_dim && model->hidden_size % model->attention_heads)
        return FC_REJECT(reader, map,
                         "the model needs head_dim, as hidden_size is no multiple of attention_heads");
    if (!model->head_dim)
        model->head_dim = model->hidden_size / model->attention_heads;
    if (model->rope_head_dim >= model->head_dim)
        return FC_REJECT(reader, map, "rope_head_dim (%d) must be less than head_dim (%d), which includes it",
                         model->rope_head_dim, model->head_dim);
    if (!model->value_head_dim)
        model->value_head_dim = model->head_dim - model->rope_head_dim;
    if (model->attention_heads % model->kv_heads)
        return FC_REJECT(reader, map, "attention_heads (%d) must be a multiple of kv_heads (%d)",
                         model->attention_heads, model->kv_heads);
    if (model->window_layers > model->layers || (model->window_layers && !model->sliding_window))
        return FC_REJECT(reader, map, "window_layers needs a sliding_window, and can be at most layers (%d)",
                         model->layers);
    if (model->sliding_window && !fc_node_get(map, "window_layers"))
        model->window_layers = model->layers;
    if (model->sliding_window >= model->max_context)
        model->window_layers = 0;
    return true;
}

static bool complete_mlp(struct fc_reader *reader, const struct fc_node *map, struct fc_model *model)
{
    if (!model->experts && (model->experts_per_token || model->expert_size || model->shared_expert_size ||
                            model->dense_layers || model->quantize_experts_only))
        return FC_REJECT(reader, map, "the model has settings for experts, but no number of 'experts'");
    if (!model->experts)
        model->dense_layers = model->layers;
    else if (!model->expert_size || !model->experts_per_token || model->experts_per_token > model->experts)
        return FC_REJECT(reader, map,
                         "a model with experts needs expert_size, and experts_per_token from 1 to %d",
                         model->experts);
    else if (model->dense_layers >= model->layers)
        return FC_REJECT(reader, map, "dense_layers must be fewer than layers (%d) in a model with experts",
                         model->layers);
    return !model->dense_layers || model->intermediate_size ||
           FC_REJECT(reader, map, "the model needs 'intermediate_size', the width of its MLP");
}

static bool read_validated(struct fc_reader *reader, const struct fc_node *list, struct fc_model *model)
{
    static const struct fc_param param = {
        .name = "precision", .kind = FC_PARAM_CHOICE, .choices = fc_precision_names};
    if (!list)
        return true;
    if (!fc_expect(reader, list, FC_LIST))
        return false;
    FC_EACH_CHILD (item, list) {
        int precision;
        if (!fc_bind_value(reader, item, &param, &precision))
            return false;
        model->validated |= 1U << precision;
    }
    return true;
}

struct fc_model *fc_catalog_model(struct fc_reader *reader, const struct fc_node *entry)
{
    struct fc_model *model = FC_NEW(reader->arena, struct fc_model, 1);
    struct fc_node *map = fc_node_copy(reader->arena, entry);
    struct fc_binding bindings[] = {
        {fc_model_params, model}, {fc_origin_params, &model->origin}, {fc_standing_params, model}};
    model->name = entry->key;
    bool read = fc_bind_all(reader, map, bindings, FC_COUNT(bindings)) &&
                complete_attention(reader, map, model) && complete_mlp(reader, map, model) &&
                read_validated(reader, fc_node_get(map, "validated"), model);
    return read ? model : NULL;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The file's stem, or its directory's name when that is "config". */
static const char *name_from_path(struct fc_arena *arena, const char *path)
{
    char *name = fc_arena_printf(arena, "%s", path);
    if (ends_with(name, ".json"))
        name[strlen(name) - strlen(ends_with(name, "/config.json") ? "/config.json" : ".json")] = '\0';
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

/* The config.json that `name` stands for, itself or in a directory; NULL when it names no file. */
static const char *config_path(struct fc_reader *reader, struct fc_node *name)
{
    if (ends_with(name->text, ".json"))
        return fc_node_path(reader, name);
    struct fc_node trial = *name;
    trial.text = fc_arena_printf(reader->arena, "%s/config.json", name->text);
    const char *path = fc_node_path(reader, &trial);
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    name->text = trial.text;
    return path;
}

/* What `name` brings, under the key that the model goes by. NULL after an error. */
static const struct fc_node *find_base(struct fc_reader *reader, const struct fc_catalog *catalog,
                                       const struct fc_node *node, struct fc_node *name)
{
    if (!fc_expect(reader, name, FC_SCALAR))
        return NULL;
    const struct fc_node *entry = fc_catalog_entry(catalog, FC_MODELS, name->text);
    const char *path = entry ? NULL : config_path(reader, name);
    if (path) {
        struct fc_node *config = fc_hf_config_load(reader, path, name->at, fc_node_get(node, "precision"));
        if (config) {
            config->key = name_from_path(reader->arena, name->text);
            fc_node_default(reader->arena, config, "source", "%s", name->text);
        }
        return config;
    }
    entry = fc_catalog_model_entry(catalog, name->text);
    if (entry) {
        name->text = entry->key;
        return entry;
    }
    if (!fc_node_get(node, "layers"))
        return fc_catalog_require(reader, catalog, FC_MODELS, name);
    struct fc_node *label = fc_node_new(reader->arena, FC_MAP, name->at);
    label->key = name->text;
    return label;
}

/* Deployments go by their model's name, so a changed shape needs a name of its own. */
static const char *variant_name(struct fc_arena *arena, const char *name, const struct fc_node *changes)
{
    unsigned long sum = 0;
    for (const struct fc_param *param = fc_model_params; param->name; param++) {
        const char *value = fc_node_text(changes, param->name);
        const char *line = fc_arena_printf(arena, "%s;", value ? value : "");
        sum = crc32_z(sum, (const unsigned char *)line, strlen(line));
    }
    return fc_arena_printf(arena, "%s-%06lx", name, sum & 0xffffff);
}

const struct fc_model *fc_read_model(struct fc_reader *reader, const struct fc_catalog *catalog,
                                     struct fc_node *node)
{
    fc_node_wrap(reader->arena, node, "name");
    struct fc_binding keys[] = {{fc_model_name_params, NULL}, {fc_model_params, NULL}};
    if (!fc_check_keys(reader, node, keys, FC_COUNT(keys)))
        return NULL;
    struct fc_node *name = fc_node_get(node, "name"), *shape = fc_node_copy(reader->arena, node);
    const struct fc_node *base = name ? find_base(reader, catalog, node, name) : NULL;
    if (name && !base)
        return NULL;
    fc_node_take(shape, "name");
    bool changed = shape->count > 0;
    if (base && !changed)
        shape->at = base->at;
    fc_node_underlay(reader->arena, shape, base);
    struct fc_model *model = fc_catalog_model(reader, shape);
    if (!model)
        return NULL;
    model->name = base ? base->key : "custom";
    if (changed && (!base || base->count)) {
        model->name = variant_name(reader->arena, model->name, node);
        model->validated = 0;
    }
    return model;
}

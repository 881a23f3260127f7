#include "sim/input/hardware/hf_config.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "sim/input/text/json.h"

/* What a model type implies that its config does not spell out. */
static const struct family {
    const char *type;
    bool tied, plain_mlp;
    bool window_opt_in;   /* sliding_window counts only with use_sliding_window */
    int full_layer_every; /* with a window, every nth layer has none */
    int mlp_ratio;        /* of hidden_size, when no width is given */
    int context;          /* when none is given */
} families[] = {
    {.type = "llama"},
    {.type = "mistral"},
    {.type = "ministral"},
    {.type = "mixtral"},
    {.type = "phi3"},
    {.type = "granite"},
    {.type = "olmo2"},
    {.type = "olmoe"},
    {.type = "internlm2"},
    {.type = "glm4"},
    {.type = "glm4_moe"},
    {.type = "deepseek_v2"},
    {.type = "deepseek_v3"},
    {.type = "kimi_k2"},
    {.type = "qwen2", .window_opt_in = true},
    {.type = "qwen2_moe", .window_opt_in = true},
    {.type = "qwen2_vl", .window_opt_in = true},
    {.type = "qwen2_5_vl", .window_opt_in = true},
    {.type = "qwen3", .window_opt_in = true},
    {.type = "qwen3_moe", .window_opt_in = true},
    {.type = "qwen3_vl", .window_opt_in = true},
    {.type = "qwen3_vl_moe", .window_opt_in = true},
    {.type = "gpt_oss", .full_layer_every = 2},
    {.type = "cohere", .tied = true},
    {.type = "gemma", .tied = true},
    {.type = "gemma2", .tied = true, .full_layer_every = 2},
    {.type = "gemma3", .tied = true, .full_layer_every = 6},
    {.type = "starcoder2", .tied = true, .plain_mlp = true},
    {.type = "gpt_neox", .plain_mlp = true},
    {.type = "bloom", .tied = true, .plain_mlp = true, .mlp_ratio = 4, .context = 2048},
};

/* The catalog's key, then the config's spellings of it, best first. */
static const struct spelling {
    const char *key, *names[4];
} spellings[] = {
    {"layers", {"num_hidden_layers", "n_layer"}},
    {"hidden_size", {"hidden_size", "n_embed"}},
    {"attention_heads", {"num_attention_heads", "n_head"}},
    {"kv_heads", {"num_key_value_heads"}},
    {"head_dim", {"head_dim"}},
    {"intermediate_size", {"intermediate_size"}},
    {"vocab_size", {"vocab_size"}},
    {"max_context", {"max_position_embeddings", "seq_length"}},
    {"tied_embeddings", {"tie_word_embeddings"}},
    {"experts", {"n_routed_experts", "num_local_experts", "num_experts"}},
    {"experts_per_token", {"num_experts_per_tok", "experts_per_token"}},
    {"expert_size", {"moe_intermediate_size"}},
    {"shared_expert_size", {"shared_expert_intermediate_size"}},
    {"q_lora_rank", {"q_lora_rank"}},
    {"kv_lora_rank", {"kv_lora_rank"}},
    {"rope_head_dim", {"qk_rope_head_dim"}},
    {"value_head_dim", {"v_head_dim"}},
};

struct translation {
    struct fc_reader *reader;
    const struct fc_node *root, *text; /* the language model is nested in a multimodal config */
    const struct family *family;
    struct fc_node *model;
    bool failed;
};

static int count_in(struct translation *t, const struct fc_node *map, const char *key, int fallback)
{
    struct fc_node *node = fc_json_get(map, key);
    struct fc_param param = {.name = key, .kind = FC_PARAM_INT, .max = 1 << 24};
    if (node && !t->failed && !fc_bind_value(t->reader, node, &param, &fallback))
        t->failed = true;
    return fallback;
}

static void set_count(struct translation *t, const char *key, int64_t value)
{
    fc_node_take(t->model, key);
    fc_node_default(t->reader->arena, t->model, key, "%lld", (long long)value);
}

static bool has_text(const struct fc_node *map, const char *key, const char *value)
{
    const char *text = fc_node_text(map, key);
    return text && strcasecmp(text, value) == 0;
}

static bool find_family(struct translation *t)
{
    const struct fc_node *type = fc_json_get(t->text, "model_type");
    type = type ? type : fc_json_get(t->root, "model_type");
    if (!type)
        return FC_REJECT(t->reader, t->root, "this is not a Hugging Face config.json: it has no model_type");
    struct fc_hint known = {.wrong = ""};
    for (size_t i = 0; i < FC_COUNT(families); i++) {
        size_t length = strlen(families[i].type);
        if (strncmp(type->text, families[i].type, length) == 0 &&
            (!type->text[length] || strcmp(type->text + length, "_text") == 0)) {
            t->family = &families[i];
            return true;
        }
        fc_hint_consider(&known, families[i].type);
    }
    const struct fc_node *classes = fc_node_get(t->root, "architectures");
    return FC_REJECT(
        t->reader, type,
        "the architecture '%.80s' (%.80s) is not understood; give the model's shape as a mapping, or "
        "state engine.step_time. Understood: %s",
        type->text, classes && classes->first ? classes->first->text : "no class named", known.known);
}

static void copy_spelt_keys(struct translation *t)
{
    for (size_t i = 0; i < FC_COUNT(spellings); i++) {
        const struct fc_node *value = NULL;
        for (const char *const *name = spellings[i].names; *name && !value; name++)
            value = fc_json_get(t->text, *name) ? fc_json_get(t->text, *name) : fc_json_get(t->root, *name);
        if (value)
            fc_node_put(t->model, spellings[i].key, fc_node_copy(t->reader->arena, value));
    }
}

static void translate_experts(struct translation *t)
{
    if (!count_in(t, t->model, "experts", 0)) {
        fc_node_take(t->model, "experts_per_token");
        fc_node_take(t->model, "expert_size");
        return;
    }
    int size = count_in(t, t->model, "expert_size", count_in(t, t->model, "intermediate_size", 0));
    int shared = count_in(t, t->text, "n_shared_experts", 0), layers = count_in(t, t->model, "layers", 0);
    set_count(t, "expert_size", size);
    if (shared)
        set_count(t, "shared_expert_size", (int64_t)shared * size);

    int first = count_in(t, t->text, "first_k_dense_replace", 0), dense = 0;
    int step = count_in(t, t->text, "decoder_sparse_step", 1),
        frequency = count_in(t, t->text, "moe_layer_freq", 1);
    for (int layer = 0; layer < layers; layer++)
        dense += layer < first || (step > 1 && (layer + 1) % step) || (frequency > 1 && layer % frequency);
    const struct fc_node *listed = fc_json_get(t->text, "mlp_only_layers");
    set_count(t, "dense_layers", dense + (listed ? (int64_t)listed->count : 0));
}

static bool translate_window(struct translation *t)
{
    int layers = count_in(t, t->model, "layers", 0), windowed = layers;
    int every = count_in(t, t->text, "sliding_window_pattern", t->family->full_layer_every);
    const struct fc_node *types = fc_json_get(t->text, "layer_types");
    if (types) {
        windowed = 0;
        FC_EACH_CHILD (type, types) {
            bool slides = strcmp(type->text, "sliding_attention") == 0;
            if (!slides && strcmp(type->text, "full_attention") != 0)
                return FC_REJECT(t->reader, type, "layers of type '%.80s' are not understood", type->text);
            windowed += slides;
        }
    } else if (t->family->window_opt_in) {
        windowed = has_text(t->text, "use_sliding_window", "true")
                       ? layers - count_in(t, t->text, "max_window_layers", 0)
                       : 0;
    } else if (every) {
        windowed -= layers / every;
    }
    int window = count_in(t, t->text, "sliding_window", 0);
    if (window && windowed > 0) {
        set_count(t, "sliding_window", window);
        set_count(t, "window_layers", windowed);
    }
    return true;
}

/* NULL when it is not understood. */
static const char *quantized_precision(const struct fc_node *config)
{
    if (has_text(config, "quant_method", "fp8") || has_text(config, "quant_method", "fbgemm_fp8") ||
        has_text(config, "quant_algo", "fp8"))
        return "fp8";
    if (has_text(config, "quant_method", "mxfp4"))
        return "mxfp4";
    if (has_text(config, "quant_algo", "nvfp4"))
        return "fp4";
    if (has_text(config, "quant_method", "awq") || has_text(config, "quant_method", "gptq"))
        return has_text(config, "bits", "4") ? "int4" : has_text(config, "bits", "8") ? "int8" : NULL;
    const struct fc_node *groups = fc_node_get(config, "config_groups");
    const struct fc_node *weights =
        groups && groups->count == 1 ? fc_node_get(groups->first, "weights") : NULL;
    bool real = has_text(weights, "type", "float");
    if (has_text(weights, "num_bits", "8"))
        return real ? "fp8" : "int8";
    if (has_text(weights, "num_bits", "4"))
        return real ? "fp4" : "int4";
    return NULL;
}

static bool translate_precision(struct translation *t, bool precision_stated)
{
    const struct fc_node *config = fc_json_get(t->root, "quantization_config");
    config = config ? config : fc_json_get(t->text, "quantization_config");
    bool half = has_text(t->text, "torch_dtype", "float16") || has_text(t->text, "dtype", "float16");
    const char *precision = config ? quantized_precision(config) : half ? "fp16" : "bf16";
    if (strcmp(t->family->type, "gpt_oss") == 0)
        fc_node_default(t->reader->arena, t->model, "quantize_experts_only", "true");
    if (precision)
        fc_node_default(t->reader->arena, t->model, "precision", "%s", precision);
    const char *method = fc_node_text(config, "quant_method");
    return precision || precision_stated ||
           FC_REJECT(t->reader, config,
                     "the quantization '%.80s' is not understood; name the nearest precision, as in "
                     "model: {name: config.json, precision: int4}",
                     method ? method : "unnamed");
}

static void apply_family(struct translation *t)
{
    const struct family *family = t->family;
    struct fc_arena *arena = t->reader->arena;
    fc_node_default(arena, t->model, "tied_embeddings", "%s", family->tied ? "true" : "false");
    fc_node_default(arena, t->model, "gated_mlp", "%s", family->plain_mlp ? "false" : "true");
    if (family->mlp_ratio)
        fc_node_default(arena, t->model, "intermediate_size", "%d",
                        family->mlp_ratio * count_in(t, t->model, "hidden_size", 0));
    if (family->context)
        fc_node_default(arena, t->model, "max_context", "%d", family->context);
    if (fc_node_get(t->model, "kv_lora_rank"))
        set_count(t, "head_dim",
                  count_in(t, t->text, "qk_nope_head_dim", 0) + count_in(t, t->model, "rope_head_dim", 0));
}

struct fc_node *fc_hf_config_load(struct fc_reader *reader, const char *path, struct fc_location from,
                                  bool precision_stated)
{
    char *text = fc_read_text(reader, path, from);
    const struct fc_node *objects = text ? fc_json_parse_objects(reader, text, path) : NULL;
    free(text);
    if (!objects)
        return NULL;
    if (objects->count != 1) {
        fc_error_set(reader->error, objects->at, "a config.json holds one object, but this has %zu",
                     objects->count);
        return NULL;
    }
    const struct fc_node *root = objects->first, *nested = fc_json_get(root, "text_config");
    struct translation t = {
        reader, root, nested ? nested : root, NULL, fc_node_new(reader->arena, FC_MAP, root->at), false};
    if (!find_family(&t))
        return NULL;
    copy_spelt_keys(&t);
    apply_family(&t);
    translate_experts(&t);
    if (t.failed || !translate_window(&t) || t.failed || !translate_precision(&t, precision_stated))
        return NULL;
    if (fc_json_get(root, "vision_config"))
        FC_WARN(reader, "%s: only the language model is counted, not the vision encoder's memory or time",
                path);
    return t.model;
}

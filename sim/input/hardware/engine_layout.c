/* The software that a replica runs, and how it lays the model out on its GPUs. */
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/hardware/engine_settings.h"
#include "sim/input/text/bind.h"
#include "sim/input/text/json.h"

bool fc_read_software(struct fc_reader *reader, const struct fc_catalog *catalog, struct fc_node *engine,
                      struct fc_hardware *hardware)
{
    const struct fc_node *name = fc_json_get(engine, "name"), *version = fc_json_get(engine, "version");
    const struct fc_node *entry = name ? fc_catalog_require(reader, catalog, FC_ENGINES, name)
                                       : fc_catalog_entry(catalog, FC_ENGINES, FC_DEFAULT_ENGINE);
    bool measured;
    if (!entry || (version && !fc_expect(reader, version, FC_SCALAR)) ||
        !(hardware->sharding.software = fc_catalog_software(reader, entry, version, &measured)))
        return false;
    if (version && !measured && !fc_json_get(engine, "profile") && !fc_json_get(engine, "step_time"))
        return FC_REJECT(
            reader, version,
            "%s %.40s is older than any that was measured, which begin at %s; name that one, and "
            "calibrate a profile if you can",
            entry->key, version->text, hardware->sharding.software->version);
    const char *only = fc_node_text(entry, "vendor");
    const struct fc_accelerator *accelerator = hardware->instance.accelerator;
    if (name && only && accelerator && accelerator->vendor && strcasecmp(only, accelerator->vendor) != 0)
        return FC_REJECT(reader, name, "%s runs only on %s's accelerators, and %s is %s's", entry->key, only,
                         accelerator->name, accelerator->vendor);
    return true;
}

bool fc_read_speculation(struct fc_reader *reader, struct fc_node *node, struct fc_speculation *speculation)
{
    fc_node_wrap(reader->arena, node, "draft");
    if (!fc_bind(reader, node, fc_speculation_params, speculation))
        return false;
    if (!speculation->draft) {
        *speculation = (struct fc_speculation){0};
        return true;
    }
    if (speculation->draft != FC_DRAFT_MTP && !fc_json_get(node, "acceptance"))
        return FC_REJECT(reader, node,
                         "draft: %s needs 'acceptance', which your engine's log gives for your own text",
                         fc_draft_names[speculation->draft]);
    fc_node_default(reader->arena, node, "tokens", "3");
    fc_node_default(reader->arena, node, "acceptance", "70%%");
    return fc_bind(reader, node, fc_speculation_params, speculation);
}

static bool read_speculation(struct fc_reader *reader, const struct fc_engine_settings *settings,
                             struct fc_sharding *sharding)
{
    struct fc_node *node = fc_node_get(settings->node, "speculation");
    struct fc_speculation *speculation = &sharding->speculation;
    if (node && !fc_read_speculation(reader, node, speculation))
        return false;
    if (!speculation->draft)
        return true;
    if (fc_node_get(settings->node, "step_time") || !sharding->model)
        return FC_REJECT(
            reader, node,
            "speculation is worked out from a model's shape; with step_time, state the time for each "
            "token that is kept instead");
    if (sharding->model->encoder)
        return FC_REJECT(reader, node, "%s is an encoder, and generates nothing to draft",
                         sharding->model->name);
    return speculation->draft != FC_DRAFT_MTP || sharding->model->mtp_layers ||
           FC_REJECT(reader, node,
                     "%s has no layer for multi-token prediction; use draft: eagle, or state its mtp_layers",
                     sharding->model->name);
}

static bool check_experts(struct fc_reader *reader, const struct fc_engine_settings *settings,
                          const struct fc_sharding *sharding)
{
    const struct fc_model *model = sharding->model;
    const struct fc_node *spread = fc_engine_key(settings, "expert_parallel");
    int experts = model ? model->experts : 0;
    if (sharding->data_parallel_attention && !experts)
        return FC_REJECT(
            reader, fc_engine_key(settings, "data_parallel_attention"),
            "data_parallel_attention needs a model with experts; for any other, it is more replicas");
    if (sharding->expert_parallel > 1 && sharding->expert_parallel > experts)
        return FC_REJECT(reader, spread,
                         "expert_parallel %d needs a model with at least as many experts; %s has %d",
                         sharding->expert_parallel, model ? model->name : "this", experts);
    return sharding->tensor_parallel % sharding->expert_parallel == 0 ||
           FC_REJECT(reader, spread,
                     "expert_parallel (%d) must divide tensor_parallel (%d), which counts all the GPUs that "
                     "share a layer",
                     sharding->expert_parallel, sharding->tensor_parallel);
}

static bool check_heads(struct fc_reader *reader, const struct fc_engine_settings *settings,
                        const struct fc_sharding *sharding)
{
    int split = fc_attention_split(sharding);
    FC_EACH_GROUP(group, sharding->model)
    {
        bool attends = group->kind == FC_ATTENTION;
        if (!fc_group_splits(group, split))
            return FC_REJECT(
                reader, fc_engine_key(settings, "tensor_parallel"),
                "tensor_parallel %d cannot share out the %d attention heads and %d KV heads of %s; it "
                "must divide the first, and divide or be a multiple of the second",
                split, attends ? group->attention_heads : group->state_heads,
                attends ? group->kv_heads : group->state_key_heads, sharding->model->name);
    }
    return true;
}

const char *fc_missing_kernels(struct fc_arena *arena, const struct fc_sharding *sharding,
                               const struct fc_accelerator *accelerator)
{
    const struct fc_model *model = sharding->model;
    if (!model || !accelerator)
        return NULL;
    bool as_published = sharding->precision == model->precision;
    const enum fc_precision used[] = {sharding->precision, as_published ? model->quantization.dense_precision
                                                                        : sharding->precision};
    for (size_t i = 0; i < FC_COUNT(used); i++) {
        /* GPTQ's kernels run these where there are none for INT8 activations. */
        bool is_widened = used[i] == FC_INT8 && as_published && model->quantization.weight_only;
        if (accelerator->no_kernels & 1U << used[i] && !is_widened)
            return fc_arena_printf(arena, "%s weights", fc_precision_names[used[i]]);
    }
    return sharding->kv_precision == FC_KV_FP8 && !accelerator->fp8_kv_cache ? "an fp8 KV cache" : NULL;
}

const char *fc_why_not_starting(struct fc_arena *arena, const struct fc_sharding *sharding,
                                const struct fc_accelerator *accelerator)
{
    const char *missing = fc_missing_kernels(arena, sharding, accelerator);
    if (missing)
        return fc_arena_printf(arena, "vLLM has no kernels for %s on %s", missing, accelerator->name);
    if (!sharding->model || !fc_cuts_scale_blocks(sharding))
        return NULL;
    return fc_arena_printf(arena,
                           "engines load block-scaled fp8 weights only in whole blocks of %d, which "
                           "tensor_parallel %d cuts%s",
                           FC_SCALE_BLOCK, sharding->tensor_parallel,
                           sharding->model->experts && sharding->expert_parallel < sharding->tensor_parallel
                               ? " without expert_parallel"
                               : "");
}

bool fc_read_sharding(struct fc_reader *reader, const struct fc_model *model,
                      const struct fc_engine_settings *settings, struct fc_hardware *hardware)
{
    struct fc_sharding *sharding = &hardware->sharding;
    *sharding = (struct fc_sharding){.model = model,
                                     .tensor_parallel = settings->tensor_parallel,
                                     .pipeline_parallel = settings->pipeline_parallel,
                                     .precision = settings->precision,
                                     .kv_precision = settings->kv_precision,
                                     .gpu_memory_utilization = settings->gpu_memory_utilization,
                                     .expert_parallel = FC_MAX(settings->expert_parallel, 1),
                                     .data_parallel_attention = settings->data_parallel_attention,
                                     .software = sharding->software};
    hardware->engine.gpus = sharding->tensor_parallel * sharding->pipeline_parallel;
    hardware->engine.ranks = fc_attention_ranks(sharding);
    hardware->engine.prefill_first = sharding->software->prefill_first;
    if (!check_experts(reader, settings, sharding) || !read_speculation(reader, settings, sharding))
        return false;
    if (hardware->engine.ranks > 1)
        hardware->engine.prefill_wait =
            settings->prefill_wait_steps * (1000 + fc_accepted_drafts(&sharding->speculation)) / 1000;
    if (!model)
        return true;
    sharding->precision = fc_served_precision(model, settings->precision);
    if (sharding->kv_precision == FC_KV_AUTO)
        sharding->kv_precision = model->quantization.kv_precision;
    if (!check_heads(reader, settings, sharding))
        return false;
    if (sharding->pipeline_parallel > model->layers)
        return FC_REJECT(reader, fc_engine_key(settings, "pipeline_parallel"),
                         "pipeline_parallel %d is more than the %d layers of %s", sharding->pipeline_parallel,
                         model->layers, model->name);
    const char *obstacle = fc_why_not_starting(reader->arena, sharding, hardware->instance.accelerator);
    if (obstacle)
        FC_WARN(reader, "%s, so %s is unlikely to start as simulated", obstacle, model->name);
    hardware->engine.weight_bytes = fc_checkpoint_bytes(sharding);
    FC_ADD_FIT(reader, hardware, "model: %s, %.2f billion parameters, %.1f GB at %s%s%s", model->name,
               fc_model_parameters(model) / 1e9, hardware->engine.weight_bytes / 1e9,
               fc_precision_names[sharding->precision], model->origin.notes ? ". " : "",
               model->origin.notes ? model->origin.notes : "");
    if (sharding->speculation.draft)
        FC_ADD_FIT(reader, hardware, "speculation: %.2f tokens a step, if %g%% of drafts are accepted",
                   1 + fc_accepted_drafts(&sharding->speculation) / 1000.0,
                   100 * sharding->speculation.acceptance);
    return true;
}

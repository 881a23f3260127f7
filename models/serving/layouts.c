#include "models/serving/layouts.h"

#include <math.h>

#define FASTEST_PCIE 64e9
#define MOST_WEIGHT_SHARE 0.95

/* Past this, each GPU's share of a matrix is too small to pay for the all-reduce. */
enum { WIDEST_TENSOR_SPLIT = 8, USUAL_BLOCK = 16 };

int fc_link_domain(const struct fc_instance *instance)
{
    return FC_MAX(instance->gpus, instance->accelerator ? instance->accelerator->link_domain : 0);
}

bool fc_has_pcie_links(const struct fc_accelerator *accelerator)
{
    return accelerator->link <= FASTEST_PCIE;
}

struct layout_list {
    struct fc_sharding sharding;
    const struct fc_instance *instance;
    struct fc_layout *items;
    int count;
    double least_share; /* of a GPU's memory that the weights take, in any layout so far */
};

/* Spread whole, experts may load where they could not be cut. */
static void keep_blocks_whole(struct fc_sharding *sharding)
{
    struct fc_sharding spread = *sharding;
    spread.expert_parallel = sharding->tensor_parallel;
    if (fc_cuts_scale_blocks(sharding) && sharding->model->experts % spread.expert_parallel == 0 &&
        !fc_cuts_scale_blocks(&spread))
        *sharding = spread;
}

static void consider(struct layout_list *list, struct fc_layout layout)
{
    struct fc_sharding sharding = list->sharding;
    const struct fc_model *model = sharding.model;
    sharding.tensor_parallel = layout.tensor_parallel;
    sharding.pipeline_parallel = layout.pipeline_parallel;
    sharding.expert_parallel = layout.expert_parallel;
    sharding.data_parallel_attention = layout.data_parallel_attention;
    /* Without a pipeline, that layout is listed anyway. */
    if (layout.pipeline_parallel > 1)
        keep_blocks_whole(&sharding);
    layout.expert_parallel = sharding.expert_parallel;
    if (list->count == FC_MOST_LAYOUTS || layout.pipeline_parallel > model->layers ||
        !fc_model_splits(model, fc_attention_split(&sharding)) || model->experts % layout.expert_parallel)
        return;
    double share =
        fc_memory_budget(&sharding, 0, (struct fc_batch_limits){1, 1}).weights / list->instance->gpu_memory;
    if (!(share <= MOST_WEIGHT_SHARE))
        return;
    list->items[list->count++] = layout;
    list->least_share = fmin(list->least_share, share);
}

/* The widest split of the heads that divides `gpus`. */
static int widest_split(const struct fc_model *model, int gpus)
{
    int tensor = gpus;
    while (tensor > 1 && (gpus % tensor || !fc_model_splits(model, tensor)))
        tensor--;
    return FC_MAX(tensor, 1);
}

/* Powers of two within a node, then whole nodes. */
static int next_size(const struct fc_instance *instance, int gpus)
{
    return gpus < instance->gpus ? FC_MIN(2 * gpus, instance->gpus) : gpus + instance->gpus;
}

int fc_list_layouts(const struct fc_model *model, enum fc_precision precision,
                    const struct fc_instance *instance, int max_nodes,
                    struct fc_layout layouts[FC_MOST_LAYOUTS])
{
    const struct fc_software any = {0};
    struct layout_list list = {
        .sharding = {.model = model, .precision = fc_served_precision(model, precision), .software = &any},
        .instance = instance,
        .items = layouts,
        .least_share = INFINITY};
    if (!instance->accelerator)
        return 0;
    int domain = fc_link_domain(instance);
    int most = instance->accelerator->link == 0 && instance->gpus > 1 ? 1 : instance->gpus * max_nodes;
    for (int gpus = 1; gpus <= most && (gpus <= domain || instance->network > 0);
         gpus = next_size(instance, gpus)) {
        bool whole = gpus <= domain && (gpus == instance->gpus || !(gpus & (gpus - 1)));
        bool needed = list.least_share > MOST_WEIGHT_SHARE / 2;
        int tensor = widest_split(model, FC_MIN(whole ? gpus : instance->gpus, WIDEST_TENSOR_SPLIT));
        if (gpus % tensor == 0 && (tensor == gpus || needed))
            consider(&list, (struct fc_layout){tensor, gpus / tensor, 1});
        if (tensor > 1 && gpus <= instance->gpus && needed && fc_has_pcie_links(instance->accelerator))
            consider(&list, (struct fc_layout){1, gpus, 1});
        if (!model->experts || gpus == 1 || !whole)
            continue;
        if (gpus <= WIDEST_TENSOR_SPLIT)
            consider(&list, (struct fc_layout){gpus, 1, gpus});
        consider(&list, (struct fc_layout){gpus, 1, gpus, true});
    }
    return list.count;
}

bool fc_may_not_start(const struct fc_engine *engine, int32_t tokens)
{
    const struct fc_kv_layout *kv = &engine->kv;
    return kv->capacity != FC_KV_UNLIMITED &&
           (double)kv->capacity / FC_MAX(engine->ranks, 1) * (1 - engine->kv_room_error) <
               (double)fc_kv_units(kv, tokens);
}

int64_t fc_smallest_sharding(struct fc_sharding *sharding, const struct fc_instance *instance, int max_nodes,
                             int64_t tokens, double spare_bytes)
{
    struct fc_batch_limits limits = fc_default_batch_limits(sharding->software, instance, 1);
    sharding->data_parallel_attention = false;
    for (int gpus = 1; gpus <= instance->gpus * max_nodes; gpus = next_size(instance, gpus)) {
        bool linked = gpus <= FC_MIN(fc_link_domain(instance), WIDEST_TENSOR_SPLIT);
        sharding->tensor_parallel =
            widest_split(sharding->model, linked ? gpus : FC_MIN(gpus, instance->gpus));
        sharding->pipeline_parallel = gpus / sharding->tensor_parallel;
        if (sharding->pipeline_parallel > sharding->model->layers)
            break;
        sharding->expert_parallel = 1;
        keep_blocks_whole(sharding);
        struct fc_memory memory = fc_memory_budget(sharding, instance->gpu_memory, limits), least = memory;
        least.kv -= spare_bytes + fc_kv_sizes(sharding).per_request;
        if (fc_pool_tokens(&least, USUAL_BLOCK) >= tokens)
            return fc_pool_tokens(&memory, USUAL_BLOCK);
    }
    return 0;
}

#include "tools/cli/hardware/catalog_rows.h"

#include <math.h>
#include <stdlib.h>

static double known(double value)
{
    return value > 0 ? value : NAN;
}

/* A replica's own basis also depends on how near those runs were. */
static const char *standing(bool measured)
{
    return measured ? "measured" : "estimated";
}

static void list_accelerator(const struct fc_accelerator *accelerator, struct fc_listing *listing)
{
    fc_listing_text(listing, "name", "accelerator", accelerator->name);
    fc_listing_text(listing, "vendor", "vendor", accelerator->vendor);
    fc_listing_text(listing, "performance", "performance", standing(accelerator->validated));
    fc_listing_text(listing, "date", "date", accelerator->origin.date);
    fc_listing_number(listing, "memory_bytes", "GiB", known(accelerator->memory), 0x1p30, 0);
    fc_listing_number(listing, "memory_bytes_per_second", "GB/s", accelerator->memory_bandwidth, 1e9, 0);
    fc_listing_number(listing, "tflops", "TFLOP/s", accelerator->tflops, 1, 0);
    fc_listing_number(listing, "fp8_tflops", "FP8", known(accelerator->fp8_tflops), 1, 0);
    fc_listing_number(listing, "fp4_tflops", "FP4", known(accelerator->fp4_tflops), 1, 0);
    fc_listing_number(listing, "int8_tflops", "INT8", known(accelerator->int8_tflops), 1, 0);
    fc_listing_number(listing, "link_bytes_per_second", "link GB/s", known(accelerator->link), 1e9, 0);
    fc_listing_number(listing, "watts", "watts", known(accelerator->watts), 1, 0);
    fc_listing_end_row(listing, &accelerator->origin);
}

static void list_model(const struct fc_model *model, struct fc_listing *listing)
{
    struct fc_layer_counts layers = fc_count_layers(model);
    struct fc_kv_sizes sizes = fc_whole_kv_sizes(model, FC_KV_BF16);
    const char *kind = fc_arena_printf(listing->arena, "%s%s%s%s%s",
                                       model->encoder   ? "encoder"
                                       : model->experts ? "experts"
                                                        : "dense",
                                       layers.latent ? ", MLA" : "", layers.sparse ? ", sparse" : "",
                                       layers.windowed ? ", window" : "", layers.state ? ", state" : "");
    const char *checked = "";
    for (int i = 0; fc_precision_names[i]; i++)
        if (model->validated & 1U << i)
            checked = fc_arena_printf(listing->arena, "%s%s%s", checked, checked[0] ? ", " : " at ",
                                      fc_precision_names[i]);
    fc_listing_text(listing, "name", "model", model->name);
    fc_listing_text(listing, "kind", "kind", kind);
    fc_listing_text(listing, "precision", "precision", fc_precision_names[model->precision]);
    fc_listing_text(listing, "performance", "performance",
                    fc_arena_printf(listing->arena, "%s%s", standing(model->validated), checked));
    fc_listing_text(listing, "date", "date", model->origin.date);
    fc_listing_number(listing, "parameters", "billions", fc_model_parameters(model), 1e9, 1);
    fc_listing_number(listing, "active_parameters", "active", fc_model_active_parameters(model), 1e9, 1);
    fc_listing_number(listing, "kv_bytes_per_token", "KV KiB/token", fc_attention_bytes(&sizes), 1024, 0);
    fc_listing_number(listing, "max_context", "context", model->max_context, 1, 0);
    fc_listing_end_row(listing, &model->origin);
}

/* A figure that needs a warning must not be listed as if it needed none. */
static void end_instance_row(const struct fc_instance *instance, struct fc_listing *listing)
{
    struct fc_origin origin = instance->origin;
    const char *const warnings[] = {instance->price_warning, instance->accelerator_warning};
    for (size_t i = 0; i < FC_COUNT(warnings); i++)
        if (warnings[i])
            origin.notes =
                fc_arena_printf(listing->arena, "%s%sWarning: %s.", origin.notes ? origin.notes : "",
                                origin.notes ? " " : "", warnings[i]);
    fc_listing_end_row(listing, &origin);
}

static void list_instance_names(const struct fc_instance *instance, const char *basis,
                                struct fc_listing *listing)
{
    bool marked = !listing->json && (instance->price_warning || instance->accelerator_warning);
    fc_listing_text(listing, "name", "instance",
                    fc_arena_printf(listing->arena, "%s%s", instance->name, marked ? " *" : ""));
    fc_listing_text(listing, "accelerator", "accelerator",
                    instance->accelerator ? instance->accelerator->name : NULL);
    fc_listing_text(listing, "performance", "performance", basis);
    fc_listing_text(listing, "region", NULL, instance->region);
    fc_listing_text(listing, "date", "price date", instance->origin.date);
}

static void list_instance(const struct fc_instance *instance, struct fc_listing *listing)
{
    list_instance_names(instance, standing(instance->accelerator && instance->accelerator->validated),
                        listing);
    fc_listing_number(listing, "gpus", "GPUs", instance->gpus, 1, 0);
    fc_listing_number(listing, "price", "per hour", fc_whole_price(instance), 1, 2);
    fc_listing_number(listing, "spot_price", "spot", instance->spot_price, 1, 2);
    fc_listing_number(listing, "reserved_1y_price", "1 year", instance->reserved_1y_price, 1, 2);
    fc_listing_number(listing, "reserved_3y_price", "3 years", instance->reserved_3y_price, 1, 2);
    fc_listing_number(listing, "network_bytes_per_second", NULL, known(instance->network), 1, 0);
    end_instance_row(instance, listing);
}

static void list_provider(const struct fc_node *entry, struct fc_listing *listing)
{
    const struct fc_node *billing = fc_node_get(entry, "billing");
    fc_listing_text(listing, "name", "provider", entry->key);
    fc_listing_text(listing, "increment", "increment", fc_node_text(billing, "increment"));
    fc_listing_text(listing, "rounding", "rounding",
                    fc_node_text(billing, "rounding") ? fc_node_text(billing, "rounding") : "up");
    fc_listing_text(listing, "minimum", "minimum", fc_node_text(billing, "minimum"));
    fc_listing_text(listing, "from", "billed from", fc_node_text(billing, "from"));
    fc_listing_text(listing, "provision", "provision",
                    fc_node_text(fc_node_get(entry, "cold_start"), "provision"));
    fc_listing_text(listing, "notice", "spot notice", fc_node_text(fc_node_get(entry, "spot"), "notice"));
    fc_listing_text(listing, "date", "date", fc_node_text(entry, "date"));
    fc_listing_end_row(listing, &(struct fc_origin){.source = fc_node_text(entry, "source"),
                                                    .notes = fc_node_text(entry, "notes")});
}

bool fc_list_entry(struct fc_reader *reader, const struct fc_catalog *catalog, enum fc_section section,
                   const struct fc_node *entry, struct fc_listing *listing)
{
    const struct fc_accelerator *accelerator =
        section == FC_ACCELERATORS ? fc_catalog_accelerator(reader, catalog, entry) : NULL;
    const struct fc_model *model = section == FC_MODELS ? fc_catalog_model(reader, entry) : NULL;
    struct fc_instance instance;
    fc_listing_begin_row(listing);
    if (accelerator)
        list_accelerator(accelerator, listing);
    else if (model)
        list_model(model, listing);
    else if (section == FC_INSTANCES && fc_catalog_instance(reader, catalog, entry, &instance))
        list_instance(&instance, listing);
    else if (section == FC_PROVIDERS)
        list_provider(entry, listing);
    else
        return false;
    return true;
}

static double figure_in(const struct fc_node *offer, const char *key)
{
    return fc_node_text(offer, key) ? strtod(fc_node_text(offer, key), NULL) : NAN;
}

void fc_list_api(const struct fc_node *offer, struct fc_listing *listing)
{
    fc_listing_begin_row(listing);
    fc_listing_text(listing, "name", "API", offer->key);
    fc_listing_text(listing, "date", "date", fc_node_text(offer, "date"));
    fc_listing_number(listing, "input_price", "M input", figure_in(offer, "input_price"), 1, 3);
    fc_listing_number(listing, "cached_input_price", "M cached", figure_in(offer, "cached_input_price"), 1,
                      3);
    fc_listing_number(listing, "cache_write_price", "M written", figure_in(offer, "cache_write_price"), 1, 3);
    fc_listing_number(listing, "output_price", "M output", figure_in(offer, "output_price"), 1, 3);
    fc_listing_number(listing, "max_model_len", "context", figure_in(offer, "max_model_len"), 1, 0);
    fc_listing_end_row(listing, &(struct fc_origin){.source = fc_node_text(offer, "source")});
}

void fc_list_fit(const struct fc_catalog_fit *fit, struct fc_listing *listing)
{
    int gpus = fit->sharding.tensor_parallel * fit->sharding.pipeline_parallel;
    fc_listing_begin_row(listing);
    list_instance_names(&fit->instance, fit->basis, listing);
    fc_listing_number(listing, "tensor_parallel", "TP", fit->sharding.tensor_parallel, 1, 0);
    fc_listing_number(listing, "pipeline_parallel", "PP", fit->sharding.pipeline_parallel, 1, 0);
    fc_listing_number(listing, "expert_parallel", "EP", fit->sharding.expert_parallel, 1, 0);
    fc_listing_number(listing, "nodes", "nodes", (double)fc_ceil_div(gpus, fit->instance.gpus), 1, 0);
    fc_listing_number(listing, "kv_cache_tokens", "KV tokens", (double)fit->kv_tokens, 1, 0);
    fc_listing_number(listing, "price", "node/h", fc_whole_price(&fit->instance), 1, 2);
    fc_listing_number(listing, "replica_price", "replica/h", fit->price, 1, 2);
    end_instance_row(&fit->instance, listing);
}

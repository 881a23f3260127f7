#include <math.h>
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/text/bind.h"

const struct fc_param fc_instance_name_params[] = {
    {.name = "name", .help = "A catalog instance, such as aws/p5.48xlarge"},
    {0},
};

static const struct fc_instance unknown = {.name = "custom",
                                           .price = NAN,
                                           .spot_price = NAN,
                                           .reserved_1y_price = NAN,
                                           .reserved_3y_price = NAN,
                                           .gpu_watts = NAN};

static bool attach_accelerator(struct fc_reader *reader, const struct fc_catalog *catalog,
                               struct fc_node *map, struct fc_instance *instance)
{
    struct fc_node *name = fc_node_get(map, "accelerator");
    if (!name)
        return true;
    const struct fc_node *entry = fc_catalog_require(reader, catalog, FC_ACCELERATORS, name);
    const struct fc_accelerator *accelerator = entry ? fc_catalog_accelerator(reader, catalog, entry) : NULL;
    if (!accelerator)
        return false;
    instance->accelerator = accelerator;
    instance->name = name->text = accelerator->name;
    if (isnan(instance->gpu_watts) && accelerator->watts > 0)
        instance->gpu_watts = accelerator->watts;
    if (instance->gpu_memory == 0)
        instance->gpu_memory =
            accelerator->memory > 0 ? accelerator->memory : instance->host_memory / instance->gpus;
    return instance->gpu_memory > 0 ||
           FC_REJECT(reader, name,
                     "%s has no memory of its own; state the instance's host_memory, such as 512GiB",
                     accelerator->name);
}

bool fc_catalog_instance(struct fc_reader *reader, const struct fc_catalog *catalog,
                         const struct fc_node *entry, struct fc_instance *instance)
{
    *instance = unknown;
    struct fc_node *map = fc_node_copy(reader->arena, entry);
    struct fc_binding bindings[] = {
        {fc_instance_params, instance}, {fc_listing_params, instance}, {fc_origin_params, &instance->origin}};
    bool read = fc_bind_all(reader, map, bindings, FC_COUNT(bindings)) &&
                attach_accelerator(reader, catalog, map, instance);
    instance->name = entry->key;
    return read;
}

static bool same_price(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Compares values, not which keys are stated, so that a resolved scenario says the same as its original. */
static void credit_listing(struct fc_reader *reader, const struct fc_instance *listed,
                           struct fc_instance *instance)
{
    bool list_price = same_price(listed->price, instance->price);
    bool same_accelerator = listed->accelerator && instance->accelerator &&
                            strcmp(listed->accelerator->name, instance->accelerator->name) == 0;
    instance->name = listed->name;
    instance->region = listed->region;
    if (list_price && same_price(listed->spot_price, instance->spot_price))
        instance->origin = listed->origin;
    else
        instance->origin.source =
            fc_arena_printf(reader->arena, "the scenario, over the catalog's of %s", listed->origin.date);
    /* Where cores are billed apart, the warning is that the price lacks them. */
    if (list_price && listed->price_warning && !(listed->cpu_price > 0 && instance->cpus > 0))
        FC_WARN(reader, "%s: %s", listed->name, listed->price_warning);
    if (same_accelerator && listed->accelerator_warning)
        FC_WARN(reader, "%s: %s", listed->name, listed->accelerator_warning);
    if (list_price && listed->accelerator && instance->accelerator && !same_accelerator)
        FC_WARN(reader,
                "%s: the accelerator is %s, but the price is still the catalog's for %s; state the price",
                listed->name, instance->accelerator->name, listed->accelerator->name);
    if (list_price && listed->gpus != instance->gpus)
        FC_WARN(reader, "%s: gpus is %d, but the price is still the catalog's for %d", listed->name,
                instance->gpus, listed->gpus);
}

bool fc_read_instance(struct fc_reader *reader, const struct fc_catalog *catalog, struct fc_node *node,
                      struct fc_instance *instance)
{
    fc_node_wrap(reader->arena, node, "name");
    struct fc_node *name = fc_node_get(node, "name");
    struct fc_instance listed = {0};
    if (name && !fc_node_is_null(name)) {
        if (fc_catalog_entry(catalog, FC_ACCELERATORS, name->text))
            return FC_REJECT(reader, name,
                             "%s is an accelerator, not an instance; write {accelerator: %s, gpus: 1, price: "
                             "2.00/h} with your own figures",
                             name->text, name->text);
        const struct fc_node *entry = fc_catalog_require(reader, catalog, FC_INSTANCES, name);
        if (!entry || !fc_catalog_instance(reader, catalog, entry, &listed))
            return false;
        name->text = entry->key;
        for (const struct fc_param *param = fc_instance_params; param->name; param++) {
            const struct fc_node *figure = fc_node_get(entry, param->name);
            if (figure && !fc_node_is_null(figure))
                fc_node_default(reader->arena, node, param->name, "%s", figure->text);
        }
    }
    /* Binding drops a null, which has to stay in the resolved tree to go on hiding the catalog's figure. */
    struct fc_node *map = fc_node_copy(reader->arena, node);
    struct fc_binding bindings[] = {{fc_instance_name_params, instance}, {fc_instance_params, instance}};
    *instance = unknown;
    if (!fc_bind_all(reader, map, bindings, FC_COUNT(bindings)) ||
        !attach_accelerator(reader, catalog, map, instance))
        return false;
    fc_node_underlay(reader->arena, node, map);
    if (listed.name)
        credit_listing(reader, &listed, instance);
    return true;
}

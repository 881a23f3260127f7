/* Today's strategy. An option wins over the manifest, and that over the metrics. */
#include "sim/input/hardware/catalog.h"
#include "sim/input/scenario_read.h"
#include "sim/input/sections.h"
#include "sim/study/import/import.h"

#include <stdlib.h>
#include <string.h>

/* A scenario's own paths are relative to it, and it is written elsewhere. */
static const char *absolute(struct fc_arena *arena, const char *path)
{
    const char *found = fc_arena_adopt(arena, realpath(path, NULL));
    return found ? found : path;
}

struct checkpoint {
    const char *model, *precision; /* the second is NULL unless the name tells it */
};

/* A quantized checkpoint is named after its model, as in Qwen/Qwen3-32B-FP8. */
static struct checkpoint served_checkpoint(const struct fc_importer *importer)
{
    static const char *const endings[][2] = {
        {"-fp8", "fp8"}, {"-nvfp4", "fp4"}, {"-awq", "int4"}, {"-gptq-int4", "int4"}};
    const char *name = importer->selection.identity[FC_MODEL_LABEL];
    for (size_t i = 0; name && i < FC_COUNT(endings); i++) {
        const char *found = strcasestr(name, endings[i][0]);
        if (found)
            return (struct checkpoint){
                fc_arena_printf(importer->reader->arena, "%.*s", (int)(found - name), name), endings[i][1]};
    }
    return (struct checkpoint){name};
}

static bool put_model(struct fc_importer *importer, const struct fc_catalog *catalog)
{
    struct fc_reader *reader = importer->reader;
    const char *stated = importer->request->model, *served = importer->selection.identity[FC_MODEL_LABEL];
    const struct fc_node *entry =
        fc_catalog_model_entry(catalog, stated ? stated : served_checkpoint(importer).model);
    if (!entry && !stated)
        return FC_FAIL(
            reader->error, FC_NOWHERE,
            "the engines serve '%.80s', which is not a name in the catalog; give --model with one from "
            "`fleetcast catalog models`, or the path of a config.json",
            served);
    fc_node_printf(reader->arena, importer->workload, "model", "%s",
                   entry ? entry->key : absolute(reader->arena, stated));
    return entry ||
           fc_read_model(&(struct fc_reader){reader->arena, reader->error}, catalog,
                         fc_node_scalar(reader->arena, stated, (struct fc_location){.flag = "--model"}));
}

static bool is_stated(const struct fc_importer *importer, const struct fc_node *manifest, const char *section,
                      const char *key)
{
    const struct fc_node *own = fc_node_get(importer->strategy, section),
                         *given = fc_node_get(manifest, section);
    return key ? fc_node_get(own, key) || fc_node_get(given, key) : own || given;
}

static bool put_instance(struct fc_importer *importer, const struct fc_catalog *catalog,
                         const struct fc_node *manifest)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_production *production = &importer->production;
    const struct fc_node *given = fc_node_get(manifest, "instance");
    if (production->uses_spot && !is_stated(importer, manifest, "purchase", NULL) &&
        !is_stated(importer, manifest, "pools", NULL))
        FC_ASSUME(importer,
                  "Spot: some nodes were spot, and all are taken to be on demand. State `pools` for them.");
    if (is_stated(importer, manifest, "instance", "name") ||
        is_stated(importer, manifest, "instance", "gpus") || (given && given->kind == FC_SCALAR))
        return true;
    const struct fc_node *found = NULL;
    FC_EACH_CHILD (entry, catalog->sections[FC_INSTANCES]) {
        const char *slash = strchr(entry->key, '/');
        if (!found && slash && production->instance_type &&
            strcasecmp(slash + 1, production->instance_type) == 0)
            found = entry;
    }
    if (!found)
        return FC_FAIL(
            importer->reader->error, FC_NOWHERE,
            "%s; give --instance with a name from `fleetcast catalog instances`, or --set "
            "'instance={accelerator: h100-sxm, gpus: 8, price: 24.00/h}'",
            production->instance_type
                ? fc_arena_printf(arena, "the nodes are %.80s, which is not in the catalog",
                                  production->instance_type)
            : production->observed.fleet[FC_SEEN_REPLICAS]
                ? "kube_pod_info and kube_node_labels do not give the instance type of the pods' nodes"
                : "kube_pod_status_ready is missing for the pods, so their instance type is not known");
    fc_node_printf(arena, fc_node_section(arena, importer->strategy, "instance"), "name", "%s", found->key);
    if (production->mixes_instance_types)
        FC_ASSUME(importer, "Nodes: they were of several types, and all are taken to be the commonest, %s.",
                  found->key);
    return true;
}

static void put_precision(struct fc_importer *importer, struct fc_node *engine)
{
    const char *precision = served_checkpoint(importer).precision;
    if (!precision) {
        FC_ASSUME(importer, "Precision: the model's own. If it is served at another, --set "
                            "engine.precision=fp8 or the like.");
        return;
    }
    fc_node_printf(importer->reader->arena, engine, "precision", "%s", precision);
    FC_ASSUME(importer, "Precision: %s, as the name of the served model says.", precision);
}

static const char *engine_setting(const struct fc_node *engine, const struct fc_node *manifest,
                                  const char *key)
{
    return fc_node_text(fc_node_get(engine, key) ? engine : fc_node_get(manifest, "engine"), key);
}

static void put_engine(struct fc_importer *importer, const struct fc_node *manifest)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_production *production = &importer->production;
    struct fc_node *engine = fc_node_section(arena, importer->strategy, "engine");
    importer->engine_version = engine_setting(engine, manifest, "version");
    importer->max_model_len = engine_setting(engine, manifest, "max_model_len");
    if (!is_stated(importer, manifest, "engine", "name"))
        fc_node_printf(arena, engine, "name", "%s", importer->selection.engine);
    if (!is_stated(importer, manifest, "engine", "tensor_parallel") &&
        !is_stated(importer, manifest, "engine", "pipeline_parallel")) {
        fc_node_printf(arena, engine, "tensor_parallel", "%.0f", fmax(production->gpus_per_replica, 1));
        if (production->gpus_per_replica == 0)
            FC_ASSUME(importer, "GPUs: kube_pod_container_resource_requests or kube_pod_status_ready is "
                                "missing, so a replica has one. Else --set "
                                "engine.tensor_parallel=N.");
    }
    if (production->kv_dtype && strncmp(production->kv_dtype, "fp8", 3) == 0 &&
        !is_stated(importer, manifest, "engine", "kv_precision"))
        fc_node_printf(arena, engine, "kv_precision", "fp8");
    if (!is_stated(importer, manifest, "engine", "precision"))
        put_precision(importer, engine);
    if (production->has_several_engines &&
        !is_stated(importer, manifest, "engine", "data_parallel_attention"))
        FC_ASSUME(importer, "Engines: a pod runs several, which are taken as one over all its GPUs.");
}

static void put_scaling(struct fc_importer *importer, const struct fc_node *manifest)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_observed *observed = &importer->production.observed;
    struct fc_node *scaling = fc_node_section(arena, importer->strategy, "scaling");
    if (manifest)
        FC_FOUND_OUT(importer, "Autoscaler: that of %s.", importer->request->manifest);
    else if (!scaling->count)
        fc_fit_scaling(importer, scaling);
    if (!observed->fleet[FC_SEEN_REPLICAS])
        FC_ASSUME(
            importer,
            "Replicas: kube_pod_status_ready is missing for their pods, so only ready ones are counted.");
    else if (importer->production.shares_nodes)
        FC_ASSUME(importer,
                  "Nodes: other pods use their GPUs too, so `verify` compares replicas and not nodes.");
    else if (!observed->fleet[FC_SEEN_NODES])
        FC_ASSUME(importer, "Nodes: `verify` compares only replicas, since counting nodes takes both "
                            "kube_pod_info and kube_node_status_capacity.");
    if (is_stated(importer, manifest, "router", NULL))
        return;
    fc_node_printf(arena, importer->strategy, "router", "random");
    /* A Service holds no request back for a replica that has room. */
    if (!is_stated(importer, manifest, "max_concurrency", NULL))
        fc_node_printf(arena, importer->strategy, "max_concurrency", "1000000");
    FC_ASSUME(importer,
              "Router: random, as behind a plain Service. Else --set router=least-outstanding or the like.");
}

static bool apply_options(struct fc_importer *importer)
{
    const struct fc_import_request *request = importer->request;
    struct fc_arena *arena = importer->reader->arena;
    if (request->instance)
        fc_node_printf(arena, fc_node_section(arena, importer->strategy, "instance"), "name", "%s",
                       request->instance);
    if (request->manifest)
        fc_node_printf(arena, fc_node_section(arena, importer->strategy, "scaling"), "manifest", "%s",
                       absolute(arena, request->manifest));
    for (size_t i = 0; i < request->override_count; i++)
        if (!fc_apply_override(importer->reader, importer->strategy, request->overrides[i]))
            return false;
    fc_node_wrap(arena, fc_node_get(importer->strategy, "instance"), "name");
    fc_node_wrap(arena, fc_node_get(importer->strategy, "scaling"), "policy");
    for (const char *const *key = (const char *const[]){"instance", "engine", "scaling", NULL}; *key; key++) {
        const struct fc_node *section = fc_node_get(importer->strategy, *key);
        if (section && !fc_expect(importer->reader, section, FC_MAP))
            return false;
    }
    return true;
}

bool fc_import_strategy(struct fc_importer *importer)
{
    /* Its warnings come when the scenario is read. */
    struct fc_reader quiet = {importer->reader->arena, importer->reader->error};
    const struct fc_catalog *catalog = fc_catalog_load(&quiet, NULL);
    if (!catalog || !put_model(importer, catalog) || !apply_options(importer))
        return false;
    struct fc_node *scaling = fc_node_copy(quiet.arena, fc_node_get(importer->strategy, "scaling")),
                   *path = fc_node_take(scaling, "manifest");
    const struct fc_node *manifest = path ? fc_read_manifest(&quiet, path, scaling) : NULL;
    if ((path && !manifest) || !put_instance(importer, catalog, manifest))
        return false;
    put_engine(importer, manifest);
    put_scaling(importer, manifest);
    return true;
}

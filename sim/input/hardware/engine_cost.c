/* Where a replica's step times come from, and how far they can be trusted. */
#include <string.h>

#include "models/serving/layouts.h"
#include "models/serving/roofline.h"
#include "sim/input/hardware/catalog.h"
#include "sim/input/hardware/engine_settings.h"
#include "sim/input/hardware/error_band.h"
#include "sim/input/hardware/profile.h"

/* The floor depends on the host's CPU. It is the middle of reports from about 0.4 to 1.3 ms, such as
 * github.com/vllm-project/vllm-omni/issues/7960. The slowdown is what compilation gained for an 8B model in
 * github.com/vllm-project/vllm/pull/11078. */
#define EAGER_FLOOR_MICROSECONDS_A_LAYER 800
#define EAGER_SLOWDOWN 0.04

static bool read_eager(struct fc_reader *reader, const struct fc_engine_settings *settings,
                       struct fc_hardware *hardware)
{
    const struct fc_model *model = hardware->sharding.model;
    hardware->engine.enforce_eager = settings->enforce_eager;
    if (!settings->enforce_eager)
        return true;
    hardware->eager = (struct fc_eager){settings->eager_step_floor, settings->eager_slowdown};
    if (!fc_node_get(settings->node, "eager_slowdown")) {
        hardware->eager.slowdown = EAGER_SLOWDOWN;
        fc_node_default(reader->arena, settings->node, "eager_slowdown", "%g%%", 100 * EAGER_SLOWDOWN);
    }
    if (fc_node_get(settings->node, "eager_step_floor"))
        return true;
    if (!model)
        return FC_REJECT(reader, fc_engine_key(settings, "enforce_eager"),
                         "with no model to work it out from, enforce_eager needs eager_step_floor: the least "
                         "time of a step, "
                         "about 0.8ms a layer");
    int microseconds = EAGER_FLOOR_MICROSECONDS_A_LAYER * model->layers;
    hardware->eager.floor = (fc_picos)microseconds * 1000 * FC_PICOS_PER_NS;
    fc_node_default(reader->arena, settings->node, "eager_step_floor", "%gms", microseconds / 1e3);
    return true;
}

static bool too_long(struct fc_reader *reader, const struct fc_node *node)
{
    return FC_REJECT(reader, node,
                     "a full step could last over %.0f days; check the units, or lower max_model_len, "
                     "max_num_seqs or kv_cache_tokens",
                     (double)FC_LONGEST_STEP / FC_PICOS_PER_NS / FC_DAY);
}

static bool read_stated(struct fc_reader *reader, const struct fc_engine_settings *settings,
                        struct fc_hardware *hardware)
{
    const struct fc_node *node = fc_engine_key(settings, "step_time");
    if (fc_node_get(settings->node, "profile"))
        return FC_REJECT(reader, node,
                         "step_time and profile both set the step times; keep one, or set the other to null");
    if (settings->step_time.base + settings->step_time.per_token < FC_PICOS_PER_NS)
        return FC_REJECT(reader, node, "a step would take no time; base + per_token must be at least 1ns");
    hardware->engine.basis = FC_STATED;
    FC_ADD_FIT(reader, hardware, "step times: %s", "stated");
    return fc_stated_cost(reader->arena, settings->step_time, hardware->eager, &hardware->engine) ||
           too_long(reader, node);
}

static bool check_connections(struct fc_reader *reader, const struct fc_engine_settings *settings,
                              struct fc_hardware *hardware)
{
    const struct fc_instance *instance = &hardware->instance;
    const struct fc_node *node = fc_engine_key(settings, "tensor_parallel");
    int tensor = settings->tensor_parallel, gpus = hardware->engine.gpus;
    if (gpus > 1 && instance->gpus > 1 && instance->accelerator->link == 0)
        return FC_REJECT(reader, node,
                         "the bandwidth between one %s and another is not known; state it, as in catalog: "
                         "{accelerators: {%s: {link: 32GB/s}}}",
                         instance->accelerator->name, instance->accelerator->name);
    if (gpus <= instance->gpus)
        return true;
    if (tensor % instance->gpus && instance->gpus % tensor)
        return FC_REJECT(reader, node,
                         "a replica that spans nodes needs a tensor_parallel that divides their %d GPUs or "
                         "is a multiple of it",
                         instance->gpus);
    if (gpus <= fc_link_domain(instance))
        return true;
    if (instance->network == 0)
        return FC_REJECT(
            reader, node,
            "a replica of %d GPUs spans nodes of %d, and the network of %s is not known; use a larger node, "
            "or state the instance's network, such as 100Gbit/s",
            gpus, instance->gpus, instance->name);
    if (tensor > fc_link_domain(instance))
        FC_ADD_FIT(reader, hardware,
                   "network: tensor_parallel %d spans nodes of %d, so every layer waits for it", tensor,
                   instance->gpus);
    return true;
}

static bool use_profile(struct fc_reader *reader, struct fc_node *node, struct fc_hardware *hardware)
{
    struct fc_location at = node->at;
    const struct fc_profile *profile = fc_read_profile(reader, node);
    if (!profile)
        return false;
    const char *accelerator = hardware->instance.accelerator->name,
               *setup = fc_setup_label(reader->arena, hardware);
    if (strcasecmp(profile->accelerator, accelerator) != 0)
        return FC_FAIL(reader->error, at,
                       "this profile was measured on %s, not %s; give each accelerator its own, or set "
                       "profile to null here",
                       profile->accelerator, accelerator);
    hardware->profile = profile;
    hardware->constants = profile->constants;
    if (profile->doubt) {
        hardware->engine.basis = FC_ESTIMATED;
        FC_ADD_FIT(reader, hardware, "step times: estimated, from a profile in doubt: %s", profile->doubt);
        fc_warn_at(reader, at, "this profile is in doubt: %s. Check the engine settings given to calibrate",
                   profile->doubt);
        return true;
    }
    FC_EACH_CHILD (measured, profile->setups) {
        if (strcmp(measured->text, setup) == 0 && !hardware->engine.fraction) {
            hardware->engine.basis = FC_CALIBRATED;
            FC_ADD_FIT(reader, hardware, "step times: calibrated for %s on %s", setup, accelerator);
            return true;
        }
    }
    hardware->engine.basis = FC_ESTIMATED;
    FC_ADD_FIT(reader, hardware, "step times: estimated, from a profile that did not measure %s", setup);
    FC_WARN(reader,
            "the profile for %s did not measure '%s' (it has '%s'%s), so those step times are estimates",
            accelerator, setup, profile->setups->first ? profile->setups->first->text : "",
            profile->setups->count > 1 ? " and more" : "");
    return true;
}

static bool use_catalog(struct fc_reader *reader, const struct fc_catalog *catalog,
                        struct fc_hardware *hardware)
{
    const struct fc_software *software = hardware->sharding.software;
    const struct fc_node *set =
        fc_catalog_entry(catalog, FC_CONSTANT_SETS, hardware->instance.accelerator->constants);
    struct fc_band band = fc_step_time_band(reader, catalog, hardware);
    hardware->engine.basis = band.basis;
    FC_ADD_FIT(reader, hardware, "step times: %s for %s %s, within %.0f%% in nine runs of ten%s%s",
               fc_performance_bases[band.basis], software->name, software->version, 100 * band.error,
               band.unmeasured ? "; they were not checked for " : "", band.unmeasured ? band.unmeasured : "");
    return fc_catalog_constants(reader, set, &hardware->constants) &&
           fc_adjust_constants(reader, catalog, software, &hardware->constants);
}

static bool read_step_times(struct fc_reader *reader, const struct fc_catalog *catalog,
                            const struct fc_engine_settings *settings, struct fc_hardware *hardware)
{
    if (!read_eager(reader, settings, hardware))
        return false;
    if (fc_node_get(settings->node, "step_time"))
        return read_stated(reader, settings, hardware);
    const struct fc_accelerator *accelerator = hardware->instance.accelerator;
    if (!hardware->sharding.model || !accelerator)
        return FC_REJECT(reader, settings->node,
                         "step times cannot be worked out without %s; name one, or state engine.step_time",
                         accelerator ? "a model, on the workload or the deployment"
                                     : "the instance's accelerator");
    struct fc_node *profile = fc_node_get(settings->node, "profile");
    if (!check_connections(reader, settings, hardware) ||
        !(profile ? use_profile(reader, profile, hardware) : use_catalog(reader, catalog, hardware)))
        return false;
    hardware->engine.step_time_error = hardware->engine.basis == FC_CALIBRATED
                                           ? fc_calibrated_error(reader, catalog)
                                           : fc_step_time_band(reader, catalog, hardware).error;
    if (fc_served_tflops(&hardware->sharding, accelerator, hardware->sharding.precision) == 0)
        FC_ADD_FIT(reader, hardware,
                   "arithmetic: %s weights are widened to 16 bits on %s, which saves memory but no computing",
                   fc_precision_names[hardware->sharding.precision], accelerator->name);
    if (accelerator->origin.notes)
        FC_ADD_FIT(reader, hardware, "accelerator: %s", accelerator->origin.notes);
    return fc_roofline_cost(reader->arena, &hardware->sharding, &hardware->instance, &hardware->constants,
                            hardware->eager, &hardware->engine) ||
           too_long(reader, settings->node);
}

bool fc_read_step_cost(struct fc_reader *reader, const struct fc_catalog *catalog,
                       const struct fc_engine_settings *settings, struct fc_hardware *hardware)
{
    double factor = settings->step_time_factor;
    if (!read_step_times(reader, catalog, settings, hardware))
        return false;
    if (factor == 0 || factor == 1)
        return true;
    FC_ADD_FIT(reader, hardware, "step times: multiplied by %g", factor);
    return fc_scale_step_cost(reader->arena, &hardware->engine, factor) ||
           too_long(reader, fc_engine_key(settings, "step_time_factor"));
}

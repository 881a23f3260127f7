/* A deployment in the terms of a provider that offers no Kubernetes. */
#include "sim/export/parts.h"

#include <string.h>

#include "sim/export/recipe.h"
#include "sim/input/text/yaml.h"

/* A setting is NULL where the provider has none for that purpose. */
static const struct provider {
    const char *prefix, *where;
    const char *min, *max, *max_concurrency;
    const char *target, *idle_timeout, *buffer; /* those of the serverless policy */
    const char *cores, *memory, *memory_unit;   /* where they are billed apart; the unit follows the MiB */
    bool is_bare; /* it has no router or autoscaler, and the settings are for the user's own */
} providers[] = {
    {"modal/", "Modal's @app.function and @modal.concurrent", "min_containers", "max_containers",
     "max_inputs", "target_inputs", "scaledown_window", "buffer_containers", "cpu", "memory", ""},
    {"runpod-serverless/", "a RunPod endpoint, with concurrency_modifier in its handler", "workersMin",
     "workersMax", "concurrency_modifier", "scalerType: REQUEST_COUNT\nscalerValue", "idleTimeout"},
    {"cloud-run/", "gcloud run deploy", "--min-instances", "--max-instances", "--concurrency",
     .cores = "--cpu", "--memory", "Mi"},
    {"baseten/", "a Baseten deployment's autoscaling", "min_replica", "max_replica", "predict_concurrency",
     "concurrency_target", "scale_down_delay"},
    {"replicate/", "a Replicate deployment", "min_instances", "max_instances"},
    {"runpod/", "RunPod pods, behind a balancer of your own", "fewest pods", "most pods",
     "most requests on a pod", .is_bare = true},
};

static const char *setting(struct fc_arena *arena, const char *name, const char *value)
{
    return name && value ? TEXT("%s: %s\n", name, value) : "";
}

static const char *scaling_settings(struct fc_arena *arena, const struct fc_export *self,
                                    const struct provider *provider)
{
    const struct fc_deployment *deployment = self->deployment;
    int constant = fc_constant_replicas(arena, self);
    const char *text =
        TEXT("%s%s%s",
             setting(arena, provider->min, TEXT("%d", constant < 0 ? deployment->scaling.min : constant)),
             setting(arena, provider->max,
                     constant >= 0                                    ? TEXT("%d", constant)
                     : fc_key_is(self->scaling, "policy", "schedule") ? NULL
                                                                      : TEXT("%d", deployment->scaling.max)),
             setting(arena, provider->max_concurrency, TEXT("%d", deployment->pools->max_concurrency)));
    /* Providers take a whole number, and a lower target is the safer. */
    double whole_target = fmax(floor(deployment->scaling.concurrency_target), 1);
    if (fc_key_is(self->scaling, "policy", "serverless"))
        text = TEXT("%s%s%s%s", text, setting(arena, provider->target, TEXT("%.0f", whole_target)),
                    setting(arena, provider->idle_timeout,
                            TEXT("%.0f", fc_key_seconds(self->scaling, "idle_timeout"))),
                    setting(arena, provider->buffer, fc_node_text(self->scaling, "buffer")));
    return constant >= 0
               ? text
               : TEXT(
                     "%s\n# The whole policy that was simulated. What has no setting above is yours to carry "
                     "out.\n%s",
                     text, fc_yaml_format(arena, self->scaling));
}

/* Left to the provider's defaults, a container would not have what it was priced with. */
static const char *size_settings(struct fc_arena *arena, const struct fc_pool *pool,
                                 const struct provider *provider)
{
    const struct fc_instance *instance = &pool->hardware.instance;
    double share = (double)pool->nodes_per_replica / pool->replicas_per_node;
    if (!provider->cores || instance->cpus == 0)
        return "";
    return TEXT("%s: %g\n%s: %.0f%s\n", provider->cores, share * instance->cpus, provider->memory,
                ceil(share * instance->host_memory / 0x1p20), provider->memory_unit);
}

static const struct provider *provider_of(const struct fc_instance *instance)
{
    for (size_t i = 0; i < FC_COUNT(providers); i++)
        if (strncmp(instance->name, providers[i].prefix, strlen(providers[i].prefix)) == 0)
            return &providers[i];
    return NULL;
}

const char *fc_provider_scaling(struct fc_arena *arena, const struct fc_export *self)
{
    const struct provider *provider = provider_of(&self->deployment->pools->hardware.instance);
    return TEXT("# for %s\n%s", provider->where, scaling_settings(arena, self, provider));
}

bool fc_is_serverless(const struct fc_instance *instance)
{
    return provider_of(instance) && !provider_of(instance)->is_bare;
}

enum fc_platform fc_platform_of(const struct fc_export *self)
{
    const struct provider *provider = provider_of(&self->deployment->pools->hardware.instance);
    return !provider ? FC_ON_KUBERNETES : provider->is_bare ? FC_ON_BARE_PODS : FC_ON_SERVERLESS;
}

bool fc_takes_target(const struct fc_export *self)
{
    const struct provider *provider = provider_of(&self->deployment->pools->hardware.instance);
    return provider && provider->target && self->deployment->scaling.concurrency_target >= 1;
}

bool fc_caps_requests(const struct fc_export *self)
{
    const struct provider *provider = provider_of(&self->deployment->pools->hardware.instance);
    return !provider || (provider->max_concurrency && !provider->is_bare);
}

const char *fc_provider_settings(struct fc_arena *arena, const struct fc_export *self)
{
    const struct fc_pool *pool = self->deployment->pools;
    const struct fc_hardware *hardware = &pool->hardware;
    const struct provider *provider = provider_of(&hardware->instance);
    if (!provider)
        return NULL;
    double bytes = fc_host_memory_of(arena, self->deployment, pool).bytes;
    return TEXT("\n# Settings for %s\nGPUs: %d x %s\n%s%s%s\n%s", provider->where, hardware->engine.gpus,
                fc_plain_name(arena, hardware->instance.name + strlen(provider->prefix)),
                size_settings(arena, pool, provider),
                bytes > 0 ? TEXT("host memory, beyond the engine's own: %.0f GB\n", ceil(bytes / 1e9)) : "",
                scaling_settings(arena, self, provider),
                hardware->sharding.model ? fc_pool_command(arena, self, pool, false) : "");
}

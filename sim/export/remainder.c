/* What a deployment's figures rest on that its file does not set up. Each thing is told three ways: as a key
 * of the winner, in a few plain words, and as a comment with its values. */
#include "sim/export/parts.h"

#include <string.h>

#include "sim/input/plan/choice.h"
#include "sim/input/text/yaml.h"

struct lister {
    struct fc_arena *arena;
    const struct fc_export *self;
    struct fc_remainder remainder;
};

/* `words` may be NULL. `how` is "" or whole lines. */
static void add(struct lister *list, const char *key, const char *words, const struct fc_node *values,
                const char *how)
{
    struct fc_arena *arena = list->arena;
    struct fc_node *map = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    fc_node_put(map, key, fc_node_copy(arena, values));
    fc_notes_add(&list->remainder.keys, arena, "%s", key);
    if (words)
        fc_notes_add(&list->remainder.words, arena, "%s", words);
    char *comment = TEXT(
        "%s%s", values->kind == FC_SCALAR ? TEXT("%s: %s\n", key, values->text) : fc_yaml_format(arena, map),
        fc_indent_lines(arena, 2, how));
    /* YAML has line breaks beyond ASCII, with which a name could end the comment. */
    for (char *c = comment; *c; c++)
        *c = *c == '\n' || (*c >= ' ' && *c <= '~') ? *c : '?';
    fc_notes_add(&list->remainder.comments, arena, "%s", fc_prefix_lines(arena, "#   ", comment));
}

static void add_stated(struct lister *list, const struct fc_node *map, const char *key, const char *words)
{
    if (fc_node_get(map, key) && !fc_key_is(map, key, "false"))
        add(list, key, words, fc_node_get(map, key), "");
}

/* `keys` ends with NULL. */
static struct fc_node *excerpt(struct fc_arena *arena, const struct fc_node *map, const char *const *keys)
{
    struct fc_node *part = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    for (; *keys; keys++)
        if (fc_node_get(map, *keys))
            fc_node_put(part, *keys, fc_node_copy(arena, fc_node_get(map, *keys)));
    return part;
}

/* Both kinds of file print a policy that they do not carry out, so it needs only words here. */
static void add_scaling(struct lister *list)
{
    static const char *const beyond_manifest[] = {"scrape_interval", "metric_delay", "sync_period",
                                                  "tolerance", "downscale_window"};
    struct fc_arena *arena = list->arena;
    const struct fc_export *self = list->self;
    const struct fc_scaling *scaling = &self->deployment->scaling;
    enum fc_platform platform = fc_platform_of(self);
    if (fc_constant_replicas(arena, self) < 0 &&
        (platform == FC_ON_KUBERNETES
             ? !fc_scaled_object(arena, self)
             : !fc_takes_target(self) || !fc_key_is(self->scaling, "policy", "serverless")))
        fc_notes_add(&list->remainder.words, arena,
                     fc_key_is(self->scaling, "policy", "schedule") ? "a timer for its schedule"
                                                                    : "an autoscaler");
    if (platform != FC_ON_KUBERNETES && fc_node_get(self->scaling, "floor"))
        fc_notes_add(&list->remainder.words, arena, "a timer for its schedule");
    if (platform != FC_ON_SERVERLESS && !scaling->min && scaling->waking != FC_NEVER_WAKES)
        fc_notes_add(&list->remainder.words, arena, "holding requests while no replica is up");
    for (const struct fc_param *param = scaling->type->params; fc_is_plain_keda(self->scaling) && param->name;
         param++)
        for (size_t i = 0; i < FC_COUNT(beyond_manifest); i++)
            if (strcmp(param->name, beyond_manifest[i]) == 0 && fc_node_get(self->scaling, param->name) &&
                !fc_key_is(self->scaling, param->name, param->fallback))
                add(list, TEXT("scaling.%s", param->name), "the cluster's autoscaling settings",
                    fc_node_get(self->scaling, param->name), "");
}

/* What clients must name for the router to follow their prompts; NULL when it needs nothing of them. */
static const char *affinity_needs(const struct fc_scenario *scenario, const struct fc_deployment *deployment)
{
    const char *needs = NULL;
    for (int i = 0; i < scenario->workload_count; i++) {
        const struct fc_traffic *traffic = &scenario->workloads[i].traffic;
        if (deployment->serves[i] && (traffic->conversations.streams || traffic->replay.prefixes))
            return "clients that name their conversation in " FC_SESSION_HEADER;
        if (deployment->serves[i] && traffic->shared_prefix.variants > 1)
            needs = "clients that name their shared prefix in " FC_SESSION_HEADER;
    }
    return needs;
}

static void add_router(struct lister *list, const struct fc_scenario *scenario)
{
    struct fc_arena *arena = list->arena;
    const struct fc_export *self = list->self;
    const struct fc_router_type *type = self->deployment->router.type;
    const struct fc_node *router = fc_node_get(self->node, "router");
    enum fc_platform platform = fc_platform_of(self);
    const char *needs = affinity_needs(scenario, self->deployment);
    if (platform == FC_ON_KUBERNETES && type->follows_prefixes && needs)
        fc_notes_add(&list->remainder.words, arena, "%s", needs);
    if (platform == FC_ON_KUBERNETES
            ? fc_balance_method(self) != NULL
            : platform == FC_ON_SERVERLESS && fc_key_is(router, "policy", "least-outstanding"))
        return;
    /* Packing stands for a serverless provider's own router. */
    add(list, "router", platform == FC_ON_SERVERLESS && type->packs ? NULL : TEXT("a %s router", type->name),
        router,
        type->packs
            ? TEXT("Send a request to the fullest replica that has fewer than %d, or else to the emptiest.\n",
                   self->deployment->router.fill)
            : TEXT("%s.\n", type->help));
}

static void add_tiers(struct lister *list)
{
    struct fc_arena *arena = list->arena;
    const struct fc_deployment *deployment = list->self->deployment;
    const struct fc_node *tiers = fc_node_get(list->self->node, "kv_tiers");
    const char *lack = fc_host_memory_of(arena, deployment, deployment->pools).lack;
    if (lack)
        add(list, "kv_tiers.host", "the planned KV cache in host memory", fc_node_get(tiers, "host"),
            TEXT("The command falls short: %s.\nThe plan keeps one copy of each prompt, as LMCache does. Set "
                 "that up, or plan again with plan.kv_tiers: [].\n",
                 lack));
    if (fc_node_get(tiers, "nvme"))
        add(list, "kv_tiers.nvme", "a KV cache on disk", fc_node_get(tiers, "nvme"), "");
    if (fc_node_get(tiers, "shared"))
        add(list, "kv_tiers.shared", "a shared KV cache", fc_node_get(tiers, "shared"), "");
}

/* The command leaves vLLM's development mode off, since it lets any client stop the engine. */
static void add_sleep(struct lister *list, const struct fc_pool *pool, const struct fc_node *sleep)
{
    struct fc_arena *arena = list->arena;
    const char *calls =
        !fc_sleep_flags(pool)[0] ? ""
        : fc_runs_engine(&pool->hardware, "vllm")
            ? "POST /sleep?level=1 and /wake_up do that. They need VLLM_SERVER_DEV_MODE=1, which opens other "
              "controls too,\nso let clients reach only /v1.\n"
            : "POST /release_memory_occupation and /resume_memory_occupation do that. Let clients reach only "
              "/v1.\n";
    add(list, "sleep", "putting idle replicas to sleep", sleep,
        TEXT("Put a replica that is scaled down to sleep on its node, and stop it after %s. Wake one before "
             "you start another.\n%s",
             fc_node_text(sleep, "keep"), calls));
}

static void add_pools(struct lister *list)
{
    struct fc_arena *arena = list->arena;
    const struct fc_export *self = list->self;
    const struct fc_pool *pool = self->deployment->pools;
    struct fc_node *pools = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    FC_EACH_CHILD (settings, fc_node_get(self->node, "pools")) {
        const struct fc_node *engine = fc_node_get(settings, "engine"),
                             *start = fc_node_get(settings, "cold_start");
        struct fc_node *brief = excerpt(arena, settings, (const char *[]){"name", "purchase", "max", NULL});
        fc_node_printf(arena, fc_node_append(pools, brief), "instance", "%s", pool->hardware.instance.name);
        if (pool->hardware.engine.batching.policy)
            add_stated(list, engine, "batching", "the batching policy");
        if (pool->max_concurrency < pool->hardware.engine.max_num_seqs &&
            (!fc_caps_requests(self) || pool->max_concurrency != self->deployment->pools->max_concurrency))
            add_stated(list, settings, "max_concurrency", "a limit on each replica's requests");
        add_stated(list, settings, "shared_nodes", "nodes shared between models");
        add_stated(list, settings, "warm_pool", "a warm pool");
        add_stated(list, engine, "gpu_fraction", "fractions of a GPU");
        add_stated(list, start, "compile_cache", "a compile cache");
        add_stated(list, start, "snapshot", "snapshots");
        if (pool->cold_start.sleep_for)
            add_sleep(list, pool, fc_node_get(start, "sleep"));
        pool++;
    }
    if (pools->count > 1)
        add(list, "pools", "the order of its pools", pools, "A replica starts in the first that has room.\n");
}

static bool share_a_workload(const struct fc_scenario *scenario, const struct fc_deployment *a,
                             const struct fc_deployment *b)
{
    for (int i = 0; i < scenario->workload_count; i++)
        if (a->serves[i] && b->serves[i])
            return true;
    return false;
}

static void add_splitter(struct lister *list, const struct fc_scenario *scenario)
{
    struct fc_arena *arena = list->arena;
    const struct fc_deployment *own = list->self->deployment, *each = scenario->strategies->deployments;
    const struct fc_splitter_type *splitter = scenario->strategies->splitter;
    struct fc_node *arms = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    bool has_api = false, is_last = false;
    FC_EACH_CHILD (node, fc_node_get(fc_only_strategy(scenario->resolved), "deployments")) {
        if (!each->job && share_a_workload(scenario, own, each)) {
            fc_node_append(
                arms,
                excerpt(arena, node, (const char *[]){"name", "serves", "weight", "max_queue", "api", NULL}));
            has_api |= each->api != NULL;
            is_last = each == own;
        }
        each++;
    }
    if (arms->count < 2)
        return;
    const char *how = TEXT("%s.\n", splitter->help);
    if (splitter->overflows && !is_last)
        how = TEXT(
            "Try them in this order. Pass a request on from %s when every ready replica has %d requests%s."
            "\n%s",
            own->name, own->pools->max_concurrency,
            own->max_queue < INT64_MAX ? TEXT(" and %lld wait", (long long)own->max_queue) : "",
            !own->scaling.min && own->scaling.waking != FC_NEVER_WAKES
                ? "At zero replicas, keep one request to wake it if one is enough, and pass the others on.\n"
                : "");
    add(list, TEXT("the strategy's %s router", splitter->name),
        splitter->overflows && has_api ? "overflow to the API" : "a router across the deployments", arms,
        how);
}

struct fc_remainder fc_remainder_of(struct fc_arena *arena, const struct fc_scenario *scenario,
                                    const struct fc_export *self)
{
    struct lister list = {arena, self};
    add_scaling(&list);
    add_router(&list, scenario);
    add_stated(&list, self->node, "kv_transfer", "moving KV from prefill to decode");
    add_tiers(&list);
    add_stated(&list, self->node, "resize", "resizing");
    add_stated(&list, self->node, "max_queue", "a limit on the queue");
    add_stated(&list, self->node, "failback", "moving replicas back to the first pool");
    add_pools(&list);
    add_splitter(&list, scenario);
    return list.remainder;
}

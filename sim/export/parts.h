/* The parts of a recipe, shared by the files of this directory. */
#pragma once

#include "sim/input/text/tree.h"
#include "sim/scenario.h"

#define TEXT(...) fc_arena_printf(arena, __VA_ARGS__)

/* What a deployment's workloads ask of its engine. */
struct fc_served {
    int longest_request; /* in tokens */
    int adapter_rank;    /* the largest; 0 without adapters */
    struct fc_lora lora;
    int grace_seconds;
};

struct fc_served fc_served_by(const struct fc_scenario *scenario, const struct fc_deployment *deployment);

/* One deployment to export. */
struct fc_export {
    const struct fc_deployment *deployment;
    const struct fc_node *node, *scaling; /* its resolved keys, and those under `scaling` */
    const char *name;                     /* valid in Kubernetes, and unique in its strategy */
    struct fc_served served;
};

/* text.c */

/* With nothing in it that a shell or a manifest would read as more than a name. */
const char *fc_plain_name(struct fc_arena *arena, const char *name);
/* A DNS label that begins with a letter, and leaves room for the endings that controllers add. */
const char *fc_object_name(struct fc_arena *arena, const char *name);
const char *fc_prefix_lines(struct fc_arena *arena, const char *prefix, const char *lines);
const char *fc_indent_lines(struct fc_arena *arena, int spaces, const char *lines);
/* Puts the name in place of each <name>. */
const char *fc_fill_name(struct fc_arena *arena, const char *text, const char *name);
bool fc_key_is(const struct fc_node *map, const char *key, const char *text);
double fc_key_seconds(const struct fc_node *map, const char *key);

/* host_memory.c */

struct fc_host_memory {
    double bytes;            /* of a replica, beyond what its engine needs anyway */
    const char *cache_flags; /* "" when they set up no host tier */
    double copies;           /* that the engine keeps there of a token's KV */
    const char *lack;        /* why they set up less than was simulated; else NULL */
};

struct fc_host_memory fc_host_memory_of(struct fc_arena *arena, const struct fc_deployment *deployment,
                                        const struct fc_pool *pool);
/* "" when the pool's replicas do not sleep, or its engine has no flag for that. */
const char *fc_sleep_flags(const struct fc_pool *pool);

/* serve.c */

/* For a drain that was simulated without a limit, which a real one needs. */
enum { FC_DRAIN_SECONDS = 900 };

struct fc_serve_options {
    struct fc_served served;
    bool caches_prefixes;
    bool replaces_shell;    /* so that the engine gets a container's signals */
    const char *more_flags; /* may be NULL */
};

bool fc_runs_engine(const struct fc_hardware *hardware, const char *name);
bool fc_made_by(const struct fc_hardware *hardware, const char *vendor);
int fc_nodes_spanned(const struct fc_hardware *hardware);
bool fc_has_serve_command(const struct fc_hardware *hardware);
bool fc_lists_adapters(const struct fc_hardware *hardware, struct fc_served served);
int fc_context_to_serve(const struct fc_hardware *hardware, int longest_request);
/* Shell lines that start the engine on port 8000, without a final newline. Needs a model. */
const char *fc_serve_command(struct fc_arena *arena, const struct fc_hardware *hardware,
                             struct fc_serve_options options);
/* The same for a pool, with a final newline. */
const char *fc_pool_command(struct fc_arena *arena, const struct fc_export *self, const struct fc_pool *pool,
                            bool replaces_shell);

/* autoscaler.c */

bool fc_is_plain_keda(const struct fc_node *scaling);
/* NULL when a ScaledObject cannot carry out the policy, or a fixed count needs none. */
const char *fc_scaled_object(struct fc_arena *arena, const struct fc_export *self);
/* -1 when the count varies. */
int fc_constant_replicas(struct fc_arena *arena, const struct fc_export *self);
/* A ScaledObject, a crontab, a command or the policy's own keys. */
const char *fc_autoscaler_text(struct fc_arena *arena, const struct fc_export *self);

/* router.c */

#define FC_SESSION_HEADER "X-Session-Id"

/* HAProxy's name for the deployment's router; NULL when it has none like it. */
const char *fc_balance_method(const struct fc_export *self);
/* Comments on what the router needs of clients, and on where it differs from the plan's. */
const char *fc_router_notes(const struct fc_export *self);
const char *fc_router_objects(struct fc_arena *arena, const struct fc_export *self);

/* kubernetes.c and providers.c: the body of a file. The second is NULL where Kubernetes is to be had. */

const char *fc_kubernetes_objects(struct fc_arena *arena, const struct fc_export *self);
const char *fc_provider_settings(struct fc_arena *arena, const struct fc_export *self);
/* The part of those settings that sizes the fleet. Only for a provider without Kubernetes. */
const char *fc_provider_scaling(struct fc_arena *arena, const struct fc_export *self);

enum fc_platform { FC_ON_KUBERNETES, FC_ON_SERVERLESS, FC_ON_BARE_PODS };

enum fc_platform fc_platform_of(const struct fc_export *self);
/* Whether the file limits the requests on a replica. */
bool fc_caps_requests(const struct fc_export *self);
/* Whether its provider's autoscaler can be given its target, which must be a request or more. */
bool fc_takes_target(const struct fc_export *self);

/* remainder.c */

struct fc_remainder {
    struct fc_notes keys, words, comments;
};

struct fc_remainder fc_remainder_of(struct fc_arena *arena, const struct fc_scenario *scenario,
                                    const struct fc_export *self);

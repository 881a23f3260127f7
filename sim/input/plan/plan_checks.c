#include "sim/input/plan/plan_input.h"

#include <string.h>

#include "sim/input/sections.h"
#include "sim/input/text/units.h"

enum { MOST_VARIANTS = 1000000, MOST_REPLICAS = 1000000 };

/* `stated` is the scenario's tree with no nulls or short forms. */
static const struct fc_node *default_of(const struct fc_node *stated, const char *key)
{
    return fc_node_get(fc_node_get(stated, "defaults"), key);
}

static bool check_own_strategies(const struct fc_plan_input *input, const struct fc_node *stated,
                                 struct fc_error *error)
{
    static const char *const for_catalog[] = {
        "precisions",   "kv_precisions",     "models",   "profiles",     "policies", "mitigations",
        "savings_plan", "nodes_per_replica", "engines",  "speculation",  "api",      "quotes",
        "held",         "lead_time",         "kv_tiers", "split_prefill"};
    const struct fc_sweep *sweep = &input->source.sweep;
    const struct fc_node *plan = fc_node_get(stated, "plan");
    for (size_t i = 0; i < FC_COUNT(for_catalog); i++)
        if (fc_node_get(plan, for_catalog[i]))
            return FC_FAIL(
                error, fc_node_get(plan, for_catalog[i])->key_at,
                "plan.%s shapes the candidates that are built from the catalog, but this scenario lists "
                "its own; remove it, or the strategies",
                for_catalog[i]);
    for (const struct fc_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        if (axis->is_demand || strcmp(axis->path, "defaults") == 0 ||
            fc_path_is_under(axis->path, "defaults.model"))
            return FC_FAIL(
                error, axis->at,
                "plan chooses among strategies, and %s is not a strategy's to choose; hold it still with "
                "--set %s=VALUE",
                axis->path, axis->path);
    return sweep->variant_count <= MOST_VARIANTS ||
           FC_FAIL(error, sweep->axes->at, "this sweep has over %d variants; take a sample of it",
                   MOST_VARIANTS);
}

/* A candidate's model replaces that of its batches too. */
static bool names_several_models(const struct fc_scenario *scenario)
{
    const struct fc_workload *first = NULL;
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++) {
        if (!each->model && each->kind != FC_INTERACTIVE)
            continue;
        first = first ? first : each;
        if (!fc_same_model(each->model, first->model))
            return true;
    }
    return false;
}

/* Otherwise every replica with it would be dropped as one that cannot run, and the key would do nothing. */
static bool check_speculation(const struct fc_plan_input *input, const struct fc_node *stated,
                              struct fc_error *error)
{
    const struct fc_node *list = input->limits.speculation;
    bool has_mtp = input->limits.models;
    if (!list)
        return true;
    if (fc_node_get(default_of(stated, "engine"), "step_time"))
        return FC_FAIL(
            error, list->key_at,
            "speculation is worked out from a model's shape, and the defaults state step_time; keep "
            "one of them");
    for (const struct fc_workload *each = input->scenario->workloads;
         each < input->scenario->workloads + input->scenario->workload_count; each++)
        has_mtp |= each->model && each->model->mtp_layers;
    FC_EACH_CHILD (item, list)
        if (!has_mtp && strcasecmp(fc_node_text(item, "draft"), "mtp") == 0)
            return FC_FAIL(
                error, item->at,
                "the model has no layer for multi-token prediction; use draft: eagle, or state its "
                "mtp_layers");
    return true;
}

static bool check_conflicts(const struct fc_plan_input *input, const struct fc_node *stated,
                            struct fc_error *error)
{
    static const char *const pins[][2] = {{"precisions", "precision"}, {"kv_precisions", "kv_precision"},
                                          {"profiles", "profile"},     {"engines", "name"},
                                          {"engines", "version"},      {"speculation", "speculation"}};
    const struct fc_node *plan = fc_node_get(stated, "plan");
    for (size_t i = 0; i < FC_COUNT(pins); i++)
        if (fc_node_get(plan, pins[i][0]) && fc_node_get(default_of(stated, "engine"), pins[i][1]))
            return FC_FAIL(error, fc_node_get(plan, pins[i][0])->key_at,
                           "plan.%s would override defaults.engine.%s; keep one of them", pins[i][0],
                           pins[i][1]);
    if (fc_node_get(plan, "kv_tiers") && default_of(stated, "kv_tiers"))
        return FC_FAIL(error, fc_node_get(plan, "kv_tiers")->key_at,
                       "plan.kv_tiers would override defaults.kv_tiers; keep one of them");
    if (input->limits.split_prefill && !fc_plan_allows(input->limits.policies, "fixed"))
        return FC_FAIL(
            error, fc_node_get(plan, "split_prefill")->key_at,
            "plan splits prefill from decode only in fixed fleets, which plan.policies leaves out");
    if (input->limits.models && names_several_models(input->scenario))
        return FC_FAIL(
            error, input->limits.models->key_at,
            "the workloads use several models, so it is unclear which these replace; plan each model apart");
    if (input->limits.api && names_several_models(input->scenario))
        return FC_FAIL(
            error, input->limits.api->key_at,
            "the workloads use several models, and this API has the prices of one; plan each model apart");
    const struct fc_node *purchase = default_of(stated, "purchase");
    if (purchase && strcmp(purchase->text, "spot") == 0 && !input->limits.spot)
        return FC_FAIL(error, purchase->at,
                       "plan.spot is false, but the defaults buy spot; keep one of them");
    return true;
}

static bool check_defaults(const struct fc_node *stated, struct fc_error *error)
{
    static const char *const chosen[] = {"deployments", "pools", "commitments", "api"};
    static const char *const of_one_instance[] = {"step_time", "profile", "kv_cache_tokens"};
    for (size_t i = 0; i < FC_COUNT(chosen); i++)
        if (default_of(stated, chosen[i]))
            return FC_FAIL(
                error, default_of(stated, chosen[i])->key_at,
                "with no strategies, plan chooses the %s; remove this, or list strategies for it to choose "
                "among",
                chosen[i]);
    const struct fc_node *scaling = default_of(stated, "scaling");
    if (scaling && scaling->count != (size_t)(!!fc_node_get(scaling, "min") + !!fc_node_get(scaling, "max")) +
                                         (scaling->kind != FC_MAP))
        return FC_FAIL(
            error, scaling->key_at,
            "with no strategies, plan chooses the autoscaler, so only `min` and `max` may stand here; narrow "
            "it with plan.policies, or list strategies");
    for (size_t i = 0; i < FC_COUNT(of_one_instance) && !default_of(stated, "instance"); i++) {
        const struct fc_node *key = fc_node_get(default_of(stated, "engine"), of_one_instance[i]);
        if (key)
            return FC_FAIL(error, key->key_at,
                           "%s holds for one kind of hardware; state defaults.instance too%s", key->key,
                           strcmp(key->key, "profile") == 0 ? ", or list it under plan.profiles" : "");
    }
    if (default_of(stated, "ownership") && !default_of(stated, "instance"))
        return FC_FAIL(error, default_of(stated, "ownership")->key_at,
                       "ownership prices one kind of node; state defaults.instance too");
    return true;
}

/* `is_offer` where it must be for an instance that can be chosen. */
static bool check_instances_of(const struct fc_plan_input *input, const struct fc_node *stated,
                               const char *key, bool is_offer, struct fc_error *error)
{
    const struct fc_node *list = fc_node_get(fc_node_get(stated, "plan"), key);
    const char *pinned = fc_node_text(default_of(stated, "instance"), "name");
    if (list && list->count && names_several_models(input->scenario))
        return FC_FAIL(error, list->key_at,
                       "the workloads use several models, so it is unclear whose nodes these are; plan each "
                       "model apart");
    for (const struct fc_node *each = list ? list->first : NULL; each; each = each->next) {
        const struct fc_node *named = fc_node_get(each, "instance");
        if (named && fc_node_is_null(named))
            named = NULL;
        if (!named && !input->pins.instance && !fc_node_get(each, "provider"))
            return FC_FAIL(error, each->at,
                           "this entry of plan.%s needs an `instance`, since `defaults` has none", key);
        if (named && is_offer && input->pins.instance && (!pinned || strcasecmp(pinned, named->text) != 0))
            return FC_FAIL(error, named->at,
                           "this quote is for %.80s, but defaults.instance is another; keep one of them",
                           named->text);
        if (is_offer && input->pins.purchase && input->pins.purchase_kind != FC_ON_DEMAND)
            return FC_FAIL(error, each->at,
                           "a quote takes the place of nodes on demand, and defaults.purchase has none; keep "
                           "one of them");
    }
    return true;
}

static bool check_purchase(const struct fc_plan_input *input, const struct fc_node *stated,
                           struct fc_error *error)
{
    const struct fc_node *lead_time = fc_node_get(fc_node_get(stated, "plan"), "lead_time");
    if (lead_time && (!input->pins.ownership || input->pins.purchase))
        return FC_FAIL(error, lead_time->key_at,
                       "plan.lead_time is for nodes that the plan may buy, and rents until they arrive; it "
                       "needs defaults.ownership, and no defaults.purchase");
    return check_instances_of(input, stated, "quotes", true, error) &&
           check_instances_of(input, stated, "held", false, error);
}

static bool check_workloads(const struct fc_scenario *scenario, const struct fc_node *stated,
                            struct fc_error *error)
{
    const struct fc_node *nodes = fc_node_get(scenario->resolved, "workloads");
    bool interactive = false;
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++) {
        if (each->kind != FC_INTERACTIVE)
            continue;
        interactive = true;
        if (!each->model && !fc_node_get(default_of(stated, "engine"), "step_time"))
            return FC_FAIL(error, fc_node_get(nodes, each->name)->key_at,
                           "workload %s needs a `model` to plan for, such as llama-3.1-70b", each->name);
    }
    return interactive ||
           FC_FAIL(error, nodes->key_at,
                   "plan builds candidates for interactive workloads, and these are all jobs; list "
                   "strategies for it to choose among");
}

static bool check_slas(const struct fc_scenario *scenario, struct fc_error *error)
{
    for (const struct fc_workload *each = scenario->workloads;
         each < scenario->workloads + scenario->workload_count; each++)
        if (each->kind == FC_INTERACTIVE && !each->sla.is_stated)
            return FC_FAIL(
                error, fc_node_get(fc_node_get(scenario->resolved, "workloads"), each->name)->key_at,
                "workload %s needs an `sla` to plan for, such as {ttft: 2s, target: 99%%}", each->name);
    return true;
}

static double number_in(const struct fc_node *map, const char *key, double otherwise)
{
    const char *text = fc_node_text(map, key);
    long double value;
    return text && fc_parse_number(text, &value) && value >= 0 && value <= MOST_REPLICAS ? (double)value
                                                                                         : otherwise;
}

static struct fc_plan_pins read_pins(const struct fc_node *stated)
{
    const struct fc_node *scaling = default_of(stated, "scaling"), *engine = default_of(stated, "engine"),
                         *router = default_of(stated, "router"), *purchase = default_of(stated, "purchase");
    const struct fc_node *warmup = fc_node_get(default_of(stated, "cold_start"), "warmup");
    const char *policy = fc_node_text(router, "policy");
    return (struct fc_plan_pins){
        .min = (int)number_in(scaling, "min", 0),
        .max = (int)number_in(scaling, "max", MOST_REPLICAS),
        .states_max = fc_node_get(scaling, "max"),
        .instance = default_of(stated, "instance"),
        .ownership = default_of(stated, "ownership"),
        .purchase = purchase,
        .purchase_kind = !purchase || strcasecmp(purchase->text, "on-demand") == 0 ? FC_ON_DEMAND
                         : strcasecmp(purchase->text, "owned") == 0                ? FC_OWNED
                                                                                   : FC_SPOT,
        .router = router,
        .load_factor = fc_node_get(router, "load_factor"),
        .prefix_affinity = policy && strcasecmp(policy, "prefix-affinity") == 0,
        .max_num_seqs = fc_node_get(engine, "max_num_seqs"),
        .max_num_batched_tokens = fc_node_get(engine, "max_num_batched_tokens"),
        .eager = fc_node_get(engine, "enforce_eager"),
        .speculation = fc_node_get(engine, "speculation"),
        .kv_tiers = default_of(stated, "kv_tiers"),
        .whole_warmup = warmup && (warmup->kind != FC_MAP || fc_node_get(warmup, "distribution")),
        .multiplier = number_in(default_of(stated, "billing"), "multiplier", 1)};
}

bool fc_check_plan_input(struct fc_plan_input *input, struct fc_arena *arena, struct fc_error *error)
{
    const struct fc_node *stated = fc_cascade(arena, NULL, input->source.root);
    input->pins = read_pins(stated);
    if (input->lists_strategies)
        return check_own_strategies(input, stated, error) && check_slas(input->scenario, error);
    return check_defaults(stated, error) && check_workloads(input->scenario, stated, error) &&
           check_conflicts(input, stated, error) && check_speculation(input, stated, error) &&
           check_purchase(input, stated, error) && check_slas(input->scenario, error);
}

#include "sim/input/purchase/api_offers.h"

#include <limits.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "sim/input/text/yaml.h"

const struct fc_node *fc_catalog_apis(struct fc_reader *reader)
{
    return fc_node_get(fc_yaml_builtin(reader, "apis.yaml"), "apis");
}

static bool serves_all(const struct fc_node *offer, const struct fc_scenario *scenario)
{
    for (int i = 0; i < scenario->workload_count; i++) {
        const struct fc_workload *workload = &scenario->workloads[i];
        if (workload->kind != FC_INTERACTIVE || workload->adapters.count || !workload->model ||
            !workload->model->name || strcasecmp(strchr(offer->key, '/') + 1, workload->model->name) != 0)
            return false;
    }
    return true;
}

const struct fc_node *fc_listed_api(struct fc_reader *reader, const struct fc_scenario *scenario)
{
    FC_EACH_CHILD (offer, fc_catalog_apis(reader)) {
        if (!serves_all(offer, scenario))
            continue;
        fc_node_default(reader->arena, offer, "name", "%s", offer->key);
        fc_node_default(reader->arena, offer, "ttft", "250ms");
        fc_node_default(reader->arena, offer, "tpot", "15ms");
        return offer;
    }
    return NULL;
}

static struct fc_node *catalog_prices(struct fc_reader *reader, const struct fc_node *name)
{
    struct fc_hint hint = {.wrong = name->text};
    FC_EACH_CHILD (offer, fc_catalog_apis(reader)) {
        if (strcasecmp(offer->key, name->text) == 0)
            return offer;
        fc_hint_consider(&hint, offer->key);
    }
    fc_error_set(reader->error, name->at, "the catalog has no API '%.80s'; %s", name->text,
                 fc_hint_text(&hint));
    return NULL;
}

static void drop_nulls(struct fc_node *node)
{
    for (struct fc_node *child = node->first, *next; child; child = next) {
        next = child->next;
        if (fc_node_is_null(child))
            fc_node_take(node, child->key);
    }
}

/* What is imported is written out, so that the resolved scenario does not need the file. */
static bool look_up_prices(struct fc_reader *reader, struct fc_node *node)
{
    const struct fc_node *name = fc_node_get(node, "name"), *file = fc_node_get(node, "litellm");
    if (!name)
        return !file || FC_REJECT(reader, file, "give the `name` of a model in this file too");
    if (!fc_expect(reader, name, FC_SCALAR))
        return false;
    const struct fc_node *prices = file ? fc_read_litellm_prices(reader, node) : catalog_prices(reader, name);
    if (!prices)
        return false;
    if (fc_node_get(node, "input_price") || fc_node_get(node, "output_price")) {
        fc_node_default(reader->arena, node, "source", "the scenario, over %s",
                        fc_node_text(prices, "source"));
        fc_node_default(reader->arena, node, "date", FC_UNDATED);
    }
    fc_node_underlay(reader->arena, node, prices);
    if (file) {
        fc_node_take(node, "litellm");
        fc_node_take(node, "name");
    }
    return true;
}

static bool has(const struct fc_node *node, const char *key)
{
    return fc_node_get(node, key) && !fc_node_is_null(fc_node_get(node, key));
}

/* `usual` holds the prices of short prompts. */
static bool complete_prices(struct fc_reader *reader, const struct fc_node *node,
                            struct fc_token_prices usual, struct fc_token_prices *prices, struct fc_api *api)
{
    bool is_free = usual.input_price == 0;
    if (!has(node, "cached_input_price"))
        prices->cached_input_price =
            prices->input_price * (is_free ? 1 : usual.cached_input_price / usual.input_price);
    if (!has(node, "cache_write_price"))
        prices->cache_write_price =
            prices->input_price * (is_free ? 1 : usual.cache_write_price / usual.input_price);
    api->caches |= has(node, "cached_input_price") || has(node, "cache_write_price");
    if (has(node, "cached_input_price") && prices->cached_input_price > prices->input_price)
        return FC_REJECT(reader, node, "cached_input_price (%g) exceeds input_price (%g)",
                         prices->cached_input_price, prices->input_price);
    if (has(node, "cache_write_price") && prices->cache_write_price < prices->input_price)
        return FC_REJECT(reader, node,
                         "cache_write_price (%g) is below input_price (%g); it is the whole price of a token "
                         "that is written, so leave it out if writing costs nothing more",
                         prices->cache_write_price, prices->input_price);
    return true;
}

static bool read_prices(struct fc_reader *reader, const struct fc_node *node, struct fc_api *api)
{
    if (!has(node, "input_price") || !has(node, "output_price"))
        return FC_REJECT(reader, node, "api needs '%s', or the `name` of an offer",
                         has(node, "input_price") ? "output_price" : "input_price");
    if (!complete_prices(reader, node, (struct fc_token_prices){0}, &api->prices, api))
        return false;
    struct fc_token_prices *tiers = api->long_context.items;
    const struct fc_node *entry = api->long_context.count ? fc_node_get(node, "long_context")->first : NULL;
    for (size_t i = 0; entry; i++, entry = entry->next) {
        if (i && tiers[i].above <= tiers[i - 1].above)
            return FC_REJECT(reader, entry, "`above` must rise from one tier to the next");
        if (!complete_prices(reader, entry, api->prices, &tiers[i], api))
            return false;
    }
    return true;
}

static bool check_terms(struct fc_reader *reader, const struct fc_node *node, const struct fc_api *api)
{
    const struct {
        const char *key, *needs;
        bool is_met;
    } terms[] = {{"cache_lifetime", "cached_input_price", api->caches},
                 {"min_cached_tokens", "cached_input_price", api->caches},
                 {"limits_cached_tokens", "tokens_per_minute and cached_input_price",
                  api->caches && api->tokens_per_minute > 0},
                 {"batch_window", "batch_discount", has(node, "batch_discount")}};
    for (size_t i = 0; i < FC_COUNT(terms); i++)
        if (has(node, terms[i].key) && !terms[i].is_met)
            return FC_REJECT(reader, fc_node_get(node, terms[i].key), "%s means nothing without %s",
                             terms[i].key, terms[i].needs);
    return true;
}

bool fc_read_api(struct fc_reader *reader, struct fc_node *node, struct fc_api *api)
{
    /* The cache's defaults are what OpenAI and Anthropic document as the least. */
    *api = (struct fc_api){.cache_lifetime = 5 * FC_MINUTE,
                           .min_cached_tokens = 1024,
                           .batch_window = FC_DAY,
                           .max_concurrency = INT_MAX,
                           .max_model_len = FC_MAX_TOKENS,
                           .limits_cached_tokens = true};
    if (node->kind == FC_SCALAR && node->text[0])
        return FC_REJECT(
            reader, node,
            "an API's speed is not in the catalog; measure it, and write {name: %.80s, ttft: ..., tpot: ...}",
            node->text);
    if (!fc_expect(reader, node, FC_MAP))
        return false;
    drop_nulls(node);
    api->states_cache_terms = has(node, "cache_lifetime") || has(node, "min_cached_tokens");
    return look_up_prices(reader, node) && fc_bind(reader, node, fc_api_params, api) &&
           read_prices(reader, node, api) && check_terms(reader, node, api);
}

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "models/serving/layouts.h"
#include "sim/input/hardware/error_band.h"
#include "sim/input/hardware/skypilot.h"
#include "sim/input/purchase/api_offers.h"
#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "tools/cli/hardware/catalog_rows.h"
#include "tools/cli/hardware/replica_options.h"
#include "tools/cli/print/output_file.h"

struct query {
    const struct fc_arguments *arguments;
    struct fc_reader reader;
    const struct fc_catalog *catalog;
    struct fc_words words; /* all must occur in an entry's name, accelerator or vendor */
    struct fc_json json;
    bool as_json, only_apis;
};

static bool refuse_options(const struct query *query, const char *const *names, const char *needs)
{
    for (; *names; names++)
        if (fc_option(query->arguments, *names))
            return FC_FAIL(query->reader.error, FC_NOWHERE, "fleetcast catalog: --%s %s", *names, needs);
    return true;
}

static bool matches(const struct query *query, const struct fc_node *entry)
{
    const char *accelerator = fc_node_text(entry, "accelerator");
    const struct fc_node *device =
        accelerator ? fc_catalog_entry(query->catalog, FC_ACCELERATORS, accelerator) : entry;
    const char *const texts[] = {entry->key, accelerator, fc_node_text(device, "vendor")};
    for (size_t i = 0; i < query->words.count; i++) {
        bool found = false;
        for (size_t j = 0; j < FC_COUNT(texts); j++)
            found |= texts[j] && strcasestr(texts[j], query->words.items[i]);
        if (!found)
            return false;
    }
    return true;
}

static struct fc_listing open_listing(struct query *query, const char *key)
{
    if (query->as_json)
        fc_json_open(&query->json, key, '[');
    return (struct fc_listing){.arena = query->reader.arena,
                               .json = query->as_json ? &query->json : NULL,
                               .sources = fc_option(query->arguments, "sources")};
}

static void close_listing(struct query *query, const struct fc_listing *listing)
{
    if (query->as_json)
        fc_json_close(&query->json, ']');
    fc_listing_print(listing);
    if (listing->rows)
        putchar('\n');
}

static size_t list_apis(struct query *query)
{
    struct fc_listing listing = open_listing(query, "apis");
    FC_EACH_CHILD (offer, fc_catalog_apis(&query->reader))
        if (matches(query, offer))
            fc_list_api(offer, &listing);
    close_listing(query, &listing);
    return listing.rows;
}

/* `only` is FC_SECTIONS for all. */
static bool list_sections(struct query *query, enum fc_section only)
{
    size_t rows = 0;
    if (query->as_json)
        fc_json_open(&query->json, NULL, '{');
    for (enum fc_section section = 0; section <= FC_PROVIDERS; section++) {
        if (query->only_apis || (only != FC_SECTIONS && only != section))
            continue;
        struct fc_listing listing = open_listing(query, fc_catalog_params[section].name);
        FC_EACH_CHILD (entry, query->catalog->sections[section])
            if (matches(query, entry) &&
                !fc_list_entry(&query->reader, query->catalog, section, entry, &listing))
                return false;
        close_listing(query, &listing);
        rows += listing.rows;
    }
    rows += only == FC_SECTIONS ? list_apis(query) : 0;
    if (query->as_json)
        fc_json_close(&query->json, '}');
    else
        puts(rows ? "--sources shows each entry's source, assumptions and warnings (*)."
                  : "No entry matches.");
    return true;
}

static int by_price(const void *left, const void *right)
{
    const struct fc_catalog_fit *a = left, *b = right;
    double x = isnan(a->price) ? INFINITY : a->price, y = isnan(b->price) ? INFINITY : b->price;
    return x != y ? (x > y) - (x < y) : strcmp(a->instance.name, b->instance.name);
}

static bool read_model(struct query *query, struct fc_sharding *sharding)
{
    static const struct fc_param precision = {
        .name = "precision", .kind = FC_PARAM_CHOICE, .choices = fc_precision_names};
    static const struct fc_param kv_precision = {
        .name = "kv-precision", .kind = FC_PARAM_CHOICE, .choices = fc_kv_precision_names};
    const struct fc_model *model =
        fc_read_model(&query->reader, query->catalog, fc_option_node(query->arguments, "model"));
    const struct fc_software *software = model ? fc_default_software(&query->reader, query->catalog) : NULL;
    if (!software)
        return false;
    *sharding = (struct fc_sharding){.model = model,
                                     .precision = model->precision,
                                     .software = software,
                                     .gpu_memory_utilization = software->gpu_memory_utilization};
    if (!fc_option_bind(query->arguments, &precision, &sharding->precision))
        return false;
    sharding->precision = fc_served_precision(model, sharding->precision);
    if (!fc_option_bind(query->arguments, &kv_precision, &sharding->kv_precision))
        return false;
    if (sharding->kv_precision == FC_KV_AUTO)
        sharding->kv_precision = model->quantization.kv_precision;
    return true;
}

/* A replica may span nodes only where a rack links them, or the network between them is known. */
static void find_fit(struct query *query, struct fc_catalog_fit *fit, int max_nodes, int64_t tokens)
{
    const struct fc_instance *instance = &fit->instance;
    int nodes =
        instance->network > 0 ? max_nodes : FC_MIN(max_nodes, fc_link_domain(instance) / instance->gpus);
    fit->kv_tokens = fc_smallest_sharding(&fit->sharding, instance, nodes, tokens,
                                          fc_kv_room_doubt(&query->reader, query->catalog, 0));
    struct fc_hardware replica = {.instance = *instance, .sharding = fit->sharding};
    replica.engine.gpus = fit->sharding.tensor_parallel * fit->sharding.pipeline_parallel;
    fit->price = fc_replica_price(instance, fc_whole_price(instance), replica.engine.gpus);
    fit->basis = fc_performance_bases[instance->accelerator
                                          ? fc_step_time_band(&query->reader, query->catalog, &replica).basis
                                          : FC_ESTIMATED];
}

static void print_model_json(struct fc_json *json, const struct fc_sharding *sharding)
{
    const struct fc_model *model = sharding->model;
    struct fc_kv_sizes sizes = fc_whole_kv_sizes(model, FC_KV_BF16);
    fc_json_text(json, "model", model->name);
    fc_json_number(json, "parameters", fc_model_parameters(model));
    fc_json_number(json, "active_parameters", fc_model_active_parameters(model));
    fc_json_text(json, "precision", fc_precision_names[sharding->precision]);
    fc_json_text(json, "kv_precision", fc_kv_precision_names[sharding->kv_precision]);
    fc_json_number(json, "weight_bytes", fc_checkpoint_bytes(sharding));
    fc_json_number(json, "kv_bytes_per_token", fc_attention_bytes(&sizes));
    fc_json_number(json, "index_bytes_per_token", sizes.index_per_token);
    fc_json_number(json, "state_bytes_per_request", sizes.per_request);
}

static bool list_fits(struct query *query)
{
    static const struct fc_param nodes_param = {.name = "nodes", .kind = FC_PARAM_INT, .min = 1, .max = 64};
    static const struct fc_param tokens_param = {.name = "kv-tokens", .kind = FC_PARAM_INT64, .min = 1};
    struct fc_arena *arena = query->reader.arena;
    struct fc_sharding sharding;
    int max_nodes = 1;
    int64_t tokens = 8192;
    if (!read_model(query, &sharding) || !fc_option_bind(query->arguments, &nodes_param, &max_nodes) ||
        !fc_option_bind(query->arguments, &tokens_param, &tokens))
        return false;
    const struct fc_node *instances = query->catalog->sections[FC_INSTANCES];
    struct fc_catalog_fit *fits = FC_NEW(arena, struct fc_catalog_fit, instances->count);
    size_t count = 0, unfit = 0;
    FC_EACH_CHILD (entry, instances) {
        if (!matches(query, entry))
            continue;
        fits[count].sharding = sharding;
        if (!fc_catalog_instance(&query->reader, query->catalog, entry, &fits[count].instance))
            return false;
        find_fit(query, &fits[count], max_nodes, tokens);
        bool starts = fits[count].kv_tokens &&
                      !fc_why_not_starting(arena, &fits[count].sharding, fits[count].instance.accelerator);
        ++*(starts ? &count : &unfit);
    }
    qsort(fits, count, sizeof *fits, by_price);

    fc_print_warnings(&query->reader.warnings);
    if (query->as_json) {
        fc_json_open(&query->json, NULL, '{');
        print_model_json(&query->json, &sharding);
    } else {
        printf("%s has %.1f GB of weights at %s. The smallest replica with room for %s KV tokens:\n\n",
               sharding.model->name, fc_checkpoint_bytes(&sharding) / 1e9,
               fc_precision_names[sharding.precision], fc_show_number(arena, (double)tokens, 0));
    }
    struct fc_listing listing = open_listing(query, "fits");
    for (size_t i = 0; i < count; i++)
        fc_list_fit(&fits[i], &listing);
    close_listing(query, &listing);
    if (query->as_json)
        fc_json_close(&query->json, '}');
    else
        printf("%zu instances fit and %zu do not, for lack of memory or kernels.\n"
               "--nodes lets a replica span those whose network is known.\n"
               "A low price is not a low cost per token: see fleetcast knee. --sources explains each *.\n",
               count, unfit);
    return true;
}

static enum fc_status import_prices(struct query *query)
{
    const struct fc_arguments *arguments = query->arguments;
    struct fc_skypilot_import import = {fc_option(arguments, "import"), fc_option(arguments, "provider"),
                                        fc_option(arguments, "region"), fc_option(arguments, "date")};
    fc_time date;
    if (!import.provider || !import.provider[0] || strchr(import.provider, '/') ||
        arguments->operands.count) {
        fc_error_set(arguments->error, FC_NOWHERE,
                     "usage: fleetcast catalog --import vms.csv --provider NAME [--region NAME] [-o FILE]");
        return FC_BAD_INPUT;
    }
    if (import.date && !fc_parse_date(import.date, &date)) {
        fc_error_set(arguments->error, FC_NOWHERE, "--date: expected a date such as 2026-01-05, got '%s'",
                     import.date);
        return FC_BAD_INPUT;
    }
    const struct fc_node *root = fc_import_skypilot(&query->reader, query->catalog, &import);
    if (!root)
        return FC_BAD_INPUT;
    const char *output = fc_option(arguments, "output");
    output = fc_is_standard_output(output) ? NULL : output;
    static const struct fc_file_kind kind = {
        "a catalog that `fleetcast catalog --import` wrote",
        "^version: [0-9]+\ninstances:\n.*source: \"the SkyPilot catalog, "};
    enum fc_status status =
        output ? fc_save_yaml(arguments, &(struct fc_output){output, &kind, query->reader.inputs}, root)
               : FC_DONE;
    if (status != FC_DONE)
        return status;
    fc_print_warnings(&query->reader.warnings);
    if (query->as_json)
        fc_json_tree(&query->json, NULL, root);
    else if (output)
        printf("Wrote %zu instances to %s. Name it in a scenario as catalog.\n",
               fc_node_get(root, "instances")->count, output);
    else
        fputs(fc_yaml_format(arguments->arena, root), stdout);
    return FC_DONE;
}

/* Off the front of the words, if it is there. */
static bool take_word(struct fc_words *words, const char *word)
{
    if (!words->count || strcasecmp(words->items[0], word) != 0)
        return false;
    *words = (struct fc_words){words->items + 1, words->count - 1};
    return true;
}

static enum fc_section take_section(struct fc_words *words)
{
    for (enum fc_section section = 0; section <= FC_PROVIDERS; section++)
        if (take_word(words, fc_catalog_params[section].name))
            return section;
    return FC_SECTIONS;
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    static const char *const for_import[] = {"provider", "region", "date", "output", NULL};
    static const char *const for_model[] = {"precision", "kv-precision", "nodes", "kv-tokens", NULL};
    static const char *const for_listing[] = {"model", "sources", NULL};
    struct query query = {.arguments = arguments,
                          .reader = {.arena = arguments->arena, .error = arguments->error},
                          .words = arguments->operands,
                          .as_json = fc_option(arguments, "json")};
    bool importing = fc_option(arguments, "import"), fitting = fc_option(arguments, "model");
    if (!(importing
              ? refuse_options(&query, for_listing, "does not go with --import")
              : refuse_options(&query, for_import, "needs --import; to filter a list, give plain words")) ||
        (!fitting && !refuse_options(&query, for_model, "needs --model")) ||
        !(query.catalog = fc_catalog_option(arguments, &query.reader)))
        return FC_BAD_INPUT;
    if (importing)
        return import_prices(&query);
    query.only_apis = take_word(&query.words, "apis");
    enum fc_section section = query.only_apis ? FC_SECTIONS : take_section(&query.words);
    if (fitting && (query.only_apis || (section != FC_SECTIONS && section != FC_INSTANCES))) {
        fc_error_set(arguments->error, FC_NOWHERE, "fleetcast catalog: --model lists instances, not %s",
                     arguments->operands.items[0]);
        return FC_BAD_INPUT;
    }
    return (fitting ? list_fits(&query) : list_sections(&query, section)) ? FC_DONE : FC_BAD_INPUT;
}

static const struct fc_option options[] = {
    {.name = "sources", .help = "Show where each entry's figures come from, and what is assumed"},
    FC_MODEL_OPTIONS,
    {.name = "kv-tokens",
     .value = "N",
     .help = "With --model: the KV room that a replica needs; default 8192"},
    {.name = "nodes",
     .value = "N",
     .help = "With --model: the most nodes that a replica may span; default 1"},
    {.name = "import", .value = "FILE", .help = "Turn a SkyPilot vms.csv into a catalog file"},
    {.name = "provider", .value = "NAME", .help = "With --import: whose prices they are, such as aws"},
    {.name = "region", .value = "NAME", .help = "With --import: the region to take"},
    {.name = "date", .value = "DATE", .help = "With --import: when the prices held"},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "With --import: write it here, not to standard output"},
    FC_FORCE_OPTION,
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_catalog = {
    "catalog",
    "[accelerators|models|instances|providers|apis] [WORD...]",
    "List hardware, models and prices; show where a model fits; import prices",
    0,
    SIZE_MAX,
    options,
    run};

#include "sim/input/hardware/profile.h"

#include <math.h>
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/hardware/engine_settings.h"
#include "sim/input/hardware/error_band.h"
#include "sim/input/text/bind.h"
#include "sim/input/text/yaml.h"

/* The longest in the measurements behind the catalog's constants. */
enum { MEASURED_PROMPT = 32768 };

static const struct fc_param range_params[] = {
    {FC_FIELD(struct fc_measured_range, min, REAL), .required = true, .help = "The least that was measured"},
    {FC_FIELD(struct fc_measured_range, max, REAL), .required = true, .help = "The most"},
    {0},
};

#define RANGE(field) FC_FIELD(struct fc_coverage, field, MAP), .required = true, .fields = range_params

static const struct fc_param coverage_params[] = {
    {RANGE(input_tokens), .help = "Mean prompt lengths"},
    {RANGE(output_tokens), .help = "Mean output lengths"},
    {RANGE(sequences), .help = "Mean requests in a step"},
    {0},
};

const struct fc_param fc_profile_params[] = {
    {.name = "version", .required = true, .help = "Of the file's format: 1"},
    {FC_FIELD(struct fc_profile, accelerator, TEXT), .required = true,
     .help = "The accelerator that was measured"},
    {FC_FIELD(struct fc_profile, doubt, TEXT),
     .help = "Why the profile cannot be trusted, if it failed its own test"},
    {.name = "setups",
     .required = true,
     .help = "The models, precisions and parallelisms that were measured"},
    {FC_FIELD(struct fc_profile, constants, MAP), .required = true, .fields = fc_constants_params,
     .help = "The fitted constants"},
    {FC_FIELD(struct fc_profile, measured, MAP), .required = true, .fields = coverage_params,
     .help = "The traffic that was measured"},
    {.name = "fit", .help = "For people: the files, the errors and the constants that the data left open"},
    {0},
};

const struct fc_profile *fc_read_profile(struct fc_reader *reader, struct fc_node *node)
{
    if (node->kind == FC_SCALAR) {
        const struct fc_node *root = fc_expect(reader, node, FC_SCALAR)
                                         ? fc_yaml_load(reader, fc_node_path(reader, node), node->at)
                                         : NULL;
        if (!root || !fc_expect(reader, root, FC_MAP))
            return NULL;
        node->kind = FC_MAP;
        node->text = "";
        node->at = root->at;
        fc_node_underlay(reader->arena, node, root);
    }
    struct fc_profile *profile = FC_NEW(reader->arena, struct fc_profile, 1);
    if (!fc_check_file_version(reader, node) || !fc_bind(reader, node, fc_profile_params, profile))
        return NULL;
    profile->setups = fc_node_get(node, "setups");
    return fc_expect(reader, profile->setups, FC_LIST) ? profile : NULL;
}

/* Settings that are at their defaults add nothing, so a label stays valid when a release adds one. */
static const char *further_settings(struct fc_arena *arena, const struct fc_sharding *sharding)
{
    const char *text = "";
    if (sharding->expert_parallel > 1)
        text = fc_arena_printf(arena, " ep=%d", sharding->expert_parallel);
    if (sharding->data_parallel_attention)
        text = fc_arena_printf(arena, "%s dp-attention", text);
    if (sharding->speculation.draft)
        text = fc_arena_printf(arena, "%s %s=%d", text, fc_draft_names[sharding->speculation.draft],
                               sharding->speculation.tokens);
    if (strcmp(sharding->software->name, FC_DEFAULT_ENGINE) != 0)
        text = fc_arena_printf(arena, "%s %s", text, sharding->software->name);
    return text;
}

const char *fc_setup_label(struct fc_arena *arena, const struct fc_hardware *hardware)
{
    const struct fc_sharding *sharding = &hardware->sharding;
    return fc_arena_printf(arena, "%s %s kv=%s tp=%d pp=%d%s%s%s", sharding->model->name,
                           fc_precision_names[sharding->precision],
                           sharding->kv_precision == FC_KV_FP8 ? "fp8" : "auto", sharding->tensor_parallel,
                           sharding->pipeline_parallel, further_settings(arena, sharding),
                           hardware->engine.enforce_eager ? " eager" : "",
                           hardware->engine.gpus > hardware->instance.gpus
                               ? fc_arena_printf(arena, " on nodes of %d", hardware->instance.gpus)
                               : "");
}

/* Over 1 where the value is far outside the range. A lighter load than was measured errs by little money, so
 * it gets more room than a heavier one. */
static double distance_from(struct fc_measured_range range, double value)
{
    return fmax(value / (2 * range.max), range.min / (4 * value));
}

/* NULL unless the value is far outside the range. */
static const char *tell_gap(struct fc_arena *arena, const char *what, double value,
                            struct fc_measured_range range)
{
    if (!(distance_from(range, value) > 1))
        return NULL;
    const char *measured = rint(range.min) == rint(range.max)
                               ? fc_arena_printf(arena, "from the %.0f", range.max)
                               : fc_arena_printf(arena, "outside the %.0f to %.0f", range.min, range.max);
    return fc_arena_printf(arena, "%s is far %s that its profile was measured at", what, measured);
}

static struct fc_notes list_gaps(struct fc_arena *arena, const struct fc_coverage *measured,
                                 struct fc_traffic_profile traffic)
{
    /* The last has no figure, since every future has its own, and each would be a warning. */
    const char *gaps[] = {
        tell_gap(arena, fc_arena_printf(arena, "%.0f input tokens", traffic.input_tokens),
                 traffic.input_tokens, measured->input_tokens),
        tell_gap(arena, fc_arena_printf(arena, "%.0f output tokens", traffic.output_tokens),
                 traffic.output_tokens, measured->output_tokens),
        tell_gap(arena, "the number of requests in a step", traffic.sequences, measured->sequences)};
    struct fc_notes list = {0};
    for (size_t i = 0; i < FC_COUNT(gaps); i++)
        if (gaps[i])
            fc_notes_add(&list, arena, "%s", gaps[i]);
    return list;
}

/* Of what the profile gains over the catalog. At four times the measured batch about half of that is left, as
 * docs/accuracy.md shows. Other lengths have not been tested so, and keep none. */
static double share_forgotten(const struct fc_coverage *measured, struct fc_traffic_profile traffic)
{
    if (distance_from(measured->input_tokens, traffic.input_tokens) > 1 ||
        distance_from(measured->output_tokens, traffic.output_tokens) > 1)
        return 1;
    return fmin(log2(distance_from(measured->sequences, traffic.sequences)) / 2, 1);
}

const char *fc_limit_calibration(struct fc_reader *reader, const struct fc_catalog *catalog,
                                 struct fc_hardware *hardware, struct fc_traffic_profile traffic)
{
    struct fc_engine *engine = &hardware->engine;
    if (engine->basis != FC_CALIBRATED)
        return NULL;
    const struct fc_coverage *measured = &hardware->profile->measured;
    const struct fc_note *gap = list_gaps(reader->arena, measured, traffic).first;
    if (!gap)
        return NULL;
    engine->basis = FC_ESTIMATED;
    engine->step_time_error +=
        share_forgotten(measured, traffic) *
        fmax(fc_step_time_band(reader, catalog, hardware).error - engine->step_time_error, 0);
    const char *reason = fc_arena_printf(reader->arena,
                                         "estimated for this traffic, within %.0f%%, since at some hours a "
                                         "replica may see what was not measured: %s",
                                         100 * engine->step_time_error, gap->text);
    FC_ADD_FIT(reader, hardware, "step times: %s", reason);
    return reason;
}

void fc_note_extrapolation(const struct fc_hardware *hardware, struct fc_traffic_profile traffic,
                           const char *subject, struct fc_notes *notes, struct fc_arena *arena)
{
    if (hardware->engine.basis == FC_VALIDATED && traffic.input_tokens > 2 * MEASURED_PROMPT)
        fc_notes_add(notes, arena,
                     "%s: its step times were validated up to %d prompt tokens, and this run's mean is far "
                     "beyond; treat them as estimates",
                     subject, MEASURED_PROMPT);
    if (!hardware->profile)
        return;
    for (const struct fc_note *gap = list_gaps(arena, &hardware->profile->measured, traffic).first; gap;
         gap = gap->next)
        fc_notes_add(notes, arena, "%s: %s; measure there too, and calibrate again", subject, gap->text);
}

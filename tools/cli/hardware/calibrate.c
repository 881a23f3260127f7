#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/text/bind.h"
#include "tools/cli/hardware/calibrate_report.h"
#include "tools/cli/hardware/replica_options.h"
#include "tools/cli/print/output_file.h"

/* Adds COLUMN=VALUE,VALUE to a filter. */
static bool add_condition(struct fc_reader *reader, const char *flag, const char *text,
                          struct fc_node **filter)
{
    struct fc_location at = {.flag = flag};
    char *values = fc_arena_printf(reader->arena, "%s", text), *column = strsep(&values, "=");
    if (!values)
        return FC_FAIL(reader->error, at, "expected COLUMN=VALUE or COLUMN=VALUE,VALUE, got '%s'", text);
    for (char *c = column; *c; c++)
        *c = *c == ' ' || *c == '-' ? '_' : (char)tolower((unsigned char)*c);
    if (!*filter)
        *filter = fc_node_new(reader->arena, FC_MAP, at);
    if (fc_node_get(*filter, column))
        return FC_FAIL(reader->error, at, "%s is given twice; list its values with commas", column);
    fc_node_put(*filter, column, fc_comma_list(reader->arena, values, at));
    return true;
}

static bool read_files(const struct fc_arguments *arguments, struct fc_reader *reader, bool whole_logs,
                       struct fc_measurements *list)
{
    static const struct fc_param spread = {.name = "length-spread", .kind = FC_PARAM_SHARE};
    struct fc_words conditions = fc_option_values(arguments, "where");
    struct fc_node *where = NULL;
    for (size_t i = 0; i < conditions.count; i++)
        if (!add_condition(reader, "--where", conditions.items[i], &where))
            return false;
    struct fc_measurement_options options = {where, NAN, whole_logs};
    if (!fc_option_bind(arguments, &spread, &options.length_spread))
        return false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!fc_read_measurements(reader, arguments->operands.items[i], &options, list))
            return false;
    return true;
}

static bool read_kept(const struct fc_arguments *arguments, struct fc_reader *reader, unsigned *kept)
{
    const struct fc_node *option = fc_option_node(arguments, "only");
    if (!option)
        return true;
    const char *names[FC_FITTED_CONSTANTS + 1] = {0};
    for (int i = 0; i < FC_FITTED_CONSTANTS; i++)
        names[i] = fc_constants_params[i].name;
    struct fc_param param = {.name = "constant", .kind = FC_PARAM_CHOICE, .choices = names};
    *kept = ~0U;
    FC_EACH_CHILD (name, fc_comma_list(reader->arena, option->text, option->at)) {
        int index;
        if (!fc_bind_value(reader, name, &param, &index))
            return false;
        *kept &= ~(1U << index);
    }
    return true;
}

static bool read_request(const struct fc_arguments *arguments, struct fc_reader *reader,
                         struct fc_calibration_request *request)
{
    const char *hold_out = fc_option(arguments, "hold-out");
    struct fc_node *filter = NULL;
    *request = (struct fc_calibration_request){
        .catalog = fc_catalog_option(arguments, reader),
        .hold_out_none = hold_out && strcmp(hold_out, "none") == 0,
        .mixed = fc_option(arguments, "mixed"),
        .check_only = fc_option(arguments, "check"),
    };
    if (!request->catalog || !read_kept(arguments, reader, &request->kept) ||
        !(request->settings = fc_replica_settings(arguments, reader)) ||
        (hold_out && !request->hold_out_none && !add_condition(reader, "--hold-out", hold_out, &filter)))
        return false;
    request->hold_out = filter;
    if (fc_option(arguments, "output") && (request->mixed || request->check_only))
        return FC_FAIL(reader->error, FC_NOWHERE,
                       "fleetcast calibrate: --%s makes no profile; leave out --output",
                       request->mixed ? "mixed" : "check");
    if (hold_out && request->check_only)
        return FC_FAIL(reader->error, FC_NOWHERE,
                       "fleetcast calibrate: --check holds out every point; choose some with --where");

    const struct fc_node *name = fc_option_node(arguments, "start");
    if (!name)
        return true;
    const struct fc_node *entry = fc_catalog_require(reader, request->catalog, FC_CONSTANT_SETS, name);
    struct fc_constants *start = FC_NEW(reader->arena, struct fc_constants, 1);
    request->start = start;
    return entry && fc_catalog_constants(reader, entry, start);
}

static enum fc_status run(const struct fc_arguments *arguments)
{
    static const struct fc_file_kind kind = {"a profile that `fleetcast calibrate` wrote",
                                             "^version: [0-9]+\naccelerator: .*\nconstants:.*\nfit:"};
    struct fc_reader reader = {.arena = arguments->arena, .error = arguments->error};
    struct fc_calibration_request request;
    struct fc_measurements measurements = {0};
    struct fc_calibration calibration;
    const char *output = fc_option(arguments, "output");
    bool done = read_request(arguments, &reader, &request) &&
                read_files(arguments, &reader, request.hold_out_none, &measurements) &&
                (!output || fc_can_write(arguments, &(struct fc_output){output, &kind, reader.inputs})) &&
                fc_calibrate(&reader, &request, &measurements, &calibration);
    free(measurements.items);
    /* What was assumed may be why the data was refused. */
    fc_print_warnings(&reader.warnings);
    if (!done)
        return FC_BAD_INPUT;
    if (output && calibration.setback) {
        fc_error_set(
            reader.error, FC_NOWHERE,
            "fleetcast calibrate: no profile is written, since the fit is worse than the constants that it "
            "started from: %s. Keep those, or state the server's engine.max_num_seqs, "
            "max_num_batched_tokens and kv_cache_tokens with --set; without -o, the fit is shown",
            calibration.setback);
        return FC_BAD_INPUT;
    }
    enum fc_status status = output
                                ? fc_save_yaml(arguments, &(struct fc_output){output, &kind, reader.inputs},
                                               fc_calibration_profile(&reader, &calibration))
                                : FC_DONE;
    if (status != FC_DONE || fc_is_standard_output(output))
        return status;

    if (fc_option(arguments, "json")) {
        fc_print_calibration_json(&reader, &calibration, output);
        return FC_DONE;
    }
    fc_print_calibration(reader.arena, &calibration, !request.check_only);
    if (output)
        printf("\nWrote %s. Name it in a scenario as engine.profile.\n", output);
    else if (!request.check_only && !request.mixed && !calibration.setback)
        puts("\nAdd -o FILE to keep this as a profile for scenarios.");
    return FC_DONE;
}

static const struct fc_option options[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "Write the profile"},
    FC_FORCE_OPTION,
    FC_REPLICA_OPTIONS,
    {.name = "where",
     .value = "COLUMN=LIST",
     .repeats = true,
     .help = "Read only these rows, such as gpu=H100; may be repeated"},
    {.name = "hold-out",
     .value = "COLUMN=LIST",
     .help = "Keep these rows out of the fit, or none; default a quarter, or half a log"},
    {.name = "length-spread",
     .value = "SHARE",
     .help = "How far lengths varied around a stated mean, such as 20%"},
    {.name = "check",
     .help = "Fit nothing; compare the catalog, or --set engine.profile=FILE, with the data"},
    {.name = "start", .value = "NAME", .help = "Start from this set of constants in the catalog"},
    {.name = "only", .value = "NAME,NAME,...", .help = "Fit just these constants"},
    {.name = "mixed", .help = "Fit one set of constants to several accelerators"},
    FC_JSON_OPTION,
    {0},
};

const struct fc_command fc_command_calibrate = {
    "calibrate",
    "FILE...",
    "Fit step times to a benchmark's results, a CSV of runs or steps, or a request log",
    1,
    SIZE_MAX,
    options,
    run};

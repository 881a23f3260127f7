/* The files are made in a hidden folder, and take their places only once the scenario is known to load. It is
 * also loaded on the way: for the replica, on which some settings depend, and to fit step times and a target.
 */
#include "sim/study/import/import.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/catalog/accelerator.h"
#include "sim/input/draft.h"
#include "sim/input/hardware/profile.h"
#include "sim/input/scenario_read.h"
#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "sim/output/text/show.h"
#include "sim/study/verification/step_time_fit.h"

#define SCENARIO "today.yaml"
#define PROFILE "profile.yaml"

/* The scenario goes last, so that it never names a file that is not there. */
static const char *const files[] = {FC_TRAFFIC_TABLE, FC_FLEET_TABLE, FC_HISTOGRAM_TABLE,
                                    FC_START_TABLE,   PROFILE,        SCENARIO};

struct staging {
    struct fc_importer *importer;
    struct fc_arena *arena;
    char *folder;
    enum fc_status status; /* of a failure */
};

static const char *path_in(struct fc_arena *arena, const char *folder, const char *name)
{
    return fc_arena_printf(arena, "%s%s%s", folder, folder[0] && folder[strlen(folder) - 1] == '/' ? "" : "/",
                           name);
}

static bool cannot_write(struct staging *staging)
{
    staging->status = FC_FAILED;
    return FC_FAIL(staging->importer->reader->error, FC_IN_FILE(staging->importer->request->folder),
                   "cannot write: %s", strerror(errno));
}

/* Where the hidden folder goes; NULL after an error. An earlier import is there to be edited, so it is kept.
 */
static const char *check_folder(struct fc_reader *reader, const struct fc_import_request *request)
{
    struct stat status;
    bool exists = stat(request->folder, &status) == 0;
    const char *place =
        exists ? request->folder : dirname(fc_arena_printf(reader->arena, "%s", request->folder));
    if (access(path_in(reader->arena, place, "."), W_OK) != 0) {
        fc_error_set(reader->error, FC_IN_FILE(request->folder), "cannot write a folder here: %s",
                     strerror(errno));
        return NULL;
    }
    for (size_t i = 0; exists && !request->force && i < FC_COUNT(files); i++) {
        const char *path = path_in(reader->arena, request->folder, files[i]);
        if (lstat(path, &status) == 0) {
            fc_error_set(reader->error, FC_IN_FILE(path),
                         "this is already there; name another folder, or give --force");
            return NULL;
        }
    }
    return place;
}

static FILE *create(struct staging *staging, const char *name)
{
    return fopen(path_in(staging->arena, staging->folder, name), "w");
}

static bool finish(struct staging *staging, FILE *stream)
{
    bool whole = fflush(stream) == 0 && !ferror(stream) && fsync(fileno(stream)) == 0;
    return (fclose(stream) == 0 && whole) || cannot_write(staging);
}

static bool write_table(struct staging *staging, const char *name, const struct fc_observed *observed,
                        void (*write)(FILE *stream, const struct fc_observed *observed))
{
    FILE *stream = create(staging, name);
    if (!stream)
        return cannot_write(staging);
    write(stream, observed);
    return finish(staging, stream);
}

static bool write_yaml(struct staging *staging, const char *name, const struct fc_node *root,
                       const struct fc_notes *assumed)
{
    FILE *stream = create(staging, name);
    if (!stream)
        return cannot_write(staging);
    if (assumed)
        fputs("# Written by `fleetcast import`. Check what it assumed, and then run `fleetcast verify` on "
              "it.\n",
              stream);
    for (const struct fc_note *note = assumed ? assumed->first : NULL; note; note = note->next)
        fprintf(stream, "# - %s\n", fc_printable(staging->arena, note->text));
    fputs(fc_yaml_format(staging->arena, root), stream);
    return finish(staging, stream);
}

/* Its place in a file that will not be left would mean nothing to the user. */
static void drop_place(const struct staging *staging, struct fc_error *error)
{
    if (strcmp(error->file, path_in(staging->arena, staging->folder, SCENARIO)) == 0)
        fc_error_set(error, FC_NOWHERE,
                     "the imported scenario cannot run: %s\n  --set changes a key of that strategy",
                     error->text + error->cause_at);
}

static struct fc_scenario *write_and_load(struct staging *staging)
{
    const struct fc_importer *importer = staging->importer;
    if (!write_yaml(staging, SCENARIO, importer->root, &importer->import->assumed))
        return NULL;
    struct fc_scenario *scenario = fc_scenario_load(path_in(staging->arena, staging->folder, SCENARIO), NULL,
                                                    0, importer->reader->error);
    if (!scenario)
        drop_place(staging, importer->reader->error);
    return scenario;
}

/* An engine's count of blocks is one of tokens only where every layer keeps them all. */
static void put_kv_pool(struct fc_importer *importer, const struct fc_engine *engine)
{
    const struct fc_production *production = &importer->production;
    struct fc_arena *arena = importer->reader->arena;
    struct fc_node *node = fc_node_get(importer->strategy, "engine");
    if (fc_node_get(node, "kv_cache_tokens"))
        return;
    if (!(production->kv_tokens >= 1) || production->has_several_engines || engine->ranks > 1 ||
        engine->kv.window_tokens != FC_NO_WINDOW || engine->kv.state_units) {
        FC_ASSUME(importer, "KV pool: the metrics do not give it, so it is estimated from the GPUs' memory.");
        return;
    }
    fc_node_printf(arena, node, "kv_cache_tokens", "%.0f", production->kv_tokens);
    FC_FOUND_OUT(importer, "KV pool: %s tokens.", fc_show_number(arena, production->kv_tokens, 0));
}

/* A plan keeps to what the team can have today, until the scenario says otherwise. */
static void put_plan(struct fc_importer *importer, const struct fc_scenario *scenario)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_hardware *hardware = &scenario->strategies->deployments->pools->hardware;
    const char *name = hardware->instance.name;
    struct fc_node *plan = fc_node_section(arena, importer->root, "plan"),
                   *defaults = fc_node_section(arena, importer->root, "defaults");
    const struct fc_node *engine = fc_node_get(importer->strategy, "engine");
    if (strchr(name, '/'))
        fc_node_append(
            fc_node_put(plan, "providers", fc_node_new(arena, FC_LIST, FC_NOWHERE)),
            fc_node_scalar(arena, fc_arena_printf(arena, "%.*s", (int)strcspn(name, "/"), name), FC_NOWHERE));
    if (hardware->instance.accelerator && hardware->instance.accelerator->vendor)
        fc_node_append(fc_node_put(plan, "vendors", fc_node_new(arena, FC_LIST, FC_NOWHERE)),
                       fc_node_scalar(arena,
                                      fc_arena_printf(arena, "%s", hardware->instance.accelerator->vendor),
                                      FC_NOWHERE));
    fc_node_printf(arena, plan, "spot", importer->production.uses_spot ? "true" : "false");
    struct fc_node *inherited = fc_node_section(arena, defaults, "engine");
    fc_node_printf(arena, inherited, "name", "%s", importer->selection.engine);
    if (importer->engine_version)
        fc_node_printf(arena, inherited, "version", "%s", importer->engine_version);
    if (importer->max_model_len && fc_has_room_to_lengthen(importer, hardware->engine.max_model_len))
        fc_node_printf(arena, inherited, "max_model_len", "%s", importer->max_model_len);
    else if (importer->max_model_len)
        FC_ASSUME(importer, "Context: a plan's candidates take more than today's, since its futures may "
                            "lengthen requests past that.");
    fc_node_printf(arena, inherited, "precision", "%s", fc_precision_names[hardware->sharding.precision]);
    if (hardware->sharding.kv_precision == FC_KV_FP8 || fc_node_get(engine, "kv_precision"))
        fc_node_printf(arena, inherited, "kv_precision",
                       hardware->sharding.kv_precision == FC_KV_FP8 ? "fp8" : "auto");
}

static bool complete_from_replica(struct staging *staging)
{
    struct fc_importer *importer = staging->importer;
    struct fc_scenario *scenario = write_and_load(staging);
    if (!scenario)
        return false;
    const struct fc_deployment *deployment = scenario->strategies->deployments;
    const struct fc_pool *pool = deployment->pools;
    FC_FOUND_OUT(importer, "Replica: %s on %s, at %s an hour a node.",
                 fc_setup_label(staging->arena, &pool->hardware), pool->hardware.instance.name,
                 fc_show_money(staging->arena, pool->price));
    if (!fc_node_get(fc_node_get(importer->strategy, "instance"), "price"))
        FC_ASSUME(importer, "Price: the catalog's, on demand. `verify --bill` finds what you really pay.");
    double ready = importer->production.observed.fleet[FC_SEEN_READY][0];
    if (!deployment->scaling.is_constant && round(ready) > deployment->scaling.min)
        fc_node_default(staging->arena, fc_node_get(importer->strategy, "scaling"), "initial", "%.0f",
                        fmin(round(ready), deployment->scaling.max));
    put_kv_pool(importer, &pool->hardware.engine);
    fc_fit_lengths_to_context(importer, pool->hardware.engine.max_model_len);
    fc_spread_cache_hits(importer, &pool->hardware.engine);
    put_plan(importer, scenario);
    fc_scenario_free(scenario);
    return true;
}

static bool add_profile(struct staging *staging)
{
    struct fc_importer *importer = staging->importer;
    struct fc_arena *arena = staging->arena;
    struct fc_scenario *scenario = write_and_load(staging);
    if (!scenario)
        return false;
    struct fc_step_time_fit fit =
        fc_fit_step_times(arena, scenario, scenario->source->catalog, &importer->by_window);
    fc_scenario_free(scenario);
    if (!fit.profile) {
        FC_ASSUME(importer, "Step times: not calibrated, since %s.", fit.remark);
        return true;
    }
    FC_FOUND_OUT(importer, "Step times: %s.", fit.remark);
    fc_node_printf(arena, fc_node_get(importer->strategy, "engine"), "profile", PROFILE);
    fc_node_append(
        fc_node_put(fc_node_get(importer->root, "plan"), "profiles", fc_node_new(arena, FC_LIST, FC_NOWHERE)),
        fc_node_scalar(arena, PROFILE, FC_NOWHERE));
    return write_yaml(staging, PROFILE, fit.profile, NULL);
}

static bool correct_scaling(struct staging *staging)
{
    enum { CORRECTIONS = 2 };
    bool done = true;
    for (int i = 0; done && staging->importer->fitted_target > 0 && i < CORRECTIONS; i++) {
        struct fc_scenario *scenario = write_and_load(staging);
        done = scenario && fc_correct_scaling(staging->importer, scenario);
        fc_scenario_free(scenario);
    }
    return done;
}

static bool write_files(struct staging *staging)
{
    struct fc_importer *importer = staging->importer;
    const struct fc_observed *observed = &importer->production.observed;
    const struct fc_observed traffic = {observed->from, observed->step, .steps = observed->steps,
                                        .fleet[FC_SEEN_REQUESTS] = importer->curve};
    if (!write_table(staging, FC_TRAFFIC_TABLE, &traffic, fc_write_fleet_table) ||
        !write_table(staging, FC_FLEET_TABLE, observed, fc_write_fleet_table) ||
        !write_table(staging, FC_HISTOGRAM_TABLE, observed, fc_write_histogram_table) ||
        !write_table(staging, FC_START_TABLE, observed, fc_write_start_table))
        return false;
    struct fc_node *key = fc_node_section(staging->arena, importer->root, "observed");
    fc_node_printf(staging->arena, key, "fleet", FC_FLEET_TABLE);
    fc_node_printf(staging->arena, key, "histograms", FC_HISTOGRAM_TABLE);
    fc_node_printf(staging->arena, key, "starts", FC_START_TABLE);
    fc_node_printf(staging->arena, key, "fitted_until", "%s", fc_format_date(observed->fitted_until).text);
    struct fc_scenario *scenario =
        complete_from_replica(staging) && add_profile(staging) && correct_scaling(staging)
            ? write_and_load(staging)
            : NULL;
    if (scenario)
        fc_notes_add_all(&importer->reader->warnings, staging->arena, &scenario->warnings);
    fc_scenario_free(scenario);
    return scenario != NULL;
}

static bool move_files(struct staging *staging)
{
    const char *folder = staging->importer->request->folder;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return cannot_write(staging);
    for (size_t i = 0; i < FC_COUNT(files); i++)
        if (rename(path_in(staging->arena, staging->folder, files[i]),
                   path_in(staging->arena, folder, files[i])) != 0 &&
            errno != ENOENT)
            return cannot_write(staging);
    return true;
}

static enum fc_status deliver(struct fc_importer *importer, const char *place)
{
    struct fc_arena *arena = importer->reader->arena;
    struct staging staging = {importer, arena, (char *)path_in(arena, place, ".fleetcast-import-XXXXXX"),
                              FC_BAD_INPUT};
    if (!mkdtemp(staging.folder)) {
        cannot_write(&staging);
        return staging.status;
    }
    bool done = write_files(&staging) && move_files(&staging);
    for (size_t i = 0; i < FC_COUNT(files); i++)
        unlink(path_in(arena, staging.folder, files[i]));
    rmdir(staging.folder);
    return done ? FC_DONE : staging.status;
}

static bool outline(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_observed *observed = &importer->production.observed;
    importer->by_window = fc_observed_by_window(arena, observed);
    importer->import->from = observed->from;
    importer->import->to = fc_observed_end(observed);
    if (fc_window_total(importer->by_window.fleet[FC_SEEN_REQUESTS],
                        (struct fc_window_set){0, observed->windows}) < 1)
        return FC_FAIL(importer->reader->error, FC_NOWHERE, "the engines served no request in this period");
    struct fc_node *root = importer->root = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    importer->workload = fc_node_section(arena, fc_node_section(arena, root, "workloads"), "production");
    fc_node_section(arena, root, "defaults");
    importer->strategy = fc_node_section(arena, fc_node_section(arena, root, "strategies"), "today");
    fc_node_printf(arena, importer->workload, "model", "null");
    fc_import_workload(importer);
    fc_import_cold_start(importer);
    return fc_import_strategy(importer);
}

enum fc_status fc_import(struct fc_reader *reader, const struct fc_import_request *request,
                         struct fc_import *import)
{
    struct fc_importer importer = {reader, request, import};
    *import = (struct fc_import){path_in(reader->arena, request->folder, SCENARIO)};
    const char *place = check_folder(reader, request);
    return place &&
                   fc_select_deployment(reader, &request->source, &request->selection, &importer.selection) &&
                   fc_read_production(reader, &request->source, &importer.selection, request->step,
                                      &importer.production) &&
                   outline(&importer)
               ? deliver(&importer, place)
               : FC_BAD_INPUT;
}

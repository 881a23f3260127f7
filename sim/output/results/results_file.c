#include "sim/output/results/results_parts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/input/plan_read.h"
#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "sim/output/results/row_writer.h"
#include "sim/output/results/seal.h"

static void fail(struct fc_results *results, int failure)
{
    errno = failure;
    fc_h5_check(results->h5, -1);
}

/* A variant with a run that failed has no figures that could be trusted. */
static const char *reason_against(struct fc_results *results, const struct fc_listed_variant *variant)
{
    for (const struct fc_saved_run *run = variant->runs; run < variant->runs + variant->run_count; run++) {
        if (!fc_run_failed(run))
            continue;
        const char *reason = fc_saved_summary(results->saved, run, NULL, &results->arena);
        if (!reason)
            fail(results, EIO);
        return reason ? reason : "";
    }
    return variant->info->reason;
}

static void list_variants(struct fc_results *results)
{
    const struct fc_saved_runs *saved = results->saved;
    size_t most = (size_t)saved->info.variant_count, next = 0;
    results->strategies.items = FC_NEW(&results->arena, struct fc_listed_variant, most);
    results->infeasible.items = FC_NEW(&results->arena, struct fc_listed_variant, most);
    for (int i = 0; i < saved->info.variant_count; i++) {
        struct fc_listed_variant variant = {&saved->info.variants[i],
                                            saved->count ? &saved->runs[next] : NULL};
        for (; next < saved->count && saved->runs[next].variant == i; next++)
            variant.run_count++;
        variant.reason = variant.runs ? reason_against(results, &variant) : variant.info->reason;
        if (variant.reason[0]) {
            results->infeasible.items[results->infeasible.count++] = variant;
        } else if (variant.run_count) {
            results->strategies.items[results->strategies.count++] = variant;
            results->replications = FC_MAX(results->replications, saved->runs[next - 1].replication + 1);
        }
    }
    for (int i = 0; i < results->strategies.count; i++)
        results->has_gaps |= results->strategies.items[i].run_count < results->replications;
}

static void write_number(struct fc_h5 *h5, const char *name, int64_t value)
{
    fc_h5_attribute(h5, h5->file, name, H5T_NATIVE_INT64, 0, &value);
}

static void write_seconds(struct fc_h5 *h5, const char *name, fc_time time)
{
    fc_h5_attribute(h5, h5->file, name, H5T_NATIVE_DOUBLE, 0, &(double){fc_seconds(time)});
}

/* A resolved scenario spells out its `uncertainty`, unless that is none. */
static void describe_futures(struct fc_results *results, const char *scenario)
{
    struct fc_arena scratch = {0};
    struct fc_error error;
    struct fc_reader reader = {.arena = &scratch, .error = &error};
    const struct fc_node *root = fc_yaml_parse(&reader, scenario, "scenario"),
                         *uncertainty = fc_node_get(root, "uncertainty");
    const char *stated = fc_node_text(fc_node_get(root, "plan"), "holds_in");
    long double share;
    bool has_futures = uncertainty && uncertainty->kind == FC_MAP;
    if (has_futures)
        write_number(results->h5, "futures", 1);
    if ((stated && fc_parse_share(stated, &share)) ||
        (has_futures && fc_parse_share(FC_USUAL_HOLDS_IN, &share)))
        fc_h5_attribute(results->h5, results->h5->file, "holds_in", H5T_NATIVE_DOUBLE, 0,
                        &(double){(double)share});
    fc_arena_free(&scratch);
}

static void write_provenance(struct fc_results *results)
{
    struct fc_h5 *h5 = results->h5;
    const struct fc_study_info *info = results->info;
    int64_t finished = (int64_t)results->saved->count, planned = fc_planned_runs(info);
    bool is_partial = !results->saved->is_finished || info->shards > 1;
    fc_h5_attribute(h5, h5->file, "format_version", H5T_NATIVE_INT, 0, &(int){FC_FORMAT_VERSION});
    fc_h5_text(h5, h5->file, "fleetcast_version", info->version);
    write_seconds(h5, "duration_seconds", info->duration);
    write_seconds(h5, "interval_seconds", info->interval);
    write_seconds(h5, "burn_in_seconds", info->burn_in);
    fc_h5_text(h5, h5->file, "scenario", info->scenario);
    fc_h5_text(h5, h5->file, "input_checksums", info->inputs);
    fc_h5_text(h5, h5->file, "price_sources", info->price_sources);
    write_number(h5, "is_partial", is_partial);
    write_number(h5, "runs_finished", finished);
    write_number(h5, "runs_planned", is_partial ? FC_MAX(planned, finished) : finished);
    describe_futures(results, info->scenario);
    if (!info->axis_count)
        return;
    const char *names = "";
    for (int i = 0; i < info->axis_count; i++)
        names = fc_arena_printf(&results->arena, "%s%s\n", names, info->axes[i].name);
    fc_h5_text(h5, h5->file, "sweep_axes", names);
    fc_h5_text(h5, h5->file, "first_variant", info->first_variant);
}

static void write_run_rows(struct fc_results *results, struct fc_row_writer **writers, int tables,
                           int strategy, const struct fc_saved_run *run, struct fc_codec *codec)
{
    for (int64_t key = run->first_key; key < run->keys[FC_FORM_SERIES] && !results->h5->failure; key++) {
        int table = -1;
        if (fc_store_get(results->saved->store, key, codec) == FC_RECORD_ROWS)
            FC_CODE(codec, table);
        if (table < 0 || table >= tables) {
            fail(results, EIO);
            return;
        }
        size_t size = (size_t)fc_column_count(fc_row_tables[table]) * sizeof(double);
        while (writers[table] && codec->at < codec->size && !codec->failed) {
            double cells[FC_MOST_COLUMNS];
            fc_code(codec, cells, size);
            fc_row_writer_add(writers[table], strategy, run->replication, cells);
        }
    }
}

static void write_rows(struct fc_results *results)
{
    int64_t bytes = 0;
    for (const struct fc_saved_run *run = results->saved->runs;
         run < results->saved->runs + results->saved->count; run++)
        bytes += run->row_bytes;
    int tables = 0;
    while (fc_row_tables[tables])
        tables++;
    struct fc_row_writer **writers = FC_NEW(&results->arena, struct fc_row_writer *, (size_t)tables);
    for (int i = 0; i < tables; i++)
        if (!fc_row_tables[i]->on_request ||
            (results->info->log_requests && !results->assembly->summaries_only))
            writers[i] =
                fc_row_writer_define(results->h5, fc_row_tables[i],
                                     bytes / (int64_t)sizeof(double) / fc_column_count(fc_row_tables[i]),
                                     &results->info->labels, &results->arena);
    struct fc_codec codec = {0};
    for (int s = 0; s < results->strategies.count; s++)
        for (int r = 0; r < results->strategies.items[s].run_count; r++)
            write_run_rows(results, writers, tables, s, &results->strategies.items[s].runs[r], &codec);
    free(codec.bytes);
    for (int i = 0; i < tables; i++)
        if (writers[i])
            fc_row_writer_flush(writers[i]);
}

/* A part carries a copy of its store too, from which `merge` writes the very file that one command would
 * have. */
static void embed_records(struct fc_results *results)
{
    enum { PIECE = 1 << 20 };
    struct fc_h5 *h5 = results->h5;
    int descriptor = fc_store_descriptor(results->saved->store);
    hsize_t size = (hsize_t)FC_MAX(lseek(descriptor, 0, SEEK_END), 1);
    hid_t group = fc_h5_group(h5, h5->file, "shard"), space = H5Screate_simple(1, &size, NULL);
    hid_t records = fc_h5_check(h5, H5Dcreate2(h5->file, FC_SHARD_RECORDS, H5T_NATIVE_UCHAR, space,
                                               H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(space);
    fc_h5_attribute(h5, group, "index", H5T_NATIVE_INT, 0, &results->info->shard);
    fc_h5_attribute(h5, group, "count", H5T_NATIVE_INT, 0, &results->info->shards);
    char *piece = FC_NEW(&results->arena, char, PIECE);
    for (hsize_t at = 0; at < size && !h5->failure; at += PIECE) {
        hsize_t count = FC_MIN(size - at, PIECE);
        if (!fc_read_at(descriptor, piece, count, (int64_t)at))
            fail(results, errno);
        fc_h5_write(h5, records, H5T_NATIVE_UCHAR, &at, count, piece);
    }
}

void fc_assemble_results(struct fc_h5 *h5, const struct fc_saved_runs *saved,
                         const struct fc_assembly *assembly)
{
    struct fc_results results = {h5, saved, &saved->info, assembly};
    list_variants(&results);
    write_provenance(&results);
    if (results.strategies.count) {
        for (int form = 0; form < FC_FORMS; form++)
            results.blocks[form] = fc_choose_block(&results, form);
        fc_lay_out_results(&results);
        fc_write_figures(&results, FC_FORM_SUMMARY);
        if (!assembly->summaries_only)
            fc_write_figures(&results, FC_FORM_SERIES);
        write_rows(&results);
    }
    if (results.infeasible.count)
        fc_write_infeasible(&results);
    fc_h5_text(h5, h5->file, "warnings", fc_gather_warnings(&results));
    if (saved->info.shards && fc_store_descriptor(saved->store) >= 0)
        embed_records(&results);
    if (assembly->annotate)
        assembly->annotate(h5, assembly->context);
    fc_arena_free(&results.arena);
}

bool fc_write_results(const struct fc_staged_file *file, const struct fc_saved_runs *saved,
                      const struct fc_assembly *assembly, struct fc_error *error)
{
    struct fc_h5 h5;
    if (fc_h5_create(&h5, file->temporary))
        fc_assemble_results(&h5, saved, assembly);
    if (fc_h5_close(&h5) && !fc_seal_file(file->temporary))
        h5.failure = errno;
    if (!h5.failure)
        return fc_commit_file(file, error);
    fc_discard_file(file);
    return FC_FAIL(error, FC_IN_FILE(file->path), "cannot write: %s", strerror(h5.failure));
}

#include "sim/input/purchase/market_files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/base/random.h"
#include "sim/input/text/bind.h"
#include "sim/input/text/csv.h"
#include "sim/input/text/input_cache.h"
#include "sim/input/text/json.h"
#include "sim/input/text/units.h"
#include "sim/input/traffic/numbering.h"

/* Later than 1973 as a date, and longer than any recording as a span. */
#define EPOCH_SECONDS 1e8L

struct request {
    const char *path;
    struct fc_location from;
    bool prices;
};

struct loader {
    struct fc_reader *reader;
    struct fc_market_file *file;
    bool prices;
    struct fc_numbering numbering; /* of the series: a region's history has thousands */
    struct fc_market_series **series;
    size_t series_capacity;
};

struct row {
    const char *zone, *instance_type, *product;
    fc_time at;
    long double value;
    struct fc_location where;
};

static struct fc_market_series *series_of(struct loader *loader, const struct row *row)
{
    struct fc_arena *arena = loader->reader->arena;
    uint64_t hash = fc_hash_text(fc_hash_text(0, row->instance_type), row->product);
    for (const char *c = row->zone; *c; c++)
        hash = fc_hash(hash, (uint64_t)tolower((unsigned char)*c));
    size_t known = loader->numbering.count, number = fc_number_of(&loader->numbering, hash);
    if (number < known)
        return loader->series[number];
    struct fc_market_series *series = FC_NEW(arena, struct fc_market_series, 1);
    *series = (struct fc_market_series){fc_arena_printf(arena, "%s", row->zone),
                                        fc_arena_printf(arena, "%s", row->instance_type),
                                        fc_arena_printf(arena, "%s", row->product)};
    loader->series = fc_reserve(loader->series, &loader->series_capacity, known + 1, sizeof *loader->series);
    *(known ? &loader->series[known - 1]->next : &loader->file->first) = series;
    return loader->series[number] = series;
}

static bool add_row(struct loader *loader, const struct row *row)
{
    if (!(row->value >= 0 && row->value <= 1e9) || (!loader->prices && row->value != floorl(row->value)))
        return FC_FAIL(loader->reader->error, row->where, "expected %s, got %Lg",
                       loader->prices ? "a price for an hour" : "a whole number of nodes", row->value);
    for (const char *c = row->zone; *c; c++)
        if ((unsigned char)*c < ' ')
            return FC_FAIL(loader->reader->error, row->where,
                           "the name of this record's zone has a control character");
    struct fc_market_series *series = series_of(loader, row);
    series->samples =
        fc_reserve(series->samples, &series->capacity, series->count + 1, sizeof *series->samples);
    series->samples[series->count++] = (struct fc_market_sample){row->at, (double)row->value};
    return true;
}

static bool read_number(struct loader *loader, const struct fc_node *node, long double *value)
{
    return (node->kind == FC_SCALAR && fc_parse_number(node->text, value)) ||
           FC_REJECT(loader->reader, node, "expected a number, got '%.80s'", node->text);
}

static bool read_skypilot(struct loader *loader, const struct fc_node *root)
{
    const struct fc_node *gap = fc_json_get(fc_json_get(root, "metadata"), "gap_seconds"),
                         *data = fc_json_get(root, "data");
    long double seconds;
    if (!gap || !data || data->kind != FC_LIST)
        return FC_REJECT(loader->reader, root,
                         "expected recorded availability, such as {\"metadata\": {\"gap_seconds\": 300}, "
                         "\"data\": [0, 4]}");
    if (!read_number(loader, gap, &seconds))
        return false;
    if (seconds < 0.001 || seconds * (long double)data->count > fc_seconds(FC_LONGEST))
        return FC_REJECT(loader->reader, gap,
                         "gap_seconds must be at least 0.001, and the recording at most 30 years");
    if (fc_json_get(root, "prices"))
        FC_WARN(loader->reader, "%s: its `prices` have no documented unit and are not used; see spot.prices",
                loader->file->path);
    struct row row = {"", "", ""};
    FC_EACH_CHILD (count, data) {
        row.where = count->at;
        if (!read_number(loader, count, &row.value) || !add_row(loader, &row))
            return false;
        loader->file->end = row.at += llroundl(seconds * FC_SECOND);
    }
    return true;
}

static const char *text_or_empty(const struct fc_node *object, const char *key)
{
    const struct fc_node *node = fc_json_get(object, key);
    return node ? node->text : "";
}

static bool read_aws(struct loader *loader, const struct fc_node *record)
{
    const struct fc_node *page = fc_json_get(record, "SpotPriceHistory");
    if (page) {
        FC_EACH_CHILD (child, page)
            if (!read_aws(loader, child))
                return false;
        return true;
    }
    const struct fc_node *time = fc_json_get(record, "Timestamp"), *price = fc_json_get(record, "SpotPrice");
    if (!time || !price)
        return FC_REJECT(loader->reader, record,
                         "expected the output of aws ec2 describe-spot-price-history, whose records have "
                         "Timestamp and SpotPrice");
    struct row row = {text_or_empty(record, fc_json_get(record, "AvailabilityZone") ? "AvailabilityZone"
                                                                                    : "AvailabilityZoneId"),
                      text_or_empty(record, "InstanceType"), text_or_empty(record, "ProductDescription"),
                      .where = price->at};
    loader->file->dated = true;
    if (!fc_parse_date(time->text, &row.at))
        return FC_REJECT(loader->reader, time, "expected a date such as 2026-03-02T14:10:55Z, got '%.80s'",
                         time->text);
    return read_number(loader, price, &row.value) && add_row(loader, &row);
}

static bool read_json(struct loader *loader, char *text)
{
    const struct fc_node *objects = fc_json_parse_objects(loader->reader, text, loader->file->path);
    if (objects && !loader->prices && objects->count > 1)
        return FC_REJECT(loader->reader, objects->first->next,
                         "a recording is one JSON object; give each zone a file of its own");
    for (const struct fc_node *object = objects ? objects->first : NULL; object; object = object->next)
        if (!(loader->prices ? read_aws(loader, object) : read_skypilot(loader, object)))
            return false;
    return objects;
}

static int column_among(const struct fc_csv *csv, const char *const *names)
{
    int column = -1;
    for (; *names && column < 0; names++)
        column = fc_csv_column(csv, *names);
    return column;
}

static bool read_time(struct loader *loader, struct fc_csv *csv, int column, fc_time *at)
{
    const struct fc_csv_cell *cell = &csv->cells[column];
    long double seconds = EPOCH_SECONDS;
    struct fc_moment moment;
    if (fc_parse_moment(cell->text, FC_ORDER_UNKNOWN, &moment)) {
        *at = moment.at;
    } else if (!fc_parse_date(cell->text, at)) {
        bool is_number = fc_csv_number(csv, column, &seconds);
        /* Milliseconds, microseconds or nanoseconds since 1970. */
        while (is_number && seconds >= 1000 * EPOCH_SECONDS && seconds < 1e19L)
            seconds /= 1000;
        if (!is_number || seconds < 0 || seconds > 9e9L)
            return FC_FAIL(
                loader->reader->error, cell->at,
                "expected an ISO date such as 2026-03-02T14:10:55Z, or a number of seconds, got '%.80s'",
                cell->text);
        *at = llroundl(seconds * FC_SECOND);
    }
    if (loader->file->first && loader->file->dated != (seconds >= EPOCH_SECONDS))
        return FC_FAIL(loader->reader->error, cell->at,
                       "the timestamps mix dates with seconds from the start");
    loader->file->dated = seconds >= EPOCH_SECONDS;
    return true;
}

static bool read_rows(struct loader *loader, struct fc_csv *csv, int time)
{
    static const char *const counts[] = {"available", "availability", "capacity", "nodes", NULL},
                             *const prices[] = {"spot_price", "price", NULL},
                             *const zones[] = {"zone",    "availability_zone",
                                               "az",      "availability_zone_id",
                                               "zone_id", NULL},
                             *const products[] = {"product_description", "product", NULL};
    int value = column_among(csv, loader->prices ? prices : counts), zone = column_among(csv, zones),
        type = fc_csv_column(csv, "instance_type"), product = column_among(csv, products);
    if (value < 0)
        return FC_FAIL(loader->reader->error, csv->header->at, "the header needs a column named %s",
                       loader->prices ? "price" : "available");
    /* It may be what tells one series from another. */
    for (int i = 0; i < (int)csv->column_count; i++)
        if (csv->header[i].text[0] && i != time && i != value && i != zone && i != type && i != product)
            FC_WARN(loader->reader,
                    "%s: column '%.80s' is not used; only zone, instance_type and product tell series apart",
                    loader->file->path, csv->header[i].text);
    while (fc_csv_next(csv)) {
        struct row row = {zone < 0 ? "" : csv->cells[zone].text, type < 0 ? "" : csv->cells[type].text,
                          product < 0 ? "" : csv->cells[product].text, .where = csv->cells[value].at};
        if (zone >= 0 && !row.zone[0])
            return FC_FAIL(loader->reader->error, csv->cells[zone].at, "this row names no zone");
        if (!read_time(loader, csv, time, &row.at) || !fc_csv_number(csv, value, &row.value) ||
            !add_row(loader, &row))
            return false;
    }
    return !csv->failed;
}

static bool read_csv(struct loader *loader, struct fc_location from)
{
    static const char *const times[] = {"timestamp", "time", NULL};
    struct fc_csv csv;
    bool read = fc_csv_open(&csv, loader->reader, loader->file->path, from, times) &&
                read_rows(loader, &csv, column_among(&csv, times));
    fc_csv_close(&csv);
    return read;
}

static int by_time(const void *a, const void *b)
{
    const struct fc_market_sample *x = a, *y = b;
    return (x->at > y->at) - (x->at < y->at);
}

static bool put_in_order(struct loader *loader)
{
    struct fc_market_file *file = loader->file;
    file->start = FC_NEVER;
    for (struct fc_market_series *series = file->first; series; series = series->next) {
        const struct fc_market_sample *samples = series->samples, *last = &samples[series->count - 1];
        qsort(series->samples, series->count, sizeof *series->samples, by_time);
        for (size_t i = 1; i < series->count; i++)
            if (samples[i].at == samples[i - 1].at && samples[i].value != samples[i - 1].value)
                return FC_FAIL(
                    loader->reader->error, FC_IN_FILE(file->path),
                    "it gives both %g and %g for one zone at %s; tell zones apart by a `zone` column",
                    samples[i - 1].value, samples[i].value,
                    (file->dated ? fc_format_date : fc_format_duration)(samples[i].at).text);
        file->start = FC_MIN(file->start, samples->at);
        file->end =
            FC_MAX(file->end, last->at + (loader->prices || series->count < 2 ? 0 : last->at - last[-1].at));
    }
    return file->first || FC_FAIL(loader->reader->error, FC_IN_FILE(file->path), "it has no records");
}

static const void *load(struct fc_reader *reader, const void *context)
{
    const struct request *request = context;
    struct loader loader = {reader, FC_NEW(reader->arena, struct fc_market_file, 1), request->prices};
    loader.file->path = fc_arena_printf(reader->arena, "%s", request->path);
    char *text = fc_read_text(reader, loader.file->path, request->from);
    if (!text)
        return NULL;
    char first = text[strspn(text, " \t\r\n")];
    bool read = first == '{' || first == '[' ? read_json(&loader, text) : read_csv(&loader, request->from);
    free(text);
    free(loader.series);
    fc_numbering_free(&loader.numbering);
    for (struct fc_market_series *series = loader.file->first; series; series = series->next)
        fc_arena_adopt(reader->arena, series->samples);
    return read && put_in_order(&loader) ? loader.file : NULL;
}

static const struct fc_market_file *load_once(struct fc_reader *reader, struct fc_node *path, bool prices)
{
    if (!fc_expect(reader, path, FC_SCALAR))
        return NULL;
    const struct request request = {fc_node_path(reader, path), path->at, prices};
    return fc_load_once(
        reader, fc_arena_printf(reader->arena, "%s %s", prices ? "prices" : "availability", request.path),
        load, &request);
}

const struct fc_market_file *fc_load_availability(struct fc_reader *reader, struct fc_node *path)
{
    return load_once(reader, path, false);
}

const struct fc_market_file *fc_load_prices(struct fc_reader *reader, struct fc_node *path)
{
    return load_once(reader, path, true);
}

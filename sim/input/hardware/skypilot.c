#include "sim/input/hardware/skypilot.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/text/csv.h"

enum { TYPE, ACCELERATOR, COUNT, PRICE, REGION, REQUIRED, SPOT = REQUIRED, MEMORY, GPU_INFO, COLUMNS };
static const char *const column_names[] = {"InstanceType", "AcceleratorName", "AcceleratorCount",
                                           "Price",        "Region",          "SpotPrice",
                                           "MemoryGiB",    "GpuInfo",         NULL};

enum { MOST_OFFERS = 2000, MOST_REGIONS = 1000 };

/* SkyPilot's names that are not the catalog's, less a form such as SXM. */
static const struct alias {
    const char *name, *family, *gpu_memory;
} aliases[] = {
    {"A100", "a100-40gb"},
    {"V100-32GB", "v100", "32GiB"},
};

/* The forms that end a catalog name, slowest first. */
static const char *const forms[] = {"pcie", "nvl", "sxm"};

/* Of one instance type over a region's zones. */
struct prices {
    double sum, min, max;
    int zones;
};

struct offer {
    const char *name, *accelerator;
    const char *wording; /* all that may tell the GPU's form */
    double gpus, host_gib;
    struct prices on_demand, spot;
    struct offer *next;
};

struct sheet {
    struct fc_reader *reader;
    const struct fc_skypilot_import *import;
    struct fc_csv csv;
    int columns[COLUMNS];
    struct offer *offers;
    struct fc_notes regions;
    int offer_count;
};

static const char *cell(const struct sheet *sheet, int column)
{
    return sheet->columns[column] < 0 ? "" : sheet->csv.cells[sheet->columns[column]].text;
}

/* 0 for an empty cell. */
static bool number(struct sheet *sheet, int column, double *value)
{
    long double read = 0;
    if (cell(sheet, column)[0] && !fc_csv_number(&sheet->csv, sheet->columns[column], &read))
        return false;
    *value = (double)read;
    return (read >= 0 && read <= 1e9) ||
           FC_FAIL(sheet->reader->error, sheet->csv.cells[sheet->columns[column]].at,
                   "%s must be from 0 to 1e9, got %s", column_names[column], cell(sheet, column));
}

/* The catalog writes 0 as well as nothing for a price that it lacks. */
static void add_price(struct prices *prices, double price)
{
    if (price > 0)
        *prices = (struct prices){prices->sum + price, prices->zones ? fmin(prices->min, price) : price,
                                  fmax(prices->max, price), prices->zones + 1};
}

static bool read_row(struct sheet *sheet)
{
    struct fc_arena *arena = sheet->reader->arena;
    double gpus, host_gib, price, spot_price;
    if (!number(sheet, COUNT, &gpus) || !number(sheet, MEMORY, &host_gib) || !number(sheet, PRICE, &price) ||
        !number(sheet, SPOT, &spot_price))
        return false;
    char *name = fc_arena_printf(arena, "%s/%s", sheet->import->provider, cell(sheet, TYPE));
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    struct offer **slot = &sheet->offers;
    while (*slot && strcmp((*slot)->name, name) != 0)
        slot = &(*slot)->next;
    if (!*slot) {
        if (++sheet->offer_count > MOST_OFFERS)
            return FC_FAIL(sheet->reader->error, sheet->csv.cells[0].at,
                           "a region may list at most %d instance types with accelerators", MOST_OFFERS);
        *slot = FC_NEW(arena, struct offer, 1);
        **slot = (struct offer){.name = name,
                                .accelerator = fc_arena_printf(arena, "%s", cell(sheet, ACCELERATOR)),
                                .wording = fc_arena_printf(arena, "%s %s %s", cell(sheet, ACCELERATOR),
                                                           cell(sheet, TYPE), cell(sheet, GPU_INFO)),
                                .gpus = gpus,
                                .host_gib = host_gib};
    }
    if ((*slot)->gpus != gpus || strcasecmp((*slot)->accelerator, cell(sheet, ACCELERATOR)) != 0)
        return FC_FAIL(sheet->reader->error, sheet->csv.cells[0].at,
                       "%s has %g x %s here, but %g x %s in an earlier row", name, gpus,
                       cell(sheet, ACCELERATOR), (*slot)->gpus, (*slot)->accelerator);
    add_price(&(*slot)->on_demand, price);
    add_price(&(*slot)->spot, spot_price);
    return true;
}

static const char *joined(struct fc_arena *arena, const struct fc_notes *notes)
{
    const char *text = "";
    for (const struct fc_note *note = notes->first; note; note = note->next)
        text = fc_arena_printf(arena, "%s%s%s", text, text[0] ? ", " : "", note->text);
    return text;
}

static bool note_region(struct sheet *sheet)
{
    int count = 0;
    fc_notes_add(&sheet->regions, sheet->reader->arena, "%s", cell(sheet, REGION));
    for (const struct fc_note *note = sheet->regions.first; note; note = note->next)
        count++;
    return count <= MOST_REGIONS || FC_FAIL(sheet->reader->error, sheet->csv.cells[0].at,
                                            "at most %d regions are supported", MOST_REGIONS);
}

/* A row with neither an accelerator's name nor its count is of a machine that has none. */
static bool counts_accelerators(const struct sheet *sheet)
{
    return strpbrk(cell(sheet, COUNT), "123456789");
}

static bool read_rows(struct sheet *sheet)
{
    struct fc_reader *reader = sheet->reader;
    const char *path = sheet->import->path, *region = sheet->import->region;
    for (int i = 0; i < COLUMNS; i++) {
        sheet->columns[i] = fc_csv_column(&sheet->csv, column_names[i]);
        if (i < REQUIRED && sheet->columns[i] < 0)
            return FC_FAIL(reader->error, sheet->csv.header[0].at,
                           "a SkyPilot vms.csv has a column %s, and this has none", column_names[i]);
    }
    int priced_apart = 0, unnamed = 0;
    while (fc_csv_next(&sheet->csv)) {
        bool named = cell(sheet, ACCELERATOR)[0],
             wanted = !region || strcasecmp(region, cell(sheet, REGION)) == 0;
        unnamed += wanted && !named && counts_accelerators(sheet);
        if (named && !note_region(sheet))
            return false;
        if (!named || !wanted)
            continue;
        priced_apart += !cell(sheet, TYPE)[0];
        if (cell(sheet, TYPE)[0] && !read_row(sheet))
            return false;
    }
    if (sheet->csv.failed)
        return false;
    if (priced_apart)
        FC_WARN(reader, "left out %d rows that price an accelerator without its machine", priced_apart);
    if (unnamed)
        FC_WARN(reader, "left out %d rows that count accelerators but name none", unnamed);
    if (!region && sheet->regions.first && sheet->regions.first->next)
        return FC_FAIL(reader->error, FC_IN_FILE(path),
                       "prices differ by region; choose one with --region: %s",
                       joined(reader->arena, &sheet->regions));
    return sheet->offers ||
           FC_FAIL(reader->error, FC_IN_FILE(path),
                   "no instance with an accelerator is listed%s%s; regions with accelerators: %s",
                   region ? " in " : "", region ? region : "",
                   sheet->regions.first ? joined(reader->arena, &sheet->regions) : "none");
}

/* In lower case, without hyphens, and without the form that may end it. */
static const char *family_of(struct fc_arena *arena, const char *name)
{
    char *family = fc_arena_printf(arena, "%s", name), *end = family;
    for (; *name; name++)
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    for (size_t i = 0; i < FC_COUNT(forms); i++)
        if ((end = strstr(family, forms[i])))
            *end = '\0';
    return family;
}

/* -1 when the text names none. */
static int form_in(const char *text)
{
    for (size_t i = 0; i < FC_COUNT(forms); i++)
        if (strcasestr(text, forms[i]) && !strcasestr(text, "nvlink"))
            return (int)i;
    return -1;
}

static struct alias alias_of(struct fc_arena *arena, const struct offer *offer)
{
    for (size_t i = 0; i < FC_COUNT(aliases); i++)
        if (strcmp(family_of(arena, aliases[i].name), family_of(arena, offer->accelerator)) == 0)
            return aliases[i];
    return (struct alias){.family = offer->accelerator};
}

/* Where the list names no form, a board of eight is taken to be SXM, and a smaller node to have the slowest.
 */
static const struct fc_node *find_accelerator(struct fc_arena *arena, const struct fc_catalog *catalog,
                                              const struct offer *offer, bool *assumed)
{
    const char *family = family_of(arena, alias_of(arena, offer).family);
    const struct fc_node *found = NULL;
    int named = form_in(offer->wording);
    FC_EACH_CHILD (entry, catalog->sections[FC_ACCELERATORS]) {
        int form = form_in(entry->key);
        if (strcmp(family_of(arena, entry->key), family) != 0)
            continue;
        *assumed = form >= 0 && form != named;
        if (!*assumed)
            return entry;
        if (!found || (form > form_in(found->key)) == (offer->gpus >= 8))
            found = entry;
    }
    return found;
}

static void put_text(struct fc_arena *arena, struct fc_node *map, const char *key, const char *text)
{
    fc_node_put(map, key, fc_node_scalar(arena, text, map->at))->quoted = true;
}

/* A null hides the built-in price, which would otherwise pass for one of the import's date. */
static void put_price(struct fc_arena *arena, struct fc_node *entry, const char *key, struct prices prices)
{
    if (prices.zones)
        fc_node_default(arena, entry, key, "%.7g/h", prices.sum / prices.zones);
    else
        fc_node_default(arena, entry, key, "null");
}

static void put_prices(const struct sheet *sheet, const struct offer *offer, struct fc_node *entry)
{
    struct fc_arena *arena = sheet->reader->arena;
    const struct fc_skypilot_import *import = sheet->import;
    put_price(arena, entry, "price", offer->on_demand);
    put_price(arena, entry, "spot_price", offer->spot);
    put_price(arena, entry, "reserved_1y_price", (struct prices){0});
    put_price(arena, entry, "reserved_3y_price", (struct prices){0});
    put_text(arena, entry, "region", import->region ? import->region : sheet->regions.first->text);
    if (offer->spot.max > offer->spot.min)
        fc_node_default(arena, entry, "notes", "Spot is an average of %d zones that ran from %g to %g.",
                        offer->spot.zones, offer->spot.min, offer->spot.max);
    if (offer->on_demand.max > offer->on_demand.min)
        fc_node_default(arena, entry, "price_warning",
                        "the price is an average of rows that ran from %g to %g", offer->on_demand.min,
                        offer->on_demand.max);
    put_text(arena, entry, "source", fc_arena_printf(arena, "the SkyPilot catalog, %s", import->path));
    put_text(arena, entry, "date", import->date ? import->date : FC_UNDATED);
}

/* False when the catalog does not know the accelerator. */
static bool put_shape(struct fc_reader *reader, const struct fc_catalog *catalog, const struct offer *offer,
                      struct fc_node *entry)
{
    /* The catalog knows which form of a GPU its own instances have. */
    const struct fc_node *known = fc_catalog_entry(catalog, FC_INSTANCES, offer->name);
    const char *name = fc_node_text(known, "accelerator");
    bool assumed = false;
    const struct fc_node *found = name ? fc_catalog_entry(catalog, FC_ACCELERATORS, name)
                                       : find_accelerator(reader->arena, catalog, offer, &assumed);
    const struct fc_accelerator *accelerator = found ? fc_catalog_accelerator(reader, catalog, found) : NULL;
    if (!accelerator)
        return false;
    fc_node_default(reader->arena, entry, "accelerator", "%s", accelerator->name);
    fc_node_default(reader->arena, entry, "gpus", "%.0f", offer->gpus);
    if (offer->host_gib > 0)
        fc_node_default(reader->arena, entry, "host_memory", "%gGiB", offer->host_gib);
    /* GpuInfo's size is in MiB or GiB, of one GPU or of all, as each provider sees fit. So it is never read.
     */
    const char *gpu_memory = alias_of(reader->arena, offer).gpu_memory;
    if (gpu_memory)
        fc_node_default(reader->arena, entry, "gpu_memory", "%s", gpu_memory);
    if (assumed)
        fc_node_default(reader->arena, entry, "accelerator_warning",
                        "the price list says only %s; %s is assumed", offer->accelerator, accelerator->name);
    else if (fc_node_text(known, "accelerator_warning"))
        put_text(reader->arena, entry, "accelerator_warning", fc_node_text(known, "accelerator_warning"));
    return true;
}

struct fc_node *fc_import_skypilot(struct fc_reader *reader, const struct fc_catalog *catalog,
                                   const struct fc_skypilot_import *import)
{
    struct fc_arena *arena = reader->arena;
    struct sheet sheet = {.reader = reader, .import = import};
    bool read = fc_csv_open(&sheet.csv, reader, import->path, FC_NOWHERE, column_names) && read_rows(&sheet);
    fc_csv_close(&sheet.csv);
    if (!read)
        return NULL;

    struct fc_node *root = fc_node_new(arena, FC_MAP, FC_IN_FILE(import->path));
    fc_node_default(arena, root, "version", "%d", FC_HARDWARE_FILE_VERSION);
    struct fc_node *instances = fc_node_section(arena, root, "instances");
    struct fc_notes skipped = {0};
    for (const struct offer *offer = sheet.offers; offer; offer = offer->next) {
        struct fc_node *entry = fc_node_new(arena, FC_MAP, root->at);
        if (offer->gpus == 0) {
            fc_notes_add(&skipped, arena, "%s (%s with no AcceleratorCount)", offer->name,
                         offer->accelerator);
        } else if (offer->gpus < 1 || offer->gpus != floor(offer->gpus)) {
            fc_notes_add(&skipped, arena, "%s (%g of a GPU)", offer->name, offer->gpus);
        } else if (!offer->on_demand.zones && !offer->spot.zones) {
            fc_notes_add(&skipped, arena, "%s (no price)", offer->name);
        } else if (!put_shape(reader, catalog, offer, entry)) {
            fc_notes_add(&skipped, arena, "%s (%s is not in the catalog)", offer->name, offer->accelerator);
        } else {
            put_prices(&sheet, offer, entry);
            fc_node_put(instances, offer->name, entry);
        }
    }
    if (!instances->count) {
        fc_error_set(reader->error, root->at, "no instance could be imported: %s", joined(arena, &skipped));
        return NULL;
    }
    if (skipped.first)
        FC_WARN(reader, "left out %s", joined(arena, &skipped));
    if (!fc_catalog_entry(catalog, FC_PROVIDERS, import->provider))
        FC_WARN(reader, "the catalog has no billing rules for a provider '%s', so its instances bring none",
                import->provider);
    return root;
}

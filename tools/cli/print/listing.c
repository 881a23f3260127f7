#include "tools/cli/print/listing.h"

#include <assert.h>
#include <stdio.h>

void fc_listing_begin_row(struct fc_listing *listing)
{
    listing->row.count = listing->row.texts = 0;
    if (listing->json)
        fc_json_open(listing->json, NULL, '{');
}

static void add_cell(struct fc_table_row *row, const char *heading, const char *text)
{
    assert((size_t)row->count < FC_COUNT(row->cells));
    row->headings[row->count] = heading;
    row->cells[row->count++] = text;
}

void fc_listing_text(struct fc_listing *listing, const char *key, const char *heading, const char *text)
{
    if (listing->json) {
        fc_json_text(listing->json, key, text);
    } else if (heading) {
        add_cell(&listing->row, heading, text ? text : "-");
        listing->row.texts++;
    }
}

void fc_listing_number(struct fc_listing *listing, const char *key, const char *heading, double value,
                       double unit, int decimals)
{
    if (listing->json)
        fc_json_number(listing->json, key, value);
    else if (heading)
        add_cell(&listing->row, heading, fc_show_number(listing->arena, value / unit, decimals));
}

static void add_row(struct fc_table *table, const char *const *cells, int count)
{
    for (int i = 0; i < count; i++)
        fc_table_add(table, cells[i]);
    fc_table_end_row(table);
}

void fc_listing_end_row(struct fc_listing *listing, const struct fc_origin *origin)
{
    const struct fc_table_row *row = &listing->row;
    if (listing->json) {
        fc_json_text(listing->json, "source", origin->source);
        fc_json_text(listing->json, "notes", origin->notes);
        fc_json_close(listing->json, '}');
        return;
    }
    if (!listing->rows++) {
        listing->table = (struct fc_table){.arena = listing->arena, .text_columns = row->texts};
        add_row(&listing->table, row->headings, row->count);
    }
    add_row(&listing->table, row->cells, row->count);
    if (listing->sources)
        fc_notes_add(&listing->credits, listing->arena, "%s\n  source: %s%s%s", row->cells[0],
                     origin->source ? origin->source : "-", origin->notes ? "\n  notes: " : "",
                     origin->notes ? origin->notes : "");
}

void fc_listing_print(const struct fc_listing *listing)
{
    if (listing->rows)
        fc_table_print(&listing->table);
    for (const struct fc_note *credit = listing->credits.first; credit; credit = credit->next)
        printf("\n%s\n", credit->text);
}

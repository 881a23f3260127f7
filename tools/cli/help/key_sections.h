/* Every table of scenario keys, and where in a scenario it applies. The reference, the man page and the JSON
 * Schema are made from this list. */
#pragma once

#include "models/base/memory.h"
#include "models/base/param.h"

struct fc_key_section {
    const char *title, *about;     /* the manual leaves out a section with no title */
    const struct fc_param *params; /* may be NULL */
    /* The keys whose value, or each of whose items, takes these, with spaces between. `workloads.*` is each
     * entry of that mapping. A table that is a parameter's `fields` needs no section. */
    const char *places;
    const char *selector, *choices; /* when set, it applies only where that key has one of these values */
    const char *chapter;            /* set on the section that opens one */
    bool is_default;                /* it also applies where the selector is absent */
};

/* Ends with a row whose `places` is NULL. */
const struct fc_key_section *fc_key_sections(struct fc_arena *arena);

/* One key of a table, or of a table within it, as the manual shows it. */
struct fc_key_row {
    const char *path;
    const char *value; /* Markdown: its kind, or its choices */
    const char *fallback, *help;
};

void fc_each_key(struct fc_arena *arena, const struct fc_param *params,
                 void (*visit)(const struct fc_key_row *row));

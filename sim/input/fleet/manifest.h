/* Turns a Kubernetes manifest into deployment settings. A field that a translator uses is taken out of the
 * manifest, so whatever is left at the end is what cannot be honoured. */
#pragma once

#include "sim/input/sections.h"

struct fc_translation {
    struct fc_reader *reader;
    const struct fc_node *stated;       /* the scenario's own `scaling` */
    struct fc_node *settings, *scaling; /* being built */
    int leftovers;
};

/* A field of a manifest, the key that it becomes, and the unit that its bare number has. */
struct fc_renaming {
    const char *field, *key, *unit;
};

/* Moves the fields that are there; the table ends with a NULL field. `from` may be NULL. */
void fc_move_fields(struct fc_translation *self, struct fc_node *from, const struct fc_renaming *renamings,
                    struct fc_node *to);

/* Removes the field and returns its text, or NULL. */
const char *fc_take_text(struct fc_node *map, const char *key);

bool fc_translate_hpa(struct fc_translation *self, struct fc_node *document);
bool fc_translate_keda(struct fc_translation *self, struct fc_node *document);
bool fc_translate_knative(struct fc_translation *self, struct fc_node *document);

/* What differs between the inputs of two results files. */
#pragma once

#include "models/base/notes.h"
#include "sim/input/text/tree.h"

/* As a results file records them. */
struct fc_recorded_inputs {
    const char *version, *checksums;
    const char *price_sources;           /* may be NULL */
    const struct fc_node *resolved;      /* in a sweep, its first variant */
    const struct fc_node *written;       /* the scenario of a sweep; else NULL */
    const struct fc_node *plan_settings; /* may be NULL */
};

struct fc_change {
    const char *kind; /* one of fc_change_kinds */
    const char *setting;
    const char *before, *after; /* NULL where it is not set */
    struct fc_notes where;      /* the strategies or workloads; empty when it is the scenario's own */
    struct fc_change *next;
};

/* In the order to show them; ends with NULL. */
extern const char *const fc_change_kinds[];

/* A change that several strategies share is listed once. */
const struct fc_change *fc_list_changes(const struct fc_recorded_inputs *before,
                                        const struct fc_recorded_inputs *after, struct fc_arena *arena);

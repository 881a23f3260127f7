/* What differs between the inputs of two results files. */
#pragma once

#include "tools/cli/results/stored.h"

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
const struct fc_change *fc_list_changes(const struct fc_stored_results *before,
                                        const struct fc_stored_results *after, struct fc_arena *arena);

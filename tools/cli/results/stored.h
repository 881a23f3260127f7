/* A results file as `report` and `compare` need it: the comparison, and what it rests on. */
#pragma once

#include "sim/output/comparison/comparison.h"
#include "sim/output/results/results_read.h"
#include "tools/cli/command.h"

struct fc_stored_results {
    const char *path;
    struct fc_comparison *comparison;
    struct fc_results_reader reader;
    const char *version, *scenario, *checksums;
    const char *price_sources, *plan;    /* NULL when the file has none */
    const struct fc_node *resolved;      /* in a sweep, its first variant */
    const struct fc_node *written;       /* the scenario of a sweep; else NULL */
    const struct fc_node *answer;        /* `plan`, parsed */
    const struct fc_node *plan_settings; /* the `plan` section that it answers; may be NULL */
    int plan_winner;
    double interval; /* seconds */
};

/* `stored` starts zeroed. Close it whatever the result. It warns when the file is partial. */
bool fc_stored_open(struct fc_stored_results *stored, const char *path, const struct fc_arguments *arguments);
void fc_stored_close(struct fc_stored_results *stored);

/* The file itself and those that its scenario read, for an output to keep clear of. */
struct fc_notes fc_stored_inputs(const struct fc_stored_results *stored);

/* A plan's winner, else the cheapest that meets the SLA; -1 when there is none. */
static inline int fc_stored_best(const struct fc_stored_results *stored, int demand)
{
    return stored->plan ? stored->plan_winner : stored->comparison->cheapest[demand];
}

/* FC_BAD_INPUT, with the error set, if any read of the file has failed. */
enum fc_status fc_stored_status(const struct fc_stored_results *stored, struct fc_error *error);

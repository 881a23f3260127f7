/* What the writers of a results file's parts share. */
#pragma once

#include "sim/output/results/results_file.h"

/* A variant that has runs, or a reason for having none. */
struct fc_listed_variant {
    const struct fc_variant_info *info;
    const struct fc_saved_run *runs;
    int run_count;
    const char *reason;
};

struct fc_variant_list {
    struct fc_listed_variant *items;
    int count;
};

struct fc_results {
    struct fc_h5 *h5;
    const struct fc_saved_runs *saved;
    const struct fc_study_info *info;
    const struct fc_assembly *assembly;
    struct fc_variant_list strategies, infeasible;
    int replications;
    bool has_gaps; /* some strategy lacks some replication */
    /* So many strategies and replications are written at a time, and make a chunk. */
    struct fc_block_shape {
        int strategies, replications, bins;
    } blocks[FC_FORMS];
    hid_t datasets[FC_SCOPES][FC_FORMS][FC_VARIABLES]; /* 0 where there is none */
    struct fc_arena arena;
};

/* A strategy lacks the deployments and pools of the others, and a flow run some counts. Only floats can say
 * so. */
static inline bool fc_is_stored_whole(const struct fc_results *results, enum fc_scope scope, int variable)
{
    if (results->assembly->has_flow_runs && (variable == FC_VAR_RETRIES || variable == FC_VAR_KV_PREEMPTIONS))
        return false;
    return fc_variables[variable].is_count && !results->has_gaps && scope != FC_BY_DEPLOYMENT &&
           scope != FC_BY_POOL;
}

/* results_layout.c. Defines the groups of figures, and fills their coordinates. */
void fc_lay_out_results(struct fc_results *results);

/* results_sweep.c. Gives a group's axis of variants the sweep's coordinates; `axis` describes a variable
 * along it. */
void fc_describe_variants(struct fc_results *results, hid_t group, const struct fc_variant_list *variants,
                          const struct fc_h5_variable *axis);
void fc_write_infeasible(struct fc_results *results);

/* results_figures.c */
struct fc_block_shape fc_choose_block(const struct fc_results *results, enum fc_form form);
void fc_write_figures(struct fc_results *results, enum fc_form form);

/* results_warnings.c. The study's own and those of its runs, as lines. */
const char *fc_gather_warnings(struct fc_results *results);

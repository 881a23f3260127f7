/* The strategies that a plan weighs, and what runs have shown of them. Costs are per month. */
#pragma once

#include "sim/output/comparison/statistics.h"
#include "sim/study/plan/trial.h"

/* A change to the world in which candidates run. Zeroed members change nothing. */
struct fc_condition {
    const char *name;
    fc_time duration;
    double traffic, hostility;
    fc_time ahead; /* along each workload's growth */
    const char *accelerator;
    double step_factor;
    bool fresh;     /* on the scenario's own seeds, which the search never uses */
    bool committed; /* the ladder's `held` commitments, and what it has `bought`, are paid for already */
};

/* One candidate under one condition. */
struct fc_standing {
    const struct fc_condition *condition;
    struct fc_standing *next;
    const char *problem;  /* why it cannot run here */
    double stopped_above; /* the strain at which its first run was given up, if it was */
    double guessed_strain;

    int runs;
    const struct fc_trial **trials;
    double cost;                       /* with penalties */
    double excess;                     /* as in its trials */
    const struct fc_node *commitments; /* where the plan chose them, from its first run */
    int weakest;                       /* the workload with the most strain, or that gave its run up */
    double strain;                     /* its breaches over those that its target allows */
    double attainment;
};

/* What a search needs to know of a strategy; set when it is first read. */
struct fc_traits {
    const char *accelerators, *policy; /* of all its pools and deployments */
    bool known, uses_spot, is_bound, is_constant, scales_to_zero, owns;
    bool fills_batches; /* its replicas wait to, so that a larger fleet can breach more */
    bool has_excess;    /* penalties or overflow, so that a larger fleet can cost less */
    /* Mean nanoseconds between outages, and between the losses of one replica, in the pool where they are
     * rarest; 0 for none. */
    double outage_every, loss_every;
};

enum fc_judgement { FC_NOT_JUDGED, FC_CONFIRMED, FC_MISSED, FC_TOO_CLOSE, FC_TOO_RARE };

struct fc_candidate {
    const char *name;
    struct fc_ladder *ladder;
    const struct fc_node *strategy; /* NULL for one of the scenario's own */
    bool stands_alone;              /* `strategy` takes nothing from the defaults */
    const int64_t *variants;        /* of the scenario's own: several differ only in their commitments */
    int variant_count;
    struct fc_candidate **parts; /* one for each model, then NULL; or NULL when it was not put together */
    double size;     /* its fleet, in any unit that grows with traffic; 0 when it follows traffic itself */
    double estimate; /* its cost as known without a run; 0 when it is not */

    struct fc_traits traits;
    struct fc_standing *standings;
    enum fc_judgement judgement; /* on fresh seeds */
    double risk;                 /* at which it was judged */
    double attainment_bound;     /* of `bound_workload`, the one that is least sure */
    int bound_workload;
};

/* Candidates that differ in one setting, from the leanest up, so that none is expected to breach more than
 * the one before. */
struct fc_ladder {
    struct fc_candidate *rungs;
    int count;
    int start;       /* the first rung to try */
    double estimate; /* hopeful of its best cost; 0 when there is none */
    bool cost_rises; /* certainly, with each rung, its excess aside */
    bool may_commit;
    bool beyond_judging; /* its upsets are too rare for any number of runs that a plan makes */
    const struct fc_node *held, *only_workloads;
    const struct fc_strategy *bought; /* its finalist, whose owned nodes no other condition gives back */
    struct fc_traits traits;          /* of its rungs, as far as known */

    bool opened;
    void (*open)(struct fc_ladder *ladder); /* optional: fills in the rungs when they are first needed */
    /* Optional: adds a rung, if it can, over a last one that failed that workload. */
    void (*extend)(struct fc_ladder *ladder, int workload);
    void *design;
    const int *place; /* in a sweep: its value on each of the other axes */
    int axes;
};

/* An empty one when the candidate has not run there. */
const struct fc_standing *fc_standing_of(const struct fc_candidate *candidate,
                                         const struct fc_condition *condition);

/* The mean over its runs of one of /summary's figures. */
double fc_standing_mean(const struct fc_standing *standing, enum fc_variable variable);

struct fc_interval fc_standing_cost(const struct fc_standing *standing);

/* How much more the first costs, over the seeds that both have run on. */
struct fc_interval fc_cost_gap(const struct fc_standing *standing, const struct fc_standing *other);

/* Sums over its runs. */
struct fc_workload_tally fc_standing_tally(const struct fc_standing *standing, int workload);

struct fc_traits fc_traits_of(struct fc_arena *arena, const struct fc_scenario *scenario);

/* The first mapping under `strategies`. */
struct fc_node *fc_only_strategy(const struct fc_node *root);

static inline void fc_swap_candidates(struct fc_candidate **a, struct fc_candidate **b)
{
    struct fc_candidate *held = *a;
    *a = *b;
    *b = held;
}

/* Whether any key or value in the tree, which may be NULL, is this text. */
bool fc_mentions(const struct fc_node *node, const char *text);

/* Sets a key, whether or not it is there. */
void fc_state(struct fc_arena *arena, struct fc_node *map, const char *key, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

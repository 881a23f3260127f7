/* A strategy that a plan weighs, as typed values. The planner varies these, and reads each once into a
 * scenario that has it as its only strategy. */
#pragma once

#include "sim/input/plan/offers.h"

enum fc_buying { FC_ALL_ON_DEMAND, FC_SPOT_OVER_BASE, FC_ALL_SPOT, FC_ALL_OWNED, FC_AS_STATED, FC_BUYINGS };

struct fc_window_choice {
    unsigned days; /* a bit for each, Monday's lowest */
    int from, to;  /* minutes since midnight */
    int replicas;
};

/* In the scenario's time zone. */
struct fc_schedule_choice {
    const struct fc_window_choice *windows;
    int count;
    double mean; /* replicas over the week */
};

struct fc_scaling_choice {
    enum fc_plan_policy policy;
    int min, max;                       /* a fixed fleet has `max` */
    struct fc_schedule_choice schedule; /* the policy's, or under an autoscaler its floor */
    /* For the two policies that react. */
    double target;
    int initial, buffer;
    fc_time hold; /* how long a replica that is not needed stays */
};

struct fc_deployment_choice {
    const struct fc_replica_config *config;   /* NULL for the limits' API alone */
    int max_num_seqs, max_num_batched_tokens; /* 0 for the engine's own */
    struct fc_scaling_choice scaling;
    enum fc_buying buying;
    int base;             /* replicas on demand, under spot */
    unsigned mitigations; /* a bit for each fc_mitigation */
    int spare_replicas;   /* whose nodes a warm pool holds */
    const char *router;   /* NULL for the scenario's */
    double load_factor;   /* 0 for the router's own */
    int overflow_at;      /* requests on a replica, beyond which they go to the limits' API; 0 for never */
    const struct fc_node *kv_tiers; /* NULL for the scenario's */
    int decoders; /* replicas of a second fixed deployment, for which this one only prefills; 0 for none */
    const struct fc_scenario *workloads; /* which it serves, in a strategy of several */
};

/* Another strategy with a plain autoscaler, to measure it against. */
struct fc_baseline_choice {
    const struct fc_scenario *of; /* from fc_read_choice */
    bool is_oracle;               /* else always on, on demand, with no overflow to an API */
    bool by_rate;                 /* the oracle's targets are rates, and not requests in flight */
    const double *sizes;          /* by deployment: its replicas, or the oracle's target */
    bool is_unchanged;            /* it is taken as it is, whatever the limits rule out */
    fc_time lead;                 /* of the oracle's launches; 0 for its own */
};

static inline bool fc_has_size(const struct fc_deployment *deployment)
{
    return !deployment->job && !deployment->api;
}

struct fc_strategy_choice {
    const char *name;
    enum { FC_FROM_CATALOG, FC_OWN_VARIANT, FC_BASELINE } kind;
    const struct fc_deployment_choice *deployments;
    const struct fc_commitment_choice *commitments; /* by deployment; may be NULL */
    int deployment_count;
    int64_t variant; /* of the scenario's sweep */
    struct fc_baseline_choice baseline;
};

/* Any threads may read at once. Release it with fc_scenario_free; NULL, with the error set, when the strategy
 * cannot work or the limits rule it out. `malformed` then tells whether the scenario itself is at fault. */
struct fc_scenario *fc_read_choice(const struct fc_plan_input *input, const struct fc_strategy_choice *choice,
                                   bool *malformed, struct fc_error *error);

/* baseline_choice.c. A resolved strategy. */
struct fc_node *fc_baseline_strategy(struct fc_arena *arena, const struct fc_plan_input *input,
                                     const struct fc_baseline_choice *choice);

/* A resolved scenario with the only strategy of each of these, under the names given. */
struct fc_node *fc_gather_strategies(struct fc_arena *arena, const struct fc_scenario *const *scenarios,
                                     const char *const *names, int count, int replications);

static inline struct fc_node *fc_only_strategy(const struct fc_node *root)
{
    return fc_node_get(root, "strategies")->first;
}

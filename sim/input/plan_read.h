/* A scenario's `plan` key: what `fleetcast plan` may choose, and how sure it must be. */
#pragma once

#include "sim/input/hardware/catalog.h"
#include "sim/input/plan/purchase_terms.h"

enum fc_plan_policy {
    FC_PLAN_FIXED,
    FC_PLAN_SCHEDULE,
    FC_PLAN_AUTOSCALED,
    FC_PLAN_SCALE_TO_ZERO,
    FC_PLAN_POLICIES
};

enum fc_mitigation { FC_COMPILE_CACHE, FC_WARM_POOL, FC_SLEEP, FC_EAGER, FC_MITIGATIONS };

enum { FC_MOST_KV_TIERS = 6 };

/* Each ends with NULL. */
extern const char *const fc_plan_policy_names[], *const fc_mitigation_names[];

#define FC_USUAL_HOLDS_IN "90%"

struct fc_plan_limits {
    /* Lists of the scenario; NULL when not stated. */
    const struct fc_node *providers, *instances, *accelerators, *vendors;
    const struct fc_node *precisions, *kv_precisions, *models, *engines;
    const struct fc_node *speculation; /* each spelt out; the first is none */
    const struct fc_node *policies, *mitigations;
    const struct fc_node *kv_tiers; /* never NULL; each is a mapping, or the word `host` */
    bool states_kv_tiers, split_prefill, states_split_prefill;
    const struct fc_node *profiles; /* each spelt out */
    const struct fc_node *api;      /* the settings of one that may be used */
    bool leaves_out_api;
    /* Without `api`, those of the catalog's offer for the model, which is compared and never chosen; may be
     * NULL. */
    const struct fc_node *listed_api;

    bool spot;
    fc_time longest_term; /* FC_NEVER when not stated */
    struct fc_savings_offer {
        double discount; /* 0 when there is no offer */
        fc_time term;
        const char *provider; /* NULL for any */
    } savings_plan;
    double budget; /* an hour; infinite when there is none */
    int nodes_per_replica;

    double holds_in, confidence;
    bool states_holds_in, states_confidence, states_horizon;
    int finalists;
    bool stress;

    fc_time horizon, review_every, lead_time;
    bool ends_at_horizon;
    double growth;                               /* of the logarithm, a year; NaN when not stated */
    double discount_rate;                        /* a year */
    double max_obligation, max_upfront, max_p90; /* each infinite when there is none */
    struct fc_param_list quotes, held;
};

static inline int fc_horizon_months(const struct fc_plan_limits *limits)
{
    return FC_MAX(fc_whole_months(limits->horizon), 1);
}

static inline int fc_review_months(const struct fc_plan_limits *limits)
{
    return fc_whole_months(limits->review_every);
}

extern const struct fc_param fc_plan_params[];

/* `plan` may be NULL. No default is written into it, so that what the user stated can be told. */
bool fc_read_plan_limits(struct fc_reader *reader, const struct fc_catalog *catalog, struct fc_node *plan,
                         struct fc_plan_limits *limits);

/* A list that is not stated allows everything; `name` may be NULL. */
bool fc_plan_allows(const struct fc_node *list, const char *name);

/* The key that rules the instance out, or NULL. */
const char *fc_plan_excludes(const struct fc_plan_limits *limits, const struct fc_instance *instance);

bool fc_savings_plan_covers(const struct fc_savings_offer *offer, const struct fc_instance *instance);
bool fc_is_at_provider(const char *provider, const struct fc_instance *instance);

/* Refuses a name that is no provider's in the catalog. */
bool fc_check_provider(struct fc_reader *reader, const struct fc_catalog *catalog, struct fc_node *node);

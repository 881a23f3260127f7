/* The paths of a service's demand and prices over a plan's horizon, which all its candidates share. */
#pragma once

#include "sim/flow/flow.h"
#include "sim/futures/paths.h"
#include "sim/input/plan/plan_input.h"
#include "sim/plan/purchase/problem.h"

struct fc_service_paths {
    struct fc_paths paths;
    struct fc_trend trend;       /* the mean of its workloads', by their tokens */
    double run_level, run_price; /* the means over one of the plan's runs, as factors on today's */
    bool level_varies;
};

/* Its `run_price`. */
double fc_price_in_run(const struct fc_scenario *scenario);

struct fc_service_paths fc_paths_of_service(struct fc_arena *arena, const struct fc_plan_input *input,
                                            struct fc_flow_library *library);

/* Some part of a service, and how it is believed to move. */
struct fc_demand_share {
    double share;
    struct fc_trend trend;
};

struct fc_path_model {
    const struct fc_demand_share *shares;
    int share_count;
    double price_trend, price_doubt; /* a year */
    int horizon, length;             /* months */
    int64_t seed;
};

/* Where nothing is in doubt, there is one. */
struct fc_paths fc_sample_paths(struct fc_arena *arena, const struct fc_path_model *model, int count);

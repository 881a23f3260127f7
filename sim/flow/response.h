/* A deployment's response: how fleets of a few sizes fare under each of a few steady loads, measured on the
 * exact engine with the deployment's own engine, router, caches and mix of requests. */
#pragma once

#include "sim/flow/load_run.h"

/* The stable loads are those below saturation. Any that follow may rise by the step. */
enum { FC_MOST_LOADS = 20, FC_STABLE_LOADS = 10, FC_FLEET_SIZES = 6 };
#define FC_STEP_PAST_SATURATION 1.12

/* In groups of replicas. */
extern const int fc_fleet_sizes[FC_FLEET_SIZES];

/* The points rise in load carried and in requests in flight. The last is the fleet flat out. */
struct fc_load_curve {
    int replicas;
    int count;        /* 0 when the fleet can serve nothing */
    double congested; /* the share of the last point's throughput that is left while a backlog lasts */
    double collapse;  /* the least load that was offered past the peak of throughput, or else the last */
    struct fc_load_result points[FC_MOST_LOADS + 2]; /* with the one where it tips, and the last */
};

static inline const struct fc_load_result *fc_flat_out(const struct fc_load_curve *curve)
{
    return &curve->points[FC_MAX(curve->count - 1, 0)];
}

/* curve.c. A full fleet loses the cached contexts of the sessions that it sends away, so the more it is
 * offered, the less it may carry. */
bool fc_may_collapse(const struct fc_load_setup *setup);
void fc_assemble_curve(const struct fc_load_setup *setup, const struct fc_load_result *measured,
                       int load_count, const struct fc_load_result *flat_out, struct fc_load_curve *curve);

/* What differs from the measured case. */
enum fc_difference { FC_LONGER_PROMPTS, FC_LONGER_ANSWERS, FC_MORE_KV_ROOM, FC_DIFFERENCES };

/* Elasticities: the relative change in each, for a small relative change of that kind. The last two are at
 * the same share of the fleet's saturation. */
struct fc_sensitivity {
    double work; /* a replica's time for one request */
    double latency, in_flight;
};

struct fc_response;

struct fc_response *fc_response_new(void);
void fc_response_free(struct fc_response *response);

/* library.c */
struct fc_response *fc_response_of(struct fc_flow_library *library, struct fc_flow_subject subject,
                                   int deployment, double length_factor);

/* These measure what they have not yet; threads that ask at once share the work. The setup is that of any
 * deployment with the response's key. */
const struct fc_load_curve *fc_response_curve(struct fc_response *response, const struct fc_load_setup *setup,
                                              int size_index);
const struct fc_sensitivity *fc_response_sensitivities(struct fc_response *response,
                                                       const struct fc_load_setup *setup);

/* In a fleet no larger than the router's `load_factor` its bound never binds, so one replica can draw every
 * prompt of a log that shares a prefix. Such a fleet says nothing of a larger one. */
bool fc_may_pile_up(const struct fc_load_setup *setup, int size_index);

/* A larger fleet than this has so many requests in flight that it fares no differently, or has caches that
 * would take too long to fill. */
int fc_largest_size_index(struct fc_response *response, const struct fc_load_setup *setup);

/* Of an API, whose latency does not depend on the load. */
const struct fc_load_result *fc_api_response(struct fc_response *response, const struct fc_load_setup *setup);

/* fc_measure_input_price, between the few shares at which it is measured. */
double fc_api_input_price(struct fc_response *response, const struct fc_load_setup *setup, int workload,
                          double share);

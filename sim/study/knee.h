/* How one replica trades latency for throughput, and the most traffic that it takes within an SLA. */
#pragma once

#include "sim/study/load_test.h"

#include "sim/input/text/reader.h"

enum { FC_MOST_CLIENTS = 65536 };

struct fc_knee_request {
    const struct fc_hardware *hardware;
    struct fc_distribution input, output;
    const int *concurrencies; /* NULL to double from 1 until the replica is full */
    size_t concurrency_count;
    const struct fc_sla *sla; /* may be NULL */
};

/* In the steady state. */
struct fc_knee_point {
    int concurrency; /* 0 under Poisson arrivals */
    double requests_per_second, tokens_per_second, sequences;
    struct fc_latency ttft, tpot, e2e;
    double attainment;   /* NaN without an SLA */
    double failed_share; /* too long for the replica */
};

struct fc_knee {
    struct fc_knee_point *points;
    size_t count;
    size_t knee; /* the point with the most throughput for its end-to-end latency */

    /* The highest Poisson rate that holds the SLA. If none does, `holds` is false and this is a nearly idle
     * replica. */
    struct fc_knee_point limit;
    bool holds;
    bool saturated; /* capacity sets that rate, not the SLA */
};

bool fc_find_knee(struct fc_reader *reader, const struct fc_knee_request *request, struct fc_knee *knee);

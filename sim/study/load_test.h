/* A load generator's view of one simulated replica: what `vllm bench serve` would report. */
#pragma once

#include "sim/engine/run.h"

#include "sim/input/hardware/hardware.h"

struct fc_load_test {
    const struct fc_scenario *scenario; /* a frame that each run fills with its own replica and traffic */
    const struct fc_sla *sla;           /* optional: what the records' breaches are judged by */
    struct fc_request_record *records;  /* of the last run, in order of arrival */
    size_t count, capacity;
    double sequences; /* in a step of that run, on average */
};

bool fc_load_test_open(struct fc_load_test *test, struct fc_reader *reader);
void fc_load_test_close(struct fc_load_test *test);

/* `traffic` is a trace or has a number of requests. Clients wait as long as it takes. */
bool fc_load_test_run(struct fc_load_test *test, const struct fc_hardware *hardware,
                      const struct fc_traffic *traffic, int replication, struct fc_error *error);

/* Seconds, over completed requests; NaN when there are none. */
struct fc_latency {
    double mean, median, p99;
};

struct fc_load_report {
    size_t failed;
    double seconds; /* from the first arrival to the last finish */
    double output_tokens;
    struct fc_latency ttft, tpot, e2e;
};

struct fc_load_report fc_load_report(const struct fc_request_record *records, size_t count);

/* As NumPy's default. Reorders `values`; NaN when there are none. */
double fc_quantile(double *values, size_t count, double share);

/* Turns what Prometheus knows of a deployment into a folder: a scenario that runs as it is, and the tables of
 * what was observed. Whatever is fitted is fitted on the first half of the period, so that `verify` can score
 * the second. */
#pragma once

#include <stdio.h>

#include "sim/fleetcast.h"
#include "sim/input/production/production.h"

struct fc_import_request {
    struct fc_prometheus source;
    struct fc_selection_request selection;
    fc_time step;
    const char *manifest; /* may be NULL, as may the next four */
    const char *model, *instance, *ttft, *tpot;
    const char *const *overrides; /* PATH=VALUE, within today's strategy */
    size_t override_count;
    const char *folder;
    bool force;
};

struct fc_import {
    const char *scenario; /* its path */
    fc_time from, to;
    struct fc_notes found, assumed; /* sentences */
};

/* All is allocated in the reader's arena. Unless the status is FC_DONE, it leaves no file. */
enum fc_status fc_import(struct fc_reader *reader, const struct fc_import_request *request,
                         struct fc_import *import);

/* The rest is shared by the steps. */
struct fc_importer {
    struct fc_reader *reader;
    const struct fc_import_request *request;
    struct fc_import *import;
    struct fc_selection selection;
    struct fc_production production;
    struct fc_observed by_window;
    double *curve;                              /* the requests to be expected in each step */
    struct fc_node *root, *workload, *strategy; /* the scenario, and parts of it */
    double fitted_target;                       /* of an autoscaler that was made up; else 0 */
    const char *engine_version, *max_model_len; /* as the manifest or the user states them; else NULL */
};

#define FC_FOUND_OUT(importer, ...)                                                                          \
    fc_notes_add(&(importer)->import->found, (importer)->reader->arena, __VA_ARGS__)
#define FC_ASSUME(importer, ...)                                                                             \
    fc_notes_add(&(importer)->import->assumed, (importer)->reader->arena, __VA_ARGS__)

#define FC_TRAFFIC_TABLE "traffic.csv"
#define FC_FLEET_TABLE "fleet.csv"
#define FC_HISTOGRAM_TABLE "histograms.csv"
#define FC_START_TABLE "starts.csv"

/* tables.c */
void fc_write_fleet_table(FILE *stream, const struct fc_observed *observed);
void fc_write_histogram_table(FILE *stream, const struct fc_observed *observed);
void fc_write_start_table(FILE *stream, const struct fc_observed *observed);

/* arrivals.c */
void fc_import_arrivals(struct fc_importer *importer);

/* workload.c: the traffic, lengths, cache hits and SLA. The second needs the replica that the first does not.
 */
struct fc_engine;
void fc_import_workload(struct fc_importer *importer);
void fc_fit_lengths_to_context(struct fc_importer *importer, int max_model_len);
/* Whether nearly all requests would still fit in a future that lengthens them. */
bool fc_has_room_to_lengthen(const struct fc_importer *importer, int max_model_len);
void fc_spread_cache_hits(struct fc_importer *importer, const struct fc_engine *engine);

/* strategy.c: the model, hardware, router and autoscaler. */
bool fc_import_strategy(struct fc_importer *importer);

/* cold_start.c */
void fc_import_cold_start(struct fc_importer *importer);

/* scaling_fit.c: for want of a manifest. */
void fc_fit_scaling(struct fc_importer *importer, struct fc_node *scaling);
/* `scenario` has the fitted target, which this improves. */
bool fc_correct_scaling(struct fc_importer *importer, const struct fc_scenario *scenario);

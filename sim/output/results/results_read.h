/* Reads a results file. After one call fails the rest give zeros, so callers check `h5.failure` once. */
#pragma once

#include "sim/output/metrics/labels.h"
#include "sim/output/results/h5.h"

struct fc_results_reader {
    struct fc_h5 h5;
    struct fc_arena *arena; /* holds what is read */
};

/* Refuses what is not a results file of a version that this release reads. An unfinished study, named by its
 * own file or by an output that is not there yet, is assembled in memory: `with_series` says how much of it.
 * Call fc_h5_close whatever the result. */
bool fc_results_open(struct fc_results_reader *reader, const char *path, bool with_series,
                     struct fc_arena *arena, struct fc_error *error);

/* False, with the error set, if any read has failed. */
bool fc_results_check(const struct fc_results_reader *reader, const char *path, struct fc_error *error);

/* A dataset or group, at any depth. */
bool fc_results_has(struct fc_results_reader *reader, const char *path);

/* `count` is what the dataset must hold or, if it is 0, receives what it holds. */
double *fc_results_numbers(struct fc_results_reader *reader, const char *path, size_t *count);
struct fc_label_list fc_results_names(struct fc_results_reader *reader, const char *path);

/* Attributes of the object at `owner`, which is "/" for the root. One that is absent is no failure. */
double fc_results_number(struct fc_results_reader *reader, const char *owner, const char *name,
                         double absent);
const char *fc_results_text(struct fc_results_reader *reader, const char *owner,
                            const char *name); /* or "" */
struct fc_label_list fc_results_texts(struct fc_results_reader *reader, const char *owner, const char *name);

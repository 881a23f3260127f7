/* Writes the results file, one run at a time. docs/results.md describes the format. */
#pragma once

#include "sim/output/row_table.h"

enum { FC_FORMAT_VERSION = 1 };

struct fc_results_file;

/* Lays the file out. Whatever happens, finish with fc_results_close. */
struct fc_results_file *fc_results_create(const char *path, const struct fc_scenario *scenario,
                                          bool log_requests);

/* Runs must come in order, for the rows and the notes to be. */
void fc_results_add(struct fc_results_file *file, struct fc_run_output *run);

/* The errno of the first write that failed, else 0. */
int fc_results_failure(const struct fc_results_file *file);

/* Frees `file`, and returns the same. */
int fc_results_close(struct fc_results_file *file);

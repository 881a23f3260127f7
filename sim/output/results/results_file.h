/* Turns saved runs into a results file. docs/results.md describes the format. The same runs give the same
 * bytes, in whatever order they ended. */
#pragma once

#include "sim/output/store/saved_runs.h"
#include "sim/output/store/staged_file.h"

enum { FC_FORMAT_VERSION = 1 };

/* A zeroed value writes everything, on the caller's thread. */
struct fc_assembly {
    bool summaries_only; /* leaves the series and the request log out */
    bool has_flow_runs;  /* some runs may be the flow model's, which leaves some counts unknown */

    /* Optional: calls `pack` for each index below `count`, on any threads. False abandons the file. */
    bool (*spread)(void *context, int count, void (*pack)(void *work, int index), void *work);
    int threads;

    /* Optional: adds to the file before it is closed. */
    void (*annotate)(struct fc_h5 *h5, void *context);
    void *context;
};

/* Fills a file that was just created. `saved` must be sorted. */
void fc_assemble_results(struct fc_h5 *h5, const struct fc_saved_runs *saved,
                         const struct fc_assembly *assembly);

/* Assembles the temporary file and commits it; on failure it discards. */
bool fc_write_results(const struct fc_staged_file *file, const struct fc_saved_runs *saved,
                      const struct fc_assembly *assembly, struct fc_error *error);

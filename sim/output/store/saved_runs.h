/* The runs of a study, kept as records in the order in which they ended: in the file beside an unfinished
 * output, or inside a shard's results file. Only their places are held in memory. */
#pragma once

#include "sim/output/store/run_record.h"

#define FC_PARTIAL_ENDING ".partial"
#define FC_SHARD_RECORDS "shard/records"

struct fc_saved_run {
    int variant, replication;
    int64_t rows_at, starts[FC_FORMS]; /* a run that failed has no series: that start is 0 */
};

struct fc_saved_runs {
    int descriptor;
    int64_t begin, first_run, end; /* `end` follows the last whole record */
    uint32_t fingerprint;
    struct fc_study_info info;
    struct fc_saved_run *runs; /* by variant and replication, once sorted */
    size_t count, capacity;
    bool is_finished;
    struct fc_arena arena;
};

enum fc_saved_state {
    FC_SAVED_WHOLE,
    FC_SAVED_NOTHING,
    FC_SAVED_OTHER_RELEASE,
    FC_SAVED_FOREIGN,
    FC_SAVED_UNREADABLE /* errno says why */
};

/* Takes over the descriptor, and reads what lies between the offsets as far as it is whole. */
enum fc_saved_state fc_saved_load(struct fc_saved_runs *saved, int descriptor, int64_t begin, int64_t end);

/* Opens an unfinished study or a shard's results file. Free it whatever the result. */
bool fc_saved_open(struct fc_saved_runs *saved, const char *path, struct fc_error *error);
void fc_saved_free(struct fc_saved_runs *saved);

/* Whether the file opens as an unfinished study does. */
bool fc_is_saved_study(const char *path);

/* Begins an empty file. The saved runs share what `info` points to. False, with errno set, on failure. */
bool fc_saved_begin(struct fc_saved_runs *saved, const struct fc_study_info *info);

void fc_saved_note(struct fc_saved_runs *saved, struct fc_saved_run run);
void fc_saved_sort(struct fc_saved_runs *saved);

static inline bool fc_run_failed(const struct fc_saved_run *run)
{
    return !run->starts[FC_FORM_SERIES];
}

/* Needs them sorted. NULL when it is not there. */
const struct fc_saved_run *fc_saved_find(const struct fc_saved_runs *saved, int variant, int replication);

/* Reads a run's notes or reason into the arena and, unless it failed, the summary of its whole strategy. NULL
 * when the file cannot be read. */
const char *fc_saved_summary(const struct fc_saved_runs *saved, const struct fc_saved_run *run,
                             double values[FC_VARIABLES], struct fc_arena *arena);

/* Whether `count` consecutive runs of a variant satisfy the study's stopping rule. A failure ends it too. */
bool fc_saved_are_enough(const struct fc_saved_runs *saved, const struct fc_saved_run *runs, int count);

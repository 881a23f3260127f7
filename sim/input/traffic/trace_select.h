/* Chooses rows of a log by `where`, `exclude` and their lengths. */
#pragma once

#include "sim/input/traffic/trace_log.h"

struct fc_selection {
    struct fc_log_settings parsing;
    const char *split_by;
    int min_input_tokens, max_input_tokens;
    const struct fc_node *settings;
    const struct fc_request_log *whole;
};

/* Parses the whole log, once for all selections that look at the same columns. */
bool fc_open_selection(struct fc_reader *reader, struct fc_selection *selection);

/* The chosen rows, on the whole log's clock. NULL after an error. */
const struct fc_request_log *fc_select_rows(struct fc_reader *reader, const struct fc_selection *selection);

/* The values that the chosen rows have in the column `split_by`, sorted. */
const char **fc_split_values(struct fc_arena *arena, const struct fc_selection *selection, size_t *count);

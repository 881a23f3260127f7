/* Joins the parts that `run --shard` wrote. */
#pragma once

#include "sim/fleetcast.h"

/* It refuses parts that are repeated or come from different studies and, unless `partial`, any that are
 * missing or unfinished. */
enum fc_status fc_merge_parts(const char *const *parts, size_t count, const char *output, bool partial,
                              struct fc_error *error);

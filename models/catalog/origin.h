/* Where a catalog entry's figures come from. */
#pragma once

#include "models/base/param.h"

/* Each may be NULL. */
struct fc_origin {
    const char *source, *date, *notes;
};

/* The date of a user's own entry that states none. */
#define FC_UNDATED "undated"

extern const struct fc_param fc_origin_params[];

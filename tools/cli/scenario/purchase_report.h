/* What `check` says of how a strategy pays, as comment lines. */
#pragma once

#include "sim/scenario.h"

void fc_describe_purchases(struct fc_arena *arena, const struct fc_scenario *scenario,
                           const struct fc_strategy *strategy);

/* Where each instance type's prices came from, and when they held, for the results file to keep. */
#pragma once

#include "sim/scenario.h"

/* Adds a line "INSTANCE: where and when" for each. */
void fc_note_price_sources(const struct fc_scenario *scenario, struct fc_notes *notes,
                           struct fc_arena *arena);

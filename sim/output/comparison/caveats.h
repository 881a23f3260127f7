/* Warnings against reading more into a comparison than it shows. */
#pragma once

#include "sim/scenario.h"

/* The step-time model's errors are biased by GPU, so they cancel only between strategies on the same one. */
void fc_note_mixed_hardware(const struct fc_scenario *scenario, struct fc_notes *notes,
                            struct fc_arena *arena);

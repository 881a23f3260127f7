/* What `fleetcast calibrate` prints. */
#pragma once

#include "sim/study/calibration/calibration.h"

void fc_print_calibration(struct fc_arena *arena, const struct fc_calibration *calibration, bool fitted);

/* `profile` is the path written, or NULL. */
void fc_print_calibration_json(const struct fc_reader *reader, const struct fc_calibration *calibration,
                               const char *profile);

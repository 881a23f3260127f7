/* What `fleetcast knee` prints. */
#pragma once

#include "sim/study/knee.h"

void fc_print_knee(struct fc_arena *arena, const struct fc_knee_request *request, const struct fc_knee *knee);
void fc_print_knee_json(const struct fc_knee_request *request, const struct fc_knee *knee,
                        const struct fc_notes *warnings);

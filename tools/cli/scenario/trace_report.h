#pragma once

#include "sim/study/forecast/traffic_fit.h"

void fc_print_traffic(struct fc_arena *arena, const struct fc_traffic_summary *summary);

/* `fit` may be NULL. */
void fc_print_traffic_json(const struct fc_traffic_summary *summary, const struct fc_traffic_fit *fit,
                           const struct fc_notes *warnings);

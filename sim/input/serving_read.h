/* The readers of batchers, KV tiers and disaggregation. */
#pragma once

#include "sim/input/engine_settings.h"
#include "sim/input/sections.h"

/* engine_batching.c. Sets the batcher, prefix caching and the size of a token's KV, once the limits are set.
 */
bool fc_read_batching(struct fc_reader *reader, const struct fc_engine_settings *settings,
                      struct fc_hardware *hardware);

/* kv_read.c. Call it once every deployment of the strategy is read; `nodes` is their resolved list. */
bool fc_connect_kv(struct fc_scenario_reader *in, const struct fc_node *nodes,
                   const struct fc_strategy *strategy, struct fc_deployment *deployments);

extern const struct fc_param fc_batching_params[], fc_kv_transfer_params[];

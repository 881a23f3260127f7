/* The readers of batchers, KV tiers, disaggregation, shared nodes and vertical scaling. */
#pragma once

#include "sim/input/hardware/engine_settings.h"
#include "sim/input/sections.h"

/* engine_batching.c. Sets the batcher, prefix caching and the size of a token's KV, once the limits are set.
 */
bool fc_read_batching(struct fc_reader *reader, const struct fc_engine_settings *settings,
                      struct fc_hardware *hardware);

/* kv_read.c. Call it once every deployment of the strategy is read; `nodes` is their resolved list. */
bool fc_connect_kv(struct fc_scenario_reader *in, const struct fc_node *nodes,
                   const struct fc_strategy *strategy, struct fc_deployment *deployments);

/* sharing_read.c. Likewise. */
bool fc_share_nodes(struct fc_scenario_reader *in, const struct fc_node *nodes,
                    const struct fc_strategy *strategy);

/* serving_review.c. Likewise, once prefill deployments have their decoders. */
void fc_review_serving(struct fc_scenario_reader *in, const struct fc_node *nodes,
                       const struct fc_strategy *strategy);

/* resize_read.c. For a deployment whose pools and scaling are read; `node` is bound already, or NULL. */
bool fc_read_resize(struct fc_scenario_reader *in, const struct fc_node *node,
                    struct fc_deployment *deployment);

/* scaling_read.c. `node` has the keys of the schedule policy. */
bool fc_read_schedule(struct fc_scenario_reader *in, struct fc_node *node,
                      const struct fc_deployment *deployment, int max, struct fc_steps *steps);

extern const struct fc_param fc_batching_params[], fc_kv_transfer_params[], fc_shared_nodes_params[],
    fc_resize_params[];

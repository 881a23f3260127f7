/* The readers of a workload's traffic, and their keys. */
#pragma once

#include "models/workload/traffic.h"
#include "sim/input/bind.h"

/* The key must be there exactly when it is `needed`; `subject` says what decides that. */
bool fc_check_presence(struct fc_reader *reader, const struct fc_node *map, const char *key, bool needed,
                       const char *subject);

/* prompts_read.c. Reads a workload's `shared_prefix` and `conversation`. */
bool fc_read_prompts(struct fc_reader *reader, struct fc_node *workload, struct fc_traffic *traffic);

extern const struct fc_param fc_shared_prefix_params[], fc_conversation_params[];

/* The ways of laying a model out on an instance that are worth trying. */
#pragma once

#include "models/serving/sharding.h"

/* As the keys of `engine` with these names. */
struct fc_layout {
    int tensor_parallel, pipeline_parallel, expert_parallel;
    bool data_parallel_attention;
};

enum { FC_MOST_LAYOUTS = 64 };

/* Fills `layouts`, fewest GPUs first, and returns how many. Each leaves a twentieth of every GPU beside its
 * weights; whether that is a useful KV pool is for fc_read_hardware and fc_may_not_start to say. They are:
 *   - tensor parallelism in powers of two within a node, or within the NVLink domain of a rack;
 *   - for a model with experts, the same with the experts spread whole over the GPUs, and that with
 *     data-parallel attention too, which alone may grow past eight GPUs;
 *   - pipelines, within a node where its links are PCIe or the heads cannot be shared out further, and across
 * up to `max_nodes` where the instance's network is known and nothing smaller has twice the room needed. */
int fc_list_layouts(const struct fc_model *model, enum fc_precision precision,
                    const struct fc_instance *instance, int max_nodes,
                    struct fc_layout layouts[FC_MOST_LAYOUTS]);

/* How many GPUs reach one another without the network. */
int fc_link_domain(const struct fc_instance *instance);
bool fc_has_pcie_links(const struct fc_accelerator *accelerator);

/* Whether a replica might have no room for a request of `tokens`, were its pool smaller by kv_room_error. An
 * engine then refuses to start with that max_model_len. */
bool fc_may_not_start(const struct fc_engine *engine, int32_t tokens);

/* Sets the parallelism to the fewest GPUs, in powers of two and at most `max_nodes`
 * nodes, on which the default batch limits leave room for a request of `tokens` and for `spare_bytes` more on
 * each GPU. Returns that pool, or 0 for none. */
int64_t fc_smallest_sharding(struct fc_sharding *sharding, const struct fc_instance *instance, int max_nodes,
                             int64_t tokens, double spare_bytes);

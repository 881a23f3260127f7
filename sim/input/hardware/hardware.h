/* Reads what a replica is made of: a model, an instance and an engine. Each function writes the values that
 * it resolves back into the tree, in a form that reads back the same. */
#pragma once

#include "sim/hardware.h"
#include "sim/input/text/reader.h"

struct fc_catalog;

/* The built-in entries, with those of a scenario's `catalog` key (which may be NULL) laid over them. NULL
 * after an error. */
const struct fc_catalog *fc_catalog_load(struct fc_reader *reader, struct fc_node *additions);

/* `node` is a catalog name, the path of a config.json, or a mapping such as {name: llama-3.1-70b}. NULL after
 * an error. */
const struct fc_model *fc_read_model(struct fc_reader *reader, const struct fc_catalog *catalog,
                                     struct fc_node *node);

/* Short, and the same however the name was spelt. */
const char *fc_model_name(const struct fc_model *model);

/* In name and in shape, since two checkpoints' directories may be named alike. Either may be NULL. */
bool fc_same_model(const struct fc_model *a, const struct fc_model *b);

/* The keys of `engine`. */
extern const struct fc_param fc_engine_params[];

/* Reads `instance` and `engine` of one pool's merged settings. Whatever the provider's rules say and the
 * pool does not is added to it: under `billing`, `cold_start` and, if the pool has that key, `spot`.
 * `model` may be NULL. */
bool fc_read_hardware(struct fc_reader *reader, const struct fc_catalog *catalog,
                      const struct fc_model *model, struct fc_node *pool, struct fc_hardware *hardware);

/* What it needs and the accelerator has no kernels for, such as "fp4 weights"; NULL when there is nothing.
 * The model and the accelerator may be NULL. */
const char *fc_missing_kernels(struct fc_arena *arena, const struct fc_sharding *sharding,
                               const struct fc_accelerator *accelerator);

/* That, or a layout that the weights cannot be loaded in, as a clause; NULL where there is no obstacle. */
const char *fc_why_not_starting(struct fc_arena *arena, const struct fc_sharding *sharding,
                                const struct fc_accelerator *accelerator);

/* Typical traffic on one replica. */
struct fc_traffic_profile {
    double input_tokens, output_tokens; /* means */
    double sequences;                   /* in a step; NaN when not known yet */
};

/* Adds a note, which opens with `subject`, when the engine is validated or has a profile, and the traffic
 * lies far outside what was measured. Touches nothing shared but `notes` and `arena`. */
void fc_note_extrapolation(const struct fc_hardware *hardware, struct fc_traffic_profile traffic,
                           const char *subject, struct fc_notes *notes, struct fc_arena *arena);

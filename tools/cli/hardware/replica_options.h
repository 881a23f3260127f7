/* The options that describe one replica, for commands that take no scenario. */
#pragma once

#include "sim/input/hardware/hardware.h"
#include "tools/cli/command.h"

/* clang-format off */
#define FC_MODEL_OPTIONS \
    {.name = "model", .letter = 'm', .value = "NAME", .help = "A catalog model, or the path of a config.json"}, \
    {.name = "precision", .value = "TYPE", .help = "Of the weights: bf16, fp16, fp8, int8, int4, fp4 or mxfp4"}, \
    {.name = "kv-precision", .value = "TYPE", .help = "Of the KV cache: auto or fp8"}, \
    {.name = "catalog", .value = "FILE", .help = "Your own catalog entries; may be repeated", .repeats = true}

#define FC_REPLICA_OPTIONS \
    FC_MODEL_OPTIONS, \
    {.name = "instance", .letter = 'i', .value = "NAME", .help = "A catalog instance, such as aws/p5.48xlarge"}, \
    {.name = "accelerator", .value = "NAME", .help = "Or a catalog accelerator, such as h100-sxm"}, \
    {.name = "tensor-parallel", .value = "N", .help = "GPUs that share each layer"}, \
    {.name = "set", .value = "PATH=VALUE", .repeats = true, \
     .help = "Any key of model, instance or engine, such as engine.max_num_seqs=128; may be repeated"}
/* clang-format on */

/* The option's value as a scalar that errors trace back to it; NULL when it was not given. */
struct fc_node *fc_option_node(const struct fc_arguments *arguments, const char *name);

/* `text` split at its commas. */
struct fc_node *fc_comma_list(struct fc_arena *arena, const char *text, struct fc_location at);

/* These are NULL after an error. The first needs FC_MODEL_OPTIONS. */
const struct fc_catalog *fc_catalog_option(const struct fc_arguments *arguments, struct fc_reader *reader);

/* A pool's settings, with `model`, from FC_REPLICA_OPTIONS. */
struct fc_node *fc_replica_settings(const struct fc_arguments *arguments, struct fc_reader *reader);

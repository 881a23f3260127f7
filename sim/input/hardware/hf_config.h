/* A Hugging Face config.json, put in the catalog's terms. */
#pragma once

#include "sim/input/text/reader.h"

/* A mapping with the keys of a catalog model, each located where the file has it. NULL after an error. With
 * `precision_stated` the checkpoint's own quantization need not be understood. */
struct fc_node *fc_hf_config_load(struct fc_reader *reader, const char *path, struct fc_location from,
                                  bool precision_stated);

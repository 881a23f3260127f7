/* A calibration profile: constants fitted to measurements, and what those measurements covered. */
#pragma once

#include "models/serving/constants.h"
#include "sim/input/hardware/hardware.h"

struct fc_measured_range {
    double min, max;
};

struct fc_coverage {
    struct fc_measured_range input_tokens, output_tokens, sequences;
};

struct fc_profile {
    const char *accelerator, *doubt;
    const struct fc_node *setups; /* a list of texts from fc_setup_label */
    struct fc_constants constants;
    struct fc_coverage measured;
};

extern const struct fc_param fc_profile_params[];

/* `node` is a path or the profile itself, and is the profile afterwards, so that a resolved scenario does not
 * change when the file does. NULL after an error. */
const struct fc_profile *fc_read_profile(struct fc_reader *reader, struct fc_node *node);

/* Such as "llama-3.1-70b fp8 kv=fp8 tp=4 pp=1". */
const char *fc_setup_label(struct fc_arena *arena, const struct fc_hardware *hardware);

/* A calibrated replica counts as estimated, with up to the catalog's error, where the traffic lies far
 * outside what its profile measured. Returns words that say so, or NULL where nothing changes. */
const char *fc_limit_calibration(struct fc_reader *reader, const struct fc_catalog *catalog,
                                 struct fc_hardware *hardware, struct fc_traffic_profile traffic);

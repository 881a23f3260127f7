/* What a replica is made of. */
#pragma once

#include "models/catalog/instance.h"
#include "models/serving/constants.h"
#include "models/serving/eager.h"
#include "models/serving/engine.h"
#include "models/serving/sharding.h"

struct fc_profile;

struct fc_hardware {
    struct fc_instance instance;
    struct fc_engine engine;
    const char *fit; /* for people: the memory arithmetic, the price's source and date; lines end in \n */

    /* What the engine's cost was built from, so that it can be built again with other constants. */
    struct fc_sharding sharding;
    struct fc_eager eager;
    struct fc_constants constants;    /* zeroed with engine.step_time */
    const struct fc_profile *profile; /* may be NULL */
};

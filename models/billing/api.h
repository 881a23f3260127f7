/* Someone else's service, paid for by the token. */
#pragma once

#include "models/base/distribution.h"
#include "models/base/param.h"

struct fc_api {
    double input_price, output_price; /* for a million tokens */
    struct fc_distribution ttft, tpot;
    int max_concurrency, max_model_len;
    double tokens_per_minute; /* 0 when there is no limit */
};

extern const struct fc_param fc_api_params[];

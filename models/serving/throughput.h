/* What one replica gets through when it is never short of requests. */
#pragma once

#include "models/base/distribution.h"
#include "models/serving/engine.h"

/* Requests a nanosecond with `concurrency` of them in flight, measured on the scheduler itself with a fixed
 * seed. 0 when the engine refuses one that is drawn. */
double fc_saturated_throughput(const struct fc_engine *engine, int concurrency,
                               const struct fc_distribution *input, const struct fc_distribution *output);

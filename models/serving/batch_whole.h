/* Static batching and Triton's dynamic batcher: whole requests go in together, and nobody joins until the
 * last has finished. The members stay in `prefilling` throughout. For the batch's files. */
#pragma once

#include "models/serving/batch_stretch.h"

void fc_whole_begin(struct fc_batch *batch, fc_time now);

/* After the stretch's time and KV use are counted. */
void fc_whole_finish(struct fc_batch *batch, const struct fc_batch_listener *listener, void *context);

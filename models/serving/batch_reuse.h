/* KV that a batch does not compute itself: hits in its prefix cache, and loads from elsewhere. For the
 * batch's files. `kv_used` counts every request's blocks in full, less the copies that sharing saves. */
#pragma once

#include "models/serving/batch_stretch.h"

/* The next to be admitted, off its list and holding the blocks of its `computed` tokens; or NULL. */
struct fc_sequence *fc_reuse_admit(struct fc_batch *batch, fc_time now);

/* Caches the blocks that the sequence has just been given. */
void fc_reuse_publish(struct fc_batch *batch, struct fc_sequence *sequence);

/* Leaves the blocks to the cache. Returns the units that others still hold. */
int64_t fc_reuse_release(struct fc_batch *batch, const struct fc_sequence *sequence,
                         struct fc_holding holding);

/* Evicts what no longer fits beside `used` units. Blocks only leave in order, so this may be put off until
 * the cache is next read or added to. */
void fc_reuse_trim(struct fc_batch *batch, int64_t used);

/* Call before `kv_used` changes while no step runs. */
void fc_count_idle_kv(struct fc_batch *batch, fc_time now);

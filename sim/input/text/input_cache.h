/* Big inputs are parsed once, however often a scenario is read. */
#pragma once

#include "sim/input/text/reader.h"

/* Put it in the `cache` of every reader that should share it, on any thread. Free it after everything that
 * was read through it. */
struct fc_input_cache *fc_input_cache_new(void);
void fc_input_cache_free(struct fc_input_cache *cache);

/* Returns NULL after an error. What it returns must lie in its reader's arena, and point into no other but
 * the cache's own. */
typedef const void *fc_input_loader(struct fc_reader *reader, const void *context);

/* Calls `load` the first time that `key` is asked for, so the key must spell out all that the result depends
 * on. Every caller gets the same result or error, warnings and checksums. Loaders run one at a time, and may
 * call this themselves. A reader with no cache gets one that lasts as long as its arena. */
const void *fc_load_once(struct fc_reader *reader, const char *key, fc_input_loader *load,
                         const void *context);

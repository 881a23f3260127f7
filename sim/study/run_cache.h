/* Outcomes by a key that stands for all that went into them, kept in a store so that the same command can
 * carry on. */
#pragma once

#include "models/base/error.h"
#include "sim/study/outcome.h"

struct fc_run_cache;

/* NULL, with the error set, when the file cannot be written, is another program's, or is in use. */
struct fc_run_cache *fc_run_cache_open(const char *path, struct fc_error *error);

/* Release it with free(). NULL when it is not there. */
struct fc_run_outcome *fc_run_cache_find(struct fc_run_cache *cache, uint64_t key);

/* What is added reaches the disk within about a second, or at fc_run_cache_close. False once a write has
 * failed. */
bool fc_run_cache_add(struct fc_run_cache *cache, uint64_t key, const struct fc_run_outcome *outcome,
                      struct fc_error *error);

/* The file stays if it holds anything. With `wanted`, only those outcomes do. `cache` may be NULL. */
void fc_run_cache_close(struct fc_run_cache *cache, bool (*wanted)(void *context, int64_t key),
                        void *context);

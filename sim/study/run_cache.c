#include "sim/study/run_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/output/store/record_store.h"

struct fc_run_cache {
    const char *path;
    struct fc_store *store;
};

static bool refuse(const char *path, struct fc_error *error)
{
    if (errno == EBUSY)
        return FC_FAIL(error, FC_IN_FILE(path),
                       "another plan is writing these results; wait for it, or name others");
    if (errno == EEXIST || errno == EBADMSG)
        return FC_FAIL(
            error, FC_IN_FILE(path),
            "a plan keeps its runs here, but this file is damaged or is not one of this release's; "
            "remove it, or name other results");
    return FC_FAIL(error, FC_IN_FILE(path), "cannot write: %s",
                   errno == ENOENT ? "its directory does not exist" : strerror(errno));
}

struct fc_run_cache *fc_run_cache_open(const char *path, struct fc_error *error)
{
    struct fc_store *store = fc_store_open_to_write(path);
    if (!store) {
        refuse(path, error);
        return NULL;
    }
    struct fc_run_cache *cache = fc_alloc(1, sizeof *cache);
    *cache = (struct fc_run_cache){path, store};
    return cache;
}

struct fc_run_outcome *fc_run_cache_find(struct fc_run_cache *cache, uint64_t key)
{
    struct fc_codec codec = {0};
    if (fc_store_get(cache->store, (int64_t)key, &codec) == FC_RECORD_OUTCOME &&
        codec.size >= sizeof(struct fc_run_outcome))
        return fc_allocated(realloc(codec.bytes, codec.size));
    free(codec.bytes);
    return NULL;
}

bool fc_run_cache_add(struct fc_run_cache *cache, uint64_t key, const struct fc_run_outcome *outcome,
                      struct fc_error *error)
{
    return (fc_store_put(cache->store, (int64_t)key, FC_RECORD_OUTCOME, outcome, outcome->size) &&
            (!fc_store_is_commit_due(cache->store) || fc_store_commit(cache->store))) ||
           refuse(cache->path, error);
}

void fc_run_cache_close(struct fc_run_cache *cache, bool (*wanted)(void *context, int64_t key), void *context)
{
    if (!cache)
        return;
    /* If either fails, the next plan only has more to play. */
    if (wanted)
        fc_store_prune(cache->store, wanted, context);
    fc_store_commit(cache->store);
    if (lseek(fc_store_descriptor(cache->store), 0, SEEK_END) != 0)
        fc_store_close(cache->store);
    else
        fc_store_remove(cache->store, cache->path);
    free(cache);
}

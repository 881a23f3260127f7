#include "models/serving/batch_reuse.h"

void fc_reuse_trim(struct fc_batch *batch, int64_t used)
{
    /* An idle block is of use only with every layer's part of it. */
    const struct fc_kv_layout *kv = &batch->engine->kv;
    fc_cache_trim(&batch->reuse->cache, FC_MAX(kv->capacity - used, 0) / (kv->full_units + kv->window_units));
}

/* An unlimited pool never evicts, so it does not keep what no other request can use. */
static int32_t cacheable_blocks(const struct fc_batch *batch, const struct fc_sequence *sequence,
                                int32_t tokens)
{
    const struct fc_kv_layout *kv = &batch->engine->kv;
    if (!batch->reuse->caches)
        return 0;
    return (kv->capacity == FC_KV_UNLIMITED ? fc_shareable_tokens(&sequence->prefix, tokens) : tokens) /
           kv->block_size;
}

static void hold(struct fc_batch *batch, struct fc_sequence *sequence, const struct fc_path *path,
                 int32_t blocks)
{
    batch->kv_used -= (int64_t)batch->engine->kv.full_units *
                      fc_cache_hold(&batch->reuse->cache, path, sequence->held, blocks);
    sequence->held = blocks;
}

static void trim_for_next_step(struct fc_batch *batch)
{
    fc_reuse_trim(batch, batch->kv_used + fc_kv_next_step(&batch->growth));
}

void fc_reuse_publish(struct fc_batch *batch, struct fc_sequence *sequence)
{
    int32_t blocks = cacheable_blocks(batch, sequence, sequence->computed);
    if (blocks <= sequence->held)
        return;
    struct fc_path path;
    fc_path_of(&path, sequence->prefix, sequence->serial);
    trim_for_next_step(batch);
    hold(batch, sequence, &path, blocks);
}

int64_t fc_reuse_release(struct fc_batch *batch, const struct fc_sequence *sequence,
                         struct fc_holding holding)
{
    struct fc_prefix_cache *cache = &batch->reuse->cache;
    int32_t blocks = FC_MAX(cacheable_blocks(batch, sequence, holding.computed), holding.held);
    if (!blocks)
        return 0;
    struct fc_path path;
    fc_path_of(&path, sequence->prefix, sequence->serial);
    /* Output joins the cache only now. Where another holds the same, this was a copy, and is freed. */
    int32_t copies = fc_cache_hold(cache, &path, holding.held, blocks);
    return (int64_t)batch->engine->kv.full_units * (fc_cache_release(cache, &path, blocks) - copies);
}

static void start_loading(struct fc_batch *batch, struct fc_sequence *sequence, fc_time until)
{
    struct fc_list *loading = &batch->reuse->loading;
    struct fc_link *successor = NULL;
    for (struct fc_link *link = loading->last; link && FC_SEQUENCE(link)->eligible > until;
         link = link->previous)
        successor = link;
    fc_list_insert(loading, &sequence->link, successor);
    sequence->eligible = until;
    sequence->loading = true;
    /* Room for the whole prompt, or loads could fill the pool and leave none of them room to run. */
    batch->kv_used += fc_kv_units(&batch->engine->kv, fc_known_tokens(sequence));
}

/* Takes the head off the queue with its hits, unless it does not fit. */
static bool take_head(struct fc_batch *batch, struct fc_sequence *head, struct fc_path *path)
{
    const struct fc_kv_layout *kv = &batch->engine->kv;
    int32_t known = fc_known_tokens(head);
    trim_for_next_step(batch);
    fc_path_of(path, head->prefix, head->serial);
    struct fc_match hit = fc_cache_match(&batch->reuse->cache, path, (known - 1) / kv->block_size);
    if (fc_kv_units(kv, known) - (int64_t)hit.held * kv->full_units > fc_free_units(batch))
        return false;
    fc_list_remove(&batch->waiting, &head->link);
    head->held = 0;
    hold(batch, head, path, hit.blocks);
    head->computed = hit.blocks * kv->block_size;
    if (batch->reuse->caches && head->scheduled == FC_NEVER)
        head->hits[FC_IN_GPU] = head->computed;
    return true;
}

struct fc_sequence *fc_reuse_admit(struct fc_batch *batch, fc_time now)
{
    struct fc_reuse *reuse = batch->reuse;
    const struct fc_kv_layout *kv = &batch->engine->kv;
    if (reuse->loading.first && FC_SEQUENCE(reuse->loading.first)->eligible <= now) {
        struct fc_sequence *loaded = FC_SEQUENCE(reuse->loading.first);
        fc_list_remove(&reuse->loading, &loaded->link);
        loaded->loading = false;
        batch->kv_used -= fc_kv_units(kv, fc_known_tokens(loaded)) - fc_kv_units(kv, loaded->computed);
        return loaded;
    }
    while (batch->waiting.first) {
        struct fc_sequence *head = FC_SEQUENCE(batch->waiting.first);
        struct fc_path path;
        if (head->eligible > now || !take_head(batch, head, &path))
            break;
        fc_time loaded = reuse->fetch ? reuse->fetch(reuse->context, head, &path, now) : now;
        if (loaded == now || reuse->blocking) {
            reuse->loads_end = FC_MAX(reuse->loads_end, loaded);
            batch->kv_used += fc_kv_units(kv, head->computed);
            return head;
        }
        start_loading(batch, head, loaded);
    }
    return NULL;
}

void fc_count_idle_kv(struct fc_batch *batch, fc_time now)
{
    fc_add_idle_kv(batch, now, &batch->usage);
    batch->start = now;
}

static void trim_at(struct fc_batch *batch, fc_time now)
{
    fc_reuse_trim(batch, fc_batch_kv_used(batch, now) - batch->kv_abandoned);
}

void fc_batch_let_go(struct fc_batch *batch, const struct fc_sequence *sequence, struct fc_holding holding,
                     fc_time now)
{
    int64_t units = fc_kv_units(&batch->engine->kv, holding.reserved);
    if (batch->reuse) {
        trim_at(batch, now);
        units -= fc_reuse_release(batch, sequence, holding);
    }
    if (fc_is_stepping(batch)) {
        batch->kv_abandoned += units;
    } else {
        fc_count_idle_kv(batch, now);
        batch->kv_used -= units;
    }
    fc_stretch_cut(batch, now);
}

int32_t fc_batch_cached_tokens(struct fc_batch *batch, const struct fc_path *path, int32_t most, fc_time now)
{
    int block_size = batch->engine->kv.block_size;
    if (!batch->reuse)
        return 0;
    trim_at(batch, now);
    return block_size * fc_cache_match(&batch->reuse->cache, path, most / block_size).blocks;
}

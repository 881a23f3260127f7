/* Copies of prompts' KV below the GPU, kept as LMCache keeps them: every prompt is written to every tier, in
 * whole chunks, and each tier evicts its least recently used. */
#pragma once

#include "models/base/param.h"
#include "models/serving/batch.h"

/* A link carries one transfer at a time, at its full bandwidth, in the order asked. `free_at` is when the
 * last one ends; the result is when one more would. */
static inline fc_time fc_transfer_end(fc_time free_at, fc_time now, double bytes, double bandwidth)
{
    fc_time end = FC_MAX(free_at, now) + FC_MAX(fc_time_from_ns(bytes / bandwidth * FC_SECOND), 1);
    return FC_MIN(end, now + FC_LONGEST);
}

/* When the link is free after a transfer that would last until `end`, and is given up at `deadline`. */
static inline fc_time fc_link_free_at(fc_time free_at, fc_time end, fc_time deadline)
{
    return FC_MAX(free_at, FC_MIN(end, deadline));
}

struct fc_kv_tier {
    double capacity; /* 0 when there is no such tier */
    double bandwidth, replica_bandwidth;
    fc_time latency;
    double price;
};

struct fc_kv_tiers {
    struct fc_kv_tier in[FC_KV_PLACES]; /* from FC_IN_HOST */
    int chunk_size;                     /* 0 when there are no tiers */
    enum { FC_LOAD_IF_SOONER, FC_LOAD_ALWAYS } load;
    bool blocking;
};

extern const struct fc_param fc_kv_tiers_params[];

struct fc_kv_store {
    struct fc_prefix_cache cache;
    int64_t capacity; /* chunks */
    fc_time free_at;
};

/* Release it with fc_prefix_cache_free. */
struct fc_kv_store fc_kv_store_open(const struct fc_kv_tiers *tiers, enum fc_kv_place place,
                                    const struct fc_engine *engine);

/* The tiers as one replica sees them. */
struct fc_tier_stack {
    const struct fc_kv_tiers *tiers;
    const struct fc_engine *engine;
    struct fc_kv_store host, nvme, *shared;
    fc_time network_free_at;
};

/* For a sequence that is being admitted: raises `computed` by what is worth loading, and returns when that
 * will have arrived; `now` for nothing. Loads are given up at `deadline`, which may be FC_NEVER. */
fc_time fc_tiers_fetch(struct fc_tier_stack *stack, struct fc_sequence *sequence, const struct fc_path *path,
                       fc_time now, fc_time deadline);

/* For a sequence whose prompt has been computed. */
void fc_tiers_store(struct fc_tier_stack *stack, const struct fc_sequence *sequence);

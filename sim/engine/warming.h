/* The state of thousands of replicas outgrows the processor's cache. This asks for a replica's while its turn
 * nears, and changes no result. */
#pragma once

#include "sim/engine/state.h"

enum { FC_CACHE_LINE = 64, FC_SMALL_FLEET = 128 };

/* GCC drops a call that only prefetches, unless it is inlined first. */
#define FC_WARMER static inline __attribute__((always_inline))

FC_WARMER void fc_warm(const void *start, size_t bytes)
{
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += FC_CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + bytes - 1);
}

/* The leader of the slot's bracket, among that many brackets: its turn comes about as many stretches on. */
static inline const struct fc_replica *fc_due_soon(const struct fc_run *run, int slot, int brackets)
{
    fc_entrant leader = fc_tournament_leader(&run->stretch_ends, slot, brackets);
    return fc_entrant_key(leader) == FC_ABSENT ? NULL : run->replicas.items[fc_entrant_slot(leader)];
}

/* Call when the slot's stretch has been replaced. Each stage follows pointers that the one before fetched. */
FC_WARMER void fc_warm_successors(const struct fc_run *run, int slot)
{
    if (FC_USUALLY(run->stretch_ends.size <= FC_SMALL_FLEET))
        return;
    const struct fc_replica *replica = fc_due_soon(run, slot, 64);
    if (replica)
        fc_warm(replica, offsetof(struct fc_replica, begin_link));
    replica = fc_due_soon(run, slot, 16);
    if (replica) {
        fc_warm(replica->batch.decoders, 5 * (size_t)FC_CACHE_LINE);
        fc_warm(replica->batch.growth.by_phase, 2 * (size_t)FC_CACHE_LINE);
        fc_warm(replica->batch.growth.narrow, FC_CACHE_LINE);
        __builtin_prefetch(&replica->node->last_active);
    }
    replica = fc_due_soon(run, slot, 4);
    if (!replica)
        return;
    const struct fc_batch *batch = &replica->batch;
    struct fc_link *prompt = batch->prefilling.first ? batch->prefilling.first : batch->waiting.first;
    if (prompt) {
        fc_warm(FC_REQUEST(prompt), offsetof(struct fc_request, handover));
    } else if (batch->decoding) {
        struct fc_request *request = FC_OWNER(batch->decoders[0].sequence, struct fc_request, sequence);
        fc_warm(request, offsetof(struct fc_request, handover));
        fc_warm(&request->turn, sizeof request->turn);
    }
}

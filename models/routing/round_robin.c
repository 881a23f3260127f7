#include "models/routing/router.h"

static int pick(struct fc_candidates *candidates)
{
    const struct fc_tournament *ranks = &candidates->ranks;
    /* Climb until a subtree to the right holds a candidate, or to the root; then take its leftmost. */
    unsigned at = candidates->last_pick < 0 || candidates->last_pick >= ranks->size
                      ? 1
                      : (unsigned)(ranks->size + candidates->last_pick);
    while (at > 1 && ((at & 1) || fc_entrant_key(ranks->tree[at + 1]) == FC_ABSENT))
        at /= 2;
    at += at > 1;
    while (at < (unsigned)ranks->size)
        at = 2 * at + (fc_entrant_key(ranks->tree[2 * (size_t)at]) == FC_ABSENT);
    return candidates->last_pick = (int)at - ranks->size;
}

const struct fc_router_type fc_router_round_robin = {
    .name = "round-robin",
    .help = "Each replica in turn, passing over those that are full",
    .pick = pick,
};

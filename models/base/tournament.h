/* The least of many keys that change one at a time; the lowest slot wins ties. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FC_ABSENT INT64_MAX

struct fc_tournament {
    struct fc_entrant {
        int64_t key;
        int64_t slot;
    } * tree; /* the root is at 1, and slot i at size + i */
    int size;
};

/* Fits it to `slots`, since each level costs time; slots that come or go are absent. Call it first, on a
 * zeroed value, and free `tree` at the end. */
void fc_tournament_resize(struct fc_tournament *tournament, int slots);

static inline void fc_tournament_set(struct fc_tournament *tournament, int slot, int64_t key)
{
    struct fc_entrant *tree = tournament->tree;
    int64_t winner = slot;
    unsigned at = (unsigned)(tournament->size + slot);
    tree[at].key = key;
    for (; at > 1; at /= 2) {
        struct fc_entrant rival = tree[at ^ 1];
        /* A rival on the left also wins a tie. A mask, because a branch here is never predicted. */
        int64_t beaten = -(int64_t)(rival.key - (int64_t)(at & 1) < key);
        key = rival.key < key ? rival.key : key;
        winner ^= (winner ^ rival.slot) & beaten;
        tree[at / 2] = (struct fc_entrant){key, winner};
    }
}

static inline int64_t fc_tournament_key(const struct fc_tournament *tournament, int slot)
{
    return tournament->tree[tournament->size + slot].key;
}

/* The winner of the slot's share, were the slots cut into `brackets` shares: a power of 2, up to `size`. */
static inline struct fc_entrant fc_tournament_leader(const struct fc_tournament *tournament, int slot,
                                                     int brackets)
{
    int levels = __builtin_ctz((unsigned)tournament->size) - __builtin_ctz((unsigned)brackets);
    return tournament->tree[(tournament->size + slot) >> levels];
}

/* Whether another slot has the winner's key. */
static inline bool fc_tournament_is_tied(const struct fc_tournament *tournament)
{
    const struct fc_entrant *tree = tournament->tree;
    bool tied = false;
    for (unsigned at = (unsigned)(tournament->size + tree[1].slot); at > 1; at /= 2)
        tied |= tree[at ^ 1].key == tree[1].key;
    return tied;
}

static inline int64_t fc_tournament_least(const struct fc_tournament *tournament)
{
    return tournament->tree[1].key;
}

static inline int fc_tournament_winner(const struct fc_tournament *tournament)
{
    return (int)tournament->tree[1].slot;
}

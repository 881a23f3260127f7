#include "models/base/tournament.h"

#include <stdlib.h>

#include "models/base/memory.h"

void fc_tournament_resize(struct fc_tournament *tournament, int slots)
{
    int size = 1;
    while (size < slots)
        size *= 2;
    if (size == tournament->size)
        return;
    fc_entrant *tree = fc_alloc(2 * (size_t)size, sizeof *tree);
    for (int slot = 0; slot < size; slot++) {
        int64_t key =
            tournament->tree && slot < tournament->size ? fc_tournament_key(tournament, slot) : FC_ABSENT;
        tree[size + slot] = fc_entrant_of(key, slot);
    }
    for (size_t at = (size_t)size - 1; at > 0; at--)
        tree[at] = FC_MIN(tree[2 * at], tree[2 * at + 1]);
    free(tournament->tree);
    *tournament = (struct fc_tournament){tree, size};
}

#include "models/routing/router.h"

#include <stdlib.h>

#include "models/base/memory.h"

extern const struct fc_router_type fc_router_least_outstanding, fc_router_round_robin, fc_router_random,
    fc_router_power_of_two, fc_router_least_kv, fc_router_packing, fc_router_prefix_affinity;

const struct fc_router_type *const fc_routers[] = {
    &fc_router_least_outstanding, &fc_router_round_robin, &fc_router_random,          &fc_router_power_of_two,
    &fc_router_least_kv,          &fc_router_packing,     &fc_router_prefix_affinity, NULL,
};

extern const struct fc_splitter_type fc_splitter_least_outstanding, fc_splitter_weighted,
    fc_splitter_overflow, fc_splitter_cheapest_first;

const struct fc_splitter_type *const fc_splitters[] = {
    &fc_splitter_least_outstanding,
    &fc_splitter_weighted,
    &fc_splitter_overflow,
    &fc_splitter_cheapest_first,
    NULL,
};

void fc_candidates_resize(struct fc_candidates *candidates, int slots)
{
    fc_tournament_resize(&candidates->ranks, slots);
    candidates->slots = fc_reserve(candidates->slots, &candidates->slot_capacity, (size_t)slots, sizeof(int));
    candidates->places =
        fc_reserve(candidates->places, &candidates->place_capacity, (size_t)slots, sizeof(int));
}

void fc_candidates_free(struct fc_candidates *candidates)
{
    free(candidates->ranks.tree);
    free(candidates->slots);
    free(candidates->places);
}

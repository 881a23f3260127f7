#include "sim/output/results/price_sources.h"

static void note_instance(const struct fc_instance *instance, struct fc_notes *notes, struct fc_arena *arena)
{
    const struct fc_origin *origin = &instance->origin;
    fc_notes_add(notes, arena, "%s: %s%s%s, from %s", instance->name,
                 instance->region ? instance->region : "", instance->region ? ", " : "",
                 origin->date ? origin->date : "undated", origin->source ? origin->source : "the scenario");
}

void fc_note_price_sources(const struct fc_scenario *scenario, struct fc_notes *notes, struct fc_arena *arena)
{
    for (int s = 0; s < scenario->strategy_count; s++)
        for (int d = 0; d < scenario->strategies[s].deployment_count; d++)
            for (int p = 0; p < scenario->strategies[s].deployments[d].pool_count; p++)
                note_instance(&scenario->strategies[s].deployments[d].pools[p].hardware.instance, notes,
                              arena);
}

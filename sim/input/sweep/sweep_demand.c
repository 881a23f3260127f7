/* Which axes are the user's to choose along. */
#include "sim/input/sweep/sweep.h"

#include <fnmatch.h>

/* What the world settles, though it is written among a strategy's settings: prices, and how often things
 * fail. */
static bool is_assumption(const char *path)
{
    static const char *const patterns[] = {"catalog",
                                           "catalog.*",
                                           "*.price",
                                           "*_price",
                                           "*price_per_gb*",
                                           "*.prices",
                                           "*.prices_from",
                                           "*.billing.multiplier",
                                           "*.overhead.control_plane",
                                           "*.overhead.operations",
                                           "*.charges.per_node",
                                           "*.ownership.life",
                                           "*.residual",
                                           "*.cost_of_capital",
                                           "*.ownership.maintenance",
                                           "*.electricity",
                                           "*.pue",
                                           "*.ownership.colocation",
                                           "*.ownership.staff",
                                           "*.mean_lifetime",
                                           "*.spot.outages",
                                           "*.outages.every",
                                           "*.outages.lasting",
                                           "*.spot.notice",
                                           "*.spot.capacity",
                                           "*.spot.availability",
                                           "*.spot.offset",
                                           "*.hostility",
                                           "*.failure_rate",
                                           "*.no_capacity",
                                           "*.crash_rate",
                                           "*.cold_start.provision",
                                           "*.step_time_factor"};
    for (size_t i = 0; i < FC_COUNT(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

static bool is_choice(const struct fc_sweep_axis *axis)
{
    return (axis->strategy != FC_EVERY_STRATEGY || fc_path_is_under(axis->path, "defaults")) &&
           !is_assumption(axis->path);
}

/* A price that moves together with a choice is the price of that choice. */
bool fc_is_demand(const struct fc_sweep *sweep, const struct fc_sweep_axis *axis)
{
    if (!is_assumption(axis->path) || fc_path_is_under(axis->path, "workloads"))
        return !is_choice(axis);
    for (const struct fc_sweep_axis *other = sweep->axes; other < sweep->axes + sweep->axis_count; other++)
        if (other->dimension == axis->dimension && is_choice(other))
            return false;
    return true;
}

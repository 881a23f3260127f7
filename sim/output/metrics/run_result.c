#include "sim/output/metrics/run_result.h"

#include <math.h>
#include <stdlib.h>

double fc_ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

static void prepare_figures(struct fc_arena *arena, struct fc_figures *figures, enum fc_scope scope, int bins)
{
    for (int variable = 0; variable < FC_VARIABLES; variable++) {
        figures->summary[variable] = NAN;
        if (!fc_variables[variable].in_series || !fc_scope_has(scope, variable))
            continue;
        figures->series[variable] = FC_NEW(arena, double, (size_t)bins);
        for (int bin = 0; bin < bins; bin++)
            figures->series[variable][bin] = NAN;
    }
}

struct fc_run_result *fc_run_result_create(const struct fc_scenario *scenario,
                                           const struct fc_strategy *strategy)
{
    struct fc_run_result *result = fc_alloc(1, sizeof *result);
    result->counts[FC_WHOLE] = 1;
    result->counts[FC_BY_WORKLOAD] = scenario->workload_count;
    result->counts[FC_BY_DEPLOYMENT] = strategy->deployment_count;
    result->counts[FC_BY_POOL] = fc_pool_count(strategy);

    for (int scope = 0; scope < FC_SCOPES; scope++) {
        result->figures[scope] = FC_NEW(&result->arena, struct fc_figures, (size_t)result->counts[scope]);
        for (int i = 0; i < result->counts[scope]; i++)
            prepare_figures(&result->arena, &result->figures[scope][i], scope, fc_bin_count(scenario));
    }
    return result;
}

void fc_run_result_free(struct fc_run_result *result)
{
    if (!result)
        return;
    free(result->node_log.items);
    fc_arena_free(&result->arena);
    free(result);
}

/* Where every prompt opens with one of a few shared prefixes, a router that follows prefixes sends a new
 * replica nothing until the replica that it would have chosen is at its load bound. Until then the new one is
 * *unused*: it is paid for, and serves nobody. In a fleet no larger than the `load_factor`, that is for ever.
 *
 * A request finds its replica at the bound with the chance that a binomial share of those in flight is there.
 */
#include "sim/flow/state.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

int fc_replicas_in_use(struct fc_flow *flow, int ready)
{
    /* With none in use, each prefix goes to a replica of its own. */
    int used = !flow->shared_prefixes
                   ? ready
                   : FC_MIN(ready, flow->replicas ? flow->replicas : flow->shared_prefixes);
    flow->unused = ready - used;
    return used;
}

void fc_spill_to_unused(struct fc_flow *flow, double arrivals)
{
    int ready = flow->replicas + flow->unused;
    double mean = flow->fluid * flow->crowding + flow->backlog;
    double others = fmax(round(mean + fc_random_normal(&flow->random, sqrt(mean))), 0);
    const struct fc_deployment *spec = flow->deployment->spec;
    double bound = fmin(ceil(spec->router.load_factor * (others + 1) / ready), spec->pools->max_concurrency);
    if (bound > others)
        return;
    double chance = gsl_cdf_binomial_Q((unsigned)bound - 1, 1.0 / flow->replicas, (unsigned)others);
    /* Each that comes into use makes the next less likely, unless the bound leaves no choice. */
    int forced = (int)ceil(others / bound) - flow->replicas,
        likely = (int)fmin(arrivals * chance, 1 + flow->replicas / 4.0);
    int spilt = FC_MAX(FC_MAX(forced, likely), fc_random_uniform(&flow->random) < -expm1(-arrivals * chance));
    spilt = FC_MIN(spilt, flow->unused);
    if (spilt) {
        flow->unused -= spilt;
        fc_resize_flow(flow, flow->replicas + spilt);
    }
}

/* How likely a rival on other accelerators is to be the cheaper, once the step times of both are measured.
 *
 * Each finalist has been resized with each accelerator's steps at the two ends of their error, between which
 * nine measurements in ten lie. Each error is taken as normal, and the accelerators as independent. The
 * logarithm of a cost follows the error in two straight lines, from its median to each end, since a fleet of
 * one node can double but not shrink. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_qrng.h>
#include <stdlib.h>
#include <string.h>

#include "sim/plan/analysis/analysis.h"

enum { POINTS = 4000 }; /* of Halton's sequence, which spreads them evenly */

#define NINE_IN_TEN 1.645
/* Where no size holds with slower steps, it is taken to cost this many times what it does with faster ones.
 */
#define BEYOND_REACH 4.0

/* Of the logarithm of its cost, from the stress with this index and the next. */
struct change {
    double median, slower, faster; /* the last two are for each standard deviation */
};

static double mean_nodes(const struct fc_finalist *finalist)
{
    const struct fc_strategy *strategy = finalist->candidate->scenario->strategies;
    double nodes = 0;
    for (int i = 0; i < strategy->deployment_count; i++)
        if (!strategy->deployments[i].api)
            nodes +=
                fc_mean_replicas(finalist->fresh.runs, i) / strategy->deployments[i].pools->replicas_per_node;
    return nodes;
}

/* A stress keeps what is signed today, which would hide the change. But one measures first, and signs after.
 */
static double cost_under(const struct fc_finalist *finalist, int stress)
{
    const struct fc_stress_result *result = &finalist->stresses[stress];
    bool signs = fc_obligation_of(finalist) > 0 && fc_held_fees(finalist) == 0;
    return signs ? finalist->fresh.cost * result->rent_factor : result->resized_cost;
}

/* A measurement frees the margin for its error, so in the median it never adds to the cost. A fall of half a
 * node may be no more than the rounding of the two ends. */
static struct change change_of(const struct fc_finalist *finalist, int slower)
{
    double own = finalist->fresh.cost, fast = fmin(cost_under(finalist, slower + 1), BEYOND_REACH * own);
    double slow = fmin(cost_under(finalist, slower), BEYOND_REACH * fast);
    if (!finalist->stresses[slower].is_affected || !(fast > 0))
        return (struct change){0};
    slow = fmax(slow, fast);
    double median = fmin(fmin(sqrt(slow * fast) + 0.5 * own / mean_nodes(finalist), own), slow);
    return (struct change){log(median / own), log(slow / median) / NINE_IN_TEN,
                           fmax(log(median / fast), 0) / NINE_IN_TEN};
}

static double change_at(struct change change, double deviations)
{
    return change.median + deviations * (deviations > 0 ? change.slower : change.faster);
}

struct fc_hardware_doubt fc_hardware_doubt(const struct fc_plan *plan, const struct fc_finalist *rival)
{
    const struct fc_finalist *winner = fc_winner_of(plan);
    if (!plan->answer->stresses.count ||
        strcmp(rival->candidate->traits.accelerators, winner->candidate->traits.accelerators) == 0)
        return (struct fc_hardware_doubt){NAN, 0};
    struct {
        struct change winner, rival;
    } *changes = fc_alloc((size_t)plan->answer->stresses.count, sizeof *changes);
    unsigned count = 0;
    for (int i = 0; i < plan->answer->stresses.count; i++) {
        if (plan->answer->stresses.items[i].stress.step_factor > 1 &&
            (winner->stresses[i].is_affected || rival->stresses[i].is_affected)) {
            changes[count].winner = change_of(winner, i);
            changes[count++].rival = change_of(rival, i);
        }
    }
    struct fc_hardware_doubt doubt = {0, 0};
    double today = log(fc_cost_over(rival, winner)), *shares = fc_alloc(count + 1, sizeof *shares);
    gsl_qrng *points = fc_allocated(gsl_qrng_alloc(gsl_qrng_halton, count + 1));
    for (int point = 0; count && point < POINTS; point++) {
        double gap = today;
        gsl_qrng_get(points, shares);
        for (unsigned i = 0; i < count; i++) {
            double deviations = gsl_cdf_ugaussian_Pinv(shares[i]);
            gap += change_at(changes[i].rival, deviations) - change_at(changes[i].winner, deviations);
        }
        doubt.chance += (gap < 0) / (double)POINTS;
        doubt.gain -= expm1(fmin(gap, 0)) / POINTS;
    }
    gsl_qrng_free(points);
    free(shares);
    free(changes);
    return doubt;
}

const struct fc_finalist *fc_likeliest_rival(const struct fc_plan *plan)
{
    const struct fc_finalist *likeliest = NULL;
    double most = 0;
    for (int i = 1; i < plan->finalists.count; i++) {
        double chance = fc_hardware_doubt(plan, plan->finalists.items[i]).chance;
        if (chance > most) {
            likeliest = plan->finalists.items[i];
            most = chance;
        }
    }
    return likeliest;
}

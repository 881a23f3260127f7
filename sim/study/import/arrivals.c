/* Splits the observed counts into a rate curve and the noise that an arrival process puts back.
 *
 * A minute's count holds the luck of its arrivals. Played as a rate it would get that luck a second time, and
 * an autoscaler, which chases noise, would keep too many replicas. The *Allan factor* of neighbouring counts
 * a and b is the mean of (a - b)^2 over that of a + b, and is 1 for Poisson arrivals.
 *   1. The usual factor chooses the process: Poisson, or clustered up to the catalog's burstiness.
 *   2. Each count's departure from the mean around it is shrunk by the share of its variance that this
 * process will supply. Where traffic is wilder than that, as in a surge, the curve keeps nearly all of it. */
#include <stdlib.h>

#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "sim/study/import/import.h"
#include "sim/study/load_test.h"

/* Steps on either side. */
enum { MEAN_REACH = 4, FACTOR_REACH = 15 };

#define LONGEST_NOISY_STEP 60.0 /* seconds; the luck of longer ones is left in */
#define NEARLY_POISSON 1.25     /* a dispersion */

/* NaN where there were no requests. */
static double allan_factor_near(const double *counts, int steps, int middle)
{
    double squares = 0, total = 0;
    for (int i = FC_MAX(middle - FACTOR_REACH, 1); i < FC_MIN(middle + FACTOR_REACH + 1, steps); i++) {
        squares += pow(counts[i] - counts[i - 1], 2);
        total += counts[i] + counts[i - 1];
    }
    return total > 0 ? squares / total : NAN;
}

static double mean_near(const double *counts, int steps, int middle)
{
    int reach = FC_MIN(MEAN_REACH, FC_MIN(middle, steps - 1 - middle));
    double total = 0;
    for (int i = middle - reach; i <= middle + reach; i++)
        total += counts[i];
    return total / (2 * reach + 1);
}

static double usual_factor(const double *counts, int steps)
{
    double *factors = fc_alloc((size_t)steps, sizeof *factors);
    size_t count = 0;
    for (int i = 0; i < steps; i++)
        count += !isnan(factors[count] = allan_factor_near(counts, steps, i));
    double median = fc_quantile(factors, count, 0.5);
    free(factors);
    return median;
}

/* Of a dispersion's excess over 1, the share that shows in the factor at steps of so many spells. */
static double share_shown(double spells)
{
    return 1 - (3 - 4 * exp(-spells) + exp(-2 * spells)) / (2 * spells);
}

/* Returns the factor that the process has. */
static double put_process(struct fc_importer *importer, struct fc_node *arrivals, double factor)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_node *usual =
        fc_node_get(fc_yaml_builtin(importer->reader, "burstiness.yaml"), "settings");
    long double most = 1, spell = 1;
    fc_parse_number(fc_node_text(usual, "dispersion"), &most);
    fc_parse_seconds(fc_node_text(usual, "spell"), &spell);
    double shown = share_shown(fc_seconds(importer->production.observed.step) / (double)spell),
           dispersion = fmin(1 + (factor - 1) / shown, (double)most);
    if (!(factor > 1 && dispersion > NEARLY_POISSON)) {
        fc_node_printf(arena, arrivals, "process", "poisson");
        return 1;
    }
    fc_node_printf(arena, arrivals, "process", "clustered");
    fc_node_printf(arena, arrivals, "dispersion", "%.2f", dispersion);
    FC_FOUND_OUT(importer, "Arrivals: in clumps, with a dispersion of %.1f.", dispersion);
    return 1 + (dispersion - 1) * shown;
}

static double *remove_noise(struct fc_importer *importer, struct fc_node *arrivals)
{
    const struct fc_observed *observed = &importer->production.observed;
    const double *counts = observed->fleet[FC_SEEN_REQUESTS];
    /* Counts were interpolated between scrapes, which smooths away this much of the factor. */
    double left =
               1 - 3 * importer->production.split_variance / fmax(importer->production.scraped_requests, 1),
           supplied = put_process(importer, arrivals, usual_factor(counts, observed->steps) / left),
           *curve = FC_NEW(importer->reader->arena, double, (size_t)observed->steps), before = 0, after = 0;
    for (int i = 0; i < observed->steps; i++) {
        double mean = mean_near(counts, observed->steps, i),
               factor = allan_factor_near(counts, observed->steps, i) / left;
        curve[i] = mean + (factor > supplied ? sqrt(1 - supplied / factor) : 0) * (counts[i] - mean);
        before += counts[i];
        after += curve[i];
    }
    for (int i = 0; i < observed->steps; i++)
        curve[i] *= before / after;
    return curve;
}

void fc_import_arrivals(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_production *production = &importer->production;
    struct fc_node *arrivals = fc_node_section(arena, importer->workload, "arrivals"),
                   *curve = fc_node_section(arena, arrivals, "curve");
    double step = fc_seconds(production->observed.step);
    fc_node_printf(arena, curve, "file", FC_TRAFFIC_TABLE);
    fc_node_printf(arena, curve, "values", "count");
    fc_node_printf(arena, curve, "stamps", "start");
    importer->curve = step <= LONGEST_NOISY_STEP && round(production->scrape_interval) <= step
                          ? remove_noise(importer, arrivals)
                          : production->observed.fleet[FC_SEEN_REQUESTS];
}

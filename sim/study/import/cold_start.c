/* The cold start, as the pods' own times give it. Kubernetes cannot tell loading weights from warming up, so
 * all that the engine does counts as `weights`, which no mitigation but a snapshot or sleep is taken to
 * shorten. */
#include "sim/study/import/import.h"

#define SLIGHT_SPREAD 0.1

struct starts {
    int count;
    double means[FC_START_PHASES], squares[FC_START_PHASES];
};

static struct starts sum_up(const struct fc_observed *observed, bool cached, fc_time until)
{
    struct starts starts = {0};
    for (size_t i = 0; i < observed->start_count; i++) {
        const struct fc_seen_start *start = &observed->starts[i];
        if (start->is_cached != cached || start->at >= until)
            continue;
        starts.count++;
        for (int phase = 0; phase < FC_START_PHASES; phase++) {
            double seconds = start->phases[phase];
            starts.means[phase] += (seconds - starts.means[phase]) / starts.count;
            starts.squares[phase] += (seconds * seconds - starts.squares[phase]) / starts.count;
        }
    }
    return starts;
}

/* A lognormal with the same mean and variance. */
static void put_phase(struct fc_arena *arena, struct fc_node *map, const char *key,
                      const struct starts *starts, int phase)
{
    double mean = starts->means[phase],
           sigma = mean >= 1 ? sqrt(log(starts->squares[phase] / (mean * mean))) : 0;
    if (!(sigma > SLIGHT_SPREAD)) {
        fc_node_printf(arena, map, key, "%.0fs", mean);
        return;
    }
    struct fc_node *node = fc_node_section(arena, map, key);
    fc_node_printf(arena, node, "distribution", "lognormal");
    fc_node_printf(arena, node, "mean", "%.0fs", mean);
    fc_node_printf(arena, node, "sigma", "%.2f", sigma);
}

static void tell(struct fc_importer *importer, const struct starts *starts, const char *where)
{
    const double *means = starts->means;
    if (starts->count)
        FC_FOUND_OUT(importer, "Cold start: %.0f s on %s, over %d start%s.",
                     means[FC_TO_NODE] + means[FC_TO_CONTAINER] + means[FC_TO_READY], where, starts->count,
                     starts->count > 1 ? "s" : "");
}

void fc_import_cold_start(struct fc_importer *importer)
{
    struct fc_arena *arena = importer->reader->arena;
    const struct fc_observed *observed = &importer->production.observed;
    fc_time until = observed->fitted_until;
    if (!observed->start_count) {
        FC_ASSUME(importer, "Cold start: no pod was seen to go from 0 to 1 in kube_pod_status_ready, so it "
                            "is the catalog's.");
        return;
    }
    if (observed->starts[0].at >= until) {
        until = FC_NEVER;
        FC_ASSUME(
            importer,
            "Cold start: it is from the second half, since the first had none, and so is not held out.");
    }
    struct starts fresh = sum_up(observed, false, until), cached = sum_up(observed, true, until);
    struct fc_node *node =
        fc_node_section(arena, fc_node_section(arena, importer->root, "defaults"), "cold_start");
    if (fresh.count) {
        put_phase(arena, node, "provision", &fresh, FC_TO_NODE);
        put_phase(arena, node, "container", &fresh, FC_TO_CONTAINER);
    } else {
        FC_ASSUME(importer,
                  "Cold start: no new node was seen, so getting one and its image take the catalog's times.");
    }
    put_phase(arena, node, "weights", fresh.count ? &fresh : &cached, FC_TO_READY);
    fc_node_printf(arena, node, "warmup", "0");
    fc_node_printf(arena, node, "ready", "0");
    struct fc_node *again = fc_node_section(arena, node, "cached");
    if (cached.count)
        fc_node_printf(arena, again, "container", "%.0fs",
                       cached.means[FC_TO_NODE] + cached.means[FC_TO_CONTAINER]);
    put_phase(arena, again, "weights", cached.count ? &cached : &fresh, FC_TO_READY);
    tell(importer, &fresh, "a new node");
    tell(importer, &cached, "a node that had run it before");
}

#include "sim/study/plan/offers.h"

#include <stdlib.h>
#include <string.h>

#include "sim/fleetcast.h"
#include "sim/input/purchase/purchase_read.h"
#include "sim/input/text/units.h"
#include "sim/input/text/yaml.h"
#include "sim/output/bill/bill_draft.h"

enum offer { ONE_YEAR, THREE_YEARS, SAVINGS_PLAN, OFFERS };

/* Nobody should be bound for years to save less than this share of the bill. */
#define WORTH_BINDING 0.005

static fc_time term_of(const struct fc_plan_limits *limits, enum offer offer)
{
    return offer == SAVINGS_PLAN ? limits->savings_plan.term : offer == ONE_YEAR ? FC_YEAR : 3 * FC_YEAR;
}

/* NaN when it is not on offer. */
static double price_of(const struct fc_plan_limits *limits, const struct fc_instance *instance,
                       enum offer offer)
{
    if (term_of(limits, offer) > limits->longest_term ||
        (offer == SAVINGS_PLAN && !fc_savings_plan_covers(&limits->savings_plan, instance)))
        return NAN;
    return offer == SAVINGS_PLAN ? instance->price * (1 - limits->savings_plan.discount)
           : offer == ONE_YEAR   ? instance->reserved_1y_price
                                 : instance->reserved_3y_price;
}

double fc_lowest_committed_price(const struct fc_plan_limits *limits, const struct fc_instance *instance)
{
    double lowest = INFINITY;
    for (int offer = 0; offer < OFFERS; offer++)
        lowest = fmin(lowest, price_of(limits, instance, offer));
    return lowest;
}

static double share_in_term(const struct fc_scenario *scenario, const struct fc_commitment *commitment)
{
    fc_time from = FC_MAX(commitment->start, scenario->burn_in), to = scenario->duration;
    if (!commitment->renew)
        to = FC_MIN(to, commitment->start + commitment->term - commitment->ends_early);
    return fmax((double)(to - from), 0) / (double)(scenario->duration - scenario->burn_in);
}

static double saving_unbound(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                             const struct fc_node_log *log)
{
    struct fc_commitment *kept = fc_alloc((size_t)strategy->commitment_count + 1, sizeof *kept);
    struct fc_strategy unbound = *strategy;
    unbound.commitments = kept;
    unbound.commitment_count = 0;
    for (int i = 0; i < strategy->commitment_count; i++)
        if (strategy->commitments[i].kind == FC_SUSTAINED_USE)
            kept[unbound.commitment_count++] = strategy->commitments[i];
    double saving = unbound.commitment_count ? fc_commitment_saving(scenario, &unbound, log) : 0;
    free(kept);
    return saving;
}

static struct fc_terms terms_of(const struct fc_scenario *scenario, const struct fc_strategy *strategy,
                                const struct fc_node_log *log)
{
    struct fc_terms terms = {.unbound = saving_unbound(scenario, strategy, log) * fc_per_month(scenario)};
    if (strategy->commitment_count)
        terms.saving = fc_commitment_saving(scenario, strategy, log) * fc_per_month(scenario);
    for (const struct fc_commitment *each = strategy->commitments;
         each < strategy->commitments + strategy->commitment_count; each++) {
        double rate = fc_commitment_rate(each);
        terms.fee += rate * FC_MONTH / FC_HOUR;
        terms.paid += rate > 0 ? share_in_term(scenario, each) * rate * FC_MONTH / FC_HOUR : 0;
        terms.obligation += fc_commitment_obligation(each, each->start + 1);
        terms.longest = FC_MAX(terms.longest, rate > 0 ? each->term : 0);
    }
    return terms;
}

static struct fc_deal best_variant(struct fc_arena *arena, struct fc_setting setting,
                                   const struct fc_plan_limits *limits, const struct fc_node_log *log,
                                   struct fc_deal deal)
{
    double own = deal.terms.saving;
    for (; setting.variant < setting.candidate->variant_count; setting.variant++) {
        struct fc_error error;
        bool malformed;
        struct fc_scenario *other = fc_read_setting(&setting, &malformed, &error);
        if (other && !fc_broken_limit(limits, other->strategies)) {
            struct fc_terms terms = terms_of(other, other->strategies, log);
            const struct fc_node *list = fc_node_get(fc_only_strategy(other->resolved), "commitments");
            if (terms.saving > deal.terms.saving || !deal.commitments[0])
                deal = (struct fc_deal){terms, terms.saving - own, setting.variant,
                                        list ? fc_yaml_format(arena, list) : "null"};
        }
        fc_scenario_free(other);
    }
    return deal;
}

struct shopping {
    struct fc_arena *arena;
    struct fc_setting setting;
    const struct fc_plan_limits *limits;
    const struct fc_scenario *scenario;
    const struct fc_node_log *log;
};

static struct fc_node *write_offer(const struct shopping *shopping, const struct fc_pool *pool,
                                   const struct fc_node *instance_node, enum offer offer, int nodes)
{
    struct fc_arena *arena = shopping->arena;
    const struct fc_instance *instance = &pool->hardware.instance;
    struct fc_node *entry = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    const struct fc_node *provider =
        fc_catalog_provider(shopping->setting.loaded->source->catalog, instance->name);
    fc_time term = term_of(shopping->limits, offer);
    if (offer == SAVINGS_PLAN) {
        fc_state(arena, entry, "kind", "savings-plan");
        fc_state(arena, entry, "spend", "%.10g/h",
                 nodes * pool->billing.multiplier * price_of(shopping->limits, instance, offer));
        fc_state(arena, entry, "discount", "%.10g%%", 100 * shopping->limits->savings_plan.discount);
    } else {
        fc_state(arena, entry, "kind",
                 fc_node_get(fc_node_get(provider, "commitments"), "committed-use") ? "committed-use"
                                                                                    : "reserved");
        fc_state(arena, entry, "count", "%d", nodes);
    }
    fc_state(arena, entry, "term", "%s", fc_format_duration(term).text);
    if (term < shopping->setting.loaded->duration)
        fc_state(arena, entry, "renew", "true");
    fc_node_put(entry, "instance", fc_node_copy(arena, instance_node));
    return entry;
}

/* `one` has the commitment for a single node. */
static struct fc_terms terms_for(const struct shopping *shopping, const struct fc_scenario *one, int nodes)
{
    struct fc_strategy strategy = *one->strategies;
    struct fc_commitment commitment = *strategy.commitments;
    commitment.count *= nodes;
    commitment.spend *= nodes;
    strategy.commitments = &commitment;
    return terms_of(one, &strategy, shopping->log);
}

/* Each further node is used no more than the last, so the saving rises and then falls. */
static int best_count(const struct shopping *shopping, const struct fc_scenario *one)
{
    int pays = 0, loses = 0;
    while (!loses || loses - pays > 1) {
        int nodes = loses ? (pays + loses) / 2 : 2 * pays + 1;
        bool gains =
            terms_for(shopping, one, nodes).saving > terms_for(shopping, one, nodes - 1).saving + 1e-9;
        *(gains && nodes < 500000 ? &pays : &loses) = nodes;
    }
    return pays;
}

static void add_best_offer(struct shopping *shopping, const struct fc_pool *pool,
                           const struct fc_node *instance_node, double least_saving, struct fc_node *list,
                           struct fc_terms *total)
{
    struct fc_terms best = {.saving = least_saving};
    struct fc_node *chosen = NULL;
    for (int offer = 0; offer < OFFERS; offer++) {
        if (isnan(price_of(shopping->limits, &pool->hardware.instance, offer)))
            continue;
        struct fc_node *trial = fc_node_new(shopping->arena, FC_LIST, FC_NOWHERE);
        struct fc_error error;
        bool malformed;
        fc_node_append(trial, write_offer(shopping, pool, instance_node, offer, 1));
        shopping->setting.commitments = trial;
        struct fc_scenario *one = fc_read_setting(&shopping->setting, &malformed, &error);
        int nodes = one ? best_count(shopping, one) : 0;
        struct fc_terms terms = nodes ? terms_for(shopping, one, nodes) : best;
        if (terms.saving > best.saving) {
            best = terms;
            chosen = write_offer(shopping, pool, instance_node, offer, nodes);
        }
        fc_scenario_free(one);
    }
    if (!chosen)
        return;
    fc_node_append(list, chosen);
    total->saving += best.saving;
    total->fee += best.fee;
    total->paid += best.paid;
    total->obligation += best.obligation;
    total->longest = FC_MAX(total->longest, best.longest);
}

static bool is_first_of_its_instance(const struct fc_strategy *strategy, const struct fc_pool *pool)
{
    FC_EACH_POOL (at, strategy)
        if (at.pool->purchase == FC_ON_DEMAND &&
            fc_same_instance(&at.pool->hardware.instance, &pool->hardware.instance))
            return at.pool == pool;
    return false;
}

/* NaN where such nodes have no price on demand. */
static double block_rent(const struct fc_strategy *strategy, const struct fc_run_result *result)
{
    double hourly = 0;
    FC_EACH_POOL (at, strategy)
        if (at.pool->purchase == FC_BLOCK)
            hourly += result->figures[FC_BY_POOL][at.index].summary[FC_VAR_NODES] *
                      at.pool->billing.multiplier * at.pool->hardware.instance.price;
    return hourly * FC_MONTH / FC_HOUR;
}

struct fc_deal fc_best_deal(struct fc_arena *arena, const struct fc_setting *setting,
                            const struct fc_plan_limits *limits, const struct fc_scenario *scenario,
                            const struct fc_run_result *result)
{
    const struct fc_strategy *strategy = scenario->strategies;
    struct fc_deal deal = {terms_of(scenario, strategy, &result->node_log), 0, setting->variant, ""};
    deal.terms.block_rent = block_rent(strategy, result);
    if (setting->condition->committed)
        return deal;
    if (setting->candidate->variant_count > 1)
        return best_variant(arena, *setting, limits, &result->node_log, deal);
    if (!setting->candidate->ladder->may_commit)
        return deal;

    struct shopping shopping = {arena, *setting, limits, scenario, &result->node_log};
    struct fc_node *list = fc_node_new(arena, FC_LIST, FC_NOWHERE);
    const struct fc_node *deployments = fc_node_get(fc_only_strategy(scenario->resolved), "deployments");
    double least = WORTH_BINDING * result->figures[FC_WHOLE]->summary[FC_VAR_COST] * fc_per_month(scenario);
    FC_EACH_POOL (at, strategy)
        if (is_first_of_its_instance(strategy, at.pool))
            add_best_offer(&shopping, at.pool, fc_node_get(fc_pool_node(deployments, at.index), "instance"),
                           least, list, &deal.terms);
    deal.gain = deal.terms.saving;
    deal.commitments = list->count ? fc_yaml_format(arena, list) : "";
    return deal;
}

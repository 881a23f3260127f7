#include "sim/input/plan/offers.h"

#include <stdlib.h>
#include <string.h>

#include "sim/fleetcast.h"
#include "sim/input/plan/choice.h"

#define HOURS ((double)FC_MONTH / (double)FC_HOUR)

static const char *name_term(struct fc_arena *arena, const char *kind, int months)
{
    return fc_arena_printf(arena, months % 12 ? "%s %dmonth" : "%s %dy", kind,
                           months % 12 ? months : months / 12);
}

/* The catalog's price for an hour, or NaN. Unless the user allows it, no term outlasts the horizon. */
static double listed_price(const struct fc_plan_input *input, const struct fc_instance *instance, int years)
{
    const struct fc_plan_limits *limits = &input->limits;
    bool is_allowed = limits->longest_term == FC_NEVER ? years == 1 || 12 * years <= fc_horizon_months(limits)
                                                       : years * FC_YEAR <= limits->longest_term;
    return is_allowed ? input->pins.multiplier *
                            (years == 1 ? instance->reserved_1y_price : instance->reserved_3y_price)
                      : NAN;
}

static double discounted_price(const struct fc_plan_input *input, const struct fc_instance *instance,
                               double discount)
{
    return input->pins.multiplier * instance->price * (1 - discount);
}

/* One that names none is for the instance in `defaults`, which is then the only one. */
static bool is_for(const char *name, const struct fc_instance *instance)
{
    return !name || strcasecmp(name, instance->name) == 0;
}

static double hourly_fee(const struct fc_held *held)
{
    return held->spend + held->count * held->price;
}

double fc_least_committed_price(const struct fc_plan_input *input, const struct fc_instance *instance)
{
    const struct fc_plan_limits *limits = &input->limits;
    const struct fc_quote *quotes = limits->quotes.items;
    const struct fc_held *held = limits->held.items;
    double least =
        input->pins.ownership ? 0 : fmin(listed_price(input, instance, 1), listed_price(input, instance, 3));
    if (fc_savings_plan_covers(&limits->savings_plan, instance))
        least = fmin(least, discounted_price(input, instance, limits->savings_plan.discount));
    for (size_t i = 0; i < limits->quotes.count; i++)
        if (is_for(quotes[i].instance, instance))
            least = fmin(least, quotes[i].price + quotes[i].upfront * FC_HOUR / (double)quotes[i].term);
    for (size_t i = 0; i < limits->held.count; i++)
        if (fc_held_covers(&held[i], instance))
            least = fmin(least,
                         held[i].count ? held[i].price : discounted_price(input, instance, held[i].discount));
    return least;
}

double fc_fees_in_vain(const struct fc_plan_input *input, const struct fc_instance *instance, int month)
{
    const struct fc_held *held = input->limits.held.items;
    double fees = 0;
    for (size_t i = 0; i < input->limits.held.count; i++)
        fees += fc_held_covers(&held[i], instance) || (month && fc_whole_months(held[i].left) <= month)
                    ? 0
                    : hourly_fee(&held[i]);
    return fees;
}

static struct fc_offer offer_of(struct fc_arena *arena, const char *instance, enum fc_commitment_kind kind,
                                int months, double price)
{
    return (struct fc_offer){name_term(arena, fc_commitment_kinds[kind], months), fc_commitment_kinds[kind],
                             instance, months, .fee = price * HOURS};
}

static const struct fc_node *rules_of(const struct fc_plan_input *input, const struct fc_instance *instance,
                                      enum fc_commitment_kind kind)
{
    return fc_node_get(fc_node_get(fc_catalog_provider(input->source.catalog, instance->name), "commitments"),
                       fc_commitment_kinds[kind]);
}

static void add_standing_offers(struct fc_arena *arena, const struct fc_plan_input *input,
                                struct fc_offer_list *list)
{
    const struct fc_instance *instance = &list->config->instance;
    const struct fc_savings_offer *plan = &input->limits.savings_plan;
    enum fc_commitment_kind kind =
        rules_of(input, instance, FC_COMMITTED_USE) ? FC_COMMITTED_USE : FC_RESERVED;
    for (int years = 1; years <= 3; years += 2) {
        struct fc_offer offer =
            offer_of(arena, instance->name, kind, 12 * years, listed_price(input, instance, years));
        offer.is_standing = offer.is_listed = true;
        if (offer.fee > 0)
            list->offers[list->count++] = offer;
    }
    if (!fc_savings_plan_covers(plan, instance))
        return;
    /* A shorter one is renewed until the next review. */
    int months = FC_MAX(fc_whole_months(plan->term), fc_review_months(&input->limits));
    struct fc_offer *offer = &list->offers[list->count++];
    *offer = offer_of(arena, instance->name, FC_SAVINGS_PLAN, months,
                      discounted_price(input, instance, plan->discount));
    offer->is_standing = true;
    offer->discount = plan->discount;
}

static struct fc_offer quoted_offer(struct fc_arena *arena, const struct fc_quote *quote,
                                    const char *instance)
{
    struct fc_offer offer =
        offer_of(arena, instance, quote->kind, fc_whole_months(quote->term), quote->price);
    offer.name = quote->name ? quote->name : fc_arena_printf(arena, "quoted %s", offer.name);
    offer.lead_time = fc_months_of_lead(quote->lead_time);
    offer.upfront = quote->upfront;
    if (quote->kind == FC_CAPACITY_BLOCK && !quote->ramp_months) {
        offer.upfront += offer.fee * offer.term;
        offer.fee = 0;
    }
    offer.written_off = offer.upfront;
    offer.is_standing = quote->standing;
    offer.least = quote->min;
    offer.most = quote->max;
    offer.ramp = quote->ramp;
    offer.ramp_months = quote->ramp_months;
    return offer;
}

struct fc_offer fc_ownership_offer(const struct fc_pool *pool)
{
    struct fc_ownership node = pool->ownership;
    double watts = fc_busy_watts(&pool->hardware.instance);
    int months = FC_MAX(fc_whole_months(node.life), 1);
    node.nodes = 1;
    return (struct fc_offer){
        FC_OWNED_OFFER,
        FC_OWNED_OFFER,
        pool->hardware.instance.name,
        months,
        .upfront = node.price,
        .written_off = (fc_depreciation_rate(&node) + fc_capital_rate(&node)) * HOURS * months,
        .is_financed = node.cost_of_capital > 0,
        .running = HOURS * (fc_maintenance_rate(&node) + fc_colocation_rate(&node, watts) +
                            (node.electricity > 0 ? node.electricity * node.pue * watts / 1000 : 0)),
        .staff = node.staff * HOURS};
}

/* One replica, read as any strategy is, so that the rules and defaults are the bill's own. May be NULL. */
static struct fc_scenario *probe(const struct fc_plan_input *input, const struct fc_replica_config *config,
                                 enum fc_buying buying, const struct fc_commitment_choice *commitments)
{
    struct fc_deployment_choice deployment = {config, .scaling = {FC_PLAN_FIXED, .max = 1}, .buying = buying};
    struct fc_plan_input unlimited = *input;
    struct fc_error error;
    bool malformed;
    unlimited.limits.max_obligation = unlimited.limits.max_upfront = INFINITY;
    return fc_read_choice(&unlimited,
                          &(struct fc_strategy_choice){"probe", .deployments = &deployment,
                                                       .commitments = commitments, .deployment_count = 1},
                          &malformed, &error);
}

/* A fleet that is owned from the first day is a design of its own, so these come no sooner than next month.
 */
static void add_ownership(const struct fc_plan_input *input, struct fc_offer_list *list)
{
    struct fc_scenario *scenario = probe(input, list->config, FC_ALL_OWNED, NULL);
    if (!scenario)
        return;
    struct fc_offer *offer = &list->offers[list->count++];
    *offer = fc_ownership_offer(scenario->strategies->deployments->pools);
    offer->instance = list->config->instance.name;
    offer->lead_time = FC_MAX(fc_months_of_lead(input->limits.lead_time), 1);
    offer->is_standing = true;
    fc_scenario_free(scenario);
}

static void add_sustained_use(struct fc_arena *arena, const struct fc_plan_input *input,
                              struct fc_offer_list *list)
{
    /* The bill does not put it on the same nodes as a savings plan. */
    for (int i = 0; i < list->count + list->held_count; i++) {
        const struct fc_offer *offer = i < list->count ? &list->offers[i] : list->held[i - list->count].offer;
        if (offer->use == FC_COVERS_RENT && strcmp(offer->kind, fc_commitment_kinds[FC_SAVINGS_PLAN]) == 0)
            return;
    }
    struct fc_commitment_choice asking = {&(struct fc_offer_list){list->config, .tier_count = 1}};
    struct fc_scenario *scenario = probe(input, list->config, FC_ALL_ON_DEMAND, &asking);
    if (!scenario)
        return;
    const struct fc_commitment *granted = scenario->strategies->commitments;
    size_t size = (size_t)granted->tier_count * sizeof *granted->tiers;
    list->tiers = memcpy(fc_arena_alloc(arena, 1, size), granted->tiers, size);
    list->tier_count = granted->tier_count;
    fc_scenario_free(scenario);
}

static struct fc_contract held_contract(struct fc_arena *arena, const struct fc_plan_input *input,
                                        const struct fc_held *held, const struct fc_instance *instance)
{
    bool is_used = instance && fc_held_covers(held, instance);
    double count = held->count ? held->count
                   : is_used   ? held->spend / discounted_price(input, instance, held->discount)
                               : 1;
    struct fc_offer *offer = FC_NEW(arena, struct fc_offer, 1);
    *offer = offer_of(arena, is_used ? instance->name : held->instance, held->kind,
                      FC_MAX(fc_whole_months(held->left), 1), hourly_fee(held) / count);
    offer->name = fc_arena_printf(arena, "%s, held", offer->kind);
    offer->use = is_used ? FC_COVERS_RENT : FC_COVERS_NOTHING;
    offer->discount = held->discount;
    return (struct fc_contract){offer, 0, count, true};
}

static int longer_first(const void *left, const void *right)
{
    const struct fc_offer *a = left, *b = right;
    double dearer = fc_offer_rate(a) - fc_offer_rate(b);
    return a->term != b->term ? b->term - a->term
           : dearer != 0      ? (dearer > 0 ? 1 : -1)
                              : strcmp(a->name, b->name);
}

struct fc_offer_list *fc_list_held(struct fc_arena *arena, const struct fc_plan_input *input,
                                   const struct fc_replica_config *config)
{
    const struct fc_held *held = input->limits.held.items;
    struct fc_offer_list *list = FC_NEW(arena, struct fc_offer_list, 1);
    list->config = config;
    list->held = FC_NEW(arena, struct fc_contract, input->limits.held.count + 1);
    for (size_t i = 0; i < input->limits.held.count; i++)
        list->held[list->held_count++] =
            held_contract(arena, input, &held[i], config ? &config->instance : NULL);
    return list;
}

const struct fc_offer_list *fc_list_offers(struct fc_arena *arena, const struct fc_plan_input *input,
                                           const struct fc_replica_config *config)
{
    const struct fc_plan_limits *limits = &input->limits;
    const struct fc_instance *instance = config ? &config->instance : NULL;
    const struct fc_quote *quotes = limits->quotes.items;
    struct fc_offer_list *list = fc_list_held(arena, input, config);
    if (!instance || !(instance->price > 0))
        return list;
    add_standing_offers(arena, input, list);
    for (size_t i = 0; i < limits->quotes.count; i++)
        if (is_for(quotes[i].instance, instance))
            list->offers[list->count++] = quoted_offer(arena, &quotes[i], instance->name);
    if (input->pins.ownership && !input->pins.purchase)
        add_ownership(input, list);
    if (rules_of(input, instance, FC_SUSTAINED_USE))
        add_sustained_use(arena, input, list);
    qsort(list->offers, (size_t)list->count, sizeof *list->offers, longer_first);
    return list;
}

int fc_month_in_force(const struct fc_commitment_choice *choice)
{
    int arrived = 0, early_until = 0;
    for (int i = 0; choice->list && i < choice->list->count; i++) {
        const struct fc_offer *offer = &choice->list->offers[i];
        if (choice->nodes[i] && offer->lead_time + offer->ramp_months > arrived) {
            arrived = offer->lead_time + offer->ramp_months;
            early_until = offer->lead_time + offer->term / 4;
        }
    }
    int month = arrived;
    for (int i = 0; arrived && i < fc_contracts_of(choice); i++) {
        struct fc_contract contract = fc_contract_in(choice, i, arrived);
        int ends = contract.offer->lead_time + contract.offer->term;
        month = contract.count > 0 && ends <= early_until ? FC_MAX(month, ends) : month;
    }
    return month;
}

int fc_contracts_of(const struct fc_commitment_choice *choice)
{
    return choice->list ? choice->list->held_count + choice->list->count : 0;
}

struct fc_contract fc_contract_in(const struct fc_commitment_choice *choice, int index, int month)
{
    const struct fc_offer_list *list = choice->list;
    int signing = index - list->held_count;
    struct fc_contract contract =
        signing < 0 ? list->held[index]
                    : (struct fc_contract){&list->offers[signing], 0, choice->nodes[signing]};
    const struct fc_offer *offer = contract.offer;
    int age = month - offer->lead_time;
    if (age < 0 || age >= offer->term || offer->use != FC_COVERS_RENT) {
        contract.count = 0;
    } else if (age < offer->ramp_months) {
        contract.awaited = contract.count - ceil(contract.count * offer->ramp[age] - 1e-9);
        contract.count -= contract.awaited;
    }
    return contract;
}

bool fc_has_commitments(const struct fc_commitment_choice *choice)
{
    bool has = choice->list && choice->list->tier_count;
    for (int i = 0, month = fc_month_in_force(choice); i < fc_contracts_of(choice); i++)
        has |= fc_contract_in(choice, i, month).count > 0;
    return has;
}

/* Those of a second model are numbered, since names must differ. */
static bool names_owned(const char *name)
{
    return name && strncmp(name, FC_OWNED_OFFER, strlen(FC_OWNED_OFFER)) == 0 &&
           strspn(name + strlen(FC_OWNED_OFFER), " 0123456789") == strlen(name + strlen(FC_OWNED_OFFER));
}

bool fc_is_bought(const struct fc_commitment *commitment)
{
    return names_owned(commitment->name);
}

static struct fc_node *append_entry(struct fc_arena *arena, struct fc_node *list,
                                    const struct fc_replica_config *config, const char *kind)
{
    struct fc_node *entry = fc_node_append(list, fc_node_new(arena, FC_MAP, list->at));
    const struct fc_node *named = fc_node_get(config->settings, "instance");
    fc_node_printf(arena, entry, "kind", "%s", kind);
    if (named)
        fc_node_put(entry, "instance", fc_node_copy(arena, named));
    return entry;
}

/* A design rents its nodes on demand, so a capacity block, and nodes that are bought to arrive later, are
 * written as what they are to the bill. */
static void put_contract(struct fc_arena *arena, struct fc_node *list, const struct fc_plan_input *input,
                         const struct fc_replica_config *config, struct fc_contract contract)
{
    const struct fc_offer *offer = contract.offer;
    if (contract.count == 0)
        return;
    bool is_block = strcmp(offer->kind, fc_commitment_kinds[FC_CAPACITY_BLOCK]) == 0,
         is_owned = strcmp(offer->kind, FC_OWNED_OFFER) == 0;
    struct fc_node *entry = append_entry(
        arena, list, config, is_block || is_owned ? fc_commitment_kinds[FC_COMMITTED_USE] : offer->kind);
    if (strcmp(offer->kind, fc_commitment_kinds[FC_SAVINGS_PLAN]) == 0) {
        fc_node_printf(arena, entry, "spend", "%.10g/h", contract.count * offer->fee / HOURS);
        fc_node_printf(arena, entry, "discount", "%.10g%%", 100 * offer->discount);
    } else if (is_owned) {
        int earlier = 0;
        FC_EACH_CHILD (other, list)
            earlier += names_owned(fc_node_text(other, "name"));
        fc_node_printf(arena, entry, "name", earlier ? "%s %d" : "%s", FC_OWNED_OFFER, earlier + 1);
        fc_node_printf(arena, entry, "count", "%.0f", contract.count);
        fc_node_printf(arena, entry, "price", "%.10g/h", fc_contract_fee(contract) / contract.count / HOURS);
    } else {
        fc_node_printf(arena, entry, "count", "%.0f", contract.count);
        if (!offer->is_listed)
            fc_node_printf(arena, entry, "price", "%.10g/h", offer->fee / HOURS);
        if (offer->upfront > 0)
            fc_node_printf(arena, entry, "upfront", "%.10g", offer->upfront);
    }
    fc_node_printf(arena, entry, "term", offer->term % 12 ? "%dmonth" : "%dy",
                   offer->term % 12 ? offer->term : offer->term / 12);
    if (offer->term * FC_MONTH < input->scenario->duration)
        fc_node_printf(arena, entry, "renew", offer->is_standing ? "true" : "false");
}

void fc_put_commitments(struct fc_arena *arena, struct fc_node *list, const struct fc_plan_input *input,
                        const struct fc_commitment_choice *choice)
{
    const struct fc_offer_list *offers = choice->list;
    if (!offers)
        return;
    for (int i = 0, month = fc_month_in_force(choice); i < fc_contracts_of(choice); i++)
        put_contract(arena, list, input, offers->config, fc_contract_in(choice, i, month));
    if (offers->tier_count)
        append_entry(arena, list, offers->config, fc_commitment_kinds[FC_SUSTAINED_USE]);
}

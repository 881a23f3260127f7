#include "sim/input/plan/purchase_terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/plan_read.h"
#include "sim/input/text/units.h"
#include "sim/input/uncertainty_read.h"

enum { MOST_ENTRIES = 200 };

#define LONGEST_TERM (10 * 366 * 86400.0)
/* 28d is a month, and 180d six. */
#define AS_GOOD_AS_WHOLE (3 * FC_DAY)

#define QUOTE(field, what) FC_FIELD(struct fc_quote, field, what)

const struct fc_param fc_quote_params[] = {
    {QUOTE(name, TEXT), .help = "What the answer calls it"},
    {QUOTE(kind, CHOICE), .fallback = "reserved", .choices = fc_commitment_kinds,
     .help = "`reserved`, `committed-use`, or `capacity-block`, which is all paid on signing"},
    {QUOTE(instance, TEXT), .help = "A catalog instance. By default the one in `defaults`"},
    {QUOTE(term, DURATION), .required = true, .positive = true, .max = LONGEST_TERM,
     .help = "How long it binds, in whole months, such as 6month"},
    {QUOTE(price, PRICE), .required = true, .help = "Each node, used or not"},
    {QUOTE(upfront, REAL), .help = "Paid on signing for each node, beside `price`"},
    {QUOTE(min, INT), .min = 1, .max = 1e6, .help = "The fewest nodes"},
    {QUOTE(max, INT), .min = 1, .max = 1e6, .help = "The most nodes"},
    {QUOTE(minimum_spend, PRICE),
     .help =
         "The least that `price` must come to after any ramp, such as 50000/month. It sets the fewest nodes"},
    {.name = "ramp",
     .help = "A list: the share of the nodes that is delivered and paid for in each of the first months, "
             "rounded up"},
    {QUOTE(lead_time, DURATION), .max = LONGEST_TERM,
     .help = "From signing until the term begins, rounded up to whole months"},
    {QUOTE(standing, BOOL), .fallback = "false",
     .help = "Whether it can be signed at later reviews too, at a price that moves with the market. "
             "It then has no minimum, maximum or ramp"},
    {0},
};

#define HELD(field, what) FC_FIELD(struct fc_held, field, what)

const struct fc_param fc_held_params[] = {
    {HELD(kind, CHOICE), .fallback = "reserved", .choices = fc_commitment_kinds,
     .help = "`reserved`, `committed-use`, `capacity-block` or `savings-plan`"},
    {.name = "ends", .required = true, .help = "The time that is left, such as 8month, or a date"},
    {HELD(instance, TEXT), .help = "A catalog instance. By default the one in `defaults`"},
    {HELD(count, INT), .min = 1, .max = 1e6, .help = "Nodes"},
    {HELD(price, PRICE), .help = "What is still to be paid for each; 0 if it was all paid up front"},
    {HELD(spend, PRICE), .positive = true, .help = "Of a savings plan, in place of `count` and `price`"},
    {HELD(discount, SHARE), .max = 0.99, .help = "Of a savings plan"},
    {HELD(provider, TEXT), .help = "Of a savings plan that names no `instance`, such as aws"},
    {0},
};

static struct fc_node *stated(const struct fc_node *map, const char *key)
{
    struct fc_node *node = fc_node_get(map, key);
    return node && !fc_node_is_null(node) ? node : NULL;
}

/* Gives the name as the catalog spells it. */
static bool find_instance(struct fc_reader *reader, const struct fc_catalog *catalog,
                          const struct fc_node *node, const char **name, struct fc_instance *instance)
{
    const struct fc_node *entry = fc_catalog_require(reader, catalog, FC_INSTANCES, node);
    if (!entry || !fc_catalog_instance(reader, catalog, entry, instance))
        return false;
    *name = instance->name;
    return instance->price > 0 ||
           FC_REJECT(reader, node,
                     "%s has no price on demand, which a plan needs for the nodes beyond a commitment; "
                     "state one under `catalog`",
                     instance->name);
}

bool fc_is_whole_months(fc_time time)
{
    int months = fc_whole_months(time);
    return !time || (months && llabs(time - months * FC_MONTH) <= AS_GOOD_AS_WHOLE);
}

int fc_months_of_lead(fc_time lead_time)
{
    return fc_is_whole_months(lead_time) ? fc_whole_months(lead_time) : (int)fc_ceil_div(lead_time, FC_MONTH);
}

static bool check_term(struct fc_reader *reader, const struct fc_node *node, fc_time term)
{
    return fc_is_whole_months(term) ||
           FC_REJECT(reader, node,
                     "purchases are planned in whole months, so write %s as such, like %dmonth; got '%.80s'",
                     node->key, FC_MAX(fc_whole_months(term), 1), node->text);
}

static bool read_ramp(struct fc_reader *reader, const struct fc_node *list, struct fc_quote *quote)
{
    static const struct fc_param param = {.name = "ramp", .kind = FC_PARAM_SHARE};
    if (!list)
        return true;
    if (!fc_expect(reader, list, FC_LIST))
        return false;
    double *shares = FC_NEW(reader->arena, double, list->count + 1), *next = shares;
    FC_EACH_CHILD (item, list) {
        if (!fc_bind_value(reader, item, &param, next))
            return false;
        if (next > shares && *next < next[-1])
            return FC_REJECT(reader, item, "a ramp's shares must not fall");
        quote->ramp_months += *next++ < 1;
    }
    quote->ramp = shares;
    return quote->ramp_months < fc_whole_months(quote->term) ||
           FC_REJECT(reader, list, "this ramp lasts the whole term, so it never reaches 100%%");
}

static bool check_size(struct fc_reader *reader, const struct fc_node *node, struct fc_quote *quote)
{
    if (quote->price == 0 && (quote->minimum_spend > 0 || quote->upfront == 0))
        return FC_REJECT(reader, stated(node, "price"), "with a price of 0, state `upfront`%s",
                         quote->minimum_spend > 0 ? ", and `min` in place of `minimum_spend`" : "");
    double fewest = quote->minimum_spend > 0 ? ceil(quote->minimum_spend / quote->price - 1e-9) : 0;
    if (fmax(fewest, quote->min) > (quote->max ? quote->max : 1e6))
        return FC_REJECT(reader, node, "this quote's minimum is %.0f nodes, and its maximum %d",
                         fmax(fewest, quote->min), quote->max ? quote->max : 1000000);
    quote->min = FC_MAX(quote->min, (int)fewest);
    return !quote->standing || (!quote->min && !quote->max && !quote->ramp_months) ||
           FC_REJECT(reader, stated(node, "standing"),
                     "a quote with a minimum, a maximum or a ramp can be signed only today; remove "
                     "`standing`");
}

static bool read_quote(struct fc_reader *reader, const struct fc_catalog *catalog, const struct fc_node *node,
                       const struct fc_plan_limits *limits, struct fc_quote *quote)
{
    struct fc_instance instance;
    if (quote->kind == FC_SAVINGS_PLAN || quote->kind == FC_SUSTAINED_USE)
        return FC_REJECT(reader, stated(node, "kind"),
                         "a quote is for nodes: `reserved`, `committed-use` or `capacity-block`. A savings "
                         "plan goes in plan.savings_plan");
    if (quote->instance &&
        !find_instance(reader, catalog, stated(node, "instance"), &quote->instance, &instance))
        return false;
    if (quote->instance && fc_plan_excludes(limits, &instance))
        return FC_REJECT(reader, stated(node, "instance"), "this quote is for %s, which `%s` leaves out",
                         instance.name, fc_plan_excludes(limits, &instance));
    if (quote->term > limits->longest_term)
        return FC_REJECT(reader, stated(node, "term"),
                         "this quote binds for longer than longest_term; change one of them");
    if (fc_months_of_lead(quote->lead_time) >= fc_horizon_months(limits))
        return FC_REJECT(reader, stated(node, "lead_time"),
                         "this quote begins after the horizon; lengthen plan.horizon");
    int rivals = 0;
    for (const struct fc_quote *other = limits->quotes.items; other < quote; other++)
        rivals += !quote->instance || !other->instance || strcmp(other->instance, quote->instance) == 0;
    if (rivals == FC_MOST_QUOTES)
        return FC_REJECT(reader, node, "at most %d quotes for one instance are supported", FC_MOST_QUOTES);
    return check_term(reader, stated(node, "term"), quote->term) &&
           read_ramp(reader, stated(node, "ramp"), quote) && check_size(reader, node, quote);
}

/* The scenario's `start` is that of a recording or a made-up week, and so says nothing of today's date. */
static bool read_end(struct fc_reader *reader, const struct fc_node *node, const struct fc_node *today,
                     fc_time *left)
{
    static const struct fc_param param = {
        .name = "ends", .kind = FC_PARAM_DURATION, .positive = true, .max = LONGEST_TERM};
    struct fc_moment end, now;
    if (!fc_parse_moment(node->text, FC_ORDER_UNKNOWN, &end))
        return fc_bind_value(reader, (struct fc_node *)node, &param, left);
    if (!today || !fc_parse_moment(today->text, FC_ORDER_UNKNOWN, &now))
        return FC_REJECT(reader, node,
                         "with a date here, state plan.as_of too; or write the time that is left, such as "
                         "8month");
    if (end.at <= now.at)
        return FC_REJECT(reader, node, "this has ended: a commitment that is held must end after plan.as_of");
    if (fc_seconds(end.at) - fc_seconds(now.at) > LONGEST_TERM)
        return FC_REJECT(reader, node,
                         "a commitment that is held must end within ten years after plan.as_of");
    *left = end.at - now.at;
    return true;
}

static bool read_held(struct fc_reader *reader, const struct fc_catalog *catalog, const struct fc_node *node,
                      const struct fc_node *today, struct fc_held *held)
{
    static const char *const keys[] = {"count", "price", "spend", "discount", "provider"};
    struct fc_instance instance;
    bool is_plan = held->kind == FC_SAVINGS_PLAN;
    if (held->kind == FC_SUSTAINED_USE)
        return FC_REJECT(reader, stated(node, "kind"),
                         "sustained use binds nobody, and a plan counts it wherever it applies; remove this");
    for (size_t i = 0; i < FC_COUNT(keys); i++) {
        bool belongs = (i >= 2) == is_plan, is_needed = belongs && (i < 4 || !held->instance);
        if (stated(node, keys[i]) ? !belongs || (i == 4 && held->instance) : is_needed)
            return FC_REJECT(reader, stated(node, keys[i]) ? stated(node, keys[i]) : node,
                             "a %s commitment that is held %s '%s'%s", fc_commitment_kinds[held->kind],
                             is_needed ? "needs" : "takes no", keys[i],
                             i < 4 || !is_plan ? ""
                             : is_needed       ? " or 'instance'"
                                               : " beside 'instance'");
    }
    return (!held->provider || fc_check_provider(reader, catalog, stated(node, "provider"))) &&
           (!held->instance ||
            find_instance(reader, catalog, stated(node, "instance"), &held->instance, &instance)) &&
           read_end(reader, stated(node, "ends"), today, &held->left);
}

bool fc_held_covers(const struct fc_held *held, const struct fc_instance *instance)
{
    return instance && instance->price > 0 &&
           (held->provider ? fc_is_at_provider(held->provider, instance)
                           : !held->instance || strcasecmp(held->instance, instance->name) == 0);
}

bool fc_read_purchase_terms(struct fc_reader *reader, const struct fc_catalog *catalog,
                            const struct fc_node *plan, struct fc_plan_limits *limits)
{
    const struct fc_node *quotes = stated(plan, "quotes"), *held = stated(plan, "held"),
                         *today = stated(plan, "as_of");
    struct fc_quote *quote = limits->quotes.items;
    struct fc_held *next = limits->held.items;
    if (limits->quotes.count + limits->held.count > MOST_ENTRIES)
        return FC_REJECT(reader, plan, "at most %d quotes and held commitments are supported", MOST_ENTRIES);
    if (today && !fc_parse_moment(today->text, FC_ORDER_UNKNOWN, &(struct fc_moment){0}))
        return FC_REJECT(reader, today, "as_of must be a date such as 2027-01-15, got '%.80s'", today->text);
    for (const struct fc_node *node = quotes ? quotes->first : NULL; node; node = node->next)
        if (!read_quote(reader, catalog, node, limits, quote++))
            return false;
    for (const struct fc_node *node = held ? held->first : NULL; node; node = node->next)
        if (!read_held(reader, catalog, node, today, next++))
            return false;
    limits->growth = NAN;
    return fc_read_yearly_rate(reader, stated(plan, "growth"), &limits->growth);
}

#include "sim/plan/purchase/report.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/base/time.h"

/* A path's commitments are stranded where more than this share of their cost is beyond what they spare. */
#define STRANDED_SHARE 0.1

const struct fc_series_name fc_series_names[FC_SERIES_COUNT] = {
    {"traffic", "Traffic, as a factor on today's"},
    {"price", "Prices of nodes, as a factor on today's"},
    {"nodes", "Mean nodes that the design needs, of those that a commitment can cover"},
    {"committed", "Nodes under commitment"},
    {"cost", "The month's cost, with payments up front spread over their terms"},
    {"cash", "What is paid in the month"},
    {"on_demand_cash", "What would be paid with nothing more signed"}};

struct totals {
    double cost, on_demand, owed, on_api;
    bool uses_terms;
    struct waste {
        double fees, wasted;
    } all, today;
};

struct tally {
    int paths, months;
    struct totals *totals;           /* by path */
    double *series[FC_SERIES_COUNT]; /* by month, then path */
};

static double *cell(struct tally *tally, enum fc_series series, int month, int path)
{
    return &tally->series[series][month * tally->paths + path];
}

struct fc_range fc_range_of(double *values, int count)
{
    size_t size = (size_t)count;
    gsl_sort(values, 1, size);
    return (struct fc_range){gsl_stats_quantile_from_sorted_data(values, 1, size, 0.1),
                             gsl_stats_quantile_from_sorted_data(values, 1, size, 0.5),
                             gsl_stats_quantile_from_sorted_data(values, 1, size, 0.9),
                             gsl_stats_mean(values, 1, size)};
}

/* The design's own bill already holds what its own pools cost a month. */
static void add_payments(struct tally *tally, int path, const struct fc_tranche *tranche,
                         enum fc_series cash_series)
{
    const struct fc_offer *offer = tranche->offer;
    double rate = fc_tranche_rate(tranche), cash = tranche->price * offer->fee + offer->running,
           in_bill = offer->use == FC_IS_OWN_POOL ? rate : 0;
    *cell(tally, cash_series, tranche->month, path) += tranche->count * tranche->price * offer->upfront;
    for (int month = fc_term_start(tranche);
         cash_series == FC_SERIES_CASH && month < FC_MIN(tranche->start, tally->months); month++)
        *cell(tally, FC_SERIES_COST, month, path) += tranche->count * fc_write_off_rate(tranche);
    for (int month = tranche->start; month < FC_MIN(tranche->end, tally->months); month++) {
        *cell(tally, cash_series, month, path) += tranche->count * (cash - in_bill);
        if (cash_series == FC_SERIES_CASH)
            *cell(tally, FC_SERIES_COST, month, path) += tranche->count * (rate - in_bill);
    }
}

static void add_cash(struct tally *tally, const struct fc_book *book, int path, enum fc_series series)
{
    for (int month = 0; month < tally->months; month++)
        *cell(tally, series, month, path) += fc_running_bill(book, month);
    for (int i = 0; i < book->tranche_count; i++)
        add_payments(tally, path, &book->tranches[i], series);
}

static void add_stranded(struct totals *totals, struct fc_book *book)
{
    int horizon = book->problem->months;
    memset(book->stacked, 0, (size_t)book->span * sizeof *book->stacked);
    for (const struct fc_tranche *each = book->tranches; each < book->tranches + book->tranche_count;
         each++) {
        double rate = fc_tranche_rate(each);
        for (int month = each->start; month < each->end; month++) {
            double fee = each->count * rate, wasted = fee - fc_worth_of(book, each, month, rate);
            totals->owed += month >= horizon ? fee : 0;
            /* What the design never had a use for is told apart, and is no risk. */
            if (each->offer->use == FC_COVERS_NOTHING)
                continue;
            totals->uses_terms |= each->count > 0;
            totals->all = (struct waste){totals->all.fees + fee, totals->all.wasted + wasted};
            if (!each->month)
                totals->today = (struct waste){totals->today.fees + fee, totals->today.wasted + wasted};
        }
    }
}

static void add_path(struct tally *tally, struct fc_book *book, const struct fc_policy *policy, int path)
{
    struct totals *totals = &tally->totals[path];
    fc_open_path(book, path % book->problem->paths.count);
    fc_follow_policy(book, policy, NULL);
    totals->cost += fc_cost_of_path(book).cost;
    add_stranded(totals, book);
    add_cash(tally, book, path, FC_SERIES_CASH);
    for (int month = 0; month < tally->months; month++) {
        *cell(tally, FC_SERIES_NODES, month, path) += FC_NEED(book->months[month].need, mean);
        *cell(tally, FC_SERIES_COMMITTED, month, path) += book->committed[month];
        *cell(tally, FC_SERIES_COST, month, path) += fc_running_bill(book, month);
        totals->on_api += fc_is_on_api(book, month) ? book->problem->api_cost * book->path[month].level : 0;
    }
}

/* What is held cannot be undone, and a design's own pools are the design. */
static void add_on_demand(struct fc_arena *scratch, struct tally *tally, struct fc_purchase_problem problem)
{
    struct fc_contract *kept = FC_NEW(scratch, struct fc_contract, (size_t)problem.contract_count + 1);
    struct fc_purchase_problem unbound = fc_without_terms(problem);
    for (int i = 0; i < problem.contract_count; i++)
        if (problem.contracts[i].is_held || problem.contracts[i].offer->use == FC_IS_OWN_POOL)
            kept[unbound.contract_count++] = problem.contracts[i];
    unbound.contracts = kept;
    unbound.never_shrinks = problem.never_shrinks;
    struct fc_book book = fc_new_book(scratch, &unbound);
    for (int path = 0; path < tally->paths; path++) {
        fc_open_path(&book, path % problem.paths.count);
        tally->totals[path].on_demand += fc_cost_of_path(&book).cost;
        add_cash(tally, &book, path, FC_SERIES_ON_DEMAND_CASH);
    }
}

static struct fc_purchase_row purchase_of(struct fc_arena *arena, const struct fc_book *book,
                                          const struct fc_tranche *first)
{
    const struct fc_purchase_problem *problem = book->problem;
    const struct fc_offer *offer = first->offer;
    struct fc_purchase_row purchase = {
        fc_arena_printf(arena, "%s", offer->name),
        offer->kind,
        fc_arena_printf(arena, "%s", offer->instance),
        first->month,
        offer->term,
        offer->lead_time,
        .price = fc_tranche_rate(first) * FC_HOUR / FC_MONTH,
        .is_held = first->signing < problem->contract_count && problem->contracts[first->signing].is_held,
        .nodes = offer->use == FC_COVERS_RENT ? FC_NEW(arena, double, (size_t)problem->months) : NULL};
    for (const struct fc_tranche *each = first;
         each < book->tranches + book->tranche_count && each->signing == first->signing; each++) {
        purchase.count += each->count;
        purchase.obligation += fc_still_to_pay(each, each->month);
        purchase.upfront += each->count * each->price * offer->upfront;
        for (int month = each->start; purchase.nodes && month < FC_MIN(each->end, problem->months); month++)
            purchase.nodes[month] += each->count;
    }
    return purchase;
}

static bool are_alike(const struct fc_purchase_row *a, const struct fc_purchase_row *b)
{
    return a->month == b->month && a->term == b->term && a->price == b->price && a->is_held == b->is_held &&
           strcmp(a->name, b->name) == 0 && strcmp(a->instance, b->instance) == 0;
}

/* Parts that buy the same thing at once make one purchase of it. */
static void add_purchase(struct fc_horizon *horizon, size_t *capacity, struct fc_purchase_row purchase)
{
    for (int i = 0; i < horizon->purchase_count; i++) {
        struct fc_purchase_row *same = &horizon->purchases[i];
        if (!are_alike(same, &purchase))
            continue;
        same->count += purchase.count;
        same->obligation += purchase.obligation;
        same->upfront += purchase.upfront;
        for (int month = 0; same->nodes && purchase.nodes && month < horizon->months; month++)
            same->nodes[month] += purchase.nodes[month];
        return;
    }
    horizon->purchases =
        fc_reserve(horizon->purchases, capacity, (size_t)horizon->purchase_count + 1, sizeof purchase);
    int at = horizon->purchase_count++;
    for (; at > 0 && horizon->purchases[at - 1].month > purchase.month; at--)
        horizon->purchases[at] = horizon->purchases[at - 1];
    horizon->purchases[at] = purchase;
}

static void list_purchases(struct fc_arena *arena, struct fc_book *book, const struct fc_policy *policy,
                           struct fc_horizon *horizon, size_t *capacity)
{
    fc_open_path(book, book->problem->paths.count);
    fc_follow_policy(book, policy, NULL);
    for (const struct fc_tranche *each = book->tranches; each < book->tranches + book->tranche_count;
         each++) {
        if (each->offer->use == FC_COVERS_NOTHING)
            horizon->fees_in_vain += each->count * fc_tranche_rate(each);
        if (each->offer->use == FC_COVERS_NOTHING ||
            (each > book->tranches && each[-1].signing == each->signing))
            continue;
        struct fc_purchase_row purchase = purchase_of(arena, book, each);
        add_purchase(horizon, capacity, purchase);
        horizon->obligation += purchase.month || purchase.is_held ? 0 : purchase.obligation;
        horizon->upfront += purchase.month ? 0 : purchase.upfront;
    }
}

static struct fc_stranding stranding_of(const struct tally *tally, bool of_today)
{
    double count = 0, wasted = 0;
    for (const struct totals *each = tally->totals; each < tally->totals + tally->paths; each++) {
        const struct waste *own = of_today ? &each->today : &each->all;
        /* Later purchases that are well used do not make up for today's. */
        bool is_stranded = own->wasted > STRANDED_SHARE * own->fees ||
                           each->today.wasted > STRANDED_SHARE * each->today.fees;
        count += is_stranded;
        wasted += is_stranded ? own->wasted : 0;
    }
    return (struct fc_stranding){count / tally->paths, wasted / fmax(count, 1)};
}

static void sum_up(struct fc_arena *scratch, const struct tally *tally, struct fc_horizon *horizon)
{
    int paths = tally->paths;
    double *costs = FC_NEW(scratch, double, 3 * (size_t)paths), *on_demand = costs + paths,
           *owed = on_demand + paths;
    for (int path = 0; path < paths; path++) {
        const struct totals *own = &tally->totals[path];
        costs[path] = own->cost;
        on_demand[path] = own->on_demand;
        owed[path] = own->owed;
        horizon->uses_terms |= own->uses_terms;
        horizon->api_cost += own->on_api / paths;
    }
    horizon->binds |= horizon->uses_terms;
    horizon->stranded = stranding_of(tally, false);
    horizon->stranded_today = stranding_of(tally, true);
    horizon->cost = fc_range_of(costs, paths);
    horizon->waste_after = horizon->cost.mean;
    for (int month = 0; month < horizon->months; month++)
        horizon->waste_after -= horizon->by_month[FC_SERIES_COST][month].mean;
    horizon->on_demand_cost = fc_range_of(on_demand, paths);
    horizon->owed_at_end = fc_range_of(owed, paths);
}

struct fc_horizon fc_report_purchase(struct fc_arena *arena, const struct fc_purchase_part *parts, int count,
                                     const struct fc_paths *whole)
{
    struct fc_arena scratch = {0};
    size_t months = (size_t)parts->problem.months, capacity = 0;
    struct fc_horizon horizon = {(int)months, parts->problem.review_every, whole->count};
    struct tally tally = {whole->count, (int)months, FC_NEW(&scratch, struct totals, (size_t)whole->count)};
    for (int series = 0; series < FC_SERIES_COUNT; series++)
        tally.series[series] = FC_NEW(&scratch, double, months *(size_t)whole->count);
    for (const struct fc_purchase_part *part = parts; part < parts + count; part++) {
        struct fc_book book = fc_new_book(&scratch, &part->problem);
        for (int path = 0; path < tally.paths; path++)
            add_path(&tally, &book, &part->solution.policy, path);
        add_on_demand(&scratch, &tally, part->problem);
        list_purchases(arena, &book, &part->solution.policy, &horizon, &capacity);
        horizon.discounted += part->solution.discounted;
        horizon.has_offers |= part->problem.offer_count > 0;
        horizon.binds |= part->problem.contract_count > 0;
    }
    if (horizon.purchases)
        fc_arena_adopt(arena, horizon.purchases);
    for (int at = 0; at < tally.paths * tally.months; at++) {
        const struct fc_path_month *month = fc_path(whole, at % tally.paths) + at / tally.paths;
        tally.series[FC_SERIES_TRAFFIC][at] = month->level;
        tally.series[FC_SERIES_PRICE][at] = month->price;
    }
    for (int series = 0; series < FC_SERIES_COUNT; series++) {
        horizon.by_month[series] = FC_NEW(arena, struct fc_range, months);
        horizon.sample_path[series] = FC_NEW(arena, double, months);
        for (int month = 0; month < tally.months; month++) {
            horizon.sample_path[series][month] = *cell(&tally, series, month, 0);
            horizon.by_month[series][month] = fc_range_of(cell(&tally, series, month, 0), tally.paths);
        }
    }
    sum_up(&scratch, &tally, &horizon);
    fc_arena_free(&scratch);
    return horizon;
}

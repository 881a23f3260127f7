/* A month of the horizon costs the fees of the commitments in force, the rent of the nodes that they leave on
 * demand, and the rest of the design's bill.
 *
 * What is still owed at the horizon counts in full, less what it is then worth. A node is worth the rent that
 * it spares, but no more than the same term would cost at the horizon's prices. A quote's minimum order
 * is valued as a whole, since that term could not be had for fewer nodes. So a term's discount counts
 * only within the horizon, and after it only idleness and a change of prices do. A rise in prices is a gain
 * there: it weighs in the choice, as a fall does, but is not taken off the cost that is told. */
#include "sim/plan/purchase/book.h"

#include <math.h>
#include <string.h>

#include "models/base/time.h"

static void place_paths(struct fc_book *book)
{
    const struct fc_purchase_problem *problem = book->problem;
    struct fc_book_month *next = book->needs;
    for (int index = 0; index <= problem->paths.count; index++) {
        const struct fc_path_month *path = fc_path(&problem->paths, index);
        double least = problem->never_shrinks;
        for (int month = 0; month < book->valued; month++, next++) {
            struct fc_need_point opening = fc_need_at(&problem->needs, path[month].opening_level);
            double level = fmax(path[month].level, least);
            *next = (struct fc_book_month){fc_need_at(&problem->needs, level), FC_NEED(opening, mean)};
            least = problem->never_shrinks ? level : 0;
        }
    }
}

struct fc_book fc_new_book(struct fc_arena *arena, const struct fc_purchase_problem *problem)
{
    struct fc_book book = {problem, problem->months};
    size_t tranches = 0;
    for (const struct fc_offer *offer = problem->offers; offer < problem->offers + problem->offer_count;
         offer++) {
        int last = offer->is_standing ? (fc_review_count(problem) - 1) * problem->review_every : 0;
        book.span = FC_MAX(book.span, last + offer->lead_time + offer->term);
        tranches += (size_t)(fc_review_count(problem) + offer->ramp_months);
    }
    for (const struct fc_contract *each = problem->contracts;
         each < problem->contracts + problem->contract_count; each++) {
        book.span = FC_MAX(book.span, each->month + each->offer->lead_time + each->offer->term);
        tranches += 1 + (size_t)each->offer->ramp_months;
    }
    size_t span = (size_t)book.span;
    book.valued = problem->ends ? problem->months : FC_MIN(book.span, problem->paths.length);
    book.discounts = FC_NEW(arena, double, span + 1);
    for (int month = 0; month < book.span; month++)
        book.discounts[month + 1] = book.discounts[month] + exp(-problem->discount_rate * (month + 0.5));
    book.needs =
        FC_NEW(arena, struct fc_book_month, (size_t)(problem->paths.count + 1) * (size_t)book.valued);
    book.tranches = FC_NEW(arena, struct fc_tranche, tranches + 1);
    book.committed = FC_NEW(arena, double, span *(size_t)(problem->offer_count + 1));
    book.by_offer = book.committed + span;
    book.stacked = FC_NEW(arena, double, span);
    place_paths(&book);
    return book;
}

struct fc_tranche fc_tranche_of(const struct fc_book *book, const struct fc_offer *offer, int month)
{
    int start = month + offer->lead_time;
    return (struct fc_tranche){offer,
                               book->signings,
                               month,
                               start,
                               start + offer->term,
                               1,
                               offer->is_standing ? book->path[month].opening_price : 1};
}

/* `by_month` may be NULL. */
static void add_contract(struct fc_book *book, const struct fc_offer *offer, int month, double count,
                         double *by_month)
{
    struct fc_tranche tranche = fc_tranche_of(book, offer, month);
    double delivered = 0;
    for (int step = 0; step <= offer->ramp_months; step++, tranche.start++) {
        tranche.count =
            (step < offer->ramp_months ? ceil(count * offer->ramp[step] - 1e-9) : count) - delivered;
        if (tranche.count <= 0)
            continue;
        delivered += tranche.count;
        book->tranches[book->tranche_count++] = tranche;
        for (int at = tranche.start; offer->use == FC_COVERS_RENT && at < tranche.end; at++)
            book->committed[at] += tranche.count;
        for (int at = tranche.start; by_month && at < tranche.end; at++)
            by_month[at] += tranche.count;
    }
    book->signings++;
}

void fc_open_path(struct fc_book *book, int index)
{
    const struct fc_purchase_problem *problem = book->problem;
    book->path = fc_path(&problem->paths, index);
    book->months = book->needs + (size_t)index * (size_t)book->valued;
    book->tranche_count = book->signings = 0;
    memset(book->committed, 0, (size_t)book->span * (size_t)(problem->offer_count + 1) * sizeof(double));
    for (const struct fc_contract *each = problem->contracts;
         each < problem->contracts + problem->contract_count; each++)
        add_contract(book, each->offer, each->month, each->count, NULL);
}

void fc_sign(struct fc_book *book, int review, int offer, double count)
{
    if (count > 0)
        add_contract(book, &book->problem->offers[offer], review * book->problem->review_every, count,
                     book->by_offer + offer * book->span);
}

double fc_still_to_pay(const struct fc_tranche *tranche, int month)
{
    int months = FC_MAX(tranche->end - FC_MAX(tranche->start, month), 0);
    return tranche->count * tranche->price *
           (tranche->offer->fee * months + (month <= tranche->month ? tranche->offer->upfront : 0));
}

double fc_affordable_count(const struct fc_book *book, const struct fc_offer *offer, int month)
{
    struct fc_purchase_limits left = book->problem->limits;
    if (isinf(left.obligation) && isinf(left.upfront))
        return INFINITY;
    for (const struct fc_tranche *each = book->tranches; each < book->tranches + book->tranche_count;
         each++) {
        left.obligation -= fc_still_to_pay(each, month);
        left.upfront -= each->month == month ? each->count * each->price * each->offer->upfront : 0;
    }
    struct fc_tranche node = fc_tranche_of(book, offer, month);
    double most = left.obligation / fc_still_to_pay(&node, month);
    return floor(1e-9 +
                 (offer->upfront > 0 ? fmin(most, left.upfront / (node.price * offer->upfront)) : most));
}

/* A longer term may take over from shorter ones, but only as those run out. */
double fc_count_by_rule(const struct fc_book *book, const double *covers, int review, int offer, double need)
{
    const struct fc_purchase_problem *problem = book->problem;
    int start = review * problem->review_every + problem->offers[offer].lead_time;
    double highest = covers[offer], shorter = 0;
    for (int other = 0; other < problem->offer_count; other++) {
        highest = fc_can_sign(problem, review, other) ? fmax(highest, covers[other]) : highest;
        shorter += other > offer ? book->by_offer[other * book->span + start] : 0;
    }
    return floor(0.5 + fmin(covers[offer] * need + shorter, highest * need) - book->committed[start]);
}

void fc_follow_policy(struct fc_book *book, const struct fc_policy *policy, double *signed_counts)
{
    const struct fc_purchase_problem *problem = book->problem;
    for (int review = 0, at = 0, reviews = fc_review_count(problem); review < reviews; review++) {
        for (int index = 0; index < problem->offer_count; index++, at++) {
            const struct fc_offer *offer = &problem->offers[index];
            double count = policy->counts[at];
            if (!fc_can_sign(problem, review, index))
                count = 0;
            else if (isnan(count))
                count = fc_count_by_rule(book, policy->covers + at - index, review, index,
                                         book->months[review * problem->review_every].opening_nodes);
            if (count > 0)
                count = fmin(fmin(count, offer->most > 0 ? offer->most : INFINITY),
                             fc_affordable_count(book, offer, review * problem->review_every));
            count = count >= fmax(offer->least, 1) ? count : 0;
            fc_sign(book, review, index, count);
            if (signed_counts)
                signed_counts[at] = count;
        }
    }
}

static double rate_at(const struct fc_tranche *tranche, double price)
{
    const struct fc_offer *offer = tranche->offer;
    return price * (offer->fee + offer->written_off / offer->term) + offer->running;
}

double fc_tranche_rate(const struct fc_tranche *tranche)
{
    return rate_at(tranche, tranche->price);
}

double fc_write_off_rate(const struct fc_tranche *tranche)
{
    return tranche->price * tranche->offer->written_off / tranche->offer->term;
}

double fc_replacement_rate(const struct fc_book *book, const struct fc_tranche *tranche)
{
    int horizon = book->problem->months;
    return book->valued > horizon ? rate_at(tranche, book->path[horizon].opening_price) : 0;
}

double fc_discounted_payments(const struct fc_book *book, const struct fc_tranche *tranche)
{
    double discount = fc_discount(book, tranche->start, tranche->end), early = 0;
    if (tranche->offer->upfront > 0 && !tranche->offer->is_financed)
        early = tranche->price * tranche->offer->upfront *
                (exp(-book->problem->discount_rate * tranche->month) - discount / tranche->offer->term);
    return tranche->count * (fc_tranche_rate(tranche) * discount + early);
}

double fc_worth_of(struct fc_book *book, const struct fc_tranche *tranche, int month, double most)
{
    if (month >= book->valued || tranche->offer->use == FC_COVERS_NOTHING)
        return 0;
    if (tranche->offer->use == FC_IS_OWN_POOL)
        return tranche->count * most * fmin(book->path[month].level, 1);
    double price = book->path[month].price, low = book->stacked[month];
    book->stacked[month] += tranche->count;
    return price * fc_rent_spared(&book->problem->needs, book->months[month].need, low, low + tranche->count,
                                  most / price);
}

static double bill_of_fleet(const struct fc_book *book, int month)
{
    const struct fc_purchase_problem *problem = book->problem;
    struct fc_need_point need = book->months[month].need;
    double bill = FC_NEED(need, need.other_cost) +
                  book->path[month].price * (FC_NEED(need, need.market_cost) +
                                             fc_rent_above(&problem->needs, need, book->committed[month]));
    bill += book->committed[month] > 0 ? problem->bill_correction * fmin(book->path[month].level, 1) : 0;
    for (int offer = 0; offer < problem->offer_count; offer++)
        bill += book->by_offer[offer * book->span + month] > 0 ? problem->offers[offer].staff : 0;
    return bill;
}

static double bill_of_api(const struct fc_book *book, int month)
{
    const struct fc_purchase_problem *problem = book->problem;
    return month < problem->months_on_api || (problem->back_on_api && month >= problem->back_on_api)
               ? problem->api_cost * book->path[month].level + problem->beside_api
               : INFINITY;
}

bool fc_is_on_api(const struct fc_book *book, int month)
{
    return bill_of_api(book, month) < bill_of_fleet(book, month);
}

double fc_running_bill(const struct fc_book *book, int month)
{
    return fmin(bill_of_fleet(book, month), bill_of_api(book, month));
}

/* What a minimum order is worth as a whole, beyond its nodes one by one. They lie from `low` up. */
static double worth_of_minimum(const struct fc_book *book, const struct fc_offer *offer, int month,
                               double low, double most)
{
    const struct fc_purchase_problem *problem = book->problem;
    if (offer->least <= 1 || month >= book->valued)
        return 0;
    struct fc_need_point need = book->months[month].need;
    double price = book->path[month].price, high = low + offer->least;
    double whole = fmin(offer->least * most, price * (fc_rent_above(&problem->needs, need, low) -
                                                      fc_rent_above(&problem->needs, need, high)));
    if (problem->api_cost > 0)
        whole = fmin(whole, problem->api_cost * book->path[month].level);
    return fmax(whole - price * fc_rent_spared(&problem->needs, need, low, high, most / price), 0);
}

struct fc_path_cost fc_cost_of_path(struct fc_book *book)
{
    struct fc_path_cost total = {0};
    int horizon = book->problem->months;
    for (int month = 0; month < horizon; month++) {
        double bill = fc_running_bill(book, month);
        total.cost += bill;
        total.discounted += bill * fc_discount(book, month, month + 1);
    }
    double after = 0;
    memset(book->stacked, 0, (size_t)book->span * sizeof *book->stacked);
    for (const struct fc_tranche *each = book->tranches; each < book->tranches + book->tranche_count;
         each++) {
        double most = fc_replacement_rate(book, each), fee = each->count * fc_tranche_rate(each);
        int until = FC_MIN(each->end, horizon);
        bool opens_signing = each == book->tranches || each[-1].signing != each->signing;
        total.discounted += fc_discounted_payments(book, each);
        /* The design's own bill holds what its own pools cost until the horizon. */
        if (each->offer->use == FC_IS_OWN_POOL)
            total.discounted -= fee * fc_discount(book, 0, until);
        else
            total.cost += fee * FC_MAX(until - each->start, 0);
        total.cost += each->count * fc_write_off_rate(each) * (each->start - fc_term_start(each));
        for (int month = FC_MAX(each->start, horizon); month < each->end; month++) {
            double worth = opens_signing && month >= each->start + each->offer->ramp_months
                               ? worth_of_minimum(book, each->offer, month, book->stacked[month], most)
                               : 0;
            worth += fc_worth_of(book, each, month, most);
            after += fee - worth;
            total.discounted -= worth * fc_discount(book, month, month + 1);
        }
    }
    total.cost += fmax(after, 0);
    return total;
}

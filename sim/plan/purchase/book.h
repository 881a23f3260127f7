/* The book of commitments on one path: what has been signed, and what the path then costs. */
#pragma once

#include "sim/plan/purchase/problem.h"

/* Nodes that were signed together and arrive together. A contract with a ramp has several. */
struct fc_tranche {
    const struct fc_offer *offer;
    int signing; /* which of the book's it belongs to */
    int month, start, end;
    double count;
    double price; /* the market's, when it was signed */
};

struct fc_book {
    const struct fc_purchase_problem *problem;
    int span;          /* months until the last term could end */
    int valued;        /* of those, the months in which nodes are worth anything */
    double *discounts; /* by month, the sum of the discount factors of those before it */
    struct fc_book_month {
        struct fc_need_point need;
        double opening_nodes; /* the mean need as it begins */
    } * needs;                /* by path, and last the central one; then by month */

    /* Of the path that is open. */
    const struct fc_path_month *path;
    const struct fc_book_month *months;
    struct fc_tranche *tranches;
    int tranche_count, signings;
    double *committed; /* by month */
    double *by_offer;  /* likewise, for each offer */
    double *stacked;   /* scratch */
};

/* It lives in the arena, and refers to the problem. */
struct fc_book fc_new_book(struct fc_arena *arena, const struct fc_purchase_problem *problem);

/* With only the problem's own contracts in it. The index after the last is that of the central path. */
void fc_open_path(struct fc_book *book, int index);

void fc_sign(struct fc_book *book, int review, int offer, double count);

/* The most nodes that the limits leave room for. */
double fc_affordable_count(const struct fc_book *book, const struct fc_offer *offer, int month);

/* What a review's covers call for, where the mean need is as given. It may be negative. */
double fc_count_by_rule(const struct fc_book *book, const double *covers, int review, int offer, double need);

/* On a path that has just been opened. `signed_counts` receives them as a policy's; it may be NULL. */
void fc_follow_policy(struct fc_book *book, const struct fc_policy *policy, double *signed_counts);

struct fc_path_cost {
    double cost;       /* over the horizon, with what is then owed less what it is worth */
    double discounted; /* the same, as of today */
};

struct fc_path_cost fc_cost_of_path(struct fc_book *book);

/* For one node. */
struct fc_tranche fc_tranche_of(const struct fc_book *book, const struct fc_offer *offer, int month);
double fc_tranche_rate(const struct fc_tranche *tranche);
/* Its payment up front is spread over the whole term, also over the months in which a ramp holds it back. */
double fc_write_off_rate(const struct fc_tranche *tranche);
/* The most that it is worth in a month after the horizon: what it would cost if it were signed then. */
double fc_replacement_rate(const struct fc_book *book, const struct fc_tranche *tranche);
/* All its payments, as of today. */
double fc_discounted_payments(const struct fc_book *book, const struct fc_tranche *tranche);

/* What the tranche is worth in a month, at no more than `most` a node. It goes on top of `stacked`. */
double fc_worth_of(struct fc_book *book, const struct fc_tranche *tranche, int month, double most);

/* What signing it bound you to pay, from this month on. */
double fc_still_to_pay(const struct fc_tranche *tranche, int month);

/* What is paid in a month of the horizon, beside the commitments. */
double fc_running_bill(const struct fc_book *book, int month);
bool fc_is_on_api(const struct fc_book *book, int month);

static inline int fc_term_start(const struct fc_tranche *tranche)
{
    return tranche->month + tranche->offer->lead_time;
}

static inline double fc_discount(const struct fc_book *book, int from, int to)
{
    return book->discounts[to] - book->discounts[from];
}

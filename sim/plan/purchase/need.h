/* What a design needs at each level of demand, so that a month of a path costs only arithmetic. A level is a
 * factor on today's traffic, and money is for a month at today's prices. */
#pragma once

#include "models/base/memory.h"

enum { FC_NEED_SHARES = 96 };

#define FC_HIGHEST_LEVEL 1e6

struct fc_need {
    double level;
    double nodes[FC_NEED_SHARES]; /* on demand, in equal shares of the time, the busiest first */
    double market_cost; /* the rest of the bill: what moves with the price of nodes, such as spot, */
    double other_cost;  /* and what does not */
};

struct fc_need_terms {
    double rent;         /* of a node on demand */
    double fewest_nodes; /* that a replica takes, however little it serves */
    const double *tiers; /* of a discount for sustained use */
    int tier_count;
};

struct fc_need_table {
    struct fc_need_row {
        struct fc_need need;
        double mean;
        double rents[FC_NEED_SHARES + 1]; /* of all the nodes, in so many of the busiest shares */
    } * rows;
    int count;
    double node_rents[FC_NEED_SHARES + 1]; /* of one node, likewise */
};

/* From at least one measured need, in order of level. Between two the need runs in a straight line, and it
 * carries on in that line beyond the ends. A single one is taken to be in proportion to demand. */
struct fc_need_table fc_need_table_of(struct fc_arena *arena, const struct fc_need *needs, int count,
                                      struct fc_need_terms terms);

/* The need in proportion, at another level. */
struct fc_need fc_scaled_need(const struct fc_need *need, double level, double fewest_nodes);
double fc_mean_nodes(const struct fc_need *need);

/* With nothing signed. */
double fc_rented_cost(const struct fc_need *need, double rent);

/* A level, as a place between a row and the next. */
struct fc_need_point {
    const struct fc_need_row *row;
    double part;
};

struct fc_need_point fc_need_at(const struct fc_need_table *table, double level);

/* Any member of a row, there. */
#define FC_NEED(point, member)                                                                               \
    ((point).row[0].member + (point).part * ((point).row[1].member - (point).row[0].member))

/* The rent of the nodes that `committed` of them leave on demand. */
double fc_rent_above(const struct fc_need_table *table, struct fc_need_point point, double committed);

/* The rent that the nodes from `low` to `high` in the stack spare, counting no more than `most` for each. */
double fc_rent_spared(const struct fc_need_table *table, struct fc_need_point point, double low, double high,
                      double most);

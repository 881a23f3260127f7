#include "sim/plan/purchase/need.h"

#include <math.h>

double fc_mean_nodes(const struct fc_need *need)
{
    double total = 0;
    for (int i = 0; i < FC_NEED_SHARES; i++)
        total += need->nodes[i];
    return total / FC_NEED_SHARES;
}

double fc_rented_cost(const struct fc_need *need, double rent)
{
    return rent * fc_mean_nodes(need) + need->market_cost + need->other_cost;
}

static void scale_nodes(struct fc_need *need, double factor, double fewest)
{
    for (int i = 0; i < FC_NEED_SHARES; i++)
        need->nodes[i] = fmax(factor * need->nodes[i], fmin(need->nodes[i], fewest));
}

struct fc_need fc_scaled_need(const struct fc_need *need, double level, double fewest_nodes)
{
    struct fc_need scaled = *need;
    double factor = level / need->level;
    scale_nodes(&scaled, factor, fewest_nodes);
    scaled.level = level;
    scaled.market_cost *= factor;
    scaled.other_cost *= factor;
    return scaled;
}

/* The factor on the value at an end. Noise may not make more demand cheaper, nor dearer than in proportion.
 */
static double carried_on(double at_end, double within, double steps, double proportion)
{
    double factor = at_end > 0 ? 1 + steps * (1 - within / at_end) : 1;
    return fmin(fmax(factor, fmin(proportion, 1)), fmax(proportion, 1));
}

/* A fleet at its smallest size has room to spare, so it may have grown little between two levels. Once it is
 * full, at least half of it grows as fast as demand. The rest is a margin that grows as the square root,
 * which is half as fast. */
static double fleet_carried_on(double at_end, double within, double steps, double proportion)
{
    double factor = carried_on(at_end, within, steps, proportion);
    return proportion > 1 ? fmax(factor, 1 + 0.75 * (proportion - 1)) : factor;
}

static struct fc_need extend(const struct fc_need *end, const struct fc_need *within, double level,
                             double fewest_nodes)
{
    if (!within)
        return fc_scaled_need(end, level, fewest_nodes);
    struct fc_need need = *end;
    double steps = (level - end->level) / (end->level - within->level), proportion = level / end->level;
    scale_nodes(&need, fleet_carried_on(fc_mean_nodes(end), fc_mean_nodes(within), steps, proportion),
                fewest_nodes);
    need.market_cost *= fleet_carried_on(end->market_cost, within->market_cost, steps, proportion);
    need.other_cost *= carried_on(end->other_cost, within->other_cost, steps, proportion);
    need.level = level;
    return need;
}

/* A node that runs in so many of the busiest shares has been through as much of the tiers. */
struct fc_need_table fc_need_table_of(struct fc_arena *arena, const struct fc_need *needs, int count,
                                      struct fc_need_terms terms)
{
    struct fc_need_table table = {FC_NEW(arena, struct fc_need_row, (size_t)count + 2), count + 2};
    const struct fc_need *last = needs + count - 1;
    for (int i = 0; i < count; i++)
        table.rows[i + 1].need = needs[i];
    table.rows[0].need = extend(needs, count > 1 ? needs + 1 : NULL, 0, terms.fewest_nodes);
    table.rows[count + 1].need =
        extend(last, count > 1 ? last - 1 : NULL, 2 * fmax(FC_HIGHEST_LEVEL, last->level), 0);
    for (int i = 0; i < FC_NEED_SHARES; i++) {
        double tier = terms.tier_count ? terms.tiers[i * terms.tier_count / FC_NEED_SHARES] : 1;
        double rent = terms.rent * tier / FC_NEED_SHARES;
        table.node_rents[i + 1] = table.node_rents[i] + rent;
        for (struct fc_need_row *row = table.rows; row < table.rows + table.count; row++)
            row->rents[i + 1] = row->rents[i] + rent * row->need.nodes[i];
    }
    for (struct fc_need_row *row = table.rows; row < table.rows + table.count; row++)
        row->mean = fc_mean_nodes(&row->need);
    return table;
}

struct fc_need_point fc_need_at(const struct fc_need_table *table, double level)
{
    const struct fc_need_row *row = table->rows;
    level = fmin(level, FC_HIGHEST_LEVEL);
    while (row[1].need.level <= level)
        row++;
    return (struct fc_need_point){row, (level - row->need.level) / (row[1].need.level - row->need.level)};
}

double fc_rent_above(const struct fc_need_table *table, struct fc_need_point point, double committed)
{
    int above = 0, below = FC_NEED_SHARES;
    if (FC_NEED(point, need.nodes[FC_NEED_SHARES - 1]) > committed)
        above = below;
    while (above < below) {
        int middle = (above + below) / 2;
        if (FC_NEED(point, need.nodes[middle]) > committed)
            above = middle + 1;
        else
            below = middle;
    }
    return FC_NEED(point, rents[above]) - committed * table->node_rents[above];
}

double fc_rent_spared(const struct fc_need_table *table, struct fc_need_point point, double low, double high,
                      double most)
{
    /* The nodes that run in at least so many shares would spare `most` or more. */
    int shares = 1, too_many = FC_NEED_SHARES + 1;
    while (shares < too_many) {
        int middle = (shares + too_many) / 2;
        if (table->node_rents[middle] < most)
            shares = middle + 1;
        else
            too_many = middle;
    }
    double busy = shares > FC_NEED_SHARES ? low : fmax(FC_NEED(point, need.nodes[shares - 1]), low);
    if (busy >= high)
        return most * (high - low);
    return most * (busy - low) + fc_rent_above(table, point, busy) - fc_rent_above(table, point, high);
}

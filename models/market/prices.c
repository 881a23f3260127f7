#include "models/market/prices.h"

#include "models/billing/meter.h"

static const struct fc_price_step *step_at(const struct fc_price_curve *curve, fc_time at)
{
    size_t begun = 0, not_begun = curve->count;
    while (not_begun - begun > 1) {
        size_t middle = (begun + not_begun) / 2;
        *(curve->steps[middle].from <= at ? &begun : &not_begun) = middle;
    }
    return &curve->steps[begun];
}

double fc_price_at(const struct fc_price_curve *curve, fc_time at, fc_time *until)
{
    const struct fc_price_step *step = step_at(curve, at);
    *until = step + 1 < curve->steps + curve->count ? step[1].from : FC_NEVER;
    return step->price;
}

double fc_price_between(const struct fc_price_curve *curve, fc_time from, fc_time to)
{
    const struct fc_price_step *first = step_at(curve, from), *last = step_at(curve, to);
    if (first == last)
        return fc_cost(first->price, (double)(to - from));
    return fc_cost(first->price, (double)(first[1].from - from)) + (last->before - first[1].before) +
           fc_cost(last->price, (double)(to - last->from));
}

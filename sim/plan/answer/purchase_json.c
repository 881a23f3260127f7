#include "sim/output/text/json.h"
#include "sim/plan/answer/answer.h"

void fc_write_range(struct fc_json *json, const char *key, const struct fc_range *range)
{
    if (!range) {
        fc_json_text(json, key, NULL);
        return;
    }
    fc_json_open(json, key, '{');
    fc_json_number(json, "p10", range->p10);
    fc_json_number(json, "p50", range->p50);
    fc_json_number(json, "p90", range->p90);
    fc_json_number(json, "mean", range->mean);
    fc_json_close(json, '}');
}

static void write_months(struct fc_json *json, const char *key, const double *values, int months)
{
    fc_json_open(json, key, '[');
    for (int month = 0; month < months; month++)
        fc_json_number(json, NULL, values[month]);
    fc_json_close(json, ']');
}

static void write_series(struct fc_json *json, const struct fc_horizon *horizon)
{
    fc_json_open(json, "by_month", '{');
    for (int series = 0; series < FC_SERIES_COUNT; series++) {
        fc_json_open(json, fc_series_names[series].name, '{');
        for (int quantile = 0; quantile < FC_FAN_QUANTILES; quantile++) {
            fc_json_open(json, (const char *[]){"p10", "p50", "p90"}[quantile], '[');
            for (int month = 0; month < horizon->months; month++)
                fc_json_number(json, NULL, fc_fan_value(&horizon->by_month[series][month], quantile));
            fc_json_close(json, ']');
        }
        fc_json_close(json, '}');
    }
    fc_json_close(json, '}');
    fc_json_open(json, "sample_path", '{');
    for (int series = 0; series < FC_SERIES_COUNT; series++)
        write_months(json, fc_series_names[series].name, horizon->sample_path[series], horizon->months);
    fc_json_close(json, '}');
    fc_json_open(json, "ladder", '[');
    for (int i = 0; i < horizon->purchase_count; i++) {
        const struct fc_purchase_row *purchase = &horizon->purchases[i];
        if (!purchase->nodes)
            continue;
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "name", purchase->name);
        fc_json_number(json, "month", purchase->is_held ? NAN : (double)purchase->month);
        write_months(json, "nodes", purchase->nodes, horizon->months);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

static void write_rules(struct fc_json *json, const struct fc_horizon *horizon)
{
    fc_json_open(json, "sizes", '[');
    for (int i = 0; i < horizon->size_count; i++) {
        fc_json_open(json, NULL, '{');
        fc_json_number(json, "traffic", horizon->sizes[i].traffic);
        fc_json_text(json, "name", horizon->sizes[i].name);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_open(json, "reviews", '[');
    for (int i = 0; i < horizon->review_count; i++) {
        fc_json_open(json, NULL, '{');
        fc_json_number(json, "month", horizon->reviews[i].month);
        fc_json_text(json, "name", horizon->reviews[i].name);
        fc_json_number(json, "cover", horizon->reviews[i].cover);
        fc_json_number(json, "traffic", horizon->reviews[i].traffic);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_open(json, "break_evens", '[');
    for (int i = 0; i < horizon->term_limit_count; i++) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "name", horizon->term_limits[i].name);
        fc_json_number(json, "price_fall", horizon->term_limits[i].price_fall);
        fc_json_number(json, "traffic_fall", horizon->term_limits[i].traffic_fall);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

static void write_stranding(struct fc_json *json, const char *key, struct fc_stranding stranding)
{
    fc_json_open(json, key, '{');
    fc_json_number(json, "chance", stranding.chance);
    fc_json_number(json, "size", stranding.size);
    fc_json_close(json, '}');
}

static void write_horizon(struct fc_json *json, const struct fc_answer *answer)
{
    const struct fc_horizon *horizon = answer->horizon;
    fc_json_open(json, "horizon", '{');
    fc_json_number(json, "months", horizon->months);
    fc_json_number(json, "review_every", horizon->review_every);
    fc_json_number(json, "paths", horizon->paths);
    fc_json_open(json, "assumptions", '{');
    fc_json_number(json, "growth", answer->assumptions.growth);
    fc_json_number(json, "growth_doubt", answer->assumptions.growth_doubt);
    fc_json_number(json, "volatility", answer->assumptions.volatility);
    fc_json_number(json, "price_trend", answer->assumptions.price_trend);
    fc_json_number(json, "price_doubt", answer->assumptions.price_doubt);
    fc_json_number(json, "discount_rate", answer->assumptions.discount_rate);
    fc_json_close(json, '}');
    fc_write_range(json, "on_demand_cost", &horizon->on_demand_cost);
    fc_write_range(json, "hindsight_cost", &horizon->hindsight_cost);
    fc_write_range(json, "owed_at_end", &horizon->owed_at_end);
    fc_json_number(json, "mean_if_free_to_rent",
                   horizon->renting_later.cost > 0 ? horizon->renting_later.cost : NAN);
    fc_json_number(json, "obligation_today", horizon->obligation);
    fc_json_number(json, "upfront_today", horizon->upfront);
    fc_json_number(json, "cost_of_waiting", horizon->cost_of_waiting);
    write_stranding(json, "stranded", horizon->stranded);
    write_stranding(json, "stranded_today", horizon->stranded_today);
    write_rules(json, horizon);
    fc_json_notes(json, "text", &answer->purchase_notes);
    write_series(json, horizon);
    fc_json_close(json, '}');
}

void fc_write_purchases(struct fc_json *json, const struct fc_answer *answer)
{
    const struct fc_horizon *horizon = answer->horizon;
    fc_json_open(json, "purchases", '[');
    for (int i = 0; horizon && i < horizon->purchase_count; i++) {
        const struct fc_purchase_row *purchase = &horizon->purchases[i];
        if (purchase->is_held)
            continue;
        fc_json_open(json, NULL, '{');
        fc_json_number(json, "month", purchase->month);
        fc_json_text(json, "kind", purchase->kind);
        fc_json_text(json, "name", purchase->name);
        fc_json_text(json, "instance", purchase->instance);
        fc_json_number(json, "count", purchase->count);
        fc_json_number(json, "term", purchase->term);
        fc_json_number(json, "lead_time", purchase->lead_time);
        fc_json_number(json, "price", purchase->price);
        fc_json_number(json, "obligation", purchase->obligation);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_write_range(json, "horizon_cost", horizon ? &horizon->cost : NULL);
    if (horizon)
        write_horizon(json, answer);
    else
        fc_json_text(json, "horizon", NULL);
}

#include "sim/plan/purchase/service_paths.h"

#include "sim/flow/demand.h"

/* Paths outlast the horizon by the longest term, so that what is then owed can be valued. */
enum { PATHS = 400, MONTHS_BEYOND = 122 };

/* Nobody has said that growth goes on after the horizon, so it stops there. A decline does not. */
static double level_at(const struct fc_path_model *model, const struct fc_path_draw *draw, double months)
{
    double level = 0, beyond = fmax(months - model->horizon, 0);
    for (const struct fc_demand_share *each = model->shares; each < model->shares + model->share_count;
         each++) {
        struct fc_trend trend = each->trend;
        double growth = trend.growth + (draw ? trend.doubt * draw->growth : 0);
        trend.growth -= beyond > 0 ? fmax(growth, 0) * beyond / months : 0;
        level += each->share * fc_demand_on_path(trend, draw, months);
    }
    return fmin(level, FC_HIGHEST_LEVEL);
}

/* What is owed at the horizon is valued at the prices that are then expected. */
static double price_at(const struct fc_path_model *model, const struct fc_path_draw *draw, double months)
{
    double within = fmin(months, model->horizon);
    return fc_price_on_path(model->price_trend, model->price_doubt, draw, within) *
           exp(model->price_trend * (months - within) / 12);
}

static void fill_path(const struct fc_path_model *model, const struct fc_path_draw *draw,
                      struct fc_path_month *months)
{
    for (int month = 0; month < model->length; month++)
        months[month] =
            (struct fc_path_month){level_at(model, draw, month + 0.5), price_at(model, draw, month + 0.5),
                                   level_at(model, draw, month), price_at(model, draw, month)};
}

struct fc_paths fc_sample_paths(struct fc_arena *arena, const struct fc_path_model *model, int count)
{
    bool is_in_doubt = model->price_doubt > 0;
    for (int i = 0; i < model->share_count; i++)
        is_in_doubt |= model->shares[i].trend.doubt > 0 || model->shares[i].trend.volatility > 0;
    size_t length = (size_t)model->length, drawn = is_in_doubt ? (size_t)count : 0;
    struct fc_path_month *months = FC_NEW(arena, struct fc_path_month, (drawn + 1) * length);
    for (size_t path = 0; path < drawn; path++) {
        struct fc_arena scratch = {0};
        struct fc_path_draw draw =
            fc_draw_path(&scratch, (struct fc_seed){model->seed, (int)path}, model->length);
        fill_path(model, &draw, months + path * length);
        fc_arena_free(&scratch);
    }
    struct fc_path_month *central = months + drawn * length,
                         *steady = drawn ? FC_NEW(arena, struct fc_path_month, drawn * length) : NULL;
    fill_path(model, NULL, central);
    for (size_t i = 0; i < drawn * length; i++)
        steady[i] = (struct fc_path_month){months[i].level, central[i % length].price,
                                           months[i].opening_level, central[i % length].opening_price};
    return (struct fc_paths){months, is_in_doubt ? count : 1, model->length, central, steady};
}

/* A closed loop has no rate, and its clients are taken to ask once a second. */
static double tokens_of(const struct fc_scenario *scenario, int workload, struct fc_flow_library *library)
{
    const struct fc_traffic *traffic = &scenario->workloads[workload].traffic;
    if (scenario->workloads[workload].kind != FC_INTERACTIVE)
        return 0;
    const struct fc_demand_summary *summary = fc_demand_summary(library, scenario, workload);
    return (traffic->process == FC_CLOSED ? traffic->clients : summary->rate) *
           (summary->input + summary->output);
}

/* Workloads that move alike share an entry. */
static int add_share(struct fc_demand_share *shares, int count, struct fc_demand_share more)
{
    int i = 0;
    while (i < count &&
           (shares[i].trend.growth != more.trend.growth || shares[i].trend.doubt != more.trend.doubt ||
            shares[i].trend.volatility != more.trend.volatility))
        i++;
    shares[i] = (struct fc_demand_share){shares[i].share + more.share, more.trend};
    return FC_MAX(count, i + 1);
}

double fc_price_in_run(const struct fc_scenario *scenario)
{
    return exp(scenario->price_trend * fc_months(scenario->burn_in + scenario->duration) / 2 / 12);
}

struct fc_service_paths fc_paths_of_service(struct fc_arena *arena, const struct fc_plan_input *input,
                                            struct fc_flow_library *library)
{
    const struct fc_scenario *scenario = input->scenario;
    struct fc_demand_share *shares = FC_NEW(arena, struct fc_demand_share, (size_t)scenario->workload_count);
    int horizon = fc_horizon_months(&input->limits), count = 0;
    double middle = fc_months(scenario->burn_in + scenario->duration) / 2, total = 0, today = 0;
    struct fc_service_paths own = {.run_price = fc_price_in_run(scenario), .run_level = 1};
    for (int i = 0; i < scenario->workload_count; i++) {
        double in_run = tokens_of(scenario, i, library);
        if (!(in_run > 0))
            continue;
        double now =
            in_run / exp(scenario->workloads[i].traffic.pattern.growth * fc_seconds(FC_MONTH) * middle);
        count = add_share(shares, count,
                          (struct fc_demand_share){now, fc_trend_of(scenario, i, input->limits.growth / 12)});
        total += in_run;
        today += now;
    }
    for (struct fc_demand_share *each = shares; each < shares + count; each++) {
        each->share /= today;
        own.trend = (struct fc_trend){own.trend.growth + each->share * each->trend.growth,
                                      own.trend.doubt + each->share * each->trend.doubt,
                                      own.trend.volatility + each->share * each->trend.volatility};
        own.level_varies |= each->trend.growth != 0 || each->trend.doubt > 0 || each->trend.volatility > 0;
        own.run_level = total / today;
    }
    /* Jobs alone stay as they are. */
    shares->share = count ? shares->share : 1;
    struct fc_path_model model = {
        shares,  FC_MAX(count, 1),        scenario->price_trend, fc_price_doubt(&scenario->uncertainty),
        horizon, horizon + MONTHS_BEYOND, scenario->seed};
    own.paths = fc_sample_paths(arena, &model, PATHS);
    return own;
}

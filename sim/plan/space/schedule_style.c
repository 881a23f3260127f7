#include "sim/plan/space/schedule_style.h"

#include "sim/fleetcast.h"

/* A schedule that must hold in other weeks gains nothing from tracing this one. */
enum { SIMPLE_LEVELS = 5, EXACT_LEVELS = 13 };

#define LEAD_MARGIN 1.1
#define STRAYS_SHARE 0.5 /* of the breaches allowed; the rest are left for the hours that it is open */

/* The design's smallest fixed fleet, read only for what the cascade and the catalog give it. May be NULL. */
static struct fc_scenario *probe(const struct fc_service *service, const struct fc_design *design,
                                 bool overflows)
{
    struct fc_deployment_choice deployment = fc_deployment_of(design->replica, design->buying);
    struct fc_error error;
    bool malformed;
    deployment.scaling = (struct fc_scaling_choice){FC_PLAN_FIXED, .max = FC_MAX(service->input.pins.min, 1)};
    deployment.mitigations = design->mitigations & ~(1U << FC_WARM_POOL);
    deployment.overflow_at = overflows;
    return fc_read_choice(
        &service->input,
        &(struct fc_strategy_choice){"probe", .deployments = &deployment, .deployment_count = 1}, &malformed,
        &error);
}

double fc_break_even_rate(const struct fc_service *service, const struct fc_design *design)
{
    struct fc_scenario *scenario = probe(service, design, true);
    if (!scenario)
        return 0;
    const struct fc_deployment *own = scenario->strategies->deployments;
    struct fc_api_charge charge =
        fc_api_charge(own[1].api, (struct fc_api_call){.input = llround(service->load.input),
                                                       .output = llround(service->load.output)});
    double rent = own->pools->price * own->pools->nodes_per_replica / fc_seconds(FC_HOUR);
    fc_scenario_free(scenario);
    return rent / fmax(charge.input + charge.output, 1e-12);
}

struct fc_week_style fc_style_of_schedule(const struct fc_service *service, const struct fc_design *design)
{
    const struct fc_scenario *scenario = service->scenario;
    /* Strays are the same share of more traffic, so it closes for the same hours. */
    struct fc_week_style style = {fc_is_sampled(service) ? SIMPLE_LEVELS : EXACT_LEVELS, design->widening,
                                  design->closes, FC_IDLE_RATE * fmax(service->load.scaled_by, 1),
                                  design->spikes};
    if (design->closes && design->overflow_at > 0) {
        style.closes_below = fc_break_even_rate(service, design);
        return style;
    }
    for (int i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].kind == FC_INTERACTIVE)
            style.forgone = fmin(style.forgone, STRAYS_SHARE * (1 - scenario->workloads[i].sla.target));
    style.forgone /= fmax(design->strictness, 1);
    return style;
}

static double rarely_exceeded(const struct fc_distribution *time)
{
    static const double normal_99th = 2.326, exponential_99th = 4.605;
    return time->kind == FC_UNIFORM       ? time->max
           : time->kind == FC_EXPONENTIAL ? exponential_99th * time->mean
           : time->kind == FC_LOGNORMAL   ? time->median * exp(normal_99th * time->sigma)
                                          : time->mean;
}

fc_time fc_safe_lead(const struct fc_service *service, const struct fc_pool *pool)
{
    const struct fc_cold_start *start = &pool->cold_start;
    double lead =
        rarely_exceeded(&start->provision) + rarely_exceeded(&start->container) +
        rarely_exceeded(&start->ready) +
        (start->weights.bytes > 0
             ? start->weights.bytes / fc_load_speed(&start->weights, FC_MAX(pool->replicas_per_node, 1))
             : rarely_exceeded(&start->weights.time));
    for (int part = 0; part < FC_WARMUP_PARTS; part++)
        lead += rarely_exceeded(&start->warmup[part]);
    return fc_time_from_ns(LEAD_MARGIN * lead *
                           (fc_is_sampled(service) ? exp(service->scenario->uncertainty.cold_start) : 1));
}

fc_time fc_lead_of_schedule(const struct fc_service *service, const struct fc_design *design)
{
    struct fc_scenario *scenario = probe(service, design, false);
    fc_time lead = scenario ? fc_safe_lead(service, scenario->strategies->deployments->pools) : 0;
    fc_scenario_free(scenario);
    return lead;
}

/* What is settled month by month: egress, whose price falls with a month's volume, and service credits. */
#include "sim/output/bill/bill_draft.h"

struct month {
    int index;
    fc_time start, end;
    const struct fc_month_tally *lanes; /* by workload, then deployment */
};

/* Adds the amount to a series, in proportion to the weights of the bins that the month touches. */
static void spread(const struct fc_scenario *scenario, const struct month *month, double amount,
                   const double *weights, double *series)
{
    int first = (int)(month->start / scenario->interval),
        end = (int)fc_ceil_div(month->end, scenario->interval);
    double total = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int bin = first; bin < end; bin++) {
            fc_time from = bin * scenario->interval,
                    to = FC_MIN(from + scenario->interval, scenario->duration);
            double weight = weights[bin] * (double)(FC_MIN(to, month->end) - FC_MAX(from, month->start)) /
                            (double)(to - from);
            if (pass)
                series[bin] += amount * weight / total;
            else
                total += weight;
        }
    }
}

static double bytes_sent(const struct fc_strategy *strategy, const struct month *month, int workload)
{
    const struct fc_egress *egress = &strategy->overhead.egress;
    const struct fc_month_tally *lanes = &month->lanes[workload * strategy->deployment_count];
    double bytes = 0;
    for (int d = 0; d < strategy->deployment_count; d++)
        if (!strategy->deployments[d].api && !strategy->deployments[d].job)
            bytes += egress->per_request * (double)lanes[d].completed +
                     egress->per_token * (double)lanes[d].output_tokens;
    return bytes;
}

static void bill_egress(struct fc_bill_draft *draft, const struct month *month)
{
    struct fc_figures **figures = draft->result->figures;
    double bytes = 0;
    for (int w = 0; w < draft->scenario->workload_count; w++)
        bytes += bytes_sent(draft->strategy, month, w);
    double cost = fc_egress_cost(&draft->strategy->overhead.egress, bytes, month->end - month->start);
    for (int w = 0; cost > 0 && w < draft->scenario->workload_count; w++) {
        double amount = cost * bytes_sent(draft->strategy, month, w) / bytes;
        if (amount > 0)
            spread(draft->scenario, month, amount, figures[FC_BY_WORKLOAD][w].series[FC_VAR_OUTPUT_TOKENS],
                   figures[FC_WHOLE]->series[FC_VAR_COST]);
        draft->by_workload[w].of[FC_ITEM_EGRESS] += month->index ? amount : 0;
    }
}

static void bill_credits(struct fc_bill_draft *draft, const struct month *month, int workload)
{
    const struct fc_service_credits *credits = &draft->scenario->workloads[workload].sla.credits;
    struct fc_figures **figures = draft->result->figures;
    int deployments = draft->strategy->deployment_count;
    const struct fc_month_tally *lanes = &month->lanes[workload * deployments];
    int64_t requests = 0, breaches = 0;
    for (int d = 0; d < deployments; d++) {
        requests += lanes[d].requests;
        breaches += lanes[d].breaches;
    }
    double owed = fc_credit_share(credits, requests, breaches) *
                  fc_cost(credits->fee, (double)(month->end - month->start));
    if (owed == 0)
        return;
    const double *weights = figures[FC_BY_WORKLOAD][workload].series[FC_VAR_BREACHES];
    spread(draft->scenario, month, owed, weights, figures[FC_WHOLE]->series[FC_VAR_PENALTY]);
    spread(draft->scenario, month, owed, weights, figures[FC_BY_WORKLOAD][workload].series[FC_VAR_PENALTY]);
    draft->by_workload[workload].of[FC_ITEM_SERVICE_CREDITS] += month->index ? owed : 0;
    for (int d = 0; d < deployments; d++) {
        double part = owed * (double)lanes[d].breaches / (double)breaches;
        spread(draft->scenario, month, part, weights, figures[FC_BY_DEPLOYMENT][d].series[FC_VAR_PENALTY]);
        draft->deployment_credits[d] += month->index ? part : 0;
    }
}

void fc_bill_months(struct fc_bill_draft *draft)
{
    const struct fc_request_ledger *ledger = draft->ledger;
    for (int i = 0; ledger->months && i < fc_month_count(&ledger->period); i++) {
        const struct month month = {i, fc_month_start(&ledger->period, i),
                                    fc_month_start(&ledger->period, i + 1),
                                    &ledger->months[i * ledger->lanes]};
        bill_egress(draft, &month);
        for (int w = 0; w < draft->scenario->workload_count; w++)
            bill_credits(draft, &month, w);
    }
}

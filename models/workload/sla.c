#include "models/workload/sla.h"

static const struct fc_param tier_params[] = {
    {FC_FIELD(struct fc_credit_tier, below, SHARE), .required = true,
     .help = "The attainment under which it applies"},
    {FC_FIELD(struct fc_credit_tier, credit, SHARE), .required = true,
     .help = "The share of the month's fee that goes back"},
    {0},
};

const struct fc_param fc_service_credit_params[] = {
    {FC_FIELD(struct fc_service_credits, fee, PRICE), .required = true,
     .help = "What customers pay, such as 50000/month"},
    {FC_FIELD(struct fc_service_credits, tiers, LIST), .required = true, .fields = tier_params,
     .item_size = sizeof(struct fc_credit_tier), .help = "The largest credit that applies is owed"},
    {0},
};

double fc_credit_share(const struct fc_service_credits *credits, int64_t requests, int64_t breaches)
{
    const struct fc_credit_tier *tiers = credits->tiers.items;
    double share = 0;
    /* The allowance for rounding lets a limit met exactly be met. */
    for (size_t i = 0; breaches && i < credits->tiers.count; i++)
        if ((double)(requests - breaches) / (double)requests < tiers[i].below - 1e-13)
            share = FC_MAX(share, tiers[i].credit);
    return share;
}

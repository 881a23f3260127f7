/* What holds of every bill. */
#pragma once

#include "tests/unit/check.h"

#include "sim/output/metrics/run_result.h"

static inline double billed_for(const struct fc_bill *bill, enum fc_item first, enum fc_item last)
{
    double total = 0;
    for (int i = 0; i < bill->line_count; i++)
        total += bill->lines[i].item >= first && bill->lines[i].item <= last ? bill->lines[i].amount : 0;
    return total;
}

static inline double billed_to_no_pool(const struct fc_bill *bill)
{
    double total = -billed_for(bill, FC_ITEM_PENALTY, FC_ITEM_SERVICE_CREDITS);
    for (int i = 0; i < bill->line_count; i++)
        total += bill->lines[i].pool < 0 ? bill->lines[i].amount : 0;
    return total;
}

/* With no tolerance: the lines forwards, and the workloads' shares of them backwards. */
static inline void assert_lines_add_up(const struct fc_scenario *scenario, const struct fc_run_result *result)
{
    const struct fc_bill *bill = &result->bill;
    const double *summary = result->figures[FC_WHOLE]->summary;
    double shares = 0, committed = 0;
    for (int i = bill->share_count - 1; i >= 0; i--) {
        assert_in_range(bill->shares[i].workload, 0, scenario->workload_count - 1);
        shares += bill->shares[i].amount;
    }
    assert_close(billed_for(bill, 0, FC_ITEMS), summary[FC_VAR_TOTAL_COST], 0);
    assert_close(shares, summary[FC_VAR_TOTAL_COST], 0);
    assert_close(billed_for(bill, FC_ITEM_PENALTY, FC_ITEM_SERVICE_CREDITS), summary[FC_VAR_PENALTY], 0);

    for (int i = 0; i < scenario->strategies->commitment_count; i++) {
        const struct fc_commitment *each = &scenario->strategies->commitments[i];
        double rate = each->spend + each->count * (each->price + each->upfront / 8760);
        committed += rate * fc_seconds(scenario->duration - each->start) / 3600;
    }
    assert_close(billed_for(bill, FC_ITEM_RESERVED, FC_ITEM_UNUSED_COMMITMENT), committed, 1e-9);
}

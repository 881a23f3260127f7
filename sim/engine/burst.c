/* A node that is out of credit is throttled as a hypervisor does it: each step runs at full speed, and the
 * node then rests until it has earned the time back. */
#include "sim/engine/engine.h"

static void charge(struct fc_replica *replica, fc_wide due)
{
    fc_wide paid = FC_MIN(due, replica->debt_paid);
    replica->debt_paid -= paid;
    replica->pool->usage->amounts[FC_BURST_DEBT] += due - paid;
}

void fc_update_credit(struct fc_run *run, struct fc_replica *replica)
{
    charge(replica, fc_credit_update(&replica->credit, &replica->pool->spec->burst, run->now,
                                     fc_batch_busy(&replica->batch, run->now)));
}

void fc_charge_debt(struct fc_run *run, struct fc_replica *replica)
{
    fc_update_credit(run, replica);
    if (replica->pool->spec->burst.mode != FC_BURST_UNLIMITED)
        return;
    fc_wide owed = FC_MAX(-replica->credit.balance, 0);
    charge(replica, owed);
    replica->debt_paid = owed;
}

static void end_rest(struct fc_run *run, struct fc_timer *timer)
{
    fc_batch_changed(run, FC_OWNER(timer, struct fc_replica, rest_timer));
}

void fc_begin_on_credit(struct fc_run *run, struct fc_replica *replica)
{
    const struct fc_burst *burst = &replica->pool->spec->burst;
    fc_update_credit(run, replica);
    if (burst->mode == FC_BURST_STANDARD && replica->credit.balance < 0) {
        replica->rest_timer.fire = end_rest;
        fc_set_timer(run, &replica->rest_timer, run->now + fc_credit_rest(&replica->credit, burst));
        return;
    }
    fc_batch_begin(&replica->batch, run->now);
    if (burst->mode == FC_BURST_STANDARD && replica->batch.end != FC_NEVER)
        fc_batch_cut(&replica->batch, run->now + fc_credit_lasts(&replica->credit, burst));
}

#include "sim/output/row_table.h"

#include <math.h>

enum { SPOOL_BLOCK = 256 };

enum item { ON_DEMAND_NODES, SPOT_NODES, STOPPED_DISKS, STORAGE, SLA_PENALTY };

static const char *const items[] = {"on_demand", "spot", "stopped_disks", "storage", "penalty", NULL};
static const char *const lease_ends[] = {"end_of_run", "scaled_down",   "interrupted",
                                         "crashed",    "launch_failed", NULL};
static const char *const outcomes[] = {"completed", "rejected", "timed_out", "lost", NULL};
static const char *const causes[] = {"none",      "cold_start", "queueing", "slow_batch",
                                     "spot_loss", "rejection",  "crash",    NULL};

static const struct fc_column bill_columns[] = {
    {"item", "1", "What is paid for", FC_COLUMN_FLAG, items},
    {"pool", "1", "The pool that is billed", FC_COLUMN_POOL},
    {"instance", "1", "The pool's instance type", FC_COLUMN_INSTANCE},
    {"workload", "1", "The workload whose SLA was breached", FC_COLUMN_WORKLOAD},
    {"amount", "currency", "Amount", FC_COLUMN_REAL},
    {0},
};

static const struct fc_column lease_columns[] = {
    {"pool", "1", "The node's pool", FC_COLUMN_POOL},
    {"billing_start", "s", "When the meter started", FC_COLUMN_REAL},
    {"end", "s", "When the node was released, or the run's duration", FC_COLUMN_REAL},
    {"end_reason", "1", "Why the lease ended", FC_COLUMN_FLAG, lease_ends},
    {"billed_seconds", "s", "Time billed", FC_COLUMN_REAL},
    {"cost", "currency", "What the lease cost", FC_COLUMN_REAL},
    {"time_to_ready", "s", "From billing start to the first ready replica", FC_COLUMN_REAL},
    {"time_to_first_response", "s", "From billing start to the first completed request", FC_COLUMN_REAL},
    {"idle_tail", "s", "From the last request's end, or from readiness, to the lease's end", FC_COLUMN_REAL},
    {0},
};

static const struct fc_column request_columns[] = {
    {"workload", "1", "The request's workload", FC_COLUMN_WORKLOAD},
    {"deployment", "1", "The deployment where it ended", FC_COLUMN_DEPLOYMENT},
    {"replica", "1", "Index of the replica that completed it, or -1", FC_COLUMN_WHOLE},
    {"arrival", "s", "When it arrived", FC_COLUMN_REAL},
    {"first_token", "s", "When its first token came, if it completed", FC_COLUMN_REAL},
    {"finish", "s", "When its last token came, if it completed", FC_COLUMN_REAL},
    {"ended", "s", "When it ended, whatever the outcome", FC_COLUMN_REAL},
    {"input_tokens", "1", "Prompt tokens", FC_COLUMN_WHOLE},
    {"output_tokens", "1", "Output tokens asked for", FC_COLUMN_WHOLE},
    {"retries", "1", "Attempts after the first", FC_COLUMN_WHOLE},
    {"outcome", "1", "How it ended", FC_COLUMN_FLAG, outcomes},
    {"breach_cause", "1", "The main cause of its breach", FC_COLUMN_FLAG, causes},
    {0},
};

static void add_bill(struct fc_rows *rows, struct fc_run_output *run)
{
    const struct fc_labels *labels = run->labels;
    const struct fc_strategy *strategy = run->strategy;
    int workloads = labels->members[FC_BY_WORKLOAD].count;
    for (int i = 0; i < run->result->counts[FC_BY_POOL]; i++) {
        const struct fc_pool *pool = fc_strategy_pool(strategy, i);
        const struct fc_pool_bill *bill = &run->result->bills[i];
        int label = fc_member_index(labels, strategy, FC_BY_POOL, i);
        int instance = fc_label_index(&labels->instances, pool->hardware.instance.name);
        fc_rows_add(rows, FC_ROW(pool->purchase == FC_SPOT ? SPOT_NODES : ON_DEMAND_NODES, label, instance,
                                 workloads, bill->nodes));
        if (bill->disks > 0)
            fc_rows_add(rows, FC_ROW(STOPPED_DISKS, label, instance, workloads, bill->disks));
        if (bill->storage > 0)
            fc_rows_add(rows, FC_ROW(STORAGE, label, instance, workloads, bill->storage));
    }
    for (int i = 0; i < workloads; i++)
        if (run->scenario->workloads[i].sla.penalty > 0)
            fc_rows_add(rows, FC_ROW(SLA_PENALTY, labels->members[FC_BY_POOL].count, labels->instances.count,
                                     i, run->result->figures[FC_BY_WORKLOAD][i].summary[FC_VAR_PENALTY]));
}

static double seconds(fc_time time)
{
    return time == FC_NEVER ? NAN : fc_seconds(time);
}

static void add_leases(struct fc_rows *rows, struct fc_run_output *run)
{
    const struct fc_strategy *strategy = run->strategy;
    struct fc_lease_record block[SPOOL_BLOCK];
    for (size_t count; (count = fc_spool_read(&run->leases, block, SPOOL_BLOCK));)
        for (const struct fc_lease_record *lease = block; lease < block + count; lease++)
            fc_rows_add(rows, FC_ROW(fc_member_index(run->labels, strategy, FC_BY_POOL, lease->pool),
                                     seconds(lease->billing_start), seconds(lease->end), lease->reason,
                                     seconds(lease->billed), lease->cost, seconds(lease->time_to_ready),
                                     seconds(lease->time_to_first_response), seconds(lease->idle_tail)));
}

static void add_requests(struct fc_rows *rows, struct fc_run_output *run)
{
    const struct fc_strategy *strategy = run->strategy;
    struct fc_request_record block[SPOOL_BLOCK];
    for (size_t count; (count = fc_spool_read(&run->requests.spool, block, SPOOL_BLOCK));)
        for (const struct fc_request_record *request = block; request < block + count; request++)
            fc_rows_add(rows,
                        FC_ROW(request->workload,
                               fc_member_index(run->labels, strategy, FC_BY_DEPLOYMENT, request->deployment),
                               request->replica, seconds(request->arrival), seconds(request->first_token),
                               request->outcome == FC_COMPLETED ? seconds(request->finish) : NAN,
                               seconds(request->finish), request->input, request->output, request->retries,
                               request->outcome, request->cause));
}

static const struct fc_row_table bill_table = {"bill", bill_columns, add_bill},
                                 leases = {"leases", lease_columns, add_leases},
                                 requests = {"request_log", request_columns, add_requests, true};

const struct fc_row_table *const fc_row_tables[] = {&bill_table, &leases, &requests, NULL};

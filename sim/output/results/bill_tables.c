#include "sim/output/results/bill_tables.h"

static const struct fc_column line_columns[] = {
    {"item", "1", "What is paid for", FC_COLUMN_FLAG, fc_item_names},
    {"pool", "1", "The pool that is billed", FC_COLUMN_POOL},
    {"instance", "1", "The pool's instance type", FC_COLUMN_INSTANCE},
    {"workload", "1", "The workload that bears it", FC_COLUMN_WORKLOAD},
    {"amount", "currency", "Amount", FC_COLUMN_REAL},
    {0},
};

static const struct fc_column commitment_columns[] = {
    {"kind", "1", "The instrument", FC_COLUMN_FLAG, fc_commitment_kinds},
    {"instance", "1", "The instance type of the first pool that it covers", FC_COLUMN_INSTANCE},
    {"count", "1", "Nodes, unless it is a savings plan or sustained use", FC_COLUMN_WHOLE},
    {"start", "s", "When its term begins", FC_COLUMN_REAL},
    {"term", "s", "How long it binds", FC_COLUMN_REAL},
    {"hourly_rate", "currency/h", "What it costs while in force, with the up-front payment spread",
     FC_COLUMN_REAL},
    {"cost", "currency", "What it cost in the run", FC_COLUMN_REAL},
    {"unused", "currency", "The part of that which bought nothing", FC_COLUMN_REAL},
    {"obligation", "currency", "Owed over the terms that begin in the run", FC_COLUMN_REAL},
    {"upfront", "currency", "Paid at the start of each term", FC_COLUMN_REAL},
    {0},
};

static int instance_label(const struct fc_run_output *run, int pool)
{
    const struct fc_label_list *instances = &run->labels->instances;
    return pool < 0
               ? instances->count
               : fc_label_index(instances, fc_strategy_pool(run->strategy, pool)->hardware.instance.name);
}

static int member_label(const struct fc_run_output *run, enum fc_scope scope, int member)
{
    return member < 0 ? run->labels->members[scope].count
                      : fc_member_index(run->labels, run->strategy, scope, member);
}

static void add_lines(struct fc_rows *rows, const struct fc_run_output *run, const struct fc_bill_line *lines,
                      int count)
{
    for (const struct fc_bill_line *line = lines; line < lines + count; line++)
        fc_rows_add(rows, FC_ROW(line->item, member_label(run, FC_BY_POOL, line->pool),
                                 instance_label(run, line->pool),
                                 member_label(run, FC_BY_WORKLOAD, line->workload), line->amount));
}

static void add_bill(struct fc_rows *rows, struct fc_run_output *run)
{
    add_lines(rows, run, run->result->bill.lines, run->result->bill.line_count);
}

static void add_costs(struct fc_rows *rows, struct fc_run_output *run)
{
    add_lines(rows, run, run->result->bill.shares, run->result->bill.share_count);
}

static void add_commitments(struct fc_rows *rows, struct fc_run_output *run)
{
    for (int i = 0; i < run->strategy->commitment_count; i++) {
        const struct fc_commitment *commitment = &run->strategy->commitments[i];
        const struct fc_commitment_use *use = &run->result->bill.commitments[i];
        fc_rows_add(
            rows,
            FC_ROW(commitment->kind, instance_label(run, use->pool), commitment->count,
                   fc_seconds(commitment->start), commitment->term ? fc_seconds(commitment->term) : NAN,
                   fc_commitment_rate(commitment), use->cost, use->unused, use->obligation,
                   commitment->upfront * (commitment->kind == FC_SAVINGS_PLAN ? 1 : commitment->count)));
    }
}

const struct fc_row_table fc_bill_table = {"bill", line_columns, add_bill},
                          fc_costs_table = {"costs", line_columns, add_costs},
                          fc_commitments_table = {"commitments", commitment_columns, add_commitments};

/* The results file's tables of money. */
#pragma once

#include "sim/output/results/row_table.h"

extern const struct fc_row_table fc_bill_table, fc_costs_table, fc_commitments_table;

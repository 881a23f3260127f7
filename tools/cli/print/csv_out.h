/* Cells of CSV. The caller writes the commas and the ends of lines. */
#pragma once

#include <stdio.h>

/* Quoted when it must be. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void fc_csv_text(FILE *stream, const char *text);

/* Exact; empty when it is NaN. */
void fc_csv_value(FILE *stream, double value);

/* A text file that appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "tools/cli/command.h"

/* Lets `write` fill the file, or standard output when the path is "-". It never replaces the first operand.
 * `write` sets the error when it returns other than FC_DONE. */
enum fc_status fc_write_output(const struct fc_arguments *arguments, const char *path,
                               enum fc_status (*write)(FILE *stream, void *context), void *context);

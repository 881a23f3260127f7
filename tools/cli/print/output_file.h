/* A text file that appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "sim/input/text/reader.h"
#include "tools/cli/command.h"

/* Lets `write` fill the file, or standard output when the path is "-". It never replaces the first operand.
 * `write` sets the error when it returns other than FC_DONE. */
enum fc_status fc_write_output(const struct fc_arguments *arguments, const char *path,
                               enum fc_status (*write)(FILE *stream, void *context), void *context);

/* Writes the tree as YAML, but never over a file that the reader has read. */
enum fc_status fc_save_yaml(struct fc_reader *reader, const char *path, const struct fc_node *root);

/* To ask before long work, so that it is not lost to a mistyped path. */
bool fc_can_write(const struct fc_arguments *arguments, const char *path, const struct fc_notes *inputs);

/* Every file that a command writes goes through here, so that it appears whole or not at all, and replaces
 * nothing that output_guard.h protects. Such a command lists FC_FORCE_OPTION. */
#pragma once

#include <stdio.h>

#include "sim/input/text/reader.h"
#include "sim/output/store/output_guard.h"
#include "tools/cli/command.h"

#define FC_FORCE_OPTION                                                                                      \
    {                                                                                                        \
        "force", 0, NULL, "Let an output replace an input, or a file of another kind"                        \
    }

/* It is "-". `path` may be NULL. */
bool fc_is_standard_output(const char *path);

/* Lets `write` fill the file, or standard output. `write` sets the error when it returns
 * other than FC_DONE. */
enum fc_status fc_write_output(const struct fc_arguments *arguments, const struct fc_output *output,
                               enum fc_status (*write)(FILE *stream, void *context), void *context);

enum fc_status fc_save_yaml(const struct fc_arguments *arguments, const struct fc_output *output,
                            const struct fc_node *root);

/* To ask before long work, so that it is not lost to a mistyped path. */
bool fc_can_write(const struct fc_arguments *arguments, const struct fc_output *output);

/* Where the results of the scenario NAME.yaml go: the file that `option` names, else results/NAME`ending`,
 * or NAME-2 and so on where another scenario's lie. `inputs` are the scenario's. NULL, with the error set,
 * when they cannot be written there. */
const char *fc_results_path(const struct fc_arguments *arguments, const char *option, const char *ending,
                            const struct fc_notes *inputs);

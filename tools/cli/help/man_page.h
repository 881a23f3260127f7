/* fleetcast(1), made from the tables of commands, examples and scenario keys. */
#pragma once

#include "tools/cli/command.h"

void fc_print_man_page(struct fc_arena *arena);

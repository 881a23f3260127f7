/* Prices from a vms.csv of the SkyPilot catalog. */
#pragma once

#include "sim/input/hardware/hardware.h"

struct fc_skypilot_import {
    const char *path, *provider;
    const char *region; /* may be NULL when the file has only one */
    const char *date;   /* of the prices, which the file does not give; may be NULL */
};

/* A catalog file's tree. Rows that cannot be used are named in warnings. NULL after an error. */
struct fc_node *fc_import_skypilot(struct fc_reader *reader, const struct fc_catalog *catalog,
                                   const struct fc_skypilot_import *import);

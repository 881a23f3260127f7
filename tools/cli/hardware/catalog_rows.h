/* The rows that `fleetcast catalog` lists. */
#pragma once

#include "sim/input/hardware/catalog.h"
#include "tools/cli/print/listing.h"

/* Adds the entry, of any section but the constants. */
bool fc_list_entry(struct fc_reader *reader, const struct fc_catalog *catalog, enum fc_section section,
                   const struct fc_node *entry, struct fc_listing *listing);

void fc_list_api(const struct fc_node *offer, struct fc_listing *listing);

/* The smallest replica of a model on one instance. */
struct fc_catalog_fit {
    struct fc_instance instance;
    struct fc_sharding sharding;
    int64_t kv_tokens; /* 0 when there is none */
    double price;
    const char *basis;
};

void fc_list_fit(const struct fc_catalog_fit *fit, struct fc_listing *listing);

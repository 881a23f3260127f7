/* A type of node that can be rented. */
#pragma once

#include "models/catalog/origin.h"

struct fc_accelerator;

struct fc_instance {
    const char *name;                         /* the catalog's, else the accelerator's, else "custom" */
    const struct fc_accelerator *accelerator; /* may be NULL */
    int gpus;
    double price, spot_price;                    /* per node-hour; NaN when unknown */
    double reserved_1y_price, reserved_3y_price; /* likewise */
    double network;                       /* bytes a second that a download can count on; 0 when unknown */
    double gpu_watts;                     /* one GPU's power limit; NaN when unknown */
    double busy_watts, idle_watts;        /* the whole node's; 0 when they are not stated */
    double cpus, cpu_price, memory_price; /* billed beside `price`: for an hour of a core, and of a GiB */
    double gpu_memory, host_memory;       /* bytes; 0 when unknown */

    /* Only catalog entries have these; each may be NULL. */
    const char *region, *price_warning, *accelerator_warning;
    struct fc_origin origin;
    const char *alteration; /* how it differs from the entry, whose prices then do not hold; may be NULL */
};

/* The keys of a scenario's `instance`, and those that only a catalog entry has. */
extern const struct fc_param fc_instance_params[], fc_listing_params[];

/* For a node-hour on demand: the cores and the memory that are billed beside its price, and all three. */
double fc_price_of_cores(const struct fc_instance *instance);
double fc_price_of_memory(const struct fc_instance *instance);
double fc_whole_price(const struct fc_instance *instance);

/* What a replica of that many GPUs costs an hour, when its nodes hold as many replicas as they can. */
double fc_replica_price(const struct fc_instance *instance, double node_price, int gpus);

/* A node's draw with every GPU in a step, and with none; NaN when unknown. */
double fc_busy_watts(const struct fc_instance *instance);
double fc_idle_watts(const struct fc_instance *instance);

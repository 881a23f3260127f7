/* Fills structs from mappings, as their parameter tables say. */
#pragma once

#include "models/base/param.h"
#include "sim/input/text/reader.h"

struct fc_binding {
    const struct fc_param *params;
    void *target;
};

/* Refuses unknown keys, checks units and ranges, and writes each fallback that it uses into `map`, which
 * thereby becomes the resolved settings. A null value counts as absent. */
bool fc_bind(struct fc_reader *reader, struct fc_node *map, const struct fc_param *params, void *target);

/* The same, for a mapping whose keys several tables share. */
bool fc_bind_all(struct fc_reader *reader, struct fc_node *map, const struct fc_binding *bindings,
                 size_t count);

/* Only refuses unknown keys. */
bool fc_check_keys(struct fc_reader *reader, const struct fc_node *map, const struct fc_binding *bindings,
                   size_t count);

/* Reads one node into `field`, which is of the parameter's type; the parameter's offset plays no part. */
bool fc_bind_value(struct fc_reader *reader, struct fc_node *node, const struct fc_param *param, void *field);

/* False, with an error, unless the node is of that kind. */
bool fc_expect(struct fc_reader *reader, const struct fc_node *node, enum fc_node_kind kind);

/* For FC_PARAM_LENGTH and FC_PARAM_SPAN. */
struct fc_distribution;
bool fc_bind_distribution(struct fc_reader *reader, struct fc_node *node, const struct fc_param *param,
                          struct fc_distribution *distribution);

/* Both go by fc_distribution_kind; the names end with NULL. */
extern const char *const fc_distribution_names[];
extern const struct fc_param fc_distribution_params[][5];

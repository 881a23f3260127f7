/* Where an API's prices come from, when the scenario does not state them all. */
#pragma once

#include "sim/input/text/reader.h"
#include "sim/scenario.h"

/* api_offers.c. Reads an `api` mapping, and writes into it the prices that its `name` stands for. */
bool fc_read_api(struct fc_reader *reader, struct fc_node *node, struct fc_api *api);

/* The catalog's offers, by vendor/model. */
const struct fc_node *fc_catalog_apis(struct fc_reader *reader);

/* The settings of the catalog's first offer that serves all the scenario's workloads, at an assumed speed; or
 * NULL. */
const struct fc_node *fc_listed_api(struct fc_reader *reader, const struct fc_scenario *scenario);

/* litellm_prices.c. The settings that the model `name` has in the file `litellm`; NULL after an error. */
struct fc_node *fc_read_litellm_prices(struct fc_reader *reader, struct fc_node *settings);

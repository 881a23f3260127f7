/* Which zone a new spot node goes to. */
#pragma once

#include <stdbool.h>

/* A zone that has room, as one pool sees it. */
struct fc_zone_offer {
    double price;
    int held;     /* the pool's nodes there */
    bool shunned; /* it has reclaimed one of late */
};

struct fc_placement {
    const char *name;
    /* Of two zones that are as good, the one listed first is taken. */
    bool (*prefers)(const struct fc_zone_offer *offer, const struct fc_zone_offer *rival);
};

/* Opens with the default, and ends with a row whose name is NULL. */
extern const struct fc_placement fc_placements[];

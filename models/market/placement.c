#include "models/market/placement.h"

static bool cheapest(const struct fc_zone_offer *offer, const struct fc_zone_offer *rival)
{
    return offer->price < rival->price;
}

static bool spread(const struct fc_zone_offer *offer, const struct fc_zone_offer *rival)
{
    return offer->held != rival->held ? offer->held < rival->held : cheapest(offer, rival);
}

/* SkyServe's placer: among zones that have not reclaimed, an empty one if there is any; the cheapest. */
static bool spothedge(const struct fc_zone_offer *offer, const struct fc_zone_offer *rival)
{
    if (offer->shunned != rival->shunned)
        return rival->shunned;
    return !offer->held != !rival->held ? !offer->held : cheapest(offer, rival);
}

const struct fc_placement fc_placements[] = {
    {"spothedge", spothedge}, {"spread", spread}, {"cheapest", cheapest}, {0}};

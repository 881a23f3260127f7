#include "models/scaling/resize.h"

int fc_size_for_load(const struct fc_resize *resize, int last, struct fc_replica_demand demand)
{
    const struct fc_size_step *steps = resize->load.items;
    int size = 0;
    for (const struct fc_size_step *step = steps; step < steps + resize->load.count; step++) {
        double load = step->above.written_as == FC_PARAM_RATE ? demand.rate : demand.concurrency;
        if (load > step->above.value || (last >= step->size && load >= step->below.value))
            size = FC_MAX(size, step->size);
    }
    return size;
}

/* What a design asks of its schedule: how fine it is, when it may close, and how early it orders replicas. */
#pragma once

#include "sim/plan/space/design.h"
#include "sim/plan/space/schedule_fit.h"

/* The requests a second for which the limits' API charges what one replica's nodes cost. No input is taken as
 * cached, which errs towards the replica. */
double fc_break_even_rate(const struct fc_service *service, const struct fc_design *design);

struct fc_week_style fc_style_of_schedule(const struct fc_service *service, const struct fc_design *design);

/* A cold start that is rarely exceeded. */
fc_time fc_safe_lead(const struct fc_service *service, const struct fc_pool *pool);
fc_time fc_lead_of_schedule(const struct fc_service *service, const struct fc_design *design);

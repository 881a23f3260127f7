/* What a study will take on this machine, roughly. */
#pragma once

#include "sim/study/survey.h"

struct fc_estimate {
    double runs;     /* before any stopping rule adds more */
    double requests; /* in a run, over the variants tried; NaN for a closed loop */
    double cpu_seconds, seconds;
    int threads;
    double memory_bytes, disk_bytes; /* at their peaks, without --requests */
};

/* Plays the first moments of a few runs. */
struct fc_estimate fc_estimate_study(const struct fc_scenario *scenario, const struct fc_study_info *info);

/* In one run; NaN for a closed loop. */
double fc_expected_requests(const struct fc_scenario *scenario);

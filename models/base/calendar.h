#pragma once

#include <stdint.h>
#include <time.h>

/* The date, weekday and time of day, so many seconds after 1970 began. Unlike gmtime_r, which counts leap
 * seconds when TZ names a zone such as right/UTC, it does not depend on the environment. */
struct tm fc_utc_parts(int64_t second);

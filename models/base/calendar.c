#include "models/base/calendar.h"

/* Howard Hinnant's civil_from_days: years that begin in March have their leap day last. */
struct tm fc_utc_parts(int64_t second)
{
    enum { DAY = 86400, ERA_DAYS = 146097, DAYS_FROM_YEAR_0 = 719468, WEDNESDAY = 3 };
    int64_t since_year_0 = second + (int64_t)DAYS_FROM_YEAR_0 * DAY, days = since_year_0 / DAY;
    int clock = (int)(since_year_0 % DAY), era = (int)(days / ERA_DAYS), day = (int)(days % ERA_DAYS);
    int year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (5 * day + 2) / 153;
    return (struct tm){.tm_year = 400 * era + year + (month >= 10) - 1900,
                       .tm_mon = (month + 2) % 12,
                       .tm_mday = day - (153 * month + 2) / 5 + 1,
                       .tm_wday = (int)((days + WEDNESDAY) % 7),
                       .tm_hour = clock / 3600,
                       .tm_min = clock / 60 % 60,
                       .tm_sec = clock % 60};
}

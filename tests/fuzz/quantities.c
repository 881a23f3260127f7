/* Numbers, units, dates and cron lines. */
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "models/scaling/cron.h"
#include "sim/input/text/units.h"

static void check_duration_reads_back(long double seconds)
{
    if (seconds < 0 || seconds > fc_seconds(FC_LONGEST))
        return;
    fc_time duration = llroundl(seconds * FC_SECOND);
    bool read = fc_parse_seconds(fc_format_duration(duration).text, &seconds);
    assert(read && llroundl(seconds * FC_SECOND) == duration);
}

static void check_date_reads_back(fc_time date)
{
    fc_time again;
    bool read = fc_parse_date(fc_format_date(date).text, &again);
    assert(read && again == date);
}

void fuzz_quantities(const struct fuzz_case *input)
{
    static bool (*const parsers[])(const char *, long double *) = {
        fc_parse_number, fc_parse_seconds,   fc_parse_rate, fc_parse_price,
        fc_parse_bytes,  fc_parse_bandwidth, fc_parse_share};
    const char *text = input->bytes;
    long double value;
    for (size_t i = 0; i < FC_COUNT(parsers); i++)
        if (parsers[i](text, &value))
            assert(isfinite(value));
    if (fc_parse_seconds(text, &value))
        check_duration_reads_back(value);
    for (const char *mark = ".,"; *mark; mark++)
        if (fc_parse_marked_number(text, *mark, &value))
            assert(isfinite(value));
    fc_implied_mark(text, strlen(text));
    fc_parse_growth(text, &(double){0});
    fc_parse_weekdays(text, &(unsigned){0});
    fc_cron_parse(text, &(struct fc_cron){0});

    struct fc_moment moment;
    if (fc_parse_date(text, &moment.at))
        check_date_reads_back(moment.at);
    for (enum fc_date_order order = FC_ORDER_UNKNOWN; order <= FC_MONTH_FIRST; order++)
        if (fc_parse_moment(text, order, &moment))
            check_date_reads_back(moment.at);
}

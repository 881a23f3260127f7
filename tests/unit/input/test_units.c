#include "tests/unit/check.h"

#include <time.h>

#include "models/base/memory.h"
#include "sim/input/text/units.h"

typedef bool parser(const char *text, long double *value);

TEST(quantities_are_read_in_their_units)
{
    static const struct {
        parser *parse;
        const char *text;
        double value;
    } cases[] = {
        {fc_parse_seconds, "250ms", 0.25},      {fc_parse_seconds, "1h30m", 5400},
        {fc_parse_seconds, "30 d", 2592000},    {fc_parse_seconds, "0", 0},
        {fc_parse_rate, "300/min", 5},          {fc_parse_rate, "3/10m", 0.005},
        {fc_parse_price, "0.001/s", 3.6},       {fc_parse_price, "730/month", 1},
        {fc_parse_bytes, "80GiB", 85899345920}, {fc_parse_bandwidth, "2GB/s", 2e9},
        {fc_parse_bandwidth, "8Gbit/s", 1e9},   {fc_parse_share, "99.9%", 0.999},
        {fc_parse_number, "400_000", 4e5},      {fc_parse_number, "1e-3", 0.001},
    };
    for (size_t i = 0; i < FC_COUNT(cases); i++) {
        long double value;
        assert_true(cases[i].parse(cases[i].text, &value));
        assert_close((double)value, cases[i].value, 1e-15 * cases[i].value);
    }
}

TEST(anything_that_needs_a_guess_is_refused)
{
    static const struct {
        parser *parse;
        const char *text;
    } cases[] = {
        {fc_parse_seconds, "90"}, {fc_parse_seconds, "5M"},      {fc_parse_seconds, "1m1h"},
        {fc_parse_seconds, "s"},  {fc_parse_seconds, "1h30"},    {fc_parse_rate, "20"},
        {fc_parse_rate, "20/"},   {fc_parse_rate, "1/0s"},       {fc_parse_price, "$2/h"},
        {fc_parse_bytes, "80G"},  {fc_parse_bandwidth, "2Gb/s"}, {fc_parse_number, "1,000"},
        {fc_parse_number, "nan"}, {fc_parse_number, "1e999"},    {fc_parse_number, "0x10"},
        {fc_parse_number, ""},
    };
    long double value;
    for (size_t i = 0; i < FC_COUNT(cases); i++)
        assert_false(cases[i].parse(cases[i].text, &value));
}

TEST(dates_agree_with_the_c_library)
{
    for (time_t second = 0; second < 7000000000; second += 7654321) {
        char text[32];
        struct tm parts;
        fc_time parsed;
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&second, &parts));
        assert_true(fc_parse_date(text, &parsed));
        assert_int_equal(parsed, second * FC_SECOND);
    }
}

TEST(dates_take_fractions_and_offsets_but_not_impossible_days)
{
    fc_time utc, local;
    assert_true(fc_parse_date("2023-11-16T18:17:03.9799600Z", &utc));
    assert_true(fc_parse_date("2023-11-16 23:47:03.97996+05:30", &local));
    assert_int_equal(utc, local);
    assert_string_equal(fc_format_date(utc).text, "2023-11-16T18:17:03.97996Z");
    assert_false(fc_parse_date("2023-02-29", &utc));
    assert_false(fc_parse_date("01/02/2024 10:00", &utc));
    assert_false(fc_parse_date("2024-01-02 10:00 PM", &utc));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_read_in_their_units),
        cmocka_unit_test(anything_that_needs_a_guess_is_refused),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(dates_take_fractions_and_offsets_but_not_impossible_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

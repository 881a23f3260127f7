/* Dates are read by hand: a trace holds millions, and strptime knows neither fractions nor month lengths. */
#include "sim/input/text/units.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "models/base/calendar.h"

static inline bool scan_digits(const char **cursor, int count, int limit, int *value)
{
    const char *c = *cursor;
    int number = 0;
    for (; count; count--, c++) {
        if (*c < '0' || *c > '9')
            return false;
        number = number * 10 + (*c - '0');
    }
    *cursor = c;
    *value = number;
    return number <= limit;
}

static inline bool skip(const char **cursor, const char *any_of)
{
    bool found = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < strlen(any_of); i++)
        found |= any_of[i] == **cursor;
    *cursor += found;
    return found;
}

static int leap_years_before(int year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

static bool count_days(int year, int month, int day, int64_t *days_since_1970)
{
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year < 1970 || year > 2200 || month < 1 || month > 12 || day < 1)
        return false;
    bool leap = leap_years_before(year + 1) > leap_years_before(year);
    *days_since_1970 = (year - 1970) * 365 + leap_years_before(year) - leap_years_before(1970) +
                       days_before[month - 1] + (leap && month > 2) + day - 1;
    return day <= days_before[month] - days_before[month - 1] + (leap && month == 2);
}

static bool scan_iso_day(const char **cursor, int64_t *days)
{
    int year, month, day;
    return scan_digits(cursor, 4, 2200, &year) && skip(cursor, "-/") && scan_digits(cursor, 2, 12, &month) &&
           skip(cursor, "-/") && scan_digits(cursor, 2, 31, &day) && count_days(year, month, day, days);
}

/* The place from 1 of an English name among `names`, written in full or by its start; 0 when there is none.
 */
static int scan_name(const char **cursor, const char *const *names)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*cursor)[length]))
        length++;
    for (int i = 0; length >= 3 && names[i]; i++) {
        if (strncasecmp(*cursor, names[i], length) == 0) {
            *cursor += length;
            return i + 1;
        }
    }
    return 0;
}

static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};

bool fc_parse_weekdays(const char *text, unsigned *days)
{
    do {
        text += strspn(text, " ");
        int first = scan_name(&text, weekdays), last = skip(&text, "-") ? scan_name(&text, weekdays) : first;
        if (!first || !last)
            return false;
        for (int i = 0; i <= (last - first + 7) % 7; i++)
            *days |= 1U << (first - 1 + i) % 7;
    } while (skip(&text, ","));
    return !*text;
}

struct date_part {
    int value, digits; /* a month's name has no digits */
};

static struct date_part scan_part(const char **cursor)
{
    static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                         "June",     "July",     "August", "September", "October",
                                         "November", "December", NULL};
    struct date_part part = {scan_name(cursor, months), 0};
    bool named = part.value;
    for (int digit; !named && part.digits < 4 && scan_digits(cursor, 1, 9, &digit); part.digits++)
        part.value = part.value * 10 + digit;
    return part;
}

static bool scan_any_day(const char **cursor, enum fc_date_order order, int64_t *days)
{

    if (scan_name(cursor, weekdays))
        *cursor += strspn(*cursor, ", ");
    struct date_part first = scan_part(cursor);
    char separator = **cursor;
    if (!skip(cursor, "-/. "))
        return false;
    struct date_part second = scan_part(cursor);
    char second_separator = **cursor;
    if (!skip(cursor, "-/., "))
        return false;
    skip(cursor, " ");
    struct date_part third = scan_part(cursor);
    bool named = !first.digits || !second.digits;
    if (!named && (separator == ' ' || separator != second_separator))
        return false;
    if (first.digits == 4)
        return third.digits && count_days(first.value, second.value, third.value, days);
    /* In 24-03-02 the year could stand at either end. */
    if (third.digits != 4 && (third.digits != 2 || (separator == '-' && !named)))
        return false;
    if (named)
        order = first.digits ? FC_DAY_FIRST : FC_MONTH_FIRST;
    else if (!order && separator == '.')
        order = FC_DAY_FIRST;
    int year = third.value + (third.digits == 2 ? 2000 : 0);
    return order && (order == FC_DAY_FIRST ? count_days(year, second.value, first.value, days)
                                           : count_days(year, first.value, second.value, days));
}

static bool scan_clock(const char **cursor, fc_time *time)
{
    int hour, minute, second = 0;
    if (!scan_digits(cursor, (*cursor)[0] && (*cursor)[1] == ':' ? 1 : 2, 23, &hour) || !skip(cursor, ":") ||
        !scan_digits(cursor, 2, 59, &minute))
        return false;
    *time = hour * FC_HOUR + minute * FC_MINUTE;
    if (!skip(cursor, ":"))
        return true;
    if (!scan_digits(cursor, 2, 60, &second))
        return false;
    *time += second * FC_SECOND;
    if (!skip(cursor, ".,"))
        return true;
    static const int places[] = {100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    const char *c = *cursor;
    int fraction = 0;
    for (size_t i = 0; *c >= '0' && *c <= '9'; i++, c++)
        fraction += i < sizeof places / sizeof *places ? (*c - '0') * places[i] : 0;
    *cursor = c;
    *time += fraction;
    return true;
}

static bool parse_offset(const char *cursor, fc_time *offset)
{
    int hours, minutes = 0;
    skip(&cursor, " ");
    if ((*cursor == 'Z' || *cursor == 'z') && !cursor[1])
        return true;
    if (*cursor >= 'A' && (strncmp(cursor, "UTC", 3) == 0 || strncmp(cursor, "GMT", 3) == 0))
        cursor += 3;
    if (!*cursor)
        return true;
    int sign = *cursor == '-' ? -1 : 1;
    if (!skip(&cursor, "+-") || !scan_digits(&cursor, 2, 14, &hours))
        return false;
    if ((skip(&cursor, ":") || *cursor) && !scan_digits(&cursor, 2, 59, &minutes))
        return false;
    *offset = sign * (hours * FC_HOUR + minutes * FC_MINUTE);
    return !*cursor || (!*offset && strcmp(cursor, " UTC") == 0);
}

bool fc_parse_date(const char *text, fc_time *unix_ns)
{
    int64_t days;
    fc_time clock = 0, offset = 0;
    if (!scan_iso_day(&text, &days))
        return false;
    if (*text && !(skip(&text, "Tt ") && scan_clock(&text, &clock) && parse_offset(text, &offset)))
        return false;
    *unix_ns = days * FC_DAY + clock - offset;
    return *unix_ns >= 0;
}

static bool scan_half_of_day(const char **cursor, fc_time *clock)
{
    const char *c = *cursor + (**cursor == ' '                                            ? 1
                               : **cursor == '\xe2' && strncmp(*cursor, "\u202f", 3) == 0 ? 3
                                                                                          : 0);
    bool afternoon = *c == 'P' || *c == 'p';
    if (!skip(&c, "AaPp") || !skip(&c, "Mm"))
        return true;
    *cursor = c;
    bool valid = *clock >= FC_HOUR && *clock < 13 * FC_HOUR;
    *clock = *clock % (12 * FC_HOUR) + (afternoon ? 12 * FC_HOUR : 0);
    return valid;
}

bool fc_parse_moment(const char *text, enum fc_date_order order, struct fc_moment *moment)
{
    int64_t days;
    fc_time clock = 0, offset = 0;
    const char *cursor = text;
    if (!scan_iso_day(&cursor, &days)) {
        cursor = text;
        if (!scan_any_day(&cursor, order, &days))
            return false;
    }
    if (*cursor && !skip(&cursor, " Tt,:"))
        return false;
    while (*cursor == ' ' || *cursor == '@')
        cursor++;
    if (*cursor &&
        !(scan_clock(&cursor, &clock) && scan_half_of_day(&cursor, &clock) && parse_offset(cursor, &offset)))
        return false;
    *moment = (struct fc_moment){days * FC_DAY + clock - offset, *cursor != '\0'};
    return moment->at >= 0;
}

struct fc_short_text fc_format_date(fc_time unix_ns)
{
    struct fc_short_text out;
    struct tm parts = fc_utc_parts(unix_ns / FC_SECOND);
    size_t used = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (unix_ns % FC_SECOND) {
        used +=
            (size_t)snprintf(out.text + used, sizeof out.text - used, ".%09d", (int)(unix_ns % FC_SECOND));
        while (out.text[used - 1] == '0')
            used--;
    }
    snprintf(out.text + used, sizeof out.text - used, "Z");
    return out;
}

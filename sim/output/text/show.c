#include "sim/output/text/show.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

const char *fc_printable(struct fc_arena *arena, const char *text)
{
    char *plain = fc_arena_printf(arena, "%s", text);
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    return plain;
}

const char *fc_show_reason(struct fc_arena *arena, const char *reason)
{
    int length = (int)strcspn(reason, "\n"), end = length;
    while (length && reason[length - 1] == ':' && end && strncmp(reason + end, ". ", 2) != 0)
        end--;
    return fc_printable(arena, fc_arena_printf(arena, "%.*s", end ? end : length, reason));
}

static bool is_zero(const char *number)
{
    return !strpbrk(number, "123456789");
}

const char *fc_show_number(struct fc_arena *arena, double value, int decimals)
{
    if (!isfinite(value))
        return "-";
    const char *plain = fc_arena_printf(arena, "%.*f", decimals, value);
    plain += plain[0] == '-' && is_zero(plain);
    char *grouped = FC_NEW(arena, char, 2 * strlen(plain) + 1), *out = grouped;
    const char *point = plain + strcspn(plain, ".");
    for (const char *c = plain; *c; c++) {
        *out++ = *c;
        if (*c != '-' && c + 1 < point && (point - c - 1) % 3 == 0)
            *out++ = ',';
    }
    return grouped;
}

const char *fc_show_money(struct fc_arena *arena, double value)
{
    /* Less than this is what rounding leaves of two equal sums. */
    value = fabs(value) < 1e-9 ? 0 : value;
    double size = fabs(value);
    return fc_show_number(arena, value, size > 0 && size < 1 ? (int)fmin(2 - floor(log10(size)), 12) : 2);
}

const char *fc_show_seconds(struct fc_arena *arena, double seconds)
{
    if (isnan(seconds))
        return "-";
    double amount = seconds < 0.9995 ? 1000 * seconds : seconds;
    return fc_arena_printf(arena, "%s %s",
                           fc_show_number(arena, amount,
                                          amount < 9.995   ? 2
                                          : amount < 99.95 ? 1
                                                           : 0),
                           seconds < 0.9995 ? "ms" : "s");
}

const char *fc_show_share(struct fc_arena *arena, double share, int decimals)
{
    double percent = 100 * share, least = pow(10, -decimals);
    if (isnan(share))
        return "-";
    if (share == 0 || share == 1)
        return share == 0 ? "0%" : "100%";
    if (percent > 0 && percent < least / 2)
        return fc_arena_printf(arena, "<%.*f%%", decimals, least);
    if (percent < 100 && percent >= 100 - least / 2)
        return fc_arena_printf(arena, ">%.*f%%", decimals, 100 - least);
    return fc_arena_printf(arena, "%.*f%%", decimals, percent);
}

const char *fc_show_change(struct fc_arena *arena, double change, int decimals)
{
    if (!isfinite(change))
        return "-";
    const char *percent = fc_show_number(arena, 100 * change, decimals);
    return fc_arena_printf(arena, "%s%s%%", change > 0 && !is_zero(percent) ? "+" : "", percent);
}

const char *fc_show_attainment(struct fc_arena *arena, double attainment, double target)
{
    int decimals = 2;
    while (decimals < 8 && fabs(remainder(target * pow(10, decimals + 2), 1)) > 1e-4)
        decimals++;
    double scale = pow(10, decimals + 2);
    return fc_show_share(arena, floor(attainment * scale + 1e-9) / scale, decimals);
}

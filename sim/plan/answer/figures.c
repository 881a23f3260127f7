#include "sim/input/text/units.h"
#include "sim/plan/answer/words.h"

static const char *show_to_unit(struct fc_arena *arena, double amount, double unit)
{
    return fc_show_number(arena, round(amount / unit) * unit,
                          unit < 1 ? (int)fmin(round(-log10(unit)), 6) : 0);
}

const char *fc_show_cost(struct fc_arena *arena, double amount, double error)
{
    /* Two digits at least, or rounding would reorder the rows of a table. */
    if (error > 0.01 && fabs(amount) > error)
        return show_to_unit(
            arena, amount, fmax(pow(10, floor(log10(fmin(error, fabs(amount) / 10)))), fabs(amount) >= 1000));
    return fabs(amount) < 1000 ? fc_show_money(arena, amount) : fc_show_number(arena, amount, 0);
}

/* To the second digit of `scale`. */
static const char *show_at_scale(struct fc_arena *arena, double amount, double scale)
{
    return amount == 0 || !isfinite(amount) ? fc_show_number(arena, amount, 0)
                                            : show_to_unit(arena, amount, pow(10, floor(log10(scale)) - 1));
}

const char *fc_show_about(struct fc_arena *arena, double amount)
{
    return show_at_scale(arena, amount, fabs(amount));
}

const char *fc_show_to_compare(struct fc_arena *arena, double amount, double other)
{
    return show_at_scale(arena, amount, fmin(fabs(amount), fmax(other, fabs(amount) / 2)) / 2);
}

const char *fc_show_percent(struct fc_arena *arena, double share)
{
    return fc_arena_printf(arena, "%.*f%%", fabs(share) < 0.0095 && share != 0, 100 * share);
}

const char *fc_show_term(struct fc_arena *arena, fc_time term)
{
    if (term % FC_YEAR && term % FC_MONTH == 0)
        return fc_arena_printf(arena, "%d month%s", (int)(term / FC_MONTH), term == FC_MONTH ? "" : "s");
    return term % FC_YEAR ? fc_arena_printf(arena, "%s", fc_format_duration(term).text)
                          : fc_arena_printf(arena, "%dy", (int)(term / FC_YEAR));
}

const char *fc_show_holds(struct fc_arena *arena, double share)
{
    return isnan(share) ? "-" : fc_arena_printf(arena, "%.0f%%", floor(100 * share + 1e-9));
}

/* A row's time as one text, where the file spreads it over columns or runs its digits together. */
#include "sim/input/traffic/trace_cells.h"

#include <stdio.h>
#include <string.h>

static const char *const part_names[] = {"year", "month", "day", "hour", "minute", "second"};
enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND };

void fc_find_time_parts(struct fc_cells *cells)
{
    const struct fc_csv *csv = &cells->records->csv;
    int parts[FC_COUNT(part_names)], time = cells->time_column, count = 0;
    bool is_part = false;
    for (size_t i = 0; i < FC_COUNT(part_names); i++) {
        parts[i] = fc_csv_column(csv, part_names[i]);
        count += parts[i] >= 0;
        is_part |= parts[i] >= 0 && parts[i] == time;
    }
    int date = fc_records_column(cells->records, FC_NAMES("date", "day"));
    cells->date_column = date == time ? -1 : date;
    for (int i = HOUR; i <= SECOND; i++)
        cells->clock_columns[i - HOUR] = date == time ? parts[i] : -1;
    cells->split = is_part && count > 1 && !cells->records->file->columns.time;
}

bool fc_is_time_column(const struct fc_cells *cells, int column)
{
    const int *clock = cells->clock_columns;
    return column == cells->time_column || column == cells->date_column || column == clock[0] ||
           column == clock[1] || column == clock[2];
}

bool fc_spell_out_date(const char *digits, char text[FC_LONGEST_TIME])
{
    char day[9], clock[7] = "";
    int read = 0;
    if (strspn(digits, "0123456789") < 8 || strncmp(digits, "20", 2) != 0)
        return false;
    snprintf(day, sizeof day, "%s", digits);
    digits += 8 + (digits[8] == 'T');
    sscanf(digits, "%6[0-9]%n", clock, &read);
    if (read % 2)
        return false;
    snprintf(text, FC_LONGEST_TIME, "%.4s-%.2s-%.2s %.2s:%.2s:%.2s%s", day, day + 4, day + 6,
             read ? clock : "00", read > 2 ? clock + 2 : "00", read > 4 ? clock + 4 : "00", digits + read);
    return fc_parse_moment(text, FC_ORDER_UNKNOWN, &(struct fc_moment){0});
}

static const char *clock_part(const struct fc_cells *cells, const struct fc_csv_cell *row, int part)
{
    int column = cells->clock_columns[part - HOUR];
    return column < 0 ? "0" : row[column].text;
}

static const char *padding(const char *digits)
{
    return strlen(digits) == 1 ? "0" : "";
}

const char *fc_time_text(const struct fc_cells *cells, const struct fc_csv_cell *row,
                         char joined[FC_LONGEST_TIME])
{
    const char *text = row[cells->time_column].text;
    char spelt[FC_LONGEST_TIME];
    if (cells->date_column >= 0 && text[strspn(text, "0123456789")] == ':') {
        snprintf(joined, FC_LONGEST_TIME, "%s %s", row[cells->date_column].text, text);
        return joined;
    }
    bool has_hour = cells->clock_columns[0] >= 0 && !strchr(text, ':');
    if (cells->run_together && !(has_hour && strlen(text) == 8))
        return fc_spell_out_date(text, joined) ? joined : text;
    if (!has_hour)
        return text;
    if (cells->run_together && fc_spell_out_date(text, spelt)) {
        *strchr(spelt, ' ') = '\0';
        text = spelt;
    } else if (!strpbrk(text, "-/ ") && strchr(text, '.') == strrchr(text, '.')) {
        return text;
    }
    const char *hour = clock_part(cells, row, HOUR), *minute = clock_part(cells, row, MINUTE),
               *second = clock_part(cells, row, SECOND);
    if (strchr(hour, ':'))
        snprintf(joined, FC_LONGEST_TIME, "%s %s", text, hour);
    else
        snprintf(joined, FC_LONGEST_TIME, "%s %s:%s%s:%s%s", text, hour, padding(minute), minute,
                 padding(second), second);
    return joined;
}

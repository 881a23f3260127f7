#include "sim/input/text/csv.h"

#include <string.h>

#include "sim/input/text/units.h"

static void note_mark(struct fc_csv *csv, const char *text, size_t length)
{
    char mark = fc_implied_mark(text, length);
    csv->decimal_point |= mark == '.';
    csv->decimal_comma |= mark == ',';
}

/* Looks at this row and those to come for numbers that can be read in only one way. */
static void survey_marks(struct fc_csv *csv)
{
    csv->surveyed = true;
    for (size_t i = 0; i < csv->cell_count; i++)
        note_mark(csv, csv->cells[i].text, strlen(csv->cells[i].text));
    for (const char *c = csv->text.cursor; *c; c += strspn(c, csv->stops)) {
        size_t length = strcspn(c, csv->stops), quoted = *c == '"' && length > 2;
        note_mark(csv, c + quoted, length - 2 * quoted);
        c += length;
    }
}

bool fc_csv_number(struct fc_csv *csv, int column, long double *value)
{
    const struct fc_csv_cell *cell = &csv->cells[column];
    long double other;
    bool point = fc_parse_marked_number(cell->text, '.', value),
         comma = fc_parse_marked_number(cell->text, ',', &other);
    csv->decimal_point |= point && !comma;
    csv->decimal_comma |= comma && !point;
    csv->failed = !point && !comma;
    if (csv->failed)
        return FC_FAIL(csv->reader->error, cell->at, "%s must be a plain number, got '%.80s'",
                       csv->header[column].text, cell->text);
    if (point && comma && *value != other) {
        /* "1,234" among semicolons is 1.234 in one country and 1234 in another. */
        if (!csv->surveyed && csv->delimiter != ',')
            survey_marks(csv);
        csv->failed = strchr(cell->text, ',') && csv->decimal_point == csv->decimal_comma &&
                      (csv->delimiter != ',' || csv->decimal_comma);
        point = csv->decimal_point || !csv->decimal_comma;
    }
    *value = point ? *value : other;
    return !csv->failed ||
           FC_FAIL(csv->reader->error, cell->at,
                   "%s '%.80s' is ambiguous; write a decimal point, and no thousands separator",
                   csv->header[column].text, cell->text);
}

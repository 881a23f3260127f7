#include "sim/input/text/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "models/base/time.h"

void fc_warn_at(struct fc_reader *reader, struct fc_location at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct fc_error line;
    fc_error_set(&line, at, "%s", fc_arena_vprintf(reader->arena, format, arguments));
    va_end(arguments);
    FC_WARN(reader, "%s", line.text);
}

const char *fc_node_path(struct fc_reader *reader, struct fc_node *node)
{
    const char *path = node->text;
    if (strcmp(path, "-") == 0)
        return path;
    struct fc_note *note = FC_NEW(reader->arena, struct fc_note, 1);
    *note = (struct fc_note){path, reader->paths.first};
    reader->paths.first = note;
    const char *slash = node->at.file ? strrchr(node->at.file, '/') : NULL;
    if (path[0] != '/' && slash)
        path = fc_arena_printf(reader->arena, "%.*s/%s", (int)(slash - node->at.file), node->at.file, path);
    char *absolute = realpath(path, NULL);
    if (absolute)
        node->text = fc_arena_adopt(reader->arena, absolute);
    return path;
}

/* Edits, a swap of neighbours counting as one, ignoring case; only the start of a long name is compared. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    unsigned char cost[LONGEST + 1][LONGEST + 1];
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = (unsigned char)(i + j);
                continue;
            }
            int best =
                cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            best = FC_MIN(best, FC_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = FC_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

void fc_hint_consider(struct fc_hint *hint, const char *known)
{
    size_t distance = edit_distance(hint->wrong, known);
    if (strlen(hint->wrong) >= 4 && strcasestr(known, hint->wrong))
        distance = FC_MIN(distance, 1);
    if (!hint->count || distance < hint->distance) {
        hint->nearest = known;
        hint->distance = distance;
    }
    size_t used = strlen(hint->known);
    snprintf(hint->known + used, sizeof hint->known - used, "%s%s", hint->count++ ? ", " : "", known);
}

const char *fc_hint_text(struct fc_hint *hint)
{
    bool too_many_to_list = strlen(hint->known) + 1 == sizeof hint->known;
    if (!hint->count)
        return "none is defined here";
    if (too_many_to_list || hint->distance <= 1 + strlen(hint->wrong) / 4)
        snprintf(hint->text, sizeof hint->text, "did you mean '%s'?", hint->nearest);
    else
        snprintf(hint->text, sizeof hint->text, "expected one of: %s", hint->known);
    return hint->text;
}

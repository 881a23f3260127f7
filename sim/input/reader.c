#include "sim/input/reader.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "models/base/time.h"

void fc_notes_add(struct fc_notes *notes, struct fc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = fc_arena_vprintf(arena, format, arguments);
    va_end(arguments);

    struct fc_note **slot = &notes->first;
    for (; *slot; slot = &(*slot)->next)
        if (strcmp((*slot)->text, text) == 0)
            return;
    *slot = FC_NEW(arena, struct fc_note, 1);
    (*slot)->text = text;
}

void fc_warn_at(struct fc_reader *reader, struct fc_location at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct fc_error line;
    fc_error_set(&line, at, "%s", fc_arena_vprintf(reader->arena, format, arguments));
    va_end(arguments);
    FC_WARN(reader, "%s", line.text);
}

/* NULL with *problem set on failure. */
static char *read_bytes(const char *path, size_t *size, const char **problem)
{
    enum { CHUNK = 1 << 16 };
    gzFile file = gzopen(path, "rb");
    if (!file) {
        *problem = strerror(errno);
        return NULL;
    }
    char *bytes = NULL;
    size_t capacity = 0;
    int got = 0;
    for (*size = 0; !bytes || got > 0; *size += (size_t)FC_MAX(got, 0)) {
        bytes = fc_reserve(bytes, &capacity, *size + CHUNK + 1, 1);
        got = gzread(file, bytes + *size, CHUNK);
    }
    int status;
    gzerror(file, &status);
    *problem = status == Z_ERRNO ? strerror(errno) : "its compressed data is damaged or cut short";
    gzclose(file);
    if (status == Z_OK)
        return bytes;
    free(bytes);
    return NULL;
}

/* Frees `bytes`. NULL when they are not UTF-16. */
static char *from_utf16(char *bytes, size_t *size)
{
    size_t room = 2 * *size, left = *size;
    char *text = fc_alloc(room + 1, 1), *in = bytes, *out = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool converted = false;
    if ((intptr_t)converter != -1) {
        converted = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
        iconv_close(converter);
    }
    free(bytes);
    *size = (size_t)(out - text);
    if (converted)
        return text;
    free(text);
    return NULL;
}

char *fc_read_text(struct fc_reader *reader, const char *path, struct fc_location from)
{
    size_t size;
    const char *problem;
    char *text = read_bytes(path, &size, &problem);
    if (!fc_well_formed(reader, text)) {
        fc_error_set(reader->error, from, "cannot read %s: %s", path, problem);
        return NULL;
    }
    fc_notes_add(&reader->inputs, reader->arena, "crc32:%08lx bytes:%zu %s",
                 crc32_z(0, (const unsigned char *)text, size), size, path);

    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        text = from_utf16(text, &size);
    if (!fc_well_formed(reader, text && strlen(text) == size)) {
        int line = 1;
        for (const char *c = text ? text : ""; *c; c++)
            line += *c == '\n';
        fc_error_set(reader->error, (struct fc_location){path, line, 0},
                     "this is not text: it holds a NUL byte or broken UTF-16; save it as UTF-8");
        free(text);
        return NULL;
    }
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, size - 2);
    return text;
}

const char *fc_node_path(struct fc_reader *reader, struct fc_node *node)
{
    const char *path = node->text;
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

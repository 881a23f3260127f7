#include "sim/input/text/text_stream.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "models/base/time.h"
#include "sim/input/text/input_cache.h"
#include "sim/input/text/limits.h"

enum { SMALLEST_PART = 1 << 17, LARGEST_PART = 1 << 25, BYTES_TO_JUDGE_COMPRESSION = 10000000 };

static bool copy_stream(FILE *from, FILE *to)
{
    char bytes[1 << 16];
    size_t got = sizeof bytes;
    while (got == sizeof bytes) {
        got = fread(bytes, 1, sizeof bytes, from);
        if (fwrite(bytes, 1, got, to) != got)
            return false;
    }
    return !ferror(from) && fflush(to) == 0;
}

/* A pipe can be read only once, so it is saved in a nameless file that lasts as long as the process. Returns
 * a path that opens it. */
static const void *save_pipe(struct fc_reader *reader, const void *context)
{
    const struct fc_text *text = context;
    const char *directory = getenv("TMPDIR");
    char *name =
        fc_arena_printf(reader->arena, "%s/fleetcast-XXXXXX", directory && *directory ? directory : "/tmp");
    FILE *from = strcmp(text->path, "-") == 0 ? stdin : fopen(text->path, "rb");
    int saved = from ? mkstemp(name) : -1;
    FILE *to = saved >= 0 && unlink(name) == 0 ? fdopen(dup(saved), "wb") : NULL;
    bool copied = to && copy_stream(from, to);
    if (!copied)
        fc_error_set(reader->error, text->from, "cannot copy %s to a temporary file: %s", text->name,
                     strerror(errno));
    if (to)
        fclose(to);
    if (from && from != stdin)
        fclose(from);
    return copied ? fc_arena_printf(reader->arena, "/proc/self/fd/%d", saved) : NULL;
}

bool fc_text_give_up(struct fc_text *text)
{
    text->ended = text->failed = true;
    return fc_well_formed(text->reader, false);
}

static bool cannot_read(struct fc_text *text, const char *problem)
{
    fc_error_set(text->reader->error, text->from, "cannot read %s: %s", text->name, problem);
    return fc_text_give_up(text);
}

static bool is_not_text(struct fc_text *text)
{
    int line = text->line + 1;
    for (const char *c = text->cursor; *c; c++)
        line += *c == '\n';
    fc_error_set(text->reader->error, (struct fc_location){text->name, line, 0},
                 "this is not text: it holds a NUL byte or broken UTF-16; save it as UTF-8 (a workbook, zip "
                 "or Parquet file as CSV)");
    return fc_text_give_up(text);
}

/* Moves the unread text to the front, with room for `more` bytes after it. */
static void make_room(struct fc_text *text, size_t more)
{
    size_t unread = (size_t)(text->end - text->cursor);
    memmove(text->buffer, text->cursor, unread);
    text->buffer = text->cursor = fc_reserve(text->buffer, &text->capacity, unread + more + 1, 1);
    text->end = text->cursor + unread;
}

/* Replaces the `got` bytes of UTF-16 at the end; a character cut in two is carried over. */
static bool convert(struct fc_text *text, size_t got)
{
    size_t left = text->carried_count + got, room = 2 * left;
    char *bytes = fc_alloc(left, 1), *in = bytes;
    memcpy(mempcpy(bytes, text->carried, text->carried_count), text->end, got);
    make_room(text, room);
    bool converted = iconv(text->converter, &in, &left, &text->end, &room) != (size_t)-1 ||
                     (errno == EINVAL && !text->ended && left < sizeof text->carried);
    text->carried_count = converted ? left : 0;
    memcpy(text->carried, in, text->carried_count);
    free(bytes);
    return converted;
}

static bool is_past_limit(struct fc_text *text, int line, const char *format, int limit)
{
    fc_error_set(text->reader->error, (struct fc_location){text->name, line, 0}, format, limit);
    return fc_text_give_up(text);
}

static bool read_part(struct fc_text *text, size_t most_unread)
{
    size_t unread = (size_t)(text->end - text->cursor),
           part = FC_MIN(FC_MIN(FC_MAX(unread, SMALLEST_PART), LARGEST_PART), most_unread + 1 - unread);
    if (text->size > BYTES_TO_JUDGE_COMPRESSION &&
        text->size / FC_MOST_COMPRESSION > (size_t)gzoffset(text->file))
        return is_past_limit(text, 0,
                             "it unzips to more than %d times its size; if that is right, unzip it first",
                             FC_MOST_COMPRESSION);
    make_room(text, part);
    int got = gzread(text->file, text->end, (unsigned)part), status;
    gzerror(text->file, &status);
    if (status != Z_OK) {
        *text->end = '\0';
        return cannot_read(text, status == Z_ERRNO ? strerror(errno)
                                                   : "its compressed data is damaged or cut short");
    }
    if (!text->size && got >= 2 &&
        (memcmp(text->end, "\xff\xfe", 2) == 0 || memcmp(text->end, "\xfe\xff", 2) == 0)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter == -1)
            return cannot_read(text, "this system cannot convert UTF-16");
        text->converter = converter;
    }
    text->checksum = crc32_z(text->checksum, (const unsigned char *)text->end, (size_t)got);
    text->size += (size_t)got;
    text->ended = (size_t)got < part;
    if (text->ended)
        fc_notes_add(&text->reader->inputs, text->reader->arena, "crc32:%08lx bytes:%zu %s", text->checksum,
                     text->size, text->path);

    bool converted = !text->converter || convert(text, (size_t)got);
    text->end += text->converter ? 0 : got;
    *text->end = '\0';
    return (converted && text->cursor + unread + strlen(text->cursor + unread) == text->end) ||
           is_not_text(text);
}

bool fc_text_more(struct fc_text *text)
{
    if (text->ended)
        return false;
    if (text->end - text->cursor > FC_MOST_ROW_BYTES)
        return is_past_limit(text, text->line + 1, "a row may hold at most %d MB; is a quote left open?",
                             FC_MOST_ROW_BYTES / 1000000);
    return read_part(text, FC_MOST_ROW_BYTES);
}

bool fc_text_open(struct fc_text *text, struct fc_reader *reader, const char *path, struct fc_location from)
{
    bool standard = strcmp(path, "-") == 0;
    *text = (struct fc_text){
        .name = standard ? "standard input" : path, .reader = reader, .path = path, .from = from};
    text->buffer = text->cursor = text->end = fc_reserve(NULL, &text->capacity, 1, 1);
    struct stat status;
    if (standard || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        path = fc_load_once(reader, fc_arena_printf(reader->arena, "pipe %s", path), save_pipe, text);
    if (!path)
        return fc_text_give_up(text);
    if (!(text->file = gzopen(path, "rb")))
        return cannot_read(text, strerror(errno));
    if (!fc_text_more(text))
        return false;
    text->cursor += strncmp(text->cursor, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return true;
}

void fc_text_close(struct fc_text *text)
{
    if (text->file)
        gzclose(text->file);
    if (text->converter)
        iconv_close(text->converter);
    free(text->buffer);
    *text = (struct fc_text){0};
}

bool fc_text_finish(struct fc_text *text)
{
    while (!text->ended && text->end - text->cursor <= FC_MOST_FILE_BYTES)
        read_part(text, FC_MOST_FILE_BYTES);
    return text->ended ? !text->failed
                       : is_past_limit(text, 0, "a file of this kind may hold at most %d MB",
                                       FC_MOST_FILE_BYTES / 1000000);
}

char *fc_read_text(struct fc_reader *reader, const char *path, struct fc_location from)
{
    struct fc_text text;
    char *whole = NULL;
    if (fc_text_open(&text, reader, path, from) && fc_text_finish(&text)) {
        whole = memmove(text.buffer, text.cursor, (size_t)(text.end - text.cursor) + 1);
        text.buffer = NULL;
    }
    fc_text_close(&text);
    return whole;
}

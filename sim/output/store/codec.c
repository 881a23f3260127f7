#include "sim/output/store/codec.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

struct head {
    uint32_t kind, checksum;
    uint64_t size;
};

void fc_code_put(struct fc_codec *codec, const void *value, size_t size)
{
    codec->bytes = fc_reserve(codec->bytes, &codec->capacity, codec->size + size, 1);
    memcpy(codec->bytes + codec->size, value, size);
    codec->size += size;
}

const char *fc_code_take(struct fc_codec *codec, size_t size)
{
    codec->failed |= size > codec->size - codec->at;
    if (codec->failed)
        return NULL;
    codec->at += size;
    return codec->bytes + codec->at - size;
}

void fc_code(struct fc_codec *codec, void *value, size_t size)
{
    if (!codec->reading) {
        fc_code_put(codec, value, size);
        return;
    }
    const char *bytes = fc_code_take(codec, size);
    if (bytes)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

void fc_code_text(struct fc_codec *codec, const char **text)
{
    if (!codec->reading) {
        fc_code_put(codec, *text, strlen(*text) + 1);
        return;
    }
    const char *bytes = fc_code_take(codec, strnlen(codec->bytes + codec->at, codec->size - codec->at) + 1);
    *text = bytes ? bytes : "";
}

void *fc_code_list(struct fc_codec *codec, void *items, int *count, size_t size, struct fc_arena *arena)
{
    FC_CODE(codec, *count);
    if (!codec->reading)
        return items;
    if ((size_t)*count > codec->size - codec->at) {
        codec->failed = true;
        *count = 0;
    }
    return fc_arena_alloc(arena, (size_t)*count + 1, size);
}

size_t fc_record_begin(struct fc_codec *codec)
{
    fc_code_put(codec, &(struct head){0}, sizeof(struct head));
    return codec->size;
}

static uint32_t checksum(uint32_t kind, const char *bytes, size_t size)
{
    return (uint32_t)crc32_z(kind, (const unsigned char *)bytes, size);
}

void fc_record_end(struct fc_codec *codec, size_t begin, enum fc_record_kind kind)
{
    size_t size = codec->size - begin;
    const struct head head = {kind, checksum(kind, codec->bytes + begin, size), size};
    memcpy(codec->bytes + begin - sizeof head, &head, sizeof head);
}

static bool read_part(struct fc_codec *codec, int descriptor, void *bytes, size_t size, int64_t offset)
{
    bool read = fc_read_at(descriptor, bytes, size, offset);
    codec->read_error = read || errno == ENODATA ? 0 : errno;
    return read;
}

enum fc_record_kind fc_record_read(int descriptor, int64_t *offset, int64_t end, struct fc_codec *codec)
{
    struct head head;
    int64_t body = *offset + (int64_t)sizeof head;
    if (body > end || !read_part(codec, descriptor, &head, sizeof head, *offset) || !head.kind ||
        head.kind > FC_RECORD_END || head.size > (uint64_t)(end - body))
        return FC_NO_RECORD;
    char *bytes = fc_reserve(codec->bytes, &codec->capacity, head.size, 1);
    *codec = (struct fc_codec){bytes, head.size, codec->capacity, .reading = true};
    if (!read_part(codec, descriptor, bytes, head.size, body) ||
        checksum(head.kind, bytes, head.size) != head.checksum)
        return FC_NO_RECORD;
    *offset = body + (int64_t)head.size;
    return head.kind;
}

static bool moved(ssize_t count, size_t *done)
{
    errno = count ? errno : ENODATA;
    *done += count > 0 ? (size_t)count : 0;
    return count > 0 || errno == EINTR;
}

bool fc_read_at(int descriptor, void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;)
        if (!moved(pread(descriptor, (char *)bytes + done, size - done, offset + (int64_t)done), &done))
            return false;
    return true;
}

bool fc_write_at(int descriptor, const void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;)
        if (!moved(pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done),
                   &done))
            return false;
    return true;
}

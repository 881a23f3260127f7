#include "sim/output/store/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/output/store/staged_file.h"

enum { MEMORY_LIMIT = 1 << 20 };

static void spill(struct fc_spool *spool)
{
    int descriptor = spool->file || spool->failure ? -1 : fc_open_nameless(spool->beside);
    if (descriptor >= 0)
        spool->file = fc_allocated(fdopen(descriptor, "w+b"));
    if (!spool->failure && (!spool->file || fwrite(spool->bytes, 1, spool->size, spool->file) != spool->size))
        spool->failure = errno ? errno : EIO;
    spool->size = 0;
}

void fc_spool_add(struct fc_spool *spool, const void *row)
{
    if (spool->size + spool->row_size > MEMORY_LIMIT)
        spill(spool);
    spool->bytes = fc_reserve(spool->bytes, &spool->capacity, spool->size + spool->row_size, 1);
    memcpy(spool->bytes + spool->size, row, spool->row_size);
    spool->size += spool->row_size;
}

size_t fc_spool_read(struct fc_spool *spool, void *rows, size_t most)
{
    if (spool->file && !spool->reading && fseek(spool->file, 0, SEEK_SET) != 0)
        spool->failure = errno;
    spool->reading = true;
    if (spool->failure)
        return 0;
    size_t count = spool->file ? fread(rows, spool->row_size, most, spool->file) : 0;
    if (spool->file && ferror(spool->file)) {
        spool->failure = EIO;
        return 0;
    }
    if (count || spool->read == spool->size)
        return count;
    count = FC_MIN(most, (spool->size - spool->read) / spool->row_size);
    memcpy(rows, spool->bytes + spool->read, count * spool->row_size);
    spool->read += count * spool->row_size;
    return count;
}

void fc_spool_free(struct fc_spool *spool)
{
    free(spool->bytes);
    if (spool->file)
        fclose(spool->file);
    *spool = (struct fc_spool){0};
}

static struct fc_request_record *place_of(const struct fc_request_log *log, int64_t serial)
{
    return &log->waiting[(size_t)serial & (log->capacity - 1)];
}

static void widen(struct fc_request_log *log)
{
    struct fc_request_record *old = log->waiting;
    size_t old_capacity = log->capacity;
    log->capacity = old_capacity ? 2 * old_capacity : 1024;
    log->waiting = fc_alloc(log->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].output)
            *place_of(log, old[i].serial) = old[i];
    free(old);
}

void fc_request_log_add(struct fc_request_log *log, const struct fc_request_record *record)
{
    while ((size_t)(record->serial - log->next) >= log->capacity)
        widen(log);
    *place_of(log, record->serial) = *record;
    for (struct fc_request_record *first; (first = place_of(log, log->next))->output; log->next++) {
        fc_spool_add(&log->spool, first);
        first->output = 0;
    }
}

void fc_request_log_free(struct fc_request_log *log)
{
    fc_spool_free(&log->spool);
    free(log->waiting);
    *log = (struct fc_request_log){0};
}

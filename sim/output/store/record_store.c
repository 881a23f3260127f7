#include "sim/output/store/record_store.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "models/base/time.h"

/* "FCST", which SQLite keeps in the file's header. */
enum { APPLICATION_ID = 0x46435354, APPLICATION_ID_AT = 68 };

/* Readers and the writer hold SQLite's locks for one record or one commit. */
enum { PATIENCE_MILLISECONDS = 60000 };

/* The most is half of SQLite's cache: once that spills, readers are locked out until the commit. */
enum { LEAST_COMMIT_BYTES = 32 << 10, MOST_COMMIT_BYTES = 2 << 20, CACHE_KILOBYTES = 4096 };

struct fc_store {
    sqlite3 *database;
    sqlite3_stmt *get, *put;
    pthread_mutex_t mutex;
    int descriptor; /* holds the writer's lock; else -1 */
    bool is_locked;
    void *mapping;
    size_t mapped;
    int failure;       /* the errno of the first write that failed */
    int opening_error; /* EBADMSG when the schema is damaged, so that nothing can be read */
    size_t pending, committed;
    fc_time committed_at;
};

static fc_time now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * FC_SECOND + time.tv_nsec;
}

/* SQLite reports a read that the disk refused as damage. It must not be taken so, or good runs are dropped.
 */
static int errno_of(struct fc_store *store, int status)
{
    int last = 0;
    switch (status) {
    case SQLITE_OK:
        return 0;
    case SQLITE_FULL:
        return ENOSPC;
    case SQLITE_NOMEM:
        return ENOMEM;
    case SQLITE_BUSY:
        return EBUSY;
    case SQLITE_READONLY:
        return EACCES;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        last = sqlite3_system_errno(store->database);
        return last ? last : EIO;
    default:
        sqlite3_file_control(store->database, "main", SQLITE_FCNTL_LAST_ERRNO, &last);
        return last == EIO ? EIO : EBADMSG;
    }
}

static int execute(struct fc_store *store, const char *statements)
{
    return errno_of(store, sqlite3_exec(store->database, statements, NULL, NULL, NULL));
}

static struct fc_store *new_store(void)
{
    struct fc_store *store = fc_alloc(1, sizeof *store);
    *store = (struct fc_store){.mutex = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1, .committed_at = now()};
    return store;
}

static void disconnect(struct fc_store *store)
{
    sqlite3_finalize(store->get);
    sqlite3_finalize(store->put);
    sqlite3_close(store->database);
    store->get = store->put = NULL;
    store->database = NULL;
}

void fc_store_close(struct fc_store *store)
{
    if (!store)
        return;
    disconnect(store);
    if (store->descriptor >= 0)
        close(store->descriptor);
    if (store->mapping)
        munmap(store->mapping, store->mapped);
    free(store);
}

void fc_store_remove(struct fc_store *store, const char *path)
{
    struct fc_arena arena = {0};
    disconnect(store);
    unlink(fc_arena_printf(&arena, "%s-journal", path));
    unlink(path);
    fc_store_close(store);
    fc_arena_free(&arena);
}

/* SQLite finds a journal by its file's name, so none may be left when the name passes to another file. */
bool fc_store_rename(struct fc_store *store, const char *from, const char *to)
{
    if (access(from, F_OK) != 0)
        return false;
    disconnect(store);
    bool renamed = rename(from, to) == 0;
    store->failure = renamed ? EBADF : errno;
    return renamed;
}

static struct fc_store *opened(struct fc_store *store, int failure)
{
    if (!failure)
        return store;
    fc_store_close(store);
    errno = failure;
    return NULL;
}

/* The path is escaped whole, so that no file's name can be taken for options. */
static int connect_to(struct fc_store *store, const char *path, const char *options)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, path[0] == '/' ? "file:" : "file:./");
    for (const char *c = path; *c; c++)
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*c);
    sqlite3_str_appendf(uri, "?%s", options);
    char *name = fc_allocated(sqlite3_str_finish(uri));
    int status = sqlite3_open_v2(name, &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL);
    sqlite3_free(name);
    if (status != SQLITE_OK)
        return errno_of(store, status);
    sqlite3_busy_timeout(store->database, PATIENCE_MILLISECONDS);
    /* Another's file must not bring code to run. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    /* Without this, SQLite reads nothing from a file that has lost its end. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    return 0;
}

/* The first read also undoes a commit that a killed writer left half done. */
static int prepare_to_get(struct fc_store *store)
{
    int failure = errno_of(
        store, sqlite3_prepare_v2(store->database, "SELECT kind, checksum, bytes FROM records WHERE key = ?",
                                  -1, &store->get, NULL));
    store->opening_error = failure;
    return failure == EBADMSG ? 0 : failure;
}

/* A transaction is always open. It takes no lock until it is used. */
static int prepare_to_put(struct fc_store *store)
{
    struct fc_arena arena = {0};
    int failure = execute(store, fc_arena_printf(&arena, "PRAGMA cache_size = -%d; BEGIN", CACHE_KILOBYTES));
    if (!failure && !store->get)
        failure = execute(store, fc_arena_printf(&arena,
                                                 "PRAGMA application_id = %d; CREATE TABLE records "
                                                 "(key INTEGER PRIMARY KEY, kind, checksum, bytes)",
                                                 APPLICATION_ID));
    fc_arena_free(&arena);
    if (!failure && !store->get)
        failure = prepare_to_get(store);
    return failure ? failure
                   : errno_of(store, sqlite3_prepare_v2(store->database,
                                                        "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)",
                                                        -1, &store->put, NULL));
}

enum header { OURS, BLANK, FOREIGN, UNREADABLE };

static enum header header_of(int descriptor)
{
    uint32_t words[APPLICATION_ID_AT / sizeof(uint32_t) + 1] = {0}, any = 0;
    if (pread(descriptor, words, sizeof words, 0) < 0)
        return UNREADABLE;
    for (size_t i = 0; i < FC_COUNT(words); i++)
        any |= words[i];
    return be32toh(words[FC_COUNT(words) - 1]) == APPLICATION_ID ? OURS : any ? FOREIGN : BLANK;
}

bool fc_is_store(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool is_ours = header_of(descriptor) == OURS;
    close(descriptor);
    return is_ours;
}

/* SQLite's own locks end with each commit. This one lasts, on a byte that they do not use; flock would cover
 * theirs too on NFS. */
#define WRITERS_LOCK (&(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1})

/* The file may be removed or renamed between opening and locking it. */
static int lock_file(struct fc_store *store, const char *path)
{
    for (struct stat held, named;; close(store->descriptor)) {
        if ((store->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
            return errno;
        store->is_locked = fcntl(store->descriptor, F_OFD_SETLK, WRITERS_LOCK) == 0;
        if (!store->is_locked && (errno == EAGAIN || errno == EACCES))
            return EBUSY;
        if (fstat(store->descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino)
            return 0;
    }
}

struct fc_store *fc_store_open_to_write(const char *path)
{
    struct fc_store *store = new_store();
    int failure = lock_file(store, path);
    if (!failure) {
        enum header header = header_of(store->descriptor);
        failure = header == UNREADABLE ? errno : header == FOREIGN ? EEXIST : 0;
    }
    failure = failure ? failure : connect_to(store, path, store->is_locked ? "" : "vfs=unix-none");
    failure = failure ? failure : prepare_to_get(store);
    if (!failure) {
        bool is_damaged = !store->get && lseek(store->descriptor, 0, SEEK_END) != 0;
        store->failure = is_damaged ? EBADMSG : prepare_to_put(store);
        /* What has no table yet is not damaged, even if none could be made. */
        store->opening_error = is_damaged ? EBADMSG : 0;
    }
    return opened(store, failure);
}

struct fc_store *fc_store_open_to_read(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct fc_store *store = new_store();
    store->is_locked = fcntl(descriptor, F_OFD_GETLK, WRITERS_LOCK) == 0;
    close(descriptor);
    /* The first connection may undo a half-done commit. The second, which lasts, must not: by then the name,
     * and so the journal, may be another writer's. Without locks a live commit looks half done, so the
     * journal is ignored and the checksums decide. */
    int failure = store->is_locked ? connect_to(store, path, "") : 0;
    if (store->is_locked && !failure)
        failure = prepare_to_get(store);
    disconnect(store);
    failure =
        failure ? failure : connect_to(store, path, store->is_locked ? "mode=ro" : "mode=ro&immutable=1");
    return opened(store, failure ? failure : prepare_to_get(store));
}

struct fc_store *fc_store_open_within(const char *path, int64_t offset, int64_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct fc_store *store = new_store();
    off_t end = lseek(descriptor, 0, SEEK_END);
    int failure = offset < 0 || size < 1 || offset > end || size > end - offset ? EBADMSG : 0;
    void *mapping = failure ? MAP_FAILED : mmap(NULL, (size_t)end, PROT_READ, MAP_PRIVATE, descriptor, 0);
    failure = !failure && mapping == MAP_FAILED ? errno : failure;
    close(descriptor);
    if (failure)
        return opened(store, failure);
    store->mapping = mapping;
    store->mapped = (size_t)end;
    failure = connect_to(store, "part", "mode=memory");
    if (!failure)
        failure =
            errno_of(store, sqlite3_deserialize(store->database, "main", (unsigned char *)mapping + offset,
                                                size, size, SQLITE_DESERIALIZE_READONLY));
    failure = failure ? failure : prepare_to_get(store);
    return opened(store, !failure && !store->get ? EEXIST : failure);
}

struct fc_store *fc_store_open_scratch(const char *beside)
{
    struct fc_arena arena = {0};
    struct fc_store *store = new_store();
    char *name = fc_arena_printf(&arena, "%s.XXXXXX", beside);
    store->descriptor = mkostemp(name, O_CLOEXEC);
    int failure = store->descriptor < 0 ? errno : connect_to(store, name, "vfs=unix-none");
    failure = failure ? failure : execute(store, "PRAGMA journal_mode = OFF");
    failure = failure ? failure : prepare_to_put(store);
    if (store->descriptor >= 0)
        unlink(name);
    fc_arena_free(&arena);
    return opened(store, failure);
}

bool fc_store_is_locked(const struct fc_store *store)
{
    return store->is_locked;
}

int fc_store_descriptor(const struct fc_store *store)
{
    return store->descriptor;
}

static int64_t checksum_of(int64_t key, int64_t kind, const void *bytes, size_t size)
{
    const int64_t head[] = {key, kind};
    return (int64_t)crc32_z(crc32_z(0, (const Bytef *)head, sizeof head), bytes, size);
}

enum fc_record_kind fc_store_get(struct fc_store *store, int64_t key, struct fc_codec *codec)
{
    *codec = (struct fc_codec){codec->bytes, .capacity = codec->capacity, .read_error = store->opening_error};
    if (!store->get)
        return FC_NO_RECORD;
    int64_t kind = FC_NO_RECORD, checksum = 0;
    pthread_mutex_lock(&store->mutex);
    sqlite3_bind_int64(store->get, 1, key);
    bool found = sqlite3_step(store->get) == SQLITE_ROW;
    if (found) {
        kind = sqlite3_column_int64(store->get, 0);
        checksum = sqlite3_column_int64(store->get, 1);
        const void *bytes = sqlite3_column_blob(store->get, 2);
        if (bytes)
            fc_code_put(codec, bytes, (size_t)sqlite3_column_bytes(store->get, 2));
    }
    codec->read_error = errno_of(store, sqlite3_reset(store->get));
    /* After some errors SQLite drops the transaction, and with it what was put. */
    if (store->put && !store->failure && sqlite3_get_autocommit(store->database))
        store->failure = codec->read_error;
    pthread_mutex_unlock(&store->mutex);
    codec->reading = true;
    if (found && !codec->read_error &&
        (!codec->size || kind <= FC_NO_RECORD || kind >= FC_RECORD_KINDS ||
         checksum != checksum_of(key, kind, codec->bytes, codec->size)))
        codec->read_error = EBADMSG;
    return codec->read_error ? FC_NO_RECORD : (enum fc_record_kind)kind;
}

int fc_store_check(struct fc_store *store, int64_t count)
{
    if (!store->get)
        return store->opening_error;
    sqlite3_stmt *check = NULL;
    int status = sqlite3_prepare_v2(
        store->database, "SELECT count(*) FROM records WHERE (SELECT * FROM pragma_quick_check(1)) = 'ok'",
        -1, &check, NULL);
    bool is_whole = sqlite3_step(check) == SQLITE_ROW && sqlite3_column_int64(check, 0) == count;
    status = status ? status : sqlite3_finalize(check);
    return errno_of(store, status || is_whole ? status : SQLITE_CORRUPT);
}

static bool unlock_after_write(struct fc_store *store)
{
    int failure = store->failure;
    pthread_mutex_unlock(&store->mutex);
    errno = failure;
    return !failure;
}

bool fc_store_put(struct fc_store *store, int64_t key, enum fc_record_kind kind, const void *bytes,
                  size_t size)
{
    int64_t checksum = checksum_of(key, kind, bytes, size);
    pthread_mutex_lock(&store->mutex);
    if (!store->failure) {
        sqlite3_bind_int64(store->put, 1, key);
        sqlite3_bind_int(store->put, 2, (int)kind);
        sqlite3_bind_int64(store->put, 3, checksum);
        int status = sqlite3_bind_blob64(store->put, 4, bytes, size, SQLITE_STATIC);
        if (status == SQLITE_OK) {
            sqlite3_step(store->put);
            status = sqlite3_reset(store->put);
        }
        store->failure = status == SQLITE_TOOBIG ? EFBIG : errno_of(store, status);
        store->pending += size;
    }
    return unlock_after_write(store);
}

struct key_filter {
    bool (*wanted)(void *context, int64_t key);
    void *context;
};

static void ask_filter(sqlite3_context *call, int count, sqlite3_value **keys)
{
    const struct key_filter *filter = sqlite3_user_data(call);
    (void)count;
    sqlite3_result_int(call, filter->wanted(filter->context, sqlite3_value_int64(keys[0])));
}

bool fc_store_prune(struct fc_store *store, bool (*wanted)(void *context, int64_t key), void *context)
{
    struct key_filter filter = {wanted, context};
    pthread_mutex_lock(&store->mutex);
    if (!store->failure) {
        sqlite3_create_function(store->database, "wanted", 1, SQLITE_UTF8, &filter, ask_filter, NULL, NULL);
        store->failure = execute(store, "DELETE FROM records WHERE NOT wanted(rowid)");
        store->pending += (size_t)sqlite3_changes(store->database);
        sqlite3_create_function(store->database, "wanted", 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    }
    return unlock_after_write(store);
}

bool fc_store_commit(struct fc_store *store)
{
    pthread_mutex_lock(&store->mutex);
    if (!store->failure && store->pending) {
        store->failure = execute(store, "COMMIT; BEGIN");
        store->committed += store->pending;
        store->pending = 0;
        store->committed_at = now();
    }
    return unlock_after_write(store);
}

/* The first commits are small, so that a disk that is nearly full still keeps what fits. */
bool fc_store_is_commit_due(struct fc_store *store)
{
    pthread_mutex_lock(&store->mutex);
    size_t enough =
        FC_MIN(FC_MAX(store->committed / 4, (size_t)LEAST_COMMIT_BYTES), (size_t)MOST_COMMIT_BYTES);
    bool is_due = store->pending >= enough || (store->pending && now() - store->committed_at >= FC_SECOND);
    pthread_mutex_unlock(&store->mutex);
    return is_due;
}

/* Records by key in one SQLite file, for the finished runs of a study or of a plan.
 *
 * It suits a cluster's shared disk. The journal is SQLite's rollback journal, since its write-ahead log needs
 * memory that all processes share. A file has one writer, and others may read it meanwhile. Where the file
 * system has no locks, nothing enforces either, and SQLite is told to do without. SQLite does not notice a
 * changed byte within a value, so each record has a checksum.
 *
 * Any thread may put, get and commit. Once a write has failed, so do all that follow. */
#pragma once

#include "sim/output/store/codec.h"

struct fc_store;

/* Each of these gives NULL with errno set. That is EEXIST when the file is not a store, and EBUSY when it has
 * a writer already. A damaged store does open, and gives what it still can. */
struct fc_store *fc_store_open_to_write(const char *path);
struct fc_store *fc_store_open_to_read(const char *path);
/* To read the copy of a store's file that lies within another file. */
struct fc_store *fc_store_open_within(const char *path, int64_t offset, int64_t size);
/* Nameless, in the directory of `beside`, and gone when it is closed. It needs no commit. */
struct fc_store *fc_store_open_scratch(const char *beside);

/* What was put since the last commit is dropped. `store` may be NULL. */
void fc_store_close(struct fc_store *store);
/* Closes a store that is open to write, and removes its file before another writer can have it. */
void fc_store_remove(struct fc_store *store, const char *path);

/* Moves a file to or from the name of a store that is open to write. If that succeeds, the store can only be
 * closed. False, with errno set, on failure. */
bool fc_store_rename(struct fc_store *store, const char *from, const char *to);

bool fc_is_store(const char *path);
bool fc_store_is_locked(const struct fc_store *store);

/* Loads a record for reading, and returns its kind. FC_NO_RECORD when there is none, or with `read_error`
 * set: EBADMSG for damage. */
enum fc_record_kind fc_store_get(struct fc_store *store, int64_t key, struct fc_codec *codec);

/* 0 when SQLite finds the file sound and it holds just `count` records; else an errno, EBADMSG for damage. */
int fc_store_check(struct fc_store *store, int64_t count);

/* Both are false, with errno set, on failure. */
bool fc_store_put(struct fc_store *store, int64_t key, enum fc_record_kind kind, const void *bytes,
                  size_t size);
bool fc_store_commit(struct fc_store *store);

/* Deletes the records whose keys are not `wanted`; later ones reuse their room. Likewise false. */
bool fc_store_prune(struct fc_store *store, bool (*wanted)(void *context, int64_t key), void *context);

/* A commit waits for the disk, so it is due only after about a second, or once much has been put. */
bool fc_store_is_commit_due(struct fc_store *store);

/* Of a store that is open to write: its file, for copying after a commit. */
int fc_store_descriptor(const struct fc_store *store);

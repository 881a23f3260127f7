/* Allocation that cannot return NULL: running out of memory ends the process with status 1. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* For tests on the path of every request: the compiler moves the unusual case out of the way. */
#define FC_RARELY(condition) __builtin_expect(!!(condition), 0)
#define FC_USUALLY(condition) __builtin_expect(!!(condition), 1)

#define FC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Passes on what another library has allocated, unless that is NULL. */
void *fc_allocated(void *memory) __attribute__((returns_nonnull));

/* Zeroed. Release with free(). */
void *fc_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Grows a malloc'd array, zeroing the new part, until it holds `needed` items. */
void *fc_reserve(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

/* Owns many allocations that end together. A zeroed arena is empty. */
struct fc_arena {
    struct fc_arena_block *blocks;
};

/* Zeroed. */
void *fc_arena_alloc(struct fc_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Takes over memory from malloc, and returns it. */
void *fc_arena_adopt(struct fc_arena *arena, void *memory);

char *fc_arena_printf(struct fc_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *fc_arena_vprintf(struct fc_arena *arena, const char *format, va_list arguments)
    __attribute__((returns_nonnull));
void fc_arena_free(struct fc_arena *arena);

#define FC_NEW(arena, type, count) ((type *)fc_arena_alloc(arena, count, sizeof(type)))

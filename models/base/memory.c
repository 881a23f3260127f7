#include "models/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fc_arena_block {
    struct fc_arena_block *next;
    void *adopted;
    max_align_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("fleetcast: out of memory\n", stderr);
    _Exit(1);
}

void *fc_allocated(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *fc_alloc(size_t count, size_t size)
{
    return fc_allocated(calloc(count ? count : 1, size ? size : 1));
}

void *fc_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    size_t grown = *capacity ? *capacity : 8;
    while (grown < needed)
        grown = grown <= SIZE_MAX / 2 ? 2 * grown : needed;
    char *moved = fc_allocated(reallocarray(items, grown, size));
    memset(moved + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return moved;
}

void *fc_arena_alloc(struct fc_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct fc_arena_block), &bytes))
        out_of_memory();
    struct fc_arena_block *block = fc_alloc(1, bytes);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *fc_arena_adopt(struct fc_arena *arena, void *memory)
{
    fc_arena_alloc(arena, 0, 0);
    arena->blocks->adopted = memory;
    return memory;
}

char *fc_arena_vprintf(struct fc_arena *arena, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    fc_arena_adopt(arena, text);
    return text;
}

char *fc_arena_printf(struct fc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = fc_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void fc_arena_free(struct fc_arena *arena)
{
    while (arena->blocks) {
        struct fc_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block->adopted);
        free(block);
    }
}

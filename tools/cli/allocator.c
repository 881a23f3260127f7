/* When an allocation fails, HDF5 may crash, libyaml blames the file, and the C library takes a time zone for
 * UTC. So the command stands between its libraries and the allocator, and ends with a message as our own code
 * does. Sanitizers need that place for themselves. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#include "models/base/memory.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

#ifndef SANITIZED

/* A damaged file may ask for any amount, and its reader has the better message. */
#define LEFT_TO_THE_CALLER ((size_t)1 << 30)

void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t size);

struct allocator {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *memory, size_t size);
};

/* Found by the first allocation, which comes before any thread. NULL meanwhile: the dlsym of an older C
 * library allocates, and can do without. */
static const struct allocator *next_allocator(void)
{
    static struct allocator next;
    static volatile bool sought;
    if (!sought) {
        sought = true;
        next = (struct allocator){dlsym(RTLD_NEXT, "malloc"), dlsym(RTLD_NEXT, "calloc"),
                                  dlsym(RTLD_NEXT, "realloc")};
    }
    return next.realloc ? &next : NULL;
}

static void *checked(void *memory, size_t size)
{
    return memory || !size || size >= LEFT_TO_THE_CALLER ? memory : fc_allocated(NULL);
}

void *malloc(size_t size)
{
    const struct allocator *next = next_allocator();
    return next ? checked(next->malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    const struct allocator *next = next_allocator();
    return next ? checked(next->calloc(count, size), count * size) : NULL;
}

void *realloc(void *memory, size_t size)
{
    const struct allocator *next = next_allocator();
    return next ? checked(next->realloc(memory, size), size) : NULL;
}

#endif

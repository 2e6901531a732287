/* Allocation that cannot fail, and a hint for the cache. With no memory left the process ends, for
 * its supervisor to start it again. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>

void *xcalloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* Returns `memory`, which a library has just allocated, unless that is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Asks for memory that will soon be needed. No address is wrong. */
static inline void prefetch(const void *memory, size_t size)
{
    enum { CACHE_LINE_SIZE = 64 };

    for (size_t at = 0; at < size; at += CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)memory + at);
}

#endif

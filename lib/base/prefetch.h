/* Asks for memory that will soon be needed. After a pause in the levels none of it is in the cache,
 * and fetching many pieces at once takes little longer than missing one. */
#ifndef DXS_BASE_PREFETCH_H
#define DXS_BASE_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

static inline void dxs_prefetch(const void *memory, size_t size)
{
    enum { CACHE_LINE_SIZE = 64 };

    for (size_t at = 0; at < size; at += CACHE_LINE_SIZE) {
#ifdef __GNUC__
        __builtin_prefetch((const uint8_t *)memory + at);
#else
        (void)memory;
#endif
    }
}

/* The fields of a struct from `first` to `last`. */
#define DXS_PREFETCH_FIELDS(first, last)                                                           \
    dxs_prefetch(&(first), (size_t)((const uint8_t *)(&(last) + 1) - (const uint8_t *)&(first)))

#endif

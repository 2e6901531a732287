/* The four functions that a C compiler expects of every environment. */
#include "base/bytes.h"

/* A word at any address. Where the processor cannot load one, the compiler uses bytes. */
typedef uint32_t __attribute__((aligned(1), may_alias)) any_word;

static void *copy_upwards(uint8_t *to, const uint8_t *from, size_t size)
{
    uint8_t *at = to;

    for (; size >= 4; size -= 4, at += 4, from += 4)
        *(any_word *)at = *(const any_word *)from;
    for (; size > 0; size--)
        *at++ = *from++;
    return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return copy_upwards(to, from, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return copy_upwards(to, from, size);
    while (size-- > 0)
        ((uint8_t *)to)[size] = ((const uint8_t *)from)[size];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    const uint32_t word = (uint8_t)byte * 0x01010101U;
    uint8_t *at = to;

    for (; size >= 4; size -= 4, at += 4)
        *(any_word *)at = word;
    for (; size > 0; size--)
        *at++ = (uint8_t)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    const uint8_t *x = a;
    const uint8_t *y = b;

    for (; size >= 4 && *(const any_word *)x == *(const any_word *)y; size -= 4)
        x += 4, y += 4;
    for (; size > 0; size--, x++, y++)
        if (*x != *y)
            return *x - *y;
    return 0;
}

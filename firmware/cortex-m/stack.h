/* Seeing how much stack a call uses. These are inlined, so as to use none themselves. */
#ifndef FIRMWARE_CORTEX_M_STACK_H
#define FIRMWARE_CORTEX_M_STACK_H

#include <stddef.h>
#include <stdint.h>

enum { STACK_PAINT = 0x5ac35ac3 };

/* Paints that many words below the stack pointer, and returns the lowest. */
__attribute__((always_inline)) static inline volatile uint32_t *stack_paint(size_t words)
{
    volatile uint32_t *at;

    __asm__ volatile("mov %0, sp" : "=r"(at));
    while (words-- > 0)
        *--at = STACK_PAINT;
    return at;
}

/* Bytes from the top of the paint to the deepest word that has been written since. */
__attribute__((always_inline)) static inline uint32_t stack_used(const volatile uint32_t *painted,
                                                                 size_t words)
{
    while (words > 0 && *painted++ == STACK_PAINT)
        words--;
    return (uint32_t)(words * sizeof *painted);
}

#endif

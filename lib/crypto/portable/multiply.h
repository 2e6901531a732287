/* Multiplication whose time does not depend on the numbers. */
#ifndef DXS_CRYPTO_PORTABLE_MULTIPLY_H
#define DXS_CRYPTO_PORTABLE_MULTIPLY_H

#include <stdint.h>

/* The widest operands that the processor multiplies into a full product in constant time.
 * RISC-V without its M extension calls a loop that ends early. Thumb-1 (Cortex-M0+, M23) calls a
 * helper that branches on a carry, and the long multiplications of the Cortex-M3 end early. */
#if !defined(DMXSEAL_MULTIPLIER_BITS)
#if defined(__riscv) && !defined(__riscv_mul) && !defined(__riscv_zmmul)
#define DMXSEAL_MULTIPLIER_BITS 1
#elif defined(__arm__) &&                                                                          \
    (!defined(__ARM_FEATURE_DSP) || (defined(__thumb__) && !defined(__thumb2__)))
#define DMXSEAL_MULTIPLIER_BITS 16
#else
#define DMXSEAL_MULTIPLIER_BITS 32
#endif
#endif

/* Hides a value from the optimiser, which would turn masks into branches and short products
 * into long ones. */
static inline uint32_t opaque(uint32_t value)
{
#if defined(__GNUC__)
    __asm__("" : "+r"(value));
    return value;
#else
    const volatile uint32_t hidden = value;

    return hidden;
#endif
}

static inline uint64_t product(uint32_t a, uint32_t b)
{
#if DMXSEAL_MULTIPLIER_BITS == 32
    return (uint64_t)a * b;
#elif DMXSEAL_MULTIPLIER_BITS == 16
    const uint32_t low = opaque((a & 0xffff) * (b & 0xffff));
    const uint32_t middle = opaque((a >> 16) * (b & 0xffff) + (low >> 16));
    const uint32_t cross = opaque((a & 0xffff) * (b >> 16) + (middle & 0xffff));
    const uint32_t high = (a >> 16) * (b >> 16) + (middle >> 16) + (cross >> 16);

    return (uint64_t)high << 32 | (cross << 16 | (low & 0xffff));
#else
    uint64_t sum = 0;

    for (unsigned bit = 32; bit-- > 0;)
        sum = (sum << 1) + (a & opaque(0 - (b >> bit & 1)));
    return sum;
#endif
}

/* For a product that fits 32 bits. */
static inline uint32_t short_product(uint32_t a, uint32_t b)
{
#if DMXSEAL_MULTIPLIER_BITS >= 16
    return a * b;
#else
    return (uint32_t)product(a, b);
#endif
}

#endif

/* The two ends of Poly1305 (RFC 8439, 2.5), for messages of whole blocks. */
#ifndef DXS_CRYPTO_POLY1305_H
#define DXS_CRYPTO_POLY1305_H

#include "crypto/primitives.h"

/* Takes the first half of the one-time key. */
static inline void dxs_poly1305_start(struct dxs_poly1305 *poly, const uint8_t r[16])
{
    poly->sum[0] = poly->sum[4] = 0;
    poly->r[0] = load_le32(r) & 0x0fffffff;
    DXS_UNROLLED
    for (size_t i = 1; i < 4; i++) {
        const uint32_t word = load_le32(r + 4 * i) & 0x0ffffffc;

        poly->sum[i] = 0;
        poly->r[i] = word;
        poly->wrapped[i - 1] = word + (word >> 2);
    }
}

/* Takes the second half of the key. The message must have been followed by a block of zeros,
 * which made the multiplication that was put off, and added a 2^128 that is taken back here. */
static inline void dxs_poly1305_finish(const struct dxs_poly1305 *poly, const uint8_t s[16],
                                       uint32_t tag[4])
{
    uint64_t carry = 5;

    /* The sum is under twice the prime, and at least the prime if adding 5 reaches 2^130. */
    DXS_UNROLLED
    for (size_t i = 0; i < 4; i++)
        carry = (carry + poly->sum[i]) >> 32;
    const uint32_t excess = ((uint32_t)carry + poly->sum[4] - 1) >> 2;

    carry = excess + (excess << 2);
    DXS_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        carry += (uint64_t)poly->sum[i] + load_le32(s + 4 * i);
        tag[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

#endif

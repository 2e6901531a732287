/* SHA-256 (FIPS 180-4). Only handshakes and keys need it, so it is written to be small. */
#include "dmxseal/crypto.h"

#include "base/bytes.h"
#include "crypto/stack.h"

enum { STACK_DEPTH = 384, BLOCK = 64, LENGTH_AT = 56 };

struct sha256 {
    uint32_t hash[8];
    uint32_t block[16]; /* Bytes are shifted in; then it serves as the message schedule. */
    uint64_t size;
};

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static inline uint32_t rotate_right(uint32_t x, unsigned bits)
{
    return x >> bits | x << (32 - bits);
}

static inline uint32_t next_schedule_word(uint32_t w[16], size_t t)
{
    const uint32_t x = w[(t + 1) % 16];
    const uint32_t y = w[(t + 14) % 16];

    w[t % 16] += (rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3) + w[(t + 9) % 16] +
                 (rotate_right(y, 17) ^ rotate_right(y, 19) ^ y >> 10);
    return w[t % 16];
}

static void compress(struct sha256 *sha)
{
    uint32_t *const hash = sha->hash;
    uint32_t a = hash[0], b = hash[1], c = hash[2], d = hash[3];
    uint32_t e = hash[4], f = hash[5], g = hash[6], h = hash[7];

    for (size_t t = 0; t < 64; t++) {
        const uint32_t word = t < 16 ? sha->block[t] : next_schedule_word(sha->block, t);
        const uint32_t t1 = h + (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                            (g ^ (e & (f ^ g))) + round_constants[t] + word;
        const uint32_t t2 = (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                            ((a & b) | (c & (a | b)));

        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;
    hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;
}

static void absorb(struct sha256 *sha, uint8_t byte)
{
    uint32_t *const word = &sha->block[sha->size % BLOCK / 4];

    *word = *word << 8 | byte;
    if (++sha->size % BLOCK == 0)
        compress(sha);
}

DXS_OWN_FRAME static void hash_parts(uint8_t digest[32], const dmxseal_span *parts, size_t count)
{
    struct sha256 sha = {.hash = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                  0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};

    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < parts[i].size; at++)
            absorb(&sha, ((const uint8_t *)parts[i].bytes)[at]);

    const uint64_t bits = sha.size * 8;

    absorb(&sha, 0x80);
    while (sha.size % BLOCK != LENGTH_AT)
        absorb(&sha, 0);
    sha.block[14] = (uint32_t)(bits >> 32);
    sha.block[15] = (uint32_t)bits;
    compress(&sha);
    for (size_t i = 0; i < 8; i++)
        store_be32(digest + 4 * i, sha.hash[i]);
}

void dmxseal_crypto_sha256(uint8_t digest[32], const dmxseal_span *parts, size_t count)
{
    hash_parts(digest, parts, count);
    dxs_wipe_stack(STACK_DEPTH);
}

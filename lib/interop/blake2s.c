#include "interop/blake2s.h"

#include "base/bytes.h"
#include "crypto/stack.h"

enum { STACK_DEPTH = 512, BLOCK = 64, KEY_SIZE = 32, ROUNDS = 10 };

static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static const uint8_t sigma[ROUNDS][16] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                          {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
                                          {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
                                          {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
                                          {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
                                          {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
                                          {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
                                          {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
                                          {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
                                          {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};

static inline uint32_t rotated(uint32_t x, unsigned bits) { return x >> bits | x << (32 - bits); }

/* The function G. A macro, because -Os would call a function and keep the state in memory. */
#define MIX(a, b, c, d, x, y)                                                                      \
    ((a) += (b) + (x), (d) = rotated((d) ^ (a), 16), (c) += (d), (b) = rotated((b) ^ (c), 12),     \
     (a) += (b) + (y), (d) = rotated((d) ^ (a), 8), (c) += (d), (b) = rotated((b) ^ (c), 7))

/* `count` is the bytes so far, with this block's. */
static void compress(uint32_t hash[8], const uint8_t block[BLOCK], size_t count, bool last)
{
    uint32_t m[16], v[16];

    for (size_t i = 0; i < 16; i++)
        m[i] = load_le32(block + 4 * i);
    DXS_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        v[i] = hash[i];
        v[i + 8] = initial[i];
    }
    v[12] ^= (uint32_t)count;
    v[14] ^= last ? UINT32_MAX : 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const uint8_t *s = sigma[round];

        MIX(v[0], v[4], v[8], v[12], m[s[0]], m[s[1]]);
        MIX(v[1], v[5], v[9], v[13], m[s[2]], m[s[3]]);
        MIX(v[2], v[6], v[10], v[14], m[s[4]], m[s[5]]);
        MIX(v[3], v[7], v[11], v[15], m[s[6]], m[s[7]]);
        MIX(v[0], v[5], v[10], v[15], m[s[8]], m[s[9]]);
        MIX(v[1], v[6], v[11], v[12], m[s[10]], m[s[11]]);
        MIX(v[2], v[7], v[8], v[13], m[s[12]], m[s[13]]);
        MIX(v[3], v[4], v[9], v[14], m[s[14]], m[s[15]]);
    }
    DXS_UNROLLED
    for (size_t i = 0; i < 8; i++)
        hash[i] ^= v[i] ^ v[i + 8];
}

static void compress_padded(uint32_t hash[8], const uint8_t *bytes, size_t size, size_t count,
                            bool last)
{
    uint8_t block[BLOCK] = {0};

    memcpy(block, bytes, size);
    compress(hash, block, count, last);
}

DXS_OWN_FRAME static void hash_bytes(uint8_t *digest, size_t digest_size, const uint8_t *key,
                                     const uint8_t *bytes, size_t size)
{
    uint32_t hash[8];
    size_t count = key ? BLOCK : 0;

    memcpy(hash, initial, sizeof hash);
    hash[0] ^= 0x01010000U | (key ? (uint32_t)KEY_SIZE << 8 : 0) | (uint32_t)digest_size;
    if (key)
        compress_padded(hash, key, KEY_SIZE, count, false);
    for (; size > BLOCK; bytes += BLOCK, size -= BLOCK) {
        count += BLOCK;
        compress(hash, bytes, count, false);
    }
    compress_padded(hash, bytes, size, count + size, true);
    for (size_t i = 0; i < digest_size / 4; i++)
        store_le32(digest + 4 * i, hash[i]);
}

void dxs_blake2s(uint8_t *digest, size_t digest_size, const uint8_t *key, const uint8_t *bytes,
                 size_t size)
{
    hash_bytes(digest, digest_size, key, bytes, size);
    dxs_wipe_stack(STACK_DEPTH);
}

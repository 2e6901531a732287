#include "tests/m33/runner/runner.h"

#include "crypto/poly1305.h"
#include "dmxseal/box.h"
#include "dmxseal/crypto.h"

/* In the order of backends.py's Operation. */
enum {
    SEAL,
    OPEN,
    X25519,
    SHA256,
    BOX_SEAL,
    BOX_OPEN,
    POLY1305,
    POLY1305_BLOCKS,
    ADD_SCALED,
    SUBTRACT,
    MULTIPLY
};

/* The digest is written over the first part, as the seam allows. */
static void sha256(const struct argument *a)
{
    const dmxseal_span parts[] = {
        {a[0].bytes, load_le32(a[1].bytes)}, {NULL, 0}, {a[2].bytes, a[2].size}};

    dmxseal_crypto_sha256(a[0].bytes, parts, DXS_COUNT(parts));
}

static uint64_t load_id(const uint8_t *p)
{
    return (uint64_t)load_le32(p + 4) << 32 | load_le32(p);
}

#if defined(WITH_PRIMITIVES)
static void poly1305(uint8_t tag[16], const struct argument *message, const uint8_t key[32])
{
    static const uint8_t zeros[DXS_POLY1305_BLOCK];
    struct dxs_poly1305 poly;
    uint32_t words[4];

    dxs_poly1305_start(&poly, key);
    dxs_poly1305_blocks(&poly, message->bytes, message->size / DXS_POLY1305_BLOCK);
    dxs_poly1305_blocks(&poly, zeros, 1);
    dxs_poly1305_finish(&poly, key + 16, words);
    memcpy(tag, words, sizeof words);
}

/* The structs that these take are sent as bytes, on a word boundary. */
static uint32_t call_primitive(uint32_t operation, const struct argument *a)
{
    void *const first = a[0].bytes;
    const void *const second = a[1].bytes;

    if (operation == POLY1305)
        poly1305(a[0].bytes, &a[1], a[2].bytes);
    else if (operation == POLY1305_BLOCKS)
        dxs_poly1305_blocks(first, a[1].bytes, a[1].size / DXS_POLY1305_BLOCK);
    else if (operation == ADD_SCALED)
        dxs_field_add_scaled(first, first, second, load_le32(a[2].bytes));
    else if (operation == SUBTRACT)
        dxs_field_subtract(first, first, second);
    else if (operation == MULTIPLY)
        dxs_field_multiply(first, first, second);
    return operation <= MULTIPLY;
}
#endif

uint32_t call(uint32_t operation, const struct argument *a)
{
    switch (operation) {
    case SEAL:
        dmxseal_crypto_seal(a[0].bytes, a[0].size, a[1].bytes, a[2].size ? a[2].bytes : NULL,
                            a[2].size, a[3].bytes, a[4].bytes);
        return 1;
    case OPEN:
        return dmxseal_crypto_open(a[0].bytes, a[0].size, a[1].bytes, a[2].bytes, a[2].size,
                                   a[3].bytes, a[4].bytes);
    case X25519:
        return dmxseal_crypto_x25519(a[0].bytes, a[1].bytes, a[2].bytes);
    case SHA256:
        sha256(a);
        return 1;
    case BOX_SEAL:
        return dmxseal_box_seal(a[0].bytes, a[1].bytes, a[1].size, load_id(a[2].bytes),
                                (const char *)a[3].bytes, a[4].bytes, a[5].bytes) == 0;
    case BOX_OPEN:
        return dmxseal_box_open(a[0].bytes, a[1].bytes, a[1].size, load_id(a[2].bytes),
                                (const char *)a[3].bytes, a[4].bytes) == 0;
    default:
#if defined(WITH_PRIMITIVES)
        return call_primitive(operation, a);
#else
        return 0;
#endif
    }
}

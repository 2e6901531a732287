/* libhydrogen's secretbox: a duplex over Gimli. A box is a 20-byte synthetic IV, a 16-byte tag
 * and the ciphertext. Sealing takes one pass to derive the IV and another to encrypt. */
#include "dmxseal/box.h"

#include "base/bytes.h"
#include "crypto/gimli.h"
#include "crypto/stack.h"

enum { RATE = 16, IV_SIZE = 20, TAG_SIZE = 16, STACK_DEPTH = 384 };

/* What each permutation is for, mixed into the state's last byte. */
enum { DOMAIN_HEADER = 0x01, DOMAIN_PAYLOAD = 0x02 };

/* The bytes that set the two passes apart. */
struct pass {
    uint8_t key_domain, padding, final_domain;
};
static const struct pass iv_pass = {0xfe, 0x1f, 0xf8};
static const struct pass cipher_pass = {0xff, 0x01, 0x08};

struct duplex {
    uint32_t state[12];
    uint64_t id;
    const uint8_t *context, *key;
};

static inline uint8_t byte_at(const uint32_t *words, size_t at)
{
    return (uint8_t)(words[at / 4] >> at % 4 * 8);
}

static inline void mix_byte(uint32_t *words, size_t at, uint8_t byte)
{
    words[at / 4] ^= (uint32_t)byte << at % 4 * 8;
}

static inline void mix_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] ^= load_le32(bytes + 4 * i);
}

static inline void permute(uint32_t state[12], uint8_t domain)
{
    mix_byte(state, 47, domain);
    dxs_gimli(state);
}

static void start(struct duplex *duplex, const struct pass *pass, const uint8_t iv[IV_SIZE])
{
    static const uint8_t prefix[8] = {6, 's', 'b', 'x', '2', '5', '6', 8};
    uint32_t *const state = duplex->state;

    for (size_t i = 0; i < 12; i++)
        state[i] = 0;
    mix_words(state, prefix, 2);
    mix_words(state + 2, duplex->context, 2);
    permute(state, DOMAIN_HEADER);
    for (size_t at = 0; at < 32; at += RATE) {
        mix_words(state, duplex->key + at, 4);
        permute(state, pass->key_domain);
    }
    state[0] ^= load_le32(iv) << 8 | IV_SIZE;
    mix_words(state + 1, iv + 3, 3);
    permute(state, DOMAIN_HEADER);
    /* The IV's last byte and the id's first share a place, which is why ids can be aliased. */
    mix_words(state, iv + 15, 1);
    state[1] ^= iv[19] ^ (uint32_t)duplex->id;
    state[2] ^= (uint32_t)(duplex->id >> 32);
    permute(state, DOMAIN_HEADER);
}

/* `rest` bytes of the last piece have been mixed in. Leaves the IV or the tag from word 4 on. */
static void finish(struct duplex *duplex, const struct pass *pass, size_t rest)
{
    mix_byte(duplex->state, rest, pass->padding);
    mix_byte(duplex->state, RATE - 1, 0x80);
    permute(duplex->state, DOMAIN_PAYLOAD);
    for (unsigned i = 0; i < 2; i++) {
        mix_words(duplex->state + 4, duplex->key, 8);
        permute(duplex->state, pass->final_domain);
    }
}

/* One pass of sealing. The ciphertext is written to `out` unless that is NULL. */
static void absorb(struct duplex *duplex, const struct pass *pass, const uint8_t iv[IV_SIZE],
                   uint8_t *out, const uint8_t *message, size_t size)
{
    uint32_t *const state = duplex->state;
    size_t at = 0;

    start(duplex, pass, iv);
    for (; size - at >= RATE; at += RATE) {
        mix_words(state, message + at, 4);
        for (size_t i = 0; out && i < 4; i++)
            store_le32(out + at + 4 * i, state[i]);
        permute(state, DOMAIN_PAYLOAD);
    }
    for (; at < size; at++) {
        mix_byte(state, at % RATE, message[at]);
        if (out)
            out[at] = byte_at(state, at % RATE);
    }
    finish(duplex, pass, size % RATE);
}

static void decrypt(struct duplex *duplex, uint8_t *out, const uint8_t *text, size_t size)
{
    uint32_t *const state = duplex->state;
    size_t at = 0;

    for (; size - at >= RATE; at += RATE) {
        DXS_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const uint32_t word = load_le32(text + at + 4 * i);

            store_le32(out + at + 4 * i, state[i] ^ word);
            state[i] = word;
        }
        permute(state, DOMAIN_PAYLOAD);
    }
    for (; at < size; at++) {
        out[at] = text[at] ^ byte_at(state, at % RATE);
        mix_byte(state, at % RATE, out[at]);
    }
    finish(duplex, &cipher_pass, size % RATE);
}

/* Working upwards is safe unless `to` begins inside `from`. Then this moves the bytes first. */
static const uint8_t *safe_source(uint8_t *to, const uint8_t *from, size_t size)
{
    if (to != from && (uintptr_t)to - (uintptr_t)from < size)
        return memmove(to, from, size);
    return from;
}

DXS_OWN_FRAME static void seal_box(uint8_t *box, const uint8_t *message, size_t size, uint64_t id,
                                   const char *context, const uint8_t *key, const uint8_t *random)
{
    struct duplex duplex = {.id = id, .context = (const uint8_t *)context, .key = key};
    uint8_t *const text = box + DMXSEAL_BOX_OVERHEAD;
    uint8_t iv[IV_SIZE];

    absorb(&duplex, &iv_pass, random, NULL, message, size);
    for (size_t i = 0; i < IV_SIZE / 4; i++)
        store_le32(iv + 4 * i, duplex.state[4 + i]);
    absorb(&duplex, &cipher_pass, iv, text, safe_source(text, message, size), size);
    memcpy(box, iv, IV_SIZE);
    for (size_t i = 0; i < TAG_SIZE / 4; i++)
        store_le32(box + IV_SIZE + 4 * i, duplex.state[4 + i]);
}

DXS_OWN_FRAME static bool open_box(uint8_t *message, const uint8_t *box, size_t size, uint64_t id,
                                   const char *context, const uint8_t *key)
{
    struct duplex duplex = {.id = id, .context = (const uint8_t *)context, .key = key};
    uint8_t tag[TAG_SIZE];
    volatile uint32_t difference = 0; /* So that the compiler cannot stop at the first. */

    memcpy(tag, box + IV_SIZE, TAG_SIZE);
    start(&duplex, &cipher_pass, box);
    decrypt(&duplex, message, safe_source(message, box + DMXSEAL_BOX_OVERHEAD, size), size);
    for (size_t i = 0; i < TAG_SIZE / 4; i++)
        difference |= duplex.state[4 + i] ^ load_le32(tag + 4 * i);
    return difference == 0;
}

int dmxseal_box_seal(uint8_t *box, const void *message, size_t message_size, uint64_t id,
                     const char context[8], const uint8_t key[32], const uint8_t random[20])
{
    if (message_size > SIZE_MAX - DMXSEAL_BOX_OVERHEAD)
        return -1;
    seal_box(box, message, message_size, id, context, key, random);
    dxs_wipe_stack(STACK_DEPTH);
    return 0;
}

int dmxseal_box_open(void *message, const uint8_t *box, size_t box_size, uint64_t id,
                     const char context[8], const uint8_t key[32])
{
    if (box_size < DMXSEAL_BOX_OVERHEAD)
        return -1;

    const size_t size = box_size - DMXSEAL_BOX_OVERHEAD;
    const bool genuine = open_box(message, box, size, id, context, key);

    dxs_wipe_stack(STACK_DEPTH);
    if (!genuine && size > 0)
        dmxseal_wipe(message, size);
    return genuine ? 0 : -1;
}

/* The backend for hosts. */
#include "dmxseal/crypto.h"

#include "crypto/backend.h"

#if defined(DMXSEAL_CRYPTO_SODIUM)
#include <sodium.h>

#include "crypto/compiler.h"
#include "crypto/vector/vector.h"
#include "dmxseal/base.h"

/* The depth holds the key stream, Poly1305's copy of the message, and what is spilled. */
enum { STACK_DEPTH = 5120, BLOCK_SIZE = 64 };

bool dmxseal_crypto_init(void) { return sodium_init() >= 0; }

/* Not sodium_stackzero(), whose three more pages of code a lone datagram would have to fetch. */
DXS_OWN_FRAME static void wipe_stack(void)
{
    uint8_t below[STACK_DEPTH];

    dmxseal_wipe(below, sizeof below);
}

/* NULL leaves the text to libsodium. */
static const struct dxs_vector_cipher *cipher_for(size_t size, size_t associated_size)
{
    return size <= DXS_VECTOR_TEXT_MAX && associated_size <= DXS_VECTOR_ASSOCIATED_MAX
               ? dxs_vector_cipher()
               : NULL;
}

DXS_OWN_FRAME static void seal_text(const struct dxs_vector_cipher *cipher, uint8_t *text,
                                    size_t size, uint8_t tag[16], const uint8_t *associated,
                                    size_t associated_size, const uint8_t nonce[12],
                                    const uint8_t key[32])
{
    _Alignas(BLOCK_SIZE) uint8_t stream[DXS_VECTOR_STREAM_SIZE];

    cipher->key_stream(stream, BLOCK_SIZE + size, nonce, key);
    cipher->xor_into(text, stream + BLOCK_SIZE, size);
    cipher->authenticate(tag, text, size, associated, associated_size, stream);
}

DXS_OWN_FRAME static bool open_text(const struct dxs_vector_cipher *cipher, uint8_t *text,
                                    size_t size, const uint8_t tag[16], const uint8_t *associated,
                                    size_t associated_size, const uint8_t nonce[12],
                                    const uint8_t key[32])
{
    _Alignas(BLOCK_SIZE) uint8_t stream[DXS_VECTOR_STREAM_SIZE];
    uint8_t expected[16];

    cipher->key_stream(stream, BLOCK_SIZE + size, nonce, key);
    cipher->authenticate(expected, text, size, associated, associated_size, stream);
    if (crypto_verify_16(expected, tag) != 0)
        return false;
    cipher->xor_into(text, stream + BLOCK_SIZE, size);
    return true;
}

void dmxseal_crypto_seal(uint8_t *text, size_t size, uint8_t tag[16], const uint8_t *associated,
                         size_t associated_size, const uint8_t nonce[12], const uint8_t key[32])
{
    const struct dxs_vector_cipher *const cipher = cipher_for(size, associated_size);

    if (!cipher) {
        crypto_aead_chacha20poly1305_ietf_encrypt_detached(text, tag, NULL, text, size, associated,
                                                           associated_size, NULL, nonce, key);
        return;
    }
    seal_text(cipher, text, size, tag, associated, associated_size, nonce, key);
    wipe_stack();
}

bool dmxseal_crypto_open(uint8_t *text, size_t size, const uint8_t tag[16],
                         const uint8_t *associated, size_t associated_size, const uint8_t nonce[12],
                         const uint8_t key[32])
{
    const struct dxs_vector_cipher *const cipher = cipher_for(size, associated_size);

    if (!cipher)
        return crypto_aead_chacha20poly1305_ietf_decrypt_detached(
                   text, NULL, text, size, tag, associated, associated_size, nonce, key) == 0;

    const bool genuine =
        open_text(cipher, text, size, tag, associated, associated_size, nonce, key);

    wipe_stack();
    return genuine;
}

bool dmxseal_crypto_x25519(uint8_t result[32], const uint8_t scalar[32], const uint8_t point[32])
{
    return crypto_scalarmult_curve25519(result, scalar, point) == 0;
}

#if !defined(DMXSEAL_EXTERNAL_SHA256)
void dmxseal_crypto_sha256(uint8_t digest[32], const dmxseal_span *parts, size_t count)
{
    crypto_hash_sha256_state state;

    crypto_hash_sha256_init(&state);
    for (size_t i = 0; i < count; i++)
        if (parts[i].size > 0)
            crypto_hash_sha256_update(&state, parts[i].bytes, parts[i].size);
    crypto_hash_sha256_final(&state, digest); /* Wipes the state. */
}
#endif
#endif

/* The backend for hosts. */
#include "dmxseal/crypto.h"

#include <sodium.h>

bool dmxseal_crypto_init(void) { return sodium_init() >= 0; }

void dmxseal_crypto_seal(uint8_t *text, size_t size, uint8_t tag[16], const uint8_t *associated,
                         size_t associated_size, const uint8_t nonce[12], const uint8_t key[32])
{
    crypto_aead_chacha20poly1305_ietf_encrypt_detached(text, tag, NULL, text, size, associated,
                                                       associated_size, NULL, nonce, key);
}

bool dmxseal_crypto_open(uint8_t *text, size_t size, const uint8_t tag[16],
                         const uint8_t *associated, size_t associated_size, const uint8_t nonce[12],
                         const uint8_t key[32])
{
    return crypto_aead_chacha20poly1305_ietf_decrypt_detached(
               text, NULL, text, size, tag, associated, associated_size, nonce, key) == 0;
}

bool dmxseal_crypto_x25519(uint8_t result[32], const uint8_t scalar[32], const uint8_t point[32])
{
    return crypto_scalarmult_curve25519(result, scalar, point) == 0;
}

void dmxseal_crypto_sha256(uint8_t digest[32], const dmxseal_span *parts, size_t count)
{
    crypto_hash_sha256_state state;

    crypto_hash_sha256_init(&state);
    for (size_t i = 0; i < count; i++)
        if (parts[i].size > 0)
            crypto_hash_sha256_update(&state, parts[i].bytes, parts[i].size);
    crypto_hash_sha256_final(&state, digest); /* Wipes the state. */
}

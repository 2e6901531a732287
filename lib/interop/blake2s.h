/* BLAKE2s (RFC 7693), as far as Pathway Secure DMX needs it. */
#ifndef DXS_INTEROP_BLAKE2S_H
#define DXS_INTEROP_BLAKE2S_H

#include <stddef.h>
#include <stdint.h>

/* `digest_size` is a multiple of 4 up to 32, `key` has 32 bytes or is NULL, and `size` is not 0. */
void dxs_blake2s(uint8_t *digest, size_t digest_size, const uint8_t *key, const uint8_t *bytes,
                 size_t size);

#endif

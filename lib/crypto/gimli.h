#ifndef DXS_CRYPTO_GIMLI_H
#define DXS_CRYPTO_GIMLI_H

#include <stdint.h>

/* The Gimli permutation, on three rows of four words. */
void dxs_gimli(uint32_t state[12]);

#endif

/* Wiping the secrets that finished functions have left on the stack, spilled registers too. */
#ifndef DXS_CRYPTO_STACK_H
#define DXS_CRYPTO_STACK_H

#include <stddef.h>

#include "crypto/compiler.h"

/* Zeroes at least `size` bytes of stack below the caller's frame: a multiple of 64, up to 512.
 * Callers name the depth that the assembly backend needs; the portable one wipes more. */
void dxs_wipe_stack(size_t size);

#endif

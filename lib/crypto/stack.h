/* Wiping the secrets that finished functions have left on the stack, spilled registers too. */
#ifndef DXS_CRYPTO_STACK_H
#define DXS_CRYPTO_STACK_H

#include <stddef.h>

#include "crypto/compiler.h"

/* Zeroes at least `size` bytes of stack below the caller's frame: a multiple of 64, up to 576.
 * Callers name the depth that GCC 12 or Clang 14 needs with the assembly backend, and some 100
 * bytes to spare. The portable backend has larger frames, and wipes more. */
void dxs_wipe_stack(size_t size);

#endif

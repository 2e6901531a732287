/* Wiping the secrets that finished functions have left on the stack, spilled registers too. */
#ifndef DXS_CRYPTO_STACK_H
#define DXS_CRYPTO_STACK_H

#include <stddef.h>

/* Keeps a function's frame below its caller's, where dxs_wipe_stack() reaches it. */
#if defined(__GNUC__)
#define DXS_OWN_FRAME __attribute__((noinline))
#else
#define DXS_OWN_FRAME
#endif

/* Zeroes at least `size` bytes of stack below the caller's frame: a multiple of 64, up to 512.
 * Callers name the depth that the assembly backend needs; the portable one wipes more. */
void dxs_wipe_stack(size_t size);

#endif

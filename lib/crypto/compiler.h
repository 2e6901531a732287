/* Requests to the compiler, where there is a way to make them. */
#ifndef DXS_CRYPTO_COMPILER_H
#define DXS_CRYPTO_COMPILER_H

/* Keeps a function's frame below its caller's, where dxs_wipe_stack() reaches it. */
#if defined(__GNUC__)
#define DXS_OWN_FRAME __attribute__((noinline))
#else
#define DXS_OWN_FRAME
#endif

/* Before a short loop whose counting would cost as much as its body. */
#if defined(__clang__)
#define DXS_UNROLLED _Pragma("unroll 16")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define DXS_UNROLLED _Pragma("GCC unroll 16")
#else
#define DXS_UNROLLED
#endif

#endif

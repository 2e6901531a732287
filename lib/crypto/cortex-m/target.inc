/* What the assembly needs of the target. backend.cmake compiles this to choose a backend. */
#if !defined(__GNUC__) || !defined(__ELF__) || !defined(__ARMEL__) || !defined(__thumb2__) || \
    __ARM_ARCH_PROFILE != 'M' || !defined(__ARM_FEATURE_DSP) || !defined(__ARM_FEATURE_UNALIGNED)
#error "The cortex-m backend needs ARMv7E-M or ARMv8-M Mainline with DSP, little-endian and with \
unaligned loads allowed. Check -mcpu, or use DMXSEAL_CRYPTO=portable."
#endif

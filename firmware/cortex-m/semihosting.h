/* Arm semihosting: an emulator or debugger acts for the program. Without one, these fault. */
#ifndef FIRMWARE_CORTEX_M_SEMIHOSTING_H
#define FIRMWARE_CORTEX_M_SEMIHOSTING_H

#include <stdint.h>

/* Any operation of the specification. `argument` usually points at a block of words. */
int32_t semihosting_call(uint32_t operation, const void *argument);

/* QEMU prints it on standard error. */
void semihosting_print(const char *text);

#endif

/* A program that makes the crypto calls it is asked for, so that one set of tests can try every
 * backend, on the host and under QEMU. backends.py describes the requests and replies. */
#ifndef TESTS_M33_RUNNER_RUNNER_H
#define TESTS_M33_RUNNER_RUNNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARGUMENTS_MAX = 6 };

struct argument {
    uint8_t *bytes;
    size_t size;
};

/* Returns the call's result, or 1 if it has none. */
uint32_t call(uint32_t operation, const struct argument *arguments);

/* From host.c or qemu.c. take() returns false at the end of the requests. */
bool take(void *bytes, size_t size);
void give(const void *bytes, size_t size);

/* Makes the call on a painted stack, and copies out what it left there. Only qemu.c can. */
enum { RESIDUE_WORDS = 512 };
uint32_t call_and_look(uint32_t operation, const struct argument *arguments,
                       uint32_t residue[RESIDUE_WORDS]);

#endif

/* cmocka, with the headers that it needs first, and repeatable randomness. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* SplitMix64. `state` starts as the seed. */
uint64_t seeded_next(uint64_t *state);
void seeded_fill(uint64_t *state, void *bytes, size_t size);

#endif

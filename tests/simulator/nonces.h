/* Watches every use of the cipher for a key and nonce that were used before. */
#ifndef TESTS_SIMULATOR_NONCES_H
#define TESTS_SIMULATOR_NONCES_H

#include <stdbool.h>

void nonces_reset(void);
bool nonces_repeated(void);

#endif

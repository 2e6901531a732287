/* The member's seed, from the board's noise source. */
#ifndef FIRMWARE_NODE_SEED_H
#define FIRMWARE_NODE_SEED_H

#include "dmxseal/base.h"

enum { SEED_SIZE = 32 };

/* Hashes 8192 raw samples. Returns false, with `seed` zeroed, if the source looks broken. */
DMXSEAL_MUST_USE bool seed_gather(uint8_t seed[SEED_SIZE]);

#endif

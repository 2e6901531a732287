/* The secretbox of libhydrogen, byte for byte: one message under one shared key.
 *
 * Links do not use it. A box can be replayed for ever, and its id does not wholly prevent that:
 * without the key, anyone can turn a box for one id into a valid box for any id that differs only
 * in the lowest byte. Keep a counter out of that byte, or put it inside the message. */
#ifndef DMXSEAL_BOX_H
#define DMXSEAL_BOX_H

#include "dmxseal/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { DMXSEAL_BOX_OVERHEAD = 36 }; /* A box is this much larger than its message. */

/* Writes message_size + DMXSEAL_BOX_OVERHEAD bytes and returns 0, or -1 if that sum overflows.
 * `id` and `context` (8 bytes, with no terminator) are not sent, and must be the same to open it.
 * `random` should be new for each box; if it is not, equal messages give equal boxes.
 * `message` may overlap `box`. */
DMXSEAL_API int dmxseal_box_seal(uint8_t *box, const void *message, size_t message_size,
                                 uint64_t id, const char context[8], const uint8_t key[32],
                                 const uint8_t random[20]);

/* Writes box_size - DMXSEAL_BOX_OVERHEAD bytes and returns 0. If the box is not genuine it zeroes
 * them and returns -1; if it is too short to be a box it writes nothing and returns -1.
 * `message` may overlap `box`. */
DMXSEAL_API DMXSEAL_MUST_USE int dmxseal_box_open(void *message, const uint8_t *box,
                                                  size_t box_size, uint64_t id,
                                                  const char context[8], const uint8_t key[32]);

#ifdef __cplusplus
}
#endif
#endif

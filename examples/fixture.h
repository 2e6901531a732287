/* A fixture that takes one universe of encrypted sACN. docs/embedding.md walks through it. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <dmxseal/base.h>

/* `key_text` is the content of a device key's file, and `seed` is secret and new at each start. */
bool fixture_start(const char *key_text, size_t key_size, const uint8_t seed[32],
                   uint16_t universe);

/* Call it from the main loop, at least every 100 ms. */
void fixture_poll(void);

/* The rest of the firmware supplies these. Both UDP calls use one socket. */
uint64_t platform_milliseconds(void);
/* Returns the size of the next datagram, or 0. */
size_t platform_udp_receive(dmxseal_address *from, uint8_t *datagram, size_t capacity);
void platform_udp_send(const dmxseal_address *to, const uint8_t *datagram, size_t size);
void platform_show_levels(const uint8_t levels[512]);

#endif

/* SPI0, on the W5500's pins. */
#ifndef RP2350_SPI_H
#define RP2350_SPI_H

#include <stddef.h>
#include <stdint.h>

void spi_start(void);

/* Sends `out`, or zeros if it is NULL, and stores what comes back in `in` unless that is NULL. */
void spi_exchange(const uint8_t *out, uint8_t *in, size_t size);

#endif

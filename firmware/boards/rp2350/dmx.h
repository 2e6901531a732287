/* The board_dmx_ and board_rdm_ functions: two UARTs, each kept going by its own alarm. */
#ifndef RP2350_DMX_H
#define RP2350_DMX_H

#include <stdbool.h>

/* Drives both lines at mark. */
void dmx_start(void);

/* Whether an RDM request has finished since the last call. */
bool dmx_take_news(void);

#endif

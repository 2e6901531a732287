/* What the files of the mps2-an505 board share. */
#ifndef FIRMWARE_MPS2_AN505_MACHINE_H
#define FIRMWARE_MPS2_AN505_MACHINE_H

#include "base/bytes.h"
#include "board.h"

static inline volatile uint32_t *word_at(uintptr_t address)
{
    return (volatile uint32_t *)address; /* NOLINT(performance-no-int-to-ptr): a register. */
}

static inline void interrupts_off(void) { __asm__ volatile("cpsid i" ::: "memory"); }

static inline void interrupts_on(void) { __asm__ volatile("cpsie i" ::: "memory"); }

void host_start(void);
void dmx_start(void);

/* Interrupt handlers, which never interrupt each other. */
void dmx_tick(uint64_t now);
void dmx_receive(void);

#endif

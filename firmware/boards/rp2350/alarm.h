/* The timer's alarms, which are the firmware's only interrupts. They share one priority, and go
 * on while flash is written, so every handler is IN_RAM. */
#ifndef RP2350_ALARM_H
#define RP2350_ALARM_H

#include "chip.h"

enum alarm { ALARM_DMX1, ALARM_DMX2, ALARM_WAKE, ALARM_COUNT };

enum { ALARM_DELAY_MIN_US = 8 };

/* Returns the microseconds until its next call: at least ALARM_DELAY_MIN_US. */
typedef uint32_t alarm_handler(enum alarm alarm);

/* Calls the handler soon, and from then on when it asks. */
void alarm_start(enum alarm alarm, alarm_handler *handler);

static ALWAYS_INLINE void interrupts_off(void) { __asm__ volatile("cpsid i" ::: "memory"); }

static ALWAYS_INLINE void interrupts_on(void) { __asm__ volatile("cpsie i" ::: "memory"); }

#endif

#include "alarm.h"

enum { FIRST_INTERRUPT = 16, FIRST_DELAY_US = 1000 };

/* In RAM, and aligned to the size that a table for all 52 interrupts would have. */
static _Alignas(512) void (*vectors[FIRST_INTERRUPT + ALARM_COUNT])(void);
static alarm_handler *handlers[ALARM_COUNT];

/* An alarm fires on equality, so one set for a moment already past would be 71 minutes late.
 * Nothing may interrupt this. */
static ALWAYS_INLINE void arm(uint32_t alarm, uint32_t delay_us)
{
    *reg(TIMER_ALARM0 + 4 * alarm) = chip_short_time_us() + delay_us;
}

IN_RAM static void on_alarm(void)
{
    uint32_t exception;

    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    const uint32_t alarm = exception - FIRST_INTERRUPT;
    *reg(TIMER_INTR) = 1U << alarm;
    arm(alarm, handlers[alarm]((enum alarm)alarm));
}

void alarm_start(enum alarm alarm, alarm_handler *handler)
{
    interrupts_off();
    for (unsigned i = 0; i < FIRST_INTERRUPT + ALARM_COUNT; i++)
        vectors[i] = i < FIRST_INTERRUPT ? chip_restart : on_alarm;
    *reg(SCB_VTOR) = (uint32_t)(uintptr_t)vectors;
    __asm__ volatile("dsb" ::: "memory");

    handlers[alarm] = handler;
    reg_set(TIMER_INTE, 1U << alarm);
    *reg(NVIC_ISER0) = 1U << alarm;
    arm(alarm, FIRST_DELAY_US);
    interrupts_on();
}

/* Time, interrupts and the watchdog. */
#include "machine.h"

#include "cortex-m/start.h"

enum { TICKS_PER_MS = 20000, WATCHDOG_MS = 2000, UART0_RX_IRQ = 32, UART1_RX_IRQ = 34 };
enum { TIMER_CONTROL = 0x50000000, TIMER_VALUE = 0x50000004, TIMER_RELOAD = 0x50000008 };
enum { SYSTICK_RUN = 7, SYSTEM_RESET = 0x05fa0004 };

static const uintptr_t systick_control = 0xe000e010;
static const uintptr_t systick_reload = 0xe000e014;
static const uintptr_t enable_irqs_from_32 = 0xe000e104;
static const uintptr_t reset_control = 0xe000ed0c;

__attribute__((used, section(".vectors.interrupts"))) static void (*const vectors[])(void) = {
    [UART0_RX_IRQ] = dmx_receive, [UART1_RX_IRQ] = dmx_receive};

static uint64_t milliseconds;
static uint32_t counted_to = UINT32_MAX;
static volatile uint32_t hungry_ticks;

/* QEMU drops interrupts when its host is busy, so time comes from a counter. */
static uint64_t read_clock(void)
{
    const uint32_t passed = (counted_to - *word_at(TIMER_VALUE)) / TICKS_PER_MS;

    counted_to -= passed * TICKS_PER_MS;
    milliseconds += passed;
    return milliseconds;
}

uint64_t board_now(void)
{
    interrupts_off();
    const uint64_t now = read_clock();
    interrupts_on();
    return now;
}

/* The watchdog counts interrupts, so that a busy host does not restart the node. */
void systick_handler(void)
{
    if (++hungry_ticks > WATCHDOG_MS)
        *word_at(reset_control) = SYSTEM_RESET;
    dmx_tick(read_clock());
}

void board_feed_watchdog(void) { hungry_ticks = 0; }

/* Ethernet is polled, at the latest after the next tick. */
void board_wait(uint64_t until)
{
    (void)until;
    __asm__ volatile("wfi");
}

void board_start(void)
{
    host_start();
    dmx_start();
    *word_at(TIMER_RELOAD) = UINT32_MAX;
    *word_at(TIMER_VALUE) = UINT32_MAX;
    *word_at(TIMER_CONTROL) = 1;
    *word_at(systick_reload) = TICKS_PER_MS - 1;
    *word_at(systick_control) = SYSTICK_RUN;
    *word_at(enable_irqs_from_32) = 1U << (UART0_RX_IRQ - 32) | 1U << (UART1_RX_IRQ - 32);
}

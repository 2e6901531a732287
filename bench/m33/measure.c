#include "bench/m33/measure.h"

#include "firmware/cortex-m/semihosting.h"
#include "firmware/cortex-m/stack.h"
#include "firmware/cortex-m/start.h"

/* The timer counts down at 20 MHz, and each instruction takes 2^7 ns. */
enum { TICK_NS = 50, INSTRUCTION_NS = 128, PAINTED_WORDS = 2048 };

struct timer {
    uint32_t control, value, reload;
};
static volatile struct timer *const timer = (volatile struct timer *)0x50000000;

static uint32_t overhead;

uint32_t measure_ticks(void) { return ~timer->value; }

uint32_t mean_instructions(uint64_t ticks, uint32_t count)
{
    const uint64_t divisor = (uint64_t)count * INSTRUCTION_NS;

    return (uint32_t)((ticks * TICK_NS + divisor / 2) / divisor);
}

__attribute__((noinline)) struct cost measure(void (*volatile run)(void *context), void *context)
{
    const volatile uint32_t *const painted = stack_paint(PAINTED_WORDS);
    const uint32_t before = timer->value;

    run(context);
    const uint32_t ticks = before - timer->value;
    const uint32_t stack_bytes = stack_used(painted, PAINTED_WORDS);

    return (struct cost){mean_instructions(ticks, 1) - overhead, stack_bytes};
}

static void nothing(void *context) { (void)context; }

static void a_thousand_instructions(void *context)
{
    (void)context;
    __asm__ volatile(".rept 1000\n nop\n .endr");
}

void measure_start(void)
{
    timer->reload = timer->value = UINT32_MAX;
    timer->control = 1;
    overhead = measure(nothing, NULL).instructions;
    require(measure(a_thousand_instructions, NULL).instructions == 1000,
            "the clock counts instructions");
}

void seeded_bytes(uint8_t *bytes, size_t size)
{
    static uint32_t state;

    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24);
    }
}

void report(const char *key, uint32_t value)
{
    char text[sizeof "=4294967295\n"] = {[sizeof text - 2] = '\n'};
    char *at = text + sizeof text - 2;

    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    *--at = '=';
    semihosting_print(key);
    semihosting_print(at);
}

void require(bool holds, const char *what)
{
    if (holds)
        return;
    semihosting_print("This did not hold: ");
    semihosting_print(what);
    semihosting_print("\n");
    halt(1);
}

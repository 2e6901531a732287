/* Counting instructions and stack on QEMU's mps2-an505, which must run with -icount shift=7. */
#ifndef BENCH_M33_MEASURE_H
#define BENCH_M33_MEASURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cost {
    uint32_t instructions, stack_bytes;
};

/* Starts the clock, and checks it against a known number of instructions. */
void measure_start(void);

/* The cost of run(context), less the instructions of an empty function. */
struct cost measure(void (*run)(void *context), void *context);

uint32_t measure_ticks(void);
uint32_t mean_instructions(uint64_t ticks, uint32_t count);

/* The same bytes on every run. */
void seeded_bytes(uint8_t *bytes, size_t size);

/* Prints "key=value" for report.py. */
void report(const char *key, uint32_t value);

/* Ends the run with a failure unless `holds`. */
void require(bool holds, const char *what);

#endif

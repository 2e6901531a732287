/* What start.c and sections.ld give a program, and what they ask of it. */
#ifndef FIRMWARE_CORTEX_M_START_H
#define FIRMWARE_CORTEX_M_START_H

#include <stdint.h>

/* The stack grows down from stack_top, which is the end of RAM, towards stack_limit. */
extern uint32_t stack_limit[], stack_top[];

void reset_handler(void);
int main(void);

/* Called with what main() returns, or with 1 after a fault. semihosting.c defines it for QEMU;
 * a real board defines its own. */
_Noreturn void halt(int status);

/* Each of these is a fault unless the program defines it. The handlers of external interrupts,
 * from number 0 on, go in an array in the section ".vectors.interrupts". */
void systick_handler(void);
void pendsv_handler(void);

#endif

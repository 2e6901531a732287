/* From reset to main(). */
#include "firmware/cortex-m/start.h"

extern const uint32_t data_image[];
extern uint32_t data_start[], data_end[], bss_start[], bss_end[];

void reset_handler(void)
{
    const uint32_t *from = data_image;

    for (uint32_t *to = data_start; (uintptr_t)to < (uintptr_t)data_end; to++)
        *to = *from++;
    for (uint32_t *to = bss_start; (uintptr_t)to < (uintptr_t)bss_end; to++)
        *to = 0;
    halt(main());
}

static void fault_handler(void) { halt(1); }

void systick_handler(void) __attribute__((weak, alias("fault_handler")));
void pendsv_handler(void) __attribute__((weak, alias("fault_handler")));

__attribute__((used, section(".vectors"))) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_top,
             {reset_handler, fault_handler, fault_handler, fault_handler, fault_handler,
              fault_handler, fault_handler, fault_handler, fault_handler, fault_handler,
              fault_handler, fault_handler, fault_handler, pendsv_handler, systick_handler}};

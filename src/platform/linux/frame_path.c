#include "platform/linux/frame_path.h"

#include <stddef.h>

#include "common/memory.h"
#include "platform/clock.h"

enum { PAUSE_MS = 2, CACHE_LINE_SIZE = 64, SECOND_LEVEL_CACHE = 2, STACK_USED = 8192 };

/* From frame_path.ld. Both are NULL in a program that is linked without it. */
extern const char frame_path_start[] __attribute__((weak)), frame_path_end[] __attribute__((weak));

void frame_path_fetch(void)
{
    static uint64_t last_ms;
    const uint64_t now = clock_now();
    const size_t size = (uintptr_t)frame_path_end - (uintptr_t)frame_path_start;

    if (now - last_ms >= PAUSE_MS) {
        prefetch((const char *)__builtin_frame_address(0) - STACK_USED, STACK_USED);
        for (size_t at = 0; at < size; at += CACHE_LINE_SIZE)
            __builtin_prefetch(frame_path_start + at, 0, SECOND_LEVEL_CACHE);
    }
    last_ms = now;
}

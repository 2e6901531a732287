/* The signals that stop and reload a daemon, as supervisor_open() describes them. */
#ifndef PLATFORM_POSIX_STOP_SIGNALS_H
#define PLATFORM_POSIX_STOP_SIGNALS_H

#include "platform/loop.h"

struct stop_signals {
    struct event *on_interrupt, *on_terminate, *on_hang_up;
};

void stop_signals_open(struct stop_signals *self, struct event_base *loop, loop_callback *on_stop,
                       loop_callback *on_reload, void *context);
void stop_signals_close(struct stop_signals *self);

#endif

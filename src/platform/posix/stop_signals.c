#include "platform/posix/stop_signals.h"

#include <signal.h>

void stop_signals_open(struct stop_signals *self, struct event_base *loop, loop_callback *on_stop,
                       loop_callback *on_reload, void *context)
{
    signal(SIGPIPE, SIG_IGN);
    self->on_interrupt = loop_on_signal(loop, SIGINT, on_stop, context);
    self->on_terminate = loop_on_signal(loop, SIGTERM, on_stop, context);
    self->on_hang_up = on_reload ? loop_on_signal(loop, SIGHUP, on_reload, context) : NULL;
}

void stop_signals_close(struct stop_signals *self)
{
    loop_cancel(&self->on_interrupt);
    loop_cancel(&self->on_terminate);
    loop_cancel(&self->on_hang_up);
}

#include "gateway/os/loop.h"

#include <stdio.h>
#include <stdlib.h>

#include "gateway/os/clock.h"

static void *must(void *memory)
{
    if (!memory) {
        fputs("dmxseal: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *must_allocate(size_t count, size_t size) { return must(calloc(count ? count : 1, size)); }

struct event *loop_on_readable(struct event_base *loop, int descriptor, event_callback_fn callback,
                               void *context)
{
    struct event *event =
        must(event_new(loop, descriptor, EV_READ | EV_PERSIST, callback, context));

    event_add(event, NULL);
    return event;
}

struct event *loop_every(struct event_base *loop, uint64_t ms, event_callback_fn callback,
                         void *context)
{
    struct event *event = must(event_new(loop, -1, EV_PERSIST, callback, context));
    const struct timeval period = clock_interval(ms);

    event_add(event, &period);
    return event;
}

struct event *loop_on_signal(struct event_base *loop, int number, event_callback_fn callback,
                             void *context)
{
    struct event *event = must(evsignal_new(loop, number, callback, context));

    event_add(event, NULL);
    return event;
}

struct event *loop_timer(struct event_base *loop, event_callback_fn callback, void *context)
{
    return must(evtimer_new(loop, callback, context));
}

void loop_cancel(struct event **event)
{
    if (*event)
        event_free(*event);
    *event = NULL;
}

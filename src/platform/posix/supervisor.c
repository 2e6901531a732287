/* launchd and rc know a daemon only by its process and its signals. It runs as whoever they say,
 * at the priority that they give it. */
#include "platform/supervisor.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/memory.h"
#include "platform/posix/stop_signals.h"
#include "platform/priority.h"
#include "platform/sandbox.h"

struct supervisor {
    struct stop_signals signals;
};

struct supervisor *supervisor_open(struct event_base *loop, loop_callback *on_stop,
                                   loop_callback *on_reload, void *context)
{
    struct supervisor *self = xcalloc(1, sizeof *self);

    stop_signals_open(&self->signals, loop, on_stop, on_reload, context);
    return self;
}

bool supervisor_say_ready(struct supervisor *self, struct problem *problem)
{
    (void)self, (void)problem;
    return true;
}

void supervisor_say_stopping(const struct supervisor *self) { (void)self; }

void supervisor_close(struct supervisor *self)
{
    if (!self)
        return;
    stop_signals_close(&self->signals);
    free(self);
}

void supervisor_write_log(int priority, const char *text)
{
    (void)priority;
    dprintf(STDERR_FILENO, "%s\n", text);
}

void privileges_hide_memory(void) { setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); }

bool privileges_drop(const struct privileges_needed *needed, struct problem *problem)
{
    (void)needed, (void)problem;
    return true;
}

struct priority *priority_raise(void) { return NULL; }
void priority_share_processor(struct priority *self) { (void)self; }
void priority_close(struct priority *self) { (void)self; }
bool priority_is_real_time(void) { return false; }

void priority_lower(bool background)
{
    sigset_t all;

    sigfillset(&all);
    if (background)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
}

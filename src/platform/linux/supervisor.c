/* Speaks the protocol of sd_notify(3). libsystemd's own call waits while systemd's queue is full,
 * which the thread that carries frames must never do. */
#include "platform/supervisor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/memory.h"
#include "platform/posix/stop_signals.h"

enum { FEEDS_PER_TIMEOUT = 4, RETRY_MS = 1000 };

struct supervisor {
    struct stop_signals signals;
    struct event *timer;
    int socket;
    struct sockaddr_un address;
    socklen_t address_size;
    bool ready_heard, watched;
};

struct supervisor *supervisor_open(struct event_base *loop, loop_callback *on_stop,
                                   loop_callback *on_reload, void *context)
{
    struct supervisor *self = xcalloc(1, sizeof *self);

    stop_signals_open(&self->signals, loop, on_stop, on_reload, context);
    return self;
}

static bool say(const struct supervisor *self, const char *text)
{
    return sendto(self->socket, text, strlen(text), MSG_NOSIGNAL,
                  (const struct sockaddr *)&self->address, self->address_size) >= 0;
}

/* The manager's queue can be full while a machine boots, so READY is repeated until it fits. */
static void on_timer(void *context)
{
    struct supervisor *self = context;

    if (!self->ready_heard)
        self->ready_heard = say(self, "READY=1");
    else if (self->watched)
        say(self, "WATCHDOG=1");
}

/* Returns 0 if there is no watchdog, or it is meant for another process. */
static uint64_t watchdog_ms(void)
{
    const char *microseconds = getenv("WATCHDOG_USEC");
    const char *pid = getenv("WATCHDOG_PID");

    if (!microseconds || (pid && strtol(pid, NULL, 10) != getpid()))
        return 0;
    return strtoull(microseconds, NULL, 10) / 1000;
}

/* A name that starts with '@' is in the abstract namespace. */
bool supervisor_say_ready(struct supervisor *self, struct problem *problem)
{
    const char *name = getenv("NOTIFY_SOCKET");
    const uint64_t feed_ms = watchdog_ms() / FEEDS_PER_TIMEOUT;

    if (!name)
        return true;
    if ((name[0] != '/' && name[0] != '@') || strlen(name) >= sizeof self->address.sun_path)
        return problem_from_errno(problem, EINVAL, "cannot use NOTIFY_SOCKET");
    self->address.sun_family = AF_UNIX;
    memcpy(self->address.sun_path, name, strlen(name) + 1);
    if (name[0] == '@')
        self->address.sun_path[0] = '\0';
    self->address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name));
    self->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->socket < 0)
        return problem_from_errno(problem, errno, "cannot use NOTIFY_SOCKET");
    self->watched = feed_ms > 0;
    self->timer = loop_every(event_get_base(self->signals.on_terminate),
                             self->watched ? feed_ms : RETRY_MS, on_timer, self);
    on_timer(self);
    return true;
}

void supervisor_say_stopping(const struct supervisor *self)
{
    if (self->timer)
        say(self, "STOPPING=1");
}

void supervisor_close(struct supervisor *self)
{
    if (!self)
        return;
    if (self->timer)
        close(self->socket);
    loop_cancel(&self->timer);
    stop_signals_close(&self->signals);
    free(self);
}

/* The variable is inherited, so it counts only if it names our own standard error. */
static bool goes_to_journal(void)
{
    const char *named = getenv("JOURNAL_STREAM");
    struct stat stream;
    char ours[48];

    if (!named || fstat(STDERR_FILENO, &stream) != 0)
        return false;
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    return strcmp(named, ours) == 0;
}

/* Not through stdio, whose lock a stuck writer would still hold when the process ends. */
void supervisor_write_log(int priority, const char *text)
{
    if (goes_to_journal())
        dprintf(STDERR_FILENO, "<%d>%s\n", priority, text);
    else
        dprintf(STDERR_FILENO, "%s\n", text);
}

#include "cli/keys/joining.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "dmxseal/member.h"
#include "gateway/outside/outside.h"
#include "platform/advice.h"
#include "platform/clock.h"

enum { TICK_MS = 50 };

struct joining {
    struct dxs_joiner *joiner;
    const struct joining_options *options;
    struct event_base *loop;
    struct outside *outside;
    struct interface interface;
    struct peers peers;
    struct problem failure; /* Of the last use of the interface, or empty. */
    uint64_t give_up_ms;
};

/* A cable that has just been plugged in may get its addresses only now. */
static bool follow_interface(struct joining *self)
{
    const char *name = self->options->outside;

    self->failure.text[0] = '\0';
    if (!name[0])
        return true;
    if (!interface_look_up(&self->interface, name) || self->interface.index == 0)
        return problem_set(&self->failure,
                           "there is no interface %s; " ADVICE_LIST_INTERFACES " lists them", name);
    return outside_attach(self->outside, &self->interface, &self->failure);
}

static void send_to(const struct joining *self, const dmxseal_address *to,
                    const struct dxs_invite_datagram *datagram)
{
    memcpy(udp_reserve(self->outside->socket, datagram->size), datagram->bytes, datagram->size);
    udp_commit(self->outside->socket, to, datagram->size);
}

static void send_everywhere(struct joining *self, const struct dxs_invite_datagram *seek)
{
    dmxseal_address groups[2];
    const size_t group_count = follow_interface(self) && self->options->outside[0]
                                   ? outside_groups(self->outside, groups)
                                   : 0;

    for (size_t i = 0; i < group_count; i++)
        send_to(self, &groups[i], seek);
    for (size_t i = 0; i < self->peers.count; i++)
        for (size_t j = 0; j < self->peers.list[i].address_count; j++)
            send_to(self, &self->peers.list[i].addresses[j], seek);
}

static void on_tick(void *context)
{
    struct joining *self = context;
    const uint64_t now = clock_now();
    struct dxs_invite_datagram datagram;
    const dmxseal_address *to = dxs_joiner_tick(self->joiner, now, &datagram);

    peers_refresh(&self->peers, now);
    if (datagram.size > 0 && to)
        send_to(self, to, &datagram);
    else if (datagram.size > 0)
        send_everywhere(self, &datagram);
    udp_flush(self->outside->socket);
    if (!dxs_joiner_is_trying(self->joiner) || now >= self->give_up_ms)
        event_base_loopbreak(self->loop);
}

static void on_datagram(void *context, uint64_t now, const dmxseal_address *from, uint8_t *datagram,
                        size_t size)
{
    dxs_joiner_receive(((struct joining *)context)->joiner, now, from,
                       (dmxseal_span){datagram, size});
}

static bool explain_silence(const struct joining *self, struct problem *problem)
{
    const char *name = self->options->outside;

    if (self->failure.text[0])
        return problem_set(problem, "%s", self->failure.text);
    if (name[0] && !self->interface.up)
        return problem_set(problem, "%s %s", name,
                           self->interface.enabled
                               ? "has no link; check its cable and the network switch"
                               : "is switched off; " ADVICE_ENABLE_INTERFACE " switches it on");
    for (const struct peer *peer = self->peers.list; peer < self->peers.list + self->peers.count;
         peer++)
        if (peer->address_count == 0)
            return problem_set(problem, "cannot find the peer %s: %s", peer->name.host,
                               peer->failure.text[0] ? peer->failure.text : "no answer");
    return problem_set(problem,
                       "no desk answered. Check that its gateway is running on this network, and "
                       "that UDP port %d is open. Beyond a router, name the desk with --peer",
                       DMXSEAL_PORT);
}

static bool explain(const struct joining *self, struct problem *problem)
{
    const struct address_text desk = address_format(&self->joiner->desk);

    switch (self->joiner->state) {
    case DXS_JOIN_DONE:
        return true;
    case DXS_JOIN_USED:
        return problem_set(problem,
                           "another machine has already used this code. If that was not yours, run "
                           "'dmxseal revoke' at the desk. 'dmxseal invite' there makes a new code");
    case DXS_JOIN_ENDED:
        return problem_set(problem, "this code has expired after ten minutes, or was cancelled. "
                                    "Make a new one with 'dmxseal invite' at the desk");
    case DXS_JOIN_OFFERED:
        return problem_set(problem,
                           "the desk at %s knows this code, but no key came from it. Check the "
                           "addresses and firewalls of both machines, and try again",
                           desk.text);
    case DXS_JOIN_UNKNOWN:
        return problem_set(problem,
                           "the desk at %s does not know this code. It may have restarted since, "
                           "or the code may be from another desk. Make a new one with 'dmxseal "
                           "invite'",
                           desk.text);
    default:
        return explain_silence(self, problem);
    }
}

static bool run(struct joining *self, struct problem *problem)
{
    /* The gateway's own port is the one that a firewall will have open. */
    const struct outside_options outside = {.listen.port = DMXSEAL_PORT,
                                            .port_may_differ = true,
                                            .has_interface = self->options->outside[0] != '\0',
                                            .context = self,
                                            .on_datagram = on_datagram,
                                            .after_batch = on_tick};

    self->outside = outside_open(self->loop, &outside, problem);
    if (!self->outside)
        return false;
    if (!follow_interface(self))
        return explain_silence(self, problem);

    struct event *ticker = loop_every(self->loop, TICK_MS, on_tick, self);

    peers_set(&self->peers, self->options->peers, self->options->peer_count);
    peers_refresh(&self->peers, clock_now());
    event_base_dispatch(self->loop);
    loop_cancel(&ticker);
    return explain(self, problem);
}

bool joining_run(struct dxs_joiner *joiner, const struct joining_options *options,
                 struct problem *problem)
{
    struct joining *self = xcalloc(1, sizeof *self);

    self->joiner = joiner;
    self->options = options;
    self->loop = self->peers.loop = allocated(event_base_new());
    self->give_up_ms = clock_now() + options->wait_ms;

    const bool joined = run(self, problem);

    peers_close(&self->peers);
    outside_close(self->outside);
    event_base_free(self->loop);
    free(self);
    return joined;
}

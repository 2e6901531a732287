/* Plain UDP sockets as the inside, for a gateway with no privileges. */
#include <errno.h>
#include <stdlib.h>

#include "base/address.h"
#include "gateway/inside/inside.h"
#include "gateway/os/clock.h"
#include "gateway/os/net.h"
#include "lighting/sacn.h"

enum { SOCKETS_MAX = 2 * INSIDE_UDP_MAX + 1 };

struct udp {
    struct inside inside;
    struct udp_options options;
    /* The first is the one that sends. Its port, which no other socket here has, marks our own
     * output when that comes back to a listening socket. */
    int sockets[SOCKETS_MAX];
    struct event *events[SOCKETS_MAX];
    size_t socket_count;
    uint16_t own_port;
    dmxseal_address judged; /* The last sender with that port, and whether it was this machine. */
    bool judged_local;
    uint8_t payloads[INSIDE_BATCH][INSIDE_PACKET_MAX];
};

/* The address that a datagram was sent to is one of this machine's, and means nothing on the far
 * side. It gets the one that every receiver of its kind listens to. */
static bool choose_destination(dmxseal_packet *packet)
{
    const dxs_sacn_kind kind = dxs_sacn_kind_of(packet->payload, packet->payload_size);
    dmxseal_levels levels;

    if (kind == DXS_SACN_SYNC)
        dxs_sacn_group(&packet->destination, load_be16(packet->payload + SACN_SYNC_UNIVERSE_AT),
                       false);
    else if (kind == DXS_SACN_DISCOVERY)
        dxs_sacn_group(&packet->destination, SACN_DISCOVERY_UNIVERSE, false);
    else if (kind != DXS_SACN_NONE &&
             dmxseal_levels_parse(&levels, packet->payload, packet->payload_size))
        dxs_sacn_group(&packet->destination, levels.universe, false);
    else if (packet->payload_size >= sizeof "Art-Net" &&
             memcmp(packet->payload, "Art-Net", sizeof "Art-Net") == 0)
        packet->destination =
            (dmxseal_address)DMXSEAL_IPV4(255, 255, 255, 255, DMXSEAL_ARTNET_PORT);
    else
        return false;
    return true;
}

static uint32_t age_of(const struct msghdr *message, uint64_t wall_ns)
{
    struct timespec stamp;

    if (!net_read_note(message, SOL_SOCKET, SCM_TIMESTAMPNS, &stamp, sizeof stamp))
        return 0;
    return clock_age(wall_ns, (uint64_t)stamp.tv_sec, (uint64_t)stamp.tv_nsec);
}

/* Only an address of this machine can be bound. */
static bool is_local(const dmxseal_address *address)
{
    dmxseal_address any_port = *address;
    int probe = net_udp_socket(AF_INET);

    any_port.port = 0;

    const bool local = net_bind(probe, AF_INET, &any_port) != EADDRNOTAVAIL;

    net_close(&probe);
    return local;
}

static bool is_own_output(struct udp *self, const dmxseal_address *from)
{
    if (from->port != self->own_port)
        return false;
    if (!dxs_address_equal(from, &self->judged)) {
        self->judged = *from;
        self->judged_local = is_local(from);
    }
    return self->judged_local;
}

static bool describe(struct udp *self, const struct mmsghdr *message, uint64_t wall_ns,
                     dmxseal_packet *packet)
{
    *packet = (dmxseal_packet){.payload = message->msg_hdr.msg_iov->iov_base,
                               .payload_size = message->msg_len,
                               .source = net_address_from_socket(message->msg_hdr.msg_name),
                               .age_ms = age_of(&message->msg_hdr, wall_ns)};
    if (is_own_output(self, &packet->source))
        return false;
    if ((message->msg_hdr.msg_flags & MSG_TRUNC) || !choose_destination(packet)) {
        self->inside.counts.unreadable++;
        return false;
    }
    if (self->options.has_source)
        memcpy(packet->source.ip, self->options.source.ip, sizeof packet->source.ip);
    /* Answers can only come back to a lighting port. */
    packet->source.port = packet->destination.port;
    return true;
}

static void on_readable(int socket, short what, void *context)
{
    struct udp *self = context;
    struct net_envelope envelopes[INSIDE_BATCH];
    struct mmsghdr messages[INSIDE_BATCH];
    dmxseal_packet batch[INSIDE_BATCH];
    size_t count = 0;

    (void)what;
    for (size_t i = 0; i < INSIDE_BATCH; i++)
        messages[i].msg_hdr =
            net_envelope_open(&envelopes[i], self->payloads[i], INSIDE_PACKET_MAX);

    const int received = recvmmsg(socket, messages, INSIDE_BATCH, 0, NULL);
    const uint64_t now = clock_now();
    const uint64_t wall_ns = clock_ns(CLOCK_REALTIME);

    for (int i = 0; i < received; i++)
        count += describe(self, &messages[i], wall_ns, &batch[count]);
    self->inside.counts.received += count;
    if (count > 0)
        self->inside.listener.on_packets(self->inside.listener.context, now, batch, count);
}

static void put(struct inside *inside, const dmxseal_packet *packet, bool lasting)
{
    const struct udp *self = (struct udp *)inside;
    const bool sacn = dxs_sacn_kind_of(packet->payload, packet->payload_size) != DXS_SACN_NONE;

    (void)lasting;
    for (size_t i = 0; i < self->options.send_count; i++) {
        dmxseal_address address = self->options.send[i];
        union net_address to;

        if (address.port == 0)
            address.port = sacn ? DMXSEAL_SACN_PORT : DMXSEAL_ARTNET_PORT;

        const socklen_t size = net_address_to_socket(&to, &address, AF_INET);

        if (sendto(self->sockets[0], packet->payload, packet->payload_size, 0, &to.any, size) < 0)
            inside->counts.unsent++;
        else
            inside->counts.sent++;
    }
}

static void count_overflows(struct inside *inside)
{
    const struct udp *self = (struct udp *)inside;

    inside->counts.overflowed = 0;
    for (size_t i = 0; i < self->socket_count; i++)
        inside->counts.overflowed += net_overflows(self->sockets[i]);
}

static void close_port(struct inside *inside)
{
    struct udp *self = (struct udp *)inside;

    for (size_t i = 0; i < self->socket_count; i++) {
        loop_cancel(&self->events[i]);
        net_close(&self->sockets[i]);
    }
    free(self);
}

/* There is no SO_REUSEADDR: with it, we would silently take another program's unicast. */
static bool add_socket(struct udp *self, struct event_base *loop, dmxseal_address address,
                       uint16_t port, struct problem *problem)
{
    enum { MULTICAST_PREFIX = 0xe };
    const size_t index = self->socket_count++;
    const int socket = self->sockets[index] = net_udp_socket(AF_INET);
    struct ip_mreqn group = {0};

    address.port = port;
    memcpy(&group.imr_multiaddr, address.ip + DXS_IPV4_AT, sizeof group.imr_multiaddr);

    int error = socket < 0 ? errno : net_bind(socket, AF_INET, &address);

    if (!error && address.ip[DXS_IPV4_AT] >> 4 == MULTICAST_PREFIX &&
        setsockopt(socket, SOL_IP, IP_ADD_MEMBERSHIP, &group, sizeof group) != 0)
        error = errno;
    if (error)
        return problem_set(
            problem, "cannot listen on %s: %s%s", net_format(&address).text, strerror(error),
            error == EADDRINUSE ? "; choose another address or port, or use --tap" : "");
    net_enlarge_buffers(socket);
    net_set_option(socket, SOL_SOCKET, SO_TIMESTAMPNS, 1);
    self->events[index] = loop_on_readable(loop, socket, on_readable, self);
    return true;
}

/* Answers to the sending socket are taken in, so it is no more reachable than it has to be. */
static bool add_sender(struct udp *self, struct event_base *loop, struct problem *problem)
{
    enum { LOOPBACK_NETWORK = 127 };
    dmxseal_address address = DMXSEAL_IPV4(127, 0, 0, 1, 0);

    for (size_t i = 0; i < self->options.send_count; i++)
        if (self->options.send[i].ip[DXS_IPV4_AT] != LOOPBACK_NETWORK)
            address = (dmxseal_address)DMXSEAL_IPV4(0, 0, 0, 0, 0);
    if (!add_socket(self, loop, address, 0, problem))
        return false;
    net_set_option(self->sockets[0], SOL_SOCKET, SO_BROADCAST, 1);
    self->own_port = net_local_port(self->sockets[0]);
    return true;
}

static bool add_listener(struct udp *self, struct event_base *loop, const dmxseal_address *address,
                         struct problem *problem)
{
    if (address->port != 0)
        return add_socket(self, loop, *address, address->port, problem);
    return add_socket(self, loop, *address, DMXSEAL_ARTNET_PORT, problem) &&
           add_socket(self, loop, *address, DMXSEAL_SACN_PORT, problem);
}

struct inside *inside_open_udp(struct event_base *loop, struct inside_listener listener,
                               const struct udp_options *options, struct problem *problem)
{
    struct udp *self = must_allocate(1, sizeof *self);

    self->inside = (struct inside){
        .put = put, .count_overflows = count_overflows, .close = close_port, .listener = listener};
    self->options = *options;

    bool opened = add_sender(self, loop, problem);

    for (size_t i = 0; opened && i < options->listen_count; i++)
        opened = add_listener(self, loop, &options->listen[i], problem);
    if (opened)
        return &self->inside;
    close_port(&self->inside);
    return NULL;
}

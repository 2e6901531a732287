/* Sends and receives, with one system call for each datagram. */
#include <assert.h>
#include <errno.h>

#include "platform/clock.h"
#include "platform/generic/udp_socket.h"

/* Not every system stamps a datagram as it arrives. So the loop glances at the socket this often,
 * and one that it finds after a sleep or a stall counts as having come at the start of that. */
enum { GLANCE_MS = 100, OLDEST_MS = 3600000 };

enum { LOOPBACK_BROADCAST = 0x7fffffff };

static void on_readable(void *context)
{
    struct udp_socket *socket = context;

    socket->callback(socket->context, socket);
}

static void on_glance(void *context)
{
    struct udp_socket *socket = context;
    const uint64_t now = clock_now();

    if (!net_wait(socket->descriptors, UDP_FAMILIES, false, 0))
        socket->empty_ms = now;
}

void udp_watch(struct udp_socket *socket, struct event_base *loop, udp_callback *callback,
               void *context)
{
    socket->callback = callback;
    socket->context = context;
    for (size_t family = 0; family < UDP_FAMILIES; family++)
        if (socket->descriptors[family] >= 0)
            socket->on_readable[family] =
                loop_on_readable(loop, socket->descriptors[family], on_readable, socket);
    if (socket->config.arrival)
        socket->on_glance = loop_every(loop, GLANCE_MS, on_glance, socket);
}

void udp_wait(const struct udp_socket *one, const struct udp_socket *other, int timeout_ms)
{
    evutil_socket_t waiting[NET_WAIT_MAX] = {-1, -1, -1, -1};

    if (one)
        memcpy(waiting, one->descriptors, sizeof one->descriptors);
    if (other)
        memcpy(waiting + UDP_FAMILIES, other->descriptors, sizeof other->descriptors);
    net_wait(waiting, NET_WAIT_MAX, false, timeout_ms);
}

void udp_wait_for_room(const struct udp_socket *socket, int timeout_ms)
{
    net_wait(&socket->descriptors[UDP_V4], 1, true, timeout_ms);
}

/* No system takes a datagram with such an address from a network (RFC 1122, 3.2.1.3). */
static bool is_loopback(const uint8_t ip[16])
{
    return dmxseal_ip_is_v4(ip) && ip[DMXSEAL_IPV4_AT] == 127;
}

/* What this machine sends to an address of its own may show as coming in on loopback. */
static bool is_meant_for(const struct udp_socket *socket, const struct udp_datagram *datagram)
{
    const int interface = socket->config.interface;

    if (udp_is_group(socket->address.ip) && memcmp(datagram->to, socket->address.ip, 16) != 0)
        return false;
    return interface == 0 || datagram->interface == interface ||
           (memcmp(datagram->from.ip, datagram->to, 16) == 0 &&
            host_last_holder(datagram->to) == interface);
}

/* A group's time to live must stay 1. Where the system has no other mark, we still know our own
 * output by its port. */
static void judge(const struct udp_socket *socket, struct udp_datagram *datagram, int ttl)
{
    const uint64_t waited_ms = datagram->read_ms - socket->empty_ms;

    datagram->marked |= ttl == UDP_MARK_TTL ||
                        (udp_is_group(datagram->to) && udp_marks_groups_from(datagram->from.port));
    /* From keep_to(), this stands for 255.255.255.255, and is not an address of this machine. */
    if (datagram->marked && load_be32(datagram->to + DMXSEAL_IPV4_AT) == LOOPBACK_BROADCAST)
        store_be32(datagram->to + DMXSEAL_IPV4_AT, UINT32_MAX);
    datagram->unproven = !is_loopback(datagram->to) && !is_loopback(datagram->from.ip) &&
                         host_last_holder(datagram->from.ip) != 0;
    if (waited_ms > GLANCE_MS)
        datagram->age_ms = waited_ms < OLDEST_MS ? (uint32_t)waited_ms - GLANCE_MS : OLDEST_MS;
}

/* Returns how many it read, which includes those that it left out. */
static size_t receive_family(struct udp_socket *socket, size_t family, size_t most)
{
    const size_t room = socket->config.receive_size;
    size_t read = 0;

    for (int ttl = 0; read < most && socket->descriptors[family] >= 0; read++, ttl = 0) {
        struct udp_datagram *datagram = &socket->datagrams[socket->count];

        *datagram =
            (struct udp_datagram){.bytes = socket->buffers + socket->count * room, .size = room};
        if (!net_receive(socket->descriptors[family], datagram, &ttl))
            break;
        datagram->read_ms = clock_now();
        if (socket->config.arrival)
            judge(socket, datagram, ttl);
        socket->count += is_meant_for(socket, datagram);
    }
    return read;
}

/* The families take turns to go first, so that a flood in one cannot shut out the other. */
bool udp_receive(struct udp_socket *socket)
{
    const uint64_t now = clock_now();
    size_t left = socket->config.batch;

    assert(left <= UDP_BATCH_MAX);
    socket->count = socket->given = 0;
    socket->first_family = !socket->first_family;
    left -= receive_family(socket, socket->first_family, left);
    left -= receive_family(socket, !socket->first_family, left);
    if (left > 0)
        socket->empty_ms = now;
    return left == 0;
}

const struct udp_datagram *udp_next(struct udp_socket *socket)
{
    if (socket->given == socket->count)
        return NULL;
    socket->counts.received++;
    return &socket->datagrams[socket->given++];
}

bool udp_holds(const struct udp_socket *socket, const uint8_t *bytes)
{
    return (uintptr_t)bytes - (uintptr_t)socket->buffers <
           socket->count * socket->config.receive_size;
}

/* When an interface is unplugged, the BSDs forget that a socket's groups were to leave by it, and
 * send them by the default route. So there it is chosen anew for each. */
static void steer(struct udp_socket *socket, const dmxseal_address *to, int interface)
{
    const size_t family = udp_family_of(to);
    const evutil_socket_t descriptor = socket->descriptors[family];
    const uint32_t name = family == UDP_V4 ? udp_interface_name(interface) : 0;
    const uint64_t wanted = (uint64_t)interface << 32 | name;

    if (socket->steered[family] == wanted &&
        !(socket->left_to_routes[family] && udp_is_group(to->ip)))
        return;
    socket->steered[family] = wanted;
    socket->left_to_routes[family] = !net_send_by(descriptor, udp_domain(family), interface);
    if (family == UDP_V6)
        net_set_option(descriptor, IPPROTO_IPV6, IPV6_MULTICAST_IF, interface);
    else if (!net_set_option(descriptor, IPPROTO_IP, IP_MULTICAST_IF, (int)name))
        socket->steered[family] = UINT64_MAX;
}

/* Plain levels must never leave by some other interface. Where only the routing table chooses, it
 * is asked each time, since a route may go before we hear of it. No route picks an interface for
 * 255.255.255.255, so the broadcast address of the interface's network takes its place. */
static bool keep_to(const struct udp_socket *socket, int interface, dmxseal_address *to)
{
    const size_t family = udp_family_of(to);

    if (udp_is_group(to->ip))
        return socket->steered[family] != UINT64_MAX;
    if (!socket->left_to_routes[family] || family != UDP_V4 || !interface || socket->config.tunnel)
        return true;
    if (load_be32(to->ip + DMXSEAL_IPV4_AT) == UINT32_MAX)
        store_be32(to->ip + DMXSEAL_IPV4_AT, ntohl(host_last_broadcast(interface)));
    return load_be32(to->ip + DMXSEAL_IPV4_AT) != 0 && udp_route_interface(to) == interface;
}

/* 169.254/16 is never behind a router (RFC 3927, 2.6.2), whatever the default route says. */
static int flags_for(const dmxseal_address *to)
{
    return dmxseal_ip_is_v4(to->ip) && load_be16(to->ip + DMXSEAL_IPV4_AT) == (169 << 8 | 254)
               ? MSG_DONTROUTE
               : 0;
}

/* It sets errno when it fails. */
static bool transmit(struct udp_socket *socket, const dmxseal_address *to, int interface,
                     const uint8_t *bytes, size_t size)
{
    const size_t family = udp_family_of(to);
    dmxseal_address target = *to;
    union net_address address;

    errno = EAFNOSUPPORT;
    if (socket->descriptors[family] < 0)
        return false;
    steer(socket, to, interface);
    if (!keep_to(socket, interface, &target)) {
        errno = ENETUNREACH;
        return false;
    }

    const socklen_t address_size = net_address_to_socket(&address, &target, udp_domain(family));

    if (family == UDP_V6 && (host_is_link_local(to->ip) || udp_is_group(to->ip)))
        address.v6.sin6_scope_id = (uint32_t)interface;
    if (socket->config.marking && !socket->marks_groups && udp_is_group(to->ip)) {
        socket->marks_groups = true;
        socket->mark = net_mark_groups(socket->descriptors[UDP_V4], socket->address.port);
    }
    return net_succeeded(sendto(socket->descriptors[family], (const void *)bytes, (uint16_t)size,
                                flags_for(to), &address.any, address_size));
}

bool udp_send(struct udp_socket *socket, const dmxseal_address *to, int interface,
              const uint8_t *bytes, size_t size, struct problem *problem)
{
    const bool sent =
        transmit(socket, to, interface ? interface : socket->config.interface, bytes, size);

    ++*(sent ? &socket->counts.sent : &socket->counts.unsent);
    return sent || problem_from_errno(problem, errno == ENOBUFS ? EAGAIN : errno, "cannot send");
}

uint8_t *udp_reserve(struct udp_socket *socket, size_t size)
{
    assert(size <= UDP_PAYLOAD_LIMIT);
    (void)size;
    return socket->outgoing;
}

/* A queue would save no system call. A tunnel that sent before it was bound would be given some
 * other port. */
void udp_commit(struct udp_socket *socket, const dmxseal_address *to, size_t size)
{
    const bool sent = (socket->bound || !socket->config.tunnel) &&
                      transmit(socket, to, socket->config.interface, socket->outgoing, size);

    ++*(sent ? &socket->counts.sent : &socket->counts.unsent);
}

void udp_flush(struct udp_socket *socket) { (void)socket; }

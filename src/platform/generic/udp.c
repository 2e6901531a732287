/* Opens, binds and closes a UDP socket, with only the calls that all systems have. */
#include <errno.h>
#include <stdlib.h>

#include "common/memory.h"
#include "platform/clock.h"
#include "platform/generic/udp_socket.h"

enum { BUFFER_SIZE = 8 << 20, BUFFER_LEAST = 64 << 10 };

static struct udp_socket *all_sockets; /* Only the main thread opens and closes them. */

/* The BSDs refuse a size above their limit, where others give the most that they allow. */
static void enlarge(evutil_socket_t socket, int buffer, int size)
{
    while (size >= BUFFER_LEAST && !net_set_option(socket, SOL_SOCKET, buffer, size))
        size /= 2;
}

static bool open_family(struct udp_socket *self, size_t family)
{
    const struct udp_config *config = &self->config;
    const evutil_socket_t socket = net_open(udp_domain(family), SOCK_DGRAM);

    self->descriptors[family] = socket;
    if (socket < 0)
        return false;
    enlarge(socket, SO_RCVBUF, config->buffer_size ? (int)config->buffer_size : BUFFER_SIZE);
    enlarge(socket, SO_SNDBUF, BUFFER_SIZE);
    if (config->tunnel)
        net_forbid_fragments(socket, udp_domain(family));
    if (family == UDP_V6)
        return net_set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1) &&
               net_ask_arrival(socket, AF_INET6);
    if (config->group_ttl) /* Every system takes one byte here, and OpenBSD nothing else. */
        setsockopt(socket, IPPROTO_IP, IP_MULTICAST_TTL, (const void *)&config->group_ttl, 1);
    return net_set_option(socket, SOL_SOCKET, SO_BROADCAST, config->broadcast) &&
           net_ask_arrival(socket, AF_INET) &&
           (!config->marking || net_set_option(socket, IPPROTO_IP, IP_TTL, UDP_MARK_TTL));
}

struct udp_socket *udp_open(const struct udp_config *config, struct problem *problem)
{
    struct udp_socket *self = xcalloc(1, sizeof *self);

    self->config = *config;
    self->descriptors[UDP_V6] = -1;
    self->next = all_sockets;
    all_sockets = self;
    if (!open_family(self, UDP_V4)) {
        problem_from_errno(problem, errno, "cannot open a UDP socket");
        udp_close(self);
        return NULL;
    }
    if (config->ipv6 && !open_family(self, UDP_V6))
        net_close(&self->descriptors[UDP_V6]);
    self->buffers = xcalloc(config->batch * config->receive_size, 1);
    self->empty_ms = clock_now();
    return self;
}

void udp_close(struct udp_socket *socket)
{
    if (!socket)
        return;
    udp_leave_all(socket);
    for (struct udp_socket **place = &all_sockets; *place;) {
        if ((*place)->host == socket)
            (*place)->host = NULL;
        if (*place == socket)
            *place = socket->next;
        else
            place = &(*place)->next;
    }
    loop_cancel(&socket->on_glance);
    for (size_t family = 0; family < UDP_FAMILIES; family++) {
        loop_cancel(&socket->on_readable[family]);
        net_close(&socket->descriptors[family]);
    }
    net_unmark(socket->mark);
    free(socket->buffers);
    free(socket);
}

bool udp_marks_groups_from(uint16_t port)
{
    for (const struct udp_socket *one = all_sockets; one; one = one->next)
        if (one->marks_groups && one->address.port == port)
            return true;
    return false;
}

/* Were the port shared, any program could take the links' datagrams. So the socket that has it
 * keeps it alone, and hears the groups too. */
static bool lodge_with_host(struct udp_socket *self, const dmxseal_address *group)
{
    for (struct udp_socket *one = all_sockets; one; one = one->next)
        if (one->hosts_groups && one->address.port == group->port &&
            one->descriptors[udp_family_of(group)] >= 0)
            self->host = one;
    for (size_t family = 0; self->host && family < UDP_FAMILIES; family++)
        net_close(&self->descriptors[family]);
    return self->host != NULL;
}

static bool bind_families(struct udp_socket *self, dmxseal_address address, bool shared)
{
    const bool both = !dmxseal_ip_is_v4(address.ip) && dmxseal_ip_is_zero(address.ip);
    const size_t family = both ? UDP_V4 : udp_family_of(&address);
    evutil_socket_t *other = &self->descriptors[!family];

    if (udp_is_group(address.ip) && !net_binds_groups)
        memset(address.ip, 0, sizeof address.ip); /* udp_receive() then leaves out all else. */
    errno = EAFNOSUPPORT;
    if (self->descriptors[family] < 0 ||
        !net_bind_port(self->descriptors[family], udp_domain(family), &address, shared))
        return false;
    self->address.port = address.port = net_local_address(self->descriptors[family]).port;
    /* Where another program has that port of IPv6 alone, IPv4 still serves. */
    if (!both || *other < 0 || !net_bind_port(*other, AF_INET6, &address, shared))
        net_close(other);
    return true;
}

bool udp_bind(struct udp_socket *socket, const dmxseal_address *address, enum udp_sharing sharing,
              struct problem *problem)
{
    socket->address = *address;
    socket->bound = (udp_is_group(address->ip) && lodge_with_host(socket, address)) ||
                    bind_families(socket, *address, sharing == UDP_SHARED);
    socket->hosts_groups = socket->bound && sharing == UDP_SHARED_WITH_GROUPS;
    if (socket->bound)
        return true;
    socket->address = (dmxseal_address){0};
    return problem_from_errno(problem, errno, "cannot listen on port %u", address->port);
}

bool udp_can_yield(void) { return false; }

uint16_t udp_local_port(const struct udp_socket *socket) { return socket->address.port; }

bool udp_set_interface(struct udp_socket *socket, int interface, struct problem *problem)
{
    (void)problem;
    socket->config.interface = interface;
    return true;
}

/* Windows takes these and does nothing: there a policy sets the mark. */
void udp_set_dscp(struct udp_socket *socket, unsigned dscp)
{
    net_set_option(socket->descriptors[UDP_V4], IPPROTO_IP, IP_TOS, (int)dscp << 2);
    net_set_option(socket->descriptors[UDP_V6], IPPROTO_IPV6, IPV6_TCLASS, (int)dscp << 2);
}

bool udp_filter_forgeries(struct udp_socket *socket, const struct host *host,
                          struct problem *problem)
{
    (void)socket, (void)host, (void)problem;
    return true; /* udp_receive() says which datagrams are `unproven`. */
}

struct udp_counts udp_counts(const struct udp_socket *socket) { return socket->counts; }

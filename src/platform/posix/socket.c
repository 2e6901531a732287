/* Sockets, for the generic sources. Where macOS and the BSDs differ, an option's name tells. */
#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "platform/generic/system.h"

#ifdef IP_PKTINFO
#define ARRIVAL_OPTION IP_PKTINFO
#else
#include <net/if_dl.h>
#define ARRIVAL_OPTION IP_RECVDSTADDR
#endif

enum { MARK_TOS = 3 << 2 }; /* DSCP 3 is kept for local use by RFC 2474. */

const bool net_binds_groups = true;

evutil_socket_t net_open(int family, int type)
{
    int made = socket(family, type, 0);

    if (made >= 0 &&
        (evutil_make_socket_nonblocking(made) != 0 || evutil_make_socket_closeonexec(made) != 0))
        net_close(&made);
    return made;
}

/* The first option lets one address stand beside all, and the second lets two have the same. */
bool net_bind_port(evutil_socket_t socket, int family, const dmxseal_address *address, bool shared)
{
    return (!shared || (net_set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
                        net_set_option(socket, SOL_SOCKET, SO_REUSEPORT, 1))) &&
           net_bind(socket, family, address);
}

bool udp_is_taken(const dmxseal_address *address)
{
    int trial = net_open(AF_INET, SOCK_DGRAM);

    net_set_option(trial, SOL_SOCKET, SO_REUSEADDR, 1);

    const bool taken = !net_bind(trial, AF_INET, address) && errno == EADDRINUSE;

    net_close(&trial);
    return taken;
}

/* macOS calls its hard limit infinite, and refuses more than this. */
void udp_allow_many_sockets(void)
{
    enum { MOST = 10240 };
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < MOST) {
        limit.rlim_cur = limit.rlim_max < MOST ? limit.rlim_max : MOST;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void net_forbid_fragments(evutil_socket_t socket, int family)
{
    if (family == AF_INET6)
        net_set_option(socket, IPPROTO_IPV6, IPV6_DONTFRAG, 1);
#ifdef IP_DONTFRAG
    else
        net_set_option(socket, IPPROTO_IP, IP_DONTFRAG, 1);
#endif
}

bool net_send_by(evutil_socket_t socket, int family, int interface)
{
#ifdef IP_BOUND_IF
    return net_set_option(socket, family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6,
                          family == AF_INET ? IP_BOUND_IF : IPV6_BOUND_IF, interface);
#else
    (void)socket, (void)family, (void)interface;
    return false;
#endif
}

bool net_ask_arrival(evutil_socket_t socket, int family)
{
    if (family == AF_INET6)
        return net_set_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
#ifndef IP_PKTINFO
    if (!net_set_option(socket, IPPROTO_IP, IP_RECVIF, 1))
        return false;
#endif
#ifdef IP_RECVTOS
    net_set_option(socket, IPPROTO_IP, IP_RECVTOS, 1);
#endif
    return net_set_option(socket, IPPROTO_IP, ARRIVAL_OPTION, 1) &&
           net_set_option(socket, IPPROTO_IP, IP_RECVTTL, 1);
}

struct net_mark *net_mark_groups(evutil_socket_t socket, uint16_t port)
{
    (void)port;
    net_set_option(socket, IPPROTO_IP, IP_TOS, MARK_TOS);
    return NULL;
}

void net_unmark(struct net_mark *mark) { (void)mark; }

static void read_ipv4_control(struct udp_datagram *datagram, int type, const uint8_t *value)
{
#ifdef IP_PKTINFO
    struct in_pktinfo arrival;

    if (type == IP_PKTINFO) {
        memcpy(&arrival, value, sizeof arrival);
        dmxseal_ip_from_v4(datagram->to, (const uint8_t *)&arrival.ipi_addr);
        datagram->interface = (int)arrival.ipi_ifindex;
    }
#else
    if (type == IP_RECVDSTADDR)
        dmxseal_ip_from_v4(datagram->to, value);
    if (type == IP_RECVIF)
        datagram->interface = ((const struct sockaddr_dl *)(const void *)value)->sdl_index;
#endif
#ifdef IP_RECVTOS
    if (type == IP_RECVTOS || type == IP_TOS)
        datagram->marked = *value == MARK_TOS;
#endif
}

static void read_control(struct udp_datagram *datagram, struct cmsghdr *header, int *ttl)
{
    const uint8_t *value = CMSG_DATA(header);
    const int type = header->cmsg_type;

    if (header->cmsg_level == IPPROTO_IPV6 && type == IPV6_PKTINFO) { /* RFC 3542, 6.1. */
        memcpy(datagram->to, value, sizeof datagram->to);
        memcpy(&datagram->interface, value + sizeof datagram->to, sizeof datagram->interface);
    }
    if (header->cmsg_level != IPPROTO_IP)
        return;
    if (type != IP_RECVTTL && type != IP_TTL)
        read_ipv4_control(datagram, type, value);
    else if (header->cmsg_len >= CMSG_LEN(sizeof *ttl))
        memcpy(ttl, value, sizeof *ttl);
    else
        *ttl = *value;
}

bool net_receive(evutil_socket_t socket, struct udp_datagram *datagram, int *ttl)
{
    alignas(struct cmsghdr) uint8_t control[256];
    union net_address from;
    struct iovec bytes = {datagram->bytes, datagram->size};
    struct msghdr message = {.msg_name = &from,
                             .msg_namelen = sizeof from,
                             .msg_iov = &bytes,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    const ssize_t size = recvmsg(socket, &message, 0);

    if (size < 0)
        return false;
    datagram->size = (size_t)size;
    datagram->truncated = message.msg_flags & MSG_TRUNC;
    datagram->from = net_address_from_socket(&from);
    for (struct cmsghdr *one = CMSG_FIRSTHDR(&message); one; one = CMSG_NXTHDR(&message, one))
        read_control(datagram, one, ttl);
    return true;
}

bool net_wait(const evutil_socket_t *sockets, size_t count, bool to_send, int timeout_ms)
{
    struct pollfd waiting[NET_WAIT_MAX];

    for (size_t i = 0; i < count; i++)
        waiting[i] = (struct pollfd){sockets[i], to_send ? POLLOUT : POLLIN, 0};
    return poll(waiting, (nfds_t)count, timeout_ms) > 0;
}

/* Winsock, for the generic sources. */
#include <errno.h>
#include <stdalign.h>
#include <stdio.h>

#include "platform/bell.h"
#include "platform/generic/udp_socket.h"
#include "platform/windows/base.h"

#include <mswsock.h>

/* mingw-w64's headers lack these. */
enum { OPTION_MTU_DISCOVER = 71, MTU_DISCOVER_PROBE = 3 };
#define CONTROL_UDP_NETRESET _WSAIOW(IOC_VENDOR, 15)

const bool net_binds_groups = false;

static LPFN_WSARECVMSG receive_message;

/* Before main(), since even a loop with no socket of ours has libevent's. */
__attribute__((constructor)) static void start_winsock(void)
{
    WSADATA unused;
    GUID name = WSAID_WSARECVMSG;
    DWORD size;

    WSAStartup(MAKEWORD(2, 2), &unused);

    const SOCKET asker = socket(AF_INET, SOCK_DGRAM, 0);

    WSAIoctl(asker, SIO_GET_EXTENSION_FUNCTION_POINTER, &name, sizeof name,
             (void *)&receive_message, sizeof receive_message, &size, NULL, NULL);
    closesocket(asker);
}

bool net_succeeded(intptr_t result)
{
    if (result < 0)
        errno = last_error();
    return result >= 0;
}

/* Windows would report a "port unreachable" or "time exceeded" for something that was sent as a
 * failure of the next receive. */
static void ignore_icmp(SOCKET socket)
{
    BOOL report = FALSE;
    DWORD size;

    WSAIoctl(socket, SIO_UDP_CONNRESET, &report, sizeof report, NULL, 0, &size, NULL, NULL);
    WSAIoctl(socket, CONTROL_UDP_NETRESET, &report, sizeof report, NULL, 0, &size, NULL, NULL);
}

evutil_socket_t net_open(int family, int type)
{
    const SOCKET made =
        WSASocketW(family, type, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);

    if (!net_succeeded((intptr_t)made))
        return -1;
    evutil_make_socket_nonblocking((evutil_socket_t)made);
    if (type == SOCK_DGRAM)
        ignore_icmp(made);
    return (evutil_socket_t)made;
}

/* With neither option, another program could bind one address of ours and take its datagrams.
 * Windows calls a port that is held against sharing, or that Hyper-V has set aside, forbidden. */
bool net_bind_port(evutil_socket_t socket, int family, const dmxseal_address *address, bool shared)
{
    net_set_option(socket, SOL_SOCKET, shared ? SO_EXCLUSIVEADDRUSE : SO_REUSEADDR, 0);
    if (net_set_option(socket, SOL_SOCKET, shared ? SO_REUSEADDR : SO_EXCLUSIVEADDRUSE, 1) &&
        net_bind(socket, family, address))
        return true;
    errno = errno == EACCES ? EADDRINUSE : errno;
    return false;
}

void udp_allow_many_sockets(void) {}

/* The second, where Windows has it, heeds no ICMP: links probe the path themselves. */
void net_forbid_fragments(evutil_socket_t socket, int family)
{
    const int level = family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6;

    if (!net_set_option(socket, level, OPTION_MTU_DISCOVER, MTU_DISCOVER_PROBE))
        net_set_option(socket, level, IP_DONTFRAGMENT, 1); /* IPV6_DONTFRAG is the same. */
}

/* IPv4 takes the index in network order, and IPv6 in the machine's. */
bool net_send_by(evutil_socket_t socket, int family, int interface)
{
    if (family == AF_INET)
        return net_set_option(socket, IPPROTO_IP, IP_UNICAST_IF, (int)htonl((u_long)interface));
    return net_set_option(socket, IPPROTO_IPV6, IPV6_UNICAST_IF, interface);
}

/* Here it is the receiver that says whether it hears the groups that this machine sends to. */
bool net_ask_arrival(evutil_socket_t socket, int family)
{
    if (family == AF_INET6)
        return net_set_option(socket, IPPROTO_IPV6, IPV6_PKTINFO, 1);
    return net_set_option(socket, IPPROTO_IP, IP_MULTICAST_LOOP, 1) &&
           net_set_option(socket, IPPROTO_IP, IP_PKTINFO, 1) &&
           net_set_option(socket, IPPROTO_IP, IP_HOPLIMIT, 1); /* Or IP_RECVTTL, its newer name. */
}

/* Windows lets no program set the type of service. So the mark is an event that is named after the
 * port. Any user may make one that all sessions see, and it ends with its process. */
struct mark_name {
    char text[sizeof "Global\\dmxseal-output-65535"];
};

static struct mark_name name_mark(uint16_t port)
{
    struct mark_name name;

    snprintf(name.text, sizeof name.text, "Global\\dmxseal-output-%u", port);
    return name;
}

struct net_mark *net_mark_groups(evutil_socket_t socket, uint16_t port)
{
    (void)socket;
    return CreateEventA(NULL, TRUE, FALSE, name_mark(port).text);
}

void net_unmark(struct net_mark *mark)
{
    if (mark)
        CloseHandle(mark);
}

/* Another user's event, such as the service's, cannot be opened, but the refusal shows it. */
static bool is_marked(const struct udp_datagram *datagram)
{
    if (!dmxseal_ip_is_v4(datagram->to) || !udp_is_group(datagram->to))
        return false;

    struct net_mark *mark = OpenEventA(SYNCHRONIZE, FALSE, name_mark(datagram->from.port).text);
    const bool exists = mark || GetLastError() == ERROR_ACCESS_DENIED;

    net_unmark(mark);
    return exists;
}

static void read_control(struct udp_datagram *datagram, const WSACMSGHDR *header, int *ttl)
{
    const void *value = header + 1;
    const IN_PKTINFO *v4 = value;
    const IN6_PKTINFO *v6 = value;

    if (header->cmsg_level == IPPROTO_IPV6 && header->cmsg_type == IPV6_PKTINFO) {
        memcpy(datagram->to, &v6->ipi6_addr, sizeof datagram->to);
        datagram->interface = (int)v6->ipi6_ifindex;
    } else if (header->cmsg_level == IPPROTO_IP && header->cmsg_type == IP_PKTINFO) {
        dmxseal_ip_from_v4(datagram->to, (const uint8_t *)&v4->ipi_addr);
        datagram->interface = (int)v4->ipi_ifindex;
    } else if (header->cmsg_level == IPPROTO_IP &&
               (header->cmsg_type == IP_TTL || header->cmsg_type == IP_HOPLIMIT)) {
        *ttl = *(const uint8_t *)value;
    }
}

/* A datagram that does not fit is a failure here, though its start is delivered. */
bool net_receive(evutil_socket_t socket, struct udp_datagram *datagram, int *ttl)
{
    enum { ALIGN = alignof(WSACMSGHDR) };
    alignas(WSACMSGHDR) char control[256] = {0};
    union net_address from = {.v6 = {0}};
    WSABUF bytes = {(ULONG)datagram->size, (char *)datagram->bytes};
    WSAMSG message = {&from.any, sizeof from, &bytes, 1, {sizeof control, control}, 0};
    DWORD size = 0;

    if (receive_message((SOCKET)socket, &message, &size, NULL, NULL) == 0)
        datagram->size = size;
    else if (WSAGetLastError() == WSAEMSGSIZE)
        datagram->truncated = true;
    else
        return false;
    datagram->from = net_address_from_socket(&from);
    for (size_t at = 0; at + sizeof(WSACMSGHDR) + sizeof(IN6_PKTINFO) <= sizeof control &&
                        at < message.Control.len;) {
        const WSACMSGHDR *header = (const void *)(control + at);

        if (header->cmsg_len <= sizeof *header)
            break;
        read_control(datagram, header, ttl);
        at += (header->cmsg_len + ALIGN - 1) / ALIGN * ALIGN;
    }
    datagram->marked = is_marked(datagram);
    return true;
}

/* With no socket at all, select() would fail at once. */
bool net_wait(const evutil_socket_t *sockets, size_t count, bool to_send, int timeout_ms)
{
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000};
    fd_set set = {0};

    for (size_t i = 0; i < count; i++)
        if (sockets[i] >= 0)
            set.fd_array[set.fd_count++] = (SOCKET)sockets[i];
    if (set.fd_count > 0)
        return select(0, to_send ? NULL : &set, to_send ? &set : NULL, NULL,
                      timeout_ms < 0 ? NULL : &timeout) > 0;
    Sleep((DWORD)timeout_ms);
    return false;
}

/* The loop can wait only for sockets. This one is connected to itself, so it hears no other. */
bool bell_open(struct bell *bell)
{
    static const dmxseal_address loopback = DMXSEAL_IPV4(127, 0, 0, 1, 0);
    union net_address own;
    socklen_t size = sizeof own;
    char stray;

    bell->heard = bell->rung = net_open(AF_INET, SOCK_DGRAM);

    const SOCKET socket = (SOCKET)bell->heard;

    if (!net_bind_port(bell->heard, AF_INET, &loopback, false) ||
        getsockname(socket, &own.any, &size) != 0 || connect(socket, &own.any, size) != 0) {
        net_close(&bell->heard);
        return false;
    }
    while (recv(socket, &stray, 1, 0) >= 0 || WSAGetLastError() == WSAEMSGSIZE)
        continue;
    return true;
}

void bell_close(const struct bell *bell) { closesocket((SOCKET)bell->heard); }

void bell_ring(const struct bell *bell) { send((SOCKET)bell->rung, "", 1, 0); }

void bell_wait(const struct bell *bell)
{
    char ring;

    while (recv((SOCKET)bell->heard, &ring, 1, 0) < 0 && WSAGetLastError() == WSAEWOULDBLOCK)
        net_wait(&bell->heard, 1, false, -1);
}

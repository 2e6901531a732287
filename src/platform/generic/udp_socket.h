/* What the generic sources of platform/udp.h share. */
#ifndef PLATFORM_GENERIC_UDP_SOCKET_H
#define PLATFORM_GENERIC_UDP_SOCKET_H

#include <stdalign.h>

#include "platform/generic/system.h"

/* Not every system lets one socket serve both families, so each has its own. */
enum { UDP_V4, UDP_V6, UDP_FAMILIES };

enum { UDP_MARK_TTL = 117 }; /* No system uses it. */

struct udp_membership {
    int interface;
    uint32_t by; /* What named the interface when it joined. */
    dmxseal_address group;
};

struct udp_socket {
    struct udp_config config;
    evutil_socket_t descriptors[UDP_FAMILIES]; /* Or -1. */
    bool bound;
    dmxseal_address address; /* With the port that it got. */
    struct udp_counts counts;
    uint64_t steered[UDP_FAMILIES]; /* The interface that it is set to send by, and its address. */
    bool left_to_routes[UDP_FAMILIES]; /* The system would not be set so, except for groups. */
    bool marks_groups;                 /* It is `marking`, and has sent to a group. */
    struct net_mark *mark;
    struct udp_socket *next; /* Of all that are open. */

    bool hosts_groups;       /* It was bound with UDP_SHARED_WITH_GROUPS. */
    struct udp_socket *host; /* NULL, or the one that joins and hears this one's group. */
    size_t membership_count;
    struct udp_membership *memberships;

    struct event *on_readable[UDP_FAMILIES], *on_glance;
    udp_callback *callback;
    void *context;
    uint64_t empty_ms; /* When nothing was last known to be waiting. */
    size_t count, given, first_family;
    struct udp_datagram datagrams[UDP_BATCH_MAX];
    uint8_t *buffers;

    alignas(16) uint8_t outgoing[UDP_PAYLOAD_LIMIT];
};

static inline size_t udp_family_of(const dmxseal_address *address)
{
    return dmxseal_ip_is_v4(address->ip) ? UDP_V4 : UDP_V6;
}

static inline int udp_domain(size_t family) { return family == UDP_V4 ? AF_INET : AF_INET6; }

static inline bool udp_is_group(const uint8_t ip[16])
{
    return dmxseal_ip_is_v4(ip) ? ip[DMXSEAL_IPV4_AT] >> 4 == 0xe : ip[0] == 0xff;
}

/* How IPv4's multicast options name an interface: by its address, or else by its index. */
static inline uint32_t udp_interface_name(int interface)
{
    const uint32_t address = host_last_ipv4(interface);

    return address ? address : htonl((uint32_t)interface);
}

/* Whether a `marking` socket of ours has sent to a group from that port. */
bool udp_marks_groups_from(uint16_t port);

void udp_leave_all(struct udp_socket *socket);

#endif

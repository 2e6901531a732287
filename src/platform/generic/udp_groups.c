/* On these systems a socket hears only the groups that it has joined itself. */
#include <errno.h>
#include <stdlib.h>

#include "common/memory.h"
#include "platform/generic/udp_socket.h"

struct joined {
    struct joined *next;
    int interface;
    uint32_t by;
    bool failed; /* In this change. */
    uint8_t groups[UDP_GROUP_SET_SIZE];
};

struct udp_group_set {
    const struct udp_socket *socket;
    dmxseal_address base;
    struct joined *interfaces;
};

/* Returns 0 or an errno value. The systems have several for an interface that cannot join. */
static int change(const struct udp_socket *socket, const struct udp_membership *what, bool join)
{
    const evutil_socket_t *descriptors = (socket->host ? socket->host : socket)->descriptors;
    struct ip_mreq v4;
    struct ipv6_mreq v6 = {.ipv6mr_interface = (unsigned)what->interface};

    v4.imr_interface.s_addr = what->by;
    memcpy(&v4.imr_multiaddr, what->group.ip + DMXSEAL_IPV4_AT, sizeof v4.imr_multiaddr);
    memcpy(&v6.ipv6mr_multiaddr, what->group.ip, sizeof v6.ipv6mr_multiaddr);
    if (net_succeeded(
            dmxseal_ip_is_v4(what->group.ip)
                ? setsockopt(descriptors[UDP_V4], IPPROTO_IP,
                             join ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP, (void *)&v4, sizeof v4)
                : setsockopt(descriptors[UDP_V6], IPPROTO_IPV6,
                             join ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP, (void *)&v6, sizeof v6)))
        return 0;
    return errno == EADDRNOTAVAIL || errno == EINVAL || errno == ENOPROTOOPT || errno == ENXIO
               ? ENODEV
               : errno;
}

bool udp_join(struct udp_socket *socket, int interface, const dmxseal_address *group,
              struct problem *problem)
{
    const struct udp_membership wanted = {interface, udp_interface_name(interface), *group};

    for (size_t i = 0; i < socket->membership_count; i++)
        if (socket->memberships[i].interface == interface &&
            memcmp(socket->memberships[i].group.ip, group->ip, sizeof group->ip) == 0)
            return true;

    const int error = change(socket, &wanted, true);

    if (error != 0 && error != EADDRINUSE)
        return problem_from_errno(problem, error, "cannot join a multicast group");
    socket->memberships =
        allocated(realloc(socket->memberships, (socket->membership_count + 1) * sizeof wanted));
    socket->memberships[socket->membership_count++] = wanted;
    return true;
}

void udp_leave(struct udp_socket *socket, int interface)
{
    for (size_t i = socket->membership_count; i-- > 0;) {
        struct udp_membership *one = &socket->memberships[i];

        if (one->interface != interface || !dmxseal_ip_is_v4(one->group.ip))
            continue;
        change(socket, one, false);
        *one = socket->memberships[--socket->membership_count];
    }
}

/* Closing ends a socket's own memberships, but not those that its host holds for it. */
void udp_leave_all(struct udp_socket *socket)
{
    for (size_t i = 0; socket->host && i < socket->membership_count; i++)
        change(socket, &socket->memberships[i], false);
    free(socket->memberships);
}

struct udp_group_set *udp_group_set_open(struct udp_socket *socket, const dmxseal_address *base)
{
    struct udp_group_set *set = xcalloc(1, sizeof *set);

    set->socket = socket;
    set->base = *base;
    return set;
}

static bool has_group(const uint8_t groups[UDP_GROUP_SET_SIZE], uint32_t number)
{
    return groups[number / 8] >> number % 8 & 1;
}

/* Joins the group, or leaves it if it is joined. Returns 0 or an errno value. */
static int toggle(const struct udp_group_set *set, struct joined *joined, uint32_t number)
{
    const bool joins = !has_group(joined->groups, number);
    struct udp_membership one = {joined->interface, joined->by, set->base};

    store_be32(one.group.ip + DMXSEAL_IPV4_AT, load_be32(set->base.ip + DMXSEAL_IPV4_AT) + number);

    const int error = change(set->socket, &one, joins);

    if (error != 0 && joins)
        return error == ENODEV || error == EADDRINUSE ? 0 : error; /* Or udp_join() holds it. */
    joined->groups[number / 8] ^= (uint8_t)(1U << number % 8);
    return 0;
}

/* `kept` is NULL for none. */
static void leave_others(const struct udp_group_set *set, struct joined *joined,
                         const uint8_t *kept)
{
    for (uint32_t i = 0; i < UDP_GROUP_SET_SIZE * 8; i++)
        if (has_group(joined->groups, i) && !(kept && has_group(kept, i)))
            toggle(set, joined, i);
}

/* The system limits a socket's memberships on all interfaces together. So each group is joined on
 * every interface before the next is, and a full socket costs only the last groups. */
static int join_in_order(const struct udp_group_set *set, const uint8_t *wanted)
{
    int failure = 0;

    for (struct joined *joined = set->interfaces; joined; joined = joined->next)
        joined->failed = false;
    for (uint32_t i = 0; i < UDP_GROUP_SET_SIZE * 8; i++)
        for (struct joined *joined = set->interfaces; joined && has_group(wanted, i);
             joined = joined->next) {
            const int error =
                joined->failed || has_group(joined->groups, i) ? 0 : toggle(set, joined, i);

            joined->failed |= error != 0;
            failure = error ? error : failure;
        }
    return failure;
}

/* An interface whose address has changed starts afresh. */
static void drop_interfaces(struct udp_group_set *set, const int *kept, size_t count)
{
    for (struct joined **place = &set->interfaces; *place;) {
        struct joined *joined = *place;
        bool stays = false;

        for (size_t i = 0; i < count; i++)
            stays |= kept[i] == joined->interface && udp_interface_name(kept[i]) == joined->by;
        if (stays) {
            place = &joined->next;
            continue;
        }
        leave_others(set, joined, NULL);
        *place = joined->next;
        free(joined);
    }
}

bool udp_group_set_change(struct udp_group_set *set, const uint8_t groups[UDP_GROUP_SET_SIZE],
                          const int *interfaces, size_t interface_count, struct problem *problem)
{
    drop_interfaces(set, interfaces, interface_count);
    for (size_t i = 0; i < interface_count; i++) {
        struct joined **place = &set->interfaces;

        while (*place && (*place)->interface != interfaces[i])
            place = &(*place)->next;
        if (!*place) {
            *place = xcalloc(1, sizeof **place);
            (*place)->interface = interfaces[i];
            (*place)->by = udp_interface_name(interfaces[i]);
        }
        leave_others(set, *place, groups);
    }

    const int failure = join_in_order(set, groups);

    return !failure || problem_from_errno(problem, failure, "cannot join every multicast group");
}

void udp_group_set_close(struct udp_group_set *set)
{
    if (set)
        drop_interfaces(set, NULL, 0);
    free(set);
}

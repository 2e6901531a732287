#include <stdatomic.h>

#include "platform/generic/system.h"

/* Sockets name an interface by its address, and the thread that carries frames must not wait to
 * ask. Each entry has an index above an IPv4 address, and the first that is zero ends the list. */
static _Atomic uint64_t last_seen[HOST_ADDRESSES_MAX + 1];
static _Atomic uint64_t last_broadcasts[HOST_ADDRESSES_MAX + 1];

static uint32_t ipv4_of(const uint8_t ip[16])
{
    uint32_t address;

    memcpy(&address, ip + DMXSEAL_IPV4_AT, sizeof address);
    return address;
}

static uint32_t broadcast_of(const dmxseal_subnet *network)
{
    const uint64_t hosts = UINT64_C(0xffffffff) >> (network->bits - DMXSEAL_IPV4_PREFIX_BITS);

    return ipv4_of(network->ip) | htonl((uint32_t)hosts);
}

static uint32_t first_on(const _Atomic uint64_t *list, int interface)
{
    uint64_t entry;

    for (size_t i = 0; (entry = list[i]) != 0; i++)
        if (entry >> 32 == (uint64_t)interface)
            break;
    return (uint32_t)entry;
}

uint32_t host_last_ipv4(int interface) { return first_on(last_seen, interface); }
uint32_t host_last_broadcast(int interface) { return first_on(last_broadcasts, interface); }

int host_last_holder(const uint8_t ip[16])
{
    uint64_t entry;

    for (size_t i = 0; (entry = last_seen[i]) != 0; i++)
        if ((uint32_t)entry == ipv4_of(ip))
            break;
    return (int)(entry >> 32);
}

void host_add_address(struct host *host, struct interface *interface,
                      const struct sockaddr *address, unsigned prefix_bits)
{
    const bool v4 = address->sa_family == AF_INET;
    union net_address copy;

    memcpy(&copy, address, v4 ? sizeof copy.v4 : sizeof copy.v6);

    const dmxseal_address found = net_address_from_socket(&copy);

    interface->has_link_local |= host_is_link_local(found.ip);
    if (host_is_link_local(found.ip) || host->address_count == HOST_ADDRESSES_MAX)
        return;

    struct host_address *added = &host->addresses[host->address_count++];

    added->interface = interface->index;
    memcpy(added->network.ip, found.ip, sizeof found.ip);
    added->network.bits = (uint8_t)(prefix_bits + (v4 ? DMXSEAL_IPV4_PREFIX_BITS : 0));
    added->own = added->network;
    if (!interface->loopback || !v4)
        added->own.bits = 128;
}

bool host_look_up(struct host *host)
{
    size_t count = 0;

    memset(host, 0, sizeof *host);
    if (!host_list(host))
        return false;
    for (size_t i = 0; i < host->interface_count; i++)
        host->interfaces[i].segment = host->interfaces[i].index;
    for (const struct host_address *one = host->addresses;
         one < host->addresses + host->address_count; one++) {
        if (!dmxseal_ip_is_v4(one->own.ip))
            continue;
        last_broadcasts[count] = (uint64_t)one->interface << 32 | broadcast_of(&one->network);
        last_seen[count++] = (uint64_t)one->interface << 32 | ipv4_of(one->own.ip);
    }
    last_seen[count] = last_broadcasts[count] = 0;
    return true;
}

bool host_find(const struct host *host, const char *name, struct interface *interface)
{
    memset(interface, 0, sizeof *interface);
    for (size_t i = 0; *name && i < host->interface_count && !interface->index; i++)
        if (host_is_named(&host->interfaces[i], name))
            *interface = host->interfaces[i];
    for (size_t i = 0; i < host->address_count; i++) {
        if (host->addresses[i].interface != interface->index)
            continue;
        interface->has_address = true;
        interface->has_ipv4 |= dmxseal_ip_is_v4(host->addresses[i].own.ip);
    }
    return true;
}

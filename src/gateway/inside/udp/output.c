#include "gateway/inside/udp/output.h"

#include <errno.h>
#include <string.h>

#include "platform/clock.h"
#include "service/log.h"
#include "text/address.h"

enum { ALIAS_RETRY_MS = 2000 };

static void follow_target(struct output *output, struct target *target, int outside)
{
    const struct sockets *sockets = output->sockets;
    const dmxseal_address *to = &target->address;
    struct egress *egress = &target->egress;
    const bool was_confined = egress->confined;
    struct problem unused;

    egress_choose(egress, to->ip, udp_route_interface(to), sockets->host, outside);
    target->local = !egress->network_broadcast &&
                    (ipv4_is_loopback(to->ip) || host_address(sockets->host, to->ip));
    /* The loopback interface drops a group that nobody has joined there. */
    if (egress->loopback && ipv4_is_group(to->ip))
        udp_join(sockets->sender->socket, egress->loopback, to, &unused);
    if (egress->confined && !was_confined)
        log_as(SEVERITY_WARNING, LOG_GATEWAY,
               "--udp-send %s reaches only this machine, since plain levels must stay off the "
               "outside; for other hosts %s, or give each receiver's address",
               address_format(to).text,
               outside == OUTSIDE_UNKNOWN ? "say which interface that is with --outside"
                                          : "give another interface an IPv4 address");
}

void output_follow(struct output *output, int outside)
{
    const struct udp_options *options = output->sockets->options;

    output->has_remote_target = false;
    output->unplugged = NULL;
    for (size_t i = 0; i < options->send_count; i++) {
        output->targets[i].address = options->send[i];
        follow_target(output, &output->targets[i], outside);
        output->has_remote_target |= !output->targets[i].local;
        if (output->targets[i].egress.unplugged && !output->targets[i].local)
            output->unplugged = &output->targets[i].address;
    }
}

bool output_has_target(const struct output *output, const uint8_t ip[16])
{
    for (size_t i = 0; i < output->sockets->options->send_count; i++)
        if (memcmp(output->targets[i].address.ip, ip, 16) == 0 ||
            ipv4_number(output->targets[i].address.ip) == 0)
            return true;
    return false;
}

/* `from` is NULL for the target's own choice. `copy` is the same as `payload` if that may be
 * changed. */
static void send_to(struct output *output, const struct target *target, const struct endpoint *from,
                    uint16_t port, const uint8_t *payload, uint8_t *copy, size_t size)
{
    dmxseal_address address = target->address;
    struct problem why;
    bool sent = false;

    if (address.port == 0)
        address.port = port;
    why.cause = 0;
    for (size_t i = 0; i < target->egress.count; i++) {
        if (payload == copy && target->sources[i])
            dxs_nodemap_sign_reply(copy, size, target->sources[i]);
        sent |= udp_send((from ? from : target->senders[i])->socket, &address,
                         target->egress.interfaces[i], payload, size, &why);
    }
    /* Only Linux is sure to carry a broadcast on the loopback interface. */
    if (!sent && target->egress.confined && why.cause != EAGAIN && !udp_can_yield())
        output->unplugged = &target->address;
    ++*(sent ? &output->counts->sent : &output->counts->unsent);
}

static void send_shared(struct output *output, const uint8_t *payload, uint8_t *copy, size_t size)
{
    for (size_t i = 0; i < output->sockets->options->send_count; i++)
        if (!output->targets[i].local)
            send_to(output, &output->targets[i], NULL, DMXSEAL_ARTNET_PORT, payload, copy, size);
}

void output_poll(struct output *output, uint64_t now)
{
    uint8_t table[DXS_NODEMAP_PACKET_MAX];

    for (size_t size; (size = dxs_nodemap_next_table(&output->nodes, now, table)) > 0;)
        send_shared(output, table, NULL, size);
}

/* A program that starts later and wants the port alone could not have it beside an alias. So unless
 * --udp-listen has given us the port, we wait to see the receiver there. */
static bool may_have_port(struct output *output, const struct target *target)
{
    const dmxseal_address any = ipv4_address(0, DMXSEAL_ARTNET_PORT);
    const dmxseal_address its = ipv4_address(ipv4_number(target->address.ip), DMXSEAL_ARTNET_PORT);

    output->shares_port = output->shares_port ||
                          sockets_listen_on(output->sockets, DMXSEAL_ARTNET_PORT) ||
                          udp_is_taken(&any) || udp_is_taken(&its);
    return output->shares_port;
}

/* The socket on the node's alias, or NULL. */
static const struct endpoint *alias_of(struct output *output, uint64_t now, int node,
                                       const struct target *target)
{
    const dxs_far_node *far = &output->nodes.nodes[node];
    const dmxseal_address address = ipv4_address(far->alias, DMXSEAL_ARTNET_PORT);
    struct endpoint **alias = &output->aliases[node];
    struct problem unused;

    if (*alias && (*alias)->node_ip != far->ip) {
        sockets_remove(output->sockets, *alias);
        *alias = NULL;
    }
    if (*alias || now < output->alias_retry_ms)
        return *alias;
    if (may_have_port(output, target))
        *alias = sockets_add(output->sockets, FOR_ALIAS, &address, &unused);
    if (*alias)
        (*alias)->node_ip = far->ip;
    else
        output->alias_retry_ms = now + ALIAS_RETRY_MS;
    return *alias;
}

static void send_local(struct output *output, uint64_t now, int node, const dmxseal_packet *packet)
{
    for (const struct target *target = output->targets;
         target < output->targets + output->sockets->options->send_count; target++) {
        if (!target->local)
            continue;

        const struct endpoint *alias =
            node != DXS_NODEMAP_NONE ? alias_of(output, now, node, target) : NULL;
        uint8_t copy[DXS_NODEMAP_PACKET_MAX];
        size_t size = packet->payload_size;
        const uint8_t *payload =
            alias ? dxs_nodemap_as_alias(&output->nodes, node, packet->payload, &size, copy)
                  : packet->payload;

        send_to(output, target, alias, DMXSEAL_ARTNET_PORT, payload, NULL, size);
    }
}

static void put_artnet(struct output *output, const dmxseal_packet *packet)
{
    const uint64_t now = clock_now();
    const int node = dmxseal_ip_is_v4(packet->source.ip)
                         ? dxs_nodemap_note(&output->nodes, now, ipv4_number(packet->source.ip))
                         : DXS_NODEMAP_NONE;
    uint8_t copy[DXS_NODEMAP_PACKET_MAX];
    size_t size = packet->payload_size;
    const uint8_t *shared =
        node != DXS_NODEMAP_NONE
            ? dxs_nodemap_as_shared(&output->nodes, now, node, packet->payload, &size, copy)
            : packet->payload;

    send_local(output, now, node, packet);
    if (shared)
        send_shared(output, shared, copy, size);
    else
        output_poll(output, now);
}

void output_put(struct output *output, const dmxseal_packet *packet)
{
    const struct sockets *sockets = output->sockets;
    dmxseal_sacn_header header;

    if (dmxseal_sacn_parse(&header, packet->payload, packet->payload_size) == DMXSEAL_SACN_NONE) {
        put_artnet(output, packet);
        return;
    }
    for (size_t i = 0; i < sockets->options->send_count; i++)
        send_to(output, &output->targets[i], sockets->sender, DMXSEAL_SACN_PORT, packet->payload,
                NULL, packet->payload_size);
}

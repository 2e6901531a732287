/* Plain UDP sockets as the inside, for a gateway with no privileges. This file decides what is
 * taken in from them, and whom it is meant for. */
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "gateway/inside/admission.h"
#include "gateway/inside/udp/groups.h"
#include "gateway/inside/udp/output.h"
#include "platform/clock.h"
#include "service/log.h"
#include "text/address.h"

struct udp {
    struct inside inside;
    struct udp_options options;
    struct host host;
    struct udp_rules rules;
    struct sockets sockets;
    struct groups *groups;
    uint32_t
        console_ip; /* The network address that software on this machine last sent Art-Net from. */
    struct output output;
};

static bool is_artnet(const struct udp_datagram *datagram)
{
    return datagram->size >= sizeof "Art-Net" &&
           memcmp(datagram->bytes, "Art-Net", sizeof "Art-Net") == 0;
}

/* Software on this machine has our addresses, and Art-Net's port too, so our output is marked.
 * Another gateway here marks its own, and is heard only if it sends to us by name. */
static bool is_own_output(const struct udp *self, const struct udp_datagram *datagram)
{
    const uint8_t *from = datagram->from.ip;

    if (!dmxseal_ip_is_zero(from) && !host_address(&self->host, from))
        return false;
    return datagram->from.port == self->sockets.sender->address.port ||
           (datagram->marked && (!host_address(&self->host, datagram->to) ||
                                 output_has_target(&self->output, datagram->to)));
}

static enum admission better(enum admission one, enum admission other)
{
    return one > other ? one : other;
}

static enum admission admit_for(const struct udp *self, const dmxseal_address *served,
                                const struct udp_datagram *datagram)
{
    if (datagram->unproven)
        return admit_unproven(&self->rules, datagram->from.ip, datagram->interface);
    return admit_datagram(&self->rules, served->ip, datagram->from.ip, datagram->interface);
}

static enum admission admit_as_answer(const struct udp *self, const struct udp_datagram *datagram)
{
    enum admission best = ADMISSION_REFUSED;

    for (size_t i = 0; i < self->options.send_count && best != ADMISSION_TAKEN; i++)
        best = better(best, admit_for(self, &self->options.send[i], datagram));
    return best;
}

/* A listener serves the addresses of --udp-listen that the datagram was sent to, and its own, at
 * which Windows also hears broadcasts. A socket for groups or broadcasts serves those that are this
 * machine's, on their own networks. */
static enum admission admit_as_listener(const struct udp *self, const struct endpoint *endpoint,
                                        const struct udp_datagram *datagram)
{
    enum admission best = ADMISSION_REFUSED;

    for (const dmxseal_address *given = self->options.listen;
         given < self->options.listen + self->options.listen_count && best != ADMISSION_TAKEN;
         given++) {
        const bool serves = endpoint->purpose == FOR_LISTENING
                                ? ipv4_number(given->ip) == 0 ||
                                      ipv4_number(given->ip) == ipv4_number(datagram->to) ||
                                      ipv4_number(given->ip) == ipv4_number(endpoint->address.ip)
                                : host_address(&self->host, given->ip) != NULL;

        if (serves && address_has_port(given, endpoint->address.port))
            best = better(best, admit_for(self, given, datagram));
    }
    return best;
}

static enum admission admit(const struct udp *self, const struct endpoint *endpoint,
                            const struct udp_datagram *datagram)
{
    if (datagram->size == 0) /* The filter has emptied it. */
        return ADMISSION_REFUSED;
    if (endpoint->purpose == FOR_ALIAS ||
        (endpoint->purpose == FOR_SENDING && self->options.send_count == 0))
        return admit_for(self, &endpoint->address, datagram);
    if (endpoint->purpose == FOR_SENDING || endpoint->purpose == FOR_ANSWERS)
        return admit_as_answer(self, datagram);
    if (endpoint->purpose == FOR_BROADCASTS &&
        dxs_nodemap_is_from_a_node(datagram->bytes, datagram->size) &&
        admit_as_answer(self, datagram) == ADMISSION_TAKEN)
        return ADMISSION_TAKEN;
    return admit_as_listener(self, endpoint, datagram);
}

/* The socket for groups is on all addresses, and gets what is another socket's, or nobody's. */
static bool is_for_another_socket(const struct udp *self, const struct endpoint *endpoint,
                                  const struct udp_datagram *datagram)
{
    if (endpoint->purpose != FOR_GROUPS)
        return endpoint->purpose == FOR_BROADCASTS &&
               ipv4_number(datagram->to) != ipv4_number(endpoint->address.ip);
    for (size_t i = 0; i < self->options.listen_count; i++)
        if (ipv4_number(self->options.listen[i].ip) == ipv4_number(datagram->to) &&
            address_has_port(&self->options.listen[i], DMXSEAL_SACN_PORT))
            return true;
    return !ipv4_is_group(datagram->to);
}

static bool choose_sacn_group(dmxseal_packet *packet)
{
    dmxseal_sacn_header header;
    const dmxseal_sacn_kind kind =
        dmxseal_sacn_parse(&header, packet->payload, packet->payload_size);
    dmxseal_levels levels;

    if (kind == DMXSEAL_SACN_NONE ||
        (kind != DMXSEAL_SACN_SYNC && kind != DMXSEAL_SACN_DISCOVERY &&
         !dmxseal_levels_parse(&levels, packet->payload, packet->payload_size)))
        return false;
    dmxseal_sacn_group(&packet->destination, header.universe, false);
    return true;
}

/* The address that a datagram was sent to is one of this machine's, and means nothing on the far
 * side. It gets that of the node that it is meant for, or else the broadcast address. */
static bool choose_node(struct udp *self, const struct endpoint *endpoint,
                        const struct udp_datagram *datagram, uint64_t now, dmxseal_packet *packet)
{
    const bool shared = self->output.has_remote_target && !ipv4_is_loopback(datagram->to) &&
                        host_address(&self->host, datagram->to);
    const uint32_t to = endpoint->purpose == FOR_ALIAS
                            ? endpoint->node_ip
                            : dxs_nodemap_addressee(&self->output.nodes, now, datagram->bytes,
                                                    datagram->size, shared);

    if (to == 0)
        log_as(SEVERITY_WARNING, LOG_GATEWAY,
               "a change of set-up from %s was dropped, since it could be meant for any of several "
               "nodes; make it from this machine, or use --inside",
               address_format(&datagram->from).text);
    packet->destination = ipv4_address(to, DMXSEAL_ARTNET_PORT);
    return to != 0;
}

/* A console that broadcasts from its network address reaches an alias from 127.0.0.1, which no node
 * accepts. It must look like one sender. */
static void choose_source(struct udp *self, const struct udp_datagram *datagram,
                          dmxseal_packet *packet)
{
    const uint8_t *from = datagram->from.ip;

    if (self->options.has_source)
        packet->source = self->options.source;
    else if (!is_artnet(datagram))
        packet->source = datagram->from;
    else if (ipv4_is_loopback(from) && self->console_ip != 0)
        packet->source = ipv4_address(self->console_ip, 0);
    else if (!ipv4_is_loopback(from) && host_address(&self->host, from))
        self->console_ip = ipv4_number(from);
    /* Answers can only come back to a lighting port. */
    packet->source.port = packet->destination.port;
}

static bool describe(struct udp *self, const struct endpoint *endpoint,
                     const struct udp_datagram *datagram, uint64_t now, dmxseal_packet *packet)
{
    struct inside *inside = &self->inside;

    if (!dmxseal_ip_is_v4(datagram->from.ip) || is_for_another_socket(self, endpoint, datagram) ||
        is_own_output(self, datagram))
        return false;
    *packet = (dmxseal_packet){.payload = datagram->bytes,
                               .payload_size = datagram->size,
                               .source = datagram->from,
                               .age_ms = datagram->age_ms};

    const bool artnet = is_artnet(datagram);
    const bool lighting = !datagram->truncated && (artnet || choose_sacn_group(packet));
    const enum admission admission = admit(self, endpoint, datagram);

    /* What other networks say to all their hosts was not meant for the gateway. */
    if (admission == ADMISSION_REFUSED &&
        (endpoint->purpose == FOR_GROUPS || endpoint->purpose == FOR_BROADCASTS))
        return false;
    if (admission != ADMISSION_TAKEN) {
        const bool unnamed = admission == ADMISSION_UNNAMED;

        ++*(unnamed ? &inside->counts.unnamed : &inside->counts.refused);
        if (lighting)
            refused_add(unnamed ? &inside->unnamed : &inside->refused, now, packet->source.ip);
        return false;
    }
    if (!lighting || (artnet && !choose_node(self, endpoint, datagram, now, packet))) {
        inside->counts.unreadable++;
        return false;
    }
    choose_source(self, datagram, packet);
    return true;
}

/* Linux gives unicast to the socket that fits it best. Elsewhere any that shares the port may get
 * it. */
static const struct endpoint *addressee(const struct udp *self, const struct endpoint *endpoint,
                                        const struct udp_datagram *datagram)
{
    const uint32_t ip = ipv4_number(datagram->to);

    if (udp_can_yield() || ip == ipv4_number(endpoint->address.ip) ||
        !host_address(&self->host, datagram->to))
        return endpoint;

    const dmxseal_address to = ipv4_address(ip, endpoint->address.port);
    const struct endpoint *meant = sockets_find(&self->sockets, &to);

    return meant ? meant : endpoint;
}

static void on_readable(void *context, const struct endpoint *endpoint)
{
    struct udp *self = context;
    bool more = true;

    for (size_t turn = 0; more && turn < INSIDE_BATCHES_PER_TURN; turn++) {
        dmxseal_packet batch[INSIDE_BATCH];
        size_t count = 0;

        more = udp_receive(endpoint->socket);

        const uint64_t now = clock_now();

        for (const struct udp_datagram *datagram; (datagram = udp_next(endpoint->socket));)
            count +=
                describe(self, addressee(self, endpoint, datagram), datagram, now, &batch[count]);
        self->inside.counts.received += count;
        if (count > 0)
            self->inside.listener.on_packets(self->inside.listener.context, now, batch, count);
    }
}

static void put(struct inside *inside, const dmxseal_packet *packet, bool lasting)
{
    (void)lasting;
    output_put(&((struct udp *)inside)->output, packet);
}

static void want_groups(struct inside *inside, uint64_t now, const uint8_t *universes, bool guessed)
{
    groups_want(((struct udp *)inside)->groups, now, universes, guessed);
}

static void poll(struct inside *inside, uint64_t now)
{
    struct udp *self = (struct udp *)inside;

    output_poll(&self->output, now);
    inside->unplugged = self->output.unplugged;
    inside->groups_failure = groups_failure(self->groups);
}

static void count_overflows(struct inside *inside)
{
    const struct sockets *sockets = &((struct udp *)inside)->sockets;

    inside->counts.overflowed = sockets->overflowed_before;
    for (const struct endpoint *endpoint = sockets->list; endpoint; endpoint = endpoint->next)
        inside->counts.overflowed += udp_counts(endpoint->socket).overflowed;
}

static bool follow(struct inside *inside, const struct host *host, int outside,
                   struct problem *problem)
{
    struct udp *self = (struct udp *)inside;
    struct host *before = xcalloc(1, sizeof *before);

    *before = self->host;
    self->host = *host;
    self->rules.outside = outside;
    if (self->console_ip != 0 && !host_address(host, ipv4_address(self->console_ip, 0).ip))
        self->console_ip = 0;
    output_follow(&self->output, outside);
    inside->unplugged = self->output.unplugged;
    groups_follow(self->groups, outside);

    const bool followed = sockets_follow(&self->sockets, before, self->output.targets, problem);

    free(before);
    return followed;
}

static void close_port(struct inside *inside)
{
    struct udp *self = (struct udp *)inside;

    groups_close(self->groups);
    sockets_close(&self->sockets);
    free(self);
}

struct inside *inside_open_udp(struct event_base *loop, struct inside_listener listener,
                               const struct udp_options *options, struct problem *problem)
{
    struct udp *self = xcalloc(1, sizeof *self);

    self->inside = (struct inside){.follow = follow,
                                   .put = put,
                                   .want_groups = want_groups,
                                   .poll = poll,
                                   .count_overflows = count_overflows,
                                   .close = close_port,
                                   .listener = listener};
    self->options = *options;
    self->rules = (struct udp_rules){
        .host = &self->host, .named = self->options.named, .named_count = options->named_count};
    self->sockets = (struct sockets){.loop = loop,
                                     .options = &self->options,
                                     .host = &self->host,
                                     .on_readable = on_readable,
                                     .context = self};
    self->output.sockets = &self->sockets;
    self->output.counts = &self->inside.counts;
    if (host_look_up(&self->host)
            ? sockets_open(&self->sockets, problem)
            : problem_set(problem, "cannot ask the system about the network interfaces")) {
        self->groups = groups_open(&self->sockets);
        return &self->inside;
    }
    close_port(&self->inside);
    return NULL;
}

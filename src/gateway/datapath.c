#include "gateway/datapath.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "link/link.h"

_Static_assert(INSIDE_BATCH <= 64, "a link's share of a batch is one bit for each packet");

void datapath_start(struct datapath *path, struct core *core, struct ports *ports)
{
    path->core = core;
    path->ports = ports;
    ports->inside->lease_until_ms = &dxs_switch_state_of(core->sw)->lease_until_ms;
    dxs_member_leave_frames_unread(core->member);
    pacing_start(&path->pacing, core);
    path->bound_for = xcalloc(core->config.max_links, sizeof *path->bound_for);
    path->busy_links = xcalloc(core->config.max_links, sizeof *path->busy_links);
}

void datapath_close(struct datapath *path)
{
    pacing_close(&path->pacing);
    free(path->bound_for);
    free(path->busy_links);
}

/* Between two refreshes of the levels, the processor's caches lose all that a frame touches. */
static void start_work(struct datapath *path, uint64_t now)
{
    enum { PAUSE_MS = 2, ONE_UNIVERSE_SEALED = 768 };

    path->core->now = now;
    if (now - path->worked_ms >= PAUSE_MS) {
        prefetch(&path->bound_for[path->last_link], 1);
        prefetch(path->busy_links, 1);
        dxs_member_prefetch(path->core->member, path->last_link);
        dxs_switch_prefetch(path->core->sw, path->last_link);
        prefetch(udp_reserve(path->ports->outside->socket, 0), ONE_UNIVERSE_SEALED);
    }
    path->worked_ms = now;
}

/* Returns how many links get anything. */
static size_t sort_by_link(struct datapath *path, const dmxseal_packet *packets, size_t count)
{
    size_t busy = 0;

    assert(count <= INSIDE_BATCH);
    for (size_t i = 1; i < count; i++)
        dxs_switch_expect(path->core->sw, &packets[i]);
    for (size_t i = 0; i < count; i++) {
        dxs_route route;

        if (dxs_switch_from_inside(path->core->sw, path->core->now, &packets[i], &route) !=
            DXS_PASS)
            continue;
        for (size_t j = 0; j < route.count; j++) {
            const uint16_t link = route.links[j];

            if (!path->bound_for[link])
                path->busy_links[busy++] = link;
            path->bound_for[link] |= UINT64_C(1) << i;
        }
    }
    return busy;
}

/* Each link is given its packets together, so that they share datagrams and one GSO send. */
void datapath_from_inside(void *context, uint64_t now, dmxseal_packet *packets, size_t count)
{
    struct datapath *path = context;

    start_work(path, now);
    path->origin = ORIGIN_INSIDE;

    const size_t busy = sort_by_link(path, packets, count);

    for (size_t i = 0; i < busy; i++) {
        const uint16_t link = path->busy_links[i];
        dmxseal_packet share[INSIDE_BATCH];
        size_t shared = 0;

        for (uint64_t bits = path->bound_for[link]; bits; bits &= bits - 1)
            share[shared++] = packets[__builtin_ctzll(bits)];
        path->bound_for[link] = 0;
        path->last_link = link;
        pacing_send(&path->pacing, link, ORIGIN_INSIDE, share, shared);
    }
    udp_flush(path->ports->outside->socket);
    dxs_switch_count_traffic(path->core->sw);
}

uint8_t *datapath_reserve(void *context, const dmxseal_address *to, size_t size)
{
    const struct datapath *path = context;

    (void)to;
    return udp_reserve(path->ports->outside->socket, size);
}

static void send_copy(struct udp_socket *socket, const dmxseal_address *to, const uint8_t *datagram,
                      size_t size)
{
    memcpy(udp_reserve(socket, size), datagram, size);
    udp_commit(socket, to, size);
}

static void send_everywhere(const struct ports *ports, const uint8_t *reserved, size_t size)
{
    struct udp_socket *socket = ports->outside->socket;
    dmxseal_address groups[2];
    const size_t group_count =
        ports->config->discovery ? outside_groups(ports->outside, groups) : 0;
    uint8_t datagram[DMXSEAL_DATAGRAM_MAX];

    if (!ports->outside_state.up)
        return;
    memcpy(datagram, reserved, size);
    for (size_t i = 0; i < group_count; i++)
        send_copy(socket, &groups[i], datagram, size);
    for (size_t i = 0; i < ports->peers.count; i++)
        for (size_t j = 0; j < ports->peers.list[i].address_count; j++)
            send_copy(socket, &ports->peers.list[i].addresses[j], datagram, size);
}

void datapath_transmit(void *context, const dmxseal_address *to, const uint8_t *datagram,
                       size_t size)
{
    struct datapath *path = context;

    if (to)
        udp_commit(path->ports->outside->socket, to, size);
    else
        send_everywhere(path->ports, datagram, size);
}

void datapath_from_outside(void *context, uint64_t now, const dmxseal_address *from,
                           uint8_t *datagram, size_t size)
{
    struct datapath *path = context;

    start_work(path, now);
    if (core_receive(path->core, from, datagram, size) == DMXSEAL_OK && dxs_is_seek(datagram))
        health_note_seek(path->health, from);
}

/* A frame that was opened in place goes out from there, without a copy. */
void datapath_from_link(void *context, int link, const dmxseal_packet *packet)
{
    struct datapath *path = context;
    const bool lasting = udp_holds(path->ports->outside->socket, packet->frame);
    dmxseal_packet out;

    path->origin = path->last_link = link;
    if (dxs_switch_from_link(path->core->sw, path->core->now, link, packet, &out) == DXS_PASS)
        path->ports->inside->put(path->ports->inside, &out, lasting && out.frame == packet->frame);
    if (!lasting)
        dxs_switch_count_traffic(path->core->sw);
}

void datapath_on_receipt(void *context, int link, const dmxseal_receipt *receipt)
{
    pacing_on_receipt(&((struct datapath *)context)->pacing, link, receipt);
}

void datapath_from_switch(void *context, const uint8_t *frame, size_t size)
{
    const struct datapath *path = context;

    path->ports->inside->put(path->ports->inside,
                             &(dmxseal_packet){.frame = frame, .frame_size = size}, false);
}

void datapath_relay(void *context, int link, const dmxseal_packet *packet)
{
    struct datapath *path = context;

    pacing_send(&path->pacing, link, path->origin, packet, 1);
}

void datapath_send_record(void *context, int link, uint8_t type, const uint8_t *body, size_t size)
{
    const struct core *core = ((struct datapath *)context)->core;

    dmxseal_member_send_record(core->member, core->now, link, type, body, size);
}

void datapath_discard_waiting(void *context, int link)
{
    pacing_discard(&((struct datapath *)context)->pacing, link);
}

struct turn datapath_end_turn(struct datapath *path)
{
    const uint64_t inside = path->ports->inside->counts.received - path->inside_read;
    const uint64_t outside = path->ports->outside->received - path->outside_read;
    const uint32_t levels =
        dxs_switch_state_of(path->core->sw)->taken_in.packets - path->levels_read;

    path->inside_read += inside;
    path->outside_read += outside;
    path->levels_read += levels;
    return (struct turn){.full = inside >= INSIDE_BATCH * INSIDE_BATCHES_PER_TURN ||
                                 outside >= OUTSIDE_BATCH * OUTSIDE_BATCHES_PER_TURN,
                         .only_levels = levels > 0 && levels == inside};
}

void datapath_follow_groups(const struct datapath *path)
{
    struct inside *inside = path->ports->inside;
    const uint8_t *groups;
    bool guessed;

    if (inside->want_groups &&
        dxs_switch_wanted_groups(path->core->sw, path->core->now, &groups, &guessed))
        inside->want_groups(inside, path->core->now, groups, guessed);
}

void datapath_flush(void *context)
{
    const struct datapath *path = context;

    if (path->ports->inside->flush)
        path->ports->inside->flush(path->ports->inside);
    udp_flush(path->ports->outside->socket);
    dxs_switch_count_traffic(path->core->sw);
}

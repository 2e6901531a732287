/* Finding out by ARP which gear is on our inside. A gateway hears only broadcasts and what crosses,
 * so gear that merely listens would otherwise look absent, and its addresses free. */
#include "switch/state.h"

#include "base/bytes.h"
#include "dmxseal/address.h"
#include "net/frames.h"

enum {
    ASK_SILENT_MS = 30000, /* Leaves time for three questions before gear counts as absent. */
    ASK_AGAIN_MS = 8000,
    ANSWER_MS = 1000,
    ASK_ROUND_MS = 2000, /* An addressee of levels is asked for once in each. */
    ROWS_A_TICK = 512
};

static bool can_ask(const dxs_switch *sw, const uint8_t ip[16])
{
    return sw->config.ethernet && sw->state.forwarding && !sw->state.loop && dmxseal_ip_is_v4(ip) &&
           !dmxseal_ip_is_zero(ip) &&
           (sw->settings.credential != NULL ? dxs_rights_own(&sw->rights, ip) : sw->had_device);
}

/* A question for `ip`. Its frame is from our own MAC address, whoever the ARP sender is. */
static void emit_arp(const dxs_switch *sw, uint16_t vlan, const uint8_t *sender_mac,
                     const uint8_t sender_ip[4], const uint8_t ip[16])
{
    const size_t tag = vlan != 0 ? ETHERNET_TAG_SIZE : 0;
    uint8_t frame[ETHERNET_FRAME_MIN + ETHERNET_TAG_SIZE];
    const size_t size =
        dxs_frame_arp(frame + tag, NULL, sender_mac, sender_ip, ip + DMXSEAL_IPV4_AT);

    dxs_frame_header(frame, dxs_mac_broadcast, sw->mac, tag ? ETHERNET_VLAN : ETHERNET_ARP);
    if (tag)
        store_be16(frame + ETHERNET_HEADER_SIZE, vlan);
    dxs_emit(sw, frame, size + tag);
}

/* No host has this link-local address (RFC 3927), but some ignore a sender they have no route to.
 */
static const uint8_t routine_sender[4] = {169, 254, 0, 1};

/* Every host answers this one, but a host that is just starting takes it for a sibling and gives up
 * its address (RFC 5227). So it is used only when a device really is a sibling. */
static const uint8_t probe_sender[4] = {0};

static void ask(dxs_switch *sw, uint64_t now, dxs_station *ip_row, const uint8_t sender[4])
{
    if (!can_ask(sw, ip_row->address))
        return;
    ip_row->asked_ms = now;
    ip_row->probed = sender == probe_sender;
    emit_arp(sw, ip_row->vlan, sw->mac, sender, ip_row->address);
}

void dxs_presence_probe(dxs_switch *sw, uint64_t now, dxs_station *ip_row)
{
    ask(sw, now, ip_row, probe_sender);
}

void dxs_presence_announce(const dxs_switch *sw, const dxs_station *ip_row)
{
    if (can_ask(sw, ip_row->address))
        emit_arp(sw, ip_row->vlan, ip_row->mac, ip_row->address + DMXSEAL_IPV4_AT, ip_row->address);
}

bool dxs_presence_is_open(dxs_switch *sw, uint64_t now, dxs_station *ip_row)
{
    if (ip_row->holder != DXS_HELD_INSIDE || !can_ask(sw, ip_row->address))
        return false;
    if (!ip_row->probed || now - ip_row->asked_ms >= DXS_REMEMBER_MS)
        dxs_presence_probe(sw, now, ip_row);
    return now - ip_row->asked_ms < ANSWER_MS;
}

void dxs_presence_seek(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    const uint8_t *ip = info->packet.destination.ip;

    if (sw->settings.credential == NULL && info->has_addresses && can_ask(sw, ip) &&
        !dxs_station_is_live(dxs_station_find(sw, DXS_ADDRESS_IP, ip), now) &&
        dxs_loop_first_for(sw, now, ip + 16 - ETHERNET_MAC_SIZE))
        emit_arp(sw, dxs_packet_vlan(info), sw->mac, info->unicast ? probe_sender : routine_sender,
                 ip);
}

static bool is_held_inside(const dxs_station *station)
{
    return station != NULL && station->holder == DXS_HELD_INSIDE;
}

/* Addresses that share a bit in one round do not in the next. */
static bool is_first_in_round(dxs_switch *sw, uint64_t now, const uint8_t ip[16])
{
    const uint64_t round = now / ASK_ROUND_MS;
    const size_t bit =
        (size_t)(dxs_hash(sw->salt + round, ip, 16) % (8 * sizeof sw->addressees_asked));

    if (round != sw->ask_round)
        memset(sw->addressees_asked, 0, sizeof sw->addressees_asked);
    sw->ask_round = round;

    const bool first = !dxs_bit(sw->addressees_asked, bit);

    dxs_set_bit(sw->addressees_asked, bit);
    return first;
}

/* The question is the one that the sender of the levels would ask. So any host that can take them
 * answers it, none takes it for a rival, and the answer shows the far end the way too. */
bool dxs_presence_has_addressee(dxs_switch *sw, uint64_t now, const dxs_peer *from,
                                const dxs_packet_info *info, const dmxseal_packet *out)
{
    const uint8_t *ip = info->packet.destination.ip;
    const dxs_flow *own = &sw->state.put_out;

    if (sw->settings.credential != NULL && sw->rights.subnet_count == 0)
        return true; /* Such a device listens to its universes however they are sent. */

    const dxs_station *by_mac = dxs_station_find(sw, DXS_ADDRESS_MAC, out->frame);

    if (is_held_inside(by_mac) || is_held_inside(dxs_station_find(sw, DXS_ADDRESS_IP, ip)))
        return true;
    if (!sw->config.ethernet || sw->state.loop || !from->full || !dmxseal_ip_is_v4(ip) ||
        info->layers.tags > 1)
        return by_mac == NULL || by_mac->link == DMXSEAL_NO_LINK;
    if ((own->until_ms == 0 || now - own->last_ms >= ANSWER_MS) && is_first_in_round(sw, now, ip))
        emit_arp(sw, dxs_packet_vlan(info), out->frame + ETHERNET_SOURCE_AT,
                 info->packet.source.ip + DMXSEAL_IPV4_AT, ip);
    return false;
}

static bool is_due(const dxs_station *station, uint64_t now)
{
    if (station->kind != DXS_ADDRESS_IP)
        return false;
    if (station->holder == DXS_OVERHEARD)
        return station->asked_ms == 0;
    if (station->holder != DXS_HELD_INSIDE || now - station->seen_ms < ASK_SILENT_MS)
        return false;
    return station->asked_ms == 0 ||
           (dxs_station_is_live(station, now) && now - station->asked_ms >= ASK_AGAIN_MS);
}

void dxs_presence_tick(dxs_switch *sw, uint64_t now)
{
    size_t asked = 0;

    for (size_t i = 0; i < ROWS_A_TICK && asked < DXS_BURST_MAX / 2; i++) {
        dxs_station *station = &sw->stations[sw->presence_cursor];

        sw->presence_cursor = (sw->presence_cursor + 1) % DXS_CLAIMS_MAX;
        if (is_due(station, now)) {
            ask(sw, now, station, routine_sender);
            asked++;
        }
    }
}

/* The frames that gateways on one inside send each other. docs/protocol.md has the layout. */
#include "switch/state.h"

#include "base/universes.h"
#include "net/frames.h"

enum { VERSION = 1, TYPE_PROBE = 1, TYPE_RELEARN = 2 };
enum { FLAG_FULL = 1, FLAG_LIVE = 2, FLAG_ACTIVE = 4 };
enum { VERSION_AT = 8, TYPE_AT = 9, FLAGS_AT = 10, SHOW_COUNT_AT = 11, INSTANCE_AT = 12 };
enum { SHOWS_AT = 20, RIGHTS_AT = SHOWS_AT + DMXSEAL_KEYS_MAX * DMXSEAL_ID_SIZE };
enum { SUBNET_SIZE = 17, SERVED_MAX = 112, SERVED_ROWS_A_PROBE = 4096, SERVED_MS = 30000 };
enum { PROBE_GAP_MS = 5, LOOP_PROBE_GAP_MS = 50 };

/* A gateway that has never had a sibling can be replaced only by one that starts meanwhile. It is
 * left to carry on for as long as the frames that have waited are still fresh. */
enum { LEASE_MS = DXS_SIBLING_GONE_MS - 50, LONE_LEASE_MS = 600 };

/* The standing, which follows the lock record. Release 0.1.0 sends neither. */
enum {
    STANDING_LISTENING = 1,
    STANDING_HEARS_NOTHING = 2,
    STANDING_ONE_WAY = 4,
    STANDING_WELL = 8
};
enum { WELL_MS = 600 }; /* A verdict is renewed four times a second. */
enum { SOURCES_AT = 1, INSIDES_AT = 3, ACTIVES_AT = 5, ROUND_TRIP_AT = 7, LEVELS_AGE_AT = 9 };
enum { HEARD_AT = 11 };
enum { STANDING_MAX = HEARD_AT + 1 + DXS_SIBLINGS_MAX * DMXSEAL_ID_SIZE };

_Static_assert(ETHERNET_HEADER_SIZE + RIGHTS_AT + 2 * DXS_UNIVERSES_SIZE_MAX + 1 +
                       DMXSEAL_SUBNETS_MAX * SUBNET_SIZE + 1 + SERVED_MAX * ETHERNET_MAC_SIZE + 1 +
                       DXS_LOCK_RECORD_MAX + 1 + STANDING_MAX <=
                   ETHERNET_FRAME_MAX,
               "the largest probe fits a frame");

static uint8_t *begin(uint8_t *frame, const uint8_t *from_mac, uint8_t type)
{
    memset(frame, 0, ETHERNET_FRAME_MIN);

    uint8_t *body = dxs_frame_header(frame, dxs_mac_broadcast, from_mac, ETHERNET_GATEWAYS);

    memcpy(body, "dmxseal", VERSION_AT);
    body[VERSION_AT] = VERSION;
    body[TYPE_AT] = type;
    return body;
}

static uint8_t *write_rights(uint8_t *at, const dmxseal_credential *rights)
{
    at += dxs_universes_encode(at, &rights->read);
    at += dxs_universes_encode(at, &rights->send);
    *at++ = (uint8_t)rights->subnet_count;
    for (size_t i = 0; i < rights->subnet_count; i++, at += SUBNET_SIZE) {
        memcpy(at, rights->subnets[i].ip, 16);
        at[16] = rights->subnets[i].bits;
    }
    return at;
}

/* Returns the bytes read, or 0. */
static size_t read_rights(dmxseal_credential *rights, const uint8_t *bytes, size_t size)
{
    const size_t read = dxs_universes_decode(&rights->read, bytes, size);
    const size_t send = dxs_universes_decode(&rights->send, bytes + read, size - read);
    size_t at = read + send;

    if (read == 0 || send == 0 || at == size || bytes[at] > DMXSEAL_SUBNETS_MAX ||
        size - at - 1 < (size_t)bytes[at] * SUBNET_SIZE)
        return 0;
    rights->subnet_count = bytes[at++];
    for (size_t i = 0; i < rights->subnet_count; i++, at += SUBNET_SIZE) {
        memcpy(rights->subnets[i].ip, bytes + at, 16);
        rights->subnets[i].bits = bytes[at + 16];
        if (rights->subnets[i].bits > 128)
            return 0;
    }
    return at;
}

static bool is_behind_a_link(const dxs_station *station, uint64_t now)
{
    return station->kind == DXS_ADDRESS_MAC && station->link != DMXSEAL_NO_LINK &&
           now - station->seen_ms < DXS_REMEMBER_MS;
}

/* A far station that we know only from the gateway that was active before us. */
static bool is_inherited(dxs_switch *sw, uint64_t now, const dxs_station *station)
{
    if (!dxs_was_served(sw, now, station))
        return false;

    const dxs_station *heard = dxs_station_find(sw, DXS_ADDRESS_MAC, station->address);

    return heard == NULL || (heard->link == DMXSEAL_NO_LINK && heard->holder != DXS_HELD_INSIDE);
}

/* A standby has not heard the stations that have been silent since it started, yet it must
 * announce them when it takes over. So the active gateway lists them. A small rig fits one
 * probe, which matters to a gateway that takes over as soon as it has started. */
static uint8_t *write_served(dxs_switch *sw, uint64_t now, uint8_t *at)
{
    uint8_t *count = at++;
    bool listened_to = false;

    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        listened_to |= sw->siblings[i].present && sw->state.forwarding && !sw->state.loop;
    *count = 0;
    for (size_t i = 0, walked = 0;
         listened_to && i < SERVED_ROWS_A_PROBE && walked < DXS_CLAIMS_MAX && *count < SERVED_MAX;
         i++) {
        const size_t row = sw->served_cursor;
        const dxs_station *station = &sw->stations[row];
        const size_t step = sw->rows_used[row / 8] == 0 ? 8 - row % 8 : 1;

        walked += step;
        sw->served_cursor = (row + step) % DXS_CLAIMS_MAX;
        if (sw->rows_used[row / 8] == 0)
            continue;
        if ((is_behind_a_link(station, now) && !sw->peers[station->link].sibling) ||
            is_inherited(sw, now, station)) {
            memcpy(at, station->address, ETHERNET_MAC_SIZE);
            at += ETHERNET_MAC_SIZE;
            ++*count;
        }
    }
    return at;
}

static void read_served(dxs_switch *sw, uint64_t now, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; size > 0 && i < bytes[0] && i < (size - 1) / ETHERNET_MAC_SIZE; i++) {
        dxs_station *station =
            dxs_station_make(sw, now, DXS_ADDRESS_SERVED, bytes + 1 + i * ETHERNET_MAC_SIZE, false);

        if (station != NULL)
            station->seen_ms = now;
    }
}

/* A verdict from before we began to forward rested on the word of another. */
static bool is_well(const dxs_switch *sw, uint64_t now)
{
    return sw->state.forwarding && sw->well_ms > sw->state.since_ms && now - sw->well_ms < WELL_MS;
}

void dxs_switch_vouch(dxs_switch *sw, uint64_t now, bool well) { sw->well_ms = well ? now : 0; }

/* Returns its size. */
static uint8_t write_standing(const dxs_switch *sw, uint64_t now, uint8_t *at)
{
    const dxs_failover *own = &sw->failover;
    const uint64_t levels_age = own->use.captured_ms != 0 ? now - own->use.captured_ms : UINT16_MAX;
    uint8_t heard = 0;

    at[0] = (uint8_t)((own->listen_until_ms != 0 ? STANDING_LISTENING : 0) |
                      (now - own->heard_ms >= DXS_SIBLING_GONE_MS ? STANDING_HEARS_NOTHING : 0) |
                      (sw->state.one_way ? STANDING_ONE_WAY : 0) |
                      (is_well(sw, now) ? STANDING_WELL : 0));
    store_be16(at + SOURCES_AT, own->use.sources);
    store_be16(at + INSIDES_AT, own->use.insides);
    store_be16(at + ACTIVES_AT, own->use.actives);
    store_be16(at + ROUND_TRIP_AT, own->use.round_trip_ms);
    store_be16(at + LEVELS_AGE_AT, (uint16_t)(levels_age < UINT16_MAX ? levels_age : UINT16_MAX));
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        if (sw->siblings[i].present)
            memcpy(at + HEARD_AT + 1 + heard++ * DMXSEAL_ID_SIZE, sw->siblings[i].instance,
                   DMXSEAL_ID_SIZE);
    at[HEARD_AT] = heard;
    return (uint8_t)(HEARD_AT + 1 + heard * DMXSEAL_ID_SIZE);
}

static void read_standing(dxs_switch *sw, uint64_t sent_ms, const uint8_t *bytes, size_t size,
                          dxs_sibling *sibling)
{
    if (size <= HEARD_AT || size - HEARD_AT - 1 < (size_t)bytes[HEARD_AT] * DMXSEAL_ID_SIZE)
        return;

    const uint16_t round_trip_ms = load_be16(bytes + ROUND_TRIP_AT);
    const uint16_t levels_age = load_be16(bytes + LEVELS_AGE_AT);

    sibling->equal = true;
    sibling->listening = bytes[0] & STANDING_LISTENING;
    sibling->hears_nothing = bytes[0] & STANDING_HEARS_NOTHING;
    sibling->one_way = bytes[0] & STANDING_ONE_WAY;
    if (memcmp(sibling->instance, sw->state.sibling, DMXSEAL_ID_SIZE) == 0)
        sw->state.vouched_until_ms = bytes[0] & STANDING_WELL ? sent_ms + DXS_SIBLING_GONE_MS : 0;
    sibling->use.sources = load_be16(bytes + SOURCES_AT);
    sibling->use.insides = load_be16(bytes + INSIDES_AT);
    sibling->use.actives = load_be16(bytes + ACTIVES_AT);
    sibling->use.round_trip_ms =
        round_trip_ms < DXS_ROUND_TRIP_MAX_MS ? round_trip_ms : DXS_ROUND_TRIP_MAX_MS;
    if (levels_age < UINT16_MAX && levels_age < sent_ms)
        sibling->use.captured_ms = sent_ms - levels_age;
    for (size_t i = 0; i < bytes[HEARD_AT]; i++)
        sibling->hears_us |= memcmp(bytes + HEARD_AT + 1 + i * DMXSEAL_ID_SIZE, sw->config.instance,
                                    DMXSEAL_ID_SIZE) == 0;
}

void dxs_probe_send(dxs_switch *sw, uint64_t now)
{
    if (!sw->port_up || !sw->config.ethernet)
        return;

    uint8_t frame[ETHERNET_FRAME_MAX];
    uint8_t *body = begin(frame, sw->mac, TYPE_PROBE);

    body[FLAGS_AT] = (uint8_t)((sw->settings.credential == NULL ? FLAG_FULL : 0) |
                               (sw->failover.use.live ? FLAG_LIVE : 0) |
                               (sw->failover.active ? FLAG_ACTIVE : 0));
    body[SHOW_COUNT_AT] = (uint8_t)sw->settings.show_count;
    memcpy(body + INSTANCE_AT, sw->config.instance, DMXSEAL_ID_SIZE);
    memcpy(body + SHOWS_AT, sw->settings.show_ids, sw->settings.show_count * DMXSEAL_ID_SIZE);

    uint8_t *at = write_served(sw, now, write_rights(body + RIGHTS_AT, &sw->rights));

    at[0] = sw->settings.lock_record_size;
    memcpy(at + 1, sw->settings.lock_record, at[0]);
    at += 1 + at[0];
    at[0] = write_standing(sw, now, at + 1);
    sw->probed_ms = now;
    sw->probe_ms = now + DXS_PROBE_MS;
    sw->state.lease_until_ms = now + (sw->failover.paired ? LEASE_MS : LONE_LEASE_MS);
    dxs_failover_watch(sw, now);
    dxs_emit(sw, frame, (size_t)(at + 1 + at[0] - frame));
}

void dxs_probe_soon(dxs_switch *sw, uint64_t now)
{
    if (now - sw->probed_ms >= PROBE_GAP_MS)
        dxs_probe_send(sw, now);
    else
        sw->probe_ms = sw->probed_ms + PROBE_GAP_MS;
}

/* Some honest senders repeat identical frames all day. */
void dxs_probe_for_loop(dxs_switch *sw, uint64_t now)
{
    if (now - sw->loop_probed_ms < LOOP_PROBE_GAP_MS)
        return;
    sw->loop_probed_ms = now;
    dxs_probe_soon(sw, now);
}

static bool shares_a_show(const dxs_switch_settings *settings, const uint8_t *body)
{
    for (size_t theirs = 0; theirs < body[SHOW_COUNT_AT] && theirs < DMXSEAL_KEYS_MAX; theirs++)
        for (size_t ours = 0; ours < settings->show_count; ours++)
            if (memcmp(body + SHOWS_AT + theirs * DMXSEAL_ID_SIZE, settings->show_ids[ours],
                       DMXSEAL_ID_SIZE) == 0)
                return true;
    return false;
}

bool dxs_probe_read(dxs_switch *sw, uint64_t now, const dxs_packet_info *info, dxs_sibling *sibling,
                    const uint8_t **lock_record)
{
    const uint8_t *body = info->layers.network;
    const size_t size = info->layers.network_size;

    if (size < RIGHTS_AT || memcmp(body, "dmxseal", VERSION_AT) != 0 ||
        body[VERSION_AT] != VERSION || body[TYPE_AT] != TYPE_PROBE ||
        !shares_a_show(&sw->settings, body) ||
        memcmp(body + INSTANCE_AT, sw->config.instance, DMXSEAL_ID_SIZE) == 0)
        return false;

    const size_t end =
        RIGHTS_AT + read_rights(&sibling->rights, body + RIGHTS_AT, size - RIGHTS_AT);

    if (end == RIGHTS_AT)
        return false;
    sibling->full = body[FLAGS_AT] & FLAG_FULL;
    sibling->use.live = body[FLAGS_AT] & FLAG_LIVE;
    sibling->active = body[FLAGS_AT] & FLAG_ACTIVE;
    memcpy(sibling->instance, body + INSTANCE_AT, DMXSEAL_ID_SIZE);
    if (!sw->state.forwarding)
        read_served(sw, now, body + end, size - end);

    const size_t lock_at = end < size ? end + 1 + (size_t)body[end] * ETHERNET_MAC_SIZE : size;
    const size_t standing_at = lock_at < size ? lock_at + 1 + body[lock_at] : size + 1;

    if (standing_at <= size && body[lock_at] != 0)
        *lock_record = body + lock_at;
    if (standing_at < size && body[standing_at] < size - standing_at)
        read_standing(sw, now > info->packet.age_ms ? now - info->packet.age_ms : 0,
                      body + standing_at + 1, body[standing_at], sibling);
    return true;
}

/* In a loop, switches go on sending us a silent node's unicast, which no longer crosses. So we make
 * the node speak: its answer comes by the cable and shows them the way. A question from 0.0.0.0
 * changes no ARP cache (RFC 5227). */
void dxs_relearn_addressee(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    static const uint8_t nobody[4] = {0};
    const size_t tags = (size_t)info->layers.tags * ETHERNET_TAG_SIZE;
    uint8_t frame[ETHERNET_FRAME_MIN + ETHERNET_TAGS_MAX * ETHERNET_TAG_SIZE];

    if (!info->unicast || info->kind != DXS_PACKET_LIGHTING || info->layers.type != ETHERNET_IPV4 ||
        !dxs_loop_first_for(sw, now, info->packet.frame))
        return;

    const size_t size = dxs_frame_arp(frame + tags, NULL, sw->mac, nobody,
                                      info->layers.network + IP4_DESTINATION_AT);

    memmove(frame, frame + tags, ETHERNET_TYPE_AT);
    memcpy(frame + ETHERNET_TYPE_AT, info->packet.frame + ETHERNET_TYPE_AT, tags);
    dxs_emit(sw, frame, size + tags);
}

/* In a loop, the other gateway's far stations are our near ones. */
bool dxs_was_served(const dxs_switch *sw, uint64_t now, const dxs_station *station)
{
    return station->kind == DXS_ADDRESS_SERVED && now - station->seen_ms < SERVED_MS &&
           station->seen_ms > sw->looped_ms;
}

/* Any frame from a station's address makes switches send that station's traffic to our port. */
void dxs_relearn_tick(dxs_switch *sw, uint64_t now)
{
    size_t sent = 0;

    for (; sw->relearn_cursor < DXS_CLAIMS_MAX && sent < DXS_BURST_MAX; sw->relearn_cursor++) {
        const dxs_station *station = &sw->stations[sw->relearn_cursor];
        uint8_t frame[ETHERNET_FRAME_MIN];

        if (is_behind_a_link(station, now) || dxs_was_served(sw, now, station)) {
            begin(frame, station->address, TYPE_RELEARN);
            dxs_emit(sw, frame, sizeof frame);
            sent++;
        }
    }
    sw->relearn_ms = sw->relearn_cursor < DXS_CLAIMS_MAX ? now + DXS_BURST_MS : UINT64_MAX;
}

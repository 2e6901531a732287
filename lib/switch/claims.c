/* Whether a device may use a name, and the stored form of who holds which. */
#include "switch/state.h"

enum {
    CLAIMS_A_DEVICE = 768, /* A MAC address, an IP address and a CID for each host of a /24. */
    RECOUNT_MS = 1000,
    SETTLE_MS = 5000, /* After a start, an absent device may simply not have linked yet. */
    NAMES_MAX = 4 + DXS_INNER_IPS_MAX
};

enum { FORMAT = 1, FORMAT_AT = 4, COUNT_AT = 6, CHECK_AT = 8, HEADER_SIZE = 12 };
enum { ROW_HOLDER_AT = 1, ROW_NAME_AT = 2, ROW_IP_AT = 18, ROW_DEVICE_AT = 34, ROW_SIZE = 42 };

_Static_assert(HEADER_SIZE + DXS_CLAIMS_MAX * ROW_SIZE == DXS_CLAIMS_SIZE_MAX, "room to export");

typedef struct {
    dxs_name_kind kind;
    const uint8_t *bytes;
} name;

static bool is_live(const dxs_station *station, uint64_t now)
{
    return station != NULL && station->holder != 0 && now - station->seen_ms < DXS_CLAIM_MS;
}

static bool is_held_by(const dxs_station *station, const dxs_peer *peer)
{
    return station->holder == DXS_HELD_BY_DEVICE &&
           memcmp(station->device_id, peer->device_id, DMXSEAL_ID_SIZE) == 0;
}

static bool holder_is_away(const dxs_switch *sw, uint64_t now, const dxs_station *station)
{
    for (size_t link = 0; link < sw->peer_end; link++)
        if (sw->peers[link].up && is_held_by(station, &sw->peers[link]))
            return !dxs_peer_serves(&sw->peers[link]);
    return now - sw->started_ms >= SETTLE_MS;
}

/* A name passes between devices only with the address that it was used with. That lets a standby,
 * or a key issued anew, carry on for the same gear. */
static bool may_take(const dxs_switch *sw, uint64_t now, const dxs_peer *peer,
                     const dxs_station *station)
{
    if (dxs_station_is_trusted(station, now) || !dxs_rights_own(&peer->rights, station->ip))
        return false;
    return station->holder == DXS_OVERHEARD || holder_is_away(sw, now, station);
}

static bool has_quota(const dxs_switch *sw, uint64_t now, dxs_peer *peer, uint32_t more)
{
    if (peer->recount_ms == 0 ||
        (peer->claims + more > CLAIMS_A_DEVICE && now >= peer->recount_ms)) {
        peer->recount_ms = now + RECOUNT_MS;
        peer->claims = 0;
        for (size_t i = 0; i < DXS_CLAIMS_MAX; i++)
            peer->claims += is_held_by(&sw->stations[i], peer) && is_live(&sw->stations[i], now);
    }
    return peer->claims + more <= CLAIMS_A_DEVICE;
}

static size_t names_of(name names[NAMES_MAX], const dxs_view *view, const dxs_inner *inner,
                       const uint8_t *mac)
{
    size_t count = 0;

    names[count++] = (name){DXS_NAME_MAC, mac};
    if (inner->mac != NULL && (load_le32(inner->mac) != 0 || load_le16(inner->mac + 4) != 0))
        names[count++] = (name){DXS_NAME_MAC, inner->mac};
    if (!dxs_ip_is_zero(view->packet.source.ip))
        names[count++] = (name){DXS_NAME_IP, view->packet.source.ip};
    for (size_t i = 0; i < inner->ip_count; i++)
        if (!dxs_ip_is_zero(inner->ips[i]))
            names[count++] = (name){DXS_NAME_IP, inner->ips[i]};
    if (view->sacn != DXS_SACN_NONE)
        names[count++] = (name){DXS_NAME_CID, view->packet.payload + SACN_CID_AT};
    return count;
}

/* The MAC address that stands for a device is that device's, even before it has spoken. */
static bool stands_for_another(const dxs_switch *sw, const dxs_peer *peer, const uint8_t *mac)
{
    for (size_t link = 0; link < sw->peer_end; link++) {
        const dxs_peer *other = &sw->peers[link];
        uint8_t theirs[ETHERNET_MAC_SIZE];

        if (other == peer || !other->up || other->full)
            continue;
        dxs_native_mac(theirs, other, NULL);
        if (memcmp(theirs, mac, sizeof theirs) == 0)
            return true;
    }
    return false;
}

/* A device that has merely been silent must be able to speak again. So another, whose key lacks the
 * address that went with the name, may use the name but does not come to hold it. */
static bool is_only_lent(const dxs_station *station, const dxs_peer *peer, uint64_t now)
{
    return station->holder == DXS_HELD_BY_DEVICE && !is_live(station, now) &&
           !is_held_by(station, peer) && !dxs_rights_own(&peer->rights, station->ip);
}

static bool grant(dxs_switch *sw, uint64_t now, int link, const dxs_view *view, name claimed)
{
    dxs_peer *peer = &sw->peers[link];
    dxs_station *station = dxs_station_make(sw, now, claimed.kind, claimed.bytes, false);
    const uint8_t *ip = claimed.kind == DXS_NAME_IP ? claimed.bytes : view->packet.source.ip;

    if (station == NULL)
        return false;
    if (is_only_lent(station, peer, now))
        return true;
    if (!is_live(station, now) || !is_held_by(station, peer)) {
        peer->claims++;
        sw->state.unsaved = true;
        memset(station->ip, 0, sizeof station->ip);
    }
    if (!dxs_ip_is_zero(ip))
        memcpy(station->ip, ip, sizeof station->ip);
    memcpy(station->device_id, peer->device_id, DMXSEAL_ID_SIZE);
    station->holder = DXS_HELD_BY_DEVICE;
    station->native = view->packet.frame == NULL;
    station->link = (int16_t)link;
    station->epoch = sw->epoch;
    station->seen_ms = now;
    return true;
}

dxs_ruling dxs_claims_judge(dxs_switch *sw, uint64_t now, int link, const dxs_view *view,
                            const dxs_inner *inner)
{
    dxs_peer *peer = &sw->peers[link];
    uint8_t own_mac[ETHERNET_MAC_SIZE];
    name names[NAMES_MAX];
    uint32_t fresh = 0;

    dxs_native_mac(own_mac, peer, NULL);

    const size_t count =
        names_of(names, view, inner, view->packet.frame != NULL ? dxs_view_sender(view) : own_mac);

    for (size_t i = 0; i < count; i++) {
        const dxs_station *station = dxs_station_find(sw, names[i].kind, names[i].bytes);
        const bool mac = names[i].kind == DXS_NAME_MAC;
        const bool by_birth = mac && memcmp(names[i].bytes, own_mac, sizeof own_mac) == 0;

        if (is_live(station, now) && is_held_by(station, peer))
            continue;
        if (is_live(station, now) && !by_birth && !may_take(sw, now, peer, station))
            return DXS_DEVICE_CLAIM;
        if (mac && (memcmp(names[i].bytes, sw->mac, sizeof sw->mac) == 0 ||
                    stands_for_another(sw, peer, names[i].bytes)))
            return DXS_DEVICE_CLAIM;
        fresh++;
    }
    if (fresh > 0 && !has_quota(sw, now, peer, fresh))
        return DXS_NOT_TRUSTED;
    for (size_t i = 0; i < count; i++)
        if (!grant(sw, now, link, view, names[i]))
            return DXS_NOT_TRUSTED;
    return DXS_PASS;
}

/* 32-bit FNV-1a, against damage only. */
static uint32_t check_of(const uint8_t *bytes, size_t size)
{
    uint32_t check = 0x811c9dc5;

    for (size_t i = 0; i < size; i++)
        check = (check ^ bytes[i]) * 0x01000193;
    return check;
}

size_t dxs_switch_export(dxs_switch *sw, uint64_t now, uint8_t out[DXS_CLAIMS_SIZE_MAX])
{
    size_t size = HEADER_SIZE;

    for (size_t i = 0; i < DXS_CLAIMS_MAX; i++) {
        const dxs_station *station = &sw->stations[i];
        uint8_t *row = out + size;

        if (!is_live(station, now))
            continue;
        row[0] = station->kind;
        row[ROW_HOLDER_AT] = station->holder;
        memcpy(row + ROW_NAME_AT, station->name, sizeof station->name);
        memcpy(row + ROW_IP_AT, station->ip, sizeof station->ip);
        memcpy(row + ROW_DEVICE_AT, station->device_id, sizeof station->device_id);
        size += ROW_SIZE;
    }
    memcpy(out, "DXSC", FORMAT_AT);
    store_be16(out + FORMAT_AT, FORMAT);
    store_be16(out + COUNT_AT, (uint16_t)((size - HEADER_SIZE) / ROW_SIZE));
    store_be32(out + CHECK_AT, check_of(out + HEADER_SIZE, size - HEADER_SIZE));
    sw->state.unsaved = false;
    return size;
}

bool dxs_switch_import(dxs_switch *sw, uint64_t now, const uint8_t *bytes, size_t size)
{
    if (size < HEADER_SIZE || memcmp(bytes, "DXSC", FORMAT_AT) != 0 ||
        load_be16(bytes + FORMAT_AT) != FORMAT ||
        size != HEADER_SIZE + (size_t)load_be16(bytes + COUNT_AT) * ROW_SIZE ||
        load_be32(bytes + CHECK_AT) != check_of(bytes + HEADER_SIZE, size - HEADER_SIZE))
        return false;
    for (const uint8_t *row = bytes + HEADER_SIZE; row < bytes + size; row += ROW_SIZE) {
        if (row[0] < DXS_NAME_MAC || row[0] > DXS_NAME_CID ||
            row[ROW_HOLDER_AT] < DXS_HELD_INSIDE || row[ROW_HOLDER_AT] > DXS_OVERHEARD)
            continue;

        dxs_station *station =
            dxs_station_make(sw, now, (dxs_name_kind)row[0], row + ROW_NAME_AT, true);

        station->holder = row[ROW_HOLDER_AT];
        memcpy(station->ip, row + ROW_IP_AT, sizeof station->ip);
        memcpy(station->device_id, row + ROW_DEVICE_AT, sizeof station->device_id);
    }
    return true;
}

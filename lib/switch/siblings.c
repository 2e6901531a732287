/* The other gateways that are heard on our inside, and whether they make a hot pair or a loop. */
#include "switch/state.h"

#include "base/bytes.h"
#include "dmxseal/address.h"
#include "net/frames.h"

/* NULL stands for a full member's rights, here and below. */
uint32_t dxs_rights_breadth(const dmxseal_credential *rights)
{
    if (rights == NULL)
        return UINT32_MAX;
    return dxs_universes_count(&rights->read, DMXSEAL_ARTNET) +
           dxs_universes_count(&rights->read, DMXSEAL_SACN) +
           dxs_universes_count(&rights->send, DMXSEAL_ARTNET) +
           dxs_universes_count(&rights->send, DMXSEAL_SACN);
}

static bool covers_subnet(const dmxseal_credential *rights, const dmxseal_subnet *subnet)
{
    for (size_t i = 0; i < rights->subnet_count; i++)
        if (rights->subnets[i].bits <= subnet->bits &&
            dmxseal_subnet_contains(&rights->subnets[i], subnet->ip))
            return true;
    return false;
}

static bool covers(const dmxseal_credential *outer, const dmxseal_credential *inner)
{
    if (outer == NULL || inner == NULL)
        return outer == NULL;
    for (size_t i = 0; i < inner->subnet_count; i++)
        if (!covers_subnet(outer, &inner->subnets[i]))
            return false;
    return dxs_universes_cover(&outer->read, &inner->read) &&
           dxs_universes_cover(&outer->send, &inner->send);
}

/* One of the two can stand in for the other. The two ends of a link that a spare cable has joined
 * are no such pair, and each keeps its own lock. */
static bool shares_lock(const dxs_switch *sw, const dxs_sibling *sibling)
{
    const dmxseal_credential *ours = sw->settings.credential;

    return !sibling->collided && sibling->full == (ours == NULL) &&
           (sibling->covers_us || covers(ours, &sibling->rights));
}

static dxs_sibling *sibling_called(dxs_switch *sw, const uint8_t instance[DMXSEAL_ID_SIZE])
{
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        if (sw->siblings[i].present &&
            memcmp(sw->siblings[i].instance, instance, DMXSEAL_ID_SIZE) == 0)
            return &sw->siblings[i];
    return NULL;
}

bool dxs_siblings_sent(const dxs_switch *sw, const dxs_packet_info *info)
{
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++) {
        uint8_t mac[ETHERNET_MAC_SIZE];

        dxs_mac_of_id(mac, sw->siblings[i].instance);
        if (sw->siblings[i].present && memcmp(mac, dxs_packet_sender(info), sizeof mac) == 0)
            return true;
    }
    return false;
}

static bool any_present(const dxs_switch *sw)
{
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        if (sw->siblings[i].present)
            return true;
    return false;
}

/* The two of a hot pair have a link too. But they serve a third member, hold the same kind of key,
 * and one of them was listening when they met. */
void dxs_siblings_survey(dxs_switch *sw, uint64_t now)
{
    const dxs_sibling *linked = NULL;

    sw->state.loop = false;
    for (size_t link = 0; link < sw->peer_end; link++) {
        dxs_peer *peer = &sw->peers[link];
        const dxs_sibling *sibling = peer->up ? sibling_called(sw, peer->instance) : NULL;

        peer->sibling = sibling != NULL;
        if (sibling == NULL || sw->state.loop)
            continue;
        linked = sibling;
        sw->state.loop = sibling->collided || !sibling->full || sw->settings.credential != NULL;
    }
    dxs_usefulness_measure(sw, now);
    if (linked != NULL) {
        sw->state.loop |= !sw->failover.use.live && !linked->use.live && !sw->failover.served;
        memcpy(sw->state.sibling, linked->instance, DMXSEAL_ID_SIZE);
    }
    if (sw->state.loop)
        sw->looped_ms = now;
    else
        sw->failover.served |= sw->failover.paired && sw->failover.use.live && any_present(sw);
}

/* With the table full, a sibling that could make us stand by displaces one that could not. */
static dxs_sibling *room_for(dxs_switch *sw, const dxs_sibling *heard)
{
    dxs_sibling *room = NULL;

    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++) {
        if (!sw->siblings[i].present)
            return &sw->siblings[i];
        if (heard->covers_us && !sw->siblings[i].covers_us)
            room = &sw->siblings[i];
    }
    return room;
}

/* Two gateways that were both at work when they met have been joined by a cable, unless they are a
 * pair that could not hear each other for a while, or we began during a short stall of the other.
 */
static bool collides(const dxs_switch *sw, uint64_t now, const dxs_sibling *heard)
{
    const bool saw_us_start = heard->hears_us && now - sw->state.since_ms < DXS_SIBLING_GONE_MS;

    return heard->active && sw->failover.active && !heard->one_way && !saw_us_start &&
           memcmp(heard->instance, sw->partner, DMXSEAL_ID_SIZE) != 0;
}

void dxs_siblings_receive(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    const dmxseal_credential *ours = sw->settings.credential;
    dxs_sibling heard = {.present = true, .heard_ms = now};
    const uint8_t *lock_record = NULL;

    if (!sw->port_up || !dxs_probe_read(sw, now, info, &heard, &lock_record))
        return;

    const dmxseal_credential *theirs = heard.full ? NULL : &heard.rights;
    dxs_sibling *known = sibling_called(sw, heard.instance);

    heard.breadth = dxs_rights_breadth(theirs);
    heard.covers_us = covers(theirs, ours);
    heard.equal = heard.equal && heard.covers_us && covers(ours, theirs);
    heard.collided = known != NULL ? known->collided : collides(sw, now, &heard);

    dxs_sibling *row = known != NULL ? known : room_for(sw, &heard);

    if (row == NULL)
        return;
    *row = heard;
    /* It has been at work unheard. So it may have drawn far stations' unicast to its own port, and
     * what we have just taken for near stations may be far ones. */
    if (known == NULL && !heard.collided && (heard.active || heard.one_way) &&
        sw->state.forwarding) {
        dxs_stations_doubt_since(sw, now, DXS_SIBLING_GONE_MS);
        dxs_failover_announce(sw, now);
    }
    sw->failover.paired |= heard.covers_us || covers(ours, theirs);
    if (lock_record != NULL && sw->config.on_sibling_lock != NULL && shares_lock(sw, row))
        sw->config.on_sibling_lock(sw->config.context, lock_record + 1, lock_record[0]);
    /* The answer goes first, so that the other learns that we too were forwarding. */
    if (known == NULL) {
        sw->epoch++;
        dxs_siblings_survey(sw, now);
        dxs_probe_send(sw, now);
    } else if (heard.listening && !heard.hears_us) {
        dxs_probe_soon(sw, now); /* It forgot us when its cable was pulled. */
    }
    dxs_failover_decide(sw, now);
}

static void forget(dxs_switch *sw, uint64_t now, dxs_sibling *sibling)
{
    if (!sibling->full && sw->settings.credential == NULL)
        dxs_stations_doubt(sw, &sibling->rights);
    if (sw->state.loop)
        dxs_failover_announce(sw, now);
    else if (!sibling->collided && sw->failover.served)
        memcpy(sw->partner, sibling->instance, DMXSEAL_ID_SIZE);
    sibling->present = false;
}

bool dxs_siblings_expire(dxs_switch *sw, uint64_t now)
{
    const bool had_any = any_present(sw);

    for (dxs_sibling *sibling = sw->siblings; sibling < sw->siblings + DXS_SIBLINGS_MAX; sibling++)
        if (sibling->present && (!sw->port_up || now - sibling->heard_ms >= DXS_SIBLING_GONE_MS))
            forget(sw, now, sibling);
    return had_any;
}

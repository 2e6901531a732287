/* The path of a packet, in each direction. */
#include "dmxseal/address.h"
#include "switch/state.h"

static dxs_switch_verdict idle_verdict(const dxs_switch *sw)
{
    return sw->state.standby ? DXS_STANDBY : DXS_LISTENING;
}

/* A key names no VLAN, so a device may use those on which trusted gear sends lighting. It may also
 * answer where it was asked for, since unicast lighting cannot begin before that. */
static bool is_on_open_vlan(const dxs_switch *sw, const dxs_packet_info *info)
{
    return dxs_packet_vlan(info) == 0 || dxs_bit(sw->lighting_vlans, dxs_packet_vlan(info)) ||
           (dxs_packet_finds_addresses(info) && dxs_bit(sw->asked_vlans, dxs_packet_vlan(info)));
}

/* For a packet on its way to a device. */
static void note_question(dxs_switch *sw, const dxs_packet_info *info)
{
    if (info->layers.tags == 1 && dxs_packet_finds_addresses(info))
        dxs_set_bit(sw->asked_vlans, dxs_packet_vlan(info));
}

static void note_vlan(dxs_switch *sw, const dxs_packet_info *info)
{
    if (info->layers.tags == 1 && info->kind == DXS_PACKET_LIGHTING)
        dxs_set_bit(sw->lighting_vlans, dxs_packet_vlan(info));
}

/* The link behind which the addressee lives, or DMXSEAL_NO_LINK if we are not sure. A device's
 * word counts only for its own IP addresses, so that it cannot draw off another's light. */
static int link_of_addressee(const dxs_switch *sw, uint64_t now, const dxs_packet_info *info,
                             const dxs_station *station)
{
    if (station == NULL || station->link == DMXSEAL_NO_LINK || station->epoch != sw->epoch ||
        now - station->seen_ms >= DXS_REMEMBER_MS)
        return DMXSEAL_NO_LINK;

    const dxs_peer *peer = &sw->peers[station->link];

    if (!dxs_peer_serves(peer) ||
        (!peer->full && !dxs_rights_own(&peer->rights, info->packet.destination.ip)))
        return DMXSEAL_NO_LINK;
    return station->link;
}

static size_t flood(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    /* What is meant for a console is not for a device whose subnet happens to hold it. */
    const bool members_only =
        info->unicast && !dxs_packet_finds_addresses(info) &&
        dxs_station_is_trusted(dxs_station_find(sw, DXS_ADDRESS_IP, info->packet.destination.ip),
                               now);
    size_t count = 0;

    for (size_t link = 0; link < sw->peer_end; link++)
        if ((sw->peers[link].full || !members_only) && dxs_peer_takes(&sw->peers[link], info))
            sw->route[count++] = (uint16_t)link;
    return count;
}

/* Levels for one station also go to the devices that have no address to be sent them at. */
static size_t addressee_and_listeners(dxs_switch *sw, int link, const dxs_packet_info *info)
{
    const size_t subscribers = dxs_subscribers_of(sw, info);
    size_t count = 0;

    for (size_t i = 0; i < subscribers; i++)
        if (sw->route[i] == link || dxs_peer_only_listens(&sw->peers[sw->route[i]]))
            sw->route[count++] = sw->route[i];
    return count;
}

/* Whether a frame shows that gear may be on our inside unheard: a host asks for another's address,
 * or sends to a MAC address that a device has used with a different IP address. */
static bool hints_at_unheard_gear(const dxs_packet_info *info, const dxs_station *addressee)
{
    if (!info->unicast)
        return info->kind == DXS_PACKET_ARP && !dmxseal_ip_is_zero(info->packet.source.ip);
    return addressee != NULL && addressee->holder == DXS_HELD_BY_DEVICE &&
           memcmp(addressee->ip, info->packet.destination.ip, sizeof addressee->ip) != 0;
}

/* A UDP inside has no frames, and names a node by its IP address. */
static const dxs_station *addressee_of(dxs_switch *sw, const dxs_packet_info *info)
{
    if (info->packet.frame == NULL)
        return dxs_station_find(sw, DXS_ADDRESS_IP, info->packet.destination.ip);
    return info->unicast ? dxs_station_find(sw, DXS_ADDRESS_MAC, info->packet.frame) : NULL;
}

static size_t choose_links(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    const dxs_station *addressee = addressee_of(sw, info);
    const int link = link_of_addressee(sw, now, info, addressee);

    if (hints_at_unheard_gear(info, addressee))
        dxs_presence_seek(sw, now, info);
    if (link == DMXSEAL_NO_LINK)
        return info->has_levels ? dxs_subscribers_of(sw, info) : flood(sw, now, info);
    if (info->has_levels && sw->had_listener)
        return addressee_and_listeners(sw, link, info);
    sw->route[0] = (uint16_t)link;
    return dxs_peer_takes(&sw->peers[link], info) ? 1 : 0;
}

/* Art-Net levels for one station elsewhere meet no sync that is put out on our inside. */
static bool meets_no_sync(const dxs_packet_info *info)
{
    return info->opcode == ART_OP_DMX && (info->unicast || info->packet.frame == NULL);
}

/* A sibling may have carried what was captured before we began, and later frames too. */
static bool is_before_our_time(const dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    return sw->failover.ours_from_ms != 0 && now - sw->failover.ours_from_ms < info->packet.age_ms;
}

static dxs_switch_verdict take_in(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    const dmxseal_credential *ours = sw->settings.credential;
    bool repeated = false;

    if (info->layers.type == ETHERNET_GATEWAYS) {
        dxs_siblings_receive(sw, now, info);
        return DXS_OWN_BUSINESS;
    }
    if (info->kind == DXS_PACKET_ARP && dxs_siblings_sent(sw, info))
        return DXS_OWN_BUSINESS;
    if (info->packet.frame != NULL && dxs_loop_note_received(sw, now, &info->packet, &repeated)) {
        dxs_probe_for_loop(sw, now);
        return DXS_LOOPED;
    }
    dxs_stations_learn(sw, now, DMXSEAL_NO_LINK, info);
    if (ours == NULL)
        note_vlan(sw, info);
    if (sw->state.loop)
        dxs_relearn_addressee(sw, now, info);
    if (!sw->failover.takes_in || is_before_our_time(sw, now, info))
        return idle_verdict(sw);
    if (sw->state.one_way && dxs_stations_is_far(sw, now, info))
        return DXS_LOOPED;
    if (info->kind == DXS_PACKET_QUERY)
        dxs_igmp_refresh(sw, now);
    if (info->sacn == DMXSEAL_SACN_DISCOVERY)
        dxs_igmp_note_discovery(sw, now, &info->packet);
    if (info->kind == DXS_PACKET_ARP && sw->state.forwarding && dxs_proxy_answer_arp(sw, now, info))
        return DXS_OWN_BUSINESS;
    if (!sw->overlap && !meets_no_sync(info))
        dxs_sync_note_trusted(sw, now, info);

    const dxs_switch_verdict verdict = dxs_policy_judge(sw, now, info);

    if (verdict != DXS_PASS)
        return verdict;
    if (repeated)
        dxs_probe_for_loop(sw, now);
    if (ours != NULL &&
        (dxs_judge_own_gear(sw, now, info) != DXS_PASS || !is_on_open_vlan(sw, info)))
        return info->kind == DXS_PACKET_LIGHTING || info->kind == DXS_PACKET_OTHER ? DXS_BEYOND_KEY
                                                                                   : DXS_UNWANTED;
    return DXS_PASS;
}

void dxs_switch_count_traffic(dxs_switch *sw)
{
    for (const dxs_uncounted *one = sw->uncounted; one < sw->uncounted + sw->uncounted_count; one++)
        dxs_traffic_note(sw, one->now, one->link, &one->info);
    sw->uncounted_count = 0;
}

static void count_levels(dxs_switch *sw, uint64_t now, int link, const dxs_packet_info *info)
{
    if (sw->uncounted_count == DXS_UNCOUNTED_MAX)
        dxs_switch_count_traffic(sw);
    sw->uncounted[sw->uncounted_count++] = (dxs_uncounted){now, link, *info};
    if (sw->config.counts_later)
        dxs_traffic_expect(sw, &info->levels);
    else
        dxs_switch_count_traffic(sw);
}

dxs_switch_verdict dxs_switch_from_inside(dxs_switch *sw, uint64_t now,
                                          const dmxseal_packet *packet, dxs_route *route)
{
    dxs_packet_info info;

    dxs_failover_check_lease(sw, now);
    sw->failover.heard_ms = now;

    const bool fit = dxs_classify(&info, packet);

    info.by_key_only = fit && dxs_policy_by_key_only(sw, &info);

    const dxs_switch_verdict verdict = fit ? take_in(sw, now, &info) : DXS_UNFIT;

    *route = (dxs_route){sw->route, 0};
    if (verdict != DXS_PASS)
        return dxs_switch_drop(sw, now, NULL, verdict);
    if (info.opcode == ART_OP_POLL_REPLY)
        dxs_replies_share(sw, now, &info);
    route->count = dxs_relay_from_inside(sw, now, &info, choose_links(sw, now, &info));
    if (info.has_levels) {
        sw->failover.took_levels_ms = now;
        dxs_flow_note(&sw->state.taken_in, now, &info);
        dxs_count_levels_sent(sw, now, &info, route->count);
        count_levels(sw, now, DMXSEAL_NO_LINK, &info);
    }
    if (route->count == 0)
        return dxs_switch_drop(sw, now, NULL, DXS_UNWANTED);
    if (info.has_levels)
        dxs_igmp_note_sync(sw, now, info.levels.sync_address);
    for (size_t i = 0; !info.has_levels && i < route->count; i++) {
        if (!sw->peers[route->links[i]].full) {
            note_question(sw, &info);
            dxs_askers_note(sw, now, &sw->peers[route->links[i]], &info);
            dxs_rates_note_question(&sw->peers[route->links[i]], &info);
        }
    }
    return DXS_PASS;
}

/* Putting out a frame that began on our own inside would teach switches the wrong port. */
static bool has_come_round(dxs_switch *sw, uint64_t now, const dxs_packet_info *info)
{
    if (!sw->state.forwarding || info->packet.frame == NULL ||
        !dxs_loop_was_received(sw, now, &info->packet))
        return false;
    dxs_probe_for_loop(sw, now);
    return true;
}

static dxs_switch_verdict admit(dxs_switch *sw, uint64_t now, int link, const dxs_packet_info *info,
                                dxs_grant *granted)
{
    dxs_peer *peer = &sw->peers[link];
    dxs_embedded_addresses embedded;
    const dxs_switch_verdict verdict =
        peer->full ? dxs_policy_judge(sw, now, info)
                   : dxs_acl_from_device(&peer->rights, &peer->extra, info, &embedded);

    if (verdict != DXS_PASS)
        return verdict;
    if (peer->sibling || has_come_round(sw, now, info))
        return DXS_LOOPED;
    /* Until we have listened, this link may lead to our own inside, and its stations be near. */
    if (peer->full && (!sw->port_up || sw->failover.listen_until_ms != 0))
        return idle_verdict(sw);
    if (peer->full) {
        /* Relayed levels are a device's, and so must not sway a hot pair. */
        if (info->has_levels && !dxs_chooser_only_relays(&sw->relay.chooser, link))
            dxs_usefulness_note_levels(sw, now, peer, info->packet.age_ms);
        if (!dxs_stations_learn(sw, now, link, info))
            return DXS_OVERTAKEN;
        note_vlan(sw, info);
        if (sw->settings.credential != NULL)
            note_question(sw, info);
        return DXS_PASS;
    }
    if (!is_on_open_vlan(sw, info))
        return DXS_NOT_TRUSTED;
    /* A standby does not see the questions that are being answered. */
    if (sw->state.forwarding && !dxs_rates_allow(now, peer, info))
        return info->kind == DXS_PACKET_OTHER ? DXS_NOT_TRUSTED : DXS_DEVICE_RATE;
    if (sw->state.forwarding && !info->has_levels && !dxs_askers_admit(sw, now, peer, info))
        return DXS_NOT_TRUSTED;

    const dxs_switch_verdict claim = dxs_claims_judge(sw, now, link, info, &embedded, granted);

    return claim == DXS_PASS ? dxs_sync_judge(sw, now, info, granted->source) : claim;
}

static dxs_switch_verdict may_put_out(const dxs_switch *sw, uint64_t now,
                                      const dxs_packet_info *info)
{
    if (!sw->state.forwarding || is_before_our_time(sw, now, info))
        return idle_verdict(sw);
    if (info->has_levels && !dmxseal_universes_contain(&sw->settings.wants, info->levels.protocol,
                                                       info->levels.universe))
        return DXS_UNWANTED;
    return DXS_PASS;
}

/* Corrects a device's packet if it goes anywhere, and relays it to the devices that are to get it.
 */
static void correct_and_relay(dxs_switch *sw, uint64_t now, int link, const dxs_packet_info *info,
                              unsigned taken, bool for_inside, dmxseal_packet *out)
{
    const size_t relayed = dxs_relay_route(sw, now, link, info);

    if (relayed > 0)
        taken |= dxs_relay_names_taken(sw, now, info);
    if (for_inside || relayed > 0)
        dxs_correct(sw, &sw->peers[link], info, taken, out);
    if (relayed > 0)
        dxs_relay_send(sw, now, link, info, out, relayed);
}

static dxs_switch_verdict put_out(dxs_switch *sw, uint64_t now, const dxs_peer *peer,
                                  const dxs_packet_info *info, dmxseal_packet *out)
{
    if (peer->full) {
        dxs_rates_note_far_poll(sw, info);
        dxs_sync_note_trusted(sw, now, info);
    }
    if (!sw->config.ethernet) {
        if (info->kind != DXS_PACKET_LIGHTING)
            return DXS_UNWANTED;
        return dxs_packet_is_fragment(info) ? DXS_UNFIT : DXS_PASS;
    }
    if (out->frame == NULL && !dxs_proxy_frame(sw, now, peer, out))
        return DXS_UNFIT;
    if (sw->settings.credential != NULL)
        dxs_proxy_readdress(sw, now, info, out);
    if (info->kind == DXS_PACKET_QUERY)
        dxs_igmp_refresh(sw, now);
    dxs_loop_note_sent(sw, now, out);
    return DXS_PASS;
}

dxs_switch_verdict dxs_switch_from_link(dxs_switch *sw, uint64_t now, int link,
                                        const dmxseal_packet *packet, dmxseal_packet *out)
{
    if (link < 0 || link >= sw->config.max_links || !sw->peers[link].up)
        return dxs_switch_drop(sw, now, NULL, DXS_UNWANTED);

    dxs_peer *peer = &sw->peers[link];
    dxs_packet_info info;

    dxs_failover_check_lease(sw, now);
    if (!dxs_classify(&info, packet))
        return dxs_switch_drop(sw, now, peer, peer->full ? DXS_UNFIT : DXS_DEVICE_MALFORMED);
    peer->sent_frame = packet->frame != NULL;
    peer->sent_datagram = packet->frame == NULL;
    dxs_flow_note(&peer->counts.arrived, now, &info);
    if (!dxs_chooser_admits(&sw->relay.chooser, now, link))
        return dxs_switch_drop(sw, now, peer, DXS_OVERTAKEN);

    dxs_grant granted = {0};
    dxs_switch_verdict verdict = admit(sw, now, link, &info, &granted);

    if (!peer->full)
        dxs_refusal_note(peer, now, &info, verdict);
    if (verdict != DXS_PASS)
        return dxs_switch_drop(sw, now, peer, verdict);
    verdict = may_put_out(sw, now, &info);
    *out = info.packet;
    if (!peer->full)
        correct_and_relay(sw, now, link, &info, granted.taken, verdict == DXS_PASS, out);
    if (verdict == DXS_PASS)
        verdict = put_out(sw, now, peer, &info, out);
    if (verdict != DXS_PASS)
        return dxs_switch_drop(sw, now, peer, verdict);
    if (info.unicast)
        dxs_count_unicast_put_out(sw, now, peer, &info, out);
    else
        dxs_flow_note(&sw->state.put_out, now, &info);
    if (info.has_levels)
        count_levels(sw, now, link, &info);
    return DXS_PASS;
}

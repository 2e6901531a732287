/* The memory that a packet of levels touches, if it is like the last one. */
#include "switch/state.h"

void dxs_switch_prefetch(const dxs_switch *sw, int link)
{
    const dxs_peer *peer = &sw->peers[link];
    const dmxseal_levels *last = &sw->uncounted[0].info.levels;
    const uint32_t key = dxs_universe_key(last->protocol, last->universe);

    DXS_PREFETCH_FIELDS(sw->config, sw->settings.wants.ranges[0]);
    DXS_PREFETCH_FIELDS(sw->state, sw->overlap);
    DXS_PREFETCH_FIELDS(sw->decide_ms, sw->relay.names_slice);
    DXS_PREFETCH_FIELDS(sw->relay.carried, sw->uncounted[0]);
    DXS_PREFETCH_FIELDS(peer->up, peer->wants.ranges[0]);
    dxs_prefetch(&peer->counts, sizeof peer->counts);
    dxs_prefetch(sw->route, 1);
    for (size_t kind = DXS_ADDRESS_MAC; kind <= DXS_ADDRESS_CID; kind++)
        dxs_prefetch(&sw->stations[sw->sender_rows[kind]], sizeof *sw->stations);
    dxs_prefetch(sw->cid_uses[last->universe], 1);
    dxs_prefetch(&sw->traffic_rows[key], 1);
    dxs_subscribers_expect(sw, key);
}

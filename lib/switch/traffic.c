/* Figures for each universe, for people to look at. No ruling depends on them. */
#include "switch/state.h"

enum { WINDOW_MS = 1000, STOPPED_MS = 2500, SHOWN_MS = 60000 };

void dxs_traffic_note(dxs_switch *sw, uint64_t now, int link, const dxs_view *view)
{
    const dmxseal_levels *levels = &view->levels;
    const uint32_t key = dxs_universe_key(levels->protocol, levels->universe);

    if (sw->watched_key == key + 1 && levels->start_code == DMXSEAL_START_LEVELS &&
        !(levels->options & (DMXSEAL_OPTION_PREVIEW | DMXSEAL_OPTION_TERMINATED))) {
        memcpy(sw->watched, levels->slots, levels->slot_count);
        sw->watched_count = levels->slot_count;
    }
    if (sw->traffic_rows[key] == 0) {
        if (sw->traffic_count == sw->config.max_universes)
            return;
        sw->traffic_rows[key] = ++sw->traffic_count;
    }

    dxs_traffic *row = &sw->traffic[sw->traffic_rows[key] - 1];
    const uint64_t span = now - row->window_ms;

    if (span >= WINDOW_MS || row->packets == 0) {
        row->rate = span > UINT16_MAX || span == 0
                        ? 0
                        : (row->window_packets * 1000U + (uint32_t)span / 2) / (uint32_t)span;
        row->window_ms = now;
        row->window_packets = 0;
    }
    memcpy(row->source, view->packet.source.ip, sizeof row->source);
    row->link = link;
    row->seen_ms = now;
    row->packets++;
    row->window_packets++;
}

bool dxs_switch_next_universe(const dxs_switch *sw, uint64_t now, uint32_t *cursor,
                              dxs_universe_info *info)
{
    while (*cursor < DXS_UNIVERSE_KEYS) {
        const uint32_t key = (*cursor)++;

        if (sw->traffic_rows[key] == 0)
            continue;

        const dxs_traffic *row = &sw->traffic[sw->traffic_rows[key] - 1];
        const bool sacn = key >= DXS_SACN_KEYS_AT;

        if (now - row->seen_ms >= SHOWN_MS)
            continue;
        *info = (dxs_universe_info){
            .protocol = sacn ? DMXSEAL_SACN : DMXSEAL_ARTNET,
            .universe = (uint16_t)(sacn ? key - DXS_SACN_KEYS_AT : key),
            .link = row->link,
            .rate = now - row->seen_ms < STOPPED_MS ? row->rate : 0,
            .packets = row->packets,
            .seen_ms = row->seen_ms,
        };
        memcpy(info->source, row->source, sizeof info->source);
        return true;
    }
    return false;
}

void dxs_switch_watch(dxs_switch *sw, dmxseal_protocol protocol, uint16_t universe)
{
    const uint32_t key = dxs_universe_key(protocol, universe) + 1;

    if (key != sw->watched_key)
        sw->watched_count = 0;
    sw->watched_key = key;
}

size_t dxs_switch_watched(const dxs_switch *sw, uint8_t slots[DMXSEAL_SLOTS_MAX])
{
    memcpy(slots, sw->watched, sw->watched_count);
    return sw->watched_count;
}

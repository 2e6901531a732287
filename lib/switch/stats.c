/* Each universe's figures and last levels. */
#include "switch/state.h"

static dxs_traffic *row_for(dxs_switch *sw, uint32_t key)
{
    if (sw->traffic_rows[key] == 0) {
        if (sw->traffic_count == sw->config.max_universes)
            return NULL;
        sw->traffic[sw->traffic_count] = (dxs_traffic){.key = key, .shown = sw->traffic_count};
        sw->traffic_rows[key] = ++sw->traffic_count;
    }
    return &sw->traffic[sw->traffic_rows[key] - 1];
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* A source has left, so the universe lasts only as long as the others do. */
static void recount(dxs_switch *sw, uint64_t now, dxs_traffic *row, uint32_t timeout_ms)
{
    uint32_t at = (uint32_t)(row - sw->traffic);

    for (size_t side = 0; side < DXS_COUNT(row->live_until_ms); side++)
        if (row->live_until_ms[side] > now)
            row->live_until_ms[side] = now;
    row->heard_until_ms = now;
    do {
        const dxs_source_row *source = &sw->sources[at];
        uint64_t *until = &row->live_until_ms[source->link != DMXSEAL_NO_LINK];

        *until = later(*until, source->levels_until_ms);
        if (!source->ended)
            row->heard_until_ms = later(row->heard_until_ms, source->seen_ms + timeout_ms);
        at = source->next;
    } while (at != 0);
}

static void keep_levels(dxs_switch *sw, uint64_t now, dxs_traffic *row,
                        const dxs_source_row *source, const dmxseal_levels *levels)
{
    const dxs_source_row *shown = &sw->sources[row->shown];

    if (source->priority < shown->priority && now < shown->levels_until_ms)
        return;
    row->shown = (uint32_t)(source - sw->sources);
    row->slot_count = levels->slot_count;
    memcpy(sw->last_levels + (size_t)(row - sw->traffic) * DMXSEAL_SLOTS_MAX, levels->slots,
           levels->slot_count);
}

void dxs_traffic_expect(const dxs_switch *sw, const dmxseal_levels *levels)
{
    const size_t number = sw->traffic_rows[dxs_universe_key(levels->protocol, levels->universe)];

    if (number == 0)
        return;
    dxs_prefetch(&sw->traffic[number - 1], sizeof *sw->traffic);
    dxs_prefetch(&sw->sources[number - 1], offsetof(dxs_source_row, name));
    dxs_prefetch(sw->last_levels + (number - 1) * DMXSEAL_SLOTS_MAX, levels->slot_count);
}

void dxs_traffic_note(dxs_switch *sw, uint64_t now, int link, const dxs_packet_info *info)
{
    const dmxseal_levels *levels = &info->levels;
    const uint32_t timeout_ms = dxs_source_timeout_ms(levels->protocol);
    dxs_traffic *row = row_for(sw, dxs_universe_key(levels->protocol, levels->universe));

    if (row == NULL)
        return;

    const dxs_source_row *source = dxs_sources_note(sw, now, link, row, info);

    dxs_meter_count(&row->meter, now, info->packet.age_ms);
    row->seen_ms = now;
    row->packets++;
    if (levels->options & DMXSEAL_OPTION_TERMINATED) {
        if (source != NULL && now >= row->crowded_until_ms)
            recount(sw, now, row, timeout_ms);
        return;
    }
    row->heard_until_ms = now + timeout_ms;
    if (source == NULL)
        row->crowded_until_ms = now + timeout_ms;
    if (dxs_levels_are_real(levels)) {
        row->live_until_ms[link != DMXSEAL_NO_LINK] = now + timeout_ms;
        if (source != NULL)
            keep_levels(sw, now, row, source, levels);
    } else if (source != NULL && row->slot_count == 0) {
        row->shown = (uint32_t)(source - sw->sources);
    }
}

bool dxs_traffic_is_recent(const dxs_switch *sw, uint64_t now, uint32_t key)
{
    return sw->traffic_rows[key] != 0 &&
           now - sw->traffic[sw->traffic_rows[key] - 1].seen_ms < DXS_LATELY_MS;
}

/* Whether new rights or settings keep a universe from crossing in each way that it used to. */
static bool is_taken_away(const dxs_switch *sw, const dxs_traffic *row)
{
    const dmxseal_credential *ours = sw->settings.credential;
    const dmxseal_protocol protocol = dxs_key_protocol(row->key);
    const uint16_t universe = dxs_key_universe(row->key);

    if (row->live_until_ms[0] != 0 &&
        (ours == NULL || dmxseal_universes_contain(&ours->send, protocol, universe)))
        return false;
    return row->live_until_ms[1] == 0 ||
           !dmxseal_universes_contain(&sw->settings.wants, protocol, universe) ||
           (ours != NULL && !dmxseal_universes_contain(&ours->read, protocol, universe));
}

bool dxs_traffic_state(const dxs_switch *sw, uint64_t now, const dxs_traffic *row,
                       dxs_universe_state *state)
{
    const uint64_t live_until_ms = dxs_traffic_live_until(row);

    if (now >= live_until_ms &&
        (sw->state.standby || (live_until_ms != 0 && is_taken_away(sw, row))))
        return false;
    if (now < live_until_ms)
        *state = DXS_UNIVERSE_LIVE;
    else if (now < row->heard_until_ms)
        *state = DXS_UNIVERSE_NO_LEVELS;
    else if (live_until_ms != 0)
        *state = DXS_UNIVERSE_SILENT;
    else
        return false;
    return true;
}

bool dxs_switch_next_universe(const dxs_switch *sw, uint64_t now, uint32_t *cursor,
                              dxs_universe_info *info)
{
    for (uint32_t key = *cursor; key < DXS_UNIVERSE_KEYS; key++) {
        if (sw->traffic_rows[key] == 0)
            continue;

        const dxs_traffic *row = &sw->traffic[sw->traffic_rows[key] - 1];
        const dxs_source_row *shown = &sw->sources[row->shown];
        const uint64_t live_until_ms = dxs_traffic_live_until(row);
        dxs_universe_state state;

        if (!dxs_traffic_state(sw, now, row, &state))
            continue;
        *info = (dxs_universe_info){
            .protocol = dxs_key_protocol(key),
            .universe = dxs_key_universe(key),
            .state = state,
            .stopped = state != DXS_UNIVERSE_LIVE && live_until_ms != 0 &&
                       now - live_until_ms < DXS_LATELY_MS,
            .crowded = now < row->crowded_until_ms,
            .link = shown->link,
            .rate = state == DXS_UNIVERSE_SILENT ? 0 : row->meter.rate,
            .packets = row->packets,
            .seen_ms = row->seen_ms,
        };
        memcpy(info->source, shown->ip, sizeof info->source);
        *cursor = key + 1;
        return true;
    }
    *cursor = DXS_UNIVERSE_KEYS;
    return false;
}

size_t dxs_switch_levels(const dxs_switch *sw, dmxseal_protocol protocol, uint16_t universe,
                         uint8_t slots[DMXSEAL_SLOTS_MAX])
{
    const size_t number = sw->traffic_rows[dxs_universe_key(protocol, universe)];

    if (number == 0)
        return 0;

    const size_t count = sw->traffic[number - 1].slot_count;

    memcpy(slots, sw->last_levels + (number - 1) * DMXSEAL_SLOTS_MAX, count);
    return count;
}

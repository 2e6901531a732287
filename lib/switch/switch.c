/* The switch's life: its memory, settings, links, timers and counters. */
#include "switch/state.h"

#include "base/universes.h"
#include "net/frames.h"

enum { UNIVERSE_ROWS_MAX = 131072, FEW_LINKS = 64, DECIDE_MS = 10 };

typedef struct {
    size_t peers, traffic, sources, levels, subscribers, route, end;
} layout;

/* Every part but the last is a multiple of 8 bytes, so each is aligned. */
static layout layout_of(const dxs_switch_config *config)
{
    layout at = {.peers = sizeof(dxs_switch)};

    at.traffic = at.peers + config->max_links * sizeof(dxs_peer);
    at.sources = at.traffic + config->max_universes * sizeof(dxs_traffic);
    at.levels = at.sources + (config->max_universes + dxs_spare_sources(config->max_universes)) *
                                 sizeof(dxs_source_row);
    at.subscribers = at.levels + (size_t)config->max_universes * DMXSEAL_SLOTS_MAX;
    at.route =
        at.subscribers + DXS_SUBSCRIBER_ROWS * dxs_link_words(config->max_links) * sizeof(uint64_t);
    at.end = at.route + config->max_links * sizeof(uint16_t);
    return at;
}

size_t dxs_switch_size(const dxs_switch_config *config)
{
    if (config->max_links == 0 || config->max_links > DMXSEAL_LINKS_MAX ||
        config->max_universes > UNIVERSE_ROWS_MAX || (config->ethernet && config->emit == NULL))
        return 0;
    return layout_of(config).end;
}

static void *part_at(void *memory, size_t offset) { return (uint8_t *)memory + offset; }

dxs_switch *dxs_switch_start(void *memory, size_t size, const dxs_switch_config *config,
                             const dxs_switch_settings *settings, uint64_t now)
{
    const size_t needed = dxs_switch_size(config);
    const layout at = layout_of(config);
    dxs_switch *sw = memory;

    if (memory == NULL || needed == 0 || size < needed)
        return NULL;
    sw->config = *config;
    sw->peers = part_at(memory, at.peers);
    sw->traffic = part_at(memory, at.traffic);
    sw->sources = part_at(memory, at.sources);
    sw->last_levels = part_at(memory, at.levels);
    sw->subscribers = part_at(memory, at.subscribers);
    sw->route = part_at(memory, at.route);
    sw->started_ms = now;
    sw->decide_ms = sw->relay.round_ms = sw->relay.changes_ms = sw->relay.names_ms = UINT64_MAX;
    sw->epoch = 1;
    sw->failover.overdue_ms = sw->state.lease_until_ms = UINT64_MAX;
    memcpy(&sw->salt, config->salt, sizeof sw->salt);
    dxs_mac_of_id(sw->mac, config->instance);
    dxs_switch_configure(sw, now, settings);
    return sw;
}

void dxs_switch_configure(dxs_switch *sw, uint64_t now, const dxs_switch_settings *settings)
{
    const bool lock_changed =
        memcmp(sw->settings.lock_record, settings->lock_record, sizeof settings->lock_record) != 0;

    sw->settings = *settings;
    if (settings->credential != NULL) {
        sw->rights = *settings->credential;
        sw->settings.credential = &sw->rights;
        dxs_mac_of_id(sw->proxy_mac, settings->device_id);
    }
    dxs_igmp_refresh(sw, now);
    dxs_failover_check_lease(sw, now);
    if (lock_changed)
        dxs_probe_soon(sw, now);
}

dxs_switch_verdict dxs_switch_drop(dxs_switch *sw, uint64_t now, dxs_peer *peer,
                                   dxs_switch_verdict verdict)
{
    sw->drops[verdict]++;
    if (peer != NULL)
        peer->counts.drops[verdict]++;
    if (peer != NULL && verdict >= DXS_DEVICE_MALFORMED)
        dxs_note_violation(peer, now, verdict);
    return verdict;
}

/* Asking for everything is what any member does until it is told otherwise. */
static bool asks_too_much(const dxs_peer *peer)
{
    dmxseal_universes all;

    dxs_universes_all(&all);
    return !peer->full && !dxs_universes_cover(&peer->wants, &all) &&
           !dxs_universes_cover(&peer->rights.read, &peer->wants);
}

/* A device follows new rights a moment before its link does, and that is no offence. */
static void take_rights(dxs_peer *peer, const dmxseal_credential *rights)
{
    if (memcmp(&peer->rights.send, &rights->send, sizeof rights->send) != 0 ||
        memcmp(peer->rights.subnets, rights->subnets, sizeof rights->subnets) != 0)
        peer->counts.violation_ms = 0;
    peer->rights = *rights;
}

static void describe(dxs_switch *sw, uint64_t now, size_t link, const dmxseal_link_info *info,
                     const dmxseal_credential *credential)
{
    dxs_peer *peer = &sw->peers[link];

    memcpy(peer->instance, info->instance, DMXSEAL_ID_SIZE);
    memcpy(peer->device_id, info->device_id, DMXSEAL_ID_SIZE);
    peer->full = info->full_member;
    if ((info->profile.standby || info->inside_down) && !peer->standby)
        peer->levels_ms = 0;
    peer->standby = info->profile.standby || info->inside_down;
    memcpy(peer->stands_in_for, info->stands_in_for, DMXSEAL_ID_SIZE);
    dxs_usefulness_match(sw, link);
    peer->wants = info->profile.wants;
    peer->introduced = info->introduced;
    if (credential != NULL)
        take_rights(peer, credential);
    sw->had_listener |= dxs_peer_only_listens(peer);
    sw->had_device |= !peer->full;
    dxs_subscribers_update(sw, link);
    dxs_igmp_extend(sw, now);
}

static uint64_t earlier(uint64_t a, uint64_t b) { return a < b ? a : b; }

void dxs_switch_link(dxs_switch *sw, uint64_t now, int link, dmxseal_event_kind event,
                     const dmxseal_link_info *info, const dmxseal_credential *credential)
{
    if (link < 0 || link >= sw->config.max_links)
        return;

    dxs_peer *peer = &sw->peers[link];

    dxs_failover_check_lease(sw, now);
    if (event == DMXSEAL_EVENT_UP) {
        dxs_peer fresh = {.up = true};

        dxs_rates_start(sw, now, info->device_id, fresh.allowances);
        *peer = fresh;
        if ((size_t)link >= sw->peer_end)
            sw->peer_end = (size_t)link + 1;
    }
    if (!peer->up)
        return;
    if (event == DMXSEAL_EVENT_DOWN) {
        peer->up = false;
        dxs_subscribers_update(sw, (size_t)link);
    } else if (event == DMXSEAL_EVENT_QUIET || event == DMXSEAL_EVENT_LOST ||
               event == DMXSEAL_EVENT_BACK) {
        peer->quiet = event != DMXSEAL_EVENT_BACK;
        if (peer->quiet)
            peer->levels_ms = 0;
    } else {
        describe(sw, now, (size_t)link, info, credential);
    }
    if (event == DMXSEAL_EVENT_PROFILE && asks_too_much(peer))
        dxs_switch_drop(sw, now, peer, DXS_DEVICE_UNIVERSE);
    dxs_relay_link(sw, (size_t)link, event, info);
    /* Stations may now be elsewhere, and the silent ones will not tell us. */
    if (event != DMXSEAL_EVENT_REKEYED)
        sw->epoch++;
    /* Deciding reads every link, so in a large rig the events of devices share one decision. */
    if (peer->full || sw->peer_end <= FEW_LINKS)
        dxs_failover_decide(sw, now);
    else
        sw->decide_ms = earlier(sw->decide_ms, now + DECIDE_MS);
}

dxs_extra_rights dxs_extra_rights_of(const dmxseal_rights *rights)
{
    dxs_extra_rights extra = {.priority_limited = rights->priority_limited,
                              .timecode = rights->timecode,
                              .max_priority = rights->max_priority,
                              .allowed_count = rights->allowed_count};

    for (size_t i = 0; i < rights->allowed_count; i++) {
        const dmxseal_allowed *rule = &rights->allowed[i];

        extra.allowed[i] = (dxs_allowed){rule->protocol, rule->first, rule->last};
    }
    return extra;
}

void dxs_switch_link_extra(dxs_switch *sw, int link, const dxs_extra_rights *extra)
{
    if (link < 0 || link >= sw->config.max_links)
        return;

    const bool had_timecode = sw->peers[link].extra.timecode;

    sw->peers[link].extra = *extra;
    if (extra->timecode != had_timecode)
        dxs_relay_review(sw, (size_t)link);
    sw->had_allowed |= extra->allowed_count > 0;
}

static uint64_t inside_deadline(const dxs_switch *sw)
{
    if (!sw->port_up || !sw->config.ethernet)
        return UINT64_MAX;

    const uint64_t failover = earlier(dxs_failover_deadline(sw), sw->decide_ms);

    if (!sw->state.forwarding)
        return failover;
    return earlier(earlier(failover, sw->relearn_ms), earlier(sw->advertise_ms, sw->join_ms));
}

static void tick_inside(dxs_switch *sw, uint64_t now)
{
    if (now < inside_deadline(sw))
        return;
    dxs_failover_check_lease(sw, now);
    if (now >= sw->decide_ms) {
        sw->decide_ms = UINT64_MAX;
        dxs_failover_decide(sw, now);
    }
    dxs_failover_tick(sw, now);
    if (!sw->state.forwarding)
        return;
    if (now >= sw->relearn_ms)
        dxs_relearn_tick(sw, now);
    dxs_igmp_tick(sw, now);
}

void dxs_switch_tick(dxs_switch *sw, uint64_t now)
{
    tick_inside(sw, now);
    dxs_relay_tick(sw, now);
}

uint64_t dxs_switch_deadline(const dxs_switch *sw)
{
    return earlier(inside_deadline(sw), dxs_relay_deadline(sw));
}

const dxs_switch_state *dxs_switch_state_of(const dxs_switch *sw) { return &sw->state; }

uint64_t dxs_switch_drops(const dxs_switch *sw, dxs_switch_verdict verdict)
{
    return verdict < DXS_SWITCH_VERDICT_COUNT ? sw->drops[verdict] : 0;
}

const dxs_link_counts *dxs_switch_link_counts(const dxs_switch *sw, int link)
{
    return &sw->peers[link].counts;
}

const char *dxs_switch_verdict_name(dxs_switch_verdict verdict)
{
    static const char names[DXS_SWITCH_VERDICT_COUNT][17] = {
        [DXS_PASS] = "pass",
        [DXS_OWN_BUSINESS] = "own_business",
        [DXS_NOT_LIGHTING] = "not_lighting",
        [DXS_UNWANTED] = "unwanted",
        [DXS_LISTENING] = "listening",
        [DXS_STANDBY] = "standby",
        [DXS_LOOPED] = "looped",
        [DXS_OVERTAKEN] = "overtaken",
        [DXS_LOCKED] = "locked",
        [DXS_STRAY_FRAGMENT] = "stray_fragment",
        [DXS_UNFIT] = "unfit",
        [DXS_BEYOND_KEY] = "beyond_key",
        [DXS_NOT_TRUSTED] = "not_trusted",
        [DXS_STRAY_SYNC] = "stray_sync",
        [DXS_DEVICE_MALFORMED] = "device_malformed",
        [DXS_DEVICE_KIND] = "device_kind",
        [DXS_DEVICE_UNIVERSE] = "device_universe",
        [DXS_DEVICE_ADDRESS] = "device_address",
        [DXS_DEVICE_CLAIM] = "device_claim",
        [DXS_DEVICE_RATE] = "device_rate",
    };

    return verdict < DXS_SWITCH_VERDICT_COUNT ? names[verdict] : "unknown";
}

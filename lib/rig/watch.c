#include "rig/watch.h"

#include "link/wire.h"

enum {
    TICKS_KEPT = 64,
    TICKS_A_SECOND = DXS_HEALTH_MS / DXS_WATCH_TICK_MS,
    /* A HEALTH that is this late has been lost. Asking again spares a healthy link a warning. */
    ASK_AFTER_MS = DXS_HEALTH_MS + DXS_WATCH_TICK_MS
};

static void note_sent(dxs_watch *watch, const dxs_flow *sent)
{
    if (sent->packets == watch->sent.packets)
        return;

    const uint64_t ticks =
        sent->last_ms / DXS_WATCH_TICK_MS - watch->sent.last_ms / DXS_WATCH_TICK_MS;

    if (sent->last_ms >= watch->sent.until_ms)
        watch->serving_ms = sent->last_ms;
    watch->sent_ticks = (ticks < TICKS_KEPT ? watch->sent_ticks << ticks : 0) | 1;
    watch->sent = *sent;
}

void dxs_watch_update(dxs_watch *watch, uint64_t now, bool we_are_full,
                      const dmxseal_link_info *info, const dxs_link_counts *counts)
{
    if (!info->quiet || watch->answered_ms == 0)
        watch->answered_ms = now;
    if (info->quiet)
        watch->quiet_ms = now;
    note_sent(watch, &counts->sent);
    if (info->profile.standby || info->inside_down)
        watch->serving_ms = now;
    watch->info = *info;
    watch->arrived = counts->arrived;
    watch->reports = we_are_full && (info->abilities & DMXSEAL_ABLE_HEALTH);
}

bool dxs_watch_lit_since(const dxs_watch *watch, uint64_t then)
{
    return watch->has_health && watch->health.output_idle_ms != DXS_IDLE_FOR_EVER &&
           watch->health_ms >= then + watch->health.output_idle_ms;
}

uint64_t dxs_watch_owed_since(const dxs_watch *watch, uint64_t now)
{
    const uint64_t newest = watch->sent.last_ms / DXS_WATCH_TICK_MS;
    uint64_t first = now, second = now;

    for (uint64_t back = 0; back < TICKS_KEPT && back <= newest; back++) {
        const uint64_t tick_ms = (newest - back) * DXS_WATCH_TICK_MS;

        if (tick_ms < watch->serving_ms || dxs_watch_lit_since(watch, tick_ms))
            break;
        if (watch->sent_ticks >> back & 1) {
            second = first;
            first = tick_ms;
        }
    }
    return second;
}

static bool wants_health(const dxs_watch *watch, uint64_t now)
{
    if (!watch->reports || watch->info.lost)
        return false;
    if (!watch->has_health || now - watch->health_ms >= ASK_AFTER_MS)
        return true;
    return now < watch->sent.until_ms && !watch->info.profile.standby && !watch->info.inside_down &&
           (!dxs_watch_lit_since(watch, watch->serving_ms) ||
            now - dxs_watch_owed_since(watch, now) >= DXS_HEALTH_MS);
}

void dxs_watch_send(dxs_watch *watch, dmxseal_member *member, uint64_t now, int link,
                    const dxs_health *ours)
{
    const bool ask = wants_health(watch, now);

    if (watch->info.lost || !(watch->info.abilities & DMXSEAL_ABLE_HEALTH))
        return;
    dxs_reporter_tick(&watch->reporter, member, now, link, ours);
    if (!ask && (now < watch->tally_due_ms || watch->tallied == watch->sent.packets))
        return;

    /* Links take turns, so that a large rig's tallies do not all go at once. */
    const uint64_t turn_ms = (uint64_t)(link % TICKS_A_SECOND) * DXS_WATCH_TICK_MS;

    watch->tally_due_ms = now + DXS_HEALTH_MS - (now + turn_ms) % DXS_HEALTH_MS;
    watch->tallied = watch->sent.packets;
    dxs_tally_send(member, now, link, watch->sent.packets, ask);
}

dmxseal_verdict dxs_watch_take(dxs_watch *watch, uint64_t now, bool we_are_full,
                               const dmxseal_record *record, const dxs_link_counts *counts)
{
    if (record->type == DXS_RECORD_TALLY) {
        const dmxseal_verdict verdict =
            dxs_reporter_take(&watch->reporter, record, counts->arrived.packets);

        if (verdict == DMXSEAL_OK)
            dxs_loss_note(&watch->inward, now, watch->reporter.tally);
        return verdict;
    }
    if (record->type != DXS_RECORD_HEALTH)
        return DMXSEAL_OK;
    if (!we_are_full || !dxs_health_decode(&watch->health, record->body, record->size))
        return DMXSEAL_DROP_BAD_RECORD;
    watch->has_health = true;
    watch->health_ms = now;
    dxs_loss_note(&watch->outward, now, watch->health.tally);
    return DMXSEAL_OK;
}

bool dxs_is_seek(const uint8_t *datagram) { return datagram[0] == DXS_SEEK; }

static uint32_t idle_ms(const dxs_flow *flow, uint64_t now)
{
    return flow->until_ms != 0 ? dxs_health_idle(now, flow->last_ms) : DXS_IDLE_FOR_EVER;
}

dxs_health dxs_health_of(const dxs_switch_state *state, uint64_t now)
{
    return (dxs_health){.only_for_others = now < state->for_others.until_ms &&
                                           state->for_others.last_ms > state->put_out.last_ms,
                        .output_idle_ms = idle_ms(&state->put_out, now),
                        .input_idle_ms = idle_ms(&state->taken_in, now)};
}

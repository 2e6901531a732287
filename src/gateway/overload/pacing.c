#include "gateway/overload/pacing.h"

#include <stdlib.h>

#include "common/memory.h"
#include "gateway/overload/congestion.h"

enum {
    SILENT_MS = 750, /* A working link is heard at least every 500 ms. */
    /* Bytes a second for all silent links together. It is 8% of a 10 Mbit/s port, and repeats 340
     * universes within the 2.5 s after which an sACN receiver gives up. */
    TRICKLE_RATE = 96000,
    BURST_MS = 10, /* How much of its rate a link can save up. */
    BUSY_TICK_MS = 1,
    IDLE_TICK_MS = 10,
    MEMORY_MAX = 64 << 20, /* For all backlogs together. */
    ALARM_AFTER_MS = 500,
    ALARM_HOLD_MS = 5000,
    ADDRESSES_SIZE = 36, /* What a receipt counts beside the payload of a packet with no frame. */
    PROMPT_MS = 5,       /* A packet that waited no longer to be read was not late. */
    BATCH = 64
};

struct paced_link {
    bool quiet, silent;
    uint64_t rate;  /* Bytes a second, or 0 for no limit. */
    int64_t credit; /* Thousandths of a byte. */
    uint64_t credited_ms;
    uint64_t first_drop_ms, last_drop_ms; /* Of the present spell of overload. */
    struct origins waiting;
    struct backlog_drops drops; /* Since the last tick. */
    struct congestion congestion;
};

void pacing_start(struct pacing *pacing, struct core *core)
{
    pacing->core = core;
    pacing->links = xcalloc(core->config.max_links, sizeof *pacing->links);
    pacing->due_ms = UINT64_MAX;
}

void pacing_close(struct pacing *pacing)
{
    for (int i = 0; i < pacing->limit; i++)
        origins_close(&pacing->links[i].waiting, OF_ALL, &pacing->backlogs);
    free(pacing->links);
}

static bool look_up(const struct pacing *pacing, int number, dmxseal_link_info *info)
{
    info->size = sizeof *info;
    return dmxseal_member_link(pacing->core->member, pacing->core->now, number, info);
}

static void add_credit(struct paced_link *link, uint64_t now)
{
    const int64_t most = (int64_t)link->rate * BURST_MS;

    link->credit += (int64_t)(link->rate * (now - link->credited_ms));
    link->credit = link->credit < most ? link->credit : most;
    link->credited_ms = now;
}

static void charge(struct paced_link *link, const dmxseal_packet *packet)
{
    link->credit -= 1000 * (int64_t)(packet->frame ? packet->frame_size
                                                   : ADDRESSES_SIZE + packet->payload_size);
}

/* Packets go in twos, since two universes share a datagram. */
static bool may_send(const struct paced_link *link, size_t sent)
{
    return link->rate == 0 || link->credit > 0 || sent % 2 == 1;
}

void pacing_send(struct pacing *pacing, int link, int origin, const dmxseal_packet *packets,
                 size_t count)
{
    struct paced_link *paced = &pacing->links[link];
    const struct core *core = pacing->core;
    size_t at_once = paced->waiting.first && origins_count(&paced->waiting) > 0 ? 0 : count;

    if (origin == ORIGIN_INSIDE && packets[0].age_ms > PROMPT_MS) /* The first is the oldest. */
        congestion_note_late(&paced->congestion, core->now, packets[0].age_ms);
    if (paced->rate != 0 && at_once > 0)
        for (at_once = 0; at_once < count && may_send(paced, at_once); at_once++)
            charge(paced, &packets[at_once]);
    if (at_once > 0)
        dmxseal_member_send(core->member, core->now, link, packets, at_once);
    if (at_once == count)
        return;

    struct backlog *backlog =
        origins_backlog(&paced->waiting, origin, &paced->drops, &pacing->backlogs);

    for (size_t i = at_once; i < count; i++)
        backlog_add(backlog, core->now, &packets[i], core->config.max_age_ms,
                    MEMORY_MAX / pacing->backlogs);
}

static void send_backlog(const struct core *core, struct paced_link *link, int number)
{
    dmxseal_packet batch[BATCH];

    for (size_t count = BATCH; count == BATCH;) {
        for (count = 0; count < BATCH && may_send(link, count) &&
                        origins_take(&link->waiting, core->now, &batch[count]);
             count++)
            charge(link, &batch[count]);
        if (count > 0)
            dmxseal_member_send(core->member, core->now, number, batch, count);
    }
}

void pacing_discard(struct pacing *pacing, int link)
{
    origins_close(&pacing->links[link].waiting, OF_DEVICES, &pacing->backlogs);
}

static void count_drops(struct pacing *pacing, struct paced_link *link)
{
    struct backlog_drops *total = link->silent ? &pacing->silent_drops : &pacing->overload_drops;
    const uint64_t now = pacing->core->now;

    if (!link->silent && link->congestion.sure &&
        link->drops.superseded + link->drops.expired > 0) {
        if (link->last_drop_ms == 0 || now - link->last_drop_ms > ALARM_AFTER_MS)
            link->first_drop_ms = now;
        link->last_drop_ms = now;
    }
    total->superseded += link->drops.superseded;
    total->expired += link->drops.expired;
    link->drops = (struct backlog_drops){0};
}

void pacing_on_event(struct pacing *pacing, const dmxseal_event *event)
{
    if (event->link == DMXSEAL_NO_LINK)
        return;

    struct paced_link *link = &pacing->links[event->link];

    if (event->kind == DMXSEAL_EVENT_UP || event->kind == DMXSEAL_EVENT_DOWN) {
        origins_close(&link->waiting, OF_ALL, &pacing->backlogs);
        count_drops(pacing, link);
        *link = (struct paced_link){0};
        pacing->limit = event->link < pacing->limit ? pacing->limit : event->link + 1;
    } else if (event->kind == DMXSEAL_EVENT_QUIET || event->kind == DMXSEAL_EVENT_BACK) {
        link->quiet = event->kind == DMXSEAL_EVENT_QUIET;
        pacing->due_ms = 0;
    }
}

void pacing_on_receipt(struct pacing *pacing, int link, const dmxseal_receipt *receipt)
{
    struct paced_link *paced = &pacing->links[link];
    dmxseal_link_info info;

    /* What arrived of a trickle says nothing about the path. */
    if (!paced->silent && look_up(pacing, link, &info))
        congestion_note(&paced->congestion, pacing->core->now, receipt, info.round_trip_ms,
                        pacing->core->config.max_age_ms);
    if (paced->rate != congestion_rate(&paced->congestion, pacing->core->now))
        pacing->due_ms = 0;
}

/* The trickle is shared by demand, so that every universe is repeated equally often. */
static uint64_t rate_for(const struct pacing *pacing, const struct paced_link *link)
{
    const size_t demand = origins_count(&link->waiting) + 1;

    if (!link->silent)
        return congestion_rate(&link->congestion, pacing->core->now);
    if (demand >= pacing->trickle_demand)
        return TRICKLE_RATE;
    return TRICKLE_RATE * demand / pacing->trickle_demand + 1;
}

static void tick_link(struct pacing *pacing, struct paced_link *link, int number)
{
    const uint64_t now = pacing->core->now;
    const bool was_silent = link->silent;
    dmxseal_link_info info;

    count_drops(pacing, link);
    link->silent = link->quiet && look_up(pacing, number, &info) && now > info.heard_ms + SILENT_MS;
    if (link->silent && !was_silent) /* Links that fell silent together do not send together. */
        link->credit = -1000 * (int64_t)(number * 389 % 1400);
    else if (link->rate == 0)
        link->credit = 0;
    add_credit(link, now);
    link->rate = rate_for(pacing, link);
    /* Once a sibling may be at work, what has waited would take its levels a step back. */
    const dxs_switch_state *state = dxs_switch_state_of(pacing->core->sw);

    if (!state->forwarding || now > state->lease_until_ms)
        origins_close(&link->waiting, OF_INSIDE, &pacing->backlogs);
    if (link->waiting.first)
        send_backlog(pacing->core, link, number);
    if (link->rate == 0)
        origins_close(&link->waiting, OF_ALL, &pacing->backlogs);
    count_drops(pacing, link);
}

void pacing_tick(struct pacing *pacing)
{
    const uint64_t now = pacing->core->now;
    size_t demand = 0;

    if (now < pacing->due_ms)
        return;
    pacing->due_ms = UINT64_MAX;
    for (int number = 0; number < pacing->limit; number++) {
        struct paced_link *link = &pacing->links[number];

        if (!link->quiet && link->rate == 0 && congestion_rate(&link->congestion, now) == 0)
            continue;
        tick_link(pacing, link, number);
        if (link->silent && link->waiting.first)
            demand += origins_count(&link->waiting) + 1;

        const uint64_t due = now + (link->rate != 0 && !link->silent ? BUSY_TICK_MS : IDLE_TICK_MS);

        pacing->due_ms = due < pacing->due_ms ? due : pacing->due_ms;
    }
    pacing->trickle_demand = demand;
}

bool pacing_is_overloaded(const struct pacing *pacing, int link)
{
    const struct paced_link *paced = &pacing->links[link];

    return paced->last_drop_ms - paced->first_drop_ms >= ALARM_AFTER_MS &&
           pacing->core->now - paced->last_drop_ms < ALARM_HOLD_MS;
}

void pacing_check(const struct pacing *pacing, const struct links *links, struct alarms *alarms)
{
    dmxseal_link_info info;

    for (int number = 0; number < pacing->limit; number++) {
        const struct paced_link *link = &pacing->links[number];

        if (pacing_is_overloaded(pacing, number) && look_up(pacing, number, &info))
            alarm_raise(alarms, ALARM_LINK_OVERLOADED,
                        "The link to %s is overloaded: it carries only about %.1f Mbit/s, so its "
                        "universes are updated less often.",
                        links_label(links->list[number].name, &info.address).text,
                        (double)link->congestion.capacity * 8 / 1e6);
    }
}

void pacing_report(const struct pacing *pacing, struct report *report)
{
    json_t *drops = report_object(report, "drops");

    put_number(drops, "overload_superseded", pacing->overload_drops.superseded);
    put_number(drops, "overload_expired", pacing->overload_drops.expired);
    put_number(drops, "link_silent",
               pacing->silent_drops.superseded + pacing->silent_drops.expired);
}

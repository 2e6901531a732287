#include "tests/support/slow_path.h"

#include <stdlib.h>

#include "common/memory.h"
#include "dmxseal/address.h"
#include "switch/state.h"

enum { FRAME_US = 22727, HEADERS_SIZE = 42, ETHERNET_DATAGRAM = 1472, MAX_AGE_MS = 500 };

static uint64_t later(uint64_t one, uint64_t other) { return one > other ? one : other; }

static void pass_narrow_place(struct slow_path *path)
{
    for (; path->passed < path->queued; path->passed++) {
        struct datagram *first = &path->queue[path->passed % SLOW_PATH_QUEUE_MAX];
        const uint64_t bits = 8 * (first->size + HEADERS_SIZE);

        if (path->credit_bits < bits)
            return;
        path->credit_bits -= bits;
        path->queued_bytes -= first->size;
        first->due = path->show->now + path->show->delay_ms;
        show_post(path->show, first);
    }
    path->credit_bits = 0;
}

static void carry(struct show *show, struct datagram *datagram)
{
    struct slow_path *path = show->context;

    if (seeded_next(&show->random) % 100 < path->loss_percent) {
        datagram->due = SHOW_NEVER;
    } else if (dmxseal_address_equal(&datagram->to, &path->stage->address)) {
        if (path->queued_bytes + datagram->size <= path->buffer_bytes &&
            path->queued - path->passed < SLOW_PATH_QUEUE_MAX) {
            path->queue[path->queued++ % SLOW_PATH_QUEUE_MAX] = *datagram;
            path->queued_bytes += datagram->size;
        }
        datagram->due = SHOW_NEVER;
    }
}

static struct slow_path *path_of(void *player)
{
    struct slow_path *path = ((struct player *)player)->show->context;

    path->core.now = player_now(path->desk);
    return path;
}

static void on_desk_event(void *desk, const dmxseal_event *event)
{
    pacing_on_event(&path_of(desk)->pacing, event);
}

static void on_receipt(void *desk, int link, const dmxseal_receipt *receipt)
{
    pacing_on_receipt(&path_of(desk)->pacing, link, receipt);
}

static void on_levels(void *stage, int link, const dmxseal_packet *packet)
{
    struct slow_path *path = path_of(stage);
    dmxseal_levels levels;

    (void)link;
    assert_true(dmxseal_levels_parse(&levels, packet->payload, packet->payload_size));
    path->seen[levels.universe - 1].frames++;
    path->seen[levels.universe - 1].lit_ms = path->show->now;
}

static struct player *add_member(struct show *show)
{
    struct player *player = show_add(show, &show->key);

    player->config.max_datagram = ETHERNET_DATAGRAM;
    player->config.max_age_ms = MAX_AGE_MS;
    return player;
}

struct slow_path *slow_path_open(uint64_t seed, uint32_t delay_ms)
{
    struct slow_path *path = xcalloc(1, sizeof *path);
    void *state = NULL;

    assert_int_equal(show_setup(&state), 0);

    struct show *show = state;

    path->kbit_per_s = SLOW_PATH_WIDE;
    path->buffer_bytes = SLOW_PATH_DEEP;
    path->show = show;
    show->random = seed;
    show->delay_ms = delay_ms;
    show->context = path;
    path->desk = add_member(show);
    path->stage = add_member(show);
    path->desk->config.on_event = on_desk_event;
    path->desk->config.on_receipt = on_receipt;
    path->stage->config.on_packet = on_levels;
    player_start(path->desk);
    player_start(path->stage);

    /* Of the switch, pacing asks only whether it is forwarding. */
    path->core = (struct core){.member = path->desk->member,
                               .sw = xcalloc(1, sizeof *path->core.sw),
                               .config = path->desk->config};
    path->core.sw->state = (dxs_switch_state){.forwarding = true, .lease_until_ms = UINT64_MAX};
    pacing_start(&path->pacing, &path->core);
    show_run(show, 3000);
    show->meddle = carry;
    path->next_frame_us = 1000 * show->now;
    return path;
}

void slow_path_close(struct slow_path *path)
{
    void *state = path->show;

    show_teardown(&state);
    pacing_close(&path->pacing);
    free(path->core.sw);
    free(path);
}

static void send_frame(struct slow_path *path, int link)
{
    static const uint8_t cid[DMXSEAL_CID_SIZE] = {1}, slots[512];
    static uint8_t payloads[SLOW_PATH_UNIVERSES_MAX][DMXSEAL_LEVELS_PACKET_MAX];
    static dmxseal_packet packets[SLOW_PATH_UNIVERSES_MAX];

    for (unsigned i = 0; i < path->universes; i++) {
        const dmxseal_levels levels = {.slots = slots,
                                       .cid = cid,
                                       .protocol = DMXSEAL_SACN,
                                       .universe = (uint16_t)(i + 1),
                                       .slot_count = sizeof slots};

        packets[i] =
            (dmxseal_packet){.source = path->desk->address,
                             .destination = path->stage->address,
                             .payload = payloads[i],
                             .payload_size = dmxseal_levels_build(payloads[i], &levels, "console")};
    }
    pacing_send(&path->pacing, link, ORIGIN_INSIDE, packets, path->universes);
}

static uint64_t held_back(const struct slow_path *path)
{
    return path->pacing.overload_drops.superseded + path->pacing.overload_drops.expired;
}

struct slow_path_result slow_path_play(struct slow_path *path, uint32_t ms)
{
    struct show *show = path->show;
    const uint64_t end = show->now + ms, held_before = held_back(path);
    struct slow_path_result result = {.least_percent = 100};
    const int link = player_link(path->desk, path->stage);
    unsigned frames = 0;

    assert_int_not_equal(link, DMXSEAL_NO_LINK);
    for (unsigned i = 0; i < path->universes; i++) {
        path->seen[i].frames = 0;
        path->seen[i].lit_ms = show->now;
    }
    while (show->now < end) {
        path->core.now = player_now(path->desk);
        if (1000 * show->now >= path->next_frame_us) {
            if (path->universes > 0)
                send_frame(path, link);
            path->next_frame_us += FRAME_US;
            frames++;
        }
        pacing_tick(&path->pacing);
        result.overloaded |= pacing_is_overloaded(&path->pacing, link);
        path->credit_bits += path->kbit_per_s;
        pass_narrow_place(path);
        show_run(show, 1);
        show_forget(show, 0);
        for (unsigned i = 0; i < path->universes; i++)
            result.darkest_ms = later(result.darkest_ms, show->now - path->seen[i].lit_ms);
    }
    for (unsigned i = 0; i < path->universes && frames > 0; i++)
        if (100 * path->seen[i].frames / frames < result.least_percent)
            result.least_percent = 100 * path->seen[i].frames / frames;
    result.held_back = held_back(path) - held_before;
    return result;
}

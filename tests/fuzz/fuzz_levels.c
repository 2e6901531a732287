/* Art-Net and sACN, through the parser and a receiver of each protocol.
 * Slots lie within their packet, a slot shows only a level that was sent for it in this universe,
 * and every source is lost in the end. */
#include "base/universes.h"
#include "dmxseal/receiver.h"
#include "tests/fuzz/support/samples.h"

enum { PACKET, NEXT_PACKET, WAIT, RULES, CANCEL_MERGE, CLEAR, KINDS };
enum { UNIVERSE = 1, SOURCES = 3, SIZE = DMXSEAL_RECEIVER_SIZE(SOURCES) };

static struct watched {
    dmxseal_receiver *receiver;
    uint8_t highest[DMXSEAL_SLOTS_MAX];
} watched[2];
static uint64_t now;
static uint8_t sequence;

static void note_levels(const struct step *step)
{
    dmxseal_levels levels;

    if (!dmxseal_levels_parse(&levels, step->bytes, step->size))
        return;
    REQUIRE(levels.protocol == DMXSEAL_ARTNET || levels.protocol == DMXSEAL_SACN);
    REQUIRE(levels.slot_count <= DMXSEAL_SLOTS_MAX &&
            fuzz_within(levels.slots, levels.slot_count, step->bytes, step->size));
    REQUIRE(!levels.cid || fuzz_within(levels.cid, DMXSEAL_CID_SIZE, step->bytes, step->size));
    if (levels.universe != UNIVERSE || levels.start_code != DMXSEAL_START_LEVELS ||
        levels.options & (DMXSEAL_OPTION_PREVIEW | DMXSEAL_OPTION_TERMINATED))
        return;

    uint8_t *highest = watched[levels.protocol - 1].highest;

    for (size_t i = 0; i < levels.slot_count; i++)
        if (levels.slots[i] > highest[i])
            highest[i] = levels.slots[i];
}

static dmxseal_receiver_info check(const struct watched *one)
{
    const uint8_t *levels = dmxseal_receiver_levels(one->receiver);
    dmxseal_receiver_info info = {.size = sizeof info};
    dmxseal_universes wants = {0};

    for (size_t i = 0; levels && i < DMXSEAL_SLOTS_MAX; i++)
        REQUIRE(levels[i] <= one->highest[i]);
    dmxseal_receiver_describe(one->receiver, &info);
    REQUIRE(info.sources <= SOURCES && info.slot_count <= DMXSEAL_SLOTS_MAX);
    dmxseal_receiver_wants(one->receiver, &wants);
    REQUIRE(dxs_universes_valid(&wants));
    return info;
}

static void take(struct step *step)
{
    const dmxseal_packet packet = {.payload = step->bytes,
                                   .payload_size = step->size,
                                   .source = DMXSEAL_IPV4(10, 0, 0, step->argument % 4, 6454)};

    if (step->kind == NEXT_PACKET && step->size > SACN_SEQUENCE_AT)
        step->bytes[SACN_SEQUENCE_AT] = ++sequence;
    if (step->kind <= NEXT_PACKET)
        note_levels(step);
    now += step->kind == WAIT ? step->argument * 50U : 1;
    for (const struct watched *one = watched; one < watched + DXS_COUNT(watched); one++) {
        if (step->kind <= NEXT_PACKET)
            dmxseal_receiver_take(one->receiver, now, &packet);
        else if (step->kind == WAIT)
            dmxseal_receiver_tick(one->receiver, now);
        else if (step->kind == RULES)
            dmxseal_receiver_set_rules(one->receiver, step->argument & 3, step->argument >> 2 & 3);
        else if (step->kind == CANCEL_MERGE)
            dmxseal_receiver_cancel_merge(one->receiver);
        else
            dmxseal_receiver_clear(one->receiver);
        check(one);
    }
}

void fuzz_one(const uint8_t *data, size_t size)
{
    now = UINT32_MAX - 1000;
    sequence = 0;
    for (size_t i = 0; i < DXS_COUNT(watched); i++) {
        const dmxseal_receiver_config config = {.size = sizeof config,
                                                .protocol = i ? DMXSEAL_SACN : DMXSEAL_ARTNET,
                                                .universe = UNIVERSE,
                                                .max_sources = SOURCES};

        watched[i] =
            (struct watched){.receiver = dmxseal_receiver_start(malloc(SIZE), SIZE, &config)};
        REQUIRE(watched[i].receiver);
    }
    fuzz_steps(data, size, KINDS, take);
    for (size_t i = 0; i < DXS_COUNT(watched); i++) {
        dmxseal_receiver_tick(watched[i].receiver, now + 60000);
        REQUIRE(check(&watched[i]).sources == 0);
        free(watched[i].receiver);
    }
}

void fuzz_prepare(void)
{
    for (enum sample_kind kind = 0; kind < SAMPLE_KINDS; kind++) {
        const struct sample first =
            sample_payload(kind < SAMPLE_SACN ? SAMPLE_ART_DMX : SAMPLE_SACN_SYNCED, UNIVERSE);
        struct sample second = sample_payload(kind, UNIVERSE);

        if (kind > SAMPLE_ART_SYNC && kind < SAMPLE_SACN)
            continue;
        for (unsigned source = 0; source < 3; source++) {
            seed_step(NEXT_PACKET, 0, first.bytes, first.size);
            seed_step(NEXT_PACKET, source, second.bytes, second.size);
            seed_step(WAIT, 20, NULL, 0);
            second.bytes[SACN_CID_AT]++;
        }
        seed_end();
    }
}

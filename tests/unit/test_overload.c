/* The backlog of a slow link, and the rate that receipts give it. */
#include "gateway/overload/backlog.h"
#include "gateway/overload/congestion.h"
#include "gateway/overload/origins.h"
#include "tests/support/unit.h"

enum { MAX_AGE_MS = 500, ROOM = 1 << 20, SYNC = -1, POLL = -2, NOTHING = -3 };

static struct backlog_drops drops;

static int open_backlog(void **state)
{
    drops = (struct backlog_drops){0};
    *state = backlog_open(&drops);
    return 0;
}

static int close_backlog(void **state)
{
    backlog_close(*state);
    return 0;
}

static void add_payload(struct backlog *backlog, uint64_t now, const uint8_t *payload, size_t size)
{
    const dmxseal_packet packet = {.payload = payload, .payload_size = size};

    backlog_add(backlog, now, &packet, MAX_AGE_MS, ROOM);
}

static void add(struct backlog *backlog, uint64_t now, int universe, uint8_t level, uint8_t options)
{
    static const uint8_t cid[DMXSEAL_CID_SIZE] = {1};
    const dmxseal_levels levels = {.slots = &level,
                                   .cid = cid,
                                   .protocol = DMXSEAL_SACN,
                                   .universe = (uint16_t)universe,
                                   .slot_count = 1,
                                   .options = options};
    uint8_t payload[DMXSEAL_LEVELS_PACKET_MAX];

    add_payload(backlog, now, payload, dmxseal_levels_build(payload, &levels, "desk"));
}

static void add_artnet(struct backlog *backlog, int what)
{
    uint8_t payload[14] = "Art-Net";

    payload[9] = what == SYNC ? 0x52 : 0x20;
    add_payload(backlog, 0, payload, sizeof payload);
}

/* Levels are given as 100 times the universe, plus the first slot. */
static int take(struct backlog *backlog, uint64_t now)
{
    dmxseal_packet packet;
    dmxseal_levels levels;

    if (!backlog_take(backlog, now, &packet))
        return NOTHING;
    if (dmxseal_levels_parse(&levels, packet.payload, packet.payload_size))
        return levels.universe * 100 + levels.slots[0];
    return packet.payload[9] == 0x52 ? SYNC : POLL;
}

static void newer_levels_take_the_turn_of_the_old(void **state)
{
    for (uint8_t level = 1; level <= 3; level++) {
        for (int universe = 1; universe <= 3; universe++)
            add(*state, 0, universe, level, 0);
        assert_int_equal(take(*state, 0), level * 101);
    }
    assert_int_equal(drops.superseded, 4);
}

static void a_poll_goes_ahead_and_a_sync_follows_its_levels(void **state)
{
    static const int expected[] = {POLL, 101, 201, SYNC, 301, NOTHING};

    add(*state, 0, 1, 1, 0);
    add(*state, 0, 2, 1, 0);
    add_artnet(*state, SYNC);
    add(*state, 0, 3, 1, 0);
    add_artnet(*state, POLL);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(take(*state, 0), expected[i]);
}

static void a_termination_follows_the_last_look(void **state)
{
    add(*state, 0, 1, 1, 0);
    add(*state, 0, 1, 2, DMXSEAL_OPTION_TERMINATED);
    assert_int_equal(take(*state, 0), 101);
    assert_int_equal(take(*state, 0), 102);
    assert_int_equal(take(*state, 0), NOTHING);
}

static void expired_levels_are_not_sent_but_keep_their_turn(void **state)
{
    add(*state, 0, 1, 1, 0);
    add(*state, 0, 2, 1, 0);
    assert_int_equal(take(*state, 0), 101);
    assert_int_equal(take(*state, MAX_AGE_MS + 1), NOTHING);
    assert_int_equal(drops.expired, 1);
    add(*state, 1000, 1, 2, 0);
    add(*state, 1000, 2, 2, 0);
    assert_int_equal(take(*state, 1000), 202);
}

static void levels_that_fill_the_memory_leave_room_for_a_poll(void **state)
{
    for (int universe = 1; universe < 10000; universe++)
        add(*state, 0, universe, 1, 0);
    assert_true(drops.expired > 0);
    add_artnet(*state, POLL);
    assert_int_equal(take(*state, 0), POLL);
}

/* Gives the same receipt for 10 s, and returns for how many of 200 periods there was a limit. */
static int periods_limited(struct congestion *congestion, dmxseal_receipt receipt)
{
    int limited = 0;

    receipt.period_ms = 50;
    receipt.bytes = receipt.received * 1400;
    for (uint64_t now = 1000; now < 11000; now += 50) {
        congestion_note(congestion, now, &receipt, 1, MAX_AGE_MS);
        limited += congestion_rate(congestion, now) != 0;
    }
    return limited;
}

static void a_path_that_has_become_longer_is_put_up_with(void **state)
{
    const dmxseal_receipt slow = {.received = 40, .least_age_ms = 200, .in_flight = 160};

    (void)state;
    assert_in_range(periods_limited(&(struct congestion){0}, slow), 1, 10);
}

static void neither_a_burst_nor_our_own_delay_is_a_queue(void **state)
{
    const dmxseal_receipt burst = {.received = 40, .least_age_ms = 2, .in_flight = 2000};
    const dmxseal_receipt sent_late = {.received = 40, .least_age_ms = 200, .in_flight = 2};

    (void)state;
    assert_int_equal(periods_limited(&(struct congestion){0}, burst), 0);
    assert_int_equal(periods_limited(&(struct congestion){0}, sent_late), 0);
}

static void a_burst_after_our_own_stall_is_no_queue(void **state)
{
    const dmxseal_receipt both = {
        .period_ms = 50, .received = 40, .bytes = 56000, .least_age_ms = 200, .in_flight = 400};
    struct congestion congestion = {0};

    (void)state;
    congestion_note_late(&congestion, 1000, 200);
    congestion_note_late(&congestion, 1001, 10);
    congestion_note(&congestion, 1010, &both, 1, MAX_AGE_MS);
    assert_int_equal(congestion_rate(&congestion, 1010), 0);
    congestion_note(&congestion, 3000, &both, 1, MAX_AGE_MS);
    assert_int_not_equal(congestion_rate(&congestion, 3000), 0);
}

/* A console rests, its last packets were held up a little, and now a cue begins. */
static void a_rest_is_not_taken_for_a_slow_path(void **state)
{
    dmxseal_receipt rest = {
        .period_ms = 3000, .received = 6, .bytes = 8400, .least_age_ms = 41, .in_flight = 8};
    struct congestion congestion = {0};

    (void)state;
    congestion_note(&congestion, 4000, &rest, 1, MAX_AGE_MS);
    congestion_note(&congestion, 7000, &rest, 1, MAX_AGE_MS);
    assert_int_equal(congestion_rate(&congestion, 7000), 0);

    rest.missed = 2;
    congestion_note(&congestion, 10000, &rest, 1, MAX_AGE_MS);
    congestion_note(&congestion, 13000, &rest, 1, MAX_AGE_MS);
    assert_int_equal(congestion_rate(&congestion, 14000), 0);
}

/* Pings and receipts are counted when they are missed, though not when they arrive. */
static void a_few_missed_datagrams_are_not_a_full_path(void **state)
{
    const dmxseal_receipt arp = {.period_ms = 150, .received = 1, .missed = 2, .bytes = 42};
    const dmxseal_receipt gap = {.period_ms = 150, .received = 1, .missed = 500, .bytes = 1400};
    struct congestion congestion = {0};

    (void)state;
    congestion_note(&congestion, 1000, &arp, 1, MAX_AGE_MS);
    congestion_note(&congestion, 1150, &arp, 1, MAX_AGE_MS);
    congestion_note(&congestion, 1300, &gap, 1, MAX_AGE_MS);
    assert_int_equal(congestion_rate(&congestion, 1300), 0);
}

static void origins_share_a_link_equally_however_many_streams_each_has(void **state)
{
    struct origins origins = {0};
    dmxseal_packet packet;
    dmxseal_levels levels;
    size_t open = 0, taken[3] = {0};

    (void)state;
    for (int universe = 1000; universe < 1500; universe++)
        add(origins_backlog(&origins, 7, &drops, &open), 0, universe, 1, 0);
    for (int turn = 0; turn < 90; turn++) {
        add(origins_backlog(&origins, ORIGIN_INSIDE, &drops, &open), 0, 1, 1, 0);
        add(origins_backlog(&origins, 8, &drops, &open), 0, 2, 1, 0);
        assert_true(origins_take(&origins, 0, &packet));
        assert_true(dmxseal_levels_parse(&levels, packet.payload, packet.payload_size));
        taken[levels.universe <= 2 ? levels.universe : 0]++;
    }
    assert_memory_equal(taken, ((size_t[]){30, 30, 30}), sizeof taken);

    add(origins_backlog(&origins, ORIGIN_INSIDE, &drops, &open), 0, 1, 1, 0);
    origins_close(&origins, OF_DEVICES, &open);
    assert_int_equal(origins_count(&origins), 1);
    assert_false(origins_take(&origins, MAX_AGE_MS + 1, &packet));
    origins_close(&origins, OF_ALL, &open);
    assert_int_equal(open, 0);
}

#define WITH_BACKLOG(test) cmocka_unit_test_setup_teardown(test, open_backlog, close_backlog)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BACKLOG(newer_levels_take_the_turn_of_the_old),
        WITH_BACKLOG(a_poll_goes_ahead_and_a_sync_follows_its_levels),
        WITH_BACKLOG(a_termination_follows_the_last_look),
        WITH_BACKLOG(expired_levels_are_not_sent_but_keep_their_turn),
        WITH_BACKLOG(levels_that_fill_the_memory_leave_room_for_a_poll),
        cmocka_unit_test(a_burst_after_our_own_stall_is_no_queue),
        cmocka_unit_test(a_rest_is_not_taken_for_a_slow_path),
        cmocka_unit_test(origins_share_a_link_equally_however_many_streams_each_has),
        cmocka_unit_test(a_few_missed_datagrams_are_not_a_full_path),
        cmocka_unit_test(a_path_that_has_become_longer_is_put_up_with),
        cmocka_unit_test(neither_a_burst_nor_our_own_delay_is_a_queue)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

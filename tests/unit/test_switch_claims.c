/* The addresses and names that a device may use, and who wins when two claim the same. */
#include <stdio.h>

#include "lighting/rdm.h"
#include "tests/support/device_board.h"

/* The packet crosses without the name at `at`, and counts as a violation. */
static void is_caught_posing(board *b, int link, sample frame, size_t at, size_t size)
{
    const uint64_t before = dxs_switch_link_counts(b->sw, link)->violations;

    SAYS(link, frame, DXS_PASS);
    assert_memory_not_equal(b->out.payload + at, frame.bytes + DXS_UDP4_HEADERS_SIZE + at, size);
    assert_int_equal(dxs_switch_link_counts(b->sw, link)->violations, before + 1);
}

static void inner_addresses_must_be_its_own(void **state)
{
    const sample reply = sample_reply(READER, 1);
    const sample programmed = sample_artnet(READER, CONSOLE, ART_OP_IP_PROG_REPLY, 34);
    board *b = *state;

    board_take(b, sample_arp(CONSOLE, READER));
    SAYS(READER_LINK, sample_reply(STRANGER, 1), DXS_DEVICE_ADDRESS);
    is_caught_posing(b, READER_LINK, with_payload(reply, 13, CONSOLE), ART_REPLY_IP_AT, 4);
    is_caught_posing(b, READER_LINK, with_payload(with_payload(reply, 207, 10), 210, CONSOLE),
                     ART_REPLY_BIND_IP_AT, 4);
    is_caught_posing(b, READER_LINK, with_payload(with_payload(programmed, 16, 10), 19, CONSOLE),
                     ART_IP_PROG_IP_AT, 4);
    is_caught_posing(b, READER_LINK, with_payload(with_payload(reply, 201, 2), 206, CONSOLE),
                     ART_REPLY_MAC_AT, 6);
    is_caught_posing(b, SENDER_LINK, with_payload(sample_reply(SENDER, 2), 13, CONSOLE),
                     ART_REPLY_IP_AT, 4);
    SAYS(READER_LINK, with_byte(sample_arp(READER, 2), IP_AT + 17, CONSOLE), DXS_DEVICE_ADDRESS);
    SAYS(READER_LINK, with_byte(sample_arp(READER, 2), IP_AT + 13, CONSOLE), DXS_DEVICE_CLAIM);
    SAYS(READER_LINK, programmed, DXS_PASS);
    SAYS(READER_LINK, reply, DXS_PASS);
    assert_memory_equal(b->out.frame, reply.bytes, reply.size);
}

/* A host that hears such a probe while it starts gives up its address (RFC 5227). */
static void a_device_probes_only_for_its_own_addresses(void **state)
{
    sample probe = sample_arp(READER, CONSOLE);
    board *b = *state;

    store_be32(probe.bytes + IP_AT + ARP_SENDER_IP_AT, 0);
    SAYS(READER_LINK, probe, DXS_DEVICE_ADDRESS);
    SAYS(READER_LINK, with_byte(probe, IP_AT + ARP_TARGET_IP_AT + 3, READER), DXS_PASS);
}

static void neighbour_discovery_keeps_to_its_addresses(void **state)
{
    dmxseal_credential rights = credential_for(1, 0);
    board *b = *state;

    rights.subnets[0] = (dmxseal_subnet){{0xfe, 0x80, [15] = STRANGER}, 128};
    board_link(b, SPARE_LINK, &rights);
    HEARD(sample_icmp6(CONSOLE, ND_SOLICIT, STRANGER), 1U << SPARE_LINK);
    HEARD(sample_icmp6(CONSOLE, ND_SOLICIT, READER), 0);
    SAYS(SPARE_LINK, sample_icmp6(STRANGER, ND_ADVERT, CONSOLE), DXS_DEVICE_ADDRESS);
    SAYS(SPARE_LINK, with_byte(sample_icmp6(STRANGER, ND_ADVERT, STRANGER), 58, 0x80),
         DXS_DEVICE_KIND);
    SAYS(SPARE_LINK, sample_icmp6(STRANGER, 130, 0), DXS_DEVICE_KIND);
    SAYS(SPARE_LINK, sample_icmp6(STRANGER, ND_ADVERT, STRANGER), DXS_PASS);
}

static void the_consoles_names_are_refused(board *b)
{
    sample levels = sample_sacn(SENDER, OWN_GROUP, 3);

    SAYS(SENDER_LINK, with_byte(levels, SENDER_MAC_END, CONSOLE), DXS_DEVICE_CLAIM);
    SAYS(SENDER_LINK, with_byte(levels, IP_AT + IP4_SOURCE_AT + 3, CONSOLE), DXS_DEVICE_CLAIM);
    memset(levels.bytes + DXS_UDP4_HEADERS_SIZE + SACN_CID_AT, CONSOLE, DMXSEAL_CID_SIZE);
    is_caught_posing(b, SENDER_LINK, levels, SACN_CID_AT, DMXSEAL_CID_SIZE);
    SAYS(SENDER_LINK, sample_sacn(SENDER, OWN_GROUP, 3), DXS_PASS);
}

static void the_console_beats_a_device_across_restarts_until_it_is_silent(void **state)
{
    static uint8_t stored[DXS_CLAIMS_SIZE_MAX];
    board *b = *state;

    SAYS(SENDER_LINK, sample_sacn(CONSOLE, OWN_GROUP, 3), DXS_PASS);
    board_take(b, sample_sacn(CONSOLE, EVERYONE, 3));
    the_consoles_names_are_refused(b);
    assert_true(dxs_switch_state_of(b->sw)->unsaved);

    const size_t size = dxs_switch_export(b->sw, b->now, stored);

    board_take(b, sample_sacn(CONSOLE, EVERYONE, 3));
    assert_false(dxs_switch_state_of(b->sw)->unsaved);
    device_board_tear_down(state);
    device_board_set_up(state);
    b = *state;
    for (size_t i = 0; i < size; i++) {
        stored[i] ^= 1;
        assert_false(dxs_switch_import(b->sw, b->now, stored, size));
        stored[i] ^= 1;
        assert_false(dxs_switch_import(b->sw, b->now, stored, i));
    }
    assert_true(dxs_switch_import(b->sw, b->now, stored, size));
    board_wait(b, 59000);
    the_consoles_names_are_refused(b);
    board_wait(b, 1000);
    SAYS(SENDER_LINK, sample_sacn(CONSOLE, OWN_GROUP, 3), DXS_NOT_TRUSTED); /* It is asked for. */
    board_wait(b, 1000);
    SAYS(SENDER_LINK, sample_sacn(CONSOLE, OWN_GROUP, 3), DXS_PASS);
}

static void claims_that_version_1_stored_still_hold(void **state)
{
    board *b = *state;
    uint8_t stored[256];
    FILE *file = fopen(SOURCE_DIR "/tests/frozen/v1/claims", "rb");

    assert_non_null(file);
    assert_true(dxs_switch_import(b->sw, b->now, stored, fread(stored, 1, sizeof stored, file)));
    fclose(file);
    the_consoles_names_are_refused(b);
}

static void a_device_takes_anothers_names_only_with_its_address_and_in_its_absence(void **state)
{
    const dmxseal_credential same = credential_for(1, READER);
    const dmxseal_credential other = credential_for(1, STRANGER);
    board *b = *state;

    board_link(b, SPARE_LINK, &same);
    board_link(b, 3, &other);
    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);
    SAYS(SPARE_LINK, sample_reply(READER, 1), DXS_DEVICE_CLAIM);
    board_event(b, READER_LINK, DMXSEAL_EVENT_QUIET, &same, NULL);
    SAYS(3, with_byte(sample_reply(STRANGER, 1), SENDER_MAC_END, READER), DXS_PASS);
    assert_false(board_put_out_from(b, READER));
    SAYS(SPARE_LINK, sample_reply(READER, 1), DXS_PASS);
    assert_true(board_put_out_from(b, READER));

    sample twin = sample_reply(STRANGER, 1);

    dxs_mac_of_id(twin.bytes + ETHERNET_SOURCE_AT, (uint8_t[8]){0xd0, SENDER_LINK});
    SAYS(3, twin, DXS_DEVICE_CLAIM);
}

static void using_a_silent_devices_mac_does_not_lock_it_out(void **state)
{
    const sample borrowed = with_byte(sample_reply(SENDER, 2), SENDER_MAC_END, READER);
    const dmxseal_credential narrow = credential_for(2, SENDER);
    board *b = *state;

    board_link(b, SENDER_LINK, &narrow);
    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);
    board_wait(b, 61000);
    SAYS(SENDER_LINK, borrowed, DXS_PASS); /* It may be the same gear, moved and readdressed. */
    assert_false(board_put_out_from(b, READER));
    SAYS(READER_LINK, sample_arp(READER, CONSOLE), DXS_PASS);
    assert_true(board_put_out_from(b, READER));
}

static void after_a_restart_a_device_has_time_to_come_back_to_its_names(void **state)
{
    static uint8_t stored[DXS_CLAIMS_SIZE_MAX];
    board *b = *state;

    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);

    const size_t size = dxs_switch_export(b->sw, b->now, stored);

    device_board_tear_down(state);
    device_board_set_up(state);
    b = *state;
    assert_true(dxs_switch_import(b->sw, b->now, stored, size));
    board_event(b, READER_LINK, DMXSEAL_EVENT_DOWN, NULL, NULL);
    SAYS(SENDER_LINK, sample_reply(READER, 2), DXS_DEVICE_CLAIM);
    board_wait(b, 5000);
    SAYS(SENDER_LINK, sample_reply(READER, 2), DXS_PASS);
}

static void claiming_a_silent_nodes_mac_does_not_draw_off_its_light(void **state)
{
    board *b = *state;

    board_link(b, SPARE_LINK, NULL);
    SAYS(READER_LINK, with_byte(sample_reply(READER, 1), SENDER_MAC_END, STRANGER), DXS_PASS);
    HEARD(sample_artdmx(CONSOLE, STRANGER, 1), 1U << SPARE_LINK);
}

static void a_flood_of_names_stops_at_the_quota(void **state)
{
    sample reply = sample_reply(SENDER, 2);
    board *b = *state;
    size_t passed = 0;

    for (uint16_t i = 0; i < 20000; i++) {
        store_be16(reply.bytes + ETHERNET_SOURCE_AT + 1, i);
        passed += board_deliver(b, SENDER_LINK, reply) == DXS_PASS;
    }
    assert_in_range(passed, 700, 768);
    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(inner_addresses_must_be_its_own),
        TEST(a_device_probes_only_for_its_own_addresses),
        TEST(neighbour_discovery_keeps_to_its_addresses),
        TEST(the_console_beats_a_device_across_restarts_until_it_is_silent),
        TEST(claims_that_version_1_stored_still_hold),
        TEST(a_device_takes_anothers_names_only_with_its_address_and_in_its_absence),
        TEST(using_a_silent_devices_mac_does_not_lock_it_out),
        TEST(after_a_restart_a_device_has_time_to_come_back_to_its_names),
        TEST(claiming_a_silent_nodes_mac_does_not_draw_off_its_light),
        TEST(a_flood_of_names_stops_at_the_quota),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

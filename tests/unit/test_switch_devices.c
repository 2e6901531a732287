/* The desk's switch against devices that ignore their rights, and with devices that keep them. */
#include "lighting/rdm.h"
#include "tests/support/captures.h"
#include "tests/support/device_board.h"

static void a_device_hears_only_its_own(void **state)
{
    board *b = *state;
    sample table = sample_artnet(CONSOLE, EVERYONE, ART_OP_TOD_REQUEST, 26);

    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 1), TO_READER);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 3), 0);
    HEARD(sample_artdmx(CONSOLE, EVERYONE, 2), TO_SENDER);
    HEARD(sample_artdmx(CONSOLE, READER, 1), TO_READER);
    HEARD(sample_artdmx(CONSOLE, READER, 257), 0);
    HEARD(sample_artdmx(CONSOLE, STRANGER, 1), 0);
    HEARD(sample_artrdm(CONSOLE, READER, 1, RDM_GET), TO_READER);
    HEARD(sample_artrdm(CONSOLE, READER, 4, RDM_GET), 0);
    HEARD(with_payload(with_payload(table, 23, 2), 25, 1), TO_READER);
    HEARD(with_payload(with_payload(table, 23, 1), 25, 1), 0);
    HEARD(sample_artnet(CONSOLE, EVERYONE, ART_OP_POLL, 14), TO_READER | TO_SENDER);
    HEARD(sample_artnet(CONSOLE, EVERYONE, ART_OP_TIME_CODE, 19), TO_READER | TO_SENDER);
    HEARD(sample_sync(CONSOLE, 900), TO_READER | TO_SENDER);
    HEARD(sample_artnet(CONSOLE, EVERYONE, ART_OP_ADDRESS, 107), 0);
    HEARD(sample_artnet(CONSOLE, STRANGER, ART_OP_ADDRESS, 107), TO_SENDER);
    HEARD(sample_artnet(STRANGER, CONSOLE, ART_OP_ADDRESS, 107), 0);
    HEARD(sample_reply(CONSOLE, 5), 0);
    HEARD(sample_arp(CONSOLE, SENDER), TO_SENDER);
}

static void a_device_hears_nothing_that_was_not_fully_parsed(void **state)
{
    board *b = *state;
    const sample levels = sample_sacn(CONSOLE, READER, 1);

    HEARD(levels, TO_READER);
    HEARD(with_payload(levels, SACN_DMP_VECTOR_AT, 9), 0);
    HEARD(with_byte(levels, IP_AT + IP4_FRAGMENT_AT, 0x20), 0);
    HEARD(with_payload(with_payload(levels, SACN_COUNT_AT + 1, 1), 17, 110), 0);
    HEARD(with_byte(sample_artdmx(CONSOLE, READER, 5), IP_AT + 22, 0x15), 0);
    HEARD(sample_artnet(CONSOLE, READER, ART_OP_DMX, 17), 0);
}

static void no_short_cut_in_routing_passes_the_rights(void **state)
{
    dmxseal_credential apart = credential_for(1, STRANGER);
    sample reply = sample_artnet(CONSOLE, READER, ART_OP_POLL_REPLY, ART_REPLY_SIZE);
    board *b = *state;

    HEARD(sample_artrdm(CONSOLE, STRANGER, 1, RDM_GET), 0);
    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);
    HEARD(sample_artdmx(CONSOLE, READER, 4), 0);
    HEARD(with_byte(sample_artrdm(CONSOLE, READER, 1, RDM_GET), IP_AT + IP4_FRAGMENT_AT, 0x20), 0);
    reply = with_payload(reply, ART_REPLY_PORT_TYPES_AT, ART_PORT_OUTPUT);
    HEARD(with_payload(reply, ART_REPLY_SW_OUT_AT, 1), TO_READER);
    HEARD(with_payload(reply, ART_REPLY_SW_OUT_AT, 4), 0);

    /* These share their high and low bytes with 4 and 261. */
    apart.read = (dmxseal_universes){2, {{DMXSEAL_SACN, 5, 5}, {DMXSEAL_SACN, 260, 260}}};
    board_link(b, SPARE_LINK, &apart);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 260), 1U << SPARE_LINK);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 4), 0);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 261), 0);
}

static void asking_for_more_gains_nothing_and_shows(void **state)
{
    const dmxseal_credential reader = credential_for(1, READER);
    const dmxseal_universes more = {1, {{DMXSEAL_SACN, 1, 9}}};
    board *b = *state;

    board_event(b, READER_LINK, DMXSEAL_EVENT_PROFILE, &reader, NULL);
    assert_int_equal(dxs_switch_link_counts(b->sw, READER_LINK)->violations, 0);
    board_event(b, READER_LINK, DMXSEAL_EVENT_PROFILE, &reader, &more);
    assert_int_equal(dxs_switch_link_counts(b->sw, READER_LINK)->violations, 1);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 4), 0);
    HEARD(sample_sacn(CONSOLE, OWN_GROUP, 1), TO_READER);
}

static void a_device_says_only_replies_and_its_own_levels(void **state)
{
    static const uint16_t commands[] = {ART_OP_COMMAND, ART_OP_ADDRESS,   ART_OP_IP_PROG,
                                        ART_OP_TRIGGER, ART_OP_TIME_CODE, ART_OP_TIME_SYNC,
                                        ART_OP_RDM_SUB, ART_OP_INPUT,     0x00fd};
    const sample levels = sample_sacn(SENDER, OWN_GROUP, 3);
    board *b = *state;

    for (size_t i = 0; i < DXS_COUNT(commands); i++)
        SAYS(SENDER_LINK, sample_artnet(SENDER, CONSOLE, commands[i], 120), DXS_DEVICE_KIND);
    SAYS(READER_LINK, sample_artdmx(READER, EVERYONE, 1), DXS_DEVICE_UNIVERSE);
    SAYS(READER_LINK, sample_artnet(READER, EVERYONE, ART_OP_SYNC, 14), DXS_DEVICE_UNIVERSE);
    SAYS(READER_LINK, sample_artrdm(READER, CONSOLE, 1, RDM_SET), DXS_DEVICE_KIND);
    SAYS(READER_LINK, sample_artrdm(READER, CONSOLE, 2, RDM_GET + 1), DXS_DEVICE_UNIVERSE);
    SAYS(READER_LINK, sample_artnet(READER, CONSOLE, ART_OP_TOD_DATA, 28), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, sample_sacn(SENDER, OWN_GROUP, 2), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, sample_sync(SENDER, 2), DXS_STRAY_SYNC);
    SAYS(SENDER_LINK, sample_artnet(SENDER, CONSOLE, ART_OP_TOD_CONTROL, 24), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, sample_artnet(SENDER, CONSOLE, ART_OP_TOD_REQUEST, 56), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, with_payload(levels, SACN_START_CODE_AT, 0xcc), DXS_DEVICE_KIND);
    assert_int_equal(dxs_switch_link_counts(b->sw, READER_LINK)->violations, 5);

    SAYS(READER_LINK, sample_artrdm(READER, CONSOLE, 1, RDM_GET + 1), DXS_PASS);
    SAYS(READER_LINK, sample_arp(READER, CONSOLE), DXS_PASS);
    SAYS(SENDER_LINK, levels, DXS_PASS);
    SAYS(SENDER_LINK, sample_sync(SENDER, 3), DXS_PASS);
    SAYS(SENDER_LINK, sample_artdmx(SENDER, CONSOLE, 3), DXS_PASS);
    SAYS(SENDER_LINK, sample_artnet(SENDER, EVERYONE, ART_OP_SYNC, 14), DXS_PASS);
}

static void what_a_receiver_could_read_another_way_is_refused(void **state)
{
    const sample levels = sample_sacn(SENDER, OWN_GROUP, 3);
    const sample artdmx = sample_artdmx(SENDER, CONSOLE, 3);
    sample other_port = artdmx;
    board *b = *state;

    store_be16(other_port.bytes + IP_AT + 22, DMXSEAL_SACN_PORT);
    SAYS(SENDER_LINK, other_port, DXS_DEVICE_KIND);
    SAYS(SENDER_LINK, with_byte(artdmx, IP_AT + 22, 0), DXS_DEVICE_KIND);
    SAYS(SENDER_LINK, with_byte(artdmx, IP_AT + 25, 99), DXS_DEVICE_MALFORMED);
    SAYS(SENDER_LINK, with_byte(levels, IP_AT + IP4_FRAGMENT_AT, 0x20), DXS_DEVICE_MALFORMED);
    SAYS(SENDER_LINK, with_byte(levels, IP_AT + IP4_DESTINATION_AT + 3, 1), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, with_byte(levels, 5, 1), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, with_byte(levels, 1, 0x80), DXS_DEVICE_MALFORMED);
    SAYS(SENDER_LINK, sample_artdmx(SENDER, CONSOLE, 0x8002), DXS_DEVICE_UNIVERSE);
    SAYS(SENDER_LINK, with_tag(with_tag(levels, 5), 5), DXS_DEVICE_MALFORMED);
    SAYS(SENDER_LINK, with_tag(levels, 5), DXS_NOT_TRUSTED);
    board_take(b, with_tag(sample_artdmx(CONSOLE, EVERYONE, 1), 5));
    SAYS(SENDER_LINK, with_tag(levels, 5), DXS_PASS);
}

static sample with_ip_option(sample frame)
{
    uint8_t *ip = frame.bytes + IP_AT;

    memmove(ip + IP4_HEADER_SIZE + 4, ip + IP4_HEADER_SIZE, frame.size - IP_AT - IP4_HEADER_SIZE);
    store_be32(ip + IP4_HEADER_SIZE, 0x01010100);
    ip[0]++;
    ip[IP4_LENGTH_AT + 1] += 4;
    frame.size += 4;
    return frame;
}

/* The same datagram in an IPv6 header that holds its IPv4 addresses. */
static sample as_mapped_ipv6(sample frame)
{
    dmxseal_packet packet = {.frame = frame.bytes, .frame_size = frame.size};
    sample mapped = {0};

    assert_true(dxs_ethernet_udp(&packet));
    packet.source.ip[0] = packet.destination.ip[0] = 1;
    mapped.size = dxs_frame_udp(mapped.bytes, SAMPLE_MAX, frame.bytes, frame.bytes + 6, &packet);
    return with_byte(with_byte(mapped, IP_AT + IP6_SOURCE_AT, 0), IP_AT + IP6_DESTINATION_AT, 0);
}

static void odd_headers_and_fields_are_refused(void **state)
{
    const sample levels = sample_sacn(SENDER, CONSOLE, 3);
    board *b = *state;

    SAYS(SENDER_LINK, with_ip_option(levels), DXS_DEVICE_MALFORMED);
    SAYS(SENDER_LINK, as_mapped_ipv6(levels), DXS_DEVICE_MALFORMED);
    SAYS(READER_LINK, with_payload(sample_artrdm(READER, CONSOLE, 1, 0x21), 24, RDM_START_CODE),
         DXS_DEVICE_MALFORMED);
    HEARD(with_ip_option(sample_sacn(CONSOLE, OWN_GROUP, 1)), TO_READER);
}

static void with_no_addresses_a_device_only_listens(void **state)
{
    dmxseal_credential rights = credential_for(5, 0);
    sample nobody = sample_artrdm(0, CONSOLE, 5, RDM_GET + 1);
    board *b = *state;

    rights.subnet_count = 0;
    board_link(b, SPARE_LINK, &rights);
    HEARD(sample_artdmx(CONSOLE, STRANGER, 5), 1U << SPARE_LINK);
    SAYS(SPARE_LINK, with_byte(nobody, IP_AT + IP4_SOURCE_AT, 0), DXS_DEVICE_ADDRESS);
}

static void a_listener_stays_lit_when_the_addressee_speaks(void **state)
{
    dmxseal_credential rights = credential_for(1, 0);
    board *b = *state;

    rights.subnet_count = 0;
    board_link(b, SPARE_LINK, &rights);
    board_link(b, 3, NULL);
    SAYS(READER_LINK, sample_reply(READER, 1), DXS_PASS);
    SAYS(3, sample_reply(STRANGER, 1), DXS_PASS);
    HEARD(sample_artdmx(CONSOLE, READER, 1), TO_READER | 1U << SPARE_LINK);
    HEARD(sample_artdmx(CONSOLE, STRANGER, 1), 1U << 3 | 1U << SPARE_LINK);
    HEARD(sample_artdmx(CONSOLE, STRANGER, 2), 1U << 3);
    HEARD(sample_artrdm(CONSOLE, READER, 1, RDM_GET), TO_READER);
}

static void foreign_ports_are_blanked_and_the_checksum_mended(void **state)
{
    sample reply = with_payload(sample_reply(READER, 1), ART_REPLY_PORT_TYPES_AT + 1, 0xc0);
    board *b = *state;
    dxs_layers layers;

    SAYS(READER_LINK, with_payload(reply, ART_REPLY_SW_OUT_AT + 1, 2), DXS_PASS);
    assert_memory_equal(b->out.payload + ART_REPLY_PORT_TYPES_AT, "\x80\0\0", 4);
    assert_memory_equal(b->out.payload + ART_REPLY_SW_OUT_AT, "\x01\0\0", 4);
    assert_true(dxs_ethernet_layers(&layers, b->out.frame, b->out.frame_size));
    assert_int_equal(dxs_transport_checksum(&layers), 0);
    assert_int_equal(dxs_switch_link_counts(b->sw, READER_LINK)->violations, 0);
}

static void a_node_with_no_ethernet_looks_like_any_other(void **state)
{
    board *b = *state;
    sample to_node = sample_artrdm(CONSOLE, READER, 1, RDM_GET);

    dxs_mac_of_id(to_node.bytes, (uint8_t[8]){0xd0, READER_LINK});
    assert_int_equal(board_take(b, sample_arp(CONSOLE, READER)), DXS_PASS);
    board_wait(b, 1000);
    b->emitted_count = 0;
    assert_int_equal(board_take(b, sample_arp(CONSOLE, READER)), DXS_OWN_BUSINESS);
    assert_memory_equal(b->emitted[0].bytes + IP_AT + ARP_SENDER_MAC_AT, to_node.bytes, 6);
    HEARD(to_node, TO_READER);

    assert_int_equal(
        board_deliver_datagram(b, READER_LINK, sample_artrdm(READER, CONSOLE, 1, 0x21)), DXS_PASS);
    assert_memory_equal(b->out.frame, "\x02\0\0\0\0\x01", 6);
    assert_memory_equal(b->out.frame + ETHERNET_SOURCE_AT, to_node.bytes, 6);
    assert_int_equal(board_deliver_datagram(b, SENDER_LINK, sample_reply(SENDER, 9)), DXS_PASS);
    assert_memory_equal(b->out.frame, dxs_mac_broadcast, 6);
    assert_int_equal(b->out.payload[ART_REPLY_PORT_TYPES_AT], 0);
    assert_int_equal(board_take(b, sample_arp(CONSOLE, SENDER)), DXS_OWN_BUSINESS);
    assert_int_equal(board_deliver_datagram(b, READER_LINK, sample_artdmx(READER, CONSOLE, 1)),
                     DXS_DEVICE_UNIVERSE);
}

static void new_rights_end_the_blame_for_using_them_early(void **state)
{
    board *b = *state;
    dmxseal_credential rights = sender_rights();
    const dxs_link_counts *counts = dxs_switch_link_counts(b->sw, SENDER_LINK);

    assert_int_equal(board_deliver_datagram(b, SENDER_LINK, sample_artdmx(SENDER, CONSOLE, 4)),
                     DXS_DEVICE_UNIVERSE);
    board_event(b, SENDER_LINK, DMXSEAL_EVENT_REKEYED, &rights, NULL);
    assert_int_equal(counts->violation_ms, b->now);
    rights.send = credential_for(4, 0).read;
    board_event(b, SENDER_LINK, DMXSEAL_EVENT_REKEYED, &rights, NULL);
    assert_int_equal(counts->violation_ms, 0);
}

typedef struct {
    board *stage, *desk;
    size_t passed;
    uint64_t last_ms;
} honest_pair;

static void send_honestly(void *context, const dmxseal_packet *packet, uint64_t time_ms)
{
    honest_pair *pair = context;
    const uint16_t opcode = dxs_artnet_opcode(packet->payload, packet->payload_size);
    dmxseal_packet out;
    dxs_route route;

    /* The rates are limited, so time must pass as it did when the traffic was recorded. */
    const uint64_t gap = time_ms - pair->last_ms < 1000 ? time_ms - pair->last_ms : 1000;

    pair->last_ms = time_ms;
    board_wait(pair->stage, gap);
    board_wait(pair->desk, gap);
    if (dxs_switch_from_inside(pair->stage->sw, pair->stage->now, packet, &route) != DXS_PASS) {
        assert_true(opcode != ART_OP_NONE && opcode != ART_OP_DMX && opcode != ART_OP_TOD_DATA &&
                    opcode != ART_OP_POLL_REPLY);
        return;
    }
    assert_int_equal(dxs_switch_from_link(pair->desk->sw, pair->desk->now, 0, packet, &out),
                     DXS_PASS);
    pair->passed++;
}

/* The console sends nothing but unicast levels, which wait for the answer. */
static void a_device_answers_arp_on_a_vlan_that_has_no_lighting_yet(void **state)
{
    const dmxseal_credential reader = credential_for(1, READER);
    const sample question = with_tag(sample_arp(CONSOLE, READER), 5);
    const sample answer = with_byte(sample_arp(READER, CONSOLE), IP_AT + 7, ARP_REPLY);
    board *stage = board_forwarding(1, &reader);
    board *b = *state;

    board_link(stage, 0, NULL);
    board_event(b, SENDER_LINK, DMXSEAL_EVENT_DOWN, NULL, NULL);
    HEARD(with_tag(sample_arp(CONSOLE, STRANGER), 6), 0);
    HEARD(question, TO_READER);
    assert_int_equal(board_deliver(stage, 0, question), DXS_PASS);
    assert_int_equal(board_take(stage, with_tag(answer, 5)), DXS_PASS);
    SAYS(READER_LINK, with_tag(answer, 5), DXS_PASS);
    SAYS(READER_LINK, with_tag(answer, 6), DXS_NOT_TRUSTED);
    SAYS(READER_LINK, with_tag(sample_reply(READER, 1), 5), DXS_NOT_TRUSTED);
    board_free(stage);
}

/* While the node is off, the desk answers ARP for it as it would for firmware. */
static void a_node_that_is_switched_on_late_gets_what_is_sent_to_its_gateways_mac(void **state)
{
    dmxseal_credential rights = credential_for(1, READER);
    sample levels = sample_artdmx(CONSOLE, READER, 1);

    (void)state;

    board *b = board_forwarding(1, &rights);

    board_link(b, 0, NULL);
    SAYS(0, levels, DXS_PASS);
    assert_memory_equal(b->out.frame, levels.bytes, levels.size);
    dxs_mac_of_id(levels.bytes, board_device_id);
    SAYS(0, levels, DXS_PASS);
    memset(levels.bytes, 0xff, ETHERNET_MAC_SIZE);
    assert_memory_equal(b->out.frame, levels.bytes, levels.size);
    board_free(b);
}

static void real_gear_behind_an_honest_device_is_never_refused(void **state)
{
    static const dmxseal_credential wide = {
        .read = DMXSEAL_ALL_UNIVERSES, .send = DMXSEAL_ALL_UNIVERSES, .subnet_count = 1};
    static honest_pair pair;

    pair = (honest_pair){.stage = board_forwarding(1, &wide), .desk = *state};
    board_link(pair.stage, 0, NULL);
    board_link(pair.desk, 0, &wide);
    capture_replay_all(send_honestly, &pair);
    assert_true(pair.passed > 1800);
    board_free(pair.stage);
}

/* Whatever is done to a packet, levels that cross are for a universe in the rights. */
static void no_damaged_packet_carries_levels_past_the_rights(void **state)
{
    const sample seeds[] = {sample_sacn(SENDER, OWN_GROUP, 3),
                            sample_artdmx(SENDER, READER, 3),
                            sample_reply(SENDER, 2),
                            sample_sync(SENDER, 3),
                            sample_arp(SENDER, 1),
                            sample_artrdm(SENDER, READER, 2, 0x21),
                            sample_icmp6(SENDER, ND_SOLICIT, 1),
                            sample_sacn(CONSOLE, READER, 1)};
    board *b = *state;
    uint64_t seed = 2;
    size_t crossed = 0;

    for (size_t i = 0; i < 60000; i++) {
        sample frame = seeds[i % DXS_COUNT(seeds)];
        dmxseal_levels levels;

        for (uint64_t n = seeded_next(&seed) % 4; n > 0; n--)
            frame.bytes[seeded_next(&seed) % frame.size] = (uint8_t)(seeded_next(&seed) % 70);
        if (i % 5 == 0)
            frame.size = seeded_next(&seed) % frame.size;
        if (i < 30000 && board_deliver(b, SENDER_LINK, frame) == DXS_PASS &&
            dmxseal_levels_parse(&levels, b->out.payload, b->out.payload_size)) {
            assert_int_equal(levels.universe, 3);
            crossed++;
        }

        dmxseal_packet packet = {.frame = frame.bytes, .frame_size = frame.size};

        if (i >= 30000 && board_route(b, frame) & TO_READER && dxs_ethernet_udp(&packet) &&
            dmxseal_levels_parse(&levels, packet.payload, packet.payload_size))
            assert_int_equal(levels.universe, 1);
    }
    assert_true(crossed > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_device_hears_only_its_own),
        TEST(a_device_hears_nothing_that_was_not_fully_parsed),
        TEST(no_short_cut_in_routing_passes_the_rights),
        TEST(odd_headers_and_fields_are_refused),
        TEST(asking_for_more_gains_nothing_and_shows),
        TEST(a_device_says_only_replies_and_its_own_levels),
        TEST(what_a_receiver_could_read_another_way_is_refused),
        TEST(with_no_addresses_a_device_only_listens),
        TEST(a_listener_stays_lit_when_the_addressee_speaks),
        TEST(foreign_ports_are_blanked_and_the_checksum_mended),
        TEST(a_node_with_no_ethernet_looks_like_any_other),
        TEST(a_device_answers_arp_on_a_vlan_that_has_no_lighting_yet),
        TEST(a_node_that_is_switched_on_late_gets_what_is_sent_to_its_gateways_mac),
        TEST(new_rights_end_the_blame_for_using_them_early),
        TEST(real_gear_behind_an_honest_device_is_never_refused),
        TEST(no_damaged_packet_carries_levels_past_the_rights),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Records behind valid encryption, as a member with a key can send them.
 * A datagram draws at most one reply, a device revokes nobody and spoils no other link, and a
 * packet of any size arrives as it was sent. */
#include "link/wire.h"
#include "tests/fuzz/support/link_fixture.h"

enum { FROM_NODE, TO_NODE, FROM_SPARE, WAIT, ROUND_TRIP, KINDS };
enum { RECORDS_MAX = DXS_DATAGRAM_DEFAULT - DXS_DATA_OVERHEAD, PACKET_MAX = 2048 };

static struct show *show;
static bool full_member_spoke;

static void on_packet(void *context, int link, const dmxseal_packet *packet)
{
    struct player *player = context;
    const uint8_t *bytes = packet->frame ? packet->frame : packet->payload;
    const size_t size = packet->frame ? packet->frame_size : packet->payload_size;

    REQUIRE(link >= 0 && link < player->config.max_links && bytes && size <= PACKET_MAX);
    if (packet->payload)
        REQUIRE(fuzz_within(packet->payload, packet->payload_size, bytes, size));
    memcpy(player->last_bytes, bytes, size);
    player->last_packet = *packet;
    player->packets++;
}

static uint64_t datagrams_taken(struct player *from, struct player *to)
{
    return player_link(to, from) == DMXSEAL_NO_LINK ? 0
                                                    : player_link_info(to, from).datagrams_received;
}

static void send_records(struct player *from, struct player *to, const struct step *step)
{
    if (step->size > RECORDS_MAX || player_link(from, to) == DMXSEAL_NO_LINK)
        return;

    const struct datagram datagram = show_seal_records(show, from, to, step->bytes, step->size);
    const size_t logged = show->logged;
    const uint64_t taken = datagrams_taken(from, to);

    show_deliver(show, &datagram);

    const size_t replies = show->logged - logged;

    /* It may release datagrams that came early, and each of those has its own reply. */
    REQUIRE(replies <= 1 || taken + replies <= datagrams_taken(from, to));
    if (player_link(to, from) != DMXSEAL_NO_LINK) {
        const dmxseal_link_info info = player_link_info(to, from);

        REQUIRE(memchr(info.profile.name, 0, sizeof info.profile.name));
        REQUIRE(memchr(info.version, 0, sizeof info.version));
        REQUIRE(dxs_universes_valid(&info.profile.wants));
        REQUIRE(info.datagram_limit >= DMXSEAL_DATAGRAM_MIN &&
                info.datagram_limit <= DXS_DATAGRAM_DEFAULT);
    }
}

/* Between the two desks, whose link the node has no say in. */
static void round_trip(const uint8_t *bytes, size_t size, bool as_frame)
{
    struct player *desk = &show->players[CAST_DESK];
    const struct player *spare = &show->players[CAST_SPARE];
    const unsigned packets = spare->packets;
    const dmxseal_packet packet =
        as_frame
            ? (dmxseal_packet){.frame = bytes, .frame_size = size}
            : (dmxseal_packet){.payload = bytes, .payload_size = size, .source = desk->address};

    if (full_member_spoke || size > PACKET_MAX || (as_frame && size < DXS_ETHERNET_HEAD_SIZE))
        return;
    REQUIRE(dmxseal_member_send(desk->member, player_now(desk), player_link(desk, spare), &packet,
                                1) == DMXSEAL_OK);
    show_run(show, 1);
    REQUIRE(spare->packets == packets + 1 && memcmp(spare->last_bytes, bytes, size) == 0);
    REQUIRE(size == (as_frame ? spare->last_packet.frame_size : spare->last_packet.payload_size));
    REQUIRE(as_frame || dmxseal_address_equal(&spare->last_packet.source, &desk->address));
    REQUIRE(desk->events[DMXSEAL_EVENT_REVOKED] == 0);
}

static void take(struct step *step)
{
    struct player *cast = show->players;

    full_member_spoke |= step->kind == FROM_SPARE;
    if (step->kind == FROM_NODE)
        send_records(&cast[CAST_NODE], &cast[CAST_DESK], step);
    else if (step->kind == TO_NODE)
        send_records(&cast[CAST_DESK], &cast[CAST_NODE], step);
    else if (step->kind == FROM_SPARE)
        send_records(&cast[CAST_SPARE], &cast[CAST_DESK], step);
    else if (step->kind == WAIT)
        show_run(show, step->argument * 3U);
    else
        round_trip(step->bytes, step->size, step->argument % 2);
}

void fuzz_one(const uint8_t *data, size_t size)
{
    cast_rewind();
    full_member_spoke = false;
    fuzz_steps(data, size, KINDS, take);
    round_trip((const uint8_t *)"go", 2, false);
}

static void seed_record(unsigned kind, uint8_t type, const void *body, uint8_t size)
{
    uint8_t record[DXS_RECORD_HEAD_SIZE + UINT8_MAX] = {type, 0, size};

    memcpy(record + DXS_RECORD_HEAD_SIZE, body, size);
    seed_step(kind, 0, record, DXS_RECORD_HEAD_SIZE + (size_t)size);
}

void fuzz_prepare(void)
{
    static const uint8_t zeros[PACKET_MAX];
    static const uint8_t info[] = {0, 0, 0, 9, 0, 1, 'v', 1, 'n', 1, DMXSEAL_SACN, 0, 1, 0, 4};
    uint8_t revoked[DXS_SERIAL_SIZE + DMXSEAL_ID_SIZE] = {0};
    uint8_t lists[1 + DXS_LIST_SIZE] = {1, [1 + DXS_LIST_EDITION_AT] = 1, 0, 3};

    show = cast_start(on_packet);
    dmxseal_key_show_id(show->players[CAST_DESK].keys, lists + 1);
    dmxseal_key_device_id(show->players[CAST_NODE].keys, revoked + DXS_SERIAL_SIZE);
    for (unsigned kind = FROM_NODE; kind <= FROM_SPARE; kind++) {
        seed_record(kind, DXS_RECORD_FRAME, zeros, 60);
        seed_record(kind, DXS_RECORD_DATAGRAM, zeros, 40);
        seed_record(kind, DXS_RECORD_PART, (const uint8_t[15]){DXS_RECORD_FRAME, 0, 20, 0, 0}, 15);
        seed_record(kind, DXS_RECORD_PART, (const uint8_t[15]){DXS_RECORD_FRAME, 0, 20, 0, 10}, 15);
        seed_end();
        seed_record(kind, DXS_RECORD_PING, zeros, DXS_PING_SIZE);
        seed_record(kind, DXS_RECORD_PONG, zeros, DXS_PONG_SIZE);
        seed_record(kind, DXS_RECORD_INFO, info, sizeof info);
        seed_record(kind, DXS_RECORD_ACK, (const uint8_t[5]){DXS_RECORD_REVOKED}, DXS_ACK_SIZE);
        seed_record(kind, DXS_RECORD_REVOKED, revoked, sizeof revoked);
        seed_record(kind, DXS_RECORD_LISTS, lists, sizeof lists);
        seed_record(kind, DXS_RECORD_REVOKED_OTHER, zeros, DXS_OTHER_HEAD_SIZE + sizeof revoked);
        seed_step(WAIT, 200, NULL, 0);
        seed_end();
        seed_step(ROUND_TRIP, kind, zeros, PACKET_MAX - 300 * kind);
        seed_end();
    }
}

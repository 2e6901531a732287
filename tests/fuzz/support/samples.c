#include "tests/fuzz/support/samples.h"

enum { SLOTS = 8, RDM_SIZE = ART_RDM_MESSAGE_AT + RDM_DATA_AT - 1 + RDM_CHECKSUM_SIZE };

void sample_mend_rdm(uint8_t *message, size_t size)
{
    if (size > RDM_LENGTH_AT && (size_t)message[RDM_LENGTH_AT] + RDM_CHECKSUM_SIZE <= size)
        store_be16(message + message[RDM_LENGTH_AT],
                   dxs_rdm_checksum(message, message[RDM_LENGTH_AT]));
}

static void fill_rdm(uint8_t *payload, bool answer)
{
    uint8_t *message = payload + RDM_IN_ARTNET;

    message[0] = RDM_START_CODE;
    message[RDM_SUB_START_CODE_AT] = RDM_SUB_START_CODE;
    message[RDM_LENGTH_AT] = RDM_DATA_AT;
    message[answer ? RDM_SOURCE_AT : RDM_DESTINATION_AT] = 0x7f;
    message[RDM_CLASS_AT] = answer ? RDM_GET + RDM_RESPONSE : RDM_GET;
    sample_mend_rdm(message, RDM_DATA_AT + RDM_CHECKSUM_SIZE);
}

static struct sample artnet(enum sample_kind kind, uint8_t universe)
{
    static const struct {
        uint16_t opcode, size, universe_at;
    } layouts[] = {{ART_OP_DMX, ART_DMX_SLOTS_AT + SLOTS, ART_DMX_UNIVERSE_AT},
                   {ART_OP_NZS, ART_DMX_SLOTS_AT + SLOTS, ART_DMX_UNIVERSE_AT},
                   {ART_OP_SYNC, ART_SYNC_SIZE, ART_SYNC_SIZE},
                   {ART_OP_POLL, ART_POLL_BOTTOM_AT + 2, ART_POLL_TOP_AT + 1},
                   {ART_OP_POLL_REPLY, ART_REPLY_SIZE, ART_REPLY_SW_OUT_AT},
                   {ART_OP_ADDRESS, ART_ADDRESS_SIZE, ART_ADDRESS_SW_OUT_AT},
                   {ART_OP_IP_PROG_REPLY, ART_IP_PROG_SIZE, ART_IP_PROG_SIZE},
                   {ART_OP_TOD_REQUEST, ART_RDM_HEADER_SIZE + 1, ART_TOD_REQUEST_ADDRESSES_AT},
                   {ART_OP_TOD_CONTROL, ART_RDM_HEADER_SIZE, ART_RDM_ADDRESS_AT},
                   {ART_OP_TOD_DATA, ART_TOD_UIDS_AT, ART_RDM_ADDRESS_AT},
                   {ART_OP_RDM, RDM_SIZE, ART_RDM_ADDRESS_AT},
                   {ART_OP_RDM, RDM_SIZE, ART_RDM_ADDRESS_AT}};
    struct sample sample = {.size = layouts[kind].size};

    dxs_artnet_header(sample.bytes, layouts[kind].opcode);
    if (kind <= SAMPLE_ART_NZS) {
        store_be16(sample.bytes + ART_DMX_LENGTH_AT, SLOTS);
        memset(sample.bytes + ART_DMX_SLOTS_AT, 0x80, SLOTS);
    } else if (kind == SAMPLE_ART_POLL_REPLY) {
        store_be32(sample.bytes + ART_REPLY_IP_AT, 0x0a000009);
        store_be16(sample.bytes + ART_REPLY_PORT_COUNT_AT, 1);
        sample.bytes[ART_REPLY_PORT_TYPES_AT] = ART_PORT_OUTPUT;
    } else if (kind == SAMPLE_ART_TOD_REQUEST) {
        sample.bytes[ART_TOD_REQUEST_COUNT_AT] = 1;
    } else if (layouts[kind].opcode == ART_OP_RDM) {
        fill_rdm(sample.bytes, kind == SAMPLE_ART_RDM_ANSWER);
    }
    sample.bytes[layouts[kind].universe_at] =
        kind == SAMPLE_ART_ADDRESS ? 0x80 | universe : universe;
    return sample;
}

static void put_length(struct sample *sample, size_t at)
{
    store_be16(sample->bytes + at, (uint16_t)(SACN_LENGTH_FLAGS + sample->size - at));
}

static void fill_sacn_data(struct sample *sample, enum sample_kind kind, uint8_t universe)
{
    const bool draft = kind == SAMPLE_SACN_DRAFT;
    const size_t slots_at = draft ? SACN_DRAFT_SLOTS_AT : SACN_SLOTS_AT;
    const size_t dmp_at = draft ? SACN_DRAFT_DMP_LENGTH_AT : SACN_DMP_LENGTH_AT;
    uint8_t *bytes = sample->bytes;

    sample->size = slots_at + SLOTS;
    store_be32(bytes + SACN_ROOT_VECTOR_AT, draft ? SACN_ROOT_DRAFT : SACN_ROOT_DATA);
    bytes[draft ? SACN_DRAFT_PRIORITY_AT : SACN_PRIORITY_AT] = DMXSEAL_PRIORITY_DEFAULT;
    store_be16(bytes + dmp_at - 2, universe);
    put_length(sample, dmp_at);
    store_be16(bytes + dmp_at + 2, SACN_DMP_SET_PROPERTY);
    store_be16(bytes + dmp_at + 6, 1);
    store_be16(bytes + dmp_at + 8, draft ? SLOTS : SLOTS + 1);
    memset(bytes + slots_at, 0x80, SLOTS);
    if (kind == SAMPLE_SACN_PRIORITIES)
        bytes[SACN_START_CODE_AT] = DMXSEAL_START_PRIORITIES;
    if (kind == SAMPLE_SACN_SYNCED)
        store_be16(bytes + SACN_SYNC_ADDRESS_AT, universe);
}

static struct sample sacn(enum sample_kind kind, uint8_t universe)
{
    struct sample sample = {.bytes = "\0\x10\0\0ASC-E1.17"};

    sample.bytes[SACN_CID_AT] = universe;
    store_be32(sample.bytes + SACN_ROOT_VECTOR_AT, SACN_ROOT_EXTENDED);
    store_be32(sample.bytes + SACN_FRAMING_VECTOR_AT,
               kind == SAMPLE_SACN_SYNC ? SACN_FRAMING_SYNC : SACN_FRAMING_DATA);
    if (kind == SAMPLE_SACN_SYNC) {
        sample.size = SACN_SYNC_SIZE;
        store_be16(sample.bytes + SACN_SYNC_UNIVERSE_AT, universe);
    } else if (kind == SAMPLE_SACN_DISCOVERY) {
        sample.size = SACN_DISCOVERY_UNIVERSES_AT + 2;
        put_length(&sample, SACN_DISCOVERY_LENGTH_AT);
        store_be32(sample.bytes + SACN_DISCOVERY_LENGTH_AT + 2, 1);
        store_be16(sample.bytes + SACN_DISCOVERY_UNIVERSES_AT, universe);
    } else {
        fill_sacn_data(&sample, kind, universe);
    }
    put_length(&sample, SACN_ROOT_LENGTH_AT);
    put_length(&sample, SACN_FRAMING_LENGTH_AT);
    return sample;
}

struct sample sample_payload(enum sample_kind kind, uint8_t universe)
{
    return kind < SAMPLE_SACN ? artnet(kind, universe) : sacn(kind, universe);
}

static dmxseal_address host(uint8_t number, uint16_t port, bool ipv6)
{
    return ipv6 ? (dmxseal_address){{0xfd, [15] = number}, port}
                : (dmxseal_address)DMXSEAL_IPV4(10, 0, 0, number, port);
}

struct sample sample_frame(enum sample_kind kind, uint8_t universe, uint8_t from, uint8_t to,
                           bool ipv6)
{
    const struct sample payload = sample_payload(kind, universe);
    const uint16_t port = kind < SAMPLE_SACN ? DMXSEAL_ARTNET_PORT : DMXSEAL_SACN_PORT;
    const uint8_t from_mac[] = {0, 1, 2, 3, 4, from};
    uint8_t to_mac[] = {0, 1, 2, 3, 4, to};
    dmxseal_packet packet = {.payload = payload.bytes,
                             .payload_size = payload.size,
                             .source = host(from, port, ipv6),
                             .destination = host(to, port, ipv6)};
    struct sample frame;

    if (to == UINT8_MAX && kind >= SAMPLE_SACN)
        dxs_sacn_group(&packet.destination, universe, ipv6);
    if (to == UINT8_MAX && !dxs_mac_of_group(to_mac, packet.destination.ip))
        memset(to_mac, 0xff, sizeof to_mac);
    frame.size = dxs_frame_udp(frame.bytes, sizeof frame.bytes, to_mac, from_mac, &packet);
    return frame;
}

#include "cli/tester/packets.h"

#include "lighting/artnet.h"

static size_t artnet_packet(uint8_t *packet, const dmxseal_levels *levels)
{
    dxs_artnet_header(packet, ART_OP_DMX);
    packet[ART_DMX_SEQUENCE_AT] = levels->sequence;
    store_le16(packet + ART_DMX_UNIVERSE_AT, levels->universe);
    store_be16(packet + ART_DMX_LENGTH_AT, DMXSEAL_SLOTS_MAX);
    memcpy(packet + ART_DMX_SLOTS_AT, levels->slots, DMXSEAL_SLOTS_MAX);
    return ART_DMX_SLOTS_AT + DMXSEAL_SLOTS_MAX;
}

static size_t sacn_packet(uint8_t *packet, const dmxseal_levels *levels)
{
    static const char preamble[SACN_ROOT_LENGTH_AT] = "\0\x10\0\0ASC-E1.17";
    static const char name[] = "dmxseal send";
    static const uint8_t lengths_at[] = {SACN_ROOT_LENGTH_AT, SACN_FRAMING_LENGTH_AT,
                                         SACN_DMP_LENGTH_AT};

    memcpy(packet, preamble, sizeof preamble);
    for (size_t i = 0; i < sizeof lengths_at; i++)
        store_be16(packet + lengths_at[i],
                   (uint16_t)(SACN_LENGTH_FLAGS + LEVELS_PACKET_MAX - lengths_at[i]));
    store_be32(packet + SACN_ROOT_VECTOR_AT, SACN_ROOT_DATA);
    memcpy(packet + SACN_CID_AT, levels->cid, DMXSEAL_CID_SIZE);
    store_be32(packet + SACN_FRAMING_VECTOR_AT, SACN_FRAMING_DATA);
    memcpy(packet + SACN_NAME_AT, name, sizeof name);
    packet[SACN_PRIORITY_AT] = levels->priority;
    packet[SACN_SEQUENCE_AT] = levels->sequence;
    packet[SACN_OPTIONS_AT] = levels->options;
    store_be16(packet + SACN_UNIVERSE_AT, levels->universe);
    store_be16(packet + SACN_DMP_VECTOR_AT, SACN_DMP_SET_PROPERTY);
    store_be32(packet + SACN_DMP_ADDRESSING_AT, 1); /* From address 0, in steps of 1. */
    store_be16(packet + SACN_COUNT_AT, DMXSEAL_SLOTS_MAX + 1);
    memcpy(packet + SACN_SLOTS_AT, levels->slots, DMXSEAL_SLOTS_MAX);
    return LEVELS_PACKET_MAX;
}

size_t levels_packet(uint8_t packet[LEVELS_PACKET_MAX], const dmxseal_levels *levels)
{
    memset(packet, 0, LEVELS_PACKET_MAX);
    return levels->protocol == DMXSEAL_SACN ? sacn_packet(packet, levels)
                                            : artnet_packet(packet, levels);
}

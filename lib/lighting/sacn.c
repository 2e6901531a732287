#include "lighting/sacn.h"

#include "base/bytes.h"

/* The preamble and postamble sizes, then "ASC-E1.17" and three zeros. */
static bool has_identifier(const uint8_t *payload)
{
    return load_le32(payload) == 0x00001000 && load_le32(payload + 4) == 0x2d435341 &&
           load_le32(payload + 8) == 0x312e3145 && load_le32(payload + 12) == 0x00000037;
}

dxs_sacn_kind dxs_sacn_kind_of(const uint8_t *payload, size_t size)
{
    if (size < SACN_HEADER_SIZE || !has_identifier(payload))
        return DXS_SACN_NONE;

    const uint32_t root = load_be32(payload + SACN_ROOT_VECTOR_AT);
    const uint32_t framing = load_be32(payload + SACN_FRAMING_VECTOR_AT);

    if (root == SACN_ROOT_DATA && framing == SACN_FRAMING_DATA && size >= SACN_SLOTS_AT)
        return DXS_SACN_DATA;
    if (root == SACN_ROOT_DRAFT && framing == SACN_FRAMING_DATA && size >= SACN_DRAFT_SLOTS_AT)
        return DXS_SACN_DRAFT;
    if (root != SACN_ROOT_EXTENDED)
        return DXS_SACN_NONE;
    if (framing == SACN_FRAMING_SYNC && size >= SACN_SYNC_SIZE)
        return DXS_SACN_SYNC;
    if (framing == SACN_FRAMING_DISCOVERY && size >= SACN_DISCOVERY_UNIVERSES_AT)
        return DXS_SACN_DISCOVERY;
    return DXS_SACN_NONE;
}

void dxs_sacn_group(dmxseal_address *group, uint16_t universe, bool ipv6)
{
    static const dmxseal_address v4 = DMXSEAL_IPV4(239, 255, 0, 0, DMXSEAL_SACN_PORT);
    static const dmxseal_address v6 = {{0xff, 0x18, [12] = 0x83}, DMXSEAL_SACN_PORT};

    *group = ipv6 ? v6 : v4;
    store_be16(group->ip + 14, universe);
}

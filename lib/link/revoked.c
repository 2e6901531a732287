#include "link/revoked.h"

#include "base/bytes.h"
#include "link/links.h"
#include "link/liveness.h"
#include "link/session.h"

_Static_assert(DXS_DATA_OVERHEAD + DXS_RECORD_HEAD_SIZE + DXS_SERIAL_SIZE +
                       DXS_REVOKED_PER_RECORD * DMXSEAL_ID_SIZE <=
                   DMXSEAL_DATAGRAM_MIN,
               "a REVOKED record fits any link");

bool dxs_is_revoked(const dmxseal_member *member, const uint8_t id[DMXSEAL_ID_SIZE])
{
    for (size_t i = 0; i < member->revoked_count; i++)
        if (memcmp(member->revoked[i], id, DMXSEAL_ID_SIZE) == 0)
            return true;
    return false;
}

dmxseal_verdict dmxseal_member_revoke(dmxseal_member *member, const uint8_t id[DMXSEAL_ID_SIZE])
{
    if (!member->full || memcmp(id, member->full_member_id, DMXSEAL_ID_SIZE) == 0)
        return DMXSEAL_DROP_UNEXPECTED;
    if (dxs_is_revoked(member, id))
        return DMXSEAL_OK;
    if (member->revoked_count == member->config.max_revoked)
        return DMXSEAL_DROP_TABLE_FULL;
    memcpy(member->revoked[member->revoked_count++], id, DMXSEAL_ID_SIZE);

    struct dxs_link *device = dxs_link_to_device(member, id);

    if (device)
        dxs_link_close(member, device);
    for (int i = 0; i < member->slots_touched; i++) {
        struct dxs_link *link = dxs_link_if_up(member, i);

        if (link && link->full)
            dxs_liveness_hurry(member, link, 0);
    }
    return DMXSEAL_OK;
}

bool dxs_revoked_pending(const dmxseal_member *member, struct dxs_link *link)
{
    return member->full && link->full && dxs_responder(link)->revoked_acked < member->revoked_count;
}

void dxs_revoked_send(dmxseal_member *member, struct dxs_link *link)
{
    if (!dxs_revoked_pending(member, link))
        return;

    const uint32_t first = dxs_responder(link)->revoked_acked;
    const uint32_t left = member->revoked_count - first;
    const uint32_t count = left < DXS_REVOKED_PER_RECORD ? left : DXS_REVOKED_PER_RECORD;
    const size_t size = DXS_SERIAL_SIZE + (size_t)count * DMXSEAL_ID_SIZE;
    uint8_t *records;

    if (dxs_data_begin(member, link, DXS_RECORD_HEAD_SIZE + size, &records) != DMXSEAL_OK)
        return;

    uint8_t *body = dxs_record_begin(records, DXS_RECORD_REVOKED, size);

    store_be32(body, first + count);
    memcpy(body + DXS_SERIAL_SIZE, member->revoked + first, size - DXS_SERIAL_SIZE);
    dxs_data_end(member, link, records, DXS_RECORD_HEAD_SIZE + size, dxs_clock(member));
}

void dxs_revoked_acked(dmxseal_member *member, struct dxs_link *link, uint32_t count)
{
    if (dxs_revoked_pending(member, link) && count > dxs_responder(link)->revoked_acked &&
        count <= member->revoked_count) {
        dxs_responder(link)->revoked_acked = count;
        dxs_revoked_send(member, link);
    }
}

dmxseal_verdict dxs_revoked_receive(dmxseal_member *member, const struct dxs_link *link,
                                    const uint8_t *body, size_t size)
{
    if (!member->full || !link->full || size % DMXSEAL_ID_SIZE != DXS_SERIAL_SIZE)
        return DMXSEAL_DROP_BAD_RECORD;
    for (size_t at = DXS_SERIAL_SIZE; at < size; at += DMXSEAL_ID_SIZE) {
        if (!dxs_is_revoked(member, body + at) &&
            dxs_count(member, dmxseal_member_revoke(member, body + at)) == DMXSEAL_OK)
            dxs_tell(member, DMXSEAL_EVENT_REVOKED, DMXSEAL_OK, &link->sending->address, body + at);
    }
    return DMXSEAL_OK;
}

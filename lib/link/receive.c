#include "link/receive.h"

#include "base/bytes.h"
#include "base/prefetch.h"
#include "link/link.h"
#include "link/liveness.h"
#include "link/profile.h"
#include "link/receipt.h"
#include "link/reorder.h"
#include "link/revoked_exchange.h"
#include "link/session.h"
#include "net/ethernet.h"

struct incoming {
    dmxseal_member *member;
    struct dxs_link *link;
    const struct dxs_session *session;
    uint16_t size;
    size_t packet_bytes;
    uint32_t age_ms; /* At most. */
    /* The bodies to be answered. A datagram draws one reply, however many records it holds. */
    const uint8_t *ping, *info, *revoked;
};

static void get_address(dmxseal_address *address, const uint8_t *at)
{
    memcpy(address->ip, at, sizeof address->ip);
    address->port = load_be16(at + sizeof address->ip);
}

static dmxseal_verdict deliver(const struct incoming *in, uint8_t type, const uint8_t *body,
                               size_t size)
{
    const dmxseal_member_config *config = &in->member->config;
    dmxseal_packet packet = {.age_ms = in->age_ms};

    if (type == DXS_RECORD_FRAME) {
        if (size < DXS_ETHERNET_HEAD_SIZE)
            return DMXSEAL_DROP_BAD_RECORD;
        packet.frame = body;
        packet.frame_size = size;
        if (!in->member->frames_unread)
            (void)dxs_ethernet_udp(&packet);
    } else if (type == DXS_RECORD_DATAGRAM) {
        if (size < DXS_DATAGRAM_HEAD_SIZE)
            return DMXSEAL_DROP_BAD_RECORD;
        get_address(&packet.source, body);
        get_address(&packet.destination, body + DXS_ADDRESS_SIZE);
        packet.payload = body + DXS_DATAGRAM_HEAD_SIZE;
        packet.payload_size = size - DXS_DATAGRAM_HEAD_SIZE;
    } else {
        return DMXSEAL_OK; /* The parts of a record that a later version defines. */
    }
    config->on_packet(config->context, in->link->number, &packet);
    return DMXSEAL_OK;
}

/* Parts come in consecutive datagrams of one session, so the loss of any one is noticed, and two
 * packets can never be spliced into one. */
static dmxseal_verdict take_part(const struct incoming *in, const uint8_t *body, size_t size)
{
    struct dxs_reassembly *state = &in->link->reassembly;
    uint8_t *buffer = dxs_reassembly_buffer(in->member, in->link);

    if (size <= DXS_PART_HEAD_SIZE)
        return DMXSEAL_DROP_BAD_RECORD;
    size -= DXS_PART_HEAD_SIZE;

    const uint16_t total = load_be16(body + DXS_PART_TOTAL_AT);
    const uint16_t offset = load_be16(body + DXS_PART_OFFSET_AT);
    const size_t head = body[0] == DXS_RECORD_DATAGRAM ? DXS_DATAGRAM_HEAD_SIZE : 0;

    if (offset + size > total)
        return DMXSEAL_DROP_BAD_RECORD;
    if (in->member->config.max_packet == 0 || total > in->member->config.max_packet + head)
        return DMXSEAL_DROP_TOO_LARGE;
    if (offset == 0) {
        if (state->total != 0)
            dxs_link_drop(in->member, DMXSEAL_DROP_INCOMPLETE);
        dxs_reassembly_wipe(in->member, in->link);
        *state =
            (struct dxs_reassembly){.rank = in->session->rank, .total = total, .type = body[0]};
    } else if (total != state->total || offset != state->filled || body[0] != state->type ||
               in->session->rank != state->rank ||
               in->session->next_receive - 1 != state->next_counter) {
        state->total = 0;
        dxs_reassembly_wipe(in->member, in->link);
        return DMXSEAL_DROP_INCOMPLETE;
    }
    memcpy(buffer + offset, body + DXS_PART_HEAD_SIZE, size);
    state->filled = (uint16_t)(offset + size);
    state->next_counter = in->session->next_receive;
    if (state->filled < total)
        return DMXSEAL_OK;
    state->total = 0;

    const dmxseal_verdict verdict = deliver(in, state->type, buffer, total);

    dxs_reassembly_wipe(in->member, in->link);
    return verdict;
}

static dmxseal_verdict take_ack(const struct incoming *in, const uint8_t *body, size_t size)
{
    if (size < DXS_ACK_SIZE)
        return DMXSEAL_DROP_BAD_RECORD;
    if (body[0] == DXS_RECORD_INFO && in->session == in->link->sending)
        in->link->profile_acked = load_be32(body + 1);
    else if (body[0] == DXS_RECORD_REVOKED)
        dxs_revoked_acked(in->member, in->link, in->session->key_index, load_be32(body + 1));
    return DMXSEAL_OK;
}

static dmxseal_verdict hand_to_caller(const struct incoming *in, uint8_t type, const uint8_t *body,
                                      size_t size)
{
    const dmxseal_member_config *config = &in->member->config;
    const dmxseal_record record = {type,       in->link->full, in->session->key_index,
                                   in->age_ms, body,           size};

    if (type < DXS_RECORD_CALLERS || !config->on_record)
        return DMXSEAL_OK;
    if (in->age_ms > config->max_age_ms)
        return DMXSEAL_DROP_LATE;
    if (size > DMXSEAL_RECORD_MAX)
        return DMXSEAL_DROP_BAD_RECORD;
    return config->on_record(config->context, in->link->number, &record);
}

static dmxseal_verdict answer_if(dmxseal_verdict verdict, const uint8_t **slot, const uint8_t *body)
{
    if (verdict == DMXSEAL_OK)
        *slot = body;
    return verdict;
}

static dmxseal_verdict take_record(struct incoming *in, uint8_t type, const uint8_t *body,
                                   size_t size)
{
    switch (type) {
    case DXS_RECORD_FRAME:
    case DXS_RECORD_DATAGRAM:
    case DXS_RECORD_PART:
        in->packet_bytes += size;
        if (in->age_ms > in->member->config.max_age_ms) {
            in->link->late++;
            return DMXSEAL_DROP_LATE;
        }
        return type == DXS_RECORD_PART ? take_part(in, body, size) : deliver(in, type, body, size);
    case DXS_RECORD_PING:
        in->link->liveness.pinged = in->member->now;
        return answer_if(size < DXS_PING_SIZE ? DMXSEAL_DROP_BAD_RECORD : DMXSEAL_OK, &in->ping,
                         body);
    case DXS_RECORD_PONG:
        return dxs_liveness_pong(in->member, in->link, body, size);
    case DXS_RECORD_INFO:
        return answer_if(dxs_profile_receive(in->member, in->link, body, size), &in->info, body);
    case DXS_RECORD_REVOKED:
    case DXS_RECORD_REVOKED_OTHER:
        return answer_if(
            dxs_revoked_receive(in->member, in->link, in->session->key_index, type, body, size),
            &in->revoked, body);
    case DXS_RECORD_LISTS:
        return dxs_lists_receive(in->member, in->link, in->session->key_index, body, size);
    case DXS_RECORD_RECEIPT:
        return dxs_receipt_receive(in->member, in->link, in->session, body, size);
    case DXS_RECORD_ACK:
        return take_ack(in, body, size);
    default:
        return hand_to_caller(in, type, body, size);
    }
}

/* The PONG goes last: on reading it the peer decides whether anything needs repeating. */
static void reply(const struct incoming *in)
{
    const uint32_t clock = dxs_clock(in->member);
    const size_t trailer = in->ping || in->revoked ? dxs_trailer_size(in->member, in->link) : 0;
    uint8_t receipt[DXS_RECEIPT_RECORD_SIZE];
    const bool has_receipt =
        in->packet_bytes > 0 &&
        dxs_receipt_count(in->member, in->link, in->session, in->age_ms, in->packet_bytes, receipt);
    const size_t size = trailer + (has_receipt ? sizeof receipt : 0) +
                        (in->info ? DXS_RECORD_HEAD_SIZE + DXS_ACK_SIZE : 0) +
                        (in->ping ? DXS_RECORD_HEAD_SIZE + DXS_PONG_SIZE : 0);
    uint8_t *records;

    if (size == 0 || dxs_data_begin(in->member, in->link, size, &records) != DMXSEAL_OK)
        return;

    uint8_t *at = records + trailer;

    if (trailer > 0)
        dxs_trailer_write(in->member, in->link, records, in->ping != NULL);
    if (has_receipt) {
        memcpy(at, receipt, sizeof receipt);
        at += sizeof receipt;
    }
    if (in->info)
        at = dxs_ack_write(at, DXS_RECORD_INFO, in->info);
    if (in->ping) {
        at = dxs_record_begin(at, DXS_RECORD_PONG, DXS_PONG_SIZE);
        memcpy(at, in->ping, DXS_PING_SIZE);
        store_be32(at + DXS_PONG_CLOCK_AT, clock);
        store_be16(at + DXS_PONG_DATAGRAM_AT, in->size);
    }
    dxs_data_end(in->member, in->link, records, size, clock);
}

static bool records_whole(const uint8_t *records, size_t size)
{
    size_t at = 0;

    while (at + DXS_RECORD_HEAD_SIZE <= size)
        at += (size_t)DXS_RECORD_HEAD_SIZE + load_be16(records + at + 1);
    return at == size;
}

static uint32_t age_of(const struct incoming *in, uint32_t stamp)
{
    const struct dxs_liveness *liveness = &in->link->liveness;
    const int32_t age = dxs_freshness_age(&in->link->freshness, stamp, dxs_clock(in->member));
    const bool late = age > (int32_t)in->member->config.max_age_ms;

    /* Either may mean that a clock has paused, which a new PONG puts right. */
    if ((late || age < 0) && !liveness->asking)
        dxs_liveness_hurry(in->member, in->link, liveness->asked + DXS_RETRY_MS);
    return age > 0 ? (uint32_t)age : 0;
}

dmxseal_verdict dxs_data_take(dmxseal_member *member, struct dxs_link *link,
                              struct dxs_session *session, const uint8_t *datagram, size_t size)
{
    struct incoming in = {
        .member = member, .link = link, .session = session, .size = (uint16_t)size};
    dmxseal_verdict result = DMXSEAL_OK;

    if (!dxs_session_advance(member, link, session, load_be32(datagram + DXS_DATA_COUNTER_AT)))
        return dxs_link_drop(member, DMXSEAL_DROP_REPLAY);

    const uint8_t *at = datagram + DXS_DATA_HEAD_SIZE;
    const uint8_t *end = datagram + size - DXS_TAG_SIZE;

    dxs_liveness_heard(member, in.link);
    if (!records_whole(at, size - DXS_DATA_OVERHEAD))
        return dxs_link_drop(member, DMXSEAL_DROP_BAD_RECORD);
    in.age_ms = age_of(&in, load_be32(datagram + DXS_DATA_STAMP_AT));
    while (at < end) {
        const size_t body_size = load_be16(at + 1);
        const dmxseal_verdict verdict =
            take_record(&in, at[0], at + DXS_RECORD_HEAD_SIZE, body_size);

        if (verdict != DMXSEAL_OK)
            result = dxs_link_drop(member, verdict);
        at += DXS_RECORD_HEAD_SIZE + body_size;
    }
    if (in.link->reassembly.filled > 0 &&
        in.link->reassembly.next_counter != in.session->next_receive)
        dxs_reassembly_wipe(member, in.link); /* This datagram should have held the next part. */
    reply(&in);
    return result;
}

dmxseal_verdict dxs_data_receive(dmxseal_member *member, uint8_t *datagram, size_t size)
{
    struct dxs_link *link;
    struct dxs_session *session;

    if (size < DXS_DATA_OVERHEAD)
        return dxs_link_drop(member, DMXSEAL_DROP_MALFORMED);

    const dmxseal_verdict verdict = dxs_data_open(member, datagram, size, &link, &session);

    if (verdict != DMXSEAL_OK)
        return dxs_link_drop(member, verdict);
    if (member->config.reorder)
        return member->config.reorder->receive(member, link, session, datagram, size);
    return dxs_data_take(member, link, session, datagram, size);
}

void dxs_member_leave_frames_unread(dmxseal_member *member) { member->frames_unread = true; }

void dxs_member_prefetch(const dmxseal_member *member, int link)
{
    const struct dxs_link *of = dxs_link_at(member, (size_t)link);

    DXS_PREFETCH_FIELDS(member->config, member->deadline);
    DXS_PREFETCH_FIELDS(of->state, of->arrivals);
    dxs_prefetch(of->sessions, sizeof of->sessions);
    if (member->config.reorder)
        dxs_prefetch(member->config.reorder, sizeof *member->config.reorder);
}

#include "rig/health.h"

#include "base/bytes.h"

enum {
    HEALTH_OUTPUT_IDLE_AT = 1,
    HEALTH_INPUT_IDLE_AT = 5,
    HEALTH_SENT_AT = 9,
    HEALTH_ARRIVED_AT = 13,
    HEALTH_KIND_AT = 17,
    HEALTH_LACKS_AT = 18,
    HEALTH_PROTOCOL_AT = 19,
    HEALTH_NUMBER_AT = 20,
    HEALTH_IP_AT = 22,
    HEALTH_ALARM_SIZE_AT = 38,
    HEALTH_ALARM_AT = 39,
    HEALTH_LOCKED = 1,
    HEALTH_ONLY_FOR_OTHERS = 2,
    TALLY_SENT_AT = 1,
    TALLY_ASK = 1,
    EARLY_MS = 20 /* So that a tick that comes a little early does not put it off by a whole one. */
};

_Static_assert(HEALTH_ALARM_AT + DXS_ALARM_CODE_MAX == DXS_HEALTH_SIZE_MAX, "the layout's size");

size_t dxs_health_encode(uint8_t body[DXS_HEALTH_SIZE_MAX], const dxs_health *health)
{
    const dxs_refused_gear *refused = &health->refused;
    uint8_t length = 0;

    while (length < DXS_ALARM_CODE_MAX && health->alarm[length])
        length++;
    body[0] = (uint8_t)((health->locked ? HEALTH_LOCKED : 0) |
                        (health->only_for_others ? HEALTH_ONLY_FOR_OTHERS : 0));
    store_be32(body + HEALTH_OUTPUT_IDLE_AT, health->output_idle_ms);
    store_be32(body + HEALTH_INPUT_IDLE_AT, health->input_idle_ms);
    store_be32(body + HEALTH_SENT_AT, health->tally.sent);
    store_be32(body + HEALTH_ARRIVED_AT, health->tally.arrived);
    body[HEALTH_KIND_AT] = refused->kind;
    body[HEALTH_LACKS_AT] = refused->lacks;
    body[HEALTH_PROTOCOL_AT] = refused->protocol;
    store_be16(body + HEALTH_NUMBER_AT, refused->number);
    memcpy(body + HEALTH_IP_AT, refused->ip, sizeof refused->ip);
    body[HEALTH_ALARM_SIZE_AT] = length;
    memcpy(body + HEALTH_ALARM_AT, health->alarm, length);
    return HEALTH_ALARM_AT + (size_t)length;
}

static bool is_alarm_code(const uint8_t *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] != '_' && (text[i] < 'a' || text[i] > 'z') && (text[i] < '0' || text[i] > '9'))
            return false;
    return length <= DXS_ALARM_CODE_MAX;
}

static bool is_universe(uint8_t protocol, uint16_t universe)
{
    if (protocol == DMXSEAL_SACN)
        return universe >= 1 && universe <= DMXSEAL_SACN_UNIVERSE_MAX;
    return protocol == DMXSEAL_ARTNET && universe <= DMXSEAL_ARTNET_UNIVERSE_MAX;
}

static dxs_refused_gear decode_refused(const uint8_t *body)
{
    const uint8_t kind = body[HEALTH_KIND_AT], lacks = body[HEALTH_LACKS_AT];
    const uint16_t number = load_be16(body + HEALTH_NUMBER_AT);
    dxs_refused_gear refused = {.kind = kind < DXS_GEAR_KINDS ? kind : (uint8_t)DXS_GEAR_LIGHTING,
                                .lacks = lacks < DXS_LACKS_KINDS ? lacks : (uint8_t)0};

    if (kind == DXS_GEAR_NOT_LIGHTING || is_universe(body[HEALTH_PROTOCOL_AT], number)) {
        refused.protocol = body[HEALTH_PROTOCOL_AT];
        refused.number = number;
    }
    memcpy(refused.ip, body + HEALTH_IP_AT, sizeof refused.ip);
    return refused;
}

bool dxs_health_decode(dxs_health *health, const uint8_t *body, size_t size)
{
    if (size < HEALTH_ALARM_AT || size - HEALTH_ALARM_AT < body[HEALTH_ALARM_SIZE_AT] ||
        !is_alarm_code(body + HEALTH_ALARM_AT, body[HEALTH_ALARM_SIZE_AT]))
        return false;
    *health = (dxs_health){
        .locked = (body[0] & HEALTH_LOCKED) != 0,
        .only_for_others = (body[0] & HEALTH_ONLY_FOR_OTHERS) != 0,
        .output_idle_ms = load_be32(body + HEALTH_OUTPUT_IDLE_AT),
        .input_idle_ms = load_be32(body + HEALTH_INPUT_IDLE_AT),
        .tally = {load_be32(body + HEALTH_SENT_AT), load_be32(body + HEALTH_ARRIVED_AT)},
        .refused = decode_refused(body)};
    memcpy(health->alarm, body + HEALTH_ALARM_AT, body[HEALTH_ALARM_SIZE_AT]);
    return true;
}

uint32_t dxs_health_idle(uint64_t now, uint64_t then)
{
    return now - then < DXS_IDLE_FOR_EVER ? (uint32_t)(now - then) : DXS_IDLE_FOR_EVER - 1;
}

void dxs_tally_send(dmxseal_member *member, uint64_t now, int link, uint32_t sent, bool ask)
{
    uint8_t body[DXS_TALLY_SIZE] = {ask ? TALLY_ASK : 0};

    store_be32(body + TALLY_SENT_AT, sent);
    dmxseal_member_send_record(member, now, link, DXS_RECORD_TALLY, body, sizeof body);
}

dmxseal_verdict dxs_reporter_take(dxs_reporter *reporter, const dmxseal_record *record,
                                  uint32_t arrived)
{
    if (record->size < DXS_TALLY_SIZE)
        return DMXSEAL_DROP_BAD_RECORD;

    const bool ask = (record->body[0] & TALLY_ASK) != 0;

    if (ask && !record->from_full_member)
        return DMXSEAL_DROP_BAD_RECORD;
    reporter->tally = (dxs_tally){load_be32(record->body + TALLY_SENT_AT), arrived};
    if (ask) {
        reporter->asked = true;
        reporter->due_ms = 0;
    }
    return DMXSEAL_OK;
}

void dxs_reporter_tick(dxs_reporter *reporter, dmxseal_member *member, uint64_t now, int link,
                       const dxs_health *health)
{
    if (!reporter->asked || now < reporter->due_ms)
        return;

    dxs_health ours = *health;
    uint8_t body[DXS_HEALTH_SIZE_MAX];

    ours.tally = reporter->tally;
    reporter->due_ms = now + DXS_HEALTH_MS - EARLY_MS;
    dmxseal_member_send_record(member, now, link, DXS_RECORD_HEALTH, body,
                               dxs_health_encode(body, &ours));
}

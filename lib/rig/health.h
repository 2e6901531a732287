/* The HEALTH and TALLY records of docs/protocol-health.md, and the sending of HEALTH. It is all
 * that a node needs to be judged by the desk. */
#ifndef DXS_RIG_HEALTH_H
#define DXS_RIG_HEALTH_H

#include "dmxseal/member.h"

enum { DXS_RECORD_HEALTH = 32, DXS_RECORD_TALLY = 33 };
enum { DXS_HEALTH_MS = 1000, DXS_ALARM_CODE_MAX = 31 };
enum { DXS_HEALTH_SIZE_MAX = 39 + DXS_ALARM_CODE_MAX, DXS_TALLY_SIZE = 5 };

#define DXS_IDLE_FOR_EVER UINT32_MAX

/* Packets of levels on one link and in one direction, at the moment when a TALLY arrived. A link
 * keeps order, so the difference is exactly what was lost. Both wrap round. */
typedef struct {
    uint32_t sent, arrived;
} dxs_tally;

/* The numbers of these two are those of the wire. */
typedef enum {
    DXS_GEAR_NOTHING,
    DXS_GEAR_LEVELS,
    DXS_GEAR_SYNC,
    DXS_GEAR_POLL,
    DXS_GEAR_REPLY,
    DXS_GEAR_RDM,
    DXS_GEAR_TIMECODE,
    DXS_GEAR_TRIGGER,
    DXS_GEAR_LIGHTING, /* Any other lighting packet, and what a later version names. */
    DXS_GEAR_NOT_LIGHTING,
    DXS_GEAR_KINDS
} dxs_gear_kind;

typedef enum {
    DXS_LACKS_UNKNOWN, /* No right would let it cross, or one that a later version names. */
    DXS_LACKS_SEND,
    DXS_LACKS_READ,
    DXS_LACKS_ADDRESS,
    DXS_LACKS_TIMECODE,
    DXS_LACKS_ALLOW,
    DXS_LACKS_KINDS
} dxs_lacking_right;

/* What a device's gateway has lately refused from its own gear. */
typedef struct {
    uint8_t kind;     /* A dxs_gear_kind. */
    uint8_t lacks;    /* A dxs_lacking_right. */
    uint8_t protocol; /* A dmxseal_protocol, or 0 for none; for NOT_LIGHTING, IP's number. */
    uint16_t number;  /* The universe of that protocol; for NOT_LIGHTING, the port. */
    uint8_t ip[16];
} dxs_refused_gear;

typedef struct {
    bool locked;
    bool only_for_others; /* Since the last that count, it has put out levels for gear elsewhere. */
    /* Since it last put levels out, and last took levels from its inside. */
    uint32_t output_idle_ms, input_idle_ms;
    dxs_tally tally;
    dxs_refused_gear refused;
    char alarm[DXS_ALARM_CODE_MAX + 1]; /* The code of its worst alarm about itself, or empty. */
} dxs_health;

size_t dxs_health_encode(uint8_t body[DXS_HEALTH_SIZE_MAX], const dxs_health *health);

/* Returns false, leaving `health` as it was, if the body is malformed. */
DMXSEAL_MUST_USE bool dxs_health_decode(dxs_health *health, const uint8_t *body, size_t size);

/* The time from `then` until `now`, as a HEALTH gives it. */
uint32_t dxs_health_idle(uint64_t now, uint64_t then);

/* With `ask`, a full member has the peer send its HEALTH at once. */
void dxs_tally_send(dmxseal_member *member, uint64_t now, int link, uint32_t sent, bool ask);

/* Sends HEALTH on one link, once a full member has asked for it. Zero it when the link comes up. */
typedef struct {
    bool asked;
    dxs_tally tally;
    uint64_t due_ms;
} dxs_reporter;

/* Takes a TALLY. `arrived` counts the packets of levels that this link has brought. */
dmxseal_verdict dxs_reporter_take(dxs_reporter *reporter, const dmxseal_record *record,
                                  uint32_t arrived);

/* Call it at least every 250 ms. It sends `health`, with this link's tally, when that is due. */
void dxs_reporter_tick(dxs_reporter *reporter, dmxseal_member *member, uint64_t now, int link,
                       const dxs_health *health);

#endif

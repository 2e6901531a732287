/* The relay's records, and a receiver's part in it: choosing one desk for each origin.
 * docs/protocol-guests.md has the bytes and the reasons. The desk's part is in the switch.
 *
 * A desk is any full member. An origin is a device that may send, and a receiver a device that may
 * hear it. */
#ifndef DXS_RELAY_RELAY_H
#define DXS_RELAY_RELAY_H

#include "dmxseal/member.h"

enum { DXS_RECORD_RELAY_OFFER = 56, DXS_RECORD_RELAY_CHOICE = 57, DXS_RECORD_RELAY_NAMES = 58 };

enum {
    DXS_ORIGINS_MAX = 32, /* For one receiver. */
    DXS_DESKS_MAX = 8,    /* That a receiver chooses among. It ignores the offers of any more. */
    DXS_RELAY_OFFER_MS = 200,
    DXS_RELAY_SILENT_MS = 650, /* A desk that is unheard for so long may be replaced. */
    DXS_RELAY_LEASE_MS = 2000  /* A desk forgets a choice that is not repeated for so long. */
};

/* How well a desk can serve for an origin. Lower is better. */
enum { DXS_RANK_GOOD, DXS_RANK_PARTIAL, DXS_RANK_QUIET, DXS_RANK_NONE = 255 };

enum {
    DXS_OFFER_OWN_LEVELS = 1, /* The desk has lately sent this device levels from its inside. */
    DXS_OFFER_CARRIES = 2     /* It relays for this device, and so needs all that it sends. */
};

typedef struct {
    uint32_t term;   /* A choice counts only in the term that it names. */
    uint32_t serial; /* Of the last choice that the desk took. */
    uint8_t flags, count;
    struct dxs_offered {
        uint8_t id[DMXSEAL_ID_SIZE], instance[DMXSEAL_ID_SIZE];
        uint8_t rank;
    } origins[DXS_ORIGINS_MAX];
} dxs_relay_offer;

typedef struct {
    uint32_t term, serial;
    uint8_t count;
    uint8_t ids[DXS_ORIGINS_MAX][DMXSEAL_ID_SIZE];
} dxs_relay_choice;

enum {
    DXS_RELAY_HEAD_SIZE = 10,
    DXS_OFFERED_SIZE = 2 * DMXSEAL_ID_SIZE + 1,
    DXS_RELAY_OFFER_SIZE_MAX = DXS_RELAY_HEAD_SIZE + DXS_ORIGINS_MAX * DXS_OFFERED_SIZE,
    DXS_RELAY_CHOICE_SIZE_MAX = DXS_RELAY_HEAD_SIZE + DXS_ORIGINS_MAX * DMXSEAL_ID_SIZE
};

/* A writer returns the size of the body, and a reader false if it is malformed. */
size_t dxs_relay_offer_write(uint8_t body[DXS_RELAY_OFFER_SIZE_MAX], const dxs_relay_offer *offer);
bool dxs_relay_offer_read(dxs_relay_offer *offer, const uint8_t *body, size_t size);
size_t dxs_relay_choice_write(uint8_t body[DXS_RELAY_CHOICE_SIZE_MAX],
                              const dxs_relay_choice *choice);
bool dxs_relay_choice_read(dxs_relay_choice *choice, const uint8_t *body, size_t size);

/* A receiver's choices. It starts as zeros, and its fields are its own. */
typedef struct {
    struct dxs_chooser_desk {
        uint64_t heard_ms, send_ms;
        uint32_t term;
        uint32_t serial;         /* Of our latest choice. */
        uint32_t shut_out_until; /* A serial. */
        uint16_t link;
        uint8_t flags;
        bool used, shut_out;
        bool confirmed; /* It has taken our latest choice. */
    } desks[DXS_DESKS_MAX];
    struct dxs_chooser_origin {
        uint8_t id[DMXSEAL_ID_SIZE];
        uint8_t ranks[DXS_DESKS_MAX];
        uint32_t left_in; /* The serial of the first choice that took it from `desk`. */
        uint8_t state, desk;
    } origins[DXS_ORIGINS_MAX];
    uint64_t ticked_ms, due_ms;
    uint32_t last_serial;
    uint8_t desk_count;
} dxs_chooser;

typedef void dxs_record_sender(void *context, int link, uint8_t type, const uint8_t *body,
                               size_t size);

/* For an offer from a full member. */
void dxs_chooser_take_offer(dxs_chooser *chooser, uint64_t now, int link,
                            const dxs_relay_offer *offer);

/* Call it for every packet from a link, and drop the packet if it returns false. */
bool dxs_chooser_admits(dxs_chooser *chooser, uint64_t now, int link);

/* The link has ended. */
void dxs_chooser_forget(dxs_chooser *chooser, int link);

/* Chooses, and sends what is due. It returns at once before the deadline. */
void dxs_chooser_tick(dxs_chooser *chooser, uint64_t now, dxs_record_sender *send, void *context);

static inline uint64_t dxs_chooser_deadline(const dxs_chooser *chooser)
{
    return chooser->desk_count > 0 ? chooser->due_ms : UINT64_MAX;
}

/* Whether the desk on that link has made offers, and the last says that all its levels are relayed.
 */
bool dxs_chooser_only_relays(const dxs_chooser *chooser, int link);

#endif

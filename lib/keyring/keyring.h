/* The issuer: a full member's side of changing keys. It pins the identity of each member that
 * links, hands out envelopes, shares orders with the other full members, and leads a rotation.
 *
 * It lives in the caller's memory beside a member and its keyring, and holds no secret but the key
 * of this run's challenge. docs/protocol-keys.md has the rules. */
#ifndef DXS_KEYRING_KEYRING_H
#define DXS_KEYRING_KEYRING_H

#include "keyring/ring.h"
#include "keys/rights.h"

/* A credential that is not sealed, as dxs_rights_decode() takes it. */
struct dxs_plain_rights {
    uint16_t size; /* 0 for none. */
    uint8_t bytes[DMXSEAL_CREDENTIAL_MAX];
};

/* What this desk holds about one member. Times named `_s` are seconds since 1970. */
struct dxs_pin {
    uint8_t id[DMXSEAL_ID_SIZE];
    bool full;

    /* What it showed here first, or what a person has ordered or accepted here since. */
    bool pinned;
    bool invited; /* It showed that when it joined, and has yet to link. */
    bool ordered; /* The rights are an order of ours, under the present show key. */
    uint8_t identity[DXS_PUBLIC_SIZE];
    char name[DMXSEAL_NAME_MAX + 1]; /* Any bytes. */
    struct dxs_plain_rights rights;
    uint64_t first_seen_s;

    /* The latest word of that identity. */
    uint8_t show[DMXSEAL_ID_SIZE]; /* That it last linked under. */
    uint8_t owner[DMXSEAL_ID_SIZE];
    uint8_t flags;
    struct dxs_key_version held;

    /* Something else that has linked under this id. */
    bool changed;
    uint8_t other_identity[DXS_PUBLIC_SIZE], other_owner[DMXSEAL_ID_SIZE];
    struct dxs_plain_rights other_rights;
    uint64_t changed_s;

    /* Later rights, which another full member has ordered. `author` is zeros if it is not pinned.
     */
    struct dxs_plain_rights offered;
    uint8_t author[DMXSEAL_ID_SIZE];

    uint32_t floors[DMXSEAL_KEYS_MAX]; /* The lowest generation of rights, under each key. */
    uint64_t revoked_s;                /* When another member told us that it is revoked, or 0. */

    struct dxs_key_envelope from_owner;
    bool posted;   /* The owner gave us that envelope. */
    bool withheld; /* A person has retired the member since, so it is not to have that. */
    bool pardoned; /* It gave that in spite of `revoked_s`. */
    bool awaited;  /* A full member that must have the new show key before any device. */

    /* The rest is not stored. */
    uint16_t links;
    /* Our order takes no effect until it is stored, or a power cut could leave its floor in force
     * and its envelope nowhere. */
    bool unstored;
    uint32_t order_revision, floor_before;
    uint32_t serial;                   /* The issuer's, when something to share last changed. */
    bool wants_rights;                 /* `ordered`, or something is `offered`. */
    struct dxs_key_version wanted;     /* If so, the later of them. */
    struct dxs_key_envelope from_desk; /* Holds that, once it has been sealed. */
};

enum { DXS_ORDERS_IN_FLIGHT = 8 };

/* How far we have got with telling one full member our orders. */
struct dxs_sharing {
    uint32_t told_serial, pass_serial; /* A pass is under way while they differ. */
    uint32_t next_item, tickets[DXS_ORDERS_IN_FLIGHT];
    uint16_t ticket_count;
    uint64_t repeat_at;
};

struct dxs_pin_link {
    bool up, full;
    bool able;   /* It has said that it takes new keys. */
    bool proved; /* `identity` is the peer's, on the present session. */
    bool challenged, judged;
    uint8_t flags, repeats;
    uint32_t generation; /* Of the rights that the link runs under. */
    struct dxs_pin *pin; /* May be NULL. */
    uint64_t due, proving_since, end_at;
    uint8_t show[DMXSEAL_ID_SIZE], owner[DMXSEAL_ID_SIZE], recipient[DMXSEAL_ID_SIZE];
    uint8_t identity[DXS_PUBLIC_SIZE];
    struct dxs_key_version held;
    struct dxs_sharing sharing;
};

typedef struct {
    dmxseal_member *member;
    dmxseal_keyring *ring;
    uint16_t max_pins; /* Up to DXS_PINS_MAX. */

    void *context;
    /* The id under which the caller lists the full member on a link. False if it has none yet. */
    bool (*id_of_link)(void *context, int link, uint8_t id[DMXSEAL_ID_SIZE]);
} dxs_issuer_config;

enum { DXS_PINS_MAX = 8192 };

typedef struct {
    dxs_issuer_config config;
    uint64_t now, wall_s; /* The caller keeps the second up to date. */
    uint64_t due;
    uint32_t revision, revision_exported, revision_saved; /* Of what is stored. */
    uint32_t serial;                                      /* Of what is shared. */
    size_t count, link_limit;
    bool table_full;       /* A member has gone without a pin. */
    bool revocations_lost; /* There was no room to note who told us of a revocation. */
    bool has_unstored;
    size_t seal_from; /* No pin before this one lacks its `from_desk`. */
    uint8_t show[DMXSEAL_ID_SIZE];

    /* The latest rotation. */
    bool leading;  /* The owner gave it to us. */
    bool released; /* The devices may move. */
    uint32_t lead_revision, release_serial;
    uint64_t phase_began;
    struct dxs_key_envelope own;

    struct dxs_key_pair challenge;
    uint64_t *ids, *recipients; /* For searching: of each pin, and of a full member's envelope. */
    struct dxs_pin_link *links;
    struct dxs_pin *pins;
} dxs_issuer;

size_t dxs_issuer_size(const dxs_issuer_config *config);

/* `memory` is zeroed, as from calloc(), and has that size. `stored` is what was last exported and
 * sealed, or NULL. Start it before the member's first tick. */
dxs_issuer *dxs_issuer_start(void *memory, const dxs_issuer_config *config, const uint8_t *stored,
                             size_t stored_size, uint64_t now);

/* Call it after each dmxseal_member_reconfigure(). */
void dxs_issuer_follow_keys(dxs_issuer *issuer);

/* For the member's callbacks of these names. */
void dxs_issuer_on_event(dxs_issuer *issuer, uint64_t now, const dmxseal_event *event);
dmxseal_verdict dxs_issuer_on_record(dxs_issuer *issuer, uint64_t now, int link,
                                     const dmxseal_record *record);
uint32_t dxs_issuer_lowest_generation(const dxs_issuer *issuer, size_t key_index,
                                      const uint8_t id[DMXSEAL_ID_SIZE]);

/* Answers the datagram if it is an ASK. Call it when dmxseal_keyring_receive() has returned true.
 */
void dxs_issuer_receive(dxs_issuer *issuer, const dmxseal_address *from, const uint8_t *datagram,
                        size_t size);

/* Call it before dmxseal_keyring_tick(). It returns at once before `due`. */
void dxs_issuer_tick(dxs_issuer *issuer, uint64_t now);

struct dxs_pin *dxs_pin_find(const dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE]);

/* Whether it has linked under that show key, or has an envelope with it. */
bool dxs_pin_is_of(const struct dxs_pin *pin, const uint8_t show[DMXSEAL_ID_SIZE]);

/* The rights that it has, or is to have. */
const struct dxs_plain_rights *dxs_pin_rights(const struct dxs_pin *pin);

enum dxs_progress {
    DXS_KEY_SETTLED,   /* It has stored its latest key, and dropped the one before. */
    DXS_KEY_MOVING,    /* It has a link, and has yet to. */
    DXS_KEY_UNSAVABLE, /* It has a link, and cannot store. */
    DXS_KEY_WAITS      /* It has no link that works. */
};

/* Fills in one for each pin. */
void dxs_issuer_progress(const dxs_issuer *issuer, uint8_t *progress);

/* Whether the new rights leave out anything that the old ones allow. */
bool dxs_rights_are_narrower(const dmxseal_rights *next, const dmxseal_rights *old);

enum dxs_order_result { DXS_ORDER_GIVEN, DXS_ORDER_TOO_LARGE, DXS_ORDER_EXHAUSTED, DXS_ORDER_BUSY };

/* Orders these rights for a pinned device. Their id and generation are ignored. */
enum dxs_order_result dxs_issuer_order_rights(dxs_issuer *issuer, struct dxs_pin *pin,
                                              const dmxseal_rights *rights);

/* Pins a device that has just got a key of the present show by invitation. */
void dxs_issuer_pin_invited(dxs_issuer *issuer, const dmxseal_rights *rights,
                            const uint8_t identity[DXS_PUBLIC_SIZE]);

/* Pins what has changed, and the rights that another full member has ordered. */
void dxs_issuer_accept(dxs_issuer *issuer, struct dxs_pin *pin);

void dxs_issuer_withhold(dxs_issuer *issuer, struct dxs_pin *pin, bool withheld);

/* Notes a revocation: `here` if a person ordered it at this desk. */
void dxs_issuer_note_revoked(dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE], bool here);

/* Whether an id that is revoked under the former show key stays so under the keyring's new one.
 * Ask before dxs_issuer_follow_keys(). */
bool dxs_issuer_keeps_revoked(const dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE]);

/* A rotation is each member's envelope, and then our own. It begins once those are stored. With no
 * envelope of our own they hold the present show key, for members that were left out, and the
 * devices are released whatever the full members do. `other_rights` is empty if the envelope holds
 * the pinned ones. With `pardon`, a revocation that another member told us of ends. */
void dxs_issuer_post(dxs_issuer *issuer, struct dxs_pin *pin,
                     const struct dxs_key_envelope *envelope,
                     const struct dxs_plain_rights *other_rights, bool pardon);
void dxs_issuer_lead(dxs_issuer *issuer, const struct dxs_key_envelope *own);

/* Whether a rotation has been ordered here, and has yet to begin. No rights can be ordered then. */
bool dxs_issuer_is_about_to_rotate(const dxs_issuer *issuer);

/* The stored form holds no secret. The caller completes an export with dxs_issuer_seal(), which is
 * slow and needs no issuer, and reports when it is on the disk. */
size_t dxs_issuer_export_size(const dxs_issuer *issuer);
void dxs_issuer_export(dxs_issuer *issuer, uint8_t *stored);
void dxs_issuer_seal(uint8_t *stored, size_t size);
void dxs_issuer_saved(dxs_issuer *issuer);
bool dxs_issuer_is_whole(const uint8_t *stored, size_t size);

/* Reads all of a whole export but its pins. */
void dxs_issuer_read_head(dxs_issuer *issuer, const uint8_t *stored, size_t size);

/* Reads the pins of a whole export one by one. `at` starts at 0. */
bool dxs_issuer_read_pin(struct dxs_pin *pin, const uint8_t *stored, size_t size, size_t *at);

#endif

/* What a keyring holds. */
#ifndef DXS_KEYRING_RING_H
#define DXS_KEYRING_RING_H

#include "dmxseal/keyring.h"
#include "keyring/key_envelope.h"

enum { DXS_EARLIER_SHOWS = 5 };

struct dmxseal_keyring {
    uint8_t count;
    bool sent;          /* The first key came in an envelope. */
    bool former_stolen; /* A full member's second key is neither stored nor kept for long. */
    bool served;        /* An issuer says when the first key is in use, and when the second goes. */
    bool in_use;        /* Links have begun to move to the first key. */
    bool identity_saved; /* Until then it is shown to nobody. */
    bool save_failed;
    bool news;   /* The full members have yet to be told of a change. */
    bool called; /* A full member has shown the label of an envelope for us. */
    uint32_t revision, revision_exported, revision_saved;
    uint64_t former_until; /* Or 0. */
    uint64_t asked, ask_linked_at, proofs_spent_until, rights_rest_until;
    struct dxs_key_version version; /* Of the first key. */
    /* The shows of the key that we were given, and of the one before the last rotation. */
    uint8_t given_show[DMXSEAL_ID_SIZE], former_show[DMXSEAL_ID_SIZE];
    /* Those of our earlier first keys, the latest first. A person may install such a key's file. */
    uint8_t earlier_shows[DXS_EARLIER_SHOWS][DMXSEAL_ID_SIZE];
    uint8_t recipient[DMXSEAL_ID_SIZE]; /* The identity's id. */
    struct dxs_key_pair identity;
    struct dxs_sender owner, desk;
    dmxseal_key keys[DMXSEAL_KEYS_MAX];
    struct dxs_key_envelope waiting; /* Its MAC is right. It is opened in a tick. */
};

_Static_assert(sizeof(dmxseal_keyring) <= DMXSEAL_KEYRING_SIZE, "the public size is enough");

/* Checks an envelope, and keeps it for the next tick if it is later than what we have. */
dmxseal_verdict dxs_keyring_offer(dmxseal_keyring *ring, const uint8_t *envelope, size_t size);

/* Whether an envelope, or its label alone, is for us and from whoever may send it. */
bool dxs_keyring_trusts(dmxseal_keyring *ring, const uint8_t *envelope, size_t size);

/* Whether an envelope holds a later key than that version. */
bool dxs_key_envelope_is_later(const uint8_t *envelope, const uint8_t *version);

/* Has the next tick drop the second key. */
static inline void dxs_keyring_drop_former(dmxseal_keyring *ring) { ring->former_until = 1; }

/* When a tick is next of use, if no datagram comes before. */
uint64_t dxs_keyring_deadline(const dmxseal_keyring *ring, uint64_t now);

/* The identity's secret in an export that is whole. */
const uint8_t *dxs_keyring_stored_identity(const uint8_t *stored);

/* Whether an export that is whole has moved on from that show id. If so, it gives the present one.
 */
bool dxs_keyring_stored_has_left(const uint8_t *stored, const uint8_t show[DMXSEAL_ID_SIZE],
                                 uint8_t present[DMXSEAL_ID_SIZE]);

/* The flags of a STATEMENT. */
uint8_t dxs_keyring_flags(const dmxseal_keyring *ring);

/* Zeros if the key has no owner. */
void dxs_key_owner_id(uint8_t id[DMXSEAL_ID_SIZE], const dmxseal_key *key);

/* Sends the STATEMENTs and the ASK that are due. */
void dxs_keyring_speak(dmxseal_keyring *ring, dmxseal_member *member, uint64_t now);

/* Whether the peer has answered on a session under our first key, and so has left all earlier. */
bool dxs_link_has_moved(const dmxseal_member *member, int link);

/* Sends a message that has no link. It is zeros after `body`, up to `size`. */
void dxs_send_unlinked(dmxseal_member *member, const dmxseal_address *to, uint8_t type,
                       dmxseal_span body, size_t size);

#endif

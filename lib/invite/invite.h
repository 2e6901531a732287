/* Invitations: a full member hands a device key to whoever holds a one-time code. The inviter is
 * the full member's end, and the joiner the new device's.
 *
 * Both are secret: wipe them after use. Times are milliseconds, as for a member. */
#ifndef DXS_INVITE_INVITE_H
#define DXS_INVITE_INVITE_H

#include "invite/wire.h"
#include "link/noise.h"

enum {
    DXS_INVITE_CODE_SYMBOLS = 28,
    DXS_INVITE_CODE_TEXT_SIZE = 35, /* With dashes and the terminator. */
    DXS_INVITATIONS_MAX = 128
};

typedef enum {
    DXS_CODE_OK,
    DXS_CODE_SHORT,
    DXS_CODE_LONG,
    DXS_CODE_MISTYPED /* Any one wrong symbol is found, and any swap of two neighbours. */
} dxs_code_result;

void dxs_invite_code_format(char text[DXS_INVITE_CODE_TEXT_SIZE],
                            const uint8_t secret[DXS_INVITE_SECRET_SIZE]);

/* Only ASCII letters and digits count, in either case. On failure `secret` is zeroed. */
dxs_code_result dxs_invite_code_parse(uint8_t secret[DXS_INVITE_SECRET_SIZE], const char *text);

/* What both ends derive from the code. */
struct dxs_invite_keys {
    uint8_t id[DMXSEAL_ID_SIZE], mac_key[32], psk[32];
};

struct dxs_invite_datagram {
    size_t size; /* 0 for none. */
    uint8_t bytes[DXS_INVITE_ACCEPT_SIZE];
};

/* Whether a datagram has the type of one of these messages. */
static inline bool dxs_is_invite_message(const uint8_t *datagram, size_t size)
{
    return size > 0 && datagram[0] >= DXS_INVITE_SEEK && datagram[0] <= DXS_INVITE_ACCEPT;
}

enum dxs_invitation_state { DXS_INVITATION_FREE, DXS_INVITATION_OPEN, DXS_INVITATION_ENDED };

struct dxs_invitation {
    uint8_t state;
    bool served;
    struct dxs_invite_keys keys; /* Once it has ended, the MAC key is kept to say so. */
    uint8_t identity[32];        /* The one that it has served. */
    uint8_t show_public[32];     /* Of the key that it gave. */
    uint8_t cookie_key[32];
    uint64_t opened;
    uint64_t offered_until; /* Cookies from before this time have been overtaken. */
    uint8_t init_mac[DXS_MAC_SIZE];
    struct dxs_invite_datagram answer; /* To that INIT, kept to be sent again. */
    dmxseal_rights rights;
};

struct dxs_inviter {
    uint8_t pool[32];
    uint64_t notice_rest_until;
    size_t count; /* No invitation from here on has been touched. */
    struct dxs_invitation invitations[DXS_INVITATIONS_MAX];
};

/* `inviter` is zeroed, and `seed` is 32 secret random bytes. */
void dxs_inviter_start(struct dxs_inviter *inviter, const uint8_t seed[32]);

/* Opens an invitation to a key with these rights, which have their id, and writes its code. Returns
 * false if every place holds one that is open and has not been used. */
DMXSEAL_MUST_USE bool dxs_inviter_open(struct dxs_inviter *inviter, uint64_t now,
                                       const dmxseal_rights *rights,
                                       char code[DXS_INVITE_CODE_TEXT_SIZE]);

/* Ends an invitation whose time is up, and returns it, or NULL if there is none. */
const struct dxs_invitation *dxs_inviter_expire(struct dxs_inviter *inviter, uint64_t now);

/* The same for the invitation that is open for that device id, whatever its age. */
const struct dxs_invitation *dxs_inviter_cancel(struct dxs_inviter *inviter,
                                                const uint8_t id[DMXSEAL_ID_SIZE]);

typedef enum {
    DXS_INVITER_REFUSED,  /* Malformed, stale, or made without a code that we know. */
    DXS_INVITER_ANSWERED, /* Nothing worth telling has happened. */
    DXS_INVITER_JOINED,   /* The answer holds the key, for the first time. */
    DXS_INVITER_REUSED    /* A second identity has tried the code. */
} dxs_inviter_result;

/* Whatever the result, send `answer` back to `from` if it has a size. For the last two results,
 * `*concerned` is set. The key is issued from `show`, the show key now in use. */
dxs_inviter_result dxs_inviter_receive(struct dxs_inviter *inviter, uint64_t now,
                                       const dmxseal_key *show, const dmxseal_address *from,
                                       dmxseal_span datagram, struct dxs_invite_datagram *answer,
                                       const struct dxs_invitation **concerned);

typedef enum {
    DXS_JOIN_SILENCE, /* It goes on trying in these three states. */
    DXS_JOIN_UNKNOWN, /* `desk` says that it does not know the code. Anyone can forge this. */
    DXS_JOIN_OFFERED, /* `desk` knows it, but no key has come. */
    DXS_JOIN_ENDED,
    DXS_JOIN_USED,
    DXS_JOIN_DONE /* `key` holds the device key. */
} dxs_join_state;

/* What the X25519s of the joiner's handshake gave. */
struct dxs_joiner_tokens {
    uint8_t of[6][32];
};

struct dxs_joiner {
    dxs_join_state state;
    dmxseal_address desk;
    dmxseal_key key;

    /* For joiner.c alone. */
    struct dxs_invite_keys keys;
    uint8_t pool[32], identity[32], ephemeral[32], show_public[32];
    uint8_t nonces[DXS_INVITE_ROUNDS_KEPT][DXS_NONCE_SIZE];
    uint32_t round;
    uint64_t send_at, give_up_at, shun_until;
    struct dxs_noise noise;
    struct dxs_invite_datagram init;
    bool paced; /* One X25519 is all that a call may do. */
    uint8_t tokens_done, tokens_wanted;
    struct dxs_joiner_tokens tokens;
    uint8_t accept[DXS_INVITE_ACCEPT_SIZE]; /* The one whose tokens are being worked out. */
};

/* `identity` is our X25519 secret, and `seed` 32 secret random bytes. */
void dxs_joiner_start(struct dxs_joiner *joiner, const uint8_t secret[DXS_INVITE_SECRET_SIZE],
                      const uint8_t identity[32], const uint8_t seed[32]);

static inline bool dxs_joiner_is_trying(const struct dxs_joiner *joiner)
{
    return joiner->state <= DXS_JOIN_OFFERED;
}

/* Call it after each datagram, and at least every 50 ms. If it gives `out` a size, send that to the
 * address that it returns, or for NULL to the discovery groups and to each peer. */
const dmxseal_address *dxs_joiner_tick(struct dxs_joiner *joiner, uint64_t now,
                                       struct dxs_invite_datagram *out);

void dxs_joiner_receive(struct dxs_joiner *joiner, uint64_t now, const dmxseal_address *from,
                        dmxseal_span datagram);

#endif

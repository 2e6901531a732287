/* The full member's end of an invitation. Only an INIT with a right MAC and a fresh cookie changes
 * anything, or costs an X25519. */
#include "invite/messages.h"
#include "keys/kdf.h"

/* A SEEK or an INIT with a right MAC, for an invitation that is open. */
struct question {
    struct dxs_invitation *invitation;
    const dmxseal_key *show;
    const dmxseal_address *from;
    const uint8_t *bytes;
    uint64_t now;
};

void dxs_inviter_start(struct dxs_inviter *inviter, const uint8_t seed[32])
{
    memcpy(inviter->pool, seed, sizeof inviter->pool);
}

static bool is_open(const struct dxs_invitation *invitation, uint64_t now)
{
    return invitation->state == DXS_INVITATION_OPEN &&
           now - invitation->opened < DXS_INVITE_LIFE_MS;
}

/* An untouched place, or else that of the oldest invitation which is over or has been used. */
static struct dxs_invitation *find_place(struct dxs_inviter *inviter, uint64_t now)
{
    struct dxs_invitation *oldest = NULL;

    if (inviter->count < DXS_INVITATIONS_MAX)
        return &inviter->invitations[inviter->count++];
    for (size_t i = 0; i < inviter->count; i++) {
        struct dxs_invitation *invitation = &inviter->invitations[i];

        if ((invitation->served || !is_open(invitation, now)) &&
            (!oldest || invitation->opened < oldest->opened))
            oldest = invitation;
    }
    return oldest;
}

bool dxs_inviter_open(struct dxs_inviter *inviter, uint64_t now, const dmxseal_rights *rights,
                      char code[DXS_INVITE_CODE_TEXT_SIZE])
{
    struct dxs_invitation *invitation = find_place(inviter, now);
    uint8_t secret[DXS_INVITE_SECRET_SIZE];

    if (!invitation)
        return false;
    memset(invitation, 0, sizeof *invitation);
    invitation->state = DXS_INVITATION_OPEN;
    invitation->opened = now;
    invitation->rights = *rights;
    dxs_random(inviter->pool, invitation->cookie_key, sizeof invitation->cookie_key);
    dxs_random(inviter->pool, secret, sizeof secret);
    dxs_invite_derive(&invitation->keys, secret);
    dxs_invite_code_format(code, secret);
    dmxseal_wipe(secret, sizeof secret);
    return true;
}

static const struct dxs_invitation *end(struct dxs_invitation *invitation)
{
    invitation->state = DXS_INVITATION_ENDED;
    dmxseal_wipe(invitation->keys.psk, sizeof invitation->keys.psk);
    return invitation;
}

const struct dxs_invitation *dxs_inviter_expire(struct dxs_inviter *inviter, uint64_t now)
{
    for (size_t i = 0; i < inviter->count; i++) {
        struct dxs_invitation *invitation = &inviter->invitations[i];

        if (invitation->state == DXS_INVITATION_OPEN && !is_open(invitation, now))
            return end(invitation);
    }
    return NULL;
}

const struct dxs_invitation *dxs_inviter_cancel(struct dxs_inviter *inviter,
                                                const uint8_t id[DMXSEAL_ID_SIZE])
{
    for (size_t i = 0; i < inviter->count; i++) {
        struct dxs_invitation *invitation = &inviter->invitations[i];

        if (invitation->state == DXS_INVITATION_OPEN &&
            memcmp(invitation->rights.id, id, DMXSEAL_ID_SIZE) == 0)
            return end(invitation);
    }
    return NULL;
}

/* With no `keys` its MAC is zeros. */
static void refuse(struct dxs_invite_datagram *answer, const uint8_t *asked,
                   enum dxs_invite_refusal reason, const struct dxs_invite_keys *keys)
{
    dxs_invite_begin(answer, DXS_INVITE_OFFER, DXS_INVITE_REFUSAL_SIZE, asked + DXS_INVITE_ID_AT,
                     asked + DXS_INVITE_NONCE_AT);
    answer->bytes[DXS_DETAIL_AT] = (uint8_t)reason;
    if (keys)
        dxs_invite_sign(answer, keys);
}

/* Its time counts from the opening of the invitation, which has a cookie key of its own. */
static void make_cookie(uint8_t cookie[DXS_COOKIE_SIZE], const struct question *question,
                        uint32_t time)
{
    uint8_t numbers[6];
    uint8_t mac[32];
    const dmxseal_span parts[] = {{numbers, sizeof numbers},
                                  {question->from->ip, sizeof question->from->ip},
                                  {question->bytes + DXS_INVITE_NONCE_AT, DXS_NONCE_SIZE}};

    store_be32(numbers, time);
    store_be16(numbers + 4, question->from->port);
    dxs_hmac(mac, question->invitation->cookie_key, parts, DXS_COUNT(parts));
    store_be32(cookie, time);
    memcpy(cookie + 4, mac, DXS_MAC_SIZE);
}

static void offer(const struct question *seek, struct dxs_invite_datagram *answer)
{
    const struct dxs_invitation *invitation = seek->invitation;

    dxs_invite_begin(answer, DXS_INVITE_OFFER, DXS_INVITE_OFFER_SIZE, invitation->keys.id,
                     seek->bytes + DXS_INVITE_NONCE_AT);
    make_cookie(answer->bytes + DXS_INVITE_HEAD_SIZE, seek,
                (uint32_t)(seek->now - invitation->opened));
    memcpy(answer->bytes + DXS_INVITE_COOKIE_END, seek->show->show_public,
           sizeof seek->show->show_public);
    dxs_invite_sign(answer, &invitation->keys);
}

static bool has_fresh_cookie(const struct question *init, uint64_t *offered)
{
    const uint8_t *given = init->bytes + DXS_INVITE_HEAD_SIZE;
    uint8_t cookie[DXS_COOKIE_SIZE];

    make_cookie(cookie, init, load_be32(given));
    *offered = init->invitation->opened + load_be32(given);
    return dxs_equal_secret(cookie, given, sizeof cookie) &&
           init->now - *offered <= DXS_COOKIE_LIFE_MS;
}

/* Leaves the answer, if there is one, in the invitation. */
static dxs_inviter_result serve(const struct question *init, const struct dxs_invite_party *party,
                                dmxseal_key *key)
{
    struct dxs_invitation *invitation = init->invitation;
    struct dxs_invite_datagram *answer = &invitation->answer;
    uint8_t identity[32];

    answer->size = 0;
    if (!dxs_invite_read_init(party, init->bytes, identity))
        return DXS_INVITER_REFUSED;
    if (invitation->served && memcmp(identity, invitation->identity, sizeof identity) != 0) {
        refuse(answer, init->bytes, DXS_INVITE_USED, &invitation->keys);
        return DXS_INVITER_REUSED;
    }
    dxs_invite_begin(answer, DXS_INVITE_ACCEPT, DXS_INVITE_ACCEPT_SIZE, invitation->keys.id,
                     init->bytes + DXS_INVITE_NONCE_AT);
    if (!dmxseal_key_issue_rights(key, init->show, &invitation->rights) ||
        !dxs_invite_write_accept(party, init->bytes, identity, key, answer->bytes)) {
        answer->size = 0;
        return DXS_INVITER_REFUSED;
    }
    dxs_invite_sign(answer, &invitation->keys);
    if (invitation->served)
        return DXS_INVITER_ANSWERED;
    invitation->served = true;
    memcpy(invitation->show_public, init->show->show_public, sizeof invitation->show_public);
    memcpy(invitation->identity, identity, sizeof identity);
    return DXS_INVITER_JOINED;
}

static dxs_inviter_result shake_hands(struct dxs_inviter *inviter, const struct question *init)
{
    struct {
        struct dxs_noise noise;
        uint8_t show[32], ephemeral[32];
        dmxseal_key key;
    } secret;
    const struct dxs_invite_party party = {&secret.noise, init->invitation->keys.psk,
                                           init->show->show_public, secret.show, secret.ephemeral};

    dxs_key_static(secret.show, init->show);
    dxs_random(inviter->pool, secret.ephemeral, sizeof secret.ephemeral);

    const dxs_inviter_result result = serve(init, &party, &secret.key);

    dmxseal_wipe(&secret, sizeof secret);
    return result;
}

static dxs_inviter_result answer_init(struct dxs_inviter *inviter, const struct question *init,
                                      struct dxs_invite_datagram *answer)
{
    struct dxs_invitation *invitation = init->invitation;
    const uint8_t *mac = init->bytes + DXS_INVITE_ACCEPT_SIZE - DXS_MAC_SIZE;
    dxs_inviter_result result = DXS_INVITER_ANSWERED;
    uint64_t offered;

    if (!has_fresh_cookie(init, &offered))
        return DXS_INVITER_REFUSED;
    if (memcmp(mac, invitation->init_mac, DXS_MAC_SIZE) != 0) {
        if (offered < invitation->offered_until)
            return DXS_INVITER_REFUSED;
        invitation->offered_until = offered + DXS_HANDSHAKE_GAP_MS;
        memcpy(invitation->init_mac, mac, DXS_MAC_SIZE);
        result = shake_hands(inviter, init);
    }
    *answer = invitation->answer;
    return result;
}

static struct dxs_invitation *find(struct dxs_inviter *inviter, const uint8_t *id)
{
    for (size_t i = 0; i < inviter->count; i++)
        if (memcmp(inviter->invitations[i].keys.id, id, DMXSEAL_ID_SIZE) == 0)
            return &inviter->invitations[i];
    return NULL;
}

/* Whether a device gets a key of the next show is for the owner to say. */
static bool served_another_show(const struct dxs_invitation *invitation, const dmxseal_key *show)
{
    return invitation->served &&
           memcmp(invitation->show_public, show->show_public, sizeof show->show_public) != 0;
}

dxs_inviter_result dxs_inviter_receive(struct dxs_inviter *inviter, uint64_t now,
                                       const dmxseal_key *show, const dmxseal_address *from,
                                       dmxseal_span datagram, struct dxs_invite_datagram *answer,
                                       const struct dxs_invitation **concerned)
{
    const uint8_t *bytes = datagram.bytes;
    const bool seek = datagram.size == DXS_INVITE_OFFER_SIZE && bytes[0] == DXS_INVITE_SEEK;
    const bool init = datagram.size == DXS_INVITE_ACCEPT_SIZE && bytes[0] == DXS_INVITE_INIT;

    answer->size = 0;
    if ((!seek && !init) || bytes[DXS_VERSION_AT] != DXS_WIRE_VERSION)
        return DXS_INVITER_REFUSED;

    struct dxs_invitation *invitation = find(inviter, bytes + DXS_INVITE_ID_AT);
    const struct question question = {invitation, show, from, bytes, now};

    if (!invitation && seek && now >= inviter->notice_rest_until) {
        inviter->notice_rest_until = now + DXS_NOTICE_GAP_MS;
        refuse(answer, bytes, DXS_INVITE_UNKNOWN, NULL);
    }
    if (!invitation || !dxs_invite_is_signed(datagram, &invitation->keys))
        return DXS_INVITER_REFUSED;
    *concerned = invitation;
    if (!is_open(invitation, now) || served_another_show(invitation, show))
        refuse(answer, bytes, DXS_INVITE_ENDED, &invitation->keys);
    else if (seek)
        offer(&question, answer);
    else
        return answer_init(inviter, &question, answer);
    return DXS_INVITER_ANSWERED;
}

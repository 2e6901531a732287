/* Starting a keyring, and the form in which it is stored. */
#include "keyring/ring.h"
#include "keys/kdf.h"
#include "provision/record.h"

enum { SIZE_AT = 4, IDENTITY_AT = 6, GIVEN_SHOW_AT = 38, FORMER_SHOW_AT = 46 };
enum { EARLIER_SHOWS_AT = 54, KEYS_AT = EARLIER_SHOWS_AT + DXS_EARLIER_SHOWS * DMXSEAL_ID_SIZE };

static const uint8_t magic[] = {'D', 'X', 'K', 1};

_Static_assert(KEYS_AT + DMXSEAL_KEYS_MAX * (2 + DXS_KEY_BODY_MAX) + RECORD_CHECK_SIZE <=
                   DMXSEAL_KEYRING_STORED_MAX,
               "the largest keyring fits");

bool dmxseal_keyring_is_whole(const uint8_t *stored, size_t size)
{
    if (!stored || size < KEYS_AT || memcmp(stored, magic, sizeof magic) != 0)
        return false;

    const size_t whole = load_be16(stored + SIZE_AT);

    return whole >= KEYS_AT + RECORD_CHECK_SIZE && whole <= size && dxs_record_whole(stored, whole);
}

const uint8_t *dxs_keyring_stored_identity(const uint8_t *stored) { return stored + IDENTITY_AT; }

/* Returns how many keys there are, or 0 if any is not sound. */
static uint8_t read_keys(dmxseal_key keys[DMXSEAL_KEYS_MAX], const uint8_t *stored)
{
    const size_t end = (size_t)load_be16(stored + SIZE_AT) - RECORD_CHECK_SIZE;
    uint8_t count = 0;

    for (size_t at = KEYS_AT; at < end; at += 2U + load_be16(stored + at), count++)
        if (count == DMXSEAL_KEYS_MAX || end - at < 2 || load_be16(stored + at) > end - at - 2 ||
            !dxs_key_decode(&keys[count], stored + at + 2, load_be16(stored + at)) ||
            dmxseal_key_is_show(&keys[count]) != dmxseal_key_is_show(keys))
            return 0;
    return count;
}

static bool has_had(const uint8_t *stored, const uint8_t show[DMXSEAL_ID_SIZE])
{
    for (size_t at = GIVEN_SHOW_AT; at < KEYS_AT; at += DMXSEAL_ID_SIZE)
        if (memcmp(show, stored + at, DMXSEAL_ID_SIZE) == 0)
            return true;
    return false;
}

bool dxs_keyring_stored_has_left(const uint8_t *stored, const uint8_t show[DMXSEAL_ID_SIZE],
                                 uint8_t present[DMXSEAL_ID_SIZE])
{
    dmxseal_key keys[DMXSEAL_KEYS_MAX];
    const bool sent = read_keys(keys, stored) > 0;

    if (sent)
        dmxseal_key_show_id(keys, present);
    dmxseal_wipe(keys, sizeof keys);
    return sent && memcmp(show, present, DMXSEAL_ID_SIZE) != 0 && has_had(stored, show);
}

/* Whether the stored first key is `given`, or has replaced it. Any other key is a person's choice.
 */
static bool descends(const dmxseal_keyring *ring, const dmxseal_key *given, const uint8_t *stored)
{
    const struct dxs_key_version ours = dxs_key_version_of(ring->keys);
    const struct dxs_key_version its = dxs_key_version_of(given);
    const uint8_t *show = dxs_version_show(its.bytes);
    uint8_t ids[2][DMXSEAL_ID_SIZE];

    dmxseal_key_device_id(ring->keys, ids[0]);
    dmxseal_key_device_id(given, ids[1]);
    if (memcmp(ids[0], ids[1], DMXSEAL_ID_SIZE) != 0)
        return false;
    if (memcmp(show, dxs_version_show(ours.bytes), DMXSEAL_ID_SIZE) == 0)
        return dxs_version_rights(its.bytes) <= dxs_version_rights(ours.bytes);
    return has_had(stored, show);
}

static void take_stored(dmxseal_keyring *ring, const dmxseal_key *given, const uint8_t *stored)
{
    memcpy(ring->identity.secret, stored + IDENTITY_AT, sizeof ring->identity.secret);
    ring->identity_saved = true;
    ring->count = read_keys(ring->keys, stored);
    ring->sent = ring->count > 0 && descends(ring, given, stored);
    if (!ring->sent)
        return;
    memcpy(ring->former_show, stored + FORMER_SHOW_AT, DMXSEAL_ID_SIZE);
    memcpy(ring->earlier_shows, stored + EARLIER_SHOWS_AT, sizeof ring->earlier_shows);
    /* The file of the same show key may name another owner. */
    if (memcmp(given->secret, ring->keys[0].secret, sizeof given->secret) == 0)
        ring->keys[0] = *given;
}

dmxseal_keyring *dmxseal_keyring_start(void *memory, size_t size, const dmxseal_key *given,
                                       const uint8_t *stored, size_t stored_size,
                                       const uint8_t seed[32])
{
    dmxseal_keyring *ring = memory;

    if (!memory || (uintptr_t)memory % _Alignof(dmxseal_keyring) != 0 ||
        size < DMXSEAL_KEYRING_SIZE || !dmxseal_crypto_init())
        return NULL;
    memset(ring, 0, sizeof *ring);
    if (dmxseal_keyring_is_whole(stored, stored_size)) {
        take_stored(ring, given, stored);
    } else {
        dxs_derive(ring->identity.secret, seed, DXS_LABEL("dmxseal1 new identity"), NULL, 0);
        ring->revision = 1;
    }
    if (!ring->sent) {
        dmxseal_wipe(ring->keys, sizeof ring->keys);
        ring->keys[0] = *given;
        ring->count = 1;
    }
    dmxseal_key_show_id(given, ring->given_show);
    ring->in_use = ring->count == 1;
    ring->version = dxs_key_version_of(ring->keys);
    dxs_x25519_public(ring->identity.public_key, ring->identity.secret);
    dxs_public_id(ring->recipient, ring->identity.public_key);
    return ring;
}

bool dmxseal_keyring_is_unsaved(const dmxseal_keyring *ring)
{
    return ring->revision != ring->revision_saved;
}

size_t dmxseal_keyring_export(dmxseal_keyring *ring, uint8_t stored[DMXSEAL_KEYRING_STORED_MAX])
{
    const size_t count = !ring->sent ? 0 : ring->former_stolen ? 1 : ring->count;
    size_t size = KEYS_AT;

    memcpy(stored, magic, sizeof magic);
    memcpy(stored + IDENTITY_AT, ring->identity.secret, sizeof ring->identity.secret);
    memcpy(stored + GIVEN_SHOW_AT, ring->given_show, DMXSEAL_ID_SIZE);
    memcpy(stored + FORMER_SHOW_AT, ring->former_show, DMXSEAL_ID_SIZE);
    memcpy(stored + EARLIER_SHOWS_AT, ring->earlier_shows, sizeof ring->earlier_shows);
    for (size_t i = 0; i < count; i++) {
        const size_t key_size = dxs_key_encode(stored + size + 2, &ring->keys[i]);

        store_be16(stored + size, (uint16_t)key_size);
        size += 2 + key_size;
    }
    size += RECORD_CHECK_SIZE;
    store_be16(stored + SIZE_AT, (uint16_t)size);
    dxs_record_seal(stored, size);
    ring->revision_exported = ring->revision;
    return size;
}

void dmxseal_keyring_saved(dmxseal_keyring *ring, bool success)
{
    ring->news |= success || !ring->save_failed;
    ring->save_failed = !success;
    ring->identity_saved |= success;
    if (success)
        ring->revision_saved = ring->revision_exported;
}

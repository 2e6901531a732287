/* Key files, as they are and with a right checksum. A key that is read can be written and read
 * again, and a refusal leaves no part of one. */
#include "keys/credential.h"
#include "keys/key.h"
#include "tests/fuzz/support/fuzz.h"

static bool read_back(const dmxseal_key *key)
{
    char text[DMXSEAL_KEY_TEXT_MAX];
    dmxseal_key again;
    const size_t size = dmxseal_key_format(key, text);

    REQUIRE(size == strlen(text));
    return dmxseal_key_parse(&again, text, size) == DMXSEAL_KEY_OK &&
           memcmp(&again, key, sizeof again) == 0;
}

static void as_text(const uint8_t *data, size_t size)
{
    static const dmxseal_key nothing;
    dmxseal_key key;

    if (dmxseal_key_parse(&key, (const char *)data, size) == DMXSEAL_KEY_OK)
        REQUIRE(read_back(&key));
    else
        REQUIRE(memcmp(&key, &nothing, sizeof key) == 0);
}

static void as_credential(const uint8_t *data, size_t size)
{
    dmxseal_key key = {.credential_size = (uint16_t)size};
    dmxseal_credential credential;
    uint8_t encoded[DMXSEAL_CREDENTIAL_MAX];

    if (size > DMXSEAL_CREDENTIAL_MAX)
        return;
    memcpy(key.credential, data, size);
    if (dxs_credential_is_sealed(data, size)) {
        REQUIRE(read_back(&key) == dmxseal_key_credential(&key, &credential));
        return;
    }

    const bool valid = dxs_credential_decode(&credential, data, size);

    REQUIRE(read_back(&key) == valid);
    if (!valid)
        return;

    /* An IPv4 subnet that was given in the form of IPv6 comes out shorter. */
    const size_t encoded_size = dxs_credential_encode(encoded, &credential);

    REQUIRE(encoded_size > 0 && encoded_size <= size);
    REQUIRE(encoded_size < size || memcmp(encoded, data, size) == 0);
}

void fuzz_one(const uint8_t *data, size_t size)
{
    as_text(data, size);
    as_credential(data, size);
}

/* A credential that as_credential() can open, since its seal is all zeros. */
static void seed_sealed(void)
{
    static const dmxseal_key zeros;
    const dmxseal_credential credential = {.name = "truss"};
    uint8_t plain[DMXSEAL_CREDENTIAL_MAX] = {DXS_CREDENTIAL_SEALED}, sealed[sizeof plain];
    const size_t size = DXS_SEALED_HEAD_SIZE +
                        dxs_credential_write(plain + DXS_SEALED_HEAD_SIZE,
                                             sizeof plain - DXS_SEALED_HEAD_SIZE, &credential);

    REQUIRE(size > DXS_SEALED_HEAD_SIZE);
    dxs_key_unseal(sealed, &zeros, (dmxseal_span){plain, size});
    seed_bytes(sealed, size);
    seed_end();
}

void fuzz_prepare(void)
{
    const dmxseal_key keys[] = {fuzz_show_key(), fuzz_device_key()};
    char text[DMXSEAL_KEY_TEXT_MAX];

    for (size_t i = 0; i < DXS_COUNT(keys); i++) {
        dmxseal_key_format(&keys[i], text);
        seed_text(text);
        seed_bytes(keys[i].credential, keys[i].credential_size);
        seed_end();
    }
    seed_sealed();
}

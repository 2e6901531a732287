/* Sig-Net's keys: from a passphrase, or from a key file. */
#include "base/bytes.h"
#include "interop/signet_wire.h"
#include "link/kdf.h"

enum { PASSPHRASE_MIN = 10, PASSPHRASE_MAX = 64, ROUNDS = 100000 };
enum { KEY_SIZE = DMXSEAL_SIGNET_KEY_SIZE };

static bool is_among(uint8_t byte, const char *set)
{
    while (*set && (uint8_t)*set != byte)
        set++;
    return *set != 0;
}

/* Whether `length` bytes in a row each differ from the one before by `step`. */
static bool has_run(const uint8_t *text, size_t size, int step, size_t length)
{
    size_t run = 1;

    for (size_t i = 1; i < size && run < length; i++)
        run = text[i] - text[i - 1] == step ? run + 1 : 1;
    return run == length;
}

static bool is_upper(uint8_t byte) { return byte >= 'A' && byte <= 'Z'; }
static bool is_lower(uint8_t byte) { return byte >= 'a' && byte <= 'z'; }
static bool is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

static int count_classes(const uint8_t *text, size_t size)
{
    bool upper = false, lower = false, digit = false, symbol = false;

    for (size_t i = 0; i < size; i++) {
        upper |= is_upper(text[i]);
        lower |= is_lower(text[i]);
        digit |= is_digit(text[i]);
        symbol |= is_among(text[i], "!@#$%^&*()-_=+[]{}|;:',.<>?/");
    }
    return upper + lower + digit + symbol;
}

dmxseal_passphrase dmxseal_signet_passphrase_check(const char *passphrase, size_t size)
{
    const uint8_t *text = (const uint8_t *)passphrase;

    if (has_run(text, size, 0, 3))
        return DMXSEAL_PASSPHRASE_IDENTICAL;
    if (has_run(text, size, 1, 4) || has_run(text, size, -1, 4))
        return DMXSEAL_PASSPHRASE_SEQUENTIAL;
    if (size > 0 && count_classes(text, size) < 3)
        return DMXSEAL_PASSPHRASE_CLASSES;
    if (size < PASSPHRASE_MIN)
        return DMXSEAL_PASSPHRASE_TOO_SHORT;
    return size > PASSPHRASE_MAX ? DMXSEAL_PASSPHRASE_TOO_LONG : DMXSEAL_PASSPHRASE_OK;
}

/* One block of PBKDF2-HMAC-SHA256 (RFC 8018). dxs_hmac() cannot take a key of this length. */
dmxseal_passphrase dmxseal_signet_root_key(uint8_t root[32], const char *passphrase, size_t size)
{
    const dmxseal_passphrase verdict = dmxseal_signet_passphrase_check(passphrase, size);
    struct {
        uint8_t inner[PASSPHRASE_MAX], outer[PASSPHRASE_MAX], mac[KEY_SIZE];
    } secret;
    const dmxseal_span mac = {secret.mac, sizeof secret.mac};
    dmxseal_span inner[] = {{secret.inner, sizeof secret.inner},
                            DXS_LABEL("Sig-Net-K0-Salt-v1\0\0\0\1")};
    const dmxseal_span outer[] = {{secret.outer, sizeof secret.outer}, mac};

    if (verdict != DMXSEAL_PASSPHRASE_OK)
        return verdict;
    for (size_t i = 0; i < PASSPHRASE_MAX; i++) {
        const uint8_t byte = i < size ? (uint8_t)passphrase[i] : 0;

        secret.inner[i] = byte ^ 0x36;
        secret.outer[i] = byte ^ 0x5c;
    }
    (void)dmxseal_crypto_init(); /* If it fails, no sender or checker starts either. */
    memset(root, 0, KEY_SIZE);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        dmxseal_crypto_sha256(secret.mac, inner, DXS_COUNT(inner));
        dmxseal_crypto_sha256(secret.mac, outer, DXS_COUNT(outer));
        inner[1] = mac;
        for (size_t i = 0; i < KEY_SIZE; i++)
            root[i] ^= secret.mac[i];
    }
    dmxseal_wipe(&secret, sizeof secret);
    return DMXSEAL_PASSPHRASE_OK;
}

static bool set_scope(dmxseal_signet_keys *keys, const uint8_t *scope, size_t size)
{
    char checked[sizeof keys->scope] = {0};

    if (size == 0 || size > DMXSEAL_SIGNET_SCOPE_MAX)
        return false;
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = scope[i];

        if (!is_upper(byte) && !is_lower(byte) && !is_digit(byte) && !is_among(byte, "-._~"))
            return false;
        checked[i] = (char)byte;
    }
    memcpy(keys->scope, checked, sizeof checked);
    return true;
}

static void derive_roles(dmxseal_signet_keys *keys, const uint8_t root[KEY_SIZE])
{
    (void)dmxseal_crypto_init(); /* If it fails, no sender or checker starts either. */
    dxs_derive(keys->sender, root, DXS_LABEL("Sig-Net-Sender-v1"), NULL, 0);
    dxs_derive(keys->citizen, root, DXS_LABEL("Sig-Net-Citizen-v1"), NULL, 0);
    dxs_derive(keys->manager, root, DXS_LABEL("Sig-Net-Manager-v1"), NULL, 0);
}

bool dmxseal_signet_keys_derive(dmxseal_signet_keys *keys, const uint8_t root[32],
                                const char *scope)
{
    const char *name = scope ? scope : "local";

    if (!set_scope(keys, (const uint8_t *)name, dxs_signet_text_size(name, sizeof keys->scope)))
        return false;
    derive_roles(keys, root);
    return true;
}

void dmxseal_signet_node_key(uint8_t key[32], const uint8_t root[32], const uint8_t tuid[6])
{
    uint8_t text[2 * DMXSEAL_SIGNET_TUID_SIZE];

    (void)dmxseal_crypto_init(); /* If it fails, no sender or checker starts either. */
    dxs_signet_tuid_text(text, tuid);
    dxs_derive(key, root, DXS_LABEL("Sig-Net-Manager-v1-"), text, sizeof text);
}

/* ---- Key files. The reader follows JSON's strings and nesting, and passes over the rest. ---- */

struct text {
    const uint8_t *bytes;
    size_t size;
};

/* Takes the next string, without its quotes, or else one character. Returns '"', that character,
 * or 0 at the end. */
static uint8_t take_token(struct text *rest, struct text *string)
{
    size_t at = 0;

    while (at < rest->size && is_among(rest->bytes[at], " \t\r\n"))
        at++;
    if (at == rest->size)
        return 0;

    const uint8_t token = rest->bytes[at++];

    if (token == '"') {
        const size_t start = at;

        while (at < rest->size && rest->bytes[at] != '"')
            at += rest->bytes[at] == '\\' ? 2 : 1;
        if (at >= rest->size)
            return 0;
        *string = (struct text){rest->bytes + start, at++ - start};
    }
    *rest = (struct text){rest->bytes + at, rest->size - at};
    return token;
}

static bool is_named(struct text string, const char *name)
{
    for (size_t i = 0; i < string.size; i++) {
        const uint8_t byte = string.bytes[i];

        if (!name[i] || (is_upper(byte) ? byte + 'a' - 'A' : byte) != name[i])
            return false;
    }
    return name[string.size] == 0;
}

/* Returns the text from a member's value on. Empty unless the object is whole and has it. */
static struct text member_of(struct text object, const char *name)
{
    struct text string = {0}, value = {0};
    uint8_t before = 0;

    if (take_token(&object, &string) != '{')
        return value;
    for (size_t depth = 1; depth > 0;) {
        const uint8_t token = take_token(&object, &string);

        if (token == 0)
            return (struct text){0};
        if (token == '{' || token == '[')
            depth++;
        else if (token == '}' || token == ']')
            depth--;
        else if (token == ':' && before == '"' && depth == 1 && is_named(string, name))
            value = object;
        before = token;
    }
    return value;
}

static struct text string_of(struct text object, const char *name)
{
    struct text value = member_of(object, name), string = {0};

    take_token(&value, &string);
    return string;
}

static bool read_key(uint8_t key[KEY_SIZE], struct text object, const char *name)
{
    const struct text hex = string_of(object, name);
    unsigned valid = 1;

    if (hex.size != 2 * KEY_SIZE)
        return false;
    for (size_t i = 0; i < hex.size; i++) {
        const unsigned byte = hex.bytes[i];

        valid &= (unsigned)(byte - '0' < 10) | (unsigned)((byte | 0x20) - 'a' < 6);
        key[i / 2] = (uint8_t)((unsigned)key[i / 2] << 4 | ((byte & 15) + 9 * (byte >> 6)));
    }
    return valid;
}

static const char *read_keys(dmxseal_signet_keys *keys, uint8_t root[KEY_SIZE], struct text file)
{
    const struct text equal = member_of(file, "sig-net_equal_keys");
    const struct text object = equal.size ? equal : member_of(file, "sig-net_guest_keys");
    const struct text scope = string_of(object, "scope");

    if (object.size == 0)
        return "it is not a whole JSON object with sig-net_equal_keys or sig-net_guest_keys";
    if (!set_scope(keys, scope.bytes, scope.size))
        return "scope must be 1 to 32 letters, digits or - . _ ~";
    if (equal.size) {
        if (!read_key(root, object, "k0"))
            return "k0 must be 64 hex digits";
        derive_roles(keys, root);
        return NULL;
    }
    if (!read_key(keys->sender, object, "ks"))
        return "ks must be 64 hex digits";
    if (!read_key(keys->citizen, object, "kc"))
        return "kc must be 64 hex digits";
    return read_key(keys->manager, object, "km_global") ? NULL : "km_global must be 64 hex digits";
}

const char *dmxseal_signet_keys_parse(dmxseal_signet_keys *keys, const char *text, size_t size)
{
    struct text file = {(const uint8_t *)text, size};
    struct {
        dmxseal_signet_keys keys;
        uint8_t root[KEY_SIZE];
    } secret = {0};

    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        file = (struct text){file.bytes + 3, size - 3};

    const char *fault = read_keys(&secret.keys, secret.root, file);

    if (!fault)
        *keys = secret.keys;
    dmxseal_wipe(&secret, sizeof secret);
    return fault;
}

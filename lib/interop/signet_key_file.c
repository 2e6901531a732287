/* Sig-Net's key files. The reader follows JSON's strings and nesting, and passes over the rest. */
#include "base/bytes.h"
#include "interop/signet_wire.h"

enum { KEY_SIZE = DMXSEAL_SIGNET_KEY_SIZE };

struct text {
    const uint8_t *bytes;
    size_t size;
};

/* Takes the next string, without its quotes, or else one character. Returns '"', that character,
 * or 0 at the end. */
static uint8_t take_token(struct text *rest, struct text *string)
{
    size_t at = 0;

    while (at < rest->size && rest->bytes[at] <= ' ')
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

        if (!name[i] || (byte >= 'A' && byte <= 'Z' ? byte + 'a' - 'A' : byte) != name[i])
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
    char name[sizeof keys->scope] = {0};

    if (object.size == 0)
        return "it is not a whole JSON object with sig-net_equal_keys or sig-net_guest_keys";
    if (equal.size && !read_key(root, object, "k0"))
        return "k0 must be 64 hex digits";
    if (scope.size > 0 && scope.size < sizeof name)
        memcpy(name, scope.bytes, scope.size);
    if (dxs_signet_text_size(name, sizeof name) != scope.size ||
        !dmxseal_signet_keys_derive(keys, root, name))
        return "scope must be 1 to 32 letters, digits or - . _ ~";
    if (equal.size)
        return NULL;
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

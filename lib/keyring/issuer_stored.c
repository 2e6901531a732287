/* The form in which the pins are stored. One table of fields serves for writing and for reading. */
#include "keyring/issuer.h"
#include "provision/record.h"

enum { SHOW_AT = 4, FLAGS_AT = 12, OWN_AT = 13 };
enum { LEADING = 1, RELEASED = 2, REVOCATIONS_LOST = 4 };

static const uint8_t magic[] = {'D', 'X', 'I', 1};

/* SIZED is a uint16_t and that many bytes, of which `size` is the most. */
enum form { BYTES, FLAG, NUMBER_32, NUMBER_64, SIZED };

struct field {
    uint16_t at, size;
    uint8_t form;
};

#define FIELD(member, form)                                                                        \
    {                                                                                              \
        offsetof(struct dxs_pin, member), sizeof(((struct dxs_pin *)NULL)->member), form           \
    }
#define SIZED_FIELD(member)                                                                        \
    {                                                                                              \
        offsetof(struct dxs_pin, member), sizeof(((struct dxs_pin *)NULL)->member.bytes), SIZED    \
    }

static const struct field fields[] = {FIELD(id, BYTES),
                                      FIELD(full, FLAG),
                                      FIELD(pinned, FLAG),
                                      FIELD(ordered, FLAG),
                                      FIELD(changed, FLAG),
                                      FIELD(posted, FLAG),
                                      FIELD(withheld, FLAG),
                                      FIELD(pardoned, FLAG),
                                      FIELD(awaited, FLAG),
                                      FIELD(invited, FLAG),
                                      FIELD(flags, BYTES),
                                      FIELD(identity, BYTES),
                                      FIELD(name, BYTES),
                                      FIELD(show, BYTES),
                                      FIELD(owner, BYTES),
                                      FIELD(held, BYTES),
                                      FIELD(other_identity, BYTES),
                                      FIELD(other_owner, BYTES),
                                      FIELD(author, BYTES),
                                      FIELD(floors[0], NUMBER_32),
                                      FIELD(floors[1], NUMBER_32),
                                      FIELD(first_seen_s, NUMBER_64),
                                      FIELD(changed_s, NUMBER_64),
                                      FIELD(revoked_s, NUMBER_64),
                                      SIZED_FIELD(rights),
                                      SIZED_FIELD(other_rights),
                                      SIZED_FIELD(offered),
                                      SIZED_FIELD(from_owner)};

static const struct field own_field = {0, DXS_ENVELOPE_MAX, SIZED};

static size_t field_size(const struct field *field, const void *base)
{
    uint16_t size = field->size;

    if (field->form != SIZED)
        return size;
    memcpy(&size, (const uint8_t *)base + field->at, sizeof size);
    return sizeof size + size;
}

static size_t write_field(uint8_t *out, const struct field *field, const void *base)
{
    const void *value = (const uint8_t *)base + field->at;
    const size_t size = field_size(field, base);

    memcpy(out, value, size);
    if (field->form == SIZED)
        store_be16(out, *(const uint16_t *)value);
    else if (field->form == NUMBER_32)
        store_be32(out, *(const uint32_t *)value);
    else if (field->form == NUMBER_64)
        store_be64(out, *(const uint64_t *)value);
    return size;
}

/* Returns the bytes read, or 0. */
static size_t read_field(void *base, const struct field *field, const uint8_t *bytes, size_t left)
{
    void *value = (uint8_t *)base + field->at;
    size_t size = field->size;

    if (field->form == SIZED) {
        if (left < sizeof(uint16_t) || load_be16(bytes) > size)
            return 0;
        size = sizeof(uint16_t) + load_be16(bytes);
    }
    if (size > left || (field->form == FLAG && bytes[0] > 1))
        return 0;
    memcpy(value, bytes, size);
    if (field->form == SIZED)
        *(uint16_t *)value = load_be16(bytes);
    else if (field->form == NUMBER_32)
        *(uint32_t *)value = load_be32(bytes);
    else if (field->form == NUMBER_64)
        *(uint64_t *)value = load_be64(bytes);
    return size;
}

size_t dxs_issuer_export_size(const dxs_issuer *issuer)
{
    size_t size = OWN_AT + field_size(&own_field, &issuer->own) + RECORD_CHECK_SIZE;

    for (size_t i = 0; i < issuer->count; i++)
        for (size_t j = 0; j < DXS_COUNT(fields); j++)
            size += field_size(&fields[j], &issuer->pins[i]);
    return size;
}

void dxs_issuer_export(dxs_issuer *issuer, uint8_t *stored)
{
    uint8_t *at = stored + OWN_AT;

    memcpy(stored, magic, sizeof magic);
    memcpy(stored + SHOW_AT, issuer->show, DMXSEAL_ID_SIZE);
    stored[FLAGS_AT] =
        (uint8_t)((issuer->leading ? LEADING : 0) | (issuer->released ? RELEASED : 0) |
                  (issuer->revocations_lost ? REVOCATIONS_LOST : 0));
    at += write_field(at, &own_field, &issuer->own);
    for (size_t i = 0; i < issuer->count; i++)
        for (size_t j = 0; j < DXS_COUNT(fields); j++)
            at += write_field(at, &fields[j], &issuer->pins[i]);
    issuer->revision_exported = issuer->revision;
}

void dxs_issuer_seal(uint8_t *stored, size_t size) { dxs_record_seal(stored, size); }

void dxs_issuer_saved(dxs_issuer *issuer)
{
    issuer->revision_saved = issuer->revision_exported;
    issuer->due = 0;
}

bool dxs_issuer_is_whole(const uint8_t *stored, size_t size)
{
    return stored && size >= OWN_AT + sizeof(uint16_t) + RECORD_CHECK_SIZE &&
           memcmp(stored, magic, sizeof magic) == 0 && dxs_record_whole(stored, size);
}

static bool is_none_or_formed(const struct dxs_key_envelope *envelope)
{
    return envelope->size == 0 || dxs_key_envelope_is_formed(envelope->bytes, envelope->size);
}

bool dxs_issuer_read_pin(struct dxs_pin *pin, const uint8_t *stored, size_t size, size_t *at)
{
    const size_t end = size - RECORD_CHECK_SIZE;

    if (*at == 0)
        *at = OWN_AT + sizeof(uint16_t) + load_be16(stored + OWN_AT);
    memset(pin, 0, sizeof *pin);
    for (size_t i = 0; i < DXS_COUNT(fields); i++) {
        const size_t read = *at < end ? read_field(pin, &fields[i], stored + *at, end - *at) : 0;

        if (read == 0)
            return false;
        *at += read;
    }
    pin->name[DMXSEAL_NAME_MAX] = '\0';
    return is_none_or_formed(&pin->from_owner);
}

void dxs_issuer_read_head(dxs_issuer *issuer, const uint8_t *stored, size_t size)
{
    memcpy(issuer->show, stored + SHOW_AT, DMXSEAL_ID_SIZE);
    issuer->leading = stored[FLAGS_AT] & LEADING;
    issuer->released = stored[FLAGS_AT] & RELEASED;
    issuer->revocations_lost = stored[FLAGS_AT] & REVOCATIONS_LOST;
    read_field(&issuer->own, &own_field, stored + OWN_AT, size - OWN_AT - RECORD_CHECK_SIZE);
    if (!is_none_or_formed(&issuer->own))
        issuer->own.size = 0;
}

void dxs_issuer_import(dxs_issuer *issuer, const uint8_t *stored, size_t size)
{
    dxs_issuer_read_head(issuer, stored, size);
    for (size_t at = 0; issuer->count < issuer->config.max_pins; issuer->count++) {
        struct dxs_pin *pin = &issuer->pins[issuer->count];

        if (!dxs_issuer_read_pin(pin, stored, size, &at))
            break;
        pin->serial = issuer->serial;
        issuer->ids[issuer->count] = load_be64(pin->id);
        dxs_pin_set_envelope(issuer, pin, pin->from_owner.bytes, pin->from_owner.size);
    }
}

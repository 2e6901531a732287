/* The table of pins, and what counts as a change of one. */
#include "keyring/issuer.h"

/* Returns the count if there is no such pin. */
static size_t index_of(const dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE])
{
    const uint64_t wanted = load_be64(id);
    size_t index = 0;

    while (index < issuer->count && issuer->ids[index] != wanted)
        index++;
    return index;
}

struct dxs_pin *dxs_pin_find(const dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE])
{
    const size_t index = index_of(issuer, id);

    return index < issuer->count ? &issuer->pins[index] : NULL;
}

bool dxs_pin_is_of(const struct dxs_pin *pin, const uint8_t show[DMXSEAL_ID_SIZE])
{
    return pin->pinned &&
           (dxs_same_id(pin->show, show) || dxs_envelope_is_of(&pin->from_owner, show));
}

static bool is_guest(const struct dxs_pin *pin)
{
    dmxseal_rights rights;

    return dxs_rights_decode(&rights, pin->rights.bytes, pin->rights.size) &&
           (rights.expires_at != 0 || rights.lifetime_s != 0);
}

/* No flood of newcomers may cost a member of the rig its pin, or a device its floor. */
static struct dxs_pin *least_needed(const dxs_issuer *issuer)
{
    for (size_t i = 0; issuer->released && i < issuer->count; i++) {
        struct dxs_pin *pin = &issuer->pins[i];

        if (pin->links == 0 && pin->floors[0] <= 1 && !pin->wants_rights && pin->revoked_s == 0 &&
            pin->from_owner.size == 0 && (!dxs_pin_is_of(pin, issuer->show) || is_guest(pin)))
            return pin;
    }
    return NULL;
}

struct dxs_pin *dxs_pin_make(dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE], bool full)
{
    const size_t index = index_of(issuer, id);

    if (index < issuer->count)
        return issuer->pins[index].full == full ? &issuer->pins[index] : NULL;

    struct dxs_pin *pin = issuer->count < issuer->config.max_pins ? &issuer->pins[issuer->count++]
                                                                  : least_needed(issuer);

    issuer->table_full = !pin;
    if (!pin)
        return NULL;
    memset(pin, 0, sizeof *pin);
    memcpy(pin->id, id, DMXSEAL_ID_SIZE);
    pin->full = full;
    issuer->ids[pin - issuer->pins] = load_be64(id);
    issuer->recipients[pin - issuer->pins] = 0;
    return pin;
}

void dxs_pin_share(dxs_issuer *issuer, struct dxs_pin *pin)
{
    pin->serial = ++issuer->serial;
    issuer->revision++;
    dxs_issuer_wake(issuer, pin);
}

void dxs_pin_raise_floor(dxs_issuer *issuer, struct dxs_pin *pin, uint32_t generation)
{
    if (generation > pin->floor_before)
        pin->floor_before = generation;
    if (generation <= pin->floors[0])
        return;
    pin->floors[0] = generation;
    dxs_pin_share(issuer, pin);
}

void dxs_pin_set_envelope(dxs_issuer *issuer, struct dxs_pin *pin, const uint8_t *bytes,
                          size_t size)
{
    pin->from_owner.size = (uint16_t)size;
    memmove(pin->from_owner.bytes, bytes, size);
    issuer->recipients[pin - issuer->pins] =
        size > 0 && pin->full ? load_be64(bytes + DXS_ENVELOPE_RECIPIENT_AT) : 0;
}

/* Whatever their format and generation. */
static bool same_rights(const struct dxs_plain_rights *one, const struct dxs_plain_rights *other)
{
    struct dxs_plain_rights forms[2] = {*one, *other};
    dmxseal_rights rights;

    for (size_t i = 0; i < DXS_COUNT(forms); i++) {
        uint8_t bytes[DMXSEAL_CREDENTIAL_MAX];

        if (!dxs_rights_decode(&rights, forms[i].bytes, forms[i].size))
            continue;
        rights.generation = 0;

        const size_t size = dxs_rights_encode(bytes, &rights);

        if (size > 0) {
            memcpy(forms[i].bytes, bytes, size);
            forms[i].size = (uint16_t)size;
        }
    }
    return forms[0].size == forms[1].size &&
           memcmp(forms[0].bytes, forms[1].bytes, forms[0].size) == 0;
}

static void name_after_rights(struct dxs_pin *pin)
{
    dmxseal_rights rights;

    if (dxs_rights_decode(&rights, pin->rights.bytes, pin->rights.size))
        memcpy(pin->name, rights.credential.name, sizeof pin->name);
}

static void pin_first(dxs_issuer *issuer, struct dxs_pin *pin, int number,
                      const struct dxs_plain_rights *rights)
{
    dmxseal_link_info info = {.size = sizeof info};

    dmxseal_member_link(issuer->config.member, issuer->now, number, &info);
    pin->pinned = true;
    pin->first_seen_s = issuer->wall_s;
    pin->rights = *rights;
    memcpy(pin->identity, issuer->links[number].identity, DXS_PUBLIC_SIZE);
    memcpy(pin->name, info.profile.name, sizeof pin->name);
    name_after_rights(pin);
    dxs_pin_settle_order(issuer, pin);
}

void dxs_issuer_pin_invited(dxs_issuer *issuer, const dmxseal_rights *rights,
                            const uint8_t identity[DXS_PUBLIC_SIZE])
{
    struct dxs_pin *pin = dxs_pin_make(issuer, rights->id, false);

    if (!pin || pin->pinned)
        return;
    pin->pinned = pin->invited = true;
    pin->first_seen_s = issuer->wall_s;
    pin->rights.size = (uint16_t)dxs_rights_encode(pin->rights.bytes, rights);
    memcpy(pin->identity, identity, DXS_PUBLIC_SIZE);
    memcpy(pin->show, issuer->show, DMXSEAL_ID_SIZE);
    memcpy(pin->held.bytes + DXS_KEY_VERSION_SHOW_AT, issuer->show, DMXSEAL_ID_SIZE);
    dxs_key_owner_id(pin->owner, issuer->config.ring->keys);
    name_after_rights(pin);
    issuer->revision++;
}

/* A gateway may run with another state folder than it joined with. But a key that is waiting is for
 * the identity that joined. Another may be a thief's, so it is as new as its link, and a former
 * show key does not vouch for it. */
static void pin_first_link(const dxs_issuer *issuer, struct dxs_pin *pin,
                           const struct dxs_pin_link *link)
{
    if (!pin->wants_rights && pin->from_owner.size == 0 && dxs_same_id(link->show, pin->show) &&
        memcmp(pin->identity, link->identity, DXS_PUBLIC_SIZE) != 0) {
        memcpy(pin->identity, link->identity, DXS_PUBLIC_SIZE);
        pin->first_seen_s = issuer->wall_s;
    }
    pin->invited = false;
}

/* Rights that are older than those pinned, or are under the former show key, are on their way out.
 */
static bool rights_are_expected(const dxs_issuer *issuer, const struct dxs_pin_link *link,
                                const struct dxs_plain_rights *rights)
{
    const struct dxs_pin *pin = link->pin;

    return pin->full || !dxs_same_id(link->show, issuer->show) ||
           link->generation < dxs_plain_generation(dxs_pin_rights(pin)) ||
           same_rights(rights, &pin->rights) || same_rights(rights, &pin->offered);
}

static void note_word(dxs_issuer *issuer, const struct dxs_pin_link *link,
                      const struct dxs_plain_rights *rights)
{
    struct dxs_pin *pin = link->pin;
    const bool present = dxs_same_id(link->show, issuer->show);

    /* These came from the owner, so they no longer depend on the desk that told us of them. */
    if (present && !dxs_same_id(pin->show, issuer->show) && link->generation == 1 &&
        dxs_plain_generation(&pin->offered) == 1 && same_rights(rights, &pin->offered)) {
        pin->rights = *rights;
        pin->offered.size = 0;
        dxs_pin_settle_order(issuer, pin);
    }
    if (present || !dxs_same_id(pin->show, issuer->show))
        memcpy(pin->show, link->show, DMXSEAL_ID_SIZE);
    memcpy(pin->owner, link->owner, DMXSEAL_ID_SIZE);
    pin->held = link->held;
    pin->flags = link->flags;
}

void dxs_pin_judge(dxs_issuer *issuer, int number)
{
    struct dxs_pin_link *link = &issuer->links[number];
    struct dxs_pin *pin = link->pin;
    const struct dxs_credential *credential =
        &dxs_responder(dxs_link_if_up(issuer->config.member, number))->in_force;
    struct dxs_plain_rights rights = {.size = link->full ? 0 : credential->size};

    memcpy(rights.bytes, credential->bytes, rights.size);
    link->judged = true;
    if (!pin->pinned)
        pin_first(issuer, pin, number, &rights);
    else if (pin->invited)
        pin_first_link(issuer, pin, link);

    const bool genuine = dxs_link_is_pinned(link);
    const bool changed = !genuine || !rights_are_expected(issuer, link, &rights);

    /* A member is challenged at each rekey, which is no reason to write to the disk. */
    if (!changed && !pin->changed && dxs_same_id(pin->show, link->show) &&
        dxs_same_id(pin->owner, link->owner) && pin->flags == link->flags &&
        memcmp(&pin->held, &link->held, sizeof pin->held) == 0)
        return;
    if (genuine)
        note_word(issuer, link, &rights);
    if (changed && !pin->changed)
        pin->changed_s = issuer->wall_s;
    pin->changed = changed;
    pin->other_rights = changed ? rights : (struct dxs_plain_rights){0};
    memcpy(pin->other_identity, link->identity, DXS_PUBLIC_SIZE);
    memcpy(pin->other_owner, link->owner, DMXSEAL_ID_SIZE);
    issuer->revision++;
}

void dxs_issuer_accept(dxs_issuer *issuer, struct dxs_pin *pin)
{
    const bool newcomer =
        pin->changed && memcmp(pin->identity, pin->other_identity, DXS_PUBLIC_SIZE) != 0;

    if (pin->offered.size > 0) {
        pin->rights = pin->offered;
        pin->ordered = true;
    }
    if (pin->changed &&
        dxs_plain_generation(&pin->other_rights) >= dxs_plain_generation(&pin->rights)) {
        pin->rights = pin->other_rights;
        pin->ordered = false;
    }
    if (newcomer) {
        memcpy(pin->identity, pin->other_identity, DXS_PUBLIC_SIZE);
        memcpy(pin->owner, pin->other_owner, DMXSEAL_ID_SIZE);
        memset(&pin->held, 0, sizeof pin->held);
        memcpy(pin->held.bytes + DXS_KEY_VERSION_SHOW_AT, pin->show, DMXSEAL_ID_SIZE);
        pin->flags = 0;
        dxs_pin_set_envelope(issuer, pin, pin->from_owner.bytes, 0);
    }
    pin->changed = false;
    pin->offered.size = pin->other_rights.size = 0;
    name_after_rights(pin);
    dxs_pin_settle_order(issuer, pin);
    dxs_pin_share(issuer, pin);
}

void dxs_issuer_note_revoked(dxs_issuer *issuer, const uint8_t id[DMXSEAL_ID_SIZE], bool here)
{
    const bool is_new = index_of(issuer, id) == issuer->count;
    struct dxs_pin *pin = is_new && (here || issuer->count < issuer->config.max_pins / 2U)
                              ? dxs_pin_make(issuer, id, false)
                              : dxs_pin_find(issuer, id);

    if (pin)
        pin->revoked_s = here ? 0 : issuer->wall_s + (issuer->wall_s == 0);
    else if (!here)
        issuer->revocations_lost = true;
    issuer->revision++;
}

void dxs_issuer_progress(const dxs_issuer *issuer, uint8_t *progress)
{
    for (size_t i = 0; i < issuer->count; i++) {
        const struct dxs_pin *pin = &issuer->pins[i];
        const bool behind =
            (dxs_envelope_is_of(&pin->from_owner, issuer->show) &&
             !dxs_same_id(pin->show, issuer->show)) ||
            (pin->wants_rights && dxs_version_has_later_rights(pin->wanted.bytes, pin->held.bytes));

        progress[i] = pin->pinned && (behind || pin->flags != 0) ? DXS_KEY_WAITS : DXS_KEY_SETTLED;
    }
    for (int i = 0; i < (int)issuer->link_limit; i++) {
        const struct dxs_pin_link *link = &issuer->links[i];

        if (!link->pin || !link->able || dxs_link_if_up(issuer->config.member, i)->liveness.lost ||
            (link->proved && !dxs_link_is_pinned(link)))
            continue;

        uint8_t *of_pin = &progress[link->pin - issuer->pins];

        if (*of_pin == DXS_KEY_WAITS)
            *of_pin = link->flags & DXS_KEYS_UNSAVABLE ? DXS_KEY_UNSAVABLE : DXS_KEY_MOVING;
    }
}

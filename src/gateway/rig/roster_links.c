#include "gateway/rig/roster_links.h"

#include <string.h>

#include "dmxseal/address.h"
#include "gateway/rig/history.h"
#include "platform/clock.h"
#include "text/address.h"

/* A link that a member has left behind by restarting is lost before then. */
enum { NAMESAKE_WAIT_MS = 2500 };

static bool same_id(const uint8_t *one, const uint8_t *other)
{
    return memcmp(one, other, DMXSEAL_ID_SIZE) == 0;
}

static bool read_link(const struct roster_links *links, uint64_t now, int link,
                      dmxseal_link_info *info)
{
    info->size = sizeof *info;
    return dmxseal_member_link(links->member, now, link, info);
}

static void note_heard(struct roster_member *member, uint64_t now, const dmxseal_link_info *info)
{
    member->lost = info->lost;
    /* `now` may be old, as after a slow disk, so each moment is given its date only once. */
    if (member->last_seen_ms != 0 && member->heard_ms == info->heard_ms)
        return;
    member->heard_ms = info->heard_ms;
    member->last_seen_ms = clock_wall_ms() - (now > info->heard_ms ? now - info->heard_ms : 0);
}

static void detach(struct roster *roster, struct roster_member *member)
{
    if (member->link != DMXSEAL_NO_LINK)
        roster->by_link[member->link] = NULL;
    member->link = DMXSEAL_NO_LINK;
    member->lost = false;
}

static void retire_replaced(struct roster *roster, struct roster_member *former, const char *why)
{
    roster_order(roster, former, true);
    history_add(HISTORY_MEMBER, SEVERITY_OK, former, "The former entry of '%s' is retired: %s.",
                former->name, why);
}

/* An id changes when a full member is upgraded and first tells its own, and when a device is given
 * a key of the new show by hand. The entry that it leaves behind is not a missing member. */
static void retire_predecessor(struct roster *roster, const struct roster_member *new)
{
    struct roster_member *best = NULL;

    if (new->known_by_name || !same_id(new->show_id, roster->show_ids[0]))
        return;
    for (struct roster_member *old = NULL; (old = roster_next(roster, old));) {
        if (old == new || old->device != new->device || old->standing != STANDING_EXPECTED ||
            (new->device ? same_id(old->show_id, new->show_id) : !old->known_by_name) ||
            strcmp(old->name, new->name) != 0 ||
            (roster_member_is_heard(old) && !dmxseal_address_equal(&old->address, &new->address)))
            continue;
        if (!best || memcmp(old->address.ip, new->address.ip, sizeof old->address.ip) == 0)
            best = old;
    }
    if (best)
        retire_replaced(roster, best,
                        new->device ? "it has a key of the new show" : "it has been upgraded");
}

/* Returns whether anything that is stored has changed. */
static bool describe(const struct roster_links *links, struct roster_member *member, int link,
                     const dmxseal_link_info *info)
{
    struct roster_member before;

    memcpy(&before, member, sizeof before);
    member->device = !info->full_member;
    member->address = info->address;
    dmxseal_key_show_id(&links->keys[info->key_index], member->show_id);
    if (info->introduced) {
        memcpy(member->version, info->version, sizeof member->version);
        member->abilities = info->abilities;
    }
    if (member->device && dmxseal_member_link_rights(links->member, link, &member->rights))
        memcpy(member->name, member->rights.credential.name, sizeof member->name);
    else if (info->introduced)
        memcpy(member->name, info->profile.name, sizeof member->name);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): a copy. */
    return memcmp(&before, member, sizeof before) != 0;
}

static void expect_again(struct roster *roster, struct roster_member *member)
{
    if (!member->order.retired)
        return;
    roster_order(roster, member, false);
    history_add(HISTORY_MEMBER, SEVERITY_OK, member, "'%s' has linked again, and is not retired.",
                member->name);
}

static void attach(struct roster_links *links, uint64_t now, struct roster_member *member, int link,
                   const dmxseal_link_info *info)
{
    struct roster *roster = links->roster;
    const bool first = member->first_seen_ms == 0;

    detach(roster, member);
    roster->by_link[link] = member;
    member->link = link;
    member->heard_since_ms = now;
    links->claims[link].wait_until_ms = 0;
    describe(links, member, link, info);
    note_heard(member, now, info);
    if (first)
        member->first_seen_ms = member->last_seen_ms;
    roster_changed(roster, member);
    expect_again(roster, member);
    if (!first)
        return;
    history_add(HISTORY_MEMBER, SEVERITY_OK, member, "The %s '%s' has joined, from %s.",
                member->device ? "device" : "full member", member->name,
                address_format(&member->address).text);
    retire_predecessor(roster, member);
}

/* How well a member that has the claimed id suits the link. At 0 it is another's. */
static int suitability(const struct roster_member *member, const dmxseal_link_info *info)
{
    if (dmxseal_address_equal(&member->address, &info->address))
        return 16;
    if (roster_member_is_heard(member))
        return 0;
    return 1 + 4 * (strcmp(member->name, info->profile.name) == 0) + 2 * !member->order.retired +
           (memcmp(member->address.ip, info->address.ip, sizeof info->address.ip) == 0);
}

static struct roster_member *add_claimant(struct roster *roster, const struct roster_claim *claim,
                                          uint32_t namesakes)
{
    uint8_t id[DMXSEAL_ID_SIZE];

    memcpy(id, claim->id, sizeof id);
    for (uint32_t number = namesakes ? namesakes : 1;
         same_id(id, roster->own_id) || roster_find(roster, id); number++)
        roster_id_of_namesake(id, claim->id, number);

    struct roster_member *member = roster_add(roster, id, true);

    memcpy(member->claimed_id, claim->id, sizeof claim->id);
    member->known_by_name = claim->by_name;
    return member;
}

/* Copies of one disk image claim one id, as do released gateways with one name. If the member is
 * heard on another link, only time can tell a namesake from a restart at a new address. */
static struct roster_member *find_claimant(struct roster *roster, uint64_t now,
                                           struct roster_claim *claim,
                                           const dmxseal_link_info *info)
{
    struct roster_member *best = NULL;
    uint32_t namesakes = 0;

    for (struct roster_member *member = NULL; (member = roster_next(roster, member));) {
        if (!same_id(member->claimed_id, claim->id) || member->device)
            continue;
        namesakes++;
        if (suitability(member, info) > (best ? suitability(best, info) : 0))
            best = member;
    }
    if (best)
        return best;
    if (namesakes > 0 && claim->wait_until_ms == 0)
        claim->wait_until_ms = now + NAMESAKE_WAIT_MS;
    return namesakes > 0 && now < claim->wait_until_ms ? NULL
                                                       : add_claimant(roster, claim, namesakes);
}

/* Gives a link that is heard and has no member the one that it claims, if it can have it. */
static void settle_claim(struct roster_links *links, uint64_t now, int link,
                         const dmxseal_link_info *info)
{
    struct roster *roster = links->roster;
    struct roster_claim *claim = &links->claims[link];

    if (!claim->made || roster->by_link[link] || info->lost ||
        (info->full_member && !info->introduced))
        return;

    struct roster_member *member = info->full_member ? find_claimant(roster, now, claim, info)
                                                     : roster_find(roster, claim->id);

    if (!member && !info->full_member)
        member = roster_add(roster, claim->id, true);
    if (member)
        attach(links, now, member, link, info);
}

/* A link's claim changes when a released full member is renamed, or a device changes its key. */
static void make_claim(struct roster_links *links, int link, const uint8_t *id, bool by_name)
{
    struct roster_claim *claim = &links->claims[link];
    struct roster_member *former = links->roster->by_link[link];

    if (claim->made && same_id(claim->id, id))
        return;
    *claim = (struct roster_claim){.made = true, .by_name = by_name};
    memcpy(claim->id, id, sizeof claim->id);
    if (link >= links->limit)
        links->limit = link + 1;
    if (!former)
        return;
    detach(links->roster, former);
    retire_replaced(links->roster, former, by_name ? "it has a new name" : "it has a new id");
}

/* The member's link is lost or gone, so another that claims it may have it. */
static void offer_to_waiting(struct roster_links *links, uint64_t now,
                             const struct roster_member *member, int except)
{
    dmxseal_link_info info;

    for (int link = 0; link < links->limit && !roster_member_is_heard(member); link++)
        if (link != except && links->claims[link].made && !links->roster->by_link[link] &&
            same_id(links->claims[link].id, member->claimed_id) &&
            read_link(links, now, link, &info))
            settle_claim(links, now, link, &info);
}

static void on_silence(struct roster_links *links, uint64_t now, const dmxseal_event *event,
                       const dmxseal_link_info *info)
{
    struct roster_member *member = links->roster->by_link[event->link];

    if (event->kind == DMXSEAL_EVENT_DOWN)
        links->claims[event->link] = (struct roster_claim){0};
    links->claims[event->link].wait_until_ms = 0;
    if (!member)
        return;
    note_heard(member, now, info);
    if (event->kind == DMXSEAL_EVENT_DOWN)
        detach(links->roster, member);
    roster_changed(links->roster, member);
    offer_to_waiting(links, now, member, event->link);
}

/* Notes what the link of a member shows now. */
static void follow(struct roster_links *links, uint64_t now, int link,
                   const dmxseal_link_info *info, bool details)
{
    struct roster_member *member = links->roster->by_link[link];
    const bool back = member->lost && !info->lost;
    const bool changed = details && describe(links, member, link, info);

    note_heard(member, now, info);
    if (back) {
        member->heard_since_ms = now;
        expect_again(links->roster, member);
    }
    if (back || changed)
        roster_changed(links->roster, member);
}

void roster_links_on_event(struct roster_links *links, uint64_t now, const dmxseal_event *event)
{
    dmxseal_link_info info;
    uint8_t id[DMXSEAL_ID_SIZE];

    if (event->kind == DMXSEAL_EVENT_QUIET || !read_link(links, now, event->link, &info))
        return;
    if (event->kind == DMXSEAL_EVENT_DOWN || event->kind == DMXSEAL_EVENT_LOST) {
        on_silence(links, now, event, &info);
        return;
    }
    if (!info.full_member) {
        make_claim(links, event->link, info.device_id, false);
    } else if (info.introduced && !(info.abilities & DMXSEAL_ABLE_ROSTER)) {
        roster_id_of_name(id, info.profile.name);
        make_claim(links, event->link, id, true);
    }
    if (links->roster->by_link[event->link])
        follow(links, now, event->link, &info, true);
    else
        settle_claim(links, now, event->link, &info);
}

void roster_links_on_id(struct roster_links *links, uint64_t now, int link,
                        const uint8_t id[DMXSEAL_ID_SIZE])
{
    dmxseal_link_info info;

    if (links->claims[link].made || !read_link(links, now, link, &info))
        return;
    make_claim(links, link, id, false);
    settle_claim(links, now, link, &info);
}

void roster_links_poll(struct roster_links *links, uint64_t now)
{
    dmxseal_link_info info;

    for (int link = 0; link < links->limit; link++) {
        const uint64_t until = links->claims[link].wait_until_ms;
        const bool bound = links->roster->by_link[link] != NULL;

        if (!(bound || (until && now >= until)) || !read_link(links, now, link, &info))
            continue;
        if (bound)
            follow(links, now, link, &info, false);
        else
            settle_claim(links, now, link, &info);
    }
}

void roster_links_finish(struct roster_links *links, uint64_t now)
{
    roster_links_poll(links, now);
    for (int link = 0; link < links->limit; link++) {
        struct roster_member *member = links->roster->by_link[link];

        if (!member)
            continue;
        detach(links->roster, member);
        roster_changed(links->roster, member);
    }
}

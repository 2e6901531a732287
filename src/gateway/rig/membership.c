#include "gateway/rig/membership.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "gateway/rig/carrying.h"
#include "gateway/rig/history.h"
#include "gateway/rig/retiring.h"
#include "gateway/rig/roster_store.h"
#include "gateway/rig/roster_sync.h"
#include "gateway/rig/roster_wire.h"
#include "roster/roster.h"
#include "text/id.h"
#include "text/time_of_day.h"

enum { BUSY_MS = DXS_CARRIED_GAP_MS, IDLE_MS = 200, SURVEY_MS = 500, REVOCATIONS_PER_TURN = 64 };

enum { SHOW_PUBLIC_SIZE = sizeof(((dmxseal_key *)NULL)->show_public) };

struct membership {
    const struct revoking *revoking;
    struct core *core;
    struct roster *roster;
    struct roster_links links;
    struct roster_sync sync;
    struct roster_store *store;
    struct carrying *carrying;

    struct event *timer; /* It only ends the loop's wait. */
    uint64_t exchange_at_ms, survey_at_ms;
    bool started, locked;
    size_t key_count;
    uint8_t show_publics[DMXSEAL_KEYS_MAX][SHOW_PUBLIC_SIZE];
    struct noted {
        uint8_t show_id[DMXSEAL_ID_SIZE];
        size_t count; /* Of that show's revocations, so many are in the history or need not be. */
    } noted[DMXSEAL_KEYS_MAX];
    enum noted_link { NOTED_DOWN, NOTED_UP, NOTED_LOST } noted_links[DMXSEAL_LINKS_MAX];
};

static void on_timer(void *unused) { (void)unused; }

static void note_start(const struct membership *self, const struct gateway_facts *former)
{
    const char *folder = store_path(self->revoking->store);
    char path[FILE_PATH_MAX];
    struct problem problem;

    if (former->running)
        history_add(HISTORY_GATEWAY, SEVERITY_WARNING, NULL,
                    "The last run ended by a kill, a crash or a power cut, at or after %s.",
                    moment_format(former->alive_ms).text);
    history_add(HISTORY_GATEWAY, SEVERITY_OK, NULL, "dmxseal %s has started as a %s.",
                dmxseal_version(), self->core->full_member ? "full member" : "device");
    if (!self->core->full_member || former->known ||
        !file_path(path, folder, "revoked", &problem) || file_exists(path, &problem) ||
        problem.cause != ENOENT)
        return;
    log_line(LOG_GATEWAY, "the state folder is empty: the rig and its revocations will be learnt "
                          "from the members that link");
    history_add(HISTORY_GATEWAY, SEVERITY_OK, NULL,
                "The state folder is empty: the rig and its revocations will be learnt from the "
                "members that link.");
}

static void follow_shows(const struct membership *self)
{
    const struct core *core = self->core;

    roster_follow_keys(self->roster, core->keys, core->full_member ? core->config.key_count : 0);
}

struct membership *membership_open(struct event_base *loop, const struct revoking *revoking)
{
    struct membership *self = xcalloc(1, sizeof *self);
    struct gateway_facts former;

    self->revoking = revoking;
    self->core = revoking->core;
    self->roster = roster_open(store_revoked(revoking->store));
    self->roster->now = &self->core->now;
    follow_shows(self);
    self->store = roster_store_open(loop, store_path(revoking->store), self->roster, &former);
    self->links.roster = self->roster;
    self->links.member = self->core->member;
    self->links.keys = self->core->keys;
    self->sync.core = self->core;
    self->sync.store = revoking->store;
    self->sync.links = &self->links;
    self->carrying = carrying_open(loop, revoking);
    self->timer = loop_timer(loop, on_timer, NULL);
    self->locked = store_lock(revoking->store)->locked;
    note_start(self, &former);
    return self;
}

struct roster *membership_roster(const struct membership *self) { return self->roster; }

static void follow_keys(struct membership *self)
{
    const struct key_lists *revoked = store_revoked(self->revoking->store);
    struct noted former[DMXSEAL_KEYS_MAX];

    memcpy(former, self->noted, sizeof former);
    for (size_t key = 0; key < revoked->count; key++) {
        memcpy(self->noted[key].show_id, revoked->of[key].show_id, DMXSEAL_ID_SIZE);
        self->noted[key].count = revoked->of[key].count;
        for (size_t i = 0; i < DMXSEAL_KEYS_MAX; i++)
            if (memcmp(former[i].show_id, revoked->of[key].show_id, DMXSEAL_ID_SIZE) == 0)
                self->noted[key] = former[i];
    }
    follow_shows(self);
    carrying_follow_keys(self->carrying);
    self->key_count = self->core->config.key_count;
    for (size_t key = 0; key < self->key_count; key++)
        memcpy(self->show_publics[key], self->core->keys[key].show_public, SHOW_PUBLIC_SIZE);
}

/* Keys also change without a reload, when new ones come over a link. */
static bool keys_have_changed(const struct membership *self)
{
    const struct key_lists *revoked = store_revoked(self->revoking->store);
    bool changed = self->key_count != self->core->config.key_count;

    for (size_t key = 0; key < self->key_count; key++)
        changed |= memcmp(self->show_publics[key], self->core->keys[key].show_public,
                          SHOW_PUBLIC_SIZE) != 0;
    for (size_t key = 0; key < revoked->count; key++)
        changed |= memcmp(self->noted[key].show_id, revoked->of[key].show_id, DMXSEAL_ID_SIZE) != 0;
    return changed;
}

void membership_on_options(struct membership *self)
{
    if (keys_have_changed(self))
        follow_keys(self);
    if (self->started)
        history_add(HISTORY_GATEWAY, SEVERITY_OK, NULL, "The options and keys were read again.");
    self->started = true;
}

static void exchange_soon(struct membership *self)
{
    if (self->exchange_at_ms <= self->core->now + BUSY_MS)
        return;
    self->exchange_at_ms = self->core->now + BUSY_MS;
    loop_after(self->timer, BUSY_MS + 1);
}

/* Without a member, which a device gateway never has, the event goes by the link's name. */
static void note_link(const struct membership *self, int link, const dmxseal_link_info *info,
                      enum severity severity, const char *change)
{
    const struct roster_member *member = roster_of_link(self->roster, link);
    const char *name = self->revoking->links->list[link].name;
    struct roster_member stranger = {0};

    memcpy(stranger.name, name, sizeof stranger.name);
    history_add(HISTORY_LINK, severity, member ? member : &stranger, "The link with %s %s.",
                links_label(name, &info->address).text, change);
}

/* A link counts as up once the peer is known, which for a full member takes a moment. */
static void note_link_change(struct membership *self, int link, bool ended)
{
    enum noted_link *noted = &self->noted_links[link];
    dmxseal_link_info info = {.size = sizeof info};

    if (!dmxseal_member_link(self->core->member, self->core->now, link, &info))
        return;

    const bool known =
        self->core->full_member ? roster_of_link(self->roster, link) != NULL : info.introduced;

    if (ended) {
        if (*noted == NOTED_UP)
            note_link(self, link, &info, SEVERITY_WARNING, "has ended");
        *noted = NOTED_DOWN;
    } else if (*noted == NOTED_UP && info.lost) {
        note_link(self, link, &info, SEVERITY_WARNING, "is lost");
        *noted = NOTED_LOST;
    } else if (*noted != NOTED_UP && !info.lost && known) {
        note_link(self, link, &info, SEVERITY_OK, *noted == NOTED_LOST ? "is back" : "is up");
        *noted = NOTED_UP;
    }
}

void membership_on_event(struct membership *self, const dmxseal_event *event)
{
    if (event->kind == DMXSEAL_EVENT_DOWN)
        note_link_change(self, event->link, true);
    if (self->core->full_member) {
        roster_links_on_event(&self->links, self->core->now, event);
        roster_sync_on_event(&self->sync, event);
    }
    if (event->kind != DMXSEAL_EVENT_DOWN)
        note_link_change(self, event->link, false);
    carrying_on_event(self->carrying, event);
    if (event->kind == DMXSEAL_EVENT_PROFILE && self->sync.peers[event->link])
        self->exchange_at_ms = 0; /* It does not know us until it has our id. */
    exchange_soon(self);
}

static dmxseal_verdict take_roster_record(struct membership *self, int link,
                                          const dmxseal_record *record)
{
    const dmxseal_verdict verdict = roster_sync_on_record(&self->sync, link, record);

    note_link_change(self, link, false);
    return verdict;
}

dmxseal_verdict membership_on_record(struct membership *self, int link,
                                     const dmxseal_record *record)
{
    if (keys_have_changed(self))
        follow_keys(self);
    switch (record->type) {
    case RECORD_ROSTER:
    case RECORD_ROSTER_ACK:
        return take_roster_record(self, link, record);
    case DXS_RECORD_CARRIED:
    case DXS_RECORD_CARRIED_ACK:
        exchange_soon(self);
        return carrying_on_record(self->carrying, link, record);
    default:
        return DMXSEAL_OK;
    }
}

static void note_revocation(const struct membership *self, const uint8_t *id, bool in_history)
{
    struct roster_member *member = roster_find(self->roster, id);
    char text[ID_TEXT_MAX];

    if (member)
        roster_settle(self->roster, member);
    if (in_history && member)
        history_add(HISTORY_REVOCATION, SEVERITY_OK, member, "The device '%s' (%s) is revoked.",
                    member->name, id_format(id, text));
    else if (in_history)
        history_add(HISTORY_REVOCATION, SEVERITY_OK, NULL, "The device %s is revoked.",
                    id_format(id, text));
}

/* Returns whether there were any. */
static bool note_revocations(struct membership *self)
{
    const struct key_lists *revoked = store_revoked(self->revoking->store);
    size_t noted = 0;

    for (size_t key = 0; key < revoked->count; key++)
        for (; self->noted[key].count < revoked->of[key].count && noted < REVOCATIONS_PER_TURN;
             noted++)
            note_revocation(self, revoked->of[key].ids[self->noted[key].count++], key == 0);
    return noted > 0;
}

static void note_lock(struct membership *self)
{
    if (store_lock(self->revoking->store)->locked == self->locked)
        return;
    self->locked = !self->locked;
    history_add(HISTORY_LOCK, SEVERITY_OK, NULL, "The show is %s.",
                self->locked ? "locked" : "unlocked");
}

void membership_poll(struct membership *self)
{
    const uint64_t now = self->core->now;

    if (keys_have_changed(self))
        follow_keys(self);
    note_lock(self);
    if (note_revocations(self))
        exchange_soon(self);
    if (now >= self->survey_at_ms) {
        self->survey_at_ms = now + SURVEY_MS;
        roster_links_poll(&self->links, now);
        for (int link = 0; link < self->links.limit; link++)
            if (self->noted_links[link] != NOTED_UP && roster_of_link(self->roster, link))
                note_link_change(self, link, false);
        history_release(now, false);
    }
    if (now >= self->exchange_at_ms) {
        const bool carrying = carrying_poll(self->carrying),
                   sharing = roster_sync_poll(&self->sync);

        self->exchange_at_ms = now + IDLE_MS;
        if (carrying || sharing)
            exchange_soon(self);
    }
    roster_store_poll(self->store, now);
}

void membership_recover(struct membership *self, bool unread)
{
    roster_store_recover(self->store, unread);
}

json_t *membership_flush(struct membership *self)
{
    return allocated(
        json_pack("{sbsI}", "ok", true, "ticket", (json_int_t)roster_store_flush(self->store)));
}

json_t *membership_retire(struct membership *self, const char *word, struct problem *problem)
{
    json_t *retired = retiring_order(self->roster, word, problem);
    json_t *reply = retired ? membership_flush(self) : NULL;

    if (reply)
        json_object_set_new(reply, "retired", retired);
    exchange_soon(self);
    return reply;
}

bool membership_complete_reply(const struct membership *self, json_t *reply)
{
    const uint64_t ticket = (uint64_t)json_integer_value(json_object_get(reply, "ticket"));
    const char *failure = NULL;
    struct problem problem;

    if (!roster_store_is_flushed(self->store, ticket, &failure))
        return false;
    json_object_del(reply, "ticket");
    if (!*failure)
        return true;
    problem_set(&problem, "%s%s",
                json_object_get(reply, "retired")
                    ? "it is in force, but would not survive a restart: "
                    : "",
                failure);
    json_object_clear(reply);
    put_flag(reply, "ok", false);
    put_text(reply, "error", problem.text);
    return true;
}

void membership_check(const struct membership *self, struct alarms *alarms)
{
    roster_store_check(self->store, alarms);
    carrying_check(self->carrying, alarms);
}

void membership_report(const struct membership *self, struct report *report)
{
    carrying_report(self->carrying, report);
}

void membership_finish(struct membership *self)
{
    roster_links_finish(&self->links, self->core->now);
    history_add(HISTORY_GATEWAY, SEVERITY_OK, NULL, "The gateway has stopped.");
    roster_store_finish(self->store);
}

void membership_close(struct membership *self)
{
    if (!self)
        return;
    loop_cancel(&self->timer);
    carrying_close(self->carrying);
    roster_store_close(self->store);
    roster_sync_close(&self->sync);
    roster_close(self->roster);
    history_close();
    free(self);
}

#include "gateway/invitations.h"

#include <sodium.h>
#include <string.h>

#include "common/escape.h"
#include "gateway/old_desks.h"
#include "gateway/rig/history.h"
#include "platform/clock.h"
#include "platform/secret_memory.h"
#include "state/issuing.h"
#include "text/id.h"
#include "text/rights.h"

bool invitations_start(struct invitations *invitations, struct core *core, struct roster *roster,
                       struct problem *problem)
{
    uint8_t seed[32];

    *invitations = (struct invitations){.core = core, .roster = roster};
    if (!core->full_member)
        return true;
    invitations->inviter = secret_memory_map(sizeof *invitations->inviter);
    if (!invitations->inviter)
        return problem_set(problem, "out of memory");
    randombytes_buf(seed, sizeof seed);
    dxs_inviter_start(invitations->inviter, seed);
    dmxseal_wipe(seed, sizeof seed);
    return true;
}

void invitations_close(struct invitations *invitations)
{
    struct dxs_inviter *inviter = invitations->inviter;

    if (!inviter)
        return;
    dmxseal_wipe(inviter,
                 (size_t)((char *)&inviter->invitations[inviter->count] - (char *)inviter));
    secret_memory_unmap(inviter, sizeof *inviter);
}

/* Issuing a key now shows that the rights fit one, and gives them their id. */
static bool read_rights(dmxseal_rights *rights, const dmxseal_key *show, const json_t *request,
                        struct problem *problem)
{
    const char *fields[DEVICE_FIELDS];
    dmxseal_key key;

    if (!rights_fields_from_json(fields, request, problem) ||
        !rights_describe(rights, fields, clock_wall_ms() / 1000, problem) ||
        !issue_new_device(&key, show, *rights, problem))
        return false;

    const bool read = dmxseal_key_rights(&key, rights);

    dmxseal_wipe(&key, sizeof key);
    return read;
}

/* A device that is invited again keeps its old key, which stays valid and expected. */
static const struct roster_member *namesake(const struct roster *roster, const char *name)
{
    for (const struct roster_member *member = NULL; (member = roster_next(roster, member));)
        if (member->device && member->standing != STANDING_REVOKED &&
            strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

static json_t *describe(const struct roster *roster, const dmxseal_rights *rights, const char *code)
{
    const struct roster_member *old_desk = old_desks_first(roster);
    const struct roster_member *other = namesake(roster, rights->credential.name);
    char id[ID_TEXT_MAX];
    json_t *reply = json_pack("{sb ss si ss ss}", "ok", true, "code", code, "valid_s",
                              DXS_INVITE_LIFE_MS / 1000, "name", rights->credential.name,
                              "device_id", id_format(rights->id, id));

    rights_to_json(rights, reply);
    json_object_set_new(reply, "desk_too_old",
                        old_desk ? json_string(escape(old_desk->name).text) : json_null());
    if (other)
        json_object_set_new(reply, "namesake", json_string(id_format(other->id, id)));
    return reply;
}

void invitations_request(struct invitations *invitations, struct control_client *client,
                         const json_t *request)
{
    char code[DXS_INVITE_CODE_TEXT_SIZE];
    dmxseal_rights rights;
    struct problem problem;

    if (!invitations->inviter) {
        control_refuse(client, "this gateway has a device key; invite at the desk, which has the "
                               "show key");
    } else if (!read_rights(&rights, &invitations->core->keys[0], request, &problem)) {
        control_refuse(client, problem.text);
    } else if (!dxs_inviter_open(invitations->inviter, invitations->core->now, &rights, code)) {
        problem_set(&problem,
                    "%d invitations are open, which is the limit; use some, or wait ten minutes",
                    DXS_INVITATIONS_MAX);
        control_refuse(client, problem.text);
    } else {
        log_line(LOG_LINKS, "invited '%s'", escape(rights.credential.name).text);
        history_add(HISTORY_KEY, SEVERITY_OK, NULL, "'%s' has been invited.",
                    rights.credential.name);
        control_reply(client, describe(invitations->roster, &rights, code));
        dmxseal_wipe(code, sizeof code);
    }
}

void invitations_list(const struct invitations *invitations, struct control_client *client)
{
    const struct dxs_inviter *inviter = invitations->inviter;
    json_t *list = json_array();
    char id[ID_TEXT_MAX];

    for (size_t i = 0; inviter && i < inviter->count; i++) {
        const struct dxs_invitation *one = &inviter->invitations[i];
        const uint64_t age_ms = invitations->core->now - one->opened;

        if (one->state == DXS_INVITATION_OPEN && !one->served)
            json_array_append_new(list,
                                  json_pack("{ss ss ss sI}", "name", one->rights.credential.name,
                                            "device_id", id_format(one->rights.id, id), "universes",
                                            rights_format(&one->rights, DEVICE_UNIVERSES).text,
                                            "age_s", (json_int_t)(age_ms / 1000)));
    }
    control_reply(client, json_pack("{sb so}", "ok", true, "invitations", list));
}

bool invitations_cancel(struct invitations *invitations, const uint8_t id[DMXSEAL_ID_SIZE])
{
    const struct dxs_invitation *ended =
        invitations->inviter ? dxs_inviter_cancel(invitations->inviter, id) : NULL;

    if (!ended || ended->served)
        return false;
    log_line(LOG_LINKS, "the invitation for '%s' is cancelled",
             escape(ended->rights.credential.name).text);
    history_add(HISTORY_KEY, SEVERITY_OK, NULL, "The invitation for '%s' was cancelled.",
                ended->rights.credential.name);
    return true;
}

/* From now on the rig expects it, and it can be sent new keys. */
static void note_joined(const struct invitations *invitations,
                        const struct dxs_invitation *invitation, const dmxseal_address *from)
{
    const dmxseal_rights *rights = &invitation->rights;
    struct roster_member *member = roster_find(invitations->roster, rights->id);

    if (!member)
        member = roster_add(invitations->roster, rights->id, true);
    member->device = true;
    member->address = *from;
    member->rights = *rights;
    memcpy(member->name, rights->credential.name, sizeof member->name);
    dmxseal_key_show_id(&invitations->core->keys[0], member->show_id);
    roster_changed(invitations->roster, member);
    dxs_issuer_pin_invited(invitations->core->issuer, rights, invitation->identity);
    log_line(LOG_LINKS, "'%s' has joined from %s", escape(member->name).text,
             address_format(from).text);
    history_add(HISTORY_KEY, SEVERITY_OK, member, "'%s' has got its key by invitation, at %s.",
                member->name, address_format(from).text);
}

static void note_reused(const struct invitations *invitations, const dmxseal_rights *rights,
                        const dmxseal_address *from)
{
    struct problem warning;

    problem_set(&warning,
                "%s has tried the code for '%s', which another machine has used. If that was not "
                "yours, revoke it.",
                address_format(from).text, rights->credential.name);
    log_as(SEVERITY_WARNING, LOG_LINKS, "warning: %s", warning.text);
    history_add(HISTORY_KEY, SEVERITY_WARNING, roster_find(invitations->roster, rights->id), "%s",
                warning.text);
}

bool invitations_take(struct invitations *invitations, uint64_t now, struct udp_socket *socket,
                      const dmxseal_address *from, dmxseal_span datagram)
{
    const struct dxs_invitation *concerned = NULL;
    struct dxs_invite_datagram answer;

    if (!invitations->inviter || !dxs_is_invite_message(datagram.bytes, datagram.size))
        return false;

    const dxs_inviter_result result =
        dxs_inviter_receive(invitations->inviter, now, &invitations->core->keys[0], from, datagram,
                            &answer, &concerned);

    if (answer.size > 0) {
        memcpy(udp_reserve(socket, answer.size), answer.bytes, answer.size);
        udp_commit(socket, from, answer.size);
    }
    if (result == DXS_INVITER_JOINED)
        note_joined(invitations, concerned, from);
    else if (result == DXS_INVITER_REUSED)
        note_reused(invitations, &concerned->rights, from);
    return result != DXS_INVITER_REFUSED;
}

void invitations_poll(struct invitations *invitations)
{
    const struct dxs_invitation *ended;

    while (invitations->inviter &&
           (ended = dxs_inviter_expire(invitations->inviter, invitations->core->now)))
        if (!ended->served)
            log_line(LOG_LINKS, "the invitation for '%s' has ended unused",
                     escape(ended->rights.credential.name).text);
}

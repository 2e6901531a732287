/* dmxseal revoke: shuts a device out for good. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/keys/device_lookup.h"
#include "cli/rig/folder_check.h"
#include "common/escape.h"
#include "control/client.h"
#include "control/status.h"
#include "gateway/rig/roster_offline.h"
#include "platform/clock.h"
#include "platform/folder.h"
#include "text/id.h"

enum { STARTING_MS = 2000, RETRY_MS = 50 };

struct request {
    const char *state;
    bool list, repair;
};

static json_t *ask_gateway(const char *state, const uint8_t *id, struct problem *problem)
{
    char text[ID_TEXT_MAX];

    return control_call(state, json_pack("{ss ss}", "command", "revoke", "id", id_format(id, text)),
                        CONTROL_TIMEOUT_MS, problem);
}

/* For an id that is in the list. A gateway that holds the folder with no socket in sight is
 * starting or stopping, or else it is out of reach and knows nothing of that id. */
static json_t *ask_once_started(const char *state, const uint8_t *id, struct problem *problem)
{
    for (unsigned waited_ms = 0; waited_ms < STARTING_MS; waited_ms += RETRY_MS) {
        json_t *reply = ask_gateway(state, id, problem);

        if (reply || problem->cause != ENOENT || !folder_is_claimed(state))
            return reply;
        clock_sleep(RETRY_MS);
    }
    problem_set(problem,
                "it is stored, but not in force: the gateway that runs in %s cannot be reached; "
                "try again, or reload or restart it",
                state);
    return NULL;
}

/* A gateway records a device a moment after its link comes up, and cannot if its disk is full.
 * A device with a link is not revoked, even if the old key's list names it. */
static void add_linked_devices(const json_t *status, struct records *records)
{
    struct known_devices *known = records->known;
    const json_t *links = json_object_get(status, "links");

    for (size_t i = 0; i < json_array_size(links) && known->count < KNOWN_DEVICES_MAX; i++) {
        struct known_device entry = {.seen = "just now", .universes = "new"};
        const json_t *link = json_array_get(links, i);

        snprintf(entry.name, sizeof entry.name, "%s", status_text(link, "name"));
        if (!status_is(link, "role", "device") ||
            !id_parse(status_text(link, "device_id"), entry.id))
            continue;
        if (!known_devices_find(known, entry.id))
            known->entries[known->count++] = entry;
        records_count_as_valid(records, entry.id);
    }
}

static void add_invitations(const json_t *reply, struct known_devices *known)
{
    const json_t *list = json_object_get(reply, "invitations");

    for (size_t i = 0; i < json_array_size(list) && known->count < KNOWN_DEVICES_MAX; i++) {
        const json_t *invitation = json_array_get(list, i);
        struct known_device entry = {.invited = true};

        snprintf(entry.name, sizeof entry.name, "%s", status_text(invitation, "name"));
        snprintf(entry.universes, sizeof entry.universes, "%s",
                 status_text(invitation, "universes"));
        snprintf(entry.seen, sizeof entry.seen, "%u s ago",
                 (uint16_t)status_number(invitation, "age_s") % 1000U);
        if (id_parse(status_text(invitation, "device_id"), entry.id) &&
            !known_devices_find(known, entry.id))
            known->entries[known->count++] = entry;
    }
}

/* What a running gateway has in force counts, even if its disk has refused it. */
static void add_unstored_ids(const json_t *status, struct revocations *list)
{
    const json_t *ids = json_object_get(status, "revoked");
    size_t count = list->count;

    for (size_t i = 0; i < json_array_size(ids) && count < REVOCATIONS_IN_FORCE_MAX; i++) {
        const char *id = json_string_value(json_array_get(ids, i));

        count +=
            id && id_parse(id, list->ids[count]) && !revocations_contain(list, list->ids[count]);
    }
    if (count > list->count)
        command_note("%zu of the revoked ids are in force but not stored; see 'dmxseal status'",
                     count - list->count);
    list->count = revocations_sort(list->ids, count);
}

/* `address` is empty for a member that has no link. */
static void report_unconfirmed(const char *name, const char *address, bool old_key)
{
    printf("Not confirmed by '%s'", escape(name).text);
    if (old_key)
        printf(" at %s, whose link uses the old show key. It may still serve the device.\n",
               escape(address).text);
    else if (*address)
        printf(" at %s, which may still serve the device. Check its link and its disk.\n",
               escape(address).text);
    else
        puts(", which has no link now. It may serve the device until it links again.");
}

static void report_stored_full_members(const char *state)
{
    struct problem unused;
    struct offline_roster *offline = offline_roster_read(state, &unused);

    for (const struct roster_member *member = NULL;
         offline && (member = roster_next(offline->roster, member));)
        if (!member->device && member->standing == STANDING_EXPECTED)
            report_unconfirmed(member->name, "", false);
    offline_roster_close(offline);
}

static void report_full_members(const char *state, const json_t *reply)
{
    const json_t *member = NULL;
    size_t i = 0;

    json_array_foreach(json_object_get(reply, "confirmed"), i, member)
        printf("Confirmed by '%s'.\n", escape(status_text(member, "name")).text);
    json_array_foreach(json_object_get(reply, "unconfirmed"), i, member)
        report_unconfirmed(status_text(member, "name"), status_text(member, "address"),
                           status_flag(member, "old_key"));
    if (!reply)
        report_stored_full_members(state);
}

static void report(const struct named_device *device, bool listed, const json_t *reply)
{
    const bool already = reply ? status_flag(reply, "already") && listed : listed;
    char id[ID_TEXT_MAX];

    printf("%s %s", already ? "Already revoked:" : "Revoked", id_format(device->id, id));
    if (*device->name)
        printf(" (%s)", escape(device->name).text);
    if (!reply)
        puts(". No gateway is running here: this takes effect, and spreads, when it starts.");
    else
        puts(status_flag(reply, "linked") ? ". Its link has ended." : ".");
    if (!device->seen && !already)
        puts("That device has never linked here, so check that it is the one you meant.");
}

static bool revoke_device(const char *state, const struct records *records, const char *word,
                          struct problem *problem)
{
    struct named_device device;

    if (!device_look_up(&device, records, word, problem))
        return false;

    json_t *reply = ask_gateway(state, device.id, problem);

    if (!reply && problem->cause == ENOENT) {
        if (!revocations_add(state, device.id, 1, problem))
            return false;
        /* A gateway may have started meanwhile, and have read the list before that. */
        reply = ask_once_started(state, device.id, problem);
    }
    if (!reply && problem->cause != ENOENT)
        return false;
    if (status_flag(reply, "cancelled")) {
        printf("Cancelled the invitation for '%s'. Its code was not used, and no longer works.\n",
               escape(device.name).text);
    } else {
        report(&device, revocations_contain(&records->revoked, device.id), reply);
        report_full_members(state, reply);
    }
    json_decref(reply);
    return true;
}

/* A running gateway still knows the ids that its files have lost. */
static bool restore_from_gateway(const char *state, struct revocations *list,
                                 struct problem *problem)
{
    json_t *reply = control_ask(state, "save", problem);

    if (!reply)
        return problem->cause == ENOENT;
    json_decref(reply);
    return revocations_load(state, list, problem);
}

static bool repair(const char *state, struct revocations *list, struct problem *problem)
{
    if (!revocations_repair(state, list, problem) || !restore_from_gateway(state, list, problem))
        return false;
    printf("The revocation list is whole, and holds %zu id%s. Check 'dmxseal revoke --list',\n"
           "and revoke again any device that is missing.\n",
           list->count, list->count == 1 ? "" : "s");
    return true;
}

/* `status` is NULL unless a gateway runs, which it may do without a folder. */
static bool act(const struct request *request, const char *word, const json_t *status,
                struct records *records, struct problem *problem)
{
    const char *state = request->state;

    /* Revoking in a folder that no gateway uses would look like success and protect nothing. */
    if (!status && !folder_check(state, problem))
        return false;
    if (request->repair)
        return repair(state, &records->revoked, problem);
    /* A running gateway can shut a device out even if the list on its disk is damaged. */
    if (!revocations_load(state, &records->revoked, problem) && request->list)
        return false;
    if (*records->revoked.warning.text)
        command_note("%s", records->revoked.warning.text);

    /* Before the flush, so that a code which is used meanwhile is in one list or the other. */
    json_t *invited = status ? control_ask(state, "invitations", problem) : NULL;

    if (status) /* Its disk may refuse, and the devices that have a link are added anyway. */
        json_decref(control_ask(state, "flush", problem));
    records->known = known_devices_load(state, problem);
    if (request->list)
        add_unstored_ids(status, &records->revoked);
    add_linked_devices(status, records);
    add_invitations(invited, records->known);
    json_decref(invited);
    if (word)
        return revoke_device(state, records, word, problem);
    records_print(records);
    return true;
}

#define FIELD(member) OPTION_FIELD(struct request, member)

static const struct option_spec options[] = {
    {"state", "DIR", OPTION_WORD, FIELD(state),
     .help = "The gateway's state folder, if it is not the default one."},
    {"list", NULL, OPTION_SWITCH, FIELD(list),
     .help = "Show the devices that have linked or are invited here, and the revoked ids."},
    {"repair", NULL, OPTION_SWITCH, FIELD(repair),
     .help = "Rebuild a damaged revocation list from the ids that can still be read."},
    {0}};

static int run(int argc, char **argv)
{
    static struct records records;
    struct request request = {.state = folder_default_state()};
    char **words = argv + 1;
    struct problem problem;

    command_read(options, &request, argc, argv, words);
    if (request.list + request.repair + (words[0] != NULL) != 1 || (words[0] && words[1]))
        return command_misused(argv[0], "give one NAME (in quotes if it has spaces), ID or "
                                        "KEYFILE, or else --list or --repair");

    json_t *reply = control_ask(request.state, "status", &problem);
    const bool done = act(&request, words[0], json_object_get(reply, "status"), &records, &problem);

    json_decref(reply);
    free(records.known);
    return done ? EXIT_SUCCESS : command_fail("%s", problem.text);
}

const struct command command_revoke = {
    .name = "revoke",
    .summary = "Shut a stolen or lost device out",
    .usage = "dmxseal revoke [--state DIR] NAME|ID|KEYFILE\n"
             "dmxseal revoke [--state DIR] --list | --repair\n",
    .about =
        "Shuts a device out for good, whether it is plugged in or not. Run it on a gateway that\n"
        "holds the show key, running or stopped. That gateway tells the other full members,\n"
        "and this command names those that have not confirmed that they have stored it.\n"
        "It also cancels an invitation whose code has not been used.\n",
    .options = options,
    .examples = "sudo dmxseal revoke truss-1\n"
                "sudo dmxseal revoke 3f9a1c07d2b45e68\n"
                "dmxseal revoke --state ~/desk keys/truss-1.key\n",
    .run = run,
};

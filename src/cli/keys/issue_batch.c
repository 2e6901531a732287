#include "cli/keys/issue_batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/command.h"
#include "cli/keys/sheet/sheet.h"
#include "platform/advice.h"
#include "platform/folder.h"
#include "platform/secret_memory.h"
#include "state/issuing.h"
#include "state/keyfile.h"
#include "state/keyring_files.h"
#include "state/known_devices.h"
#include "state/revocation_files.h"
#include "text/id.h"

enum outcome { NEW, KEPT, REPLACED };

struct plan {
    enum outcome outcome;
    uint8_t revoked_id[DMXSEAL_ID_SIZE]; /* Of the key that is replaced. */
    bool outdated; /* The desk has sent the device a later key than its file's: `key`. */
    dmxseal_key key;
};

struct rig {
    const dmxseal_key *show;
    const struct batch *batch;
    struct sheet sheet;
    const char *state;
    struct revocation_files *revoked; /* NULL where no gateway has run. */
    dmxseal_rights *pinned;
    size_t pinned_count;
    struct plan plans[SHEET_DEVICES_MAX];
};

/* A first run needs nothing from the desk, and may be made on any machine. */
static bool read_state(struct rig *rig, struct problem *problem)
{
    const char *named = rig->batch->state;
    struct problem unused;

    rig->state = named ? named : folder_default_state();
    if (!named && !(rig->batch->folder && file_exists(rig->batch->folder, &unused)))
        return true;
    if (folder_is_readable(rig->state, problem)) {
        uint8_t show_id[DMXSEAL_ID_SIZE];

        dmxseal_key_show_id(rig->show, show_id);
        rig->pinned = pins_file_rights(rig->state, show_id, &rig->pinned_count);
        return (rig->revoked = revocation_files_peek(rig->state, problem)) != NULL;
    }
    return (!named && problem->cause == ENOENT) ||
           problem_set(problem, "cannot see which keys are revoked in %s: %s; %s", rig->state,
                       strerror(problem->cause),
                       problem->cause == EACCES ? "try " ADVICE_AS_ADMIN
                                                : "name the desk's state folder with --state");
}

static bool is_revoked(const struct rig *rig, const uint8_t id[DMXSEAL_ID_SIZE])
{
    uint8_t show_id[DMXSEAL_ID_SIZE];

    dmxseal_key_show_id(rig->show, show_id);
    return rig->revoked && (revocation_files_contain(rig->revoked, show_id, id) ||
                            revocation_files_contain(rig->revoked, revocation_no_show, id));
}

static bool is_of_this_show(const struct rig *rig, const dmxseal_key *key)
{
    uint8_t ours[DMXSEAL_ID_SIZE], its[DMXSEAL_ID_SIZE];

    dmxseal_key_show_id(rig->show, ours);
    dmxseal_key_show_id(key, its);
    return !dmxseal_key_is_show(key) && memcmp(ours, its, sizeof ours) == 0;
}

/* If `rights` or `rotate` has replaced the key, makes it the one that its device has now. */
static bool follow_desk(const struct rig *rig, dmxseal_key *key)
{
    dmxseal_rights held = {.size = sizeof held};

    if (!dmxseal_key_rights(key, &held))
        return false;
    for (size_t i = 0; i < rig->pinned_count; i++)
        if (memcmp(rig->pinned[i].id, held.id, sizeof held.id) == 0)
            return (rig->pinned[i].generation > held.generation || !is_of_this_show(rig, key)) &&
                   dmxseal_key_issue_rights(key, rig->show, &rig->pinned[i]);
    return false;
}

static bool judge_existing(const struct rig *rig, dmxseal_rights rights, const char *path,
                           struct plan *plan, struct problem *problem)
{
    if (!keyfile_load(path, &plan->key, problem))
        return false;
    dmxseal_key_device_id(&plan->key, plan->revoked_id);
    plan->outcome = is_revoked(rig, plan->revoked_id) ? REPLACED : KEPT;
    if (plan->outcome == REPLACED)
        return true;
    plan->outdated = follow_desk(rig, &plan->key);
    if (plan->outdated)
        rights.format = 0;
    if (!is_of_this_show(rig, &plan->key))
        return problem_set(problem,
                           "%s already exists, and is not a device key of this show; use another "
                           "folder",
                           path);
    return issue_matches(&plan->key, rig->show, rights) ||
           problem_set(problem,
                       "%s already exists with other rights, and deleting it would leave that key "
                       "valid; at the desk, change the device with 'dmxseal rights --csv %s', or "
                       "end its key with 'dmxseal revoke %s', and run this again",
                       path, rig->batch->sheet, path);
}

static bool plan_device(const struct rig *rig, const struct sheet_device *device, struct plan *plan,
                        struct problem *problem)
{
    dmxseal_rights rights = device->rights;
    char path[FILE_PATH_MAX];

    rights.format = (uint8_t)rig->batch->format;
    if (rig->batch->folder &&
        (!file_path(path, rig->batch->folder, device->file, problem) ||
         (file_exists(path, problem) && !judge_existing(rig, rights, path, plan, problem))))
        return false;
    return plan->outcome == KEPT || issue_new_device(&plan->key, rig->show, rights, problem);
}

static bool plan_devices(struct rig *rig, struct problem *problem)
{
    size_t bad = 0;

    for (size_t i = 0; i < rig->sheet.count; i++) {
        if (!plan_device(rig, &rig->sheet.devices[i], &rig->plans[i], problem)) {
            command_note("%s, line %zu: %s", rig->batch->sheet, rig->sheet.devices[i].line,
                         problem->text);
            bad++;
        }
    }
    return bad == 0 || problem_set(problem, "%s has %zu bad row%s", rig->batch->sheet, bad,
                                   bad == 1 ? "" : "s");
}

/* Where a revoked key's file goes, since no command overwrites a key file. */
static bool aside_path(const struct rig *rig, size_t index, char path[FILE_PATH_MAX],
                       struct problem *problem)
{
    char id[ID_TEXT_MAX], name[2 * sizeof rig->sheet.devices->file];

    snprintf(name, sizeof name, "%s.revoked-%s", rig->sheet.devices[index].file,
             id_format(rig->plans[index].revoked_id, id));
    return file_path(path, rig->batch->folder, name, problem);
}

static bool write_key(const struct rig *rig, size_t index, struct problem *problem)
{
    const struct plan *plan = &rig->plans[index];
    char path[FILE_PATH_MAX], aside[FILE_PATH_MAX];

    if (plan->outcome == KEPT)
        return true;
    if (!file_path(path, rig->batch->folder, rig->sheet.devices[index].file, problem) ||
        !aside_path(rig, index, aside, problem))
        return false;
    if (plan->outcome == REPLACED && rename(path, aside) != 0)
        return problem_from_errno(problem, errno, "cannot move the revoked key %s aside", path);
    if (keyfile_create(path, &plan->key, problem))
        return true;
    if (plan->outcome == REPLACED)
        rename(aside, path);
    return false;
}

static void undo_key(const struct rig *rig, size_t index)
{
    char path[FILE_PATH_MAX], aside[FILE_PATH_MAX];
    struct problem ignored;

    if (rig->plans[index].outcome == KEPT ||
        !file_path(path, rig->batch->folder, rig->sheet.devices[index].file, &ignored))
        return;
    remove(path);
    if (rig->plans[index].outcome == REPLACED && aside_path(rig, index, aside, &ignored))
        rename(aside, path);
}

static bool write_keys(const struct rig *rig, struct problem *problem)
{
    const bool made = folder_make(rig->batch->folder, problem);

    if (!made && problem->cause != EEXIST)
        return false;
    for (size_t i = 0; i < rig->sheet.count; i++) {
        if (write_key(rig, i, problem))
            continue;
        while (i-- > 0)
            undo_key(rig, i);
        if (made)
            remove(rig->batch->folder);
        return false;
    }
    return true;
}

static void print_rights(const dmxseal_rights *rights)
{
    printf("%s: reads %s; sends %s; ", rights->credential.name,
           rights_format(rights, DEVICE_UNIVERSES).text, rights_format(rights, DEVICE_SEND).text);
    if (rights->credential.subnet_count > 0)
        printf("at %s", rights_format(rights, DEVICE_ADDRESSES).text);
    else
        printf("no address, so it only listens");
    if (rights->expires_at != 0)
        printf("; expires %s", rights_format(rights, DEVICE_EXPIRES).text);
    if (rights->priority_limited)
        printf("; priority up to %u", rights->max_priority);
    if (rights->allowed_count > 0)
        printf("; allows %s", rights_format(rights, DEVICE_ALLOW).text);
    puts(rights->timecode ? "; sends timecode" : "");
}

static void print_keys(const struct rig *rig)
{
    for (size_t i = 0; i < rig->sheet.count; i++) {
        const struct plan *plan = &rig->plans[i];
        dmxseal_rights rights = rig->sheet.devices[i].rights;
        uint8_t id[DMXSEAL_ID_SIZE];
        char text[ID_TEXT_MAX];
        dmxseal_rights held = {.size = sizeof held};

        dmxseal_key_device_id(&plan->key, id);
        id_format(id, text);
        if (rig->batch->dry_run && plan->outcome != KEPT)
            memset(text, '-', strlen(text));
        /* A key that was issued for 6h does not start again. */
        if (dmxseal_key_rights(&plan->key, &held) && held.lifetime_s == rights.lifetime_s)
            rights.expires_at = held.expires_at;
        printf("%s  %-4s  %s  ", text, plan->outcome == KEPT ? "kept" : "new",
               rig->sheet.devices[i].file);
        print_rights(&rights);
    }
    fflush(stdout);
}

static void note_file_with_no_row(void *context, const char *path)
{
    const struct rig *rig = context;
    const char *name = file_name_of(path), *ending = strrchr(name, '.');
    uint8_t id[DMXSEAL_ID_SIZE];
    struct problem unused;
    dmxseal_key key;

    for (size_t i = 0; i < rig->sheet.count; i++)
        if (strcasecmp(rig->sheet.devices[i].file, name) == 0)
            return;
    if (!ending || strcmp(ending, ".key") != 0 || !keyfile_load(path, &key, &unused))
        return;
    dmxseal_key_device_id(&key, id);
    if ((follow_desk(rig, &key) || is_of_this_show(rig, &key)) && !is_revoked(rig, id))
        command_note("%s is not in the sheet, and its key stays valid until you revoke it", path);
    dmxseal_wipe(&key, sizeof key);
}

/* A new key for a name that has linked before ends nothing. */
static void note_earlier_keys(const struct rig *rig, const struct known_devices *known,
                              size_t index)
{
    const char *name = rig->sheet.devices[index].fields[DEVICE_NAME];
    char id[ID_TEXT_MAX];

    for (const struct known_device *entry = known->entries; entry < known->entries + known->count;
         entry++)
        if (strcasecmp(entry->name, name) == 0 && !is_revoked(rig, entry->id))
            command_note("'%s' has linked with an earlier key, which stays valid until you run "
                         "'dmxseal revoke %s'",
                         name, id_format(entry->id, id));
}

static void note_other_keys(struct rig *rig)
{
    struct problem unused;
    struct known_devices *known = rig->revoked ? known_devices_load(rig->state, &unused) : NULL;
    bool unchecked = false;
    size_t outdated = 0;

    for (size_t i = 0; i < rig->sheet.count; i++) {
        if (rig->plans[i].outcome == REPLACED)
            command_note("the key in %s was revoked, so '%s' gets a new one",
                         rig->sheet.devices[i].file, rig->sheet.devices[i].fields[DEVICE_NAME]);
        if (rig->plans[i].outcome == NEW && known)
            note_earlier_keys(rig, known, i);
        unchecked |= rig->plans[i].outcome == KEPT && !rig->revoked;
        outdated += rig->plans[i].outdated;
    }
    free(known);
    if (rig->batch->folder)
        folder_list(rig->batch->folder, "", note_file_with_no_row, rig);
    if (outdated > 0)
        command_note(
            "the desk has sent later keys to %zu of the kept devices, so their files serve no "
            "replacement; to replace one, revoke it and run this again",
            outdated);
    if (unchecked)
        command_note("a key that was kept may have been revoked, since no gateway has run in %s; "
                     "to check, run this at the desk with " ADVICE_AS_ADMIN " or --state",
                     rig->state);
    if (rig->batch->dry_run)
        command_note("this was a dry run, and nothing was written");
}

int issue_batch(const dmxseal_key *show, const struct batch *batch)
{
    struct rig *rig = secret_memory_map(sizeof *rig);
    struct problem problem;

    if (!rig)
        return command_fail("out of memory");
    rig->show = show;
    rig->batch = batch;

    const bool issued =
        sheet_read(&rig->sheet, batch->sheet, batch->encoding, command_note, &problem) &&
        read_state(rig, &problem) && plan_devices(rig, &problem) &&
        (batch->dry_run || write_keys(rig, &problem));

    if (issued) {
        print_keys(rig);
        note_other_keys(rig);
        for (size_t i = 0; batch->on_key && i < rig->sheet.count; i++)
            batch->on_key(batch->context, &rig->sheet.devices[i], &rig->plans[i].key);
    }
    revocation_files_close(rig->revoked);
    free(rig->pinned);
    dmxseal_wipe(rig->plans, rig->sheet.count * sizeof rig->plans[0]);
    sheet_free(&rig->sheet);
    secret_memory_unmap(rig, sizeof *rig);
    return issued ? EXIT_SUCCESS : command_fail("%s. No key was written.", problem.text);
}

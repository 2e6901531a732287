#include "cli/keys/device_lookup.h"

#include <stdio.h>
#include <string.h>

#include "common/escape.h"
#include "platform/file.h"
#include "state/keyfile.h"
#include "text/id.h"

static void print_entry(FILE *out, const struct records *records, const struct known_device *entry)
{
    char id[ID_TEXT_MAX];

    fprintf(out, "%s  %-7s  %s  (%s, %s %s)\n", id_format(entry->id, id),
            revocations_contain(&records->revoked, entry->id) ? "revoked"
            : entry->invited                                  ? "invited"
                                                              : "valid",
            escape(entry->name).text, escape(entry->universes).text,
            entry->invited ? "code made" : "last linked", escape(entry->seen).text);
}

void records_count_as_valid(struct records *records, const uint8_t id[DMXSEAL_ID_SIZE])
{
    struct revocations *revoked = &records->revoked;
    size_t kept = 0;

    for (size_t i = 0; i < revoked->count; i++)
        if (memcmp(revoked->ids[i], id, DMXSEAL_ID_SIZE) != 0)
            memmove(revoked->ids[kept++], revoked->ids[i], DMXSEAL_ID_SIZE);
    revoked->count = kept;
}

void records_print(const struct records *records)
{
    char id[ID_TEXT_MAX];

    for (size_t i = 0; i < records->known->count; i++)
        print_entry(stdout, records, &records->known->entries[i]);
    for (size_t i = 0; i < records->revoked.count; i++)
        if (!known_devices_find(records->known, records->revoked.ids[i]))
            printf("%s  revoked\n", id_format(records->revoked.ids[i], id));
}

static bool is_full_members_id(const uint8_t id[DMXSEAL_ID_SIZE])
{
    const uint8_t anything[32] = {0};
    uint8_t shared[DMXSEAL_ID_SIZE];
    dmxseal_key show;

    dmxseal_key_create(&show, anything);
    dmxseal_key_device_id(&show, shared);
    return memcmp(id, shared, sizeof shared) == 0;
}

static bool from_key_file(struct named_device *device, const char *path, struct problem *problem)
{
    dmxseal_credential credential;
    dmxseal_key key;

    if (!keyfile_load(path, &key, problem))
        return false;
    dmxseal_key_device_id(&key, device->id);
    if (dmxseal_key_credential(&key, &credential))
        memcpy(device->name, credential.name, sizeof device->name);
    dmxseal_wipe(&key, sizeof key);
    return true;
}

/* Returns how many valid devices have that name. `*match` is one of them, or else a revoked one. */
static size_t match_name(const struct records *records, const char *name,
                         const struct known_device **match)
{
    size_t valid = 0;

    *match = NULL;
    for (size_t i = 0; i < records->known->count; i++) {
        const struct known_device *entry = &records->known->entries[i];

        if (strcasecmp(entry->name, name) != 0)
            continue;
        if (!revocations_contain(&records->revoked, entry->id)) {
            *match = entry;
            valid++;
        } else if (valid == 0) {
            *match = entry;
        }
    }
    return valid;
}

static bool list_candidates(const struct records *records, const char *name,
                            const struct named_device *from_file, struct problem *problem)
{
    char id[ID_TEXT_MAX];

    for (size_t i = 0; i < records->known->count; i++)
        if (strcasecmp(records->known->entries[i].name, name) == 0)
            print_entry(stderr, records, &records->known->entries[i]);
    if (from_file)
        fprintf(stderr, "%s  the key in the file %s\n", id_format(from_file->id, id),
                escape(name).text);
    return problem_set(problem, "'%s' is ambiguous; revoke one of the devices above by its id",
                       name);
}

static bool from_name_or_file(struct named_device *device, const struct records *records,
                              const char *word, struct problem *problem)
{
    const struct known_device *match = NULL;
    const size_t valid = match_name(records, word, &match);
    const bool is_key = from_key_file(device, word, problem);
    struct problem unused;

    if (valid > 1 || (is_key && match && memcmp(match->id, device->id, DMXSEAL_ID_SIZE) != 0))
        return list_candidates(records, word, is_key ? device : NULL, problem);
    if (match)
        memcpy(device->id, match->id, DMXSEAL_ID_SIZE);
    if (match || is_key)
        return true;
    if (file_exists(word, &unused))
        return false; /* With what is wrong with the file. */
    return problem_set(problem,
                       "'%s' is not a key file, an id of 16 hex digits, or the name of a device "
                       "that has linked or is invited here%s; 'dmxseal revoke --list' shows those",
                       word, records->known->damaged ? " (the record of those is damaged)" : "");
}

bool device_look_up(struct named_device *device, const struct records *records, const char *word,
                    struct problem *problem)
{
    const struct known_device *namesake = NULL;
    struct problem unused;

    memset(device, 0, sizeof *device);
    match_name(records, word, &namesake);

    /* A serial number used as a name can look like an id. An id that is known always wins. */
    const bool is_id =
        id_parse(word, device->id) && (known_devices_find(records->known, device->id) ||
                                       (!namesake && !file_exists(word, &unused)));
    if (!is_id && !from_name_or_file(device, records, word, problem))
        return false;
    if (is_full_members_id(device->id))
        return problem_set(problem, "%s is a show key%s, which cannot be revoked, only replaced",
                           word, is_id ? "'s id" : "");

    const struct known_device *entry = known_devices_find(records->known, device->id);
    device->seen = entry != NULL;
    if (entry)
        memcpy(device->name, entry->name, sizeof device->name);
    return true;
}
